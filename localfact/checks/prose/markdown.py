"""The Markdown of a response or a context, read as sentences that know what they stand under."""

import html
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

from localfact.checks.prose.evidence.tables import labelled, says_nothing, split_unit, with_unit
from localfact.checks.prose.grids import Grid, find_grids
from localfact.sources.tables import numbered_lines
from localfact.text.sentences import split_sentences, trim
from localfact.types import Span

Role = Literal["sentence", "item", "heading", "cell", "row", "code"]

_FENCE = re.compile(r"^[ \t]*(`{3,}|~{3,})[ \t]*([\w+#-]*)[^\n`]*$(.*?)(?:^[ \t]*\1[`~]*[ \t\r]*$|\Z)", re.M | re.S)
_PROSE_FENCES = ("", "text", "txt", "plaintext", "markdown", "md", "csv", "tsv")
_MARKER = re.compile(
    r"(?:>\s*)*(?:(?P<heading>#{1,6}\s+|<h[1-6]>)|(?P<item>(?:[-*+–]\s+|[•◦▪]\s*|\(?(?:\d{1,3}|[a-z])[.)]\s+"
    r"|\d{1,2}(?:[、．）]|\.(?=[\u3400-\u9fff]))(?!\d)\s*|（[\d一二三四五六七八九十]{1,2}）\s*|[一二三四五六七八九十]、)+))?"
)
_BOLD_LINE = re.compile(r"(\*\*|__)[^*_]+(?<![.!。！])\1[:：]?")
_INLINE_MARKUP = [
    (re.compile(r"!?\[([^\[\]]*)\]\((?:[^()\s]|\([^()\s]*\))*\)"), r"\1"),
    (
        re.compile(
            r"^\[\^\w+\]: |\s?\[\^?\d{1,3}(?:, ?\d{1,3})*\]|\*\*|`"
            r"|</?(?:b|i|em|strong|p|li|ul|ol|br|span|div|h[1-6]) ?/?>"
        ),
        "",
    ),
    (re.compile(r"(?<![\w*])([*_]{1,2})(?=\S)([^*_]+)(?<=\S)\1(?![\w*])"), r"\2"),
    (re.compile(r"[\U0001f000-\U0001faff\u2600-\u27bf\ufe0f\u200b-\u200d\ufeff]"), ""),
]
_LINE_END = re.compile(r"\r(?!\n)")
_LONGEST_NAME = 4  # in words: a longer first cell states something by itself
_SENTENCE_DEPTH = 8  # below the six levels of heading and a bold line; a list's items are deeper still


@dataclass(frozen=True)
class Piece:
    span: Span
    text: str  # without markup; a table's cell or row comes with its headers
    role: Role
    opens_line: bool = True
    depth: int = _SENTENCE_DEPTH
    parent: "Piece | None" = None  # the heading, the line that ends in a colon, or the outer item that it is under
    table: Span | None = None  # of a row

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
    for grid in find_grids(text, region, without_markup):
        yield from _sentences(text, Span(position, grid.span.start))
        yield from _cells(grid) if tables_by == "cell" and grid.cell_spans else _rows(grid, tables_by)
        position = grid.span.end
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


def _rows(grid: Grid, role: Role) -> Iterator[Piece]:
    for number, line in numbered_lines(grid.rows, grid.caption):
        yield Piece(grid.row_spans[number], line, role, depth=_SENTENCE_DEPTH + 1, table=grid.span)


def _cells(grid: Grid) -> Iterator[Piece]:
    """Each with its row's name, and its column's header unless that is one like "Detail"."""
    headers = dict(enumerate(cell.text for cell in grid.rows[0]))
    for row, spans in zip(grid.rows[1:], (grid.cell_spans or [])[1:], strict=True):
        first = int(
            len(row) > 1 and says_nothing(headers[0]) and row[0].text.rstrip(".").isdigit() and len(row[0].text) < 4
        )
        name = row[first].text if row else ""
        own = [column for column in range(first + 1, len(row)) if any(map(str.isalnum, row[column].text))]
        if len(row) == first + 1 or (not own and len(name.split()) > _LONGEST_NAME):
            yield Piece(spans[first], labelled(headers.get(first, ""), name), "cell", depth=_SENTENCE_DEPTH + 1)
        for column in own:
            header = headers.get(column, "")
            value = with_unit(row[column].text, header, name, [headers[0]])
            label, header = (split_unit(one)[0] if value != row[column].text else one for one in (name, header))
            text = f"{label}: {value}" if says_nothing(header) else f"{label}, {header}: {value}"
            yield Piece(spans[column], text, "cell", depth=_SENTENCE_DEPTH + 1)
