"""DBLP's XML."""

import re

from lxml import etree

from localfact.sources.base import Problems
from localfact.sources.batches import Records
from localfact.sources.papers.dumps import child_texts, read_xml
from localfact.sources.papers.identifiers import identifiers_in
from localfact.sources.papers.work import Kind, Work, years_in
from localfact.sources.streams import Stream

_PUBLICATIONS = "article|inproceedings|proceedings|book|incollection|phdthesis|mastersthesis|data"
_TAGS = f"{_PUBLICATIONS}|www"


def recognises(head: bytes) -> bool:
    return head.lstrip().startswith(b"<") and bool(
        re.search(rf"<dblp[\s>]|<(?:{_PUBLICATIONS})\s[^<>]*\bmdate=".encode(), head)
    )


def read(stream: Stream, problems: Problems) -> Records:
    return read_xml(_TAGS, _work, stream, problems)


def _work(record: etree._Element) -> Work | None:
    if record.tag == "www":  # people's home pages
        return None
    fields = child_texts(record)
    venues = fields.get("journal") or fields.get("booktitle") or fields.get("school") or []
    dois, arxiv = identifiers_in(*fields.get("ee", ()), *fields.get("volume", ()))
    preprint = venues == ["CoRR"] or (record.tag == "article" and "informal" in record.get("publtype", ""))
    years = years_in(*fields.get("year", ()))
    return Work(
        source=f"dblp:{record.get('key', '')}",
        title=fields.get("title", [""])[0].removesuffix("."),
        authors=tuple(name.rstrip("0123456789").strip() for name in fields.get("author") or fields.get("editor", [])),
        years=years,
        venues=() if preprint else tuple(venues),
        kind=Kind.PREPRINT if preprint else Kind.JOURNAL if record.tag == "article" else Kind.OTHER,
        dois=dois,
        arxiv=arxiv,
        date=str(years[0]) if years else None,
        retracted="withdrawn" in record.get("publtype", ""),
        volume="" if preprint else fields.get("volume", [""])[0],
        issue=fields.get("number", [""])[0],
        pages=fields.get("pages", [""])[0],
    )
