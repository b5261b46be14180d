"""How records go through a check or the metrics: many at once, with their lines in order and their LLM calls noted."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import TypeVar

from localfact.errors import SetupError
from localfact.models import runtime
from localfact.models.cache import CallCache
from localfact.models.llm import journal
from localfact.models.llm.ledger import Ledger, NotRecorded
from localfact.records import Row
from localfact.types import Result, Scores

_Line = TypeVar("_Line", Result, Scores)
_Work = Callable[[Sequence[Row]], Iterable[_Line]]

_RECORDS_PER_BATCH = 16
_RECORDS_PER_CORE = 4
_RECORDS_ON_A_GPU = 256  # its batches have fixed shapes, which only many records fill
# For each request in flight: the records at work, and those that may be done and wait behind a slow one.
_AT_WORK, _HELD = 2, 64


@dataclass(frozen=True)
class Flow:
    """With an LLM each record has a thread, so that none waits for another's replies. With none, they go in batches."""

    cache: CallCache
    run: journal.Run | None
    concurrency: int
    is_replay: bool

    def lines(self, rows: Iterator[Row], signature: str, work: _Work[_Line]) -> Iterator[_Line]:
        if self.run:
            yield from self._each_alone(rows, signature, work)
        else:
            on_a_cpu = max(_RECORDS_PER_BATCH, _RECORDS_PER_CORE * runtime.cores())
            while batch := list(islice(rows, on_a_cpu if runtime.device() == "cpu" else _RECORDS_ON_A_GPU)):
                yield from work(batch)

    def _each_alone(self, rows: Iterator[Row], signature: str, work: _Work[_Line]) -> Iterator[_Line]:
        """Rows are read in the caller's thread, and only when a worker is free."""
        workers = _AT_WORK * self.concurrency
        pool, free = ThreadPoolExecutor(workers, "localfact-record"), threading.Semaphore(workers)
        held: deque[Future[_Line]] = deque()
        stop: Future[None] = Future()
        try:
            while free.acquire():
                while held and (held[0].done() or len(held) >= _HELD * self.concurrency):
                    yield held.popleft().result()
                try:
                    row = next(rows)
                except Exception as end:  # the rows before a bad one still get their lines
                    while held:
                        yield held.popleft().result()
                    if isinstance(end, StopIteration):
                        return
                    raise
                held.append(pool.submit(self._line, row, signature, work, stop))
                held[-1].add_done_callback(lambda _: free.release())
        finally:
            stop.set_result(None)
            pool.shutdown(wait=False, cancel_futures=True)

    def _line(self, row: Row, signature: str, work: _Work[_Line], stop: Future[None]) -> _Line:
        assert self.run
        recorded = partial(journal.recorded, self.cache, row.fields, signature) if self.is_replay else None
        try:
            with Ledger(recorded, stop) as ledger:
                [line] = work([row])
        except NotRecorded as prompt:
            raise SetupError(
                f"The cache lacks the LLM's reply to a `{prompt}` call for record {row.id}, so the replay stops; give "
                "the original input and options, `localfact cache import` that run's calls, or leave out --replay."
            ) from None
        digests = journal.line_digests(line.model_dump_json())
        journal.note(self.cache, [self.run], [journal.Batch(self.run.signature, signature, [digests], ledger.outcomes)])
        return line
