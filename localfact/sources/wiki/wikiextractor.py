"""wikiextractor's <doc> blocks, which are not XML. Its JSON form is JSON Lines."""

import re
from collections.abc import Iterator

from localfact.files.encodings import UNDECODED
from localfact.sources.base import Document, Problems
from localfact.sources.batches import Records
from localfact.sources.streams import Stream
from localfact.sources.wiki.extracted import extracted_article

_START = re.compile(rb'(?m)^[ \t]*<doc id="[^"\n]*"[^\n]* title="')
_TAG = re.compile(r'\s*\ufeff?<doc id="([^"]*)"(.*?) title="(.*)">\s*$')
_URL = re.compile(r' url="([^"]*)"')


def recognises(head: bytes) -> bool:
    return bool(_START.search(head))


def read(stream: Stream, problems: Problems) -> Records:
    return Records(_parse, _pages(stream, problems))


def _parse(page: tuple[str, ...], problems: Problems) -> Iterator[Document]:
    if document := extracted_article(*page):
        yield document


def _pages(stream: Stream, problems: Problems) -> Iterator[tuple[int, tuple[str, ...]]]:
    tag, opened_at, lines = None, 0, list[str]()
    is_stray = False
    for number, line in enumerate(stream.as_text(), 1):
        if "<doc " in line and (opening := _TAG.match(line)):
            if tag:
                problems.skip(opened_at, "the page is never closed")
            tag, opened_at, lines, is_stray = opening, number, [], False
        elif tag is None:
            if not is_stray and line.strip().strip("\x1a"):
                problems.skip(number, "it is text outside any <doc>")
                is_stray = True
        elif line.rstrip().endswith("</doc>"):
            text, url = "".join(lines) + line.rstrip().removesuffix("</doc>"), _URL.search(tag[2])
            if UNDECODED.search(tag[0] + text):
                problems.skip(opened_at, "it is not UTF-8")
            else:
                yield len(text), (tag[1], url[1] if url else "?curid=0", tag[3], text)
            tag = None
        else:
            lines.append(line)
    if tag:
        problems.stop_early(f"is cut short in the page that starts on line {opened_at}")
