"""Which work in the catalogues a citation means, if any."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import regex
from rapidfuzz.distance import OSA

from localfact.checks.citations.citation import Citation
from localfact.checks.citations.extract.reference_styles import around_known_titles
from localfact.checks.citations.match.fields import (
    Agreement,
    Field,
    compare_authors,
    compare_identifier,
    compare_venue,
    compare_year,
    pair_names,
)
from localfact.checks.citations.match.preprint_versions import excused, may_be_earlier
from localfact.checks.citations.match.volume_and_pages import compare_numbering
from localfact.index.catalogue import Catalogue
from localfact.index.catalogue.titles import FUNCTION_WORDS, main_titles, title_key, title_similarity, title_words
from localfact.index.catalogue.venues import same_venue
from localfact.sources.papers import Kind, Work
from localfact.sources.papers.identifiers import identifiers_in

# Words that many titles share, so that they do not make one distinctive.
_GENERIC_WORDS = FUNCTION_WORDS | {
    "survey", "review", "introduction", "overview", "editorial", "preface", "challenges", "opportunities", "study",
    "applications", "analysis", "systematic", "comprehensive", "future", "directions", "recent", "advances", "its",
}  # fmt: skip
_DISTINCTIVE_WORDS = 4
_SERIAL = regex.compile(
    r"\d+|[ivx]{1,4}|part|plusplus|v\d|erratum|corrigendum|addendum|comments?|reply|supplement\w*|revisit\w+|continued"
)
# How alike a garbled title must be, by the number of authors who agree: the fewer, the likelier a coincidence.
_NEAR_MISS = {1: 0.88, 2: 0.8, 3: 0.74}
_SAME_IDENTIFIER_SIMILARITY = 0.7
_MOST_COMPARED = 5
_MOST_READINGS = 24
_NEAREST = 3
_NEAR = 0.75
# With this many works of one year, a catalogue probably holds the venue whole.
COVERED_VENUE = 100
# A venue with this many works and no DOI has none to compare with; then the whole catalogue's are used.
_WELL_KNOWN_VENUE = 100
_MANY_DOIS = 1000


@dataclass(frozen=True)
class CatalogueWork:
    index: str
    work: Work


@dataclass(frozen=True)
class Match:
    """A citation beside the work that it means, or beside the nearest titles when there is none."""

    citation: Citation
    versions: tuple[CatalogueWork, ...] = ()  # the deciding records, the cited version first
    overruled: tuple[CatalogueWork, ...] = ()  # the same versions in indexes named later
    fields: tuple[Field, ...] = ()
    nearest: tuple[CatalogueWork, ...] = ()

    def named(self, fit: Agreement) -> list[Field]:
        return [field for field in self.fields if field.fit is fit]

    @property
    def misfit(self) -> tuple[bool, int, int]:
        return not self.versions, len(self.named(Agreement.DIFFERS)), len(self.named(Agreement.DOUBTFUL))


class Catalogues:
    """The catalogues in the order in which their indexes were named."""

    def __init__(self, catalogues: Sequence[tuple[str, Catalogue]]) -> None:
        self.catalogues = catalogues

    def match(self, citation: Citation) -> Match:
        citation = self._without_added_hyphens(citation)
        readings = [citation]
        shared = {"dois": citation.dois, "arxiv": citation.arxiv, "written": citation.written}
        readings += [replace(other, **shared) for other in citation.alternatives]  # type: ignore[arg-type]
        exact = [match for reading in readings if (match := self._by_title(reading))]
        if citation.form == "reference" and all(any(match.misfit) for match in exact):
            others = islice(around_known_titles(citation, self._is_title), _MOST_READINGS)
            exact += [match for reading in others if (match := self._by_title(reading))]
        if exact:
            return min(exact, key=lambda match: match.misfit)
        near = [
            (CatalogueWork(index, work), similarity)
            for index, catalogue in self.catalogues
            for work, similarity in (
                catalogue.search(citation.title, authors=citation.authors) if citation.title else ()
            )
        ]
        nearest = [held for held, _ in sorted(near, key=lambda pair: -pair[1])]
        garbled = [
            match
            for reading in readings
            if (match := self._by_identifier(reading) or self._near_miss(reading, nearest))
        ]
        if garbled:
            return min(garbled, key=lambda match: match.misfit)
        owners = {one: self._owners(*one) for one in citation.identifiers if one[0] not in citation.far_fields}
        taken = [
            compare_identifier(*identifier, (), [one.work for one in held], lambda _: False)
            for identifier, held in owners.items()
            if held
        ]
        shown = [held[0] for held in owners.values() if held]
        shown += [held for held in nearest if _is_near(citation.title or "", held.work.title)][:_NEAREST]
        return Match(citation, fields=tuple(taken), nearest=tuple(dict.fromkeys(shown)))

    def compare(self, citation: Citation, works: Sequence[Work], others: Sequence[Work] = ()) -> tuple[Field, ...]:
        """`others` are overruled records of the same work, which may still supply an identifier."""
        fields = []
        if citation.title:
            agrees = any(_has_title(citation.title, work) for work in works)
            fields.append(
                Field("title", Agreement.AGREES if agrees else Agreement.DIFFERS, citation.title, works[0].title)
            )
        if citation.authors:
            fields.append(compare_authors(citation, works, self._is_person))
        venue = compare_venue(citation, works) if citation.venue else None
        if citation.year:
            fields.append(compare_year(citation, works, venue))
        fields += [venue] if venue else []
        fields += compare_numbering(citation, works) if any(citation.numbering) else []
        other_version = venue is not None and venue.fit is Agreement.DOUBTFUL
        for kind, value in citation.identifiers:
            owners = [held.work for held in self._owners(kind, value)]
            holders = works if any(work.dois if kind == "doi" else work.arxiv for work in works) else [*works, *others]
            field = compare_identifier(kind, value, holders, owners, lambda prefix: self._is_foreign(prefix, works))
            is_other = other_version and kind == "doi" and not owners and field.fit is Agreement.DIFFERS
            fields.append(replace(field, fit=Agreement.DOUBTFUL) if is_other else field)
        fields = [_unless_far(excused(field, citation, works), citation) for field in fields]
        if citation.unread:
            fields.append(Field("text", Agreement.DOUBTFUL, remark="only its identifier could be read"))
        return (*fields, *(Field(name, Agreement.UNCHECKED) for name in citation.other_fields))

    def _owners(self, kind: str, value: str) -> list[CatalogueWork]:
        return [
            CatalogueWork(index, work) for index, one in self.catalogues for work in one.with_identifier(kind, value)
        ]

    def _without_added_hyphens(self, citation: Citation) -> Citation:
        """A hyphen that ends a line may be the DOI's own, or the typesetter's."""
        joined, breaks = regex.subn(r"-[ \t\r]*\n[ \t]*", "", citation.written)
        held = [doi for doi in identifiers_in(joined)[0] if self._owners("doi", doi)] if breaks else []
        mended = {doi.replace("-", ""): doi for doi in held}
        return replace(citation, dois=tuple(mended.get(doi.replace("-", ""), doi) for doi in citation.dois))

    def _is_title(self, key: str) -> bool:
        return any(catalogue.has_title(key) for _, catalogue in self.catalogues)

    def _is_person(self, name: str) -> bool:
        """No list knows every firm, but the catalogues know what people are called."""
        surplus = [sum(one.surplus_as_name(word) for _, one in self.catalogues) for word in title_words(name)]
        return bool(surplus) and surplus[0] > 0 and surplus[-1] >= 0

    def _titled(self, title: str, authors: Sequence[str]) -> list[CatalogueWork]:
        return [CatalogueWork(index, work) for index, one in self.catalogues for work in one.with_title(title, authors)]

    def _by_title(self, citation: Citation) -> Match | None:
        titled = self._titled(citation.title, citation.authors) if citation.title else []
        theirs = [held for held in titled if _is_theirs(citation, held.work)]
        whole = [held for held in titled if title_key(held.work.title) == title_key(citation.title or "")]
        candidates = sorted(
            theirs or whole or (() if citation.authors else titled),
            key=lambda held: citation.year not in held.work.years,
        )
        matches = [self._against(citation, held) for held in candidates[:_MOST_COMPARED]]
        if not theirs:
            ambiguous = any(not _same_work(held.work, candidates[0].work) for held in candidates[1:_MOST_COMPARED])
            matches = [match for match in matches if _is_no_namesake(match, ambiguous)]
        return min(matches, key=lambda match: match.misfit, default=None)

    def _by_identifier(self, citation: Citation) -> Match | None:
        for held in (held for identifier in citation.identifiers for held in self._owners(*identifier)):
            if (
                citation.title is None
                or title_similarity(citation.title, held.work.title) >= _SAME_IDENTIFIER_SIMILARITY
                or (
                    citation.authors and compare_authors(citation, [held.work], self._is_person).fit is Agreement.AGREES
                )
                or (may_be_earlier(citation, held.work) and _shares_authors(citation, held.work))
            ):
                return self._against(citation, held)
        return None

    def _near_miss(self, citation: Citation, nearest: Iterable[CatalogueWork]) -> Match | None:
        """People write sequels, so even the same authors and year do not make a similar title a garbled one."""
        title = citation.title or ""
        for held in nearest if citation.authors else ():
            needed = _NEAR_MISS[min(len(citation.authors), max(_NEAR_MISS))]
            if _closeness(title, held.work.title) < needed or _serials(title) != _serials(held.work.title):
                continue
            match = self._against(citation, held)
            fits = {field.name: field.fit for field in match.fields}
            dated = fits.get("year", Agreement.UNCHECKED) is Agreement.AGREES or (
                citation.year is None and len(citation.authors) > 1
            )
            if (
                fits["authors"] is Agreement.AGREES
                and dated
                and all(fits[name] <= Agreement.UNCHECKED for name in fits.keys() - {"title"})
                and (
                    _is_slip(title, held.work.title) or fits.get("pages") is Agreement.AGREES or self._is_covered(match)
                )
            ):
                return match
        return None

    def _is_covered(self, match: Match) -> bool:
        """Whether the cited venue's year is held, so that a sequel there would be held too."""
        work = match.versions[0].work
        return (
            Field("venue", Agreement.AGREES) in match.fields
            and work.kind is not Kind.PREPRINT
            and any(
                catalogue.count(venue, match.citation.year) >= COVERED_VENUE
                for _, catalogue in self.catalogues
                for venue in work.venues[:1]
                if match.citation.year
            )
        )

    def _against(self, citation: Citation, anchor: CatalogueWork) -> Match:
        work = anchor.work
        related = [
            *self._titled(work.title, work.authors),
            *(held for doi in work.dois[:3] for held in self._owners("doi", doi)),
        ]
        related += self._owners("arxiv", work.arxiv) if work.arxiv else []
        order = [index for index, _ in self.catalogues]
        records = [held for held in dict.fromkeys([anchor, *related]) if held == anchor or _same_work(work, held.work)]
        versions: list[CatalogueWork] = []
        overruled: list[CatalogueWork] = []
        for held in sorted(records, key=lambda held: order.index(held.index)):
            decided = any(held.index != other.index and _same_version(held.work, other.work) for other in versions)
            (overruled if decided else versions).append(held)
        versions.sort(key=lambda held: _distance(citation, held.work))
        fields = self.compare(citation, [held.work for held in versions], [held.work for held in overruled])
        return Match(citation, tuple(versions), tuple(overruled), fields)

    def _is_foreign(self, prefix: str, works: Sequence[Work]) -> bool:
        venues = [venue for work in works for venue in work.venues]
        catalogues = [catalogue for _, catalogue in self.catalogues]
        pairs = [(catalogue, venue) for catalogue in catalogues for venue in venues]
        if any(catalogue.count_dois(venue) for catalogue, venue in pairs):
            return not any(catalogue.count_dois(venue, prefix) for catalogue, venue in pairs)
        known = any(one.count(venue) >= _WELL_KNOWN_VENUE and one.count_dois() >= _MANY_DOIS for one, venue in pairs)
        return known and not any(catalogue.count_dois(prefix=prefix) for catalogue in catalogues)


def _has_title(title: str, work: Work) -> bool:
    return title_key(title) in map(title_key, [work.title, *main_titles(work.title)])


def _unless_far(field: Field, citation: Citation) -> Field:
    if field.fit is Agreement.DIFFERS and field.name in citation.far_fields:
        return replace(
            field, fit=Agreement.DOUBTFUL, remark="it stands far from the title, and may be something else's"
        )
    return field


def _shares_authors(citation: Citation, work: Work) -> bool:
    return 2 * len(pair_names(citation.authors, work.authors)) >= len(citation.authors) > 0


def _is_slip(cited: str, held: str) -> bool:
    """Whether they differ only as no two works' titles do: in small words, word endings or a letter."""
    one, other = ([word for word in title_words(title) if word not in FUNCTION_WORDS] for title in (cited, held))
    return len(one) == len(other) and all(
        a == b or (min(len(a), len(b)) >= 5 and OSA.distance(a, b) <= 1) for a, b in zip(one, other, strict=True)
    )


def _is_near(cited: str, held: str) -> bool:
    """Any two titles share some letters, and a search finds those that share one word."""
    one, other = (set(title_words(title)) - _GENERIC_WORDS for title in (cited, held))
    shared = len(one & other)
    return _closeness(cited, held) >= _NEAR or (shared > 1 and 2 * shared > max(len(one), len(other)))


def _is_theirs(citation: Citation, work: Work) -> bool:
    """A plain title needs half of the cited authors: one person may write two works called "Deep Learning"."""
    if set(citation.dois) & set(work.dois) or (work.arxiv is not None and work.arxiv == citation.arxiv):
        return True
    shared = len(pair_names(citation.authors, work.authors))
    is_plain = len(_telling_words(citation)) < _DISTINCTIVE_WORDS - 1
    return bool(shared) and not (is_plain and 2 * shared < len(citation.authors))


def _telling_words(citation: Citation) -> set[str]:
    return set(title_words(citation.title or "")) - _GENERIC_WORDS


def _is_no_namesake(match: Match, ambiguous: bool) -> bool:
    """With no author in common, the rest must show that this work is meant and not another of the same title."""
    fits = {field.name: field.fit for field in match.fields}
    words = _telling_words(match.citation)
    weight = len(words) + (fits.get("year") is Agreement.AGREES) + 2 * (fits.get("venue") is Agreement.AGREES)
    if max(fits.values()) <= Agreement.UNCHECKED:
        return weight > 1 or not match.citation.authors
    if ambiguous:
        return len(words) >= _DISTINCTIVE_WORDS and fits.get("year") is Agreement.AGREES
    return len(words) > 1 and weight >= _DISTINCTIVE_WORDS


def _closeness(cited: str, held: str) -> float:
    """Similarity, with or without the subtitle; a real title with words added is a near miss however many."""
    cited_words, held_words = f" {' '.join(title_words(cited))} ", f" {' '.join(title_words(held))} "
    contained = min(cited_words, held_words, key=len).count(" ") > 4 and (
        cited_words in held_words or held_words in cited_words
    )
    titles = [held, *(main for main in main_titles(held) if len(main.split()) > 3)]
    return max(_NEAR_MISS[1] if contained else 0, *(title_similarity(cited, title) for title in titles))


def _serials(title: str) -> set[str]:
    """What tells a work from its sequel, also where a number is part of a name, as in "FernNet2"."""
    words = title_words(title)
    return {*filter(_SERIAL.fullmatch, words), *regex.findall(r"\d+", " ".join(words))}


def _same_work(one: Work, other: Work) -> bool:
    if set(one.dois) & set(other.dois) or (one.arxiv and one.arxiv == other.arxiv):
        return True
    if (one.arxiv and other.arxiv) or title_key(one.title) != title_key(other.title):
        return False
    first, second = one.authors[:10], other.authors[:10]
    return bool(first and second) and 2 * len(pair_names(first, second)) > min(len(first), len(second))


def _same_version(one: Work, other: Work) -> bool:
    if Kind.PREPRINT in (one.kind, other.kind):
        return one.kind is other.kind
    if set(one.dois) & set(other.dois) or not (one.venues and other.venues):
        return True
    return bool(same_venue(one.venues[0], other.venues[0])) or (one.kind, one.years[:1]) == (
        other.kind,
        other.years[:1],
    )


def _distance(citation: Citation, work: Work) -> tuple[bool, bool, bool]:
    at_venue = citation.venue is not None and compare_venue(citation, [work]).fit is Agreement.AGREES
    return not at_venue, citation.year not in work.years, work.kind is Kind.PREPRINT
