"""Passages, and how a document is cut into them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from localfact.sources.base import Document, Kind
from localfact.text.sentences import split_sentences

TARGET_WORDS = 100
# A passage may run this far over, rather than leave a scrap behind or cut a short paragraph.
_MOST_WORDS = 130
# Text with no sentence ends in it is cut between words.
_LONGEST_SENTENCE = 2000
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]")


@dataclass(frozen=True)
class Passage:
    text: str
    title: str | None
    section: str | None
    source: str
    date: str | None = None
    kind: Kind = "prose"


@dataclass(frozen=True)
class Hit:
    passage: Passage
    score: float  # the reranker's logit; with no reranker, the fused score
    aliases: tuple[str, ...] = ()
    table: str = ""  # all the rows of a table that the passage has some of, unless they are too many
    page: int = field(default=-1, compare=False)  # the id of its page's first passage, which a rebuild may change
    id: int = field(default=-1, compare=False)  # its own, in the order of the page


def in_context(passage: Passage, alias: str | None = None) -> str:
    """The text as the models and BM25 read it, as it often leaves its subject unnamed."""
    title = f"{passage.title} ({alias})" if alias else passage.title
    heading = ", ".join(filter(None, [title, passage.section if passage.kind != "infobox" else None]))
    return f"{heading}: {passage.text}" if heading else passage.text


def cut_into_passages(document: Document) -> Iterator[Passage]:
    for block in document.blocks:
        for text in _pack(list(_units(block.lines, whole=block.kind != "prose"))):
            yield Passage(text, document.title, block.section, document.source, document.date, block.kind)


def _size(text: str) -> int:
    """In words; two characters make one in scripts that are written without spaces."""
    unspaced = 0 if text.isascii() else len(_UNSPACED.findall(text))
    return text.count(" ") + 1 + unspaced // 2


def _units(lines: list[str], *, whole: bool) -> Iterator[tuple[str, int]]:
    """What is never cut, each with the separator that goes before it, and its size."""
    for line in lines:
        size = _size(line)
        if len(line) <= _LONGEST_SENTENCE and (whole or size <= TARGET_WORDS // 2):
            yield f"\n{line}", size
            continue
        line, start = f"\n{line}", 0
        for sentence in split_sentences(line):
            while sentence.end - start > _LONGEST_SENTENCE:
                limit = start + _LONGEST_SENTENCE // 2
                space = line.rfind(" ", start + _LONGEST_SENTENCE // 4, limit)
                end = space if space > 0 else limit
                yield line[start:end], TARGET_WORDS
                start = end
            yield line[start : sentence.end], _size(line[start : sentence.end].strip())
            start = sentence.end


def _pack(units: list[tuple[str, int]]) -> Iterator[str]:
    remaining = sum(size for _, size in units)
    parts: list[str] = []
    filled = 0
    for text, size in units:
        is_full = filled + size / 2 > TARGET_WORDS or filled + size > _MOST_WORDS
        if parts and is_full and filled + remaining > _MOST_WORDS:
            yield "".join(parts).strip()
            parts, filled = [], 0
        parts.append(text)
        filled += size
        remaining -= size
    if parts:
        yield "".join(parts).strip()
