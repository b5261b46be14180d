"""Which checks a record gets, and which part of it each one sees."""

from collections.abc import Callable, Mapping, Sequence

from localfact.checks.base import Check, Resources
from localfact.checks.citations import CitationCheck
from localfact.checks.code import CodeCheck
from localfact.checks.consistency import ConsistencyCheck
from localfact.checks.math import MathCheck
from localfact.checks.prose import GroundedCheck, KbqaCheck
from localfact.text.sentences import split_sentences
from localfact.text.words import content_words
from localfact.types import Category, Claim, Record, Span, Verdict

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
_FEWEST_WORDS_OF_PROSE = 4


def route(record: Record, checks: Mapping[Category, Check]) -> dict[Category, Record]:
    """Each check gets the record with the other checks' parts blanked out, so that offsets hold."""
    if named := category_by_fields(record):
        return {named: record}
    parts: dict[Category, Record] = {}
    rest, taken = record, list[Span]()
    for category in _BY_CONTENT:
        if spans := checks[category].detect(rest):
            parts[category] = rest
            rest, taken = _blanked(rest, spans), taken + spans
    if not parts:
        return {Category.KBQA: record}
    if record.claims is not None:
        return {next(iter(parts)): record}
    prose = _blanked(record, _used_up(record.response, rest.response, taken))
    return {**parts, Category.KBQA: prose} if checks[Category.KBQA].detect(prose) else parts


def merge(response: str, claims: Sequence[Claim]) -> list[Claim]:
    """The claims of several checks in reading order, less undecided prose that other checks' claims cover."""
    taken = [_span(claim) for claim in claims if claim.category is not Category.KBQA]
    covered = _used_up(response, _blank(response, taken), taken)
    repeats = [
        claim
        for claim in claims
        if (claim.category, claim.verdict) == (Category.KBQA, Verdict.UNVERIFIED)
        and any(_span(claim).overlaps(sentence) for sentence in covered)
    ]
    return sorted((claim for claim in claims if claim not in repeats), key=_span)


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


def _used_up(response: str, rest: str, taken: Sequence[Span]) -> list[Span]:
    """The sentences that say little beyond their calculation, citation or code."""
    return [
        sentence
        for sentence in split_sentences(response)
        if any(sentence.overlaps(span) for span in taken)
        and len(content_words(sentence.of(rest))) < _FEWEST_WORDS_OF_PROSE
    ]


def _blanked(record: Record, spans: Sequence[Span]) -> Record:
    return record.model_copy(update={"response": _blank(record.response, spans)})


def _blank(text: str, spans: Sequence[Span]) -> str:
    characters = list(text)
    for start, end in spans:
        characters[start:end] = ["\n" if one == "\n" else " " for one in characters[start:end]]
    return "".join(characters)
