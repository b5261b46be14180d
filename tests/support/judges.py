"""Judges that do not read, for what must hold whatever a judge says."""

from localfact.checks.prose.judges.base import Opinion
from localfact.types import Method


class Yes:
    needs_llm = False
    holds = 1.0

    def __init__(self, resources=None):
        pass

    def judge(self, cases):
        return [Opinion(Method.NLI, self.holds, 1 - self.holds, case.quotes, case.bearing) for case in cases]


class No(Yes):
    holds = 0.0
