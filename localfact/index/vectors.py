"""Passage vectors in FAISS shards. A shard carries its passages' ids, and needs no other shard to be made or read."""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from localfact.index.manifest import Shard, VectorsEntry, damaged
from localfact.models import runtime
from localfact.models.embedder import Vectors

Ids = NDArray[np.int64]

FLAT = "IDMap,Flat"
_MOST_FLAT = 20_000
_TRAINING_VECTORS_A_LIST = 40
# A query reads this many lists for each square root of their number.
_PROBES = 3.5
_FEWEST_PROBES = 8


def structure_for(count: int) -> str:
    return FLAT if count <= _MOST_FLAT else f"IVF{2 * math.isqrt(count)},SQ8"


def write_shard(file: Path, ids: Ids, vectors: Vectors, structure: str) -> None:
    """The same ids and vectors give the same bytes."""
    import faiss

    index: Any = faiss.index_factory(vectors.shape[1], structure, faiss.METRIC_INNER_PRODUCT)
    if structure != FLAT:
        index.cp.seed = 0
        index.cp.min_points_per_centroid = 1
        index.train(vectors[:: max(1, len(vectors) // (_TRAINING_VECTORS_A_LIST * index.nlist))])
    index.add_with_ids(vectors, ids)
    _save(index, file)


def _save(index: Any, file: Path) -> None:
    import faiss

    file.write_bytes(faiss.serialize_index(index).data)  # written from Python, a full disk is an OSError


def _load(folder: Path, shard: Shard, *, mapped: bool = True) -> Any:
    import faiss

    try:
        index: Any = faiss.read_index(str(folder / shard.file), faiss.IO_FLAG_MMAP_IFC if mapped else 0)
    except (RuntimeError, MemoryError):
        raise damaged(folder, f"{shard.file} is unreadable") from None
    return index


def read_flat(folder: Path, shards: Sequence[Shard], dimensions: int) -> tuple[Ids, Vectors]:
    import faiss

    count, start = sum(shard.vectors for shard in shards), 0
    ids, vectors = np.empty(count, dtype=np.int64), np.empty((count, dimensions), dtype=np.float32)
    for shard in shards:
        index, rows = _load(folder, shard), slice(start, start := start + shard.vectors)
        ids[rows] = faiss.vector_to_array(index.id_map)
        index.index.reconstruct_n(0, shard.vectors, vectors[rows])
    return ids, vectors


def copy_without(folder: Path, shard: Shard, dropped: Ids, file: Path) -> int:
    """Gives the number of vectors that are left."""
    index = _load(folder, shard, mapped=False)
    index.remove_ids(dropped)
    _save(index, file)
    return int(index.ntotal)


class VectorShards:
    def __init__(self, folder: Path, entry: VectorsEntry) -> None:
        self._entries = entry.shards
        self._shards = [_load(folder, shard) for shard in entry.shards]
        for shard, index in zip(entry.shards, self._shards, strict=True):
            # The more shards share the best hits, the less deeply each need be read.
            alike = sum(other.structure != FLAT and other.leads == shard.leads for other in entry.shards)
            if shard.structure != FLAT:
                index.nprobe = max(round(_PROBES * math.sqrt(index.nlist / alike)), _FEWEST_PROBES)

    def holds(self, id: int, *, is_lead: bool) -> bool:
        return any(shard.start <= id < shard.stop and shard.leads == is_lead for shard in self._entries)

    def search(self, queries: Vectors, limit: int) -> list[dict[int, float]]:
        """For each query, cosines by passage id, best first."""
        # Given many queries at once, FAISS sums in another order, which would break batch invariance.
        with ThreadPoolExecutor(runtime.cores()) as pool:
            return list(pool.map(lambda query: self._search_one(query, limit), queries))

    def _search_one(self, query: Vectors, limit: int) -> dict[int, float]:
        import faiss

        faiss.omp_set_num_threads(1)  # for this thread: the pool has the cores already
        found = [shard.search(query[None], min(limit, shard.ntotal)) for shard in self._shards]
        cosines, ids = (np.concatenate(arrays, axis=1)[0] for arrays in zip(*found, strict=True))
        return {int(ids[at]): float(cosines[at]) for at in np.lexsort((ids, -cosines))[:limit] if ids[at] >= 0}
