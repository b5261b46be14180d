"""Reading a solution from top to bottom: what each variable holds, and which equation is being solved."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction

from localfact.checks.math import wording
from localfact.checks.math.arithmetic.agreement import numbers
from localfact.checks.math.arithmetic.chains import Chain, Side, scan
from localfact.checks.math.arithmetic.doubts import Link, restates
from localfact.checks.math.arithmetic.equations import Equation, is_identity, substitute
from localfact.checks.math.arithmetic.judge import Arithmetic
from localfact.checks.math.arithmetic.rewriting import miswritten
from localfact.checks.math.arithmetic.tokens import EQUALS, IS
from localfact.checks.math.arithmetic.tree import (
    Evaluator,
    Node,
    NoValue,
    Variable,
    is_operation,
    is_result,
    literal,
    unwrapped,
)
from localfact.checks.math.rulings import Ruling
from localfact.types import Method, Span, Verdict

_LONGEST_GAP = 300
_EQUATIONS_KEPT = 6
_ALTERNATIVE = re.compile(r"[\W\s]*(?:\\q?quad|\\text|or|and|или|и|或者?|和|[\W\s])*")
_LISTS_ANOTHER = re.compile(r"(?:[^\w\n]|\\q?quad|\\text)*(?:[,;]|\b(?:or|and|или|и)\b|或|和)(?:\W|q?quad){0,20}")
_HAS_WORDS = re.compile(r"(?<![\\\w])[^\W\d_]{2,}")
_ARROW = re.compile(r"=>|->|[→⇒⟹∴]|\\(?:\w*arrow|implies|iff|therefore)")
_LABEL_AND_SIGN = re.compile(r"(?<![^\n.:,])[^\n.:,=]*[=≈][^=]*$")
_SUBSCRIPT = re.compile(r"_?[12₁₂]$")


@dataclass(slots=True)
class Steps:
    rulings: list[Ruling] = field(default_factory=list)
    unread: list[Span] = field(default_factory=list)


def read_steps(text: str, prompt: str = "", given: Equation | None = None) -> Steps:
    """`given` is the equation that the prompt asks to solve."""
    found = scan(text, whole=False)
    reader = _Reader(Arithmetic(text, prompt, found), found.chains, given)
    return Steps([ruling for chain in found.chains for ruling in reader.read(chain)], found.unread)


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
    def __init__(self, arithmetic: Arithmetic, chains: list[Chain], given: Equation | None) -> None:
        self._arithmetic = arithmetic
        self._text = arithmetic.text
        self._values: dict[str, Fraction] = {}
        self._supposed: set[str] = set()  # "if x = 2" holds for a case only
        self._equations: dict[str, list[Equation]] = defaultdict(list)
        self._last_assignment = {_assigned_name(chain): chain.sides[0].span.start for chain in chains}
        self._previous: Chain | None = None
        self._previous_end = 0
        if given is not None:
            self._equations[given.unknown].append(given)

    def read(self, chain: Chain) -> Iterator[Ruling]:
        name = _assigned_name(chain)
        if ruling := self._worked_out(chain):
            yield ruling
        for place in range(len(chain.relations)):
            link = Link(chain, place)
            if not (link.left.variables or link.right.variables):
                ruling = self._arithmetic.judge(link, {})
            elif link.relation == IS:
                ruling = None
            elif name and place == 0:
                ruling = self._assignment(link, name)
            else:
                ruling = self._with_variables(link)
            if ruling:
                yield ruling
        if name:
            self._assign(name, chain)
        self._previous, self._previous_end = chain, chain.sides[-1].span.end

    def _worked_out(self, chain: Chain) -> Ruling | None:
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
        ruling = self._arithmetic.judge(Link(Chain([earlier, now[1]], chain.relations[:1] or [EQUALS]), 0), {})
        if ruling is None or ruling.verdict is Verdict.SUPPORTED:
            return ruling
        # One that is itself worked out may be only a part of the whole.
        is_shorter = len(numbers(now[1].node)) < len(numbers(earlier.node)) or (
            is_result(now[1].node) and not is_result(earlier.node)
        )
        is_shorter = is_shorter and now[1] is chain.sides[-1]
        is_derived = not _HAS_WORDS.search(gap) or (wording.DERIVATION.search(gap) and literal(now[1].node))
        # After n = 10/3, a plain n = 4 is a count of whole things.
        is_rounded = is_operation(unwrapped(earlier.node), "/") and not ruling.details.get("value", "").isdigit()
        return ruling if (wording.SIMPLIFYING.search(gap) or (is_shorter and is_derived)) and not is_rounded else None

    def _assign(self, name: str, chain: Chain) -> None:
        """It takes the value that the response ends on, so that one slip is reported once."""
        span, earlier = chain.sides[0].span, self._values.pop(name, None)
        with suppress(NoValue):
            self._values[name] = Evaluator(variables=self._values).value(chain.sides[-1].node)
        lead = self._text[max(self._previous_end, span.start - 40) : span.start].rpartition(". ")[2]
        is_changed = earlier is not None and earlier != self._values.get(name) and not _HAS_WORDS.search(lead)
        if is_changed or wording.SUPPOSITION.search(lead) or chain.sides[-1].variables & self._supposed:
            self._supposed.add(name)
            if chain.sides[-1].variables and wording.SUPPOSITION.search(lead):
                self._values.pop(name, None)  # "if x = -y" is a condition

    def _assignment(self, link: Link, name: str) -> Ruling | None:
        if name in link.right.variables:
            return self._with_variables(link)
        unknown = name if name in self._equations else _SUBSCRIPT.sub("", name)
        if unknown not in self._equations or not link.right.variables <= self._values.keys():
            return None
        return self._step(link, Equation(unknown, Variable(unknown), self._known(link.right), link.span))

    def _known(self, side: Side) -> Node:
        return substitute(side.node, {name: self._values[name] for name in side.variables})

    def _with_variables(self, link: Link) -> Ruling | None:
        left, right = link.left, link.right
        names = left.variables | right.variables
        if isinstance(left.node, Variable) and isinstance(right.node, Variable):
            return None
        if left.variables and right.variables and is_identity(left.node, right.node, names):
            return Ruling(link.span, Verdict.SUPPORTED, Method.ALGEBRA, "The sides are equal for any values.")
        if isinstance(unwrapped(right.node), Variable) and not left.variables:
            return self._step(link, Equation(min(names), right.node, left.node, link.span))
        if names <= self._values.keys():
            ruling = self._arithmetic.judge(link, self._values)
            if ruling and ruling.verdict is Verdict.SUPPORTED:
                return ruling
            if ruling and ruling.verdict is Verdict.REFUTED and self._is_substitution(link, names):
                return ruling
        if len(names) > 1:
            return None
        equation = Equation(min(names), left.node, right.node, link.span)
        if not (left.variables and right.variables):
            return self._step(link, equation)
        # In a longer chain, two sides with the unknown are one expression rewritten, and no equation to solve.
        ruling = self._step(link, equation) if len(link.chain.sides) == 2 else None
        is_solved_later = self._last_assignment.get(equation.unknown, 0) > link.span.start
        if ruling is None or ruling.verdict is Verdict.REFUTED:
            solved_at = self._last_assignment[equation.unknown] if is_solved_later else None
            ruling = miswritten(link, equation.unknown, self._text, solved_at) or ruling
        return ruling

    def _is_substitution(self, link: Link, names: frozenset[str]) -> bool:
        """The variables surely still hold their values: this is no new equation that reuses the letters."""
        if link.right.variables or any(self._last_assignment.get(name, 0) > link.span.start for name in names):
            return False
        sentence = wording.sentence_around(self._text, link.span)
        if names & self._supposed or wording.UNSOLVED.search(self._text, sentence.start, sentence.end):
            is_fresh = all(self._last_assignment[name] >= sentence.start for name in names)
            return is_fresh and wording.CONSEQUENCE.search(link.lead) is not None
        return True

    def _step(self, link: Link, equation: Equation) -> Ruling | None:
        history = self._equations[equation.unknown]
        ruling = self._against(history, link, equation)
        if not equation.is_solved or history:
            history.append(equation)
        # In `2x = 22 - 8 = 15` the next step may go on from the 15.
        last = link.chain.sides[-1]
        if link.continues and link.left.variables and literal(last.node):
            history.append(Equation(equation.unknown, equation.left, last.node, Span(link.span.start, last.span.end)))
        del history[:-_EQUATIONS_KEPT]
        return ruling

    def _against(self, history: list[Equation], link: Link, equation: Equation) -> Ruling | None:
        for earlier in reversed(history):
            if equation.follows_from(earlier):
                reason = f"It follows from {self._quote(earlier)}."
                return Ruling(link.span, Verdict.SUPPORTED, Method.ALGEBRA, reason, None, self._details(earlier))
        source = self._source(history, link, equation)
        if source is None or equation.follows_from(source) is not False or wording.is_disowned(self._text, link.span):
            return None
        if equation.is_solved and any(restates(link, root, self._text) for root in source.solutions):
            return None
        solved = source.describe_solutions()
        reason = f"It does not follow from {self._quote(source)}" + (f", which gives {solved}." if solved else ".")
        return Ruling(link.span, Verdict.REFUTED, Method.ALGEBRA, reason, solved or None, self._details(source))

    def _source(self, history: list[Equation], link: Link, equation: Equation) -> Equation | None:
        """The equation that this one is plainly derived from."""
        if not history or history[-1].span.end != self._previous_end or not link.opens:
            return None
        source, gap = history[-1], self._text[self._previous_end : link.span.start]
        if source.is_solved:
            # The second root of "x = 2 or x = 4", or the value of an "x = 15/3" just before.
            unsolved = [earlier for earlier in history if not earlier.is_solved]
            is_root = (
                unsolved and len(unsolved[-1].solutions) == 2 and _ALTERNATIVE.fullmatch(gap[:40]) and len(gap) < 40
            )
            if equation.is_solved and is_root and history[-2] is unsolved[-1] and source.follows_from(unsolved[-1]):
                return unsolved[-1]
            if literal(source.right) or not equation.is_solved or not literal(equation.right):
                return None
        if len(gap) > _LONGEST_GAP or "=" in gap.replace("=>", ""):
            return None
        if wording.NEW_EQUATION.search(gap.rstrip(" \n$\\([")):
            return None
        if _HAS_WORDS.search(gap):
            return source if wording.DERIVATION.search(gap) else None
        # With no word between them they may be a list of exercises, unless the second plainly works on the first.
        return source if _ARROW.search(gap) or equation.resembles(source) else None

    def _quote(self, equation: Equation) -> str:
        return equation.span.of(self._text) if equation.span.end else "the prompt's equation"

    def _details(self, source: Equation) -> dict[str, str]:
        return {"equation": self._quote(source)} | ({"value": source.describe_solutions()} if source.solutions else {})
