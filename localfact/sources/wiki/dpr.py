"""DPR's psgs_w100.tsv. It cuts articles every 100 words, mid-sentence, so they are put together again."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from localfact.files.csv_rows import csv_rows
from localfact.files.encodings import UNDECODED
from localfact.sources.base import Block, Document, Problems
from localfact.sources.batches import Records
from localfact.sources.lines import GAP, tidy
from localfact.sources.streams import Stream
from localfact.sources.wiki.extracted import with_gaps

_COLUMNS = ("id", "text", "title")
_SENTENCE_END = re.compile(r"""[.!?。！？]["”’')\]]*$""")
_CUT_PASSAGE = 90  # words; a shorter one ended by itself
_MOST_ROWS = 1000
_SHORTEST_PADDING = 2  # words


class _Row(NamedTuple):
    id: str
    text: str
    title: str


def _header(line: str) -> list[str]:
    return [name.strip().strip('"').lower() for name in line.split("\t")]


def recognises(head: bytes) -> bool:
    first = re.match(rb"\s*([^\r\n]{0,500})", head)
    return first is not None and set(_header(first[1].decode(errors="replace"))).issuperset(_COLUMNS)


def read(stream: Stream, problems: Problems) -> Records:
    return Records(_parse, ((sum(len(row.text) for row in rows), rows) for rows in _articles(stream, problems)))


def _parse(rows: list[_Row], problems: Problems) -> list[Document]:
    return [_document(rows)]


def _articles(stream: Stream, problems: Problems) -> Iterator[list[_Row]]:
    article: list[_Row] = []
    for row in _rows(stream, problems):
        if article and not (len(article) < _MOST_ROWS and _follows(row, article[-1])):
            yield article
            article = []
        article.append(row)
    if article:
        yield article


def _follows(row: _Row, before: _Row) -> bool:
    are_numbered = all(id.isdecimal() and len(id) < 20 for id in (row.id, before.id))
    return bool(row.title) and row.title == before.title and are_numbered and int(row.id) == int(before.id) + 1


def _rows(stream: Stream, problems: Problems) -> Iterator[_Row]:
    lines = stream.as_text()
    end, header = next((number, _header(line)) for number, line in enumerate(lines, 1) if line.strip())
    for used, fields in csv_rows(lines, "\t", len(header)):
        record, number, end = "".join(used), end + 1, end + len(used)
        if not record.strip().strip("\x1a") or _header(record[:500].lstrip("\ufeff")) == header:  # as `cat` repeats it
            continue
        if UNDECODED.search(record):
            problems.skip(number, "it is not UTF-8")
        elif fields is None:
            problems.skip(number, "it has a quotation mark that is not closed or doubled")
        elif len(fields) <= max(map(header.index, _COLUMNS)) or any(map(str.strip, fields[len(header) :])):
            problems.skip(number, f"it has {len(fields)} fields, and the header has {len(header)}")
        elif (row := _Row(*(tidy(fields[header.index(name)]) for name in _COLUMNS))).text:
            yield row._replace(id=row.id or f"line-{number}")
        else:
            problems.skip(number, "its `text` is empty")


def _document(rows: list[_Row]) -> Document:
    first, last = rows[0], rows[-1]
    text = " ".join(row.text for row in rows)
    if len(rows) > 1:
        text = _without_padding(text, len(last.text))
    if first.title and text.startswith(f"{first.title} {first.title}"):  # an article starts with its title
        text = text[len(first.title) + 1 :]
    if first.text.count(" ") >= _CUT_PASSAGE and text[0].islower():
        text = f"{GAP} {text}"
    if last.text.count(" ") >= _CUT_PASSAGE and not _SENTENCE_END.search(text):
        text = f"{text} {GAP}"
    source = f"dpr:{first.id}" if first is last else f"dpr:{first.id}-{last.id}"
    return Document(first.title or None, source, [Block("prose", None, [with_gaps(text) or text])])


def _without_padding(text: str, last_size: int) -> str:
    """An article's last passage is filled up to 100 words with the article's start."""
    for space in re.finditer(" ", text[-last_size:]):
        end = len(text) - last_size + space.start()
        if text.count(" ", end) >= _SHORTEST_PADDING and text.startswith(text[end + 1 :]):
            return text[:end]
    return text
