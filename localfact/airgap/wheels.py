"""Downloading the wheels that localfact needs on a target, with pip and so from wherever pip is set to look."""

import json
import re
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from email import message_from_bytes
from email.message import Message
from importlib import metadata
from pathlib import Path
from typing import Self

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name, parse_wheel_filename

from localfact.airgap.installer.manifest import Machine
from localfact.airgap.platforms import OLD_TAGS, Platform
from localfact.errors import LocalfactError

UNKNOWN_LICENCE = "unknown"

# Told of another platform, pip still evaluates markers such as `python_version < "3.14"` for the Python that runs it.
# It has no option for that, so `_require_complete` checks that this has worked.
_PIP_WITH_MARKERS = """
import json, runpy, sys
from pip._vendor.packaging import markers
environment = {**markers.default_environment(), **json.loads(sys.argv.pop(1))}
markers.default_environment = lambda: dict(environment)
runpy.run_module("pip", run_name="__main__")
"""
_LONGEST_LICENCE_NAME = 80
_CUDA_RUNTIME = re.compile(r"nvidia-cuda-runtime(-cu\d+)?")


@dataclass(frozen=True)
class Wheel:
    path: Path
    metadata: Message

    @classmethod
    def read(cls, path: Path) -> Self:
        with zipfile.ZipFile(path) as archive:
            name = next(name for name in archive.namelist() if re.fullmatch(r"[^/]+\.dist-info/METADATA", name))
            return cls(path, message_from_bytes(archive.read(name)))

    @property
    def name(self) -> str:
        return canonicalize_name(self.metadata["Name"])

    @property
    def version(self) -> str:
        return str(self.metadata["Version"])

    @property
    def licence(self) -> str:
        """As the package declares it. The old `License` field may hold a name or the whole text."""
        stated = str(self.metadata["License"] or "").strip()
        stated = "" if stated == "UNKNOWN" else stated
        is_name = "\n" not in stated and len(stated) <= _LONGEST_LICENCE_NAME
        classifiers = [one for one in map(str, self.metadata.get_all("Classifier", [])) if one.startswith("License ::")]
        return str(
            self.metadata["License-Expression"]
            or (is_name and stated)
            or ", ".join(one.rpartition(" :: ")[2] for one in classifiers)
            or stated.partition("\n")[0][:_LONGEST_LICENCE_NAME]
            or UNKNOWN_LICENCE
        )

    def requirements(self, platform: Platform, extra: str) -> list[Requirement]:
        needs = map(Requirement, self.metadata.get_all("Requires-Dist", []))
        return [need for need in needs if not need.marker or need.marker.evaluate(platform.markers | {"extra": extra})]


def gather(own: Path, platform: Platform, *, with_vllm: bool) -> list[Wheel]:
    """Download all that localfact's wheel needs into its folder, and give that folder's wheels."""
    extras = "[vllm]" if with_vllm else ""
    with tempfile.NamedTemporaryFile("w", suffix=".txt") as constraints:
        constraints.write("\n".join(pins(_installed_versions(), with_vllm=with_vllm)))
        constraints.flush()
        options = ["--only-binary=:all:", *platform.pip_options, "--constraint", constraints.name]
        run_pip(["download", *options, "--dest", str(own.parent), f"{own}{extras}"], platform.markers)
    wheels = [Wheel.read(path) for path in sorted(own.parent.glob("*.whl"))]
    _require_complete(Requirement(f"{Wheel.read(own).name}{extras}"), wheels, platform)
    return wheels


def pins(installed: Mapping[str, str], *, with_vllm: bool) -> list[str]:
    """The versions that run here. vLLM needs older ones of some packages, so where it is new, pip chooses."""
    # A build such as torch's "+cpu" is not on PyPI. `==` takes one where pip finds it, and `===` never does.
    public = {name: version.partition("+")[0] for name, version in installed.items() if name != "localfact"}
    if with_vllm and "vllm" not in installed:
        return [f"torch==={public['torch']}"] if "torch" in public else []
    return [f"{name}=={version}" for name, version in sorted(public.items())]


def machine_for(wheels: Iterable[Wheel], platform: Platform) -> Machine:
    glibc, cuda = min(OLD_TAGS.values()), None
    for wheel in wheels:
        glibc = max(glibc, min(_glibc(tag.platform, platform) for tag in parse_wheel_filename(wheel.path.name)[3]))
        cuda = int(wheel.version.partition(".")[0]) if _CUDA_RUNTIME.fullmatch(wheel.name) else cuda
    return Machine(platform.python_version, platform.architecture, f"2.{glibc}", cuda)


def run_pip(arguments: Sequence[str], markers: Mapping[str, str] | None = None) -> None:
    command = [sys.executable, "-P", "-c", _PIP_WITH_MARKERS, json.dumps(markers or {}), *arguments]
    options = ["--quiet", "--no-input", "--disable-pip-version-check"]
    done = subprocess.run([*command, *options], capture_output=True, text=True, errors="replace")
    if done.returncode:
        lines = done.stderr.strip().splitlines() or [f"status {done.returncode}"]
        errors = [line.removeprefix("ERROR: ") for line in lines if line.startswith("ERROR: ")] or lines[-1:]
        cause = next((line for line in errors if not line.startswith(("Ignored", "Could not find"))), errors[0])
        raise LocalfactError(
            f"pip cannot gather the wheels ({cause.rstrip('.')}); check the connection, and that the versions "
            "installed here have wheels for the target's Python and platform."
        )


def _installed_versions() -> dict[str, str]:
    # Reversed, so that of two copies the one that Python imports counts.
    found = [one for one in reversed(list(metadata.distributions())) if one.metadata.get_all("Name")]
    return {canonicalize_name(one.name): one.version for one in found}


def _glibc(tag: str, platform: Platform) -> int:
    if match := re.match(r"manylinux_2_(\d+)_", tag):
        return int(match[1])
    return 0 if tag == "any" else OLD_TAGS.get(tag.partition("_")[0], platform.glibc)


def _require_complete(root: Requirement, wheels: Iterable[Wheel], platform: Platform) -> None:
    by_name = {wheel.name: wheel for wheel in wheels}
    waiting, seen = [root], set[tuple[str, str]]()
    while waiting:
        need = waiting.pop()
        wheel = by_name.get(canonicalize_name(need.name))
        if wheel is None or not need.specifier.contains(wheel.version, prereleases=True):
            raise LocalfactError(
                f"pip left out {need}, which the target needs; create the bundle on a machine like it."
            )
        for extra in {"", *need.extras}:
            if (wheel.name, extra) not in seen:
                seen.add((wheel.name, extra))
                waiting += wheel.requirements(platform, extra)
