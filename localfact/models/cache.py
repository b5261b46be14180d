"""Model calls that have been made before, kept by the model's identity and the input."""

import hashlib
import json
import logging
import os
import sqlite3
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any, TypeVar

from localfact.errors import SetupError

CACHE_FORMAT = 1
CACHE_VARIABLE = "LOCALFACT_CACHE"

_BYTES_IN_MEMORY = 32 << 20
_ENTRY_OVERHEAD = 200
_LOCK_WAIT_SECONDS = 30
_Input = TypeVar("_Input", bound=Hashable)
# All but `calls` are the LLM's journal. A `turn` rises with every write.
_TABLES = """
CREATE TABLE IF NOT EXISTS calls (key BLOB PRIMARY KEY, output BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS runs (turn INTEGER PRIMARY KEY AUTOINCREMENT, signature UNIQUE, setup, address);
CREATE TABLE IF NOT EXISTS batches (turn INTEGER PRIMARY KEY AUTOINCREMENT, batch UNIQUE, run, signature);
CREATE TABLE IF NOT EXISTS batch_lines (batch, record, result, PRIMARY KEY (batch, record, result)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS batch_calls (batch, call, outcome BLOB, PRIMARY KEY (batch, call)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS by_record ON batch_lines (record);
CREATE INDEX IF NOT EXISTS by_call ON batch_calls (call);
"""

_log = logging.getLogger(__name__)


def cache_home() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "localfact"


def calls_file() -> Path:
    return Path(os.environ.get(CACHE_VARIABLE) or cache_home() / "calls.sqlite").expanduser()


def clear(path: Path) -> int:
    """Delete a cache with its journal, and give the bytes that it held."""
    files = [file for end in ("", "-wal", "-shm") if (file := path.with_name(path.name + end)).exists()]
    size = sum(file.stat().st_size for file in files)
    for file in files:
        file.unlink()
    return size


class CallCache:
    """Recent calls in memory, and all of them in a file if there is one. Safe among threads and processes.

    A file that cannot be used costs a warning and time, never a result.
    """

    def __init__(self, path: Path | None = None, *, is_needed: bool = False) -> None:
        """With `is_needed` the work is the file's content, so a file that cannot be used is a SetupError."""
        self.path = path
        self._is_needed = is_needed
        self._connection: sqlite3.Connection | None = None
        self._recent: OrderedDict[bytes, bytes] = OrderedDict()
        self._recent_bytes = 0
        self._lock = threading.Lock()

    def recall(
        self, model: str, inputs: Sequence[_Input], compute: Callable[[list[_Input]], Sequence[bytes]]
    ) -> list[bytes]:
        """The model's output for each input. `compute` gets the new inputs, each once."""
        keys = {one: key_of(model, one) for one in inputs}
        known = {one: value for one, key in keys.items() if (value := self.get(key)) is not None}
        if new := [one for one in keys if one not in known]:
            known |= zip(new, compute(new), strict=True)
            self.put({keys[one]: known[one] for one in new})
        return [known[one] for one in inputs]

    def get(self, key: bytes) -> bytes | None:
        with self._lock:
            if key in self._recent:
                self._recent.move_to_end(key)
                return self._recent[key]
        rows = self.select("SELECT output FROM calls WHERE key = ?", key)
        return bytes(rows[0][0]) if rows else None

    def put(self, outputs: Mapping[bytes, bytes]) -> None:
        with self._lock:
            for key, output in outputs.items():
                self._recent_bytes += 0 if key in self._recent else len(output) + _ENTRY_OVERHEAD
                self._recent[key] = output
            while self._recent_bytes > _BYTES_IN_MEMORY and self._recent:
                self._recent_bytes -= len(self._recent.popitem(last=False)[1]) + _ENTRY_OVERHEAD
        with self.transaction() as file:
            if file:
                file.executemany("INSERT OR REPLACE INTO calls VALUES (?, ?)", outputs.items())

    def select(self, query: str, *parameters: object) -> list[Any]:
        with self.transaction() as file:
            if file:
                return file.execute(query, parameters).fetchall()
        return []

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection | None]:
        """None when there is no file. A fault of the file ends the block, and undoes it."""
        with self._lock:
            try:
                if self.path and not self._connection:
                    self._connection = _connect(self.path)
            except (sqlite3.Error, OSError) as error:
                self._give_up(error)
            try:
                with self._connection or nullcontext():
                    yield self._connection
            except sqlite3.Error as error:
                self._give_up(error)

    def _give_up(self, error: Exception) -> None:
        if self._is_needed:
            raise SetupError(f"The cache {self.path} cannot be used ({error}); name another in {CACHE_VARIABLE}.")
        _log.warning("The cache %s cannot be used (%s); going on without it.", self.path, error)
        self.path = self._connection = None


def key_of(model: str, given: object) -> bytes:
    return hashlib.sha256(json.dumps([model, given]).encode()).digest()


def _connect(path: Path) -> sqlite3.Connection:
    # An LLM's replies repeat checked text, so only the owner may read them. SQLite gives its journal the same mode.
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not path.exists():
        path.touch(mode=0o600)
    connection = sqlite3.connect(path, timeout=_LOCK_WAIT_SECONDS, check_same_thread=False)
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    if version > CACHE_FORMAT:
        raise sqlite3.DatabaseError(f"its format {version} is newer than this release reads")
    _use_write_ahead_log(connection)
    connection.executescript(f"PRAGMA synchronous = NORMAL; {_TABLES} PRAGMA user_version = {CACHE_FORMAT};")
    return connection


def _use_write_ahead_log(connection: sqlite3.Connection) -> None:
    """SQLite does not wait for this one lock, which two first users of a file both want."""
    deadline = time.monotonic() + _LOCK_WAIT_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL").fetchall()
            return
        except sqlite3.OperationalError as error:
            if not error.sqlite_errorname.startswith("SQLITE_BUSY") or time.monotonic() > deadline:
                raise
            time.sleep(0.01)
