"""Stand-ins used between the passes, and the last pass, which turns marked text into plain text."""

import html
import re
from itertools import pairwise

GAP = "[…]"

# Control characters, which XML cannot hold and so no page contains.
UNKNOWN = "\x01"  # a template that we cannot expand: a gap inside a sentence, nothing outside one
BREAK = "\x02"  # a line break, or the border between two items of a list
RESERVED = re.compile("[\x00-\x08]")

_SHIELDS = {"|": "\x03", "=": "\x04"}
_MARKUP = re.compile(r"[|=\[\]{}<>'*#:;!_]")
_EMPHASIS = re.compile(r"''+")
_STRAY = re.compile(r"\[\[|\]\]|\{\{+|\}\}+|__[A-ZА-Я]{3,30}__")
_ENTITY = re.compile(r"&#?\w{1,10};")
_INVISIBLE = re.compile("[\x00-\x08\xad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]|(?<=[\u0400-\u04ff])[\u0300\u0301]")
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")
# After a sentence's end, and with no sentence running on from it, an unknown template is a footnote or a remark.
_REMARK = re.compile(
    r"""(?<=[.!?。！？])(["”»')]?)(?:\x01++(?= [^a-z]|[\u4e00-\u9fff])|[ \x01]++\Z)|\A\x01++(?=[A-Z][a-z])"""
)
_UNKNOWNS = re.compile(r"\x01(?: ?\x01)*")
_BREAKS = re.compile(r"\x02[\x02 ]*")
_HOLLOW_STARTS = re.compile(r"(?<=[(（])[ ,;:，；、]+(?:or [ ,;]*)?")
_HOLLOW = re.compile(r" ?[(（](?:or|and)?[)）]| (?=[,;)]|\.(?: |\Z))|[,;，；] ?(?=[,;)，；）])")


def shield(text: str) -> str:
    """Keep text from being read as the separators of an enclosing template or table."""
    return text.replace("|", _SHIELDS["|"]).replace("=", _SHIELDS["="])


def literal(text: str) -> str:
    """Keep text from being read as markup of any kind."""
    return _MARKUP.sub(lambda match: f"&#{ord(match[0])};", text)


def unshield(text: str) -> str:
    return text.replace(_SHIELDS["|"], "|").replace(_SHIELDS["="], "=")


def has_words(text: str) -> bool:
    return bool(_LETTER_OR_DIGIT.search(text))


def plain(text: str, line_break: str = " ") -> str:
    """One line of finished text."""
    if "''" in text:
        # Four apostrophes are one apostrophe and bold.
        text = _EMPHASIS.sub(lambda run: "'" if len(run[0]) == 4 else "", text)
    text = " ".join(_STRAY.sub("", unshield(text)).split())
    if BREAK in text:
        text = _join([part for part in map(str.strip, _BREAKS.split(text)) if part], line_break)
    if UNKNOWN in text:
        text = _UNKNOWNS.sub(GAP, _REMARK.sub(r"\1", text))
    if "&" in text:
        text = " ".join(_ENTITY.sub(lambda entity: html.unescape(entity[0]), text).split())
    if not text.isascii():
        text = _INVISIBLE.sub("", text)
    # What was dropped, such as a pronunciation, leaves its brackets and commas behind.
    return _HOLLOW.sub("", _HOLLOW_STARTS.sub("", text)).strip()


def _join(parts: list[str], separator: str) -> str:
    joined = parts[:1]
    for before, part in pairwise(parts):
        runs_on = before.endswith((",", ";", ":", "(", " and", " of", " in", " the")) or part.startswith(
            ("(", ")", "and ", "of ", "from ")
        )
        joined += [" " if runs_on else separator, part]
    return "".join(joined)
