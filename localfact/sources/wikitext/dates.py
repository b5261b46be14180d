"""Templates that hold dates. They all read "April 29, 1970"."""

import re

from localfact.sources.wikitext.call import Call, Renderer, each
from localfact.sources.wikitext.marks import UNKNOWN
from localfact.text import months

_ISO = re.compile(r"(\d{4})-(\d\d?)(?:-(\d\d?))?")
_SMALL_NUMBER = re.compile(r"[0-9]{1,4}")
_ENDINGS = {"d": "died", "d.": "died", "div": "divorced", "div.": "divorced", "sep": "separated", "ann": "annulled"}


def _written(year: str, month: str = "", day: str = "") -> str:
    if iso := _ISO.fullmatch(year):
        year, month, day = iso[1], iso[2], iso[3] or ""
    if _SMALL_NUMBER.fullmatch(month):
        month = months.NAMES[int(month) - 1] if 1 <= int(month) <= 12 else ""
    if not year:
        return UNKNOWN
    if not month:
        return year
    return f"{month} {day.lstrip('0')}, {year}" if day.lstrip("0") else f"{month} {year}"


def _date(call: Call) -> str:
    if " " in call.at(0):  # already in words
        return " ".join(call.filled)
    return _written(call.at(0) or call.get("year"), call.at(1) or call.get("month"), call.at(2) or call.get("day"))


def _first_value(call: Call) -> str:
    return _written(call.at(0))


def _years_between(earlier: list[str], later: list[str]) -> int | None:
    if len(earlier + later) != 6 or not all(map(_SMALL_NUMBER.fullmatch, earlier + later)):
        return None
    start, end = [*map(int, earlier)], [*map(int, later)]
    return end[0] - start[0] - (end[1:] < start[1:])


def _death(call: Call) -> str:
    age = _years_between(call.values[3:6], call.values[:3])
    return _date(call) + (f" (aged {age})" if age is not None else "")


def _age(call: Call) -> str:
    """An age that is counted up to today is not in the page."""
    age = _years_between(call.values[:3], call.values[3:6])
    return UNKNOWN if age is None else str(age)


def _as_of(call: Call) -> str:
    if alternative := call.get("alt"):
        return alternative
    opening = "" if call.get("bare") else "Since" if call.get("since") else "As of"
    words = [opening.lower() if call.get("lc") else opening, call.get("pre"), _date(call)]
    return " ".join(filter(None, words)) + call.get("post")


def _marriage(call: Call) -> str:
    ending = call.get("end", "reason")
    events = [f"married {call.at(1)}"] if call.at(1) else []
    if call.at(2):
        events.append(f"{_ENDINGS.get(ending.lower(), ending) or 'until'} {call.at(2)}")
    return f"{call.at(0)} ({'; '.join(events)})" if events else call.at(0)


def _span(prefix: str) -> Renderer:
    return lambda call: f"{prefix} {'–'.join(call.filled[:2])}".rstrip()


def _old_style(call: Call) -> str:
    if call.name == "oldstyledateny":
        return f"{call.at(0)} (Old Style {call.at(1)})"
    return f"{call.at(0)} {call.at(1)} (Old Style {' '.join(call.filled[2:4])})"


DATES: dict[str, Renderer] = {
    **each(
        "birth date, birth date and age, birthdate, birthdate and age, bda, dob, date of birth, death date, start date,"
        "start date and age, start date and years ago, end date, end date and age, release date, release date and age,"
        "dts, date table sorting, launch date",
        _date,
    ),
    **each(
        "birth-date, birth-date and age, death-date, death-date and age, start-date, end-date, date, birth year,"
        "birth year and age, death year, death year and age, birth date text, death date text, format date",
        _first_value,
    ),
    **each("death date and age, dda, death date and given age", _death),
    **each("age, age in years", _age),
    **each("as of, asof", _as_of),
    **each("marriage, married", _marriage),
    **each("circa, c., ca, c", _span("c.")),
    **each("floruit, fl, fl.", _span("fl.")),
    **each("reign, r.", _span("reigned")),
    **each("oldstyledate, oldstyledateny, oldstyledatedy", _old_style),
    "film date": lambda call: _date(call) + (f" ({call.at(3)})" if call.at(3) else ""),
    **each("bce, bc, ce, ad", lambda call: f"{call.at(0)} {call.name.upper()}"),
}
