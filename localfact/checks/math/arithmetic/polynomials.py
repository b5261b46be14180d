"""Equations in one unknown as polynomials with rational coefficients, lowest power first."""

from fractions import Fraction
from itertools import zip_longest

from localfact.checks.math.arithmetic.tree import Evaluator, Measure, Node, NoValue, Operation, Variable, exactly, walk

Polynomial = tuple[Fraction, ...]

_HIGHEST_DEGREE = 8
_MOST_BITS = 2000
_ONE: Polynomial = (Fraction(1),)


def polynomial(left: Node, right: Node) -> Polynomial | None:
    """What is zero when the sides are equal, with denominators cleared. None for any other kind of equation."""
    try:
        top, bottom = _ratio(Operation("-", (left, right)))
        return _divide(top, common_factor(top, bottom) if degree(bottom) else bottom)[0] if top else ()
    except NoValue:
        return None


def degree(terms: Polynomial) -> int:
    return len(terms) - 1


def common_factor(first: Polynomial, second: Polynomial) -> Polynomial:
    while second:
        first, second = second, _divide(first, second)[1]
    return first


def roots(terms: Polynomial) -> list[Fraction]:
    """The real ones, up to the second degree."""
    if degree(terms) == 1:
        return [-terms[0] / terms[1]]
    if degree(terms) != 2 or (discriminant := terms[1] ** 2 - 4 * terms[2] * terms[0]) < 0:
        return []
    root = Evaluator().value(Operation("^", (exactly(discriminant), exactly(Fraction(1, 2)))))
    return sorted({(sign * root - terms[1]) / (2 * terms[2]) for sign in (-1, 1)})


def _ratio(node: Node) -> tuple[Polynomial, Polynomial]:
    if isinstance(node, Variable):
        return (Fraction(0), Fraction(1)), _ONE
    if isinstance(node, Measure):
        return _ratio(node.amount)
    if isinstance(node, Operation):
        name, operands = node
        if name == "negate":
            top, bottom = _ratio(operands[0])
            return _times(top, (Fraction(-1),)), bottom
        if name == "either":
            return _ratio(operands[0])
        if name in ("+", "-", "*", "/"):
            return _combine(name, *_ratio(operands[0]), *_ratio(operands[1]))
        if name == "^" and any(isinstance(part, Variable) for part in walk(operands[0])):
            return _raise(*_ratio(operands[0]), _constant(operands[1]))
    return _trim([_constant(node)]), _ONE


def _constant(node: Node) -> Fraction:
    evaluator = Evaluator()
    value = evaluator.value(node)
    if evaluator.inexact:
        raise NoValue("A coefficient is irrational.")
    return value


def _combine(name: str, a: Polynomial, b: Polynomial, c: Polynomial, d: Polynomial) -> tuple[Polynomial, Polynomial]:
    """a/b with c/d."""
    if name == "*":
        return _times(a, c), _times(b, d)
    if name == "/":
        if not c:
            raise NoValue("It divides by zero.")
        return _times(a, d), _times(b, c)
    sign = 1 if name == "+" else -1
    pairs = zip_longest(_times(a, d), _times(c, b), fillvalue=Fraction(0))
    return _trim([one + sign * other for one, other in pairs]), _times(b, d)


def _raise(top: Polynomial, bottom: Polynomial, exponent: Fraction) -> tuple[Polynomial, Polynomial]:
    if exponent.denominator != 1 or not 0 <= exponent <= _HIGHEST_DEGREE:
        raise NoValue("The power is no small whole number.")
    result = _ONE, _ONE
    for _ in range(int(exponent)):
        result = _combine("*", *result, top, bottom)
    return result


def _times(first: Polynomial, second: Polynomial) -> Polynomial:
    if first is _ONE or second is _ONE:
        return second if first is _ONE else first
    terms = [Fraction(0)] * (len(first) + len(second))
    for power, one in enumerate(first):
        for shift, other in enumerate(second):
            terms[power + shift] += one * other
    return _trim(terms)


def _divide(dividend: Polynomial, divisor: Polynomial) -> tuple[Polynomial, Polynomial]:
    rest, quotient = list(dividend), []
    while len(rest) >= len(divisor):
        quotient.append(factor := rest.pop() / divisor[-1])
        for place, term in enumerate(divisor[:-1], len(rest) - degree(divisor)):
            rest[place] -= factor * term
    return _trim(quotient[::-1]), _trim(rest)


def _trim(terms: list[Fraction]) -> Polynomial:
    while terms and not terms[-1]:
        terms.pop()
    bits = max((term.numerator.bit_length() + term.denominator.bit_length() for term in terms), default=0)
    if len(terms) > _HIGHEST_DEGREE + 1 or bits > _MOST_BITS:
        raise NoValue("The equation is too large.")
    return tuple(terms)
