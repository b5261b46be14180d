"""The `math` category: every calculation by rule, then with an LLM what the rules could not reach."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from localfact.checks.base import Findings, Resources, locate
from localfact.checks.math.arithmetic.answer import Answer, against_equation, against_expression, find_answer
from localfact.checks.math.arithmetic.copying import miscopied
from localfact.checks.math.arithmetic.leftovers import judge_leftovers
from localfact.checks.math.arithmetic.question import Question, read_question
from localfact.checks.math.arithmetic.steps import read_steps
from localfact.checks.math.llm.extraction import extract, unread_sentences
from localfact.checks.math.llm.programs import solve
from localfact.checks.math.rulings import Ruling, blanked, unchecked, unchecked_answer
from localfact.models.llm import LlmClient
from localfact.sandbox import Sandbox
from localfact.text.sentences import split_sentences
from localfact.text.words import content_words, find_names
from localfact.types import Category, Claim, Method, Record, Span, Verdict

_FENCE = re.compile(r"^[ \t]*(`{3,}|~{3,})[ \t]*([^\s`]*)[^\n`]*\n.*?(?:^[ \t]*\1|\Z)", re.DOTALL | re.MULTILINE)
_MATH_FENCES = ("", "math", "latex", "tex", "text", "txt", "plaintext", "markdown")
_ASKS_FOR_A_NUMBER = re.compile(r"how (?:many|much|long|far|old|fast)|what|calculate|find|сколько|найди|多少|几", re.I)
_ASKS_FOR_A_RESULT = re.compile(
    r"\d|[=^\\]|how (?:many|much|long|far|fast)|calculat|comput|solve|prove|deriv|differentiat|integra|сколько|多少",
    re.I,
)
_OPENS_A_STEP = re.compile(r"(?:First|Second|Third|Next|Finally|Step|Total|Answer|Let|\w+ing|\w+ly)\b")
_UNREAD = "This looks like a calculation, but it could not be read."
_NO_CALCULATION = "No calculation was found for this number, and the prompt sets no problem."
_NEEDS_LLM = "Right arithmetic can still answer the wrong question; to solve the problem independently, give --llm."


@dataclass(slots=True)
class _Work:
    """A response, or one supplied claim."""

    text: str
    prompt: str
    rulings: list[Ruling] = field(default_factory=list)
    unread: list[Span] = field(default_factory=list)
    open_answer: Answer | None = None  # of a word problem
    bare_answer: Span | None = None  # a number that follows from nothing that we could read

    def finished(self) -> list[Ruling]:
        rest = blanked(self.text, [ruling.span for ruling in self.rulings if ruling.method is Method.LLM])
        unread = [span for span in self.unread if "\0" not in span.of(rest)]
        rulings = self.rulings + [unchecked(span, _UNREAD) for span in unread]
        if self.bare_answer is not None and not rulings:
            rulings.append(unchecked_answer(self.bare_answer, _NO_CALCULATION))
        if self.open_answer is not None:
            reason = (
                _NEEDS_LLM if self.open_answer.candidates else "The final answer is no number that can be compared."
            )
            rulings.append(unchecked_answer(self.open_answer.span, reason))
        return sorted(rulings, key=lambda ruling: ruling.span.end)


class MathCheck:
    def __init__(self, resources: Resources) -> None:
        self._llm = resources.llm
        self._programs = resources.profile.math.programs
        self._sandbox = Sandbox(resources.profile.sandbox)

    def detect(self, record: Record) -> list[Span]:
        work = _by_rule(_without_code(record.response, is_math=False), record.prompt, is_math=False)
        merged: list[Span] = []
        spans = [ruling.span for ruling in work.rulings]
        for span in sorted(spans + (_working(record) if spans and work.open_answer else [])):
            if merged and span.start <= merged[-1].end:
                merged[-1] = Span(merged[-1].start, max(span.end, merged[-1].end))
            else:
                merged.append(span)
        return merged

    def check(self, records: Sequence[Record]) -> list[Findings]:
        plans = [_plan(record) for record in records]
        if self._llm is not None:
            self._with_llm([work for plan in plans for work in plan], self._llm)
        return [Findings(_claims(record, plan)) for record, plan in zip(records, plans, strict=True)]

    def _with_llm(self, works: list[_Work], llm: LlmClient) -> None:
        passages = [(work, span) for work in works for span in unread_sentences(work.text, work.rulings)]
        for (work, _), rulings in zip(
            passages, extract([(work.text, span) for work, span in passages], llm), strict=True
        ):
            work.rulings += rulings
        waiting = [(work, answer) for work in works if (answer := work.open_answer) and answer.candidates]
        problems = [(work.prompt, work.text, answer) for work, answer in waiting]
        solved = solve(problems, llm, self._sandbox, self._programs) if problems else []
        for (work, _), ruling in zip(waiting, solved, strict=True):
            work.rulings.append(ruling)
            work.open_answer = None


def _working(record: Record) -> list[Span]:
    """The sentences of a word problem's solution that bring in no name of their own, and so no fact to look up."""
    known, text = content_words(record.prompt).keys(), record.response
    return [
        sentence
        for sentence in split_sentences(text)
        if all(
            content_words(name.of(sentence.of(text))).keys() <= known
            for name in find_names(sentence.of(text))
            if not _OPENS_A_STEP.match(sentence.of(text), name.start)
        )
    ]


def _without_code(text: str, *, is_math: bool) -> str:
    """Blanked, so that offsets hold. A solution may fence its formulas."""

    def blank(fence: re.Match[str]) -> str:
        return fence[0] if is_math and fence[2].lower() in _MATH_FENCES else "\n" * len(fence[0])

    return _FENCE.sub(blank, text) if "```" in text or "~~~" in text else text


def _by_rule(text: str, prompt: str, *, is_math: bool) -> _Work:
    question = read_question(prompt)
    steps = read_steps(text, prompt, question.equation)
    work = _Work(text, prompt, steps.rulings, steps.unread)
    read = [ruling.span for ruling in steps.rulings] + steps.unread
    leftovers = list(judge_leftovers(text, prompt, read))
    work.rulings += [ruling for ruling in leftovers if ruling.method is not Method.NONE]
    work.unread += [ruling.span for ruling in leftovers if ruling.method is Method.NONE]
    unknown = question.equation.unknown if question.equation else None
    if (question == Question() and work.rulings) or (answer := find_answer(text, prompt, unknown)) is None:
        return work
    if question.expression is not None:
        ruling = against_expression(answer, question.expression, text)
        # An unmarked last sentence may be an afterthought, when a step has already reached the value.
        reached = [step.details.get("value") for step in work.rulings if step.verdict is Verdict.SUPPORTED]
        if answer.is_marked or ruling.details.get("value", "") not in reached:
            work.rulings.append(ruling)
    elif question.equation is not None:
        ruling = against_equation(answer, question.equation, text)
        last = work.rulings[-1] if work.rulings else None
        if not (last and last.method is ruling.method and last.verdict is ruling.verdict and not answer.is_marked):
            work.rulings.append(ruling)
    elif question.is_word_problem and (is_math or _is_calculated(answer, work)):
        if slip := miscopied(answer, work.rulings, text, prompt):
            work.rulings.append(slip)
        else:
            work.open_answer = answer
    elif is_math and answer.candidates:
        work.bare_answer = answer.span
    return work


def _is_calculated(answer: Answer, work: _Work) -> bool:
    """With no category given, "What happened in 1918?" is no word problem, unless a calculation answers it."""
    if answer.candidates and len(re.findall(r"\d+", work.prompt)) > 1 and _ASKS_FOR_A_NUMBER.search(work.prompt):
        return True
    return bool(work.rulings) and _ASKS_FOR_A_RESULT.search(work.prompt) is not None


def _plan(record: Record) -> list[_Work]:
    is_math = record.category is Category.MATH
    if record.claims is None:
        return [_by_rule(_without_code(record.response, is_math=is_math), record.prompt, is_math=is_math)]
    whole = _by_rule(record.response, record.prompt, is_math=is_math)
    return [_supplied(claim, whole) for claim in record.claims]


def _supplied(claim: str, whole: _Work) -> _Work:
    """A claim that stands in the response is read there, with the variables and equations before it."""
    if span := locate(claim, whole.text):
        inside = [one for one in whole.rulings if span.start <= one.span.start and one.span.end <= span.end]
        if inside:
            # A right step must not carry what stands undecided beside it in the claim.
            own, answer = Span(0, len(claim)), whole.open_answer
            unread = [own] if any(span.start < one.end <= span.end for one in whole.unread) else []
            has_answer = answer is not None and answer.is_marked and span.start <= answer.span.start < span.end
            open_answer = find_answer(claim, whole.prompt) if has_answer else None
            return _Work(claim, whole.prompt, [replace(one, span=own) for one in inside], unread, open_answer)
    steps = read_steps(claim, whole.prompt)
    work = _Work(claim, whole.prompt, steps.rulings, steps.unread)
    if span and whole.open_answer and whole.open_answer.span.overlaps(span) and not work.rulings:
        work.open_answer = find_answer(claim, whole.prompt)
    return work


def _claims(record: Record, plan: list[_Work]) -> list[Claim]:
    if record.claims is None:
        return [ruling.claim(ruling.span.of(record.response), ruling.span) for ruling in plan[0].finished()]
    claims = []
    for work in plan:
        rulings = work.finished() or [unchecked(Span(0, 0), "No calculation was found in this claim.")]
        worst = min(rulings, key=lambda ruling: list(Verdict).index(ruling.verdict))
        claims.append(worst.claim(work.text, locate(work.text, record.response)))
    return claims
