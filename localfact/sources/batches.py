"""A dump is cut into records by one process, and the records are parsed in batches by many."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

from localfact.sources.base import Document, Piece, Postponed, Problems, Redirect, Revision, Unreadable
from localfact.sources.papers import Work
from localfact.sources.workers import Workers

Item = Document | Redirect | Work
# What the caller wants made of items while they are still in a worker. It must be picklable.
Prepare = Callable[[list[Item]], list[Any]]
Parse = Callable[[Any, Problems], Iterable[Item | Revision]]

_BATCH_SIZE = 1 << 19  # characters
_RECORD_OVERHEAD = 100
_BATCHES_AHEAD = 48  # work for the workers while their caller saves what it has


class Records(NamedTuple):
    """What a reader gives when its records can be parsed apart from each other."""

    parse: Parse  # picklable
    sized: Iterator[tuple[int, Any]]  # each record after its size

    @classmethod
    def of(cls, parse: Parse, pieces: Iterator[Piece]) -> "Records":
        return cls(parse, ((len(piece[1]), piece) for piece in pieces))


@dataclass
class Batch:
    prepared: list[Any] = field(default_factory=list)
    revisions: list[Revision] = field(default_factory=list)
    documents: int = 0
    redirects: int = 0
    works: int = 0

    @classmethod
    def of(cls, items: Iterable[Item | Revision], prepare: Prepare) -> "Batch":
        batch, plain = cls(), []
        for item in items:
            if isinstance(item, Revision):
                batch.revisions.append(item)
            else:
                plain.append(item)
        batch.documents = sum(isinstance(item, Document) for item in plain)
        batch.redirects = sum(isinstance(item, Redirect) for item in plain)
        batch.works = len(plain) - batch.documents - batch.redirects
        batch.prepared = prepare(plain)
        return batch

    def is_empty(self) -> bool:
        return not (self.revisions or self.documents or self.redirects or self.works)


Items = Iterator[Item | Revision | Batch]
Spread = Callable[[Records, Problems], Items]
_Chunk = list[tuple[list[Postponed], Any]]  # records, each after the faults met on the way to it


def one_by_one(records: Records, problems: Problems) -> Items:
    for _, record in records.sized:
        yield from records.parse(record, problems)


class Spreader:
    """Makes the batches of one file. They depend on its content alone, so their number marks a place in it."""

    def __init__(self, workers: Workers, prepare: Callable[[], Prepare], name: str, unparsed: int = 0) -> None:
        """The first `unparsed` batches come out empty, at the cost of merely cutting them."""
        self._workers, self._prepare, self._name, self._unparsed = workers, prepare, name, unparsed
        self.made = 0

    def single(self, item: Item | Revision) -> Batch:
        self.made += 1
        return Batch.of([item], self._prepare()) if self.made > self._unparsed else Batch()

    def __call__(self, records: Records, problems: Problems) -> Iterator[Batch]:
        faults: list[Postponed] = []
        refusals: list[Unreadable] = []
        chunks = _chunks(records.sized, problems, faults, refusals)
        while self.made < self._unparsed and next(chunks, None):
            self.made += 1
            yield Batch()
        calls = ((self._name, partial(_parse, records.parse, chunk, self._prepare())) for chunk in chunks)
        for batch, met in self._workers.map(calls, _BATCHES_AHEAD):
            self.made += 1
            problems.report(met)
            if not batch.is_empty():
                yield batch
        problems.report(faults)
        if refusals:
            raise refusals[0]


def _chunks(
    sized: Iterator[tuple[int, Any]], problems: Problems, faults: list[Postponed], refusals: list[Unreadable]
) -> Iterator[_Chunk]:
    """Cutting runs ahead of parsing, so its faults travel with the records. Those at the end stay in the lists."""
    while True:
        chunk: _Chunk = []
        filled = 0
        problems.postponed = faults
        try:
            for size, record in sized:
                chunk.append((faults.copy(), record))
                faults.clear()
                if (filled := filled + size + _RECORD_OVERHEAD) >= _BATCH_SIZE:
                    break
        except Unreadable as refusal:
            refusals.append(refusal)
        finally:
            problems.postponed = None
        if not chunk:
            return
        yield chunk


def _parse(parse: Parse, chunk: _Chunk, prepare: Prepare) -> tuple[Batch, list[Postponed]]:
    problems = Problems("")
    problems.postponed = met = []
    items: list[Item | Revision] = []
    for faults, record in chunk:
        met += faults
        items += parse(record, problems)
    return Batch.of(items, prepare), met
