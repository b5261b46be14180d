"""Python. `judge` runs the stages: `parse`, `static`, `run`."""
