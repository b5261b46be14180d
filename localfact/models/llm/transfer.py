"""One run's LLM calls as a file for a colleague. docs/reproducing.md describes it."""

import codecs
import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, BinaryIO, Self

from pydantic import model_validator

from localfact.errors import LocalfactError
from localfact.models.llm.journal import Batch, Journal, Run, line_digests
from localfact.models.llm.messages import read_outcome
from localfact.models.llm.served import Served
from localfact.types import Frozen, Result, Scores

EXPORT_FORMAT = 1
_MARK = "localfact_calls"


class _BatchLine(Frozen):
    run: str
    signature: str
    lines: list[tuple[str, str]]
    calls: dict[str, Any]


class _Header(Frozen):
    format: int
    localfact_calls: bool
    runs: dict[str, dict[str, Any]]  # set-ups, by their signature

    @model_validator(mode="after")
    def _each_can_be_replayed(self) -> Self:
        for setup in self.runs.values():
            Served.in_setup(setup)
            if type(setup["year"]) is not int:
                raise ValueError("no year")
        return self


class Export:
    """The calls behind a file of results or scores, and no others. Making one proves that they are all there."""

    def __init__(self, journal: Journal, results: Path, numbered: Iterable[tuple[int, Result | Scores]]) -> None:
        self._journal = journal
        self.calls = 0  # written so far
        lines = [(number, line_digests(line.model_dump_json(exclude_unset=True))) for number, line in numbered]
        if not lines:
            raise LocalfactError(f"{results} is empty; give a file that `check`, `score` or `eval` wrote with -o.")
        self.records = len(lines)
        own = {record for _, (record, _) in lines}
        chosen: dict[tuple[int, str], list[tuple[str, str]]] = defaultdict(list)
        for number, digests in lines:
            if not (batches := journal.batches_with(*digests)):
                raise LocalfactError(
                    f"The cache holds no LLM calls for line {number} of {results}; export unedited results on the "
                    "machine that made them, from a run with --llm and without --no-cache."
                )
            if not (batch := next((one for one in batches if journal.records_in(one[1]) <= own), None)):
                raise LocalfactError(
                    f"Line {number} of {results} shares its LLM calls with records that are not in that file; "
                    "run these records alone with --replay, and export those results."
                )
            chosen[batch].append(digests)
        self._batches = [(name, digests) for (_, name), digests in sorted(chosen.items())]

    def lines(self) -> Iterator[str]:
        checksum = hashlib.sha256()
        for content in self._contents():
            line = json.dumps(content) + "\n"
            checksum.update(line.encode())
            yield line
        yield json.dumps({"sha256": checksum.hexdigest()}) + "\n"

    def _contents(self) -> Iterator[dict[str, Any]]:
        signatures = {self._journal.run_of(name) for name, _ in self._batches}
        runs = {run.signature: run.setup for run in reversed(self._journal.runs()) if run.signature in signatures}
        yield {"format": EXPORT_FORMAT, _MARK: True, "runs": runs}
        for name, digests in self._batches:
            batch = self._journal.batch(name, digests)
            self.calls += len(batch.calls)
            yield batch._asdict() | {"calls": {call: json.loads(outcome) for call, outcome in batch.calls.items()}}


def import_calls(journal: Journal, path: Path) -> tuple[list[Run], int]:
    """Gives the file's runs and its number of calls. A file that is not whole changes nothing."""
    counts = []

    def counted(batches: Iterator[Batch]) -> Iterator[Batch]:
        for batch in batches:
            counts.append(len(batch.calls))
            yield batch

    try:
        with path.open("rb") as file:
            contents = _checked_lines(file, path)
            header = _Header.model_validate(next(contents))
            runs = [Run(signature, setup, None) for signature, setup in header.runs.items()]
            journal.note(runs, counted(_batch(content, header) for content in contents))
    except OSError as error:
        raise LocalfactError(f"Cannot read {path} ({error.strerror}); check the path.") from None
    except (ValueError, LookupError, TypeError, RecursionError):
        raise LocalfactError(f"{path} is damaged or cut short, so nothing was imported; copy it again.") from None
    return runs, sum(counts)


def _checked_lines(file: BinaryIO, path: Path) -> Iterator[Any]:
    """Raises ValueError at the end, unless the last line holds the checksum of the others."""
    checksum = hashlib.sha256()
    if _MARK.encode() not in (line := file.readline().removeprefix(codecs.BOM_UTF8))[:100]:
        raise LocalfactError(f"{path} holds no calls; give a file that `localfact cache export` wrote.")
    if (version := json.loads(line)["format"]) > EXPORT_FORMAT:
        raise LocalfactError(f"{path} has format {version}, newer than this release reads; upgrade localfact.")
    for following in filter(bytes.strip, file):
        checksum.update(line.rstrip(b"\r\n") + b"\n")  # a transfer in text mode changes the line ends
        yield json.loads(line)
        line = following
    if json.loads(line) != {"sha256": checksum.hexdigest()}:
        raise ValueError("wrong checksum")


def _batch(content: object, header: _Header) -> Batch:
    line = _BatchLine.model_validate(content)
    if line.run not in header.runs:
        raise ValueError("unknown run")
    calls = {call: json.dumps(outcome) for call, outcome in line.calls.items()}
    for outcome in calls.values():
        read_outcome(outcome)
    return Batch(line.run, line.signature, line.lines, calls)
