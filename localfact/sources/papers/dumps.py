"""The reader of a JSON or XML catalogue, given the function that makes a work of one record."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from html.entities import html5

from lxml import etree

from localfact.files.encodings import STRAYS_AS_CP1252
from localfact.sources import json_records, xml_records
from localfact.sources.base import Piece, Problems
from localfact.sources.batches import Records
from localfact.sources.papers.work import Work, convert
from localfact.sources.streams import Stream

_NAMED_ENTITY = re.compile(r"&(\w+;)")
_PREFIXES = re.compile(r"""(</?)[\w.-]+:|\s(?:xmlns|[\w.-]+:[\w.-]+)\s*=\s*(?:"[^"]*"|'[^']*')(?=[^<>]*>)""")

_FromJson = Callable[[json_records.Record], Work | None]
_FromXml = Callable[[etree._Element], Work | None]


def read_json(to_work: _FromJson, stream: Stream, problems: Problems) -> Records:
    return Records.of(partial(_parse_json, to_work), json_records.pieces(stream, problems))


def read_xml(tags: str, to_work: _FromXml, stream: Stream, problems: Problems) -> Records:
    # A Latin-1 declaration is not trusted: editors keep it when they save as UTF-8.
    text = stream.as_text(errors=STRAYS_AS_CP1252)
    return Records.of(partial(_parse_xml, to_work), xml_records.pieces(text, problems, tags))


def _parse_json(to_work: _FromJson, piece: Piece, problems: Problems) -> Iterator[Work]:
    return convert(json_records.records(piece, problems), to_work, problems)


def _parse_xml(to_work: _FromXml, piece: Piece, problems: Problems) -> Iterator[Work]:
    """`to_work` is given an element without namespaces."""
    place, xml = piece
    if "xmlns" in xml or ":" in xml.partition(">")[0].partition(" ")[0] or "<dc:" in xml:
        xml = _PREFIXES.sub(r"\1", xml)
    record = xml_records.element((place, _NAMED_ENTITY.sub(_numbered_entity, xml)), problems)
    return convert([] if record is None else [(place, record)], to_work, problems)


def _numbered_entity(entity: re.Match[str]) -> str:
    """DBLP's DTD defines HTML's names."""
    return "".join(f"&#{ord(letter)};" for letter in html5.get(entity[1], "")) or entity[0]


def child_texts(element: etree._Element) -> dict[str, list[str]]:
    """The text of each child by its tag, on one line and with inline markup dropped."""
    texts: dict[str, list[str]] = {}
    for child in element:
        text = "".join(map(str, child.itertext())) if len(child) else child.text
        if text and (text := " ".join(text.split())):
            texts.setdefault(child.tag, []).append(text)
    return texts
