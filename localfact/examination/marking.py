"""Whether the LLM answers each question rightly. The questions go through the very stages that users' records do."""

import re
from collections.abc import Callable, Mapping, Sequence
from itertools import chain
from typing import Any

from localfact.checks.base import Resources
from localfact.checks.citations.extract.by_llm import extend_by_llm
from localfact.checks.code import CodeCheck
from localfact.checks.math import MathCheck
from localfact.checks.math.llm.extraction import extract
from localfact.checks.prose.case import Case, Source, Statement
from localfact.checks.prose.claims.llm import refine
from localfact.checks.prose.claims.statements import read_statements
from localfact.checks.prose.evidence.quotes import from_context
from localfact.checks.prose.judges.base import Opinion
from localfact.checks.prose.judges.llm import LlmJudge
from localfact.models.llm import LlmClient
from localfact.types import Category, Record, Role, Span, Verdict, overall_verdict

_Questions = Sequence[Mapping[str, Any]]
Marker = Callable[[Resources, _Questions], list[bool]]


def _judging(resources: Resources, questions: _Questions) -> list[bool]:
    """By its own opinions, which no guard mends."""
    cases = []
    for one in questions:
        statement, quotes = Statement(one["claim"], Span(0, 1)), from_context(one["context"])
        source = Source(quotes, is_closed=True, answer=("", [statement]))
        cases.append(Case(statement, tuple(quotes), source, is_trial=True))
    return [
        isinstance(opinion, Opinion)
        and (verdict := opinion.leaning(resources.profile.thresholds)) in one["verdicts"]
        and (verdict is Verdict.UNVERIFIED or bool(opinion.cited))
        for one, opinion in zip(questions, LlmJudge(resources).judge(cases), strict=True)
    ]


def _extracting(resources: Resources, questions: _Questions) -> list[bool]:
    """It must find one thing for each pattern in `finds`, and nothing else."""
    assert resources.llm
    marks = []
    for one in questions:
        found = _EXTRACTORS[one["kind"]](resources.llm, one["text"])
        matched = [[text for text in found if re.search(pattern, text)] for pattern in one["finds"]]
        marks.append(all(matched) and len(found) >= len(matched) and set(found) == set(chain(*matched)))
    return marks


def _claims(llm: LlmClient, text: str) -> list[str]:
    record = Record(response=text)
    [found] = refine(llm, [record], [read_statements(record)])
    return [*(one.text for one in found.statements if one.extractor == "llm"), *(note.code for note in found.notes)]


def _calculations(llm: LlmClient, text: str) -> list[str]:
    return [one.verdict.value for one in extract([(text, Span(0, len(text)))], llm)[0]]


def _citations(llm: LlmClient, text: str) -> list[str]:
    [found] = extend_by_llm(llm, [text], [[]])
    return [*(f"{one.title} {one.year}" for one in found.citations), *(message for _, message in found.failures)]


def _math(resources: Resources, questions: _Questions) -> list[bool]:
    records = [
        Record(category=Category.MATH, prompt=one["problem"], response=f"The answer is {one['answer']}.")
        for one in questions
    ]
    return [overall_verdict(found.claims) is Verdict.SUPPORTED for found in MathCheck(resources).check(records)]


def _code(resources: Resources, questions: _Questions) -> list[bool]:
    """Its inputs and solutions must bear a right function out, and expose a wrong one."""
    records = [
        Record(category=Category.CODE, prompt=one["task"], response=one[key])
        for one in questions
        for key in ("right", "wrong")
    ]
    verdicts = [overall_verdict(found.claims) for found in CodeCheck(resources).check(records)]
    return [pair == (Verdict.SUPPORTED, Verdict.REFUTED) for pair in zip(verdicts[::2], verdicts[1::2], strict=True)]


_EXTRACTORS = {"claims": _claims, "calculations": _calculations, "citations": _citations}
MARKERS: Mapping[Role, Marker] = {
    Role.JUDGING: _judging,
    Role.EXTRACTING: _extracting,
    Role.MATH: _math,
    Role.CODE: _code,
}
