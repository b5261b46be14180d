"""Model calls that have been made before, kept by the model's identity and the input."""

import hashlib
import json
import logging
import os
import sqlite3
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

CACHE_FORMAT = 1
CACHE_VARIABLE = "LOCALFACT_CACHE"

_BYTES_IN_MEMORY = 32 << 20
_ENTRY_OVERHEAD = 200
_LOCK_WAIT_SECONDS = 30
_Input = TypeVar("_Input", bound=Hashable)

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

    def __init__(self, path: Path | None = None) -> None:
        self._path = path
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
            try:
                file = self._file()
                row = file.execute("SELECT output FROM calls WHERE key = ?", (key,)).fetchone() if file else None
            except (sqlite3.Error, OSError) as error:
                self._give_up(error)
                return None
            return bytes(row[0]) if row else None

    def put(self, outputs: Mapping[bytes, bytes]) -> None:
        with self._lock:
            for key, output in outputs.items():
                self._recent_bytes += 0 if key in self._recent else len(output) + _ENTRY_OVERHEAD
                self._recent[key] = output
            while self._recent_bytes > _BYTES_IN_MEMORY and self._recent:
                self._recent_bytes -= len(self._recent.popitem(last=False)[1]) + _ENTRY_OVERHEAD
            try:
                if file := self._file():
                    with file:
                        file.executemany("INSERT OR REPLACE INTO calls VALUES (?, ?)", outputs.items())
            except (sqlite3.Error, OSError) as error:
                self._give_up(error)

    def _file(self) -> sqlite3.Connection | None:
        if self._path and not self._connection:
            self._connection = _connect(self._path)
        return self._connection

    def _give_up(self, error: Exception) -> None:
        _log.warning("The cache %s cannot be used (%s); going on without it.", self._path, error)
        self._path = self._connection = None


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
    connection.executescript(
        f"""PRAGMA journal_mode = WAL;
        PRAGMA synchronous = NORMAL;
        CREATE TABLE IF NOT EXISTS calls (key BLOB PRIMARY KEY, output BLOB NOT NULL);
        PRAGMA user_version = {CACHE_FORMAT};"""
    )
    return connection
