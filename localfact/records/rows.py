"""One row of input, checked and split into what a checker may see and what is only copied to the result."""

import json
import re
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from localfact.errors import describe_invalid
from localfact.records.cells import DEEPEST, as_json, structure_in
from localfact.records.chats import chat_in, is_chat, last_exchange, reply_text
from localfact.records.columns import ColumnError, Columns, listing
from localfact.types import Category, Note, Record

_FURTHER_RESPONSE = re.compile(r"response[ _]?([2-9]|[1-9]\d{1,3})")
_LONE_CR = re.compile(r"\r(?!\r?\n)")
_USUAL_NAMES = Columns()


@dataclass(frozen=True)
class Row:
    """Either `record` or `problem` is set. `fields` has the record's under their own names, and all the others."""

    id: str
    line: int | None
    fields: dict[str, Any]
    record: Record | None = None
    problem: str | None = None
    notes: tuple[Note, ...] = ()
    is_unrecognised: bool = False  # nothing shows that it is a record at all


def parse_row(
    value: object, number: int, line: int | None = None, columns: Columns = _USUAL_NAMES, *, in_cells: bool = False
) -> Row:
    """Never raises: a row that cannot be checked carries its problem."""
    try:
        fields = as_json(value)
    except RecursionError:
        return Row(str(number), line, {}, problem=f"The row nests deeper than {DEEPEST} levels; flatten it.")
    fields = {"messages": fields} if is_chat(fields) else fields
    if not isinstance(fields, dict):
        problem = 'The row is not a JSON object; write it like {"response": "..."}.'
        return Row(str(number), line, {"raw": fields}, problem=problem, is_unrecognised=True)
    try:
        names = list(fields)
        fields = columns.rename(fields)
        _open_cells(fields, in_cells=in_cells, is_context_text=not in_cells and "context" in names)
        notes = _from_chat(fields)
        if "response" not in fields:
            raise ColumnError(
                f"There is no `response` among {listing(names)}; rename one, or name it with --map response=COLUMN."
            )
        return Row(_name(fields, number), line, fields, _record(fields), notes=notes)
    except ValidationError as error:
        return Row(_name(fields, number), line, fields, problem=f"Mend the row's fields: {describe_invalid(error)}.")
    except ValueError as error:
        is_unrecognised = isinstance(error, ColumnError)
        return Row(_name(fields, number), line, fields, problem=str(error), is_unrecognised=is_unrecognised)


def _name(fields: dict[str, Any], number: int) -> str:
    given = number if fields.get("id") in (None, "") else fields["id"]
    return str(int(given) if isinstance(given, float) and given.is_integer() else given)


def _open_cells(fields: dict[str, Any], *, in_cells: bool, is_context_text: bool) -> None:
    """Turn what was written out as text, or spread over columns, back into lists and objects."""
    for name in fields.keys() & {"claims", "samples", "messages", "gold"}:
        fields[name] = structure_in(fields[name])
    if "context" in fields and not is_context_text:
        context = structure_in(fields["context"])
        if not isinstance(context, list) or all(isinstance(one, str | dict | list) for one in context):
            fields["context"] = context
    if labels := {name: fields.pop(name) for name in list(fields) if name.startswith("gold.")}:
        gold = {name.removeprefix("gold."): structure_in(value) for name, value in labels.items() if value is not None}
        if isinstance(whole := fields.get("gold") or {}, dict):
            fields["gold"] = {**whole, **gold} or None
    if not in_cells:
        return
    if isinstance(claims := fields.get("claims"), str) and not claims.lstrip().startswith("["):
        fields["claims"] = [claim.strip() for claim in claims.splitlines() if claim.strip()]
    if isinstance(samples := fields.get("samples"), str) and not samples.lstrip().startswith("["):
        fields["samples"] = [samples]
    if fields.get("response", "") is None and not fields.get("messages"):
        fields["response"] = ""


def _from_chat(fields: dict[str, Any]) -> tuple[Note, ...]:
    """Fill in the response, prompt and context from a log's messages and replies."""
    logged: Any = fields.get("response")
    if "response" not in fields and (text := reply_text({"choices": fields.get("choices")})):
        fields["response"] = text
    elif text := last_exchange(logged).response if is_chat(logged) else reply_text(logged):
        fields |= {"response": text, "logged_response": logged}
    messages = chat_in(fields.get("messages")) or chat_in(fields.get("request"))
    if not isinstance(prompt := fields.get("prompt"), str) and (asked := chat_in(prompt)):
        messages = fields["messages"] = messages or asked
        fields["prompt"] = None
    if not messages:
        if "response" not in fields and "messages" in fields:
            raise ValueError('The row\'s `messages` is no chat; write it like [{"role": "user", "content": "..."}].')
        return ()
    exchange = last_exchange(messages, fields.get("response"))
    if fields.get("response") is None and exchange.response is None:
        raise ValueError("The row's `messages` hold no text of the assistant; log its answer too.")
    for name, text in (("prompt", exchange.prompt), ("response", exchange.response)):
        if text is not None and fields.get(name) is None:
            fields[name] = text
    if exchange.tool_results:
        fields.setdefault("context", exchange.tool_results)
    message = f"Only the assistant's last turn is checked; it has {exchange.earlier_answers} before that."
    return (Note(code="earlier_turns", message=message),) if exchange.earlier_answers else ()


def _record(fields: dict[str, Any]) -> Record:
    for name in fields.keys() & {"response", "prompt", "reference", "model"}:
        fields[name] = _as_text(fields[name])
    known = {name: fields[name] for name in Record.model_fields if fields.get(name) is not None}
    if "response" not in known:
        raise ValueError("The row has no `response`; put the text to check there.")
    for name in known.keys() & {"prompt", "model"}:
        if not isinstance(known[name], str):
            known[name] = fields[name] = json.dumps(known[name], ensure_ascii=False)
    known["samples"] = _samples(known.get("samples", []), fields)
    if category := str(known.pop("category", "")).strip().lower():
        if category not in list(Category):
            raise ValueError(
                f"The category '{category}' is unknown; use one of {', '.join(Category)}, "
                "or pass the column over with `--map category=`."
            )
        known["category"] = category
    record = Record.model_validate({name: _with_line_feeds(value) for name, value in known.items()})
    if record.category is Category.GROUNDED and record.context is None:
        raise ValueError("A `grounded` row needs a `context`; add the text that the response must be faithful to.")
    if any(not claim.strip() for claim in record.claims or ()):
        raise ValueError("One of the row's `claims` is empty; remove it.")
    return record


def _with_line_feeds(value: object) -> object:
    """The checks know a line by its LF. One character takes the place of another, so offsets hold."""
    if isinstance(value, list):
        return list(map(_with_line_feeds, value))
    return _LONE_CR.sub("\n", value) if isinstance(value, str) else value


def _samples(listed: object, fields: dict[str, Any]) -> object:
    """Those in `samples`, then those in the columns `response2`, `response3` and so on."""
    if not isinstance(listed, list):
        raise ValueError('The row\'s `samples` is not a list; write it like ["one answer", "another"].')
    numbered = {
        int(found[1]): value
        for key, value in fields.items()
        if (found := _FURTHER_RESPONSE.fullmatch(key.strip().lower()))
    }
    further = [numbered[number] for number in sorted(numbered) if numbered[number] not in (None, "")]
    return ["" if sample is None else _as_text(sample) for sample in listed + further] or None


def _as_text(value: object) -> object:
    return json.dumps(value) if isinstance(value, int | float) else value
