"""Asking SymPy about a formula that can be read in more than one way."""

from collections.abc import Callable, Iterable, Sequence

from localfact.checks.math.algebra.cas import Cas, Finding
from localfact.checks.math.algebra.formulas.tree import Node, apply, branches, readings, walk

ORDER = {False: 0, None: 1, True: 2}


def best(findings: Iterable[Finding]) -> Finding:
    """Right on any reading is right, and wrong takes every reading."""
    seen = []
    for finding in findings:
        if finding.holds:
            return finding
        seen.append(finding)
    return next((finding for finding in seen if finding.holds is None), seen[0])


def worst(findings: Iterable[Finding]) -> Finding:
    return min(findings, key=lambda finding: ORDER[finding.holds])


def on_any_reading(nodes: Sequence[Node], ask: Callable[..., Finding]) -> Finding:
    return best(ask(*reading.args) for reading in readings(apply("list", *nodes)))


def equal(cas: Cas, left: Node, right: Node, conditions: Sequence[Node] = (), *, is_rough: bool = False) -> Finding:
    """With ±, each value on the right must be one of those on the left."""

    def ask(one: Node, other: Node, *bounds: Node) -> Finding:
        return worst(
            best(cas.ask("equal", exact, stated, bounds, is_rough) for exact in branches(one))
            for stated in branches(other)
        )

    finding = on_any_reading([left, right, *conditions], ask)
    if finding.holds is False and sum(part.op == "±" for part in walk(left)) > 1:
        return Finding(why_undecided="Its signs may be chosen one by one.")
    return finding
