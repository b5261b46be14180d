"""Derivatives, integrals, limits and sums, as a textbook means them."""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import mpmath
import sympy as sp

from .values import DIGITS, Expr, Guard, Undecided, allows, is_unbounded, numeric

_MOST_TERMS = 1000


class Operand(NamedTuple):
    body: Expr
    variable: Expr
    guards: list[Guard]
    side: str  # from which a limit is taken


def differentiate(body: Expr, variable: Expr) -> Expr:
    # SymPy cannot tell that tan x is real, and would differentiate |tan x| as a complex number's modulus.
    return body.replace(sp.Abs, lambda inner: sp.sqrt(inner**2)).diff(variable)


def _mark(variable: Expr) -> Expr:
    return sp.Symbol(f"d {variable}", real=True)


def _differential(of: Operand) -> Expr:
    return sp.Add(*(differentiate(of.body, name) * _mark(name) for name in of.body.free_symbols))


def _integral(of: Operand, *ends: Expr) -> Expr:
    """An indefinite one stays unevaluated, since it is checked by differentiating."""
    marks = [name for name in of.body.free_symbols if name.name.startswith("d ")]
    if len(marks) != 1:
        raise Undecided("Its variable of integration is not clear.")
    body, variable = of.body.subs(marks[0], 1), sp.Symbol(marks[0].name[2:], **of.variable.assumptions0)
    if not ends:
        return sp.Integral(body, variable)
    if not body.is_polynomial(variable) and (value := _quadrature(body, variable, *ends)) is not None:
        return value
    value = sp.integrate(body, (variable, *ends))
    if value.has(sp.Integral, sp.Piecewise) or (value.is_number and value.has(sp.I) and not body.has(sp.I)):
        raise Undecided("SymPy cannot work out the integral.")
    return sp.nan if value.has(sp.AccumBounds) else value


def _quadrature(body: Expr, variable: Expr, low: Expr, high: Expr) -> Expr | None:
    """Quick, and sure when two subdivisions agree; a pole or a kink makes them differ."""
    if body.free_symbols != {variable} or not (low.is_number and high.is_number) or body.has(sp.Integral):
        return None
    with mpmath.workdps(30):
        function = sp.lambdify(variable, body, "mpmath", dummify=True)
        start, end = (end._to_mpmath(110) if end.is_finite else mpmath.inf * int(sp.sign(end)) for end in (low, high))
        cut = start + (end - start) * 0.37 if mpmath.isfinite(end - start) else min(max(0.37, start + 1), end - 1)
        try:
            whole, parts = mpmath.quad(function, [start, end]), mpmath.quad(function, [start, cut, end])
        except (ZeroDivisionError, ValueError, TypeError):
            return None
        if not isinstance(whole, mpmath.mpf) or not abs(whole - parts) <= 1e-22 * min(1 + abs(whole), 1e6):
            return None
        return sp.Float(mpmath.chop(whole, 1e-22), DIGITS)


def _limit(of: Operand, point: Expr) -> Expr:
    sides = [of.side] if of.side else ["+"] if point.is_infinite else ["+", "-"]
    if len(sides) > 1 and point.is_number:
        near = {side: {of.variable: point + sp.Rational(int(f"{side}1"), 10**6)} for side in sides}
        sides = [side for side in sides if allows(of.guards, near[side])] or sides
    values = [sp.limit(of.body, of.variable, point, side) for side in sides]
    if any(value.has(sp.Limit, sp.Piecewise) for value in values):
        raise Undecided("SymPy cannot work out the limit.")
    if values[0].has(sp.AccumBounds) and of.variable.name in "nk":
        raise Undecided("The limit depends on whether its variable is a whole number.")
    is_one = len(values) == 1 or values[0] == values[1] or sp.simplify(values[0] - values[1]) == 0
    return values[0] if is_one and not values[0].has(sp.AccumBounds) else sp.nan


def _repeated(kind: Expr, combine: Expr) -> Callable[[Operand, Expr, Expr], Expr]:
    def work_out(of: Operand, low: Expr, high: Expr) -> Expr:
        if low.is_Integer and high.is_Integer and high - low < _MOST_TERMS:
            return combine(*(of.body.subs(of.variable, index) for index in range(low, high + 1)))
        index = sp.Dummy("k", integer=True)
        whole = kind(of.body.subs(of.variable, index), (index, low, high))
        value = whole.doit()
        if value.has(kind) and high is sp.oo and whole.is_number and not whole.is_convergent():
            return sp.nan
        if value.has(sp.Piecewise) or (value.has(kind) and not value.is_number):
            raise Undecided("SymPy cannot work out the sum.")
        return value

    return work_out


def _at(of: Operand, point: Expr) -> Expr:
    if of.body.has(sp.Integral):
        raise Undecided("An indefinite integral has no value at a point.")
    return of.body.subs(of.variable, point)


def _between(of: Operand, low: Expr, high: Expr) -> Expr:
    ends = []
    for end, side in ((low, "+"), (high, "-")):
        value = sp.nan if end.is_infinite else _at(of, end)
        ends.append(_limit(of._replace(side=side), end) if is_unbounded(value) else value)
    return ends[1] - ends[0]


def _rule(first: list[Expr], index: Expr) -> tuple[Expr, Expr | None]:
    """The general term of an arithmetic or a geometric progression, counted from 0, and the latter's ratio."""
    if all(term.is_number for term in first) and (len(first) > 2 or first[1:] == [first[0] + 1]):
        if len(steps := {sp.simplify(after - before) for before, after in pairwise(first)}) == 1:
            return first[0] + index * steps.pop(), None
        if 0 not in first and len(ratios := {sp.simplify(after / before) for before, after in pairwise(first)}) == 1:
            return first[0] * min(ratios) ** index, min(ratios)
    raise Undecided("The terms shown are no arithmetic or geometric progression.")


def progression(terms: list[Expr | None]) -> Expr:
    """The value of 3 + 7 + 11 + ... + 79, or of 1 + 1/2 + 1/4 + ..."""
    index, first = sp.Dummy("k", integer=True), terms[: terms.index(None)]
    general, ratio = _rule(first or [index], index)
    last = sp.oo
    if terms[-1] is not None:
        start = general.subs(index, 0)
        share = (terms[-1] - start) / (general.subs(index, 1) - start) if ratio is None else terms[-1] / start
        last = share if ratio is None else sp.Integer(round(numeric(sp.log(abs(share), abs(ratio)))))
        if terms.count(None) > 1 or (
            last.is_number and not (last.is_Integer and general.subs(index, last) == terms[-1])
        ):
            raise Undecided("The last term is not one of the progression's.")
    return OPERATORS["sum"](Operand(general, index, [], ""), sp.S.Zero, last)


OPERATORS: dict[str, Callable[..., Expr]] = {
    "derivative": lambda of: differentiate(of.body, of.variable),
    "differential": _differential,
    "integral": _integral,
    "limit": _limit,
    "sum": _repeated(sp.Sum, sp.Add),
    "product": _repeated(sp.Product, sp.Mul),
    "at": _at,
    "between": _between,
    "term": lambda of, *first: _rule(list(first), of.body - 1)[0],  # the nth of the progression that begins so
}
