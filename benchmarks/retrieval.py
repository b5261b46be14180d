"""How often a gold sentence of kbqa-fm2 is within the top 5 passages, by fusion weight and with the reranker.

Usage: python benchmarks/retrieval.py DATA_FOLDER [--rows N] [--weights W...] [--reranked-rows N] [--index DIR]
"""

import argparse
import json
import random
import re
import tempfile
import time
from pathlib import Path

from localfact.config import load_profile
from localfact.index import Hit, Index, build_index
from localfact.index.search import VECTOR_WEIGHT
from localfact.models.shelf import Shelf

TOP = 5
WEIGHTS = (0.0, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8, 1.0)


def letters(text: str) -> str:
    return re.sub(r"\W+", "", text)


def recall(rows: list[dict], results: list[list[Hit]]) -> float:
    found = 0
    for row, hits in zip(rows, results, strict=True):
        found += any(letters(gold) in letters(hit.passage.text) for gold in row["gold"]["evidence"] for hit in hits)
    return found / len(rows)


def measure(index: Index, rows: list[dict], weights: list[float], reranked_rows: int) -> None:
    profile = load_profile()
    fused_only = Shelf(profile.model_copy(update={"reranker": None}))
    queries = [row["response"] for row in rows]
    for weight in weights:
        share = recall(rows, index.search(queries, fused_only, TOP, vector_weight=weight))
        print(f"vector weight {weight:.1f}, no reranker, {len(rows)} rows: {share:.3f}", flush=True)
    rows, queries = rows[:reranked_rows], queries[:reranked_rows]
    if rows:
        before = recall(rows, index.search(queries, fused_only, TOP))
        wall, cpu = time.perf_counter(), time.process_time()
        after = recall(rows, index.search(queries, Shelf(profile), TOP))
        wall, cpu = (time.perf_counter() - wall) / len(rows), (time.process_time() - cpu) / len(rows)
        print(
            f"vector weight {VECTOR_WEIGHT}, {len(rows)} rows: {before:.3f}, reranked {after:.3f} "
            f"({wall:.2f} s a query, {cpu:.2f} s of CPU)",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds eval/kbqa-fm2.jsonl")
    parser.add_argument("--rows", type=int, default=300, help="rows to measure each weight on")
    parser.add_argument("--reranked-rows", type=int, default=50, help="0 skips the reranker")
    parser.add_argument("--weights", type=float, nargs="*", default=WEIGHTS)
    parser.add_argument("--index", type=Path, help="an index of the corpus, with vectors; built if not given")
    options = parser.parse_args()
    rows = [json.loads(line) for line in (options.data / "eval/kbqa-fm2.jsonl").read_bytes().splitlines()]
    rows = random.Random(0).sample(rows, options.rows)
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.index or Path(scratch) / "fm2"
        if not options.index:
            build_index([options.data / "eval/kbqa-fm2.corpus.jsonl"], folder, Shelf(load_profile()))
        measure(Index.open(folder), rows, options.weights, options.reranked_rows)


if __name__ == "__main__":
    main()
