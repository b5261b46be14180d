"""Prose that was wrapped over lines, as text pasted from a PDF is."""

from bisect import bisect_left, bisect_right

import regex

from localfact.checks.citations.parts.given_names import SHORTENED
from localfact.types import Span

# After a long line, and before one that begins with no marker or label.
_BREAK = regex.compile(
    r"(?<=[^\n]{24}\S)(?P<hyphen>(?<=\p{L})-(?=\s+\p{Ll}))?[ \t\r]{0,8}\n[ \t]{0,16}"
    r"(?=[\p{L}(\"“'‘„«]|\d++(?![.)][ \t]+\S)|\d{4})(?P<label>(?=[*_]*\p{Lu}\p{L}+(?:\s\p{L}+)?[*_]*[:：]))?"
)
_QUOTATION_MARK = regex.compile(r"(?r)(?P<opens>(?<!\S)(?:[\"“'‘„]\b|«|\*{1,3}\b))|(?:[\"“”'’»]|\b\*+)(?![\w*])")
_CLOSES = regex.compile(r"(?:[^\"“”«»\n]|\n(?!\s*\n))*?(?:(?<=\S)[\"“”'’*]|»)(?!\w)")
_LINK_AT_END = regex.compile(r"(?r)(?:10\.\d{4,9}|doi|https?:)\S*\Z")
# What a capital on the next line goes on from: a small word, a comma, an initial, a given name or an abbreviation.
_GOES_ON = regex.compile(
    rf"(?r)(?:\b\p{{Ll}}+|[,&-]|\b(?:\p{{Lu}}|al|{'|'.join(sorted(SHORTENED))})\."
    r"|(?:\band|,)(?:\s\p{Lu}[\p{L}.]*){1,3}(?<!\.))\Z"
)
_ABBREVIATIONS = regex.compile(r"(?<=\b\p{Lu}\p{L}{0,10}\.)\s+\p{Lu}(?:\p{L}{0,9}\.|\b[, ]+\d)")
_LOOK_BACK = 300


class Unwrapped:
    """The text with such lines joined, and the way back to its own offsets."""

    def __init__(self, text: str) -> None:
        pieces, position = [], 0
        self._places: list[int] = []
        self._removed = [0]
        for found in filter(_is_wrap, _BREAK.finditer(text)):
            start, end = found.span()
            space = "" if found["hyphen"] or text[start - 1] in "-–" else " "
            pieces += [text[position:start], space]
            self._places.append(start - self._removed[-1] + len(space))
            self._removed.append(self._removed[-1] + end - start - len(space))
            position = end
        self.text = "".join([*pieces, text[position:]])

    def original(self, span: Span) -> Span:
        return Span(
            span.start + self._removed[bisect_right(self._places, span.start)],
            span.end + self._removed[bisect_left(self._places, span.end)],
        )


def is_quoting(text: str, position: int) -> bool:
    """Whether a quotation opens shortly before this place and is closed after it."""
    opening = _QUOTATION_MARK.search(text[max(0, position - _LOOK_BACK) : position].rpartition("\n\n")[2])
    return bool(opening and opening["opens"] and _CLOSES.match(text, position, position + _LOOK_BACK))


def _is_wrap(found: regex.Match[str]) -> bool:
    text, (start, end) = found.string, found.span()
    before = text[max(0, start - _LOOK_BACK) : start]
    if _LINK_AT_END.search(before):  # its own reader knows whether it goes on
        return False
    if is_quoting(text, start):
        return True
    if found["label"] is not None:
        return False
    is_capital = text[end].isupper() or text[end] in "\"“'‘"
    if not is_capital or _GOES_ON.search(before) or _ABBREVIATIONS.match(text, start):
        return True
    # In the middle of a name, unless the line is a heading or the next has a title of its own.
    in_sentence = before[-1].isalpha() and regex.search(
        r"[,”“»\")]|\s(?:in|at|by)\s", before.rpartition("\n\n")[2][-120:]
    )
    return bool(in_sentence) and not regex.match(r"[^\n]{0,60}[\"“]\b", text, pos=end)
