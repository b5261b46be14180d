"""What is decided about one step, and the claim that reports it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from localfact.checks.base import new_claim
from localfact.types import UNDECIDED_SCORE, Category, Cause, Claim, Method, Span, Verdict

# Not fitted: the sums are exact, and what doubt is left lies in how the text was read.
_CERTAINTY = {Method.ARITHMETIC: 0.99, Method.ALGEBRA: 0.97, Method.LLM: 0.9, Method.PROGRAMS: 0.85}
UNREAD = "This looks like a calculation, but it could not be read."


@dataclass(frozen=True, slots=True)
class Decision:
    span: Span
    verdict: Verdict
    method: Method
    reason: str
    correction: str | None = None
    details: dict[str, Any] = field(default_factory=dict)
    cause: Cause = Cause.NOT_CHECKED  # when unverified

    def claim(self, text: str, span: Span | None) -> Claim:
        certainty = _CERTAINTY.get(self.method, UNDECIDED_SCORE)
        score = {Verdict.SUPPORTED: certainty, Verdict.REFUTED: round(1 - certainty, 2)}.get(self.verdict)
        return new_claim(
            text,
            span,
            Category.MATH,
            self.verdict,
            self.method,
            self.reason,
            score=score,
            cause=self.cause,
            correction=self.correction,
            details=self.details,
        )


def unchecked(span: Span, reason: str) -> Decision:
    return Decision(span, Verdict.UNVERIFIED, Method.NONE, reason)


def unchecked_answer(span: Span, reason: str) -> Decision:
    """Marked, so that a reader who judges by the calculations alone can leave it out."""
    return Decision(span, Verdict.UNVERIFIED, Method.NONE, reason, None, {"final_answer": True})


def blanked(text: str, spans: Sequence[Span]) -> str:
    """With NUL in place of those parts, so that offsets hold and nothing joins across them."""
    parts, position = [], 0
    for start, end in sorted(spans):
        if end > position:
            parts += [text[position:start], "\0" * (end - max(start, position))]
            position = end
    return "".join(parts) + text[position:]


def unboxed(words: str) -> str:
    return words[len("\\boxed{") : -1] if words.startswith("\\boxed{") and words.endswith("}") else words
