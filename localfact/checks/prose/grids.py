"""Finding the tables in a text, written in Markdown, HTML or CSV."""

import csv
import re
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import NamedTuple

from localfact.sources.html import table_cells
from localfact.sources.tables import Cell
from localfact.text.sentences import trim
from localfact.types import Span

_MARKDOWN = re.compile(r"^[^\n|]*\|.*\n(?=[^\n]*\|)[ \t|:]*-[ \t\r|:-]*(?:\n[^\n|]*\|.*)+", re.M)
_CELL = re.compile(r"(?:\\\||[^|])+|(?<=\|)(?<!\\\|)(?=\|)")  # an empty one keeps its column
_HTML = re.compile(r"<table\b(?:(?!<table\b).)*?</table\s*>", re.I | re.S)
_HTML_ROW = re.compile(r"<tr\b(?:(?!</?tr\b|</t(?:able|body|head|foot)).)*(?:</tr\s*>)?", re.I | re.S)
_LINE = re.compile(r"[^\r\n]+|(?<=\n)(?=\r?\n)")
_FIGURE = re.compile(r"\W{0,2}\d[\d.,/ -]*\w{0,3}\W?")
_LONGEST_HEADER = 6  # in words
_LONGEST_LINE = 5000


class Grid(NamedTuple):
    span: Span
    rows: list[list[Cell]]
    row_spans: list[Span]
    caption: str = ""
    cell_spans: list[list[Span]] | None = None


def find_grids(text: str, region: Span, plain: Callable[[str], str]) -> Iterator[Grid]:
    """In order. `plain` takes the markup out of a cell."""
    found = [*_html(text, region), *_markdown(text, region, plain)]
    found += [grid for separator in "\t|,;" for grid in _separated(text, region, separator, plain)]
    end = region.start
    for grid in sorted(found, key=lambda grid: grid.span.start):
        if grid.span.start >= end:
            end = grid.span.end
            yield grid


def _markdown(text: str, region: Span, plain: Callable[[str], str]) -> Iterator[Grid]:
    for table in _MARKDOWN.finditer(text, *region):
        lines = [trim(text, Span(*line.span())) for line in _LINE.finditer(text, *table.span())]
        del lines[1]
        spans = [[trim(text, Span(*cell.span())) for cell in _CELL.finditer(text, *line)] for line in lines]
        rows = [[Cell(plain(cell.of(text)), is_header=row is spans[0]) for cell in row] for row in spans]
        yield Grid(Span(*table.span()), rows, lines, cell_spans=spans)


def _html(text: str, region: Span) -> Iterator[Grid]:
    for table in _HTML.finditer(text, *region):
        whole, (rows, caption) = Span(*table.span()), table_cells(table[0])
        spans = [trim(text, Span(*row.span())) for row in _HTML_ROW.finditer(text, *whole)]
        is_in_order = len(spans) == len(rows) and not re.search(r"(?is)</tfoot>.*<tr", table[0])
        if rows:
            yield Grid(whole, rows, spans if is_in_order else [whole] * len(rows), caption)


def _separated(text: str, region: Span, separator: str, plain: Callable[[str], str]) -> Iterator[Grid]:
    """Lines with as many cells each, under short headers. Prose has commas too, so some column must hold figures."""
    lines = [Span(*line.span()) for line in _LINE.finditer(text, *region)]
    parsed = [(line, _cells(line.of(text), separator)) for line in lines]
    for width, group in groupby(parsed, lambda one: len(one[1])):
        run = list(group)
        start = next((number for number, (_, cells) in enumerate(run[:2]) if _are_headers(cells)), len(run))
        if width < 2 or len(run := run[start:]) < 2 + (width == 2):
            continue
        body = [cells for _, cells in run[1:]]
        has_figures = any(
            any(one) and all(map(_FIGURE.fullmatch, filter(None, one))) for one in zip(*body, strict=True)
        )
        is_tight = f"{separator} " not in run[0][0].of(text) and len(body) > 1
        if has_figures or is_tight:
            rows = [
                [Cell(plain(cell), is_header=not number) for cell in cells] for number, (_, cells) in enumerate(run)
            ]
            yield Grid(Span(run[0][0].start, run[-1][0].end), rows, [trim(text, line) for line, _ in run])


def _cells(line: str, separator: str) -> list[str]:
    if separator not in line or len(line) > _LONGEST_LINE or "\0" in line:
        return []
    line = line.strip().strip("|") if separator == "|" else line
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]


def _are_headers(cells: list[str]) -> bool:
    """Not the halves of "Rent: $1,650" or of "- May 3, 1921"."""
    is_cut_number = any(re.fullmatch(r"\d{3}\b.*|\d{4}", cell) for cell in cells[1:2]) and cells[0][-1:].isdigit()
    is_prose = any(
        len(cell.split()) > _LONGEST_HEADER or re.search(r":|[!?]$|^[-*•] |^\d+[.)] ", cell) for cell in cells
    )
    return all(cells[1:]) and not is_cut_number and not is_prose
