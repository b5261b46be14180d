"""One run's results over a labelled set: timed as they arrive, or read back from a file."""

import json
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from localfact.errors import LocalfactError
from localfact.evaluation.labels import Example
from localfact.records import Row, parse_row
from localfact.records.results import Unreadable, read_results, read_run_file
from localfact.types import Result

if TYPE_CHECKING:
    from localfact.engine import FactChecker


@dataclass(frozen=True)
class Run:
    name: str
    results: Sequence[Result | None]  # one an example; None where the run did not cover it
    setup: Mapping[str, Any] | None = None  # as FactChecker.describe() gives it
    batches: Sequence[tuple[int, float]] = ()  # rows and seconds


class _Stopwatch:
    """Times a stream of results, without the time that its reader takes."""

    def __init__(self) -> None:
        self._waits: list[float] = []

    def watch(self, results: Iterable[Result]) -> Iterator[Result]:
        asked = time.perf_counter()
        for result in results:
            self._waits.append(time.perf_counter() - asked)
            yield result
            asked = time.perf_counter()

    def batches(self) -> list[tuple[int, float]]:
        """A batch's results come all at once, so a long wait marks where the next begins."""
        long = sum(self._waits) / max(1, len(self._waits)) / 2
        batches: list[tuple[int, float]] = []
        for wait in self._waits:
            rows, seconds = batches.pop() if batches and wait < long else (0, 0.0)
            batches.append((rows + 1, seconds + wait))
        return batches


def run_set(
    name: str,
    examples: Sequence[Example],
    checker: "FactChecker",
    wanted: Sequence[bool] | None = None,
    on_result: Callable[[Result], None] = lambda result: None,
) -> Run:
    rows = {number: one.row for number, one in enumerate(examples) if wanted is None or wanted[number]}
    results: list[Result | None] = [None] * len(examples)
    stopwatch = _Stopwatch()
    for number, result in zip(rows, stopwatch.watch(checker.check_many(rows.values())), strict=True):
        results[number] = result
        on_result(result)
    return Run(name, results, checker.describe(), stopwatch.batches())


def read_run(path: Path, examples: Sequence[Example], set_name: str) -> Run:
    """Results are paired with rows by what was checked, so their order and the labels may have changed since."""
    waiting: dict[str, list[int]] = defaultdict(list)
    for number, example in enumerate(examples):
        waiting[_content(example.row)].append(number)
    results: list[Result | None] = [None] * len(examples)
    for line, result in _read_results(path):
        checked = parse_row(result.input, line)
        candidates = waiting.get(_content(checked))
        if candidates == []:
            raise LocalfactError(f"Line {line} of {path} repeats a row of {set_name}; give the results of one run.")
        fitting = [number for number in candidates or () if _has_its_claims(examples[number], checked)]
        if not candidates or not fitting:
            raise LocalfactError(
                f"Line {line} of {path} (id {result.id}) is no result of a row of {set_name}; "
                "give the set that was checked, or check this one again."
            )
        number = min(
            fitting, key=lambda one: (_model(examples[one].row) != _model(checked), examples[one].row.id != result.id)
        )
        candidates.remove(number)
        results[number] = result
    found = [result for result in results if result]
    if not found:
        raise LocalfactError(f"{path} is empty; give a file that `localfact check -o` or `eval -o` wrote.")
    return Run(str(path), results, *_setup_and_time(path, found))


def _content(row: Row) -> str:
    if row.record:
        return row.record.model_dump_json(exclude={"claims", "model"})
    return json.dumps({key: value for key, value in row.fields.items() if key not in ("gold", "claims")})


def _model(row: Row) -> str | None:
    return row.record.model if row.record else None


def _has_its_claims(example: Example, checked: Row) -> bool:
    if not (checked.record and example.row.record):
        return True
    supplied = checked.record.claims
    return supplied == example.row.record.claims or bool(example.gold and supplied == example.gold.claim_texts)


def _read_results(path: Path) -> Iterator[tuple[int, Result]]:
    for line, result in read_results(path):
        if not isinstance(result, Result):
            why = result.why if isinstance(result, Unreadable) else "holds no verdict"
            raise LocalfactError(
                f"Line {line} of {path} {why}; give a whole file that `localfact check -o` or `eval -o` wrote."
            )
        yield line, result


def _setup_and_time(path: Path, results: Sequence[Result]) -> tuple[dict[str, Any] | None, list[tuple[int, float]]]:
    """From the run file, if there is one and it speaks of these results."""
    run = read_run_file(path)
    if not isinstance(run, Unreadable) and {result.signature for result in results} == {run["signature"]}:
        if run.get("resumed") or not run.get("finished"):  # so its times say nothing of speed
            return run["setup"], []
        with suppress(ValueError, LookupError, TypeError):
            elapsed = datetime.fromisoformat(run["finished"]) - datetime.fromisoformat(run["started"])
            return run["setup"], [(int(run["input"]["records"]), elapsed.total_seconds())]
    return None, []
