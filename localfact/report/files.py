"""The files that a report is made from, and what a reader must know before trusting them."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from localfact.errors import LocalfactError
from localfact.records.results import Unreadable, read_results, read_run_file, run_file_of
from localfact.report.distribution import Entry
from localfact.report.wording import count
from localfact.types import Result, Scores

_MOST_NAMED = 8
_IN_BRIEF = {
    "input digest": r"input\.sha256",
    "finished": "finished",
    "localfact": r"setup\.version",
    "judge": r"setup\.settings\.judge",
    "models": r"setup\.models\.nli\[\d+\]\.model",
    "LLM": r"setup\.llm\.model",
    "indexes": r"setup\.indexes\[\d+\]\.name",
}
_DIGEST = re.compile(r"([0-9a-f]{12})[0-9a-f]{28,}$")


@dataclass(frozen=True)
class ResultsFile:
    name: str
    lines: Sequence[tuple[int, Result | Scores | Unreadable]]
    run: dict[str, Any] | Unreadable

    @cached_property
    def signatures(self) -> list[str]:
        return sorted({line.signature for _, line in self.lines if not isinstance(line, Unreadable)})

    @cached_property
    def unreadable(self) -> list[tuple[int, Unreadable]]:
        return [(number, line) for number, line in self.lines if isinstance(line, Unreadable)]

    @cached_property
    def entries(self) -> list[Entry]:
        return [Entry.of(line) for _, line in self.lines if isinstance(line, Scores)]

    @cached_property
    def has_verdicts(self) -> bool:
        return any(isinstance(line, Result) for _, line in self.lines)

    @cached_property
    def run_fields(self) -> dict[str, str]:
        """The run file as names and values. Empty unless it speaks of these results."""
        if isinstance(self.run, Unreadable) or self.run["signature"] not in self.signatures:
            return {}
        return dict(_flattened(self.run, ""))

    @property
    def in_brief(self) -> str:
        """What was checked and with what, for the sign-off."""
        parts = [count(len(self.lines), "response")]
        for caption, pattern in _IN_BRIEF.items():
            values = [value for name, value in self.run_fields.items() if re.fullmatch(pattern, name)]
            if known := [_DIGEST.sub(r"\1", value) for value in values if value != "null"]:
                parts.append(f"{caption} {', '.join(known)}")
        return "; ".join([*parts, f"signature {', '.join(self.signatures)}"])


def read_files(paths: Sequence[Path]) -> list[ResultsFile]:
    if len({path.resolve() for path in paths}) < len(paths):
        raise LocalfactError("One file is named twice, which would count it twice; name each once.")
    names_differ = len({path.name for path in paths}) == len(paths)
    return [_read(path, path.name if names_differ else str(path)) for path in paths]


def warnings_about(files: Sequence[ResultsFile]) -> list[str]:
    found = [warning for file in files for warning in _warnings(file)]
    # `check` and `score` never share a signature.
    for has_verdicts in (True, False):
        alike = [file for file in files if file.has_verdicts == has_verdicts]
        if len({tuple(file.signatures) for file in alike}) > 1:
            found.append(
                f"The signatures of {_listed([file.name for file in alike])} differ, so they were not produced alike "
                f"and may not be comparable.{_differences(alike)}"
            )
    return found


def _read(path: Path, name: str) -> ResultsFile:
    lines = list(read_results(path))
    fix = "give a JSON Lines file that `localfact check -o` or `localfact score -o` wrote, and labels with --labels."
    if not lines:
        raise LocalfactError(f"{path} is empty; {fix}")
    file = ResultsFile(name, lines, read_run_file(path))
    if not file.signatures:
        number, line = file.unreadable[0]
        raise LocalfactError(f"Line {number} of {path} {line.why}, and no other line holds a result; {fix}")
    return file


def _warnings(file: ResultsFile) -> Iterator[str]:
    if file.unreadable:
        numbers = [str(number) for number, _ in file.unreadable]
        yield (
            f"{file.name} has {count(len(numbers), 'line')} that could not be read (at {_listed(numbers)}; the first "
            f"{file.unreadable[0][1].why}). Each counts as a response with an error."
        )
    if len(file.signatures) > 1:
        yield f"{file.name} mixes results of different signatures ({_listed(file.signatures)})."
    run_file = f"The run file {run_file_of(Path(file.name))}"
    if isinstance(file.run, Unreadable):
        yield f"{run_file} {file.run.why}, so the models and settings behind {file.name} cannot be shown."
    elif not file.run_fields:
        yield (
            f"{run_file} has the signature {file.run['signature']}, but {file.name} has {_listed(file.signatures)}: "
            "it belongs to another run, and is not shown."
        )
    elif not file.run.get("finished"):
        yield f"{run_file} says that the run did not finish, so {file.name} may lack records."
    elif (expected := file.run_fields.get("input.records")) not in (None, str(len(file.lines))):
        yield f"{run_file} counts {expected} records, but {file.name} has {len(file.lines)}."


def _differences(files: Sequence[ResultsFile]) -> str:
    runs = [file.run_fields for file in files if file.run_fields]
    names = dict.fromkeys(name for run in runs for name in run if name.startswith("setup."))
    differing = [name.removeprefix("setup.") for name in names if len({run.get(name) for run in runs}) > 1]
    return f" They differ in {_listed(differing)}." if differing else ""


def _listed(names: Sequence[str]) -> str:
    return ", ".join(names[:_MOST_NAMED]) + f" and {len(names) - _MOST_NAMED} more" * (len(names) > _MOST_NAMED)


def _flattened(value: object, name: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict) and value:
        for key, item in value.items():
            yield from _flattened(item, f"{name}.{key}" if name else key)
    elif isinstance(value, list) and any(isinstance(item, dict) for item in value):
        for number, item in enumerate(value):
            yield from _flattened(item, f"{name}[{number}]")
    else:
        yield name, value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
