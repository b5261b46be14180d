"""SQLite in the sandbox. Each change is made to two databases, which differ where the dialects do."""

import re
from contextlib import suppress
from typing import Any

from pydantic import BaseModel
from sqlglot import exp

from localfact.checks.code.languages.sql.statements import Statement, for_sqlite
from localfact.errors import LocalfactError
from localfact.sandbox import Session

MOST_ROWS = 1000
_OPEN = f"""
import re, sqlite3

databases = [sqlite3.connect(":memory:", isolation_level=None) for _ in range(2)]
databases[1].executescript("PRAGMA reverse_unordered_selects = 1; PRAGMA case_sensitive_like = 1")
stand_ins = set()

def attempt(number, sql):
    "A function of another dialect gets a stand-in, so that the names around it are still checked."
    database, ticks = databases[number], iter(range(2000))
    database.set_progress_handler(lambda: next(ticks, None) is None, 1000)
    for _ in range(20):
        try:
            cursor = database.execute(sql)
            rows = [[str(cell) if isinstance(cell, bytes) or cell in (1e999, -1e999) else cell for cell in row]
                    for row in cursor.fetchmany({MOST_ROWS})]
            return dict(columns=[column[0] for column in cursor.description or ()], rows=rows,
                        is_guess=bool(stand_ins & set(re.findall(r"\\w+", sql.lower()))))
        except (sqlite3.Error, sqlite3.Warning, ValueError) as error:
            problem = str(error)
        if not (unknown := re.fullmatch(r"no such function: (\\w+)", problem)):
            break
        stand_ins.add(unknown[1].lower())
        database.create_function(unknown[1], -1, lambda *_: None)
    return dict(error=problem)
"""
_TEXT_TYPE = re.compile(r"(?i)(?<=[\w\"`\]] ) *(?:n?varchar2?|text|char)\b(?: *\(\d+\))?")
_CREATES = re.compile(r"(?i)create +(?:temp\w* +)?(table|view) +(?!if not)([\w.\"`\[\]]+)")


class Reply(BaseModel):
    error: str | None = None
    columns: list[str] = []
    rows: list[list[Any]] = []
    is_guess: bool = False  # a stand-in was used


class Database:
    def __init__(self, session: Session) -> None:
        self._session = session
        if fault := session.execute(_OPEN).fault:
            raise LocalfactError(f"SQLite did not start in the sandbox ({fault}); use a Python that has `sqlite3`.")

    def _attempt(self, sql: str, number: int = 0) -> Reply:
        step = self._session.step({"json": f"attempt({number}, {sql!r})"})
        return Reply(error=str(step.fault)) if step.fault else Reply.model_validate(step.value)

    def run(self, statement: Statement) -> Reply:
        """As it is written, or else in translation. The first error that is not one of syntax is kept."""
        if created := _CREATES.match(statement.text):  # the response may repeat or redesign a table
            for number in (0, 1):
                self._attempt(f"DROP {created[1]} IF EXISTS {created[2]}", number)
        replies = [self._attempt(sql := statement.plain)]
        for translation in statement.translations() if replies[0].error else ():
            replies.append(self._attempt(sql := translation))
            if not replies[-1].error:
                break
        if replies[-1].error:
            return next((one for one in replies if not is_of_syntax(one.error)), replies[0])
        if not statement.is_query:
            self._attempt(_TEXT_TYPE.sub(r"\g<0> COLLATE NOCASE", sql) if created else sql, 1)
        return replies[-1]

    def tables(self) -> dict[str, list[str]]:
        """Each table's columns with their types."""
        sql = (
            "SELECT t.name, c.name || ' ' || c.type FROM sqlite_master t, pragma_table_info(t.name) c "
            "WHERE t.type = 'table'"
        )
        found: dict[str, list[str]] = {}
        for table, column in self._attempt(sql).rows:
            found.setdefault(table.lower(), []).append(column.lower())
        return found

    def has_rows(self, table: str) -> bool:
        return bool(self._attempt(f'SELECT 1 FROM "{table}" LIMIT 1').rows)

    def other_results(self, query: Statement, width: int) -> list[Reply]:
        """As PostgreSQL and MySQL divide, compare and sort, and with ties broken one way and the other."""
        replies = []
        for dialect, number, direction in (("postgres", 0, "ASC"), ("postgres", 1, "DESC"), ("mysql", 1, "ASC")):
            if isinstance(tree := query.trees.get(dialect), exp.Query):
                with suppress(Exception):
                    tree = tree.order_by(*(f"{place} {direction}" for place in range(1, width + 1)))
                replies.append(self._attempt(for_sqlite(tree) or "?", number))
        return replies


def is_of_syntax(error: str | None) -> bool:
    return bool(error and re.search("syntax error|incomplete input|unrecognized token", error))
