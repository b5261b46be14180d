"""SQL as text: where a statement ends, and how other dialects read it."""

import logging
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import sqlglot
from sqlglot import exp

_DIALECTS = (
    "sqlite",
    "postgres",
    "mysql",
    "tsql",
    "oracle",
    "snowflake",
    "bigquery",
    "duckdb",
    "spark",
    "clickhouse",
    "trino",
)
# In the order in which every dialect wants them; 0 starts anew.
_CLAUSES = {"SELECT": 0, "ON CONFLICT": 0, "WHERE": 1, "GROUP BY": 2, "HAVING": 2, "ORDER BY": 3}
_LONGEST, _DEEPEST = 10_000, 12  # of what is given to sqlglot, which backtracks
_QUOTED_OR_COMMENT = re.compile(
    r"""('(?:''|[^'])*')|("[^"\n]*"|`[^`\n]*`)|--.*|^[ \t]*#.*|/\*[\s\S]*?(?:\*/|\Z)""", re.MULTILINE
)
_PARAMETER = re.compile(r"%s|%\(\w+\)s|\$\d+|\?\d*|(?<![:\w])[:@]\w+")
_COUNTS_ITSELF = re.compile(
    r"(?i)\b(?:(?:big|small)?serial\b|\w*int\w*(?:\(\d+\))?(?=[^,()]{0,100}\b(?:auto_increment|identity)\b))"
    r"((?:[^,()]|\([\d, ]*\))*)"
)

logging.getLogger("sqlglot").setLevel(logging.CRITICAL)  # it warns of each statement that it does not know


def masked(text: str) -> str:
    """As long as the text, with its comments blank and its strings and quoted names filled with underscores."""

    def mask(found: re.Match[str]) -> str:
        return (
            f"{found[0][0]}{'_' * (len(found[0]) - 2)}{found[0][0]}" if found.lastindex else re.sub(".", " ", found[0])
        )

    return _QUOTED_OR_COMMENT.sub(mask, text)


@dataclass(frozen=True)
class Statement:
    text: str
    line: int = 1
    is_closed: bool = True  # by a semicolon

    @cached_property
    def bare(self) -> str:
        return masked(self.text)

    @property
    def verb(self) -> str:
        return "".join(re.findall(r"[A-Za-z]+", self.bare[:100])[:1]).upper()

    @property
    def is_query(self) -> bool:
        return self.verb in ("SELECT", "WITH") and not re.search(r"(?i)\b(?:insert|update|delete|into)\b", self.bare)

    @property
    def has_parameters(self) -> bool:
        return bool(_PARAMETER.search(self.bare))

    @cached_property
    def plain(self) -> str:
        """With NULL for each parameter, and a key that counts itself as SQLite writes one."""
        text = self.text
        for found in reversed(list(_PARAMETER.finditer(self.bare))):
            text = f"{text[: found.start()]}NULL{text[found.end() :]}"
        if self.verb != "CREATE":
            return text
        return _COUNTS_ITSELF.sub(lambda key: "INTEGER" + " PRIMARY KEY" * ("primary" in key[1].lower()), text)

    @cached_property
    def is_readable(self) -> bool:
        depth = deepest = 0
        for bracket in re.findall(r"[][(){}]|(?i:\b(?:case|end)\b)", self.bare):
            depth += 1 if bracket.lower() in ("(", "[", "{", "case") else -1
            deepest = max(depth, deepest)
        return len(self.text) <= _LONGEST and deepest <= _DEEPEST

    @cached_property
    def trees(self) -> dict[str, exp.Expr]:
        """By the dialects that can read it. sqlglot would take the clauses in any order."""
        trees: dict[str, exp.Expr] = {}
        for dialect in _DIALECTS if self.is_readable and not _is_out_of_order(self.bare) else ():
            with suppress(Exception):  # on odd input, it raises more than its own errors
                trees[dialect] = sqlglot.parse_one(self.plain, read=dialect)
        return trees

    @property
    def outline(self) -> "Statement | None":
        """A `CREATE TABLE` with nothing but its names, which SQLite takes from any dialect."""
        schemas = [tree.this for tree in self.trees.values() if isinstance(tree, exp.Create) and tree.kind == "TABLE"]
        parts = (part for schema in schemas for part in schema.expressions)
        columns = sorted({part.name.lower() for part in parts if isinstance(part, exp.ColumnDef | exp.Identifier)})
        if not columns or re.search(r"(?i)\b(?:like|inherits|partitioned|select)\b", self.bare):
            return None
        return create_table(next(one.this.name for one in schemas if one.expressions), columns)

    def translations(self) -> Iterator[str]:
        """Into SQLite's dialect."""
        return iter(dict.fromkeys(filter(None, map(for_sqlite, self.trees.values()))))


def create_table(name: str, columns: list[str]) -> Statement:
    return Statement(f'CREATE TABLE "{name}" (' + ", ".join(f'"{column}"' for column in columns) + ")")


def _is_out_of_order(bare: str) -> bool:
    reached = [0]  # at each depth of brackets
    for word in re.findall(rf"[()]|\b(?:{'|'.join(_CLAUSES)})\b", " ".join(bare.upper().split())):
        if word in "()":
            reached = [*reached, 0] if word == "(" else reached[:-1] or [0]
        elif 0 < _CLAUSES[word] < reached[-1]:
            return True
        else:
            reached[-1] = _CLAUSES[word]
    return False


def for_sqlite(tree: exp.Expr) -> str | None:
    with suppress(Exception):
        return tree.transform(_stood_in).sql("sqlite")
    return None


def _stood_in(node: exp.Expr) -> exp.Expr:
    """What SQLite has no syntax for becomes a call, so that the names around it are still checked."""
    if isinstance(node, exp.Extract | exp.Interval | exp.AtTimeZone):
        return _call_on_columns(node)
    if isinstance(node, exp.Group) and node.find(exp.Rollup, exp.Cube, exp.GroupingSets):
        return exp.Group(expressions=[_call_on_columns(node)])
    return node


def _call_on_columns(node: exp.Expr) -> exp.Expr:
    return exp.Anonymous(this="stand_in", expressions=list(node.find_all(exp.Column)))


def split(text: str) -> list[Statement]:
    statements, line, position = [], 1, 0
    for found in re.finditer(r"[^;\s][^;]*", masked(text)):
        line += text.count("\n", position, position := found.start())
        statements.append(Statement(text[position : position + len(found[0].rstrip())], line, found.end() < len(text)))
    return statements
