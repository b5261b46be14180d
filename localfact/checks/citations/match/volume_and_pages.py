"""Comparing a cited volume, issue and pages with where the work appeared."""

from collections.abc import Iterator, Sequence

import regex

from localfact.checks.citations.citation import Citation
from localfact.checks.citations.match.fields import Agreement, Field, compare_venue, printings
from localfact.checks.citations.parts.bylines import YEAR
from localfact.checks.citations.parts.numbering import Numbering, numbers_in, read_numbering, same_number, same_pages
from localfact.sources.papers import Kind, Work
from localfact.sources.papers.bibtex import is_preprint_venue
from localfact.sources.papers.identifiers import without_identifiers

# A name, then nothing but numbers and their labels.
_TIDY = regex.compile(
    r"[\p{L}.&':, ]{3,90}(?:[\d\s.,:;()/–-]|\b(?i:vol|no|pp?|issue)\b|\b\p{Lu}\p{Ll}{2}\.?(?=\s\d{4}\))"
    r"|(?<!\p{L})\p{L}(?=\d)|(?<=\()R)*+"
)


def _numbering_of(work: Work) -> Numbering:
    if work.kind is Kind.PREPRINT and work.venues:
        return read_numbering(work.venues[0], work.years)
    return Numbering(work.volume, work.issue, work.pages)


def compare_numbering(citation: Citation, versions: Sequence[Work]) -> list[Field]:
    """Only with the versions at the cited venue: another's numbers are bound to differ."""
    venue = citation.venue
    there = [
        work for work in printings(versions) if not venue or compare_venue(citation, [work]).fit <= Agreement.UNCHECKED
    ]
    choices = [(work, list(_compare(citation, work))) for work in there if not is_preprint_venue(venue or "")]
    choices = [
        (work, fields) for work, fields in choices if any(field.fit is not Agreement.UNCHECKED for field in fields)
    ]
    # Where a title recurs, as a column's does, one instalment must not lend its year to another's pages.
    of_the_year = [fields for work, fields in choices if work.kind is Kind.JOURNAL and citation.year in work.years]
    telling = of_the_year or [fields for _, fields in choices]
    unchecked = [Field(name, Agreement.UNCHECKED) for name, cited in citation.numbering._asdict().items() if cited]
    return min(telling, key=lambda fields: sorted((field.fit for field in fields), reverse=True), default=unchecked)


def _compare(citation: Citation, work: Work) -> Iterator[Field]:
    in_name = numbers_in(" ".join(work.venues))
    is_free_text = work.kind is Kind.PREPRINT and bool(work.venues)
    for name, cited, actual in zip(Numbering._fields, citation.numbering, _numbering_of(work), strict=True):
        if not cited:
            continue
        stands_in_name = set(numbers_in(cited)) <= set(in_name)
        is_by_edition = work.kind is Kind.OTHER and (stands_in_name or len(cited) != len(actual))
        if name == "volume" and not actual and regex.fullmatch(YEAR, cited) and _is_off(int(cited), work.years):
            yield Field(name, Agreement.DOUBTFUL, cited, remark="it may be a year, and is none of the work's")
            continue
        if not numbers_in(cited) or not numbers_in(actual):
            yield Field(name, Agreement.AGREES if cited == actual else Agreement.UNCHECKED)
            continue
        same = same_pages(cited, actual) if name == "pages" else same_number(cited, actual)
        if name == "volume" and not same and _is_by_date(cited, actual, work):
            same = True
        if same or (stands_in_name and is_free_text and not _TIDY.fullmatch(work.venues[0])):
            yield Field(name, Agreement.AGREES)
        elif same is None:
            yield Field(name, Agreement.DOUBTFUL, cited, actual, "they may be a part of it, or counted otherwise")
        elif is_free_text and (stands_in_name or not _TIDY.fullmatch(work.venues[0])):
            yield Field(name, Agreement.DOUBTFUL, cited, work.venues[0], "the catalogue has only this free text")
        elif name != "pages" and (is_by_edition or cited in map(str, work.years)):
            yield Field(name, Agreement.DOUBTFUL, cited, actual, "the venue may be numbered in two ways")
        elif numbers_in(actual)[0] in _unplaced_numbers(citation):
            yield Field(
                name, Agreement.DOUBTFUL, cited, actual, "that number stands in it too, so it may have been misread"
            )
        else:
            yield Field(name, Agreement.DIFFERS, cited, actual)


def _unplaced_numbers(citation: Citation) -> set[int]:
    placed = numbers_in(" ".join([*citation.numbering, citation.title or ""]))
    return set(numbers_in(without_identifiers(citation.written))) - set(placed)


def _is_off(year: int, years: Sequence[int]) -> bool:
    return bool(years) and all(abs(year - other) > 1 for other in years)


def _is_by_date(cited: str, actual: str, work: Work) -> bool:
    """JHEP 0710 is also JHEP 10 (2007), and volume 2007."""
    for one, other in ((cited, actual), (actual, cited)):
        for year in work.years:
            month = regex.fullmatch(rf"{year % 100:02}(0\d|1[012])", one)
            if month and numbers_in(other)[0] in (year, int(month[1])):
                return True
    return False
