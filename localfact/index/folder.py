"""An index folder, held by one writer. Its files never change: new ones are added, and then the manifest is swapped."""

import fcntl
import hashlib
import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from localfact.errors import LocalfactError, NewerFormat
from localfact.index.access import close_contents
from localfact.index.manifest import (
    DRAFT,
    LOCK,
    MANIFEST,
    NAMES,
    PARTS,
    VECTORS,
    Manifest,
    is_index,
    read_json,
)
from localfact.sources.reader import Bookmark
from localfact.types import Frozen

_KINDS = (PARTS, NAMES, VECTORS)
_UNWRITTEN = ".writing"
_HARMLESS = {".DS_Store", "Thumbs.db", "desktop.ini", "lost+found"}


class Draft(Frozen):
    """An unfinished index, and how far its sources have been read."""

    manifest: Manifest
    listings: int = 0
    bookmark: Bookmark = Bookmark()


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path

    def published(self, *, check_sizes: bool = True) -> Manifest | None:
        try:
            return Manifest.read(self.path, check_sizes=check_sizes)
        except LocalfactError:
            return None

    def draft(self) -> Draft | None:
        try:
            draft = Draft.model_validate_json((self.path / DRAFT).read_bytes())
        except (FileNotFoundError, ValueError):
            return None
        return None if draft.manifest.missing_file(self.path) else draft

    def discard_draft(self) -> None:
        (self.path / DRAFT).unlink(missing_ok=True)
        self.sweep()

    def new_name(self, kind: str, suffix: str = "") -> str:
        (self.path / kind).mkdir(exist_ok=True)
        taken = (int(path.stem) for path in (self.path / kind).iterdir() if path.stem.isdecimal())
        return f"{kind}/{max(taken, default=-1) + 1:06}{suffix}"

    def save(self, manifest: Manifest, listings: int = 0, bookmark: Bookmark | None = None) -> Manifest:
        """Keep unfinished work. Searches go on using the published index."""
        draft = Draft(manifest=self._with_files(manifest), listings=listings, bookmark=bookmark or Bookmark())
        self._replace(DRAFT, draft.model_dump_json())
        self.sweep()
        return draft.manifest

    def publish(self, manifest: Manifest) -> Manifest:
        manifest = self._with_files(manifest)
        self._replace(MANIFEST, manifest.as_json())
        if (draft := self.draft()) and draft.manifest.plan == manifest.plan:
            (self.path / DRAFT).unlink()
        self.sweep()
        return manifest

    def sweep(self) -> None:
        """Delete what neither the index nor its draft uses. A reader keeps the files that it has open."""
        (self.path / _UNWRITTEN).unlink(missing_ok=True)
        manifests = [draft.manifest] if (draft := self.draft()) else []
        if (self.path / MANIFEST).exists():
            try:
                manifests.append(Manifest.read(self.path, check_sizes=False))
            except LocalfactError:
                return  # its files may yet be of use to someone
        used = {name for manifest in manifests for name in _members(manifest)}
        for path in [path for kind in _KINDS for path in (self.path / kind).glob("[0-9]*")]:
            if path.relative_to(self.path).as_posix() not in used:
                shutil.rmtree(path) if path.is_dir() else path.unlink()

    def _with_files(self, manifest: Manifest) -> Manifest:
        """New files are forced onto the disk, and get their checksums."""
        members = set(_members(manifest))
        files = {name: size for name, size in manifest.files.items() if _member_of(name) in members}
        checksums = {name: manifest.checksums[name] for name in files}
        for member in sorted(members - set(map(_member_of, files))):
            top = self.path / member
            for path in [*sorted(top.rglob("*")), top, top.parent]:
                _sync(path)
                if path.is_file():
                    name = path.relative_to(self.path).as_posix()
                    files[name], checksums[name] = path.stat().st_size, checksum(path)
        return manifest.but(files=files, checksums=checksums)

    def _replace(self, name: str, content: str) -> None:
        (unwritten := self.path / _UNWRITTEN).write_text(content, encoding="utf-8")
        close_contents(self.path)
        _sync(unwritten)
        unwritten.replace(self.path / name)
        _sync(self.path)


def _members(manifest: Manifest) -> list[str]:
    shards = manifest.vectors.shards if manifest.vectors else ()
    return [*(part.folder for part in manifest.parts), *filter(None, [manifest.names]), *(one.file for one in shards)]


def _member_of(file: str) -> str:
    return "/".join(file.split("/")[:2])


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    except OSError:
        if path.is_file():  # some network disks cannot do it for a folder
            raise
    finally:
        os.close(descriptor)


@contextmanager
def writing(path: Path) -> Iterator[Folder]:
    """Whatever happens in the block, what was published or saved stays, and nothing else does."""
    try:
        _require_ours(path)
        is_new = not path.exists()
        path.mkdir(parents=True, exist_ok=True)
        with _locked(path):
            folder = Folder(path)
            folder.sweep()
            try:
                yield folder
            except BaseException:
                with suppress(OSError):
                    _tidy(folder, is_new)
                raise
    except (OSError, sqlite3.OperationalError) as error:
        cause = str(getattr(error, "strerror", None) or error).strip().partition("\n")[0]
        raise LocalfactError(
            f"Cannot write the index {path} ({cause}); check the space and permissions there, "
            "and run the same command again to resume."
        ) from None


def _tidy(folder: Folder, is_new: bool) -> None:
    folder.sweep()
    if not any((folder.path / name).exists() for name in (MANIFEST, DRAFT)):
        for kind in _KINDS:
            with suppress(FileNotFoundError):
                (folder.path / kind).rmdir()
        (folder.path / LOCK).unlink()
        if is_new:
            folder.path.rmdir()


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    """The system releases the lock when its holder dies, so none is ever stale."""
    with (path / LOCK).open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            # The writer before may have failed, and deleted the file that we had opened.
            is_ours = os.path.samestat(os.fstat(lock.fileno()), (path / LOCK).stat())
        except (BlockingIOError, FileNotFoundError):
            is_ours = False
        if not is_ours:
            raise LocalfactError(f"Another process is writing the index {path}; wait for it to end, or stop it.")
        yield


def _require_ours(path: Path) -> None:
    if not path.exists():
        return
    if not path.is_dir():
        raise LocalfactError(f"{path} is a file; give --out a new folder.")
    if {entry.name for entry in path.iterdir()} - _HARMLESS and not is_index(path):
        raise LocalfactError(f"{path} is not an index and is not empty, so it is left alone; give --out a new folder.")
    try:
        read_json(path)
    except NewerFormat:
        raise
    except LocalfactError:
        pass  # a damaged or unfinished index may be replaced
