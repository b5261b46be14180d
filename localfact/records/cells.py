"""Values as a results file can hold them, and lists and objects that a cell holds as text."""

import ast
import json
import math
import re
import warnings
from collections.abc import Mapping
from contextlib import suppress
from datetime import date, datetime, time
from typing import Any

DEEPEST = 100
_LONGEST_LITERAL = 2_000_000  # Python's parser needs a hundred times the text's size
_STRING = r"""(?:'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+")"""
# NumPy prints no commas, and Python would join the strings into one.
_LIST_OF_STRINGS = re.compile(rf"\[\s*+(?:{_STRING}[\s,]*+)++\]")


def structure_in(value: object) -> Any:
    """The object, or the list of texts or objects, that a text spells in JSON or Python. Else the value itself."""
    if not isinstance(value, str) or not (text := value.strip()).startswith(("[", "{", '"[', '"{')):
        return value
    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        parsed = _parse(json.loads(text) if text.startswith('"') else text)  # some tools encode it twice
        if isinstance(parsed, dict | list):
            return as_json(parsed)
    return value


def is_empty(value: object) -> bool:
    return value in (None, [], {}) or (isinstance(value, str) and value.strip() in ("", "[]"))


def _parse(text: str) -> object:
    with suppress(ValueError):
        return json.loads(text, strict=False)
    with warnings.catch_warnings(action="ignore"):  # of unknown escapes
        if _LIST_OF_STRINGS.fullmatch(text):
            return [ast.literal_eval(one) for one in re.findall(_STRING, text)]
        return ast.literal_eval(text) if len(text) <= _LONGEST_LITERAL else None


def as_json(value: object, depth: int = DEEPEST) -> Any:
    """Raises RecursionError beyond the depth."""
    if depth < 0:
        raise RecursionError
    if isinstance(value, str):
        # Half of a surrogate pair, as in a log cut inside an emoji, becomes one mark, so that offsets hold.
        return value.encode(errors="replace").decode()
    if isinstance(value, Mapping):
        return {as_json(str(key), depth): as_json(item, depth - 1) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_json(item, depth - 1) for item in value]
    if (isinstance(value, float) and not math.isfinite(value)) or type(value).__name__ in ("NAType", "NaTType"):
        return None  # a data frame's empty cell
    if value is None or isinstance(value, int | float):
        return value
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, datetime) and value.timetz() == time():
        return value.date().isoformat()  # a spreadsheet has no plain dates
    if isinstance(value, date | time):
        return value.isoformat()
    if callable(to_list := getattr(value, "tolist", None)):  # NumPy's arrays and numbers
        return as_json(to_list(), depth - 1)
    return as_json(str(value), depth)
