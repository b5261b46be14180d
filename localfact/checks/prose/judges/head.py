"""A fitted head: from an entailment model's states, how likely each word of a claim is to be unfounded.

A claim's worst word counts most. benchmarks/fit_head.py makes the files in heads/.
"""

import hashlib
import math
from collections.abc import Mapping, Sequence
from functools import cache, cached_property
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np

from localfact.checks.prose.case import Case, stems_of
from localfact.config import ModelSpec, NliSpec
from localfact.errors import SetupError
from localfact.models.calibration import logistic, logit
from localfact.models.pairs import Entailment, Inspection, Probe
from localfact.text.values import compare, respelled
from localfact.text.words import FUNCTION_WORDS, WORD, stem
from localfact.types import Frozen, Span

HEADS = Path(__file__).parent / "heads"

# Function words that can make a claim wrong by themselves.
_LOGICAL = frozenset(
    "and or nor if all each every any some both either many most must may can before after since until over under"
    " within per than".split()
)
_LONGEST_BRIDGE = 2  # words that are not doubtful, inside a phrase that is
_NEARLY_AS_DOUBTFUL = 1.0  # in logits


class Word(NamedTuple):
    span: Span
    signals: dict[str, float]  # `unread`: the quotes lack it. `new`: so does the whole source


class Linear(Frozen):
    bias: float
    weights: dict[str, float]

    def __call__(self, signals: Mapping[str, float]) -> float:
        return self.bias + math.fsum(weight * signals[name] for name, weight in self.weights.items())


class Head(Frozen):
    model: str  # that it was fitted for
    word: Linear  # the logit that a word is unfounded
    claim: Linear  # the logit that a claim holds
    searched: Linear  # the same, where a search found the evidence
    layers: tuple[int, ...]
    probe_weights: tuple[float, ...]

    @cached_property
    def probe(self) -> Probe:
        return Probe(self.layers, np.array(self.probe_weights, dtype=np.float32))

    def assess(self, case: Case, seen: Inspection) -> tuple[float, str | None]:
        """The probability that the claim holds, and the phrase that the evidence bears out least."""
        words = words_of(case)
        if not words:
            return seen.probabilities.entailment, None
        risks = [self.word({**word.signals, "probe": _probed(word.span, seen)}) for word in words]
        line = self.searched if case.source.is_searched else self.claim
        holds = logistic(line(claim_signals(risks, seen.probabilities)))
        return holds, _most_doubtful(words, risks).of(case.pair[1])


def claim_signals(risks: Sequence[float], read: Entailment) -> dict[str, float]:
    logits = {"entailment": logit(read.entailment), "contradiction": logit(read.contradiction)}
    return {"worst_word": max(risks), "mean_word": fmean(risks), **logits}


def words_of(case: Case) -> list[Word]:
    """The claim's words that carry meaning, by their places in the hypothesis."""
    (source, hypothesis), read = case.pair, stems_of(case.quotes)
    own = list(WORD.finditer(hypothesis, len(respelled(case.statement.lead, source))))
    telling = [one for one in own if one[0].casefold() not in FUNCTION_WORDS - _LOGICAL or one[0].isupper()]
    values = [one.value.span for one in compare(hypothesis, source)]
    words = []
    for match in telling or own:
        span = Span(*match.span())
        forms = {stem(match[0]), stem(_compound(hypothesis, span))}
        # A value may be spelt in many ways, so the guards compare those.
        is_unread = not (forms & read or match[0].casefold() in FUNCTION_WORDS or any(map(span.overlaps, values)))
        words.append(Word(span, {"unread": is_unread, "new": is_unread and not forms & case.source.stems}))
    return words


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


def _compound(text: str, word: Span) -> str:
    """ "Wi-Fi" as "WiFi", from either half."""
    start, end = word
    while start and (text[start - 1].isalnum() or text[start - 1] == "-"):
        start -= 1
    while end < len(text) and (text[end].isalnum() or text[end] == "-"):
        end += 1
    return text[start:end].replace("-", "")


def _probed(word: Span, seen: Inspection) -> float:
    readings = [reading for token, reading in zip(seen.tokens, seen.readings, strict=True) if token.overlaps(word)]
    return sum(readings) / len(readings) if readings else 0.0


def _most_doubtful(words: Sequence[Word], risks: Sequence[float]) -> Span:
    first = last = risks.index(max(risks))
    doubtful = [number for number, risk in enumerate(risks) if risk >= risks[first] - _NEARLY_AS_DOUBTFUL]
    for number in doubtful:
        last = number if 0 < number - last <= _LONGEST_BRIDGE + 1 else last
    for number in reversed(doubtful):
        first = number if 0 < first - number <= _LONGEST_BRIDGE + 1 else first
    return Span(words[first].span.start, words[last].span.end)
