"""Comparing each cited field with the versions of one work: its preprint, and where it was published."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum

import regex

from localfact.checks.citations.citation import Citation
from localfact.checks.citations.parts.bylines import has_initials, is_organisation, is_well_known
from localfact.checks.citations.parts.given_names import name_likeness
from localfact.index.catalogue.titles import title_key, title_words
from localfact.index.catalogue.venues import is_series, looks_like_journal, same_venue
from localfact.sources.papers import Kind, Work
from localfact.sources.papers.bibtex import is_preprint_venue
from localfact.text.names import Likeness, is_group
from localfact.text.scripts import main_script

# A paper is seldom published later than this after its preprint.
_PUBLICATION_DELAY = 3
# bioRxiv, SSRN, Research Square, Zenodo, OSF, TechRxiv, ChemRxiv, Preprints.org, and ACM's stand-in for no DOI.
_SECOND_DOI_PREFIXES = (
    "10.1101",
    "10.2139",
    "10.21203",
    "10.5281",
    "10.31219",
    "10.36227",
    "10.26434",
    "10.20944",
    "10.5555",
)
_ZENODO = "10.5281"  # it gives each version a DOI
_TIDY_JOURNAL_REFERENCE = regex.compile(r"[\p{L}.&' ]{3,70},?\s?\(?\d")
_NEXT_PRINTING = regex.compile(r"(?<=[\d)]);\s*(?=\p{L}[\p{L}.])")
_FULL_STOP = regex.compile(r"(?<=\p{Ll}{4}|\])\.\s")
_COINED_NAME = regex.compile(r"(?!Ma?c|D[eiu]\p{Lu}|L[ae]\p{Lu}|Van|Fitz|O')\p{Lu}\p{L}*\p{Lu}\p{L}+")
_MOST_SHOWN_AUTHORS = 12


class Agreement(IntEnum):
    AGREES = 0
    UNCHECKED = 1  # the catalogue lacks it
    DOUBTFUL = 2  # it does not agree, but there may be an innocent reason
    DIFFERS = 3


@dataclass(frozen=True)
class Field:
    name: str
    fit: Agreement
    cited: str = ""
    actual: str = ""
    remark: str = ""


def show_authors(names: Sequence[str], more: bool) -> str:
    cut = more or len(names) > _MOST_SHOWN_AUTHORS
    return join_names(names[:_MOST_SHOWN_AUTHORS]) + (" et al." if cut else "")


def join_names(names: Sequence[str]) -> str:
    return ", ".join(" ".join(reversed(name.split(", ", 1))) for name in names)


def pair_names(cited: Sequence[str], held: Sequence[str]) -> dict[int, tuple[int, Likeness]]:
    """For each cited name that fits one of the held, that one's place and how well it fits."""
    pairs: dict[int, tuple[int, Likeness]] = {}
    free = dict(enumerate(held))
    for wanted in (Likeness.SAME, Likeness.DOUBTFUL):
        for place, name in enumerate(cited):
            if place in pairs:
                continue
            nearest_first = sorted(free, key=lambda other: abs(other - place))
            match = next((other for other in nearest_first if name_likeness(name, free[other]) >= wanted), None)
            if match is not None:
                pairs[place] = (match, wanted)
                del free[match]
    return pairs


def compare_authors(citation: Citation, versions: Sequence[Work], is_person: Callable[[str], bool]) -> Field:
    is_corporate = _is_corporate(citation, is_person)
    fields = [_compare_byline(citation, work, is_corporate) for work in versions if work.authors]
    return min(fields, key=lambda field: field.fit, default=Field("authors", Agreement.UNCHECKED))


def _compare_byline(citation: Citation, work: Work, is_corporate: bool) -> Field:
    def field(fit: Agreement, remark: str = "") -> Field:
        cited = show_authors(citation.authors, citation.more_authors)
        return Field("authors", fit, cited, show_authors(work.authors, work.more_authors), remark)

    pairs = pair_names(citation.authors, work.authors)
    if not pairs and _credits_no_person(citation, work):
        return field(Agreement.UNCHECKED)
    if _squeezed(citation.authors) == _squeezed(work.authors):  # however an organisation's name was split
        return field(Agreement.AGREES)
    if not pairs and is_corporate and not (work.more_authors and any(map(is_group, citation.authors))):
        return field(Agreement.DOUBTFUL, "this may be an organisation, which the catalogue cannot confirm")
    matched = {place for place, _ in pairs.values()}
    strangers = [name for place, name in enumerate(citation.authors) if place not in pairs and not is_group(name)]
    missing = [name for place, name in enumerate(work.authors) if place not in matched and not is_organisation(name)]
    as_group = any(map(is_group, citation.authors))
    if not pairs and (not strangers or all(map(is_group, work.authors))):
        if strangers and not (as_group or citation.more_authors):
            return field(Agreement.DOUBTFUL, "the catalogue names only a group")
        both_groups = as_group and all(map(is_group, work.authors))
        return (
            field(Agreement.DOUBTFUL, "a group's name is cited otherwise")
            if both_groups
            else field(Agreement.UNCHECKED)
        )
    if strangers and main_script(" ".join(strangers)) != main_script(" ".join(work.authors)):
        return field(Agreement.DOUBTFUL, "the names are in another script")
    if strangers and work.more_authors and not missing:
        return field(Agreement.UNCHECKED)
    if strangers and pairs and all(map(is_organisation, strangers)):
        return field(Agreement.DOUBTFUL, f"the catalogue does not name {show_authors(strangers, False)}")
    if strangers:
        return field(Agreement.DIFFERS, f"not among its authors: {show_authors(strangers, False)}" if pairs else "")
    if missing and not citation.more_authors and not as_group:
        return field(Agreement.DIFFERS, f"left out with no 'et al.': {show_authors(missing, False)}")
    unsure = [citation.authors[place] for place, (_, fit) in pairs.items() if fit is Likeness.DOUBTFUL]
    if unsure:
        fit = Agreement.DIFFERS if len(unsure) > max(1, len(pairs) / 10) else Agreement.DOUBTFUL
        return field(fit, f"spelled otherwise: {join_names(unsure)}")
    if citation.more_authors and work.authors[0] in missing:
        return field(Agreement.DOUBTFUL, "the first author is not named")
    return field(Agreement.AGREES)


def _credits_no_person(citation: Citation, work: Work) -> bool:
    """In prose, "Google's paper" names an employer, and "ResNet (2016)" what the paper is known for."""
    if citation.form not in ("prose", "llm") or citation.more_authors or any(map(is_group, work.authors)):
        return False
    name = citation.authors[0]
    if regex.search(rf"\bby\s+{regex.escape(name)}", citation.written):
        return False
    is_subject = " " not in name and regex.search(rf"\b{regex.escape(name)}\b", f"{work.title} {work.abstract}")
    is_nickname = len(citation.authors) == 1 and bool(is_subject or _COINED_NAME.fullmatch(name))
    return is_nickname or (is_well_known(name) and bool(regex.search(rf"{regex.escape(name)}['’]s", citation.written)))


def _is_corporate(citation: Citation, is_person: Callable[[str], bool]) -> bool:
    names = citation.authors
    if len(names) == 1 and regex.fullmatch(r"\p{Lu}{3,6}|\p{Lu}\p{Ll}{3,}\p{Lu}\p{L}+", names[0]):  # OECD, DeepMoss
        return not citation.more_authors
    if len(names) == 1 and regex.search(rf"[{{\"]\s*\{{{regex.escape(names[0])}\}}", citation.written):  # BibTeX's mark
        return True
    is_lone = len(names) == 1 and not citation.more_authors and not has_initials(names[0])
    if is_lone and citation.form != "bibtex" and regex.fullmatch(r"\p{L}{2,}(?:\s\p{L}{2,})+", names[0]):
        return is_organisation(names[0]) or not is_person(names[0])
    # "Centers for Disease Control and Prevention" is read as two names.
    return is_organisation(names[0]) and not any(map(has_initials, names[1:]))


def _squeezed(names: Sequence[str]) -> str:
    return "".join(word for word in title_words(" ".join(names)) if word not in ("the", "and", "und", "et"))


def printings(versions: Sequence[Work]) -> Iterator[Work]:
    """arXiv's journal reference may go on to an erratum, a translation or a reprint."""
    for work in versions:
        parts = _NEXT_PRINTING.split(work.venues[0]) if work.kind is Kind.PREPRINT and work.venues else []
        yield from [replace(work, venues=(part,)) for part in parts] if len(parts) > 1 else [work]


def compare_venue(citation: Citation, versions: Sequence[Work]) -> Field:
    cited = citation.venue or ""
    held = [work for work in versions if work.venues]
    actual = "; ".join(dict.fromkeys(work.venues[0] for work in held))
    if is_preprint_venue(cited):
        return Field(
            "venue",
            Agreement.AGREES if any(w.kind is Kind.PREPRINT or w.arxiv for w in versions) else Agreement.UNCHECKED,
        )
    answers = [same_venue(cited, venue) for work in printings(held) for venue in work.venues]
    # A publisher, a series or a translated title may stand beside it.
    parts = set(map(title_key, _FULL_STOP.split(cited)))
    if any(answers) or any(title_key(venue) in parts for work in held for venue in work.venues):
        return Field("venue", Agreement.AGREES)
    if is_series(cited) or all(is_series(venue) for work in held for venue in work.venues):
        return Field("venue", Agreement.UNCHECKED)
    # arXiv's journal references are free text.
    untidy = any(work.kind is Kind.PREPRINT and not _TIDY_JOURNAL_REFERENCE.match(work.venues[0]) for work in held)
    if None in answers or untidy:
        return Field("venue", Agreement.DOUBTFUL, cited, actual, "they may be two names of one venue")
    if _may_be_journal_version(citation, held):
        return Field("venue", Agreement.DOUBTFUL, cited, actual, "it may be a later journal version")
    return Field("venue", Agreement.DIFFERS, cited, actual)


def _may_be_journal_version(citation: Citation, held: Sequence[Work]) -> bool:
    return looks_like_journal(citation.venue or "") and all(
        work.kind is Kind.OTHER and work.years and 0 < (citation.year or 0) - work.years[0] <= _PUBLICATION_DELAY
        for work in held
    )


def compare_year(citation: Citation, versions: Sequence[Work], venue: Field | None) -> Field:
    years = sorted({year for work in versions for year in work.years})
    cited = citation.year or 0
    if not years or cited in years:
        return Field("year", Agreement.AGREES if years else Agreement.UNCHECKED)

    def field(fit: Agreement, remark: str = "") -> Field:
        return Field("year", fit, str(cited), " or ".join(map(str, years)), remark)

    dated = {(work.venues[0], work.years[0]) for work in versions if work.venues and work.years}
    if len(dated) > len(dict(dated)):
        return field(Agreement.DOUBTFUL, "the title recurs in this venue, like a column's")
    preprint_held = any(work.kind is Kind.PREPRINT for work in versions)
    publication_held = any(work.kind is not Kind.PREPRINT or (work.venues and len(work.years) > 1) for work in versions)
    cites_preprint = is_preprint_venue(citation.venue or "") or (citation.arxiv is not None and venue is None)
    if not preprint_held and 0 < years[0] - cited <= _PUBLICATION_DELAY:
        if cites_preprint:
            return field(Agreement.UNCHECKED)
        if years[0] - cited == 1 and (venue is None or any(work.kind is Kind.JOURNAL for work in versions)):
            return field(Agreement.DOUBTFUL, "it may be the year of a preprint or an early online version")
    if not publication_held and not cites_preprint and 0 < cited - years[0] <= _PUBLICATION_DELAY:
        if venue is not None and venue.fit is Agreement.UNCHECKED:
            return field(Agreement.UNCHECKED)
        if cited - years[0] < _PUBLICATION_DELAY and not any(work.venues for work in versions):
            return field(Agreement.DOUBTFUL, "only the preprint is held, and it may have been published then")
    if venue and venue.fit is Agreement.DOUBTFUL and 0 < cited - years[-1] <= _PUBLICATION_DELAY:
        return field(Agreement.DOUBTFUL)
    if cited - years[-1] == 1 and any(w.kind is Kind.JOURNAL and w.source.startswith("openalex:") for w in versions):
        return field(Agreement.DOUBTFUL, "OpenAlex gives the year online, and print may have followed")
    return field(Agreement.DIFFERS)


def compare_identifier(
    kind: str, value: str, versions: Sequence[Work], owners: Sequence[Work], is_foreign: Callable[[str], bool]
) -> Field:
    """`owners` are the works that the catalogues hold under this identifier."""
    own = [one for work in versions for one in (work.dois if kind == "doi" else filter(None, [work.arxiv]))]
    actual = ", ".join(dict.fromkeys(own))
    if value in own:
        return Field(kind, Agreement.AGREES)
    if owners:
        return Field(kind, Agreement.DIFFERS, value, actual, f"it belongs to '{owners[0].title}'")
    if kind == "arxiv":
        return Field(kind, Agreement.DIFFERS if own else Agreement.UNCHECKED, value, actual)
    prefix = value.partition("/")[0]
    if own:
        prefixes = {doi.partition("/")[0] for doi in own}
        is_second = prefix in _SECOND_DOI_PREFIXES or prefixes <= set(_SECOND_DOI_PREFIXES)
        if is_second and (prefix not in prefixes or prefix == _ZENODO):
            return Field(kind, Agreement.DOUBTFUL, value, actual, "it may be another version's")
        return Field(kind, Agreement.DIFFERS, value, actual)
    if prefix not in _SECOND_DOI_PREFIXES and is_foreign(prefix):
        return Field(kind, Agreement.DOUBTFUL, value, actual, f"no other work of this venue has the prefix {prefix}")
    if prefix not in _SECOND_DOI_PREFIXES and all(work.kind is Kind.PREPRINT for work in versions):
        return Field(kind, Agreement.DOUBTFUL, value, actual, "only the preprint is held, with no DOI")
    return Field(kind, Agreement.UNCHECKED)
