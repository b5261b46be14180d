"""The files of a folder, in the same order on every machine."""

import os
import re
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from localfact.sources.base import Unreadable

# Dot files, Office's lock files, editors' backups, unfinished downloads, and what file managers and dump tools leave.
_HIDDEN = re.compile(
    r"\..*|~\$.*|.*~|#.*#|.*\.(?:tmp|part|crdownload)|thumbs\.db|desktop\.ini|__macosx|\$recycle\.bin|_success",
    re.I | re.S,
)
_LATER_ZIM_PART = re.compile(r"\.zim(?!aa)[a-z]{2}$")
_PARTS_OF_AN_INDEX = ("localfact.lock", "passages.sqlite")
_DIGITS = re.compile(r"([0-9]+)")
_NAMED = 10


class Found(NamedTuple):
    path: Path
    size: int = 0
    fault: Unreadable | None = None
    stamp: str = ""  # changes whenever the file may have; a pipe has none

    @classmethod
    def at(cls, path: Path, status: os.stat_result) -> "Found":
        stamp = f"{status.st_size}-{status.st_mtime_ns}-{status.st_ctime_ns}" if stat.S_ISREG(status.st_mode) else ""
        return cls(path, status.st_size, stamp=stamp)


class PassedOver:
    """Hidden files, for one warning to list."""

    def __init__(self) -> None:
        self._names: list[str] = []
        self._count = 0

    def add(self, name: str) -> None:
        self._count += 1
        if self._count <= _NAMED:
            self._names.append(name)

    def __bool__(self) -> bool:
        return bool(self._count)

    def __str__(self) -> str:
        more = f" and {self._count - _NAMED:,} more" if self._count > _NAMED else ""
        return f"hidden or temporary files, which are not read: {', '.join(self._names)}{more}"


def is_hidden(name: str) -> bool:
    return bool(_HIDDEN.fullmatch(name))


def identity(status: os.stat_result, path: Path) -> object:
    """The same for every way to a file. Some network disks give no file numbers."""
    return (status.st_dev, status.st_ino) if status.st_ino else path.resolve()


def files_in(folder: Path, seen: set[object], hidden: PassedOver) -> Iterator[Found]:
    """Links are followed last, so that a file keeps its own name, and `seen` keeps anything from being met twice."""
    waiting, links = [folder], list[Path]()
    while waiting or links:
        path = (waiting or links).pop()
        try:
            status = path.stat()
            if (key := identity(status, path)) in seen:
                continue
            seen.add(key)
            if stat.S_ISREG(status.st_mode):
                yield Found.at(path, status)
            elif not stat.S_ISDIR(status.st_mode):
                yield Found(path, fault=Unreadable("is a pipe, a socket or a device", "name it by itself to read it"))
            elif any((path / part).is_file() for part in _PARTS_OF_AN_INDEX):
                yield Found(path, fault=Unreadable("is an index", "name the documents that it was built from"))
            else:
                for child in reversed(_children(path, folder, hidden)):
                    (links if child.is_symlink() else waiting).append(child)
        except OSError as error:
            fix = "mend or remove the link" if os.path.islink(path) else "check its permissions"  # noqa: PTH114
            yield Found(path, fault=Unreadable(f"cannot be opened ({error.strerror})", fix))


def _children(path: Path, root: Path, hidden: PassedOver) -> list[Path]:
    children = []
    for child in sorted(path.iterdir(), key=_in_number_order):
        if is_hidden(child.name):
            hidden.add(child.relative_to(root).as_posix())
        elif not (_LATER_ZIM_PART.search(child.name) and child.with_suffix(".zimaa").exists()):  # read with the first
            children.append(child)
    return children


def _in_number_order(path: Path) -> tuple[list[str], str]:
    """Part 2 comes before part 10."""
    return [part.zfill(20) if part.isdecimal() else part for part in _DIGITS.split(path.name)], path.name
