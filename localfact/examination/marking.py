"""Whether the LLM answers each question rightly. The questions go through the very stages that users' records do."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from localfact.checks.base import Resources
from localfact.checks.code import CodeCheck
from localfact.checks.math import MathCheck
from localfact.types import Category, Record, Role, Verdict, overall_verdict

_Questions = Sequence[Mapping[str, Any]]
Marker = Callable[[Resources, _Questions], list[bool]]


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


MARKERS: Mapping[Role, Marker] = {Role.MATH: _math, Role.CODE: _code}
