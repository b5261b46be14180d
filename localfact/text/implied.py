"""Values that a text gives without a number: "half", "noon", "a week", "phase II".

They can bear out a claim's number. They are too often figures of speech to be asked of a source, or to refute.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from localfact.text.dates import read_roman
from localfact.text.lexicons import phrases
from localfact.text.quantities import CLOCK, NUMBER_WORDS, Quantity, hedge_before, search_before
from localfact.text.units import UNITS
from localfact.types import Span

ROMAN = r"(?=[IVX]{2})X{0,3}(?:IX|IV|V?I{0,3})\b"

_PARTS = {"half": 2, "third": 3, "quarter": 4, "fifth": 5, "tenth": 10}
_FEW = "|".join(word for word, number in NUMBER_WORDS.items() if 0 < number <= 20)
_PERIODS = "minute|hour|day|week|month|year|decade|century"
_MORE_OF_A_NUMBER = rf"[ -](?:{'|'.join(NUMBER_WORDS)}|dozen|hundred|thousand|\w+illion)\b"
_IMPLIED = re.compile(
    rf"""\b(?:(?ai:
      (?:(?P<parts>a|{_FEW})[ -])?(?P<part>{"|".join(_PARTS)})s?(?=\sof\b)
        (?!\sof\san?(?:{_MORE_OF_A_NUMBER}|\s(?:{_PERIODS})))
    | half(?=\sthe\b)
    | (?P<some>{_FEW})\s(?:in|out\sof)\s(?:every\s)?(?P<all>{_FEW})\b(?!{_MORE_OF_A_NUMBER})
    | (?P<noon>noon|midday)\b | (?P<midnight>midnight)\b
    | (?P<halved>half\s)?an?\s(?P<period>{_PERIODS})\b(?!\sand\sa\shalf))
    | (?:{phrases("half")})\b | (?P<russian_noon>полдень|полудня)\b | (?P<russian_midnight>полночь|полуночи)\b
    | (?<=\w\s)(?P<roman>{ROMAN}))
    | 一半 | 半数""",
    re.VERBOSE,
)
# "Three meals a day" and "a quarter of an hour" are not a day and an hour.
_PART_OF_MORE = re.compile(
    rf"(?i)(?:\d(?: ?[a-z]+)?|\b(?:{_FEW}) \w+|once|twice|times|hours|days|(?:{'|'.join(_PARTS)})s? of) \Z"
)
_BEFORE_A_PERIOD = re.compile(r"(?i)(?:first|second|latter|last|перв\w+|втор\w+) \Z")
_NEARBY_CHARACTERS = 24


@lru_cache(maxsize=20_000)
def implied_values(text: str) -> tuple[Quantity, ...]:
    return tuple(quantity for match in _IMPLIED.finditer(text) for quantity in _read(match))


def _read(match: re.Match[str]) -> Iterator[Quantity]:
    span, hedge = Span(*match.span()), hedge_before(match.string, match.start())
    if match["noon"] or match["russian_noon"]:
        yield Quantity(span, 12 * 60, CLOCK)
    elif match["midnight"] or match["russian_midnight"]:
        yield Quantity(span, 0, CLOCK)
    elif match["period"]:
        if not _follows(_PART_OF_MORE, match):
            yield Quantity(span, 0.5 if match["halved"] else 1, UNITS[match["period"].lower()], 0.01, hedge)
    elif match["roman"]:
        yield Quantity(span, read_roman(match["roman"]))
    elif share := _share(match):
        yield Quantity(span, 100 * share, UNITS["%"], 1.0, hedge)


def _share(match: re.Match[str]) -> float | None:
    if match["some"]:
        return NUMBER_WORDS[match["some"].lower()] / NUMBER_WORDS[match["all"].lower()]
    parts = _PARTS[(match["part"] or "half").lower()]
    if match["parts"]:
        return NUMBER_WORDS.get(match["parts"].lower(), 1) / parts
    # "The third of May" and "the second half of 1990" are no shares.
    return 0.5 if parts == 2 and not _follows(_BEFORE_A_PERIOD, match) else None


def _follows(words: re.Pattern[str], match: re.Match[str]) -> bool:
    return search_before(words, match.string, match.start(), _NEARBY_CHARACTERS) is not None
