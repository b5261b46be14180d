"""From statements and their sources to claims: choose the quotes, ask the profile's judge, write up the ruling."""

from collections.abc import Sequence
from dataclasses import replace

from localfact.checks.base import Resources
from localfact.checks.prose.case import Background, Case, Ruling, Statement, undecided, unread, with_antecedents
from localfact.checks.prose.evidence import quotes as quoting
from localfact.checks.prose.evidence.selection import choose
from localfact.checks.prose.judges.entailment import NliJudge
from localfact.checks.prose.judges.llm import LlmJudge
from localfact.config import JudgeKind
from localfact.types import Category, Claim, Evidence, Method, Span, stance_of


def judge_against(
    resources: Resources, items: Sequence[tuple[str, Span | None, Evidence]], category: Category
) -> list[Claim]:
    """Judge each statement, given with its span, against one text that may well not cover it."""
    sources = [(Statement(text, span), quoting.from_evidence(evidence)) for text, span, evidence in items]
    chosen = choose(sources, resources.models)
    cases = [Case(one, best, False, Background(quotes)) for (one, quotes), best in zip(sources, chosen, strict=True)]
    return [to_claim(case.statement, one, category) for case, one in zip(cases, rule(resources, cases), strict=True)]


def rule(resources: Resources, cases: Sequence[Case]) -> list[Ruling]:
    heard = iter(_ask_judges(resources, [case for case in cases if case.quotes]))
    return [next(heard) if case.quotes else _nothing_found(resources, case) for case in cases]


def to_claim(statement: Statement, ruling: Ruling, category: Category) -> Claim:
    start, end = statement.span or (None, None)
    return Claim(
        text=statement.text,
        start=start,
        end=end,
        category=category,
        verdict=ruling.verdict,
        cause=ruling.cause,
        score=None if ruling.score is None else round(ruling.score, 4),
        calibrated=ruling.is_calibrated,
        method=ruling.method,
        reason=ruling.reason,
        correction=ruling.correction,
        evidence=evidence_of(ruling),
        details={"extracted_by": statement.extractor, **ruling.details},
    )


def evidence_of(ruling: Ruling) -> tuple[Evidence, ...]:
    """The deciding quotes, and after them what else was read, such as the sentences that their pronouns refer to."""
    stance = stance_of(ruling.verdict)
    deciding = [quote.evidence.model_copy(update={"stance": stance}) for quote in ruling.quotes]
    read = with_antecedents([*ruling.quotes, *ruling.also_read])
    return (*deciding, *(quote.evidence for quote in read if quote not in ruling.quotes))


def _ask_judges(resources: Resources, cases: Sequence[Case]) -> list[Ruling]:
    thresholds, kind = resources.profile.thresholds, resources.profile.judge
    nli = NliJudge(resources.models, thresholds)
    if resources.llm is None or kind is JudgeKind.NLI:
        return nli.judge(cases)
    llm = LlmJudge(resources.llm, thresholds)
    if kind is not JudgeKind.CASCADE:
        return llm.judge(cases)
    rulings = nli.judge(cases)
    doubtful = [number for number, ruling in enumerate(rulings) if ruling.certainty < thresholds.cascade]
    for number, ruling in zip(doubtful, llm.judge([cases[number] for number in doubtful]), strict=True):
        rulings[number] = replace(ruling, details={"nli_verdict": rulings[number].verdict.value, **ruling.details})
    return rulings


def _nothing_found(resources: Resources, case: Case) -> Ruling:
    if resources.llm is None and not resources.models.reads(case.statement.text):
        return unread()
    reason = "The context is empty." if case.is_closed else "No passage was found on the claim's subject."
    return undecided(case, Method.RETRIEVAL, reason)
