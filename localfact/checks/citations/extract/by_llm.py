"""Citations that the rules missed, found by the LLM. Only what stands in the response is kept."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import regex
from pydantic import BaseModel, Field

from localfact.checks.citations.citation import Citation
from localfact.checks.citations.extract.by_rule import completed, without
from localfact.checks.citations.extract.distant_fields import with_distant_fields
from localfact.checks.citations.parts.bylines import BYLINE, YEAR, split_byline
from localfact.models.llm import Failure, LlmClient, Request
from localfact.text.sentences import split_sentences
from localfact.types import Span

_LONGEST_PART = 1200
_MOST_A_PART = 10
_REPLY_TOKENS = 700
_NEARBY = 200
_HINT = regex.compile(rf"{YEAR}|\bet al\b|(?i:\b(?:papers?|stud(?:y|ies)|articles?|titled|стать\w+|работ\w+)\b)|论文")
_BYLINE = regex.compile(BYLINE)


class _Cited(BaseModel):
    title: str
    authors: str
    year: str
    venue: str


class _Reply(BaseModel):
    citations: list[_Cited] = Field(max_length=_MOST_A_PART)


@dataclass
class Extraction:
    citations: list[Citation]
    failures: list[tuple[Span, str]] = field(default_factory=list)


def extend_by_llm(llm: LlmClient, responses: Sequence[str], found: Sequence[list[Citation]]) -> list[Extraction]:
    extractions = [Extraction(list(citations)) for citations in found]
    parts = [(place, span) for place, text in enumerate(responses) for span in _unread_parts(text, found[place])]
    requests = [
        Request("citations_extract", {"text": span.of(responses[place])}, _Reply, _REPLY_TOKENS)
        for place, span in parts
    ]
    for (place, span), outcome in zip(parts, llm.ask(requests), strict=True):
        extraction = extractions[place]
        if isinstance(outcome, Failure):
            extraction.failures.append((span, outcome.message))
            continue
        _add(extraction.citations, responses[place], span, outcome.value.citations)
    return extractions


def _add(citations: list[Citation], text: str, part: Span, replies: Sequence[_Cited]) -> None:
    """Only the part is looked at, so that the work does not grow with the rest of the response."""
    first = bisect_right(citations, part.start, key=lambda one: one.span.end)
    last = bisect_left(citations, part.end, key=lambda one: one.span.start)
    words, known = part.of(text), [_moved(one, -part.start) for one in citations[first:last]]
    for cited in replies:
        if citation := _anchored(words, cited, known):
            others = [other for other in known if not other.span.overlaps(citation.span)]
            earliest = max((one.span.end for one in others if one.span < citation.span), default=0)
            limit = min((one.span.start for one in others if one.span > citation.span), default=len(words))
            whole = completed(words, with_distant_fields(words, citation, earliest, limit))
            known = sorted([*others, whole], key=lambda one: one.span)
    citations[first:last] = [_moved(one, part.start) for one in known]


def _moved(citation: Citation, by: int) -> Citation:
    return replace(citation, span=Span(citation.span.start + by, citation.span.end + by))


def _unread_parts(text: str, citations: Sequence[Citation]) -> Iterator[Span]:
    """Runs of sentences, outside lists and BibTeX that the rules have read, which hint at a further citation."""
    listed = without(
        text, (one.span for one in citations if one.form == "bibtex" or (one.form == "reference" and one.title))
    )
    unread = without(text, (one.span for one in citations if _is_read(one)))
    parts: list[Span] = []
    for sentence in split_sentences(listed):
        if parts and sentence.end - parts[-1].start <= _LONGEST_PART:
            parts[-1] = Span(parts[-1].start, sentence.end)
        else:
            parts.append(sentence)
    return (part for part in parts if _HINT.search(part.of(unread)))


def _is_read(citation: Citation) -> bool:
    """The LLM may replace only a citation whose title was not found, and never a BibTeX entry."""
    return bool(citation.title) or citation.form == "bibtex"


def _anchored(text: str, cited: _Cited, known: Sequence[Citation]) -> Citation | None:
    part = Span(0, len(text))
    unread = without(text, (one.span for one in known if _is_read(one)))
    title = _find(unread, cited.title.strip(" .,\"'"), part, part.start)
    if title is None or len(title.of(text)) < 8 or regex.search(rf"\bet al\b|\({YEAR}\)", title.of(text)):
        return None
    unread = without(unread, [title])
    near = Span(max(part.start, title.start - _NEARBY), min(part.end, title.end + _NEARBY))
    authors, year, venue = (
        _find(unread, value, near, title.start) for value in (cited.authors, cited.year, cited.venue)
    )
    year = year if regex.fullmatch(YEAR, cited.year) else None
    # The response says where the list of authors ends: the LLM may have cut it short.
    byline = _BYLINE.match(unread, authors.start) if authors else None
    if byline is None and year is None:
        return None
    authors = Span(*byline.span()) if byline else None
    venue = venue if venue and not any(venue.overlaps(other) for other in (authors, year) if other) else None
    spans = [span for span in (title, authors, year, venue) if span]
    whole = Span(min(span.start for span in spans), max(span.end for span in spans))
    replaced = [one for one in known if one.span.overlaps(whole)]
    if any(map(_is_read, replaced)):
        return None
    names, more = split_byline(byline[0] if byline else "")
    if authors and regex.search(r"\p{Lu}[\w.]*,?\s(?:and\s|&\s)?$", unread[max(0, authors.start - 40) : authors.start]):
        more = True  # names may stand before those that the LLM copied
    return Citation(
        whole,
        "llm",
        title=" ".join(title.of(text).split()),
        authors=names,
        more_authors=more,
        year=int(cited.year) if year else None,
        venue=venue.of(text) if venue else None,
        dois=tuple(doi for one in replaced for doi in one.dois),
        arxiv=next((one.arxiv for one in replaced if one.arxiv), None),
    )


def _find(text: str, wanted: str, within: Span, near: int) -> Span | None:
    if not wanted.strip():
        return None
    pattern = r"\s{1,20}".join(map(regex.escape, wanted.split()))
    spans = [Span(*match.span()) for match in regex.compile(pattern, regex.IGNORECASE).finditer(text, *within)]
    return min(spans, key=lambda span: abs(span.start - near), default=None)
