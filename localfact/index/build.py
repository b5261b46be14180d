"""Builds an index in three passes: read the sources, index the words, embed the passages."""

import sqlite3
import warnings
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

from localfact.errors import LocalfactError
from localfact.index import terms
from localfact.index.folder import replacing
from localfact.index.manifest import Chunking, Manifest, SourceEntry, file_sizes
from localfact.index.passages import TARGET_WORDS
from localfact.index.store import Store, StoreWriter
from localfact.index.vectors import write_vectors
from localfact.index.words import write_words
from localfact.models.shelf import Shelf
from localfact.models.store import locate
from localfact.sources.documents import Document, Problems, Redirect
from localfact.sources.formats import recognise
from localfact.sources.streams import open_stream

# Told a stage's name, how much of it is done, and its total (None when unknown).
Progress = Callable[[str, int, int | None], None]

_SAMPLED_DOCUMENTS = 200
_SAMPLED_CHARACTERS = 500


def build_index(
    sources: Sequence[Path],
    out: Path,
    models: Shelf,
    *,
    vectors: bool = True,
    progress: Progress = lambda stage, done, total: None,
    warn: Callable[[str], None] = warnings.warn,
) -> Manifest:
    """Index the sources into `out`. An index that is already there is replaced only once the new one is complete."""
    paths = list({Path(source).resolve(): Path(source) for source in sources}.values())
    if not paths:
        raise LocalfactError("There is nothing to index; name at least one dump.")
    # What can be known now must not fail hours later.
    for path in paths:
        if not path.exists():
            raise LocalfactError(f"There is no file {path}; check the path.")
    if vectors:
        locate(models.profile.embedder)
    try:
        with replacing(Path(out)) as folder:
            manifest = _build(paths, folder, models if vectors else None, progress, warn)
            manifest.write(folder)
    except (OSError, sqlite3.OperationalError) as error:
        cause = getattr(error, "strerror", None) or error
        raise LocalfactError(
            f"Cannot write the index {out} ({cause}); check the space and permissions there."
        ) from None
    return manifest


def _build(
    paths: list[Path], folder: Path, models: Shelf | None, progress: Progress, warn: Callable[[str], None]
) -> Manifest:
    with closing(_Intake(folder)) as intake:
        entries = tuple(intake.read(path, progress, warn) for path in paths)
        if not any(entry.documents for entry in entries):
            raise LocalfactError(f"{paths[0]} holds redirects but no articles; name a dump that has articles too.")
        digest = intake.store.finish()
    total, language = intake.store.passages, intake.language()
    analysis = terms.analysis_for(language)
    embedded = None
    with closing(Store(folder)) as store:
        write_words(folder, store, analysis, lambda done: progress("Indexing words", done, total))
        if models and total:
            progress("Embedding", 0, total)
            embedded = write_vectors(folder, store, models.embedder(), lambda done: progress("Embedding", done, total))
    return Manifest(
        language=language,
        passages=total,
        sources=entries,
        chunking=Chunking(words=TARGET_WORDS),
        analysis=analysis,
        vectors=embedded,
        content_sha256=digest,
        files=file_sizes(folder),
    )


class _Intake:
    """The first pass: everything that the sources hold goes to its store."""

    def __init__(self, folder: Path) -> None:
        self.store = StoreWriter(folder)
        self._languages: Counter[str | None] = Counter()

    def read(self, path: Path, progress: Progress, warn: Callable[[str], None]) -> SourceEntry:
        name = path.name.encode(errors="replace").decode()
        problems, stage, size = Problems(name), f"Reading {name}", path.stat().st_size or None
        counts: Counter[type] = Counter()
        undeclared, sample = 0, []
        with open_stream(path, problems) as stream:
            source_format = recognise(stream, problems)
            for item in source_format.read(stream, problems):
                if not counts:
                    problems.speak_up(warn)
                counts[type(item)] += 1
                if isinstance(item, Redirect):
                    self.store.add_redirect(item)
                else:
                    self.store.add_document(item)
                    if item.language:
                        self._languages[item.language] += 1
                    elif (undeclared := undeclared + 1) <= _SAMPLED_DOCUMENTS:
                        sample.append(" ".join(item.blocks[0].lines[:5])[:_SAMPLED_CHARACTERS])
                progress(stage, stream.position(), size)
        if not counts:
            fault = f"has nothing readable in it ({problems.first})" if problems.first else "holds no articles"
            raise LocalfactError(f"{path} {fault}; check that it is the right file, and whole.")
        progress(stage, size or 1, size or 1)
        problems.sum_up()
        self._languages[terms.guess_language(" ".join(sample))] += undeclared
        return SourceEntry(
            name=name,
            format=source_format.name,
            sha256=stream.digest(),
            documents=counts[Document],
            redirects=counts[Redirect],
            skipped=problems.skipped,
            incomplete=problems.incomplete,
        )

    def language(self) -> str | None:
        """That of most documents."""
        return self._languages.most_common(1)[0][0]

    def close(self) -> None:
        self.store.close()
