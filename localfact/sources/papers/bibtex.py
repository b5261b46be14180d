"""BibTeX and biblatex files."""

import re
from collections.abc import Iterator
from typing import TextIO

from localfact.files.encodings import STRAYS_AS_CP1252
from localfact.sources.base import Problems
from localfact.sources.papers.bibtex_syntax import ENTRY_LINE, Entry, parse_entries, with_crossrefs
from localfact.sources.papers.identifiers import identifiers_in
from localfact.sources.papers.work import Kind, Work, convert, split_retraction, years_in
from localfact.sources.streams import Stream
from localfact.text.tex import untex

_CHUNK = 1 << 20
_ENTRY = re.compile(r"^[ \t]*@\s*(?:(?:string|preamble)\s*[{(]|[a-z]+\s*[{(][^\n,]*,\s*[\w-]+\s*=)", re.I | re.M)
_NAME_BOUNDARY = re.compile(r"[{}]|\s+(?:and|AND)\s+")
_OTHERS = re.compile(r"(?:^|,?\s+)(?:others|et\.? al\.?|\.\.\.|…)$")
_PREPRINT_VENUE = re.compile(r"arxiv|\bcorr\b|preprint|[a-z]rxiv|\bssrn\b", re.IGNORECASE)


def recognises(head: bytes) -> bool:
    text = head.decode(errors="replace").lstrip().replace("\r", "\n")
    return not text.startswith(("<", "{", "[")) and bool(_ENTRY.search(text))


def read(stream: Stream, problems: Problems) -> Iterator[Work]:
    """In one process, as entries lean on each other."""
    entries = with_crossrefs(_entries(stream.as_text(errors=STRAYS_AS_CP1252)))
    return convert(((f"entry '{entry.key}'", entry) for entry in entries), _work, problems)


def _entries(text: TextIO) -> Iterator[Entry]:
    macros: dict[str, str] = {}
    buffer = ""
    while chunk := text.read(_CHUNK):
        buffer += chunk
        cut = max((line.start() for line in ENTRY_LINE.finditer(buffer, max(0, len(buffer) - _CHUNK))), default=0)
        yield from parse_entries(buffer[:cut], macros)
        buffer = buffer[cut:]
    yield from parse_entries(buffer, macros)


def _work(entry: Entry) -> Work:
    if entry.problem:
        raise ValueError(entry.problem)
    title, marked = split_retraction(title_of(entry))
    authors, more_authors = authors_of(entry)
    dois, arxiv = identifiers_of(entry)
    venue, years = venue_of(entry), years_of(entry)
    preprint = is_preprint_venue(venue) if venue else arxiv is not None
    volume, issue, pages = ("", "", "") if preprint else numbering_of(entry)
    return Work(
        source=f"bibtex:{entry.key}",
        title=title,
        authors=authors,
        more_authors=more_authors,
        years=years,
        venues=(venue,) if venue and not preprint else (),
        kind=Kind.PREPRINT if preprint else Kind.JOURNAL if entry.kind == "article" else Kind.OTHER,
        dois=dois,
        arxiv=arxiv,
        date=str(years[0]) if years else None,
        abstract=untex(entry.fields.get("abstract", "")),
        retracted=marked or bool(re.match(r"\W*(?:retracted|withdrawn)\b", entry.fields.get("note", ""), re.I)),
        volume=volume,
        issue=issue,
        pages=pages,
    )


def is_preprint_venue(venue: str) -> bool:
    return bool(_PREPRINT_VENUE.search(venue))


def title_of(entry: Entry) -> str:
    return ": ".join(filter(None, (untex(entry.fields.get(name, "")) for name in ("title", "subtitle"))))


def venue_of(entry: Entry) -> str:
    fields = entry.fields
    booktitle = None if entry.kind in ("book", "proceedings") else fields.get("booktitle")
    return untex(fields.get("journal") or fields.get("journaltitle") or booktitle or "")


def numbering_of(entry: Entry) -> tuple[str, str, str]:
    """Volume, issue and pages."""
    fields = entry.fields
    pages = fields.get("pages") or fields.get("eid") or fields.get("articleno") or ""
    return untex(fields.get("volume", "")), untex(fields.get("number") or fields.get("issue", "")), untex(pages)


def years_of(entry: Entry) -> tuple[int, ...]:
    return years_in(entry.fields.get("year") or entry.fields.get("date"))


def authors_of(entry: Entry) -> tuple[tuple[str, ...], bool]:
    """The names, and whether the list ends in `others`. Editors stand in only for a whole volume."""
    whole = entry.kind in ("book", "proceedings", "collection") and "author" not in entry.undefined
    byline = entry.fields.get("author") or (entry.fields.get("editor", "") if whole else "")
    names, start, depth = [], 0, 0
    for boundary in _NAME_BOUNDARY.finditer(byline):
        depth += {"{": 1, "}": -1}.get(boundary[0], 0)
        if depth == 0 and boundary[0] != "}":
            names.append(untex(byline[start : boundary.start()]))
            start = boundary.end()
    last, others = _OTHERS.subn("", untex(byline[start:]))
    return tuple(filter(None, (name.rstrip("0123456789 ,") for name in [*names, last]))), bool(others)


def identifiers_of(entry: Entry) -> tuple[tuple[str, ...], str | None]:
    fields = entry.fields
    eprint = fields.get("eprint") or fields.get("arxiv") or fields.get("arxivid")
    links = [fields.get(name, "") for name in ("url", "ee", "journal", "booktitle", "volume", "howpublished")]
    texts = [fields.get("doi", ""), *(link for link in links if "10." in link or "abs/" in link or "iv" in link)]
    return identifiers_in(*(re.sub(r"[\\{}]", "", text) for text in texts), eprint and f"arXiv:{eprint}")
