"""Dates in text, as the stretch of days that each one names."""

import re
from dataclasses import dataclass

from localfact.types import Span

_ENGLISH = "january february march april may june july august september october november december".split()
_RUSSIAN = "января февраля марта апреля мая июня июля августа сентября октября ноября декабря".split()
MONTHS = {name: number for names in (_ENGLISH, _RUSSIAN) for number, name in enumerate(names, 1)}
_MONTH_NUMBERS = MONTHS | {name[:3]: number for number, name in enumerate(_ENGLISH, 1)} | {"sept": 9}

_MONTH = "(?P<month>{})\\b\\.?".format(
    "|".join(name.title() if name.isascii() else name for name in sorted(_MONTH_NUMBERS, key=len, reverse=True))
)
_DAY = r"(?P<day>3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th)?(?!\w|[.,:]\d\d(?!\d\d))"
_YEAR = r"(?P<year>[12]\d{3})(?!\d)"
_PATTERNS = [
    re.compile(rf"(?<![0-9A-Za-z.,]){pattern}")
    for pattern in (
        rf"{_YEAR}-(?P<month>0[1-9]|1[0-2])-(?P<day>[0-3]\d)(?!\d)",
        rf"{_YEAR}年(?P<month>1[0-2]|0?[1-9])月(?:(?P<day>[0-3]?\d)[日号])?",
        rf"(?P<first>[0-3]?\d)[./](?P<second>[0-3]?\d)[./]{_YEAR}",
        rf"{_DAY}\s(?:of\s)?{_MONTH},?\s{_YEAR}",
        rf"{_MONTH}\s{_DAY},?\s?{_YEAR}",
        rf"{_MONTH},?\s(?:of\s)?{_YEAR}",
        rf"{_DAY}\s(?:of\s)?{_MONTH}",
        rf"{_MONTH}\s{_DAY}",
        r"(?P<decade>[12]\d\d0)['’]?s\b",
        r"(?<=the )['’]?(?P<decade>[3-9]0)['’]?s\b",
        r"(?P<century>[12]?\d)(?:st|nd|rd|th)[ -]century(?P<era>\sBCE?)?",
        r"(?P<year>\d{1,4})\s?(?:(?P<era>BCE?)|AD|CE)\b",
        r"(?:AD|CE)\s(?P<year>\d{1,4})\b",
    )
]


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


def find_dates(text: str) -> list[Date]:
    """Dates that say more than a bare year, which only its surroundings tell from a number."""
    dates: list[Date] = []
    for pattern in _PATTERNS:
        for match in pattern.finditer(text):
            span = Span(match.start(), match.end() - match[0].endswith("."))
            if not any(span.overlaps(date.span) for date in dates):
                dates.append(_read(span, match.groupdict()))
    return sorted(dates, key=lambda date: date.span)


def _read(span: Span, parts: dict[str, str | None]) -> Date:
    number = {name: int(part) for name, part in parts.items() if part and part.isdigit()}
    years = None
    if "decade" in number:
        first = number["decade"] + (1900 if number["decade"] < 100 else 0)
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
    return Date(span, years, number.get("month") or _MONTH_NUMBERS.get(month_name), number.get("day"))
