"""A tree into a SymPy expression. Only SymPy's constructors are called: no text is ever evaluated."""

import operator
from collections.abc import Callable
from typing import Any

import sympy as sp

from . import calculus
from .values import Expr, Guard, Undecided, numeric

Tree = Any  # [op, args, text, step], as formulas/tree.py makes it

_MOST_BITS = 100_000
_CONSTANTS = {"pi": sp.pi, "e": sp.E, "i": sp.I, "infinity": sp.oo, "undefined": sp.nan}
_FUNCTIONS: dict[str, Callable[..., Expr]] = {
    **{
        name: getattr(sp, name)
        for name in "sin cos tan cot sec csc asin acos atan asec acsc sinh cosh tanh exp floor ceiling".split()
    },
    "ln": sp.log,
    "abs": sp.Abs,
    "max": sp.Max,
    "min": sp.Min,
    "gcd": sp.igcd,
    "lcm": sp.ilcm,
    "factorial": sp.factorial,
    "binomial": sp.binomial,
    "permutations": sp.ff,
}
_OF_A_MATRIX: dict[str, Callable[[Expr], Expr]] = {
    "det": lambda matrix: matrix.det(),
    "abs": lambda matrix: matrix.norm() if 1 in matrix.shape else matrix.det(),
    "trace": lambda matrix: matrix.trace(),
    "rank": lambda matrix: sp.Integer(matrix.rank()),
    "adj": lambda matrix: matrix.adjugate(),
    "transpose": lambda matrix: matrix.T,
}
_POLES = {"tan": sp.cos, "sec": sp.cos, "cot": sp.sin, "csc": sp.sin}


def is_matrix(expr: Expr) -> bool:
    return isinstance(expr, sp.MatrixBase)


class Builder:
    """It notes what SymPy forgets as it simplifies: that x/x needs x ≠ 0, and √x needs x ≥ 0."""

    def __init__(self, *, is_complex: bool = False, solving: bool = False) -> None:
        self.guards: list[Guard] = []
        self._is_complex = is_complex
        self._solving = solving

    def symbol(self, name: str) -> Expr:
        return sp.Symbol(name) if self._is_complex else sp.Symbol(name, real=True)

    def __call__(self, tree: Tree) -> Expr:
        op, args, text, _ = tree
        if op == "number":
            return sp.Rational(*map(int, text.split("/")))
        if op == "variable":
            return self.symbol(text)
        if op in _CONSTANTS:
            return _CONSTANTS[op]
        if op in ("+", "-") and _has_dots(tree):
            return calculus.progression([None if term is None else sign * self(term) for sign, term in _terms(tree)])
        if op in calculus.OPERATORS:
            return self._calculus(tree)
        if op == "matrix":
            return sp.ImmutableMatrix([[self(entry) for entry in row[1]] for row in args])
        parts = [self(part) for part in args]
        if op in ("tuple", "list"):
            return sp.ImmutableMatrix(parts)
        if op == "function":
            return self._function(text, parts)
        if op == "^":
            return self._power(*parts)
        if op == "/":
            self._guard("nonzero", parts[1])
        if op == "*" and all(map(is_matrix, parts)) and parts[0].shape == parts[1].shape and parts[0].cols == 1:
            return parts[0].cross(parts[1]) if text == "×" else parts[0].dot(parts[1])
        if op in "+-" and sum(map(is_matrix, parts)) == 1:  # A - λI
            unit = sp.eye(next(filter(is_matrix, parts)).rows)
            parts = [part if is_matrix(part) else part.coeff(self.symbol("I")) * unit for part in parts]
        if op not in _ARITHMETIC:
            raise Undecided("It has notation with no single value.")
        return _ARITHMETIC[op](*parts)

    def _guard(self, kind: str, expr: Expr) -> None:
        if expr.free_symbols and (kind == "nonzero" or not self._is_complex) and (kind, expr) not in self.guards:
            self.guards.append((kind, expr))

    def _calculus(self, tree: Tree) -> Expr:
        op, args, text, side = tree
        kept = len(self.guards)
        body, inner = self(args[0]), self.guards[kept:]
        if len(args) > 1:  # its variable is bound
            del self.guards[kept:]
        return calculus.OPERATORS[op](calculus.Operand(body, self.symbol(text), inner, side), *map(self, args[1:]))

    def _function(self, name: str, parts: list[Expr]) -> Expr:
        if is_matrix(parts[0]) and name in _OF_A_MATRIX:
            return _OF_A_MATRIX[name](parts[0])
        if name not in _FUNCTIONS or any(map(is_matrix, parts)):
            raise Undecided(f"The function {name} is not known for this argument.")
        if name in ("factorial", "binomial", "permutations", "exp") and parts[0].is_number and abs(parts[0]) > 5000:
            raise Undecided("Its numbers are too large to compute exactly.")
        if name == "ln":
            self._guard("positive", parts[0])
        elif name in _POLES:
            self._guard("nonzero", _POLES[name](parts[0]))
        return _FUNCTIONS[name](*parts)

    def _power(self, base: Expr, exponent: Expr) -> Expr:
        if is_matrix(base):
            if exponent == self.symbol("T"):
                return base.T
            if not (exponent.is_Integer and abs(exponent) <= 1000):
                raise Undecided("This power of a matrix is not worked out.")
            return sp.nan if exponent < 0 and base.det() == 0 else base**exponent
        if exponent.is_number and (size := numeric(exponent)) is not None:
            bits = max(base.p.bit_length(), base.q.bit_length()) if base.is_Rational else 100
            if abs(size) * bits > _MOST_BITS and base not in (1, -1, 0, sp.I):
                raise Undecided("Its numbers are too large to compute exactly.")
        if exponent.is_negative:
            self._guard("nonzero", base)
        if exponent.is_Rational and exponent.q > 1:
            # The cube root of -8 is -2 at school, and a complex number to SymPy.
            if exponent.q % 2 and (base.is_negative or (self._solving and base.free_symbols)):
                return sp.sign(base) ** exponent.p * abs(base) ** exponent
            self._guard("nonnegative", base)
        return base**exponent


_ARITHMETIC: dict[str, Callable[..., Expr]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "mod": sp.Mod,
    "negate": operator.neg,
}


def _terms(tree: Tree) -> list[tuple[int, Tree | None]]:
    """Each with its sign. None stands for the dots."""
    if tree[0] not in ("+", "-"):
        return [(1, None if tree[0] == "dots" else tree)]
    left, right = tree[1]
    return [*_terms(left), (1 if tree[0] == "+" else -1, None if right[0] == "dots" else right)]


def _has_dots(tree: Tree) -> bool:
    return any(term is None for _, term in _terms(tree))
