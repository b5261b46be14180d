"""Bibliographic dumps, recognised by content and streamed as `Work`s."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import IO, NamedTuple, TextIO

from localfact.sources.papers import arxiv, bibtex, crossref, dblp, openalex
from localfact.sources.papers.streams import as_text, head_text
from localfact.sources.papers.work import Kind, OnMalformed, Work

__all__ = ["Kind", "Work", "paper_format", "read_works"]


_BATCH = 500


class _Format(NamedTuple):
    recognises: Callable[[str], bool]
    read: Callable[[TextIO, OnMalformed], Iterator[Work]]


_FORMATS = {
    "arxiv-snapshot": _Format(arxiv.is_snapshot, arxiv.read_snapshot),
    "arxiv-oai": _Format(arxiv.is_oai, arxiv.read_oai),
    "dblp": _Format(dblp.recognises, dblp.read),
    "openalex": _Format(openalex.recognises, openalex.read),
    "crossref": _Format(crossref.recognises, crossref.read),
    "bibtex": _Format(bibtex.recognises, bibtex.read),
}


def paper_format(head: bytes) -> str | None:
    """The format of a dump that starts with these decompressed bytes. Give 64 KB: BibTeX has long preambles."""
    text = head_text(head)
    return next((name for name, format_ in _FORMATS.items() if format_.recognises(text)), None)


def read_works(stream: IO[bytes], format_name: str, on_malformed: OnMalformed) -> Iterator[Work]:
    """Each record that cannot be read is skipped, and described to `on_malformed`."""
    works = _FORMATS[format_name].read(as_text(stream), on_malformed)
    # Reading many before the caller indexes them keeps each stage in the processor's cache.
    while batch := list(islice(works, _BATCH)):
        yield from batch
