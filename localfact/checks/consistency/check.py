"""The `consistency` check: do other answers to the same prompt say the same?"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress, islice, product

from localfact.checks.base import Findings, Resources, failed_claim, unchecked_claim
from localfact.checks.consistency.excerpts import find_excerpts, read_sample
from localfact.checks.consistency.poll import Poll, hold
from localfact.checks.consistency.sampling import Samples, gather_samples
from localfact.checks.prose.case import Statement
from localfact.checks.prose.check import write_up
from localfact.checks.prose.claims.statements import Extraction, read_statements
from localfact.checks.prose.decide import Decider
from localfact.checks.prose.judges.base import UNREAD_SCRIPT
from localfact.checks.prose.judges.small_models import SmallModelJudge
from localfact.types import Category, Claim, Method, Note, Record, Span

_CAVEAT = Note(
    code="agreement_is_not_truth",
    message="These verdicts measure agreement with the samples, not truth: a model can repeat a mistake every time.",
)


class ConsistencyCheck:
    def __init__(self, resources: Resources) -> None:
        self._resources = resources

    def detect(self, record: Record) -> list[Span]:
        """Nothing: a record's fields bring it here, never its content."""
        return []

    def check(self, records: Sequence[Record]) -> list[Findings]:
        extractions = [read_statements(record) for record in records]
        gathered = [self._readable(samples) for samples in gather_samples(self._resources, records)]
        outcomes = [
            self._begin(record, extraction.statements, samples)
            for record, extraction, samples in zip(records, extractions, gathered, strict=True)
        ]
        decider = Decider(SmallModelJudge(self._resources), self._resources.profile.thresholds)
        hold([one for own in outcomes for one in own if isinstance(one, Poll)], decider)
        return list(map(_findings, records, extractions, gathered, outcomes))

    def _readable(self, samples: Samples) -> Samples:
        unread = [number for number, text in samples.usable.items() if not self._resources.models.reads(text)]
        if not unread:
            return samples
        if len(unread) == len(samples.usable):
            return replace(samples, lack=UNREAD_SCRIPT)
        note = Note(code="unread_samples", message=f"Samples left out: {len(unread)}. {UNREAD_SCRIPT}")
        texts = tuple("" if number in unread else text for number, text in enumerate(samples.texts))
        return Samples(texts, (*samples.notes, note))

    def _begin(self, record: Record, statements: Sequence[Statement], samples: Samples) -> list[Poll | Claim]:
        """For each statement a poll to hold, or the claim that says why there can be none."""
        models = self._resources.models
        if samples.failed:
            reason = str(samples.lack)
            return [
                failed_claim(one.text, one.span, Category.CONSISTENCY, reason, Method.SAMPLES) for one in statements
            ]
        if samples.lack:
            return [_unchecked(one, samples.lack) for one in statements]
        sources = [read_sample(text, number, record.prompt) for number, text in samples.usable.items()]
        # Samples word their sentences apart, so each is compared by itself, not with the one before it.
        statements = [one.alone for one in statements]
        readable = [models.reads(one.wording, *samples.usable.values()) for one in statements]
        excerpts = iter(find_excerpts(list(product(compress(statements, readable), sources)), models))
        return [
            Poll(one, list(islice(excerpts, len(sources))), self._resources.profile.sampling.most_read)
            if is_readable
            else _unchecked(one, UNREAD_SCRIPT)
            for one, is_readable in zip(statements, readable, strict=True)
        ]


def _unchecked(statement: Statement, reason: str) -> Claim:
    return unchecked_claim(statement.text, statement.span, Category.CONSISTENCY, reason)


def _findings(record: Record, extraction: Extraction, samples: Samples, outcomes: Sequence[Poll | Claim]) -> Findings:
    claims = [one.claim() if isinstance(one, Poll) else one for one in outcomes]
    return write_up(record, replace(extraction, notes=[_CAVEAT, *samples.notes]), claims, Category.CONSISTENCY)
