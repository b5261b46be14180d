"""OpenAlex works: the snapshot's JSON Lines, and pages of the API."""

import re
from typing import Any

from localfact.sources.base import Problems
from localfact.sources.batches import Records
from localfact.sources.json_records import has_keys
from localfact.sources.papers.dumps import read_json
from localfact.sources.papers.identifiers import identifiers_in
from localfact.sources.papers.work import Kind, Work, plain, split_retraction, years_in
from localfact.sources.streams import Stream

_API_AUTHOR_LIMIT = 100


def recognises(head: bytes) -> bool:
    return has_keys(head, "publication_year|authorships", "title|display_name") and not has_keys(head, "text")


def read(stream: Stream, problems: Problems) -> Records:
    return read_json(_work, stream, problems)


def _work(record: dict[str, Any]) -> Work:
    title, marked = split_retraction(plain(record.get("title") or record.get("display_name")))
    authorships = record.get("authorships") or ()
    names = (plain((one.get("author") or {}).get("display_name") or one.get("raw_author_name")) for one in authorships)
    authors = tuple(filter(None, names))
    location = record.get("primary_location") or {}
    source = location.get("source") or record.get("host_venue") or {}
    links = [place.get("landing_page_url") or "" for place in (location, *(record.get("locations") or ())) if place]
    dois, arxiv = identifiers_in(record.get("doi"), *(link for link in links if "arxiv" in link.lower()))
    preprint = source.get("type") == "repository" or record.get("type") in ("preprint", "posted-content")
    venue = plain(source.get("display_name") or location.get("raw_source_name"))
    date = plain(record.get("publication_date"))
    years = years_in(record.get("publication_year") or date)
    biblio = record.get("biblio") or {}
    return Work(
        source=f"openalex:{record['id'].rpartition('/')[2]}",
        title=title,
        authors=authors,
        more_authors=len(authorships) == _API_AUTHOR_LIMIT or len(authors) < len(authorships),
        years=years,
        venues=(venue,) if venue and not preprint else (),
        kind=Kind.PREPRINT if preprint else Kind.JOURNAL if source.get("type") == "journal" else Kind.OTHER,
        dois=dois,
        arxiv=arxiv,
        date=date if re.fullmatch(r"\d{4}-\d\d-\d\d", date) else str(years[0]) if years else None,
        abstract=_abstract(record.get("abstract_inverted_index") or {}),
        retracted=marked or record.get("is_retracted") is True,
        volume=str(biblio.get("volume") or ""),
        issue=str(biblio.get("issue") or ""),
        pages="-".join(dict.fromkeys(str(page) for name in ("first_page", "last_page") if (page := biblio.get(name)))),
    )


def _abstract(positions: dict[str, list[int]]) -> str:
    placed = sorted((int(place), word) for word, places in positions.items() for place in places)
    return plain(" ".join(word for _, word in placed))
