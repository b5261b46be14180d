"""The result that a response claims for a query, and whether the rows bear it out."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from localfact.checks.code.blocks import Block, Kind
from localfact.checks.code.languages.parsing import has_omission
from localfact.checks.code.languages.sql.tables import NULLS, find_tables
from localfact.checks.code.outputs.displays import OPENS, is_of_something_else
from localfact.types import Span

_REACH = 3000
_ANNOUNCES = re.compile(
    r"(?i)\b(?:results?|outputs?|returns?|returned|gives?|get|produces?|yields?|see|shows?)\b|результат|结果"
    r"|^(?:on|with|for|against) (?:your|the|this)(?: \w+)? (?:data|rows):"
)
_HEDGE = re.compile(
    r"(?i)\b(?:might|may|something like|could|if|suppos\w+|assum\w+|without|before|instead|intermediate|first"
    r"|partial|step|hypothetical|(?<!your )(?<!the )(?<!this )(?:sample|example))\b"
)
_SAID = re.compile(
    rf"(?i)(?:(?:{OPENS}(?:it|that|you(?:'ll)?)|\bthis(?: query| statement)?|\bthe query|`select[^`]+`)"
    r" (?:will |would )?(?:returns?|gives?|outputs?|produces?|yields?|get)"
    r"|\bthe (?:result|answer|output) (?:is|will be)|^\**(?:result|answer|output)\**:\**):?\s+"
    r"(?:an? (?:count|total|sum|average|value) of )?"
    r"(?:(?:\*\*`?|`)(?P<marked>[^`*\n]+?)(?P<rows> rows?)?(?:`?\*\*|`)"
    r"|(?P<number>-?\d[\d,]*(?:\.\d+)?|NULL))(?P<counted> rows?\b)?"
    r"(?=[.,:;]|[ \t\r]*$| +(?:because|since|as|here|[-–—(]))",
    re.MULTILINE,
)
_COMMENTS = re.compile(r";?[ \t\r]*(?:--.*)?(?:\n[ \t]*--.*)*")
_COMMENTED_VALUE = re.compile(
    r"(?im)(?: +|;?\s*(?:returns?|result|output|=>|→):?\s+)(-?\d+(?:\.\d+)?|NULL)( rows?)?(?=[ \t\r]*$| +\()"
)
_NUMBER = re.compile(r"[$€£]?(-?\d[\d,]*(?:\.(\d+))?)%?")


@dataclass(frozen=True)
class Claimed:
    span: Span
    rows: Sequence[Sequence[str]]
    header: Sequence[str] | None = None  # None for a value in a sentence
    counts_rows: bool = False
    is_hedged: bool = False

    def agrees(self, columns: Sequence[str], rows: Sequence[Sequence[Any]], is_ordered: bool) -> bool | None:
        """None when it is not a claim of this result."""
        rows = [[len(rows)]] if self.counts_rows else rows
        if self.header is None:
            is_value = len(rows) == 1 == len(rows[0])
            return _cell_agrees(rows[0][0], self.rows[0][0]) if is_value else None
        if len(self.header) != len(columns):
            return None
        agreed = _rows_agree(rows, self.rows, is_ordered)
        is_its_header = all(_is_name_of(*pair) for pair in zip(self.header, columns, strict=True))
        return agreed if is_its_header else agreed or None


def claimed_after(start: int, blocks: Sequence[Block], response: str) -> Claimed | None:
    """What the response says is returned by the query that ends at this offset."""
    later = [one for one in blocks if one.outer.start >= start]
    end = next((one.outer.start for one in later if one.kind is not Kind.TEXT), len(response))
    text = response[start : min(end, start + _REACH)]
    for table in find_tables(text):
        lead = re.split(r"(?<=[.!?])\s+|\n\s*\n", re.sub(r"`{3}\w*\s*$", "", text[: table.span.start]).strip())[-1]
        if not lead or _ANNOUNCES.search(lead):
            is_cut = table.span.end > _REACH - 200 or re.search(
                r"\.\.\.|…", text[table.span.start : table.span.end + 10]
            )
            span = Span(start + table.span.start, start + table.span.end)
            return Claimed(span, table.rows, table.header, is_hedged=bool(is_cut or _HEDGE.search(lead)))
    if said := _SAID.search(text):
        span = Span(start + said.end() - len(said[0].lstrip()), start + said.end())
        paragraph = text[: said.end()].rpartition("\n\n")[2]
        is_hedged = bool(_HEDGE.search(paragraph)) or is_of_something_else(response, start, span.start)
        return Claimed(
            span, [[said["marked"] or said["number"]]], None, bool(said["rows"] or said["counted"]), is_hedged
        )
    for shown in later[:1]:
        lines = [line.strip() for line in shown.text.split("\n") if line.strip(" -")]
        lead = response[start : shown.outer.start]
        if shown.kind is Kind.TEXT and _ANNOUNCES.search(lead[-60:]) and "|" not in shown.text:
            cells = [re.split(r"\s{2,}|\t", line) for line in lines if not re.fullmatch(r"\(\d+ rows?\)", line)]
            header, rows = (cells[0], cells[1:]) if len(cells) > 1 else (None, cells)
            if len(set(map(len, cells))) == 1:
                return Claimed(shown.span, rows, header, is_hedged=bool(_HEDGE.search(lead[-200:])))
    return None


def claimed_in_comments(start: int, response: str) -> Claimed | None:
    """On the query that ends at this offset: a value beside it, or a value or a table announced below it."""
    comments = _COMMENTS.match(response, start, start + _REACH)
    text = re.sub(r"(?m)(?:^|\A;?)[ \t]*--", lambda mark: " " * len(mark[0]), comments[0]) if comments else ""
    if value := _COMMENTED_VALUE.match(text):
        return Claimed(Span(start + value.start(1), start + value.end()), [[value[1]]], None, bool(value[2]))
    for table in find_tables(text):
        lead = text[: table.span.start]
        span = Span(start + table.span.start, start + table.span.end)
        is_plain = re.fullmatch(r"(?i)\W*(?:(?:expected )?(?:result|output|returns))?\W*", lead)
        return Claimed(span, table.rows, table.header, is_hedged=not is_plain or has_omission(text))
    return None


def _is_name_of(heading: str, column: str) -> bool:
    """Each client has its own heading for an expression with no alias."""
    ours, theirs = (re.sub(r"^\w+\.|[\W_]", "", name.lower()) for name in (column, heading))
    return ours == theirs or not re.fullmatch(r"[\w .]+", column)


def _rows_agree(rows: Sequence[Sequence[Any]], claimed: Sequence[Sequence[str]], is_ordered: bool) -> bool | None:
    if len(rows) != len(claimed):
        return False
    left, result = list(rows), True
    for cells in claimed:
        for place, row in enumerate(left[:1] if is_ordered else left):
            agreed = set(map(_cell_agrees, row, cells))
            if False not in agreed:
                result = result and None not in agreed
                del left[place]
                break
        else:
            return False
    return result or None


def _cell_agrees(value: Any, cell: str) -> bool | None:
    if cell == str(value):
        return True
    cell = re.sub(r" +[(←✅❌].*|^['\"]|['\"]$", "", cell)
    if value is None or cell.lower() in NULLS:
        return cell.lower() in NULLS and value in (None, "")
    if isinstance(value, str):
        is_a_moment = re.match(r"\d{4}-\d\d-\d\d", value) and not re.fullmatch(r"\d{4}-\d\d-\d\d", cell)
        return (
            cell == value
            or (value.startswith(cell) and bool(re.match(r"\d{4}-", cell)))
            or (None if is_a_moment else False)
        )
    if not (number := _NUMBER.fullmatch(cell)):
        truth = {"true": 1, "t": 1, "false": 0, "f": 0}.get(cell.lower())
        return None if truth is None else truth == value
    # It may be rounded or cut for the reader, or by a database that averages whole numbers as such.
    stated, step = float(number[1].replace(",", "")), 10.0 ** -len(number[2] or "")
    if abs(stated - value) <= 1e-9 * max(1, abs(value)):
        return True
    return (
        (bool(number[2]) or None) if abs(stated - value) < step * (1 if abs(value) > abs(stated) else 0.5001) else False
    )
