"""From a response to its statements."""
