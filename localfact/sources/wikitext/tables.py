"""The table syntax of wikitext."""

import re

from localfact.sources.tables import Cell, row_lines
from localfact.sources.wikitext.marks import BREAK, plain
from localfact.sources.wikitext.wording import one_line

_ATTRIBUTES = re.compile(r"""(?:[\s\x01;]*+[\w-]++\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s"]*+))++[\s\x01;]*+""")
_SPAN = re.compile(r"""(row|col)span\s*=\s*["']?\s*([0-9]{1,4})""", re.I)


def table_lines(lines: list[str]) -> list[str]:
    """The lines between `{|` and `|}`."""
    caption = ""
    rows: list[list[tuple[Cell, list[str]]]] = [[]]  # each cell with the lines of its content
    for line in lines:
        if line.startswith("|-"):
            rows.append([])
        elif line.startswith("|+"):
            caption = plain(_cell(line[2:], is_header=True)[1][0])
        elif line.startswith(("|", "!")):
            is_header = line[0] == "!"
            cells = (line[1:].replace("!!", "||") if is_header else line[1:]).split("||")
            rows[-1] += [_cell(cell, is_header) for cell in cells]
        elif rows[-1]:
            rows[-1][-1][1].append(line)
    for row in rows:
        for cell, parts in row:
            text = one_line("\n".join(parts)) if len(parts) > 1 else parts[0]
            cell.text = plain(text, line_break=" " if cell.is_header else ", ").strip(BREAK + ",; ")
    return row_lines([[cell for cell, _ in row] for row in rows if row], caption)


def _cell(source: str, is_header: bool) -> tuple[Cell, list[str]]:
    if "=" not in source and "|" not in source:  # as most are
        return Cell("", is_header), [source]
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
    return Cell("", is_header, spans.get("row", 1), spans.get("col", 1)), [content]
