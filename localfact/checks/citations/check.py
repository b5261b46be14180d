"""The stages in order: extract, look up, rule, and judge what is said of each paper against its abstract."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from localfact.checks.base import Findings, Resources, failed_claim, locate, unchecked_claim
from localfact.checks.citations.citation import Citation
from localfact.checks.citations.entries import list_headings
from localfact.checks.citations.extraction import extract_citations
from localfact.checks.citations.fields import Fit
from localfact.checks.citations.llm_extraction import Extraction, extend_by_llm
from localfact.checks.citations.matching import Library, Match
from localfact.checks.citations.statements import find_statements
from localfact.checks.citations.verdicts import is_retracted, make_claim, quote
from localfact.checks.prose import judge_against
from localfact.types import Category, Claim, Evidence, Method, Note, Record, Span, Stance, Verdict

_REMEMBERED_RESPONSES = 64


@dataclass
class _Draft:
    claims: list[Claim] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    to_judge: list[tuple[str, Span | None, Evidence]] = field(default_factory=list)


def _unchecked_notes(claims: Sequence[Claim]) -> list[Note]:
    """Whoever reads only the verdict must learn what it does not cover."""
    partial = [claim for claim in claims if claim.verdict is Verdict.SUPPORTED and claim.details["unchecked"]]
    names = ", ".join(dict.fromkeys(name for claim in partial for name in claim.details["unchecked"]))
    message = f"In {len(partial)} of the supported citations, the catalogue cannot confirm: {names}."
    return [Note(code="unchecked_fields", message=message)] if partial else []


class CitationCheck:
    def __init__(self, resources: Resources) -> None:
        self._resources = resources
        catalogues = [(index.name, index.catalogue) for index in resources.indexes]
        self._library = Library([(name, catalogue) for name, catalogue in catalogues if catalogue is not None])
        # A response is read to route it, and again to check it.
        self._read = lru_cache(_REMEMBERED_RESPONSES)(extract_citations)

    def detect(self, record: Record) -> list[Span]:
        spans = [citation.span for citation in self._read(record.response) if citation.scholarly]
        return sorted(spans + list_headings(record.response)) if spans else []

    def check(self, records: Sequence[Record]) -> list[Findings]:
        extractions = iter(self._extract([record for record in records if record.claims is None]))
        drafts = [
            self._draft(record.response, next(extractions)) if record.claims is None else self._supplied(record)
            for record in records
        ]
        items = [item for draft in drafts for item in draft.to_judge]
        judged = iter(judge_against(self._resources, items, Category.SCIENTIFIC) if items else ())
        findings = []
        for record, draft in zip(records, drafts, strict=True):
            claims = [*draft.claims, *(next(judged) for _ in draft.to_judge)]
            if record.claims is None:
                claims.sort(key=lambda claim: claim.start or 0)
            findings.append(Findings(claims, list(dict.fromkeys(draft.notes))))
        return findings

    def _extract(self, records: Sequence[Record]) -> list[Extraction]:
        found = [
            [one for one in self._read(record.response) if one.scholarly or record.category is Category.SCIENTIFIC]
            for record in records
        ]
        if self._resources.llm is None:
            return [Extraction(citations) for citations in found]
        return extend_by_llm(self._resources.llm, [record.response for record in records], found)

    def _draft(self, response: str, extraction: Extraction) -> _Draft:
        draft = _Draft()
        matches = [self._match(citation, draft) for citation in extraction.citations]
        draft.claims += [self._claim(match.citation.span.of(response), match.citation.span, match) for match in matches]
        draft.notes += _unchecked_notes(draft.claims)
        for span, message in extraction.failures:
            reason = f"This part may hold citations that were not found. {message}"
            draft.claims.append(failed_claim(span.of(response), span, Category.SCIENTIFIC, reason, Method.LLM))
        for statement in find_statements(response, extraction.citations) if any(m.versions for m in matches) else ():
            match = matches[statement.citation]
            holder = next((held for held in (*match.versions, *match.overruled) if held.work.abstract), None)
            if holder:
                draft.to_judge.append(
                    (statement.text, statement.span, quote(holder, holder.work.abstract, Stance.NEUTRAL))
                )
            elif match.versions:
                message = (
                    f"What the response says of '{match.versions[0].work.title}' was not checked: no abstract is held."
                )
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
                matches = [bare] if bare.versions and not bare.named(Fit.DIFFERS) else []
            claims = [self._claim(text, span, match) for match in matches]
            nothing = unchecked_claim(text, span, Category.SCIENTIFIC, "No citation can be read in this claim.")
            draft.claims.append(min(claims, key=lambda claim: list(Verdict).index(claim.verdict), default=nothing))
        draft.notes += _unchecked_notes(draft.claims)
        return draft

    def _match(self, citation: Citation, draft: _Draft) -> Match:
        match = Match(citation) if citation.problem else self._library.match(citation)
        if citation.mended:
            message = f"BibTeX would reject the entry '{citation.label}' ({citation.mended}); it was read line by line."
            draft.notes.append(Note(code="broken_entry", message=message))
        if is_retracted(match):
            message = f"'{match.versions[0].work.title}' has been retracted or withdrawn."
            draft.notes.append(Note(code="retracted", message=message))
        return match

    def _claim(self, text: str, span: Span | None, match: Match) -> Claim:
        return make_claim(text, span, match, self._library, self._resources.year)
