"""The first pass of a build: what the sources hold goes to the store, the word index and the catalogue."""

import hashlib
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from localfact.errors import LocalfactError
from localfact.index.catalogue import CATALOGUE_FORMAT, CatalogueWriter
from localfact.index.manifest import CATALOGUE, CatalogueEntry, Chunking, Manifest, SourceEntry
from localfact.index.passages import TARGET_WORDS, Passage, in_context
from localfact.index.store import Stored, StoreWriter
from localfact.index.terms import analysis_for, guess_language
from localfact.index.words import WordsWriter, write_errors
from localfact.sources.documents import Block, Document
from localfact.sources.formats import Item
from localfact.sources.papers import Work
from localfact.sources.reader import Progress as Progress
from localfact.sources.reader import SourceReader

_SAMPLED_DOCUMENTS = 200
_SAMPLED_CHARACTERS = 500
_PASSAGES_AT_ONCE = 500
_LONGEST_WHOLE_ABSTRACT = 2000


class _Sample:
    """The start of a source, to tell its language by."""

    def __init__(self) -> None:
        self.texts: list[str] = []
        self.documents = 0
        self._declared: str | None = None

    def add(self, lines: list[str], language: str | None = None) -> None:
        self.documents += 1
        if self.documents <= _SAMPLED_DOCUMENTS:
            self._declared = self._declared or language
            self.texts.append(" ".join(lines[:5])[:_SAMPLED_CHARACTERS])

    def language(self) -> str | None:
        # Tools that cut samples paste an English header over pages in any language.
        if self._declared not in (None, "en"):
            return self._declared
        return guess_language(" ".join(self.texts)) or self._declared


class Intake:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._reader = SourceReader()
        self._store = StoreWriter(folder)
        self._words: WordsWriter | None = None
        self._unindexed: list[Stored] = []
        self._catalogue: CatalogueWriter | None = None
        self._sources: list[SourceEntry] = []
        self._languages: Counter[str | None] = Counter()
        self._sample = _Sample()

    def read(self, path: Path, progress: Progress, warn: Callable[[str], None]) -> None:
        self._sample, known = _Sample(), len(self._reader.files)
        for item in self._reader.read(path, progress, warn):
            self._add(item)
        self._languages[self._sample.language()] += self._sample.documents
        if self._unindexed:
            self._index_words()
        self._sources += [SourceEntry(**vars(file)) for file in self._reader.files[known:]]

    def _add(self, item: Item) -> None:
        if isinstance(item, Work):
            self._add_work(item)
        elif isinstance(item, Document):
            self._add_document(item)
        else:
            self._store.add_redirect(item)
        # The stemmer goes by the language, so the first passages wait until that is known. Later ones go in
        # bursts, since waking Tantivy's thread for each costs more than handing it over.
        if len(self._unindexed) >= _PASSAGES_AT_ONCE and self._sample.documents >= _SAMPLED_DOCUMENTS:
            self._index_words()

    def _add_document(self, document: Document) -> None:
        self._sample.add(document.blocks[0].lines, document.language)
        self._unindexed += self._store.add_document(document)

    def _index_words(self) -> WordsWriter:
        self._words = self._words or WordsWriter(self._folder, analysis_for(self._sample.language()))
        for stored in self._unindexed:
            self._words.add(stored.id, stored.page, in_context(stored.passage))
        self._unindexed.clear()
        return self._words

    def _add_work(self, work: Work) -> None:
        try:
            self._catalogue = self._catalogue or CatalogueWriter(self._folder / CATALOGUE)
            self._catalogue.add(work)
        except ValueError as error:  # how Tantivy reports a full disk
            raise OSError(str(error)) from error
        if not work.abstract:
            return
        title, source, abstract = _storable(work.title), _storable(work.source), _storable(work.abstract)
        day = work.date if work.date and work.date.count("-") == 2 else None
        if len(abstract) > _LONGEST_WHOLE_ABSTRACT:
            self._add_document(Document(title, source, [Block("prose", None, [abstract])], day))
        else:
            self._sample.add([abstract])
            self._unindexed += self._store.add_page([Passage(abstract, title, None, source, day)])

    def finish(self) -> Manifest:
        """Complete a word-only index, and describe it but for its files."""
        if not any(source.documents or source.works for source in self._sources):
            raise LocalfactError(f"{self._sources[0].name} holds only redirects; name a dump that has articles too.")
        digest = self._store.finish()
        words = self._index_words()
        for passage, page, aliases in self._store.aliased_pages():
            words.add(passage, page, " ".join(dict.fromkeys(aliases.split())))
        words.finish()
        return Manifest(
            language=self._languages.most_common(1)[0][0],
            passages=self._store.passages,
            sources=tuple(self._sources),
            chunking=Chunking(words=TARGET_WORDS),
            analysis=words.analysis,
            vectors=None,
            catalogue=self._finish_catalogue(),
            content_sha256=digest,
            files={},
        )

    def _finish_catalogue(self) -> CatalogueEntry | None:
        writer, self._catalogue = self._catalogue, None
        if writer is None:
            return None
        with write_errors():
            writer.close()
        digest = hashlib.sha256("".join(source.sha256 for source in self._sources if source.works).encode())
        return CatalogueEntry(format=CATALOGUE_FORMAT, works=writer.count, sha256=digest.hexdigest())

    def close(self) -> None:
        self._store.close()
        if self._words:
            self._words.abandon()
        if self._catalogue:
            with suppress(ValueError):  # the build has failed already, and that is the error to report
                self._catalogue.abandon()


def _storable(text: str) -> str:
    """JSON can spell half a surrogate pair, which UTF-8 cannot."""
    return text if text.isascii() else text.encode(errors="replace").decode()
