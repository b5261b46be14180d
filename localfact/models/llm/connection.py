"""HTTP with one deadline for a whole request. httpx's own timeouts start again with every byte."""

import asyncio
from collections.abc import Mapping

import httpx

_MOST_BYTES = 64 * 2**20


class Connection:
    """Safe among threads, provided that none is running an event loop."""

    def __init__(self, root: httpx.URL, headers: Mapping[str, str]) -> None:
        self._root, self._headers = root, headers
        self._tls = httpx.create_ssl_context(trust_env=False)  # slow to make

    def request(self, path: str, seconds: float, body: object = None) -> httpx.Response:
        """A POST if there is a body. Raises TimeoutError or httpx.HTTPError."""
        return asyncio.run(asyncio.wait_for(self._exchange(path, body), seconds))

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
