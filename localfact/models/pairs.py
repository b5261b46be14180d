"""Cross-encoders, which read two texts together: the reranker and the entailment model."""

import threading
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from localfact.config import ModelSpec
from localfact.errors import SetupError
from localfact.models import runtime

_WINDOW = 512
_SPECIAL_TOKENS = 4
_TOKENS_PER_BATCH = {"cpu": 1024, "cuda": 32768}


class _CrossEncoder:
    def __init__(self, spec: ModelSpec) -> None:
        self._lock = threading.Lock()
        self._device = runtime.device()
        with runtime.loading(spec) as folder:
            from transformers import AutoModelForSequenceClassification, AutoTokenizer

            self._tokenizer = AutoTokenizer.from_pretrained(folder, local_files_only=True)
            model = AutoModelForSequenceClassification.from_pretrained(
                folder, local_files_only=True, use_safetensors=True, dtype=runtime.weights_dtype()
            )
        self._model = model.to(self._device).eval()
        self._special_tokens: list[str] = self._tokenizer.all_special_tokens
        self._room = min(_WINDOW, self._tokenizer.model_max_length) - _SPECIAL_TOKENS

    def _read(self, pairs: Sequence[tuple[str, str]], *, long_side: int) -> list[NDArray[np.float32]]:
        """Logits for each pair, shaped (pieces of the other side, pieces of the long side, labels)."""
        with self._lock:
            grids = [self._pieces((self._as_text(a), self._as_text(b)), long_side) for a, b in pairs]
            distinct = list(dict.fromkeys(piece for grid in grids for row in grid for piece in row))
            logits = dict(self._logits(distinct))
        return [np.array([[logits[piece] for piece in row] for row in grid]) for grid in grids]

    def _as_text(self, text: str) -> str:
        """Break up any "[SEP]" in checked text, which the model would take for the end of the premise."""
        for token in self._special_tokens:
            text = text.replace(token, f"{token[0]} {token[1:]}")
        return text

    def _pieces(self, pair: tuple[str, str], long_side: int) -> list[list[tuple[str, str]]]:
        grid = []
        for short in runtime.split_to_fit(self._tokenizer, pair[1 - long_side], self._room // 2):
            room = self._room - len(self._tokenizer.tokenize(short))
            longs = runtime.split_to_fit(self._tokenizer, pair[long_side], room)
            grid.append([(short, long) if long_side else (long, short) for long in longs])
        return grid

    def _logits(self, pairs: list[tuple[str, str]]) -> Iterator[tuple[tuple[str, str], NDArray[np.float32]]]:
        import torch

        encoded = {pair: self._tokenizer(*pair) for pair in pairs}
        waiting = sorted(pairs, key=lambda pair: -len(encoded[pair]["input_ids"]))
        while waiting:
            size = max(1, _TOKENS_PER_BATCH[self._device] // len(encoded[waiting[0]]["input_ids"]))
            batch, waiting = waiting[:size], waiting[size:]
            inputs = self._tokenizer.pad([encoded[pair] for pair in batch], return_tensors="pt").to(self._device)
            with torch.inference_mode():
                logits = self._model(**inputs).logits.float().cpu().numpy()
            yield from zip(batch, logits, strict=True)


class Reranker(_CrossEncoder):
    def score(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """How well each (query, passage) matches, as a logit: above 0 is more likely relevant than not."""
        return [float(logits[..., -1].max()) for logits in self._read(pairs, long_side=1)]


class Entailment(NamedTuple):
    """Probabilities that sum to one."""

    entailment: float
    neutral: float
    contradiction: float


class Nli(_CrossEncoder):
    def __init__(self, spec: ModelSpec) -> None:
        super().__init__(spec)
        columns = {label.lower(): column for column, label in self._model.config.id2label.items()}
        if columns.keys() != set(Entailment._fields):
            raise SetupError(f"{spec} is no NLI model; name one with the labels {', '.join(Entailment._fields)}.")
        self._columns = [columns[label] for label in Entailment._fields]

    def judge(self, pairs: Sequence[tuple[str, str]]) -> list[Entailment]:
        """Whether each (premise, hypothesis) follows. Either may be longer than the model's window."""
        return [self._combine(logits[..., self._columns]) for logits in self._read(pairs, long_side=0)]

    @staticmethod
    def _combine(logits: NDArray[np.float32]) -> Entailment:
        odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
        grid = [[Entailment(*map(float, cell / cell.sum())) for cell in row] for row in odds]
        # The most decided piece of the premise speaks for it; the weakest piece of the hypothesis for that.
        parts = [min(row, key=lambda cell: cell.neutral) for row in grid]
        return min(parts, key=lambda part: part.entailment - part.contradiction)
