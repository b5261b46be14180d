"""passages.sqlite, one in each part: the text of the passages. Their ids tie the rest of an index together."""

import sqlite3
import threading
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import closing
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from localfact.index.entries import Page, RedirectRow
from localfact.index.manifest import PASSAGES, Manifest, damaged
from localfact.index.passages import Passage

# A file is of no use until it is complete, so it needs no journal.
UNJOURNALLED = "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA page_size = 16384;"
_SCHEMA = """
CREATE TABLE pages (
    id INTEGER PRIMARY KEY, last INTEGER NOT NULL, file INTEGER NOT NULL,
    site TEXT, title TEXT, source TEXT NOT NULL, date TEXT, key TEXT, short_key TEXT
);
CREATE TABLE passages (
    id INTEGER PRIMARY KEY, page INTEGER NOT NULL, section TEXT, kind TEXT NOT NULL, text TEXT NOT NULL
);
CREATE TABLE redirects (file INTEGER NOT NULL, site TEXT, title TEXT NOT NULL, target TEXT NOT NULL, key TEXT NOT NULL);
"""
_FIELDS = "SELECT passages.id, page, text, title, section, source, date, kind"
_ALL = f"{_FIELDS} FROM passages CROSS JOIN pages ON pages.id = page WHERE passages.id >= ? AND passages.id < ?"
_LEADS = f"{_FIELDS} FROM pages CROSS JOIN passages USING (id) WHERE pages.id >= ? AND pages.id < ? ORDER BY pages.id"
_OTHERS = f"{_ALL} AND passages.id != page ORDER BY passages.id"
_LONGEST_TABLE = 20  # in passages
_ROWS_AT_ONCE = 1000


class Stored(NamedTuple):
    id: int
    page: int  # the id of the page's first passage, its lead
    passage: Passage


class StoreWriter:
    def __init__(self, part: Path) -> None:
        self._database = sqlite3.connect(part / PASSAGES)
        self._database.executescript(UNJOURNALLED + _SCHEMA)
        self._waiting: dict[str, list[tuple[object, ...]]] = {"pages": [], "passages": [], "redirects": []}

    def add_page(self, id: int, file: int, page: Page) -> None:
        self._waiting["pages"].append((id, id + len(page.passages) - 1, file, *page[:-1]))
        self._waiting["passages"] += [(number, id, *passage) for number, passage in enumerate(page.passages, id)]
        if len(self._waiting["passages"]) >= _ROWS_AT_ONCE:
            self._flush()

    def add_redirect(self, file: int, redirect: RedirectRow) -> None:
        self._waiting["redirects"].append((file, *redirect))
        if len(self._waiting["redirects"]) >= _ROWS_AT_ONCE:
            self._flush()

    def _flush(self) -> None:
        for table, rows in self._waiting.items():
            if rows:
                self._database.executemany(f"INSERT INTO {table} VALUES ({','.join('?' * len(rows[0]))})", rows)
                rows.clear()

    def finish(self) -> None:
        self._flush()
        self._database.commit()
        self.close()

    def close(self) -> None:
        self._database.close()


def read_only(file: Path) -> str:
    return f"{file.resolve().as_uri()}?mode=ro&immutable=1"


class Database:
    """A finished SQLite file of an index. Safe among threads."""

    def __init__(self, folder: Path, name: str) -> None:
        self._folder, self._name = folder, name
        self._lock = threading.Lock()
        try:
            self._database = sqlite3.connect(read_only(folder / name), uri=True, check_same_thread=False)
        except sqlite3.Error as error:
            raise damaged(folder, f"{name}: {error}") from None
        self.rows("SELECT name FROM sqlite_master LIMIT 1")

    def rows(self, query: str, *values: object) -> list[Any]:
        try:
            with self._lock:
                return self._database.execute(query, values).fetchall()
        except sqlite3.Error as error:
            raise damaged(self._folder, f"{self._name}: {error}") from None

    def close(self) -> None:
        self._database.close()


def stored_pages(part: Path) -> Iterator[tuple[int, int, Page]]:
    """What `add_page` was given."""
    with closing(sqlite3.connect(read_only(part / PASSAGES), uri=True)) as database:
        query = "SELECT section, kind, text FROM passages WHERE id BETWEEN ? AND ? ORDER BY id"
        for id, last, file, *fields in database.execute("SELECT * FROM pages ORDER BY id"):
            yield id, file, Page._make([*fields, database.execute(query, (id, last)).fetchall()])


def stored_redirects(part: Path) -> Iterator[tuple[int, RedirectRow]]:
    with closing(sqlite3.connect(read_only(part / PASSAGES), uri=True)) as database:
        for row in database.execute("SELECT * FROM redirects ORDER BY rowid"):
            yield row[0], row[1:]


class Store:
    """The passages of all the parts."""

    def __init__(self, folder: Path, manifest: Manifest | None = None) -> None:
        parts = [part for part in (manifest or Manifest.read(folder)).parts if part.passages]
        self._folder = folder
        self._stops = [part.stop for part in parts]
        self._parts = [Database(folder, f"{part.folder}/{PASSAGES}") for part in parts]

    def _read(self, query: str, start: int, stop: int) -> Iterator[Stored]:
        place = bisect_right(self._stops, start)
        while place < len(self._parts) and start < stop:
            rows = self._parts[place].rows(f"{query} LIMIT {_ROWS_AT_ONCE}", start, stop)
            yield from (Stored(id, page, Passage(*fields)) for id, page, *fields in rows)
            start = rows[-1][0] + 1 if len(rows) == _ROWS_AT_ONCE else self._stops[place]
            place = bisect_right(self._stops, start)

    def between(self, start: int, stop: int, *, leads: bool | None = None) -> Iterator[Stored]:
        """In the order of their ids: all, or the leads, or the others."""
        return self._read({None: f"{_ALL} ORDER BY passages.id", True: _LEADS, False: _OTHERS}[leads], start, stop)

    def __iter__(self) -> Iterator[Stored]:
        return self.between(0, max(self._stops, default=0))

    def get(self, id: int) -> Stored:
        if found := next(self.between(id, id + 1), None):
            return found
        raise damaged(self._folder, f"it lacks passage {id}")

    def page(self, id: int) -> range:
        """The ids of the passages of the page that has this id."""
        [(last,)] = self._parts[bisect_right(self._stops, id)].rows("SELECT last FROM pages WHERE id = ?", id)
        return range(id, last + 1)

    def infobox(self, passages: range) -> list[int]:
        """Among the passages of one page."""
        query = "SELECT id FROM passages WHERE id >= ? AND id < ? AND kind = 'infobox' ORDER BY id"
        part = self._parts[bisect_right(self._stops, passages.start)]
        return [id for (id,) in part.rows(query, passages.start, passages.stop)]

    def table(self, stored: Stored) -> str:
        """The passages next to a table's that go on with its rows, as one text."""
        if stored.passage.kind != "table":
            return ""
        near = self.between(max(stored.page, stored.id - _LONGEST_TABLE), stored.id + _LONGEST_TABLE + 1)
        runs = (list(run) for _, run in groupby(near, lambda one: (one.page, one.passage.section, one.passage.kind)))
        run = next((run for run in runs if stored in run), [])
        return "\n".join(one.passage.text for one in run) if len(run) <= _LONGEST_TABLE else ""

    def close(self) -> None:
        for part in self._parts:
            part.close()
