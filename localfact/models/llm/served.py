"""Which LLM answers: what decides its replies, and nothing of where it runs."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import Any, Self

from localfact.config import ServeSettings
from localfact.types import Frozen

# Hashing tens of gigabytes would delay every run by minutes. Training changes weights all over a file.
_BLOCKS_A_FILE = 64
_BLOCK_BYTES = 4096
_WEIGHT_FILES = ("*.safetensors", "*.gguf", "config.json", "tokenizer*.json", "*.jinja")


class LlmIdentity(Frozen):
    model: str
    window: int | None
    weights: str  # one name can stand for other weights tomorrow
    serve: dict[str, Any] | None  # what the profile starts the server with

    @classmethod
    def of(cls, listed: Mapping[str, Any], serve: ServeSettings | None) -> Self:
        """From the model's entry in /v1/models."""
        root, meta = str(listed.get("root") or ""), listed.get("meta")
        window = listed.get("max_model_len", meta.get("n_ctx") if isinstance(meta, dict) else None)  # vLLM, llama.cpp
        clues = [_sample(Path(root)) or PurePosixPath(root).name if root.startswith("/") else root]
        clues += [listed.get("parent") or "", meta or ""]
        return cls(
            model=str(listed["id"]),
            window=window if isinstance(window, int) else None,
            weights=hashlib.sha256(json.dumps(clues, sort_keys=True).encode()).hexdigest()[:16],
            serve=serve.model_dump(mode="json", include={"arguments", "batch_invariant"}) if serve else None,
        )

    @classmethod
    def in_setup(cls, setup: Mapping[str, Any]) -> Self:
        return cls.model_validate({name: setup["llm"][name] for name in cls.model_fields})


def _sample(folder: Path) -> str | None:
    """A digest of blocks from all over a model's files, or None when they are not on this machine."""
    digest = hashlib.sha256()
    try:
        paths = sorted(path for pattern in _WEIGHT_FILES for path in folder.glob(pattern) if path.is_file())
        for path in paths:
            size = path.stat().st_size
            digest.update(f"{path.name} {size}".encode(errors="replace"))
            with path.open("rb") as file:
                for start in range(0, size, max(size // _BLOCKS_A_FILE, _BLOCK_BYTES)):
                    file.seek(start)
                    digest.update(file.read(_BLOCK_BYTES))
    except (OSError, ValueError):
        return None
    return digest.hexdigest() if paths else None
