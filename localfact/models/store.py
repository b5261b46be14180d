"""Where model files come from. Only `pull` and `papers` use the internet."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from localfact import installation
from localfact.config import ModelSpec
from localfact.errors import LocalfactError, SetupError, first_line

# Safetensors and text only: no pickles and no remote code.
_WANTED = ["*.json", "*.safetensors", "*.txt", "*.model", "*.jinja"]
_UNWANTED = ["onnx/*", "openvino/*", "runs/*"]
_PAPERS = ["README.md", "LICEN[CS]E*", "NOTICE*"]

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
os.environ["USE_HUB_KERNELS"] = "0"  # else transformers downloads CUDA kernels


def pull(spec: ModelSpec) -> Path:
    """Download a model into the Hugging Face cache, unless it is there already."""
    if spec.path:
        return locate(spec)
    if folder := find(spec):
        return folder
    try:
        return _snapshot(spec, _WANTED, download=True)
    except Exception as error:  # the hub raises its HTTP library's errors as well as its own
        cause = first_line(error)
        raise LocalfactError(f"Cannot download {spec} ({cause}); check the name and the connection.") from None


def papers(spec: ModelSpec) -> dict[str, Path]:
    """A model's card and licence files, by name, as far as they can be had."""
    folder = locate(spec)
    if spec.name and not (folder / "README.md").is_file():
        with suppress(Exception):  # the model is whole without them
            _snapshot(ModelSpec(name=spec.name, revision=folder.name), _PAPERS, download=True)
    return {path.name: path for pattern in _PAPERS for path in sorted(folder.glob(pattern)) if path.is_file()}


def key(spec: ModelSpec) -> str:
    """A model as it was asked for, which may be by a branch or by a folder of another machine."""
    return spec.path or f"{spec.name}@{spec.revision}"


def find(spec: ModelSpec) -> Path | None:
    """The folder of a model that is on this machine, whole."""
    try:
        folder = installation.model(key(spec)) or Path(spec.path or _snapshot(spec, _WANTED, download=False))
    except (OSError, ValueError):
        return None
    return folder if (folder / "config.json").is_file() and any(folder.glob("*.safetensors")) else None


def locate(spec: ModelSpec) -> Path:
    if folder := find(spec):
        return folder
    if spec.path:
        raise SetupError(f"{spec.path} holds no model; it needs config.json and .safetensors weights.")
    fix = "install a bundle that has it" if installation.folder() else "run `localfact models pull` with its profile"
    raise SetupError(f"The model {spec} is not on this machine; {fix}.")


def pinned(spec: ModelSpec) -> ModelSpec:
    """By its commit, since a branch can move."""
    return ModelSpec(name=spec.name, revision=locate(spec).name) if spec.name else spec


def identify(spec: ModelSpec) -> str:
    """Name the weights for a signature: the hub's commit, or a digest of a local folder's files."""
    folder = find(spec)
    if spec.name:
        return f"{spec.name}@{folder.name if folder else spec.revision}"
    digest = hashlib.sha256()
    for path in files(folder).values() if folder else []:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return f"local@{digest.hexdigest()}"


def files(folder: Path) -> dict[str, Path]:
    """Those that make up a model, by their names in its folder."""
    wanted = (path for path in sorted(folder.rglob("*")) if path.is_file() and any(map(path.match, _WANTED)))
    return {path.relative_to(folder).as_posix(): path for path in wanted}


def _snapshot(spec: ModelSpec, patterns: list[str], *, download: bool) -> Path:
    from huggingface_hub import snapshot_download

    folder = snapshot_download(
        str(spec.name),
        revision=spec.revision,
        allow_patterns=patterns,
        ignore_patterns=_UNWANTED,
        local_files_only=not download,
    )
    return Path(str(folder))
