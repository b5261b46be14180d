"""The Markdown of a response or a context, read as sentences that know what they stand under."""

import html
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

from localfact.text.sentences import split_sentences, trim
from localfact.types import Span

Role = Literal["sentence", "item", "heading", "cell", "row", "code"]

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
    (
        re.compile(
            r"^\[\^\w+\]: |\s?\[\^?\d{1,3}(?:, ?\d{1,3})*\]|\*\*|`|</?(?:b|i|em|strong|p|li|ul|ol|br|span|div) ?/?>"
        ),
        "",
    ),
    (re.compile(r"(?<![\w*])([*_]{1,2})(?=\S)([^*_]+)(?<=\S)\1(?![\w*])"), r"\2"),
    (re.compile(r"[\U0001f000-\U0001faff\u2600-\u27bf\ufe0f\u200b-\u200d\ufeff]"), ""),
]
_LINE_END = re.compile(r"\r(?!\n)")
_SENTENCE_DEPTH = 8  # below the six levels of heading and a bold line; a list's items are deeper still


@dataclass(frozen=True)
class Piece:
    span: Span
    text: str  # without markup; a table's cell or row comes with its headers
    role: Role
    opens_line: bool = True
    depth: int = _SENTENCE_DEPTH
    parent: "Piece | None" = None  # the heading, the line that ends in a colon, or the outer item that it is under

    @property
    def introduces(self) -> bool:
        return self.role == "heading" or self.text.endswith((":", "："))


def read_pieces(text: str, tables_by: Literal["cell", "row"] = "cell") -> list[Piece]:
    text = _LINE_END.sub("\n", text)
    pieces: list[Piece] = []
    position = 0
    for fence in _FENCE.finditer(text):
        pieces += _prose(text, Span(position, fence.start()), tables_by)
        if fence[2].lower() in _PROSE_FENCES:
            pieces += _prose(text, Span(*fence.span(3)), tables_by)
        else:
            pieces.append(Piece(trim(text, Span(*fence.span())), fence[3].strip(), "code"))
        position = fence.end()
    pieces += _prose(text, Span(position, len(text)), tables_by)
    return list(_nested(piece for piece in pieces if any(character.isalnum() for character in piece.text)))


def without_markup(text: str) -> str:
    for pattern, replacement in _INLINE_MARKUP:
        text = pattern.sub(replacement, text)
    return " ".join(re.sub(r"&#?\w{1,10};", lambda entity: html.unescape(entity[0]), text).split())


def _nested(pieces: Iterable[Piece]) -> Iterator[Piece]:
    above: list[Piece] = []
    for piece in pieces:
        while above and above[-1].depth >= piece.depth and (piece.opens_line or piece.introduces):
            above.pop()
        piece = replace(piece, parent=above[-1] if above else None)
        if piece.introduces or (piece.role == "item" and piece.opens_line):
            above.append(piece)
        yield piece


def _prose(text: str, region: Span, tables_by: Role) -> Iterator[Piece]:
    position = region.start
    for table in _TABLE.finditer(text, region.start, region.end):
        yield from _sentences(text, Span(position, table.start()))
        yield from _table(text, Span(*table.span()), tables_by)
        position = table.end()
    yield from _sentences(text, Span(position, region.end))


def _sentences(text: str, region: Span) -> Iterator[Piece]:
    role: Role = "sentence"
    depth, previous_end = _SENTENCE_DEPTH, region.start
    for found in split_sentences(region.of(text)):
        start, end = region.start + found.start, region.start + found.end
        _, line_break, indent = text[previous_end:start].rpartition("\n")
        opens_line = bool(line_break) or previous_end == region.start
        if opens_line:
            marker = _MARKER.match(text, start, end)
            assert marker  # the pattern matches the empty string
            if marker["heading"] or _BOLD_LINE.fullmatch(text, start, end):
                role, depth = "heading", (marker["heading"] or "").count("#") or _SENTENCE_DEPTH - 1
            elif marker["item"]:
                # Bullets under a numbered item are its own, indented or not.
                is_bullet = not any(character.isalnum() for character in marker["item"])
                role, depth = "item", _SENTENCE_DEPTH + 1 + is_bullet + 2 * len(indent) * bool(line_break)
            else:
                role, depth = "sentence", _SENTENCE_DEPTH
            start = marker.end()
        previous_end = end
        yield Piece(Span(start, end), without_markup(text[start:end]), role, opens_line, depth)


def _table(text: str, table: Span, role: Role) -> Iterator[Piece]:
    lines = [trim(text, Span(*line.span())) for line in re.compile(r"[^\r\n]+").finditer(text, *table)]
    rows = [[trim(text, Span(*cell.span())) for cell in _CELL.finditer(text, *line)] for line in lines]
    headers = dict(enumerate(without_markup(cell.of(text)) for cell in rows[0]))
    for line, row in zip(lines[2:], rows[2:], strict=True):
        values = [without_markup(cell.of(text)) for cell in row]
        cells = {
            column: f"{headers[column]}: {value}" if headers.get(column) else value
            for column, value in enumerate(values)
            if any(character.isalnum() for character in value)
        }
        if role == "row" or len(row) == 1:
            yield Piece(line, "; ".join(cells.values()), role, depth=_SENTENCE_DEPTH + 1)
            continue
        for column in filter(None, cells):
            joint = ", " if headers.get(column) else ": "
            yield Piece(row[column], f"{values[0]}{joint}{cells[column]}", role, depth=_SENTENCE_DEPTH + 1)
