"""Fitting a calibration to a labelled run, and measuring it on rows that it has not seen."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, get_args

import numpy as np
from sklearn.linear_model import LogisticRegression

from localfact.errors import LocalfactError
from localfact.evaluation.bootstrap import Floats
from localfact.evaluation.labels import Example
from localfact.evaluation.outcomes import counterparts, span_of
from localfact.evaluation.runs import Run
from localfact.models.calibration import (
    JUDGED_CATEGORIES,
    Calibration,
    CategoryFit,
    FittedThresholds,
    Judge,
    JudgeFit,
    PlattScaling,
    identity,
    judge_of,
    logit,
    reachable_verdicts,
    uncalibrated,
)
from localfact.types import Category, Claim, Result, Verdict

FOLDS = 5
FEWEST_OF_A_CLASS = 15

_COST_OF_A_WRONG_VERDICT = 4  # in right verdicts: one is given where it is right four times in five
_FLATTEST_SLOPE = 0.01


class _Labelled(NamedTuple):
    """A response, or one claim."""

    claims: Sequence[Claim]
    score: float
    factual: bool
    fold: int


@dataclass(frozen=True)
class _Labels:
    responses: list[_Labelled]
    claims: list[_Labelled]


@dataclass(frozen=True)
class Fit:
    calibration: Calibration  # fitted to all the rows
    before: Run
    after: Run  # each row under a calibration fitted to the other folds
    passed_over: list[str]  # what had too few labels


def require_labels(examples: Sequence[Example]) -> None:
    """What can be known before the run must not fail after it."""
    golds = [one.gold for one in examples if one.gold and one.gold.factual is not None]
    if any(gold.claims or gold.spans for gold in golds):
        return
    if not _is_enough([bool(gold.factual) for gold in golds]):
        raise _too_few(f"the set has {_counted([bool(gold.factual) for gold in golds])}")


def fit(examples: Sequence[Example], run: Run) -> Fit:
    if run.setup is None:
        raise LocalfactError(
            f"{run.name} has no run file that names its models; keep OUT.run.json beside the results, or run again."
        )
    raw = [result and uncalibrated(result) for result in run.results]
    folds = _folds(examples)
    rows = [(one, result, fold) for one, result, fold in zip(examples, raw, folds, strict=True) if one.gold and result]
    labels = {category: _labels(rows, category) for category in JUDGED_CATEGORIES}

    def calibration(held_out: int | None) -> Calibration:
        fits = {category: _fit_category(category, own, held_out) for category, own in labels.items()}
        fitted = {category: one for category, one in fits.items() if one.responses or one.claims}
        return Calibration(fitted_for=identity(run.setup or {}), categories=fitted)

    whole, passed_over = calibration(None), _passed_over(labels)
    if not whole.categories:
        raise _too_few(", ".join(passed_over) or "no labelled row was judged as kbqa, grounded or consistency")
    by_fold = [calibration(fold) for fold in range(FOLDS)]
    after = [result and by_fold[fold].apply(result) for result, fold in zip(raw, folds, strict=True)]
    return Fit(whole, Run("without calibration", raw), Run(f"calibrated, in {FOLDS} folds", after), passed_over)


def _folds(examples: Sequence[Example]) -> list[int]:
    groups = np.random.default_rng(0).permutation(sorted({one.group for one in examples}))
    fold_of = {int(group): position % FOLDS for position, group in enumerate(groups)}
    return [fold_of[one.group] for one in examples]


def _labels(rows: Sequence[tuple[Example, Result, int]], category: Category) -> _Labels:
    judged = [row for row in rows if any(claim.category is category and judge_of(claim) for claim in row[1].claims)]
    responses = [
        _Labelled(result.claims, result.score, one.gold.factual, fold)
        for one, result, fold in judged
        if one.gold and one.gold.factual is not None and result.score is not None and result.category is category
    ]
    # All claims of a right response are right. But where the wrong ones cannot be told, these would skew the odds.
    own_labels = [_claim_labels(one, result) for one, result, _ in judged]
    located = [False in own for (one, _, _), own in zip(judged, own_labels, strict=True) if _is_wrong(one)]
    has_both_kinds = 2 * sum(located) >= len(located)
    claims = [
        _Labelled([claim], claim.score, label, fold)
        for (_, result, fold), own in zip(judged, own_labels, strict=True)
        if has_both_kinds or len(own) == 1 or False in own
        for claim, label in zip(result.claims, own, strict=True)
        if label is not None and claim.score is not None and claim.category is category and judge_of(claim)
    ]
    return _Labels(responses, claims)


def _is_wrong(example: Example) -> bool:
    return bool(example.gold and example.gold.factual is False)


def _claim_labels(example: Example, result: Result) -> list[bool | None]:
    """For each of the result's claims, whether it is right; None where the labels do not tell."""
    gold = example.gold
    labels = [gold.factual if gold and (gold.factual or len(result.claims) == 1) else None] * len(result.claims)
    if gold and gold.spans:
        for number, span in enumerate(map(span_of, result.claims)):
            if span and any(span.overlaps(wrong) for wrong in gold.spans):
                labels[number] = False
            elif span and not (gold.first_wrong_step and span.start >= gold.first_wrong_step.end):
                labels[number] = True
    if gold and gold.claims:
        pairs = zip(gold.claims, counterparts(gold, example.response, result), strict=True)
        # Wrong ones last: a claim that takes in one of them is wrong.
        for claim, ours in sorted(pairs, key=lambda pair: not pair[0].factual):
            for number in ours or ():
                labels[number] = claim.factual
    return labels


def _fit_category(category: Category, labels: _Labels, held_out: int | None) -> CategoryFit:
    def training(items: Sequence[_Labelled]) -> list[_Labelled]:
        """Whether there are enough is settled on all of them, so that every fold fits the same things."""
        return [one for one in items if one.fold != held_out] if _is_enough([one.factual for one in items]) else []

    fits = {}
    for judge in get_args(Judge):
        claims, responses = training(_by(judge, labels.claims)), training(_by(judge, labels.responses))
        curve = _platt_scaling(claims)
        # One flag spoils a grounded response, so its many claims' false alarms must be weighed together.
        deciding = (responses or claims) if category is Category.GROUNDED else (claims or responses)
        thresholds = (
            _thresholds(deciding, judge, category, curve) if deciding and category is not Category.CONSISTENCY else None
        )
        if curve or thresholds:
            fits[judge] = JudgeFit(scores=curve, thresholds=thresholds)
    return CategoryFit(responses=_platt_scaling(training(labels.responses)), claims=fits)


def _by(judge: Judge, items: Sequence[_Labelled]) -> list[_Labelled]:
    return [one for one in items if any(judge_of(claim) == judge for claim in one.claims)]


def _platt_scaling(items: Sequence[_Labelled]) -> PlattScaling | None:
    """Platt scaling. Its softened targets keep the slope finite when the scores part the classes."""
    if not items:
        return None
    right = np.array([one.factual for one in items])
    targets = np.where(right, (right.sum() + 1) / (right.sum() + 2), 1 / ((~right).sum() + 2))
    logits = np.array([logit(one.score) for one in items])
    # A soft target is one row of each class, weighted.
    inputs = np.tile(logits - logits.mean(), 2)[:, None]
    model = LogisticRegression(C=np.inf, tol=1e-10, max_iter=1000).fit(
        inputs, np.repeat([1, 0], len(items)), sample_weight=np.concatenate([targets, 1 - targets])
    )
    slope, level = model.coef_.item(), model.intercept_.item()
    if slope < _FLATTEST_SLOPE:  # scores that tell nothing, or the opposite, all get about the share of right ones
        slope, level = _FLATTEST_SLOPE, logit(float(targets.mean()))
    return PlattScaling(slope=round(slope, 6), intercept=round(level - slope * logits.mean(), 6), labels=len(items))


def _thresholds(
    items: Sequence[_Labelled], judge: Judge, category: Category, curve: PlattScaling | None
) -> FittedThresholds:
    right = np.array([one.factual for one in items])
    if category is Category.GROUNDED:  # balanced accuracy, since all but `supported` is a flag there
        support_gains = np.where(right, 1 / max(1, right.sum()), -1 / max(1, (~right).sum()))
    else:
        support_gains = np.where(right, 1.0, -_COST_OF_A_WRONG_VERDICT)
    refuting_gains = np.where(right, -_COST_OF_A_WRONG_VERDICT, 1.0)
    supports, refutes = (
        np.array([min(_turning_point(claim, judge, verdict) for claim in one.claims) for one in items])
        for verdict in (Verdict.SUPPORTED, Verdict.REFUTED)
    )
    # No claim is supported at a calibrated score below a half, or refuted at one above.
    middle = curve.even_odds if curve else None
    supported = _best_cut(supports, -support_gains, middle or 0.0, 1.0)
    refuted = _best_cut(refutes, refuting_gains, 0.0, supported if middle is None else middle)
    return FittedThresholds(supported_from=supported, refuted_below=refuted)


def _turning_point(claim: Claim, judge: Judge, verdict: Verdict) -> float:
    """The score that is held against this verdict's threshold; infinite where no threshold changes the outcome."""
    reachable = reachable_verdicts(claim) if judge_of(claim) == judge else {claim.verdict}
    if verdict in reachable and len(reachable) > 1 and claim.score is not None:
        return claim.score
    return np.inf if (verdict in reachable) == (verdict is Verdict.SUPPORTED) else -np.inf


def _best_cut(points: Floats, gains: Floats, lowest: float, highest: float) -> float:
    """The cut with the greatest sum of gains below it, halfway between two points."""
    edges = np.unique([lowest, highest, *points[(points > lowest) & (points < highest)]])
    thresholds = np.unique([lowest, highest, *(edges[1:] + edges[:-1]) / 2])
    order = np.argsort(points)
    sums = np.concatenate([[0], np.cumsum(gains[order])])[np.searchsorted(points[order], thresholds)]
    best = thresholds[np.isclose(sums, sums.max())]
    return round(float(best[len(best) // 2]), 6)


def _is_enough(labels: Sequence[bool]) -> bool:
    return min(sum(labels), len(labels) - sum(labels)) >= FEWEST_OF_A_CLASS


def _counted(labels: Sequence[bool]) -> str:
    return f"{sum(labels)} right and {len(labels) - sum(labels)} wrong"


def _passed_over(labels: dict[Category, _Labels]) -> list[str]:
    parts = {}
    for category, own in labels.items():
        parts[f"{category} responses"] = own.responses
        parts |= {f"{category} claims judged by {judge}": _by(judge, own.claims) for judge in get_args(Judge)}
    factual = {name: [one.factual for one in items] for name, items in parts.items() if items}
    return [f"{name} have {_counted(own)}" for name, own in factual.items() if not _is_enough(own)]


def _too_few(found: str) -> LocalfactError:
    return LocalfactError(
        f"A calibration needs {FEWEST_OF_A_CLASS} right and {FEWEST_OF_A_CLASS} wrong labels of one kind of prose, "
        f"but {found}; label more rows."
    )
