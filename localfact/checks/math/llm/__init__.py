"""What only an LLM can do: read a calculation told in words, and solve a word problem afresh."""
