"""Joining the calls that several threads make of one model, which works faster on full batches."""

import threading
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any


@dataclass
class _Call:
    inputs: list[Any]
    outputs: list[bytes] | None = None


class Pool:
    """Whoever gets the turn computes for all who wait, so every caller's `compute` must give the same outputs."""

    def __init__(self) -> None:
        self._waiting: deque[_Call] = deque()
        self._turn = threading.Lock()

    def run(self, compute: Callable[[list[Any]], Sequence[bytes]], inputs: list[Any]) -> Sequence[bytes]:
        self._waiting.append(own := _Call(inputs))
        with self._turn:
            if own.outputs is not None:
                return own.outputs
            calls = [self._waiting.popleft() for _ in range(len(self._waiting))]
            if any(call is not own for call in calls):
                with suppress(Exception):  # each then computes its own, and only the culprit fails
                    distinct = list(dict.fromkeys(one for call in calls for one in call.inputs))
                    outputs = dict(zip(distinct, compute(distinct), strict=True))
                    for call in calls:
                        call.outputs = [outputs[one] for one in call.inputs]
            return compute(inputs) if own.outputs is None else own.outputs
