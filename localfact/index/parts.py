"""Writes one part: its passages, their word index, and its share of the catalogue."""

from contextlib import ExitStack, closing
from typing import Self

from localfact.index.catalogue import CatalogueWriter, WorkRow
from localfact.index.entries import Page, RedirectRow
from localfact.index.folder import Folder
from localfact.index.manifest import CATALOGUE, PARTS, WORDS, Part
from localfact.index.segments import as_os_error, seal, write_errors
from localfact.index.store import StoreWriter
from localfact.index.words import WordsWriter

SMALL_PART = 1 << 14  # rows


class PartWriter:
    def __init__(self, folder: Folder, start: int) -> None:
        self._name = folder.new_name(PARTS)
        self._path = folder.path / self._name
        self._path.mkdir()
        self._open = ExitStack()
        self._store = self._open.enter_context(closing(StoreWriter(self._path)))
        self._words: WordsWriter | None = None
        self._catalogue: CatalogueWriter | None = None
        self._files: set[int] = set()
        self._stop = start
        self._passages = self._redirects = self._works = 0

    @property
    def rows(self) -> int:
        return max(self._passages, self._works) + self._redirects

    def add_page(self, id: int, file: int, page: Page) -> None:
        self._store.add_page(id, file, page)
        self._files.add(file)
        self._passages += len(page.passages)
        self._stop = id + len(page.passages)

    def add_terms(self, page: int, terms: list[str]) -> None:
        self._words = self._words or self._open.enter_context(closing(WordsWriter(self._path / WORDS)))
        for id, of_passage in enumerate(terms, page):
            self._words.add(id, page, of_passage)

    def add_redirect(self, file: int, redirect: RedirectRow) -> None:
        self._store.add_redirect(file, redirect)
        self._files.add(file)
        self._redirects += 1

    def add_work(self, file: int, work: WorkRow) -> None:
        try:
            if self._catalogue is None:
                self._catalogue = CatalogueWriter(self._path / CATALOGUE)
                self._open.callback(self._catalogue.abandon)
            self._catalogue.add_row(work, file)
        except ValueError as error:
            raise as_os_error(error) from error
        self._files.add(file)
        self._works += 1

    def finish(self) -> Part | None:
        """None if it is empty."""
        self._store.finish()
        if self._words:
            self._words.finish()
        if self._catalogue:
            with write_errors():
                self._catalogue.close()
            seal(self._path / CATALOGUE)
        if not self._files:
            return None
        return Part(
            folder=self._name,
            stop=self._stop,
            passages=self._passages,
            redirects=self._redirects,
            works=self._works,
            first_source=min(self._files),
            last_source=max(self._files),
        )

    def close(self) -> None:
        self._open.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
