"""What the user named, a file or a folder, as a list of files with names of their own."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from localfact.sources.folders import Found, PassedOver, files_in, identity


class Listing(NamedTuple):
    name: str
    path: Path
    is_folder: bool
    files: list[tuple[str, Found]]


class Lister:
    """Serves one build: no file is listed twice, and no two files have the same name."""

    def __init__(self) -> None:
        self._seen: set[object] = set()
        self._names: set[str] = set()
        self._folders: set[str] = set()  # that those names start with

    def avoid(self, path: Path) -> None:
        self._seen.add(identity(path.stat(), path))

    def reserve(self, name: str) -> str:
        self._names.add(name)
        self._folders.update(_above(name))
        return name

    def list(self, path: Path, warn: Callable[[str], None], name: str | None = None) -> Listing | None:
        """None if it has been listed before."""
        if identity(status := path.stat(), path) in self._seen:
            return None
        name, is_folder, hidden = self.reserve(name or self._name(path)), path.is_dir(), PassedOver()
        found = list(files_in(path, self._seen, hidden)) if is_folder else [Found.at(path, status)]
        self.avoid(path)
        if hidden:
            warn(f"{name} holds {hidden}.")
        files = [("/".join([name, *map(_printable, file.path.relative_to(path).parts)]), file) for file in found]
        return Listing(name, path, is_folder, files)

    def _name(self, path: Path) -> str:
        """Its last part, or as many as it takes to tell it from the sources before it."""
        parts = [_printable(part) for part in absolute(path).parts]
        endings = ("/".join(parts[start:]) for start in reversed(range(1, len(parts))))
        return next((name for name in endings if not self._is_taken(name)), _printable(str(path.absolute())))

    def _is_taken(self, name: str) -> bool:
        return name in self._folders or not self._names.isdisjoint([name, *_above(name)])


def absolute(path: Path) -> Path:
    """Unlike `resolve`, it lets links keep their names."""
    return Path(os.path.abspath(path))  # noqa: PTH100


def _above(name: str) -> list[str]:
    return [name[:place] for place, letter in enumerate(name) if letter == "/"]


def _printable(name: str) -> str:
    """A name that is not UTF-8 shows its bytes, and so stays unlike every other."""
    return os.fsencode(name).decode(errors="backslashreplace")
