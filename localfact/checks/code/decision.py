"""What one kind of evidence says about a program."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from localfact.checks.base import new_claim
from localfact.checks.code.blocks import Block
from localfact.errors import LocalfactError
from localfact.sandbox import Stopped, masked
from localfact.types import UNDECIDED_SCORE, Category, Cause, Claim, Evidence, Method, Span, Verdict, stance_of

# Set by judgement, not fitted: how often code is right after passing, and after failing, each kind of evidence.
_SCORES = {
    Method.TESTS: (0.97, 0.01),
    Method.EXAMPLES: (0.8, 0.08),
    Method.SOLUTIONS: (0.75, 0.2),
    Method.STATIC: (UNDECIDED_SCORE, 0.03),
}


@dataclass(frozen=True)
class Decision:
    verdict: Verdict
    method: Method
    reason: str
    details: dict[str, Any] = field(default_factory=dict)
    quotes: tuple[tuple[str, str], ...] = ()  # source and text
    cause: Cause | None = None

    def as_claim(self, text: str, span: Span | None) -> Claim:
        passed, failed = _SCORES.get(self.method, (UNDECIDED_SCORE, UNDECIDED_SCORE))
        stance = stance_of(self.verdict)
        return new_claim(
            text,
            span,
            Category.CODE,
            self.verdict,
            self.method,
            _for_results(self.reason),
            score={Verdict.SUPPORTED: passed, Verdict.REFUTED: failed}.get(self.verdict),
            cause=self.cause,
            evidence=(Evidence(text=quote, stance=stance, source=source) for source, quote in self.quotes),
            details=_for_results(self.details),
        )


class Undecidable(Exception):
    """Running the code ended before the evidence could speak."""

    def __init__(self, decision: Decision) -> None:
        self.decision = decision


FAILURES = (Stopped, LocalfactError, RecursionError)


def guarded(judge: Callable[[], Decision]) -> Decision:
    try:
        return judge()
    except Undecidable as early:
        return early.decision
    except FAILURES as error:
        return failed(error)


def failed(error: Exception) -> Decision:
    if isinstance(error, RecursionError):
        return Decision(Verdict.ERROR, Method.NONE, "The code is nested too deeply to be read.")
    return Decision(Verdict.ERROR, Method.NONE, f"The code {error}." if isinstance(error, Stopped) else str(error))


def _for_results(value: Any) -> Any:
    """Code can put a lone surrogate in a message, which no JSON Lines file can hold, or an object's address."""
    if isinstance(value, list):
        return [_for_results(item) for item in value]
    if isinstance(value, dict):
        return {key: _for_results(item) for key, item in value.items()}
    return masked(value.encode(errors="backslashreplace").decode()) if isinstance(value, str) else value


def not_run(reason: str, method: Method = Method.NONE) -> Decision:
    return Decision(Verdict.UNVERIFIED, method, reason, cause=Cause.NOT_CHECKED)


def fault_at(reason: str, block: Block, line: int | None, details: dict[str, object]) -> Decision:
    lines = block.text.split("\n")
    quote = lines[line - 1].strip() if line and 0 < line <= len(lines) else ""
    return Decision(
        Verdict.REFUTED, Method.STATIC, reason, {**details, "line": line}, (("response", quote),) * bool(quote)
    )


def output_supported(language: str) -> Decision:
    return Decision(
        Verdict.SUPPORTED, Method.EXAMPLES, "The code gives the output that is claimed.", {"language": language}
    )


def output_refuted(language: str, code: str, claimed: str, actual: str, quote: str) -> Decision:
    """An output that the response claims, and that the run did not give."""
    decision = mismatch(Method.EXAMPLES, code, claimed, actual, "response", quote)
    return replace(decision, details={**decision.details, "language": language})


def mismatch(method: Method, call: str, expected: str, actual: str, source: str, quote: str | None = None) -> Decision:
    """`source` names what expects the value, and `quote` is its very words."""
    who = {"tests": "the tests expect", "solutions": "most solutions give"}.get(source, f"the {source} says")
    reason = f"{_one_line(call)} gives {_one_line(actual)}; {who} {_one_line(expected)}."
    details = {"input": call, "expected": expected, "actual": actual}
    return Decision(Verdict.REFUTED, method, reason, details, ((source, quote),) if quote else ())


def _one_line(text: str, limit: int = 160) -> str:
    line = text.strip().replace("\n", "\\n")
    return line if len(line) <= limit else line[:limit] + "…"
