"""Finishing an earlier run: which of its lines stand, and how new ones take the others' places.

New lines are appended. To replace lines, the file is rewritten in order into a draft, which then takes its name. So
at every moment the results are the draft's whole lines, if there is one, followed by the file's further ones.
"""

import json
from collections.abc import Iterator, Mapping
from itertools import chain, islice
from pathlib import Path
from typing import Any, Generic, TypeVar

from pydantic import ValidationError

from localfact.cli.output import Fingerprint, ResultsFile
from localfact.errors import LocalfactError, refuse_newer
from localfact.models.calibration import differences
from localfact.records import Row
from localfact.types import RESULT_FORMAT, Result, Scores

Line = TypeVar("Line", Result, Scores)

_LINE_START = b'{"format":'
_START_AGAIN = "or start again with --overwrite"


class Resumption(Generic[Line]):
    """Changes nothing on disk until `lines` is read."""

    def __init__(self, file: ResultsFile, shape: type[Line], rows: Iterator[Row], given: Fingerprint) -> None:
        self._file = file
        self._shape: type[Line] = shape
        self._run = _read_run(file.run_path)
        self._signatures: set[str] = set()
        self.first: Line | None = None
        self._to_retry = bytearray()  # a flag for each line
        for number, text in enumerate(self._texts(), 1):
            line, row = self._parse(text, number), next(rows, None)
            if row is None or (row.id, row.fields) != (line.id, line.input):
                raise self._other_input(f"its record {number} is not the one that was checked")
            self.first = self.first or line
            self._signatures.add(line.signature)
            self._to_retry.append(row.record is not None and line.error is not None)
        if self._to_retry and self._run.get("input") not in (None, given.as_json()):
            raise self._other_input("records were added, removed or changed")
        self.kept = self._to_retry.count(False)
        self.retried = len(self._to_retry) - self.kept

    def pending(self, rows: Iterator[Row]) -> Iterator[Row]:
        """The rows that need a new line."""
        return chain((row for retry, row in zip(self._to_retry, rows, strict=False) if retry), rows)

    def require_setup(self, signature: str, setup: Mapping[str, Any]) -> None:
        if self._signatures - {signature}:
            changed = "; ".join(differences(self._run.get("setup", setup), json.loads(json.dumps(setup))))
            raise LocalfactError(
                f"Cannot resume {self._file.path}: the signature has changed{f' ({changed})' if changed else ''}; "
                f"use the models, indexes and settings of that run, {_START_AGAIN}."
            )

    def lines(self, new: Iterator[Line]) -> Iterator[tuple[Line, bool]]:
        """The earlier lines, with whether each has been replaced by the next of `new`."""
        file = self._file
        file.take_over(self._run if self._to_retry else {}, sum(map(len, _whole_lines(file.path))))
        if file.draft_path.exists():
            self._adopt_draft()
        texts = enumerate(_whole_lines(file.path))
        if not self.retried:
            for number, text in texts:
                file.keep(line := self._parse(text, number + 1))
                yield line, False
            return
        with file.redrafted():
            for number, text in texts:
                if retry := self._to_retry[number]:
                    file.add(line := next(new))
                else:
                    file.keep(line := self._parse(text, number + 1), text)
                yield line, bool(retry)

    def _texts(self) -> Iterator[bytes]:
        drafted = sum(1 for _ in _whole_lines(self._file.draft_path))
        return chain(_whole_lines(self._file.draft_path), islice(_whole_lines(self._file.path), drafted, None))

    def _adopt_draft(self) -> None:
        file = self._file
        drafted = sum(1 for _ in _whole_lines(file.draft_path))
        with file.redrafted(sum(map(len, _whole_lines(file.draft_path)))):
            for text in islice(_whole_lines(file.path), drafted, None):
                file.write(text)

    def _parse(self, text: bytes, number: int) -> Line:
        try:
            return self._shape.model_validate_json(text)
        except ValidationError:
            raise LocalfactError(
                f"Cannot resume {self._file.path}: this command did not write its line {number}; "
                f"delete the lines from there on, {_START_AGAIN}."
            ) from None

    def _other_input(self, how: str) -> LocalfactError:
        return LocalfactError(
            f"Cannot resume {self._file.path}: the input has changed ({how}); "
            f"give the same input, --map and --limit, {_START_AGAIN}."
        )


def _whole_lines(path: Path) -> Iterator[bytes]:
    """Without a last line that was being written. A power cut leaves zeros there."""
    try:
        with path.open("rb") as file:
            for text in file:
                if text.endswith(b"\n") or not _LINE_START.startswith(text.rstrip(b"\0")[: len(_LINE_START)]):
                    yield text
    except FileNotFoundError:
        return
    except OSError as error:
        raise LocalfactError(f"Cannot read {path} ({error.strerror}); check its permissions.") from None


def _read_run(path: Path) -> dict[str, Any]:
    """The lines carry their signature and input too, so a run file that is lost costs little."""
    try:
        run = dict(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}
    refuse_newer(path, run, RESULT_FORMAT)
    return run
