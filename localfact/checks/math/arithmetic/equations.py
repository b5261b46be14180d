"""Equations in one unknown, and whether one follows from another."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from localfact.checks.math.arithmetic.agreement import numbers
from localfact.checks.math.arithmetic.polynomials import Polynomial, common_factor, degree, polynomial, roots
from localfact.checks.math.arithmetic.tree import (
    Evaluator,
    Measure,
    Node,
    NoValue,
    Number,
    Operation,
    Reading,
    Variable,
    exactly,
    literal,
    walk,
)
from localfact.checks.math.numerals import show
from localfact.types import Span

# Points that no textbook equation has for a solution. Both signs, so that |x| is not taken for x.
_PROBES = (Fraction(1009, 127), Fraction(-613, 251))
_READINGS = (Reading(), Reading(other_grouping=True), Reading(other_separators=True))


@dataclass(frozen=True)
class Equation:
    unknown: str
    left: Node
    right: Node
    span: Span

    @cached_property
    def terms(self) -> Polynomial | None:
        return polynomial(self.left, self.right)

    @cached_property
    def is_solved(self) -> bool:
        return isinstance(self.left, Variable) and not has_variable(self.right)

    @cached_property
    def solutions(self) -> list[Fraction]:
        """Those that we can name."""
        try:
            return roots(self.terms) if self.terms else []
        except NoValue:
            return []

    def describe_solutions(self) -> str:
        return " or ".join(f"{self.unknown} = {show(value)}" for value in self.solutions)

    def resembles(self, earlier: "Equation") -> bool:
        """It is shorter, or it keeps a side."""
        now, before = ([_shape(one.left), _shape(one.right)] for one in (self, earlier))
        return sum(map(len, now)) < sum(map(len, before)) or any(side in before for side in now) or self.is_solved

    def follows_from(self, earlier: "Equation") -> bool | None:
        """None when we cannot tell."""
        if not self.terms or degree(self.terms) < 1:
            return None
        if earlier.terms and degree(earlier.terms) >= 1:
            try:
                shared = degree(common_factor(self.terms, earlier.terms))
            except NoValue:
                return None
            if shared == min(degree(self.terms), degree(earlier.terms)):
                return True
            if degree(self.terms) > 1:
                return False if degree(self.terms) == degree(earlier.terms) == 2 else None
        return earlier.has_root_near(self.solutions[0], self._slack) if degree(self.terms) == 1 else None

    def has_root_near(self, value: Fraction, slack: Fraction) -> bool | None:
        try:
            for reading in _READINGS:
                evaluator = Evaluator(reading, {self.unknown: value})
                if evaluator.same(evaluator.value(self.left), evaluator.value(self.right)):
                    return True
            if any(abs(root - value) < slack for root in self.solutions):
                return True
            return not self.solutions and bool(slack) and self._gap(value - slack) * self._gap(value + slack) < 0
        except NoValue:
            return None

    def _gap(self, value: Fraction) -> Fraction:
        return Evaluator(variables={self.unknown: value}).value(Operation("-", (self.left, self.right)))

    @cached_property
    def _slack(self) -> Fraction:
        """How far the solution may be off for the rounding of its numbers."""
        slack = Fraction(0)
        solution = self.solutions[0]
        for number in (numbers(self.left) + numbers(self.right))[:8]:
            step = number.numerals[0].step
            if 0 < step < 1 or (self.is_solved and number is literal(self.right) and abs(solution) >= 100):
                # Written as `x = 0.33` or `0.33x = 5`: move the number by one digit and see where the solution goes.
                try:
                    moved = Evaluator(variables={self.unknown: solution}, nudged=number)
                    slope = self._gap(solution + 1) - self._gap(solution)
                    slack += abs(moved.value(Operation("-", (self.left, self.right))) / slope) if slope else 0
                except NoValue:
                    continue
        return slack


def _shape(node: Node) -> list[Fraction | str]:
    parts = [part for part in walk(node) if not isinstance(part, Measure)]
    return [part.numerals[0].value if isinstance(part, Number) else part.name for part in parts]


def has_variable(node: Node) -> bool:
    return any(isinstance(part, Variable) for part in walk(node))


def substitute(node: Node, values: Mapping[str, Fraction]) -> Node:
    if isinstance(node, Variable):
        return exactly(values[node.name]) if node.name in values else node
    if isinstance(node, Measure):
        return Measure(substitute(node.amount, values), node.unit)
    if isinstance(node, Operation):
        operands = node.operands[:1] if node.name == "either" else node.operands
        changed = tuple(substitute(operand, values) for operand in operands)
        return changed[0] if node.name == "either" else Operation(node.name, changed)
    return node


def is_identity(left: Node, right: Node, names: frozenset[str]) -> bool:
    """Sides that agree at arbitrary points agree everywhere."""
    for probe in _PROBES:
        values = {name: probe + Fraction(37 * place * place, 101) for place, name in enumerate(sorted(names))}
        evaluator = Evaluator(variables=values)
        try:
            if not evaluator.same(evaluator.value(left), evaluator.value(right)):
                return False
        except NoValue:
            return False
    return True
