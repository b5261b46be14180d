"""A word problem solved afresh: the LLM writes several programs, the sandbox runs them, and the majority counts."""

import re
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from pydantic import BaseModel, JsonValue

from localfact.checks.math.arithmetic.parse.chains import Side
from localfact.checks.math.arithmetic.parse.tree import Evaluator, NoValue, exactly
from localfact.checks.math.arithmetic.verify.comparison import Comparer
from localfact.checks.math.arithmetic.verify.final_answer import Answer, corrected
from localfact.checks.math.decision import Decision
from localfact.errors import LocalfactError
from localfact.models.llm import Failure, LlmClient, Reply, Request
from localfact.sandbox import Sandbox
from localfact.text.numerals import show
from localfact.types import Cause, Method, Verdict

_ROOM = 400
_TEMPERATURE = 0.7
_FLOAT_ERROR = Fraction(1, 10**13)
_FENCE = re.compile(r"^```\w*\s*$", re.MULTILINE)
# As text, so that a Fraction, a Decimal and a SymPy number all come through JSON whole.
_RESULT = "(lambda value: str(value if isinstance(value, int) else float(value)))(solution())"
_NUMBER = re.compile(r"-?[0-9]{1,1000}(?:\.[0-9]{1,30})?(?:e[-+][0-9]{1,3})?")


class Program(BaseModel):
    program: str


class _Run(NamedTuple):
    source: str
    value: Fraction | None
    error: str | None

    def describe(self) -> dict[str, JsonValue]:
        if self.value is None:
            return {"source": self.source, "error": self.error or "It returned no number."}
        return {"source": self.source, "value": show(self.value)}


def solve(problems: Sequence[tuple[str, str, Answer]], llm: LlmClient, sandbox: Sandbox, count: int) -> list[Decision]:
    """One decision for each prompt, response and answer. The LLM never sees the response."""
    prompts = list(dict.fromkeys(prompt for prompt, _, _ in problems))
    requests = [
        Request("math_program", {"problem": prompt}, Program, _ROOM, temperature=_TEMPERATURE, sample=sample)
        for prompt in prompts
        for sample in range(count)
    ]
    try:
        sandbox.backend  # noqa: B018 (with no isolation, fail before the LLM's time is spent)
        replies = llm.ask(requests)
        sources = [_FENCE.sub("", reply.value.program) for reply in replies if isinstance(reply, Reply)]
        outcomes = iter(zip(sources, sandbox.run_programs(sources, _RESULT), strict=True))
    except LocalfactError as error:
        return [Decision(answer.span, Verdict.ERROR, Method.PROGRAMS, str(error)) for _, _, answer in problems]
    runs: dict[str, list[_Run | Failure]] = {prompt: [] for prompt in prompts}
    for request, reply in zip(requests, replies, strict=True):
        if isinstance(reply, Failure):
            runs[request.data["problem"]].append(reply)
        else:
            source, outcome = next(outcomes)
            runs[request.data["problem"]].append(_Run(source, _number(outcome.value), outcome.error))
    return [_vote(runs[prompt], answer, response) for prompt, response, answer in problems]


def _number(value: JsonValue) -> Fraction | None:
    return Fraction(value) if isinstance(value, str) and _NUMBER.fullmatch(value) else None


def _same(first: Fraction, second: Fraction) -> bool:
    if first.denominator == second.denominator == 1:
        return first == second
    return abs(first - second) <= _FLOAT_ERROR * max(abs(first), abs(second))


def _vote(attempts: list[_Run | Failure], answer: Answer, response: str) -> Decision:
    runs = [run for run in attempts if isinstance(run, _Run)]
    values = [run.value for run in runs if run.value is not None]
    details: dict[str, JsonValue] = {"programs": [run.describe() for run in runs]}
    votes, value = max(((sum(_same(one, other) for other in values), one) for one in values), default=(0, Fraction(0)))
    if votes * 2 <= len(attempts):
        if failure := next((run for run in attempts if isinstance(run, Failure)), None):
            return Decision(answer.span, Verdict.ERROR, Method.PROGRAMS, failure.message, None, details)
        reason = f"No majority of {len(attempts)} independent programs agrees on an answer."
        cause = Cause.CONFLICTING if len(values) > 1 else Cause.NO_EVIDENCE
        return Decision(answer.span, Verdict.UNVERIFIED, Method.PROGRAMS, reason, None, details, cause)
    value = _without_float_noise(value)
    details["value"] = show(value)
    reason = f"{votes} of {len(attempts)} independent programs give {show(value)}"
    if _states(answer, value):
        return Decision(answer.span, Verdict.SUPPORTED, Method.PROGRAMS, f"{reason}.", None, details)
    correction = corrected(answer, value, response) if answer.is_sure else None
    return Decision(
        answer.span, Verdict.REFUTED, Method.PROGRAMS, f"{reason}, which the answer does not.", correction, details
    )


def _states(answer: Answer, value: Fraction) -> bool:
    """A program may give 25 or 0.25 for "25%", and a float for "1/3"."""
    for side in answer.likely:
        is_percent = any(token.text == "%" for token in side.tokens)
        for reading in (value, value / 100) if is_percent else (value,):
            with suppress(NoValue):
                if Comparer().match(Side(exactly(reading), []), side, {}) or _same(
                    reading, Evaluator().value(side.node)
                ):
                    return True
    return False


def _without_float_noise(value: Fraction) -> Fraction:
    tidy = round(value, 6)
    return tidy if _same(tidy, value) else value
