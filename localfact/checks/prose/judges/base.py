"""What a judge is. It gives opinions, never verdicts."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Protocol

from localfact.checks.base import Resources
from localfact.checks.prose.case import Case, Quote
from localfact.config import Thresholds
from localfact.types import Method, Verdict

UNREAD_SCRIPT = "This profile's models do not read this language; use --profile multilingual."
MOST_IF_OPPOSED = 0.45  # the score of a claim that a contradiction or a guard speaks against


@dataclass(frozen=True)
class Opinion:
    method: Method
    holds: float  # the probability that the evidence bears the whole statement out
    contradicted: float  # the probability that it says otherwise; what is left is its silence
    read: tuple[Quote, ...]
    cited: tuple[Quote, ...]  # those of them that the opinion rests on
    doubtful: str | None = None  # the statement's words that the evidence bears out least
    reason: str | None = None
    correction: str | None = None  # it is judged in its turn before anyone sees it
    is_calibrated: bool = False
    sees_contradictions: bool = field(default=True, kw_only=True)
    details: dict[str, object] = field(default_factory=dict)
    shown: Sequence[Quote] = ()  # all that it had before it, where that is more than `read`
    derivations: tuple[str, ...] = ()  # formulas for the statement's numbers that the evidence only implies

    @property
    def is_opposed(self) -> bool:
        return self.contradicted >= 0.5

    def leaning(self, thresholds: Thresholds) -> Verdict:
        """However well the words match, a contradiction is never outvoted."""
        if self.holds >= thresholds.supported:
            return Verdict.UNVERIFIED if self.is_opposed else Verdict.SUPPORTED
        return Verdict.REFUTED if self.contradicted >= thresholds.refuted else Verdict.UNVERIFIED


@dataclass(frozen=True)
class Abstention:
    method: Method
    reason: str
    is_failure: bool = False


class Judge(Protocol):
    needs_llm: ClassVar[bool]

    def __init__(self, resources: Resources) -> None:
        """Cheap: a model loads when it is first needed."""

    def judge(self, cases: Sequence[Case]) -> list[Opinion | Abstention]:
        """One for each case, in order, whatever the other cases are. Every case has a quote."""
