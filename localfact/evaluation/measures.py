"""The figures, each beside the best that a constant answer gets. A wrong item is the positive class."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from localfact.evaluation.bootstrap import Bootstrap, Estimate, Floats
from localfact.evaluation.outcomes import Outcome, Overlap
from localfact.types import Verdict

_Marks = NDArray[np.bool_]

_BINS = 10
_NO_SCORE = 0.5
_FEWEST_BATCHES = 5  # for an interval of the time


def of_outcomes(items: Mapping[tuple[int, int], Outcome], bootstrap: Bootstrap) -> dict[str, Estimate]:
    """`items` are keyed by their row and their position in it."""
    rows, outcomes = np.array([row for row, _ in items]), list(items.values())
    right = np.array([one.factual for one in outcomes])
    flagged = np.array([one.flagged for one in outcomes])
    supported = np.array([one.verdict is Verdict.SUPPORTED for one in outcomes])
    decided = supported | np.array([one.verdict is Verdict.REFUTED for one in outcomes])
    scored = np.array([one.score is not None for one in outcomes])
    score = np.array([_NO_SCORE if one.score is None else one.score for one in outcomes])
    every = np.ones_like(right)
    shares = {
        "accuracy": (flagged != right, every),
        "precision": (~right, flagged),
        "recall": (flagged, ~right),
        "right_flagged": (flagged, right),
        "undecided": (~decided, every),
        "decided_accuracy": (supported == right, decided),
        "score_accuracy": (scored & ((score >= 0.5) == right), every),
    }

    def measure(weights: Floats) -> dict[str, Floats]:
        found = {name: _total(weights, hit & among) / _total(weights, among) for name, (hit, among) in shares.items()}
        return found | {
            "balanced_accuracy": (found["recall"] + 1 - found["right_flagged"]) / 2,
            "f1": 2 * _total(weights, flagged & ~right) / (_total(weights, flagged) + _total(weights, ~right)),
            "auroc": _auroc(weights, score, right),
            "calibration_error": _calibration_error(weights, score, right),
            "brier": weights @ (score - right) ** 2 / weights.sum(axis=1),
        }

    wrong = float(np.mean(~right))
    baselines = {
        "accuracy": _majority(right),
        "balanced_accuracy": 0.5,
        "precision": wrong,
        "recall": 1.0,
        "f1": 2 * wrong / (1 + wrong),
        "right_flagged": 1.0,
        "undecided": 0.0,
        "decided_accuracy": _majority(right[decided]),
        "score_accuracy": _majority(right),
        "auroc": 0.5,
        "calibration_error": 0.0,
        "brier": wrong * (1 - wrong),
    }
    values = bootstrap.draw(rows, measure)
    trials = {name: bootstrap.groups_among(rows[among]) for name, (_, among) in shares.items()}
    return {name: Estimate(values[name], baseline, trials.get(name, 0)) for name, baseline in baselines.items()}


def of_overlaps(items: Mapping[int, Overlap], bootstrap: Bootstrap) -> dict[str, Estimate]:
    both, flagged, wrong, labelled = np.array([one[:4] for one in items.values()], np.float64).T
    values = bootstrap.draw(
        np.array(list(items)),
        lambda weights: {
            "span_precision": (weights @ both) / (weights @ flagged),
            "span_recall": (weights @ both) / (weights @ wrong),
            "span_f1": 2 * (weights @ both) / (weights @ (flagged + wrong)),
        },
    )
    share = float(wrong.sum() / max(1, labelled.sum()))
    baselines = {"span_precision": share, "span_recall": 1.0, "span_f1": 2 * share / (1 + share)}
    estimates = {name: Estimate(values[name], baseline) for name, baseline in baselines.items()}
    if steps := {row: one.step_found for row, one in items.items() if one.step_found is not None}:
        estimates["step_found"] = of_share(steps, bootstrap)
    return estimates


def of_share(hits: Mapping[int, bool], bootstrap: Bootstrap, baseline: float | None = None) -> Estimate:
    rows, marks = np.array(list(hits)), np.array(list(hits.values()))
    values = bootstrap.draw(rows, lambda weights: {"share": _total(weights, marks) / weights.sum(axis=1)})
    return Estimate(values["share"], baseline, bootstrap.groups_among(rows))


def seconds_a_row(batches: Sequence[tuple[int, float]]) -> Estimate:
    """Rows are checked together, so it is batches that are resampled."""
    rows, seconds = np.array(batches, np.float64).T
    draws = Bootstrap(range(len(batches))).draw(
        np.arange(len(batches)), lambda weights: {"time": (weights @ seconds) / (weights @ rows)}
    )
    return Estimate(draws["time"][: None if len(batches) >= _FEWEST_BATCHES else 1])


def _total(weights: Floats, marks: _Marks) -> Floats:
    return weights @ marks.astype(np.float64)


def _majority(right: _Marks) -> float | None:
    return float(max(right.mean(), 1 - right.mean())) if len(right) else None


def _auroc(weights: Floats, score: Floats, right: _Marks) -> Floats:
    """The chance that a right item outscores a wrong one; a tie counts half."""
    order = np.argsort(score)
    _, starts = np.unique(score[order], return_index=True)
    rights, wrongs = (np.add.reduceat((weights * marks)[:, order], starts, axis=1) for marks in (right, ~right))
    beaten = np.cumsum(wrongs, axis=1) - wrongs / 2
    return np.asarray((rights * beaten).sum(axis=1) / (rights.sum(axis=1) * wrongs.sum(axis=1)))


def _calibration_error(weights: Floats, score: Floats, right: _Marks) -> Floats:
    bins = np.minimum((score * _BINS).astype(int), _BINS - 1)
    gaps = weights @ (np.eye(_BINS)[bins] * (score - right)[:, None])
    return np.asarray(np.abs(gaps).sum(axis=1) / weights.sum(axis=1))
