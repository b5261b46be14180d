"""Puts together the lines of a paragraph that was wrapped to fit a page or a window."""

import re
from collections.abc import Iterable

from localfact.text.words import FUNCTION_WORDS

BULLET = re.compile(r"(?:[•◦▪▫■●○‣⁃·\uf0a7\uf0b7\uf0d8\uf076] ?|[-*+–] )(?=\S)")
NUMBERED = re.compile(r"(?:\(?(?:\d{1,2}|[a-z]|[ivx]{1,4})\)|\d{1,2}\.) (?=\S)")
ENTRY = re.compile(r"\[\d{1,3}\] ?[^\W\da-z]")  # of a list of references
SENTENCE_END = re.compile(r"""[.!?:。！？：]["”’')\]]*$""")
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_LAST_WORD = re.compile(r"[^\W_]+(?:-[^\W_]+)*$")
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")
_COMPOUND_STARTS = frozenset(
    "well self non ex half full long short high low third first second cross anti year two three four five six seven "
    "eight nine twenty thirty forty fifty sixty seventy eighty ninety".split()
)
_COMPOUND_ENDS = frozenset("based owned related known term wide time party free specific old year day level".split())
_SUFFIXES = re.compile(r"(?:er|est|ly|ing|ed|teen|teenth|ary|age)s?$")
_SHORTEST_HALF = 4
_LOOK_BACK = 60
_CLEAR_MAJORITY = 2


def runs_on(line: str, following: str, *, is_full: bool) -> bool:
    """`is_full` says that the next line's first word would not have fitted on this one."""
    if BULLET.match(following):
        return False
    has_ended = bool(SENTENCE_END.search(line[-10:]))
    is_open = line.endswith((",", "-", "\xad")) or line.rpartition(" ")[2] in FUNCTION_WORDS
    if ENTRY.match(following) and not is_open:
        return False
    if NUMBERED.match(following):
        return is_full and is_open and following[0].isdigit() and line.rpartition(" ")[2] not in ("and", "or")
    return is_full or (not has_ended and (is_open or following[0].islower()))


class Joiner:
    """Tells a word that was split from a compound by the way that the document writes it elsewhere."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._words: set[str] = set()
        breaks, start = [], None
        for line in lines:
            words, is_split = _WORD.findall(line.lower()), line.endswith(("-", "\xad"))
            self._words.update(words[start is not None : len(words) - is_split])
            if start and words:
                breaks.append((start, words[0]))
            start = "".join(words[-1:]) if is_split else None
        # Word processors split no words unless they are told to, and then every hyphen at a line's end is the author's.
        compounds = sum(f"{first}-{last}" in self._words for first, last in breaks)
        splits = sum(first + last in self._words for first, last in breaks)
        self._is_hyphenated = compounds < splits + _CLEAR_MAJORITY

    def join(self, lines: list[str]) -> str:
        parts = lines[:1]
        for line in lines[1:]:
            before = parts[-1]
            if before.endswith("\xad"):
                parts[-1] = before[:-1]
            elif before.endswith("-") and (start := _LAST_WORD.search(before[-_LOOK_BACK:-1])):
                if line.startswith(("and ", "or ")):  # "short- and long-term"
                    parts.append(" ")
                elif self._is_split(start[0], line):
                    parts[-1] = before[:-1]
            elif not (_UNSPACED.match(before[-1]) and _UNSPACED.match(line)):
                parts.append(" ")
            parts.append(line)
        return "".join(parts)

    def _is_split(self, start: str, line: str) -> bool:
        if not (found := _WORD.match(line)) or not start[-1].isalpha():
            return False
        first, last = start.lower(), found[0].lower()
        if f"{first}-{last}" in self._words:
            return False
        if first + last in self._words or (found[0].islower() and _SUFFIXES.match(last)):
            return True
        if not self._is_hyphenated:
            return False
        if not found[0].islower() or "-" in first or first in _COMPOUND_STARTS or last in _COMPOUND_ENDS:
            return False
        return not all(len(half) >= _SHORTEST_HALF and half in self._words for half in (first, last))
