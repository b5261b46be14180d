"""Text to tokens, tokens to trees, and trees to chains such as `a = b = c`."""
