"""CSV and TSV, with whichever separator the header shows."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from localfact.files.csv_rows import csv_rows
from localfact.files.encodings import UNDECODED
from localfact.files.json_scanner import LONGEST_ROW
from localfact.records.columns import Columns
from localfact.records.json_text import NOT_TEXT
from localfact.records.reading import Item, Reading
from localfact.records.tables import ROWS_ABOVE_A_HEADER, find_header, named_rows, remark_on_title

_SEPARATORS = "\t,;|"
_NO_SEPARATOR = "\x1f"  # for a single column, whose commas are text
_BAD_QUOTING = 'The row has a quotation mark that is not closed or doubled; write " as "" inside a cell.'
_TOO_WIDE = "The row has {} cells and the header {}; put a cell that holds separators in quotes."
_LINE = re.compile(r"[^\r\n]*+(?:\r*+\n|\r)|[^\r\n]++")


class Layout(NamedTuple):
    separator: str
    rows: list[list[str]]  # the first ones
    header: int | None  # among them
    body: int  # the number of lines before the first row of data
    is_padded: bool  # with a space after each separator


def layout_of(head: str, columns: Columns) -> Layout:
    """By the separator that gives a header with the most known names, or else the widest first rows."""
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_ROW))
    lines = _LINE.findall(head)

    def read(separator: str) -> Layout:
        reader, rows, ends = csv.reader(lines, delimiter=separator, skipinitialspace=True), [], []
        with suppress(csv.Error):
            for row in islice(reader, ROWS_ABOVE_A_HEADER):
                rows.append(row)
                ends.append(reader.line_num)
        header = find_header(rows, columns)
        if header is None:
            return Layout(separator, rows, None, 0, f"{separator} " in "".join(lines[:1]))
        return Layout(separator, rows, header, ends[header], f"{separator} " in lines[ends[header] - 1])

    def merit(layout: Layout) -> tuple[int, int]:
        if layout.header is None:
            return 0, max(map(len, layout.rows[:3]), default=0)
        return 1 + len(columns.fields_among(layout.rows[layout.header])), len(layout.rows[layout.header])

    return max(map(read, _NO_SEPARATOR + _SEPARATORS), key=merit)


def read_delimited(chunks: Iterator[str], layout: Layout, reading: Reading) -> Iterator[Item]:
    header = layout.rows[layout.header or 0]
    remark_on_title(layout.rows[: layout.header], reading)
    lines = islice(_lines(chunks, reading), layout.body, None)
    return named_rows(header, _rows(lines, layout, len(header)), reading)


def _lines(chunks: Iterator[str], reading: Reading) -> Iterator[str]:
    parts, length, number = list[str](), 0, 1
    for chunk in chunks:
        for line in _LINE.findall(chunk):
            parts.append(line)
            reading.limit_row(length := length + len(line), number)
            if line.endswith(("\r", "\n")):
                yield "".join(parts)
                parts, length, number = [], 0, number + 1
    if last := "".join(parts).rstrip("\x1a"):
        yield last


def _rows(lines: Iterator[str], layout: Layout, width: int) -> Iterator[Item]:
    number = layout.body + 1
    for used, cells in csv_rows(lines, layout.separator, width, is_padded=layout.is_padded):
        text = "".join(used)
        if cells is None:
            yield Item(number, text, _BAD_QUOTING)
        elif any(cell.strip() for cell in cells[width:]):
            yield Item(number, text, _TOO_WIDE.format(len(cells), width))
        elif UNDECODED.search(text):
            yield Item(number, text, NOT_TEXT)
        elif cells != ["```"]:  # the end of a table pasted from a chat
            yield Item(number, cells)
        number += len(used)
