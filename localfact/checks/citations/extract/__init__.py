"""Finding the citations in a response. `by_rule` runs the finders in order, and `by_llm` adds what they miss."""
