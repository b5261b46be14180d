"""Tokens into a tree, by the grammar. No text is evaluated."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from localfact.checks.math.algebra.formulas.grammar import GRAMMAR
from localfact.checks.math.algebra.formulas.scopes import ambiguities_in, scoped
from localfact.checks.math.algebra.formulas.symbols import TRIGONOMETRIC, Token
from localfact.checks.math.algebra.formulas.tree import (
    Node,
    apply,
    free,
    has,
    is_literal,
    number,
    rewrite,
    settle,
    variable,
    walk,
)
from localfact.text.numerals import read_numeral

_MOST_TOKENS = 300
_DEEPEST = 60
_PAIRS = {"()": "tuple", "[]": "list", "(]": "left-open", "[)": "right-open", "setset": "set"}


class _Unreadable(Exception):
    pass


def parse(tokens: list[Token]) -> Node | None:
    return _readings(tokens, ambiguities_in(tokens), frozenset()) if 0 < len(tokens) <= _MOST_TOKENS else None


def _readings(tokens: list[Token], ambiguities: list[str], wide: frozenset[str]) -> Node | None:
    from lark import LarkError

    if ambiguities:
        usual, other = (_readings(tokens, ambiguities[1:], way) for way in (wide, wide | {ambiguities[0]}))
        return _either(ambiguities[0], usual, other) if usual and other and usual != other else usual or other
    try:
        tree = _parser().parse(scoped(tokens, wide))
    except (LarkError, _Unreadable):
        return None
    if _depth(tree) > _DEEPEST or has(tree, "binding"):
        return None
    return rewrite(tree, lambda part: part.args[0] if part.op == "brackets" else part)


def _depth(node: Node) -> int:
    return 1 + max(map(_depth, node.args), default=0)


@cache
def _parser() -> Any:
    """Built on first use, which answers with only arithmetic never come to."""
    import lark

    class Lexer(lark.lexer.Lexer):
        def __init__(self, _: object) -> None:
            pass

        def lex(self, tokens: list[Token]) -> Iterator[lark.Token]:  # type: ignore[override]
            return (lark.Token(token.kind, token.text) for token in tokens)

    return lark.Lark(GRAMMAR, parser="lalr", lexer=Lexer, transformer=_Rules())


def _bare(node: Node) -> Node:
    return _bare(node.args[0]) if node.op == "brackets" else node


def _either(kind: str, usual: Node, other: Node) -> Node:
    return apply("either", usual, other, text=kind)


def degrees(node: Node) -> Node:
    return apply("*", node, apply("/", Node("pi"), number(180)))


def function(name: str, argument: Node, base: Node | None = None) -> Node:
    if base is not None:
        if name != "log":
            raise _Unreadable
        return apply("/", function("ln", argument), function("ln", base))
    if name in ("log", "lg"):
        common = function("log", argument, number(10))
        return common if name == "lg" else _either("log", common, function("ln", argument))
    if name in ("sqrt", "cbrt"):
        return apply("^", argument, apply("/", number(1), number(2 if name == "sqrt" else 3)))
    if name in TRIGONOMETRIC:
        if is_literal(_bare(argument)) and not has(argument, "either"):
            return _either("angle", apply("function", argument, text=name), function(name, degrees(argument)))
        argument = settle(argument, {"degree": 0})
    return apply("function", *(argument.args if argument.op == "tuple" else [argument]), text=name)


def _only_variable(node: Node) -> str:
    names = sorted(free(node))
    return names[0] if len(names) == 1 else "x"


class _Rules:
    """A method for each rule of the grammar. Each gets the rule's tokens, which are strings, and its trees."""

    def number(self, parts: list[Any]) -> Node:
        digits, _, base = parts[0].partition("_")
        if base:
            if not (
                digits.isdigit()
                and base.isdigit()
                and int(max(digits)) < int(base[:3]) <= 36
                and len(digits) < 99
                and int(base) > 1
            ):
                raise _Unreadable
            return number(int(digits, int(base)))
        numerals = read_numeral(digits, decimal_comma=False)
        if not numerals:
            raise _Unreadable
        value, step = numerals[0]
        return Node("number", (), str(value), str(step) if 0 < step < 1 else "")

    def variable(self, parts: list[Any]) -> Node:
        return variable(str(parts[0]))

    def constant(self, parts: list[Any]) -> Node:
        return Node(str(parts[0]))

    def differential(self, parts: list[Any]) -> Node:
        return apply("differential", variable(str(parts[0])))

    def derived(self, parts: list[Any]) -> Node:
        order, by, name = parts[0].split()
        return derivative(variable(name), by, int(order))

    def union(self, parts: list[Any]) -> Node:
        return apply("union", *parts[::2])

    def binary(self, parts: list[Any]) -> Node:
        left, sign, right = parts
        op = {"TIMES": "*", "DIV": "/", "PM": "±", "MODULO": "mod"}.get(sign.type, str(sign))
        return apply(op, left, right, text=str(sign) if op in "*±" else "")

    def juxtaposed(self, parts: list[Any]) -> Node:
        left, right = parts
        first = right.args[0] if right.op == "^" and right.args[1].op != "/" else right  # a root is no number
        if first.op == "number" and left.op != "brackets" and not (left.op == "*" and left.args[1].op == "brackets"):
            raise _Unreadable  # "2 3", or the x of "2 x 3"
        whole, sign = (left.args[0], "-") if left.op == "negate" else (left, "+")
        if whole.op == "number" and right.op == "/" and all(_bare(part).op == "number" for part in right.args):
            return _either("mixed", apply(sign, left, right), apply("*", left, right))
        return apply("*", left, right)

    def sign(self, parts: list[Any]) -> Node:
        sign, operand = parts
        if sign.type == "PM":
            return apply("±", number(0), operand, text=str(sign))
        return apply("negate", operand) if sign == "-" else operand

    def raised(self, parts: list[Any]) -> Node:
        return apply("^", parts[0], parts[2])

    def marked(self, parts: list[Any]) -> Node:
        operand, mark = parts
        if mark == "°":
            return _either("degree", degrees(operand), operand)
        if mark == "%":
            return _either("percent", apply("/", operand, number(100)), operand)
        return apply("prime", operand) if mark == "'" else apply("function", operand, text="factorial")

    def function(self, parts: list[Any]) -> Node:
        name, (base, power), argument = str(parts[0]), parts[1], _bare(parts[2])
        if power is not None and name in TRIGONOMETRIC and _bare(power) == apply("negate", number(1)):
            return function(f"a{name}", argument)
        value = function(name, argument, base)
        return value if power is None else apply("^", value, power)

    def call(self, parts: list[Any]) -> Node:
        name, argument = str(parts[0]), _bare(parts[-1])
        if name in "CP" and argument.op == "tuple" and len(argument.args) == 2:
            return apply("function", *argument.args, text="binomial" if name == "C" else "permutations")
        return apply(
            "call", *(argument.args if argument.op == "tuple" else [argument]), text=name + "'" * (len(parts) - 2)
        )

    def fraction(self, parts: list[Any]) -> Node:
        return apply("/", *parts[1:]) if parts[0] == "frac" else apply("function", *parts[1:], text="binomial")

    def radical(self, parts: list[Any]) -> Node:
        return function(str(parts[0]), parts[1])

    def root(self, parts: list[Any]) -> Node:
        return apply("^", parts[2], apply("/", number(1), parts[1]))

    def braces(self, parts: list[Any]) -> Node:
        return apply("brackets", parts[1])

    def brackets(self, parts: list[Any]) -> Node:
        pair, items = parts[0] + parts[-1], parts[1:-1:2]
        if len(items) == 1 and pair in ("floorfloor", "ceilingceiling"):
            return apply("function", items[0], text=str(parts[0]))
        if len(items) == 1 and pair in ("()", "[]"):
            return apply("brackets", items[0], text=pair)
        if pair not in _PAIRS:
            raise _Unreadable
        if pair in ("[]", "()") and all(item.op == "list" or item.text == "[]" for item in items):
            return apply("matrix", *(apply("list", *item.args) for item in items))
        return apply(_PAIRS[pair], *items)

    def bars(self, parts: list[Any]) -> Node:
        return apply("function", parts[1], text="abs")

    def binding(self, parts: list[Any]) -> Node:
        return Node("binding", (parts[2],), str(parts[0]), "".join(parts[3:]))

    def scripts(self, parts: list[Any]) -> tuple[Node | None, Node | None]:
        found = {sign.type: _bare(script) for sign, script in zip(parts[::2], parts[1::2], strict=True)}
        return found.get("SUB"), found.get("POW")

    def bracket(self, parts: list[Any]) -> Node:
        return self.between([parts[0], "", (_bare(parts[2]), _bare(parts[4]))])

    def between(self, parts: list[Any]) -> Node:
        body, _, (low, high) = parts
        if low is None or (high is None and low.op != "binding"):
            raise _Unreadable
        ends = [end.args[0] if end.op == "binding" else end for end in (low, high) if end is not None]
        return apply(
            "between" if high else "at", body, *ends, text=low.text if low.op == "binding" else _only_variable(body)
        )

    def integral(self, parts: list[Any]) -> Node:
        _, (low, high), body, _ = parts
        ends = [end.args[0] if end.op == "binding" else end for end in (low, high) if end is not None]
        if len(ends) == 1:
            raise _Unreadable
        return integral(body, ends)

    def big(self, parts: list[Any]) -> Node:
        name, (low, high), body, _ = parts
        if name[0].isdigit() and low is high is None:
            order, by = name.split()
            return derivative(body, by, int(order))
        if low is None or low.op != "binding" or (high is None) != (name == "limit"):
            raise _Unreadable
        return Node(str(name), (body, low.args[0], *filter(None, [high])), low.text, low.step)


def derivative(body: Node, by: str, order: int = 1) -> Node:
    return derivative(apply("derivative", body, text=by), by, order - 1) if order else body


def integral(body: Node, ends: list[Node], by: str | None = None) -> Node:
    """The body always ends up with its differential."""
    written = [part.args[0].text for part in walk(body) if part.op == "differential"]
    name = written[-1] if written else by or _only_variable(body)
    return apply(
        "integral", body if written else apply("*", body, apply("differential", variable(name))), *ends, text=name
    )
