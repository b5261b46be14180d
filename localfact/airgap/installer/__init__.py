"""Verifies and installs a bundle. A copy travels in each one, so it uses the standard library and relative imports."""
