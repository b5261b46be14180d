"""What a quantity is counted per: "10 mg/kg", "$85 a month", "25 days of leave each year"."""

import re
from typing import NamedTuple

from localfact.text.units import UNITS, Unit
from localfact.types import Span

_ADVERBS = {"hourly": "hour", "daily": "day", "nightly": "day", "weekly": "week", "monthly": "month"}
_ADVERBS |= dict.fromkeys(("yearly", "annual", "annually", "annum"), "year") | {"night": "day", "mo": "month"}
_UNITS = UNITS | {adverb: UNITS[period] for adverb, period in _ADVERBS.items()}
_WORD = re.compile(r"\w+")
_PER = re.compile(r"\s?/\s?| (?:per|an?|each|every|for each|for every) | (?=\w+ly\b)")
_UNIT = re.compile(r"(?:square |cubic |sq )?\w+")
_COUNTED = re.compile(r" (?!(?:and|or|but|to|for|if|in|is|was|with)\b)[a-z]+\b")
_MOST_WORDS_BETWEEN = 4


class Rate(NamedTuple):
    span: Span  # the quantity with its qualifiers
    units: tuple[Unit, ...]
    is_attached: bool  # no other word stands between them


def rate_after(quantity: Span, text: str) -> Rate:
    units: list[Unit] = []
    position, end, between = quantity.end, quantity.end, 0
    while True:
        per = _PER.match(text, position)
        named = per and _UNIT.match(text, per.end())
        if named and (unit := _UNITS.get(named[0])) and named[0] not in ("in", "annual"):
            units.append(unit)
            position = end = named.end()
        elif not units and between < _MOST_WORDS_BETWEEN and (word := _COUNTED.match(text, position)):
            position, between = word.end(), between + 1
        else:
            return Rate(Span(quantity.start, end), tuple(units), not between)


def names_period(text: str, unit: Unit) -> bool:
    """Whether the unit stands anywhere in the text, as in "the monthly rent is $900"."""
    return any(_UNITS.get(word.lower()) == unit for word in _WORD.findall(text) if not word.endswith("s"))
