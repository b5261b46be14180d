"""Rows of CSV or TSV. `csv` alone lets one stray quotation mark swallow the rows after it."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress


def csv_rows(
    lines: Iterator[str], separator: str, width: int, *, is_padded: bool = False
) -> Iterator[tuple[list[str], list[str] | None]]:
    """Each row's lines and its cells. A row whose quoting is broken has None."""
    again, used = deque[str](), list[str]()

    def feed() -> Iterator[str]:
        while line := again.popleft() if again else next(lines, ""):
            used.append(line)
            yield line

    def parse(source: Iterable[str]) -> list[str] | None:
        with suppress(csv.Error):
            return next(csv.reader(source, delimiter=separator, strict=True, skipinitialspace=is_padded), [])
        return None

    while (cells := parse(feed())) != [] or used:
        if cells is None:
            again.extendleft(reversed(used[1:]))
            del used[1:]
            cells = used[0].rstrip("\r\n").split(separator)
            if separator != "\t" or len(cells) != width:  # many programs write TSV with no quoting
                cells = None
                for line in feed():  # the short lines that follow are the rest of the broken row
                    if len(parse([line, '"']) or line.split(separator)) >= width:
                        again.appendleft(used.pop())
                        break
        yield used.copy(), cells
        used.clear()
