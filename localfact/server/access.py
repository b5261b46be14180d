"""Who may call: a web page elsewhere must not reach the server through its user's browser."""

import hmac
import ipaddress
import re
import socket
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from fastapi import HTTPException, Request

from localfact.errors import LocalfactError
from localfact.models.llm.address import is_loopback

API_KEY_VARIABLE = "LOCALFACT_API_KEY"

_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9_.-]+))(?::\d{1,5})?")
_KEY = re.compile(r"[!-~]+")


@dataclass(frozen=True)
class Access:
    key: str | None = None
    names: frozenset[str] = frozenset()  # those that the server goes by, beside loopback's
    is_exposed: bool = False

    @classmethod
    def for_address(cls, host: str, key: str | None, other_names: Iterable[str] = ()) -> Self:
        if key and not _KEY.fullmatch(key):
            raise LocalfactError(f"{API_KEY_VARIABLE} cannot be sent in a header; use ASCII with no spaces.")
        if not key and not is_loopback(host):
            raise LocalfactError(f"Other machines could reach '{host}'; set an API key in {API_KEY_VARIABLE} first.")
        names = set()
        for given in other_names:
            if (name := _name_in(given)) is None:
                raise LocalfactError(f"--allow-host cannot read '{given}'; give a bare name, like facts.example.org.")
            names.add(name)
        if not is_loopback(host):
            names |= {host.lower(), socket.gethostname().lower()}
        return cls(key or None, frozenset(names), not is_loopback(host))

    def require_own_host(self, request: Request) -> None:
        """A foreign name that resolves to this machine would make a foreign page look like our own."""
        host = request.headers.get("host", "").lower()
        name = _name_in(host) or ""
        if not (is_loopback(name) or name in self.names or (self.is_exposed and _is_address(name))):
            raise HTTPException(403, "The Host header is not a name of this server; allow it with --allow-host.")
        origin = request.headers.get("origin", f"http://{host}").lower()
        own = [f"{scheme}://{place}" for scheme in ("http", "https") for place in (host, *self.names)]
        if origin not in own:
            raise _from_another_site()

    async def require_own_site(self, request: Request) -> None:
        """A browser sends no Origin with a link, an image or a script, but it does say where they stand."""
        if request.headers.get("sec-fetch-site", "none") not in ("none", "same-origin"):
            raise _from_another_site()

    async def require_key(self, request: Request) -> None:
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        if self.key and not (
            hmac.compare_digest(given.strip().encode(), self.key.encode()) and scheme.lower() == "bearer"
        ):
            message = "The API key is missing or wrong; send it as `Authorization: Bearer KEY`."
            raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})


def _from_another_site() -> HTTPException:
    return HTTPException(403, "The request comes from another site's page; call from a program or from this server's.")


def _name_in(host: str) -> str | None:
    found = _HOST.fullmatch(host.lower())
    return found[1] or found[2] if found else None


def _is_address(name: str) -> bool:
    """Unlike a name, an address cannot be pointed at this machine by someone else."""
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True
