"""Whether two sides have the same value, on any fair reading of them."""

import math
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum, auto
from fractions import Fraction
from itertools import product

from localfact.checks.math.arithmetic.parse.chains import Side
from localfact.checks.math.arithmetic.parse.tree import (
    Evaluator,
    Measure,
    Node,
    NoValue,
    Number,
    Reading,
    is_operation,
    literal,
    walk,
)
from localfact.text.numerals import Numeral

_FLOAT_DIGITS = 10**15
_MOST_LOOSE_NUMBERS = 8
# What a decimal such as 3.14 or 0.333 stands for.
_CONSTANTS = [Fraction(value) for value in (math.pi, math.e, 2**0.5, 3**0.5, 2**0.5 / 2, 3**0.5 / 2)]
_RECURRING = re.compile(r"\d*(?:33|66|67|([1-8])\1\1)")
_MARGIN = Fraction(101, 100)  # errors are carried on to first order only


class Match(Enum):
    EXACT = auto()
    ROUNDED = auto()


@dataclass(slots=True)
class Comparer:
    """It remembers which results were rounded, since later steps may use more digits than they show."""

    rounded: dict[Fraction, Fraction] = field(default_factory=dict)  # by what share of the last digit

    def match(
        self, left: Side, right: Side, variables: Mapping[str, Fraction], *, roughly: bool = False
    ) -> tuple[Match, Fraction] | None:
        """How they agree, and the left one's value."""
        if not variables and (value := _plain_value(left)) is not None and value == _plain_value(right):
            return Match.EXACT, value
        for one, other in product([left, *left.alternatives], [right, *right.alternatives]):
            for reading in readings(one.node, other.node):
                try:
                    found = self.compare(one.node, other.node, Evaluator(reading, variables), roughly=roughly)
                except NoValue:
                    continue
                if found:
                    return found
        return None

    def compare(self, left: Node, right: Node, evaluator: Evaluator, *, roughly: bool) -> tuple[Match, Fraction] | None:
        value, stated = evaluator.value(left), evaluator.value(right)
        if evaluator.same(value, stated):
            return Match.EXACT, value
        for node, shown, exact in ((right, stated, value), (left, value, stated)):
            number = literal(node)
            if number is None or (node is left and number.numerals[0].step >= 1 and not roughly):
                continue
            step = _effect(number, node, shown, evaluator)
            numeral = number.numerals[0]
            if roughly:
                step *= _trailing_zeros(numeral)
            elif numeral.step == 1 and (step > 1 or evaluator.reading.converted or not shown):
                continue  # 90 minutes are not "1 hour"
            if is_rounding(exact, shown, step) or _is_float_noise(exact, shown, numeral):
                self.rounded[numeral.value] = abs(exact - shown) / step * _MARGIN if step else Fraction(0)
                return Match.ROUNDED, value
        loose = self._loose_numbers(left, right)[:_MOST_LOOSE_NUMBERS]
        slack = sum(
            share * _effect(number, node, value if node is left else stated, evaluator) for number, node, share in loose
        )
        if abs(value - stated) >= slack:
            return None
        for number, _, _ in loose:
            self.rounded.setdefault(number.numerals[0].value, Fraction(1))
        return Match.ROUNDED, value

    def _loose_numbers(self, left: Node, right: Node) -> list[tuple[Number, Node, Fraction]]:
        """The rounded numbers inside the sides, each with its side and how much of its last digit it may be off."""
        on_left = numbers(left)
        loose = [(number, left, share) for number in on_left if (share := self._error(number.numerals[0]))]
        if result := literal(right):
            return [*loose, (result, right, Fraction(1, 2))] if loose else []
        if loose or any(is_operation(part, "/", "^", "pi") for part in walk(left)):
            given = {number.numerals[0].value for number in on_left}
            fresh = [number for number in numbers(right) if number.numerals[0].value not in given]
            loose += [(number, right, Fraction(1)) for number in fresh if number.numerals[0].step < 1]
        return loose

    def _error(self, numeral: Numeral) -> Fraction | None:
        value, step = numeral
        if not 0 < step < 1:
            return None
        if value in self.rounded or step > Fraction(1, 100):
            return self.rounded.get(value)
        meant = list(_CONSTANTS)
        is_price = step == Fraction(1, 100) and int(value) not in (0, 1, 33, 66)
        if not is_price and _RECURRING.fullmatch(str(int(value / step))):
            meant.append(value.limit_denominator(12))
        share = min(abs(exact - value) for exact in meant) / step
        return share * _MARGIN if share < 1 else None


def _plain_value(side: Side) -> Fraction | None:
    if side.plain_value is None:
        with suppress(NoValue):
            side.plain_value = Evaluator().value(side.node)
    return side.plain_value


def numbers(node: Node) -> list[Number]:
    return [part for part in walk(node) if isinstance(part, Number)]


def is_rounding(exact: Fraction, shown: Fraction, step: Fraction) -> bool:
    """Rounded or truncated to the digits shown."""
    return abs(exact - shown) * 2 <= step or (exact * shown >= 0 and 0 <= abs(exact) - abs(shown) < step)


def readings(left: Node, right: Node) -> Iterator[Reading]:
    yield Reading()
    parts = [*walk(left), *walk(right)]
    units = [part.unit for part in parts if isinstance(part, Measure)]
    has_percent = any(is_operation(part, "percent") for part in parts)
    choices = (
        [True, False] if any(unit.magnitude != 1 for unit in units) else [True],
        _optional(any(unit.size != 1 for unit in units)),
        _optional(any(isinstance(part, Number) and len(part.numerals) > 1 for part in parts)),
        _optional(any(is_operation(part, "either") for part in parts)),
        _optional(has_percent and _percent_may_be_unit(left, right)),
        _optional(has_percent),
    )
    others = map(Reading._make, product(*choices))
    next(others)
    yield from others


def _optional(possible: bool) -> list[bool]:
    return [False, True] if possible else [False]


def _percent_may_be_unit(left: Node, right: Node) -> bool:
    """It is in `1/4 * 100 = 25%` and `40% + 30 = 70%`, but not in `20% * 50 = 1000` or `3/4 = 0.75%`."""
    parts = list(walk(left))
    shares = [part for part in parts if is_operation(part, "percent")]
    hundreds = [part for part in parts if isinstance(part, Number) and part.numerals[0].value == 100]
    if not any(is_operation(part, "*", "/") for part in parts):
        return len(shares) == len(numbers(left)) or any(is_operation(part, "percent") for part in walk(right))
    if shares:
        return any(literal(share) in hundreds for share in shares) and not is_operation(right, "percent")
    result = literal(right)
    return bool(hundreds) or (result is not None and result.numerals[0].value > 1)


def _effect(number: Number, node: Node, value: Fraction, evaluator: Evaluator) -> Fraction:
    """What one in the number's last digit does to the value."""
    return abs(Evaluator(evaluator.reading, evaluator.variables, nudged=number).value(node) - value)


def _trailing_zeros(numeral: Numeral) -> int:
    digits = str(numeral.value.numerator)
    return int(10 ** (len(digits) - len(digits.rstrip("0")))) if numeral.step == 1 and numeral.value else 1


def _is_float_noise(exact: Fraction, shown: Fraction, numeral: Numeral) -> bool:
    is_long = numeral.step not in (0, 1) and numeral.value / numeral.step > _FLOAT_DIGITS
    return is_long and abs(exact - shown) * _FLOAT_DIGITS < abs(exact)
