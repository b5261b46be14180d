"""What the small models share: the device, the cores, and quiet loading."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from localfact.config import CrossEncoderSpec, ModelSpec
from localfact.errors import SetupError, first_line
from localfact.models import store

_GPU_DEVICE_FILES = ("/dev/nvidiactl", "/dev/dxg", "/dev/kfd")  # NVIDIA's driver, WSL's and AMD's
_CPU_INFO = Path("/proc/cpuinfo")


def has_gpu_driver() -> bool:
    return any(Path(file).exists() for file in _GPU_DEVICE_FILES)


@cache
def device() -> str:
    if not has_gpu_driver():
        return "cpu"  # without the seconds that importing torch takes
    import torch

    return "cuda" if torch.cuda.is_available() else "cpu"


def cpu_precision(spec: ModelSpec) -> str:
    return "int8" if isinstance(spec, CrossEncoderSpec) and spec.int8 and has_vnni() else "float32"


@cache
def has_vnni() -> bool:
    """Without these instructions, sums of 8-bit products overflow or are slow."""
    return _CPU_INFO.exists() and not {"avx512_vnni", "avx_vnni"}.isdisjoint(_CPU_INFO.read_text("utf-8").split())


def cores() -> int:
    limit = os.environ.get("OMP_NUM_THREADS", "")
    available = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return int(limit) if limit.isdigit() and int(limit) else available


@cache
def library_version(name: str) -> str | None:
    try:
        return version(name).partition("+")[0]  # "+cpu" only names a build
    except PackageNotFoundError:  # another packager may name it otherwise
        return None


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
        raise SetupError(
            f"Cannot load {spec} ({first_line(error)}); delete {folder} and run `localfact models pull` again."
        ) from error
