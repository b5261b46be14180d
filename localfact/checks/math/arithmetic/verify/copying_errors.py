"""A word problem's final answer against the result above it. A slip of the pen needs no solving to be seen."""

import math
import re
from collections.abc import Sequence
from fractions import Fraction

from rapidfuzz.distance import OSA

from localfact.checks.math import wording
from localfact.checks.math.arithmetic.parse.tree import literal
from localfact.checks.math.arithmetic.verify.final_answer import Answer, corrected
from localfact.checks.math.decision import Decision, unboxed
from localfact.text.numerals import NUMERAL, Numeral, read_numeral, show
from localfact.types import Method, Verdict

_NUMERAL = re.compile(NUMERAL)
_LONGEST_GAP = 200
_MOST_OPERANDS = 200
# What a last step may use without writing it: one more, a half, a percentage, a clock, a calendar.
_UNWRITTEN = [Fraction(number) for number in (1, 2, 7, 12, 24, 60, 100, 1000)]


def copying_error(answer: Answer, steps: Sequence[Decision], text: str, prompt: str) -> Decision | None:
    """Refuted when it looks like the last result, stands nowhere before, and no silent last step gives it."""
    if not (steps and answer.candidates and answer.is_sure):
        return None
    last, side = steps[-1], answer.candidates[0]
    gap, number = text[last.span.end : side.span.start], literal(side.node)
    if number is None or last.span.end > side.span.start or len(gap) > _LONGEST_GAP or "=" in gap:
        return None
    results = _numerals(last.details.get("stated", ""))
    if len(results) != 1 or not _looks_like(number.numerals[0], results[0]):
        return None
    stated, result = number.numerals[0], results[0]
    operands = {one.value for one in _numerals(f"{prompt}\n{text[: side.span.start]}")}
    operands |= {Fraction(wording.NUMBER_WORDS.get(word, 1)) for word in re.findall("[a-z]+", (prompt + gap).lower())}
    rates = operands if re.search(r"%|per ?cent|процент", prompt + text, re.IGNORECASE) else set()
    if len(operands) > _MOST_OPERANDS or _is_reached(stated, result.value, operands, rates):
        return None
    written, above = unboxed(side.span.of(text)), unboxed(last.details["stated"])
    reason = f"The working ends on {above}, but the answer says {written}."
    details = {"value": show(result.value), "stated": written}
    return Decision(
        answer.span, Verdict.REFUTED, Method.ARITHMETIC, reason, corrected(answer, result.value, text), details
    )


def _numerals(text: str) -> list[Numeral]:
    readings = (read_numeral(digits, decimal_comma=False) for digits in _NUMERAL.findall(text) if digits)
    return [numerals[0] for numerals in readings if numerals]


def _looks_like(stated: Numeral, result: Numeral) -> bool:
    """The same digits in another order, or one digit changed, added or lost."""
    if not stated.step or stated.value == result.value:
        return False
    step = min(stated.step, Fraction(1))
    one, other = (str(math.floor(number.value / step + Fraction(1, 2))) for number in (stated, result))
    is_rounded = abs(stated.value - result.value) < step * 10 ** (len(one) - len(one.rstrip("0"))) and (
        result.value % step or len(one) - len(one.rstrip("0")) > 1
    )
    return not is_rounded and len(other) > 1 and (sorted(one) == sorted(other) or OSA.distance(one, other) == 1)


def _is_reached(stated: Numeral, result: Fraction, operands: set[Fraction], rates: set[Fraction]) -> bool:
    reached = set(operands)
    for operand in {*operands, *_UNWRITTEN} - {0}:
        reached |= {result + operand, abs(result - operand), result * operand, result / operand, result % operand}
        reached.add(operand / result if result else result)
    for rate in rates:
        reached |= {result * (1 + rate / 100), result * (1 - rate / 100), result * rate / 100}
    return any(abs(value - stated.value) * 2 < stated.step for value in reached)
