"""Runs a response's statements in order, after those of the prompt."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate

from sqlglot import exp

from localfact.checks.code.blocks import Block
from localfact.checks.code.decision import Decision, fault_at, not_run, output_refuted, output_supported
from localfact.checks.code.languages.base import Answer, Finding
from localfact.checks.code.languages.sql.database import MOST_ROWS, Database, Reply, is_of_syntax
from localfact.checks.code.languages.sql.faults import is_fault
from localfact.checks.code.languages.sql.results import Claimed, claimed_after, claimed_in_comments
from localfact.checks.code.languages.sql.schema import schema_of
from localfact.checks.code.languages.sql.statements import Statement, masked, split
from localfact.types import Method

_MOST_FAILURES = 30  # each is read in a dozen dialects
_IS_PROCEDURAL = re.compile(
    r"(?i)\b(?:declare|delimiter|procedure|trigger|function)\b|\$\$|^ *+(?:go|\\\w+|\w+[>#=]+ .*)$", re.MULTILINE
)
_WRITES_ROWS = ("INSERT", "UPDATE", "DELETE", "WITH", "MERGE", "TRUNCATE")
_CHANGES_ROWS = re.compile(r"(?i)\bupdate +\w+\s+set\b|\bdelete +from\b")
# Where a query has only these, the dialects differ in no more than `Database.other_results` tries.
_COMMON_FUNCTIONS = frozenset(
    "count sum avg min max coalesce ifnull nullif round abs upper lower length trim replace row_number rank dense_rank "
    "lag lead over in exists as on and or not from join using where select when then else having by union all".split()
)


def judge(blocks: Sequence[Block], answer: Answer) -> Iterator[Finding]:
    with answer.sandbox.open() as session:
        run = _Run(Database(session), answer)
        for block in blocks:
            yield from run.block(block)


class _Run:
    def __init__(self, database: Database, answer: Answer) -> None:
        self._database, self._answer = database, answer
        self._failures = 0
        self._knows_names = True
        self._knows_rows = not _CHANGES_ROWS.search(answer.record.prompt)
        self._changed_by: Block | None = None
        given = schema_of(answer.record.prompt)
        self._given = {" ".join(one.text.split()) for one in given}
        for statement in given:
            self._execute(statement)

    def _execute(self, statement: Statement) -> Reply:
        if self._failures >= _MOST_FAILURES:
            self._knows_rows = False
            return Reply(error="too many statements before it could not be run")
        reply = self._database.run(statement)
        self._failures += bool(reply.error)
        if reply.error and statement.verb == "CREATE" and (outline := statement.outline):
            self._database.run(outline)
            self._knows_rows = False
        if (reply.error or reply.is_guess or statement.has_parameters) and not statement.is_query:
            self._knows_rows = self._knows_rows and statement.verb not in _WRITES_ROWS
            self._knows_names = self._knows_names and statement.verb not in ("ALTER", "RENAME", "EXEC")
        return reply

    def block(self, block: Block) -> Iterator[Finding]:
        if _IS_PROCEDURAL.search(masked(block.text)):
            self._knows_rows = False
            yield block.span, not_run("The SQL is a procedure or a client's session, which SQLite cannot run.")
            return
        decision, queries = None, []
        response = self._answer.record.response
        lines = re.split(r"(?<=\n)|(?<=\r)(?!\n)", block.span.of(response))
        starts = list(accumulate(map(len, lines), initial=block.span.start))
        for statement in split(block.text):
            if statement.verb == "CREATE":
                self._given.clear()  # it builds the tables anew
            elif statement.verb == "INSERT" and " ".join(statement.text.split()) in self._given:
                continue
            self._note_change(statement, block)
            reply = self._execute(statement)
            if reply.error and (decision is None or decision.cause):
                decision = self._rule_on(reply.error, statement, block)
            queries += [(statement, reply)] * statement.is_query
            last = min(statement.line + statement.text.count("\n"), len(lines)) - 1
            end = starts[last] + lines[last].rfind(tail := statement.text.rpartition("\n")[2]) + len(tail)
            if statement.is_query and not reply.error and (claimed := claimed_in_comments(end, response)):
                yield from self._judge_result(claimed, statement, reply)
        yield (
            block.span,
            decision
            or not_run("SQLite accepts the SQL, which does not show that it answers the question.", Method.STATIC),
        )
        claimed = claimed_after(block.outer.end, self._answer.blocks, response)
        if claimed and len(queries) == 1 and not queries[0][1].error:
            yield from self._judge_result(claimed, *queries[0])

    def _note_change(self, statement: Statement, block: Block) -> None:
        """Changes in two blocks may be alternatives, and not steps."""
        if _CHANGES_ROWS.search(statement.bare):
            self._knows_rows = self._knows_rows and self._changed_by in (None, block)
            self._changed_by = block

    def _rule_on(self, error: str, statement: Statement, block: Block) -> Decision:
        tables = self._database.tables()
        is_decidable = is_of_syntax(error) or (tables and self._knows_names)
        is_marked = re.search(r"(?i)--.*\b(?:error|wrong|invalid|fails?)\b", block.text)
        if (
            is_decidable
            and is_fault(error, statement, tables, self._answer)
            and not (is_marked or self._answer.disowns(block))
        ):
            word = re.search(r'(?<=near ")[^"]+|(?<=: )[\w.]+', error)
            line = statement.line + statement.text[: max(statement.text.find(word[0]) if word else 0, 0)].count("\n")
            lead = "The SQL is valid in no dialect" if is_of_syntax(error) else "The SQL fails on the given tables"
            return fault_at(f"{lead}; SQLite says: {error}.", block, line, {"error": error})
        if not tables and not is_of_syntax(error):
            return not_run(
                "The SQL has valid syntax, but the prompt gives no schema to prepare it against.", Method.STATIC
            )
        return not_run(
            f"SQLite cannot run the SQL ({error}), but it may be a fragment or another dialect.", Method.STATIC
        )

    def _judge_result(self, claimed: Claimed, query: Statement, reply: Reply) -> Iterator[Finding]:
        tables, words = self._database.tables(), set(re.findall(r"\w+", query.text.lower()))
        used = words & tables.keys()
        if not self._knows_rows or query.has_parameters or reply.is_guess or len(reply.rows) >= MOST_ROWS:
            return
        if used and not any(map(self._database.has_rows, used)):
            return  # the rows that it shows are made up
        replies = [reply, *self._database.other_results(query, len(reply.columns))]
        is_sorted = any(tree.args.get("order") for tree in query.trees.values())
        is_ordered = is_sorted and all(_rounded(one) == _rounded(reply) for one in replies)
        results = [claimed.agrees(one.columns, one.rows, is_ordered) for one in replies if not one.error]
        is_settled = len(replies) > 1 and all(
            sorted(_rounded(one)) == sorted(_rounded(reply)) and not one.error for one in replies
        )
        if True in results:
            yield claimed.span, output_supported("sql")
        elif (
            results[0] is False
            and is_settled
            and not claimed.is_hedged
            and _is_common(query, [c for t in used for c in tables[t]])
        ):
            quote = claimed.span.of(self._answer.record.response)
            actual = f"{len(reply.rows)} rows" if claimed.counts_rows else _shown(reply.rows)
            yield claimed.span, output_refuted("sql", " ".join(query.text.split()), _shown(claimed.rows), actual, quote)


def _rounded(reply: Reply) -> list[list[str]]:
    return [[f"{cell:.9g}" if isinstance(cell, float | int) else repr(cell) for cell in row] for row in reply.rows]


def _shown(rows: Sequence[Sequence[object]]) -> str:
    return (
        "; ".join(", ".join("NULL" if cell is None else str(cell) for cell in row) for row in rows)[:2000] or "no rows"
    )


def _is_common(query: Statement, columns: Sequence[str]) -> bool:
    """SQLite keeps a date as text, so arithmetic on one means nothing there."""
    functions = set(re.findall(r"(\w+)\s*\(", query.bare.lower()))
    dates = {column.partition(" ")[0] for column in columns if re.search("date|time|_at |_on ", column)}
    sums = [node for tree in query.trees.values() for node in tree.find_all(exp.Add, exp.Sub)]
    is_on_dates = any(one.name.lower() in dates for node in sums for one in node.find_all(exp.Column))
    return (
        functions <= _COMMON_FUNCTIONS
        and not is_on_dates
        and not re.search(r'(?i)::|"|\bcurrent_|\binterval\b', query.bare)
    )
