"""SQL is prepared against the prompt's schema, and run on its rows, in SQLite."""

import re
from collections.abc import Iterable, Sequence

from localfact.checks.code.blocks import Block
from localfact.checks.code.languages.base import Answer, Finding, Language


def _judge(blocks: Sequence[Block], answer: Answer) -> Iterable[Finding]:
    from localfact.checks.code.languages.sql.judge import judge  # sqlglot is slow to import

    return judge(blocks, answer)


SQL = Language(
    "SQL",
    ("sql", "sqlite", "mysql", "postgresql", "postgres", "psql", "pgsql", "tsql", "plsql"),
    _judge,
    untagged=re.compile(
        r"\A(?:--.*\n)*\s*(?:SELECT\b[^;]{1,500}?\bFROM\b|WITH \w+ AS"
        r"|CREATE TABLE|INSERT INTO|DELETE FROM|UPDATE \w+\s+SET)"
    ),
)
