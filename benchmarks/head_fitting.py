"""Fitting a head: a probe of the model's states, then a regression for words, then one for claims."""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import islice

import numpy as np
from head_data import LAYER, Labelled
from sklearn.linear_model import LogisticRegression

from localfact.checks.prose.judges.head import Head, Linear, with_words
from localfact.checks.prose.judges.signals import Signals

_PROBE_PENALTY = 1.0  # on standardised states, for each word
_WEIGHT_OF_A_WRONG_WORD = 3.0
# Most short contexts were made to be wrong, which is not so in use.
_WEIGHTS_IN_SHORT_CONTEXTS = {True: 1.5, False: 0.5}
_ODDS = ["entailment", "contradiction", "entailment_over_neutral", "entailment_over_contradiction"]
# An index is silent on much that is true, so words that it lacks prove little.
_INDEX_SIGNALS = [*_ODDS, "rival_value", "worst_word", "silence_of_own_page"]
_NOT_CONTEXT_SIGNALS = {"silence_of_own_page"}
_DIGITS = 5


def fit(claims: Sequence[Labelled], model: str) -> Head:
    marked = [one for one in claims if one.kind in ("response", "wrong sentence")]
    probe, held_out = _probes(marked)

    def probed(claim: Labelled) -> list[Signals]:
        """By a probe that never saw the claim, or the regressions would trust the probe too much."""
        readings = claim.word_states @ held_out[claim.fold]
        return [{**word, "probe": float(reading)} for word, reading in zip(claim.words, readings, strict=True)]

    words = [word for claim in marked for word in probed(claim)]
    word = _regress(
        words, [wrong for one in marked for wrong in one.wrong_words], _word_weights(marked), list(words[0])
    )
    signals = {id(one): with_words(one.signals, [word(each) for each in probed(one)]) for one in claims}

    closed, found = [one for one in claims if one.kind != "index"], [one for one in claims if one.kind == "index"]
    # The wrong sentences come from more rows than the right ones, so they are weighed back to their true share.
    wrong = [one for one in marked if not one.holds]
    share = sum(one.kind == "response" for one in wrong) / len(wrong)
    weights = [
        _WEIGHTS_IN_SHORT_CONTEXTS[one.holds] if one.kind == "short context" else 1.0 if one.holds else share
        for one in closed
    ]
    names = [name for name in signals[id(closed[0])] if name not in _NOT_CONTEXT_SIGNALS]
    context = _regress([signals[id(one)] for one in closed], [one.holds for one in closed], weights, names)
    index = _regress([signals[id(one)] for one in found], [one.holds for one in found], None, _INDEX_SIGNALS)
    responses = defaultdict(list)
    for one in marked:
        if one.kind == "response":
            responses[one.row].append((1 / (1 + math.exp(-context(signals[id(one)]))), one.holds))
    return Head(
        model=model,
        word=word,
        context=context,
        index=index,
        independence=_independence(list(responses.values())),
        layer=LAYER,
        probe_weights=tuple(map(_rounded, probe)),
    )


def _word_weights(claims: Sequence[Labelled]) -> np.ndarray:
    """A long wrong span is one observation, not thirty."""
    return np.array(
        [
            _WEIGHT_OF_A_WRONG_WORD / math.sqrt(sum(one.wrong_words)) if wrong else 1.0
            for one in claims
            for wrong in one.wrong_words
        ]
    )


def _probes(claims: Sequence[Labelled]) -> tuple[np.ndarray, dict[int, np.ndarray]]:
    """Ridge regressions: on all the words, and for each fold on the others' words."""
    states, weights = np.concatenate([one.word_states for one in claims]), _word_weights(claims)
    folds = np.array([one.fold for one in claims for _ in one.words])
    wrong = np.array([wrong for one in claims for wrong in one.wrong_words], float)
    spread, roots = states.std(axis=0), np.sqrt(weights).astype(np.float32)
    scaled, target = (states - states.mean(axis=0)) / spread * roots[:, None], (wrong - wrong.mean()) * roots
    parts = {
        fold: ((own := scaled[folds == fold]).T @ own, own.T @ target[folds == fold])
        for fold in np.unique(folds).tolist()
    }

    def solve(without: int | None) -> np.ndarray:
        gram, moment = (sum(part[side] for fold, part in parts.items() if fold != without) for side in (0, 1))
        return np.linalg.solve(gram + _PROBE_PENALTY * weights.sum() * np.eye(len(gram)), moment) / spread

    whole = solve(None)
    # A probe has no bias, so the folds' probes are held to the same reading of an average word.
    average = states.mean(axis=0)
    level = average / (average @ average)
    held_out = {fold: (own := solve(fold)) + level * (average @ (whole - own)) for fold in parts}
    return whole, defaultdict(lambda: whole, held_out)


def _regress(
    rows: Sequence[Signals], labels: Sequence[bool], weights: Sequence[float] | None, names: list[str]
) -> Linear:
    table = np.array([[row[name] for name in names] for row in rows])
    mean, spread = table.mean(axis=0), table.std(axis=0) + 1e-6
    fitted = LogisticRegression(C=0.3, max_iter=1000).fit((table - mean) / spread, labels, weights)
    slopes = fitted.coef_[0] / spread
    bias = fitted.intercept_[0] - slopes @ mean
    return Linear(bias=_rounded(bias), weights=dict(zip(names, map(_rounded, slopes), strict=True)))


def _independence(responses: Sequence[Sequence[tuple[float, bool]]]) -> float:
    def likelihood(power: float) -> float:
        total = 0.0
        for claims in responses:
            scores = sorted(score for score, _ in claims)
            holds = scores[0] * math.prod(islice(scores, 1, None)) ** power
            total += math.log(holds if all(label for _, label in claims) else 1 - holds)
        return total

    return max((step / 20 for step in range(21)), key=likelihood)


def _rounded(value: float) -> float:
    return float(f"{value:.{_DIGITS}g}")
