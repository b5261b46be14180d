"""The routes under /v1."""

from collections.abc import Sequence
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Request, Response
from pydantic import BaseModel

from localfact.records import Row, parse_row
from localfact.server.bodies import read_json, without_files
from localfact.server.schemas import Record, ScoreOptions, takes
from localfact.server.service import Service
from localfact.types import Result, Scores


def own_routes(service: Service) -> APIRouter:
    router = APIRouter(prefix="/v1")

    @router.post("/check", response_model=Result | list[Result], openapi_extra=takes(Record, or_list=True))
    async def check(request: Request) -> Response:
        """A result for a record, or a list of results, in order, for a list."""
        body = await read_json(request, service.most_bytes)
        return _answer(body, await service.check(request, _rows(body, service.batcher.capacity)))

    @router.post("/score", response_model=Scores | list[Scores], openapi_extra=takes(Record, or_list=True))
    async def score(request: Request, options: Annotated[ScoreOptions, Query()]) -> Response:
        """The metrics of a record, or of each in a list."""
        body = await read_json(request, service.most_bytes)
        rows, metrics = _rows(body, service.batcher.capacity), ",".join(options.metrics) or None
        return _answer(body, await service.score(request, rows, metrics, rescale=options.rescale))

    return router


def _rows(body: object, most: int) -> list[Row]:
    """In a list a bad record gets a result with an `error`, as in a file. Alone, it is a bad request."""
    if not isinstance(body, list):
        row = without_files(parse_row(body, 1), body)
        if row.problem:
            raise HTTPException(422, row.problem)
        return [row]
    if len(body) > most:
        raise HTTPException(413, f"The list is longer than the queue; send up to {most} records, or raise --max-queue.")
    return [without_files(parse_row(given, number), given) for number, given in enumerate(body, 1)]


def _answer(body: object, lines: Sequence[BaseModel]) -> Response:
    text = ",".join(line.model_dump_json() for line in lines)
    return Response(f"[{text}]" if isinstance(body, list) else text, media_type="application/json")
