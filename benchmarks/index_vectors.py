"""Embedding on a CPU against plain sentence-transformers, and the compressed structure against exact search.

Usage: python benchmarks/index_vectors.py DATA_FOLDER [--passages N] [--vectors N] [--keep FOLDER]
"""

import argparse
import bz2
import random
import tempfile
import time
from itertools import islice
from pathlib import Path

import numpy as np
from bench_page import print_table
from index_measure import short_sentences

from localfact.config import load_profile
from localfact.index import build_index
from localfact.index.manifest import Shard, VectorsEntry
from localfact.index.passages import in_context
from localfact.index.store import Store
from localfact.index.vectors import VectorShards, structure_for, write_shard
from localfact.models import runtime
from localfact.models.model_set import ModelSet
from localfact.models.store import locate

QUERIES = 500
BATCH = 128  # as a build embeds them


def timed(embed, texts):
    embed(["A first text, which loads the model."])
    started = time.perf_counter()
    return embed(texts), time.perf_counter() - started


def embedding(data, count, models, scratch):
    import torch
    from sentence_transformers import SentenceTransformer

    source = scratch / "sample"
    source.write_bytes(bz2.decompress((data / "corpora/wikipedia-xml/enwiki-2022-head.xml.bz2").read_bytes()))
    total = build_index([source], scratch / "index", models, vectors=False, warn=lambda _: None).passages
    # Runs of neighbours from all over the sample, since a build meets them so.
    starts = range(0, total - BATCH, (total - BATCH) // -(-count // BATCH))
    store = Store(scratch / "index")
    texts = list(islice((in_context(one.passage) for at in starts for one in store.between(at, at + BATCH)), count))
    embedder = models.embedder()
    ours, seconds = timed(
        lambda some: np.concatenate([embedder.embed(some[at : at + BATCH]) for at in range(0, len(some), BATCH)]), texts
    )
    torch.set_num_threads(runtime.cores())
    peer = SentenceTransformer(str(locate(embedder.spec)), device="cpu", local_files_only=True)
    theirs, peer_seconds = timed(lambda some: peer.encode(some, normalize_embeddings=True), texts)
    cosines = (ours * theirs).sum(axis=1)
    fits = np.array([len(embedder.network.tokenizer.encode(text)) <= peer.max_seq_length - 2 for text in texts])
    print_table(
        [f"{len(texts):,} passages, {runtime.cores()} cores", "Passages a second", "Times the peer"],
        ["sentence-transformers", f"{len(texts) / peer_seconds:.1f}", "1"],
        [f"localfact on {runtime.device()}", f"{len(texts) / seconds:.1f}", f"{peer_seconds / seconds:.2f}"],
    )
    print(
        f"Cosine to the peer's vectors: {cosines.mean():.4f} on average, and {cosines[fits].min():.4f} at the least "
        f"for the passages that fit the model's window. The peer cuts off the other {(~fits).sum()}; localfact reads "
        "them whole.\n"
    )


def sentence_vectors(data, count, embedder, keep):
    """Vectors of distinct short sentences, in a random order."""
    kept = keep / f"sentences-{count}-{str(embedder.spec).replace('/', '-')}.npy"
    if not kept.exists():
        chosen = random.Random(0).sample(short_sentences(data), count)
        keep.mkdir(parents=True, exist_ok=True)
        np.save(kept, np.concatenate([embedder.embed(chosen[at : at + 4000]) for at in range(0, count, 4000)]))
    return np.load(kept)


def recall(all_vectors, embedder, scratch):
    queries, vectors = all_vectors[:QUERIES], all_vectors[QUERIES:]
    count, file = len(vectors), scratch / "shard.faiss"
    shard = Shard(file=file.name, leads=True, start=0, stop=count, structure=structure_for(count), vectors=count)
    write_shard(file, np.arange(count), vectors, shard.structure)
    shards = VectorShards(scratch, VectorsEntry(embedder=embedder.spec, dimensions=vectors.shape[1], shards=(shard,)))
    exact = np.argsort(-queries @ vectors.T, axis=1)[:, :10]
    shared = [len(found.keys() & set(best)) for found, best in zip(shards.search(queries, 10), exact, strict=True)]
    print_table(
        ["Vectors", "Structure", "Bytes a vector", "Recall@10 against exact search"],
        [f"{count:,}", f"`{shard.structure}`", f"{file.stat().st_size / count:.0f}", f"{np.mean(shared) / 10:.3f}"],
    )
    print(f"The vectors are those of short sentences of `wikipedia-text`, and the queries are {QUERIES} others.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--passages", type=int, default=1024, help="to time the embedders on")
    parser.add_argument("--vectors", type=int, default=30_000, help="to measure recall on")
    parser.add_argument("--keep", type=Path, default=Path("indexes/bench"), help="where those stay between runs")
    options = parser.parse_args()
    models = ModelSet(load_profile())
    with tempfile.TemporaryDirectory() as scratch:
        embedding(options.data, options.passages, models, Path(scratch))
        vectors = sentence_vectors(options.data, options.vectors + QUERIES, models.embedder(), options.keep)
        recall(vectors, models.embedder(), Path(scratch))


if __name__ == "__main__":
    main()
