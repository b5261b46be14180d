"""JSON Lines: one object a line, with `text` and optional `title`, `id`, `url` and `date`."""

import io
import json
import re
from collections.abc import Iterator
from datetime import date
from typing import Any

from localfact.errors import LocalfactError
from localfact.sources.documents import Block, Document, Problems
from localfact.sources.streams import Stream

_OBJECT_LINE = re.compile(rb'(?:\A|[\r\n])[\s\x1e]*\{\s*"')
_ARRAY = re.compile(rb"\s*\[\s*\{")
_SPREAD_OBJECT = re.compile(rb"\s*\{[ \t]*[\r\n]")
_UNDECODED = re.compile("[\udc80-\udcff]")
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def recognises(head: bytes) -> bool:
    return bool(_OBJECT_LINE.search(head) or _ARRAY.match(head))


def read(stream: Stream, problems: Problems) -> Iterator[Document]:
    if _ARRAY.match(stream.head) or _SPREAD_OBJECT.match(stream.head):
        query = ".[]" if _ARRAY.match(stream.head) else "."
        raise LocalfactError(
            f"{stream.path} is JSON but not JSON Lines; put one object on each line (jq -c '{query}')."
        )
    lines = io.TextIOWrapper(stream.content, encoding="utf-8", errors="surrogateescape")
    for number, line in enumerate(lines, 1):
        # Files joined with `cat` keep their byte-order marks.
        if line := line.strip().lstrip("\ufeff"):
            try:
                yield _document(line, f"{stream.path.name}:{number}")
            except ValueError as error:
                problems.skip(number, str(error))


def _document(line: str, place: str) -> Document:
    if _UNDECODED.search(line):
        raise ValueError("it is not UTF-8")
    try:
        # Numbers stay as they were written, so that the id 0704.1000 or 1.10 keeps its digits.
        row = json.loads(line, strict=False, parse_float=str, parse_constant=lambda _: None)
    except (ValueError, RecursionError):
        raise ValueError("it is not valid JSON") from None
    if not isinstance(row, dict):
        raise ValueError("it is not a JSON object")
    fields = {key.strip().lower(): value for key, value in row.items()} | row
    text = fields.get("text")
    if not isinstance(text, str):
        raise ValueError("it has no `text`" if text is None else "its `text` is not a string")
    paragraphs = [paragraph for part in text.splitlines() if (paragraph := _tidy(part))]
    if not paragraphs:
        raise ValueError("its `text` is empty")
    return Document(
        title=_label(fields, "title"),
        source=_label(fields, "id") or _label(fields, "url") or _tidy(place),
        blocks=[Block("prose", None, paragraphs)],
        date=_day(fields.get("date")),
    )


def _tidy(text: str) -> str:
    return " ".join(_UNSTORABLE.sub("\ufffd", text).split())


def _label(fields: dict[str, Any], key: str) -> str | None:
    value = fields.get(key)
    if value is None:
        return None
    if isinstance(value, list | dict):
        raise ValueError(f"its `{key}` is not a string")
    return _tidy(str(value)) or None


def _day(value: object) -> str | None:
    try:
        return date.fromisoformat(str(value)[:10]).isoformat()
    except ValueError:
        return None
