"""Reading back what `check` and `score` wrote, and the run file beside it."""

import io
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ValidationError

from localfact.errors import LocalfactError, NewerFormat, describe_invalid, refuse_newer
from localfact.types import RESULT_FORMAT, SCORES_FORMAT, Result, Scores


class Unreadable(NamedTuple):
    why: str  # completes "Line 3 ..."


def read_results(path: Path) -> Iterator[tuple[int, Result | Scores | Unreadable]]:
    """Each line with its number. A newer format raises, since the lines that could be read would mislead."""
    try:
        with path.open("rb") as file:
            # PowerShell saves `--json > FILE` as UTF-16. An undecodable byte becomes an escape that JSON refuses.
            lines = io.TextIOWrapper(file, json.detect_encoding(file.peek(4)[:4]), errors="backslashreplace")
            for number, text in enumerate(lines, 1):
                if text := text.lstrip("\ufeff").strip():
                    yield number, _parse(text, f"Line {number} of {path}")
    except OSError as error:
        raise LocalfactError(f"Cannot read {path} ({error.strerror}); check the path.") from None


def run_file_of(results: Path) -> Path:
    return results.with_suffix(".run.json")


def read_run_file(results: Path) -> dict[str, Any] | Unreadable:
    """A dictionary has at least `signature` and `setup`."""
    try:
        run = json.loads(run_file_of(results).read_bytes())
        refuse_newer(results, run, RESULT_FORMAT)
    except FileNotFoundError:
        return Unreadable("is missing")
    except OSError as error:
        return Unreadable(f"cannot be read ({error.strerror})")
    except (ValueError, RecursionError):
        return Unreadable("is not JSON")
    except NewerFormat:
        return Unreadable(f"has format {run['format']}, newer than this release reads")
    if not (isinstance(run, dict) and isinstance(run.get("signature"), str) and isinstance(run.get("setup"), dict)):
        return Unreadable("is no run file")
    return run


def _parse(text: str, place: str) -> Result | Scores | Unreadable:
    try:
        fields = json.loads(text)
    except (ValueError, RecursionError):
        return Unreadable("is not JSON, or was cut off")
    if not isinstance(fields, dict) or not {"verdict", "metrics"} & fields.keys():
        return Unreadable("holds no verdict and no metrics")
    is_result = "verdict" in fields
    refuse_newer(place, fields, RESULT_FORMAT if is_result else SCORES_FORMAT)
    try:
        line = Result.model_validate(fields) if is_result else Scores.model_validate(fields)
    except ValidationError as error:
        return Unreadable(f"is damaged ({describe_invalid(error)})")
    if isinstance(line, Result) and line.score is not None and not 0 <= line.score <= 1:
        return Unreadable("is damaged (its score is no probability)")
    return line
