"""The code that runs inside the sandbox. It is loaded there as `guest`, and may use the standard library only."""
