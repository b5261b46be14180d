"""Static analysis: syntax errors, undefined names and invented APIs."""
