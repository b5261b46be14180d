"""A response with algebra in it: read here, and judged with SymPy."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from localfact.checks.math.algebra.cas import Cas
from localfact.checks.math.algebra.formulas.notation import Usage
from localfact.checks.math.algebra.formulas.statements import Statement, prose_around, read_statements
from localfact.checks.math.algebra.formulas.tree import apply, free, is_literal, walk
from localfact.checks.math.algebra.interpret import vocabulary
from localfact.checks.math.algebra.interpret.answer_candidates import Candidates
from localfact.checks.math.algebra.interpret.definitions import is_name
from localfact.checks.math.algebra.interpret.links import links_of
from localfact.checks.math.algebra.interpret.problem import Problem, read_problem
from localfact.checks.math.algebra.verify.final_answer import judge_answer
from localfact.checks.math.algebra.verify.steps import Setting, judge_steps
from localfact.checks.math.decision import Decision, unchecked
from localfact.types import Span, Verdict

_LONGEST_PROMPT = 2000
_SIGN = re.compile(r"[=≈]|\\approx")
_SYMBOLIC = re.compile(
    r"(?<![A-Za-z\\'’])(?:[A-Za-zх](?![A-Za-z'’])(?! [\w$])|[a-z]{2}(?=[\^²]))|\d[a-zх](?![a-z])|[α-ω∫∑±]|\[\["
    r"|(?<![a-z])(?:(?:arc)?(?:sin|cos|tan|sec|csc|cot)|log|ln|exp|lim|gcd|lcm|det|int|sum|prod|pm|begin|theta"
    r"|[cl]?dots)[hknxy]?(?![a-z])|\.\.\."
)
_PLAIN_VALUE = re.compile(r"(?<![\w^*/+)-])(?<![-+*/] )[A-Z] ?= ?(?:\0|[-(\d][-+*/()\d. ]*(?![\w^]))")
_REACH = 40


@dataclass(frozen=True, slots=True)
class Solution:
    text: str
    rest: str  # the text with what arithmetic has decided blanked out
    prompt: str
    statements: list[Statement]
    premises: list[Statement]
    problem: Problem | None

    def read(self) -> list[Span]:
        """The formulas that are algebra's to judge, or to pass over as no claims."""
        return [
            one.span
            for one in self.statements
            if one.nodes and (self.problem or any(link.is_beyond_arithmetic for link in links_of(one)))
        ]

    def claimed(self) -> list[Span]:
        """Those that may get a verdict. A lone E = mc^2 in prose gets none, and is left to the prose check."""
        if self.problem:
            candidates = Candidates(self.text, self.statements, self.problem).all
            return sorted(
                [one.span for one in self.statements if one.relations] + [candidate.span for candidate in candidates]
            )
        equations = [one for one in self.statements if one.nodes and one.relations and one.is_equality]
        seen = Counter(name for one in equations for name in free(apply("list", *one.nodes)))
        unsolved = {name for one in equations if not is_name(one.nodes[0]) for name in free(one.nodes[0])}
        return [
            one.span
            for one in equations
            if any(link.is_checkable for link in links_of(one))
            or any(seen[name] > 1 and name in unsolved for name in free(one.nodes[0]))
        ]

    def judge(self, cas: Cas) -> list[Decision]:
        """The answer goes first, so that a long working cannot use up its time."""
        answer = judge_answer(cas, self.problem, self.text, self.statements) if self.problem else None
        is_wrong = answer is not None and answer.verdict is Verdict.REFUTED
        steps = judge_steps(
            cas, Setting(self.text, self.rest, self.prompt, self.premises, self.problem, is_wrong), self.statements
        )
        if answer is None:
            return steps
        repeats = (answer.verdict, Verdict.SUPPORTED if is_wrong else answer.verdict)
        return [
            step
            for step in steps
            if not (
                step.verdict in repeats and answer.span.start <= step.span.start and step.span.end <= answer.span.end
            )
        ] + [answer, *self._only_told(answer)]

    def _only_told(self, answer: Decision) -> Iterator[Decision]:
        """A result with no working, as in "The discriminant is 49", is no talk of the method."""
        worked = [
            node for one in self.statements if one.relations or one.span.overlaps(answer.span) for node in one.nodes
        ]
        known = {part for node in (*worked, *(self.problem.formulas if self.problem else ())) for part in walk(node)}
        prose = prose_around(self.text, self.statements)
        told = {found.start(1) for found in vocabulary.TELLS_A_RESULT.finditer(prose)}
        for one in self.statements:
            if (
                one.span.start in told
                and one.nodes
                and is_literal(node := one.nodes[0])
                and known.isdisjoint(walk(node))
            ):
                yield unchecked(one.span, "No working was found for this number.")


def read_solution(text: str, rest: str, prompt: str, *, is_answered: bool) -> Solution | None:
    """None, and quickly, when there is only arithmetic. `is_answered` says that arithmetic has decided the answer."""
    has_formulas = _has_formulas(prompt)
    has_algebra = _has_algebra(rest)
    if not has_algebra and (is_answered or not has_formulas):
        return None
    usage = Usage.of(f"{prompt}\n{text}")
    problem = read_problem(prompt, usage) if has_formulas and not is_answered else None
    premises = read_statements(prompt, usage) if has_formulas and has_algebra and not problem else []
    return (
        Solution(text, rest, prompt, read_statements(text, usage), premises, problem)
        if problem or has_algebra
        else None
    )


def sets_a_problem(prompt: str) -> bool:
    return _has_formulas(prompt) and read_problem(prompt, Usage.of(prompt)) is not None


def _has_formulas(prompt: str) -> bool:
    return len(prompt) <= _LONGEST_PROMPT and vocabulary.MAY_SET_A_PROBLEM.search(prompt) is not None


def _has_algebra(rest: str) -> bool:
    """Whether a sign that arithmetic has left stands near a letter or a function."""
    if "=" not in rest and "≈" not in rest and "\\approx" not in rest:
        return False
    rest = _PLAIN_VALUE.sub("\0", rest)
    return any(
        _SYMBOLIC.search(rest, max(0, sign.start() - _REACH), sign.end() + _REACH) for sign in _SIGN.finditer(rest)
    )
