"""A profile's small models, each loaded once and only when first needed."""

from collections.abc import Sequence
from typing import TypeVar, cast

from localfact.config import BertScoreSpec, ModelSpec, NliSpec, Profile, ScriptedSpec
from localfact.models.bertscore import BertScorer
from localfact.models.cache import CallCache
from localfact.models.embedder import Embedder
from localfact.models.pairs import Nli, Reranker
from localfact.models.small_model import SmallModel, load_once
from localfact.text.languages import ENGLISH, sure_language
from localfact.text.scripts import main_script

_Model = TypeVar("_Model", bound=SmallModel)
_Scripted = TypeVar("_Scripted", bound=ScriptedSpec)

SMALL_MODELS: dict[str, type[SmallModel]] = {"embedder": Embedder, "reranker": Reranker, "nli": Nli}  # by role


class ModelSet:
    def __init__(self, profile: Profile, cache: CallCache | None = None) -> None:
        self.profile = profile
        self._cache = cache or CallCache()
        self._models: dict[tuple[object, ModelSpec], SmallModel] = {}

    def embedder(self, spec: ModelSpec | None = None) -> Embedder:
        """The profile's embedder, or the one that an index was built with."""
        return self._model(Embedder, spec or self.profile.embedder)

    def evidence_embedder(self, *texts: str) -> Embedder:
        return self.embedder(_first_to_read(self.profile.evidence_embedders, texts))

    def reranker(self) -> Reranker | None:
        return self._model(Reranker, self.profile.reranker) if self.profile.reranker else None

    def reranks(self, query: str) -> bool:
        """A reranker scrambles text in a language that it does not read."""
        spec = self.profile.reranker
        return spec is not None and _reads(spec, query) and self.reads(query)

    def nli(self, *texts: str) -> Nli | None:
        """The first entailment model that reads all these texts."""
        spec = _first_to_read(self.profile.nli, texts)
        return self._model(Nli, spec) if spec else None

    def panel(self, *texts: str) -> tuple[Nli, ...]:
        """That model, and those that it is to be averaged with."""
        specs: list[NliSpec] = []
        for spec in self.profile.nli:
            if (not specs or specs[-1].with_next) and all(_reads(spec, text) for text in texts):
                specs.append(spec)
        return tuple(self._model(Nli, spec) for spec in specs)

    def bertscorer(self, *texts: str) -> BertScorer | None:
        """The first BERTScore model that reads all these texts."""
        spec = _first_to_read(self.profile.bertscore, texts)
        return load_bertscorer(spec) if spec else None

    def reads(self, *texts: str) -> bool:
        """Whether the profile is made for these texts' languages. It loads nothing."""
        return _first_to_read(self.profile.nli, texts) is not None

    def _model(self, kind: type[_Model], spec: ModelSpec) -> _Model:
        if (kind, spec) not in self._models:
            self._models.setdefault((kind, spec), kind(spec, self._cache))
        return cast(_Model, self._models[kind, spec])


def load_bertscorer(spec: BertScoreSpec) -> BertScorer:
    return load_once((BertScorer, spec), lambda: BertScorer(spec))


def _first_to_read(specs: Sequence[_Scripted], texts: Sequence[str]) -> _Scripted | None:
    return next((spec for spec in specs if all(_reads(spec, text) for text in texts)), None)


def _reads(spec: ScriptedSpec, text: str) -> bool:
    """A text whose language is in doubt, such as a name, is read by any model that reads its script."""
    if spec.scripts is not None and main_script(text) not in (None, *spec.scripts):
        return False
    has_head = isinstance(spec, NliSpec) and spec.head  # all are fitted to English
    languages = spec.languages or ((ENGLISH,) if has_head else None)
    return languages is None or sure_language(text) in (None, *languages)
