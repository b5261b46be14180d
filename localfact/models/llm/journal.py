"""The cache's notes of which LLM calls, failed ones too, served which records. Replay and export go by them."""

import hashlib
import json
import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from localfact.models.cache import CallCache


class Run(NamedTuple):
    """A set-up that has asked an LLM."""

    signature: str  # the checker's
    setup: Mapping[str, Any]
    address: str | None  # of its server; None for a colleague's


class Batch(NamedTuple):
    """Records that were checked together, and so share their calls."""

    run: str  # the checker's signature
    signature: str  # the lines'; for scores it is not the checker's
    lines: Sequence[tuple[str, str]]  # the digests of a record and of its result
    calls: Mapping[str, str]  # outcomes, by the digest of the request


def digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()


def line_digests(text: str) -> tuple[str, str]:
    """Of the record in a line of results or scores, and of the whole line."""
    line = json.loads(text)
    return digest(line["input"]), digest(line)


def outcome_key(outcome: str) -> bytes:
    return hashlib.sha256(outcome.encode()).digest()


class Journal:
    """Where two notes disagree, the later counts."""

    def __init__(self, cache: CallCache) -> None:
        self._cache = cache

    def note(self, runs: Iterable[Run], batches: Iterable[Batch]) -> None:
        """All or nothing."""
        with self._cache.transaction() as file:
            if file is None:
                return
            for run in runs:
                file.execute(
                    "INSERT OR REPLACE INTO runs (signature, setup, address) VALUES (?, ?, ?)",
                    (run.signature, json.dumps(run.setup), run.address),
                )
            for batch in batches:
                _insert(file, batch)

    def runs(self) -> list[Run]:
        """The latest first."""
        rows = self._cache.select("SELECT signature, setup, address FROM runs ORDER BY turn DESC")
        return [Run(signature, json.loads(setup), address) for signature, setup, address in rows]

    def calls_for(self, records: Iterable[Mapping[str, Any]], signature: str) -> dict[str, str]:
        """The calls of these records' latest run, by preference one with this signature."""
        query = """SELECT turn, batch FROM batch_lines JOIN batches USING (batch)
            WHERE record = ? ORDER BY signature = ? DESC, turn DESC LIMIT 1"""
        found = {row for record in records for row in self._cache.select(query, digest(record), signature)}
        return {call: outcome for _, name in sorted(found) for call, outcome in self._calls(name).items()}

    def latest_outcome(self, call: str) -> str | None:
        rows = self._cache.select(
            """SELECT output FROM batch_calls JOIN batches USING (batch) JOIN calls ON key = outcome
            WHERE call = ? ORDER BY turn DESC LIMIT 1""",
            call,
        )
        return bytes(rows[0][0]).decode() if rows else None

    def batches_with(self, record: str, result: str) -> list[tuple[int, str]]:
        """The turn and the name of each batch that gave this result, the latest first."""
        query = """SELECT turn, batch FROM batch_lines JOIN batches USING (batch)
            WHERE record = ? AND result = ? ORDER BY turn DESC"""
        return self._cache.select(query, record, result)

    def records_in(self, name: str) -> set[str]:
        return {record for (record,) in self._cache.select("SELECT record FROM batch_lines WHERE batch = ?", name)}

    def run_of(self, name: str) -> str:
        return str(self._cache.select("SELECT run FROM batches WHERE batch = ?", name)[0][0])

    def batch(self, name: str, lines: Sequence[tuple[str, str]]) -> Batch:
        """With only these of its lines."""
        [(run, signature)] = self._cache.select("SELECT run, signature FROM batches WHERE batch = ?", name)
        return Batch(run, signature, lines, self._calls(name))

    def _calls(self, name: str) -> dict[str, str]:
        query = "SELECT call, output FROM batch_calls JOIN calls ON key = outcome WHERE batch = ? ORDER BY call"
        return {call: bytes(output).decode() for call, output in self._cache.select(query, name)}


def _insert(file: sqlite3.Connection, batch: Batch) -> None:
    # Named by its content, so that a repeated run takes no more room.
    name = digest([batch.run, batch.signature, sorted(batch.lines), sorted(batch.calls.items())])[:32]
    outcomes = {call: outcome_key(outcome) for call, outcome in batch.calls.items()}
    file.execute("INSERT OR REPLACE INTO batches (batch, run, signature) VALUES (?, ?, ?)", (name, *batch[:2]))
    file.executemany("INSERT OR IGNORE INTO batch_lines VALUES (?, ?, ?)", [(name, *line) for line in batch.lines])
    file.executemany("INSERT OR IGNORE INTO batch_calls VALUES (?, ?, ?)", [(name, *one) for one in outcomes.items()])
    file.executemany(
        "INSERT OR IGNORE INTO calls VALUES (?, ?)",
        [(key, batch.calls[call].encode()) for call, key in outcomes.items()],
    )
