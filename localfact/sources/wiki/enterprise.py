"""Wikimedia Enterprise: articles with their HTML, and structured contents, as NDJSON or as the API's arrays."""

import json
from collections.abc import Iterator
from functools import partial

from localfact.sources.base import Block, Document, Piece, Problems, Redirect, Revision, Unreadable
from localfact.sources.batches import Records
from localfact.sources.html import read_page
from localfact.sources.infoboxes import Field, field_lines
from localfact.sources.json_records import Record, has_keys, pieces, records
from localfact.sources.lines import iso_day, storable, without_stray_punctuation
from localfact.sources.outline import Outline
from localfact.sources.streams import Stream
from localfact.sources.tables import Cell, row_lines
from localfact.sources.wiki.fields import is_article, objects, raw, string, strings
from localfact.sources.wikitext import read_wikitext

_MARKS = (
    ("article_body",),
    ("article_sections",),
    ("is_part_of", "in_language"),
    ("has_parts", "sections"),
    ("has_parts", "infobox(?:es)?"),
)
_LONGEST_NUMBER = 18
_ITEMS = ("list_item", "definition", "definition_term")


def recognises(head: bytes) -> bool:
    return any(has_keys(head, *keys) for keys in _MARKS)


def read(stream: Stream, problems: Problems) -> Records:
    return Records.of(partial(_parse, stream.name), pieces(stream, problems))


def _parse(file: str, piece: Piece, problems: Problems) -> Iterator[Revision]:
    for place, record in records(piece, problems):
        if not is_article(string(record, "namespace", "identifier")):
            continue
        try:
            if revision := _revision(record, file, place):
                yield revision
        except (Unreadable, RecursionError):
            problems.skip(None, f"{place}: it is nested too deeply")
        except ValueError as error:
            problems.skip(None, f"{place}: {error}")


def _revision(record: Record, file: str, place: str) -> Revision | None:
    language = string(record, "in_language", "identifier").partition("-")[0] or None
    site = string(record, "is_part_of", "identifier") or (f"{language}wiki" if language else "wiki")
    title, version = string(record, "name") or _infobox_name(record), string(record, "version", "identifier")
    id = string(record, "identifier") or string(record, "name")
    page = f"{site}:{id}" if id else f"{file}:{place.rpartition(' ')[2]}"
    number = int(version) if version.isdecimal() and len(version) <= _LONGEST_NUMBER else 0
    if string(record, "event", "type") == "delete":
        return Revision(page, number, ())
    if not (blocks := _blocks(record, title, language)):
        return Revision(page, number, ())
    source, day = page + (f"@{version}" if version else ""), iso_day(record.get("date_modified"))
    aliases = (string(redirect, "name") for redirect in objects(record.get("redirects")))
    redirects = [Redirect(alias, title, site) for alias in aliases if alias and title]
    return Revision(page, number, (Document(title or None, source, blocks, day, language, site), *redirects))


def _blocks(record: Record, title: str, language: str | None) -> list[Block]:
    if html := raw(record, "article_body", "html"):
        return read_page(html, is_wiki=True).blocks
    if wikitext := raw(record, "article_body", "wikitext"):
        return read_wikitext(storable(wikitext), title=title, language=language)
    if blocks := _Structured(record).blocks():
        return blocks
    raise ValueError("it has no `article_body`, sections or abstract")


def _parts(record: Record, *keys: str) -> list[Record]:
    """Exports to tables keep these trees as JSON in a string."""
    value = next((record[key] for key in keys if record.get(key)), None)
    return objects(json.loads(value) if isinstance(value, str) and value.startswith("[") else value)


def _infobox_name(record: Record) -> str:
    """The API leaves out the fields that were not asked for, even the name."""
    tops = (part for infobox in _parts(record, "infoboxes", "infobox") for part in _parts(infobox, "has_parts"))
    return string(next(tops, {}), "name")


class _Structured:
    def __init__(self, record: Record) -> None:
        self._record = record
        self._outline = Outline(is_wiki=True)
        self._tables = {
            string(table, "identifier") or str(n): table for n, table in enumerate(_parts(record, "tables"))
        }

    def blocks(self) -> list[Block]:
        sections = _parts(self._record, "sections", "article_sections")
        if sections and string(sections[0], "name") in ("Abstract", ""):
            self._add(sections.pop(0) | {"type": "", "name": ""}, 0)
        else:
            self._outline.add("prose", strings(raw(self._record, "abstract").splitlines()))
        for section in sections:
            self._add({"type": "section"} | section, 0)
        self._outline.heading(1, "Tables")
        for name in list(self._tables):  # those that no section claimed
            self._add_table(name)
        for infobox in _parts(self._record, "infoboxes", "infobox"):
            self._outline.add("infobox", field_lines(_fields(infobox)))
        return self._outline.finish()

    def _add(self, part: Record, level: int) -> None:
        kind, name, value = string(part, "type"), string(part, "name"), without_stray_punctuation(string(part, "value"))
        if kind == "section" or (name and not value and part.get("has_parts")):
            self._outline.heading(level := level + 1, name)
        if value and kind != "image":
            line = f"{name}: {value}" if name and kind == "field" else value
            self._outline.add("list" if kind in _ITEMS else "prose", [line])
        self._outline.add("list", strings(part.get("values")))
        for reference in objects(part.get("table_references")):
            self._add_table(string(reference, "identifier"))
        for child in _parts(part, "has_parts"):
            self._add(child, level)

    def _add_table(self, name: str) -> None:
        table = self._tables.pop(name, {})
        rows = [
            [Cell(string(cell, "value"), is_header=key == "headers") for cell in objects(row)]
            for key in ("headers", "rows")
            if isinstance(table.get(key), list)
            for row in table[key]
        ]
        self._outline.add("table", row_lines(rows))


def _fields(infobox: Record) -> Iterator[Field]:
    waiting, is_first = _parts(infobox, "has_parts")[::-1], True
    while waiting:
        part = waiting.pop()
        name, value = string(part, "name"), string(part, "value") or "; ".join(strings(part.get("values")))
        if string(part, "type") == "section":
            yield Field("" if is_first else name, None)  # the first is the subject's name
        elif value and (name or not part.get("images")) and string(part, "type") != "image":
            yield Field(name, value)
        waiting += reversed(_parts(part, "has_parts"))
        is_first = False
