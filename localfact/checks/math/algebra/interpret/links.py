"""One relation of a statement, with the sides next to it, and what their shape alone tells."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from localfact.checks.math.algebra.formulas.statements import Side, Statement
from localfact.checks.math.algebra.formulas.tree import CALCULUS, Node, free, has, walk
from localfact.types import Span

_BEYOND_ARITHMETIC = (*CALCULUS, "call", "at", "matrix", "±", "e", "i", "dots", "tuple")
_ARITHMETIC_FUNCTIONS = ("abs", "factorial", "binomial", "floor", "ceiling")
_CALCULATES = re.compile(r"\d.*[-+*/^×÷−√]|[-+*/^×÷−√].*\d|\\frac", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Link:
    statement: Statement
    place: int

    @property
    def sides(self) -> list[Side]:
        return self.statement.sides[self.place : self.place + 2]

    @property
    def left(self) -> Node | None:
        return self.sides[0].node

    @property
    def right(self) -> Node | None:
        return self.sides[1].node

    @property
    def relation(self) -> str:
        return self.statement.relations[self.place]

    @property
    def span(self) -> Span:
        return Span(self.sides[0].span.start, self.sides[1].span.end)

    @property
    def opens(self) -> bool:
        return self.place == 0 and not self.statement.is_labelled

    @property
    def continues(self) -> bool:
        return self.place + 1 < len(self.statement.relations)

    @property
    def is_resumed(self) -> bool:
        return self.place == self.statement.resumes_at

    @property
    def is_beyond_arithmetic(self) -> bool:
        parts = [part for side in self.sides if side.node for part in walk(side.node)]
        return any(
            part.op in (*_BEYOND_ARITHMETIC, "variable")
            or (part.op == "function" and part.text not in _ARITHMETIC_FUNCTIONS)
            for part in parts
        )

    @property
    def is_rewriting(self) -> bool:
        """A sum on one side and none on the other, as in expanding, factoring or collecting."""
        left, right = self.left, self.right
        if not (left and right and free(left) == free(right)) or has(left, "function") or has(right, "function"):
            return False
        return (left.op in ("+", "-")) != (right.op in ("+", "-"))

    @property
    def is_checkable(self) -> bool:
        """By itself: both sides are in the same letters, or in none."""
        if not (self.left and self.right and self.is_beyond_arithmetic) or (
            self.left.op == "call" and "'" not in self.left.text
        ):
            return False
        return free(self.left) == free(self.right) - {"C"} or has(self.left, *CALCULUS)

    def is_within(self, blanked: str) -> bool:
        """Whether its sign is in a part that is blanked out."""
        return "\0" in blanked[self.sides[0].span.end : self.sides[1].span.start]

    def looks_like_working(self, text: str) -> bool:
        return any(side.node is None and _CALCULATES.search(side.span.of(text)[:200]) for side in self.sides)


def links_of(statement: Statement) -> Iterator[Link]:
    return (Link(statement, place) for place in range(len(statement.relations)))
