"""The results file, and the run file beside it that spells out the signature."""

import fcntl
import hashlib
import json
import os
import platform
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import IO, Any, Self

from localfact.cli.writing import FREE_SPACE, appending, is_device, write_private, writing
from localfact.errors import LocalfactError
from localfact.records.results import run_file_of
from localfact.types import RESULT_FORMAT, Result, Scores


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
    """Written a line at a time, so that a killed run keeps what it had, and by one run at a time.

    A run that overwrites is written beside the earlier one, and takes its names only when it is finished. While there
    is such a run, `path` and `run_path` are its files, so it is the one that resumes.
    """

    def __init__(self, path: Path, *, overwrite: bool, source: Path | None, can_resume: bool = False) -> None:
        if path.is_dir():
            raise LocalfactError(f"{path} is a folder; give -o the name of a file.")
        self._named = self.path, self.run_path = path, run_file_of(path)
        self._beside = Path(f"{path.resolve()}.unfinished"), Path(f"{path.resolve()}.unfinished.run.json")
        for own in (*self._named, *self._beside):
            if source and own.exists() and own.samefile(source):
                raise LocalfactError(f"{own} is the input; name another file with -o.")
        self.is_device = is_device(path)
        self._can_resume = can_resume
        with ExitStack() as files, writing(path):
            self._files = files
            path.parent.mkdir(parents=True, exist_ok=True)
            self._file = files.enter_context(appending(path)) if self.is_device else self._locked(path)
            if not self.is_device and self._beside[0].exists():
                self._go_beside()
                if not path.stat().st_size:  # the earlier results were deleted, as to make room
                    self._take_names()
            self._is_stale = not self.is_device and path.stat().st_size > 0
            if self._is_stale and not overwrite:
                options = "--resume to finish its run or --overwrite to replace it" if can_resume else "--overwrite"
                raise LocalfactError(f"{path} exists already; name another file, or add {options}.")
            self._files = files.pop_all()
        self._run: dict[str, Any] = {}
        self._written = Fingerprint()

    @property
    def draft_path(self) -> Path:
        return _draft_of(self.path)

    @property
    def _is_beside(self) -> bool:
        return self.path == self._beside[0]

    @property
    def _fix(self) -> str:
        if self._is_beside:
            again = "repeat the command with --resume in place of --overwrite" if self._can_resume else "try again"
            return f"{self._named[0]} is as it was, so free space and {again}"
        return "free space, then repeat the command with --resume" if self._can_resume else FREE_SPACE

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        with self._files:
            if self._is_beside and not (self._can_resume or self._is_stale):
                for path in self._beside:
                    path.unlink(missing_ok=True)

    def begin(self, signature: str, setup: Mapping[str, Any], given: Fingerprint | None = None) -> None:
        """An earlier run, finished or not, can be resumed until there is a first new result."""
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
        with writing(self.path, self._fix):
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
        with writing(self.path, self._fix):
            while text:
                text = text[self._file.write(text) :]

    @contextmanager
    def redrafted(self, length: int = 0) -> Iterator[None]:
        """Send lines to the draft, after its first `length` bytes. It replaces the file only if all goes well."""
        with self._file:  # whose lock holds until the draft, locked too, has its name
            with writing(self.draft_path, self._fix):
                self._file = self._locked(self.draft_path)
                self._file.truncate(length)
            yield
            with writing(self.path, self._fix):
                os.fsync(self._file.fileno())
                self.draft_path.replace(self.path.resolve())

    def finish(self) -> None:
        if self._is_stale:
            self._start_afresh()
        if not self.is_device:
            with writing(self.path, self._fix):
                os.fsync(self._file.fileno())
        self._run |= {"input": self._written.as_json(), "hardware": _hardware(), "finished": _now()}
        self._write_run()
        if self._is_beside:
            with writing(self._named[0]):
                self._take_names()
        self._files.close()

    def _locked(self, path: Path) -> IO[bytes]:
        file = self._files.enter_context(appending(path))
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            is_free = os.path.samestat(os.fstat(file.fileno()), path.stat())  # else a draft has just replaced it
        except BlockingIOError:
            is_free = False
        if not is_free:
            raise LocalfactError(f"Another run is writing {self._named[0]}; wait until it ends, or name another file.")
        return file

    def _go_beside(self) -> None:
        """The earlier file stays locked."""
        self._file = self._locked(self._beside[0])
        self.path, self.run_path = self._beside

    def _take_names(self) -> None:
        _draft_of(self._named[0]).unlink(missing_ok=True)
        self.path.replace(self._named[0].resolve())
        self.path, self.run_path = self._named
        with suppress(FileNotFoundError):
            self._beside[1].replace(self.run_path)

    def _start_afresh(self) -> None:
        if self._is_stale and not self._is_beside:
            with writing(self.path):
                self._go_beside()
        self._is_stale = False
        if not self.is_device:
            with writing(self.path, self._fix):
                self.draft_path.unlink(missing_ok=True)
                self._file.truncate(0)
                with suppress(OSError):  # a colleague's empty file, or a disk without modes
                    os.fchmod(self._file.fileno(), 0o600)
        self._write_run()

    def _write_run(self) -> None:
        if not self.is_device:
            write_private(self.run_path, [json.dumps(self._run, indent=2), "\n"], self._fix)


def _draft_of(path: Path) -> Path:
    return Path(f"{path.resolve()}.resuming")


def _hardware() -> dict[str, Any]:
    torch = sys.modules.get("torch")
    gpu = torch.cuda.get_device_name() if torch and torch.cuda.is_available() else None
    return {"system": platform.system(), "machine": platform.machine(), "cores": os.cpu_count(), "gpu": gpu}


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
