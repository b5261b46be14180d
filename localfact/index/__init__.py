"""Build and search an index of passages: BM25 and vectors, fused and reranked."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from localfact.index.passages import Hit, Passage

if TYPE_CHECKING:
    from localfact.index.build import build_index
    from localfact.index.search import Index

__all__ = ["Hit", "Index", "Passage", "build_index"]

_MODULES = {"Index": "search", "build_index": "build"}


def __getattr__(name: str) -> Any:
    # These load the models' libraries, for which each worker of a build would pay in time and memory.
    if name in _MODULES:
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
    raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
