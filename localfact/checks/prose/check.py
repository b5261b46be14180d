"""The `grounded` and `kbqa` checks. They differ only in where the evidence comes from."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from localfact.checks.base import Findings, Resources, locate, unchecked_claim
from localfact.checks.prose import quotes
from localfact.checks.prose.extraction import extract
from localfact.checks.prose.judging import evidence_of, rule, to_claim
from localfact.checks.prose.llm_extraction import refine
from localfact.checks.prose.referents import Referents
from localfact.checks.prose.search import Search, search
from localfact.checks.prose.selection import choose
from localfact.checks.prose.statement import Background, Case, Ruling, Statement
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
        extractions = [extract("" if one.claims is not None else one.response, one.prompt) for one in records]
        statements = [extraction.statements for extraction in extractions]
        notes = [_skipped(record, one.skipped) for record, one in zip(records, extractions, strict=True)]
        if self._resources.llm:
            for number, refined in enumerate(refine(self._resources.llm, records, statements)):
                statements[number] = refined.statements
                notes[number] += refined.notes
        statements = [own or _supplied(record) for record, own in zip(records, statements, strict=True)]
        judged = iter(self._judge(records, statements))
        findings = []
        for record, own, extraction, own_notes in zip(records, statements, extractions, notes, strict=True):
            claims = list(islice(judged, len(own)))
            if record.claims is not None:
                claims = [_as_supplied(claim, text) for claim, text in zip(claims, record.claims, strict=True)]
            reason = "A block of code is not prose; check it under the category `code`."
            claims += [
                unchecked_claim(span.of(record.response), span, self.category, reason) for span in extraction.code
            ]
            findings.append(Findings(claims, own_notes))
        return findings

    def _judge(self, records: Sequence[Record], statements: Sequence[Sequence[Statement]]) -> list[Claim]:
        """The claims of all the records, in order."""
        raise NotImplementedError


class GroundedCheck(_ProseCheck):
    category = Category.GROUNDED

    def _judge(self, records: Sequence[Record], statements: Sequence[Sequence[Statement]]) -> list[Claim]:
        backgrounds = [
            Background(quotes.from_context(record.context), record.prompt, quotes.blank_fields(record.context))
            for record in records
        ]
        flat = [(one, background) for background, own in zip(backgrounds, statements, strict=True) for one in own]
        candidates = [(one, background.quotes) for one, background in flat]
        chosen = choose(candidates, self._resources.models, _QUOTES_FROM_A_CONTEXT)
        cases = [Case(one, best, True, background) for (one, background), best in zip(flat, chosen, strict=True)]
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


def _supplied(record: Record) -> list[Statement]:
    referents = Referents(record.prompt)
    return [
        Statement(referents.resolve(text), locate(text, record.response), referents.topic, "supplied")
        for text in record.claims or ()
    ]


def _as_supplied(claim: Claim, text: str) -> Claim:
    if claim.text == text:
        return claim
    return claim.model_copy(update={"text": text, "details": {**claim.details, "read_as": claim.text}})


def _skipped(record: Record, spans: Sequence[Span]) -> list[Note]:
    return [Note(code="not_a_claim", message=span.of(record.response)) for span in spans]
