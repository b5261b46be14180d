"""A response against its samples, by the small models: `self_similarity` and `consistency`."""

from collections.abc import Sequence

import numpy as np

from localfact.checks.base import Findings, Resources
from localfact.checks.consistency import ConsistencyCheck
from localfact.metrics.outcome import UNREAD_SCRIPT, Measured, Missing, Outcome
from localfact.types import Cause, Metric, Record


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
    checked = [claim for claim in findings.claims if claim.cause is not Cause.NOT_CHECKED]
    scores = [claim.score for claim in checked if claim.score is not None]
    if not scores:
        return Missing(findings.claims[0].reason if findings.claims else "The response makes no claim.")
    claims = [
        {**claim.model_dump(include={"text", "start", "end"}), "score": claim.score if claim in checked else None}
        for claim in findings.claims
    ]
    return Measured({Metric.CONSISTENCY: min(scores)}, {"consistency": claims}, findings.notes)
