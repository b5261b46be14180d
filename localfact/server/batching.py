"""The queue: callers' records go to the engine in shared batches, and each outcome returns to its own caller."""

import asyncio
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from localfact.records import Row

_Outcome = TypeVar("_Outcome")

_RECORDS_PER_BATCH = 16
_WORKERS_PER_LANE = 2  # so that one slow record does not stop its lane
_THREADS = 16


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
    workers: set[asyncio.Task[None]] = field(default_factory=set)

    def take(self) -> list[_Ticket]:
        """A record from each caller in turn, so that a long list does not keep the others out."""
        batch: list[_Ticket] = []
        while self.callers and len(batch) < _RECORDS_PER_BATCH:
            if tickets := self.callers.popleft():
                batch.append(tickets.popleft())
                self.callers.append(tickets)
        return batch


class Batcher:
    """For use in one event loop. A batch is whatever is waiting when a worker comes free: nobody waits for company."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self._lanes: dict[Hashable, _Lane] = {}
        self._threads = ThreadPoolExecutor(_THREADS, "localfact-batch")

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
            if len(lane.workers) < _WORKERS_PER_LANE:
                lane.workers.add(asyncio.create_task(self._drain(key, lane)))
        try:
            return list(await asyncio.gather(*(ticket.outcome for ticket in tickets)))
        finally:
            for queue in queues.values():
                queue.clear()

    async def _drain(self, key: Hashable, lane: _Lane) -> None:
        while batch := lane.take():
            await self._settle(lane, batch)
        lane.workers -= {asyncio.current_task()}
        if not lane.workers:
            del self._lanes[key]

    async def _settle(self, lane: _Lane, batch: Sequence[_Ticket]) -> None:
        def run() -> list[tuple[_Ticket, Any]]:
            return list(zip(batch, lane.work([ticket.row for ticket in batch]), strict=True))

        try:
            settled = await asyncio.get_running_loop().run_in_executor(self._threads, run)
        except Exception as error:
            callers = dict.fromkeys(ticket.caller for ticket in batch)
            if len(callers) > 1:  # only the caller whose record it was may see the failure
                for caller in callers:
                    await self._settle(lane, [ticket for ticket in batch if ticket.caller is caller])
            elif not batch[0].outcome.cancelled():
                batch[0].outcome.set_exception(error)
        else:
            for ticket, outcome in settled:
                if not ticket.outcome.cancelled():
                    ticket.outcome.set_result(outcome)
