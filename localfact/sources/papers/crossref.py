"""Crossref: the public data files in both forms, and replies of the API."""

import re
from typing import Any

from localfact.sources.base import Problems
from localfact.sources.batches import Records
from localfact.sources.json_records import has_keys
from localfact.sources.papers.dumps import read_json
from localfact.sources.papers.identifiers import identifiers_in
from localfact.sources.papers.work import Kind, Work, plain, split_retraction, years_in
from localfact.sources.streams import Stream

_PUBLICATION_DATES = ("issued", "published-print", "published-online", "published")
_RETRACTIONS = ("retraction", "withdrawal", "removal")
_UNTITLED_TYPES = ("component", "journal-issue", "journal-volume", "grant")
_KINDS = {"posted-content": Kind.PREPRINT, "journal-article": Kind.JOURNAL}
_ABSTRACT_HEADING = re.compile(r"^\s*<(?:jats:)?title>[^<]*</(?:jats:)?title>")


def recognises(head: bytes) -> bool:
    return has_keys(head, "DOI", "date-parts|container-title|reference-count|is-referenced-by-count")


def read(stream: Stream, problems: Problems) -> Records:
    return read_json(_work, stream, problems)


def _work(record: dict[str, Any]) -> Work | None:
    titles = _texts(record, "title")
    if not titles and record.get("type") in _UNTITLED_TYPES:
        return None
    title, marked = split_retraction(titles[0] if titles else "")
    for subtitle in _texts(record, "subtitle")[:1]:
        title = title if not title or subtitle.lower() in title.lower() else f"{title}: {subtitle}"
    people = record.get("author") or record.get("editor") or ()
    names = (", ".join(filter(None, (one.get("family"), one.get("given")))) or one.get("name") for one in people)
    parts = [((record.get(name) or {}).get("date-parts") or [[]])[0] for name in _PUBLICATION_DATES]
    dates = ["-".join(f"{int(part):02}" for part in date if part) for date in parts if date and date[0]]
    doi = record["DOI"].strip().lower()
    venues = [*_texts(record, "container-title"), *_texts(record, "short-container-title")]
    # A notice's `update-to` names the retracted work, which may be the record itself.
    updates = [one for one in record.get("update-to") or () if one.get("DOI", "").lower() == doi]
    return Work(
        source=f"doi:{doi}",
        title=title,
        authors=tuple(filter(None, map(plain, names))),
        years=years_in(*dates),
        venues=tuple(dict.fromkeys([*venues, *_texts(record.get("event") or {}, "acronym")])),
        kind=_KINDS.get(record.get("type", ""), Kind.OTHER),
        dois=(doi,),
        arxiv=identifiers_in(doi)[1],
        date=dates[0] if dates else None,
        abstract=plain(_ABSTRACT_HEADING.sub("", record.get("abstract") or "")),
        retracted=marked or any(one.get("type") in _RETRACTIONS for one in [*updates, *record.get("updated-by", ())]),
        volume=str(record.get("volume") or ""),
        issue=str(record.get("issue") or ""),
        pages=str(record.get("article-number") or record.get("page") or ""),
    )


def _texts(record: dict[str, Any], field: str) -> list[str]:
    value = record.get(field) or ()
    return list(filter(None, map(plain, [value] if isinstance(value, str) else value)))
