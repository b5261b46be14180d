"""From a statement to the quotes that bear on it."""
