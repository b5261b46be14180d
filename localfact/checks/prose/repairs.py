"""Rewriting a claim with the source's own numbers, dates and names.

A claim that the source entails only once a value is swapped is wrong in just that value. That finds what differs,
gives the correction, and tells a wrong value from a value that belongs to some other fact.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from localfact.checks.prose.case import Quote, premise
from localfact.checks.prose.guards.subject import mentions, names_in
from localfact.text.dates import Date
from localfact.text.quantities import COUNT, ORDINAL, Quantity
from localfact.text.values import Comparison, Value, compare, with_hedge
from localfact.text.words import content_words, find_names
from localfact.types import Span

_NEARBY_CHARACTERS = 60
_ALTERNATIVES = 2
_LARGEST_TALLY = 10
_SCALES = ("5", "five", "5.0")
_POINTER = re.compile(r"(?i)\b(?:passages?|steps?|excerpts?) (?:\d\d?(?:, ?| and |, and | to |-))*\Z")
_WHOLE_WEEK = re.compile(r"(?i)(?:seven|7) days (?:a|per) week")


@dataclass(frozen=True)
class Swap:
    span: Span  # in the claim
    replacement: str


@dataclass(frozen=True)
class Repair:
    quotes: tuple[Quote, ...]
    swaps: tuple[Swap, ...]
    hypothesis: str  # the repaired claim, as the entailment model should read it
    is_exact: bool  # the swapped values are nowhere in the quotes
    fit: float  # 1 or more when the same words stand beside both values

    def correction(self, claim: str) -> str:
        return _apply(claim, self.swaps)

    def difference(self, claim: str) -> str:
        claimed = " and ".join(swap.span.of(claim) for swap in self.swaps)
        return f"The claim says {claimed}; the source says {' and '.join(swap.replacement for swap in self.swaps)}."


def respelled(claim: str, source: str, swaps: Sequence[Swap] = ()) -> str:
    """Write equal values as the source does: the model cannot tell that 0.4 km is 400 metres."""
    respellings = [
        Swap(with_hedge(one.value, claim), with_hedge(one.match, source).of(source))
        for one in compare(claim, source)
        if one.match and _needs_respelling(one.value, one.match, claim)
    ]
    return _apply(claim, [*swaps, *(one for one in respellings if not any(one.span.overlaps(s.span) for s in swaps))])


def unconfirmed_values(claim: str, source: str) -> list[Comparison]:
    """The claim's values that the source lacks. A small number in words may be a tally of what the source lists."""
    return [
        one
        for one in compare(claim, source)
        if not one.match and (one.rivals or not _is_tally(one.value, claim)) and not _states_nothing(one, claim, source)
    ]


def has_stray_value(claim: str, source: str) -> bool:
    """Whether the source has one of the claim's values, but not beside the word that the claim has it with."""
    return any(
        _shared_words(one.value.span, claim, one.match.span, source) < 1 for one in compare(claim, source) if one.match
    )


def value_repairs(claim: str, quotes: Sequence[Quote]) -> list[Repair]:
    source = premise(quotes)
    comparisons = [one for one in compare(claim, source) if one.rivals and not _is_label(one.value, claim)]
    ranked = {one: sorted(one.rivals, key=lambda rival: -_fit(one.value, claim, rival, source)) for one in comparisons}
    missing = [one for one in comparisons if not one.match]
    choices = [[(one.value, rival)] for one in missing or comparisons for rival in ranked[one][:_ALTERNATIVES]]
    if len(missing) > 1:
        together: list[tuple[Value, Value]] = []
        for one in missing:
            unused = [rival for rival in ranked[one] if all(rival != taken for _, taken in together)]
            together += [(one.value, rival) for rival in unused[:1]]
        choices.insert(0, together)
    repairs = []
    for choice in choices:
        swaps = tuple(_swap(value, claim, rival, source) for value, rival in choice)
        fit = min(_fit(value, claim, rival, source) for value, rival in choice)
        repairs.append(Repair(tuple(quotes), swaps, respelled(claim, source, swaps), bool(missing), fit))
    return repairs


def name_repairs(claim: str, quotes: Sequence[Quote]) -> list[Repair]:
    source, claimed = premise(quotes), content_words(claim).keys()
    spare = [span for span in find_names(source) if not content_words(span.of(source)).keys() & claimed]
    repairs = [
        Repair(tuple(quotes), swaps, respelled(claim, source, swaps), False, _shared_words(name, claim, rival, source))
        for name in absent_names(claim, quotes)
        for rival in spare
        for swaps in [(Swap(name, rival.of(source)),)]
    ]
    return sorted(repairs, key=lambda repair: -repair.fit)


def absent_names(claim: str, quotes: Sequence[Quote]) -> list[Span]:
    return [span for span in names_in(claim) if not mentions(span.of(claim), quotes)]


def _needs_respelling(claimed: Value, stated: Value, claim: str) -> bool:
    if isinstance(claimed, Quantity) and isinstance(stated, Quantity):
        return claimed.unit.dimension == stated.unit.dimension
    return (
        isinstance(claimed, Date)
        and isinstance(stated, Date)
        and not claimed.span.of(claim).isdigit()
        and ((claimed.years, claimed.month, claimed.day) == (stated.years, stated.month, stated.day))
    )


def _is_tally(value: Value, claim: str) -> bool:
    is_count = isinstance(value, Quantity) and value.unit in (COUNT, ORDINAL) and value.value <= _LARGEST_TALLY
    return is_count and value.span.of(claim).isalpha()


def _states_nothing(comparison: Comparison, claim: str, source: str) -> bool:
    """A pointer ("passage 2"), an idiom ("seven days a week"), or a rating's scale that the source leaves unsaid."""
    start, end = comparison.value.span
    before = claim[max(0, start - _NEARBY_CHARACTERS) : start]
    is_scale = before.endswith(" out of ") and claim[start:end] in _SCALES and " out of " not in source
    return bool(is_scale or _POINTER.search(before) or _WHOLE_WEEK.match(claim, start))


def _is_label(value: Value, text: str) -> bool:
    """The 7 of "Pier 7" says which pier; another number there is another pier, not a contradiction."""
    return any(name.overlaps(value.span) and name.start < value.span.start for name in find_names(text))


def _swap(value: Value, claim: str, rival: Value, source: str) -> Swap:
    if isinstance(value, Date) and isinstance(rival, Date):
        is_year = rival.years and rival.years[0] == rival.years[1] > 0 and value.span.of(claim).isdigit()
        return Swap(value.span, str(rival.years[0]) if is_year and rival.years else rival.span.of(source))
    return Swap(with_hedge(value, claim), with_hedge(rival, source).of(source))


def _fit(value: Value, claim: str, rival: Value, source: str) -> float:
    same_unit = isinstance(value, Quantity) and isinstance(rival, Quantity) and value.unit == rival.unit
    return _shared_words(value.span, claim, rival.span, source) + 0.05 * same_unit - _is_label(rival, source)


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


def _apply(claim: str, swaps: Sequence[Swap]) -> str:
    for swap in sorted(swaps, key=lambda swap: swap.span, reverse=True):
        claim = claim[: swap.span.start] + swap.replacement + claim[swap.span.end :]
    return claim
