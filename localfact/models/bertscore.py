"""BERTScore by the bert-score package's own tokenising and matching, with text of any length read in full."""

import csv
import math
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from localfact.config import BertScoreSpec
from localfact.errors import SetupError
from localfact.models import runtime
from localfact.models.network import fixed_batches

_WINDOW = 512
_PAIRS_IN_MEMORY = 16

_Piece = tuple[int, ...]  # token ids that fit the window, between the opening and closing tokens
TokenWeight = Callable[[int], float]


class BertScore(NamedTuple):
    precision: float
    recall: float
    f1: float

    def rescaled(self, baseline: "BertScore") -> "BertScore":
        return BertScore(*((value - base) / (1 - base) for value, base in zip(self, baseline, strict=True)))


class _Tokens(NamedTuple):
    vectors: Any
    weights: Any


class BertScorer:
    def __init__(self, spec: BertScoreSpec) -> None:
        self.spec = spec
        self._lock = threading.Lock()
        self._device = runtime.device()
        with runtime.loading(spec) as folder:
            from transformers import AutoConfig, AutoModel, AutoTokenizer

            # The package's own loader guesses the kind of model from letters in its path.
            self._tokenizer = AutoTokenizer.from_pretrained(folder, local_files_only=True)
            layers = AutoConfig.from_pretrained(folder, local_files_only=True).num_hidden_layers
            model = AutoModel.from_pretrained(
                folder,
                local_files_only=True,
                use_safetensors=True,
                dtype="float32",
                num_hidden_layers=min(spec.layer, layers),
            )
        if spec.layer > layers:
            raise SetupError(f"{spec} has only {layers} layers; lower `layer` in the profile.")
        self._model = model.to(self._device).eval()
        self._window = self._tokenizer.model_max_length = min(_WINDOW, self._tokenizer.model_max_length)
        self._ends = (self._tokenizer.cls_token_id, self._tokenizer.sep_token_id)

    def score(self, pairs: Sequence[tuple[str, str]], idf: TokenWeight | None = None) -> list[BertScore | None]:
        """For each (candidate, reference), neither of them blank. None when one has no token with any weight."""
        weight = idf or (lambda token: float(token not in self._ends))
        scores = []
        with self._lock:
            for first in range(0, len(pairs), _PAIRS_IN_MEMORY):
                batch = pairs[first : first + _PAIRS_IN_MEMORY]
                pieces = {text: self._pieces(text) for pair in batch for text in pair}
                read = dict(self._read({piece for own in pieces.values() for piece in own}, weight))
                scores += [_match(*([read[piece] for piece in pieces[text]] for text in pair)) for pair in batch]
        return scores

    def idf(self, documents: Sequence[str]) -> TokenWeight:
        """The package's formula, which it would apply to the first window of each document only."""
        with self._lock:
            counts = Counter(token for text in documents for token in set().union(*self._pieces(text)))
        return lambda token: math.log((len(documents) + 1) / (counts[token] + 1))

    def baseline(self, script: str | None) -> BertScore | None:
        """What unrelated sentences score, as measured by the package's authors."""
        import bert_score

        if (name := self.spec.baselines.get(script or "Latin")) is None:
            return None
        path = Path(bert_score.__file__).parent / "rescale_baseline" / f"{name}.tsv"
        try:
            _, *values = list(csv.reader(path.read_text().splitlines()))[1 + self.spec.layer]
        except (OSError, IndexError):
            raise SetupError(
                f"bert-score has no baseline {name} for layer {self.spec.layer}; mend the profile."
            ) from None
        return BertScore(*map(float, values))

    def _pieces(self, text: str) -> list[_Piece]:
        from bert_score.utils import sent_encode

        tokens = sent_encode(self._tokenizer, text)
        if len(tokens) < self._window:
            return [tuple(tokens)]
        opening, *whole, closing = self._tokenizer.encode(text.strip(), verbose=False)
        # Pieces of equal length: a short last one would be read with too little around it.
        size = math.ceil(len(whole) / math.ceil(len(whole) / (self._window - 2)))
        return [(opening, *whole[first : first + size], closing) for first in range(0, len(whole), size)]

    def _read(self, pieces: set[_Piece], weight: TokenWeight) -> Iterator[tuple[_Piece, _Tokens]]:
        import torch
        from bert_score.utils import bert_encode

        ordered = sorted(pieces)
        for positions, width in fixed_batches([len(piece) for piece in ordered], self._window, self._device):
            batch = [ordered[position] for position in positions]
            tokens = torch.tensor([[*one, *[self._tokenizer.pad_token_id] * (width - len(one))] for one in batch])
            mask = (torch.arange(width) < torch.tensor([[len(piece)] for piece in batch])).long()
            vectors = bert_encode(self._model, tokens.to(self._device), mask.to(self._device)).cpu()
            for piece, own in zip(dict.fromkeys(batch), vectors, strict=False):
                yield piece, _Tokens(own[: len(piece)], torch.tensor([weight(token) for token in piece]))


def _match(candidate: Sequence[_Tokens], reference: Sequence[_Tokens]) -> BertScore | None:
    if not all(any(piece.weights.sum() > 0 for piece in text) for text in (candidate, reference)):
        return None
    if any(len(text[0].weights) <= 2 for text in (candidate, reference)):
        return None  # the tokenizer dropped every character
    precision, recall = _precision(candidate, reference), _precision(reference, candidate)
    return BertScore(precision, recall, 2 * precision * recall / (precision + recall) if precision + recall else 0.0)


def _precision(text: Sequence[_Tokens], other: Sequence[_Tokens]) -> float:
    """Each token takes its best match anywhere in the other text. A piece at a time, to bound the memory."""
    import torch
    from bert_score.utils import greedy_cos_idf

    def as_batch(pieces: Sequence[_Tokens]) -> tuple[Any, Any, Any]:
        vectors, weights = (torch.cat(parts)[None] for parts in zip(*pieces, strict=True))
        return vectors, torch.ones_like(weights), weights

    whole = as_batch(other)
    weighed = [(piece, weight) for piece in text if (weight := float(piece.weights.sum())) > 0]
    total = sum(weight * float(greedy_cos_idf(*whole, *as_batch([piece]))[0]) for piece, weight in weighed)
    return total / sum(weight for _, weight in weighed)
