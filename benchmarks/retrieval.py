"""How often a gold sentence of kbqa-fm2 is within the top 5 passages, by fusion weight and with the reranker.

Usage: python benchmarks/retrieval.py DATA_FOLDER [--rows N] [--weights W...] [--reranked-rows N] [--index DIR]

With --xquad instead: how often the `multilingual` profile finds a question's paragraph of retrieval-xquad.
"""

import argparse
import json
import math
import random
import re
import tempfile
import time
from pathlib import Path

from bench_page import print_table

from localfact.config import load_profile
from localfact.index import Hit, Index, build_index
from localfact.index.search import VECTOR_WEIGHT
from localfact.models.model_set import ModelSet

TOP = 5
WEIGHTS = (0.0, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8, 1.0)
LANGUAGES = {"en": "English", "ru": "Russian", "zh": "Chinese"}
# The language of the queries, that of the paragraphs, and the share to reach.
XQUAD = (("en", "en"), ("ru", "ru"), ("zh", "zh"), ("ru", "en"), ("zh", "en"))


def letters(text: str) -> str:
    return re.sub(r"\W+", "", text)


def recall(rows: list[dict], results: list[list[Hit]]) -> float:
    found = 0
    for row, hits in zip(rows, results, strict=True):
        found += any(letters(gold) in letters(hit.passage.text) for gold in row["gold"]["evidence"] for hit in hits)
    return found / len(rows)


def measure(index: Index, rows: list[dict], weights: list[float], reranked_rows: int) -> None:
    profile = load_profile()
    fused_only = ModelSet(profile.model_copy(update={"reranker": None}))
    queries = [row["response"] for row in rows]
    shares = [recall(rows, index.search(queries, fused_only, TOP, vector_weight=weight)) for weight in weights]
    print_table(
        ["Weight of the vectors", *weights], [f"Recall@{TOP}, {len(rows)} rows", *(f"{one:.3f}" for one in shares)]
    )
    rows, queries = rows[:reranked_rows], queries[:reranked_rows]
    if rows:
        before = recall(rows, index.search(queries, fused_only, TOP))
        started = time.perf_counter()
        after = recall(rows, index.search(queries, ModelSet(profile), TOP))
        print_table(
            ["Rows", f"Recall@{TOP} at weight {VECTOR_WEIGHT}", "Reranked", "Seconds a query"],
            [len(rows), f"{before:.3f}", f"{after:.3f}", f"{(time.perf_counter() - started) / len(rows):.2f}"],
        )


def read(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def wilson(share: float, count: int) -> tuple[float, float]:
    """The 95% interval of a share."""
    pull = 1.96**2 / count
    margin = math.sqrt(pull * share * (1 - share) + pull**2 / 4)
    return (share + pull / 2 - margin) / (1 + pull), (share + pull / 2 + margin) / (1 + pull)


def xquad(data: Path) -> None:
    models = ModelSet(load_profile("multilingual"))
    print(f"| Queries | Paragraphs | Rows | Right paragraph in the top {TOP} (95% interval) | Words alone |")
    print("|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for language in LANGUAGES:
            build_index([data / f"eval/retrieval-xquad-{language}.corpus.jsonl"], Path(scratch) / language, models)
        for asked, written in XQUAD:
            index, rows = Index.open(Path(scratch) / written), read(data / f"eval/retrieval-xquad-{asked}.jsonl")
            share, by_words = (paragraph_recall(index, rows, models, weight) for weight in (VECTOR_WEIGHT, 0))
            low, high = wilson(share, len(rows))
            print(
                f"| {LANGUAGES[asked]} | {LANGUAGES[written]} | {len(rows)} | {share:.3f} ({low:.3f} to {high:.3f}) "
                f"| {by_words:.3f} |",
                flush=True,
            )


def paragraph_recall(index: Index, rows: list[dict], models: ModelSet, weight: float) -> float:
    """A long paragraph is several passages, and each of them takes one of the top places."""
    results = index.search([row["query"] for row in rows], models, TOP, vector_weight=weight)
    sources = [{hit.passage.source for hit in hits} for hits in results]
    return sum(row["gold"]["document"] in found for row, found in zip(rows, sources, strict=True)) / len(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds eval/kbqa-fm2.jsonl")
    parser.add_argument("--rows", type=int, default=300, help="rows to measure each weight on")
    parser.add_argument("--reranked-rows", type=int, default=50, help="0 skips the reranker")
    parser.add_argument("--weights", type=float, nargs="*", default=WEIGHTS)
    parser.add_argument("--index", type=Path, help="an index of the corpus, with vectors; built if not given")
    parser.add_argument("--xquad", action="store_true", help="print the table of retrieval-xquad, in Markdown")
    options = parser.parse_args()
    if options.xquad:
        xquad(options.data)
        return
    rows = random.Random(0).sample(read(options.data / "eval/kbqa-fm2.jsonl"), options.rows)
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.index or Path(scratch) / "fm2"
        if not options.index:
            build_index([options.data / "eval/kbqa-fm2.corpus.jsonl"], folder, ModelSet(load_profile()))
        measure(Index.open(folder), rows, options.weights, options.reranked_rows)


if __name__ == "__main__":
    main()
