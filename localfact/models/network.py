"""What a small model is to the code that uses it, whichever runtime does the arithmetic."""

from collections.abc import Callable, Iterator, Sequence
from enum import StrEnum
from itertools import groupby, islice
from typing import Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray
from tokenizers import Encoding, Tokenizer

from localfact.errors import SetupError
from localfact.types import Frozen

Floats = NDArray[np.float32]
Digest = TypeVar("Digest")

INPUT_NAMES = ("input_ids", "attention_mask", "token_type_ids")

_WIDTH_STEP, _SHORT_WIDTH_STEP, _SHORT = 32, 8, 64
_TOKENS_ON_A_GPU = 1280


class Job(StrEnum):
    EMBED = "embed"
    CLASSIFY = "classify"


class ModelInfo(Frozen):
    window: int  # in tokens
    special_tokens: tuple[str, ...]
    labels: tuple[str, ...] = ()
    dimensions: int = 0
    query_prompt: str = ""
    document_prompt: str = ""


class Network(Protocol):
    """Safe among threads."""

    @property
    def traits(self) -> ModelInfo: ...

    @property
    def tokenizer(self) -> Tokenizer: ...

    def run(
        self, texts: Sequence[Encoding], digest: Callable[[Encoding, list[Floats]], Digest], layers: Sequence[int] = ()
    ) -> list[Digest]:
        """For each text, what `digest` makes of its output and of these layers' states, which are too big to keep."""


def finite(arrays: list[Floats]) -> list[Floats]:
    """One NaN would be cached, pass no threshold, and spoil an index's training for good."""
    if not all(np.isfinite(array).all() for array in arrays):
        raise SetupError(
            "A model gave NaN or infinity; test the profile's models with `localfact doctor`, and replace that one."
        )
    return arrays


def batches(widths: Sequence[int], most_tokens: int) -> Iterator[list[int]]:
    """The texts' positions in groups of one width, the widest first."""
    ordered = sorted(range(len(widths)), key=lambda position: -widths[position])
    for width, group in groupby(ordered, widths.__getitem__):
        while batch := list(islice(group, max(1, most_tokens // max(width, 1)))):
            yield batch


def fixed_batches(lengths: Sequence[int], window: int, device: str) -> Iterator[tuple[list[int], int]]:
    """For PyTorch, whose sums go by a batch's shape: positions and a width, in a shape that each text alone decides.

    On a CPU that is one text. On a GPU a batch that is not full repeats its last position.
    """
    if device == "cpu":
        yield from (([position], length) for position, length in enumerate(lengths))
        return
    padded = [length + -length % (_SHORT_WIDTH_STEP if length < _SHORT else _WIDTH_STEP) for length in lengths]
    widths = [max(length, min(width, window)) for length, width in zip(lengths, padded, strict=True)]
    for batch in batches(widths, _TOKENS_ON_A_GPU):
        width = widths[batch[0]]
        yield batch + batch[-1:] * (_TOKENS_ON_A_GPU // width - len(batch)), width


def as_inputs(
    texts: Sequence[Encoding], width: int = 0, pad_id: int = 0, *, pad_left: bool = False
) -> dict[str, NDArray[np.int64]]:
    width = width or max(map(len, texts))
    inputs = {name: np.zeros((len(texts), width), dtype=np.int64) for name in INPUT_NAMES}
    inputs["input_ids"][:] = pad_id
    for row, text in enumerate(texts):
        columns = slice(width - len(text), width) if pad_left else slice(len(text))
        for name, values in zip(INPUT_NAMES, (text.ids, text.attention_mask, text.type_ids), strict=True):
            inputs[name][row, columns] = values
    return inputs


def split_to_fit(tokenizer: Tokenizer, text: str, limit: int) -> list[str]:
    """Cut text into overlapping pieces of at most `limit` tokens, so that none of it goes unread."""
    if len(text.encode()) < limit:
        return [text]
    offsets = tokenizer.encode(text, add_special_tokens=False).offsets
    if len(offsets) <= limit:
        return [text]
    # A piece that starts inside a word can take a few more tokens than it did in place.
    size = max(limit - 8, 1)
    overlap = size // 4
    return [
        text[offsets[first][0] : offsets[min(first + size, len(offsets)) - 1][1]]
        for first in range(0, len(offsets) - overlap, size - overlap)
    ]
