"""What the small models share: the device, quiet loading, and reading long text in pieces."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from localfact.config import ModelSpec
from localfact.errors import SetupError
from localfact.models import store


def device() -> str:
    import torch

    return "cuda" if torch.cuda.is_available() else "cpu"


def weights_dtype() -> Any:
    """Some checkpoints are stored as fp16, which is many times slower than fp32 on a CPU."""
    import torch

    return torch.float16 if device() == "cuda" else torch.float32


@contextmanager
def loading(spec: ModelSpec) -> Iterator[Path]:
    """Give the model's local folder, and turn a failure to load it into a sentence."""
    folder = store.locate(spec)
    from transformers.utils import logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield folder
    except Exception as error:  # each file format raises errors of its own
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        raise SetupError(
            f"Cannot load {spec} ({cause}); delete {folder} and run `localfact models pull` again."
        ) from error


def split_to_fit(tokenizer: Any, text: str, limit: int) -> list[str]:
    """Cut text into overlapping pieces of at most `limit` tokens, so that none of it goes unread."""
    if len(text.encode()) < limit:
        return [text]
    offsets = tokenizer(text, add_special_tokens=False, return_offsets_mapping=True, verbose=False)["offset_mapping"]
    if len(offsets) <= limit:
        return [text]
    # A piece that starts inside a word can take a few more tokens than it did in place.
    size = max(limit - 8, 1)
    overlap = size // 4
    return [
        text[offsets[first][0] : offsets[min(first + size, len(offsets)) - 1][1]]
        for first in range(0, len(offsets) - overlap, size - overlap)
    ]
