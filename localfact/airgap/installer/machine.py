"""Whether this machine can take a bundle. Each problem names its fix."""

import os
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from .manifest import Machine

_OLDEST_DRIVER = {11: 450, 12: 525, 13: 580}  # by CUDA's major version


def numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", version)))


def glibc() -> str | None:
    with suppress(ValueError, OSError, AttributeError):
        return (os.confstr("CS_GNU_LIBC_VERSION") or "").partition(" ")[2] or None
    return None


def platform_problems(wanted: Machine) -> Iterator[str]:
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    if sys.implementation.name != "cpython" or sysconfig.get_config_var("Py_GIL_DISABLED"):
        yield f"it needs the standard build of CPython {wanted.python}, so run install.py with that"
    elif python != wanted.python:
        yield (
            f"it is for Python {wanted.python} and this is {python}, so run install.py with python{wanted.python} "
            f"or create it with --python-version {python}"
        )
    if sys.platform != "linux" or not (library := glibc()):
        yield "it needs Linux with glibc, so install it on such a machine"
    elif platform.machine() != wanted.architecture or numbers(library) < numbers(wanted.glibc):
        yield (
            f"it is for {wanted.architecture} with glibc {wanted.glibc} or later, so create it with "
            f"--platform manylinux_{'_'.join(map(str, numbers(library)[:2]))}_{platform.machine()}"
        )


def vllm_problems(cuda: int | None) -> Iterator[str]:
    """vLLM compiles kernels when it starts, which is too late to learn that it cannot."""
    oldest = _OLDEST_DRIVER.get(cuda or 0, 0)
    if (driver := _driver()) is None:
        yield "vLLM needs NVIDIA's driver, so install it until nvidia-smi lists the GPU"
    elif driver < oldest:
        yield f"CUDA {cuda} needs NVIDIA's driver {oldest} or later and this is {driver}, so upgrade it"
    if not any(shutil.which(name) for name in [*os.environ.get("CC", "").split()[:1], "gcc", "clang"]):
        yield "vLLM needs a C compiler, so install gcc"
    if not Path(sysconfig.get_path("include"), "Python.h").is_file():
        yield "vLLM needs Python's headers, so install python3-dev (python3-devel on Red Hat)"


def disk_problems(target: Path, needed: int) -> Iterator[str]:
    existing = next(folder for folder in (target, *target.parents) if folder.exists())
    if not os.access(existing, os.W_OK):
        yield f"{existing} cannot be written, so name another target or run as its owner"
    if (free := shutil.disk_usage(existing).free) < needed:
        yield f"it needs about {needed / 1e9:,.1f} GB and {existing} has {free / 1e9:,.1f} GB, so free some space"


def _driver() -> int | None:
    command = ["nvidia-smi", "--query-gpu=driver_version", "--format=csv,noheader"]
    try:
        answer = subprocess.run(command, capture_output=True, text=True, timeout=60, check=True)
    except (OSError, subprocess.SubprocessError):
        return None
    return next(iter(numbers(answer.stdout)), None)
