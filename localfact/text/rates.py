"""What a quantity is counted per: "10 mg/kg", "$85 a month", "25 days of leave each year"."""

import re
from typing import NamedTuple

from localfact.text.lexicons import LATIN, language_to_read, phrases
from localfact.text.lexicons.base import look_up
from localfact.text.units import UNITS, Unit
from localfact.types import Span

_ADVERBS = {"hourly": "hour", "daily": "day", "nightly": "day", "weekly": "week", "monthly": "month"}
_ADVERBS |= dict.fromkeys(("yearly", "annual", "annually", "annum"), "year") | {"night": "day", "mo": "month"}
_UNITS = UNITS | {adverb: UNITS[period] for adverb, period in _ADVERBS.items()}
_WORD = re.compile(r"\w+")
_PER = re.compile(rf"\s?/\s?| (?:{phrases('per')}|per|an?|each|every|for each|for every) ")
_SPACE = re.compile(" ")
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
        named = (link := per or _SPACE.match(text, position)) and _UNIT.match(text, link.end())
        unit = named and (_unit_named(named[0], text) if per or named[0].endswith("ly") else _period(named[0], text))
        if named and unit and named[0] not in ("in", "annual"):
            units.append(unit)
            position = end = named.end()
        elif not units and between < _MOST_WORDS_BETWEEN and (word := _COUNTED.match(text, position)):
            position, between = word.end(), between + 1
        else:
            return Rate(Span(quantity.start, end), tuple(units), not between)


def names_period(text: str, unit: Unit) -> bool:
    """Whether the unit stands anywhere in the text, as in "the monthly rent is $900"."""
    singular = (word for word in _WORD.findall(text) if not word.endswith("s") or word in ("mois", "mes"))
    return any(_unit_named(word.lower(), text) == unit for word in singular)


def _unit_named(word: str, text: str) -> Unit | None:
    lexicon = LATIN.get(language_to_read(text) or "")
    name = lexicon and look_up(lexicon.units, word)
    return _UNITS.get(name or word) or _period(word, text)


def _period(word: str, text: str) -> Unit | None:
    lexicon = LATIN.get(language_to_read(text) or "")
    return UNITS.get((lexicon and look_up(lexicon.periods, word)) or "")
