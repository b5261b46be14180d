"""TeX as it appears in titles and names, turned into plain Unicode."""

import html
import re
import unicodedata
from functools import cache

_MARKS = {
    "`": "\u0300", "'": "\u0301", "^": "\u0302", "~": "\u0303", "=": "\u0304", "u": "\u0306", ".": "\u0307",
    '"': "\u0308", "r": "\u030a", "H": "\u030b", "v": "\u030c", "d": "\u0323", "c": "\u0327", "k": "\u0328",
    "b": "\u0331",
}  # fmt: skip
_ACCENT = re.compile(
    r"""\\([`'^~=."]|[urHvdckb](?![A-Za-z]))\s*(?:\{\s*(\\[ij]|[^\W\d_])\s*\}|(\\[ij](?![A-Za-z]) ?|[^\W\d_]))"""
)
_COMMAND = re.compile(r"\\(?:([A-Za-z]+)(\s*)(?=(\{[^}])?)|(.))", re.DOTALL)
_ENTITY = re.compile(r"\\?&(?:\w{2,8}|#\d{2,5}|#x\w{2,4});")
# Escaped braces and dollars pass as noncharacters while the plain ones are dropped.
_SIGNS = {
    "{": "\ufdd0",
    "}": "\ufdd1",
    "$": "\ufdd2",
    **{sign: sign for sign in "&%#_"},
    **dict.fromkeys("\\,;: \n", " "),
}
_ASCII_SPACES = "\t\r\v\f\x1c\x1d\x1e\x1f"
_SWITCHES = frozenset(
    {"em", "it", "bf", "rm", "sf", "tt", "sc", "sl", "cal", "left", "right", "small", "large", "relax", "protect"}
    | {"itshape", "bfseries", "scshape", "boldmath", "displaystyle", "xspace", "newblock"}
)


def untex(text: str) -> str:
    """Resolve accents and symbols, drop braces and formatting, and put it on one line."""
    if "&" in text and ";" in text:  # exports from the web leave `&apos;` in TeX
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0].lstrip("\\")), text)
    has_commands = "\\" in text
    if has_commands:
        text = _COMMAND.sub(_command, _ACCENT.sub(_accented, text))
    text = text.replace("{", "").replace("}", "").replace("$", "").replace("~", " ").replace("\n", " ").strip()
    if has_commands and not text.isascii():
        text = text.replace("\ufdd0", "{").replace("\ufdd1", "}").replace("\ufdd2", "$")
    # `isprintable` looks each character up, and a search for one character is many times quicker.
    is_even = not any(map(text.__contains__, _ASCII_SPACES)) if text.isascii() else text.isprintable()
    return text if is_even and "  " not in text else " ".join(text.split())


def _accented(match: re.Match[str]) -> str:
    letter = (match[2] or match[3]).strip("\\ ")
    return unicodedata.normalize("NFC", letter + _MARKS[match[1]])


def _command(match: re.Match[str]) -> str:
    name, space, argument, sign = match.groups()
    if name:
        symbol = _symbol(name)
        if name in _SWITCHES or (argument and symbol == name):
            return ""
        # The space after a letter's command, as in `Gro\ss e`, only ends the command.
        return symbol if len(name) <= 2 and len(symbol) == 1 and symbol < "\u0250" else symbol + space
    return _SIGNS.get(sign, "")


def _symbol(name: str) -> str:
    """A command that is no symbol, such as a logo, keeps its name."""
    return _symbols().get(name, name)


@cache
def _symbols() -> dict[str, str]:
    """pylatexenc's table without its parser, which is too slow for millions of titles."""
    from pylatexenc.latex2text import get_default_latex_context_db

    specs = reversed(list(get_default_latex_context_db().iter_macro_specs()))
    return {
        spec.macroname: spec.simplify_repl
        for spec in specs
        if isinstance(spec.simplify_repl, str) and len(spec.simplify_repl) == 1
    }
