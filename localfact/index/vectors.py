"""Passage vectors in FAISS shards. Each shard carries its passages' ids, so shards may come in any order."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from localfact.index.manifest import VECTORS, Shard, VectorsEntry, damaged
from localfact.index.passages import in_context
from localfact.index.store import Stored
from localfact.models.embedder import Embedder, Vectors

_STRUCTURE = "IDMap,Flat"
_SHARD_SIZE = 1 << 18
_BATCH = 128


def write_vectors(
    folder: Path, passages: Iterable[Stored], embedder: Embedder, advance: Callable[[int], None]
) -> VectorsEntry:
    import faiss

    (folder / VECTORS).mkdir()
    shards: list[Shard] = []
    waiting, done = iter(passages), 0
    while True:
        index = faiss.index_factory(embedder.dimensions, _STRUCTURE, faiss.METRIC_INNER_PRODUCT)
        for batch in _batches(islice(waiting, _SHARD_SIZE)):
            vectors = embedder.embed([in_context(stored.passage) for stored in batch])
            index.add_with_ids(vectors, np.array([stored.id for stored in batch], dtype=np.int64))
            done += len(batch)
            advance(done)
        if not index.ntotal:
            return VectorsEntry(embedder=embedder.spec, dimensions=embedder.dimensions, shards=tuple(shards))
        shards.append(Shard(file=f"{VECTORS}/{len(shards):06}.faiss", structure=_STRUCTURE, vectors=index.ntotal))
        # Written from Python, a full disk is an OSError.
        (folder / shards[-1].file).write_bytes(faiss.serialize_index(index).data)


def _batches(passages: Iterator[Stored]) -> Iterator[list[Stored]]:
    while batch := list(islice(passages, _BATCH)):
        yield batch


class VectorShards:
    def __init__(self, folder: Path, entry: VectorsEntry) -> None:
        import faiss

        self._shards = []
        for shard in entry.shards:
            try:
                self._shards.append(faiss.read_index(str(folder / shard.file), faiss.IO_FLAG_MMAP_IFC))
            except (RuntimeError, MemoryError):
                raise damaged(folder, f"{shard.file} is unreadable") from None

    def search(self, queries: Vectors, limit: int) -> list[dict[int, float]]:
        """For each query, cosines by passage id, best first."""
        found: list[list[tuple[float, int]]] = [[] for _ in queries]
        for shard in self._shards:
            cosines, ids = shard.search(queries, min(limit, shard.ntotal))
            for row, pairs in enumerate(found):
                pairs += [
                    (-float(cosine), int(id)) for cosine, id in zip(cosines[row], ids[row], strict=True) if id >= 0
                ]
        return [{id: -negated for negated, id in sorted(pairs)[:limit]} for pairs in found]
