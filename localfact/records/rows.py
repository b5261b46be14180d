"""One row of input, checked and split into what a checker may see and what is only copied to the result."""

import json
import re
import shlex
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from localfact.errors import describe_invalid
from localfact.records.cells import DEEPEST, as_json, is_empty, structure_in
from localfact.records.chats import Chat, is_chat
from localfact.records.columns import ColumnError, Columns, Layout, field_named, listing
from localfact.records.logged import maps_into, open_logged
from localfact.records.reading import Place
from localfact.types import Category, Note, Record

_FURTHER_RESPONSE = re.compile(r"response[ _]?([2-9]|[1-9]\d{1,3})")
_LONE_CR = re.compile(r"\r(?!\r?\n)")
_USUAL_NAMES = Columns()
# Some tools keep the retrieved text under these names, and others keep something else there.
_MAY_BE_CONTEXT = re.compile(
    r"references?|(?:retrieved.?)?(?:docs|documents|passages|chunks|sources|evidence)", re.IGNORECASE
)
_FOR_EVERY_TURN = (Category.KBQA, Category.MATH, Category.SCIENTIFIC)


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
    ambiguity: str | None = None  # a column that may have been misread, and the --map that settles it
    earlier: tuple[Record, ...] = ()  # the assistant's turns before `response`
    places: tuple[Place, ...] = ()
    unread: tuple[tuple[str, str], ...] = ()  # the parts of its file that could not be read, and why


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
        given, layout = fields, columns.read(fields)
        fields = layout.fields
        if layout.failure:
            raise ValueError(f"The request got no reply ({layout.failure}), so there is nothing to check.")
        _open_cells(
            fields, in_cells=in_cells, is_context_text=not in_cells and layout.column_of("context") == "context"
        )
        if layout.export.separator:
            _split_context(fields, layout.export.separator)
        chat = open_logged(fields, layout)
        if "response" not in fields:
            raise ColumnError(_no_response(given))
        record = _record(fields)
        earlier = _earlier_turns(chat, record, fields) if chat else ()
        message = f"Only the assistant's last turn is looked at; it has {len(earlier)} before that."
        notes = (Note(code="earlier_turns", message=message),) if earlier else ()
        ambiguity = _unknown_role(chat) or _ambiguity(given, layout, record)
        return Row(_name(fields, number), line, fields, record, notes=notes, ambiguity=ambiguity, earlier=earlier)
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


def _split_context(fields: dict[str, Any], separator: str) -> None:
    """The bars of a Markdown table part no passages."""
    if isinstance(context := fields.get("context"), str) and not re.search(r"\|\s?:?--|--:?\s?\|", context):
        passages = context.split(separator)
        fields["context"] = passages if len(passages) > 1 else context


def _no_response(given: dict[str, Any]) -> str:
    nested = {name: inner for name, value in given.items() if isinstance(inner := structure_in(value), dict | list)}
    likely = maps_into("", nested)
    return (
        f"There is no `response` among {listing(given)}; rename one, or name it with --map response=COLUMN"
        f"{f', such as {likely}' if likely else ''}."
    )


def _unknown_role(chat: Chat | None) -> str | None:
    if chat is None or chat.unknown_role is None:
        return None
    return (
        f"Messages with the role {listing([chat.unknown_role])} are not read. "
        "If they are answers or retrieved text, rename it to `assistant` or `tool`."
    )


def _ambiguity(given: dict[str, Any], layout: Layout, record: Record) -> str | None:
    if "response" not in layout.mapped and record.category is None and "logged_response" not in layout.fields:
        column = layout.column_of("response")
        if isinstance(value := structure_in(record.response), dict) and (maps := maps_into(column, value)):
            return f"`{column}` holds JSON, which is checked as it is written. To check a part of it, add {maps}."
    if layout.mapped & {"context", "reference"}:
        return None
    if record.context is None:
        names = [name for name in given if _MAY_BE_CONTEXT.fullmatch(name.strip())]
    else:
        taken = given.get(layout.column_of("context"))
        names = [name for name in given if field_named(name) == "context" and given[name] != taken]
    name = next((name for name in names if not is_empty(given[name])), None)
    return name and (
        f"The responses are not checked against `{name}`. "
        f"If it holds the text that they were written from, add --map context={shlex.quote(name)}."
    )


def _earlier_turns(chat: Chat, record: Record, fields: dict[str, Any]) -> tuple[Record, ...]:
    """A record's own context stands in for a turn that no tool had answered yet."""
    is_from_tools = fields.get("context") == chat.tool_results
    results = [] if "unmapped_context" in fields else chat.tool_results
    if not is_from_tools and results and any(turn.retrieved for turn in chat.earlier):
        fields["tool_results"] = results
    results = list(map(_with_line_feeds, results))
    return tuple(
        Record.model_construct(
            response=str(_with_line_feeds(turn.response)),
            prompt=str(_with_line_feeds(turn.prompt or "")),
            model=record.model,
            category=record.category if record.category in _FOR_EVERY_TURN else None,
            context=results[: turn.retrieved] or (None if is_from_tools else record.context),
        )
        for turn in chat.earlier
    )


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


def _with_line_feeds(value: object) -> Any:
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
