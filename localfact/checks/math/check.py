"""The `math` category. Its stages, in order: arithmetic, algebra, the final answer, and with an LLM what is left."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

from localfact.checks.base import Findings, Resources, locate
from localfact.checks.code.blocks import fenced_blocks
from localfact.checks.math.algebra.cas import Worker
from localfact.checks.math.algebra.formulas.statements import prose_around
from localfact.checks.math.algebra.solution import Solution, read_solution, sets_a_problem
from localfact.checks.math.arithmetic.parse.question import Question, read_question
from localfact.checks.math.arithmetic.verify.copying_errors import copying_error
from localfact.checks.math.arithmetic.verify.final_answer import Answer, against_expression, find_answer
from localfact.checks.math.arithmetic.verify.implicit_steps import judge_implicit_steps
from localfact.checks.math.arithmetic.verify.steps import read_steps
from localfact.checks.math.decision import UNREAD, Decision, blanked, unchecked, unchecked_answer
from localfact.checks.math.llm.extraction import extract, unread_sentences
from localfact.checks.math.llm.programs import solve
from localfact.checks.math.narration import story, talk
from localfact.errors import LocalfactError
from localfact.models.llm import LlmClient
from localfact.sandbox import Sandbox
from localfact.types import Category, Claim, Method, Record, Role, Span, Verdict

_ENVIRONMENT = re.compile(r"\\(?:begin|end)\{\w+\*?\}")
_MATH_FENCES = ("", "math", "latex", "tex", "text", "txt", "plaintext", "markdown")
_ASKS_FOR_A_NUMBER = re.compile(r"how (?:many|much|long|far|old|fast)|what|calculate|find|сколько|найди|多少|几", re.I)
_ASKS_FOR_A_RESULT = re.compile(
    r"\d|[=^\\]|how (?:many|much|long|far|fast)|calculat|comput|solve|prove|deriv|differentiat|integra|simplif|сколько"
    r"|多少",
    re.IGNORECASE,
)
_NO_CALCULATION = "No calculation was found for this number, and the prompt sets no problem."
_NEEDS_LLM = (
    "Right steps can still answer the wrong question; to solve the problem independently, give --llm a capable model."
)
_NO_NUMBER = "The prompt's problem could not be read, and the final answer is no number that can be compared."


@dataclass(slots=True)
class _Work:
    """A response, or one supplied claim."""

    text: str
    prompt: str
    decisions: list[Decision] = field(default_factory=list)
    unread: list[Span] = field(default_factory=list)
    open_answer: Answer | None = None  # of a problem that we cannot solve
    bare_answer: Span | None = None  # a number that follows from nothing that we could read
    solution: Solution | None = None  # its algebra

    def finished(self) -> list[Decision]:
        rest = blanked(self.text, [decision.span for decision in self.decisions if decision.method is Method.LLM])
        decisions = self.decisions + [unchecked(span, UNREAD) for span in self.unread if "\0" not in span.of(rest)]
        if self.bare_answer is not None and not decisions:
            decisions.append(unchecked_answer(self.bare_answer, _NO_CALCULATION))
        if answer := self.open_answer:
            decisions.append(unchecked_answer(answer.span, _NEEDS_LLM if answer.candidates else _NO_NUMBER))
        return sorted(decisions, key=lambda decision: decision.span.end)


class MathCheck:
    def __init__(self, resources: Resources) -> None:
        self._reader, self._solver = resources.llm_for(Role.EXTRACTING), resources.llm_for(Role.MATH)
        self._programs = resources.profile.math.programs
        self._sandbox = Sandbox(resources.profile.sandbox)
        self._sympy = Worker(resources.profile.sandbox)

    def detect(self, record: Record) -> list[Span]:
        work = _read(_without_code(record, is_math=False), record.prompt, is_math=False)
        spans = [decision.span for decision in work.decisions]
        solution = work.solution
        spans += solution.claimed() if solution else []
        if spans and work.open_answer:
            spans += story(work.text, work.prompt)
        if spans and (work.open_answer or (solution and solution.problem) or read_question(work.prompt).expression):
            spans += [Span(*markup.span()) for markup in _ENVIRONMENT.finditer(work.text)]
            spans += talk(work.text, prose_around(work.text, solution.statements if solution else []), work.prompt)
        merged: list[Span] = []
        for span in sorted(spans):
            if merged and span.start <= merged[-1].end:
                merged[-1] = Span(merged[-1].start, max(span.end, merged[-1].end))
            else:
                merged.append(span)
        return merged

    def check(self, records: Sequence[Record]) -> list[Findings]:
        plans = [self._plan(record) for record in records]
        works = [work for plan in plans for work in plan]
        if self._reader:
            _read_by_llm(works, self._reader)
        if self._solver:
            self._solve(works, self._solver)
        return [Findings(_claims(record, plan)) for record, plan in zip(records, plans, strict=True)]

    def _plan(self, record: Record) -> list[_Work]:
        is_math = record.category is Category.MATH
        text = record.response if record.claims is not None else _without_code(record, is_math=is_math)
        read = _read(text, record.prompt, is_math=is_math)
        whole = self._with_sympy(replace(read, decisions=list(read.decisions)))
        return [whole] if record.claims is None else [self._supplied(claim, whole) for claim in record.claims]

    def _with_sympy(self, work: _Work) -> _Work:
        if solution := work.solution:
            try:
                work.decisions += self._sympy.run(solution.judge)
            except LocalfactError as error:
                spans = solution.claimed() or [Span(0, len(work.text))]
                work.decisions.append(
                    Decision(Span(spans[0].start, spans[-1].end), Verdict.ERROR, Method.ALGEBRA, str(error))
                )
        return work

    def _supplied(self, claim: str, whole: _Work) -> _Work:
        """A claim that stands in the response is read there, with the variables and equations before it."""
        if span := locate(claim, whole.text):
            inside = [one for one in whole.decisions if span.start <= one.span.start and one.span.end <= span.end]
            if inside:
                # A right step must not carry what stands undecided beside it in the claim.
                own, answer = Span(0, len(claim)), whole.open_answer
                unread = [own] if any(span.start < one.end <= span.end for one in whole.unread) else []
                has_answer = answer is not None and answer.is_marked and span.start <= answer.span.start < span.end
                open_answer = find_answer(claim, whole.prompt) if has_answer else None
                return _Work(claim, whole.prompt, [replace(one, span=own) for one in inside], unread, open_answer)
        work = self._with_sympy(_steps(claim, whole.prompt))
        if span and whole.open_answer and whole.open_answer.span.overlaps(span) and not work.decisions:
            work.open_answer = find_answer(claim, whole.prompt)
        return work

    def _solve(self, works: list[_Work], llm: LlmClient) -> None:
        waiting = [(work, answer) for work in works if (answer := work.open_answer) and answer.candidates]
        problems = [(work.prompt, work.text, answer) for work, answer in waiting]
        solved = solve(problems, llm, self._sandbox, self._programs) if problems else []
        for (work, _), decision in zip(waiting, solved, strict=True):
            work.decisions.append(decision)
            work.open_answer = None


def _read_by_llm(works: list[_Work], llm: LlmClient) -> None:
    passages = [(work, span) for work in works for span in unread_sentences(work.text, work.prompt, work.decisions)]
    for (work, _), decisions in zip(
        passages, extract([(work.text, span) for work, span in passages], llm), strict=True
    ):
        work.decisions += decisions


def _without_code(record: Record, *, is_math: bool) -> str:
    """Blanked, so that offsets hold. A solution may fence its formulas."""
    text = record.response
    if "```" not in text and "~~~" not in text:
        return text
    is_math = is_math or bool(read_question(record.prompt).expression or sets_a_problem(record.prompt))

    parts, position = [], 0
    for block in fenced_blocks(text):
        if not (is_math and block.language in _MATH_FENCES):
            parts += [text[position : block.outer.start], "\n" * len(block.outer.of(text))]
            position = block.outer.end
    return "".join(parts) + text[position:]


def _steps(text: str, prompt: str, question: Question | None = None) -> _Work:
    """Its arithmetic decided, and its algebra read. With no `question`, the text is no answer to the prompt."""
    steps = read_steps(text, prompt)
    work = _Work(text, prompt, steps.decisions, steps.unread)
    rest = blanked(text, [decision.span for decision in steps.decisions])
    final = _against_prompt(work, question) if question else None
    is_answered = question is None or (
        question.expression is not None and not (final and final.verdict is Verdict.UNVERIFIED)
    )
    work.solution = solution = read_solution(text, rest, prompt, is_answered=is_answered)
    if final and not (solution and solution.problem):
        work.decisions.append(final)
    formulas = solution.read() if solution else []
    if formulas:
        rest = blanked(text, formulas)
        work.unread = [span for span in work.unread if rest[span.end - 1] != "\0"]
    for decision in judge_implicit_steps(text, prompt, [one.span for one in steps.decisions] + work.unread + formulas):
        if decision.method is Method.NONE:
            work.unread.append(decision.span)
        else:
            work.decisions.append(decision)
    return work


def _against_prompt(work: _Work, question: Question) -> Decision | None:
    if question.expression is None or (answer := find_answer(work.text, work.prompt)) is None:
        return None
    decision = against_expression(answer, question.expression, work.text)
    # An unmarked last sentence may be an afterthought, when a step has already reached the value.
    reached = [step.details.get("value") for step in work.decisions if step.verdict is Verdict.SUPPORTED]
    return decision if answer.is_marked or decision.details.get("value", "") not in reached else None


@lru_cache(maxsize=64)  # a batch is read to be routed, and then to be checked
def _read(text: str, prompt: str, *, is_math: bool) -> _Work:
    """All that needs no SymPy and no LLM. The result is shared, and is copied before it is changed."""
    question = read_question(prompt)
    work = _steps(text, prompt, question)
    if question.expression or (work.solution and work.solution.problem):
        return work
    if (not question.is_word_problem and work.decisions) or (answer := find_answer(text, prompt)) is None:
        return work
    if question.is_word_problem and (is_math or _is_calculated(answer, work)):
        if slip := copying_error(answer, work.decisions, text, prompt):
            work.decisions.append(slip)
        else:
            work.open_answer = answer
    elif is_math and answer.candidates:
        work.bare_answer = answer.span
    return work


def _is_calculated(answer: Answer, work: _Work) -> bool:
    """With no category given, "What happened in 1918?" is no word problem, unless a calculation answers it."""
    if answer.candidates and len(re.findall(r"\d+", work.prompt)) > 1 and _ASKS_FOR_A_NUMBER.search(work.prompt):
        return True
    calculates = work.decisions or (work.solution and work.solution.claimed())
    return bool(calculates) and _ASKS_FOR_A_RESULT.search(work.prompt) is not None


def _claims(record: Record, plan: list[_Work]) -> list[Claim]:
    if record.claims is None:
        return [decision.claim(decision.span.of(record.response), decision.span) for decision in plan[0].finished()]
    claims = []
    for work in plan:
        decisions = work.finished() or [unchecked(Span(0, 0), "No calculation was found in this claim.")]
        worst = min(decisions, key=lambda decision: list(Verdict).index(decision.verdict))
        claims.append(worst.claim(work.text, locate(work.text, record.response)))
    return claims
