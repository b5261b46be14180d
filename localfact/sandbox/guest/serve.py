"""The main program of a sandboxed process: lock down, then do what the host asks."""

import io
import os
import site
import sys
from collections.abc import Iterator
from itertools import islice
from types import ModuleType
from typing import Any

from . import metadata, withheld
from .chance import fix_chance
from .channel import MAX_PRINTED, NOT_STARTED, Channel, NoInput, Printed, describe, describe_fault
from .lockdown import lock_down
from .remote import Peer
from .values import encode, plain_content, settle
from .withheld import SOURCE_NAME

_MAX_YIELDED = 100_000
_TOP_LEVEL_AWAIT = 0x2000  # as in a notebook; `ast`, which names this flag, is slow to import
_TOOL_VARIABLES = {"TZ": "UTC", "LANG": "C.UTF-8", "OPENSSL_CONF": os.devnull, "MALLOC_ARENA_MAX": "1"}


def main() -> None:
    channel = Channel()
    plan = channel.receive()
    try:
        lock_down(plan)
    except (OSError, ValueError) as error:
        sys.exit(str(error))
    server = _Server(channel, _furnish(plan))
    channel.send({"ready": True})
    if plan["tool"]:
        _become(plan["tool"], channel)
    while True:
        server.answer(channel.receive())


def _become(tool: str, channel: Channel) -> None:
    """The tool inherits every restriction, and prints to the host."""
    request = channel.receive()
    for name, text in request["files"].items():
        with open(name, "w", encoding="utf-8", errors="replace") as file:  # noqa: PTH123
            file.write(text)
    for descriptor in (1, 2):
        os.dup2(channel.fileno(), descriptor)
    try:
        os.execve(tool, [os.path.basename(tool), *request["become"]], {**os.environ, **_TOOL_VARIABLES})  # noqa: PTH119
    except OSError as error:
        os.write(1, f"{NOT_STARTED}{error.strerror}".encode())
        os._exit(1)


def _furnish(plan: dict[str, Any]) -> Printed:
    """Make the process look like an ordinary script's."""
    os.chdir(plan["folder"])
    os.environ.clear()
    os.environ.update(HOME=plan["folder"], TMPDIR=plan["folder"], USER="user")
    os.putenv("OPENBLAS_NUM_THREADS", "1")  # else NumPy reserves memory for every core
    nothing = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nothing, descriptor)
    sys.path += plan["packages"]
    sys.argv = ["solution.py"]
    sys.dont_write_bytecode = True
    site.setquit()
    site.sethelper()
    metadata.keep_in_memory()
    withheld.watch(plan["folder"], plan["readable"])
    fix_chance("code")
    printed = Printed()
    sys.stdin, sys.stdout = io.TextIOWrapper(io.BufferedReader(NoInput()), "utf-8"), printed.stream
    return printed


class _Server:
    def __init__(self, channel: Channel, printed: Printed) -> None:
        self._channel = channel
        self._printed = printed
        # Not named "__main__", so that a demonstration under the usual guard runs only when it is asked for.
        module = sys.modules["solution"] = sys.modules["__main__"] = ModuleType("solution")
        module.__file__ = os.path.abspath(sys.argv[0])  # noqa: PTH100
        self._names = vars(module)
        self._peer = Peer(channel, printed, wary=False)

    def answer(self, request: dict[str, Any]) -> None:
        try:
            if "peer" in request:
                self._peer.serve(request["peer"])
            else:
                self._channel.send({"value": self._perform(request), "printed": self._printed.take()})
        except BaseException as error:
            self._channel.send({"fault": describe_fault(error), "printed": self._printed.take()})

    def _perform(self, request: dict[str, Any]) -> Any:
        names = self._names
        match request:
            case {"execute": source, "as_main": as_main}:
                names["__name__"] = "__main__" if as_main else "solution"
                settle(eval(compile(source, SOURCE_NAME, "exec", _TOP_LEVEL_AWAIT, dont_inherit=True), names))
                return None
            case {"json": expression}:
                return eval(expression, names)
            case {"evaluate": expression}:
                return encode(settle(eval(expression, names)), _opaque)
            case {"offer": wanted}:
                offered = {name: names[name] for name in wanted if name in names}
                offered = {name: value for name, value in offered.items() if not isinstance(value, ModuleType)}
                self._peer.remember(0, list(offered.values()))
                return self._peer.pack(offered)
            case {"tests": _}:
                from .tester import Tester

                fix_chance("tests")  # else the tests would draw the very numbers that the code draws
                return Tester(Peer(self._channel, self._printed, wary=True), names).run(**request)
        raise ValueError("unknown request")


def _opaque(value: Any) -> list[Any]:
    """An object that is not data travels as its printed form, with its content where it is a kind of data."""
    text, content = describe(value, limit=MAX_PRINTED), plain_content(value)
    if isinstance(value, Iterator) or type(value).__name__ in ("dict_keys", "dict_values", "dict_items"):
        content = list(islice(value, _MAX_YIELDED))
    return ["object", text, encode(content, _opaque)]
