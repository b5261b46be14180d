"""Tables of any format as one line a row, each cell with its column's headers."""

import re
from dataclasses import dataclass

from localfact.sources.lines import GAP, has_words

# Spans and headers repeat text; these bounds keep the output in proportion to the input.
_MOST_COLUMNS = 60
_LONGEST_REPEAT = 200
_MOST_HEADER_ROWS = 4
_LONGEST_GUESSED_HEADER = 60
_FIGURE = re.compile(r"\W{0,3}(?:[A-Z]{2,3} ?\W?)?\d")
_PERIOD = re.compile(r"(?:[A-Z]{2} ?)?(?:19|20)\d\d")
_COLUMN_NAME = re.compile(
    r"(?:\w+ )?(?:value|description|definition|meaning|detail|name|role|amount|note|answer|price|cost|rate|total|count|"
    r"number|quantity|date|day|hour|limit|status|revenue|owner)s?(?: .*)?",
    re.I,
)
_FIGURES_UNDER_A_HEADER = 3
_LONGEST_CAPTION = 120
_CAPTION = re.compile(
    r"^(?:Table|Tab\.|Exhibit) \w+|^(?:(?![.!?] ).)*[^.!?。\"”]$"
    r"|(?i:\b(?:figures|amounts|values|prices)\b[^.]{0,20} in [^\d]+$)"
)


@dataclass(eq=False)
class Cell:
    text: str
    is_header: bool = False
    rows: int = 1
    columns: int = 1
    is_bold: bool = False


def row_lines(rows: list[list[Cell]], caption: str = "") -> list[str]:
    return [line for _, line in numbered_lines(rows, caption)]


def numbered_lines(rows: list[list[Cell]], caption: str = "") -> list[tuple[int, str]]:
    """Each line with the number of its row."""
    output: list[tuple[int, str]] = []
    header_rows: list[list[Cell | None]] = []
    headers: list[str] = []
    seen: set[Cell] = set()
    group, group_row, is_group_said, after_data = "", 0, True, False
    grid = _fill_spans(rows)
    for number, row in enumerate(grid):
        cells = [cell for cell in dict.fromkeys(row) if cell and cell.text]
        if seen.issuperset(cells):  # nothing but cells that span down from above
            continue
        seen.update(cells)
        if (
            len(cells) == 1
            and len(row) > 1
            and row.count(cells[0]) == len(row)
            and len(cells[0].text) <= _LONGEST_REPEAT
        ):
            # A cell as wide as the table heads the rows below it, or else is a footnote.
            is_last = row is grid[-1] and not cells[0].text.endswith(":")
            if not is_last and (cells[0].is_header or len(cells[0].text.split()) <= 4):
                if not is_group_said:
                    output.append((group_row, group))
                group, group_row, is_group_said = cells[0].text, number, not has_words(cells[0].text)
            elif has_words(cells[0].text):
                output.append((number, cells[0].text))
        elif _is_header_row(cells, after_data) and len(header_rows) * (not after_data) < _MOST_HEADER_ROWS:
            header_rows = [row] if after_data else [*header_rows, row]
            headers, after_data = _headers(header_rows), False
        else:
            after_data = True
            context = ", ".join(dict.fromkeys(filter(None, [_short(caption), group])))
            if has_words(line := _row_line(row, headers)):
                output.append((number, f"{context} – {line}" if context else line))
                is_group_said = True
    if not output and len(seen) > 1:  # its author made every cell a header
        lines = ("; ".join(cell.text for cell in row if cell.text) for row in rows)
        return [(number, line) for number, line in enumerate(lines) if has_words(line)]
    return output if is_group_said else [*output, (group_row, group)]


def is_caption(line: str) -> bool:
    """Of a line next to a table: it names the table, or its unit, and is no sentence on something else."""
    return len(line) <= _LONGEST_CAPTION and bool(_CAPTION.search(line))


def guess_header(rows: list[list[Cell]]) -> None:
    """People seldom mark a header row as one, so mark the first row if it looks the part."""
    if any(all(cell.is_header or not cell.text for cell in row) for row in rows[:2] if len(row) > 1):
        return
    # A row of one cell is the table's title.
    first, *body = [row for row in rows if len(row) > 1 and any(cell.text for cell in row)] or [[]]
    names = [cell.text for cell in first if cell.text]
    if not body or len(names) < max(len(first) - 1, 1):
        return
    stands_out = all(cell.is_bold for cell in first if cell.text) and not all(cell.is_bold for cell in body[0])
    are_labels = not any(
        len(name) > _LONGEST_GUESSED_HEADER
        or (_FIGURE.match(name) and not (len(first) > 2 and _PERIOD.fullmatch(name)))
        for name in names
    )
    # Two columns are as often labels and their values, which have no header.
    tops_figures = len(body) >= _FIGURES_UNDER_A_HEADER and all(_FIGURE.match(row[1].text) for row in body)
    heads_columns = len(first) > 2 or tops_figures or _COLUMN_NAME.fullmatch(first[1].text)
    if stands_out or (are_labels and heads_columns):
        for cell in first:
            cell.is_header = True
    elif all(len(row) <= 2 for row in rows):
        for row in (first, *body):
            row[0].is_header = bool(row[1].text)


def _is_header_row(cells: list[Cell], after_data: bool) -> bool:
    if not all(cell.is_header for cell in cells):
        return False
    # Below the data, a row of header cells with numbers in it is a row of totals.
    return not after_data or not any(cell.text[0].isdigit() for cell in cells)


def _short(text: str) -> str:
    return text if len(text) <= _LONGEST_REPEAT else f"{text[:_LONGEST_REPEAT]} {GAP}"


def _headers(rows: list[list[Cell | None]]) -> list[str]:
    columns: list[dict[str, None]] = [{} for _ in range(max(map(len, rows)))]
    for row in rows:
        for column, cell in zip(columns, row, strict=False):
            if cell and cell.text:
                column[_short(cell.text.replace("; ", " ").rstrip(":"))] = None
    return [" ".join(column) for column in columns]


def _row_line(row: list[Cell | None], headers: list[str]) -> str:
    spans: dict[Cell, list[str]] = {}
    for column, cell in enumerate(row):
        if cell and cell.text:
            spans.setdefault(cell, []).extend(headers[column : column + 1])
    if not headers and len(spans) == 2 and next(iter(spans)).is_header:
        return ": ".join(cell.text.rstrip(":") for cell in spans)
    named = [(" / ".join(dict.fromkeys(filter(None, names))), cell.text) for cell, names in spans.items()]
    return "; ".join(
        f"{name}: {text}" if name and name != text else text for name, text in named if name or text != GAP
    )


def _fill_spans(rows: list[list[Cell]]) -> list[list[Cell | None]]:
    """A grid in which a spanning cell stands in every place that it covers."""
    grid = []
    hanging: dict[int, tuple[Cell, int]] = {}  # by column: a cell from above, and the last row that it reaches
    for number, cells in enumerate(rows):
        hanging = {column: entry for column, entry in hanging.items() if entry[1] >= number}
        placed = {column: cell for column, (cell, _) in hanging.items()}
        column = 0
        for cell in cells:
            while column in placed:
                column += 1
            for covered in range(column, column + (min(cell.columns, _MOST_COLUMNS) if column < _MOST_COLUMNS else 1)):
                placed[covered] = cell
                if cell.rows > 1 and covered < _MOST_COLUMNS and len(cell.text) <= _LONGEST_REPEAT:
                    hanging[covered] = (cell, number + cell.rows - 1)
                elif cell.rows > 1 and covered < _MOST_COLUMNS:
                    hanging[covered] = (Cell(_short(cell.text), cell.is_header), number + cell.rows - 1)
        grid.append([placed.get(column) for column in range(max(placed, default=-1) + 1)])
    return grid
