import asyncio
import threading

import pytest

from localfact.records import parse_row
from localfact.server import batching
from localfact.server.batching import Batcher, QueueFull


class Desk:
    """A batcher whose work notes its batches, and waits at a record called "hold" until it is let go."""

    def __init__(self, capacity=100):
        self.batcher, self.batches, self.go = Batcher(capacity), [], threading.Event()

    def work(self, rows):
        texts = [row.record.response for row in rows]
        self.batches.append(texts)
        if "hold" in texts:
            self.go.wait(60)
        if "poison" in texts:
            raise ValueError("poison")
        return [text.upper() for text in texts]

    async def send(self, *texts, lane=None):
        rows = [parse_row({"response": text}, 1) for text in texts]
        task = asyncio.create_task(self.batcher.submit(rows, self.work, lambda row: lane))
        await asyncio.sleep(0)
        return task

    async def occupy(self):
        for busy in (1, 2):
            await self.send("hold")
            while len(self.batches) < busy:
                await asyncio.sleep(0.001)


def scenario(steps, capacity=100):
    async def run():
        await desk.occupy()
        try:
            await asyncio.wait_for(steps(desk), 60)
        finally:
            desk.go.set()

    desk = Desk(capacity)
    asyncio.run(run())


def test_callers_share_a_batch_and_a_long_list_does_not_keep_others_out():
    async def steps(desk):
        many = [f"a{number}" for number in range(50)]
        calls = [await desk.send(*many), await desk.send("b"), await desk.send("c")]
        desk.go.set()
        assert await asyncio.gather(*calls) == [[text.upper() for text in many], ["B"], ["C"]]
        assert ["a0", "b", "c", *many[1:14]] in desk.batches

    scenario(steps)


def test_a_busy_lane_does_not_hold_up_another():
    async def steps(desk):
        assert await (await desk.send("sum", lane="math")) == ["SUM"]

    scenario(steps)


def test_a_failure_reaches_only_its_own_caller():
    async def steps(desk):
        calls = [await desk.send("a"), await desk.send("x", "poison"), await desk.send("b")]
        desk.go.set()
        first, failed, last = await asyncio.gather(*calls, return_exceptions=True)
        assert (first, type(failed), last) == (["A"], ValueError, ["B"])

    scenario(steps)


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(batching, "_SECONDS_TO_BE_SLOW", 0.05)
    monkeypatch.setattr(batching, "_SECONDS_TO_PART", 0.05)


def test_stuck_records_hold_up_neither_their_lane_nor_the_callers_in_their_batch(impatient):
    async def steps(desk):
        first, stuck, last = [await desk.send(text) for text in ("a", "hold", "b")]
        assert await asyncio.gather(first, last, await desk.send("c")) == [["A"], ["B"], ["C"]]
        assert not stuck.done()
        desk.go.set()
        assert await stuck == ["HOLD"]
        while desk.batcher.is_working:
            await asyncio.sleep(0.01)
        assert await (await desk.send("d")) == ["D"]

    scenario(steps)


def test_slow_batches_are_bounded_and_leave_other_lanes_free(impatient):
    async def steps(desk):
        held = await desk.send(*["hold"] * 200)
        while len(desk.batches) < 10:
            await asyncio.sleep(0.01)
        await asyncio.sleep(0.3)
        assert (len(desk.batches), await (await desk.send("sum", lane="math"))) == (10, ["SUM"])
        desk.go.set()
        assert await held == ["HOLD"] * 200

    scenario(steps, capacity=300)


def test_a_full_queue_refuses_and_a_caller_that_leaves_frees_its_places():
    async def steps(desk):
        leaving, staying = await desk.send("x", "y"), await desk.send("a")
        with pytest.raises(QueueFull):
            await (await desk.send("b"))
        leaving.cancel()
        await asyncio.wait([leaving])
        late = await desk.send("b", "c")
        desk.go.set()
        assert await asyncio.gather(staying, late) == [["A"], ["B", "C"]]
        assert desk.batches[2:] == [["a", "b", "c"]]

    scenario(steps, capacity=3)
