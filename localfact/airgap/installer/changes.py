"""Changes to an installation that are kept all together or not at all."""

import fcntl
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .manifest import BundleError, entries, require_inside

_WORK = ".localfact-installing"
_JOURNAL = "journal.json"


class Changes:
    """What is replaced is set aside and written down first, so that even the next run can put it back."""

    def __init__(self, target: Path) -> None:
        self.target = target
        self._work = target / _WORK
        self.staging = self._work / "new"

    def set_aside(self, name: str) -> Path:
        """Clear a place in the target, and give its path."""
        path = self._inside(name)
        journal = [*self._journal(), (name, os.path.lexists(path))]
        (draft := self._work / "draft").write_text(json.dumps(journal), encoding="utf-8")
        draft.replace(self._work / _JOURNAL)
        if os.path.lexists(path):
            path.rename(self._work / str(len(journal)))
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def put(self, name: str) -> None:
        """Move a staged file or folder into its place."""
        (self.staging / name).rename(self.set_aside(name))

    def keep(self) -> None:
        (self._work / _JOURNAL).unlink(missing_ok=True)
        shutil.rmtree(self._work)

    def undo(self) -> None:
        if not self._work.exists():
            return
        for number, (name, existed) in reversed(list(enumerate(self._journal(), 1))):
            path, old = self._inside(name), self._work / str(number)
            if os.path.lexists(old) or not existed:
                shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink(missing_ok=True)
            if os.path.lexists(old):
                old.rename(path)
        self.keep()

    def _journal(self) -> list[tuple[str, bool]]:
        path = self._work / _JOURNAL
        return list(json.loads(path.read_bytes())) if path.exists() else []

    def _inside(self, name: str) -> Path:
        require_inside(name)
        path = self.target / name
        if path.parent.resolve() != path.parent:
            raise BundleError(f"{path.parent} is reached through a link; make it a real folder, or a mount point.")
        return path


@contextmanager
def changing(target: Path) -> Iterator[Changes]:
    """`target` is a resolved path."""
    is_new = not target.exists()
    target.mkdir(parents=True, exist_ok=True)
    lock = os.open(target, os.O_RDONLY)
    try:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise BundleError(f"Another process is installing into {target}; wait for it to end.") from None
        changes = Changes(target)
        changes.undo()  # a run that was killed
        changes.staging.parent.mkdir(mode=0o700)  # what is staged may be private
        changes.staging.mkdir()
        try:
            yield changes
        except BaseException:
            changes.undo()
            with suppress(OSError):
                if is_new and not any(entries(target)):
                    shutil.rmtree(target)
            raise
        changes.keep()
    finally:
        os.close(lock)
