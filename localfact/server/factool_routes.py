"""FacTool's routes."""

import json
import secrets
from collections.abc import Awaitable, Callable

from fastapi import APIRouter, HTTPException, Request, Response

from localfact.compat.shapes import Item, to_item, to_row
from localfact.server.bodies import read_json, without_files
from localfact.server.schemas import FactCheck, FactoolInput, takes
from localfact.server.service import Service

_CATEGORIES = {"kbqa": "kbqa", "code": "code", "math": "math", "scientific_literature": "scientific"}
_KEPT_BYTES = 32 * 2**20
_LARGEST_ID = 2**53 - 1  # that JavaScript reads exactly


class _Answers:
    """The latest answers, in memory only. Their ids are random, since whoever has one can read the answer."""

    def __init__(self) -> None:
        self._bodies: dict[int, bytes] = {}
        self._size = 0

    def add(self, item: Item) -> int:
        while self._size > _KEPT_BYTES:
            self._size -= len(self._bodies.pop(next(iter(self._bodies))))
        id = 1 + secrets.randbelow(_LARGEST_ID)
        self._bodies[id] = json.dumps({"fact_check_id": id, "fact_check_result": [item]}).encode()
        self._size += len(self._bodies[id])
        return id

    def get(self, id: int) -> Response:
        if id not in self._bodies:
            raise HTTPException(404, "No fact check has this id, or it is no longer kept; post the response again.")
        return Response(self._bodies[id], media_type="application/json")


def factool_routes(service: Service) -> APIRouter:
    router, answers = APIRouter(tags=["FacTool"]), _Answers()

    def checking(category: str) -> Callable[[Request], Awaitable[Response]]:
        async def fact_check(request: Request) -> Response:
            body = await read_json(request, service.most_bytes)
            if not isinstance(body, dict):
                raise HTTPException(422, 'The body is not an object; write it like {"prompt": "", "response": ""}.')
            row = without_files(to_row({**body, "category": category}, 1), body)
            if row.problem:
                raise HTTPException(422, row.problem)
            (result,) = await service.check(request, [row])
            return answers.get(answers.add(to_item(row.fields, result)))

        return fact_check

    for name, category in _CATEGORIES.items():
        router.post(
            f"/fact_check_{name}",
            name=f"fact_check_{name}",
            response_model=FactCheck,
            openapi_extra=takes(FactoolInput),
        )(checking(category))

    @router.get("/get_fact_check/{fact_check_id}", response_model=FactCheck)
    async def get_fact_check(fact_check_id: int) -> Response:
        """An earlier answer, again."""
        return answers.get(fact_check_id)

    return router
