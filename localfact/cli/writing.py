"""Writing a command's files: for their owner alone, and never at the cost of the file that was there."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from localfact.errors import LocalfactError

FREE_SPACE = "free space or name another file"
_DEVICE_FOLDERS = (Path("/dev"), Path("/dev/fd"), Path("/proc/self/fd"))


def require_free(path: Path, *, overwrite: bool) -> None:
    if not overwrite and path.is_file() and path.stat().st_size:
        raise LocalfactError(f"{path} exists already; name another file, or add --overwrite.")


def write_private(path: Path, texts: Iterable[str], fix: str = FREE_SPACE) -> None:
    """All or nothing: a file that is there is replaced only once the new one is on the disk."""
    with writing(path, fix):
        path.parent.mkdir(parents=True, exist_ok=True)
        with open(path, "ab", opener=_private) if is_device(path) else _replacing(path.resolve()) as file:
            file.writelines(text.encode(errors="replace") for text in texts)


@contextmanager
def _replacing(path: Path) -> Iterator[IO[bytes]]:
    descriptor, draft = tempfile.mkstemp(prefix=".localfact-", suffix=".tmp", dir=path.parent)  # for its owner alone
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(descriptor)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)


def is_device(path: Path) -> bool:
    """/dev/stdout may lead to a plain file, but nothing can be written beside it."""
    return path.parent in _DEVICE_FOLDERS or (path.exists() and not path.is_file())


def appending(path: Path) -> IO[bytes]:
    return open(path, "ab", buffering=0, opener=_private)


def _private(name: str, flags: int) -> int:
    """Results hold checked text, so only their owner may read them."""
    return os.open(name, flags, 0o600)


@contextmanager
def writing(path: Path, fix: str = FREE_SPACE) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise LocalfactError(f"Cannot write {path} ({error.strerror}); {fix}.") from None
