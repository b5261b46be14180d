"""What every route does with a request: queue its records, and wait for as long as the caller does."""

import asyncio
from collections.abc import Awaitable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from fastapi import HTTPException, Request
from starlette.requests import ClientDisconnect

from localfact.checks.routing import category_by_fields
from localfact.engine import FactChecker
from localfact.errors import LocalfactError
from localfact.records import Row
from localfact.server.batching import Batcher
from localfact.types import Result, Scores

_Outcome = TypeVar("_Outcome")


@dataclass(frozen=True)
class Service:
    checker: FactChecker
    batcher: Batcher
    most_bytes: int

    async def check(self, request: Request, rows: Sequence[Row]) -> list[Result]:
        return await _while_connected(request, self.batcher.submit(rows, self.checker.check_many, _kind))

    async def score(self, request: Request, rows: Sequence[Row], metrics: str | None, *, rescale: bool) -> list[Scores]:
        try:
            names = tuple(self.checker.score_many([], metrics).metrics)
        except LocalfactError as error:
            raise HTTPException(422, str(error)) from None
        work = partial(self.checker.score_many, metrics=names, rescale=rescale)
        return await _while_connected(request, self.batcher.submit(rows, work, lambda _: (names, rescale)))


def _kind(row: Row) -> str | None:
    return category_by_fields(row.record) if row.record else "unreadable"


async def _while_connected(request: Request, work: Awaitable[_Outcome]) -> _Outcome:
    # Once the body is read, the only message still to come is that the caller has gone.
    working, gone = asyncio.ensure_future(work), asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait([working, gone], return_when=asyncio.FIRST_COMPLETED)
        if not working.done():
            raise ClientDisconnect
        return working.result()
    finally:
        working.cancel()
        gone.cancel()
