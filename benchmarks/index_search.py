"""Opening and searching an index of millions of passages, with made-up vectors.

Usage: python benchmarks/index_search.py DATA_FOLDER [--passages N] [--scratch FOLDER]
"""

import argparse
import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from bench_page import print_table
from index_measure import short_sentences, word_build

from localfact.config import load_profile
from localfact.index import Index
from localfact.index.embedding import SPAN, new_shard
from localfact.index.folder import writing
from localfact.index.manifest import Manifest, VectorsEntry
from localfact.index.vectors import structure_for
from localfact.models.model_set import ModelSet

QUERIES = 200
CLUSTERS = 20_000
OPENING = """
import sys, time
started = time.perf_counter()
from localfact.index import Index
Index.open(sys.argv[1])
print(time.perf_counter() - started)
"""


def write_passages(sentences, count, path):
    """Each joins the halves of two real sentences, so words are as frequent as in life."""
    chance, words = random.Random(0), [json.dumps(text)[1:-1].split() for text in sentences]
    starts, ends = [" ".join(one[: len(one) // 2]) for one in words], [" ".join(one[len(one) // 2 :]) for one in words]
    names = sorted({word for one in words for word in one[1:] if word.isalpha() and word.istitle()})
    with path.open("w", encoding="utf-8") as file:
        for _ in range(count):
            title, text = " ".join(chance.choices(names, k=2)), f"{chance.choice(starts)} {chance.choice(ends)}"
            file.write(f'{{"title": "{title}", "text": "{text}"}}\n')


def add_clustered_vectors(out, embedder):
    chance = np.random.default_rng(0)
    centres, noise = chance.standard_normal((2, CLUSTERS, embedder.dimensions), dtype=np.float32)
    with writing(out) as folder:
        manifest, shards = Manifest.read(out), []
        for start in range(0, manifest.passages, SPAN):
            ids = np.arange(start, min(start + SPAN, manifest.passages))
            vectors = centres[chance.integers(CLUSTERS, size=len(ids))]
            vectors += noise[chance.integers(CLUSTERS, size=len(ids))] / 2
            vectors /= np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]
            shards.append(new_shard(folder, True, start, ids, vectors, structure_for(len(ids))))
        entry = VectorsEntry(embedder=embedder.spec, dimensions=embedder.dimensions, shards=tuple(shards))
        return folder.publish(manifest.but(vectors=entry))


def search_times(out, queries, models):
    index, times = Index.open(out), []
    index.search(["a first query, which loads the embedder"], models, 10, rerank=False)
    for query in queries:
        started = time.perf_counter()
        index.search([query], models, 10, rerank=False)
        times.append(1000 * (time.perf_counter() - started))
    return f"{statistics.median(times):.0f} ms; 95th percentile {statistics.quantiles(times, n=20)[-1]:.0f} ms"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--passages", type=int, default=5_000_000)
    parser.add_argument("--scratch", type=Path)
    options = parser.parse_args()
    rows = (options.data / "eval/kbqa-fm2.jsonl").read_text(encoding="utf-8").splitlines()
    queries = [json.loads(row)["response"] for row in rows[:QUERIES]]
    models = ModelSet(load_profile())
    with tempfile.TemporaryDirectory(dir=options.scratch) as scratch:
        source, out = Path(scratch, "passages.jsonl"), Path(scratch, "index")
        write_passages(short_sentences(options.data), options.passages, source)
        cost = word_build(source, out)
        by_words, started = search_times(out, queries, models), time.perf_counter()
        manifest = add_clustered_vectors(out, models.embedder())
        shard_seconds = time.perf_counter() - started
        opening = float(subprocess.run([sys.executable, "-c", OPENING, out], capture_output=True, check=True).stdout)
        shards = manifest.vectors.shards
        print_table(
            ["What", "Measured"],
            ["Passages", f"{manifest.passages:,} in {len(manifest.parts)} parts"],
            ["Word pass", f"{cost.wall:.0f} s, {cost.megabytes:,.0f} MB of memory"],
            ["Shards", f"{len(shards)}, the first `{shards[0].structure}`, made in {shard_seconds:.0f} s"],
            ["Bytes a vector on disk", f"{sum(manifest.files[one.file] for one in shards) / manifest.embedded:.0f}"],
            ["Opening in a new process, with imports", f"{opening:.2f} s"],
            ["Median search before reranking, with embedding the query", search_times(out, queries, models)],
            ["The same by words alone", by_words],
        )
    print(
        "The passages are short: each joins the halves of two real sentences, about 13 words where Wikipedia's have "
        "about 75, so real word search reads longer lists. The vectors are synthetic and clustered. The queries are "
        f"{QUERIES} claims of `kbqa-fm2`, and the files are in the page cache."
    )


if __name__ == "__main__":
    main()
