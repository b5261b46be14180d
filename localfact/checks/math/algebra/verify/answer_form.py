"""Whether an answer that has the right value also has the form that was asked for."""

from collections.abc import Callable

from localfact.checks.math.algebra.cas import Cas, Finding
from localfact.checks.math.algebra.formulas.tree import Node, free, has, is_literal, walk

_SUMS = ("+", "-")


def has_form(cas: Cas, form: str, answer: Node, asked: Node) -> Finding:
    if form.endswith("factored"):
        finding = cas.ask("irreducible", _factors(answer))
        # A plain "factor" may be content with one step, and x^2 - 2 may be meant over the reals.
        is_open = finding.holds is False and form == "factored" and answer.op not in _SUMS
        return Finding(why_undecided=f"It has the right value, but {finding.witness}.") if is_open else finding
    if answer == asked and not is_literal(answer):
        return Finding(why_undecided="It only repeats the prompt's expression.")
    if not _SHAPES[form](answer):
        return Finding(why_undecided=f"It has the right value, but it may not be {form}.")
    if form == "simplified" and answer.op == "/" and free(answer.args[1]):
        finding = cas.ask("coprime", *answer.args)
        return (
            Finding(why_undecided=f"It has the right value, but {finding.witness}.")
            if finding.holds is False
            else finding
        )
    return Finding(holds=True)


def _factors(node: Node) -> list[Node]:
    def split(part: Node) -> list[Node]:
        if part.op in ("*", "/", "negate"):
            return [factor for operand in part.args for factor in split(operand)]
        return split(part.args[0]) if part.op == "^" else [part]

    return [factor for factor in split(node) if free(factor) or not free(node)]


def _is_expanded(node: Node) -> bool:
    products = (part for part in walk(node) if part.op in ("*", "^", "negate"))
    return not any(
        one.op in _SUMS and free(one) for part in products for one in part.args[: 1 if part.op == "^" else 2]
    )


def _count(node: Node, test: Callable[[Node], bool]) -> int:
    return sum(map(test, walk(node)))


_SHAPES: dict[str, Callable[[Node], bool]] = {
    "expanded": _is_expanded,
    "simplified": lambda node: True,
    "a completed square": lambda node: _count(node, lambda part: part.op == "variable") == 1,
    "partial fractions": lambda node: node.op in _SUMS,
    "one logarithm": lambda node: node.op not in _SUMS and has(node, "function"),
    "rationalised": lambda node: (
        not any(
            one.op == "^" and one.args[1].op == "/"
            for part in walk(node)
            if part.op == "/"
            for one in walk(part.args[1])
        )
    ),
}
