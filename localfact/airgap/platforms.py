"""The machine that a bundle is for, as pip and the packages' markers see it."""

import platform
import re
import sys
from dataclasses import dataclass
from typing import Self

from localfact.airgap.installer import machine
from localfact.errors import LocalfactError

_OLDEST_PYTHON = (3, 11)
_USUAL_GLIBC = 28  # the oldest for which torch is built
OLD_TAGS = {"manylinux1": 5, "manylinux2010": 12, "manylinux2014": 17}  # and the minor version of their glibc
_ARCHITECTURES = {"x86_64": "x86_64", "amd64": "x86_64", "aarch64": "aarch64", "arm64": "aarch64"}
_PLATFORM = re.compile(rf"(?:manylinux_2_(\d\d?)_|({'|'.join(OLD_TAGS)})_|linux[-_/])?({'|'.join(_ARCHITECTURES)})")


@dataclass(frozen=True)
class Platform:
    python: tuple[int, ...]  # major, minor, micro
    architecture: str
    glibc: int  # its minor version

    @classmethod
    def named(cls, python: str | None, name: str | None) -> Self:
        """What is not named is as on this machine."""
        if python is not None and not (re.fullmatch(r"3\.\d+(\.\d+)?", python) and _is_supported(python)):
            raise LocalfactError(f"'{python}' is no Python that localfact runs on; write it like 3.11 or 3.12.")
        version = (*machine.numbers(python), 0)[:3] if python else sys.version_info[:3]
        if name is None:
            if not (glibc := machine.glibc()):
                raise LocalfactError("A bundle is for Linux with glibc; name the target, as in --platform x86_64.")
            return cls(version, platform.machine(), machine.numbers(glibc)[1])
        if not (match := _PLATFORM.fullmatch(name.lower())):
            raise LocalfactError(
                f"'{name}' is no platform that a bundle can be for; write x86_64 or aarch64, "
                "or with the target's glibc manylinux_2_35_x86_64."
            )
        return cls(version, _ARCHITECTURES[match[3]], int(match[1] or OLD_TAGS.get(match[2], _USUAL_GLIBC)))

    @property
    def python_version(self) -> str:
        return "{}.{}".format(*self.python)

    @property
    def markers(self) -> dict[str, str]:
        full = "{}.{}.{}".format(*self.python)
        return {
            "implementation_name": "cpython",
            "implementation_version": full,
            "os_name": "posix",
            "platform_machine": self.architecture,
            "platform_python_implementation": "CPython",
            "platform_system": "Linux",
            "python_full_version": full,
            "python_version": self.python_version,
            "sys_platform": "linux",
        }

    @property
    def pip_options(self) -> list[str]:
        # pip takes a tag to mean that very glibc, so each older one is spelled out.
        tags = [f"manylinux_2_{minor}" for minor in range(self.glibc, 4, -1)]
        tags += [*(tag for tag, minor in reversed(OLD_TAGS.items()) if minor <= self.glibc), "linux"]
        options = ["--implementation=cp", f"--python-version={self.markers['python_full_version']}"]
        return [*options, *(f"--platform={tag}_{self.architecture}" for tag in tags)]


def _is_supported(python: str) -> bool:
    return machine.numbers(python) >= _OLDEST_PYTHON
