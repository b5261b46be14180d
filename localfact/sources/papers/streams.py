"""Cutting JSON and XML into records, so that memory stays flat and a bad record costs only itself."""

import codecs
import io
import json
import re
from collections.abc import Iterator
from html.entities import html5
from itertools import chain
from typing import IO, Any, TextIO

from lxml import etree
from pydantic_core import from_json

from localfact.sources.papers.work import OnMalformed

Piece = tuple[str, str]  # a place in a dump, and the text of what stands there

CHUNK = 1 << 20
LONGEST_RECORD = 32 << 20

_HEAD = 1 << 16
_DECODER = json.JSONDecoder(strict=False)
_XML_PARSER = etree.XMLParser(resolve_entities=False, no_network=True, load_dtd=False, remove_comments=True)
_LIST_START = re.compile(r'"(?:items|results)"\s*:\s*\[')
_BETWEEN_VALUES = re.compile(r"[\s,\ufeff]*")
_JSON_BRACKET = re.compile(r'"(?:[^"\\\n]|\\.)*+"|[{}]')
_NAMED_ENTITY = re.compile(r"&(\w+;)")
_PREFIXES = re.compile(r"""(</?)[\w.-]+:|\s(?:xmlns|[\w.-]+:[\w.-]+)\s*=\s*(?:"[^"]*"|'[^']*')(?=[^<>]*>)""")


def _windows_letters(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeDecodeError):
        raise error
    return bytes(error.object[error.start : error.end]).decode("cp1252", "replace"), error.end


# Bibliographies are pasted together from UTF-8 and Latin-1 files.
codecs.register_error("localfact-windows", _windows_letters)


class _Replayed(io.RawIOBase):
    """A stream with its first bytes put back."""

    def __init__(self, head: bytes, rest: IO[bytes]) -> None:
        self._head = io.BytesIO(head)
        self._rest = rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._head.read(len(buffer)) or self._rest.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)


def _encoding(head: bytes) -> str:
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if b"\0" in head[:2]:
        return "utf-16-le" if head[0] else "utf-16-be"
    # A Latin-1 declaration is not trusted: editors keep it when they save as UTF-8, and real Latin-1 falls back.
    return "utf-8-sig"


def head_text(head: bytes) -> str:
    return head.decode(_encoding(head), "replace").lstrip().replace("\r", "\n")


def as_text(stream: IO[bytes]) -> TextIO:
    head = stream.read(4)
    return io.TextIOWrapper(io.BufferedReader(_Replayed(head, stream), _HEAD), _encoding(head), "localfact-windows")


def json_has(head: str, *keys: str) -> bool:
    """Whether this is JSON with all these keys; each is a regular expression."""
    return head.startswith(("{", "[")) and all(re.search(rf'(?<!\\)"(?:{key})"\s*:', head) for key in keys)


def json_pieces(text: TextIO, on_malformed: OnMalformed) -> Iterator[Piece]:
    """The values of JSON Lines, of an array, or of an API's pages, however they are indented."""
    head = text.read(_HEAD)
    start = head.lstrip()
    lines = start.split("\n", 3)
    if start.startswith("[") or _LIST_START.search(head) or any(line[:1] in ' \t"' for line in lines[1:2] if line):
        in_lines = start.startswith("{") and len(lines) > 2 and lines[1].lstrip().startswith("{")
        if not (in_lines and lines[0].rstrip().endswith("}")):
            return _JsonValues(head, text, on_malformed).records()
    numbered = enumerate(chain(io.StringIO(head + text.readline()), text), 1)
    return ((f"line {number}", line) for number, written in numbered if (line := written.strip("\ufeff\x1a, \t\n")))


def json_records(piece: Piece, on_malformed: OnMalformed) -> list[tuple[str, Any]]:
    place, text = piece
    try:
        return [(place, record) for record in _unwrap(_decode(text))]
    except (ValueError, RecursionError):
        on_malformed(f"{place}: it is not valid JSON")
        return []


def _decode(line: str) -> Any:
    try:
        return from_json(line, cache_strings="keys")
    except (ValueError, TypeError):  # the slower parser also takes raw tabs and half surrogate pairs
        return _DECODER.decode(line)


def _unwrap(value: Any) -> list[Any]:
    if isinstance(value, dict) and "title" not in value:
        value = value["message"] if isinstance(value.get("message"), dict) else value
        value = next((value[key] for key in ("items", "results") if isinstance(value.get(key), list)), value)
    return value if isinstance(value, list) else [value]


class _JsonValues:
    """JSON that is not one record a line: lists of records are entered, never loaded whole."""

    def __init__(self, head: str, text: TextIO, on_malformed: OnMalformed) -> None:
        self._buffer, self._position = head, 0
        self._text = text
        self._on_malformed = on_malformed
        self._count = 0

    def records(self) -> Iterator[Piece]:
        if self._next_character() == "[":
            while self._next_character() == "[":
                self._position += 1
                yield from self._values(in_list=True)
            if self._next_character() == "{":  # JSON Lines, joined on with `cat`
                yield from self._values(in_list=False)
        elif _LIST_START.search(self._buffer):
            while self._enter_next_page():
                yield from self._values(in_list=True)
        else:
            yield from self._values(in_list=False)

    def _values(self, in_list: bool) -> Iterator[Piece]:
        while (character := self._next_character()) not in ("", "]"):
            start = self._position
            try:
                _, self._position = _DECODER.raw_decode(self._buffer, start)
            except (ValueError, RecursionError):
                end = self._end_of_object()
                # Near the buffer's end, a brace in a string that is cut off may pass for the object's.
                may_be_cut = end is None or len(self._buffer) - end < _HEAD
                if may_be_cut and len(self._buffer) - self._position < LONGEST_RECORD and self._refill():
                    continue
                self._count += 1
                rest = "" if end else ", and what follows it cannot be read"
                self._on_malformed(f"record {self._count}: it is not valid JSON{rest}")
                if end is None:
                    self._buffer, self._position, self._text = "", 0, io.StringIO()
                    return
                self._position = end
            else:
                self._count += 1
                yield f"record {self._count}", self._buffer[start : self._position]
        self._position += len(character)
        if in_list and not character:
            self._on_malformed(f"record {self._count + 1}: the file stops short")

    def _end_of_object(self) -> int | None:
        depth = 0
        for token in _JSON_BRACKET.finditer(self._buffer, self._position):
            depth += {"{": 1, "}": -1}.get(token[0], 0)
            if depth <= 0 and token[0] == "}":
                return token.end()
        return None

    def _enter_next_page(self) -> bool:
        while not (start := _LIST_START.search(self._buffer, self._position)):
            self._position = max(self._position, len(self._buffer) - 100)
            if not self._refill():
                return False
        self._position = start.end()
        return True

    def _next_character(self) -> str:
        while True:
            gap = _BETWEEN_VALUES.match(self._buffer, self._position)
            self._position = gap.end() if gap else self._position
            if self._position < len(self._buffer) or not self._refill():
                return self._buffer[self._position : self._position + 1]

    def _refill(self) -> bool:
        if more := self._text.read(CHUNK):
            self._buffer, self._position = self._buffer[self._position :] + more, 0
        return bool(more)


def xml_pieces(tags: str, text: TextIO, on_malformed: OnMalformed) -> Iterator[Piece]:
    """The elements named in `tags`, a regular expression."""
    return ((f"record {number}", fragment) for number, fragment in enumerate(_xml_fragments(text, tags), 1))


def xml_records(piece: Piece, on_malformed: OnMalformed) -> list[tuple[str, etree._Element]]:
    """An element without namespaces.

    It is parsed alone, so no parser ever sees a DOCTYPE, and no entity can name a file or an address.
    """
    place, fragment = piece
    if "xmlns" in fragment or ":" in fragment.partition(">")[0].partition(" ")[0] or "<dc:" in fragment:
        fragment = _PREFIXES.sub(r"\1", fragment)
    if "&" in fragment:
        fragment = _NAMED_ENTITY.sub(_numbered_entity, fragment)
    try:
        return [(place, etree.fromstring(fragment, _XML_PARSER))]
    except (etree.XMLSyntaxError, ValueError) as error:
        on_malformed(f"{place}: it is not well-formed XML ({str(error).partition(', line')[0]})")
        return []


def _numbered_entity(entity: re.Match[str]) -> str:
    """DBLP's DTD defines HTML's names."""
    return "".join(f"&#{ord(letter)};" for letter in html5.get(entity[1], "")) or entity[0]


def _xml_fragments(text: TextIO, tags: str) -> Iterator[str]:
    """From each opening tag to its closing tag, or to the next opening tag where that is missing."""
    boundary = re.compile(rf"<(?:!--.*?(?:-->|\Z)|(/?)(?:\w+:)?(?:{tags})(?:\s[^<>]*)?>)", re.DOTALL)
    buffer = ""
    while chunk := text.read(CHUNK):
        buffer += chunk
        start, scanned = None, 0
        for tag in boundary.finditer(buffer):
            if tag[1] is None:
                scanned = tag.end() if tag[0].endswith("-->") else tag.start()
                continue
            if start is not None or tag[1]:
                yield buffer[scanned if start is None else start : tag.end() if tag[1] else tag.start()]
            start, scanned = None if tag[1] else tag.start(), tag.end()
        buffer = buffer[scanned if start is None else start :]
        if len(buffer) > LONGEST_RECORD:
            yield buffer[:_HEAD]
            buffer = ""
    if any(tag[1] == "" for tag in boundary.finditer(buffer)):
        yield buffer


def child_texts(element: etree._Element) -> dict[str, list[str]]:
    """The text of each child by its tag, on one line and with inline markup dropped."""
    texts: dict[str, list[str]] = {}
    for child in element:
        text = "".join(map(str, child.itertext())) if len(child) else child.text
        if text and (text := " ".join(text.split())):
            texts.setdefault(child.tag, []).append(text)
    return texts
