"""One run's LLM calls as a file for a colleague. docs/reproducing.md describes it."""

import codecs
import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, BinaryIO

from pydantic import TypeAdapter

from localfact.errors import LocalfactError, refuse_newer
from localfact.models.cache import CallCache
from localfact.models.llm.journal import Batch, Run, line_digests, note, runs_in
from localfact.models.llm.messages import read_outcome
from localfact.models.llm.served import LlmIdentity
from localfact.types import Result, Scores

EXPORT_FORMAT = 1
_MARK = "localfact_calls"
_BATCH = TypeAdapter(Batch)
_BATCHES_OF_A_LINE = """SELECT turn, batch, run, signature, group_concat(other.record) FROM batch_lines AS own
    JOIN batches USING (batch) JOIN batch_lines AS other USING (batch)
    WHERE own.record = ? AND own.result = ? GROUP BY turn ORDER BY turn DESC"""
_CALLS_OF_A_BATCH = "SELECT call, output FROM batch_calls JOIN calls ON key = outcome WHERE batch = ? ORDER BY call"


def export_calls(cache: CallCache, results: Path, numbered: Iterable[tuple[int, Result | Scores]]) -> Iterator[str]:
    """The lines of a file with the calls behind these results, and no others."""
    lines = {number: line_digests(line.model_dump_json(exclude_unset=True)) for number, line in numbered}
    if not lines:
        raise LocalfactError(f"{results} is empty; give a file that `check`, `score` or `eval` wrote with -o.")
    records = {record for record, _ in lines.values()}
    batches: dict[tuple[int, str, str, str], list[tuple[str, str]]] = {}
    for number, digests in lines.items():
        # A batch that also served other records would carry replies about them.
        own = [row[:4] for row in cache.select(_BATCHES_OF_A_LINE, *digests) if set(row[4].split(",")) <= records]
        if not own:
            raise LocalfactError(
                f"The cache holds no LLM calls for line {number} of {results} alone; export whole, unedited results "
                "on the machine that made them, from a run with --llm and without --no-cache."
            )
        batches.setdefault(own[0], []).append(digests)

    def contents() -> Iterator[dict[str, Any]]:
        signatures = {run for _, _, run, _ in batches}
        runs = {run.signature: run.setup for run in reversed(runs_in(cache)) if run.signature in signatures}
        yield {"format": EXPORT_FORMAT, _MARK: True, "runs": runs}
        for (_, name, run, signature), served in sorted(batches.items()):
            calls = {call: json.loads(outcome) for call, outcome in cache.select(_CALLS_OF_A_BATCH, name)}
            yield Batch(run, signature, served, calls)._asdict()

    return _sealed(contents())


def import_calls(cache: CallCache, path: Path) -> tuple[set[str], int]:
    """Gives the file's models and its number of calls. A file that is not whole changes nothing."""
    try:
        with path.open("rb") as file:
            contents = _unsealed(file, path)
            setups = dict(next(contents)["runs"])
            if any(type(setup["year"]) is not int for setup in setups.values()):
                raise ValueError("no year")
            models = {LlmIdentity.in_setup(setup).model for setup in setups.values()}
            runs = [Run(signature, setup, None) for signature, setup in setups.items()]
            return models, note(cache, runs, (_batch(content, setups) for content in contents))
    except OSError as error:
        raise LocalfactError(f"Cannot read {path} ({error.strerror}); check the path.") from None
    except (ValueError, LookupError, TypeError, RecursionError):
        raise LocalfactError(f"{path} is damaged or cut short, so nothing was imported; copy it again.") from None


def _batch(content: Any, setups: Mapping[str, object]) -> Batch:
    calls = {call: json.dumps(outcome) for call, outcome in dict(content["calls"]).items()}
    if content["run"] not in setups or not all(map(read_outcome, calls.values())):
        raise ValueError("no batch")
    return _BATCH.validate_python(content | {"calls": calls})


def _sealed(contents: Iterable[object]) -> Iterator[str]:
    checksum = hashlib.sha256()
    for content in contents:
        checksum.update((line := json.dumps(content) + "\n").encode())
        yield line
    yield json.dumps({"sha256": checksum.hexdigest()}) + "\n"


def _unsealed(file: BinaryIO, path: Path) -> Iterator[Any]:
    """Raises ValueError at the end, unless the last line holds the checksum of the others."""
    checksum = hashlib.sha256()
    if _MARK.encode() not in (line := file.readline().removeprefix(codecs.BOM_UTF8))[:100]:
        raise LocalfactError(f"{path} holds no calls; give a file that `localfact cache export` wrote.")
    refuse_newer(path, json.loads(line), EXPORT_FORMAT)
    for following in filter(bytes.strip, file):
        checksum.update(line.rstrip(b"\r\n") + b"\n")  # a transfer in text mode changes the line ends
        yield json.loads(line)
        line = following
    if json.loads(line) != {"sha256": checksum.hexdigest()}:
        raise ValueError("wrong checksum")
