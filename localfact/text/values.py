"""Exact comparison of a claim's numbers and dates with a source's."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache

from localfact.text.dates import Date, find_dates
from localfact.text.implied import implied_values
from localfact.text.languages import are_in_one_language
from localfact.text.lexicons import language_to_read, lexicon_of, phrases
from localfact.text.quantities import (
    COUNT,
    ORDINAL,
    Quantity,
    find_quantities,
    hedge_before,
    hedge_start,
    search_before,
)
from localfact.text.units import CURRENCIES
from localfact.types import Span

Value = Date | Quantity

_YEAR = re.compile(r"1\d{3}|20\d\d")
_BEFORE_A_YEAR = re.compile(
    r"(?i)(?:\b(?:in|by|since|until|from|to|of|and|the|his|her|its|their|early|late) |[-–(]|'s )\Z"
)
_PLURAL = re.compile(r" (?!was|has|his|its|this|thus|does|marks)(?:[a-z]{2,}s|people|men|women|children|staff)\b")
_COUNTED = re.compile(
    r" (?:человек|жител|мест\b|штук|[а-яё]{2,}(?<!\bгод)(?:ов|ев|ей)\b)|\s?[个名人位座台辆份件户家只本种]"
)
_OWN_UNIT = re.compile(rf"{_PLURAL.pattern}|[ -]?fold\b| (?:раза?|человек[а]?)\b|\s?[倍名人]")
_LOOSE_UNIT = re.compile(r" (?:degrees|bucks|tons|stars|points|gigs|megs|amongs?t?|across|versus|plus|minus|unless)\b")
# "Under" and "within" are left out, since they are as often plain prepositions. "Just less than 100" rounds to 100.
_CEILING = re.compile(
    r"(?i)(?<!just )(?<!slightly )(?<!little )(?<!bit )(?<!no )(?<!not )(?<!чуть )(?<!немного )(?<!не )"
    rf"(?:\b(?:less than|fewer than|up to|at most|not? more than|{phrases('ceiling')}) "
    r"|不[到足]|不超[过過]|(?<![不略稍])[少低][于於]|最多)\Z"
)
_RISE = re.compile(r"(?i)\b(?:add|sum|go|went|gone|climb|ris|rose|jump|shot|mov|push|came|br[io])\w* up to \Z")
_LIMIT = re.compile(
    r"\bmay\b|(?i:\b(?:max\w*|limit\w*|cap(?:s|ped|acity)?|ceiling|most|top|peak\w*|reach\w*|can|could|might|up"
    r"|within|possibl\w+|potential\w*|as \w+ as|or (?:less|fewer)|(?:high|long|larg|bigg|fast|great|heavi)est"
    rf"|(?:seat|hold|support|accommodate|carrie|fit)s|{phrases('limit')})\b)|[最限可]"
)
_LONGEST_CEILING = 20
_ORDER = re.compile(
    rf"(?i)\b(?:(?P<above>after|{phrases('after')})|(?P<below>before|{phrases('before')}))"
    r"(?<!не позже)(?<!не раньше)(?<!не ранее) \Z"
)
_LATER_ORDER = re.compile(r"年?[之以](?:(?P<above>[后後])|(?P<below>前))")
_FIGURE_OF_SPEECH = re.compile(f"(?i)one|first|{phrases('one')}")
_RANGE_END = re.compile(r"[-–/]\d\d")
_REFERENCE_MARK = re.compile(r"\[\d{1,3}(?:, ?\d{1,3})*\]")
_FAR = 10_000
_KINDS_OF_DAY = {"duration", "working days"}


@dataclass(frozen=True)
class Comparison:
    """One value of a claim against one text."""

    value: Value
    match: Value | None  # the source's value that bears it out
    rivals: tuple[Value, ...]  # the source's other values that could stand in its place


@lru_cache(maxsize=20_000)
def find_values(text: str, beside: str = "") -> tuple[Value, ...]:
    """A text that is too short to show its language is read as the one `beside` it."""
    return _values_in(text, language_to_read(text, beside))


@lru_cache(maxsize=20_000)
def _values_in(text: str, language: str | None) -> tuple[Value, ...]:
    dates = find_dates(text, language)
    masked = list(text)
    for start, end in [date.span for date in dates] + [mark.span() for mark in _REFERENCE_MARK.finditer(text)]:
        masked[start:end] = "_" * (end - start)
    values: list[Value] = []
    for quantity in find_quantities("".join(masked), language):
        written = quantity.span.of(text)
        previous = values[-1] if values else None
        if _YEAR.fullmatch(written) and quantity.unit == COUNT and not _counts_something(quantity.span, text, language):
            values.append(Date(quantity.span, (int(written), int(written))))
        elif isinstance(previous, Date) and _RANGE_END.fullmatch(text, previous.span.end, quantity.span.end):
            first = (previous.years or (0, 0))[0]
            year = first + (int(written[-2:]) - first) % 100  # "1999-00" ends in the next century
            values.append(Date(quantity.span, (year, year)))
        else:
            values.append(quantity)
    return tuple(sorted([*dates, *values], key=lambda value: value.span))


@lru_cache(maxsize=4096)  # the evidence, the judge and each guard ask alike
def compare(claim: str, source: str) -> tuple[Comparison, ...]:
    """Look for each value of the claim in the source."""
    claimed = [_bounded(value, claim) for value in find_values(claim, source) if not _is_figure_of_speech(value, claim)]
    stated = find_values(source, claim) if claimed else ()
    matches = [_best_match(value, stated, claim, source) or _implied_match(value, claim, source) for value in claimed]
    spare = [value for value in stated if value not in matches and not _is_figure_of_speech(value, source)]
    return tuple(Comparison(one, match, _rivals(one, spare)) for one, match in zip(claimed, matches, strict=True))


def read_either_way(claim: str, source: str) -> Value | None:
    """A value that the source bears out only if it, or the source's, is read in its less likely way."""
    for one in compare(claim, source):
        stated = [way for other in find_values(source, claim) if isinstance(other, Quantity) for way in other.readings]
        claimed = () if one.match else one.value.readings if isinstance(one.value, Quantity) else (one.value,)
        if any(_implies(theirs, mine, source, claim) for mine in claimed for theirs in stated):
            return one.value
    return None


def with_hedge(value: Value, text: str) -> Span:
    return Span(hedge_start(text, value.span.start), value.span.end)


def respelled(claim: str, source: str) -> str:
    """The claim with equal values written as the source does: a model cannot tell that 0.4 km is 400 metres."""
    for one in reversed(compare(claim, source)):
        if one.match and _needs_respelling(one.value, one.match, claim):
            start, end = with_hedge(one.value, claim)
            claim = claim[:start] + with_hedge(one.match, source).of(source) + claim[end:]
    return claim


def _needs_respelling(claimed: Value, stated: Value, claim: str) -> bool:
    if isinstance(claimed, Quantity) and isinstance(stated, Quantity):
        # "At least 3 g" must not become "up to 3 g", though both allow 3 g.
        is_as_bounded = claimed.hedge in (stated.hedge, None, "about") or stated.hedge in (None, "about")
        return claimed.unit.dimension == stated.unit.dimension and is_as_bounded and not _is_same(claimed, stated)
    return (
        isinstance(claimed, Date)
        and isinstance(stated, Date)
        and not claimed.span.of(claim).isdigit()
        and ((claimed.years, claimed.month, claimed.day) == (stated.years, stated.month, stated.day))
    )


def _is_same(claimed: Quantity, stated: Quantity) -> bool:
    return (claimed.value, claimed.unit, claimed.span.end - claimed.span.start) == (
        stated.value,
        stated.unit,
        stated.span.end - stated.span.start,
    )


def _counts_something(number: Span, text: str, language: str | None) -> bool:
    """Tell "has 1500 residents" from "in 1500 settlers came" and "the 1500 games"."""
    if _COUNTED.match(text, number.end):
        return not text[: number.start].lower().endswith((" в ", " с "))
    own = re.compile(rf"(?i)\b(?:{lexicon_of(language).before_year}) \Z")
    is_dated = any(search_before(words, text, number.start, 12) for words in (_BEFORE_A_YEAR, own))
    return not is_dated and _PLURAL.match(text, number.end) is not None


def _is_figure_of_speech(value: Value, text: str) -> bool:
    """ "One of" and "at first" count nothing, and the entailment model reads them well enough."""
    return _FIGURE_OF_SPEECH.fullmatch(value.span.of(text)) is not None


def _bounded(value: Value, text: str) -> Value:
    """ "Before 1900" names all the years up to then."""
    order = search_before(_ORDER, text, value.span.start, 12)
    order = order or _LATER_ORDER.match(text, value.span.end)
    hedge = order.lastgroup if order else hedge_before(text, value.span.start)
    if not (isinstance(value, Date) and value.years and hedge in ("above", "below", "about")):
        return value
    first, last = value.years
    if value.month:
        first, last = first + 1, last - 1
    years = {"above": (last + 1, _FAR), "below": (-_FAR, first - 1), "about": (first - 3, last + 3)}[hedge]
    return Date(value.span, years)


def _best_match(value: Value, stated: tuple[Value, ...], claim: str, source: str) -> Value | None:
    written = value.span.of(claim)
    same_words = [other for other in stated if other.span.of(source) == written]
    for other in same_words:
        # "1 billion" in an English claim is not the "1 billion" of a French source.
        is_alike = _is_same_amount(value, other) or are_in_one_language(claim, source)
        if hedge_before(source, other.span.start) == hedge_before(claim, value.span.start) and is_alike:
            return other
    if isinstance(value, Quantity) and any(_differs_in_unit_alone(other, value) for other in stated):
        stated = tuple(
            other for other in stated if getattr(other, "unit", COUNT) != COUNT
        )  # no bare number outvotes it
    return next((other for other in [*same_words, *stated] if _implies(other, value, source, claim)), None)


def _is_same_amount(one: Value, other: Value) -> bool:
    if not (isinstance(one, Quantity) and isinstance(other, Quantity)):
        return True
    return any(mine.value == theirs.value for mine in one.readings for theirs in other.readings)


def _implied_match(value: Value, claim: str, source: str) -> Value | None:
    if not isinstance(value, Quantity):
        return None
    claimed = replace(value, unit=COUNT) if value.unit == ORDINAL else value
    found = (one for one in implied_values(source) if one.implies(claimed))
    return next((one for one in found if _implies(one, claimed, source, claim)), None)


def _implies(stated: Value, claimed: Value, source: str, claim: str) -> bool:
    if isinstance(stated, Date) and isinstance(claimed, Date):
        return stated.implies(claimed)
    first, second = _as_quantity(stated, source), _as_quantity(claimed, claim)
    if first is None or second is None:
        return False
    # One side may leave the unit to its surroundings: "aged 31" and "31 years old", "number 3" and "third".
    is_open = _leaves_unit_open(first, source) or _leaves_unit_open(second, claim)
    if is_open or {first.unit, second.unit} == {COUNT, ORDINAL}:
        first, second = replace(first, unit=COUNT), replace(second, unit=COUNT)
    return first.implies(second) and (second.hedge is not None or not _is_only_a_ceiling(first, source, claim))


def _leaves_unit_open(quantity: Quantity, text: str) -> bool:
    """Not so "12 applicants" or "5 times", which no 12% or 5 km bears out."""
    start, end = quantity.span
    is_age = text[max(0, start - 5) : start].lower().endswith(("aged ", "age "))
    return quantity.unit == COUNT and bool(is_age or _LOOSE_UNIT.match(text, end) or not _OWN_UNIT.match(text, end))


def _is_only_a_ceiling(stated: Quantity, source: str, claim: str) -> bool:
    """ "Less than 100" and "up to 100" do not say 100, unless the claim speaks of a limit too."""
    if not search_before(_CEILING, source, stated.span.start, _LONGEST_CEILING):
        return False
    return not (search_before(_RISE, source, stated.span.start, _LONGEST_CEILING) or _LIMIT.search(claim))


def _as_quantity(value: Value, text: str) -> Quantity | None:
    """What looked like a year may be a count: "1500 people"."""
    if isinstance(value, Quantity):
        return value
    written = value.span.of(text)
    return Quantity(value.span, int(written), hedge=hedge_before(text, value.span.start)) if written.isdigit() else None


def _rivals(value: Value, stated: list[Value]) -> tuple[Value, ...]:
    if isinstance(value, Date):
        return tuple(other for other in stated if isinstance(other, Date) and other.excludes(value))
    return tuple(
        other
        for other in stated
        if isinstance(other, Quantity) and (other.excludes(value) or _differs_in_unit_alone(other, value))
    )


def _differs_in_unit_alone(stated: Value, claimed: Quantity) -> bool:
    if isinstance(stated, Date):
        return False
    dimensions = {stated.unit.dimension, claimed.unit.dimension}
    return (
        stated.value == claimed.value
        and len(dimensions) == 2
        and (dimensions <= CURRENCIES or dimensions == _KINDS_OF_DAY)
    )
