"""Where model files come from. `pull` is the only function in the package that uses the internet."""

import hashlib
import os
from pathlib import Path

from localfact.config import ModelSpec
from localfact.errors import LocalfactError, SetupError

# Safetensors and text only: no pickles and no remote code.
_WANTED = ["*.json", "*.safetensors", "*.txt", "*.model", "*.jinja"]
_UNWANTED = ["onnx/*", "openvino/*", "runs/*"]

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")


def pull(spec: ModelSpec) -> Path:
    """Download a model into the Hugging Face cache, unless it is there already."""
    if spec.path:
        return locate(spec)
    if folder := find(spec):
        return folder
    try:
        return _snapshot(spec, download=True)
    except Exception as error:  # the hub raises its HTTP library's errors as well as its own
        cause = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
        raise LocalfactError(f"Cannot download {spec} ({cause}); check the name and the connection.") from None


def find(spec: ModelSpec) -> Path | None:
    """The folder of a model that is on this machine, whole."""
    try:
        folder = Path(spec.path) if spec.path else _snapshot(spec, download=False)
    except (OSError, ValueError):
        return None
    return folder if (folder / "config.json").is_file() and any(folder.glob("*.safetensors")) else None


def locate(spec: ModelSpec) -> Path:
    if folder := find(spec):
        return folder
    if spec.path:
        raise SetupError(f"{spec.path} holds no model; it needs config.json and .safetensors weights.")
    raise SetupError(f"The model {spec} is not on this machine; run `localfact models pull` with its profile.")


def identify(spec: ModelSpec) -> str:
    """Name the weights for a signature: the hub's commit, or a digest of a local folder's files."""
    folder = find(spec)
    if spec.name:
        return f"{spec.name}@{folder.name if folder else spec.revision}"
    digest = hashlib.sha256()
    for path in sorted(folder.rglob("*")) if folder else []:
        if any(path.match(pattern) for pattern in _WANTED):
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    return f"local@{digest.hexdigest()}"


def _snapshot(spec: ModelSpec, *, download: bool) -> Path:
    from huggingface_hub import snapshot_download

    folder = snapshot_download(
        str(spec.name),
        revision=spec.revision,
        allow_patterns=_WANTED,
        ignore_patterns=_UNWANTED,
        local_files_only=not download,
    )
    return Path(str(folder))
