"""Fit the `cpu` profile's head, or with --report measure the prose checks with heads that never saw the rows.

Usage: python benchmarks/fit_head.py DATA_FOLDER [--report]

The first run takes about half an hour on two cores. The model's states are then kept in indexes/bench/.
"""

import argparse
import hashlib
import time
from collections.abc import Sequence
from pathlib import Path
from unittest import mock

import bench_quality as quality
import head_data
from head_data import FOLDS, KeptStates, fold_of
from head_fitting import fit

from localfact import FactChecker
from localfact.checks.base import Resources
from localfact.checks.prose.judges import head as heads
from localfact.config import load_profile
from localfact.evaluation.labels import Example
from localfact.evaluation.runs import Run
from localfact.models import store
from localfact.models.cache import CallCache, calls_file
from localfact.models.pairs import Nli
from localfact.models.shelf import Shelf


def held_out(by_fold: Sequence[heads.Head], options: quality.Options) -> quality.Runner:
    """The whole check, each row with the head that was fitted without its fold."""

    def run(name: str, examples: Sequence[Example], index: Path | None) -> list[Run]:
        checker, results = FactChecker(index), [None] * len(examples)
        for fold, head in enumerate(by_fold):
            rows = {number: one.row for number, one in enumerate(examples) if fold_of(one) == fold}
            with mock.patch.object(heads, "_load", return_value=head):
                for number, result in zip(rows, checker.check_many(rows.values()), strict=True):
                    results[number] = result
        file = options.work / "results" / f"{name}-held-out.jsonl"
        file.parent.mkdir(exist_ok=True)
        file.write_text("".join(f"{result.model_dump_json()}\n" for result in results), encoding="utf-8")
        return [Run("`cpu`, cross-validated", results)]

    return run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--report", action="store_true")
    arguments = parser.parse_args()
    options, profile = quality.Options(arguments.data, Path(__file__).parents[1] / "indexes/bench"), load_profile()
    spec, model = profile.nli[0], store.identify(profile.nli[0])
    states = KeptStates(Nli(spec).network, options.work / f"states-{hashlib.sha256(model.encode()).hexdigest()[:8]}")
    resources = Resources(profile, Shelf(profile, CallCache(calls_file())), time.localtime().tm_year)
    claims = head_data.gather(options, resources, states)
    if not arguments.report:
        file = heads.HEADS / f"{spec.head}.json"
        file.write_text(fit(claims, model).model_dump_json(indent=1) + "\n", encoding="utf-8")
        print(f"Fitted {file.name} to {len(claims)} claims.")
        return
    runner = held_out([fit([one for one in claims if one.fold != fold], model) for fold in range(FOLDS)], options)
    with mock.patch.object(Nli, "network", states):
        print(f"### `grounded-ragtruth`\n\n{quality.grounded(options, runner, head_data.WHOLE_RAGTRUTH_ROWS)}\n")
        print(f"### `kbqa-fm2`\n\n{quality.fm2(options, runner, head_data.FM2_ROWS)}\n")
        print(f"### `kbqa-factcheck`\n\n{quality.factcheck(options, runner)}")


if __name__ == "__main__":
    main()
