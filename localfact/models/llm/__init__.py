"""The local LLM, behind an OpenAI-compatible API."""

from localfact.models.llm.client import LlmClient
from localfact.models.llm.messages import Failure, Reply, Request

__all__ = ["Failure", "LlmClient", "Reply", "Request"]
