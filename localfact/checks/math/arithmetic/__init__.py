"""Calculations with numbers and units in running text, worked out exactly in this process."""
