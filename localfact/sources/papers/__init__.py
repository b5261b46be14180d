"""Bibliographic dumps, recognised by content and streamed as `Work`s."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import IO, NamedTuple, TextIO

from localfact.sources.papers import arxiv, bibtex, crossref, dblp, openalex
from localfact.sources.papers.streams import Piece, as_text, head_text, json_pieces, xml_pieces
from localfact.sources.papers.work import Kind, OnMalformed, Work

__all__ = ["Kind", "Work", "paper_format", "read_works", "record_parser"]


class RecordParser(NamedTuple):
    """Cuts a dump into pieces, each of which can be made into works by itself."""

    cut: Callable[[TextIO, OnMalformed], Iterator[Piece]]
    works: Callable[[Piece, OnMalformed], Iterator[Work]]

    def pieces(self, stream: IO[bytes], on_malformed: OnMalformed) -> Iterator[Piece]:
        yield from self.cut(as_text(stream), on_malformed)


_FORMATS = {
    "arxiv-snapshot": (arxiv.is_snapshot, RecordParser(json_pieces, arxiv.snapshot_works)),
    "arxiv-oai": (arxiv.is_oai, RecordParser(partial(xml_pieces, "record"), arxiv.oai_works)),
    "dblp": (dblp.recognises, RecordParser(partial(xml_pieces, dblp.TAGS), dblp.works)),
    "openalex": (openalex.recognises, RecordParser(json_pieces, openalex.works)),
    "crossref": (crossref.recognises, RecordParser(json_pieces, crossref.works)),
    "bibtex": (bibtex.recognises, None),
}


def paper_format(head: bytes) -> str | None:
    """The format of a dump that starts with these decompressed bytes. Give 64 KB: BibTeX has long preambles."""
    text = head_text(head)
    return next((name for name, (recognises, _) in _FORMATS.items() if recognises(text)), None)


def record_parser(format_name: str) -> RecordParser | None:
    """BibTeX has none, as its entries lean on each other."""
    return _FORMATS[format_name][1]


def read_works(stream: IO[bytes], format_name: str, on_malformed: OnMalformed) -> Iterator[Work]:
    """Each record that cannot be read is skipped, and described to `on_malformed`."""
    if parser := record_parser(format_name):
        for piece in parser.pieces(stream, on_malformed):
            yield from parser.works(piece, on_malformed)
    else:
        yield from bibtex.read(as_text(stream), on_malformed)
