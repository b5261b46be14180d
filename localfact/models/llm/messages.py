"""What goes to the LLM and what comes back. A prompt is a TOML file in prompts/; checked text goes as JSON."""

import hashlib
import json
import math
import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

from pydantic import BaseModel, TypeAdapter

Shape = TypeVar("Shape", bound=BaseModel)

# With `maxLength`, xgrammar takes seconds to compile a string, which then cannot hold a quotation mark.
_NOT_SENT = ("$defs", "title", "description", "default", "maxLength")
_PROMPTS = Path(__file__).parent / "prompts"
# The openings of chat templates' control tokens, such as <|im_end|>, <end_of_turn>, </s> and [INST].
_CONTROL_TOKEN = re.compile(r"<(?=[|｜]|/?[A-Za-z_]+\d*\|?>)|\[(?=/?[A-Z][A-Z_]{3,}\])")


@dataclass(frozen=True)
class Request(Generic[Shape]):
    prompt: str  # prompts/<prompt>.toml
    data: Mapping[str, Any]
    shape: type[Shape]
    max_tokens: int
    temperature: float = 0.0
    sample: int = 0  # distinct numbers give independent samples
    logprobs: bool = False
    may_be_cut: bool = False  # a reply that runs out of room is read as far as it goes

    def messages(self) -> list[dict[str, str]]:
        return [*_fixed_messages(self.prompt), {"role": "user", "content": _as_data(self.data)}]

    def schema(self) -> dict[str, Any]:
        schema = self.shape.model_json_schema()
        return dict(_portable(schema, schema.get("$defs", {})))


class Token(NamedTuple):
    text: str
    alternatives: Mapping[str, float]  # what else could have stood here, with log-probabilities


@dataclass(frozen=True)
class Reply(Generic[Shape]):
    value: Shape
    tokens: Sequence[Token] = ()
    is_cut: bool = False

    def label_probabilities(self, field: str, labels: Sequence[str]) -> dict[str, float] | None:
        """How likely each label was for a string field, or None when the server gave no log-probabilities."""
        text = "".join(token.text for token in self.tokens)
        opening = re.search(rf'(?<!\\)"{re.escape(field)}"\s*:\s*"', text)
        if opening is None:
            return None
        position = 0
        for token in self.tokens:
            if position + len(token.text) > opening.end():
                return _renormalise(token, text[position : opening.end()], labels)
            position += len(token.text)
        return None


@dataclass(frozen=True)
class Failure:
    message: str
    too_long: bool = False  # the request or its reply did not fit, so a smaller request may succeed
    by_server: bool = False  # so it says nothing of the model


class Answer(NamedTuple):
    """A reply as it is kept, before it is given its shape."""

    content: str
    tokens: Sequence[Token]
    is_cut: bool = False


_ANSWER, _FAILURE = TypeAdapter(Answer), TypeAdapter(Failure)


def write_outcome(outcome: Reply[Any] | Failure) -> str:
    if isinstance(outcome, Failure):
        return json.dumps({"failure": asdict(outcome)})
    return json.dumps({"content": outcome.value.model_dump_json(), "tokens": outcome.tokens, "is_cut": outcome.is_cut})


def read_outcome(text: str) -> Answer | Failure:
    """Raises ValueError or TypeError for what `write_outcome` did not write."""
    kept = json.loads(text)
    return _FAILURE.validate_python(kept["failure"]) if "failure" in kept else _ANSWER.validate_python(kept)


def _renormalise(token: Token, lead: str, labels: Sequence[str]) -> dict[str, float] | None:
    mass = dict.fromkeys(labels, 0.0)
    for text, logprob in token.alternatives.items():
        start = text[len(lead) :] if text.startswith(lead) else ""
        fitting = [label for label in labels if start and (label.startswith(start) or start.startswith(label + '"'))]
        if len(fitting) == 1:
            mass[fitting[0]] += math.exp(logprob)
    total = sum(mass.values())
    return {label: share / total for label, share in mass.items()} if total else None


def prompts_digest() -> str:
    texts = (path.read_text(encoding="utf-8") for path in sorted(_PROMPTS.glob("*.toml")))
    return hashlib.sha256("".join(texts).encode()).hexdigest()[:16]


@cache
def _fixed_messages(name: str) -> tuple[dict[str, str], ...]:
    """Instructions and worked examples. They come first, so that the server can cache them."""
    prompt = tomllib.loads((_PROMPTS / f"{name}.toml").read_text(encoding="utf-8"))
    messages = [{"role": "system", "content": prompt["instructions"].strip()}]
    for example in prompt.get("examples", []):
        messages.append({"role": "user", "content": _as_data(example["data"])})
        messages.append({"role": "assistant", "content": _compact(example["reply"])})
    return tuple(messages)


def _as_data(data: Mapping[str, Any]) -> str:
    """JSON in which no text can close its string or pose as a turn of the chat."""
    return _CONTROL_TOKEN.sub(lambda match: f"\\u{ord(match[0]):04x}", _compact(data))


def _compact(value: object) -> str:
    """As the launch grammar spells JSON. A model that has been shown spaces is forced onto unlikely tokens."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _portable(node: Any, definitions: Mapping[str, Any]) -> Any:
    """Inline references and require every field: not every server follows a richer schema."""
    if "$ref" in node:
        return _portable(definitions[node["$ref"].rpartition("/")[2]], definitions)
    flat = {key: value for key, value in node.items() if key not in _NOT_SENT}
    if "items" in flat:
        flat["items"] = _portable(flat["items"], definitions)
    if "properties" in flat:
        flat["properties"] = {name: _portable(field, definitions) for name, field in flat["properties"].items()}
        flat |= {"required": list(flat["properties"]), "additionalProperties": False}
    return flat
