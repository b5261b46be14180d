"""Tables as Markdown and the database clients draw them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from localfact.types import Span

NULLS = ("", "null", "(null)", "none", "-", "—")
_LINES = re.compile(r"(?:^(?:.*\|.*|[ \t]*\+?-+(?:\+-*)*[ \t\r]*)(?:\n|\Z)){2,}", re.MULTILINE)
_RULE = re.compile(r"[\s|+:=]*--[\s|+:=-]*|[\s|:-]*:-[\s|:-]*|(?:\| ?- ?)+\|\s*")


@dataclass(frozen=True)
class Table:
    span: Span
    header: list[str]
    rows: list[list[str]]


def find_tables(text: str) -> Iterator[Table]:
    for found in _LINES.finditer(text):
        lines = [line.strip() for line in found[0].strip().split("\n") if not _RULE.fullmatch(line)]
        is_boxed = bool(lines) and lines[0].startswith("|")
        cells = [
            [_plain(cell) for cell in (line[1:].removesuffix("|") if is_boxed else line).split("|")] for line in lines
        ]
        if len(cells) > 1 and len(set(map(len, cells))) == 1:
            yield Table(Span(found.start(), found.start() + len(found[0].rstrip())), cells[0], cells[1:])


def _plain(cell: str) -> str:
    return re.sub(r"^[*`]+|(?<!\()[*`]+$", "", cell.strip()).replace("\\_", "_")
