"""Fitting a head: a probe of the model's states, then a regression for words, then one for answers."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np
from head_data import FOLDS, SEARCHED, Labelled, Reading
from scipy.optimize import minimize

from localfact.checks.prose.judges.head import Head, Linear, claim_signals
from localfact.models.network import Floats

_PROBE_PENALTY = 1.0  # on standardised states, for each word
_WEIGHT_OF_A_WRONG_WORD = 3.0
_SHARE_OF_RIGHT_ANSWERS = 0.8  # most sets were made to be half wrong, which is not so in use
_SHARE_OF_RIGHT_IF_SEARCHED = 0.55  # more passes more of a chat's true sentences, and more of the set's false ones
_PENALTY = 2e-4
_DIGITS = 4


def fit(answers: Sequence[Labelled], model: str, layers: Sequence[int]) -> Head:
    given, searched = ([one for one in answers if (one.source == SEARCHED) is side] for side in (False, True))
    marked = [(answer.fold, claim) for answer in given for claim in answer.claims if claim.wrong]
    wrong = np.array([one for _, claim in marked for one in claim.wrong])
    # A long wrong span is one observation, not thirty.
    weights = np.array(
        [_WEIGHT_OF_A_WRONG_WORD / math.sqrt(sum(c.wrong)) if one else 1.0 for _, c in marked for one in c.wrong]
    )
    folds = np.array([fold for fold, claim in marked for _ in claim.wrong])
    probe, held_out = _probes(np.concatenate([claim.states for _, claim in marked]), wrong, weights, folds)

    def probed(fold: int, claim: Reading) -> list[dict[str, float]]:
        """By a probe that never saw the claim, or the regressions would trust the probe too much."""
        readings = claim.states.astype(np.float32) @ held_out[fold]
        return [{**word, "probe": float(reading)} for word, reading in zip(claim.signals, readings, strict=True)]

    word = _regress([[one] for fold, claim in marked for one in probed(fold, claim)], wrong, weights)

    def line(whole: Sequence[Labelled], right: float, without: str = "") -> Linear:
        """Each set weighs alike, and its right answers have this share of its weight."""
        claims = [
            [claim_signals(list(map(word, probed(one.fold, claim))), claim.probabilities) for claim in one.claims]
            for one in whole
        ]
        kinds = [(one.source, one.example.gold.factual) for one in whole]
        sizes, shares = Counter(kinds), {True: right, False: 1 - right}
        signals = [[{name: value for name, value in one.items() if name != without} for one in own] for own in claims]
        return _regress(signals, [kind[1] for kind in kinds], [shares[kind[1]] / sizes[kind] for kind in kinds])

    return Head(
        model=model,
        word=word,
        claim=line([one for one in given if one.is_whole], _SHARE_OF_RIGHT_ANSWERS, without="contradiction"),
        searched=line(searched, _SHARE_OF_RIGHT_IF_SEARCHED),
        layers=tuple(layers),
        probe_weights=tuple(map(_rounded, probe)),
    )


def _probes(states: Floats, wrong: Floats, weights: Floats, folds: Floats) -> tuple[Floats, list[Floats]]:
    """Ridge regressions: on all the words, and for each fold on the others' words."""
    scaled, roots = states.astype(np.float32), np.sqrt(weights).astype(np.float32)
    average, spread = scaled.mean(axis=0), scaled.std(axis=0)
    scaled -= average
    scaled *= roots[:, None] / spread
    target = ((wrong - wrong.mean()) * roots).astype(np.float32)
    parts = [((own := scaled[folds == fold]).T @ own, own.T @ target[folds == fold]) for fold in range(FOLDS)]
    penalty = np.float32(_PROBE_PENALTY * weights.sum()) * np.eye(len(spread), dtype=np.float32)

    def solve(without: int | None) -> Floats:
        gram, moment = (sum(part[side] for fold, part in enumerate(parts) if fold != without) for side in (0, 1))
        return np.linalg.solve(gram + penalty, moment) / spread

    # A probe has no bias, so the folds' probes are held to the same reading of an average word.
    whole, level = solve(None), average / (average @ average)
    return whole, [(own := solve(fold)) + level * (average @ (whole - own)) for fold in range(FOLDS)]


def _regress(groups: Sequence[Sequence[dict[str, float]]], labels: Sequence[bool], weights: Sequence[float]) -> Linear:
    """A logistic regression in which each group, such as an answer's claims, counts as its lowest row."""
    table = np.array([list(row.values()) for group in groups for row in group], float)
    mean, spread = table.mean(axis=0), table.std(axis=0) + 1e-6
    scaled, starts = (table - mean) / spread, np.cumsum([0, *map(len, groups[:-1])])
    signs = 2 * np.array(labels) - 1

    def loss(line: Floats) -> float:
        lowest = np.minimum.reduceat(scaled @ line[1:] + line[0], starts)
        return np.average(np.logaddexp(0, -lowest * signs), weights=weights) + _PENALTY * line[1:] @ line[1:]

    line = minimize(loss, np.zeros(1 + len(mean))).x
    slopes = line[1:] / spread
    named = dict(zip(groups[0][0], map(_rounded, slopes), strict=True))
    return Linear(bias=_rounded(line[0] - slopes @ mean), weights=named)


def _rounded(value: float) -> float:
    return float(f"{value:.{_DIGITS}g}")
