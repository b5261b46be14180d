"""The LLM calls of the record that a thread is working on."""

from collections.abc import Callable
from concurrent.futures import Future
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Self


# Neither is an Exception, which a check would turn into a claim.
class NotRecorded(BaseException):
    """A replay lacks a call of this prompt."""


class Abandoned(BaseException):
    """Nobody waits for the record any more."""


@dataclass
class Ledger:
    """Inside its `with`, a request has one outcome, however often it is made."""

    recorded: Callable[[str], str | None] | None = None  # in a replay, it stands for the server
    stop: Future[None] = field(default_factory=Future)
    outcomes: dict[str, str] = field(default_factory=dict)

    def __enter__(self) -> Self:
        self._token = open_ledger.set(self)
        return self

    def __exit__(self, *_: object) -> None:
        open_ledger.reset(self._token)


open_ledger: ContextVar[Ledger] = ContextVar("open_ledger")
