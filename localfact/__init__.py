"""Find the wrong statements in an LLM's answer and show the evidence, entirely offline."""

from localfact.errors import LocalfactError
from localfact.types import Result

__all__ = ["LocalfactError", "Result"]
