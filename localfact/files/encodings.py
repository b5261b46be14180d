"""Bytes as text: UTF-8, UTF-16, UTF-32 or a Windows code page."""

import codecs
import re
from collections.abc import Callable, Iterator
from itertools import chain

from localfact.files.compression import with_head

_SAMPLE = 1 << 18
_WIDE_ENCODINGS = (
    (re.compile(rb"\xff\xfe\0\0|\0\0\xfe\xff"), "utf-32"),
    (re.compile(rb"\xff\xfe|\xfe\xff"), "utf-16"),
    (re.compile(rb"(?:[^\0]\0){2}"), "utf-16-le"),
    (re.compile(rb"(?:\0[^\0]){2}"), "utf-16-be"),
)
_LATIN = ["cp1252", "cp1250"]
_OTHER_SCRIPTS = ["cp1251", "cp1253", "cp1255", "cp1256", "gb18030", "cp932", "cp949", "cp950", "cp874"]
_HIGH_RUN = re.compile(rb"[\x80-\xff]{3,}")
_HIGH = re.compile(rb"[\x80-\xff]")
UNDECODED = re.compile("[\udc80-\udcff]+")
_DECODED = re.compile("[^\0-\x7f\udc80-\udcff]")
_CLEARLY_BETTER = 0.04
STRAYS_AS_CP1252 = "localfact-cp1252"  # an error handler, for text that was pasted together from UTF-8 and Latin-1


def _as_cp1252(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeDecodeError):
        raise error
    return bytes(error.object[error.start : error.end]).decode("cp1252", "replace"), error.end


codecs.register_error(STRAYS_AS_CP1252, _as_cp1252)


def wide_encoding(head: bytes) -> str | None:
    return next((name for pattern, name in _WIDE_ENCODINGS if pattern.match(head)), None)


def decode_stream(head: bytes, rest: Iterator[bytes], remark: Callable[[str], None]) -> Iterator[str]:
    """Bytes that do not fit the encoding are left as `UNDECODED`, to cost their own row only."""
    encoding, chunks = wide_encoding(head), chain([head], rest)
    errors = "replace" if encoding else "surrogateescape"
    if encoding is None and head.startswith(codecs.BOM_UTF8):
        encoding = "utf-8"
    for chunk in () if encoding else chunks:
        if chunk.isascii():
            yield chunk.decode()
            continue
        if UNDECODED.search(chunk.decode(errors=errors)):
            chunk, _ = with_head(chain([chunk], chunks), _SAMPLE)
        text = codecs.getincrementaldecoder("utf-8")(errors).decode(chunk)
        encoding = "utf-8" if _is_mostly_utf8(text) else _code_page(_whole_lines(chunk), remark)
        chunks = chain([chunk], chunks)
        break
    decoder = codecs.getincrementaldecoder(encoding or "utf-8")(errors)
    yield from map(decoder.decode, chunks)
    yield decoder.decode(b"", final=True)


def decode(content: bytes, remark: Callable[[str], None], declared: str | None = None) -> str:
    """A declaration counts only for what is not UTF-8, because editors keep it when they convert a file."""
    try:
        return content.decode()
    except UnicodeDecodeError:
        pass
    if encoding := code_page_named(declared):
        return content.decode(encoding, "replace")
    if _is_mostly_utf8(content.decode(errors="surrogateescape")):
        remark("is UTF-8 with stray bytes, which are read as cp1252")
        return content.decode(errors=STRAYS_AS_CP1252)
    return content.decode(_code_page(content, remark), "replace")


def _whole_lines(sample: bytes) -> bytes:
    """Half a character at the end would rule its code page out."""
    return sample if len(sample) < _SAMPLE else sample.rpartition(b"\n")[0] or sample


def _is_mostly_utf8(text: str) -> bool:
    strays = sum(map(len, UNDECODED.findall(text)))
    return not strays or len(_DECODED.findall(text)) > strays


def _code_page(content: bytes, remark: Callable[[str], None]) -> str:
    encoding = _guess(content)
    remark(f"is not UTF-8, and is read as {encoding}; if that is wrong, save it as UTF-8")
    return encoding


def code_page_named(declared: str | None) -> str | None:
    """None for Unicode, and for a name that is no document's encoding."""
    try:
        name = codecs.lookup(declared or "").name
        if name.startswith("utf") or b"<".decode(name, "surrogateescape") != "<":
            return None
    except (LookupError, ValueError):
        return None
    return "cp1252" if name in ("iso8859-1", "ascii") else name  # as browsers read them


def _guess(content: bytes) -> str:
    from charset_normalizer import from_bytes

    # With all these in one call it misreads twice as many short texts.
    is_latin = 2 * sum(map(len, _HIGH_RUN.findall(content))) < len(_HIGH.findall(content))
    matches = from_bytes(content, cp_isolation=_LATIN if is_latin else _OTHER_SCRIPTS, preemptive_behaviour=False)
    best = matches.best()
    western = next((match for match in matches if "cp1252" in match.could_be_from_charset), None)
    if best is None or (
        western and max(western.chaos - best.chaos, best.coherence - western.coherence) < _CLEARLY_BETTER
    ):
        return "cp1252"
    return best.encoding
