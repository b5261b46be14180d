"""Prompts and responses as programs log them: messages, API replies, and objects that may be written out as JSON."""

import json
import shlex
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from localfact.records.cells import is_empty, structure_in
from localfact.records.chats import Chat, chat_in, is_reply, read_chat, reply_text
from localfact.records.columns import ColumnError, Layout, field_named

_MOST_PATHS = 3


def open_logged(fields: dict[str, Any], layout: Layout) -> Chat | None:
    """Turn `response` and `prompt` into text, and fill in what a log's messages tell. Opening again changes nothing."""
    if "response" not in fields and (text := reply_text({"choices": fields.get("choices")})):
        fields["response"] = text
    if "logged_response" not in fields:
        _open_response(fields, layout)
    if "logged_prompt" not in fields:
        _open_prompt(fields, layout)
    messages = chat_in(fields.get("messages")) or chat_in(fields.get("request")) or []
    if not messages and "response" not in fields and "messages" in fields:
        raise ValueError('The row\'s `messages` is no chat; write it like [{"role": "user", "content": "..."}].')
    # An agent's reply may hold its tools' results, or the whole conversation again.
    replied = chat_in(fields.get("logged_response")) or []
    messages = replied if read_chat(replied).last.prompt else messages + replied
    if not messages:
        return None
    chat = read_chat(messages, fields.get("response"))
    if fields.get("response") is None and chat.last.response is None:
        raise ValueError("The row's `messages` hold no text of the assistant; log its answer too.")
    for name, text in (("prompt", chat.last.prompt), ("response", chat.last.response)):
        if text is not None and fields.get(name) is None:
            fields[name] = text
    _offer_context(fields, chat.tool_results)
    return chat


def maps_into(column: str, value: object) -> str:
    """The options that would take the response from a part of a column, or of a whole row. The likeliest is first."""
    ranked = sorted(_texts(value, column), key=lambda one: (field_named(one[1]) != "response", -len(one[2])))
    return " or ".join(f"--map response={shlex.quote(path)}" for path, _, _ in ranked[:_MOST_PATHS])


def _open_response(fields: dict[str, Any], layout: Layout) -> None:
    logged, column = fields.get("response"), layout.column_of("response")
    value, is_text = _decoded(fields, "response", layout), isinstance(logged, str)
    if value == logged and not isinstance(value, dict | list):
        return
    if is_text and not (layout.is_json or is_reply(value)):
        return  # a model may answer in JSON
    chat = chat_in(value)
    text = value if isinstance(value, str) else read_chat(chat).last.response if chat else reply_text(value)
    text = _member(fields, value, "response") if text is None else text
    if text is not None:
        fields |= {"response": text, "logged_response": logged}
    elif not is_text or (layout.is_json and "response" not in layout.mapped):
        fields["response"] = value
        if is_reply(value):
            raise ValueError(f"The reply in `{column}` holds no text: it calls a tool, was refused or was cut off.")
        raise ColumnError(_unknown_shape(column, value, is_text=is_text))


def _unknown_shape(column: str, value: object, *, is_text: bool) -> str:
    kind = "an object" if isinstance(value, dict) else "a list"
    maps = maps_into(column, value) or "--map response=COLUMN"
    whole = f". To check the JSON itself, use --map response={shlex.quote(column)}" if is_text else ""
    return f"The row's `{column}` is {kind} of a shape that is not known; name its text with {maps}{whole}."


def _open_prompt(fields: dict[str, Any], layout: Layout) -> None:
    logged = fields.get("prompt")
    value = _decoded(fields, "prompt", layout)
    if asked := chat_in(value):
        fields |= {"messages": fields.get("messages") or asked, "prompt": None}
    elif layout.is_json or not isinstance(logged, str):
        if isinstance(value, dict) and value.keys() == {"args", "kwargs"}:  # of a traced function
            texts = [one for one in value["args"] or () if isinstance(one, str)]
            value = {"prompt": texts[0]} if len(texts) == 1 else value["kwargs"]
        text = value if isinstance(value, str) else _member(fields, value, "prompt")
        if text is not None and text != logged:
            fields |= {"prompt": text, "logged_prompt": logged}


def _decoded(fields: dict[str, Any], name: str, layout: Layout) -> Any:
    value = structure_in(fields.get(name))
    if layout.is_json and isinstance(value, str) and value.startswith('"'):
        # An answer may be a quotation, so something else must show that the marks are JSON's.
        other = fields.get("logged_response" if name == "prompt" else "prompt")
        if "\\" in value or str(other).startswith(('"', "{", "[")):
            with suppress(ValueError):
                return json.loads(value).encode(errors="replace").decode()
    return value


def _member(fields: dict[str, Any], value: object, field: str) -> str | None:
    """The member that has one of the field's usual names, as in {"answer": ..., "contexts": [...]}."""
    if not isinstance(value, dict):
        return None
    named = [(field_named(key), item) for key, item in value.items() if not is_empty(item)]
    found = [item for name, item in named if name == field]
    # Other prose beside an answer may be a part of it, which must not go unchecked.
    has_more = field == "response" and any(" " in text for name, item in named if not name for *_, text in _texts(item))
    if len(found) != 1 or has_more:
        return None
    text = reply_text(found[0]) if isinstance(found[0], dict | list) else str(found[0])
    if text is not None:
        _offer_context(fields, next((item for name, item in named if name == "context"), None))
    return text


def _offer_context(fields: dict[str, Any], context: object) -> None:
    if is_empty(fields.get("context")) and "unmapped_context" not in fields and not is_empty(context):
        fields["context"] = context


def _texts(value: object, path: str = "", key: str = "") -> Iterator[tuple[str, str, str]]:
    """Each text with its path and its key."""
    if isinstance(value, str):
        yield path, key, value
    elif isinstance(value, dict | list):
        for step, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _texts(item, f"{path}.{step}" if path else str(step), str(step))
