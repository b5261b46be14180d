"""Slips in collecting, expanding or factoring, which look like equations but are meant to hold for any value."""

import re
from fractions import Fraction

from localfact.checks.math import wording
from localfact.checks.math.arithmetic.doubts import Link
from localfact.checks.math.arithmetic.equations import has_variable
from localfact.checks.math.arithmetic.polynomials import Polynomial, degree, polynomial
from localfact.checks.math.arithmetic.tree import Node, Operation, exactly, is_operation, unwrapped, walk
from localfact.checks.math.numerals import show
from localfact.checks.math.rulings import Ruling
from localfact.types import Method, Verdict

_IS_ZERO = re.compile(r"\S+\s*=\s*0(?![.,]\d)")
_CUE_ROOM = 80


def miswritten(link: Link, unknown: str, text: str, solved_at: int | None) -> Ruling | None:
    """`solved_at` is where the response later gives the unknown a value."""
    nodes = [unwrapped(side.node) for side in (link.left, link.right)]
    is_sum = [is_operation(node, "+", "-") for node in nodes]
    if is_sum[0] == is_sum[1] or any(map(_divides_by_unknown, nodes)):
        return None
    left, right = (polynomial(node, exactly(0)) for node in nodes)
    if not (left and right) or left == right or degree(left) != degree(right):
        return None
    if degree(left) == 1 and not (left[0] or right[0]):
        # Nobody sets up 2x + 3x = 6x, unless to find that x is 0.
        is_slip = is_sum[0] and not (solved_at is not None and _IS_ZERO.match(text, solved_at))
    else:
        is_announced = wording.REWRITING.search(text, max(0, link.span.start - _CUE_ROOM), link.span.start)
        is_slip = left[-1] == right[-1] and bool(is_announced) and (solved_at is None or link.continues)
    if not is_slip or wording.is_disowned(text, link.span):
        return None
    expression, stated, value = link.left.span.of(text), link.right.span.of(text), _written(left, unknown)
    reason = f"{expression} is {value}, not {stated}."
    if is_sum[0] and degree(left) > 1:
        reason = f"{stated} multiplies out to {_written(right, unknown)}, not to {value}."
    correction = None if is_sum[0] and degree(left) > 1 else f"{expression} = {value}"
    details = {"expression": expression, "value": value, "stated": stated}
    return Ruling(link.span, Verdict.REFUTED, Method.ALGEBRA, reason, correction, details)


def _divides_by_unknown(node: Node) -> bool:
    quotients = (part for part in walk(node) if isinstance(part, Operation))
    return any(part.name == "/" and has_variable(part.operands[1]) for part in quotients)


def _written(terms: Polynomial, unknown: str) -> str:
    pieces = [_term(term, power, unknown) for power, term in reversed(list(enumerate(terms))) if term]
    return " + ".join(pieces).replace("+ -", "- ")


def _term(coefficient: Fraction, power: int, unknown: str) -> str:
    if not power:
        return show(coefficient)
    factor = {"1": "", "-1": "-"}.get(show(coefficient), show(coefficient))
    return factor + unknown + (f"^{power}" if power > 1 else "")
