"""Builds an index in two passes: read the sources and index their words, then embed the passages."""

import sqlite3
import warnings
from collections.abc import Callable, Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path

from localfact.errors import LocalfactError
from localfact.index.folder import replacing
from localfact.index.intake import Intake, Progress
from localfact.index.manifest import Manifest, file_sizes
from localfact.index.store import Store
from localfact.index.vectors import write_vectors
from localfact.models.shelf import Shelf
from localfact.models.store import locate

_SAMPLED_PASSAGES = 200
_FINISHING = "Writing the word index"
_EMBEDDING = "Embedding"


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
        for path in paths:
            intake.read(path, progress, warn)
        progress(_FINISHING, 0, None)
        manifest = intake.finish()
        progress(_FINISHING, 1, 1)
    embedded, total = None, manifest.passages
    if models and total:
        progress(_EMBEDDING, 0, total)
        with closing(Store(folder)) as store:
            if not models.reads(" ".join(stored.passage.text for stored in islice(store, _SAMPLED_PASSAGES))):
                warn(
                    f"The profile '{models.profile.name}' is not meant for this text's script, so its vectors may "
                    "harm the search; build with --profile multilingual or --no-vectors."
                )
            embedded = write_vectors(folder, store, models.embedder(), lambda done: progress(_EMBEDDING, done, total))
    return manifest.model_copy(update={"vectors": embedded, "files": file_sizes(folder)})
