"""The words and lines of a page, with their places."""

import re
import unicodedata
from ctypes import c_double
from itertools import groupby
from math import atan2, cos, hypot, isfinite, sin
from statistics import median
from typing import Any, NamedTuple, Self

from localfact.sources.lines import raised, tidy

_LINE_END_HYPHENS = "\x02\ufffe"  # how PDFium marks them
_WORD = re.compile(f"[^\\s{_LINE_END_HYPHENS}]+[{_LINE_END_HYPHENS}]?")
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_MARKER = re.compile(r"[^\w\s$€£]|\(?(?:\d{1,2}(?:\.\d{1,2})*|[a-z])[.)]|\[\d{1,3}\]|\d{3}\.")  # of a list's item
_DIGIT = re.compile(r"\d")
# Distances are in sizes of the type.
_CELL_GAP = 0.95
_SAME_LINE = 0.7
_RAISED = 0.2
_NO_SPACE = 0.15


class Word(NamedTuple):
    text: str
    left: float
    right: float
    bottom: float  # the baseline
    size: float


class Line(NamedTuple):
    text: str
    cells: list[Word]  # runs of words with wide gaps between them
    size: float
    bottom: float

    @classmethod
    def of(cls, words: list[Word]) -> Self:
        size = median(word.size for word in words)
        cells = words[:1]
        for word in words[1:]:
            last = cells[-1]
            is_marker = len(cells) == 1 and _MARKER.fullmatch(last.text)
            if word.left - last.right > _CELL_GAP * size and not is_marker:
                cells.append(word)
            else:
                cells[-1] = last._replace(text=f"{last.text} {word.text}", right=word.right)
        return cls(" ".join(word.text for word in words), cells, size, median(word.bottom for word in words))

    @property
    def left(self) -> float:
        return self.cells[0].left

    @property
    def right(self) -> float:
        return self.cells[-1].right


class PageText(NamedTuple):
    number: int
    lines: list[Line]
    bottom: float
    top: float


def step(above: Line | Word, below: Line | Word) -> float:
    return (above.bottom - below.bottom) / above.size


def read_lines(text: str, characters: Any) -> list[Line]:
    """`characters` is PDFium's text page, and `text` has one letter for each of them."""
    lines: list[list[Word]] = []
    for found in _WORD.finditer(text):
        written = found[0]
        if not (spelled := _spelled(written[:-1] + "-" if written[-1] in _LINE_END_HYPHENS else written)):
            continue
        word = _placed(spelled, found.start(), found.end() - 1, characters)
        if len(spelled) == len(written) > 1 and _DIGIT.search(spelled):
            word = word._replace(text=_with_superscripts(word, found.start(), characters))
        # PDFium's own line breaks are no guide: it puts some around superscripts.
        last = lines[-1][-1] if lines else None
        if last is None or abs(step(last, word)) > _SAME_LINE or not _may_follow(last, word):
            lines.append([word])
        elif step(word, last) > _RAISED and word.size <= last.size and word.left - last.right < _NO_SPACE * last.size:
            lines[-1][-1] = last._replace(text=last.text + raised(word.text, last.text[-1]), right=word.right)
        else:
            lines[-1].append(word)
    return [Line.of(words) for words in lines]


def _may_follow(last: Word, word: Word) -> bool:
    return word.left >= last.left or unicodedata.bidirectional(word.text[0]) in ("R", "AL") or step(last, word) == 0


def _placed(word: str, first: int, last: int, characters: Any) -> Word:
    """Measured along the word's own direction, as a page may be turned."""
    from pypdfium2 import raw

    matrix, x, y = raw.FS_MATRIX(), c_double(), c_double()
    raw.FPDFText_GetMatrix(characters.raw, first, matrix)
    raw.FPDFText_GetCharOrigin(characters.raw, first, x, y)
    size = abs(raw.FPDFText_GetFontSize(characters.raw, first)) * hypot(matrix.c, matrix.d)
    angle = atan2(matrix.b, matrix.a)
    across, up = cos(angle), sin(angle)
    left, bottom, right, top = characters.get_charbox(last, loose=True)
    end = max(left * across, right * across) + max(bottom * up, top * up)
    measures = (x.value * across + y.value * up, end, y.value * across - x.value * up, size)
    left, right, bottom, size = (measure if isfinite(measure) else 0.0 for measure in measures)
    return Word(word, left, right, bottom, max(size, 0.1))


def _with_superscripts(word: Word, first: int, characters: Any) -> str:
    """Or else 10⁶ would be 106, and a year with a footnote would have five digits."""

    def is_raised(place: int) -> bool:
        return step(_placed("", first + place, first + place, characters), word) > _RAISED

    text = ""
    for is_high, places in groupby(range(len(word.text)), is_raised):
        run = "".join(word.text[place] for place in places)
        text += raised(run, text[-1:]) if is_high else run
    return text


def _spelled(word: str) -> str:
    if word.isascii() and word.isprintable():
        return word
    whole = word.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    spelled = tidy(_LIGATURE.sub(lambda ligature: unicodedata.normalize("NFKC", ligature[0]), whole))
    return spelled + "\xad" if spelled and word.endswith("\xad") else spelled
