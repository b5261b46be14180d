"""What the rest of a sentence says of a citation in prose, however far from the title."""

from dataclasses import replace

import regex

from localfact.checks.citations.citation import Citation
from localfact.checks.citations.extract.in_prose import (
    APPEARED,
    CLAUSE_END,
    NAMED_VENUE,
    OF_SOMETHING_ELSE,
    SENTENCE_END,
)
from localfact.checks.citations.parts.bylines import BYLINE, YEAR, split_byline
from localfact.checks.citations.parts.numbering import NUMBERING, read_numbering
from localfact.index.catalogue.venues import names_a_venue
from localfact.sources.papers.identifiers import identifiers_in, without_identifiers

# Not "since 2015", "the 2003 heat wave", "the 1990s" or "2000 samples".
_DATE = regex.compile(
    rf"(?<!\b(?i:since|until|after|before|by|as\sof|between|and|to|than|of(?<!(?:year|paper|study|article)\sof))\s){YEAR}"
    r"(?![%\p{Latin}-]|\s(?!papers)\p{Ll}{4,}s\b)"
    r"(?:(?<!\b(?i:the|an?)\s\d+)|(?!\s\p{Ll})|(?=\s(?:paper|study|article|work|publication|classic|preprint|issue)))"
)
_VENUE = regex.compile(rf"(?:{APPEARED}|\d|\bis|\bfound|\bprinted)\s(?:in|at|of|dans|в|на)\s(?:der\s)?{NAMED_VENUE}")
_AUTHORS = regex.compile(
    r"\b(?:(?:is\s(?:an?\s)?(?:\w+\s)?(?:paper|review|study|article|work)|written|authored|led)\sby"
    rf"|(?:[Ii]ts|[Tt]he|whose)\s(?:\w+\s)?authors?(?:,|\s(?:is|are|was|were)))\s(?P<byline>{BYLINE})"
)
_PLACE = regex.compile(NUMBERING)
_CONTENT = regex.compile(
    r"\b(?:show|f[io]u?nd|argu|report|conclud|suggest|claim|reveal|demonstrat|stat|predict|estimat)\w{0,3}\sthat\b"
)
_SAME_WORK = regex.compile(
    r"\s{0,3}(?:(?:It|Its|(?:The|This|That|Their)\s(?:\w+\s)?(?:paper|study|article|work|preprint|publication|year|date))\b"
    r"|They\s(?=\w+\sit\b)|(?=Published|Originally)|(?:Er|Sie|Il|Elle)\b|(?:Der|Die)\s(?:Aufsatz|Artikel|Studie|Arbeit)"
    r"|L['’](?:article|étude)|El\s(?:artículo|estudio))"
)
_ITS_PUBLICATION = regex.compile(
    rf"(?i:{APPEARED})|\b(?:dates?|dated|stammt|written|wrote|printed|issued|publication|is\sfrom|authors?|DOI|arXiv)\b|{NUMBERING}"
)
_FOUND_AT = regex.compile(
    r"\b(?:find|read|get|access)\s(?:it|th(?:e|is)\s(?:paper|article|study))\s(?:in|at|on|under)\b"
)
# Not inside a journal's short name.
_END = regex.compile(
    rf"(?!(?<=\b\p{{Lu}}\p{{L}}{{0,7}})\.\s(?:\p{{Lu}}\p{{L}}{{0,7}}\.|[B-H]\b|\d))(?:{CLAUSE_END.pattern})"
)
_FARTHEST = 1000
_MOST_SENTENCES = 4


def with_distant_fields(text: str, citation: Citation, earliest: int, limit: int) -> Citation:
    """`earliest` and `limit` are where its neighbours end and begin. Such a field is checked, but never refutes."""
    start, end = citation.span
    stop = SENTENCE_END.search(text, max(0, start - _FARTHEST), start)
    opening = stop.end() if stop else max(0, start - _FARTHEST)
    lead = text[opening:start] if earliest <= opening and not OF_SOMETHING_ELSE.search(text, opening, start) else ""
    after = " ; ".join(_sentences_after(text, end, limit))
    dois, arxiv = identifiers_in(after)
    said = without_identifiers(f"{after} ; {lead}")
    year = None if citation.year else _DATE.search(said)
    venues = [] if citation.venue else [found["venue"] for found in _VENUE.finditer(said)]
    place = "" if any(citation.numbering) else ", ".join(found[0] for found in _PLACE.finditer(said))
    far = citation
    if year:
        far = replace(far, year=int(year[0]), far_fields=(*far.far_fields, "year"))
    if venue := next(filter(names_a_venue, venues), None):
        far = replace(far, venue=venue, far_fields=(*far.far_fields, "venue"))
    if not citation.authors and (named := _AUTHORS.search(after)):
        names = split_byline(named["byline"]).names
        far = replace(far, authors=names, more_authors=True, far_fields=(*far.far_fields, "authors"))
    if dois and not citation.dois:
        far = replace(far, dois=dois[:1], far_fields=(*far.far_fields, "doi"))
    if arxiv and not citation.arxiv:
        far = replace(far, arxiv=arxiv, far_fields=(*far.far_fields, "arxiv"))
    if place and (far.venue or far.year or "vol" in place.lower()):
        numbering = read_numbering(place, [far.year])
        far = replace(far, numbering=numbering, far_fields=(*far.far_fields, *numbering._fields))
    far = replace(far, scholarly=far.scholarly or bool(far.identifiers))
    others = (
        replace(far, venue=other.venue or far.venue, authors=other.authors or far.authors, alternatives=())
        for other in citation.alternatives
    )
    return replace(far, alternatives=tuple(others))


def _sentences_after(text: str, position: int, limit: int) -> list[str]:
    """The rest of its own, and the next ones that tell of its publication; each as far as it is about the paper."""
    parts: list[str] = []
    for number in range(_MOST_SENTENCES):
        stop = _END.search(text, position - (number == 0), position + _FARTHEST)
        end = max(position, stop.end() if stop else min(len(text), position + _FARTHEST))
        if end > limit:  # it leads to another citation, whose fields these may be
            break
        sentence = text[position:end]
        others = [*OF_SOMETHING_ELSE.finditer(sentence), *_CONTENT.finditer(sentence)]
        cut = min((other.start() for other in others), default=len(sentence))
        # The main clause may go on after an aside: ", which builds on older work, came out in 2003".
        resumed = regex.search(rf",\s(?:and\s)?(?:was\s)?(?:first\s)?{APPEARED}.*", sentence[cut:])
        if (
            number == 0
            or (_ITS_PUBLICATION.search(sentence) and _SAME_WORK.match(sentence))
            or _FOUND_AT.search(sentence)
        ):
            parts.append(sentence[:cut] + (resumed[0] if resumed else ""))
        if "\n" in text[end - 1 : end + 1] and not _SAME_WORK.match(text, end):
            break
        position = end
    return parts
