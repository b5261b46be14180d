"""Makes and changes an index in two passes, words and then vectors. Each resumes where an earlier run stopped."""

import stat
import warnings
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from localfact.errors import LocalfactError
from localfact.index import access
from localfact.index.changes import Changes, find_changes, left_out
from localfact.index.dropping import without_sources
from localfact.index.embedding import embed_missing, has_work_left
from localfact.index.estimate import Estimate, for_words
from localfact.index.folder import Draft, Folder, writing
from localfact.index.intake import take_in
from localfact.index.manifest import DRAFT, Chunking, Manifest, VectorsEntry
from localfact.index.passages import TARGET_WORDS
from localfact.index.store import Store
from localfact.index.terms import analysis_for
from localfact.models import store
from localfact.models.model_set import ModelSet
from localfact.sources.reader import Progress, Warn, require_readable

_SAMPLED_PASSAGES = 200


@dataclass(frozen=True)
class Run:
    """Where a command's news goes, and which of its precautions it takes."""

    progress: Progress = lambda stage, done, total: None
    warn: Warn = warnings.warn
    tell: Callable[[str], None] = lambda message: None
    check_space: bool = True
    public: bool = False  # so that the index is not closed to those who cannot read its sources


def build_index(
    sources: Sequence[Path],
    out: Path,
    models: ModelSet,
    *,
    vectors: bool = True,
    progress: Progress = lambda stage, done, total: None,
    warn: Warn = warnings.warn,
    tell: Callable[[str], None] = lambda message: None,
    check_space: bool = True,
    public: bool = False,
    overwrite: bool = False,
) -> Manifest:
    """Index the sources into `out`.

    An index that is already there is replaced once the new one is complete; one of other sources only with `overwrite`.
    """
    run, paths = Run(progress, warn, tell, check_space, public), [Path(source) for source in sources]
    if not paths:
        raise LocalfactError("There is nothing to index; name at least one dump.")
    empty = Manifest(plan="", chunking=Chunking(words=TARGET_WORDS), analysis=analysis_for(None))
    # What can be known now must not fail hours later.
    for path in paths:
        if not path.exists():
            raise LocalfactError(f"There is no file {path}; check the path.")
    if vectors:
        empty = empty.but(vectors=_no_vectors_yet(models))
    with writing(Path(out)) as folder:
        changes = _listed(folder, empty, paths, run)
        if not overwrite:
            _require_no_loss(folder, changes)
        _close(folder, changes, run)
        plan, old = changes.plan(empty.fingerprint), folder.published()
        if vectors and old and old.plan == plan and has_work_left(old):
            run.tell(f"Resuming {out}, whose words are indexed.")
            _announce(folder, Estimate(), old, run)
            return _embed(folder, old, models, folder.publish, run)
        draft = _resumed(folder, plan, run) or Draft(manifest=changes.entered_in(empty, plan))
        manifest = draft.manifest
        if manifest.names:
            _announce(folder, Estimate(), manifest, run)
        else:
            _announce(folder, for_words(changes.listings, sum(manifest.files.values())), empty, run)
            manifest = take_in(folder, draft, changes.listings, progress, warn)
        if not (vectors and manifest.passages):
            return folder.publish(manifest.but(vectors=None))
        _warn_of_language(folder, manifest, models, run)
        if old:
            return folder.publish(_embed(folder, folder.save(manifest), models, folder.save, run))
        return _embed(folder, folder.publish(manifest), models, folder.publish, run)


def add_to_index(index: Path, sources: Sequence[Path], models: ModelSet, run: Run, *, vectors: bool = True) -> Manifest:
    """Take in new and changed files, and drop deleted ones: of these sources, or else of all that the index has."""
    Manifest.read(index)  # refuses what is no index, before `writing` makes a folder or a lock there
    with writing(index) as folder:
        old = manifest = Manifest.read(index)
        changes = _listed(folder, old, sources, run)
        _close(folder, changes, run)
        if old.vectors and vectors:
            models.embedder(old.vectors.embedder)  # a missing model must fail before the word pass, not after it
        plan = changes.plan(old.plan, sorted(old.files))
        if changes.listings or changes.dropped:
            draft = _resumed(folder, plan, run)
            done = sum(size for name, size in draft.manifest.files.items() if name not in old.files) if draft else 0
            _announce(folder, for_words(changes.listings, done), old if vectors else old.but(vectors=None), run)
            draft = draft or Draft(
                manifest=changes.entered_in(without_sources(folder, old, changes.dropped, run.progress), plan)
            )
            manifest = take_in(folder, draft, changes.listings, run.progress, run.warn)
        else:
            manifest = changes.entered_in(old, old.plan).but(names=old.names)
            _announce(folder, Estimate(), old if vectors else old.but(vectors=None), run)
        manifest = folder.publish(manifest)
        return _embed(folder, manifest, models, folder.publish, run) if vectors else manifest


def embed_index(index: Path, models: ModelSet, run: Run, *, only_leads: bool = False) -> Manifest:
    """Give vectors to the passages that have none, with the index's own embedder or else the profile's."""
    Manifest.read(index)  # refuses what is no index, before `writing` makes a folder or a lock there
    with writing(index) as folder:
        manifest = Manifest.read(index)
        if manifest.passages and not manifest.vectors:
            manifest = manifest.but(vectors=_no_vectors_yet(models))
            _warn_of_language(folder, manifest, models, run)
        elif manifest.vectors and store.identify(manifest.vectors.embedder) != store.identify(models.profile.embedder):
            run.tell(f"{index} keeps its embedder, {manifest.vectors.embedder}; build it again to change that.")
        spared = manifest.passages - max(manifest.documents, manifest.embedded) if only_leads else 0
        _announce(folder, Estimate(), manifest, run, spared)
        return _embed(folder, manifest, models, folder.publish, run, only_leads=only_leads)


def _no_vectors_yet(models: ModelSet) -> VectorsEntry:
    embedder = models.embedder()
    return VectorsEntry(embedder=store.pinned(embedder.spec), dimensions=embedder.dimensions)


def _listed(folder: Folder, manifest: Manifest, sources: Sequence[Path], run: Run) -> Changes:
    changes = find_changes(folder.path, manifest, sources, run.warn)
    for listing in changes.listings:
        if not listing.files:
            if not (manifest.sources or any(other.files for other in changes.listings)):
                require_readable(listing, [])
            run.warn(f"{listing.name} holds no files to read.")
    return changes


def _require_no_loss(folder: Folder, changes: Changes) -> None:
    draft = folder.draft()
    for manifest, what in ((folder.published(check_sizes=False), "an"), (draft and draft.manifest, "an unfinished")):
        if manifest and (lost := left_out(manifest, changes.listings)):
            more = f" and {len(lost) - 1:,} more" * (len(lost) > 1)
            raise LocalfactError(
                f"{folder.path} holds {what} index of other sources ({lost[0]}{more}); name another folder with "
                "--out, add to it with `localfact index add`, or replace it with --overwrite."
            )


def _close(folder: Folder, changes: Changes, run: Run) -> None:
    """Before any of the sources' text is written there."""
    if run.public:
        return
    before = folder.path.stat()
    if not access.close(folder.path, access.readers_of(changes.listed, folder.path)):
        raise LocalfactError(
            f"Not everyone may read these sources, and {folder.path} cannot be closed to others; "
            "use a folder of your own on a disk that keeps permissions, or add --public."
        )
    if (mode := folder.path.stat().st_mode) != before.st_mode:
        readers = "its owner and its group" if mode & stat.S_IXGRP else "its owner"
        run.tell(f"Not everyone may read these sources, so {folder.path} is for {readers} alone.")


def _resumed(folder: Folder, plan: str, run: Run) -> Draft | None:
    if (draft := folder.draft()) and draft.manifest.plan == plan:
        run.tell(f"Resuming {folder.path} after {draft.manifest.passages:,} passages.")
        return draft
    if (folder.path / DRAFT).exists():
        run.warn(f"The unfinished work in {folder.path} was for other files or settings, or is damaged; starting anew.")
        folder.discard_draft()
    return None


def _announce(folder: Folder, estimate: Estimate, manifest: Manifest, run: Run, spared: int = 0) -> None:
    """The estimate for the words, with one for the vectors of their passages and of those that the manifest lacks."""
    if manifest.vectors:
        missing = estimate.passages + manifest.passages - manifest.embedded - spared
        estimate = estimate.with_vectors(missing, manifest.vectors.dimensions)
    if estimate.is_long:
        run.tell(str(estimate))
    if run.check_space:
        estimate.require_space(folder.path)


def _warn_of_language(folder: Folder, manifest: Manifest, models: ModelSet, run: Run) -> None:
    with closing(Store(folder.path, manifest)) as store:
        if not models.reads(" ".join(stored.passage.text for stored in islice(store, _SAMPLED_PASSAGES))):
            run.warn(
                f"The profile '{models.profile.name}' is not meant for this text's language, so its vectors may "
                "harm the search; build with --profile multilingual or --no-vectors."
            )


def _embed(
    folder: Folder,
    manifest: Manifest,
    models: ModelSet,
    keep: Callable[[Manifest], Manifest],
    run: Run,
    *,
    only_leads: bool = False,
) -> Manifest:
    if not (manifest.vectors and has_work_left(manifest)):
        return manifest
    return embed_missing(
        folder, manifest, models.embedder(manifest.vectors.embedder), keep, run.progress, only_leads=only_leads
    )
