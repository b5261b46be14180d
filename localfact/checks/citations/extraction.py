"""Every citation in a text, by rule. Each finder sees only what the stricter ones before it left."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import regex

from localfact.checks.citations.bylines import BYLINE, ET_AL, HAN_BYLINE, REPORTS, YEAR, split_byline
from localfact.checks.citations.citation import Citation
from localfact.checks.citations.labelled import find_in_tables, find_labelled, find_stacked, with_later_lines
from localfact.checks.citations.prose import find_in_prose
from localfact.checks.citations.references import find_references, listed_entries
from localfact.sources.papers import bibtex
from localfact.sources.papers.bibtex_syntax import Entry, mended, parse_entries, with_crossrefs
from localfact.sources.papers.identifiers import find_identifiers
from localfact.text.names import Likeness, likeness
from localfact.types import Span

_ENTRY_KINDS = regex.compile(
    "article|book|booklet|conference|in(?:book|collection|proceedings)|manual|(?:masters|phd)?thesis|misc|online|"
    "proceedings|(?:tech)?report|unpublished|software|dataset|string"
)
_FIELD_NAMES = {"author": "authors", "journal": "venue", "booktitle": "venue", "journaltitle": "venue"}
_NEVER_COMPARED = ("volume", "number", "pages", "publisher")
_AUTHOR_YEAR = regex.compile(
    rf"(?<![\p{{Latin}}\p{{Cyrillic}}.'’-])(?P<byline>{BYLINE}|{HAN_BYLINE})"
    rf"(?:(?:['’]s)?\s?[(（](?P<year>{YEAR})[a-z]?(?:[,;:][^()\n]{{0,20}})?[)）]|(?P<inside>[,，]?\s?)(?P<year>{YEAR})[a-z]?(?=[;；,)）\]]))"
)
_GLUE = regex.compile("is|its?|the|paper|has|available|at|on|as|link|url|doi|arxiv|with")
_REPORTS = regex.compile(REPORTS)
_ET_AL = regex.compile(ET_AL)


def extract_citations(text: str) -> list[Citation]:
    """In the order of the text. A mention that points to a full citation in it is no citation of its own."""
    text = regex.sub(r"\r(?!\n)", "\n", text)
    found: list[Citation] = []
    for find in (_find_bibtex, find_in_tables, find_labelled, find_stacked, find_references, find_in_prose):
        found += find(without(text, (citation.span for citation in found)))
    found.sort(key=_place)
    limits = [*(citation.span.start for citation in found[1:]), len(text)]
    found = [
        one if one.form == "bibtex" else with_later_lines(text, one, limit)
        for one, limit in zip(found, limits, strict=False)
    ]
    rest = without(text, (citation.span for citation in found))
    mentions = list(find_mentions(rest))
    found = _with_identifiers(rest, sorted([*found, *mentions], key=_place))
    works = [citation for citation in found if citation.form != "author_year"]
    found = [
        one
        for one in found
        if one.form != "author_year" or one.identifiers or not any(points_to(one, work) for work in works)
    ]
    covered = without(text, (citation.span for citation in [*found, *mentions]))
    unread = [span for span in listed_entries(text) if span.of(covered) == span.of(text)]
    return sorted([*found, *(Citation(span, "reference", scholarly=False) for span in unread)], key=_place)


def without(text: str, spans: Iterable[Span]) -> str:
    """The text with these parts blanked, and its offsets unchanged."""
    pieces, position = [], 0
    for start, end in sorted(spans):
        if end > position:
            pieces += [text[position:start], "\n" * (end - max(start, position))]
            position = end
    return "".join([*pieces, text[position:]])


def points_to(mention: Citation, work: Citation) -> bool:
    """Whether an author and year, such as (Lee, 2019), mean this citation."""
    return (
        mention.year == work.year
        and bool(mention.authors and work.authors)
        and likeness(mention.authors[0], work.authors[0]) is Likeness.SAME
    )


def find_mentions(text: str) -> Iterator[Citation]:
    """An author and a year with no title."""
    for year in regex.finditer(YEAR, text):
        window = max(text.rfind("\n", max(0, year.start() - 200), year.start()) + 1, year.start() - 200)
        candidates = _AUTHOR_YEAR.finditer(text, window, year.end() + 25)
        match = next((match for match in candidates if match.start("year") == year.start()), None)
        if match is None:
            continue
        before = text[window : match.start()]
        bracketed = bool(regex.search(r"[(（\[](?:[^()（）]*[;；:]\s?|(?i:e\.g\.|see(?: also)?|cf\.),?\s)?$", before))
        formal = bool(_ET_AL.search(match["byline"])) or (bracketed and "&" in match["byline"])
        if match["inside"] is not None:
            plausible = bracketed and bool(match["inside"].strip() or len(match["byline"].split()) > 2)
        else:
            plausible = bool(
                _REPORTS.match(text, match.end()) or regex.search(r"(?i)(?:\bby|according to|\bsee)\s$", before)
            )
        if formal or (plausible and not regex.search(r"\p{Lu}{2}$", match["byline"].split()[0])):
            names, more = split_byline(match["byline"])
            yield Citation(Span(*match.span()), "author_year", None, names, more, int(year[0]), scholarly=formal)


def _place(citation: Citation) -> Span:
    return citation.span


def _find_bibtex(text: str) -> Iterator[Citation]:
    entries = [
        entry for entry in parse_entries(text, {}) if _ENTRY_KINDS.fullmatch(entry.kind) or "title" in entry.fields
    ]
    for entry in with_crossrefs(entries):
        repaired = mended(entry, text) if entry.problem else None
        yield replace(_from_entry(repaired), mended=entry.problem) if repaired else _from_entry(entry)


def _from_entry(entry: Entry) -> Citation:
    authors, more_authors = bibtex.authors_of(entry)
    if len(authors) == 1 and (authors[0].count(",") > 2 or ";" in authors[0]):  # commas where BibTeX wants "and"
        authors = split_byline(authors[0]).names
    dois, arxiv = bibtex.identifiers_of(entry)
    unread = [_FIELD_NAMES.get(name, name) for name in entry.undefined if name in (*_FIELD_NAMES, "title", "year")]
    written_doi = entry.fields.get("doi", "").strip().lower()
    return Citation(
        entry.span,
        "bibtex",
        title=bibtex.title_of(entry) or None,
        authors=authors,
        more_authors=more_authors,
        year=next(iter(bibtex.years_of(entry)), None),
        venue=bibtex.venue_of(entry) or None,
        dois=(written_doi,) if written_doi.startswith("10.") and not (dois or arxiv) else dois,
        arxiv=arxiv,
        other_fields=(*unread, *(name for name in _NEVER_COMPARED if name in entry.fields)),
        label=entry.key,
        problem=entry.problem,
    )


def _with_identifiers(text: str, citations: Sequence[Citation]) -> list[Citation]:
    """An identifier belongs to the citation that it closely follows; any other is a citation by itself."""
    found = list(citations)
    bare = []
    for identifier in find_identifiers(text):
        dois, arxiv = ((identifier.value,), None) if identifier.kind == "doi" else ((), identifier.value)
        place = next((at for at in reversed(range(len(found))) if found[at].span.end <= identifier.span.start), None)
        owner = None if place is None else found[place]
        if owner and owner.form != "bibtex" and (identifier.kind, identifier.value) in owner.identifiers:
            continue
        gap = text[owner.span.end : identifier.span.start] if owner else ""
        if (
            place is None
            or owner is None
            or owner.form == "bibtex"
            or identifier.kind in dict(owner.identifiers)
            or not _is_glue(gap)
        ):
            bare.append(Citation(identifier.span, "identifier", dois=dois, arxiv=arxiv))
            continue
        span = Span(owner.span.start, identifier.span.end)
        found[place] = replace(owner, span=span, dois=owner.dois or dois, arxiv=owner.arxiv or arxiv, scholarly=True)
    return [*found, *bare]


def _is_glue(gap: str) -> bool:
    return gap.count("\n") < 2 and len(gap) < 60 and all(map(_GLUE.fullmatch, regex.findall(r"\w+", gap.lower())))
