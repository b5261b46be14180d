"""Each case goes to the first of the profile's `nli` models that reads its language."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from localfact.checks.base import Resources
from localfact.checks.prose.case import Case, premise
from localfact.checks.prose.judges.base import UNREAD_SCRIPT, Abstention, Judge, Opinion
from localfact.checks.prose.judges.classifier import by_classifier
from localfact.checks.prose.judges.entailment import by_entailment
from localfact.config import NliSpec, OwnThresholds
from localfact.models.pairs import Nli
from localfact.types import Method

_TINY = 1e-9


class SmallModelJudge(Judge):
    needs_llm = False

    def __init__(self, resources: Resources) -> None:
        self._models = resources.models

    def judge(self, cases: Sequence[Case]) -> list[Opinion | Abstention]:
        by_panel: dict[tuple[Nli, ...], dict[int, Case]] = defaultdict(dict)
        for number, case in enumerate(cases):
            if panel := self._models.panel(case.statement.wording, premise(case.quotes)):
                by_panel[panel][number] = case
        opinions: dict[int, Opinion] = {}
        for panel, own in by_panel.items():
            each = [(by_classifier if one.spec.template else by_entailment)(one, list(own.values())) for one in panel]
            opinions |= zip(own, (_pooled(given, panel[0].spec) for given in zip(*each, strict=True)), strict=True)
        return [opinions.get(number, Abstention(Method.NONE, UNREAD_SCRIPT)) for number in range(len(cases))]


def _pooled(opinions: Sequence[Opinion], spec: NliSpec) -> Opinion:
    """With the model's own thresholds moved to the usual ones, so that a profile's hold for all of its models."""
    first, *others = opinions
    if not (others or spec.thresholds):
        return first
    usual = OwnThresholds()
    own = spec.thresholds or usual
    return replace(
        first,
        holds=_moved([one.holds for one in opinions], own.supported, usual.supported),
        contradicted=_moved([one.contradicted for one in opinions], own.refuted, usual.refuted),
        is_calibrated=False,
        details=first.details | ({"averaged_with": [one.details for one in others]} if others else {}),
    )


def _moved(probabilities: Sequence[float], start: float, end: float) -> float:
    log_odds = fmean(map(_log_odds, probabilities)) - _log_odds(start) + _log_odds(end)
    return 1 / (1 + math.exp(-log_odds))


def _log_odds(probability: float) -> float:
    return math.log((probability + _TINY) / (1 - probability + _TINY))
