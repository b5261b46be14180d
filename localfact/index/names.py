"""The titles and aliases of the pages of all parts. A redirect and its page may lie in different ones."""

import sqlite3
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from localfact.index.manifest import PASSAGES, WORDS, Manifest
from localfact.index.store import UNJOURNALLED, Database, read_only
from localfact.index.terms import indexed_terms
from localfact.index.words import WordsWriter

_FILE = "names.sqlite"
_TITLE, _ALIAS, _SHORT_TITLE = range(3)
_SORTING_KILOBYTES = 64_000
_SCHEMA = f"""
PRAGMA cache_size = -{_SORTING_KILOBYTES};
PRAGMA scratch.journal_mode = OFF;
PRAGMA scratch.synchronous = OFF;
CREATE TABLE names (
    key TEXT NOT NULL, rank INTEGER NOT NULL, page INTEGER NOT NULL, last INTEGER NOT NULL, alias TEXT
);
CREATE TABLE scratch.titles (title TEXT, site TEXT, page INTEGER, last INTEGER);
CREATE TABLE scratch.redirects (site TEXT, title TEXT, target TEXT, key TEXT);
"""
_GATHER = f"""
INSERT INTO names SELECT key, {_TITLE}, id, last, NULL FROM part.pages WHERE key IS NOT NULL;
INSERT INTO names SELECT short_key, {_SHORT_TITLE}, id, last, NULL FROM part.pages WHERE short_key IS NOT NULL;
"""
_GATHER_REDIRECTS = """
INSERT INTO scratch.titles SELECT title, site, id, last FROM part.pages WHERE site IS NOT NULL;
INSERT INTO scratch.redirects SELECT site, title, target, key FROM part.redirects;
"""
_RESOLVE = f"""
CREATE INDEX scratch.titles_by_title ON titles (title, site);
CREATE INDEX scratch.redirects_by_title ON redirects (title, site);
UPDATE redirects SET target = next.target FROM redirects AS next
    WHERE next.title = redirects.target AND next.site = redirects.site;
INSERT INTO names SELECT DISTINCT key, {_ALIAS}, page, last, redirects.title FROM redirects
    JOIN titles ON titles.title = redirects.target AND titles.site = redirects.site;
CREATE INDEX names_by_key ON names (key, rank, page);
CREATE INDEX aliases_by_page ON names (page, alias) WHERE rank = {_ALIAS};
"""
_ALIASED = f"SELECT page, group_concat(alias, ' ') FROM names WHERE rank = {_ALIAS} GROUP BY page ORDER BY page"


class NamedPage(NamedTuple):
    page: int
    passages: range
    alias: str | None  # when it was a redirect that matched


def write_names(folder: Path, name: str, manifest: Manifest) -> None:
    """The table of names, and a word index that leads from the aliases of a page to its lead."""
    (own := folder / name).mkdir()
    scratch = own / "scratch.sqlite"
    gather = _GATHER + _GATHER_REDIRECTS * any(part.redirects for part in manifest.parts)
    with closing(sqlite3.connect((own / _FILE).resolve().as_uri(), uri=True)) as database:
        database.executescript(UNJOURNALLED)
        database.execute("ATTACH ? AS scratch", [scratch.resolve().as_uri()])
        database.executescript(_SCHEMA)
        for part in manifest.parts:
            database.execute("ATTACH ? AS part", [read_only(folder / part.folder / PASSAGES)])
            database.executescript(f"{gather} DETACH part;")
        database.executescript(_RESOLVE)
        with closing(WordsWriter(own / WORDS)) as words:
            for page, aliases in database.execute(_ALIASED):
                words.add(page, page, indexed_terms(" ".join(dict.fromkeys(aliases.split())), manifest.analysis))
            words.finish()
    scratch.unlink()


class Names:
    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self._database = Database(folder, f"{manifest.names}/{_FILE}")

    def aliases(self, page: int) -> tuple[str, ...]:
        rows = self._database.rows(f"SELECT alias FROM names WHERE page = ? AND rank = {_ALIAS} ORDER BY alias", page)
        return tuple(alias for (alias,) in rows)

    def pages_named(self, key: str, most: int) -> list[NamedPage]:
        """The page of that title, then those with that alias, then namesakes such as "Mercury (planet)"."""
        query = "SELECT page, last, alias FROM names WHERE key = ? ORDER BY rank, page LIMIT ?"
        rows = self._database.rows(query, key, most)
        return [NamedPage(page, range(page, last + 1), alias) for page, last, alias in rows]
