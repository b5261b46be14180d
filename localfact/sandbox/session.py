"""One sandboxed process, seen from the host. Nothing that it sends is trusted."""

import json
import math
import os
import signal
import socket
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from typing import Any, Self

from pydantic import BaseModel, Field, ValidationError

from localfact.config import SandboxSettings
from localfact.errors import LocalfactError
from localfact.sandbox import watch
from localfact.sandbox.guest.channel import MAX_MESSAGE_BYTES, NOT_STARTED
from localfact.sandbox.guest.values import decode
from localfact.sandbox.launch import Interpreter
from localfact.sandbox.masking import FOLDER_PREFIX

MAX_FILE_BYTES = 16 * 2**20
MAX_OPEN_FILES = 64
_START_SECONDS = 60
_WATCH_SECONDS = 0.02
_BUSY_MACHINE_FACTOR = 5  # waiting for a core is not charged, up to this many times the limit
_FORGED = "sent a result that cannot be read"


class StartError(LocalfactError):
    """The process did not reach the point of being locked down."""


class Stopped(Exception):
    """The process is gone. The message completes "The code ..."."""

    def __init__(self, message: str, timed_out: bool = False) -> None:
        super().__init__(message)
        self.timed_out = timed_out


class Fault(BaseModel):
    """An exception, as the code's own process tells of it."""

    kinds: list[str] = Field(min_length=1)  # its class, then the bases
    message: str = Field(max_length=1000)
    line: int | None = None
    obstacle: str | None = Field(default=None, max_length=1000)  # set when the sandbox, not the code, may be to blame

    def __str__(self) -> str:
        return f"{self.kinds[0][:100]}: {self.message}" if self.message else self.kinds[0][:100]


class Step(BaseModel):
    value: Any = None
    printed: str = ""
    fault: Fault | None = None


@dataclass(frozen=True, repr=False)
class Opaque:
    """An object that is not data. `content` is what it yields, or its value as the built-in type that it extends."""

    text: str
    content: Any = None

    def __repr__(self) -> str:
        return self.text if self.content is None else repr(self.content)


class Session:
    """A context manager, to be used in the thread that made it. The time limit covers all its steps together."""

    def __init__(self, settings: SandboxSettings, interpreter: Interpreter, backend: str) -> None:
        self._allowance: float = _START_SECONDS
        self.withheld: str | None = None  # what the code asked for in vain and went on without
        self._spent = 0.0
        self._waiting_since: float | None = None
        self._stop: Stopped | None = None
        self._closed = threading.Event()
        with ExitStack() as self._cleanup:
            try:
                self._start(settings, interpreter, backend)
            except OSError as error:
                raise StartError(str(error)) from None
            self._cleanup = self._cleanup.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def execute(self, source: str, as_main: bool = False) -> Step:
        return self.step({"execute": source, "as_main": as_main})

    def evaluate(self, expression: str) -> Step:
        """The value keeps its types: tuples, sets, bytes and the like. Any other object is an `Opaque`."""
        step = self.step({"evaluate": expression})
        try:
            step.value = decode(step.value, _opaque)
        except Exception:
            raise Stopped(_FORGED) from None
        return step

    def step(self, request: dict[str, Any]) -> Step:
        try:
            return Step.model_validate(self.exchange(request))
        except ValidationError:
            raise Stopped(_FORGED) from None

    def become(self, arguments: Sequence[str], files: Mapping[str, str]) -> str:
        """The last step: the process writes the files and turns into its tool. Gives all that the tool prints."""
        printed = self._ask({"become": arguments, "files": files}, self._reader.read).decode(errors="replace")
        if printed.startswith(NOT_STARTED):
            raise Stopped(printed[:200])
        return printed

    def exchange(self, message: dict[str, Any]) -> dict[str, Any]:
        line = self._ask(message, self._reader.readline)
        if not line:
            raise Stopped("ended its process before it gave a result")
        with suppress(ValueError, RecursionError):
            if isinstance(reply := json.loads(line, parse_constant=int), dict) and reply:
                if noted := reply.pop("withheld", None):
                    self.withheld = self.withheld or str(noted)[:1000]
                return reply
        raise Stopped(_FORGED)

    def _ask(self, message: dict[str, Any], read: Callable[[int], bytes]) -> bytes:
        self._waiting_since = started = time.monotonic()
        try:
            self._socket.sendall(json.dumps(message).encode() + b"\n")
            line = read(MAX_MESSAGE_BYTES + 1)
        except OSError:
            line = b""
        finally:
            self._waiting_since = None
            self._spent += time.monotonic() - started
        if self._stop is not None:
            raise self._stop
        if len(line) > MAX_MESSAGE_BYTES:
            raise Stopped("sent a result over the size limit")
        return line

    def _start(self, settings: SandboxSettings, interpreter: Interpreter, backend: str) -> None:
        self._folder = os.path.realpath(tempfile.mkdtemp(prefix=FOLDER_PREFIX))
        self._cleanup.callback(watch.remove_folder, self._folder)
        self._socket, far_end = socket.socketpair()
        self._cleanup.enter_context(self._socket)
        self._reader = self._cleanup.enter_context(self._socket.makefile("rb"))
        with far_end:
            self._process = subprocess.Popen(
                interpreter.command(backend, self._folder),
                stdin=far_end.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                env={"PYTHONHASHSEED": "0"},
                cwd=self._folder,
                start_new_session=True,
            )
        self._cleanup.enter_context(self._process)
        self._cleanup.callback(self._drain)
        watcher = threading.Thread(target=self._watch, daemon=True)
        self._cleanup.callback(self._kill)
        watcher.start()
        self._cleanup.callback(watcher.join)
        self._cleanup.callback(self._closed.set)
        plan = {
            "backend": backend,
            "folder": self._folder,
            "readable": interpreter.readable(),
            "packages": interpreter.packages,
            "tool": interpreter.tool and interpreter.tool.executable,
            "memory_bytes": settings.memory_mb * 2**20,
            "cpu_seconds": math.ceil(settings.timeout_seconds * _BUSY_MACHINE_FACTOR) + 1,
            "file_bytes": MAX_FILE_BYTES,
            "open_files": MAX_OPEN_FILES,
        }
        try:
            self.exchange(plan)
        except Stopped as stop:
            self._kill()
            raise StartError(self._drain().strip().rpartition("\n")[2] or f"Python {stop}") from None
        self._spent, self._allowance = 0.0, settings.timeout_seconds

    def _drain(self) -> str:
        """Standard error is open only while the process starts, and in bubblewrap until the namespace is dead."""
        assert self._process.stderr is not None
        return self._process.stderr.read(2**16).decode(errors="replace")

    def _watch(self) -> None:
        while not self._closed.wait(_WATCH_SECONDS):
            activity = watch.activity_of(self._process.pid)
            spent, since = self._spent, self._waiting_since
            spent += 0 if since is None else time.monotonic() - since
            if max(spent - activity.queued_seconds, spent / _BUSY_MACHINE_FACTOR) > self._allowance:
                self._stop = Stopped(f"did not finish within {self._allowance:g} s", timed_out=True)
            elif activity.threads > watch.MAX_THREADS:
                self._stop = Stopped(f"started more than {watch.MAX_THREADS} threads or processes")
            elif watch.is_overfull(self._folder):
                self._stop = Stopped("wrote more files than the sandbox allows")
            else:
                continue
            self._kill()
            return

    def _kill(self) -> None:
        # The leader is reaped only after the last call of this, so its number cannot have passed to a stranger.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)


def _opaque(data: list[Any]) -> Any:
    match data:
        case ["object", str(text), content]:
            return Opaque(text, decode(content, _opaque))
        case ["ndarray", items, shape, _]:
            values = decode(items, _opaque)
            for size in reversed(decode(shape, _opaque)[1:32]):
                values = [values[start : start + size] for start in range(0, len(values), max(size, 1))]
            return Opaque("<array>", values)
    raise ValueError("not an encoded value")
