"""A response's Markdown, read as sentences that know where they stand."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from localfact.text.sentences import split_sentences, trim
from localfact.types import Span

Role = Literal["sentence", "item", "heading", "cell", "code"]

_FENCE = re.compile(r"^[ \t]*(`{3,}|~{3,})[ \t]*([\w+#-]*)[^\n`]*$(.*?)(?:^[ \t]*\1[`~]*[ \t\r]*$|\Z)", re.M | re.S)
_PROSE_FENCES = ("", "text", "txt", "plaintext", "markdown", "md")
_TABLE = re.compile(r"^[^\n|]*\|.*\n(?=[^\n]*\|)[ \t|:]*-[ \t\r|:-]*(?:\n[^\n|]*\|.*)+", re.M)
_CELL = re.compile(r"(?:\\\||[^|])+|(?<=\|)(?<!\\\|)(?=\|)")  # an empty one keeps its column
_MARKER = re.compile(
    r"(?:>\s*)*(?:(?P<heading>#{1,6}\s+)|(?P<item>(?:[-*+–]\s+|[•◦▪]\s*|\(?(?:\d{1,3}|[a-z])[.)]\s+"
    r"|\d{1,2}(?:[、．）]|\.(?=[\u3400-\u9fff]))(?!\d)\s*|（[\d一二三四五六七八九十]{1,2}）\s*|[一二三四五六七八九十]、)+))?"
)
_BOLD_LINE = re.compile(r"(\*\*|__)[^*_]+(?<![.!。！])\1[:：]?")
_INLINE_MARKUP = [
    (re.compile(r"!?\[([^\[\]]*)\]\((?:[^()\s]|\([^()\s]*\))*\)"), r"\1"),
    (re.compile(r"\s?\[\^?\d{1,3}(?:, ?\d{1,3})*\]|\*\*|`|</?(?:b|i|em|strong|p|li|ul|ol|br|span|div) ?/?>"), ""),
    (re.compile(r"(?<![\w*])([*_]{1,2})(?=\S)([^*_]+)(?<=\S)\1(?![\w*])"), r"\2"),
    (re.compile(r"[\U0001f000-\U0001faff\u2600-\u27bf\ufe0f\u200b-\u200d\ufeff]"), ""),
]


@dataclass(frozen=True)
class Piece:
    span: Span
    text: str  # without markup; a table cell comes with its row's and its column's headers
    role: Role


def read_pieces(response: str) -> list[Piece]:
    pieces: list[Piece] = []
    position = 0
    for fence in _FENCE.finditer(response):
        pieces += _prose(response, Span(position, fence.start()))
        if fence[2].lower() in _PROSE_FENCES:
            pieces += _prose(response, Span(*fence.span(3)))
        else:
            pieces.append(Piece(trim(response, Span(*fence.span())), fence[3].strip(), "code"))
        position = fence.end()
    pieces += _prose(response, Span(position, len(response)))
    return [piece for piece in pieces if any(character.isalnum() for character in piece.text)]


def without_markup(text: str) -> str:
    for pattern, replacement in _INLINE_MARKUP:
        text = pattern.sub(replacement, text)
    return " ".join(re.sub(r"&#?\w{1,10};", lambda entity: html.unescape(entity[0]), text).split())


def _prose(response: str, region: Span) -> Iterator[Piece]:
    position = region.start
    for table in _TABLE.finditer(response, region.start, region.end):
        yield from _sentences(response, Span(position, table.start()))
        yield from _cells(response, Span(*table.span()))
        position = table.end()
    yield from _sentences(response, Span(position, region.end))


def _sentences(response: str, region: Span) -> Iterator[Piece]:
    role: Role = "sentence"
    previous_end = None
    for found in split_sentences(region.of(response)):
        start, end = region.start + found.start, region.start + found.end
        if previous_end is None or "\n" in response[previous_end:start]:
            marker = _MARKER.match(response, start, end)
            assert marker  # the pattern matches the empty string
            is_heading = marker["heading"] or _BOLD_LINE.fullmatch(response, start, end)
            role, start = "heading" if is_heading else "item" if marker["item"] else "sentence", marker.end()
        previous_end = end
        yield Piece(Span(start, end), without_markup(response[start:end]), role)


def _cells(response: str, table: Span) -> Iterator[Piece]:
    rows = []
    for line in re.compile(r"[^\r\n]+").finditer(response, *table):
        inner = trim(response, Span(*line.span()))
        cells = [trim(response, Span(*cell.span())) for cell in _CELL.finditer(response, *inner)]
        rows.append([(cell, without_markup(cell.of(response))) for cell in cells])
    headers = [text for _, text in rows[0]]
    for row in filter(None, rows[2:]):
        if len(row) == 1:
            yield Piece(*row[0], "item")
        for column, (span, text) in enumerate(row[1:], 1):
            header = headers[column] if column < len(headers) else ""
            if any(character.isalnum() for character in text):
                yield Piece(span, f"{row[0][1]}, {header}: {text}" if header else f"{row[0][1]}: {text}", "cell")
