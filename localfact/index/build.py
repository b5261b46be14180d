"""Builds an index in three passes: read the sources, index the words, embed the passages."""

import sqlite3
import warnings
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

from localfact.errors import LocalfactError
from localfact.index import terms
from localfact.index.folder import replacing
from localfact.index.intake import Intake, Progress
from localfact.index.manifest import Chunking, Manifest, file_sizes
from localfact.index.passages import TARGET_WORDS
from localfact.index.store import Store
from localfact.index.vectors import write_vectors
from localfact.index.words import write_words
from localfact.models.shelf import Shelf
from localfact.models.store import locate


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
    with closing(Intake(folder)) as intake:
        entries = tuple(intake.read(path, progress, warn) for path in paths)
        if not any(entry.documents or entry.works for entry in entries):
            raise LocalfactError(f"{paths[0]} holds redirects but no articles; name a dump that has articles too.")
        catalogue = intake.finish_catalogue()
        digest = intake.store.finish()
    total, language = intake.store.passages, intake.language()
    analysis = terms.analysis_for(language)
    embedded = None
    with closing(Store(folder)) as store:
        write_words(folder, store, analysis, lambda done: progress("Indexing words", done, total))
        if total:
            progress("Indexing words", total, total)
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
        catalogue=catalogue,
        content_sha256=digest,
        files=file_sizes(folder),
    )
