"""The `grounded` and `kbqa` checks. They differ only in where the evidence comes from."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from localfact.checks.base import Findings, Resources, unchecked_claim
from localfact.checks.prose.case import Background, Case, Ruling, Statement
from localfact.checks.prose.claims.clauses import split_clauses
from localfact.checks.prose.claims.llm import refine
from localfact.checks.prose.claims.reading import read_statements, write_up
from localfact.checks.prose.claims.statements import extract
from localfact.checks.prose.decide import evidence_of, rule, to_claim
from localfact.checks.prose.evidence import quotes
from localfact.checks.prose.evidence.search import Search, search
from localfact.checks.prose.evidence.selection import choose
from localfact.checks.prose.judges.head import head_of
from localfact.models.shelf import Shelf
from localfact.types import Category, Cause, Claim, Note, Record, Span, Verdict

_DECIDED = (Verdict.SUPPORTED, Verdict.REFUTED)
_QUOTES_FROM_A_CONTEXT = 10  # one sentence of a summary can draw on many


class _ProseCheck:
    category: Category

    def __init__(self, resources: Resources) -> None:
        self._resources = resources

    def detect(self, record: Record) -> list[Span]:
        return [one.span for one in extract(record.response, record.prompt).statements if one.span]

    def check(self, records: Sequence[Record]) -> list[Findings]:
        extractions = [read_statements(record) for record in records]
        statements = [extraction.statements for extraction in extractions]
        notes: list[list[Note]] = [[] for _ in records]
        if self._resources.llm:
            unsplit = [own if record.claims is None else [] for record, own in zip(records, statements, strict=True)]
            for number, refined in enumerate(refine(self._resources.llm, records, unsplit)):
                statements[number], notes[number] = refined.statements or statements[number], refined.notes
        elif self.category is Category.KBQA:
            # In a context all of a sentence's evidence is at hand; in an index each fact needs a search of its own.
            statements = [
                own
                if record.claims is not None
                else [part for one in own for part in split_clauses(one, record.response)]
                for record, own in zip(records, statements, strict=True)
            ]
        judged = iter(self._judge(records, statements))
        return [
            self._scored(write_up(record, extraction, list(islice(judged, len(own))), self.category, own_notes))
            for record, own, extraction, own_notes in zip(records, statements, extractions, notes, strict=True)
        ]

    def _scored(self, findings: Findings) -> Findings:
        """Many claims that each probably hold may still hide a wrong one."""
        head = head_of(self._resources.profile.nli[0])
        scores = [claim.score for claim in findings.claims if claim.score is not None]
        if not (head and any(claim.calibrated for claim in findings.claims)):
            return findings
        return replace(findings, score=round(head.all_hold(scores), 4))

    def _judge(self, records: Sequence[Record], statements: Sequence[Sequence[Statement]]) -> list[Claim]:
        """The claims of all the records, in order."""
        raise NotImplementedError


class GroundedCheck(_ProseCheck):
    category = Category.GROUNDED

    def _judge(self, records: Sequence[Record], statements: Sequence[Sequence[Statement]]) -> list[Claim]:
        cases = context_cases(records, statements, self._resources.models)
        rulings = rule(self._resources, cases)
        return [to_claim(case.statement, ruling, self.category) for case, ruling in zip(cases, rulings, strict=True)]


class KbqaCheck(_ProseCheck):
    category = Category.KBQA

    def _judge(self, records: Sequence[Record], statements: Sequence[Sequence[Statement]]) -> list[Claim]:
        flat = [statement for own in statements for statement in own]
        indexes = [index for index in self._resources.indexes if index.has_passages]
        if not indexes:
            reason = "There is no index of passages to look this up in; name one with --index, or give a `context`."
            return [unchecked_claim(one.text, one.span, self.category, reason) for one in flat]
        searches = [search(self._resources, index, flat) for index in indexes]
        rulings = iter(rule(self._resources, [one.case for own in zip(*searches, strict=True) for one in own]))
        return [self._settle(own, list(islice(rulings, len(own)))) for own in zip(*searches, strict=True)]

    def _settle(self, searches: Sequence[Search], rulings: Sequence[Ruling]) -> Claim:
        """The first index that has an answer decides; those that disagree are shown after it."""
        answering = [one for one in rulings if one.verdict is not Verdict.UNVERIFIED or one.cause is Cause.CONFLICTING]
        deciding = next(iter([*answering, *(one for one in rulings if one.quotes), *rulings]))
        dissent = [one for one in rulings if one.verdict in _DECIDED and one.verdict is not deciding.verdict]
        details: dict[str, object] = {"queries": list(dict.fromkeys(q for one in searches for q in one.queries))}
        if failure := next((one.failure for one in searches if one.failure), None):
            details["queries_failed"] = failure.message
        reason = deciding.reason + "".join(
            f" The index {one.quotes[0].evidence.index} would make it {one.verdict}." for one in dissent
        )
        ruling = replace(deciding, reason=reason, details={**details, **deciding.details})
        claim = to_claim(searches[0].case.statement, ruling, self.category)
        return claim.model_copy(update={"evidence": sum(map(evidence_of, dissent), claim.evidence)})


def context_cases(records: Sequence[Record], statements: Sequence[Sequence[Statement]], models: Shelf) -> list[Case]:
    backgrounds = [
        Background(quotes.from_context(record.context), record.prompt, quotes.blank_fields(record.context))
        for record in records
    ]
    flat = [(one, background) for background, own in zip(backgrounds, statements, strict=True) for one in own]
    candidates = [(one, background.quotes) for one, background in flat]
    chosen = choose(candidates, models, _QUOTES_FROM_A_CONTEXT)
    return [Case(one, best, True, background) for (one, background), best in zip(flat, chosen, strict=True)]
