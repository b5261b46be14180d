"""Every citation in a text, by rule. Each finder sees only what the stricter ones before it left."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import regex

from localfact.checks.citations.citation import Citation
from localfact.checks.citations.extract.distant_fields import with_distant_fields
from localfact.checks.citations.extract.in_prose import find_in_prose
from localfact.checks.citations.extract.labelled_fields import (
    find_in_tables,
    find_labelled,
    find_ris,
    find_stacked,
    with_later_lines,
)
from localfact.checks.citations.extract.line_wrapping import Unwrapped
from localfact.checks.citations.extract.list_entries import begins_with_authors, find_entries
from localfact.checks.citations.extract.reference_styles import find_references
from localfact.checks.citations.parts.bylines import BYLINE, ET_AL, HAN_BYLINE, REPORTS, YEAR, split_byline
from localfact.checks.citations.parts.given_names import name_likeness
from localfact.checks.citations.parts.numbering import Numbering
from localfact.sources.papers import bibtex
from localfact.sources.papers.bibtex_syntax import Entry, mended, parse_entries, with_crossrefs
from localfact.sources.papers.identifiers import find_identifiers, identifiers_in
from localfact.text.names import Likeness, parse_name
from localfact.types import Span

_ENTRY_KINDS = regex.compile(
    "article|book|booklet|conference|in(?:book|collection|proceedings)|manual|(?:masters|phd)?thesis|misc|online|"
    "proceedings|(?:tech)?report|unpublished|software|dataset|string"
)
_FIELD_NAMES = {"author": "authors", "journal": "venue", "booktitle": "venue", "journaltitle": "venue"}
_AUTHOR_YEAR = regex.compile(
    rf"(?<![\p{{Latin}}\p{{Cyrillic}}.'’-])(?P<byline>{BYLINE}|{HAN_BYLINE})"
    rf"(?:(?:['’]s)?\s?[(（](?P<year>{YEAR})[a-z]?(?:[,;:][^()\n]{{0,20}})?[)）]|(?P<inside>[,，]?\s?)(?P<year>{YEAR})[a-z]?(?=[;；,)）\]]))"
)
_GLUE = regex.compile("is|its?|the|paper|has|available|at|on|as|link|url|doi|arxiv|with")
_REPORTS = regex.compile(REPORTS)
_ET_AL = regex.compile(ET_AL)
_FEWEST_UNREAD_WORDS = 4


def extract_citations(text: str) -> list[Citation]:
    """In the order of the text. A mention that points to a full citation in it is no citation of its own."""
    text = regex.sub(r"\r(?!\n)", "\n", text)
    found: list[Citation] = []
    labelled = (find_in_tables, find_labelled, find_stacked)
    for find in (_find_bibtex, find_ris, *labelled, find_references, _find_in_wrapped_prose):
        found += find(without(text, (citation.span for citation in found)))
    found.sort(key=_place)
    limits = [*(citation.span.start for citation in found[1:]), len(text)]
    found = [
        one if one.form == "bibtex" else with_later_lines(text, one, limit)
        for one, limit in zip(found, limits, strict=False)
    ]
    rest = without(text, (citation.span for citation in found))
    found = _with_identifiers(rest, sorted([*found, *find_mentions(rest)], key=_place))
    found = _with_unread_entries(text, sorted(found, key=_place))
    works = defaultdict(list)
    for work in {(one.year, one.authors[:1]): one for one in found if one.form != "author_year"}.values():
        for key in _author_year_keys(work):
            works[key].append(work)
    return [
        completed(text, one)
        for one in found
        if one.form != "author_year"
        or one.identifiers
        or not any(points_to(one, work) for key in _author_year_keys(one) for work in works[key])
    ]


def completed(text: str, citation: Citation) -> Citation:
    """With its text, and with every DOI in that, wherever it stands."""
    written = citation.span.of(text)
    dois, arxiv = ((), None) if citation.form == "bibtex" else identifiers_in(written)
    dois = tuple(dict.fromkeys([*citation.dois, *dois]))
    return replace(citation, written=written, dois=dois, arxiv=citation.arxiv or arxiv)


def _author_year_keys(citation: Citation) -> set[tuple[int | None, str]]:
    """Names that are the same share one, so that no mention need be compared with every work."""
    name = parse_name(citation.authors[0] if citation.authors else "")
    words = [word for word in (*name.family, *name.given) if len(word) > 1] or name.family
    return {(citation.year, regex.sub("(?<!^)[aeiouyjh]", "", word)[:3]) for word in words}


def _find_in_wrapped_prose(text: str) -> Iterator[Citation]:
    joined = Unwrapped(text)
    found = find_in_prose(joined.text)
    for place, citation in enumerate(found):
        earliest = found[place - 1].span.end if place else 0
        limit = found[place + 1].span.start if place + 1 < len(found) else len(joined.text)
        whole = with_distant_fields(joined.text, citation, earliest, limit)
        yield replace(whole, span=joined.original(citation.span))


def _with_unread_entries(text: str, citations: Sequence[Citation]) -> list[Citation]:
    """An entry of which only an identifier or a mention was read is kept whole, so that the rest does not pass."""
    starts, ends = [one.span.start for one in citations], [one.span.end for one in citations]
    rest = without(text, (one.span for one in citations))
    unread: list[Citation] = []
    absorbed: set[int] = set()
    entries = [
        (span, is_plain, range(bisect_right(ends, span.start), bisect_left(starts, span.end)))
        for span, is_plain in find_entries(text)
    ]
    among_publications = any(one.form == "reference" and one.scholarly for one in citations)
    for span, is_plain, inside in entries:
        is_signed = is_plain and begins_with_authors(span.of(text))
        if any(_is_whole(citations[at], span, is_signed) for at in inside):
            continue
        if inside and (not is_plain or len(regex.findall(r"\p{L}{2,}", span.of(rest))) < _FEWEST_UNREAD_WORDS):
            continue
        absorbed.update(inside)
        unread.append(Citation(span, "reference", scholarly=is_plain or among_publications, unread=True))
    in_plain = {at for _, is_plain, inside in entries if is_plain for at in inside}
    kept = (
        replace(one, scholarly=True) if one.form == "reference" and (among_publications or at in in_plain) else one
        for at, one in enumerate(citations)
        if at not in absorbed
    )
    return sorted([*unread, *kept], key=_place)


def _is_whole(citation: Citation, entry: Span, is_signed: bool) -> bool:
    """As opposed to a scrap of the entry: an identifier, a name with a year, or quoted words without its authors."""
    if citation.span.start < entry.start - 20 or citation.span.end > entry.end:
        return True
    return citation.form not in ("author_year", "identifier") and not (
        citation.form == "prose" and is_signed and not citation.authors
    )


def without(text: str, spans: Iterable[Span]) -> str:
    """The text with these parts blanked, and its offsets unchanged."""
    pieces, position = [], 0
    for start, end in sorted(spans):
        if end > position:
            pieces += [text[position : max(start, 0)], "\n" * (end - max(start, position))]
            position = end
    return "".join([*pieces, text[position:]])


def points_to(mention: Citation, work: Citation) -> bool:
    """Whether an author and year, such as (Lee, 2019), mean this citation."""
    return (
        mention.year == work.year
        and bool(mention.authors and work.authors)
        and name_likeness(mention.authors[0], work.authors[0]) is Likeness.SAME
    )


def find_mentions(text: str) -> Iterator[Citation]:
    """An author and a year with no title."""
    return (mention for mention, is_likely in candidate_mentions(text) if is_likely)


def candidate_mentions(text: str) -> Iterator[tuple[Citation, bool]]:
    """Each name before a year, and whether it is likely to be a citation even with no entry to point to."""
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
        is_likely = formal or (plausible and not regex.search(r"\p{Lu}{2}$", match["byline"].split()[0]))
        names, more = split_byline(match["byline"])
        yield Citation(Span(*match.span()), "author_year", None, names, more, int(year[0]), scholarly=formal), is_likely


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
    dois = dois or identifiers_in(entry.fields.get("note"))[0]
    venue = bibtex.venue_of(entry)
    written_doi = entry.fields.get("doi", "").strip().lower()
    return Citation(
        entry.span,
        "bibtex",
        title=bibtex.title_of(entry) or None,
        authors=authors,
        more_authors=more_authors,
        year=next(iter(bibtex.years_of(entry)), None),
        venue=venue or None,
        dois=(written_doi,) if regex.search(r"\d", written_doi) and not (dois or arxiv) else dois,
        arxiv=arxiv,
        other_fields=(*unread, *["publisher"] * ("publisher" in entry.fields)),
        numbering=Numbering() if bibtex.is_preprint_venue(venue) else Numbering(*bibtex.numbering_of(entry)),
        label=entry.key,
        problem=entry.problem,
    )


def _with_identifiers(text: str, citations: Sequence[Citation]) -> list[Citation]:
    """An identifier belongs to the citation that it closely follows; any other is a citation by itself."""
    found = list(citations)
    starts, bare = [citation.span.start for citation in citations], list[Citation]()
    for identifier in find_identifiers(text):
        dois, arxiv = ((identifier.value,), None) if identifier.kind == "doi" else ((), identifier.value)
        place = bisect_left(starts, identifier.span.start) - 1
        owner = found[place] if place >= 0 else None
        if owner and owner.form != "bibtex" and (identifier.kind, identifier.value) in owner.identifiers:
            continue
        if bare and identifier.span.start - bare[-1].span.end < 4 and (bare[-1].dois, bare[-1].arxiv) == (dois, arxiv):
            continue  # a Markdown link's text and its address
        if (
            owner is None
            or owner.form == "bibtex"
            or identifier.kind in dict(owner.identifiers)
            or not _is_glue(text[owner.span.end : min(identifier.span.start, owner.span.end + 60)])
        ):
            bare.append(Citation(identifier.span, "identifier", dois=dois, arxiv=arxiv))
            continue
        span = Span(owner.span.start, identifier.span.end)
        found[place] = replace(owner, span=span, dois=owner.dois or dois, arxiv=owner.arxiv or arxiv, scholarly=True)
    return [*found, *bare]


def _is_glue(gap: str) -> bool:
    return gap.count("\n") < 2 and len(gap) < 60 and all(map(_GLUE.fullmatch, regex.findall(r"\w+", gap.lower())))
