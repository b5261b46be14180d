"""Claims a second beside the plain recipe, a repeat from the cache, and a cold start. Linux only.

Usage: python benchmarks/speed.py DATA_FOLDER [--rows N] [--index DIR]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from bench_quality import Options

from localfact import FactChecker
from localfact.config import load_profile
from localfact.index import Index
from localfact.index.passages import in_context
from localfact.models import store
from localfact.models.cache import CACHE_VARIABLE
from localfact.models.shelf import Shelf

PASSAGES = 5


def plain_recipe(index: Index, claims: Sequence[str]) -> tuple[list[bool], float]:
    """Transformers NLI on each of the top passages, in one batch a claim; the most decided passage speaks."""
    import torch
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    profile = load_profile()
    folder, models = store.locate(profile.nli[0]), Shelf(profile)
    tokenizer = AutoTokenizer.from_pretrained(folder)
    model = AutoModelForSequenceClassification.from_pretrained(folder, dtype=torch.float32).eval()
    entailment, contradiction = (model.config.label2id[label] for label in ("entailment", "contradiction"))

    def holds(claim: str) -> bool:
        passages = [in_context(hit.passage) for hit in index.search([claim], models, PASSAGES, rerank=False)[0]]
        inputs = tokenizer(passages, [claim] * len(passages), padding=True, truncation=True, return_tensors="pt")
        with torch.inference_mode():
            odds = model(**inputs).logits.softmax(-1)
        return bool(odds[:, entailment].max() > odds[:, contradiction].max())

    holds("The first call is not timed.")
    started = time.perf_counter()
    return [holds(claim) for claim in claims], time.perf_counter() - started


def cold_start(index: Path, claim: str) -> tuple[float, float]:
    """Seconds and peak gigabytes of a whole `localfact check`."""
    command = [str(Path(sys.executable).with_name("localfact")), "check", "--no-cache", "--index", str(index)]
    started = time.perf_counter()
    child = subprocess.Popen([*command, "--text", claim], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit("The one-claim check failed.")
    return time.perf_counter() - started, usage.ru_maxrss / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--rows", type=int, default=64)
    parser.add_argument("--index", type=Path, help="an index of kbqa-fm2's corpus; by default one is built")
    arguments = parser.parse_args()
    index = arguments.index or Options(arguments.data, Path(__file__).parents[1] / "indexes/bench").fm2_index()
    # From the end of the set, which the head was not fitted to.
    lines = (arguments.data / "eval/kbqa-fm2.jsonl").read_text(encoding="utf-8").splitlines()
    warm_up, *rows = map(json.loads, lines[-arguments.rows - 1 :])
    seconds, gigabytes = cold_start(index, warm_up["response"])

    runs = {}
    with tempfile.TemporaryDirectory() as folder:
        os.environ[CACHE_VARIABLE] = str(Path(folder) / "calls.sqlite")
        FactChecker(index, cache=False).check(**warm_up)
        results = []
        for name in ("localfact", "localfact again, from the cache"):
            checker, started = FactChecker(index), time.perf_counter()
            results.append(list(checker.check_many(rows)))
            runs[name] = [result.score >= 0.5 for result in results[-1]], time.perf_counter() - started
    runs["the plain recipe"] = plain_recipe(Index.open(index), [row["response"] for row in rows])

    print("| Run | Claims a second | Times the plain recipe | Accuracy |\n|---|---|---|---|")
    for name, (verdicts, taken) in runs.items():
        speed, times = len(rows) / taken, runs["the plain recipe"][1] / taken
        right = sum(holds == row["gold"]["factual"] for holds, row in zip(verdicts, rows, strict=True))
        print(f"| {name} | {speed:.2f} | {times:.1f} | {right / len(rows):.3f} |")
    first, second, _ = (taken for _, taken in runs.values())
    print(
        f"\nThe last {len(rows)} rows of `kbqa-fm2`, with the models loaded. The repeat is {first / second:.0f} times "
        f"as fast, and {'identical' if results[0] == results[1] else 'NOT identical'}. "
        f"One claim from a cold process takes {seconds:.1f} s and {gigabytes:.2f} GB."
    )


if __name__ == "__main__":
    main()
