"""The bodies that the OpenAPI document describes, beside `Result` and `Scores`."""

from typing import Any, Literal

from fastapi import FastAPI
from pydantic import BaseModel, ConfigDict, Field
from pydantic.json_schema import models_json_schema

from localfact import types
from localfact.types import Frozen, Metric, Verdict

_REFERENCE = "#/components/schemas/{model}"
_FAILURES = {
    "4XX": "The request was refused: 400 broken JSON, 401 no key, 403 another site, 413 too large, 415 not JSON, "
    "422 a bad field, 429 a full queue.",
    "5XX": "The server failed: 503 names a model that is missing, or the like.",
}


class Record(types.Record):
    """One response to check. Other fields are copied to the result's `input`, and never reach a checker."""

    model_config = ConfigDict(extra="allow")
    id: str | int | None = None


class ScoreOptions(Frozen):
    metrics: list[str] = Field([], description=f"The default is all: {', '.join(Metric)}. Commas may part them.")
    rescale: bool = Field(False, description="Rescale BERTScore so that unrelated text gives 0.")


class Health(Frozen):
    status: Literal["ok"]
    version: str
    signature: str
    waiting: int = Field(description="The records in the queue.")


class Failure(Frozen):
    detail: str = Field(description="One sentence that names the cause and the fix.")


class FactoolInput(BaseModel):
    prompt: str = ""
    response: str
    entry_point: str | None = Field(None, description="The function under test, for code.")


class FactoolItem(FactoolInput):
    """The input, with FacTool's keys for its category."""

    model_config = ConfigDict(extra="allow")
    category: str
    claim_level_factuality: bool | list[bool] | list[dict[str, Any]]
    response_level_factuality: bool
    verdict: Verdict


class FactCheck(Frozen):
    fact_check_id: int
    fact_check_result: list[FactoolItem]


def failures() -> dict[int | str, dict[str, Any]]:
    return {status: {"model": Failure, "description": text} for status, text in _FAILURES.items()}


def takes(model: type[BaseModel], *, or_list: bool = False) -> dict[str, Any]:
    """The routes read their own bodies, as files are read, so FastAPI has to be told what these hold."""
    one = {"$ref": _REFERENCE.format(model=model.__name__)}
    schema = {"anyOf": [one, {"type": "array", "items": one}]} if or_list else one
    return {"requestBody": {"required": True, "content": {"application/json": {"schema": schema}}}}


def complete_document(app: FastAPI, *, has_key: bool) -> None:
    document = app.openapi()
    _, taken = models_json_schema([(Record, "validation"), (FactoolInput, "validation")], ref_template=_REFERENCE)
    document["components"]["schemas"] |= taken["$defs"]
    if has_key:
        document["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
        document["security"] = [{"key": []}]
