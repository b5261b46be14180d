"""The claim with the source's own numbers, dates or names swapped in, as cases to put to the judge again.

A claim that holds only once a value is swapped is wrong in just that value. That finds what differs, gives the
correction, and tells a wrong value from one that belongs to another fact.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from localfact.checks.prose.case import Case, Quote, Working, mentions, premise
from localfact.checks.prose.guards.values import other_date, unconfirmed_values
from localfact.checks.prose.judges.base import Opinion
from localfact.text.dates import Date
from localfact.text.quantities import Quantity
from localfact.text.values import Value, compare, find_values, with_hedge
from localfact.text.words import content_words, find_names, proper_names
from localfact.types import Span

_NEARBY_CHARACTERS = 60
_MOST_TRIES = 3
_LEAST_SHARED_WORDS = 0.5
_SURE_OF_A_NAME = 0.92  # a page has many names, and a judge lets "He died in Nebuchadnezzar II" pass at less


@dataclass(frozen=True)
class Swap:
    span: Span  # in the claim
    replacement: str
    quote: Quote
    fit: float  # 1 or more when the same word stands beside both


@dataclass(frozen=True)
class Correction:
    case: Case
    difference: str | None = None  # in a sentence
    wrong: str | None = None  # the words that were swapped out
    is_of_values: bool = False
    is_whole: bool = True  # or it is of one clause, and says nothing of the others
    least_score: float = 0.0  # to be shown


def corrections(case: Case, opinion: Opinion) -> list[Correction]:
    """The likeliest first. A value that the source does hold, or a name, is swapped only under a contradiction."""
    if wrong := [one for one in case.workings if one.holds is False]:
        return _by_workings(case, wrong)
    claim, is_opposed = case.statement.text, opinion.contradicted >= 0.5
    own = [Correction(_reworded(case, offered))] if (offered := opinion.correction) and offered != claim else []
    if opinion.shown and opinion.holds < 0.5:
        return own  # a judge that read everything has said what differs, or that nothing does
    if (case.source.is_searched and opinion.sees_contradictions and not is_opposed) or other_date(case, opinion):
        return own  # on a page, another value may be of another occasion: a second prize, flood or census
    source = premise(opinion.read)
    absent = {one.value.span for one in unconfirmed_values(_without_repeated_bounds(claim, source), source)}
    swaps = sorted(_value_swaps(claim, opinion.read), key=lambda found: -found[1].fit)
    swaps = [(span, swap) for span, swap in swaps if span in absent or (is_opposed and not absent)]
    swaps = [(span, swap) for span, swap in swaps if all(one.span != span for one in case.workings)]
    together: dict[Span, Swap] = {}
    for span, swap in swaps if len(absent) > 1 else ():
        if all(swap.replacement != taken.replacement for taken in together.values()):
            together.setdefault(span, swap)
    choices = [list(together.values())] if together else [[swap] for _, swap in swaps]
    found = [_swapped(case, choice, [*opinion.cited, *(one.quote for one in choice)]) for choice in choices]
    found = [replace(one, is_of_values=True) for one in found if is_opposed or _shares_words(one.case)]
    if is_opposed and not absent:
        names = sorted(_name_swaps(case, opinion), key=lambda swap: -swap.fit)[: _MOST_TRIES - 1]
        least = _SURE_OF_A_NAME * case.source.is_searched
        found[:0] = [replace(_swapped(case, [one], [*opinion.cited, one.quote]), least_score=least) for one in names]
    found = list({one.case.statement.text: one for one in own + found}.values())[:_MOST_TRIES]
    if clause := case.clause_with(opinion.doubtful):
        of_clause = corrections(clause, replace(opinion, read=clause.quotes, cited=clause.quotes, correction=None))
        found += [replace(one, is_whole=False) for one in of_clause]
    return found


def _by_workings(case: Case, wrong: Sequence[Working]) -> list[Correction]:
    text, spans = case.statement.text, sorted(one.span for one in wrong)
    if any(one.replacement is None for one in wrong) or any(a.overlaps(b) for a, b in pairwise(spans)):
        return []
    for one in sorted(wrong, key=lambda one: one.span, reverse=True):
        text = f"{text[: one.span.start]}{one.replacement}{text[one.span.end :]}"
    return [Correction(_reworded(case, text), " ".join(one.reason for one in wrong), is_of_values=True)]


def rival(case: Case) -> tuple[Case, Correction] | None:
    """Where two sentences give two values, and no word of the claim tells them apart: the claim by each."""
    claim, quotes = case.statement.text, [quote for quote in (*case.quotes, *case.further) if quote.is_prose]
    words = {word for word in content_words(case.statement.with_lead) if not word.isdigit()}
    own = next((quote for quote in quotes[:2] if not unconfirmed_values(claim, quote.reading)), None)
    claim = _without_repeated_bounds(claim, own.reading) if own else claim
    others = [
        quote
        for quote in quotes
        if own and quote.title in ("", own.title)
        if words & own.stems <= quote.stems and unconfirmed_values(claim, quote.reading)
    ]
    # One page that gives two dates tells of two occasions, such as a prize won twice, and the claim says which.
    dates = {one.span for one in find_values(claim) if isinstance(one, Date) and case.source.is_searched}
    swaps = [swap for span, swap in _value_swaps(claim, others) if not (span in dates and _is_on_page(swap, own))]
    best = max(swaps, key=lambda swap: swap.fit, default=None)
    if not (own and best and best.fit > 0):
        return None
    alone = case.confined_to(own)
    return alone, _swapped(alone, [best], [best.quote])


def _is_on_page(swap: Swap, quote: Quote | None) -> bool:
    return bool(quote and quote.evidence.title and quote.evidence.title == swap.quote.evidence.title)


def _without_repeated_bounds(claim: str, source: str) -> str:
    """ "Within 45 days" repeats a source's "45 days", so it is compared as that. Every word keeps its place."""
    stated = {(one.value, one.unit) for one in find_values(source, claim) if isinstance(one, Quantity)}
    for one in find_values(claim, source):
        if isinstance(one, Quantity) and one.hedge not in (None, "about") and (one.value, one.unit) in stated:
            claim = claim[: with_hedge(one, claim).start].ljust(one.span.start) + claim[one.span.start :]
    return claim


def _swapped(case: Case, swaps: Sequence[Swap], quotes: Sequence[Quote]) -> Correction:
    claim = text = case.statement.text
    swaps = sorted(swaps, key=lambda swap: swap.span)
    for swap in reversed(swaps):
        text = text[: swap.span.start] + swap.replacement + text[swap.span.end :]
    said, stated = " and ".join(one.span.of(claim) for one in swaps), " and ".join(one.replacement for one in swaps)
    shown = tuple(dict.fromkeys([*(swap.quote for swap in swaps), *quotes]))
    mended = replace(_reworded(case, text), quotes=shown, further=(), is_rough=False)
    return Correction(
        mended,
        f"The claim says {said}; the source says {stated}.",
        Span(swaps[0].span.start, swaps[-1].span.end).of(claim),
    )


def _reworded(case: Case, text: str) -> Case:
    return replace(case, statement=replace(case.statement, text=text), workings=(), clauses=(), is_trial=True)


def _shares_words(case: Case) -> bool:
    """Whether the quotes have enough of the claim's words to be worth the judge's time."""
    words = content_words(case.statement.with_lead).keys()
    return len(words & content_words(premise(case.quotes)).keys()) >= _LEAST_SHARED_WORDS * len(words)


def _value_swaps(claim: str, quotes: Sequence[Quote]) -> Iterator[tuple[Span, Swap]]:
    for quote in quotes:
        source = quote.reading
        for one in compare(claim, source):
            for other in one.rivals if not _is_label(one.value, claim) else ():
                span, replacement = _replacement(one.value, claim, other, source)
                same_unit = isinstance(other, Quantity) and other.unit == getattr(one.value, "unit", None)
                fit = _shared_words(one.value.span, claim, other.span, source) + same_unit / 20
                yield one.value.span, Swap(span, replacement, quote, fit - _is_label(other, source))


def _name_swaps(case: Case, opinion: Opinion) -> Iterator[Swap]:
    claim, said = case.statement.text, content_words(case.statement.with_lead).keys()
    names = find_names(claim) if case.statement.lead else proper_names(claim)
    for name in (span for span in names if not mentions(span.of(claim), opinion.cited)):
        for quote in opinion.cited:
            for other in proper_names(quote.reading):
                if not content_words(other.of(quote.reading)).keys() & said:
                    yield Swap(name, other.of(quote.reading), quote, _shared_words(name, claim, other, quote.reading))


def _is_label(value: Value, text: str) -> bool:
    """The 7 of "Pier 7" says which pier; another number there is another pier, not a contradiction."""
    return any(name.overlaps(value.span) and name.start < value.span.start for name in find_names(text))


def _replacement(value: Value, claim: str, other: Value, source: str) -> tuple[Span, str]:
    if isinstance(value, Date) and isinstance(other, Date):
        is_year = other.years and other.years[0] == other.years[1] > 0 and value.span.of(claim).isdigit()
        return value.span, str(other.years[0]) if is_year and other.years else other.span.of(source)
    # A bound that the source's value meets can stay, and "within" cannot go.
    is_kept = getattr(value, "hedge", None) in ("at most", "at least") and not getattr(other, "hedge", None)
    return value.span if is_kept else with_hedge(value, claim), with_hedge(other, source).of(source)


def _shared_words(claimed: Span, claim: str, stated: Span, source: str) -> float:
    """1 when the word beside the claim's value stands near the source's too, and a little more for each other word."""
    before, after = _nearby(claimed, claim)
    source_before, source_after = _nearby(stated, source)
    # What a count counts follows it; what a date dates comes before it, unless it opens the sentence.
    follows = claim[claimed.end :].split(maxsplit=1)[:1]
    is_counted = bool(after and follows and after[0] in content_words(follows[0]))
    beside = after[:1] if is_counted or not before else before[-1:]
    near = {*source_before[-3:], *source_after[:2]}
    return bool(near.intersection(beside)) + 0.1 * len({*before, *after} & {*source_before, *source_after})


def _nearby(span: Span, text: str) -> tuple[list[str], list[str]]:
    sides = text[max(0, span.start - _NEARBY_CHARACTERS) : span.start], text[span.end : span.end + _NEARBY_CHARACTERS]
    before, after = ([word for word in content_words(side) if not word.isdigit()] for side in sides)
    return before, after
