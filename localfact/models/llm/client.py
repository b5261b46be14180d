"""Many schema-constrained requests in flight together, each ending as a Reply or a Failure."""

import asyncio
import hashlib
import os
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any
from weakref import WeakValueDictionary

import httpx
from pydantic import ValidationError
from pydantic_core import from_json

from localfact.config import LlmSettings
from localfact.errors import ModelNotServed, SetupError, describe_invalid
from localfact.models.cache import CallCache, key_of
from localfact.models.llm.address import server_root
from localfact.models.llm.connection import Connection, in_background
from localfact.models.llm.journal import digest, outcome_key
from localfact.models.llm.ledger import Abandoned, Ledger, NotRecorded, open_ledger
from localfact.models.llm.messages import Failure, Reply, Request, Shape, Token, read_outcome, write_outcome
from localfact.models.llm.outage import Outage
from localfact.models.llm.served import LlmIdentity

API_KEY_VARIABLE = "LOCALFACT_LLM_API_KEY"

_GREETING_TIMEOUT = 10.0
_LONGEST_PAUSE = 30.0
_TOP_LOGPROBS = 20
_MOST_BYTES_A_TOKEN = 5
_BYTES_THAT_FIT_ANYWHERE = 7000  # in Ollama's 4,096 tokens, beside the instructions and the reply
_PASSING_STATUSES = {408, 429, 500, 502, 503, 504}
_OVERFLOW_SIGNS = ("maximum context length", "exceed_context_size_error", "max_model_len", "maximum model length")


class _PassingFault(Exception):
    """Worth another try."""


class _NoAnswer(_PassingFault):
    """The fault is the server's, not the model's."""


@dataclass
class _SharedCall:
    """Records that make the same request at the same time get one outcome."""

    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    outcome: str | None = None


class LlmClient:
    """Safe to share among threads. Creating one fails at once when the server is down.

    With `replayed` it stands for that LLM, answers from the open ledger alone, and opens no socket.
    """

    def __init__(
        self, settings: LlmSettings, cache: CallCache | None = None, replayed: LlmIdentity | None = None
    ) -> None:
        self._settings = settings
        self._cache = cache
        self.served = replayed or self._connect()
        self.model, self.window = self.served.model, self.served.window

    @property
    def most_bytes(self) -> int:
        """Of a request's data, to be worth sending. A server that states no window may cut a long prompt silently."""
        return self.window * _MOST_BYTES_A_TOKEN if self.window else _BYTES_THAT_FIT_ANYWHERE

    def ask(self, requests: Sequence[Request[Shape]]) -> list[Reply[Shape] | Failure]:
        """One outcome a request, in order. Never raises for a server's fault."""
        ledger, served = open_ledger.get(Ledger()), self.served.model_dump()
        calls = [digest([served, self._body(request)]) for request in requests]
        new = {call: request for call, request in zip(calls, requests, strict=True) if call not in ledger.outcomes}
        if ledger.recorded:
            ledger.outcomes |= {call: _replayed(ledger.recorded(call), request) for call, request in new.items()}
        elif new:
            asking = in_background(self._ask_all(new))
            try:
                awaited: list[Future[Any]] = [asking, ledger.stop]
                if ledger.stop in wait(awaited, return_when=FIRST_COMPLETED).done:
                    raise Abandoned
                ledger.outcomes |= zip(new, asking.result(), strict=True)
            finally:
                asking.cancel()
        return [_shaped(ledger.outcomes[call], request) for call, request in zip(calls, requests, strict=True)]

    def _connect(self) -> LlmIdentity:
        settings = self._settings
        self.url = server_root(settings.url or "", allow_remote=settings.allow_remote)
        key = os.environ.get(API_KEY_VARIABLE, "").strip()
        self._connection = Connection(self.url, {"Authorization": f"Bearer {key}"} if key else {})
        self._outage = Outage()
        self._slots = asyncio.Semaphore(settings.concurrency)
        self._in_flight: WeakValueDictionary[str, _SharedCall] = WeakValueDictionary()
        listed = self._served_model()
        # Two folders that we cannot read may end in the same name, so replies are reused by the whole path.
        self.root = str(listed.get("root"))
        return LlmIdentity.of(listed, settings.serve)

    def _served_model(self) -> dict[str, Any]:
        try:
            answer = in_background(self._connection.request("v1/models", _GREETING_TIMEOUT)).result()
            if answer.status_code in (401, 403):
                raise SetupError(f"The LLM server at {self.url} refused the key; set {API_KEY_VARIABLE}.")
            served = {str(model["id"]): dict(model) for model in answer.raise_for_status().json()["data"]}
        except (httpx.TransportError, TimeoutError):
            raise SetupError(
                f"No LLM server answers at {self.url}; start one with `localfact llm serve`, or correct --llm."
            ) from None
        except (httpx.HTTPError, ValueError, LookupError, TypeError):
            raise SetupError(
                f"{self.url} lists no models at /v1/models; wait until it has loaded, or correct --llm."
            ) from None
        wanted = self._settings.model or (next(iter(served)) if len(served) == 1 else None)
        if wanted not in served:
            raise ModelNotServed(
                f"The LLM server at {self.url} serves {', '.join(served) or 'no model'}; name one with --llm-model."
            )
        return served[wanted]

    async def _ask_all(self, requests: Mapping[str, Request[Shape]]) -> list[str]:
        own_slots = asyncio.Semaphore(self._settings.concurrency)  # so that a long record does not fill the queue

        async def ask_one(call: str, request: Request[Shape]) -> str:
            shared = self._in_flight.setdefault(call, _SharedCall())
            async with own_slots, shared.lock:
                if shared.outcome is None:
                    shared.outcome = await self._fetch(call, request)
                    del self._in_flight[call]
                return shared.outcome

        return await asyncio.gather(*(ask_one(call, request) for call, request in requests.items()))

    async def _fetch(self, call: str, request: Request[Shape]) -> str:
        key, cache = key_of(self.root, call), self._cache
        if cache and (pointer := cache.get(key)) and (kept := cache.get(pointer)):
            return kept.decode()
        outcome = await self._with_retries(request)
        outcome = outcome or await self._with_retries(replace(request, max_tokens=2 * request.max_tokens))
        text = write_outcome(outcome or Failure("The LLM's reply was cut off, also with twice the room.", True))
        if cache and isinstance(outcome, Reply):
            # Kept under its own digest, where the journal finds it too.
            cache.put({key: outcome_key(text), outcome_key(text): text.encode()})
        return text

    async def _with_retries(self, request: Request[Shape]) -> Reply[Shape] | Failure | None:
        tries, usual = 0, self._settings.retries + 1
        while True:
            async with self._slots:
                if tries >= self._outage.tries(usual):  # asked only now, as the wait for a slot may have been long
                    return Failure(
                        "The LLM server has stopped answering, and was not asked; restart it.", by_server=True
                    )
                sent, tries = time.monotonic(), tries + 1
                try:
                    return await self._send(request)
                except _PassingFault as fault:
                    if tries >= self._outage.tries(usual):
                        if by_server := isinstance(fault, _NoAnswer):
                            self._outage.failed(time.monotonic() - sent)
                        return Failure(f"The LLM server {fault} (tried {tries} times).", by_server=by_server)
            await asyncio.sleep(min(self._settings.backoff_seconds * 2 ** (tries - 1), _LONGEST_PAUSE))

    async def _send(self, request: Request[Shape]) -> Reply[Shape] | Failure | None:
        """None when the reply was cut off."""
        try:
            seconds = self._settings.timeout_seconds
            answer = await self._connection.request("v1/chat/completions", seconds, self._body(request))
        except TimeoutError:
            raise _NoAnswer(f"did not answer in {self._settings.timeout_seconds:g} s") from None
        except httpx.DecodingError:
            raise _PassingFault("gave an answer that is no chat completion") from None
        except httpx.HTTPError:
            raise _NoAnswer("refused or dropped the connection") from None
        if answer.status_code in _PASSING_STATUSES:
            raise _NoAnswer(f"answered with status {answer.status_code}")
        self._outage.answered()
        if not answer.is_success:
            if any(sign in answer.text for sign in _OVERFLOW_SIGNS):
                return Failure("The text does not fit the LLM's context window.", too_long=True)
            message = f"The LLM server refused the request with status {answer.status_code}: {answer.text[:300]}"
            return Failure(message, by_server=True)
        try:
            choice = answer.json()["choices"][0]
            if choice["finish_reason"] == "length":
                return _as_far_as_it_goes(choice["message"]["content"], request) if request.may_be_cut else None
            if choice["finish_reason"] != "stop":
                raise _PassingFault(f"ended its reply with '{choice['finish_reason']}'")
            return Reply(request.shape.model_validate_json(choice["message"]["content"] or ""), _tokens(choice))
        except ValidationError as error:
            raise _PassingFault(f"gave a reply that breaks the schema: {describe_invalid(error)}") from None
        except (ValueError, LookupError, TypeError, AttributeError):
            raise _PassingFault("gave an answer that is no chat completion") from None

    def _body(self, request: Request[Shape]) -> dict[str, Any]:
        # Hashed, because servers derive related streams from neighbouring seeds.
        seed = int.from_bytes(hashlib.sha256(f"{self._settings.seed}:{request.sample}".encode()).digest()[:3])
        return {
            "model": self.model,
            "messages": request.messages(),
            "max_tokens": request.max_tokens,
            "temperature": request.temperature,
            "seed": seed,
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": request.prompt, "schema": request.schema()},
            },
            "chat_template_kwargs": {"enable_thinking": False},
            "reasoning_effort": "none",  # Ollama ignores the line above
            **({"logprobs": True, "top_logprobs": _TOP_LOGPROBS} if request.logprobs else {}),
        }


def _replayed(outcome: str | None, request: Request[Shape]) -> str:
    if outcome:
        with suppress(ValueError, TypeError):  # an imported reply may not be of this shape
            _shaped(outcome, request)
            return outcome
    raise NotRecorded(request.prompt)


def _shaped(outcome: str, request: Request[Shape]) -> Reply[Shape] | Failure:
    kept = read_outcome(outcome)
    return kept if isinstance(kept, Failure) else Reply(request.shape.model_validate_json(kept.content), *kept[1:])


def _as_far_as_it_goes(content: str | None, request: Request[Shape]) -> Reply[Shape] | None:
    with suppress(ValueError):
        begun = from_json(content or "", allow_partial="trailing-strings")
        return Reply(request.shape.model_validate(begun), is_cut=True)
    return None


def _tokens(choice: dict[str, Any]) -> list[Token]:
    return [
        Token(
            str(step["token"]),
            {str(one["token"]): float(one["logprob"]) for one in [*step.get("top_logprobs", []), step]},
        )
        for step in (choice.get("logprobs") or {}).get("content") or []
    ]
