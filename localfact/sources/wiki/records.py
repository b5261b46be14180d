"""Reading JSON records whose fields may be missing or of any type."""

import re
from collections.abc import Iterator
from typing import Any

from localfact.sources.documents import Problems
from localfact.sources.lines import tidy
from localfact.sources.papers.streams import Piece, as_text, json_pieces, json_records
from localfact.sources.streams import Stream

Record = dict[str, Any]

# JSON may come after comments, or in a Markdown fence.
_JSON_START = re.compile(rb"((?:\s*+(?:#|//|```)[^\r\n]*+)*+)\s*+[{\[]")


def has_keys(head: bytes, *keys: str) -> bool:
    """Whether this is JSON with all these keys."""
    is_json = bool(_JSON_START.match(head))
    return is_json and all(re.search(rf'"{key}"\s*:'.encode(), head) for key in keys)


def pieces(stream: Stream, problems: Problems) -> Iterator[Piece]:
    """The values of JSON Lines or of an array, not yet decoded."""
    if start := _JSON_START.match(stream.head):
        stream.content.read(start.end(1))
    yield from json_pieces(as_text(stream.content), lambda why: problems.skip(None, why))


def records(piece: Piece, problems: Problems) -> Iterator[tuple[str, Record]]:
    """A piece's objects, each with its place."""
    for place, record in json_records(piece, lambda why: problems.skip(None, why)):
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
