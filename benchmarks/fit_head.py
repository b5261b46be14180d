"""Fit a profile's head, or with --report measure the prose check with heads that never saw the rows.

Usage: python benchmarks/fit_head.py DATA_FOLDER [--profile cpu-fast] [--report]

The first run takes about half an hour on two cores. The model's states are then kept in indexes/bench/.
"""

import argparse
import hashlib
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import mean
from unittest import mock

from bench_quality import Options
from head_data import FOLDS, SEARCHED, WHOLE_ROWS, KeptStates, examples_of, fold_of, gather
from head_fitting import fit
from sklearn.metrics import roc_auc_score

from localfact import FactChecker
from localfact.checks.prose.judges import head as heads
from localfact.config import load_profile
from localfact.evaluation.labels import Example
from localfact.evaluation.tables import table
from localfact.models import store
from localfact.models.cache import CallCache, calls_file
from localfact.models.model_set import ModelSet
from localfact.models.pairs import Nli
from localfact.types import Result

LAYERS = {"cpu": (16, 20, 24), "cpu-fast": (8, 10, 12)}
WORKED_OUT = ("derived", "table_cell")  # kinds of twin that take a calculation or a table, and are counted apart
HEADER = ["Set", "Rows", "Head fitted on", "Wrong supported", "Right supported", "Right refuted", "AUROC"]


def checked(profile: str, examples: Sequence[Example], head_for: Callable[[Example], heads.Head]) -> list[Result]:
    """The whole check, each row with its own head."""
    checker, results = FactChecker(profile=profile), {}
    for head in {id(head_for(one)): head_for(one) for one in examples}.values():
        rows = {number: one.row for number, one in enumerate(examples) if head_for(one) is head}
        with mock.patch.object(heads, "_load", return_value=head):
            results |= zip(rows, checker.check_many(rows.values()), strict=True)
    return [results[number] for number in range(len(examples))]


def figures(pairs: Sequence[tuple[Example, Result]], by_task: bool) -> list[str]:
    def share(is_right: bool, verdict: str) -> str:
        return f"{mean(result.verdict == verdict for one, result in pairs if one.gold.factual is is_right):.1%}"

    def auroc(task: str | None) -> float:
        own = [(one.gold.factual, result.score) for one, result in pairs if task in (None, one.row.fields["task"])]
        return roc_auc_score([label for label, _ in own], [1.0 if score is None else score for _, score in own])

    tasks = {one.row.fields["task"] for one, _ in pairs} if by_task else {None}
    shares = [share(False, "supported"), share(True, "supported"), share(True, "refuted")]
    return [*shares, f"{mean(map(auroc, tasks)):.3f}"]


def lines(source: str, fitted_on: str, pairs: Sequence[tuple[Example, Result]]) -> list[list[str]]:
    apart = {one.row.fields["gold"].get("pair") for one, _ in pairs if one.row.fields["gold"].get("kind") in WORKED_OUT}
    parts: dict[str, list[tuple[Example, Result]]] = {f"`{source}`": []}
    for pair in pairs:
        is_apart = pair[0].row.fields["gold"].get("pair") in apart
        parts.setdefault(f"`{source}`{', worked out' * is_apart}", []).append(pair)
    return [[name, str(len(own)), fitted_on, *figures(own, source == "ragtruth")] for name, own in parts.items()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--profile", choices=LAYERS, default="cpu")
    parser.add_argument("--report", action="store_true")
    arguments = parser.parse_args()
    options = Options(arguments.data, Path(__file__).parents[1] / "indexes/bench")
    profile, layers = load_profile(arguments.profile), LAYERS[arguments.profile]
    spec, model = profile.nli[0], store.identify(profile.nli[0])
    file = options.work / f"states-{hashlib.sha256(f'{model}{layers}'.encode()).hexdigest()[:8]}"
    states, models = KeptStates(Nli(spec).network, layers, file), ModelSet(profile, CallCache(calls_file()))
    answers = [answer for source in WHOLE_ROWS for answer in gather(options, source, models, states)]
    if not arguments.report:
        file = heads.HEADS / f"{spec.head}.json"
        file.write_text(fit(answers, model, layers).model_dump_json() + "\n", encoding="utf-8")
        print(f"Fitted {file.name} to {len(answers)} answers.")
        return
    by_fold, rows = [fit([one for one in answers if one.fold != fold], model, layers) for fold in range(FOLDS)], []
    for source in [name for name in WHOLE_ROWS if name not in ("plain", SEARCHED)]:
        examples = examples_of(options, source)[: WHOLE_ROWS[source]]
        without = fit([one for one in answers if one.source != source], model, layers)
        for fitted_on, own in (("other documents", by_fold), ("other sets", [without] * FOLDS)):
            with mock.patch.object(Nli, "network", states):
                results = checked(arguments.profile, examples, lambda one, own=own: own[fold_of(one)])
            rows += lines(source, fitted_on, list(zip(examples, results, strict=True)))
    print(table(HEADER, rows))


if __name__ == "__main__":
    main()
