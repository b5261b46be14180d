"""The solutions of equations, and the truth of a condition at a point."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

import mpmath
import sympy as sp

from .expressions import Builder, Tree, is_matrix
from .values import DIGITS, Expr, Point, Undecided, allows, close, difference, numeric

NEAR = 1e-12  # a multiple root is found to fewer digits
WINDOW = 26.0  # four turns either way, in which a periodic equation's roots are compared
_GRID = 2000
_PERIODIC = (sp.sin, sp.cos, sp.tan, sp.cot, sp.sec, sp.csc)
_SIGNS = {"=": [0], "≈": [0], "≠": [-1, 1], "<": [-1], "≤": [-1, 0], ">": [1], "≥": [0, 1]}


class Condition(NamedTuple):
    """A relation between two expressions, or `and` or `or` between conditions."""

    op: str
    parts: list[Any]

    @classmethod
    def of(cls, tree: Tree, build: Builder) -> "Condition":
        op, args = tree[:2]
        return cls(op, [cls.of(part, build) if op in ("and", "or") else build(part) for part in args])

    def relations(self) -> Iterator["Condition"]:
        if self.op in ("and", "or"):
            for part in self.parts:
                yield from part.relations()
        else:
            yield self

    @property
    def gap(self) -> Expr:
        return self.parts[0] - self.parts[1]

    def holds(self, point: Point) -> bool:
        if self.op in ("and", "or"):
            return (all if self.op == "and" else any)(part.holds(point) for part in self.parts)
        sides = [part.xreplace(point) for part in self.parts]
        if is_matrix(sides[0]):
            return all(Condition(self.op, list(pair)).holds({}) for pair in zip(*sides, strict=True))
        if any(side.free_symbols for side in sides):
            return self.op != "=" or difference(*sides) is None
        left, right = (side if side in (sp.oo, -sp.oo) else numeric(side) for side in sides)
        if left is None or right is None:
            return False
        if self.op == "integer":
            return bool(left.is_real and abs(left - round(left)) < NEAR)
        is_equal = (left - right).is_finite and (close(left, right, NEAR) or (abs(left - right) < NEAR**1.5))
        if not is_equal and not (left - right).is_extended_real:
            return self.op == "≠"
        return (0 if is_equal else 1 if left > right else -1) in _SIGNS[self.op]


class Solutions(NamedTuple):
    points: list[Point]
    is_complete: bool
    is_periodic: bool = False  # only those within WINDOW are listed


def solve(condition: Condition, unknowns: Sequence[Expr], build: Builder) -> Solutions:
    """Those of its equations, less the ones that leave the domain or fail its other relations."""
    gaps = [one.gap for one in condition.relations() if one.op == "="]
    gaps = [entry for gap in gaps for entry in (gap if is_matrix(gap) else [gap])]
    if len(unknowns) == 1:
        found = [roots(gap, unknowns[0]) for gap in gaps]
        points = [point for some in found for point in some.points]
        is_complete, is_periodic = all(some.is_complete for some in found), any(some.is_periodic for some in found)
        is_periodic = is_periodic and not _is_bounded(condition, unknowns[0])
    else:
        if any(gap.has(*_PERIODIC) for gap in gaps):
            raise Undecided("A system with trigonometric functions is not solved.")
        points, is_periodic = sp.solve(gaps, list(unknowns), dict=True), False
        is_complete = all(gap.is_rational_function(*unknowns) for gap in gaps)
    kept: list[Point] = []
    for point in points:
        point = {name: point.get(name, name) for name in unknowns}
        if allows(build.guards, point) and condition.holds(point) and not any(same(point, one) for one in kept):
            kept.append(point)
    return Solutions(kept, is_complete, is_periodic)


def same(one: Point, other: Point) -> bool:
    return all(_is_same(value, other[name]) for name, value in one.items())


def _is_same(one: Expr, other: Expr) -> bool:
    first, second = _rough(one), _rough(other)
    is_apart = first is not None and second is not None and abs(first - second) > 1e-6 * (1 + abs(first))
    return not is_apart and Condition("=", [one, other]).holds({})


@lru_cache(maxsize=4096)
def _rough(expr: Expr) -> complex | None:
    value = numeric(expr) if expr.is_number else None
    return None if value is None else complex(value)


def is_real(point: Point) -> bool:
    return all(
        not value.is_number or ((number := numeric(value)) is not None and number.is_real) for value in point.values()
    )


@lru_cache(maxsize=256)
def roots(gap: Expr, unknown: Expr) -> Solutions:
    """Candidates: each is still to be put into the equation. Complex ones only of a polynomial."""
    top = sp.together(gap).as_numer_denom()[0]
    if top.is_polynomial(unknown):
        polynomial = sp.Poly(top, unknown)
        if polynomial.is_zero:
            return Solutions([{unknown: unknown}], True)
        found: list[Expr] = []
        for factor, _ in polynomial.factor_list()[1]:
            is_plain = factor.degree() <= 2 or bool(factor.free_symbols_in_domain)
            found += list(sp.roots(factor)) if is_plain else factor.nroots(DIGITS, maxsteps=200)
        return Solutions(
            [{unknown: value} for value in found], polynomial.degree() <= 2 or gap.free_symbols == {unknown}
        )
    has_parameter = gap.free_symbols != {unknown}
    if any(part.has(unknown) for part in gap.atoms(*_PERIODIC)):
        if has_parameter:
            raise Undecided("A trigonometric equation with a parameter is not solved.")
        # SymPy's solvers drop roots of such equations without a word, so these are found on a grid.
        grid = [WINDOW * (2 * place / _GRID - 1) + 1e-4 for place in range(_GRID + 1)]
        return Solutions([{unknown: value} for value in _search(gap, unknown, grid)], True, True)
    found, is_complete = [], False
    with suppress(NotImplementedError):
        found, is_complete = sp.solve(gap, unknown, check=False, simplify=False), True
    found = [value for value in found if not value.has(sp.Piecewise) and is_real({unknown: value})]
    if not has_parameter:
        found += _search(gap, unknown, [math.sinh(15 * (2 * place / _GRID - 1)) + 1e-4 for place in range(_GRID + 1)])
    return Solutions([{unknown: value} for value in found], is_complete and not gap.has(sp.floor, sp.ceiling, sp.Mod))


def _search(gap: Expr, unknown: Expr, grid: list[float]) -> list[Expr]:
    """Where it changes sign, and where it turns, since it may only touch zero."""
    found = []
    slope = gap.diff(unknown) if gap.has(*_PERIODIC) and not gap.has(sp.Abs, sp.sign, sp.floor) else None
    for curve in (slope, gap) if slope is not None else (gap,):
        quick = _real(sp.lambdify(unknown, curve, "math", dummify=True))
        fine = _real(sp.lambdify(unknown, curve, "mpmath", dummify=True))
        for (low, before), (high, after) in pairwise((place, quick(place)) for place in grid):
            if before * after < 0:
                with mpmath.workdps(DIGITS):
                    found.append(sp.Float(mpmath.chop(_bisect(fine, mpmath.mpf(low), mpmath.mpf(high)), 1e-24), DIGITS))
    return [root for root in found if (value := numeric(gap, {unknown: root})) is not None and abs(value) < NEAR]


def _real(function: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def value(place: Any) -> Any:
        try:
            result = function(place)
        except (ArithmeticError, ValueError, TypeError):
            return math.nan
        return math.nan if result.imag else result.real

    return value


def _bisect(function: Callable[[Any], Any], low: Any, high: Any) -> Any:
    is_rising = function(low) < 0
    for _ in range(80):
        middle = (low + high) / 2
        low, high = (middle, high) if (function(middle) < 0) == is_rising else (low, middle)
    return low


def critical_points(conditions: Sequence[Condition], unknown: Expr, build: Builder) -> list[Expr]:
    """Every place where a condition may change its truth, and one on either side of each."""
    edges = []
    gaps = [one.gap for condition in conditions for one in condition.relations()]
    for gap in {*gaps, *(expr for _, expr in build.guards)}:
        if gap.has(unknown) and not gap.has(sp.oo, -sp.oo):
            found = roots(gap, unknown)
            if not found.is_complete or (found.is_periodic and not _is_bounded(conditions[0], unknown)):
                raise Undecided("SymPy cannot find where the inequality changes.")
            edges += [point[unknown] for point in found.points if point[unknown].is_number and is_real(point)]
    edges = sorted(set(edges), key=lambda edge: (numeric(edge), edge.is_Float, str(edge))) or [sp.S.Zero]
    between = [
        _plain_between(low, high) for low, high in pairwise(edges) if not close(numeric(low), numeric(high), NEAR)
    ]
    return [*between, sp.floor(edges[0]) - 1, sp.ceiling(edges[-1]) + 1, *edges]


def _is_bounded(condition: Condition, unknown: Expr) -> bool:
    """Whether its inequalities keep the unknown within WINDOW."""
    bounds = [one for one in condition.relations() if one.op != "=" and not one.gap.has(*_PERIODIC)]
    ends = [side for one in bounds for side in one.parts if side.is_number]
    is_open = any(all(one.holds({unknown: sp.Float(end)}) for one in bounds) for end in (-WINDOW, WINDOW))
    return not is_open and all(abs(end) < WINDOW for end in ends)


def _plain_between(low: Expr, high: Expr) -> Expr:
    start, end = numeric(low), numeric(high)
    whole = sp.Integer(round((start + end) / 2))
    return whole if start + NEAR < whole < end - NEAR else (low + high) / 2
