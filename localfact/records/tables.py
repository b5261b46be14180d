"""A table's header, and its rows of cells as rows with names."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from localfact.records.columns import Columns, listing
from localfact.records.reading import Item, Reading

ROWS_ABOVE_A_HEADER = 50


def names_in(cells: Iterable[object]) -> list[str]:
    return ["" if cell is None else " ".join(str(cell).replace("\ufeff", "").split()) for cell in cells]


def find_header(rows: Sequence[Sequence[object]], columns: Columns) -> int | None:
    """The first row that names the response, unless it is a title above the header or a cell of data below one."""
    named = [list(filter(None, names_in(row))) for row in rows]
    found = [
        number
        for number, names in enumerate(named)
        if columns.has_response(names)
        and (len(columns.fields_among(names)) > 1 or all(len(above) < max(len(names), 2) for above in named[:number]))
    ]
    if len(found) > 1 and len(named[found[0]]) == 1 < len(named[found[1]]):
        return found[1]
    return next(iter(found), None)


def remark_on_title(rows: Sequence[Sequence[object]], reading: Reading) -> None:
    texts = [text for row in rows if (text := " ".join(names_in(row)).strip()) and not text.startswith(("sep=", "```"))]
    if texts:
        reading.remark(f"has rows above its header, which are not checked: {listing(texts)}")


def no_header(rows: Sequence[Sequence[object]], reading: Reading) -> Exception:
    names = max((list(filter(None, names_in(row))) for row in rows), key=len, default=[])
    if not names:
        return reading.refusal("is empty; give it a header and at least one row")
    return reading.refusal(f"has no `response` column among {listing(names)}; name it with --map response=COLUMN")


def named_rows(header: Sequence[object], rows: Iterable[Item], reading: Reading) -> Iterator[Item]:
    """Each item's value is a list of cells. Empty rows, and the header again as in joined files, are passed over."""
    written = names_in(header)
    names = _unique(written, reading)
    for line, cells, problem, *_ in rows:
        if problem or not isinstance(cells, list):
            yield Item(line, cells, problem)
            continue
        values = [None if isinstance(cell, str) and not cell.strip() else cell for cell in cells]
        if all(value is None for value in values) or _repeats(written, values):
            continue
        reading.limit_row(sum(len(value) for value in values if isinstance(value, str)), line)
        row: dict[str, Any] = {}
        for number, value in enumerate(values):
            name = names[number] if number < len(names) else ""
            if name or value is not None:
                row[name or f"column {number + 1}"] = value
        yield Item(line, row, in_cells=True)


def _repeats(header: list[str], values: list[Any]) -> bool:
    return names_in(values[:1]) == header[:1] and names_in(values[: len(header)]) == header


def _unique(names: list[str], reading: Reading) -> list[str]:
    seen, unique = Counter[str](), []
    for name in names:
        seen[name] += bool(name)
        if seen[name] > 1 and reading.columns.fields_among([name]):
            raise reading.refusal(f"has two columns named {listing([name])}; rename one")
        unique.append(f"{name} ({seen[name]})" if seen[name] > 1 else name)
    return unique
