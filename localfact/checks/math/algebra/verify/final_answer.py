"""The final answer, held against the problem."""

import re
from collections.abc import Callable
from itertools import product

from localfact.checks.math.algebra.cas import Cas, Finding
from localfact.checks.math.algebra.formulas.parser import degrees
from localfact.checks.math.algebra.formulas.scopes import AMBIGUITIES
from localfact.checks.math.algebra.formulas.statements import Statement
from localfact.checks.math.algebra.formulas.tree import (
    CALCULUS,
    Node,
    apply,
    branches,
    free,
    has,
    readings,
    settle,
    variable,
    walk,
)
from localfact.checks.math.algebra.interpret import vocabulary
from localfact.checks.math.algebra.interpret.answer_candidates import Candidate, Candidates
from localfact.checks.math.algebra.interpret.conditions import ALWAYS, SETS, condition, joined, member
from localfact.checks.math.algebra.interpret.problem import Kind, Problem
from localfact.checks.math.algebra.verify.answer_form import has_form
from localfact.checks.math.algebra.verify.equivalence import best, equal, on_any_reading, worst
from localfact.checks.math.decision import Decision, unchecked_answer
from localfact.types import Method, Span, Verdict

_UNREAD = Finding(why_undecided="The final answer could not be read as one to this problem.")
_MOST_CANDIDATES = 8
_MOST_ROOTS = 24
_RIGHT = {
    Kind.VALUE: "It is what the prompt's problem comes to.",
    Kind.ROOTS: "These are all the solutions of the prompt's problem.",
    Kind.REGION: "It holds exactly where the prompt's inequality does.",
}
_WRONG = {
    Kind.VALUE: "It is not what the prompt asks for:",
    Kind.ROOTS: "It does not solve the prompt's problem:",
    Kind.REGION: "It does not solve the prompt's inequality:",
}


def judge_answer(cas: Cas, problem: Problem, text: str, statements: list[Statement]) -> Decision:
    candidates = Candidates(text, statements, problem)
    final = candidates.final()
    if final is None:
        return unchecked_answer(Span(0, len(text)), "No final answer to the prompt's problem was found.")
    candidate, finding = _Judge(cas, problem, candidates, text).decide(*final)
    # The links of a chain are steps, with claims of their own.
    chain, *others = candidate.statements
    span = chain.sides[-1].span if len(chain.relations) > 1 and not others else candidate.span
    details = {"stated": span.of(text)} | ({"value": finding.value} if finding.value else {})
    if finding.holds is None:
        return unchecked_answer(span, finding.why_undecided)
    if finding.holds:
        return Decision(span, Verdict.SUPPORTED, Method.ALGEBRA, _RIGHT[problem.kind], None, details)
    reason = f"{_WRONG[problem.kind]} {finding.witness}."
    return Decision(span, Verdict.REFUTED, Method.ALGEBRA, reason, finding.value or None, details)


class _Judge:
    def __init__(self, cas: Cas, problem: Problem, candidates: Candidates, text: str) -> None:
        self._cas, self._problem, self._candidates, self._text = cas, problem, candidates, text
        self._sought = problem.target.args[0] if problem.target.op == "given" else problem.target

    def decide(self, candidate: Candidate, is_marked: bool) -> tuple[Candidate, Finding]:
        finding = self._finding(candidate)
        if finding.holds:
            return self._with_restatements(candidate, finding)
        if (
            self._problem.is_guessed
            and finding.holds is False
            and (finding.is_missing or not self._is_an_attempt(candidate))
        ):
            return candidate, Finding(
                why_undecided="It is not what the prompt's formula comes to, but the prompt may ask for more."
            )
        if is_marked:
            return candidate, finding
        candidates = self._candidates
        is_named = vocabulary.NAMES_THE_ANSWER.search(candidates.sentence(candidate)) is not None
        if self._problem.kind is Kind.ROOTS and (finding.holds is None or (finding.is_missing and not is_named)):
            # The roots, or the unknowns of a system, may each have been found in a passage of their own.
            scattered = [
                one for other in candidates.all[-_MOST_CANDIDATES:] for one in other.statements if one.relations
            ]
            whole = self._finding(Candidate(scattered, []), latest=True) if scattered else _UNREAD
            if whole.holds or (whole.holds is False and finding.holds is None):
                return candidate, whole
        if finding.holds is None:
            return candidate, finding
        is_emphatic = candidates.is_emphatic(candidate)
        if not is_emphatic and len(candidates.all) > 1:
            first = candidates.all[0]
            if (
                first.span.start < 120
                and not first.statements[0].relations[1:]
                and not vocabulary.TELLS_A_RESULT.match(candidates.sentence(candidate))
                and (opening := self._finding(first)).holds
            ):
                return self._with_restatements(first, opening)  # the answer first, and then its reasons
            if any(self._finding(other).holds for other in candidates.all[-_MOST_CANDIDATES:-1]):
                return candidate, Finding(why_undecided="It is not clear which of its results is the final answer.")
        is_sifted = not finding.is_missing and vocabulary.REJECTION.search(candidates.prose, candidate.span.end)
        if (is_sifted and self._problem.kind is Kind.ROOTS) or not (
            is_emphatic or self._is_about_the_problem(candidate)
        ):
            return candidate, Finding(
                why_undecided="Its last result is not the problem's, but may not be meant as the answer."
            )
        return candidate, finding

    def _is_about_the_problem(self, candidate: Candidate) -> bool:
        """It ends the response, and is no side calculation such as u' = 2x."""
        rest = self._candidates.prose[candidate.span.end :]
        first = candidate.statements[0].sides[0].node
        is_side = (
            self._problem.kind is Kind.VALUE
            and candidate.statements[0].relations
            and first
            and not self._states_target(first)
        )
        return not is_side and (len(self._candidates.all) == 1 or len(rest.split()) < 15)

    def _is_an_attempt(self, candidate: Candidate) -> bool:
        """At the problem as we read it, and so is no answer to another question."""
        statement = candidate.statements[0]
        if self._problem.kind is not Kind.VALUE:
            return bool(statement.relations) and not statement.is_labelled
        letters = free(self._sought) - set(self._problem.unknowns)
        return bool(letters) == any(free(node) for node in statement.nodes[-1:])

    def _states_target(self, node: Node) -> bool:
        if (resolved := self._problem.definitions.resolve(node)) is None:
            return node.op == "call"
        return node.op == "variable" or bool(equal(self._cas, self._sought, resolved).holds)

    def _with_restatements(self, candidate: Candidate, finding: Finding) -> tuple[Candidate, Finding]:
        """It may be given twice: "x < 4, or in interval notation (-∞, 4)"."""
        after = [other for other in self._candidates.all if other.span.start >= candidate.span.end][:1]
        before = [other for other in self._candidates.all if other.span.end <= candidate.span.start][-1:]
        for other in [one for one in after if self._candidates.restates(candidate, one)] + [
            one for one in before if self._candidates.restates(one, candidate) and self._problem.kind is Kind.REGION
        ]:
            if (again := self._finding(other, any_form=True)).holds is False and not again.is_missing:
                return other, again
        return candidate, finding

    def _finding(self, candidate: Candidate, *, latest: bool = False, any_form: bool = False) -> Finding:
        """Where the prompt itself can be read two ways, only an answer that is wrong on both is decided."""
        problem = self._problem
        ambiguities = sorted(
            {part.text for part in walk(problem.target) if part.op == "either" and part.text in AMBIGUITIES}
        )
        ways = [
            settle(problem.target, dict(zip(ambiguities, picks, strict=True)))
            for picks in product((0, 1), repeat=len(ambiguities))
        ]
        ask: Callable[[Node], Finding] = {
            Kind.VALUE: lambda target: self._value(target, candidate, any_form),
            Kind.ROOTS: lambda target: self._roots(target, candidate, latest),
            Kind.REGION: lambda target: self._region(target, candidate),
        }[problem.kind]
        findings = list(map(ask, ways))
        if len({finding.holds for finding in findings}) > 1:
            return Finding(
                why_undecided="The prompt's formula can be read in two ways, and the verdict depends on which."
            )
        return findings[0]

    def _is_rough(self, candidate: Candidate) -> bool:
        lead = self._text[max(0, candidate.span.start - 20) : candidate.span.start]
        is_hedged = re.search(r"≈|approx|about|roughly", lead) or any(
            "≈" in one.relations for one in candidate.statements
        )
        return self._problem.is_rough or bool(is_hedged)

    def _value(self, target: Node, candidate: Candidate, any_form: bool) -> Finding:
        problem, statement = self._problem, candidate.statements[-1]
        stated = statement.sides[-1].node
        if (
            stated is None
            or has(stated, *CALCULUS, "call", "prime", "±")
            or re.match(r"[^.\n]{0,12}remainder", self._candidates.prose[candidate.span.end :][:30])
        ):
            return _UNREAD
        letters = {part.text for part in walk(target) if part.op == "variable"} | set("CcK")
        if not free(stated) <= letters | {"x"}:
            return _UNREAD
        bounds = [given for given in problem.givens if given.op != "="]
        finding = equal(self._cas, target, stated, bounds, is_rough=self._is_rough(candidate))
        if finding.holds and problem.form and not any_form:
            # In "(x + 1)(x + 2) = x^2 + 3x + 2" either side may be the one that was asked for.
            forms = (
                has_form(self._cas, problem.form, readings(node)[0], target)
                for node in reversed(statement.nodes or [stated])
            )
            finding = best(forms).model_copy(update={"value": finding.value if problem.form == "expanded" else ""})
        return finding

    def _roots(self, target: Node, candidate: Candidate, latest: bool) -> Finding:
        problem = self._problem
        last = candidate.statements[-1].sides[-1].node
        if last is not None and last.op == "reals" and len(problem.unknowns) == 1:
            return self._region(target, candidate)
        if last is not None and last.op in ("many", "reals"):
            return on_any_reading(
                [target], lambda one: self._cas.ask("solutions", one, problem.unknowns, None, "", False)
            )
        dropped = {one.sides[-1].node for one in self._candidates.rejected if one.span.start > candidate.span.end}
        rows = _rows(
            [one for one in candidate.statements if one.sides[-1].node not in dropped], problem.unknowns, latest
        )
        if rows is None or len(rows) > _MOST_ROOTS:
            return _UNREAD
        is_real = re.search(r"\bno real\b", self._candidates.sentence(candidate), re.IGNORECASE) is not None
        domain = "real" if is_real and not rows and problem.domain != "complex" else problem.domain

        def ask(one: Node, *points: Node) -> Finding:
            answer = [list(branch.args) for point in points for branch in branches(point)]
            return self._cas.ask("solutions", one, problem.unknowns, answer, domain, self._is_rough(candidate))

        points = [apply("list", *row) for row in rows]
        ways = [points]
        if (
            any(part.text in ("sin", "cos", "tan") for part in walk(target))
            and rows
            and not has(apply("list", *points), "pi")
        ):
            ways.append([apply("list", *map(degrees, row)) for row in rows])
        return best(on_any_reading([target, *way], ask) for way in ways)

    def _region(self, target: Node, candidate: Candidate) -> Finding:
        name = self._problem.unknowns[0]
        parts = [_condition(statement, name) for statement in candidate.statements]
        if not all(parts) or re.match(
            r"[^.\n]{0,20}(?:except|but|other than|such that|greater|less|between)",
            self._candidates.prose[candidate.span.end :][:50],
        ):
            return _UNREAD
        read = [part for part in parts if part]
        holes = [part for part in read if part.op == "≠"]
        pieces = [part for part in read if part.op != "≠"] or [ALWAYS]
        # Writers list the pieces of a union with "and" or a comma too.
        joints = ["or"] if len(pieces) == 1 or any("or" in joint for joint in candidate.joints) else ["and", "or"]
        answers = [joined("and", [joined(joint, pieces), *holes]) for joint in joints]
        whole = best(
            on_any_reading([target, answer], lambda *two: self._cas.ask("region", *two, name)) for answer in answers
        )
        # "x < 4 or (-∞, 3)" says one thing twice, and a union would hide the slip.
        kinds = {statement.nodes[-1].op in SETS for statement in candidate.statements}
        if whole.holds and len(kinds) > 1 and len(pieces) == 2:
            return worst(
                on_any_reading([target, piece], lambda *two: self._cas.ask("region", *two, name)) for piece in pieces
            )
        return whole


def _condition(statement: Statement, name: str) -> Node | None:
    nodes = statement.nodes
    if nodes and nodes[-1].op in SETS:
        return member(variable(name), nodes[-1])
    return condition(nodes, statement.relations) if nodes and free(apply("list", *nodes)) == {name} else None


def _rows(statements: list[Statement], unknowns: tuple[str, ...], latest: bool) -> list[list[Node]] | None:
    """A value for each unknown, in their order, for each solution. With `latest`, a system's last values count."""
    rows: list[dict[str, Node]] = []
    for statement in statements:
        first, last = statement.sides[0].node, statement.sides[-1].node
        if last is None:
            return None
        for value in last.args if last.op in ("set", "nothing") else [last]:
            if value.op == "tuple":
                is_named = first is not None and first.op == "tuple" and statement.relations
                names = [part.text for part in first.args] if first and is_named else unknowns
                if len(names) != len(value.args) and len(unknowns) > 1:
                    return None
                rows += (
                    [dict(zip(names, value.args, strict=True))]
                    if len(unknowns) > 1
                    else [{unknowns[0]: one} for one in value.args]
                )
                continue
            name = (
                first.text.partition("_")[0]
                if first and statement.relations and first.text not in unknowns
                else first.text
                if first and statement.relations
                else unknowns[0]
            )
            name = unknowns[0] if len(unknowns) == 1 else name
            if not rows or (name in rows[-1] and not (latest and len(unknowns) > 1)):
                rows.append({})
            rows[-1][name] = value
    if any(row.keys() != set(unknowns) for row in rows):
        return None
    return [[row[name] for name in unknowns] for row in rows]
