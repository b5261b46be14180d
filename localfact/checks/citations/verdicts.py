"""From a match to a claim: the verdict, its reason, the correction and the evidence."""

from typing import Any, NamedTuple

from localfact.checks.base import new_claim
from localfact.checks.citations.citation import Citation
from localfact.checks.citations.extract.marks import Mark
from localfact.checks.citations.match.fields import Agreement, Field, join_names, show_authors
from localfact.checks.citations.match.lookup import COVERED_VENUE, Catalogues, CatalogueWork, Match
from localfact.index.catalogue.venues import venue_key
from localfact.sources.papers import Kind, Work
from localfact.sources.papers.identifiers import arxiv_month
from localfact.types import UNDECIDED_SCORE, Category, Cause, Claim, Evidence, Method, Span, Stance, Verdict, stance_of

# Set by judgement, not fitted to labels.
_SUPPORTED_SCORE = 0.98
_PARTLY_CHECKED_SCORE = 0.9
_DOUBTFUL_SCORE = 0.4
_ABSENT_SCORE = 0.3
_ABSENT_THOUGH_COVERED_SCORE = 0.1
_REFUTED_SCORE = 0.02
_COVERED_ARXIV = 20_000
_LABELS = {"doi": "DOI", "arxiv": "arXiv id"}


class _Decision(NamedTuple):
    verdict: Verdict
    score: float | None
    reason: str
    cause: Cause | None = None
    method: Method = Method.CATALOGUE


def make_claim(text: str, span: Span | None, match: Match, library: Catalogues, year: int) -> Claim:
    citation = match.citation
    differences = _with_impossibilities(match, year)
    decision = _decide(match, differences, library)
    retracted = is_retracted(match)
    details: dict[str, Any] = {
        "title": citation.title,
        "authors": list(citation.authors),
        "et_al": citation.more_authors,
        "year": citation.year,
        "venue": citation.venue,
        **{name: value or None for name, value in citation.numbering._asdict().items()},
        "doi": citation.dois[0] if citation.dois else None,
        "arxiv": citation.arxiv,
        "form": citation.form,
        "found": _as_cited(match.versions[0].work) if match.versions else None,
        "differs": _as_json(differences),
        "doubtful": _as_json(match.named(Agreement.DOUBTFUL)),
        "unchecked": [field.name for field in match.named(Agreement.UNCHECKED)],
        "searched": [index for index, _ in library.catalogues] if citation.names_a_work else [],
        "nearest": [held.work.title for held in match.nearest],
        "retracted": retracted,
    }
    reason = decision.reason + (" The catalogue records this work as retracted or withdrawn." if retracted else "")
    return new_claim(
        text,
        span,
        Category.SCIENTIFIC,
        decision.verdict,
        decision.method,
        reason,
        score=decision.score,
        cause=decision.cause,
        correction=format_work(match.versions[0].work) if differences and match.versions else None,
        evidence=_evidence(match, decision.verdict, library),
        details=details,
    )


def mark_with_no_entry(mark: Mark, response: str) -> Claim:
    lacking = ", ".join(f"[{label}]" if mark.is_label else label for label in mark.missing)
    reason = f"The list of references has no entry for {lacking}."
    return new_claim(
        mark.span.of(response),
        mark.span,
        Category.SCIENTIFIC,
        Verdict.UNVERIFIED,
        Method.CATALOGUE,
        reason,
        score=_ABSENT_THOUGH_COVERED_SCORE,
        cause=Cause.NOT_IN_CATALOGUE,
        details={"form": "mark", "missing": list(mark.missing)},
    )


def is_retracted(match: Match) -> bool:
    """A withdrawn preprint does not retract the published paper."""
    works = [held.work for held in (*match.versions, *match.overruled)]
    published = [work for work in works if work.kind is not Kind.PREPRINT]
    return any(work.retracted for work in published or works)


def format_work(work: Work) -> str:
    byline = join_names(work.authors) + (" et al." if work.more_authors else "")
    if len(work.authors) > 30:
        byline = show_authors(work.authors, True)
    numbering = zip(("vol.", "no.", "pp."), (work.volume, work.issue, work.pages.replace("--", "–")), strict=True)
    parts = [
        " ".join(filter(None, (byline, f"({work.years[0]})" if work.years else ""))),
        work.title,
        ", ".join([*work.venues[:1], *(f"{label} {value}" for label, value in numbering if value)]),
        *(f"doi:{doi}" for doi in work.dois[:1]),
        f"arXiv:{work.arxiv}" if work.arxiv else "",
    ]
    return " ".join(part if part.endswith((".", "?", "!")) else f"{part}." for part in parts if part)


def _with_impossibilities(match: Match, year: int) -> list[Field]:
    citation = match.citation
    fields = {field.name: field for field in match.fields}
    impossible = {}
    if citation.year and citation.year > year:
        impossible["year"] = (str(citation.year), f"that is in the future, as it is now {year}")
    if citation.arxiv and (fault := _arxiv_fault(citation.arxiv, year)):
        impossible["arxiv"] = (citation.arxiv, fault)
    differences = [field for field in match.named(Agreement.DIFFERS) if field.name not in impossible]
    for name, (cited, remark) in impossible.items():
        compared = fields.get(name, Field(name, Agreement.UNCHECKED))
        if compared.fit is not Agreement.AGREES:  # a journal's issue may be dated next year
            differences.append(Field(name, Agreement.DIFFERS, cited, compared.actual, remark))
    return differences


def _arxiv_fault(identifier: str, year: int) -> str | None:
    issued, month = arxiv_month(identifier)
    number = identifier.partition(".")[2]
    if not 1 <= month <= 12:
        return f"an id begins with a year and a month, and there is no month {month}"
    if issued > year:
        return "it would have been issued in the future"
    if "/" not in identifier and (not number.isdigit() or len(number) > 5 or (issued, month) < (2007, 4)):
        return "arXiv has issued no id of this form"
    return None


def _decide(match: Match, differences: list[Field], library: Catalogues) -> _Decision:
    citation = match.citation
    if citation.problem:
        reason = f"This BibTeX entry cannot be read: {citation.problem}; mend it and check again."
        return _Decision(Verdict.ERROR, None, reason, method=Method.NONE)
    if differences:
        lead = "The work exists, but the citation gets it wrong. " if match.versions else ""
        method = Method.CATALOGUE if match.versions or match.fields else Method.COMPARISON
        return _Decision(Verdict.REFUTED, _REFUTED_SCORE, lead + " ".join(map(_describe, differences)), method=method)
    if not library.catalogues:
        reason = (
            "No index holds a catalogue of papers; build one with `localfact index build` and name it with --index."
        )
        return _Decision(Verdict.UNVERIFIED, UNDECIDED_SCORE, reason, Cause.NOT_CHECKED, Method.NONE)
    if not citation.names_a_work:
        reason = "It gives no title or identifier that can be read, so there is nothing to look up."
        if citation.unread:
            reason = "It looks like a reference, but cannot be read, and no title that is held stands out in it."
        elif citation.authors and citation.form != "reference":
            reason = "An author and a year with no title or identifier cannot be confirmed: a namesake would fit too."
        return _Decision(Verdict.UNVERIFIED, UNDECIDED_SCORE, reason, Cause.NO_EVIDENCE, Method.NONE)
    if not match.versions:
        return _absent(match, library)
    if doubts := match.named(Agreement.DOUBTFUL):
        reason = "The work exists, but the citation cannot be confirmed. " + " ".join(map(_describe, doubts))
        return _Decision(Verdict.UNVERIFIED, _DOUBTFUL_SCORE, reason, Cause.NOT_IN_CATALOGUE)
    agreed, unchecked = (_listed(match.named(fit)) for fit in (Agreement.AGREES, Agreement.UNCHECKED))
    reason = f"The work is in {match.versions[0].index}, with the same {agreed}."
    if unchecked:
        return _Decision(Verdict.SUPPORTED, _PARTLY_CHECKED_SCORE, f"{reason} Not checked: {unchecked}.")
    return _Decision(Verdict.SUPPORTED, _SUPPORTED_SCORE, reason)


def _absent(match: Match, library: Catalogues) -> _Decision:
    citation = match.citation
    sought = _listed(
        [
            Field(name, Agreement.UNCHECKED)
            for name in ["title"] * bool(citation.title) + list(dict(citation.identifiers))
        ],
        "or",
    )
    searched = ", ".join(f"{index} ({len(catalogue):,} works)" for index, catalogue in library.catalogues)
    by_whom = " by these authors" if citation.title and citation.authors else ""
    reason = f"No work{by_whom} with this {sought} is in {searched}."
    venue, year = _cited_volume(citation)
    count = max(catalogue.count(venue, year) for _, catalogue in library.catalogues) if venue and year else 0
    coverage = min(1.0, count / (_COVERED_ARXIV if venue_key(venue) == "arxiv" else COVERED_VENUE))
    if coverage == 1:
        reason += f" That is telling, as {count:,} works of {venue} {year} are held."
    else:
        reason += " Absence is not proof: it may lie outside what is held."
    if match.nearest:
        reason += f" The nearest title is '{match.nearest[0].work.title}'."
    score = round(_ABSENT_SCORE - coverage * (_ABSENT_SCORE - _ABSENT_THOUGH_COVERED_SCORE), 3)
    return _Decision(Verdict.UNVERIFIED, score, reason, Cause.NOT_IN_CATALOGUE)


def _cited_volume(citation: Citation) -> tuple[str, int | None]:
    venue = citation.venue or ""
    if "arxiv" in venue.lower() or (citation.arxiv and not venue):
        return "arXiv", arxiv_month(citation.arxiv)[0] if citation.arxiv else citation.year
    return venue, citation.year


def _describe(field: Field) -> str:
    label = _LABELS.get(field.name, field.name.capitalize())
    if not field.cited:
        return f"{label}: {field.remark}."
    actual = f", actual '{field.actual}'" if field.actual else ""
    return f"{label}: cited '{field.cited}'{actual}" + (f" ({field.remark})." if field.remark else ".")


def _listed(fields: list[Field], conjunction: str = "and") -> str:
    names = list(dict.fromkeys(_LABELS.get(field.name, field.name) for field in fields))
    return f" {conjunction} ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def _as_cited(work: Work) -> dict[str, Any]:
    return {"title": work.title, "authors": list(work.authors), "year": work.years[0] if work.years else None}


def _as_json(fields: list[Field]) -> dict[str, dict[str, str | None]]:
    return {field.name: {"cited": field.cited, "actual": field.actual or None} for field in fields}


def _evidence(match: Match, verdict: Verdict, library: Catalogues) -> tuple[Evidence, ...]:
    stance = stance_of(verdict)
    evidence = [quote(held, format_work(held.work), stance) for held in match.versions]
    for held in match.overruled:
        worst = max(field.fit for field in library.compare(match.citation, [held.work]))
        own_stance = {Agreement.DIFFERS: Stance.REFUTES, Agreement.DOUBTFUL: Stance.NEUTRAL}.get(worst, Stance.SUPPORTS)
        evidence.append(quote(held, format_work(held.work), own_stance))
    for place, held in enumerate(match.nearest):
        owns_identifier = place < len(match.fields)
        evidence.append(quote(held, format_work(held.work), Stance.REFUTES if owns_identifier else Stance.NEUTRAL))
    return tuple(evidence)


def quote(held: CatalogueWork, text: str, stance: Stance) -> Evidence:
    work = held.work
    return Evidence(text=text, stance=stance, title=work.title, source=work.source, index=held.index, date=work.date)
