"""Picks the reader for a stream by its content."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from localfact.errors import LocalfactError
from localfact.sources import jsonl, mediawiki
from localfact.sources.documents import Document, Problems, Redirect
from localfact.sources.streams import Stream

Item = Document | Redirect


class Format(NamedTuple):
    name: str
    recognises: Callable[[bytes], bool]
    read: Callable[[Stream, Problems], Iterator[Item]]


# The first match wins, so the most general format comes last.
_FORMATS = (
    Format("mediawiki-xml", mediawiki.recognises, mediawiki.read),
    Format("json-lines", jsonl.recognises, jsonl.read),
)


def recognise(stream: Stream, problems: Problems) -> Format:
    for candidate in _FORMATS:
        if candidate.recognises(stream.head):
            return candidate
    if problems.first:
        raise LocalfactError(f"Cannot read {stream.path}: {problems.first}; copy or download it again.")
    if not stream.head.strip():
        raise LocalfactError(f"{stream.path} is empty; name a dump that has content.")
    raise LocalfactError(
        f"{stream.path} is in no format that localfact reads; give MediaWiki XML, JSON Lines with a `text` field, "
        "or a paper catalogue."
    )
