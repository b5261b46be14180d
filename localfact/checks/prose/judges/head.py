"""A fitted head: from an entailment model's states and the signals, the probability that a claim holds.

benchmarks/fit_head.py makes the files in heads/.
"""

import hashlib
import math
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from localfact.checks.prose.case import Case, Quote
from localfact.checks.prose.judges.signals import Signals, Word, claim_signals, word_signals
from localfact.config import ModelSpec, NliSpec
from localfact.errors import SetupError
from localfact.models.calibration import logistic
from localfact.models.pairs import Inspection, Probe
from localfact.types import Frozen, Span

HEADS = Path(__file__).parent / "heads"

_READ_ANEW_IF_SHORT = ("entailment_over_neutral", "entailment_over_contradiction", "worst_word")
_LONGEST_BRIDGE = 2  # words that are not doubtful, inside a phrase that is
_NEARLY_AS_DOUBTFUL = 1.0  # in logits


class Linear(Frozen):
    bias: float
    weights: dict[str, float]

    def __call__(self, signals: Mapping[str, float]) -> float:
        return self.bias + math.fsum(weight * signals[name] for name, weight in self.weights.items())


class Assessment(NamedTuple):
    holds: float
    doubtful: Span | None  # the phrase of the hypothesis that the evidence bears out least


class Head(Frozen):
    model: str  # that it was fitted for
    word: Linear  # the logit that a word is unfounded
    context: Linear  # the logit that a claim holds, given all that the answer may draw on
    index: Linear  # the same, given what a search found
    independence: float  # how much a response's other claims count beside its weakest: 1 if they fail independently
    layer: int
    probe_weights: tuple[float, ...]

    @cached_property
    def probe(self) -> Probe:
        return Probe(self.layer, np.array(self.probe_weights, dtype=np.float32))

    def assess(self, case: Case, quotes: Sequence[Quote], hypothesis: str, seen: Inspection) -> Assessment:
        words = word_signals(hypothesis, quotes, case.background)
        risks = [self.word({**word.signals, "probe": _probed(word.span, seen)}) for word in words]
        signals = with_words(claim_signals(case, quotes, seen.odds, words), risks)
        holds = logistic((self.context if case.is_closed else self.index)(signals))
        return Assessment(holds, _most_doubtful(words, risks))

    def all_hold(self, scores: Iterable[float]) -> float:
        weakest, *others = sorted(scores)
        return weakest * float(math.prod(others) ** self.independence)


def with_words(signals: Signals, risks: Sequence[float]) -> Signals:
    """Add the words' logits to a claim's signals."""
    worst = max(risks, default=0.0)
    signals = signals | {"worst_word": worst, "doubtful_words": math.log(sum(map(logistic, risks or [worst])) + 1e-9)}
    # In a short source no evidence was passed over, so there the model's word means something else.
    return signals | {f"{name} if short": signals[name] * signals["short_source"] for name in _READ_ANEW_IF_SHORT}


def head_of(model: ModelSpec) -> Head | None:
    return _load(model.head) if isinstance(model, NliSpec) and model.head else None


def head_digest(model: NliSpec) -> str | None:
    return hashlib.sha256(_path(model.head).read_bytes()).hexdigest()[:16] if model.head else None


@cache
def _load(name: str) -> Head:
    return Head.model_validate_json(_path(name).read_bytes())


def _path(name: str) -> Path:
    shipped = {path.stem: path for path in HEADS.glob("*.json")}
    if name not in shipped:
        raise SetupError(f"There is no head '{name}'; take `head` out of the profile, or name {', '.join(shipped)}.")
    return shipped[name]


def _probed(word: Span, seen: Inspection) -> float:
    readings = [reading for token, reading in zip(seen.tokens, seen.readings, strict=True) if token.overlaps(word)]
    return sum(readings) / len(readings) if readings else 0.0


def _most_doubtful(words: Sequence[Word], risks: Sequence[float]) -> Span | None:
    if not words:
        return None
    first = last = risks.index(max(risks))
    doubtful = [number for number, risk in enumerate(risks) if risk >= risks[first] - _NEARLY_AS_DOUBTFUL]
    for number in doubtful:
        last = number if 0 < number - last <= _LONGEST_BRIDGE + 1 else last
    for number in reversed(doubtful):
        first = number if 0 < first - number <= _LONGEST_BRIDGE + 1 else first
    return Span(words[first].span.start, words[last].span.end)
