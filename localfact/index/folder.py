"""Puts a finished index in its place, and never disturbs what is not an index."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from localfact.errors import LocalfactError
from localfact.index.manifest import PARTS, is_index

_LEFT_BY_FILE_MANAGERS = {".DS_Store", "Thumbs.db", "desktop.ini"}


@contextmanager
def replacing(out: Path) -> Iterator[Path]:
    """Give an empty folder, which becomes `out` if the block succeeds."""
    _require_replaceable(out)
    target = out.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    # Beside the target, so that the move is a rename.
    scratch = Path(tempfile.mkdtemp(prefix=f".{target.name}.building-", dir=target.parent))
    new, old = scratch / "new", scratch / "old"
    try:
        new.mkdir()
        yield new
        _require_replaceable(out)  # a build is long enough for the folder to have changed
        if target.exists():
            target.rename(old)
        new.rename(target)
    finally:
        if old.exists() and not target.exists():
            old.rename(target)
        shutil.rmtree(scratch, ignore_errors=True)


def _require_replaceable(out: Path) -> None:
    if not out.exists():
        return
    if not out.is_dir():
        raise LocalfactError(f"{out} is a file; give --out a new folder.")
    if out.resolve().is_mount() or out.samefile(Path.cwd()):
        raise LocalfactError(f"{out} is a mount point or the current folder; give --out a new folder inside it.")
    names = {entry.name for entry in out.iterdir()} - _LEFT_BY_FILE_MANAGERS
    if names and not is_index(out):
        raise LocalfactError(f"{out} is not an index and is not empty, so it is left alone; give --out a new folder.")
    if foreign := sorted(names - PARTS):
        raise LocalfactError(f"{out} holds {foreign[0]}, which is no part of an index; move that out, or change --out.")
