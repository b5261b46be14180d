"""Bytes as text. UTF-16 and UTF-32 are UTF-8 by now, so what is left to tell is the code page."""

import codecs
import re

from localfact.sources.documents import Problems

_LATIN = ["cp1252", "cp1250"]
_OTHER_SCRIPTS = ["cp1251", "cp1253", "cp1255", "cp1256", "gb18030", "cp932", "cp949", "cp950", "cp874"]
_HIGH_RUN = re.compile(rb"[\x80-\xff]{3,}")
_HIGH = re.compile(rb"[\x80-\xff]")
_UNDECODED = re.compile("[\udc80-\udcff]+")
_DECODED = re.compile("[^\0-\x7f\udc80-\udcff]")
_CLEARLY_BETTER = 0.04


def decode(content: bytes, problems: Problems, declared: str | None = None) -> str:
    """A declaration counts only for what is not UTF-8, because editors keep it when they convert a file."""
    try:
        return content.decode()
    except UnicodeDecodeError:
        pass
    if encoding := _usable(declared):
        return content.decode(encoding, "replace")
    text = content.decode(errors="surrogateescape")
    if len(_DECODED.findall(text)) > sum(map(len, _UNDECODED.findall(text))):
        problems.remark(None, "is UTF-8 with stray bytes, which are read as cp1252")
        return _UNDECODED.sub(lambda run: run[0].encode(errors="surrogateescape").decode("cp1252", "replace"), text)
    encoding = _guess(content)
    problems.remark(None, f"is not UTF-8, and is read as {encoding}; if that is wrong, save it as UTF-8")
    return content.decode(encoding, "replace")


def _usable(declared: str | None) -> str | None:
    try:
        name = codecs.lookup(declared or "").name
        if name.startswith("utf") or b"<".decode(name) != "<":
            return None
    except (LookupError, ValueError):
        return None
    return "cp1252" if name in ("iso8859-1", "ascii") else name  # as browsers read them


def _guess(content: bytes) -> str:
    from charset_normalizer import from_bytes

    # Given every choice, the detector takes a short Western text for Baltic or Korean.
    is_latin = 2 * sum(map(len, _HIGH_RUN.findall(content))) < len(_HIGH.findall(content))
    matches = from_bytes(content, cp_isolation=_LATIN if is_latin else _OTHER_SCRIPTS, preemptive_behaviour=False)
    best = matches.best()
    western = next((match for match in matches if "cp1252" in match.could_be_from_charset), None)
    if best is None or (
        western and max(western.chaos - best.chaos, best.coherence - western.coherence) < _CLEARLY_BETTER
    ):
        return "cp1252"
    return best.encoding
