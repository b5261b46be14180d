"""A profile's small models, each loaded once and only when first needed."""

from collections.abc import Sequence
from typing import TypeVar, cast

from localfact.config import BertScoreSpec, ModelSpec, Profile, ScriptedSpec
from localfact.models.bertscore import BertScorer
from localfact.models.cache import CallCache
from localfact.models.embedder import Embedder
from localfact.models.pairs import Nli, Reranker
from localfact.models.small_model import SmallModel, load_once
from localfact.text.scripts import main_script

_Model = TypeVar("_Model", bound=SmallModel)
_Scripted = TypeVar("_Scripted", bound=ScriptedSpec)

SMALL_MODELS: dict[str, type[SmallModel]] = {"embedder": Embedder, "reranker": Reranker, "nli": Nli}  # by role


class Shelf:
    def __init__(self, profile: Profile, cache: CallCache | None = None) -> None:
        self.profile = profile
        self._cache = cache or CallCache()
        self._models: dict[tuple[object, ModelSpec], SmallModel] = {}

    def embedder(self, spec: ModelSpec | None = None) -> Embedder:
        """The profile's embedder, or the one that an index was built with."""
        return self._model(Embedder, spec or self.profile.embedder)

    def reranker(self) -> Reranker | None:
        return self._model(Reranker, self.profile.reranker) if self.profile.reranker else None

    def nli(self, *texts: str) -> Nli | None:
        """The first entailment model that reads the script of all these texts."""
        spec = _first_to_read(self.profile.nli, texts)
        return self._model(Nli, spec) if spec else None

    def bertscorer(self, *texts: str) -> BertScorer | None:
        """The first BERTScore model that reads the script of all these texts."""
        spec = _first_to_read(self.profile.bertscore, texts)
        return load_bertscorer(spec) if spec else None

    def reads(self, *texts: str) -> bool:
        """Whether the profile is made for these texts' scripts. It loads nothing."""
        return _first_to_read(self.profile.nli, texts) is not None

    def _model(self, kind: type[_Model], spec: ModelSpec) -> _Model:
        if (kind, spec) not in self._models:
            self._models.setdefault((kind, spec), kind(spec, self._cache))
        return cast(_Model, self._models[kind, spec])


def load_bertscorer(spec: BertScoreSpec) -> BertScorer:
    return load_once((BertScorer, spec), lambda: BertScorer(spec))


def _first_to_read(specs: Sequence[_Scripted], texts: Sequence[str]) -> _Scripted | None:
    needed = {main_script(text) for text in texts} - {None}
    return next((spec for spec in specs if spec.scripts is None or needed <= set(spec.scripts)), None)
