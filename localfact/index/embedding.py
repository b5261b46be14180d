"""The vector pass. Passages are embedded in small flat shards, which are joined when their span of ids is complete."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import islice

import numpy as np

from localfact.errors import SetupError
from localfact.index.folder import Folder
from localfact.index.manifest import VECTORS, Manifest, Shard, VectorsEntry
from localfact.index.passages import in_context
from localfact.index.store import Store, Stored
from localfact.index.vectors import FLAT, Ids, read_flat, structure_for, write_shard
from localfact.models import runtime
from localfact.models.embedder import Embedder, Vectors
from localfact.sources.reader import Progress

SPAN = 1 << 19  # ids; joining a span holds its vectors in memory
_STAGE = "Embedding"
_BATCH = {"cpu": 128, "cuda": 4096}
_MOST_UNSAVED = 1 << 16
_SECONDS_UNSAVED = (1, 120)  # at first and at most; between them, as long as the pass has run


def embed_missing(
    folder: Folder,
    manifest: Manifest,
    embedder: Embedder,
    keep: Callable[[Manifest], Manifest],
    progress: Progress,
    *,
    only_leads: bool = False,
) -> Manifest:
    """All the leads come first. `keep` saves or publishes each step."""
    entry = manifest.vectors
    assert entry
    if embedder.dimensions != entry.dimensions:
        raise SetupError(f"{entry.embedder} is not the model that {folder.path} was built with; rebuild the index.")
    vector_pass = _Pass(folder, manifest, entry, embedder, keep, progress)
    with closing(Store(folder.path, manifest)) as store:
        for leads in (True,) if only_leads else (True, False):
            for start in range(0, manifest.next_passage, SPAN):
                vector_pass.fill(store, leads, start)
    return vector_pass.manifest


def has_work_left(manifest: Manifest) -> bool:
    """Whether passages lack vectors, or flat shards have yet to be joined."""
    flat = [shard for shard in manifest.vectors.shards if shard.structure == FLAT] if manifest.vectors else []
    spans = {(shard.leads, shard.start // SPAN) for shard in flat}
    is_joined = len(spans) == len(flat) and all(structure_for(shard.vectors) == FLAT for shard in flat)
    return manifest.is_partly_embedded or not is_joined


def new_shard(folder: Folder, leads: bool, start: int, ids: Ids, vectors: Vectors, structure: str) -> Shard:
    write_shard(folder.path / (file := folder.new_name(VECTORS, ".faiss")), ids, vectors, structure)
    return Shard(file=file, leads=leads, start=start, stop=int(ids[-1]) + 1, structure=structure, vectors=len(ids))


class _Pass:
    def __init__(
        self,
        folder: Folder,
        manifest: Manifest,
        entry: VectorsEntry,
        embedder: Embedder,
        keep: Callable[[Manifest], Manifest],
        progress: Progress,
    ) -> None:
        self.manifest = manifest
        self._folder, self._entry, self._embedder, self._keep, self._progress = folder, entry, embedder, keep, progress
        self._done, self._total = 0, manifest.passages - manifest.embedded
        self._started = time.monotonic()

    def fill(self, store: Store, leads: bool, span: int) -> None:
        start = max((shard.stop for shard in self._own(leads, span)), default=span)
        for ids, vectors in self._pieces(store.between(start, span + SPAN, leads=leads)):
            self._replace([], shard := new_shard(self._folder, leads, start, ids, vectors, FLAT))
            start = shard.stop
        # Compressed vectors are never trained on again, so what is added later gets a shard of its own.
        flat = [shard for shard in self._own(leads, span) if shard.structure == FLAT]
        structure = structure_for(sum(shard.vectors for shard in flat))
        if len(flat) > 1 or structure != FLAT:
            ids, vectors = read_flat(self._folder.path, flat, self._entry.dimensions)
            self._replace(flat, new_shard(self._folder, leads, flat[0].start, ids, vectors, structure))

    def _own(self, leads: bool, span: int) -> list[Shard]:
        return [shard for shard in self._entry.shards if shard.leads == leads and span <= shard.start < span + SPAN]

    def _pieces(self, passages: Iterator[Stored]) -> Iterator[tuple[Ids, Vectors]]:
        while True:
            ids: list[int] = []
            vectors: list[Vectors] = []
            soonest, latest = _SECONDS_UNSAVED
            deadline = time.monotonic() + min(max(time.monotonic() - self._started, soonest), latest)
            while batch := list(islice(passages, _BATCH[runtime.device()])):
                self._progress(_STAGE, self._done, self._total)
                vectors.append(self._embedder.embed([in_context(stored.passage) for stored in batch]))
                ids += [stored.id for stored in batch]
                self._done += len(batch)
                if len(ids) >= _MOST_UNSAVED or time.monotonic() >= deadline:
                    break
            if not ids:
                return
            yield np.array(ids, dtype=np.int64), np.concatenate(vectors)
            self._progress(_STAGE, self._done, self._total)

    def _replace(self, old: list[Shard], new: Shard) -> None:
        shards = [*(shard for shard in self._entry.shards if shard not in old), new]
        shards.sort(key=lambda shard: (not shard.leads, shard.start))
        self._entry = self._entry.model_copy(update={"shards": tuple(shards)})
        self.manifest = self._keep(self.manifest.but(vectors=self._entry))
