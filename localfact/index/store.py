"""passages.sqlite: the text of every passage, and the names of the pages. Its ids tie the other parts together."""

import hashlib
import re
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from pydantic_core import to_json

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
_RESOLVE_REDIRECTS = f"""
CREATE INDEX pages_by_title ON pages (title, site);
CREATE INDEX redirects_by_title ON redirects (title, site);
UPDATE redirects SET target = next.target FROM redirects AS next
    WHERE next.title = redirects.target AND next.site IS redirects.site;
INSERT INTO names SELECT DISTINCT key, {_ALIAS}, pages.id, redirects.title FROM redirects
    JOIN pages ON pages.title = redirects.target AND pages.site IS redirects.site;
"""
_INDEX_NAMES = f"""
CREATE INDEX names_by_key ON names (key, rank, page);
CREATE INDEX aliases_by_page ON names (page, name) WHERE rank = {_ALIAS};
"""
_QUALIFIER = re.compile(r" \([^()]*\)$")
_PASSAGE = """
SELECT passages.id, page, text, title, section, source, date, kind FROM passages JOIN pages ON pages.id = page
"""
_ROWS_AT_ONCE = 1000
_SORTING_KILOBYTES = 64_000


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
        return self.add_page(passages, document.site) if passages else []

    def add_page(self, passages: Sequence[Passage], site: str | None = None) -> list[Stored]:
        """The passages of one document."""
        page, first, opening, waiting = self._pages, self.passages, passages[0], self._waiting
        self._pages += 1
        stored = []
        for passage in passages:
            waiting["passages"].append((self.passages, page, passage.section, passage.kind, passage.text))
            stored.append(Stored(self.passages, page, passage))
            self.passages += 1
        title = opening.title
        waiting["pages"].append((page, site, title, opening.source, opening.date, first, self.passages - 1))
        if title:
            key = name_key(title)
            if title.endswith(")") and (short := name_key(_QUALIFIER.sub("", title))) != key:
                waiting["names"].append((short, _SHORT_TITLE, page, title))
            waiting["names"].append((key, _TITLE, page, title))
        if len(waiting["passages"]) >= _ROWS_AT_ONCE:
            self._flush()
        return stored

    def add_redirect(self, redirect: Redirect) -> None:
        self._waiting["redirects"].append((redirect.site, redirect.title, redirect.target, name_key(redirect.title)))
        if len(self._waiting["redirects"]) >= _ROWS_AT_ONCE:
            self._flush()

    def _flush(self) -> None:
        for table, rows in self._waiting.items():
            if rows:
                self._database.executemany(f"INSERT INTO {table} VALUES ({','.join('?' * len(rows[0]))})", rows)
                self._hash.update(to_json(rows))
                rows.clear()

    def finish(self) -> str:
        """Resolve the redirects, which may come before or after their pages, and give the content's digest."""
        self._flush()
        self._database.execute(f"PRAGMA cache_size = -{_SORTING_KILOBYTES}")
        if self._database.execute("SELECT 1 FROM redirects LIMIT 1").fetchall():
            self._database.executescript(_RESOLVE_REDIRECTS)
        self._database.executescript(_INDEX_NAMES)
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
