"""Converting a model to ONNX, once, on this machine."""

import fcntl
import hashlib
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np

from localfact import installation
from localfact.config import ModelSpec
from localfact.errors import LocalfactError, first_line
from localfact.models import runtime, store
from localfact.models.cache import cache_home
from localfact.models.network import INPUT_NAMES, Job, as_inputs
from localfact.models.onnx_network import GRAPH, MODEL_INFO, OUTPUT, TOKENIZER, OnnxNetwork, states_name

_RECIPE = 3  # raise it when a conversion would come out differently
_OPSET = 18
_TOLERANCES = {"float32": 1e-3, "int8": 0.5}
_SAMPLE = "The mill by the river closed in 1931, and its wheel was sold. "


class ConversionFailed(Exception):
    """The model still runs in PyTorch."""


def find(spec: ModelSpec, job: Job) -> Path | None:
    return next((folder for folder in _places(spec, job) if folder.is_dir()), None)


def converted(spec: ModelSpec, job: Job) -> Path:
    """The folder of the model's ONNX form, which is made now if this is its first use."""
    if folder := find(spec, job):
        return folder
    folder = _place_to_write(spec, job)
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with folder.with_suffix(".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not folder.is_dir():
                _convert_apart(spec, job, folder)
    except OSError as error:
        raise ConversionFailed(f"{error.strerror}: {folder.parent}") from None
    return folder


def is_convertible(spec: ModelSpec, job: Job) -> bool:
    """Whether the model is converted, or can be as far as is known without the time of trying."""
    if any(os.access(place, os.F_OK) for place in _places(spec, job)):
        return True
    folder = _place_to_write(spec, job)
    nearest = next(parent for parent in folder.absolute().parents if os.access(parent, os.F_OK))
    return nearest.is_dir() and os.access(nearest, os.W_OK) and not folder.with_suffix(".failed").exists()


def _place_to_write(spec: ModelSpec, job: Job) -> Path:
    *shared, own = _places(spec, job)
    return next((place for place in shared if os.access(place.parent, os.W_OK)), own)


def _places(spec: ModelSpec, job: Job) -> list[Path]:
    """An installation keeps one copy for all its users."""
    made_of = f"{_RECIPE} {job} {store.identify(spec)} {runtime.cpu_precision(spec)}"
    name = hashlib.sha256(made_of.encode()).hexdigest()[:16]
    return [home / "onnx" / name for home in (installation.folder(), cache_home()) if home]


def _convert_apart(spec: ModelSpec, job: Job, folder: Path) -> None:
    """In a process of its own, so that this one is not left holding torch and a second copy of the weights."""
    draft = folder.with_suffix(".draft")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir()
    named = json.dumps(spec.model_dump(include=set(ModelSpec.model_fields)))
    try:
        # -P keeps the working folder, which may hold anything, off the import path.
        command = [sys.executable, "-P", "-m", __name__, named, job, str(draft), runtime.cpu_precision(spec)]
        child = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
        if child.returncode:
            folder.with_suffix(".failed").touch()
            raise ConversionFailed(child.stderr.strip().rpartition("\n")[2] or f"status {child.returncode}")
        draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _convert(spec: ModelSpec, job: Job, folder: Path, precision: str) -> None:
    import onnx
    import torch

    from localfact.models.inference_rewrites import rewrite_for_inference
    from localfact.models.quantization import quantize
    from localfact.models.torch_network import TorchNetwork

    source = TorchNetwork(spec, job, "cpu")
    (folder / MODEL_INFO).write_text(source.traits.model_dump_json(), encoding="utf-8")
    source.tokenizer.save(str(folder / TOKENIZER), pretty=False)
    # A trace can freeze the length of its sample, so the proof uses other lengths.
    second = _SAMPLE if job is Job.CLASSIFY else None
    texts = [source.tokenizer.encode(text, second) for text in ("Yes.", "No.", _SAMPLE * 12)]
    expected = source.run(texts, lambda _, arrays: arrays[0])
    rewrite_for_inference(source.module)
    if precision == "int8":
        quantize(source.module)
    inputs = tuple(map(torch.from_numpy, as_inputs(source.tokenizer.encode_batch([_SAMPLE * 2, _SAMPLE])).values()))
    traced = folder / "traced" / GRAPH
    traced.parent.mkdir()
    with torch.no_grad():
        states = [states_name(layer) for layer in range(len(source.module(*inputs)) - 1)]
        torch.onnx.export(
            source.module,
            inputs,
            str(traced),
            input_names=list(INPUT_NAMES),
            output_names=[OUTPUT, *states],
            dynamic_axes={OUTPUT: {0: "text"}} | {name: {0: "text", 1: "token"} for name in (*INPUT_NAMES, *states)},
            opset_version=_OPSET,
            dynamo=False,  # the newer exporter takes minutes
        )
    del source
    # Weights in a file of their own are mapped into memory, not copied.
    onnx.save_model(onnx.load(traced), folder / GRAPH, save_as_external_data=True, location="weights")
    shutil.rmtree(traced.parent)
    outputs = OnnxNetwork(folder).run(texts, lambda _, arrays: arrays[0])
    if not np.allclose(outputs, expected, atol=_TOLERANCES[precision]):
        raise LocalfactError("its ONNX form gives other answers")


if __name__ == "__main__":
    try:
        _convert(ModelSpec.model_validate_json(sys.argv[1]), Job(sys.argv[2]), Path(sys.argv[3]), sys.argv[4])
    except Exception as error:  # the parent shows the last line
        sys.exit(first_line(error))
