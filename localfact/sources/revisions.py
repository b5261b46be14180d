"""Keeps the latest revision of each page, on disk, until the dump has been read to its end."""

import pickle
import sqlite3
import zlib
from collections.abc import Iterator

from localfact.errors import LocalfactError
from localfact.sources.base import Document, Problems, Redirect, Revision

_SCHEMA = "CREATE TABLE pages (page TEXT UNIQUE, number INTEGER, file INTEGER, items BLOB); PRAGMA journal_mode = OFF"
_KEEP = """
INSERT OR REPLACE INTO pages SELECT :page, :number, :file, :items
    WHERE NOT EXISTS (SELECT 1 FROM pages WHERE page = :page AND number > :number)
"""


class Latest:
    def __init__(self) -> None:
        # With no name, SQLite makes a private temporary file that not even a killed process leaves behind.
        self._database = sqlite3.connect("")
        self._database.executescript(_SCHEMA)

    def add(self, revision: Revision, file: int) -> None:
        items = zlib.compress(pickle.dumps(revision.items), 1)
        row = {"page": revision.page, "number": revision.number, "file": file, "items": items}
        try:
            self._database.execute(_KEEP, row)
        except sqlite3.OperationalError as error:
            raise LocalfactError(f"Cannot write a temporary file ({error}); point TMPDIR at a larger disk.") from None

    def __len__(self) -> int:
        return int(self._database.execute("SELECT count(*) FROM pages").fetchone()[0])

    def __iter__(self) -> Iterator[tuple[int, bytes]]:
        """Each page for `unpack`, after the number of the file that held it, in the order read."""
        return self._database.execute("SELECT file, items FROM pages ORDER BY rowid")

    def close(self) -> None:
        self._database.close()


def unpack(page: bytes, problems: Problems) -> tuple[Document | Redirect, ...]:
    return tuple(pickle.loads(zlib.decompress(page)))
