"""How well each metric finds the non-factual sentences of consistency-wikibio.

Usage: python benchmarks/consistency_metrics.py DATA/eval [--metrics a,b] [--rows N] [--llm URL] [--llm-samples K]
"""

import argparse
import json
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.metrics import average_precision_score, roc_auc_score

from localfact import FactChecker

Rows = list[dict[str, Any]]
Column = list[float | None]

BY_SENTENCE = ("consistency", "self_evaluation")
WITHOUT_AN_LLM = ("bleu", "chrf", "bertscore", "self_similarity", "consistency")
RESAMPLES = 300


def columns(checker: FactChecker, metric: str, rows: Rows) -> Iterator[tuple[str, Column]]:
    """A score for each labelled sentence. A metric of whole responses is given each sentence as a response."""
    if metric in BY_SENTENCE:
        lines = checker.score_many(rows, metric)
        yield (
            metric,
            [
                one["score"]
                for row, line in zip(rows, lines, strict=True)
                for one in line.details.get(metric) or [{"score": None}] * len(row["claims"])
            ],
        )
        return
    # The set has no reference, so the target is the prompt unless a sample stands in for one.
    for variant in ("",) if metric == "self_similarity" else (", against the prompt", ", against one sample"):
        records = [
            {
                "prompt": row["prompt"],
                "response": sentence,
                "samples": row["samples"],
                "reference": row["samples"][0] if "sample" in variant else None,
            }
            for row in rows
            for sentence in row["claims"]
        ]
        lines = list(checker.score_many(records, metric))
        yield from ((name + variant, [line.metrics[name] for line in lines]) for name in lines[0].metrics)


def figures(name: str, column: Column, rows: Rows, seconds: str = "") -> str:
    """With 95% intervals from resampling whole passages, since a passage's sentences err together."""
    labels = [(number, not claim["factual"]) for number, row in enumerate(rows) for claim in row["gold"]["claims"]]
    scored = [(*label, -score) for label, score in zip(labels, column, strict=True) if score is not None]
    if not scored:
        return f"| {name} | 0 | | | |"
    passage, is_wrong, doubt = map(np.array, zip(*scored, strict=True))
    draws = np.random.default_rng(0).multinomial(len(rows), [1 / len(rows)] * len(rows), RESAMPLES)[:, passage]
    draws = [weights for weights in draws if len(set(is_wrong[weights > 0])) == 2]
    cells = []
    for measure in (roc_auc_score, average_precision_score):
        low, high = np.percentile([measure(is_wrong, doubt, sample_weight=one) for one in draws], [2.5, 97.5])
        cells.append(f"{measure(is_wrong, doubt):.3f} ({low:.2f} to {high:.2f})")
    return f"| {name} | {len(scored)} | {' | '.join(cells)} | {seconds} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--metrics", help="the default is all; self_evaluation needs --llm")
    parser.add_argument("--rows", type=int)
    parser.add_argument("--llm")
    parser.add_argument("--llm-samples", type=int, default=2, help="how many samples of each row the LLM reads")
    options = parser.parse_args()
    with (options.data / "consistency-wikibio.jsonl").open(encoding="utf-8") as file:
        rows = [json.loads(line) for line in islice(file, options.rows)]
    published: Column = [-claim["selfcheck_nli"] for row in rows for claim in row["gold"]["claims"]]

    print("| Metric | Sentences | AUROC | Average precision | Seconds a sentence |\n|---|---|---|---|---|")
    print(figures("chance", [0.0] * len(published), rows))
    print(figures("SelfCheckGPT, NLI", published, rows), flush=True)
    metrics = [*WITHOUT_AN_LLM, *["self_evaluation"] * bool(options.llm)]
    for metric in options.metrics.split(",") if options.metrics else metrics:
        asks_llm = metric == "self_evaluation"
        checker = FactChecker(llm=options.llm if asks_llm else None, cache=False)
        read = [{**row, "samples": row["samples"][: options.llm_samples]} for row in rows] if asks_llm else rows
        started = time.perf_counter()
        measured = list(columns(checker, metric, read))
        seconds = f"{(time.perf_counter() - started) / len(published):.2f}"
        suffix = f", on {options.llm_samples} samples" if asks_llm else ""
        print("\n".join(figures(name + suffix, column, rows, seconds) for name, column in measured), flush=True)


if __name__ == "__main__":
    main()
