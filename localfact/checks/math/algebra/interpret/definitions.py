"""What the names in a solution stand for, so that f'(2), dy/dx and det A have a value."""

from dataclasses import dataclass, field

from localfact.checks.math.algebra.formulas.tree import Node, apply, free, has, rewrite, substitute, variable, walk

_DEEPEST = 3  # y = u^3, u = sin v, v = 2x
_MOST_NODES = 1500
_DEPENDENT = frozenset("yuvwfgF")  # with no definition, these may be functions of anything


class _Unknown(Exception):
    pass


@dataclass(slots=True)
class Definitions:
    functions: dict[str, tuple[str, Node]] = field(default_factory=dict)  # the parameter and the body
    expressions: dict[str, Node] = field(default_factory=dict)  # u = x^2, and matrices
    values: dict[str, Node] = field(default_factory=dict)  # a = 2
    parameters: frozenset[str] = frozenset()  # the y of f(x, y) does not depend on x

    def copy(self) -> "Definitions":
        return Definitions(dict(self.functions), dict(self.expressions), dict(self.values), self.parameters)

    def define(self, name: Node, meaning: Node | None) -> None:
        """With no meaning, the name loses its old one."""
        meaning = meaning and self.resolve(meaning)
        if name.op == "call":
            self.functions.pop(name.text, None)
            self.parameters |= {part.text for part in name.args[1:]}
            if meaning:
                self.functions[name.text] = (name.args[0].text, meaning)
        elif meaning is None or name.text in free(meaning):
            self.values.pop(name.text, None)
            self.expressions.pop(name.text, None)
        elif free(meaning) or has(meaning, "matrix"):
            self.values.pop(name.text, None)
            self.expressions[name.text] = meaning
        else:
            self.values[name.text] = meaning

    def resolve(self, node: Node) -> Node | None:
        """With calls, primes and matrices written out. None when it speaks of a function that we do not know."""
        matrices = {name: meaning for name, meaning in self.expressions.items() if has(meaning, "matrix")}
        try:
            return _bounded(rewrite(substitute(node, matrices), self._written_out))
        except _Unknown:
            return None

    def expand(self, node: Node, keep: frozenset[str] = frozenset(), *, with_values: bool = False) -> Node:
        meanings = {**self.expressions, **self.values} if with_values else self.expressions
        for _ in range(_DEEPEST):
            used = {name: meanings[name] for name in free(node) - keep if name in meanings}
            if not used or (expanded := _bounded(substitute(node, used))) is None:
                break
            node, keep = expanded, keep | used.keys()
        return node

    def _written_out(self, node: Node) -> Node:
        if node.op == "call":
            return self._call(node)
        if node.op not in ("prime", "derivative"):
            return node
        body, by = node.args[0], node.text
        if body.op == "variable" and body.text in self.functions and body.text not in self.expressions:
            body = self.functions[body.text][1]
        body = self.expand(body, frozenset([by]))
        names = free(body)
        by = by or (min(names) if len(names) == 1 else "x")
        is_bare = body.op == "variable" and body is node.args[0] and body.text != node.text
        if (
            is_bare
            or (names and by not in names)
            or (names - {by} - self.parameters) & _DEPENDENT
            or (not node.text and by in _DEPENDENT)
        ):
            raise _Unknown
        return apply("derivative", body, text=by)

    def _call(self, node: Node) -> Node:
        name = node.text.rstrip("'")
        known = next((one for one in (name, node.text) if one in self.functions), None)
        if known is not None:
            parameter, body = self.functions[known]
        elif name in self.expressions and len(names := free(self.expressions[name])) == 1:
            known, parameter, body = name, min(names), self.expressions[name]
        else:
            raise _Unknown
        if len(node.args) != 1:
            raise _Unknown
        for _ in node.text[len(known) :]:
            body = apply("derivative", self.expand(body, frozenset([parameter])), text=parameter)
        written = body if node.args[0] == variable(parameter) else _bounded(substitute(body, {parameter: node.args[0]}))
        if written is None:
            raise _Unknown
        return written


def is_name(node: Node) -> bool:
    """What a definition has on its left."""
    return node.op == "variable" or (node.op == "call" and {part.op for part in node.args} == {"variable"})


def _bounded(node: Node) -> Node | None:
    return None if any(count > _MOST_NODES for count, _ in enumerate(walk(node))) else node
