"""One row of input, checked and split into what a checker may see and what is only copied to the result."""

import json
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from localfact.errors import describe_invalid
from localfact.types import Category, Record

_DEEPEST = 100
_FURTHER_RESPONSE = re.compile(r"response[ _]?([2-9]|[1-9]\d{1,3})")


@dataclass(frozen=True)
class Row:
    """Either `record` or `problem` is set."""

    id: str
    line: int | None
    fields: dict[str, Any]
    record: Record | None = None
    problem: str | None = None


def parse_row(value: object, number: int, line: int | None = None) -> Row:
    """Never raises: a row that cannot be checked carries its problem."""
    try:
        fields = _as_json(value, _DEEPEST)
    except RecursionError:
        return Row(str(number), line, {}, problem=f"The row nests deeper than {_DEEPEST} levels; flatten it.")
    if not isinstance(fields, dict):
        problem = 'The row is not a JSON object; write it like {"response": "..."}.'
        return Row(str(number), line, {"raw": fields}, problem=problem)
    given = number if fields.get("id") is None else fields["id"]
    name = str(int(given) if isinstance(given, float) and given.is_integer() else given)
    try:
        return Row(name, line, fields, record=_record(fields))
    except ValidationError as error:
        return Row(name, line, fields, problem=f"Mend the row's fields: {describe_invalid(error)}.")
    except ValueError as error:
        return Row(name, line, fields, problem=str(error))


def _record(fields: dict[str, Any]) -> Record:
    known: dict[str, Any] = {}
    for key, value in fields.items():
        # A "Context" that was passed over would change the check without a word.
        name = key.strip().lower()
        if name in Record.model_fields and value is not None and (key == name or name not in fields):
            known[name] = value
    if "response" not in known:
        raise ValueError("The row has no `response`; put the text to check there.")
    for name in ("response", "prompt", "reference"):
        if name in known:
            known[name] = _number_as_text(known[name])
    if "model" in known:
        known["model"] = str(known["model"])
    known["samples"] = _samples(known.get("samples", []), fields)
    if category := str(known.pop("category", "")).strip().lower():
        if category not in list(Category):
            raise ValueError(f"The category '{category}' is unknown; use one of {', '.join(Category)}.")
        known["category"] = category
    record = Record.model_validate(known)
    if record.category is Category.GROUNDED and record.context is None:
        raise ValueError("A `grounded` row needs a `context`; add the text that the response must be faithful to.")
    if any(not claim.strip() for claim in record.claims or ()):
        raise ValueError("One of the row's `claims` is empty; remove it.")
    return record


def _samples(listed: object, fields: dict[str, Any]) -> object:
    """Those in `samples`, then those in the columns `response2`, `response3` and so on."""
    if not isinstance(listed, list):
        raise ValueError('The row\'s `samples` is not a list; write it like ["one answer", "another"].')
    numbered = {
        int(found[1]): value
        for key, value in fields.items()
        if (found := _FURTHER_RESPONSE.fullmatch(key.strip().lower()))
    }
    further = [numbered[number] for number in sorted(numbered) if numbered[number] not in (None, "")]
    return ["" if sample is None else _number_as_text(sample) for sample in listed + further] or None


def _number_as_text(value: object) -> object:
    return json.dumps(value) if isinstance(value, int | float) and not isinstance(value, bool) else value


def _as_json(value: object, depth: int) -> Any:
    """The value as it can be written to a results file."""
    if depth < 0:
        raise RecursionError
    if isinstance(value, Mapping):
        return {_as_json(str(key), depth): _as_json(item, depth - 1) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_as_json(item, depth - 1) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None  # a data frame's empty cell
    if value is None or isinstance(value, int | float):
        return value
    # Half of a surrogate pair, as in a log cut inside an emoji, becomes one mark, so that offsets hold.
    return str(value).encode(errors="replace").decode()
