"""Each case goes to the first of the profile's `nli` models that reads its script."""

from collections import defaultdict
from collections.abc import Sequence

from localfact.checks.base import Resources
from localfact.checks.prose.case import Case, premise
from localfact.checks.prose.judges.base import UNREAD_SCRIPT, Abstention, Judge, Opinion
from localfact.checks.prose.judges.classifier import by_classifier
from localfact.checks.prose.judges.entailment import by_entailment
from localfact.models.pairs import Nli
from localfact.types import Method


class SmallModelJudge(Judge):
    needs_llm = False

    def __init__(self, resources: Resources) -> None:
        self._models = resources.models

    def judge(self, cases: Sequence[Case]) -> list[Opinion | Abstention]:
        by_model: dict[Nli, dict[int, Case]] = defaultdict(dict)
        for number, case in enumerate(cases):
            if model := self._models.nli(case.statement.text, premise(case.quotes)):
                by_model[model][number] = case
        opinions: dict[int, Opinion] = {}
        for model, own in by_model.items():
            ask = by_classifier if model.spec.template else by_entailment
            opinions |= zip(own, ask(model, list(own.values())), strict=True)
        return [opinions.get(number, Abstention(Method.NONE, UNREAD_SCRIPT)) for number in range(len(cases))]
