"""A catalogue holds only a preprint's latest title and authors, which another version need not share."""

from collections.abc import Sequence
from dataclasses import replace

import regex

from localfact.checks.citations.citation import Citation
from localfact.checks.citations.match.fields import Agreement, Field, pair_names
from localfact.sources.papers import Kind, Work
from localfact.sources.papers.bibtex import is_preprint_venue


def may_be_earlier(citation: Citation, work: Work) -> bool:
    """Whether a version of this preprint before the one that is held may be meant."""
    if work.kind is not Kind.PREPRINT or work.versions == 1:
        return False
    if version := _cited_version(citation):
        return not work.versions or version < work.versions
    return not _cites_a_publication(citation)


def excused(field: Field, citation: Citation, versions: Sequence[Work]) -> Field:
    """Doubt in place of a difference that a version which is not held would explain."""
    if field.fit is not Agreement.DIFFERS:
        return field
    for work in versions:
        if may_be_earlier(citation, work) and _may_have_changed(field.name, citation, work):
            return replace(
                field, fit=Agreement.DOUBTFUL, remark="an earlier version, which is not held, may have had it so"
            )
    if field.name == "title" and _cites_a_publication(citation) and all(w.kind is Kind.PREPRINT for w in versions):
        return replace(
            field, fit=Agreement.DOUBTFUL, remark="only the preprint is held, and a journal may change a title"
        )
    return field


def _may_have_changed(name: str, citation: Citation, work: Work) -> bool:
    if name == "year":
        return not work.versions and min(work.years, default=0) < (citation.year or 0) < max(work.years, default=0)
    if name != "authors":
        return name == "title"
    # People join a paper, or leave it. One in the place of another is taken for an error, unless a version is named.
    shared = len(pair_names(citation.authors, work.authors))
    return shared > 0 and (shared in (len(citation.authors), len(work.authors)) or bool(_cited_version(citation)))


def _cites_a_publication(citation: Citation) -> bool:
    return not is_preprint_venue(citation.venue) if citation.venue else bool(citation.dois)


def _cited_version(citation: Citation) -> int:
    named = regex.search(r"(?:\d{4}\.\d{4,5}|/\d{7})v(\d{1,3})\b|\b[Vv]ersion[\s={]{1,4}(\d{1,2})\b", citation.written)
    return int(named[1] or named[2]) if named else 0
