"""Expression trees and their exact values, under size limits."""

import math
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Context, Decimal
from fractions import Fraction
from typing import NamedTuple

from localfact.checks.math.arithmetic.parse.units import Unit
from localfact.text.numerals import Numeral

_Exact = int | Fraction  # whole numbers stay ints on the way, which is many times faster

_MOST_BITS = 12_000
_LARGEST_FACTORIAL = 1000
_IRRATIONAL = Context(prec=60)
_IRRATIONAL_ERROR = Fraction(1, 10**45)
_PI = Fraction("3.14159265358979323846264338327950288419716939937510582097494459")


class NoValue(Exception):
    """The message says why, as a sentence."""


class DivisionByZero(NoValue):
    pass


@dataclass(slots=True, eq=False)
class Number:
    numerals: Sequence[Numeral]


class Variable(NamedTuple):
    name: str


class Measure(NamedTuple):
    amount: "Node"
    unit: Unit


class Operation(NamedTuple):
    """`either` holds two readings of one notation, the usual one first."""

    name: str
    operands: tuple["Node", ...]


Node = Number | Variable | Measure | Operation


class Reading(NamedTuple):
    """One way to settle what the notation leaves open."""

    magnitudes: bool = True  # 2 million is 2,000,000, not 2 of something
    converted: bool = False  # 1 hour is 60 minutes
    other_separators: bool = False  # 1,250 is 1.25
    other_grouping: bool = False  # 6/2(1+2) is 1
    percent_is_unit: bool = False  # 25% is 25
    percent_of_left: bool = False  # 80 + 25% is 100


def exactly(value: Fraction | int) -> Number:
    return Number([Numeral(Fraction(value), Fraction(0))])


def walk(node: Node) -> Iterator[Node]:
    stack = [node]
    while stack:
        yield (node := stack.pop())
        if isinstance(node, Measure):
            stack.append(node.amount)
        elif isinstance(node, Operation):
            stack.extend(node.operands[:1] if node.name == "either" else reversed(node.operands))


def is_operation(node: Node, *names: str) -> bool:
    return isinstance(node, Operation) and node.name in names


def unwrapped(node: Node) -> Node:
    """Without its unit."""
    while isinstance(node, Measure):
        node = node.amount
    return node


def literal(node: Node) -> Number | None:
    """The number, when the tree is only that: with a sign, a unit, a percent sign or a power of ten."""
    node = unwrapped(node)
    if isinstance(node, Operation):
        if node.name in ("negate", "percent", "either"):
            return literal(node.operands[0])
        if node.name == "*" and isinstance(power := unwrapped(node.operands[1]), Operation) and power.name == "^":
            base = power.operands[0]
            if isinstance(base, Number) and base.numerals[0].value == 10 and literal(power.operands[1]):
                mantissa = literal(node.operands[0])
                return mantissa if mantissa and mantissa.numerals[0].value < 10 else None
    return node if isinstance(node, Number) else None


def is_result(node: Node) -> bool:
    """Written as results are: one number, a fraction or a mixed number."""
    node = unwrapped(node)
    if is_operation(node, "negate", "either") and isinstance(node, Operation):
        return is_result(node.operands[0])
    is_fraction = isinstance(node, Operation) and node.name == "/" and all(map(literal, node.operands))
    return is_fraction or is_operation(node, "mixed") or literal(node) is not None


@dataclass(slots=True)
class Evaluator:
    reading: Reading = Reading()  # noqa: RUF009 (a tuple)
    variables: Mapping[str, Fraction] = field(default_factory=dict)
    nudged: Number | None = None  # this one counts one more in its last digit
    inexact: bool = False  # set once a root or pi had to be rounded

    def value(self, node: Node) -> Fraction:
        value = self._value(node)
        return value if isinstance(value, Fraction) else Fraction(value)

    def _value(self, node: Node) -> _Exact:
        if type(node) is Number:
            value, step = node.numerals[-1 if self.reading.other_separators else 0]
            if node is self.nudged:
                return value + step
            return value.numerator if value.denominator == 1 else value
        if type(node) is Operation:
            result = self._operate(node)
            if result.numerator.bit_length() > _MOST_BITS or result.denominator.bit_length() > _MOST_BITS:
                raise _too_large()
            return result
        if isinstance(node, Measure):
            amount = self._value(node.amount)
            if self.reading.magnitudes and node.unit.magnitude != 1:
                amount *= node.unit.magnitude
            return amount * node.unit.size if self.reading.converted else amount
        if not isinstance(node, Variable) or node.name not in self.variables:
            raise NoValue("A variable in it has no value.")
        return self.variables[node.name]

    def same(self, left: Fraction, right: Fraction) -> bool:
        if left == right or not self.inexact:
            return left == right
        return abs(left - right) <= _IRRATIONAL_ERROR * (max(abs(left), abs(right)) if left and right else 1)

    def _operate(self, node: Operation) -> _Exact:
        name, operands = node
        if name == "either":
            return self._value(operands[self.reading.other_grouping])
        if name == "pi":
            self.inexact = True
            return _PI
        first = self._value(operands[0])
        if name == "percent":
            return first if self.reading.percent_is_unit else Fraction(first, 100)
        if len(operands) == 1:
            return _UNARY[name](first)
        second = self._value(operands[1])
        if self.reading.percent_of_left and name in "+-" and is_operation(unwrapped(operands[1]), "percent"):
            second *= first
        try:
            return self._power(Fraction(first), Fraction(second)) if name == "^" else _BINARY[name](first, second)
        except ZeroDivisionError:
            raise DivisionByZero("It divides by zero.") from None

    def _power(self, base: Fraction, exponent: Fraction) -> Fraction:
        size = max(abs(base.numerator), base.denominator)
        if size > 1 and abs(exponent) > _MOST_BITS / math.log2(size):
            raise _too_large()
        if exponent.denominator == 1:
            return base ** (exponent.numerator if size > 1 or not base else exponent.numerator % 2)
        if base < 0:
            if exponent.denominator % 2 == 0:
                raise NoValue("Its value is not a real number.")
            return self._power(-base, exponent) * (-1 if exponent.numerator % 2 else 1)
        if not base:
            return base ** (1 if exponent > 0 else -1)
        if exponent.denominator == 2:
            root = Fraction(math.isqrt(base.numerator), math.isqrt(base.denominator))
            if root * root == base:
                return root**exponent.numerator
        self.inexact = True
        if exponent.denominator == 2:
            power = _IRRATIONAL.power(_IRRATIONAL.sqrt(_decimal(base)), exponent.numerator)
        else:
            power = _IRRATIONAL.power(_decimal(base), _decimal(exponent))
        # The last digits are noise: dropping them makes the cube root of 27 a whole 3.
        return Fraction(Context(prec=55).plus(power))


def _decimal(value: Fraction) -> Decimal:
    return _IRRATIONAL.divide(Decimal(value.numerator), Decimal(value.denominator))


def _too_large() -> NoValue:
    return NoValue("Its numbers are too large to compute exactly.")


def _count(value: _Exact) -> int:
    if value.denominator != 1 or value < 0:
        raise NoValue("It takes a factorial of what is no whole number.")
    if value > _LARGEST_FACTORIAL:
        raise _too_large()
    return value.numerator


_UNARY: dict[str, Callable[[_Exact], _Exact]] = {
    "negate": lambda value: -value,
    "abs": lambda value: max(value, -value),
    "floor": math.floor,
    "ceil": math.ceil,
    "factorial": lambda value: math.factorial(_count(value)),
}
_BINARY: dict[str, Callable[[_Exact, _Exact], _Exact]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": Fraction,
    "//": operator.floordiv,
    "mod": operator.mod,
    "mixed": operator.add,
    "binom": lambda left, right: math.comb(_count(left), _count(right)),
}
