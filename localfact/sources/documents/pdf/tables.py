"""Tables, told from cells that stand under each other."""

from statistics import median
from typing import NamedTuple

from localfact.sources.documents.pdf.lines import Line, Word, step
from localfact.sources.documents.wrapping import Joiner
from localfact.sources.lines import tidy
from localfact.sources.tables import Cell, guess_header, row_lines

# Distances are in sizes of the type.
WIDEST_ROW_STEP = 3.5
_STEP_IN_A_CELL = 1.4
_MOST_LINES_IN_A_ROW = 40
_PROSE_CELL = 7  # words; lines that long are columns of text, not of a table

_Stack = list[Word]  # the lines of one cell


class _Row(NamedTuple):
    cells: list[_Stack]
    end: int  # the number of the line after it

    @property
    def top(self) -> Word:
        return max((cell[0] for cell in self.cells), key=lambda word: word.bottom)

    @property
    def bottom(self) -> Word:
        return min((cell[-1] for cell in self.cells), key=lambda word: word.bottom)


def table_at(lines: list[Line], start: int, joiner: Joiner) -> tuple[list[str], int] | None:
    """The rows of the table that starts at this line, and the number of the line after it."""
    rows: list[_Row] = []
    while (place := rows[-1].end if rows else start) < len(lines):
        row = _row_at(lines, place)
        if len(row.cells) < 2 or (rows and not _fits(row, rows[0], rows[-1])):
            break
        rows.append(row)
    lengths = [part.text.count(" ") + 1 for row in rows for cell in row.cells for part in cell]
    if len(rows) < 2 or median(lengths) >= _PROSE_CELL:
        return None
    return _lines(rows, joiner), rows[-1].end


def _row_at(lines: list[Line], start: int) -> _Row:
    """Most programs write a row cell by cell, so its text goes down within a cell, and right to the next."""
    cells = [[part] for part in lines[start].cells]
    end = start + 1
    for line in lines[end : start + _MOST_LINES_IN_A_ROW]:
        first, last = line.cells[0], cells[-1]
        if first.left > _right(last) and step(last[-1], first) < _STEP_IN_A_CELL:
            cells.append([first])
        else:
            cell = _cell_above(first, cells)
            # A figure under a figure is in the next row.
            if not cell or (cell[-1].text[-1].isdigit() and first.text[0].isdigit()):
                break
            if cell is not last and len(line.cells) > 1:
                break
            cell.append(first)
        cells += [[part] for part in line.cells[1:]]
        end += 1
    first_cell, *others = cells
    # A line above a table is no part of its first cell, unless the next cell starts level with it.
    is_level = others and abs(step(first_cell[0], others[0][0])) < 0.8
    if len(first_cell) > 1 and not (is_level or (others and first_cell[-1].text[0].islower())):
        return _Row([[part] for part in lines[start].cells], start + 1)
    return _Row(cells, end)


def _cell_above(part: Word, cells: list[_Stack]) -> _Stack | None:
    # Text under the first of several cells starts the next row.
    for cell in cells[1:] or cells:
        if _overlap([part], cell) > 0 and 0.5 < step(cell[-1], part) < _STEP_IN_A_CELL:
            return cell
    return None


def _right(cell: _Stack) -> float:
    return max(part.right for part in cell)


def _overlap(cell: _Stack, other: _Stack) -> float:
    return min(_right(cell), _right(other)) - max(min(part.left for part in stack) for stack in (cell, other))


def _fits(row: _Row, first: _Row, before: _Row) -> bool:
    def spans_two(cells: list[_Stack], others: list[_Stack]) -> bool:
        return any(sum(_overlap(cell, other) > 0 for other in others) > 1 for cell in cells)

    is_next = 0 < step(before.bottom, row.top) < WIDEST_ROW_STEP
    return is_next and not spans_two(row.cells, first.cells) and not spans_two(first.cells, row.cells)


def _lines(rows: list[_Row], joiner: Joiner) -> list[str]:
    # A header often has no cell over the rows' labels.
    heads = max((row.cells for row in rows), key=len)
    grid: list[list[list[str]]] = []
    for before, row in zip([rows[0], *rows], rows, strict=False):
        places = [max(range(len(heads)), key=lambda column: _overlap(cell, heads[column])) for cell in row.cells]
        # Other programs write line by line, and then a row's later lines are short of columns and in lower case.
        goes_on = step(before.bottom, row.top) < _STEP_IN_A_CELL and all(
            cell[0].text[0].islower() for cell in row.cells
        )
        if not (grid and goes_on and len(places) < len(heads)):
            grid.append([[] for _ in heads])
        for place, cell in zip(places, row.cells, strict=True):
            grid[-1][place] += [part.text for part in cell]
    table = [[Cell(tidy(joiner.join(cell))) for cell in row] for row in grid]
    guess_header(table)
    return row_lines(table)
