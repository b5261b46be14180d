"""Chat logs in the shapes of OpenAI, Anthropic, Gemini, LangChain and ShareGPT."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from localfact.records.cells import structure_in

_ROLES = {
    **dict.fromkeys(["user", "human"], "user"),
    **dict.fromkeys(["assistant", "gpt", "ai", "model", "bot", "chatbot"], "assistant"),
    **dict.fromkeys(["tool", "function", "observation", "ipython"], "tool"),
    **dict.fromkeys(["system", "developer"], "system"),
}
_TEXT_PARTS = (None, "text", "input_text", "output_text", "message")


class Turn(NamedTuple):
    role: str | None
    text: str


class Exchange(NamedTuple):
    prompt: str | None
    response: str | None
    tool_results: list[str]  # those between the two
    earlier_answers: int


def is_message(value: object) -> bool:
    return isinstance(value, dict) and _role(value) is not None and bool(value.keys() & {"content", "value", "parts"})


def is_chat(value: object) -> bool:
    return isinstance(value, list) and any(map(is_message, value))


def last_exchange(messages: list[Any], response: object = None) -> Exchange:
    """The assistant's last text with what led to it, or what led to a `response` that the log keeps apart."""
    turns = [turn for message in messages if isinstance(message, dict) for turn in _turns(message) if turn.text.strip()]
    answers = [number for number, turn in enumerate(turns) if turn.role == "assistant"]
    is_logged = bool(answers) and response in (None, turns[answers[-1]].text)
    end = answers.pop() if is_logged else len(turns)
    start = max((number for number, turn in enumerate(turns[:end]) if turn.role == "user"), default=None)
    return Exchange(
        None if start is None else turns[start].text,
        turns[end].text if is_logged else None,
        [turn.text for turn in turns[start or 0 : end] if turn.role == "tool"],
        len(answers),
    )


def reply_text(value: object) -> str | None:
    """The text of a message, of its parts, or of an API's whole reply."""
    if isinstance(value, list):
        texts = [reply_text(part) if isinstance(part, dict) else None for part in value]
        return "\n\n".join(filter(None, texts)) if any(text is not None for text in texts) else None
    if not isinstance(value, dict) or value.get("thought") or not (_role(value) or value.get("type") in _TEXT_PARTS):
        return None
    if isinstance(choices := value.get("choices") or value.get("candidates"), list) and choices:
        return reply_text(choices[0])
    inner = next((value[key] for key in ("message", "content", "parts", "text", "value") if value.get(key)), None)
    if isinstance(inner, list):
        inner = [{"text": part} if isinstance(part, str) else part for part in inner]
    return inner if isinstance(inner, str) else reply_text(inner)


def _role(message: dict[str, Any]) -> str | None:
    return _ROLES.get(str(message.get("role") or message.get("from") or message.get("type")).strip().lower())


def _turns(message: dict[str, Any]) -> Iterator[Turn]:
    role, content = _role(message), message.get("content")
    for part in content if isinstance(content, list) else ():
        if isinstance(part, dict) and part.get("type") == "tool_result":
            yield Turn("tool", reply_text({"content": part.get("content")}) or "")
    text = reply_text(message)
    if text is None and content is not None and (role == "tool" or isinstance(content, int | float)):
        text = json.dumps(content, ensure_ascii=False)
    yield Turn(role, text or "")


def chat_in(value: object) -> list[Any] | None:
    """The messages that a value holds, also as text or inside a logged request."""
    value = structure_in(value)
    value = value.get("messages") if isinstance(value, dict) else value
    return value if is_chat(value) else None
