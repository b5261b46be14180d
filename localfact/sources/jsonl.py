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
_SURROGATE = re.compile("[\ud800-\udfff]")
_CONTROL = re.compile(r"\x1b\[[0-9;]*m|[\0-\x08\x0e-\x1b\x7f]")
_DAY = re.compile(r"\s*(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?!\d)")


def recognises(head: bytes) -> bool:
    return bool(_OBJECT_LINE.search(head) or _ARRAY.match(head))


def read(stream: Stream, problems: Problems) -> Iterator[Document]:
    first_line, _, rest = stream.head.strip().partition(b"\n")
    is_stray_row = bool(rest) and first_line.rstrip().endswith(b"]")
    if (_ARRAY.match(stream.head) and not is_stray_row) or _SPREAD_OBJECT.match(stream.head):
        query = ".[]" if _ARRAY.match(stream.head) else "."
        raise LocalfactError(
            f"{stream.path} is JSON but not JSON Lines; put one object on each line (jq -c '{query}')."
        )
    lines = io.TextIOWrapper(stream.content, encoding="utf-8", errors="surrogateescape")
    for number, line in enumerate(lines, 1):
        # Files joined with `cat` keep their byte-order marks.
        if line := line.strip().lstrip("\ufeff"):
            try:
                yield _document(line, stream.path.name, number, problems)
            except ValueError as error:
                problems.skip(number, str(error))


def _document(line: str, file: str, number: int, problems: Problems) -> Document:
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
    day = _day(fields.get("date"))
    if fields.get("date") and not day:
        problems.remark(number, "a `date` is left out because it is not a day written year first, as in 2021-03-04")
    return Document(
        title=_label(fields, "title"),
        source=_label(fields, "id") or _label(fields, "url") or _tidy(f"{file}:{number}"),
        blocks=[Block("prose", None, paragraphs)],
        date=day,
    )


def _tidy(text: str) -> str:
    return " ".join(_SURROGATE.sub("\ufffd", _CONTROL.sub("", text)).split())


def _label(fields: dict[str, Any], key: str) -> str | None:
    value = fields.get(key)
    if value is None:
        return None
    if isinstance(value, list | dict):
        raise ValueError(f"its `{key}` is not a string")
    return _tidy(str(value)) or None


def _day(value: object) -> str | None:
    written = _DAY.match(str(value))
    try:
        return date(*map(int, written.groups())).isoformat() if written else None
    except ValueError:
        return None
