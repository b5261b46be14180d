"""What `check` and `score` do alike: read the rows, show progress, and send each line where it belongs."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Self, TypeVar

from localfact.cli.output import ResultsFile
from localfact.cli.terminal import out, progress_bars
from localfact.records import Row, read_rows
from localfact.types import Result, Scores

_Line = TypeVar("_Line", Result, Scores)


@dataclass(frozen=True)
class Input:
    rows: Iterator[Row]
    path: Path | None = None
    limit: int | None = None

    @classmethod
    def open(cls, source: str, limit: int | None) -> Self:
        path = None if source == "-" else Path(source)
        rows = islice(read_rows(path), limit)
        first = next(rows)  # unreadable input is reported before anything slow starts
        return cls(chain([first], rows), path, limit)

    def count(self) -> int | None:
        """None for what can be read only once."""
        return sum(1 for _ in islice(read_rows(self.path), self.limit)) if self.path and self.path.is_file() else None


def deliver(
    lines: Iterator[_Line], given: Input, file: ResultsFile | None, show: Callable[[_Line], None], *, as_json: bool
) -> Iterator[_Line]:
    """Write or print each line, then pass it on."""
    with progress_bars(transient=True) as progress:
        for line in progress.track(lines, given.count(), description="Records"):
            if file:
                file.add(line)
            if as_json:
                print(line.model_dump_json(ensure_ascii=not out.encoding.startswith("utf")), flush=True)
            elif not file:
                show(line)
            yield line
