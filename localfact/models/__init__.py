"""The small models, the LLM client, and where their files come from."""
