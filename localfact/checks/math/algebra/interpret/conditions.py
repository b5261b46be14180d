"""Chains of relations, and sets, as conditions that a point meets or fails."""

from collections.abc import Sequence
from itertools import pairwise

from localfact.checks.math.algebra.formulas.tree import Node, apply, number

ALWAYS, NEVER = apply("<", number(0), number(1)), apply("<", number(1), number(0))
_ENDS = {"tuple": "<<", "list": "≤≤", "left-open": "<≤", "right-open": "≤<"}
SETS = (*_ENDS, "union", "set", "reals", "nothing")


def joined(op: str, parts: Sequence[Node]) -> Node:
    return parts[0] if len(parts) == 1 else apply(op, *parts)


def condition(nodes: Sequence[Node], relations: Sequence[str]) -> Node | None:
    if list(relations) == ["∈"] or (list(relations) == ["="] and nodes[1].op in SETS[2:]):
        return member(nodes[0], nodes[1])
    if not relations or not set(relations) <= set("=≈≠<≤>≥"):
        return None
    return joined("and", [apply(sign, *pair) for sign, pair in zip(relations, pairwise(nodes), strict=True)])


def member(element: Node, of: Node) -> Node | None:
    if of.op in _ENDS and len(of.args) == 2:
        return condition([of.args[0], element, of.args[1]], list(_ENDS[of.op]))
    if of.op == "set":
        return apply("or", *(apply("=", element, value) for value in of.args))
    if of.op == "union":
        parts = [member(element, part) for part in of.args]
        return apply("or", *filter(None, parts)) if all(parts) else None
    return {"reals": ALWAYS, "nothing": NEVER}.get(of.op)
