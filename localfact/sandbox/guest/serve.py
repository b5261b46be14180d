"""The main program of a sandboxed process: lock down, then do what the host asks."""

import os
import site
import sys
from collections.abc import Coroutine, Iterator
from itertools import islice
from types import ModuleType
from typing import Any

from .channel import SOURCE_NAME, Channel, Printed, describe, describe_fault
from .lockdown import lock_down
from .values import encode

_MAX_YIELDED = 100_000


def main() -> None:
    channel = Channel()
    plan = channel.receive()
    try:
        lock_down(plan)
    except (OSError, ValueError) as error:
        sys.exit(str(error))
    printed = _furnish(plan)
    # Not "__main__", so that a demonstration under the usual guard runs only when it is asked for.
    module = sys.modules["solution"] = sys.modules["__main__"] = ModuleType("solution")
    channel.send({"ready": True})
    while True:
        request = channel.receive()
        try:
            channel.send({"value": _perform(request, vars(module), channel), "printed": printed.take()})
        except BaseException as error:
            channel.send({"fault": describe_fault(error), "printed": printed.take()})


def _furnish(plan: dict[str, Any]) -> Printed:
    """Make the process look like an ordinary script's."""
    os.chdir(plan["folder"])
    os.environ.clear()
    os.putenv("OPENBLAS_NUM_THREADS", "1")  # else NumPy reserves memory for every core
    nothing = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nothing, descriptor)
    sys.path += plan["packages"]
    sys.argv = ["solution.py"]
    sys.dont_write_bytecode = True
    site.setquit()
    sys.stdout = printed = Printed()
    return printed


def _perform(request: dict[str, Any], names: dict[str, Any], channel: Channel) -> Any:
    match request:
        case {"execute": source, "as_main": as_main}:
            names["__name__"] = "__main__" if as_main else "solution"
            exec(compile(source, SOURCE_NAME, "exec", dont_inherit=True), names)
            return None
        case {"json": expression}:
            return eval(expression, names)
        case {"evaluate": expression}:
            return encode(_settle(eval(expression, names)), _opaque)
    raise ValueError("unknown request")


def _settle(value: Any) -> Any:
    if isinstance(value, Coroutine):
        import asyncio

        return asyncio.run(value)
    return value


def _opaque(value: Any) -> list[Any]:
    """An object that is not data travels as its printed form, with its content where it is a kind of data."""
    text, content = describe(value), None
    if isinstance(value, Iterator) or type(value).__name__ in ("dict_keys", "dict_values", "dict_items"):
        text, content = f"<{type(value).__name__}>", list(islice(value, _MAX_YIELDED))
    for base in (int, float, str, list, tuple, set, dict):
        if isinstance(value, base):
            content = base(value)
    return ["object", text, encode(content, _opaque)]
