"""Finishing a line of text, whatever format it came from."""

import html
import re
import unicodedata
from datetime import date
from itertools import pairwise

GAP = "[…]"  # stands where the source has a value that cannot be read

# Patterns that run over every line start with a set of characters, which `re` scans for many times more quickly.
INVISIBLE = re.compile(
    "[\x00-\x08\xad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff\u0300\u0301]"
    "(?:(?<![\u0300\u0301])|(?<=[\u0400-\u04ff].))"  # a stress mark only after a Cyrillic letter
)
LINE_END = re.compile(r"(?<!\r)\r*+\n|\r")  # a file that was converted twice has CR CR LF
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")
_CONTROL = re.compile(r"\x1b\[[0-9;]*m|[\0-\x08\x0e-\x1b\x7f]")
_DAY = re.compile(r"\s*(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?!\d)")
SURROGATE = re.compile("[\ud800-\udfff]")
_ENTITY = re.compile(r"&#?\w{1,10};")
_STRAY_AFTER_BRACKET = re.compile(r"[(（][ ,;:，；、]+(?:or [ ,;]*)?")
_STRAY = re.compile(r" ?[(（](?:or|and)?[)）]| (?=[,;)]|\.(?: |\Z))|[,;，；] ?(?=[,;)，；）])")
_MAY_BE_STRAY = re.compile(r"[,;).，；）](?:(?<=[ ,;，；(（].)|(?<=[(（]or.)|(?<=[(（]and.))")
_RAISED = str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")
_EXPONENT = re.compile(r"[+\-−]?\d+[+\-−]?|[+\-−]|[,–]?\d+(?:[,–-] ?\d+)*[,–]?")  # or a list of references
_SIMPLE_FORMULA = re.compile(r"[\w\s+\-*/=().,^<>]{1,60}")


def tidy(text: str) -> str:
    """One line with single spaces, that can be stored as UTF-8 and has nothing invisible inside its words."""
    if not text.isascii():
        text = INVISIBLE.sub("", unicodedata.normalize("NFC", SURROGATE.sub("\ufffd", text)))
    return single_spaced(text if text.isprintable() else _CONTROL.sub("", text))


def storable(text: str) -> str:
    """JSON can spell half a surrogate pair, which UTF-8 cannot."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def single_spaced(text: str) -> str:
    return text.strip() if text.isprintable() and "  " not in text else " ".join(text.split())


def unescape(text: str) -> str:
    """Unlike `html.unescape`, it wants the semicolon, and so leaves "?a=1&copy=2" alone."""
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text


def has_words(text: str) -> bool:
    return bool(_LETTER_OR_DIGIT.search(text))


def without_stray_punctuation(text: str) -> str:
    """What was dropped, such as a pronunciation, leaves its brackets and commas behind."""
    if "(" in text or "（" in text:
        text = _STRAY_AFTER_BRACKET.sub(lambda start: start[0][0], text)
    return (_STRAY.sub("", text) if _MAY_BE_STRAY.search(text) else text).strip()


def formula(tex: str) -> str:
    return " ".join(tex.split()) if _SIMPLE_FORMULA.fullmatch(tex) else GAP


def raised(text: str, after: str) -> str:
    """A superscript. After a digit it gets a caret, as 10⁵ could be folded to 105."""
    text = text.replace("&minus;", "−")
    if text in ("st", "nd", "rd", "th", "e", "er"):
        return text
    if after.isdecimal():
        return f"^{text}"
    return text.translate(_RAISED) if _EXPONENT.fullmatch(text) else text


def join_parts(parts: list[str], separator: str) -> str:
    """The lines of a cell or a field as one line."""
    joined = parts[:1]
    for before, part in pairwise(parts):
        runs_on = before.endswith((",", ";", ":", "(", " and", " of", " in", " the")) or part.startswith(
            ("(", ")", "and ", "of ", "from ")
        )
        joined += [" " if runs_on else separator, part]
    return "".join(joined)


def iso_day(value: object) -> str | None:
    written = _DAY.match(str(value))
    try:
        return date(*map(int, written.groups())).isoformat() if written else None
    except ValueError:
        return None
