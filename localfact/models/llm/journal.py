"""The cache's notes of which LLM calls, failed ones too, gave which results. Replay and export go by them."""

import hashlib
import json
import logging
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from localfact.config import Profile
from localfact.errors import SetupError
from localfact.models.cache import CallCache
from localfact.models.llm.address import server_root

_log = logging.getLogger(__name__)


class Run(NamedTuple):
    signature: str  # the checker's
    setup: Mapping[str, Any]
    address: str | None  # of its server; None for a colleague's


class Batch(NamedTuple):
    """Calls, and the lines that they served: one, or several in what 0.1.0 stored."""

    run: str  # the checker's signature
    signature: str  # the lines'; for scores it is not the checker's
    lines: Sequence[tuple[str, str]]  # the digests of a record and of its result
    calls: Mapping[str, str]  # outcomes, by the digest of the request


def digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()


def line_digests(text: str) -> tuple[str, str]:
    line = json.loads(text)
    return digest(line["input"]), digest(line)


def outcome_key(outcome: str) -> bytes:
    return hashlib.sha256(outcome.encode()).digest()


def note(cache: CallCache, runs: Iterable[Run], batches: Iterable[Batch]) -> int:
    """All or nothing. Gives the number of calls."""
    count = 0
    with cache.transaction() as file:
        if file is None:
            return 0
        rows = [(run.signature, json.dumps(run.setup), run.address) for run in runs]
        file.executemany("INSERT OR REPLACE INTO runs VALUES (NULL, ?, ?, ?)", rows)
        for run_signature, signature, lines, calls in batches:
            # Named by its content, so that a repeated run takes no more room.
            name = digest([run_signature, signature, sorted(lines), sorted(calls.items())])[:32]
            file.execute("INSERT OR REPLACE INTO batches VALUES (NULL, ?, ?, ?)", (name, run_signature, signature))
            file.executemany("INSERT OR IGNORE INTO batch_lines VALUES (?, ?, ?)", [(name, *line) for line in lines])
            for call, outcome in calls.items():
                file.execute("INSERT OR IGNORE INTO batch_calls VALUES (?, ?, ?)", (name, call, outcome_key(outcome)))
                file.execute("INSERT OR IGNORE INTO calls VALUES (?, ?)", (outcome_key(outcome), outcome.encode()))
            count += len(calls)
    return count


def runs_in(cache: CallCache) -> list[Run]:
    """The latest first."""
    rows = cache.select("SELECT signature, setup, address FROM runs ORDER BY turn DESC")
    return [Run(signature, json.loads(setup), address) for signature, setup, address in rows]


def recorded(cache: CallCache, record: Mapping[str, Any], signature: str, call: str) -> str | None:
    """A call's outcome in this record's latest run, by preference one with this signature, or else in any run."""
    outcomes = "SELECT output FROM batch_calls JOIN batches USING (batch) JOIN calls ON key = outcome WHERE call = ?"
    own = "batch IN (SELECT batch FROM batch_lines WHERE record = ?) ORDER BY signature = ? DESC, turn DESC"
    rows = cache.select(f"{outcomes} AND {own} LIMIT 1", call, digest(record), signature)
    rows = rows or cache.select(f"{outcomes} ORDER BY turn DESC LIMIT 1", call)
    return bytes(rows[0][0]).decode() if rows else None


def run_to_replay(cache: CallCache, profile: Profile, settings: Mapping[str, Any]) -> Run:
    """The latest of the model that was named; by preference one with these settings, at this address or imported."""
    if not (runs := runs_in(cache)):
        raise SetupError(
            f"The cache {cache.path} holds no LLM run to replay; `localfact cache import` one, or leave out --replay."
        )
    named, models = profile.llm.model, list(dict.fromkeys(run.setup["llm"]["model"] for run in runs))
    if named not in (None, *models):
        raise SetupError(f"The cache holds no run of {named} to replay; give --llm-model one of {', '.join(models)}.")
    address = profile.llm.url and str(server_root(profile.llm.url, allow_remote=True))
    run = min(
        runs,
        key=lambda run: (
            named not in (None, run.setup["llm"]["model"]),
            run.setup.get("settings") != settings,
            profile.year not in (None, run.setup["year"]),
            bool(address) and run.address not in (None, address),
        ),
    )
    if len(models) > 1 and not named:
        _log.warning("Replaying %r; to choose among %r, use --llm-model.", run.setup["llm"]["model"], models)
    return run
