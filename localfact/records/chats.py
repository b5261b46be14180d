"""Chat and agent logs in the shapes of OpenAI, Anthropic, Bedrock, Gemini, LangChain, Vercel's SDK and ShareGPT."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from localfact.records.cells import is_empty, structure_in

_ROLES = {
    **dict.fromkeys(["user", "human"], "user"),
    **dict.fromkeys(["assistant", "gpt", "ai", "model", "bot", "chatbot"], "assistant"),
    **dict.fromkeys(["tool", "function", "observation", "ipython"], "tool"),
    **dict.fromkeys(["system", "developer"], "system"),
}
_TEXT_PARTS = (None, "text", "input_text", "output_text", "message")
_TEXT_KEYS = ("message", "content", "parts", "text", "value")
_CHAT_KEYS = ("messages", "contents", "input", "output")  # of a logged request or reply
_WRAPPERS = ("data", "kwargs")  # around a message that LangChain saved
# A part of a message is a tool's result if it has such a key, if its type ends so, or if it names its call.
_RESULT_KEYS = ("toolResult", "functionResponse", "function_response", "toolInvocation")
_RESULT_TYPES = ("tool_result", "tool-result", "_call_output", "tool_call_response", "file_search_call")
_RESULT_CONTENT = ("content", "output", "result", "results", "response")
_DOCUMENT_TYPES = ("document", "search_result")  # what was retrieved for a question, and is sent along with it
_PAYLOADS = ("text", "json", "value")  # of a result's part
_UNREAD_PARTS = ("image", "image_url", "input_image", "video", "web_search_result")  # the last is encrypted


class Exchange(NamedTuple):
    prompt: str | None  # the user's last text before it
    response: str | None
    retrieved: int  # how many of the tools' results had come by then


class Chat(NamedTuple):
    earlier: list[Exchange]
    last: Exchange
    tool_results: list[Any]
    unknown_role: str | None  # of a message that was passed over for it


def is_message(value: object) -> bool:
    if not isinstance(value, dict):
        return False
    message = _unwrapped(value)
    return _role(message) is not None and bool(message.keys() & {"content", "value", "parts"})


def is_chat(value: object) -> bool:
    return isinstance(value, list) and any(map(is_message, value))


def is_reply(value: object) -> bool:
    """Whether it is plainly a message or an API's reply, and no JSON that a model wrote as its answer."""
    if isinstance(value, dict) and isinstance(choices := value.get("choices") or value.get("candidates"), list):
        return any(isinstance(one, dict) and ("finish_reason" in one or _holds_a_message(one)) for one in choices)
    return _holds_a_message(value) or chat_in(value) is not None


def chat_in(value: object) -> list[Any] | None:
    """The messages that a value holds, also as text or inside a logged request or reply."""
    value = structure_in(value)
    lists = (value.get(key) for key in _CHAT_KEYS) if isinstance(value, dict) else [value]
    return next(filter(is_chat, lists), None)


def read_chat(messages: list[Any], response: object = None) -> Chat:
    """A `response` that the log keeps apart from the messages comes after them."""
    exchanges, results, prompt = list[Exchange](), list[Any](), None
    for role, said in (part for message in messages if isinstance(message, dict) for part in _parts(message)):
        if is_empty(said):
            continue
        if role == "tool":
            results.append(said)
        elif role == "user":
            prompt = said
        elif role == "assistant":
            exchanges.append(Exchange(prompt, said, len(results)))
    if not exchanges or (response is not None and str(response).strip() != str(exchanges[-1].response).strip()):
        exchanges.append(Exchange(prompt, None, len(results)))
    *earlier, last = exchanges
    roles = (one.get("role") or one.get("from") for one in messages if isinstance(one, dict) and not _role(one))
    return Chat(earlier, last, results[: last.retrieved], next(map(str, filter(None, roles)), None))


def reply_text(value: object) -> str | None:
    """The text of a message, of its parts, or of an API's whole reply."""
    if isinstance(value, list):
        return _joined([part for part in value if isinstance(part, dict)])
    if not isinstance(value, dict):
        return None
    value = _unwrapped(value)
    if value.get("thought") or not (_role(value) or value.get("type") in _TEXT_PARTS):
        return None
    if isinstance(choices := value.get("choices") or value.get("candidates"), list) and choices:
        return reply_text(choices[0])
    inner = next((value[key] for key in _TEXT_KEYS if value.get(key)), None)
    if inner is None and _holds_a_message(value.get("output")):
        inner = value["output"]
    if isinstance(inner, list):
        inner = [{"text": part} if isinstance(part, str) else part for part in inner]
    return inner if isinstance(inner, str) else reply_text(inner)


def _joined(parts: list[dict[str, Any]]) -> str | None:
    """Parts are paragraphs, but a reply that cites its sources is cut at each citation, even within a sentence."""
    pieces, before = list[str](), dict[str, Any]()
    for part in parts:
        if (text := reply_text(part)) is not None:
            runs_on = "text" in before and (before.get("citations") or part.get("citations"))
            pieces += ["\n\n" if any(pieces) and text and not runs_on else "", text]
        before = part
    return "".join(pieces) if pieces else None


def _holds_a_message(value: object) -> bool:
    inner = (value.get(key) for key in ("message", "content", "output")) if isinstance(value, dict) else ()
    return is_message(value) or any(map(_holds_a_message, inner))


def _role(message: dict[str, Any]) -> str | None:
    return _ROLES.get(str(message.get("role") or message.get("from") or message.get("type")).strip().lower())


def _unwrapped(message: dict[str, Any]) -> dict[str, Any]:
    for key in _WRAPPERS:
        if isinstance(inner := message.get(key), dict) and "content" in inner and "content" not in message:
            return {"type": message.get("type"), **inner}
    return message


def _parts(message: dict[str, Any]) -> Iterator[tuple[str | None, Any]]:
    """Who said what. Tools' results may stand in anyone's message."""
    message = _unwrapped(message)
    role, content = _role(message), next((message[key] for key in _TEXT_KEYS if key in message), None)
    parts = [message, *(content if isinstance(content, list) else ())]
    results = [part for part in map(_as_result, parts) if part is not None]
    for result in results:
        yield from (("tool", one) for one in _payloads(next(filter(None, map(result.get, _RESULT_CONTENT)), None)))
    if isinstance(passages := message.get("retrieval_context"), list):  # DeepEval's
        yield from (("tool", passage) for passage in passages)
    if role != "tool":
        yield role, json.dumps(content) if isinstance(content, int | float) else reply_text(message)
    elif not results:
        yield from ((role, one) for one in _payloads(content))


def _as_result(part: object) -> dict[str, Any] | None:
    if not isinstance(part, dict):
        return None
    if _is_document(part):
        return {"content": [part]}
    result = next((part[key] for key in _RESULT_KEYS if isinstance(part.get(key), dict)), None)
    is_result = str(part.get("type")).endswith(_RESULT_TYPES) or part.keys() >= {"toolCallId", "output"}
    return result or (part if is_result else None)


def _is_document(part: object) -> bool:
    return isinstance(part, dict) and part.get("type") in _DOCUMENT_TYPES and "source" in part


def _payloads(content: Any) -> Iterator[Any]:
    """A result's texts and JSON, without the parts that wrap them."""
    for part in content if isinstance(content, list) else [content]:
        keys = part.keys() - {"type", "cache_control", "annotations", "citations"} if isinstance(part, dict) else set()
        if len(keys) == 1 and (key := keys.pop()) in _PAYLOADS:
            yield part[key]
        elif _is_document(part) and isinstance(source := part["source"], dict):
            yield from _payloads(source.get("data") if source.get("type") == "text" else source.get("content"))
        elif isinstance(part, int | float):
            yield json.dumps(part)
        elif not (isinstance(part, dict) and (part.get("type") or next(iter(part), None)) in _UNREAD_PARTS):
            yield part
