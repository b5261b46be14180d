"""Reading JSON records whose fields may be missing or of any type."""

import re
from collections.abc import Iterator
from typing import Any

from localfact.sources.documents import Problems
from localfact.sources.lines import tidy
from localfact.sources.papers.streams import as_text, json_records
from localfact.sources.streams import Stream

Record = dict[str, Any]

# JSON may come after comments, or in a Markdown fence.
_JSON_START = re.compile(rb"((?:\s*+(?:#|//|```)[^\r\n]*+)*+)\s*+[{\[]")


def has_keys(head: bytes, *keys: str) -> bool:
    """Whether this is JSON with all these keys."""
    is_json = bool(_JSON_START.match(head))
    return is_json and all(re.search(rf'"{key}"\s*:'.encode(), head) for key in keys)


def records(stream: Stream, problems: Problems) -> Iterator[tuple[str, Record]]:
    """The objects of JSON Lines or of an array, each with its place."""
    if start := _JSON_START.match(stream.head):
        stream.content.read(start.end(1))
    for place, record in json_records(as_text(stream.content), lambda why: problems.skip(None, why)):
        if isinstance(record, dict):
            yield place, record
        else:
            problems.skip(None, f"{place}: it is not a JSON object")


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
