"""Wikitext to plain text in linear time, parsing only what carries facts."""

from localfact.sources.wikitext.page import read_wikitext

__all__ = ["read_wikitext"]
