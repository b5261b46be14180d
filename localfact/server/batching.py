"""The queue: callers' records go to the engine in shared batches, and each outcome returns to its own caller."""

import asyncio
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from localfact.records import Row

_Outcome = TypeVar("_Outcome")

_RECORDS_PER_BATCH = 16
_WORKERS_PER_LANE = 2
_THREADS = 64
# A thread cannot be stopped, so the others go round a slow batch.
_MOST_SLOW_BATCHES = 8  # in a lane; with more, it is the machine that is slow
_SECONDS_TO_BE_SLOW = 10.0
_SECONDS_TO_PART = 20.0  # after that


class QueueFull(Exception):
    pass


class _Ticket(NamedTuple):
    caller: object
    row: Row
    outcome: asyncio.Future[Any]


@dataclass
class _Lane:
    """Records that can share a batch. Lanes run side by side, so that a sum does not wait for prose."""

    work: Callable[[list[Row]], Iterable[Any]]
    callers: deque[deque[_Ticket]] = field(default_factory=deque)
    parted: deque[list[_Ticket]] = field(default_factory=deque)  # one caller's share of a batch, to be run alone
    workers: set[asyncio.Task[None]] = field(default_factory=set)
    slow: set[asyncio.Task[None]] = field(default_factory=set)  # those workers that are waiting for a slow batch

    def take(self) -> list[_Ticket]:
        """A record from each caller in turn, so that a long list does not keep the others out."""
        while self.parted:
            if share := [ticket for ticket in self.parted.popleft() if not ticket.outcome.done()]:
                return share
        batch: list[_Ticket] = []
        while self.callers and len(batch) < _RECORDS_PER_BATCH:
            if tickets := self.callers.popleft():
                batch.append(tickets.popleft())
                self.callers.append(tickets)
        return batch

    def part(self, batch: Sequence[_Ticket]) -> bool:
        """Queue each caller's records again, if there are several callers."""
        shares = defaultdict(list)
        for ticket in batch:
            shares[ticket.caller].append(ticket)
        if len(shares) > 1:
            self.parted += shares.values()
        return len(shares) > 1

    @property
    def usual_workers(self) -> int:
        return len(self.workers) - min(len(self.slow), _MOST_SLOW_BATCHES)


class Batcher:
    """For use in one event loop. A batch is whatever is waiting when a worker comes free, so no batch waits to fill."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self._lanes: dict[Hashable, _Lane] = {}
        self._threads = ThreadPoolExecutor(_THREADS, "localfact-batch")
        self._jobs: set[Future[Any]] = set()

    @property
    def is_working(self) -> bool:
        return bool(self._jobs)

    @property
    def waiting(self) -> int:
        return sum(len(tickets) for lane in self._lanes.values() for tickets in lane.callers)

    async def submit(
        self, rows: Sequence[Row], work: Callable[[list[Row]], Iterable[_Outcome]], lane_of: Callable[[Row], Hashable]
    ) -> list[_Outcome]:
        """An outcome a row, in order. Rows of one lane must have the same `work`. Cancelling frees their places."""
        if self.waiting + len(rows) > self.capacity:
            raise QueueFull
        caller, loop = object(), asyncio.get_running_loop()
        tickets = [_Ticket(caller, row, loop.create_future()) for row in rows]
        queues: dict[Hashable, deque[_Ticket]] = defaultdict(deque)
        for ticket in tickets:
            queues[lane_of(ticket.row)].append(ticket)
        for key, queue in queues.items():
            lane = self._lanes.setdefault(key, _Lane(work))
            lane.callers.append(queue)
            self._staff(key, lane)
        try:
            return list(await asyncio.gather(*(ticket.outcome for ticket in tickets)))
        finally:
            for queue in queues.values():
                queue.clear()

    def _staff(self, key: Hashable, lane: _Lane) -> None:
        if lane.usual_workers < _WORKERS_PER_LANE:
            lane.workers.add(asyncio.create_task(self._drain(key, lane)))

    async def _drain(self, key: Hashable, lane: _Lane) -> None:
        worker = asyncio.current_task()
        assert worker
        while lane.usual_workers <= _WORKERS_PER_LANE and (batch := lane.take()):
            job = self._start(lane, batch)
            if await _outlasts(job, _SECONDS_TO_BE_SLOW):
                lane.slow.add(worker)
                self._staff(key, lane)
            was_parted = await _outlasts(job, _SECONDS_TO_PART) and lane.part(batch)
            if was_parted:  # whichever run ends first answers
                self._staff(key, lane)
            await _outlasts(job, None)
            lane.slow.discard(worker)
            if not (error := job.exception()):
                for ticket, outcome in job.result():
                    if not ticket.outcome.done():
                        ticket.outcome.set_result(outcome)
            # Only the caller whose record it was may see the failure.
            elif not (was_parted or lane.part(batch) or batch[0].outcome.done()):
                batch[0].outcome.set_exception(error)
        lane.workers.remove(worker)
        if not lane.workers:
            del self._lanes[key]

    def _start(self, lane: _Lane, batch: Sequence[_Ticket]) -> asyncio.Future[list[tuple[_Ticket, Any]]]:
        job = self._threads.submit(lambda: list(zip(batch, lane.work([one.row for one in batch]), strict=True)))
        self._jobs.add(job)
        job.add_done_callback(self._jobs.discard)
        return asyncio.wrap_future(job)


async def _outlasts(job: asyncio.Future[Any], seconds: float | None) -> bool:
    if not job.done():
        await asyncio.wait([job], timeout=seconds)
    return not job.done()
