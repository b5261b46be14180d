"""A calculation on a source's figures: its exact value, and how it is written."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

from localfact.checks.math.arithmetic.parse.tree import Evaluator, Node, Operation, exactly
from localfact.checks.prose.working.figures import Figure
from localfact.text.quantities import COUNT, NUMBER_WORDS, Quantity

_DIGITS = re.compile(r"\d[\d,]*(?:\.\d+)?")
_IN_WORDS = re.compile(rf"(?i)(?:(?:{'|'.join(NUMBER_WORDS)}|a|hundred|dozen)\b[ -]?)+(?<![ -])")
_SIGNS = {"+": "+", "-": "−", "*": "×", "/": "/", "//": "/"}
_MOST_SHOWN = 12


class Formula(NamedTuple):
    node: Node
    text: str
    is_sum: bool = False

    @property
    def value(self) -> Fraction:
        return Evaluator().value(self.node)

    def by(self, name: str, other: "Formula") -> "Formula":
        is_sum = name in "+-"
        left, right = (f"({one.text})" if one.is_sum and not is_sum else one.text for one in (self, other))
        text = f"{left} {_SIGNS[name]} {right}"
        return Formula(Operation(name, (self.node, other.node)), f"⌊{text}⌋" if name == "//" else text, is_sum)

    def scaled(self, factor: float) -> "Formula":
        """Into the claim's unit, which the result shows."""
        return self._replace(node=Operation("*", (self.node, number(factor).node)))


@dataclass(frozen=True)
class Calculation:
    operands: tuple[Figure, ...]
    formula: Formula  # in the unit of the claim
    wording: str  # for a judge, with {} for the result
    fit: float = 0.0  # how well the claim's words point to the operands
    is_firm: bool = False  # they do so well enough to refute by
    leeway: float = 0.0  # how much less may be claimed: a year, where a birthday cannot be placed

    def gives(self, claimed: Quantity) -> bool:
        value = float(self.formula.value)
        claimed = replace(claimed, value=abs(claimed.value))
        return any(replace(claimed, value=one, hedge=None).implies(claimed) for one in {value, value - self.leeway})


def number(value: float | Fraction, text: str = "") -> Formula:
    exact = value if isinstance(value, Fraction) else Fraction(f"{value:.12g}")
    return Formula(exactly(exact), text or f"{float(value):g}")


def terms(figures: Sequence[Figure], claimed: Quantity | None = None) -> list[Formula]:
    """In the claim's unit. Where all have one unit and scale, their digits are enough to show."""
    frames = {_DIGITS.sub("", one.written).replace("-", "") for one in figures}
    is_same = claimed is None or all(
        one.amount.unit in (claimed.unit, COUNT) or claimed.unit == COUNT for one in figures
    )
    found = []
    for one in figures:
        unit, digits = one.amount.unit, _DIGITS.search(one.written)
        factor = 1.0 if is_same and len(frames) == 1 else unit.factor / (claimed.unit.factor if claimed else 1)
        text = "−" * (one.amount.value < 0) + digits[0] if digits and len(frames) == 1 and is_same else one.written
        found.append(number(one.amount.value * factor, f"({text})" if one.amount.value < 0 else text))
    return found


def added(parts: Sequence[Formula]) -> Formula:
    if len(parts) > _MOST_SHOWN:  # and a tree so deep would be slow to build
        shown = " + ".join(one.text for one in parts[:3])
        return number(sum((one.value for one in parts), Fraction()), f"{shown} + … ({len(parts)} values)")._replace(
            is_sum=True
        )
    return reduce(lambda left, right: left.by("+", right), parts)


def written_like(value: Fraction | float, claimed: Quantity, claim: str) -> str:
    """The value with the claim's own unit and scale."""
    written = claimed.span.of(claim).lstrip("-−")
    found = _DIGITS.search(written) or _IN_WORDS.search(written)
    if not found:
        return f"{float(value):g}"
    is_digits = found[0][0].isdigit()
    places = len(found[0].partition(".")[2])
    shown = float(value) / (claimed.step * 10**places if is_digits or claimed.step >= 1000 else 1)
    grouping = "," if "," in found[0] or abs(shown) >= 10_000 else ""
    digits = f"{shown:{grouping}.{max(places, 2 if abs(shown) < 100 and '%' not in written else 1)}f}".rstrip(
        "0"
    ).rstrip(".")
    return written[: found.start()] + digits + written[found.end() :]
