"""A response against its samples, by the small models: `self_similarity` and `consistency`."""

from collections.abc import Sequence

import numpy as np

from localfact.checks.base import Findings, Resources
from localfact.checks.consistency import ConsistencyCheck
from localfact.metrics.outcome import UNREAD_SCRIPT, Measured, Missing, Outcome, Sentence
from localfact.types import Cause, Metric, Record, Verdict


def samples_of(record: Record) -> list[str]:
    return [sample for sample in record.samples or () if sample.strip()]


def self_similarity(resources: Resources, records: Sequence[Record]) -> list[Outcome]:
    models = resources.models
    groups = [[record.response, *samples_of(record)] for record in records]
    texts = list(dict.fromkeys(text for group in groups if models.reads(*group) for text in group))
    vectors = dict(zip(texts, models.embedder().embed(texts), strict=True)) if texts else {}
    return [
        Measured({Metric.SELF_SIMILARITY: float(np.mean([vectors[response] @ vectors[one] for one in samples]))})
        if models.reads(response, *samples)
        else UNREAD_SCRIPT
        for response, *samples in groups
    ]


def consistency(resources: Resources, records: Sequence[Record]) -> list[Outcome]:
    return [_weakest_claim(findings) for findings in ConsistencyCheck(resources).check(records)]


def _weakest_claim(findings: Findings) -> Outcome:
    if failed := next((claim for claim in findings.claims if claim.verdict is Verdict.ERROR), None):
        return Missing(failed.reason, failed=True)
    sentences = [
        Sentence(claim.text, claim.start, claim.end, None if claim.cause is Cause.NOT_CHECKED else claim.score)
        for claim in findings.claims
    ]
    scores = [sentence.score for sentence in sentences if sentence.score is not None]
    if not scores:
        return Missing(findings.claims[0].reason if findings.claims else "The response makes no claim.")
    return Measured({Metric.CONSISTENCY: min(scores)}, notes=findings.notes, sentences={Metric.CONSISTENCY: sentences})
