"""Data crosses between two sandboxes as a copy. This tells when one process would have shared it, and that mattered."""

import sys
from collections import Counter, deque
from typing import Any

MUTABLE = (list, dict, set, deque, bytearray)
_CONTAINERS = frozenset(("list", "tuple", "deque", "dict", "defaultdict", "OrderedDict", "Counter"))


def is_mutable(value: Any) -> bool:
    """Not `isinstance`, which a proxy answers for the object that it stands for."""
    return issubclass(type(value), MUTABLE) or type(value) is getattr(sys.modules.get("numpy"), "ndarray", None)


def _census(values: list[Any]) -> tuple[list[Any], Counter[int]]:
    """Every container among the values, once, and how many times the values refer to each."""
    found: list[Any] = [values]
    counts: Counter[int] = Counter()
    for holder in found:
        if type(holder).__name__ in _CONTAINERS:
            for item in holder.values() if isinstance(holder, dict) else holder:
                if type(item) not in (int, str, float) and (type(item) is tuple or is_mutable(item)):
                    counts[id(item)] += 1
                    found += [item] * (counts[id(item)] == 1)
    return [item for item in found[1:] if type(item) is not tuple], counts


def has_repeats(values: list[Any]) -> bool:
    """Whether one container appears twice, where the copy will have two."""
    containers, counts = _census(values)
    return any(counts[id(item)] > 1 for item in containers)


def is_held(values: list[Any]) -> bool:
    """Whether anything but this list refers to a container in it."""
    values.append([])  # nothing holds this one, so it shows how many references the counting itself makes
    containers, counts = _census(values)
    spare = {sys.getrefcount(item) - counts[id(item)] for item in containers}
    values.pop()
    return len(spare) > 1
