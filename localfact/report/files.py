"""Reading back what `localfact score` wrote."""

import json
from collections.abc import Iterator
from pathlib import Path

from pydantic import ValidationError

from localfact.errors import LocalfactError, describe_invalid
from localfact.types import SCORES_FORMAT, Scores


def read_scores(path: Path) -> Iterator[Scores]:
    try:
        with path.open("rb") as file:
            yield from (_parse(text, f"Line {line} of {path}") for line, text in enumerate(file, 1) if text.strip())
    except OSError as error:
        raise LocalfactError(f"Cannot read {path} ({error.strerror}); check the path.") from None


def _parse(text: bytes, place: str) -> Scores:
    try:
        fields = json.loads(text)
    except (ValueError, RecursionError):
        raise LocalfactError(f"{place} is not JSON; give a whole file that `localfact score -o` wrote.") from None
    if isinstance(fields, dict) and {"verdict", "claims"} <= fields.keys():
        raise LocalfactError(f"{place} is a result of `check`, which `report` does not support yet; give it scores.")
    if not isinstance(fields, dict) or "metrics" not in fields:
        raise LocalfactError(f"{place} holds no scores; give a file that `localfact score -o` wrote.")
    if isinstance(version := fields.get("format"), int) and version > SCORES_FORMAT:
        raise LocalfactError(f"{place} has format {version}, newer than this release reads; upgrade localfact.")
    try:
        return Scores.model_validate(fields)
    except ValidationError as error:
        raise LocalfactError(f"{place} is damaged ({describe_invalid(error)}); score the input again.") from None
