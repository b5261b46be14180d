"""CSV and TSV, with whichever separator the header shows."""

import csv
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from localfact.files.encodings import UNDECODED
from localfact.records.columns import Columns
from localfact.records.json_text import NOT_TEXT
from localfact.records.reading import LONGEST_ROW, Item, Reading
from localfact.records.tables import ROWS_ABOVE_A_HEADER, find_header, named_rows, remark_on_title

_SEPARATORS = "\t,;|"
_NO_SEPARATOR = "\x1f"  # for a single column, whose commas are text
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
    again, used, number = deque[str](), list[str](), layout.body + 1

    def feed() -> Iterator[str]:
        while line := again.popleft() if again else next(lines, ""):
            used.append(line)
            yield line

    def parse(source: Iterator[str]) -> list[str] | None:
        with suppress(csv.Error):
            reader = csv.reader(source, delimiter=layout.separator, strict=True, skipinitialspace=layout.is_padded)
            return next(reader, [])
        return None

    while (cells := parse(feed())) != [] or used:
        problem, cells = None, [] if cells == ["```"] else cells  # the end of a table pasted from a chat
        if cells is None:
            # The quotation may have swallowed good rows, so only its first line is given up.
            again.extendleft(reversed(used[1:]))
            del used[1:]
            cells = used[0].rstrip("\r\n").split(layout.separator)
            if layout.separator != "\t" or len(cells) != width:  # many programs write TSV with no quoting
                problem = 'The row has a quotation mark that is not closed or doubled; write " as "" inside a cell.'
                for line in feed():
                    if len(parse(iter([line, '"'])) or line.split(layout.separator)) >= width:
                        again.appendleft(used.pop())
                        break
        elif any(cell.strip() for cell in cells[width:]):
            problem = (
                f"The row has {len(cells)} cells and the header {width}; put a cell that holds separators in quotes."
            )
        text = "".join(used)
        problem = problem or (NOT_TEXT if UNDECODED.search(text) else None)
        yield Item(number, text if problem else cells, problem)
        number += len(used)
        used.clear()
