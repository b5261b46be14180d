"""The marks by which a text points into its list of references: [3], [2, 5-7], (Lee, 2019)."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import regex

from localfact.checks.citations.citation import Citation
from localfact.checks.citations.extract.by_rule import candidate_mentions, points_to, without
from localfact.checks.citations.extract.line_wrapping import Unwrapped
from localfact.checks.citations.extract.list_entries import Line, split_lines
from localfact.checks.citations.parts.bylines import YEAR
from localfact.checks.citations.parts.given_names import name_likeness
from localfact.text.names import Likeness
from localfact.types import Span

_NUMBERS = r"[1-9]\d{0,2}(?:(?:\s?[,;–—-]\s?|\]\s?[–—-]\s?\[)[1-9]\d{0,2})*"
_LOCATOR = r"(?:,\s\p{L}{1,9}\.?\s?\d[\d.–-]{0,9})?"  # as in [3, p. 12]
# Not an index, as in x[2], and not a vector or an interval.
_BRACKETS = regex.compile(
    rf"(?<!\b\w{{1,2}}|`\w*|[\d_]|[=∈×]\s?|\b(?:interval|range|list|array|vector)\s)\\?\[\^?(?P<numbers>{_NUMBERS}){_LOCATOR}\\?\]"
    r"|\[\^?(?P<key>[\w+]{1,20})\]"
)
_FOOTNOTE = regex.compile(r"(?m)^\[\^([\w+]{1,20})\]:")
_RANGE = regex.compile(r"(\d+)(?:\]?\s?[–—-]\s?\[?(\d+))?")
_NO_AUTHOR = regex.compile(r"(?:March|April|May|June|July|August|Spring|Summer|Autumn|Fall|Winter|Table|Figure)\b")
_WIDEST_RANGE = 50


class Mark(NamedTuple):
    span: Span
    citations: tuple[int, ...]  # their places among the text's
    missing: tuple[str, ...] = ()  # what it points to that the list lacks
    is_label: bool = True  # rather than an author and a year


def find_marks(text: str, citations: Sequence[Citation]) -> list[Mark]:
    works = [one for one in citations if one.form != "author_year"]
    if not works:
        return []
    entries = _entries(text, works)
    rest = without(text, (one.span for one in works))
    return sorted([*_labels(rest, citations, entries), *_authors_and_years(text, rest, citations, entries)])


def _entries(text: str, works: Sequence[Citation]) -> list[Line]:
    """The lines of the list of references and all after it, also those that could not be read as citations."""
    lines = split_lines(text)
    first = next((one for one in works if one.form == "reference"), works[0])
    start = max(0, bisect_right(lines, first.span.start, key=lambda line: line.span.start) - 1)
    heading = next((number for number in range(start, -1, -1) if lines[number].is_heading), None)
    if heading is None and first.form != "reference" and not lines[start].marker.startswith("["):
        return []
    if heading is None and not lines[start].label and sum(one.form == "reference" for one in works) < 2:
        return []
    if heading is None and (label := lines[start].label or "").isdecimal() and label != "1":
        heading = next((number for number in range(start, -1, -1) if lines[number].label == "1"), None)
    return lines[start if heading is None else heading :]


def _labels(rest: str, citations: Sequence[Citation], entries: Sequence[Line]) -> Iterator[Mark]:
    labelled, in_footnotes = defaultdict[str, list[int]](list), defaultdict[str, list[int]](list)
    footnotes = set(_FOOTNOTE.findall(rest))
    for place, citation in enumerate(citations):
        at = bisect_right(entries, citation.span.start, key=lambda line: line.span.start) - 1
        is_on_it = at >= 0 and citation.span.start < entries[at].span.end and citation.form != "author_year"
        if label := citation.label or (entries[at].label if is_on_it else None):
            is_note = _FOOTNOTE.match(rest, rest.rfind("\n", 0, citation.span.start) + 1)
            (in_footnotes if is_note else labelled)[label].append(place)
    # Beside a numbered list, footnotes have numbers of their own.
    listed = {line.label for line in entries if line.label and not (labelled and "^" in line.marker)}
    labelled = labelled or in_footnotes
    listed |= labelled.keys()
    is_numbered = bool(entries) and any(map(str.isdecimal, labelled))
    starts = sorted(
        {line.span.start for line in entries if line.label} | {one.span.start for one in citations if one.label}
    )
    for found in _BRACKETS.finditer(rest):
        following = starts[min(bisect_left(starts, found.end()), len(starts) - 1)] if starts else -1
        if following >= found.end() and regex.fullmatch(r":?[ \t]*", rest, pos=found.end(), endpos=following):
            continue  # an entry's own label
        labels = _spelled_out(found["numbers"]) if found["numbers"] else [found["key"]]
        is_footnote = "^" in found[0] and footnotes.issuperset(labels)
        held = in_footnotes if is_footnote else labelled
        places = tuple(_next_of(held[label], citations, found.end()) for label in labels if label in held)
        may_lack = is_numbered and found["numbers"] and not is_footnote
        missing = tuple(label for label in labels if label not in listed) if may_lack else ()
        # A note that cites nothing still has a mark, which is no part of the sentence.
        is_remark = is_footnote and not _FOOTNOTE.match(rest, found.start())
        if missing or is_remark or (places and not (found["key"] or "").isdecimal()):
            yield Mark(Span(*found.span()), places, missing)


def _spelled_out(numbers: str) -> list[str]:
    ranges = [(int(first), int(last or first)) for first, last in _RANGE.findall(numbers)]
    if not all(0 <= last - first <= _WIDEST_RANGE for first, last in ranges):
        return []
    return list(dict.fromkeys(str(number) for first, last in ranges for number in range(first, last + 1)))


def _next_of(places: Sequence[int], citations: Sequence[Citation], position: int) -> int:
    """Each chapter may have a list of its own."""
    return next((place for place in places if citations[place].span.start >= position), places[-1])


def _authors_and_years(text: str, rest: str, citations: Sequence[Citation], entries: Sequence[Line]) -> list[Mark]:
    by_year = defaultdict[int | None, list[int]](list)
    for place, citation in enumerate(citations):
        by_year[citation.year] += [place] * (citation.form != "author_year")
    listing = text[entries[0].span.start :] if entries else ""
    tied, loose = list[Mark](), list[tuple[Mark, Citation]]()
    unwrapped = Unwrapped(rest)
    for found, is_likely in candidate_mentions(unwrapped.text):
        mention = replace(found, span=unwrapped.original(found.span))
        meant = [place for place in by_year[mention.year] if points_to(mention, citations[place])]
        if meant:
            tied.append(Mark(mention.span, _likeliest(text, mention, meant, citations), is_label=False))
        elif is_likely and entries and mention.span.end < entries[0].span.start and not _is_listed(mention, listing):
            loose.append((Mark(mention.span, (), (found.span.of(unwrapped.text),), is_label=False), mention))
    # "(Oslo, 2019)" is a mark only in a text that cites so.
    return tied + [
        mark for mark, mention in loose if mention.scholarly or (tied and not _NO_AUTHOR.match(mention.span.of(text)))
    ]


def _likeliest(text: str, mention: Citation, meant: Sequence[int], citations: Sequence[Citation]) -> tuple[int, ...]:
    """Among one author's works of one year: by the letter after the year, or else by the other authors."""
    lettered = regex.search(rf"{YEAR}[a-z]\b", mention.span.of(text))

    def fit(place: int) -> tuple[bool, bool]:
        work = citations[place]
        are_alike = all(
            name_likeness(*pair) is Likeness.SAME for pair in zip(mention.authors, work.authors, strict=False)
        )
        is_as_many = len(work.authors) > 2 if mention.more_authors else len(work.authors) == len(mention.authors)
        return bool(lettered and lettered[0] in work.written), are_alike and is_as_many

    best = max(map(fit, meant))
    return tuple(place for place in meant if fit(place) == best)


def _is_listed(mention: Citation, listing: str) -> bool:
    """In an entry that could not be read, or under an organisation's name."""
    name = max(regex.findall(r"\w+", "".join(mention.authors[:1])), key=len, default="")
    entry = rf"(?m)^\W*(?:\d+\W+)?[^\n,;]{{0,40}}\b{name}\b(?:(?!{YEAR})[\s\S]){{0,400}}{mention.year}"
    return name in listing and bool(regex.search(entry, listing))
