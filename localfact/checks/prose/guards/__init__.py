"""Exact checks that can object to a verdict."""
