"""Dates in text, as the stretch of days that each one names."""

import re
from dataclasses import dataclass
from functools import cache

from localfact.text import months
from localfact.text.lexicons import LATIN, chinese, russian
from localfact.text.lexicons.base import Lexicon, look_up
from localfact.text.quantities import ORDINAL_WORDS
from localfact.types import Span

_ENGLISH = [name.lower() for name in months.NAMES]
MONTHS = {name: number for number, name in enumerate(_ENGLISH, 1)} | {
    form: number for number, forms in enumerate(russian.MONTH_FORMS, 1) for form in forms
}
_MONTH_NUMBERS = MONTHS | {name[:3]: number for number, name in enumerate(_ENGLISH, 1)} | {"sept": 9}

_MONTH = "(?P<month>{})\\b\\.?".format(
    "|".join(
        name.title() if name.isascii() else f"[{name[0].upper()}{name[0]}]{name[1:]}"
        for name in sorted(_MONTH_NUMBERS, key=len, reverse=True)
    )
)
_DAY = r"(?P<day>3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th|-го|-е)?(?!\w|[.,:]\d\d(?!\d\d))"
_YEAR = r"(?P<year>[12]\d{3})(?!\d)"
_ENGLISH_CENTURY = (
    r"(?<![Tt]wenty[ -])(?P<century>[12]?\d(?=st|nd|rd|th)"
    rf"|(?ai:{'|'.join(sorted(ORDINAL_WORDS, key=len, reverse=True))}))(?:st|nd|rd|th)?"
)
_SECOND_CENTURY = r"-?(?: and | or | to |[-–])(?:the |early |late |mid-){0,2}\w+[ -]centur(?:y|ies)(?!\sBC)"
_ROMAN = {"I": 1, "V": 5, "X": 10}
_PATTERNS = [
    re.compile(rf"(?<![0-9A-Za-z.,]){pattern}")
    for pattern in (
        rf"{_YEAR}-(?P<month>0[1-9]|1[0-2])-(?P<day>[0-3]\d)(?!\d)",
        rf"(?P<first>[0-3]?\d)[./](?P<second>[0-3]?\d)[./]{_YEAR}",
        rf"{_DAY}\s(?:of\s)?{_MONTH},?\s{_YEAR}",
        rf"{_MONTH}\s{_DAY},?\s?{_YEAR}",
        rf"{_MONTH},?\s(?:of\s)?{_YEAR}",
        rf"{_DAY}\s(?:of\s)?{_MONTH}",
        rf"{_MONTH}\s{_DAY}",
        r"(?P<decade>[12]\d\d0)['’]?s\b",
        r"(?<=the )['’]?(?P<decade>[3-9]0)['’]?s\b",
        rf"{_ENGLISH_CENTURY}(?:[ -]centur(?:y|ies)(?P<era>\sBCE?)?|(?={_SECOND_CENTURY}))",
        r"(?P<year>\d{1,4})\s?(?:(?P<era>BCE?)|AD|CE)\b",
        r"(?:AD|CE)\s(?P<year>\d{1,4})\b",
    )
]
_DIGIT_OR_CENTURY = re.compile(r"\d|centur")
_CYRILLIC_OR_HAN = re.compile(f"[А-я{chinese.HAN}]")


@dataclass(frozen=True)
class Date:
    span: Span
    years: tuple[int, int] | None = None  # first and last; they differ for a decade or a century
    month: int | None = None
    day: int | None = None

    def implies(self, other: "Date") -> bool:
        """Whether this date is the other, or lies within it."""
        if other.years and not (self.years and other.years[0] <= self.years[0] <= self.years[1] <= other.years[1]):
            return False
        return other.month in (None, self.month) and other.day in (None, self.day)

    def excludes(self, other: "Date") -> bool:
        if self.years and other.years and (self.years[1] < other.years[0] or other.years[1] < self.years[0]):
            return True
        return any(a and b and a != b for a, b in ((self.month, other.month), (self.day, other.day)))


def find_dates(text: str, language: str | None = None) -> list[Date]:
    """Dates that say more than a bare year, which only its surroundings tell from a number."""
    dates: list[Date] = []
    lexicon = LATIN.get(language or "")
    lexicons = [chinese.CHINESE, russian.RUSSIAN] if _CYRILLIC_OR_HAN.search(text) else [lexicon] if lexicon else []
    english = _PATTERNS if _DIGIT_OR_CENTURY.search(text) else []  # only saves time
    for pattern in [*(pattern for one in lexicons for pattern in _patterns_of(one)), *english]:
        for match in pattern.finditer(text):
            span = Span(match.start(), match.end() - match[0].endswith("."))
            if not any(span.overlaps(date.span) for date in dates):
                dates.append(_read(span, match.groupdict(), lexicon))
    return sorted(dates, key=lambda date: date.span)


@cache
def _patterns_of(lexicon: Lexicon) -> list[re.Pattern[str]]:
    month = rf"(?P<month>(?i:{'|'.join(lexicon.months)}))\b\.?"
    filled = (re.sub("(?<!P)<month>", lambda _: month, pattern) for pattern in lexicon.dates)
    return [re.compile(r"(?<![0-9A-Za-z])(?<!\d[.,])" + re.sub("(?<!P)<year>", lambda _: _YEAR, one)) for one in filled]


def _read(span: Span, parts: dict[str, str | None], lexicon: Lexicon | None) -> Date:
    number = {name: value for name, part in parts.items() if part and (value := _number(part)) is not None}
    years = None
    if "decade" in number:
        first = number["decade"] + (number.get("century", 20) * 100 - 100 if number["decade"] < 100 else 0)
        years = (first, first + (9 if first % 100 or first >= 2000 else 99))
    elif "century" in number:
        years = (number["century"] * 100 - 100, number["century"] * 100)
    elif "year" in number:
        years = (number["year"], number["year"])
    if years and parts.get("era"):
        years = (-years[1], -years[0])
    if "first" in number:
        month, day = sorted((number["first"], number["second"]))
        # 3/4/1999 could be either way round, so only its year counts.
        return Date(span, years, month, day) if day > 12 or day == month else Date(span, years)
    month_name = (parts.get("month") or "").lower()
    own = look_up({forms: n for n, forms in enumerate(lexicon.months, 1)}, month_name) if lexicon else None
    return Date(span, years, number.get("month") or own or _MONTH_NUMBERS.get(month_name), number.get("day"))


def _number(written: str) -> int | None:
    """In digits, as an English ordinal, or in Chinese or Roman numerals."""
    if written.lower() in ORDINAL_WORDS:
        return ORDINAL_WORDS[written.lower()]
    if written.isdecimal():
        return int(written)
    if re.fullmatch(f"{chinese.NUMERAL}+", written):
        return chinese.read_whole(written) if "十" in written else chinese.read_digits(written)
    return read_roman(written) if _ROMAN.keys() >= set(written) else None


def read_roman(written: str) -> int:
    values = [_ROMAN[letter] for letter in written]
    return sum(-value if value < after else value for value, after in zip(values, [*values[1:], 0], strict=True))
