"""Finding the tables in a text, written in Markdown, HTML or CSV."""

import csv
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from localfact.checks.prose.evidence.tables import split_unit
from localfact.sources.html import table_cells
from localfact.sources.tables import Cell
from localfact.text.sentences import trim
from localfact.types import Span

_MARKDOWN = re.compile(r"^[^\n|]*\|.*\n(?=[^\n]*\|)[ \t|:]*-[ \t\r|:-]*(?:\n[^\n|]*\|.*)+", re.M)
_CELL = re.compile(r"(?:\\\||[^|])+|(?<=\|)(?<!\\\|)(?=\|)")  # an empty one keeps its column
_HTML = re.compile(r"<table\b(?:(?!<table\b).)*?</table\s*>", re.I | re.S)
_HTML_ROW = re.compile(r"<tr\b(?:(?!</?tr\b|</t(?:able|body|head|foot)).)*(?:</tr\s*>)?", re.I | re.S)
_LINE = re.compile(r"[^\r\n]+")
# A line that is not blank; a quoted cell may run over several.
_RECORD = re.compile(r"""(?m)^(?=.*\S)(?:(?<![^\n,;\t])"[^"]{0,500}"(?![^\r\n,;\t])|[^\r\n])+""")
_YEAR = re.compile(r"(?:19|20)\d\d")
_MOST_TITLES = 5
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
    for run in _runs(text, region, separator):
        width = max(column + 1 for _, cells in run for column, cell in enumerate(cells) if cell or not column)
        run = [(line, cells[:width]) for line, cells in run]
        start = next((number for number, (_, cells) in enumerate(run[:_MOST_TITLES]) if _are_headers(cells)), len(run))
        if width < 2 or len(run := run[start:]) < 2 + (width == 2):
            continue
        headers, body = run[0][1], [cells for _, cells in run[1:]]
        if body[1:] and all(cell in ("", "-") or any(split_unit(f"({cell})")[1]) for cell in body[0]):
            units, _ = body.pop(0), run.pop(1)
            headers = [name + f" ({unit})" * (unit not in ("", "-")) for name, unit in zip(headers, units, strict=True)]
        has_figures = any(2 * sum(map(_is_figure, column)) > len(column) for column in zip(*body, strict=True))
        is_tight = separator in "\t|" or f"{separator} " not in run[0][0].of(text)
        is_terse = len(body) > 1 and not any(_is_prose(cell) for cells in body for cell in cells)
        if (has_figures and (is_tight or is_terse)) or (is_tight and len(body) > 1):
            rows = [[Cell(plain(cell), is_header=cells is headers) for cell in cells] for cells in (headers, *body)]
            yield Grid(Span(run[0][0].start, run[-1][0].end), rows, [trim(text, line) for line, _ in run])


def _runs(text: str, region: Span, separator: str) -> Iterator[list[tuple[Span, list[str]]]]:
    """After an empty line, figures go on with the table, and headers start another."""
    run: list[tuple[Span, list[str]]] = []
    for record in _RECORD.finditer(text, *region):
        cells = _cells(record[0], separator)
        is_apart = run and text.count("\n", run[-1][0].end, record.start()) > 1
        goes_on = not is_apart or any(_is_figure(cell) and not _YEAR.fullmatch(cell) for cell in cells)
        if run and (len(cells) != len(run[0][1]) or not goes_on):
            yield run
            run = []
        run += [(Span(*record.span()), cells)] * bool(cells)
    yield from [run] * bool(run)


def _cells(line: str, separator: str) -> list[str]:
    if separator not in line or len(line) > _LONGEST_LINE:
        return []
    line = " ".join(line.replace("\0", "").splitlines())
    line = line.strip().strip("|") if separator == "|" else line
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]


def _is_figure(cell: str) -> bool:
    return _FIGURE.fullmatch(cell) is not None


def _are_headers(cells: list[str]) -> bool:
    """Not the halves of "Rent: $1,650" or of "- May 3, 1921"."""
    is_cut_number = any(re.fullmatch(r"\d{3}\b.*|\d{4}", cell) for cell in cells[1:2]) and cells[0][-1:].isdigit()
    return all(cells[1:]) and not is_cut_number and not any(map(_is_prose, cells))


def _is_prose(cell: str) -> bool:
    return len(cell.split()) > _LONGEST_HEADER or bool(
        re.search(r":(?!\d)|(?:[!?]|[a-z]{4}\.)$|^[-*•] |^\d+[.)] ", cell)
    )
