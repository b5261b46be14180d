"""The sandboxed end of the line to the host: one JSON object a line."""

import io
import json
import os
import sys
from typing import Any

from . import withheld
from .values import TooLarge
from .withheld import SOURCE_NAME

MAX_MESSAGE_BYTES = 16 * 2**20
MAX_PRINTED = 2**16
NOT_STARTED = "could not be started: "
_NO_INPUT = "it reads standard input"
# What a machine with a screen, locales and a real standard output would not raise.
_BARE_MACHINE = ("no display name", "unsupported locale", "could not get source code", "fileno", "getgr")


class Channel:
    def __init__(self) -> None:
        descriptor = os.dup(0)
        self._reader = os.fdopen(descriptor, "rb")
        self._writer = os.fdopen(os.dup(descriptor), "wb")
        # Bound now, since the code that runs here may patch the json module.
        self._dumps, self._loads = json.JSONEncoder(allow_nan=False).encode, json.JSONDecoder().decode

    def fileno(self) -> int:
        return self._writer.fileno()

    def receive(self) -> Any:
        line = self._reader.readline()
        if not line:
            os._exit(0)
        return self._loads(line.decode())

    def send(self, message: dict[str, Any]) -> None:
        if noted := withheld.take():
            message = {**message, "withheld": noted}
        line = self._dumps(message).encode() + b"\n"
        if len(line) > MAX_MESSAGE_BYTES:
            raise TooLarge("the value is too large to leave the sandbox")
        self._writer.write(line)
        self._writer.flush()


class _Sink(io.RawIOBase):
    name = "<stdout>"

    def __init__(self) -> None:
        self.kept = bytearray()

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self.kept += data[: MAX_PRINTED + 1 - len(self.kept)]
        return len(data)


class Printed:
    """Standard output. It keeps the first bytes, and marks the place where it stopped."""

    def __init__(self) -> None:
        self._sink = _Sink()
        self.stream = io.TextIOWrapper(self._sink, "utf-8", "backslashreplace", write_through=True)

    def take(self) -> str:
        kept, self._sink.kept = self._sink.kept, bytearray()
        return kept[:MAX_PRINTED].decode(errors="replace") + "[output cut]" * (len(kept) > MAX_PRINTED)


class NoInput(io.RawIOBase):
    """Standard input. Were it merely empty, a program that reads it would seem to give a wrong answer."""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        withheld.note(_NO_INPUT)
        raise EOFError("there is no standard input")


def describe(value: Any, how: Any = repr, limit: int = 500) -> str:
    try:
        text = str(how(value))
    except Exception:
        text = f"<{type(value).__name__}>"
    return text if len(text) <= limit else text[:limit] + "…"


def last_line(error: BaseException, file: str) -> int | None:
    """The innermost line of that file in the traceback."""
    line, trace = None, error.__traceback__
    while trace is not None:
        if trace.tb_frame.f_code.co_filename == file:
            line = trace.tb_lineno
        trace = trace.tb_next
    return line


def describe_fault(error: BaseException) -> dict[str, Any]:
    """What was raised, on which line of the code, and what in the sandbox may be to blame for it."""
    line, noted = last_line(error, SOURCE_NAME), withheld.take()
    return {
        "kinds": [kind.__name__ for kind in type(error).__mro__[:-1]],
        "message": describe(error, str),
        "line": line,
        "obstacle": _obstacle(error) or noted,
    }


def _obstacle(error: BaseException | None) -> str | None:
    for _ in range(10):
        if isinstance(error, ModuleNotFoundError) and error.name:
            package = error.name.partition(".")[0]
            if package not in sys.stdlib_module_names or package not in sys.modules:
                return f"the module {error.name} is not installed"
        elif isinstance(error, MemoryError) or (isinstance(error, ImportError) and "shared object" in str(error)):
            return "it needs more memory or libraries than the sandbox gives"
        elif isinstance(error, OSError) and error.errno is not None:
            return withheld.FILES
        elif isinstance(error, TooLarge):
            return str(error)
        elif isinstance(error, EOFError):
            return _NO_INPUT
        elif isinstance(error, RuntimeError) and "start new thread" in str(error):
            return "it needs more threads than the sandbox gives"
        elif (
            error
            and not isinstance(error, AttributeError)
            and any(map(describe(error, str).__contains__, _BARE_MACHINE))
        ):
            return "it needs a screen, a locale or a terminal, which the sandbox does not give"
        error = error and (error.__cause__ or error.__context__)
    return None
