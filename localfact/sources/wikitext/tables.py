"""Tables as one line a row, each cell with its column's headers."""

import re
from dataclasses import dataclass

from localfact.sources.wikitext.marks import BREAK, GAP, has_words, plain
from localfact.sources.wikitext.wording import one_line

_ATTRIBUTES = re.compile(r"""(?:[\s\x01;]*+[\w-]++\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s"]*+))++[\s\x01;]*+""")
_SPAN = re.compile(r"""(row|col)span\s*=\s*["']?\s*([0-9]{1,4})""", re.I)
# Spans and headers repeat text; these bounds keep the output in proportion to the input.
_MOST_COLUMNS = 60
_LONGEST_REPEAT = 200
_MOST_HEADER_ROWS = 4


@dataclass(eq=False)
class _Cell:
    parts: list[str]
    is_header: bool
    rows: int = 1
    columns: int = 1
    text: str = ""


def table_lines(lines: list[str]) -> list[str]:
    """The lines between `{|` and `|}`."""
    caption, rows = _parse(lines)
    output: list[str] = []
    header_rows: list[list[_Cell | None]] = []
    headers: list[str] = []
    seen: set[_Cell] = set()
    group, after_data = "", False
    for row in _fill_spans(rows):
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
            if cells[0].is_header or len(cells[0].text.split()) <= 4:
                group = cells[0].text
            else:
                output.append(cells[0].text)
        elif _is_header_row(cells, after_data) and len(header_rows) * (not after_data) < _MOST_HEADER_ROWS:
            header_rows = [row] if after_data else [*header_rows, row]
            headers, after_data = _headers(header_rows), False
        else:
            after_data = True
            context = ", ".join(dict.fromkeys(filter(None, [_short(caption), group])))
            if has_words(line := _row_line(row, headers)):
                output.append(f"{context} – {line}" if context else line)
    return output


def _is_header_row(cells: list[_Cell], after_data: bool) -> bool:
    if not all(cell.is_header for cell in cells):
        return False
    # Below the data, a row of header cells with numbers in it is a row of totals.
    return not after_data or not any(cell.text[0].isdigit() for cell in cells)


def _short(text: str) -> str:
    return text if len(text) <= _LONGEST_REPEAT else f"{text[:_LONGEST_REPEAT]} {GAP}"


def _headers(rows: list[list[_Cell | None]]) -> list[str]:
    columns: list[dict[str, None]] = [{} for _ in range(max(map(len, rows)))]
    for row in rows:
        for column, cell in zip(columns, row, strict=False):
            if cell and cell.text:
                column[_short(cell.text.replace("; ", " ").rstrip(":"))] = None
    return [" ".join(column) for column in columns]


def _row_line(row: list[_Cell | None], headers: list[str]) -> str:
    spans: dict[_Cell, list[str]] = {}
    for column, cell in enumerate(row):
        if cell and cell.text:
            spans.setdefault(cell, []).extend(headers[column : column + 1])
    if not headers and len(spans) == 2 and next(iter(spans)).is_header:
        return ": ".join(cell.text.rstrip(":") for cell in spans)
    named = [(" / ".join(dict.fromkeys(filter(None, names))), cell.text) for cell, names in spans.items()]
    return "; ".join(
        f"{name}: {text}" if name and name != text else text for name, text in named if name or text != GAP
    )


def _parse(lines: list[str]) -> tuple[str, list[list[_Cell]]]:
    caption = ""
    rows: list[list[_Cell]] = [[]]
    for line in lines:
        if line.startswith("|-"):
            rows.append([])
        elif line.startswith("|+"):
            caption = plain(_cell(line[2:], is_header=True).parts[0])
        elif line.startswith(("|", "!")):
            is_header = line[0] == "!"
            cells = (line[1:].replace("!!", "||") if is_header else line[1:]).split("||")
            rows[-1] += [_cell(cell, is_header) for cell in cells]
        elif rows[-1]:
            rows[-1][-1].parts.append(line)
    for row in rows:
        for cell in row:
            text = one_line("\n".join(cell.parts)) if len(cell.parts) > 1 else cell.parts[0]
            cell.text = plain(text, line_break=" " if cell.is_header else ", ").strip(BREAK + ",; ")
    return caption, [row for row in rows if row]


def _cell(source: str, is_header: bool) -> _Cell:
    attributes, bar, content = source.partition("|")
    if not bar:
        # A template such as {{yes}} supplies the bar that ends the attributes.
        found = (
            _ATTRIBUTES.match(source)
            if re.match(r"\s*(?:style|class|align|bgcolor|\w+span|scope|width|data-)", source)
            else None
        )
        attributes, content = (found[0], source[found.end() :]) if found else ("", source)
    spans = {kind.lower(): max(int(size), 1) for kind, size in _SPAN.findall(attributes)}
    return _Cell([content], is_header, spans.get("row", 1), min(spans.get("col", 1), _MOST_COLUMNS))


def _fill_spans(rows: list[list[_Cell]]) -> list[list[_Cell | None]]:
    """A grid in which a spanning cell stands in every place that it covers."""
    grid = []
    hanging: dict[int, tuple[_Cell, int]] = {}  # by column: a cell from above, and the last row that it reaches
    for number, cells in enumerate(rows):
        hanging = {column: entry for column, entry in hanging.items() if entry[1] >= number}
        placed = {column: cell for column, (cell, _) in hanging.items()}
        column = 0
        for cell in cells:
            while column in placed:
                column += 1
            for covered in range(column, column + (cell.columns if column < _MOST_COLUMNS else 1)):
                placed[covered] = cell
                if cell.rows > 1 and covered < _MOST_COLUMNS and len(cell.text) <= _LONGEST_REPEAT:
                    hanging[covered] = (cell, number + cell.rows - 1)
                elif cell.rows > 1 and covered < _MOST_COLUMNS:
                    hanging[covered] = (_Cell([], cell.is_header, text=_short(cell.text)), number + cell.rows - 1)
        grid.append([placed.get(column) for column in range(max(placed) + 1)])
    return grid
