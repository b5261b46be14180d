"""What every check is given, and what it gives back."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from localfact.config import Profile
from localfact.index import Index
from localfact.models.llm import LlmClient
from localfact.models.model_set import ModelSet
from localfact.types import UNDECIDED_SCORE, Category, Cause, Claim, Evidence, Method, Note, Record, Role, Span, Verdict

_QUERIES_FAILED = "queries_failed"


@dataclass(frozen=True)
class Resources:
    profile: Profile
    models: ModelSet
    year: int  # the current one; it is part of the signature
    llm: LlmClient | None = None
    indexes: Sequence[Index] = ()
    roles: frozenset[Role] = frozenset(Role)  # those that the LLM has

    def llm_for(self, role: Role) -> LlmClient | None:
        return self.llm if role in self.roles else None


@dataclass(frozen=True)
class Findings:
    claims: Sequence[Claim] = ()
    notes: Sequence[Note] = ()


class Check(Protocol):
    """Made from `Resources` alone, cheaply: a model loads when it is first needed. Safe among threads."""

    def detect(self, record: Record) -> list[Span]:
        """The parts of a response with no `category` that are this check's business. Quick, and by rule."""

    def check(self, records: Sequence[Record]) -> list[Findings]:
        """One `Findings` a record, in order. With `record.claims`, exactly those claims, in their order."""


def new_claim(
    text: str,
    span: Span | None,
    category: Category,
    verdict: Verdict,
    method: Method,
    reason: str,
    *,
    score: float | None = None,
    calibrated: bool = False,
    cause: Cause | None = None,
    correction: str | None = None,
    evidence: Iterable[Evidence] = (),
    details: Mapping[str, Any] | None = None,
) -> Claim:
    """Every check makes its claims here. An `error` gets no score, and only an `unverified` claim gets a cause."""
    start, end = span or (None, None)
    return Claim(
        text=text,
        start=start,
        end=end,
        category=category,
        verdict=verdict,
        cause=(cause or Cause.NOT_CHECKED) if verdict is Verdict.UNVERIFIED else None,
        score=None if verdict is Verdict.ERROR else UNDECIDED_SCORE if score is None else score,
        calibrated=calibrated,
        method=method,
        reason=reason,
        correction=correction,
        evidence=tuple(evidence),
        details=dict(details or {}),
    )


def failed_claim(text: str, span: Span | None, category: Category, reason: str, method: Method = Method.NONE) -> Claim:
    return new_claim(text, span, category, Verdict.ERROR, method, reason)


def failed_step(notes: Iterable[Note], claims: Iterable[Claim] = ()) -> str | None:
    """Why a step failed that the work went on without. A note whose code ends in `_failed` reports one."""
    said = [(note.code, note.message) for note in notes if note.code.endswith("_failed")]
    said += [(_QUERIES_FAILED, claim.details[_QUERIES_FAILED]) for claim in claims if _QUERIES_FAILED in claim.details]
    return next((f"A step failed ({name}): {why}" for name, why in said), None)


def unchecked_claim(text: str, span: Span | None, category: Category, reason: str) -> Claim:
    return new_claim(text, span, category, Verdict.UNVERIFIED, Method.NONE, reason)


def locate(claim: str, response: str) -> Span | None:
    """Where a supplied claim stands in the response."""
    start = response.find(claim)
    return Span(start, start + len(claim)) if claim and start >= 0 else None
