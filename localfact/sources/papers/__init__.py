"""Bibliographic dumps, streamed as `Work`s."""

from localfact.sources.papers.work import Kind, Work

__all__ = ["Kind", "Work"]
