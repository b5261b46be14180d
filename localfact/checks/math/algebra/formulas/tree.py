"""The tree of a formula. It is plain data, so that it can be sent to the sandbox as JSON."""

from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from itertools import product
from typing import NamedTuple

CALCULUS = ("derivative", "integral", "limit", "sum", "product", "between")
# Which letter these bind is their text.
_BINDERS = ("limit", "sum", "product", "between", "at")


class Node(NamedTuple):
    """`either` holds two readings of one notation, and its text says of what kind the ambiguity is."""

    op: str
    args: tuple["Node", ...] = ()
    text: str = ""  # a name, or a number as a fraction
    step: str = ""  # what the last digit of a decimal is worth


def apply(op: str, *args: Node, text: str = "") -> Node:
    return Node(op, args, text)


def number(value: Fraction | int) -> Node:
    return Node("number", text=str(value))


def variable(name: str) -> Node:
    return Node("variable", text=name)


def walk(node: Node) -> Iterator[Node]:
    stack = [node]
    while stack:
        yield (node := stack.pop())
        stack.extend(reversed(node.args))


def has(node: Node, *ops: str) -> bool:
    return any(part.op in ops for part in walk(node))


def rewrite(node: Node, change: Callable[[Node], Node]) -> Node:
    """From the leaves up."""
    return change(node._replace(args=tuple(rewrite(part, change) for part in node.args)) if node.args else node)


def _binds(node: Node) -> bool:
    return node.op in _BINDERS or (node.op == "integral" and len(node.args) > 1)


def free(node: Node) -> frozenset[str]:
    """The variables that its value depends on."""
    if node.op == "variable":
        return frozenset([node.text])
    found = [free(part) for part in node.args]
    if _binds(node):
        found[0] -= {node.text}
    return frozenset().union(*found)


def substitute(node: Node, values: Mapping[str, Node]) -> Node:
    if node.op == "variable":
        return values.get(node.text, node)
    parts = [substitute(part, values) for part in node.args[1:]]
    if (_binds(node) or node.op == "derivative") and node.text in values:
        inner = substitute(node.args[0], {name: value for name, value in values.items() if name != node.text})
        whole = node._replace(args=(inner, *parts))
        return whole if _binds(node) else apply("at", whole, values[node.text], text=node.text)
    return node._replace(args=(*(substitute(part, values) for part in node.args[:1]), *parts))


def settle(node: Node, choices: Mapping[str, int]) -> Node:
    return rewrite(
        node, lambda part: part.args[choices[part.text]] if part.op == "either" and part.text in choices else part
    )


def readings(node: Node) -> list[Node]:
    """Every way to settle what the notation leaves open, the usual one first."""
    kinds = sorted({part.text for part in walk(node) if part.op == "either"})
    if not kinds:
        return [node]
    return list(
        dict.fromkeys(
            settle(node, dict(zip(kinds, picks, strict=True))) for picks in product((0, 1), repeat=len(kinds))
        )
    )


def branches(node: Node) -> list[Node]:
    """The two that ± stands for."""

    def signed(upper: str) -> Node:
        return rewrite(
            node, lambda part: Node("+" if part.text == upper else "-", part.args) if part.op == "±" else part
        )

    return [signed("±"), signed("∓")] if has(node, "±") else [node]


def is_literal(node: Node) -> bool:
    return node.op == "number" or (node.op in ("negate", "either") and is_literal(node.args[-1]))
