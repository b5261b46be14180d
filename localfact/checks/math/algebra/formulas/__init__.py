"""Symbolic notation, in LaTeX, Unicode or plain text, read into trees. Nothing here computes."""
