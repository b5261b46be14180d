"""JSON Lines: one object a line, with `text` and optional `title`, `id`, `url` and `date`."""

import json
import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from localfact.files.encodings import UNDECODED
from localfact.sources.base import Document, Problems, Unreadable
from localfact.sources.batches import Records
from localfact.sources.lines import iso_day, tidy
from localfact.sources.outline import Outline
from localfact.sources.streams import Stream
from localfact.sources.wiki.extracted import WIKIEXTRACTOR_ADDRESS, extracted_article

_OBJECT_LINE = re.compile(rb'(?:\A|[\r\n])[\s\x1e]*\{\s*"')
_ARRAY = re.compile(rb"\s*\[\s*\{")
_SPREAD_OBJECT = re.compile(rb"\s*\{[ \t]*[\r\n]")
_HEADINGS = ("heading", "title", "header", "section", "name")
_BODIES = ("text", "content", "body", "paragraphs", "sections", "subsections")
_DEEPEST_SECTION = 30


def recognises(head: bytes) -> bool:
    return bool(_OBJECT_LINE.search(head) or _ARRAY.match(head))


def read(stream: Stream, problems: Problems) -> Records:
    first_line, _, rest = stream.head.strip().partition(b"\n")
    is_stray_row = bool(rest) and first_line.rstrip().endswith(b"]")
    if (_ARRAY.match(stream.head) and not is_stray_row) or _SPREAD_OBJECT.match(stream.head):
        query = ".[]" if _ARRAY.match(stream.head) else "."
        raise Unreadable("is JSON but not JSON Lines", f"put one object on each line (jq -c '{query}')")
    lines = stream.as_text()
    return Records(partial(_parse, stream.name), ((len(line), (number, line)) for number, line in enumerate(lines, 1)))


def _parse(file: str, record: tuple[int, str], problems: Problems) -> Iterator[Document]:
    number, line = record
    # Files joined with `cat` keep their byte-order marks.
    if line := line.strip().strip("\ufeff\x1a"):
        try:
            if document := row_document(_row(line), file, number, problems, WIKIEXTRACTOR_ADDRESS):
                yield document
        except ValueError as error:
            problems.skip(number, str(error))


def _row(line: str) -> dict[str, Any]:
    if UNDECODED.search(line):
        raise ValueError("it is not UTF-8")
    try:
        # Numbers stay as they were written, so that the id 0704.1000 or 1.10 keeps its digits.
        row = json.loads(line, strict=False, parse_float=str, parse_constant=lambda _: None)
    except (ValueError, RecursionError):
        raise ValueError("it is not valid JSON") from None
    if not isinstance(row, dict):
        raise ValueError("it is not a JSON object")
    return row


def row_document(
    row: dict[str, Any], file: str, number: int, problems: Problems, articles: re.Pattern[str]
) -> Document | None:
    """A row whose `url` matches `articles` is a wiki's page, and may be empty. A malformed row raises ValueError."""
    fields = {key.strip().lower(): value for key, value in row.items()} | row
    text, title, url = fields.get("text"), _label(fields, "title"), _label(fields, "url")
    if not isinstance(text, str | list):
        raise ValueError("it has no `text`" if text is None else "its `text` is no string or list of sections")
    id = _label(fields, "id")
    is_article = url and id and id.isdecimal() and articles.match(url) and not fields.get("date")
    if isinstance(text, str) and title and id and url and is_article:
        return extracted_article(id, url, title, text)
    outline = Outline()
    _add_section(outline, text, 0)
    if not (blocks := outline.finish()):
        raise ValueError("its `text` is empty")
    day = iso_day(fields.get("date"))
    if fields.get("date") and not day:
        problems.remark(number, "a `date` is left out because it is not a day written year first, as in 2021-03-04")
    return Document(title, id or url or f"{file}:{number}", blocks, day)


def _add_section(outline: Outline, section: object, level: int) -> None:
    """A text, a list of sections, or an object that has those under a heading."""
    if level > _DEEPEST_SECTION:
        raise ValueError("its `text` has sections nested too deeply")
    if isinstance(section, str):
        outline.add("prose", [paragraph for line in section.splitlines() if (paragraph := tidy(line))])
    elif isinstance(section, list):
        for part in section:
            _add_section(outline, part, level + 1)
    elif isinstance(section, dict):
        named = {re.sub(r"^section_?(?=.)(?!s$)", "", key.strip().lower()): part for key, part in section.items()}
        if named.keys().isdisjoint(_BODIES):
            raise ValueError("a section of its `text` has no `text`")
        if heading := next((tidy(name) for key in _HEADINGS if isinstance(name := named.get(key), str)), None):
            outline.heading(level, heading)
        for key in _BODIES:
            _add_section(outline, named.get(key), level + 1)
    elif section is not None:
        raise ValueError("a section of its `text` is no string")


def _label(fields: dict[str, Any], key: str) -> str | None:
    value = fields.get(key)
    if value is None:
        return None
    if isinstance(value, list | dict):
        raise ValueError(f"its `{key}` is not a string")
    return tidy(str(value)) or None
