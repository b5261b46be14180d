"""Reading a solution from top to bottom, and keeping what each variable holds."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction

from localfact.checks.math import wording
from localfact.checks.math.arithmetic.parse.chains import Chain, Side, scan
from localfact.checks.math.arithmetic.parse.tokens import EQUALS, IS
from localfact.checks.math.arithmetic.parse.tree import (
    Evaluator,
    NoValue,
    Variable,
    is_operation,
    is_result,
    literal,
    unwrapped,
)
from localfact.checks.math.arithmetic.verify.ambiguity import Link
from localfact.checks.math.arithmetic.verify.comparison import numbers
from localfact.checks.math.arithmetic.verify.equality import Arithmetic
from localfact.checks.math.decision import Decision
from localfact.types import Span, Verdict

_LONGEST_GAP = 300
_LISTS_ANOTHER = re.compile(r"(?:[^\w\n]|\\q?quad|\\text)*(?:[,;]|\b(?:or|and|или|и)\b|或|和)(?:\W|q?quad){0,20}")
_OR = re.compile(r"[\W_]{0,12}(?:q?quad|text|\W){0,6}(?:or|или|或)\b")
_HAS_WORDS = re.compile(r"(?<![\\\w])[^\W\d_]{2,}")
_LABEL_AND_SIGN = re.compile(r"(?<![^\n.:,])[^\n.:,=]*[=≈][^=]*$")


@dataclass(slots=True)
class Steps:
    decisions: list[Decision] = field(default_factory=list)
    unread: list[Span] = field(default_factory=list)


def read_steps(text: str, prompt: str = "") -> Steps:
    found = scan(text, whole=False)
    reader = _Reader(Arithmetic(text, prompt, found), found.chains)
    return Steps([decision for chain in found.chains for decision in reader.read(chain)], found.unread)


def _assigned_name(chain: Chain) -> str | None:
    node = unwrapped(chain.sides[0].node)
    return node.name if isinstance(node, Variable) and chain.relations[:1] not in ([], [IS]) else None


def _subject(chain: Chain) -> tuple[str, Side] | None:
    """What the chain gives a value for, and the first expression of that value."""
    if chain.label is not None:
        return chain.label, chain.sides[0]
    first = chain.sides[0]
    return (" ".join(token.text for token in first.tokens), chain.sides[1]) if first.variables else None


class _Reader:
    def __init__(self, arithmetic: Arithmetic, chains: list[Chain]) -> None:
        self._arithmetic = arithmetic
        self._text = arithmetic.text
        self._values: dict[str, Fraction] = {}
        self._held: set[tuple[str, Fraction]] = set()
        self._supposed: set[str] = set()  # "if x = 2" holds for a case only
        self._last_assignment = {_assigned_name(chain): chain.sides[0].span.start for chain in chains}
        self._previous: Chain | None = None
        self._previous_end = 0

    def read(self, chain: Chain) -> Iterator[Decision]:
        name = _assigned_name(chain)
        if decision := self._worked_out(chain):
            yield decision
        for place in range(len(chain.relations)):
            link = Link(chain, place)
            if not (link.left.variables or link.right.variables):
                decision = self._arithmetic.judge(link, {})
            elif link.relation == IS or (name and place == 0):
                decision = None
            else:
                decision = self._with_variables(link)
            if decision:
                yield decision
        if name:
            self._assign(name, chain)
        self._previous, self._previous_end = chain, chain.sides[-1].span.end

    def _worked_out(self, chain: Chain) -> Decision | None:
        """`Total = 6 * 7 + 1` on one line and `Total = 43` on the next are one calculation."""
        earlier = self._previous.sides[-1] if self._previous else None
        if self._previous is None or earlier is None or earlier.variables or literal(earlier.node):
            return None
        before, now = _subject(self._previous), _subject(chain)
        if not (before and now and before[0] == now[0]) or now[1].variables:
            return None
        gap = self._text[earlier.tokens[-1].end : chain.sides[0].span.start]
        gap = gap if chain.label is None else _LABEL_AND_SIGN.sub("", gap[-2 * _LONGEST_GAP :])
        if len(gap) > _LONGEST_GAP or wording.NEW_EQUATION.search(gap):
            return None
        if _LISTS_ANOTHER.fullmatch(self._text, earlier.span.end, chain.sides[0].span.start):
            return None
        decision = self._arithmetic.judge(Link(Chain([earlier, now[1]], chain.relations[:1] or [EQUALS]), 0), {})
        if decision is None or decision.verdict is Verdict.SUPPORTED:
            return decision
        with suppress(NoValue):  # a summary may go back to another root
            if (now[0], Evaluator().value(now[1].node)) in self._held or _OR.match(self._text, now[1].span.end):
                return None
        # One that is itself worked out may be only a part of the whole.
        is_shorter = len(numbers(now[1].node)) < len(numbers(earlier.node)) or (
            is_result(now[1].node) and not is_result(earlier.node)
        )
        is_shorter = is_shorter and now[1] is chain.sides[-1]
        is_derived = not _HAS_WORDS.search(gap) or (wording.DERIVATION.search(gap) and literal(now[1].node))
        # After n = 10/3, a plain n = 4 is a count of whole things.
        is_rounded = is_operation(unwrapped(earlier.node), "/") and not decision.details.get("value", "").isdigit()
        return decision if (wording.SIMPLIFYING.search(gap) or (is_shorter and is_derived)) and not is_rounded else None

    def _assign(self, name: str, chain: Chain) -> None:
        """It takes the value that the response ends on, so that one slip is reported once."""
        span, earlier = chain.sides[0].span, self._values.pop(name, None)
        with suppress(NoValue):
            self._values[name] = Evaluator(variables=self._values).value(chain.sides[-1].node)
            self._held.add((name, self._values[name]))
        lead = self._text[max(self._previous_end, span.start - 40) : span.start].rpartition(". ")[2]
        is_changed = earlier is not None and earlier != self._values.get(name) and not _HAS_WORDS.search(lead)
        if is_changed or wording.SUPPOSITION.search(lead) or chain.sides[-1].variables & self._supposed:
            self._supposed.add(name)
            if chain.sides[-1].variables and wording.SUPPOSITION.search(lead):
                self._values.pop(name, None)  # "if x = -y" is a condition

    def _with_variables(self, link: Link) -> Decision | None:
        """Only where all have values. Equations are algebra's."""
        names = link.left.variables | link.right.variables
        if isinstance(unwrapped(link.right.node), Variable) or not names <= self._values.keys():
            return None
        decision = self._arithmetic.judge(link, self._values)
        is_sure = decision and decision.verdict is Verdict.REFUTED and self._is_substitution(link, names)
        return decision if is_sure or (decision and decision.verdict is Verdict.SUPPORTED) else None

    def _is_substitution(self, link: Link, names: frozenset[str]) -> bool:
        """The variables surely still hold their values: this is no new equation that reuses the letters."""
        if link.right.variables or any(self._last_assignment.get(name, 0) > link.span.start for name in names):
            return False
        sentence = wording.sentence_around(self._text, link.span)
        if names & self._supposed or wording.UNSOLVED.search(self._text, sentence.start, sentence.end):
            is_fresh = all(self._last_assignment[name] >= sentence.start for name in names)
            return is_fresh and wording.CONSEQUENCE.search(link.lead) is not None
        return True
