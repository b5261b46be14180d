"""HTTP with one deadline for a whole request. httpx's own timeouts start again with every byte."""

import asyncio
import os
import threading
from collections.abc import Coroutine, Mapping
from concurrent.futures import Future
from functools import cache
from typing import Any, TypeVar

import httpx

_Product = TypeVar("_Product")

_MOST_BYTES = 64 * 2**20


def in_background(work: Coroutine[Any, Any, _Product]) -> Future[_Product]:
    """Runs in one event loop of our own, since the caller's thread may be running another."""
    return asyncio.run_coroutine_threadsafe(work, _loop(os.getpid()))


@cache
def _loop(_process: int) -> asyncio.AbstractEventLoop:
    """A forked process needs its own."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="localfact-llm", daemon=True).start()
    return loop


class Connection:
    def __init__(self, root: httpx.URL, headers: Mapping[str, str]) -> None:
        self._root, self._headers = root, headers
        self._tls = httpx.create_ssl_context(trust_env=False)  # slow to make

    async def request(self, path: str, seconds: float, body: object = None) -> httpx.Response:
        """A POST if there is a body. Raises TimeoutError or httpx.HTTPError."""
        async with asyncio.timeout(seconds):
            return await self._exchange(path, body)

    async def _exchange(self, path: str, body: object) -> httpx.Response:
        # No `trust_env`: a proxy variable would send checked text elsewhere.
        client = httpx.AsyncClient(
            base_url=self._root, headers=self._headers, verify=self._tls, timeout=None, trust_env=False
        )
        async with client, client.stream("GET" if body is None else "POST", path, json=body) as answer:
            content = bytearray()
            async for chunk in answer.aiter_bytes():
                content += chunk
                if len(content) > _MOST_BYTES:
                    raise httpx.DecodingError("The answer has no end.")
        return httpx.Response(answer.status_code, content=bytes(content), request=answer.request)
