"""What `check` and `score` do alike: read the rows, show progress, and send each line where it belongs."""

import pickle
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any, Generic, Self

import typer

from localfact.checks.answers import Answers
from localfact.cli.output import Fingerprint, ResultsFile
from localfact.cli.progress import record_progress
from localfact.cli.resume import Line, Resumption
from localfact.cli.terminal import err, out, plain, warn
from localfact.errors import LocalfactError
from localfact.records import Columns, Row, parse_row, read_rows
from localfact.types import Result, Scores

INTERRUPTED = 130


@dataclass(frozen=True)
class Input:
    rows: Callable[[], Iterator[Row]]  # from the first one again, if there is a fingerprint
    fingerprint: Fingerprint | None = None
    path: Path | None = None

    @classmethod
    def of(cls, row: Row) -> Self:
        return cls(lambda: iter([row]), _fingerprint([row]))

    @classmethod
    def open(cls, source: str, columns: Columns, limit: int | None, *, to_resume: bool = False) -> Self:
        """A file is read through first, so that what is wrong with it is said before anything slow starts."""
        path = None if source == "-" else Path(source)
        rows = islice(read_rows(path, columns, warn), limit)
        if path and path.is_file():
            fingerprint = _fingerprint(rows)
            return cls(lambda: islice(read_rows(path, columns), fingerprint.records), fingerprint, path)
        if to_resume:
            try:
                spool = tempfile.TemporaryFile()  # noqa: SIM115  (it has no name, and ends with the run)
                fingerprint = _fingerprint(_spooled(rows, spool))
            except OSError as error:
                raise LocalfactError(
                    f"Cannot keep a copy of the input ({error.strerror}); give it as a file."
                ) from None
            return cls(partial(_unspooled, spool, fingerprint.records), fingerprint, path)
        first = next(rows)
        return cls(lambda: chain([first], rows), None, path)


class Delivery(Generic[Line]):
    """`rows` are those that need a line; `deliver` takes their lines and gives all of the run's."""

    def __init__(self, given: Input, file: ResultsFile | None, earlier: Resumption[Line] | None) -> None:
        self._given = given
        self._file = file
        self._earlier: Resumption[Line] | None = earlier
        self.sample: Line | None = earlier.first if earlier else None  # of the earlier lines
        self.rows = earlier.pending(given.rows()) if earlier else given.rows()

    def deliver(
        self, new: Iterator[Line], signature: str, setup: Mapping[str, Any], show: Callable[[Line], None] | None
    ) -> Iterator[Line]:
        """With no `show`, lines are printed as JSON."""
        file, earlier, given = self._file, self._earlier, self._given.fingerprint
        if earlier and given:
            earlier.require_setup(signature, setup)
            left = given.records - earlier.kept - earlier.retried
            err.print(f"Resuming: {earlier.kept:,} results kept, {earlier.retried:,} to retry, {left:,} still to do.")
        failed = 0
        if file:
            file.begin(signature, setup, given)
        with record_progress(given.records if given else None, earlier.kept if earlier else 0) as advance:
            for line, is_new in chain(earlier.lines(new) if earlier else (), self._appended(new)):
                failed += line.error is not None and _was_checked(line)
                if is_new:
                    advance()
                if show is None:
                    print(line.model_dump_json(ensure_ascii=not out.encoding.startswith("utf")), flush=True)
                elif not file:
                    show(line)
                yield line
        if file:
            file.finish()
            if failed and not file.is_device:
                err.print(f"Records whose check failed: {failed:,}; mend the cause, and retry them with --resume.")

    def _appended(self, lines: Iterator[Line]) -> Iterator[tuple[Line, bool]]:
        for line in lines:
            if self._file:
                self._file.add(line)
            yield line, True


@contextmanager
def delivery(
    given: Input, shape: type[Line], output: Path | None, *, overwrite: bool, resume: bool
) -> Iterator[Delivery[Line]]:
    """Holds the output for this run alone."""
    if resume and (overwrite or output is None):
        raise LocalfactError("--resume finishes the results named with -o; give -o, and leave out --overwrite.")
    with ExitStack() as stack:
        file = earlier = None
        try:
            if output:
                file = ResultsFile(output, overwrite=overwrite or resume, source=given.path, can_resume=True)
                stack.enter_context(file)
                if resume and file.is_device:
                    raise LocalfactError(f"{output} is no plain file, so it cannot be resumed; leave out --resume.")
                if resume and given.fingerprint and output.stat().st_size:
                    earlier = Resumption(file, shape, given.rows(), given.fingerprint)
            yield Delivery(given, file, earlier)
        except KeyboardInterrupt:
            if file and not file.is_device:
                instead = " in place of --overwrite" if overwrite else ""
                err.print(plain(f"Stopped; to finish {output}, repeat the command with --resume{instead}."))
            raise typer.Exit(INTERRUPTED) from None


def _was_checked(line: Result | Scores) -> bool:
    return Answers.of(parse_row(line.input, 0)).row.record is not None


def _fingerprint(rows: Iterable[Row]) -> Fingerprint:
    fingerprint = Fingerprint()
    for row in rows:
        fingerprint.add(row.fields)
    return fingerprint


def _spooled(rows: Iterator[Row], spool: IO[bytes]) -> Iterator[Row]:
    for row in rows:
        pickle.dump(row, spool)
        yield row
    spool.flush()


def _unspooled(spool: IO[bytes], count: int) -> Iterator[Row]:
    spool.seek(0)
    return (pickle.load(spool) for _ in range(count))
