"""Build and search an index of passages: BM25 and vectors, fused and reranked."""

from localfact.index.build import build_index
from localfact.index.passages import Hit, Passage
from localfact.index.search import Index

__all__ = ["Hit", "Index", "Passage", "build_index"]
