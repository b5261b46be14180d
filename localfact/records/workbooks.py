"""Excel workbooks: every visible sheet that has a response column.

python-calamine is quicker, but gives 0.25 for a cell that shows 25%, and nothing for an answer that begins with "=".
"""

import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing
from itertools import chain, islice
from typing import IO, Any

from localfact.errors import LocalfactError
from localfact.records.columns import listing
from localfact.records.reading import Item, Reading
from localfact.records.tables import ROWS_ABOVE_A_HEADER, find_header, named_rows, no_header, remark_on_title

_MOST_ROWS = 1 << 20  # of a sheet, as in Excel
_LONGEST_CELL = 32767


def read_workbook(file: IO[bytes], reading: Reading) -> Iterator[Item]:
    try:
        with zipfile.ZipFile(file) as archive:
            members = archive.infolist()
        if not any(member.filename.endswith("workbook.xml") for member in members):
            raise reading.refusal(
                "is a ZIP archive but no Excel workbook or Word document; unpack it, or save it as .xlsx, .docx or PDF"
            )
        # zipfile gives no more of a member than its entry declares.
        reading.limit_unpacking(file.seek(0, 2), sum(member.file_size for member in members))
        with closing(_open(file, saved_values=False)) as book:
            yield from _sheets(file, book, reading)
    except LocalfactError:
        raise
    except Exception as error:  # openpyxl lets through whatever its parsers raise
        raise reading.refusal(f"is a damaged workbook ({type(error).__name__}); save it again") from None


def _open(file: IO[bytes], *, saved_values: bool) -> Any:
    from openpyxl import load_workbook

    with warnings.catch_warnings(action="ignore"):  # of styles and extensions that it does not keep
        return load_workbook(file, read_only=True, data_only=saved_values, keep_links=False)


def _sheets(file: IO[bytes], book: Any, reading: Reading) -> Iterator[Item]:
    tables, others = {}, {}
    for sheet in book.worksheets:
        rows = _rows(file, sheet, reading)
        top = list(islice(rows, ROWS_ABOVE_A_HEADER))
        cells = [item.value for item in top if isinstance(item.value, list)]
        if sheet.sheet_state == "visible" and (header := find_header(cells, reading.columns)) is not None:
            remark_on_title(cells[:header], reading)
            tables[sheet.title] = named_rows(cells[header], chain(top[header + 1 :], rows), reading)
        elif top:
            others[sheet.title] = cells if sheet.sheet_state == "visible" else []
    if not tables:
        raise no_header(list(chain(*others.values())), reading)
    if others:
        reading.remark(f"has sheets that are hidden or have no response column, and are not read: {listing(others)}")
    if len(tables) > 1:
        reading.remark(f"has responses in the sheets {listing(tables)}; all are read, with the name in `sheet`")
    for title, items in tables.items():
        for item in items:
            if len(tables) > 1 and isinstance(item.value, dict):
                item.value.setdefault("sheet", title)
            yield item


def _rows(file: IO[bytes], sheet: Any, reading: Reading) -> Iterator[Item]:
    saved, was_cut, width = _saved_rows(file, sheet.title), False, 0
    for number, cells in _numbered(sheet):
        if number > _MOST_ROWS:
            raise reading.refusal(f"has a sheet of over {_MOST_ROWS:,} rows; save it as .csv")
        if any(cell.data_type == "f" for cell in cells):
            # A formula with no value is mostly an answer that began with "=".
            values = next(row for at, row in saved if at == number)
            cells = [
                own if one.value is None or one.data_type == "e" else one
                for own, one in zip(cells, values, strict=True)
            ]
        row = [_shown(cell) for cell in cells]
        if not was_cut and any(isinstance(value, str) and len(value) == _LONGEST_CELL for value in row):
            was_cut = True
            reading.remark(f"has a cell in row {number} that is as long as Excel allows, so it was probably cut off")
        if any(value is not None for value in row):
            width = max(width, len(row))
            yield Item(number, row + [None] * (width - len(row)))


def _numbered(sheet: Any) -> Iterator[tuple[int, Any]]:
    sheet.reset_dimensions()  # some programs write wrong ones
    return enumerate(sheet.iter_rows(), 1)


def _saved_rows(file: IO[bytes], title: str) -> Iterator[tuple[int, Any]]:
    """The formulas' values take a second reading, which starts only if there is a formula."""
    with closing(_open(file, saved_values=True)) as book:
        yield from _numbered(book[title])


def _shown(cell: Any) -> object:
    from openpyxl.utils.escape import unescape

    if isinstance(cell.value, str):
        return unescape(cell.value)
    if cell.data_type == "n" and cell.value is not None and cell.number_format.endswith("%"):
        return f"{cell.value * 100:.12g}%"
    return getattr(cell.value, "text", cell.value)  # an array formula is an object
