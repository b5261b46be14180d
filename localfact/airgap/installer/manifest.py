"""manifest.json: what a bundle holds and which machine it is for. docs/air-gap.md describes it."""

import hashlib
import json
import os
import re
import stat
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

BUNDLE_FORMAT = 2
MANIFEST = "manifest.json"
CONFIG, CALIBRATION = "models.yaml", "calibration.json"
WHEELS, MODELS, INDEXES = "wheels", "models", "indexes"

_CHUNK = 1 << 20
_MOST_NAMED = 20
_NOT_IN_A_NAME = re.compile(r"[\x00-\x1f\x7f\\]")


class BundleError(Exception):
    """One sentence that names the cause and the fix."""


@dataclass(frozen=True)
class File:
    size: int
    sha256: str


@dataclass(frozen=True)
class Machine:
    """What the wheels need."""

    python: str
    architecture: str
    glibc: str
    cuda: int | None  # the major version of the CUDA libraries among them


@dataclass(frozen=True)
class Package:
    name: str
    version: str
    licence: str
    file: str


@dataclass(frozen=True)
class Model:
    name: str
    revision: str  # the hub's commit, or the digest of a local folder
    licence: str
    folder: str
    roles: list[str]
    known_as: list[str]  # how profiles and indexes name it


@dataclass(frozen=True)
class BundledIndex:
    name: str
    fingerprint: str
    embedder: str | None  # one of a model's `known_as`

    @property
    def folder(self) -> str:
        return f"{INDEXES}/{self.name}"


@dataclass(frozen=True)
class Manifest:
    localfact: str
    created: str
    profile: str | None  # None, like `machine`, in a bundle of indexes alone
    machine: Machine | None
    packages: list[Package]
    models: list[Model]
    indexes: list[BundledIndex]
    files: dict[str, File]
    private: list[str] = field(default_factory=list)  # folders of indexes and models; modes may be lost on the way

    @property
    def sha256(self) -> str:
        """It covers every file, so comparing it on both sides of the gap compares the bundles."""
        return _digest(self._content())

    def as_json(self) -> str:
        return json.dumps({**self._content(), "sha256": self.sha256}, indent=2) + "\n"

    def under(self, path: str) -> dict[str, File]:
        """A file, or those in a folder."""
        return {name: file for name, file in self.files.items() if name == path or name.startswith(path + "/")}

    @classmethod
    def read(cls, bundle: Path) -> Self:
        content = _read_json(bundle)
        try:
            if content.pop("sha256") != _digest(content):
                raise _damaged(bundle, f"{MANIFEST} is changed")
            manifest = cls(
                content["localfact"],
                content["created"],
                content["profile"],
                Machine(**content["machine"]) if content["machine"] else None,
                [Package(**package) for package in content["packages"]],
                [Model(**model) for model in content["models"]],
                [BundledIndex(**index) for index in content["indexes"]],
                {name: File(**file) for name, file in content["files"].items()},
                list(content.get("private", ())),
            )
            manifest.require_safe_paths()
        except (LookupError, TypeError, AttributeError):
            raise _damaged(bundle, f"{MANIFEST} is malformed") from None
        return manifest

    def require_safe_paths(self) -> None:
        places = [(package.file, WHEELS, 2) for package in self.packages]
        places += [(model.folder, MODELS, 3) for model in self.models]
        places += [(index.folder, INDEXES, 2) for index in self.indexes]
        for path in [*self.files, *(path for path, _, _ in places)]:
            require_inside(path)
        if strays := set(self.private) - {path for path, top, _ in places if top != WHEELS}:
            raise BundleError(f"The bundle marks {min(strays)!r} as private, but does not hold it; create it again.")
        for path, top, depth in places:
            if not (path.startswith(top + "/") and path.count("/") + 1 == depth and self.under(path)):
                raise BundleError(f"The bundle names {path!r}, which is not its place or is empty; create it again.")

    def _content(self) -> dict[str, Any]:
        """A release that knows only format 1 would install what is private for all to read, so it must refuse that."""
        content = {"format": BUNDLE_FORMAT if self.private else 1, **asdict(self)}
        return {key: value for key, value in content.items() if key != "private" or value}


def require_inside(path: str) -> None:
    if _NOT_IN_A_NAME.search(path) or {"", ".", ".."} & set(path.split("/")):
        raise BundleError(f"The path {path!r} could lead outside its folder; do not use what holds it.")


def verified(bundle: Path) -> Manifest:
    """The manifest of a bundle that holds the files it lists, unchanged, and no others."""
    manifest = Manifest.read(bundle)
    if faults := list(_faults(bundle, manifest)):
        more = [f"{len(faults) - _MOST_NAMED} more"] * (len(faults) > _MOST_NAMED)
        raise _damaged(bundle, ", ".join([*faults[:_MOST_NAMED], *more]))
    return manifest


def holds(path: Path, expected: File) -> bool:
    return path.is_file() and path.stat().st_size == expected.size and describe(path) == expected


def describe(path: Path) -> File:
    with path.open("rb") as file:
        return File(path.stat().st_size, hashlib.file_digest(file, "sha256").hexdigest())


def copy(source: Path, destination: Path) -> File:
    """Copy a file's content, never a link or a mode, and describe what was written."""
    destination.parent.mkdir(parents=True, exist_ok=True)
    digest = hashlib.sha256()
    with source.open("rb") as reader, destination.open("xb") as writer:
        while chunk := reader.read(_CHUNK):
            digest.update(chunk)
            writer.write(chunk)
        writer.flush()
        os.fsync(writer.fileno())
        return File(writer.tell(), digest.hexdigest())


def entries(folder: Path, prefix: str = "") -> Iterator[tuple[str, bool]]:
    """Everything but folders, and whether each is a plain file. Links are not followed."""
    for path in sorted(folder.iterdir()):
        mode = path.lstat().st_mode
        if stat.S_ISDIR(mode):
            yield from entries(path, f"{prefix}{path.name}/")
        else:
            yield prefix + path.name, stat.S_ISREG(mode)


def _faults(bundle: Path, manifest: Manifest) -> Iterator[str]:
    found = dict(entries(bundle))
    for name in sorted(found.keys() | manifest.files.keys()):
        shown = name if name.isprintable() else ascii(name)
        if name not in found:
            yield f"{shown} is missing"
        elif not found[name]:
            yield f"{shown} is a link or a special file"
        elif name not in manifest.files:
            yield from [f"{shown} is extra"] * (name != MANIFEST)
        elif not holds(bundle / name, manifest.files[name]):
            yield f"{shown} is changed"


def _read_json(bundle: Path) -> dict[str, Any]:
    if not (bundle / MANIFEST).is_file():
        raise BundleError(f"{MANIFEST} is missing from {bundle}; name a folder made by `localfact bundle create`.")
    try:
        content = json.loads((bundle / MANIFEST).read_bytes())
    except (ValueError, RecursionError):
        raise _damaged(bundle, f"{MANIFEST} is not valid JSON") from None
    if not isinstance(content, dict) or not isinstance(content.get("format"), int) or "localfact" not in content:
        raise BundleError(f"{bundle} is not a bundle; name a folder made by `localfact bundle create`.")
    if content["format"] > BUNDLE_FORMAT:
        raise BundleError(
            f"The bundle {bundle} has format {content['format']}, newer than this release reads; "
            "use the install.py inside it."
        )
    return content


def _digest(content: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def _damaged(bundle: Path, cause: str) -> BundleError:
    return BundleError(f"The bundle {bundle} is not as it was made ({cause}); copy it again into an empty folder.")
