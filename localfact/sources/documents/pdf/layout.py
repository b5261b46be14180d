"""Paragraphs, headings, lists and tables, told from where the words stand on a page."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise, takewhile
from typing import Literal

from localfact.sources.base import Block
from localfact.sources.documents.pdf.headers_footers import HeadersFooters
from localfact.sources.documents.pdf.lines import Line, PageText, step
from localfact.sources.documents.pdf.tables import table_at
from localfact.sources.documents.wrapping import BULLET, ENTRY, NUMBERED, SENTENCE_END, Joiner, runs_on
from localfact.sources.lines import has_words
from localfact.sources.outline import Outline
from localfact.text.sentences import split_sentences

# Distances are in sizes of the type.
_PARAGRAPH_GAP = 1.3  # times the usual step from line to line
_WIDEST_STEP = 2.5
_STEP_IN_A_HEADING = 1.45
_HEADING_SIZE = 1.12
_INDENT, _DEEPEST_INDENT = 0.6, 5
_NARROWEST_COLUMN = 14
_FULL = 0.85  # of the column's width
_SHORTEST_FULL_LINE = 7  # words
_LONGEST_HEADING = 150
_FEWEST_JUSTIFIED = 6
_LEADER = re.compile(r"(?: ?\.){5,}")  # in a table of contents

_Kind = Literal["prose", "list", "table", "contents", "heading"]


@dataclass
class _Part:
    kind: _Kind
    size: float
    lines: list[str] = field(default_factory=list)
    left: float = 0  # of its first line
    ends_full: bool = False


def lay_out(pages: list[PageText]) -> tuple[str | None, list[tuple[int, list[Block]]]]:
    """The title, if the first page opens with one, and the blocks of each page that has some."""
    sizes: Counter[float] = Counter()
    for line in (line for page in pages for line in page.lines):
        sizes[round(line.size, 1)] += len(line.text)
    if not sizes:
        return None, []
    body = sizes.most_common(1)[0][0]
    joiner = Joiner(line.text for page in pages for line in page.lines)
    margins = HeadersFooters(pages)
    parts = [_parts(margins.without(page), body, joiner) for page in pages]
    for (page, before), (following, after) in pairwise(zip(pages, parts, strict=True)):
        if before and after and following.number == page.number + 1:
            _carry_over(before[-1], after[0], joiner)
    heading_sizes = sorted(
        (round(part.size) for page in parts for part in page if part.kind == "heading"), reverse=True
    )
    opening = [round(part.size) for part in takewhile(lambda part: part.kind == "heading", parts[0])]
    # A title is the largest heading, and is alone in that or has no text of its own.
    is_title = opening and opening[0] == heading_sizes[0] and (len(opening) > 1 or opening[0] not in heading_sizes[1:])
    title = parts[0].pop(0).lines[0] if is_title else None
    outline, laid_out = Outline(), []
    for page, own in zip(pages, parts, strict=True):
        for part in own:
            if part.kind == "heading":
                outline.heading(heading_sizes.index(round(part.size)), part.lines[0])
            else:
                outline.add("list" if part.kind == "contents" else part.kind, list(filter(has_words, part.lines)))
        outline.add("prose", margins.first_on(page))
        if blocks := outline.finish() if page is pages[-1] else outline.take():
            laid_out.append((page.number, blocks))
    return title, laid_out or ([(pages[0].number, [Block("prose", None, [title])])] if title else [])


def _parts(lines: list[Line], body: float, joiner: Joiner) -> list[_Part]:
    steps = [down for above, below in pairwise(lines) if 0.7 < (down := step(above, below)) < _WIDEST_STEP]
    widest_step = _PARAGRAPH_GAP * sorted(steps)[len(steps) // 4] if steps else _WIDEST_STEP
    is_spaced = sum(down > widest_step for down in steps) > 1  # so a gap ends a paragraph
    columns = _Columns([line for line in lines if line.size < _HEADING_SIZE * body])
    parts: list[_Part] = []
    place = 0
    while place < len(lines):
        line, before = lines[place], lines[place - 1]
        if table := table_at(lines, place, joiner):
            parts.append(_Part("table", line.size, table[0]))
            place = table[1]
            continue
        if _LEADER.search(line.text):
            parts.append(_Part("contents", line.size, [_LEADER.sub(" …", line.text)]))
            place += 1
            continue
        is_large, is_alike = line.size >= _HEADING_SIZE * body, abs(line.size / before.size - 1) < 0.1
        last = parts[-1] if parts and parts[-1].kind not in ("table", "contents") and is_alike else None
        down = step(before, line)
        if last and is_large:
            goes_on = 0 < down <= _STEP_IN_A_HEADING and not SENTENCE_END.search(before.text)
        elif last:
            # A step up is to the next column. A wide one may be double spacing, so the words must decide.
            turns = down < -_WIDEST_STEP and (last.kind == "list" or not SENTENCE_END.search(before.text))
            is_full = (turns or 0 < down <= widest_step) and columns.is_full(before, line.text)
            starts = _starts_by_indent(last, before, line) if is_full else None
            if starts is None:
                starts = not (is_spaced or last.kind == "list") and _are_sentences(before.text, line.text)
            goes_on = runs_on(before.text, line.text, is_full=is_full and not starts)
        if last and goes_on:
            last.lines.append(line.text)
        else:
            is_item = BULLET.match(line.text) or NUMBERED.match(line.text) or ENTRY.match(line.text)
            kind: _Kind = "heading" if is_large else "list" if is_item else "prose"
            parts.append(_Part(kind, line.size, [line.text], line.left))
        parts[-1].ends_full = columns.is_full(line, "several")
        place += 1
    for part in parts:
        if part.kind != "table":
            text = joiner.join(part.lines)
            if part.kind == "heading" and (len(text) > _LONGEST_HEADING or text.endswith(".") or not has_words(text)):
                part.kind = "prose"
            part.lines = [text[bullet.end() :] if (bullet := BULLET.match(text)) else text]
    return parts


def _starts_by_indent(part: _Part, before: Line, line: Line) -> bool | None:
    """Whether a line opens a paragraph, where first lines are set in or out. None where they are not."""
    is_like_first, is_like_last = (abs(line.left - left) < _INDENT * line.size for left in (part.left, before.left))
    if is_like_first == is_like_last:
        return False if len(part.lines) == 1 and not is_like_first else None
    return is_like_first


def _are_sentences(line: str, following: str) -> bool:
    return len(split_sentences(f"{line[-40:].rpartition('. ')[2]} {following[:20].partition('.')[0]}")) > 1


class _Columns:
    """How far a page's lines reach. Those that start at about the same place are one column."""

    def __init__(self, lines: list[Line]) -> None:
        self._edges: dict[int, float] = {}
        self._flush = Counter(round(line.right) for line in lines)
        for line in lines:
            for near in (-1, 0, 1):
                key = round(line.left / 20) + near
                self._edges[key] = max(self._edges.get(key, line.right), line.right)

    def is_full(self, line: Line, following: str) -> bool:
        # Justified lines show their column's edge, even under text that is as wide as the page.
        is_justified = self._flush[round(line.right)] >= _FEWEST_JUSTIFIED
        edge = line.right if is_justified else self._edges.get(round(line.left / 20), line.right)
        word = min(len(following.partition(" ")[0]), 15) + 1
        needed = (line.right - line.left) * (1 + word / len(line.text))
        return edge - line.left >= _NARROWEST_COLUMN * line.size and needed >= _FULL * (edge - line.left)


def _carry_over(last: _Part, first: _Part, joiner: Joiner) -> None:
    """A sentence that runs over a page's end belongs to the page that it starts on."""
    if last.kind not in ("prose", "list") or first.kind != "prose" or not last.lines[0]:
        return
    start, rest = last.lines[0], first.lines[0]
    is_item_cut = last.kind == "list" and not SENTENCE_END.search(start)
    if last.ends_full and (is_item_cut or _INDENT < (first.left - last.left) / first.size < _DEEPEST_INDENT):
        last.lines[0], first.lines[0] = joiner.join([start, rest]), ""  # the rest of an item or an entry
    elif not SENTENCE_END.search(start) and runs_on(
        start, rest, is_full=last.ends_full and start.count(" ") >= _SHORTEST_FULL_LINE
    ):
        end = next((sentence.end for sentence in split_sentences(rest)), len(rest))
        last.lines[0], first.lines[0] = joiner.join([start, rest[:end]]), rest[end:].strip()
