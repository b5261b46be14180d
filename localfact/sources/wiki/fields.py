"""Reading JSON records whose fields may be missing or of any type."""

import re
from typing import Any

from localfact.sources.json_records import Record
from localfact.sources.lines import tidy


def raw(record: Record, *path: str) -> str:
    value: Any = record
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    if isinstance(value, float) and value.is_integer():  # data frames make 12.0 of 12
        value = int(value)
    return str(value) if isinstance(value, str | int) else ""


def string(record: Record, *path: str) -> str:
    return tidy(raw(record, *path))


def is_article(namespace: str) -> bool:
    """Only a number can say that it is not."""
    return not re.fullmatch(r"-?[1-9]\d*", namespace)


def objects(value: object) -> list[Record]:
    return [part for part in (value if isinstance(value, list) else [value]) if isinstance(part, dict)]


def strings(value: object) -> list[str]:
    return [
        text
        for part in (value if isinstance(value, list) else [value])
        if isinstance(part, str) and (text := tidy(part))
    ]
