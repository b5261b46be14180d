"""A profile's small models, each loaded once and only when first needed."""

import threading
from collections.abc import Callable, Sequence
from typing import Any, TypeVar, cast

from localfact.config import ModelSpec, Profile, ScriptedSpec
from localfact.models.bertscore import BertScorer
from localfact.models.embedder import Embedder
from localfact.models.pairs import Nli, Reranker
from localfact.text.scripts import main_script

_Model = TypeVar("_Model")
_Spec = TypeVar("_Spec", bound=ModelSpec)
_Scripted = TypeVar("_Scripted", bound=ScriptedSpec)

# Shared by the whole process, so that two checkers do not hold the same weights twice.
_loaded: dict[tuple[object, ModelSpec], Any] = {}
_loading = threading.Lock()


def _load(kind: Callable[[_Spec], _Model], spec: _Spec) -> _Model:
    with _loading:
        if (kind, spec) not in _loaded:
            _loaded[kind, spec] = kind(spec)
        return cast(_Model, _loaded[kind, spec])


class Shelf:
    def __init__(self, profile: Profile) -> None:
        self.profile = profile

    def embedder(self, spec: ModelSpec | None = None) -> Embedder:
        """The profile's embedder, or the one that an index was built with."""
        return _load(Embedder, spec or self.profile.embedder)

    def reranker(self) -> Reranker | None:
        return _load(Reranker, self.profile.reranker) if self.profile.reranker else None

    def nli(self, *texts: str) -> Nli | None:
        """The first entailment model that reads the script of all these texts."""
        spec = _first_to_read(self.profile.nli, texts)
        return _load(Nli, spec) if spec else None

    def bertscorer(self, *texts: str) -> BertScorer | None:
        """The first BERTScore model that reads the script of all these texts."""
        spec = _first_to_read(self.profile.bertscore, texts)
        return _load(BertScorer, spec) if spec else None

    def reads(self, *texts: str) -> bool:
        """Whether the profile is made for these texts' scripts. It loads nothing."""
        return _first_to_read(self.profile.nli, texts) is not None


def _first_to_read(specs: Sequence[_Scripted], texts: Sequence[str]) -> _Scripted | None:
    needed = {main_script(text) for text in texts} - {None}
    return next((spec for spec in specs if spec.scripts is None or needed <= set(spec.scripts)), None)
