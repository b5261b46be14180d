"""The one address that the LLM client may talk to."""

import ipaddress

import httpx

from localfact.errors import SetupError


def server_root(url: str, *, allow_remote: bool) -> httpx.URL:
    """The server's root, without /v1. Judged by its spelling alone, since a name look-up already leaves the box."""
    try:
        address = httpx.URL(url if "://" in url else f"http://{url}")
    except httpx.InvalidURL:
        address = httpx.URL()
    if address.scheme not in ("http", "https") or not address.host or not 0 < (address.port or 80) < 65536:
        raise SetupError(f"'{url}' is no LLM address; write it like http://127.0.0.1:8000.")
    if address.userinfo:
        raise SetupError("The LLM address holds a password, which would be logged; set LOCALFACT_LLM_API_KEY instead.")
    if not allow_remote and not is_loopback(address.host):
        raise SetupError(
            f"The LLM address {address.host} is not this machine's loopback; "
            "to send checked text there, set `llm: {allow_remote: true}` in the profile."
        )
    return address.copy_with(path=address.path.rstrip("/").removesuffix("/v1") + "/", query=None, fragment=None)


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
