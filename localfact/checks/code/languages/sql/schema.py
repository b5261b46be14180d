"""The tables and rows that a prompt gives: as SQL, as `name(columns)`, or as a table of text."""

import re
from collections.abc import Iterator

from localfact.checks.code.languages.sql.statements import Statement, create_table, masked
from localfact.checks.code.languages.sql.tables import NULLS, find_tables

_START = re.compile(r"(?i)\b(?:create +(?:temp\w* +)?(?:table|view)|insert +into|alter +table) +[\w\"`\[]")
_END = re.compile(r"[()]|;|```|\n[ \t]*\n")
_GOES_ON = re.compile(r"(?i)\s*(?:,\s*\(|values\b|select\b|as\b)")
_IS_PARTIAL = re.compile(
    r"(?i)\.\.\.|…|\betc\b|\b(?:other|more|additional|remaining|relevant|some) (?:columns|fields)|among others"
)
_COLUMN = r"`?\w+`?(?: +\w+(?:\([\d, ]+\))?){0,3}"
_SIGNATURE = re.compile(rf"(?<![\w.])`?([A-Za-z_]\w*)`?\(({_COLUMN}(?:, *{_COLUMN})+)\)")
# With a space or a colon it may be plain English, unless it has a key.
_LINE = re.compile(rf"(?m)^[-* ]*`?(\w+)[`*]*(?: \(|: )(?=`?(?:\w+_)?id\b)({_COLUMN}(?:, *{_COLUMN})+)\)?[ \r]*$")
_LISTED = re.compile(
    r"(?i)(?:table (?:called |named )?`?(\w+)`?|`?(\w+)`? table),? "
    r"(?:with|has|that has)(?: the)?(?: following)? columns:? +"
    r"(`?\w+`?(?:, `?(?!and\b)\w+`?)*(?:,? and `?\w+`?)?)(?=\.(?!\.)|[ \t\r]*\n|$)"
)
_TITLE = re.compile(
    r"(?i)(?:table:? (?:called |named )?[`*]*(\w+)|(\w+)[`*]* table|^[#*` ]*(\w+))[`*: ]*\Z", re.MULTILINE
)


def schema_of(prompt: str) -> list[Statement]:
    written = [one for one in _written(prompt) if one.verb != "CREATE" or not _IS_PARTIAL.search(one.text)]
    if written or _IS_PARTIAL.search(prompt):
        return written
    return [*_sketched(prompt), *_drawn(prompt)]


def _written(prompt: str) -> Iterator[Statement]:
    """In a fence or in the middle of a sentence, with or without a semicolon."""
    starts = [found.start() for found in _START.finditer(prompt)]
    for start, stop in zip(starts, [*starts[1:], len(prompt)], strict=False):
        bare, depth, end = masked(prompt[start:stop]), 0, stop - start
        is_bracketed = re.match(r"(?i)create.{1,12}table|insert", bare)
        for mark in _END.finditer(bare):
            depth += (mark[0] == "(") - (mark[0] == ")")
            if depth == 0 and (mark[0] != ")" or (is_bracketed and not _GOES_ON.match(bare, mark.end()))):
                end = mark.end() if mark[0] == ")" else mark.start()
                break
        yield Statement(prompt[start : start + end])


def _sketched(prompt: str) -> Iterator[Statement]:
    for name, columns in _SIGNATURE.findall(prompt) + _LINE.findall(prompt):
        yield create_table(name, re.findall(r"(?:^|,) *`?([A-Za-z_]\w*)", columns))
    for called, before, columns in _LISTED.findall(prompt):
        yield create_table(called or before, re.findall(r"\b(?!and\b)\w+", columns))


def _drawn(prompt: str) -> Iterator[Statement]:
    for table in find_tables(prompt):
        title = _TITLE.search(prompt[max(0, table.span.start - 200) : table.span.start].rstrip("` \r\n"))
        if not title or not all(re.fullmatch(r"\w+", column) for column in table.header):
            continue
        name = title[title.lastindex or 0]
        if {"type", "column", "field", "column_name", "data_type"} & set(map(str.lower, table.header[:2])):
            continue  # it describes the columns, and holds no rows
        yield create_table(name, table.header)
        values = ", ".join(f"({', '.join(map(_literal, row))})" for row in table.rows)
        yield Statement(f'INSERT INTO "{name}" VALUES {values}')


def _literal(cell: str) -> str:
    if cell.lower() in NULLS:
        return "NULL"
    if re.fullmatch(r"(?i)\$?-?(?:0|[1-9][\d,]*)(?:\.\d+)?|true|false", cell):
        return re.sub("[$,]", "", cell)
    return "'" + cell.replace("'", "''") + "'"
