"""Picks the reader for a stream by its content."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from localfact.errors import LocalfactError
from localfact.sources import jsonl, mediawiki
from localfact.sources.documents import Document, Problems, Redirect
from localfact.sources.papers import Work, paper_format, read_works
from localfact.sources.streams import Stream

Item = Document | Redirect | Work


class Reading(NamedTuple):
    format: str
    items: Iterator[Item]


def _mediawiki(stream: Stream, problems: Problems) -> Reading | None:
    return Reading("mediawiki-xml", mediawiki.read(stream, problems)) if mediawiki.recognises(stream.head) else None


def _papers(stream: Stream, problems: Problems) -> Reading | None:
    name = paper_format(stream.head)
    return Reading(name, read_works(stream.content, name, lambda why: problems.skip(None, why))) if name else None


def _json_lines(stream: Stream, problems: Problems) -> Reading | None:
    return Reading("json-lines", jsonl.read(stream, problems)) if jsonl.recognises(stream.head) else None


# The first match wins, so the most general format comes last.
_READERS: tuple[Callable[[Stream, Problems], Reading | None], ...] = (_mediawiki, _papers, _json_lines)


def start_reading(stream: Stream, problems: Problems) -> Reading:
    for reader in _READERS:
        if reading := reader(stream, problems):
            return reading
    if problems.first:
        raise LocalfactError(f"Cannot read {stream.path}: {problems.first}; copy or download it again.")
    if not stream.head.strip():
        raise LocalfactError(f"{stream.path} is empty; name a dump that has content.")
    raise LocalfactError(
        f"{stream.path} is in no format that localfact reads; give MediaWiki XML, JSON Lines with a `text` field, "
        "or a paper catalogue."
    )
