"""A grounding classifier with two labels, such as MiniCheck. It cannot tell a contradiction from silence."""

from collections.abc import Sequence

from localfact.checks.prose.case import Case
from localfact.checks.prose.judges.base import Opinion
from localfact.models.pairs import Nli
from localfact.types import Method


def by_classifier(model: Nli, cases: Sequence[Case]) -> list[Opinion]:
    answers = model.classify([case.pair for case in cases])
    return [
        Opinion(Method.NLI, holds, 0.0, case.quotes, case.bearing, sees_contradictions=False)
        for case, holds in zip(cases, answers, strict=True)
    ]
