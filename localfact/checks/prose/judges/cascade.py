"""The small models where they are sure, and else the LLM."""

from collections.abc import Sequence
from dataclasses import replace

from localfact.checks.base import Resources
from localfact.checks.prose.case import Case
from localfact.checks.prose.judges.base import Abstention, Judge, Opinion
from localfact.checks.prose.judges.llm import LlmJudge
from localfact.checks.prose.judges.small_models import SmallModelJudge


class CascadeJudge(Judge):
    needs_llm = True

    def __init__(self, resources: Resources) -> None:
        self._first, self._second = SmallModelJudge(resources), LlmJudge(resources)
        self._sure = resources.profile.thresholds.cascade

    def judge(self, cases: Sequence[Case]) -> list[Opinion | Abstention]:
        opinions = self._first.judge(cases)
        unsure = [
            number
            for number, one in enumerate(opinions)
            if isinstance(one, Abstention) or max(one.holds, one.contradicted) < self._sure
        ]
        for number, second in zip(unsure, self._second.judge([cases[number] for number in unsure]), strict=True):
            if isinstance(second, Opinion):
                second = replace(second, details={"nli_verdict": _likeliest(opinions[number]), **second.details})
            opinions[number] = second
        return opinions


def _likeliest(opinion: Opinion | Abstention) -> str:
    if isinstance(opinion, Abstention):
        return "unverified"
    return "refuted" if opinion.contradicted > 0.5 else "supported" if opinion.holds > 0.5 else "unverified"
