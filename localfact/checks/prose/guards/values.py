"""Numbers, dates and units are compared exactly, whatever a judge makes of them."""

import re

from localfact.checks.prose.case import Case, premise
from localfact.checks.prose.guards.derivation import is_derived
from localfact.checks.prose.judges.base import Opinion
from localfact.text.dates import Date
from localfact.text.quantities import CLOCK, COUNT, ORDINAL, Quantity
from localfact.text.rates import names_period, rate_after
from localfact.text.scripts import main_script
from localfact.text.values import Comparison, Value, compare, find_values, read_either_way
from localfact.text.words import content_words
from localfact.types import Span

_LARGEST_TALLY = 10
_SCALES = ("5", "five", "5.0")
_POINTER = re.compile(r"(?i)\b(?:passages?|steps?|excerpts?) (?:\d\d?(?:, ?| and |, and | & | to |-))*\Z")
_WHOLE_WEEK = re.compile(r"(?i)(?:seven|7) days (?:a|per) week")
_PREFIX = re.compile(r"[A-Z]\w*-\Z")
_MONTH_AND_YEAR = re.compile(r"\.? (?:de )?[^\W\d]+ (?:de )?(\d{4})\b")
_NEARBY_CHARACTERS = 60


def missing_value(case: Case, opinion: Opinion) -> str | None:
    claim = case.statement.text
    unconfirmed = [one.value for one in unconfirmed_values(claim, premise(opinion.read))]
    absent = [
        one.span.of(claim)
        for one in unconfirmed
        if not (opinion.derivations and is_derived(one, opinion))
        if not (opinion.shown and _is_day_of_a_date(one, claim, premise(opinion.cited)))
    ]
    return f"The evidence does not give {', '.join(absent)}." if absent else None


def open_spelling(case: Case, opinion: Opinion) -> str | None:
    claim = case.statement.text
    value = read_either_way(claim, premise(opinion.read))
    written = [value.span.of(claim)] if value else []
    for text in (quote.reading for one in case.workings if one.holds is False for quote in one.quotes):
        written += [one.span.of(text) for one in find_values(text, claim) if getattr(one, "alternative", None)]
    return f"What {written[0]} means depends on which mark is the decimal one." if written else None


def other_date(case: Case, opinion: Opinion) -> str | None:
    """The population in 2017 says nothing against that in 2020."""
    claim = case.statement.text
    absent = [one.value for one in unconfirmed_values(claim, premise(opinion.read))] if case.source.is_searched else []
    dates = [one.span.of(claim) for one in absent if isinstance(one, Date)]
    return f"The evidence has no figure for {dates[0]}." if 0 < len(dates) < len(absent) else None


def other_rate(case: Case, opinion: Opinion) -> str | None:
    """10 mg is not 10 mg/kg, and $85 a year is not $85 a month."""
    claim, source = case.statement.text, premise(opinion.cited or opinion.read)
    for one in compare(claim, source):
        if not (isinstance(one.value, Quantity) and isinstance(one.match, Quantity)):
            continue
        if one.value.unit == CLOCK or _states_nothing(one, claim, source):  # "9 pm every day" is no rate
            continue
        alike = [
            other for other in find_values(source, claim) if isinstance(other, Quantity) and other.implies(one.value)
        ]
        claimed, stated = rate_after(one.value.span, claim), [rate_after(other.span, source) for other in alike]
        lacked = [
            [unit for unit in rate.units if unit not in claimed.units]
            if claimed.units
            else [unit for unit in rate.units if rate.is_attached and not names_period(case.statement.with_lead, unit)]
            for rate in stated
        ]
        if lacked and all(lacked) and not all(names_period(case.statement.text, unit) for unit in lacked[0]):
            return f"The claim says {claimed.span.of(claim)}; the source says {stated[0].span.of(source)}."
    return None


def unconfirmed_values(claim: str, source: str) -> list[Comparison]:
    """The claim's values that the source lacks. A small number in words may be a tally of what the source lists."""
    return [
        one
        for one in compare(claim, source)
        if not one.match and not _is_tally(one, claim, source) and not _states_nothing(one, claim, source)
        if main_script(claim) in (None, main_script(source)) or not _has_digits_of(one.value.span.of(claim), source)
    ]


def _has_digits_of(value: str, source: str) -> bool:
    """In another language a month or a unit may go unread, but digits stay the same."""
    return set(re.findall(r"\d+", value)) <= set(re.findall(r"\d+", source))


def _is_day_of_a_date(value: Value, claim: str, source: str) -> bool:
    """In "14. März 1931" we read the day and the year, and leave the month to a judge that knows the language."""
    year = _MONTH_AND_YEAR.match(claim, value.span.end)
    if not (year and isinstance(value, Quantity)):
        return False
    day = Date(value.span, (int(year[1]), int(year[1])), day=int(value.value))
    return any(isinstance(one, Date) and one.implies(day) for one in find_values(source))


def _is_tally(comparison: Comparison, claim: str, source: str) -> bool:
    """Not where the source counts the same things itself."""
    value = comparison.value
    is_count = isinstance(value, Quantity) and value.unit in (COUNT, ORDINAL) and value.value <= _LARGEST_TALLY
    counted = _words_after(value.span, claim)
    is_counted = any(not counted or counted & _words_after(one.span, source) for one in comparison.rivals)
    return is_count and value.span.of(claim).isalpha() and not is_counted


def _words_after(span: Span, text: str) -> set[str]:
    return set(list(content_words(text[span.end : span.end + _NEARBY_CHARACTERS]))[:2])


def _states_nothing(comparison: Comparison, claim: str, source: str) -> bool:
    """A pointer ("passage 2"), an idiom ("seven days a week"), or a rating's scale that the source leaves unsaid."""
    start, end = comparison.value.span
    before = claim[max(0, start - _NEARBY_CHARACTERS) : start]
    is_scale = before.endswith(" out of ") and claim[start:end] in _SCALES and " out of " not in source
    # "GPT-3" is not "GPT-4", but "COVID-19" is "COVID", or "the coronavirus".
    prefix, folded = _PREFIX.search(before), source.casefold()
    name = prefix[0][:-1] if prefix else ""
    is_name = name and f"{name.casefold()}-" not in folded and (name.isupper() or name.casefold() in folded)
    return bool(is_scale or is_name or _POINTER.search(before) or _WHOLE_WEEK.match(claim, start))
