"""A record's statements, and their claims as findings: the same for every check of prose."""

from collections.abc import Sequence

from localfact.checks.base import Findings, locate, unchecked_claim
from localfact.checks.prose.case import Statement
from localfact.checks.prose.claims.referents import Referents
from localfact.checks.prose.claims.statements import Extraction, extract
from localfact.types import Category, Claim, Note, Record


def read_statements(record: Record) -> Extraction:
    """The supplied claims, or else those that the rules find."""
    if record.claims is None:
        return extract(record.response, record.prompt)
    referents = Referents(record.prompt)
    return Extraction(
        [
            Statement(referents.resolve(text), locate(text, record.response), referents.topic, "supplied")
            for text in record.claims
        ]
    )


def write_up(
    record: Record, extraction: Extraction, claims: Sequence[Claim], category: Category, notes: Sequence[Note]
) -> Findings:
    """Give supplied claims their own wording back, and account for what the extraction passed over."""
    if record.claims is not None:
        claims = [_as_supplied(claim, text) for claim, text in zip(claims, record.claims, strict=True)]
    reason = "A block of code is not prose; check it under the category `code`."
    code = [unchecked_claim(span.of(record.response), span, category, reason) for span in extraction.code]
    skipped = [Note(code="not_a_claim", message=span.of(record.response)) for span in extraction.skipped]
    return Findings([*claims, *code], [*notes, *skipped])


def _as_supplied(claim: Claim, text: str) -> Claim:
    if claim.text == text:
        return claim
    return claim.model_copy(update={"text": text, "details": {**claim.details, "read_as": claim.text}})
