"""passages.sqlite: the text of every passage, and the names of the pages. Its ids tie the other parts together."""

import hashlib
import re
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from localfact.index.manifest import PASSAGES, damaged
from localfact.index.passages import Passage, cut_into_passages
from localfact.index.terms import name_key
from localfact.sources.documents import Document, Redirect

_SCHEMA = """
PRAGMA journal_mode = OFF;
PRAGMA page_size = 16384;
CREATE TABLE pages (
    id INTEGER PRIMARY KEY, site TEXT, title TEXT, source TEXT NOT NULL, date TEXT, first INTEGER, last INTEGER
);
CREATE TABLE passages (
    id INTEGER PRIMARY KEY, page INTEGER NOT NULL, section TEXT, kind TEXT NOT NULL, text TEXT NOT NULL
);
CREATE TABLE redirects (site TEXT, title TEXT NOT NULL, target TEXT NOT NULL, key TEXT NOT NULL);
CREATE TABLE names (key TEXT NOT NULL, rank INTEGER NOT NULL, page INTEGER NOT NULL, name TEXT NOT NULL);
"""
_TABLES = ("pages", "passages", "redirects", "names")
_TITLE, _ALIAS, _SHORT_TITLE = range(3)
_FINISH = f"""
CREATE INDEX pages_by_title ON pages (title, site);
CREATE INDEX redirects_by_title ON redirects (title, site);
UPDATE redirects SET target = next.target FROM redirects AS next
    WHERE next.title = redirects.target AND next.site IS redirects.site;
INSERT INTO names SELECT DISTINCT key, {_ALIAS}, pages.id, redirects.title FROM redirects
    JOIN pages ON pages.title = redirects.target AND pages.site IS redirects.site;
CREATE INDEX names_by_key ON names (key, rank, page);
CREATE INDEX aliases_by_page ON names (page, name) WHERE rank = {_ALIAS};
"""
_QUALIFIER = re.compile(r" \([^()]*\)$")
_PASSAGE = """
SELECT passages.id, page, text, title, section, source, date, kind FROM passages JOIN pages ON pages.id = page
"""
_ROWS_AT_ONCE = 1000


class Stored(NamedTuple):
    id: int
    page: int
    passage: Passage


class NamedPage(NamedTuple):
    page: int
    passages: range
    alias: str | None  # when it was a redirect that matched


class StoreWriter:
    def __init__(self, folder: Path) -> None:
        self._database = sqlite3.connect(folder / PASSAGES)
        self._database.executescript(_SCHEMA)
        self._hash = hashlib.sha256()
        self._waiting: dict[str, list[tuple[object, ...]]] = {table: [] for table in _TABLES}
        self._pages = 0
        self.passages = 0

    def add_document(self, document: Document) -> list[Stored]:
        passages = list(cut_into_passages(document))
        if not passages:
            return []
        page, first, title = self._pages, self.passages, document.title
        self._pages += 1
        self.passages += len(passages)
        self._insert("pages", [(page, document.site, title, document.source, document.date, first, self.passages - 1)])
        self._insert("passages", [(id, page, p.section, p.kind, p.text) for id, p in enumerate(passages, first)])
        if title:
            keys = {name_key(_QUALIFIER.sub("", title)): _SHORT_TITLE} if title.endswith(")") else {}
            keys[name_key(title)] = _TITLE
            self._insert("names", [(key, rank, page, title) for key, rank in keys.items()])
        return [Stored(id, page, passage) for id, passage in enumerate(passages, first)]

    def add_redirect(self, redirect: Redirect) -> None:
        self._insert("redirects", [(redirect.site, redirect.title, redirect.target, name_key(redirect.title))])

    def _insert(self, table: str, rows: Sequence[tuple[object, ...]]) -> None:
        self._waiting[table] += rows
        if len(self._waiting[table]) >= _ROWS_AT_ONCE:
            self._flush()

    def _flush(self) -> None:
        for table, rows in self._waiting.items():
            if rows:
                self._database.executemany(f"INSERT INTO {table} VALUES ({','.join('?' * len(rows[0]))})", rows)
                self._hash.update("\0".join(map(str, chain.from_iterable(rows))).encode())
                rows.clear()

    def finish(self) -> str:
        """Resolve the redirects, which may come before or after their pages, and give the content's digest."""
        self._flush()
        self._database.executescript(_FINISH)
        self._database.commit()
        return self._hash.hexdigest()

    def aliased_pages(self) -> Iterator[tuple[int, int, str]]:
        """After `finish`: the first passage, the id and all the aliases of each page that has some."""
        return self._database.execute(
            "SELECT first, page, group_concat(name, ' ') FROM names JOIN pages ON pages.id = page "
            f"WHERE rank = {_ALIAS} GROUP BY page ORDER BY page"
        )

    def close(self) -> None:
        self._database.close()


class Store:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._lock = threading.Lock()
        address = f"{(folder / PASSAGES).resolve().as_uri()}?mode=ro&immutable=1"
        try:
            self._database = sqlite3.connect(address, uri=True, check_same_thread=False)
        except sqlite3.Error as error:
            raise damaged(folder, f"{PASSAGES}: {error}") from None
        self._rows("SELECT id FROM passages LIMIT 1")

    def _rows(self, query: str, *values: object) -> list[Any]:
        try:
            with self._lock:
                return self._database.execute(query, values).fetchall()
        except sqlite3.Error as error:
            raise damaged(self._folder, f"{PASSAGES}: {error}") from None

    def _stored(self, condition: str, *values: object) -> list[Stored]:
        rows = self._rows(_PASSAGE + condition, *values)
        return [Stored(id, page, Passage(*fields)) for id, page, *fields in rows]

    def get(self, id: int) -> Stored:
        if found := self._stored("WHERE passages.id = ?", id):
            return found[0]
        raise damaged(self._folder, f"{PASSAGES} lacks passage {id}")

    def __iter__(self) -> Iterator[Stored]:
        last = -1
        while batch := self._stored("WHERE passages.id > ? ORDER BY passages.id LIMIT ?", last, _ROWS_AT_ONCE):
            yield from batch
            last = batch[-1].id

    def aliases(self, page: int) -> tuple[str, ...]:
        rows = self._rows(f"SELECT name FROM names WHERE page = ? AND rank = {_ALIAS} ORDER BY name", page)
        return tuple(name for (name,) in rows)

    def page_named(self, key: str) -> NamedPage | None:
        rows = self._rows(
            "SELECT page, first, last, rank, name FROM names JOIN pages ON pages.id = page "
            "WHERE key = ? ORDER BY rank, page LIMIT 1",
            key,
        )
        for page, first, last, rank, name in rows:
            return NamedPage(page, range(first, last + 1), name if rank == _ALIAS else None)
        return None

    def infobox(self, page: NamedPage) -> list[int]:
        query = "SELECT id FROM passages WHERE id >= ? AND id < ? AND kind = 'infobox' ORDER BY id"
        return [id for (id,) in self._rows(query, page.passages.start, page.passages.stop)]

    def close(self) -> None:
        self._database.close()
