"""Cross-encoders, which read two texts together: the reranker and the entailment model."""

import hashlib
import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from tokenizers import Encoding

from localfact.config import NliSpec
from localfact.errors import SetupError
from localfact.models.network import Digest, Floats, Job, split_to_fit
from localfact.models.small_model import SmallModel
from localfact.types import Span

Pair = tuple[str, str]

_SPECIAL_TOKENS = 4
_SLOT = re.compile(r"\{evidence\}|\{claim\}")


class _CrossEncoder(SmallModel):
    job = Job.CLASSIFY

    def _read(
        self,
        pairs: Sequence[Pair],
        digest: Callable[[Encoding, list[Floats]], Digest],
        layers: Sequence[int] = (),
        *,
        long_side: int,
    ) -> list[list[list[tuple[Pair, Digest]]]]:
        """For each pair a grid of its pieces: a row for each of the short side's, a cell for each of the long's."""
        grids = [self._pieces((self._as_text(first), self._as_text(second)), long_side) for first, second in pairs]
        distinct = list(dict.fromkeys(piece for grid in grids for row in grid for piece in row))
        encoded = [self.network.tokenizer.encode(*piece) for piece in distinct]
        digests = dict(zip(distinct, self.network.run(encoded, digest, layers), strict=True))
        return [[[(piece, digests[piece]) for piece in row] for row in grid] for grid in grids]

    def _as_text(self, text: str) -> str:
        """Spoil any "[SEP]" in checked text, which the model would take for the end of the premise."""
        for token in self.network.traits.special_tokens:
            text = text.replace(token, f" {token[1:]}")
        return text

    def _pieces(self, pair: Pair, long_side: int, reserved: int = 0) -> list[list[Pair]]:
        tokenizer, room = self.network.tokenizer, self.network.traits.window - _SPECIAL_TOKENS - reserved
        if sum(len(text.encode()) + 1 for text in pair) < room:
            return [[pair]]
        grid = []
        for short in split_to_fit(tokenizer, pair[1 - long_side], room // 2):
            left = room - len(tokenizer.encode(short, add_special_tokens=False))
            longs = split_to_fit(tokenizer, pair[long_side], left)
            grid.append([(short, long) if long_side else (long, short) for long in longs])
        return grid


class Reranker(_CrossEncoder):
    def score(self, pairs: Sequence[Pair]) -> list[float]:
        """How well each (query, passage) matches, as a logit: above 0 is more likely relevant than not."""
        return [float(output) for output in self._recall("rerank", pairs, self._score)]

    def _score(self, pairs: Sequence[Pair]) -> list[bytes]:
        grids = self._read(pairs, lambda _, arrays: float(arrays[0][-1]), long_side=1)
        return [repr(max(logit for row in grid for _, logit in row)).encode() for grid in grids]


class Entailment(NamedTuple):
    """Probabilities that sum to one."""

    entailment: float
    neutral: float
    contradiction: float


@dataclass(frozen=True, eq=False)
class Probe:
    """A linear read-out of some layers' states, side by side."""

    layers: tuple[int, ...]
    weights: Floats

    @cached_property
    def digest(self) -> str:
        return f"{self.layers}:{hashlib.sha256(self.weights.tobytes()).hexdigest()}"


class Inspection(NamedTuple):
    """The model's answer, with what a probe reads in each token of the hypothesis."""

    probabilities: Entailment
    tokens: list[Span]
    readings: list[float]


class Nli(_CrossEncoder):
    spec: NliSpec

    def classify(self, pairs: Sequence[Pair]) -> list[float]:
        """By a classifier with two labels, the probability that each (evidence, claim) is supported."""
        return [float(output) for output in self._recall(f"classify {self.spec.template}", pairs, self._classify)]

    def _classify(self, pairs: Sequence[Pair]) -> list[bytes]:
        labels, template, tokenizer = self.network.traits.labels, self.spec.template or "", self.network.tokenizer
        if len(labels) != 2:
            raise SetupError(f"{self.spec} has {len(labels)} labels, but a `template` is for a classifier with two.")
        passing = labels.index("entailment") if "entailment" in labels else 1
        reserved = len(tokenizer.encode(template, add_special_tokens=False))
        grids = [self._pieces((self._as_text(first), self._as_text(second)), 0, reserved) for first, second in pairs]
        distinct = list(dict.fromkeys(piece for grid in grids for row in grid for piece in row))
        # In one pass, so that braces in checked text stay text.
        texts = [_SLOT.sub(lambda slot, own=piece: own[slot[0] == "{claim}"], template) for piece in distinct]  # type: ignore[misc]
        shares = self.network.run(list(map(tokenizer.encode, texts)), lambda _, arrays: _softmax(arrays[0])[passing])
        share = dict(zip(distinct, shares, strict=True))
        return [repr(min(max(map(share.__getitem__, row)) for row in grid)).encode() for grid in grids]

    def judge(self, pairs: Sequence[Pair]) -> list[Entailment]:
        """Whether each (premise, hypothesis) follows. Either may be longer than the model's window."""
        return [one.probabilities for one in self.inspect(pairs, None)]

    def inspect(self, pairs: Sequence[Pair], probe: Probe | None) -> list[Inspection]:
        outputs = self._recall(f"entail {probe and probe.digest}", pairs, lambda new: self._inspect(new, probe))
        return [
            Inspection(Entailment(*probabilities), [Span(*token) for token in tokens], readings)
            for probabilities, tokens, readings in map(json.loads, outputs)
        ]

    def _inspect(self, pairs: Sequence[Pair], probe: Probe | None) -> list[bytes]:
        labels = self.network.traits.labels
        if set(labels) != set(Entailment._fields):
            wanted = f"name one with the labels {', '.join(Entailment._fields)}, or give a classifier its `template`"
            raise SetupError(f"{self.spec} is no NLI model; {wanted}.")

        def digest(text: Encoding, arrays: list[Floats]) -> Inspection:
            probabilities = Entailment(**dict(zip(labels, _softmax(arrays[0]), strict=True)))
            if probe is None:
                return Inspection(probabilities, [], [])
            own = [position for position, side in enumerate(text.sequence_ids) if side == 1]
            states = np.concatenate([one[own] for one in arrays[1:]], axis=1)
            offsets, readings = text.offsets, (states.astype(float) * probe.weights).sum(axis=1)
            return Inspection(probabilities, [Span(*offsets[position]) for position in own], readings.round(4).tolist())

        grids = self._read(pairs, digest, probe.layers if probe else (), long_side=0)
        return [
            json.dumps(_weakest(grid, self._as_text(pair[1]))).encode() for pair, grid in zip(pairs, grids, strict=True)
        ]


def _softmax(logits: Floats) -> list[float]:
    weights = np.exp(logits.astype(float) - logits.max())
    return list((weights / weights.sum()).tolist())


def _weakest(grid: list[list[tuple[Pair, Inspection]]], hypothesis: str) -> Inspection:
    """The most decided piece of the premise speaks for it; the weakest piece of the hypothesis for that."""
    parts = [min(row, key=lambda cell: cell[1].probabilities.neutral) for row in grid]
    (_, piece), found = min(
        parts, key=lambda part: part[1].probabilities.entailment - part[1].probabilities.contradiction
    )
    shift = hypothesis.find(piece)
    return found._replace(tokens=[Span(start + shift, end + shift) for start, end in found.tokens])
