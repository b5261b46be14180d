"""Numbers for expressions, and whether two agree. A difference always comes with the point that shows it."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

import mpmath
import sympy as sp

Expr = Any
Point = dict[Expr, Expr]
Guard = tuple[str, Expr]  # a denominator, a radicand or a logarithm's argument, with what it must be

DIGITS = 50
EXACT = 1e-17  # looser than DIGITS, for values that were found numerically
_NOISE = 1e-30
# No textbook formula is special at these. Both signs and several sizes, so that |x - 3| is not taken for x - 3.
_PROBES = [sp.Float(value, DIGITS) for value in "1.37 0.43 -0.61 2.71 -2.33 0.13 7.19 -11.3 23.9 -0.17 113.1".split()]
_PLAIN = [2, 1, 3, 0, -1, 5, -2]  # easier to check by hand


class Undecided(Exception):
    """The message says why, as a sentence."""


def numeric(expr: Expr, point: Point | None = None) -> Expr:
    """None where it has no finite value."""
    return _numeric(expr.xreplace(point) if point else expr)


@lru_cache(maxsize=4096)
def _numeric(expr: Expr) -> Expr | None:
    value = expr.evalf(DIGITS)
    parts = (value, sp.S.Zero) if value.is_Number else value.as_real_imag() if value.is_number else (value, value)
    if not all(part.is_Rational or part.is_Float for part in parts):
        return None
    # What cancels to nothing has no digit that is right.
    real, imaginary = (sp.S.Zero if part.is_Float and part._prec < 10 else part for part in parts)
    return real if not imaginary or abs(imaginary) <= _NOISE * (1 + abs(real)) else real + sp.I * imaginary


def close(one: Expr, other: Expr, tolerance: float = EXACT) -> bool:
    """Of two numbers. mpmath compares them many times faster than SymPy does."""
    with mpmath.workdps(DIGITS):
        first, second = (value._to_mpmath(mpmath.mp.prec) for value in (one, other))
        size = max(abs(first), abs(second))
        return bool(abs(first - second) <= tolerance * size or size < _NOISE**0.8)


def allows(guards: Sequence[Guard], point: Point) -> bool:
    """Whether the point is in the domain."""
    for kind, expr in guards:
        if expr.free_symbols <= point.keys():
            value = numeric(expr, point)
            is_zero = value is None or abs(value) < EXACT
            if value is None or (is_zero and kind != "nonnegative"):
                return False
            if kind != "nonzero" and not is_zero and not (value.is_real and value > 0):
                return False
    return True


def points(names: Sequence[Expr], values: Sequence[Any] = _PROBES) -> Iterator[Point]:
    """The first few have every variable positive, which roots and logarithms may need."""
    positive = [value for value in values if value > 0]
    for pool in (positive, values) if len(names) > 1 else (values,):
        for turn in range(len(pool)):
            yield {name: sp.S(pool[(turn + place * (1 + turn % 2)) % len(pool)]) for place, name in enumerate(names)}


def difference(left: Expr, right: Expr, guards: Sequence[Guard] = ()) -> Point | None:
    """A point at which they differ, or None when they agree wherever both have a value."""
    if left == right:
        return None
    names = sorted(left.free_symbols | right.free_symbols, key=str)
    if not names:
        if left.is_Rational and right.is_Rational:
            return {}
        one, other = numeric(left), numeric(right)
        if one is None or other is None:
            if any(value is None and not is_unbounded(expr) for value, expr in ((one, left), (other, right))):
                raise Undecided("SymPy finds no value for it.")
            return {}
        return None if close(one, other) else {}
    tried = list(_trials(left, right, guards, points(names)))
    wrong = [point for point, agrees in tried if not agrees]
    if len(tried) < 2:
        raise Undecided("Too few points were found at which both sides have a value.")
    if not wrong:
        return None
    if len(tried) - len(wrong) > 1:
        raise Undecided("The sides agree only over a range of values, which may be assumed.")
    plain = (point for point, agrees in _trials(left, right, guards, points(names, _PLAIN)) if not agrees)
    return next(plain, wrong[0])


def _trials(left: Expr, right: Expr, guards: Sequence[Guard], where: Iterator[Point]) -> Iterator[tuple[Point, bool]]:
    is_complex = left.has(sp.I) or right.has(sp.I)
    for point in where:
        rough = {name: sp.Float(value, DIGITS) for name, value in point.items()}
        if allows(guards, rough):
            one, other = numeric(left, rough), numeric(right, rough)
            if one is not None and other is not None and (is_complex or (one.is_real and other.is_real)):
                yield point, close(one, other)


def is_unbounded(expr: Expr) -> bool:
    return expr in (sp.oo, -sp.oo, sp.zoo, sp.nan)


def rounds_to(exact: Expr, shown: Expr, step: Expr) -> bool:
    """Rounded to the digits shown, or cut off after two decimals or more."""
    value = numeric(exact) if exact.is_number else None
    if not step or value is None or not value.is_real:
        return False
    is_cut = step < 0.05 and value * shown > 0 and 0 <= abs(value) - abs(shown) < step
    return bool(abs(value - shown) * 2 <= step * 1.000001 or is_cut)


def show(expr: Expr) -> str:
    if isinstance(expr, sp.MatrixBase):
        return "[" + ", ".join("[" + ", ".join(map(show, row)) + "]" for row in expr.tolist()) + "]"
    if expr in (sp.nan, sp.zoo):
        return "undefined"
    if expr.is_Float:
        for unit in (sp.S.One, sp.pi):
            ratio = sp.Rational(sp.N(expr / unit, DIGITS)).limit_denominator(360)
            if close(numeric(ratio * unit), expr, 1e-13):
                return show(ratio * unit)
    text = sp.sstr(expr.xreplace({one: sp.Float(one, 10) for one in expr.atoms(sp.Float)}), full_prec=False)
    for written, usual in (("**", "^"), ("log(", "ln("), ("Abs(", "abs("), ("oo", "∞"), ("pi", "π"), ("*I", "i")):
        text = text.replace(written, usual)
    return str(text if len(text) <= 300 else f"{text[:300]}…")


def show_point(point: Point) -> str:
    return ", ".join(f"{name} = {show(value)}" for name, value in point.items())
