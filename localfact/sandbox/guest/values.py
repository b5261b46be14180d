"""Python values as JSON that keeps their types. Decoding builds data only: no method of the sender's survives."""

import math
import sys
from collections import Counter, OrderedDict, defaultdict, deque, namedtuple
from collections.abc import Callable
from functools import lru_cache
from types import CoroutineType
from typing import Any

DATA_TYPES: tuple[Any, ...] = (int, float, str, list, tuple, set, dict)

_MAX_DEPTH = 100
_MAX_SAME_HASH = 200
_MAX_FRACTION_BITS = 100_000
_SEQUENCES: dict[str, Any] = {"list": list, "tuple": tuple, "deque": deque, "set": set, "frozenset": frozenset}
_MAPPINGS: dict[str, Any] = {"Counter": Counter, "OrderedDict": OrderedDict, "defaultdict": defaultdict, "dict": dict}
_FACTORIES: dict[str, Any] = {kind.__name__: kind for kind in (int, float, str, list, set, dict)}


class TooLarge(OverflowError):
    """A value that cannot leave the sandbox."""


def encode(value: Any, other: Callable[[Any], Any], depth: int = 0) -> Any:
    """Scalars stand for themselves and the rest is `[tag, ...]`. What is not data goes to `other`."""
    kind = type(value)
    if value is None or kind is bool or kind is str:
        return value
    if kind is int:
        return value if abs(value) < 2**63 else ["int", hex(value)]
    if kind is float:
        return value if math.isfinite(value) else ["float", repr(value)]
    if depth > _MAX_DEPTH:
        raise TooLarge("the value is nested too deeply, or holds itself")

    def each(items: Any) -> list[Any]:
        return [encode(item, other, depth + 1) for item in items]

    if issubclass(kind, tuple) and hasattr(kind, "_fields") and not _has_methods(kind):
        return ["namedtuple", kind.__name__, list(kind._fields), each(value)]
    if _SEQUENCES.get(kind.__name__) is kind:
        return [kind.__name__, each(value)]
    if _MAPPINGS.get(kind.__name__) is kind:
        factory = getattr(getattr(value, "default_factory", None), "__name__", None)
        return [kind.__name__, each(value), each(value.values()), factory]
    if kind in (bytes, bytearray):
        return [kind.__name__, value.hex()]
    if kind is complex:
        return ["complex", each((value.real, value.imag))]
    if kind in (range, slice):
        return [kind.__name__, each((value.start, value.stop, value.step))]
    return _encode_library_value(value, each) or other(value)


def plain_content(value: Any) -> Any:
    """An instance of a subclass of a built-in type as that type, or else None."""
    if isinstance(value, str):
        return "".join(value)  # str() of an enumeration's member is its name
    return next((kind(value) for kind in DATA_TYPES if isinstance(value, kind)), None)


def settle(value: Any) -> Any:
    """The result of a coroutine, or any other value as it is."""
    if type(value) is CoroutineType:
        import asyncio

        return asyncio.run(value)
    return value


def _has_methods(kind: type) -> bool:
    return any(callable(member) and not name.startswith("_") for name, member in vars(kind).items())


def _encode_library_value(value: Any, each: Callable[[Any], list[Any]]) -> list[Any] | None:
    kind = type(value)
    if getattr(sys.modules.get(kind.__module__), kind.__name__, None) is not kind:
        return None
    match kind.__module__, kind.__name__:
        case "decimal", "Decimal":
            return ["Decimal", str(value)]
        case "fractions", "Fraction":
            return ["Fraction", each((value.numerator, value.denominator))]
        case "datetime", ("date" | "time" | "datetime"):
            return [kind.__name__, value.isoformat()]
        case "datetime", "timedelta":
            return ["timedelta", each((value.days, value.seconds, value.microseconds))]
        case (("pathlib" | "pathlib._local"), ("PosixPath" | "PurePosixPath")) | ("uuid", "UUID"):
            return [kind.__name__, str(value)]
        case "numpy", "ndarray" if value.dtype.kind in "biufcU":
            return ["ndarray", *each((value.ravel().tolist(), value.shape)), value.dtype.name]
        case "numpy", _ if isinstance(value, sys.modules["numpy"].generic) and type(value.item()) is not kind:
            return ["item", *each([value.item()])]
    return None


def decode(data: Any, other: Callable[[list[Any]], Any]) -> Any:
    """The reverse of `encode`. Forged data raises some Exception."""
    if not isinstance(data, list):
        if isinstance(data, dict):
            raise ValueError("not an encoded value")
        return data

    def each(items: list[Any]) -> list[Any]:
        return [decode(item, other) for item in items]

    match data:
        case ["list" | "tuple" | "deque" as tag, items]:
            return _SEQUENCES[tag](each(items))
        case ["set" | "frozenset" as tag, items]:
            return _SEQUENCES[tag](_keys(each(items)))
        case [tag, keys, items, factory] if tag in _MAPPINGS:
            pairs = dict(zip(_keys(each(keys)), each(items), strict=True))
            return defaultdict(_FACTORIES.get(factory), pairs) if tag == "defaultdict" else _MAPPINGS[tag](pairs)
        case ["namedtuple", name, fields, items] if len(fields) < 256:
            return _named_tuple(name, tuple(fields))(*each(items))
        case ["int", digits]:
            return int(digits, 16)
        case ["float", text]:
            return float(text)
        case ["bytes" | "bytearray" as tag, digits]:
            return (bytes if tag == "bytes" else bytearray).fromhex(digits)
        case ["complex" | "range" | "slice" as tag, parts]:
            return {"complex": complex, "range": range, "slice": slice}[tag](*each(parts))
        case ["item", item]:
            return decode(item, other)
    return _decode_library_value(data, each, other)


def _decode_library_value(data: list[Any], each: Callable[[Any], list[Any]], other: Callable[[list[Any]], Any]) -> Any:
    match data:
        case ["Decimal", str(text)]:
            from decimal import Decimal

            return Decimal(text)
        case ["PosixPath" | "PurePosixPath" as tag, str(text)]:
            import pathlib

            return getattr(pathlib, tag)(text)
        case ["UUID", str(text)]:
            from uuid import UUID

            return UUID(text)
        case ["Fraction", parts]:
            from fractions import Fraction

            numerator, denominator = each(parts)
            if max(numerator.bit_length(), denominator.bit_length()) > _MAX_FRACTION_BITS:
                raise OverflowError("the fraction is too long")
            return Fraction(numerator, denominator)
        case ["date" | "time" | "datetime" | "timedelta" as tag, content]:
            import datetime

            kind = getattr(datetime, tag)
            return kind(*each(content)) if tag == "timedelta" else kind.fromisoformat(content)
    return other(data)


@lru_cache(maxsize=64)
def _named_tuple(name: str, fields: tuple[str, ...]) -> Any:
    return namedtuple(name, fields, rename=True)


def _keys(keys: list[Any]) -> list[Any]:
    """Keys chosen to share a hash would make the reader's dictionary take quadratic time."""
    if len(keys) > _MAX_SAME_HASH and max(Counter(map(hash, keys)).values()) > _MAX_SAME_HASH:
        raise OverflowError("too many keys share a hash")
    return keys
