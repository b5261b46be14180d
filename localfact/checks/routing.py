"""Which checks a record gets, and which part of it each one sees."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import accumulate

from localfact.checks.base import Check, Resources, locate
from localfact.checks.citations import CitationCheck
from localfact.checks.code import CodeCheck
from localfact.checks.consistency import ConsistencyCheck
from localfact.checks.math import MathCheck
from localfact.checks.prose import GroundedCheck, KbqaCheck
from localfact.text.sentences import split_sentences
from localfact.text.verbs import looks_finite
from localfact.text.words import content_words, find_names
from localfact.types import Category, Cause, Claim, Record, Span, Verdict

CHECKS: Mapping[Category, Callable[[Resources], Check]] = {
    Category.KBQA: KbqaCheck,
    Category.GROUNDED: GroundedCheck,
    Category.CODE: CodeCheck,
    Category.MATH: MathCheck,
    Category.SCIENTIFIC: CitationCheck,
    Category.CONSISTENCY: ConsistencyCheck,
}
# In this order each takes its parts of an answer with no category; `kbqa` gets what is left.
_BY_CONTENT = (Category.CODE, Category.SCIENTIFIC, Category.MATH)
_PROSE = (Category.KBQA, Category.GROUNDED)
_FEWEST_WORDS_OF_PROSE = 4
_CLAUSE_END = re.compile(r"[,;:] |[()]| (?:and|so|but) ")
_CALL = re.compile(r"\w\([^()\n]*[()]")


class _Region:
    """Spans that can be asked about in logarithmic time, since a long answer has thousands."""

    def __init__(self, spans: Iterable[Span]) -> None:
        ordered = sorted(spans)
        self._starts = [span.start for span in ordered]
        self._furthest = list(accumulate((span.end for span in ordered), max))

    def overlaps(self, span: Span) -> bool:
        before = bisect_left(self._starts, span.end)
        return before > 0 and self._furthest[before - 1] > span.start


def route(record: Record, checks: Mapping[Category, Check]) -> dict[Category, Record]:
    """Each check gets the record with earlier checks' parts blanked out, so that offsets hold.

    `grounded` gets the whole record, and `kbqa` loses only the sentences that say little else.
    """
    named = category_by_fields(record)
    has_context = named is Category.GROUNDED
    if named and (named is record.category or not has_context):
        return {named: record}
    if record.claims is not None:
        return {Category.GROUNDED: record} if has_context else _by_claim(record, checks)
    parts: dict[Category, Record] = {}
    # A question about a context is no word problem, however many numbers it has.
    rest, taken = record.model_copy(update={"prompt": ""}) if has_context else record, list[Span]()
    for category in _BY_CONTENT:
        if spans := checks[category].detect(rest):
            parts[category] = rest
            rest, taken = _blanked(rest, spans), taken + spans
    if has_context:  # which may bear on any part
        return {**parts, Category.GROUNDED: record}
    if not parts:
        return {Category.KBQA: record}
    if Category.SCIENTIFIC in parts and isinstance(citations := checks[Category.SCIENTIFIC], CitationCheck):
        # Another source must not vouch for what the cited paper does not say.
        spans = citations.judged_by_abstracts(parts[Category.SCIENTIFIC])
        rest, taken = _blanked(rest, spans), taken + spans
    prose = _blanked(record, _used_up(record.response, rest.response, taken))
    return {**parts, Category.KBQA: prose} if checks[Category.KBQA].detect(prose) else parts


def merge(record: Record, claims: Sequence[Claim]) -> list[Claim]:
    """The claims of several checks in order, less those that are undecided where another check has a claim."""
    if record.claims is not None:
        by_text = {claim.text: claim for claim in claims}
        return [by_text[text] for text in record.claims]
    grounded = [claim for claim in claims if claim.category is Category.GROUNDED]
    settled = _Region(_span(claim) for claim in grounded if claim.cause is not Cause.NOT_CHECKED)
    claims = [
        claim
        for claim in claims
        if claim.category in _PROSE or claim.cause is not Cause.NOT_CHECKED or not settled.overlaps(_span(claim))
    ]
    taken = [_span(claim) for claim in claims if claim.category not in _PROSE]
    covered = _Region(_used_up(record.response, _blank(record.response, taken), taken))

    def is_repeat(claim: Claim) -> bool:
        return claim.category in _PROSE and claim.verdict is Verdict.UNVERIFIED and covered.overlaps(_span(claim))

    return sorted((claim for claim in claims if not is_repeat(claim)), key=_span)


def _span(claim: Claim) -> Span:
    return Span(claim.start or 0, claim.end or 0)


def category_by_fields(record: Record) -> Category | None:
    if record.category not in (None, Category.MIXED):
        return record.category
    if record.tests or record.entry_point not in (None, "", "null"):
        return Category.CODE
    if record.context not in (None, ""):
        return Category.GROUNDED
    return Category.CONSISTENCY if record.samples else None


def _by_claim(record: Record, checks: Mapping[Category, Check]) -> dict[Category, Record]:
    """A supplied claim goes to the check whose part of the response it lies in, or else by its own content."""
    parts = {category: checks[category].detect(record) for category in _BY_CONTENT}
    regions = {category: _Region(spans) for category, spans in parts.items()}
    claims: dict[Category, list[str]] = {}
    for text in record.claims or ():
        span, alone = locate(text, record.response), Record(response=text)
        fitting = (
            category
            for category, region in regions.items()
            if (span and region.overlaps(span)) or checks[category].detect(alone)
        )
        is_about_code = parts[Category.CODE] and _CALL.search(text)
        claims.setdefault(Category.CODE if is_about_code else next(fitting, Category.KBQA), []).append(text)
    routed = {category: record.model_copy(update={"claims": tuple(own)}) for category, own in claims.items()}
    return routed or {Category.KBQA: record}


def _used_up(response: str, rest: str, taken: Sequence[Span]) -> list[Span]:
    """The sentences that say little beyond their calculation, citation or code."""
    region = _Region(taken)
    return [
        sentence
        for sentence in split_sentences(response)
        if region.overlaps(sentence) and not _states_something(sentence.of(rest))
    ]


def _states_something(text: str) -> bool:
    """A short clause counts if it says something of a name: "Einstein was born in 1879, so ..."."""
    return len(content_words(text)) >= _FEWEST_WORDS_OF_PROSE or any(
        len(content_words(clause)) > 1 and any(map(looks_finite, clause.split())) and _has_subject(clause)
        for clause in _CLAUSE_END.split(text)
        if "    " not in clause  # else the blanked part is what it speaks of
    )


def _has_subject(clause: str) -> bool:
    """The first word is capitalised anyway, so it needs a second name or a number beside it."""
    names = find_names(clause)
    return len(names) > 1 or (bool(names) and any(map(str.isdigit, clause)))


def _blanked(record: Record, spans: Sequence[Span]) -> Record:
    return record.model_copy(update={"response": _blank(record.response, spans)})


def _blank(text: str, spans: Sequence[Span]) -> str:
    pieces, position = [], 0
    for span in sorted(spans):
        start, end = max(span.start, position), max(span.end, position)
        pieces += [text[position:start], re.sub(r"[^\n]", " ", text[start:end])]
        position = end
    return "".join([*pieces, text[position:]])
