"""Each relation of a solution, from top to bottom: an identity, a step in solving, or no claim at all."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

from localfact.checks.math import wording
from localfact.checks.math.algebra.cas import Cas, Finding
from localfact.checks.math.algebra.formulas.parser import integral
from localfact.checks.math.algebra.formulas.statements import Statement, prose_around
from localfact.checks.math.algebra.formulas.tree import (
    CALCULUS,
    Node,
    apply,
    branches,
    free,
    has,
    is_literal,
    number,
    variable,
    walk,
)
from localfact.checks.math.algebra.interpret import vocabulary
from localfact.checks.math.algebra.interpret.conditions import SETS, condition, joined
from localfact.checks.math.algebra.interpret.definitions import Definitions, is_name
from localfact.checks.math.algebra.interpret.links import Link, links_of
from localfact.checks.math.algebra.interpret.problem import Kind, Problem
from localfact.checks.math.algebra.verify.equivalence import ORDER, best, equal, on_any_reading, worst
from localfact.checks.math.arithmetic.parse.units import conversions, read_unit
from localfact.checks.math.decision import UNREAD, Decision, unchecked
from localfact.types import Method, Span, Verdict

_LONGEST_GAP = 300
_EQUATIONS_KEPT = 6
_ARROW = re.compile(r"=>|->|[→⇒⟹∴]|\\(?:\w*arrow|implies|iff|therefore)")
_HAS_WORDS = re.compile(r"[^\W\d_]{2,}")
_ALTERNATIVE = re.compile(r"\W*(?:or|and|или|и|或者?|和)?\W*")
_CONSTANTS_OF_INTEGRATION = frozenset(("C", "c", "K", "C_1", "C_2"))


@dataclass(frozen=True, slots=True)
class _Equation:
    node: Node
    span: Span | None = None  # None for the prompt's

    @property
    def is_solved(self) -> bool:
        return self.node.op in "=≈" and self.node.args[0].op == "variable" and not free(self.node.args[1])


@dataclass(frozen=True, slots=True)
class Setting:
    """What the steps are read against."""

    text: str
    rest: str  # the text with what arithmetic has decided blanked out
    prompt: str
    premises: list[Statement]  # the prompt's formulas, if they set no problem
    problem: Problem | None
    is_wrong: bool = False  # its final answer is, so that some step must be


def judge_steps(cas: Cas, setting: Setting, statements: list[Statement]) -> list[Decision]:
    reader = _Reader(cas, setting, statements)
    return [decision for statement in statements if statement.relations for decision in reader.read(statement)]


class _Reader:
    def __init__(self, cas: Cas, setting: Setting, statements: list[Statement]) -> None:
        self._cas, self._setting, self._text = cas, setting, setting.text
        self._problem = problem = setting.problem
        self._prose = prose_around(setting.text, statements)
        self._names = problem.definitions.copy() if problem else Definitions()
        self._history: list[_Equation] = []
        self._constrained: set[str] = set()  # the variables that some equation has tied down
        self._previous_end = 0
        self._case: list[Node] = []  # as in "for x < 0, |x| = -x"
        self._outside_rule: Definitions | None = None  # the names as they will be after this sentence
        self._solved_at = {
            link.left.text: link.span.start
            for statement in statements
            if (link := next(links_of(statement), None)) and link.left and link.left.op == "variable"
            if (last := statement.sides[-1].node) and not free(last)
        }
        self._givens = _givens(problem) if problem else None
        self._bounds = (
            [given for given in problem.givens if given.op != "="] if problem and problem.kind is Kind.VALUE else []
        )
        if problem and problem.target.op == "limit" and problem.target.args[1].op == "infinity":
            self._bounds.append(apply(">", variable(problem.target.text), number(0)))
        self._constrained |= free(self._givens.node) if self._givens else set()
        for premise in setting.premises:
            self._constrained |= {name for node in premise.nodes if premise.relations for name in free(node)}
            if premise.relations == ["="] and premise.nodes and not has(premise.nodes[0], "call"):
                self._history.append(_Equation(apply("=", *premise.nodes)))

    def read(self, statement: Statement) -> Iterator[Decision]:
        if re.search(r"[.\n]", self._prose[self._previous_end : statement.span.start]):
            self._case, self._names, self._outside_rule = [], self._outside_rule or self._names, None
        if not statement.is_equality:
            yield from filter(None, [self._inequality(statement)])
            self._case = list(
                filter(None, [condition(statement.nodes, statement.relations)] if statement.nodes else [])
            )
        for link in links_of(statement):
            if link.relation in "=≈" and (decision := self._link(link)) and not link.is_within(self._setting.rest):
                yield decision
        first, last = statement.sides[0].node, statement.sides[-1].node
        if first and is_name(first) and statement.is_equality and not statement.is_labelled and "'" not in first.text:
            is_equation = first.op == "call" and last is not None and not free(last)
            if not is_equation and not (
                self._problem
                and self._problem.kind is Kind.ROOTS
                and first.text in self._problem.unknowns
                and last
                and free(last)
            ):
                if self._is_of_a_rule(first, last, statement.span.start):
                    self._outside_rule = self._outside_rule or self._names.copy()
                self._names.define(first, last)
        self._previous_end = statement.span.end

    def _is_of_a_rule(self, name: Node, meaning: Node | None, place: int) -> bool:
        """The definition only borrows the name of the problem's function, as in "if y = u^n"."""
        own = self._problem.definitions if self._problem else Definitions()
        given = own.functions[name.text][1] if name.text in own.functions else own.expressions.get(name.text)
        if given is None:
            return False
        meaning = meaning and self._names.resolve(meaning)
        if meaning is None or not free(self._names.expand(meaning, with_values=True)) <= free(given):
            return True
        return re.search(r"(?i)\b(?:if|when|for)\s*$", self._prose[max(0, place - 20) : place]) is not None

    def _link(self, link: Link) -> Decision | None:
        if link.left is None or link.right is None:
            return unchecked(link.span, UNREAD) if link.looks_like_working(self._text) else None
        left, right = self._names.resolve(link.left), self._names.resolve(link.right)
        if link.opens and is_name(link.left) and "'" not in link.left.text:
            if link.left.op == "variable" and not has(left or link.left, "matrix"):
                return self._assignment(link, link.left, right) if right else None
            if right and (free(right) or has(right, "matrix")):
                return self._definition(link, left, right)
        if left is None or right is None or any(node.op in (*SETS[2:], "integers") for node in (left, right)):
            return None  # a rule, such as (uv)' = u'v + uv'
        if link.is_within(self._setting.rest) and not (free(left) | free(right)):
            return None
        return self._relation(link, left, right)

    def _definition(self, link: Link, known: Node | None, meaning: Node) -> Decision | None:
        """Of a function or a matrix. It may restate the prompt's, or be the antiderivative that is sought."""
        target = self._problem.target if self._problem else None
        if known is None and target and target.op == "integral" and link.left and link.left.text == "F":
            finding = equal(self._cas, integral(target.args[0], []), meaning)
            return (
                self._decision(link, finding)
                if finding.holds or (finding.holds is False and self._setting.is_wrong)
                else None
            )
        if known is None or known == meaning:
            return None
        finding = self._same(link, known, meaning)
        if finding.holds:
            return self._decision(link, finding)
        return self._equation(link, known, meaning) if self._givens and free(known) else None

    def _assignment(self, link: Link, name: Node, value: Node) -> Decision | None:
        unknown = name if name.text in self._constrained else name._replace(text=re.sub(r"_\d(?:,\d)?$", "", name.text))
        if unknown.text not in self._constrained:
            return None
        # In x = (-b ± √D)/2a = (7 ± 13)/4 the general formula is no claim, and the next side is.
        sides = (side.node and self._names.resolve(side.node) for side in link.statement.sides[1:])
        value = next((side for side in sides if side and free(side) <= self._constrained), value)
        return self._equation(link, unknown, value)

    def _same(self, link: Link, left: Node, right: Node, *, with_values: bool = False) -> Finding:
        """As they stand, or with the names that the response has defined written out."""
        pair = apply("list", left, right)
        ways = [self._names.expand(pair), pair] + [self._names.expand(pair, with_values=True)] * with_values
        is_rough = link.relation == "≈"
        findings = []
        for way in dict.fromkeys(ways):
            findings.append(equal(self._cas, way.args[0], way.args[1], self._bounds + self._case, is_rough=is_rough))
            if findings[-1].holds:
                return findings[-1]
        return findings[0]

    def _relation(self, link: Link, left: Node, right: Node) -> Decision | None:
        if left == right or (has(left, "dots") and free(left)) or (has(right, "dots") and free(right)):
            return None
        names = free(left) | free(right)
        both = self._names.expand(apply("list", left, right))
        if len({part.args[0] for part in walk(both) if part.op == "differential"}) > 1 and not free(both) - set("uv"):
            return None  # the rule of integration by parts
        if not names:
            return self._constants(link, left, right)
        is_defined = names - _CONSTANTS_OF_INTEGRATION <= self._names.values.keys() | self._names.expressions.keys()
        finding = self._same(link, left, right)
        if finding.holds:
            return self._decision(link, finding)
        if self._is_identity(link, left, right):
            if (substituted := self._same(link, left, right, with_values=True)).holds:
                return self._decision(link, substituted)
            return None if link.relation == "≈" else self._decision(link, finding)
        if is_defined and not names & self._constrained and not free(right):
            filled = self._names.expand(apply("list", left, right), with_values=True)
            finding = (
                equal(self._cas, filled.args[0], filled.args[1], is_rough=link.relation == "≈")
                if not free(filled)
                else finding
            )
            if finding.holds:
                return self._decision(link, finding)
            if not link.opens and not free(filled) and self._problem and not is_literal(right):
                return (
                    self._decision(link, finding)
                    if self._setting.is_wrong
                    else unchecked(link.span, "It does not fit the values that were given to its letters.")
                )
        if not link.opens and not names <= self._constrained:
            return None
        return self._equation(link, left, right)

    def _constants(self, link: Link, left: Node, right: Node) -> Decision | None:
        if not link.is_beyond_arithmetic and (
            is_literal(left) or (link.statement.resumes_at is None and link.opens and not self._problem)
        ):
            return None
        finding = equal(self._cas, left, right, is_rough=link.relation == "≈")
        if finding.holds is False and not link.is_beyond_arithmetic:
            return None  # arithmetic has read it, and knows more of units and labels
        is_indeterminate = (
            finding.value == "undefined"
            or has(right, "infinity")
            or (has(left, "infinity") and not has(left, *CALCULUS))
        )
        if not finding.holds and is_indeterminate and not has(left, "limit", "sum", "integral"):
            return None
        if not finding.holds and has(left, "limit") and right.op == "/" and len(set(right.args)) == 1:
            return None  # "= 0/0" names a form
        setting = f"{self._setting.prompt[:2000]} {wording.sentence_around(self._text, link.span).of(self._text)}"
        if finding.holds is False and (wording.MODULAR.search(setting) or wording.OWN_OPERATOR.search(setting)):
            finding = Finding(why_undecided="It may be meant in another arithmetic.")
        return self._decision(link, finding)

    def _is_identity(self, link: Link, left: Node, right: Node) -> bool:
        """Whether it is meant to hold for any values, and is no equation to solve."""
        left, right = (self._names.expand(side) for side in (left, right))
        on_left, on_right = (free(side) - _CONSTANTS_OF_INTEGRATION for side in (left, right))
        if has(left, *CALCULUS, "differential") or has(right, *CALCULUS, "differential"):
            is_set = not on_right and (
                (is_literal(right) and right.text == "0")
                or self._is_supposed(link)
                or (bool(on_left & self._solved_at.keys()) and not self._problem)
            )
            return (
                (on_right <= on_left or (on_left <= on_right and has(right, *CALCULUS)))
                and not is_set
                and not on_left & self._constrained
            )
        if not on_right or not (on_right <= on_left):
            return False
        is_solved_later = any(self._solved_at.get(name, -1) > link.span.start for name in on_left)
        is_announced = (
            vocabulary.REWRITES.search(self._prose, max(0, link.span.start - 80), link.span.start) is not None
        )
        if self._problem and self._problem.kind is Kind.VALUE and not self._givens:
            letters = {part.text for part in walk(self._problem.target)}
            if on_left <= letters:
                return not link.opens or not self._is_supposed(link) or not is_solved_later
        is_free = not on_left & self._constrained and not is_solved_later
        if not link.opens and is_free:
            return True
        if not link.is_rewriting or self._follows(apply("=", left, right))[1].holds:
            return False
        alike = on_any_reading([left, right], lambda *two: self._cas.ask("alike", *two))
        if alike.value == "multiples":  # nobody sets up 2x + 3x = 6x, unless to find that x is 0
            return left.op in ("+", "-") and not (
                is_solved_later
                and re.match(r"\S+\s*=\s*0(?![.,]\d)", self._text[self._solved_at.get(min(on_left), 0) :][:20])
            )
        return bool(alike.holds) and (
            bool(self._givens) or (is_announced and (not is_solved_later or link.continues or not link.opens))
        )

    def _is_supposed(self, link: Link) -> bool:
        start = wording.sentence_around(self._prose, link.statement.span).start
        return vocabulary.SUPPOSES.search(self._prose, start, link.statement.span.start) is not None

    def _decision(self, link: Link, finding: Finding) -> Decision | None:
        left, right = (" ".join(side.span.of(self._text).split()) for side in link.sides)
        details = {"expression": left, "stated": right} | ({"value": finding.value} if finding.value else {})
        if finding.holds:
            return Decision(link.span, Verdict.SUPPORTED, Method.ALGEBRA, "The sides are equal.", None, details)
        if finding.holds is False and wording.is_retracted(self._text, link.span):
            return None
        if finding.holds is None or link.is_resumed:
            return Decision(
                link.span,
                Verdict.UNVERIFIED,
                Method.ALGEBRA,
                finding.why_undecided or "It may continue another formula.",
            )
        correction = f"{left} = {finding.value}" if finding.value and link.right and link.right.op != "*" else None
        reason = f"{left} is not {right}: {finding.witness}."
        return Decision(link.span, Verdict.REFUTED, Method.ALGEBRA, reason, correction, details)

    def _sources(self, names: frozenset[str]) -> Iterator[_Equation]:
        """The earlier equations that say something of these variables, and the latest of them taken together."""
        if self._givens and names <= free(self._givens.node):
            yield self._givens
        yield from (earlier for earlier in reversed(self._history) if free(earlier.node) == names)

    def _follows(self, node: Node) -> tuple[_Equation | None, Finding]:
        """From the first source that bears it out, else what the first of them says."""
        if has(node, "±"):
            return min(map(self._follows, branches(node)), key=lambda part: ORDER[part[1].holds])
        seen: list[tuple[_Equation | None, Finding]] = []
        for source in self._sources(free(node)):
            seen.append((source, self._from(node, source)))
            if seen[-1][1].holds:
                return seen[-1]
        return seen[0] if seen else (None, Finding())

    def _from(self, node: Node, source: _Equation) -> Finding:
        names, own = sorted(free(source.node)), sorted(free(node))
        return worst(
            best(
                on_any_reading([step, earlier], lambda *two: self._cas.ask("follows", *two, names, own))
                for earlier in branches(source.node)
            )
            for step in branches(node)
        )

    def _equation(self, link: Link, left: Node, right: Node) -> Decision | None:
        if has(left, "differential"):
            return None  # dv = dx chooses a part
        node = apply(link.relation, left, right) if free(left) else apply(link.relation, right, left)
        # Letters that stand for something else are written out, as the a, b and c of the quadratic formula are.
        if free(node) & self._constrained or not any(self._sources(free(node))):
            expanded = self._names.expand(node, frozenset(self._constrained), with_values=True)
            node = expanded if free(expanded) and free(expanded) <= self._constrained else node
        if self._problem and not free(node) <= self._constrained and free(node) & set(self._problem.unknowns):
            return None  # a formula in general letters
        step = _Equation(node, link.span)
        decision = self._judged(link, step) if free(node) else None
        if not step.is_solved or any(self._sources(free(node))):
            self._history.append(_Equation(node._replace(op="="), link.span))
            self._constrained |= free(node)
        # After 2x = 22 - 8 = 15 the next step may go on from the 15.
        last = link.statement.sides[-1]
        if link.continues and link.opens and last.node and is_literal(last.node) and free(left):
            self._history.append(_Equation(apply("=", node.args[0], last.node), link.statement.span))
        del self._history[:-_EQUATIONS_KEPT]
        return decision

    def _judged(self, link: Link, step: _Equation) -> Decision | None:
        source, finding = self._follows(step.node)
        if source is None:
            return None
        if finding.holds:
            reason = f"It follows from {self._quote(source)}."
            return Decision(link.span, Verdict.SUPPORTED, Method.ALGEBRA, reason, None, self._details(source, finding))
        if wording.is_retracted(self._text, link.span):
            return None
        if parent := self._parent(link, step):
            source, finding = parent, self._from(step.node, parent)
            if finding.holds is None:
                return unchecked(link.span, finding.why_undecided)
        elif self._is_supposed(link):
            return None
        elif step.is_solved and not self._problem:
            return unchecked(link.span, f"It was not found to follow from {self._quote(source)}.")
        elif source is not self._givens or step.is_solved:
            return None
        elif finding.holds is None or not (self._setting.is_wrong or self._is_derived(link, step, source)):
            return unchecked(link.span, "It was not found to follow from the prompt's problem.")
        if step.is_solved and self._restates(link, finding):
            return None
        reason = f"It does not follow from {self._quote(source)}: {finding.witness}."
        return Decision(
            link.span, Verdict.REFUTED, Method.ALGEBRA, reason, finding.value or None, self._details(source, finding)
        )

    def _parent(self, link: Link, step: _Equation) -> _Equation | None:
        """The equation just before, if this one is plainly derived from it."""
        last = self._history[-1] if self._history else None
        if not (
            last
            and last.span
            and last.span.end == self._previous_end
            and link.opens
            and free(last.node) == free(step.node)
        ):
            return None
        if last.is_solved:
            # The second root of "x = 2 or x = 4".
            gap, earlier = self._prose[self._previous_end : link.span.start], self._history[-2:-1]
            is_second = (
                step.is_solved
                and len(gap) < 40
                and _ALTERNATIVE.fullmatch(gap)
                and earlier
                and not earlier[0].is_solved
            )
            return (
                earlier[0]
                if is_second
                and self._from(last.node, earlier[0]).holds
                and " or " in self._from(last.node, earlier[0]).value
                else None
            )
        return last if self._is_derived(link, step, last) else None

    def _is_derived(self, link: Link, step: _Equation, source: _Equation) -> bool:
        gap = self._prose[self._previous_end : link.span.start]
        if len(gap.strip()) > _LONGEST_GAP or wording.NEW_EQUATION.search(gap.rstrip()):
            return False
        keeps_a_side = any(side in source.node.args and free(side) for side in step.node.args)
        if _HAS_WORDS.search(gap) and not (keeps_a_side and source is self._givens):
            return wording.DERIVATION.search(gap) is not None
        # With no word between them they may be a list of exercises, unless the second plainly works on the first.
        now, before = (sum(1 for _ in walk(one.node)) for one in (step, source))
        resembles = now < before or step.is_solved or not set(step.node.args).isdisjoint(source.node.args)
        return resembles or _ARROW.search(self._text, self._previous_end, link.span.start) is not None

    def _restates(self, link: Link, finding: Finding) -> bool:
        """It gives the solution in another unit, or rounded to a whole count."""
        if wording.ROUNDED.search(wording.sentence_around(self._text, link.span).of(self._text)):
            return True
        words = self._prose[link.span.end : link.span.end + 30].split()[:1]
        with suppress(ValueError, ZeroDivisionError):
            ratio = Fraction(finding.value.rpartition("= ")[2]) / Fraction(link.right.text if link.right else "")
            return any(ratio in conversions(read_unit(word)) - {1} for word in words)
        return False

    def _inequality(self, statement: Statement) -> Decision | None:
        problem, span = self._problem, statement.span
        node = condition(statement.nodes, statement.relations) if statement.nodes else None
        if node is None or problem is None or has(node, "call", "prime", "≠") or wording.is_retracted(self._text, span):
            return None
        if not free(node):
            is_false = on_any_reading([node], lambda one: self._cas.ask("true", one)).holds is False
            return (
                unchecked(span, "It is false, and the response may not know.")
                if is_false and problem.kind is not Kind.REGION
                else None
            )
        if problem.kind is not Kind.REGION or free(node) != set(problem.unknowns) or node == problem.target:
            return None
        finding = on_any_reading(
            [problem.target, node], lambda *two: self._cas.ask("region", *two, problem.unknowns[0])
        )
        if finding.holds:
            return Decision(
                span, Verdict.SUPPORTED, Method.ALGEBRA, "It holds exactly where the prompt's inequality does."
            )
        # Any other may be one case of several, or a sign chart's interval.
        is_whole = (_is_linear(problem.target) and problem.target.op not in ("and", "or")) or (
            node.op == "and" and has(problem.target, "function", "and") and not has(problem.target, "^", "/")
        )
        if finding.holds is None or not is_whole or self._is_supposed(next(links_of(statement))):
            return None
        return Decision(span, Verdict.REFUTED, Method.ALGEBRA, f"It is not the prompt's inequality: {finding.witness}.")

    def _quote(self, equation: _Equation) -> str:
        return equation.span.of(self._text) if equation.span else "the prompt's equation"

    def _details(self, source: _Equation, finding: Finding) -> dict[str, str]:
        return {"equation": self._quote(source)} | ({"value": finding.value} if finding.value else {})


def _givens(problem: Problem) -> _Equation | None:
    """An inequality is solved by way of the equation of its boundary."""
    if problem.kind is Kind.REGION:
        return _Equation(problem.target._replace(op="=")) if problem.target.op not in ("and", "or") else None
    return _Equation(joined("and", problem.givens)) if any(given.op == "=" for given in problem.givens) else None


def _is_linear(node: Node) -> bool:
    return not any(
        (part.op in ("^", "function") and free(part))
        or (part.op == "/" and free(part.args[1]))
        or (part.op == "*" and all(map(free, part.args)))
        for part in walk(node)
    )
