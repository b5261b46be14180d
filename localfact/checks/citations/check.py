"""The stages in order: `extract`, `match`, `verdicts`, and judging what is said of each paper against its abstract."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from localfact.checks.base import Findings, Resources, failed_claim, locate, unchecked_claim
from localfact.checks.citations.citation import Citation
from localfact.checks.citations.extract.by_llm import Extraction, extend_by_llm
from localfact.checks.citations.extract.by_rule import extract_citations
from localfact.checks.citations.extract.list_entries import list_headings
from localfact.checks.citations.extract.marks import find_marks
from localfact.checks.citations.extract.statements import Statement, find_statements
from localfact.checks.citations.match.fields import Agreement
from localfact.checks.citations.match.lookup import Catalogues, Match
from localfact.checks.citations.verdicts import is_retracted, make_claim, mark_with_no_entry, quote
from localfact.checks.prose import judge_against
from localfact.types import Category, Claim, Evidence, Method, Note, Record, Role, Span, Stance, Verdict

_REMEMBERED_RESPONSES = 64
_REMEMBERED_CITATIONS = 1024
# A sentence that cites several papers needs one of them to bear it out.
_BEST_FIRST = (Verdict.SUPPORTED, Verdict.ERROR, Verdict.REFUTED, Verdict.UNVERIFIED)


@dataclass
class _Draft:
    claims: list[Claim] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    to_judge: list[tuple[Statement, list[Evidence]]] = field(default_factory=list)  # with the abstracts that it cites


def _unchecked_notes(claims: Sequence[Claim]) -> list[Note]:
    """Whoever reads only the verdict must learn what it does not cover."""
    partial = [claim for claim in claims if claim.verdict is Verdict.SUPPORTED and claim.details["unchecked"]]
    names = ", ".join(dict.fromkeys(name for claim in partial for name in claim.details["unchecked"]))
    message = f"In {len(partial)} of the supported citations, the catalogue cannot confirm: {names}."
    return [Note(code="unchecked_fields", message=message)] if partial else []


def _abstract(match: Match) -> Evidence | None:
    holder = next((held for held in (*match.versions, *match.overruled) if held.work.abstract), None)
    if holder is None:
        return None
    text = f"{holder.work.title}\n\n{holder.work.abstract}"  # the title says what its sentences are about
    return quote(holder, text, Stance.NEUTRAL).model_copy(update={"passage": text})


def _of_all(claims: Sequence[Claim], abstracts: Sequence[Evidence]) -> Claim:
    """One claim for a statement, from its verdict against each abstract."""
    claim = min(claims, key=lambda one: _BEST_FIRST.index(one.verdict))
    titles = [abstract.title for abstract in abstracts]
    reason = claim.reason
    if claim.verdict is Verdict.UNVERIFIED:
        reason += f" It cites {' and '.join(f'“{title}”' for title in titles)}, and only abstracts are read."
    dissent = [
        one for other in claims if other is not claim for one in other.evidence if one.stance is not Stance.NEUTRAL
    ]
    update = {"reason": reason, "evidence": (*claim.evidence, *dissent), "details": {**claim.details, "cites": titles}}
    return claim.model_copy(update=update)


class CitationCheck:
    def __init__(self, resources: Resources) -> None:
        self._resources = resources
        catalogues = [(index.name, index.catalogue) for index in resources.indexes]
        self._library = Catalogues([(name, catalogue) for name, catalogue in catalogues if catalogue is not None])
        # A response is read to route it, and again to check it.
        self._read = lru_cache(_REMEMBERED_RESPONSES)(extract_citations)
        self._look_up = lru_cache(_REMEMBERED_CITATIONS)(self._library.match)

    def detect(self, record: Record) -> list[Span]:
        spans = [citation.span for citation in self._read(record.response) if citation.scholarly]
        return sorted(spans + list_headings(record.response)) if spans else []

    def judged_by_abstracts(self, record: Record) -> list[Span]:
        """The statements that `check` holds against the papers that they cite."""
        citations = [citation for citation in self._read(record.response) if citation.scholarly]
        return [
            span
            for statement in find_statements(record.response, citations, find_marks(record.response, citations))
            if any(_abstract(self._match(citations[place], _Draft())) for place in statement.citations)
            for span in filter(None, (statement.span, statement.mention))
        ]

    def check(self, records: Sequence[Record]) -> list[Findings]:
        extractions = iter(self._extract([record for record in records if record.claims is None]))
        drafts = [
            self._draft(record.response, next(extractions)) if record.claims is None else self._supplied(record)
            for record in records
        ]
        items = [(one.text, one.span, abstract) for draft in drafts for one, own in draft.to_judge for abstract in own]
        judged = iter(judge_against(self._resources, items, Category.SCIENTIFIC) if items else ())
        findings = []
        for record, draft in zip(records, drafts, strict=True):
            claims = [*draft.claims, *(_of_all([next(judged) for _ in own], own) for _, own in draft.to_judge)]
            if record.claims is None:
                claims.sort(key=lambda claim: claim.start or 0)
            findings.append(Findings(claims, list(dict.fromkeys(draft.notes))))
        return findings

    def _extract(self, records: Sequence[Record]) -> list[Extraction]:
        found = [
            [one for one in self._read(record.response) if one.scholarly or record.category is Category.SCIENTIFIC]
            for record in records
        ]
        if (llm := self._resources.llm_for(Role.EXTRACTING)) is None:
            return [Extraction(citations) for citations in found]
        return extend_by_llm(llm, [record.response for record in records], found)

    def _draft(self, response: str, extraction: Extraction) -> _Draft:
        draft = _Draft()
        matches = [self._match(citation, draft) for citation in extraction.citations]
        marks = find_marks(response, extraction.citations)
        ends = {mark.span.end for mark in marks}
        cited = [one for one in matches if one.citation.form != "author_year" or one.citation.span.end not in ends]
        draft.claims += [self._claim(match.citation.span.of(response), match.citation.span, match) for match in cited]
        draft.notes += _unchecked_notes(draft.claims)
        draft.claims += [mark_with_no_entry(mark, response) for mark in marks if mark.missing]
        for span, message in extraction.failures:
            reason = f"This part may hold citations that were not found. {message}"
            draft.claims.append(failed_claim(span.of(response), span, Category.SCIENTIFIC, reason, Method.LLM))
        for statement in (
            find_statements(response, extraction.citations, marks) if any(m.versions for m in matches) else ()
        ):
            abstracts = [(matches[place], _abstract(matches[place])) for place in statement.citations]
            if held := [abstract for _, abstract in abstracts if abstract]:
                draft.to_judge.append((statement, held))
            for title in (
                match.versions[0].work.title for match, abstract in abstracts if match.versions and not abstract
            ):
                message = f"What the response says of '{title}' was not checked: no abstract is held."
                draft.notes.append(Note(code="no_abstract", message=message))
        return draft

    def _supplied(self, record: Record) -> _Draft:
        """One claim for each that was given; of several citations in one, the worst decides."""
        draft = _Draft()
        for text in record.claims or ():
            span = locate(text, record.response)
            matches = [self._match(citation, draft) for citation in extract_citations(text)]
            if not matches:
                bare = self._match(
                    Citation(Span(0, len(text)), "prose", title=text.strip(" .\"'“”«»《》") or None), draft
                )
                matches = [bare] if bare.versions and not bare.named(Agreement.DIFFERS) else []
            claims = [self._claim(text, span, match) for match in matches]
            nothing = unchecked_claim(text, span, Category.SCIENTIFIC, "No citation can be read in this claim.")
            draft.claims.append(min(claims, key=lambda claim: list(Verdict).index(claim.verdict), default=nothing))
        draft.notes += _unchecked_notes(draft.claims)
        return draft

    def _match(self, citation: Citation, draft: _Draft) -> Match:
        match = Match(citation) if citation.problem else self._look_up(citation)
        if citation.mended:
            message = f"BibTeX would reject the entry '{citation.label}' ({citation.mended}); it was read line by line."
            draft.notes.append(Note(code="broken_entry", message=message))
        if is_retracted(match):
            message = f"'{match.versions[0].work.title}' has been retracted or withdrawn."
            draft.notes.append(Note(code="retracted", message=message))
        return match

    def _claim(self, text: str, span: Span | None, match: Match) -> Claim:
        return make_claim(text, span, match, self._library, self._resources.year)
