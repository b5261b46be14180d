"""Values as people write them, and whether a computed value is the same."""

import ast
import cmath
import math
import re
from collections import deque
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any

from localfact.checks.code.python.parse.syntax import bracket_end, parse_expression
from localfact.sandbox import Opaque

RELATIVE_TOLERANCE = 1e-6
ABSOLUTE_TOLERANCE = 1e-9
_SHOWN_CHARACTERS = 500
_WORDS = {"true": True, "false": False, "null": None, "none": None, "inf": math.inf, "nan": math.nan}
_NUMBER = r"[-+]?(?:0[xob][\da-fA-F_]+|(?:\d[\d_]*(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d+)?j?)"
_SCALAR = re.compile(
    rf"""[bru]?"(?:\\.|[^"\\\n])*"|[bru]?'(?:\\.|[^'\\\n])*'|{_NUMBER}|set\(\)|float\(['"]-?\w+['"]\)"""
    r"|(?i:true|false|null|none)\b"
)
_NUMERIC = int | float | complex | Decimal | Fraction


@dataclass(frozen=True)
class Literal:
    value: Any
    end: int = 0


class _Respell(ast.NodeTransformer):
    def visit_Name(self, node: ast.Name) -> ast.AST:
        return ast.Constant(_WORDS[node.id.lower()]) if node.id.lower() in _WORDS else node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        special = re.fullmatch(r"float\('(-?(?:inf|nan))'\)", ast.unparse(node))
        return ast.Constant(float(special[1])) if special else node


def literal_of(node: ast.expr | None) -> Literal | None:
    if node is None or any(isinstance(n, ast.Constant) and n.value is ... for n in ast.walk(node)):
        return None
    try:
        return Literal(ast.literal_eval(_Respell().visit(node)))
    except (ValueError, TypeError, SyntaxError, RecursionError, OverflowError):
        return None


def literal_at(text: str, start: int) -> Literal | None:
    """The value that is written from `start` on, and where it ends."""
    if text[start : start + 1] in ("(", "[", "{"):
        end = bracket_end(text, start)
    else:
        end = match.end() if (match := _SCALAR.match(text, start)) else None
    found = literal_of(parse_expression(text[start:end])) if end else None
    return Literal(found.value, end) if found and end else None


def whole_literal(text: str) -> Literal | None:
    return literal_of(parse_expression(text))


def spell(value: Any) -> str:
    """Source that gives back a literal's value."""
    return ast.unparse(_Spell().visit(parse_expression(repr(_in_order(value))) or ast.Constant(value)))


class _Spell(ast.NodeTransformer):
    def visit_Name(self, node: ast.Name) -> ast.AST:
        return ast.Constant(_WORDS[node.id]) if node.id in ("inf", "nan") else node


def show(value: Any) -> str:
    try:
        text = repr(value)
        text = repr(_in_order(value)) if "{" in text else text
    except (ValueError, RecursionError):
        return "<a value too long to show>"
    return text if len(text) <= _SHOWN_CHARACTERS else text[:_SHOWN_CHARACTERS] + "…"


def _in_order(value: Any) -> Any:
    """The value for printing, with its sets sorted: their own order changes with this process's hash seed."""
    if isinstance(value, set | frozenset) and value:
        numbers = sorted(one for one in value if isinstance(one, int | float) and one == one)
        others = sorted(repr(_in_order(one)) for one in value.difference(numbers))
        text = "{" + ", ".join([*map(repr, numbers), *others]) + "}"
        return Opaque(text if isinstance(value, set) else f"frozenset({text})")
    if isinstance(value, Opaque):
        return Opaque(value.text, _in_order(value.content))
    if isinstance(value, dict):
        ordered = value.copy()
        ordered.clear()
        for key, item in value.items():
            ordered[_in_order(key)] = _in_order(item)
        return ordered
    if isinstance(value, list | tuple | deque):
        return getattr(value, "_make", type(value))(map(_in_order, value))
    return value


def same(actual: Any, expected: Any, rounded_to: int | None = None, unordered_levels: float = 0) -> bool:
    """Python's equality, with a tolerance for floats.

    With `rounded_to`, an expected float of at least that many decimals may be the actual one, rounded or cut.
    Order is ignored in the outermost `unordered_levels` of nested lists.
    """
    if unordered_levels > 0:
        arranged = (_arranged(value, unordered_levels)[0] for value in (actual, expected))
        return same(actual, expected, rounded_to) or same(next(arranged), next(arranged), rounded_to)
    if isinstance(expected, Opaque):
        return (
            isinstance(actual, Opaque) and actual == expected
            if expected.content is None
            else same(actual, expected.content)
        )
    if isinstance(actual, Opaque):
        return actual.content is not None and same(actual.content, expected, rounded_to)
    if isinstance(actual, _NUMERIC) and isinstance(expected, _NUMERIC):
        return _close(actual, expected, rounded_to)
    if isinstance(actual, dict) and isinstance(expected, dict):
        return actual.keys() == expected.keys() and all(same(actual[k], expected[k], rounded_to) for k in actual)
    if any(isinstance(actual, kind) and isinstance(expected, kind) for kind in (list, tuple, deque)):
        return len(actual) == len(expected) and all(
            same(*pair, rounded_to) for pair in zip(actual, expected, strict=True)
        )
    try:
        return bool(actual == expected)
    except ArithmeticError:  # a signalling NaN
        return False


def holds_object(value: Any) -> bool:
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list | tuple | set) else ()
    return isinstance(value, Opaque) or any(map(holds_object, items))


def _arranged(value: Any, levels: float) -> tuple[Any, str]:
    """The value with its outer lists sorted, and the key that sorts it among its like."""
    if isinstance(value, Opaque) and value.content is not None:
        return _arranged(value.content, levels)
    if isinstance(value, dict):
        items = {key: _arranged(item, levels) for key, item in value.items()}
        keys = sorted(f"{show(key)}:{item[1]}" for key, item in items.items())
        return {key: item[0] for key, item in items.items()}, f"{{{','.join(keys)}}}"
    if isinstance(value, list | tuple | deque):
        pairs = [_arranged(item, levels - 1) for item in value]
        pairs = sorted(pairs, key=lambda pair: pair[1]) if levels > 0 else pairs
        kind = tuple if isinstance(value, tuple) else type(value)
        return kind(item for item, _ in pairs), f"[{','.join(key for _, key in pairs)}]"
    is_whole = isinstance(value, float) and value.is_integer()
    return value, show(int(value) if is_whole else value)


def _close(actual: Any, expected: Any, rounded_to: int | None) -> bool:
    try:
        if not isinstance(actual, float | complex) and not isinstance(expected, float | complex):
            return bool(actual == expected)
        left, right = complex(actual), complex(expected)
    except (ArithmeticError, ValueError):
        return False
    if cmath.isnan(left) or cmath.isnan(right):
        return cmath.isnan(left) and cmath.isnan(right)
    # Against a whole number only rounding error is forgiven: 1000000.5 is not 1000000.
    relative = RELATIVE_TOLERANCE if isinstance(expected, float | complex) else 1e-12
    if cmath.isclose(left, right, rel_tol=relative, abs_tol=ABSOLUTE_TOLERANCE):
        return True
    if rounded_to is None or not isinstance(expected, float) or not math.isfinite(expected):
        return False
    decimals = -int(Decimal(repr(expected)).as_tuple().exponent)
    return decimals >= rounded_to and abs(left - right) < 10.0**-decimals * (1 if abs(left) > abs(right) else 0.5001)


def same_text(printed: str, claimed: str) -> bool:
    """Printed output against what is said of it: spacing and the kind of quotes aside, and floats with a tolerance."""
    ours, theirs = whole_literal(printed), whole_literal(claimed)
    if theirs and (printed.strip() == str(theirs.value).strip() or (ours and same(ours.value, theirs.value, 2))):
        return True
    left, right = (
        re.findall(r"-?\d+\.\d+(?:e[-+]?\d+)?|\w+|\S", text.replace('"', "'")) for text in (printed, claimed)
    )
    return len(left) == len(right) and all(map(_same_token, left, right))


def _same_token(printed: str, claimed: str) -> bool:
    if printed == claimed or "." not in printed + claimed:
        return printed == claimed
    try:
        return _close(float(printed), float(claimed), 2)
    except ValueError:
        return False
