"""A response's program, and the examples and values in its text. Nothing here runs code."""
