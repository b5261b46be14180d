"""Stand-ins used between the passes, and the last pass, which turns marked text into plain text."""

import re
import unicodedata

from localfact.sources.lines import GAP, INVISIBLE, join_parts, single_spaced, unescape, without_stray_punctuation

# Control characters, which XML cannot hold and so no page contains.
UNKNOWN = "\x01"  # a template that we cannot expand: a gap inside a sentence, nothing outside one
BREAK = "\x02"  # a line break, or the border between two items of a list
RESERVED = "".join(map(chr, range(9)))

_BAR, _EQUALS = "\x03", "\x04"
_MARKUP = re.compile(r"[|=\[\]{}<>'*#:;!_]")
_EMPHASIS = re.compile(r"'''*")
_STRAY = re.compile(r"\[\[|\]\]|\{\{+|\}\}+|__[A-ZА-Я]{3,30}__")
# After a sentence's end, and with no sentence running on from it, an unknown template is a footnote or a remark.
_REMARK = re.compile(
    r"""(?<=[.!?。！？])(["”»')]?)(?:\x01++(?= [^a-z]|[\u4e00-\u9fff])|[ \x01]++\Z)|\A\x01++(?=[A-Z][a-z])"""
)
_UNKNOWNS = re.compile(r"\x01(?: ?\x01)*")
_BREAKS = re.compile(r"\x02[\x02 ]*")


def shield(text: str) -> str:
    """Keep text from being read as the separators of an enclosing template or table."""
    return text.replace("|", _BAR).replace("=", _EQUALS)


def literal(text: str) -> str:
    """Keep text from being read as markup of any kind."""
    return _MARKUP.sub(lambda match: f"&#{ord(match[0])};", text)


def unshield(text: str) -> str:
    return text.replace(_BAR, "|").replace(_EQUALS, "=")


def plain(text: str, line_break: str = " ") -> str:
    """One line of finished text."""
    if "''" in text:
        # Four apostrophes are one apostrophe and bold.
        text = _EMPHASIS.sub(lambda run: "'" if len(run[0]) == 4 else "", text)
    text = unshield(text)
    if "[" in text or "]" in text or "{" in text or "}" in text or "_" in text:
        text = _STRAY.sub("", text)
    text = single_spaced(text)
    if BREAK in text:
        text = join_parts([part for part in map(str.strip, _BREAKS.split(text)) if part], line_break)
    if UNKNOWN in text:
        text = _UNKNOWNS.sub(GAP, _REMARK.sub(r"\1", text))
    if "&" in text:
        text = single_spaced(unescape(text))
    if not text.isascii():
        text = INVISIBLE.sub("", unicodedata.normalize("NFC", text))
    return without_stray_punctuation(text)
