"""The LLM and the small models together. One is asked first, and the other only where that one is unsure."""

from collections.abc import Sequence
from dataclasses import replace

from localfact.checks.base import Resources
from localfact.checks.prose.case import Case
from localfact.checks.prose.evidence.selection import choose
from localfact.checks.prose.judges.base import Abstention, Judge, Opinion
from localfact.checks.prose.judges.llm import LlmJudge
from localfact.checks.prose.judges.small_models import SmallModelJudge
from localfact.config import Thresholds
from localfact.types import Role, Verdict


class CascadeJudge(Judge):
    """The small models first."""

    needs_llm = True

    def __init__(self, resources: Resources) -> None:
        self._small, self._llm = SmallModelJudge(resources), LlmJudge(resources)
        self._thresholds = resources.profile.thresholds

    def judge(self, cases: Sequence[Case]) -> list[Opinion | Abstention]:
        opinions = self._small.judge(cases)
        unsure = [
            number
            for number, one in enumerate(opinions)
            if isinstance(one, Abstention) or max(one.holds, one.contradicted) < self._thresholds.cascade
        ]
        for number, by_llm in zip(unsure, self._llm.judge([cases[number] for number in unsure]), strict=True):
            opinions[number] = _standing(opinions[number], by_llm, self._thresholds)
        return opinions


class AutoJudge(Judge):
    """The LLM first, if it has earned that."""

    needs_llm = False

    def __init__(self, resources: Resources) -> None:
        self._small, self._models = SmallModelJudge(resources), resources.models
        self._llm = LlmJudge(resources) if resources.llm_for(Role.JUDGING) else None
        self._thresholds = resources.profile.thresholds

    def judge(self, cases: Sequence[Case]) -> list[Opinion | Abstention]:
        if self._llm is None:
            return self._small.judge(cases)
        opinions = self._llm.judge(cases)
        unsure = [n for n, one in enumerate(opinions) if isinstance(one, Opinion) and _is_unsure(one, self._thresholds)]
        rough = [cases[number] for number in unsure if cases[number].is_rough]
        chosen = iter(choose([(case.statement, case.source) for case in rough], self._models))
        heard = [next(chosen) if cases[number].is_rough else cases[number] for number in unsure]
        for number, by_small in zip(unsure, self._small.judge(heard), strict=True):
            opinions[number] = _standing(by_small, opinions[number], self._thresholds)
        return opinions


def _standing(by_small: Opinion | Abstention, by_llm: Opinion | Abstention, limits: Thresholds) -> Opinion | Abstention:
    """An unsure LLM never undoes a verdict that the small models reach."""
    if isinstance(by_llm, Abstention):
        return by_llm
    verdict = by_small.leaning(limits) if isinstance(by_small, Opinion) else Verdict.UNVERIFIED
    if verdict not in (Verdict.UNVERIFIED, by_llm.leaning(limits)) and _is_unsure(by_llm, limits):
        return by_small
    return replace(by_llm, details={"nli_verdict": verdict.value, **by_llm.details})


def _is_unsure(opinion: Opinion, thresholds: Thresholds) -> bool:
    silence = 1 - opinion.holds - opinion.contradicted
    return round(max(opinion.holds, opinion.contradicted, silence), 6) < thresholds.cascade
