"""Calculations with numbers and units, worked out exactly in this process. The stages: `parse`, `verify`."""
