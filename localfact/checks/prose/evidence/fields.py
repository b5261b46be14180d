"""The fields of a JSON context or an infobox, put into words that a judge can read."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from pydantic import JsonValue

_CONTAINERS = frozenset("attributes properties fields data info information details metadata features items".split())
_TEXT_KEYS = ("text", "content", "page_content", "snippet", "body", "passage")
_WEEK = frozenset("monday tuesday wednesday thursday friday saturday sunday".split())
_HOURS = re.compile(r"([012]?\d):([0-5]?\d) ?[-–] ?([012]?\d):([0-5]?\d)")
_SERIES_LENGTHS = range(3, 13)


def label_of(keys: Sequence[str]) -> str:
    """The last two keys as words, less any that says nothing: "attributes", "FreeParking" is "free parking"."""
    words = [word for key in keys[-2:] for word in re.sub(r"(?<=[a-z])(?=[A-Z][a-z]{2})|_", " ", key).lower().split()]
    telling = [word for word in words[:-1] if word not in _CONTAINERS] + words[-1:]
    return " ".join(dict.fromkeys(telling)) or "value"


def as_flag(value: JsonValue) -> bool | None:
    return {"true": True, "yes": True, "false": False, "no": False}.get(str(value).lower())


def in_words(label: str, value: JsonValue) -> str:
    flag = as_flag(value)
    if flag is None:
        return f"{label.capitalize()}: {_value_in_words(str(value))}"
    verb, _, rest = label.partition(" ")
    if verb == "is" and rest:
        return f"It {'is' if flag else 'is not'} {rest}"
    return f"It {'has' if flag else 'does not have'} {rest if verb == 'has' and rest else label}"


def infobox_line(owner: str, line: str) -> str:
    return f"{owner}, {line[:1].lower()}{line[1:]}" if owner and ": " in line else line


def row_lines(items: Sequence[JsonValue], longest: int) -> list[str]:
    """A list of flat objects with much the same keys is a table. Its rows are named by their `name` or `title`."""
    rows = [item for item in items if isinstance(item, dict) and item]
    is_flat = all(not isinstance(one, dict | list) and len(str(one)) < longest for row in rows for one in row.values())
    is_flat = is_flat and not any(key.lower() in _TEXT_KEYS for row in rows for key in row)
    if len(rows) < max(len(items), 2) or not is_flat or len(set.intersection(*map(set, rows))) < 2:
        return []
    return [
        "; ".join(
            f"{label_of([key]).capitalize()}: {('Yes' if value else 'No') if isinstance(value, bool) else value}"
            for key, value in sorted(row.items(), key=lambda field: field[0].lower() not in ("name", "title"))
            if value not in (None, "")
        )
        or "Empty"
        for row in rows
    ]


def series_in_words(fields: Mapping[str, JsonValue]) -> str | None:
    """Fields of one shape, such as each day's hours, as one phrase: a claim about them all needs them all."""
    shapes = {re.sub(r"\d+", "0", value) if isinstance(value, str) else "" for value in fields.values()}
    if len(fields) not in _SERIES_LENGTHS or len(shapes) > 1 or "0" not in next(iter(shapes)):
        return None
    keys_by_value = defaultdict(list)
    for key, value in fields.items():
        keys_by_value[_value_in_words(str(value))].append(key)
    if len(keys_by_value) == 1 and {key.lower() for key in fields} == _WEEK:
        return f"{next(iter(keys_by_value))} every day of the week, Monday to Sunday"
    return "; ".join(f"{value} for {', '.join(keys)}" for value, keys in keys_by_value.items())


def _value_in_words(value: str) -> str:
    hours = _HOURS.fullmatch(value)
    if hours is None:
        return value
    clocks = [(int(hours[group]), int(hours[group + 1])) for group in (1, 3)]
    return " to ".join(f"{hour % 12 or 12}:{minute:02} {'PM' if 12 <= hour < 24 else 'AM'}" for hour, minute in clocks)
