"""Telling a server that is down from one that stumbles, so that a long run does not wait for it on every request."""

import time

_FAILURES_OF_AN_OUTAGE = 8  # requests in a row, each after all of its tries
_REST_PER_SECOND_LOST = 10
_LONGEST_REST = 300.0


class Outage:
    """In an outage a request gets one try, or none for a while after a try that was slow to fail."""

    def __init__(self) -> None:
        self._failures = 0
        self._rest_until = 0.0

    def tries(self, usual: int) -> int:
        if self._failures < _FAILURES_OF_AN_OUTAGE:
            return usual
        return 0 if time.monotonic() < self._rest_until else 1

    def failed(self, seconds_lost: float) -> None:
        rest = min(_REST_PER_SECOND_LOST * seconds_lost, _LONGEST_REST) if seconds_lost >= 1 else 0
        self._failures += 1
        self._rest_until = time.monotonic() + rest

    def answered(self) -> None:
        self._failures = 0
