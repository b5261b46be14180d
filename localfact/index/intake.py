"""The first pass of a build: everything that the sources hold goes to the store or the catalogue."""

import hashlib
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from localfact.errors import LocalfactError
from localfact.index.catalogue import CATALOGUE_FORMAT, CatalogueWriter
from localfact.index.manifest import CATALOGUE, CatalogueEntry, SourceEntry
from localfact.index.store import StoreWriter
from localfact.index.terms import guess_language
from localfact.index.words import write_errors
from localfact.sources.documents import Block, Document, Problems, Redirect
from localfact.sources.formats import Item, start_reading
from localfact.sources.papers import Work
from localfact.sources.streams import open_stream

# Told a stage's name, how much of it is done, and its total (None when unknown).
Progress = Callable[[str, int, int | None], None]

_SAMPLED_DOCUMENTS = 200
_SAMPLED_CHARACTERS = 500


class Intake:
    def __init__(self, folder: Path) -> None:
        self.store = StoreWriter(folder)
        self._folder = folder
        self._catalogue: CatalogueWriter | None = None
        self._catalogue_hash = hashlib.sha256()
        self._languages: Counter[str | None] = Counter()
        # Of the current source.
        self._declared: Counter[str | None] = Counter()
        self._sample: list[str] = []

    def read(self, path: Path, progress: Progress, warn: Callable[[str], None]) -> SourceEntry:
        name = path.name.encode(errors="replace").decode()
        problems, stage, size = Problems(name), f"Reading {name}", path.stat().st_size or None
        counts: Counter[type] = Counter()
        self._declared, self._sample = Counter(), []
        with open_stream(path, problems) as stream:
            reading = start_reading(stream, problems)
            reported = 0
            for item in reading.items:
                if not counts:
                    problems.speak_up(warn)
                counts[type(item)] += 1
                self._add(item)
                if stream.position() > reported:
                    reported = stream.position()
                    progress(stage, reported, size)
        if not counts:
            fault = f"has nothing readable in it ({problems.first})" if problems.first else "holds no articles"
            raise LocalfactError(f"{path} {fault}; check that it is the right file, and whole.")
        progress(stage, size or reported, size or reported)
        problems.sum_up()
        guessed = guess_language(" ".join(self._sample))
        for declared, count in self._declared.items():
            # Tools that cut samples paste an English header over pages in any language.
            self._languages[(guessed or declared) if declared in (None, "en") else declared] += count
        if counts[Work]:
            self._catalogue_hash.update(stream.digest().encode())
        return SourceEntry(
            name=name,
            format=reading.format,
            sha256=stream.digest(),
            documents=counts[Document],
            redirects=counts[Redirect],
            works=counts[Work],
            skipped=problems.skipped,
            incomplete=problems.incomplete,
        )

    def _add(self, item: Item) -> None:
        if isinstance(item, Redirect):
            self.store.add_redirect(item)
        elif isinstance(item, Document):
            self._add_document(item)
        else:
            self._add_work(item)

    def _add_document(self, document: Document) -> None:
        self.store.add_document(document)
        self._declared[document.language] += 1
        if len(self._sample) < _SAMPLED_DOCUMENTS:
            self._sample.append(" ".join(document.blocks[0].lines[:5])[:_SAMPLED_CHARACTERS])

    def _add_work(self, work: Work) -> None:
        with write_errors():
            self._catalogue = self._catalogue or CatalogueWriter(self._folder / CATALOGUE)
            self._catalogue.add(work)
        if work.abstract:
            title, source, abstract = (_storable(text) for text in (work.title, work.source, work.abstract))
            day = work.date if work.date and work.date.count("-") == 2 else None
            self._add_document(Document(title, source, [Block("prose", None, [abstract], keep_lines_whole=True)], day))

    def language(self) -> str | None:
        """That of most documents."""
        return max(self._languages, key=self._languages.__getitem__, default=None)

    def finish_catalogue(self) -> CatalogueEntry | None:
        writer, self._catalogue = self._catalogue, None
        if writer is None:
            return None
        with write_errors():
            writer.close()
        return CatalogueEntry(format=CATALOGUE_FORMAT, works=writer.count, sha256=self._catalogue_hash.hexdigest())

    def close(self) -> None:
        self.store.close()
        if self._catalogue:
            with suppress(ValueError):  # the build has failed already, and that is the error to report
                self._catalogue.abandon()


def _storable(text: str) -> str:
    """JSON can spell half a surrogate pair, which UTF-8 cannot."""
    return text if text.isascii() else text.encode(errors="replace").decode()
