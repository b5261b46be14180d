"""Values that a text gives without a number: "half", "noon", "a week", "phase II".

They can bear out a claim's number. They are too often figures of speech to be asked of a source, or to refute.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from localfact.text.dates import read_roman
from localfact.text.quantities import CLOCK, NUMBER_WORDS, Quantity, hedge_before
from localfact.text.units import UNITS
from localfact.types import Span

ROMAN = r"(?=[IVX]{2})X{0,3}(?:IX|IV|V?I{0,3})\b"

_PARTS = {"half": 2, "third": 3, "quarter": 4, "fifth": 5, "tenth": 10}
_FEW = "|".join(word for word, number in NUMBER_WORDS.items() if 0 < number <= 20)
_IMPLIED = re.compile(
    rf"""\b(?:(?i:
      (?:(?P<parts>a|{_FEW})[ -])?(?P<part>{"|".join(_PARTS)})s?(?=\sof\b)
    | (?P<half>half(?=\sthe\b)|половин[аыуе]\b)
    | (?P<some>{_FEW})\s(?:in|out\sof)\s(?:every\s)?(?P<all>{_FEW})\b
    | (?P<noon>noon|midday|полдень|полудня)\b | (?P<midnight>midnight|полночь|полуночи)\b
    | (?P<halved>half\s)?an?\s(?P<period>minute|hour|day|week|month|year|decade|century)\b)
    | (?<=\w\s)(?P<roman>{ROMAN}))
    | (?P<chinese_half>一半|半数)""",
    re.VERBOSE,
)
_BEFORE_A_RATE = re.compile(r"(?i)(?:\d(?: ?[a-z]+)?|once|twice|times|hours|days) \Z")
_BEFORE_A_PERIOD = re.compile(r"(?i)(?:first|second|latter|last) \Z")
_NEARBY_CHARACTERS = 16


@lru_cache(maxsize=20_000)
def implied_values(text: str) -> tuple[Quantity, ...]:
    return tuple(quantity for match in _IMPLIED.finditer(text) for quantity in _read(match))


def _read(match: re.Match[str]) -> Iterator[Quantity]:
    span, hedge = Span(*match.span()), hedge_before(match.string, match.start())
    if match["noon"] or match["midnight"]:
        yield Quantity(span, 12 * 60 if match["noon"] else 0, CLOCK)
    elif match["period"]:
        if not _follows(_BEFORE_A_RATE, match):
            yield Quantity(span, 0.5 if match["halved"] else 1, UNITS[match["period"].lower()], 0.01, hedge)
    elif match["roman"]:
        yield Quantity(span, read_roman(match["roman"]))
    elif share := _share(match):
        yield Quantity(span, 100 * share, UNITS["%"], 1.0, hedge)


def _share(match: re.Match[str]) -> float | None:
    if match["some"]:
        return NUMBER_WORDS[match["some"].lower()] / NUMBER_WORDS[match["all"].lower()]
    if not match["part"]:
        return 0.5
    parts = _PARTS[match["part"].lower()]
    if match["parts"]:
        return NUMBER_WORDS.get(match["parts"].lower(), 1) / parts
    # "The third of May" and "the second half of 1990" are no shares.
    return 0.5 if parts == 2 and not _follows(_BEFORE_A_PERIOD, match) else None


def _follows(words: re.Pattern[str], match: re.Match[str]) -> bool:
    return words.search(match.string, max(0, match.start() - _NEARBY_CHARACTERS), match.start()) is not None
