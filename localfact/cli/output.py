"""The results file, and the run file beside it that spells out the signature."""

import fcntl
import hashlib
import json
import os
import platform
import stat
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import IO, Any, Self

from localfact.errors import LocalfactError
from localfact.records.results import run_file_of
from localfact.types import RESULT_FORMAT, Result, Scores

_FREE_SPACE = "free space or name another file"
_DEVICE_FOLDERS = (Path("/dev"), Path("/dev/fd"), Path("/proc/self/fd"))


class Fingerprint:
    """Of an input's records, in whichever form they were saved."""

    def __init__(self) -> None:
        self.records = 0
        self._hash = hashlib.sha256()

    def add(self, fields: Mapping[str, Any]) -> None:
        self.records += 1
        self._hash.update(json.dumps(fields, sort_keys=True).encode())

    def as_json(self) -> dict[str, Any]:
        return {"records": self.records, "sha256": self._hash.hexdigest()}


class ResultsFile:
    """Written a line at a time, so that a killed run keeps what it had, and by one run at a time."""

    def __init__(self, path: Path, *, overwrite: bool, source: Path | None, can_resume: bool = False) -> None:
        if path.is_dir():
            raise LocalfactError(f"{path} is a folder; give -o the name of a file.")
        self.path, self.run_path = path, run_file_of(path)
        self.draft_path = Path(f"{path.resolve()}.resuming")
        for own in (path, self.run_path):
            if source and own.exists() and own.samefile(source):
                raise LocalfactError(f"{own} is the input; name another file with -o.")
        # /dev/stdout may lead to a plain file, but nothing can be written beside it.
        self.is_device = path.parent in _DEVICE_FOLDERS or (path.exists() and not path.is_file())
        self._fix = "free space, then repeat the command with --resume" if can_resume else _FREE_SPACE
        with _writing(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            self._file = _appending(path) if self.is_device else self._locked(path)
        self._is_stale = not self.is_device and path.stat().st_size > 0
        if self._is_stale and not overwrite:
            self._file.close()
            options = "--resume to finish its run or --overwrite to replace it" if can_resume else "--overwrite"
            raise LocalfactError(f"{path} exists already; name another file, or add {options}.")
        self._run: dict[str, Any] = {}
        self._written = Fingerprint()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._file.close()

    def begin(self, signature: str, setup: Mapping[str, Any], given: Fingerprint | None = None) -> None:
        """An earlier run's files last until there is a first new result."""
        self._run = {
            "format": RESULT_FORMAT,
            "signature": signature,
            "setup": setup,
            "input": given and given.as_json(),
            "hardware": _hardware(),
            "started": _now(),
            "resumed": [],
            "finished": None,
        }
        if not self._is_stale:
            self._start_afresh()

    def take_over(self, earlier: Mapping[str, Any], length: int) -> None:
        """After `begin`: keep the first `length` bytes of an earlier run with this run file."""
        self._is_stale = False
        resumed = [*earlier.get("resumed", []), self._run["started"]]
        self._run |= {"started": earlier.get("started", self._run["started"]), "resumed": resumed}
        with _writing(self.path, self._fix):
            self._file.truncate(length)
        self._write_run()

    def add(self, result: Result | Scores) -> None:
        if self._is_stale:
            self._start_afresh()
        self.keep(result, (result.model_dump_json() + "\n").encode(errors="replace"))

    def keep(self, result: Result | Scores, text: bytes = b"") -> None:
        """Count a result, and write what the file lacks of it."""
        self.write(text)
        self._written.add(result.input)

    def write(self, text: bytes) -> None:
        with _writing(self.path, self._fix):
            while text:
                text = text[self._file.write(text) :]

    @contextmanager
    def redrafted(self, length: int = 0) -> Iterator[None]:
        """Send lines to the draft, after its first `length` bytes. It replaces the file only if all goes well."""
        with self._file:  # whose lock holds until the draft, locked too, has its name
            with _writing(self.draft_path, self._fix):
                self._file = self._locked(self.draft_path)
                self._file.truncate(length)
            yield
            with _writing(self.path, self._fix):
                os.fsync(self._file.fileno())
                self.draft_path.replace(self.path.resolve())

    def finish(self) -> None:
        if not self.is_device:
            with _writing(self.path, self._fix):
                os.fsync(self._file.fileno())
        self._run |= {"input": self._written.as_json(), "hardware": _hardware(), "finished": _now()}
        self._write_run()
        self._file.close()

    def _locked(self, path: Path) -> IO[bytes]:
        file = _appending(path)
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            is_free = os.path.samestat(os.fstat(file.fileno()), path.stat())  # else a draft has just replaced it
        except BlockingIOError:
            is_free = False
        if not is_free:
            file.close()
            raise LocalfactError(f"Another run is writing {self.path}; wait until it ends, or name another file.")
        return file

    def _start_afresh(self) -> None:
        self._is_stale = False
        if not self.is_device:
            with _writing(self.path, self._fix):
                self.draft_path.unlink(missing_ok=True)
                self._file.truncate(0)
                _close_to_others(self._file.fileno())
        self._write_run()

    def _write_run(self) -> None:
        if self.is_device:
            return
        draft = self.run_path.with_name(f"{self.run_path.name}.new")
        with _writing(self.run_path, self._fix):
            try:
                with open(draft, "wb", opener=_private) as file:
                    file.write(json.dumps(self._run, indent=2).encode() + b"\n")
                draft.replace(self.run_path)
            finally:
                draft.unlink(missing_ok=True)


def require_free(path: Path, *, overwrite: bool) -> None:
    if not overwrite and path.is_file() and path.stat().st_size:
        raise LocalfactError(f"{path} exists already; name another file, or add --overwrite.")


def write_private(path: Path, text: str, mode: str) -> None:
    with _writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        with open(path, mode + "b", opener=_private) as file:
            file.write(text.encode(errors="replace"))


def _appending(path: Path) -> IO[bytes]:
    return open(path, "ab", buffering=0, opener=_private)


def _private(name: str, flags: int) -> int:
    """Results hold checked text, so only their owner may read them."""
    descriptor = os.open(name, flags, 0o600)
    if flags & os.O_TRUNC:
        _close_to_others(descriptor)
    return descriptor


def _close_to_others(descriptor: int) -> None:
    """A file that is overwritten would keep its old mode."""
    if stat.S_ISREG(os.fstat(descriptor).st_mode):
        with suppress(OSError):  # a colleague's file, or a disk without modes
            os.fchmod(descriptor, 0o600)


@contextmanager
def _writing(path: Path, fix: str = _FREE_SPACE) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise LocalfactError(f"Cannot write {path} ({error.strerror}); {fix}.") from None


def _hardware() -> dict[str, Any]:
    torch = sys.modules.get("torch")
    gpu = torch.cuda.get_device_name() if torch and torch.cuda.is_available() else None
    return {"system": platform.system(), "machine": platform.machine(), "cores": os.cpu_count(), "gpu": gpu}


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
