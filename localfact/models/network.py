"""What a small model is to the code that uses it, whichever runtime does the arithmetic."""

from collections.abc import Callable, Iterator, Sequence
from enum import StrEnum
from typing import Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray
from tokenizers import Encoding, Tokenizer

from localfact.types import Frozen

Floats = NDArray[np.float32]
Digest = TypeVar("Digest")

INPUT_NAMES = ("input_ids", "attention_mask", "token_type_ids")


class Job(StrEnum):
    EMBED = "embed"
    CLASSIFY = "classify"


class Traits(Frozen):
    window: int  # in tokens
    special_tokens: tuple[str, ...]
    labels: tuple[str, ...] = ()
    dimensions: int = 0
    query_prompt: str = ""
    document_prompt: str = ""


class Network(Protocol):
    """Safe among threads."""

    @property
    def traits(self) -> Traits: ...

    @property
    def tokenizer(self) -> Tokenizer: ...

    def run(
        self, texts: Sequence[Encoding], digest: Callable[[Encoding, list[Floats]], Digest], layers: Sequence[int] = ()
    ) -> list[Digest]:
        """For each text, what `digest` makes of its output and of these layers' states, which are too big to keep."""


def batches(texts: Sequence[Encoding], most_tokens: int, *, padded: bool) -> Iterator[list[int]]:
    """The texts' positions in groups of like length, the longest first."""
    batch: list[int] = []
    for position in sorted(range(len(texts)), key=lambda position: -len(texts[position])):
        width = len(texts[batch[0]]) if batch else 0
        if batch and (width * (len(batch) + 1) > most_tokens or (len(texts[position]) < width and not padded)):
            yield batch
            batch = []
        batch.append(position)
    if batch:
        yield batch


def as_inputs(texts: Sequence[Encoding], pad_id: int = 0, *, pad_left: bool = False) -> dict[str, NDArray[np.int64]]:
    width = max(map(len, texts))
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
