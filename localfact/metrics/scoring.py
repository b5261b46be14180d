"""One run of the metrics over records: batch them, keep their order, and keep one failure from spreading."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

from localfact.checks.answers import NO_ANSWER, Answers
from localfact.checks.base import Resources, failed_step
from localfact.checks.consistency import gather_samples
from localfact.errors import LocalfactError, SetupError
from localfact.flow import Flow
from localfact.metrics import agreement, overlap
from localfact.metrics.outcome import Measured, Missing, Outcome, Sentence
from localfact.metrics.overlap import BERTSCORE_METRICS, Pair, find_target
from localfact.metrics.self_evaluation import self_evaluation
from localfact.records import Row
from localfact.signature import describe_scoring, sign
from localfact.types import Metric, Note, Record, RecordError, Scores

_Subject = TypeVar("_Subject")
_Measures = dict[tuple[Metric, ...], Callable[[Sequence[_Subject]], list[Outcome]]]

_DIGITS = 6
_NO_TARGET = Missing("The record has no `reference`, `context` or `prompt` to compare the response with.")
_FALLBACKS = {
    "context": "With no `reference`, the response is compared with the `context`.",
    "prompt": "With no `reference` or `context`, the response is compared with the `prompt`, so by topic alone.",
}


@dataclass
class _Sheet:
    """A record's scores, as they are filled in."""

    answers: Answers
    outcomes: dict[Metric, Outcome] = field(default_factory=dict)
    details: dict[str, object] = field(default_factory=dict)
    notes: list[Note] = field(default_factory=list)

    @property
    def row(self) -> Row:
        return self.answers.row

    def placed(self, sentence: Sentence) -> dict[str, object]:
        """With offsets into the response as it was given."""
        if sentence.start is None or sentence.end is None:
            return sentence._asdict()
        return sentence._asdict() | self.answers.response.original(sentence.start, sentence.end)._asdict()


class ScoreRun(Iterator[Scores]):
    """One `Scores` a row, in order. With `idf`, all the rows are read first: their targets give the weights."""

    def __init__(
        self,
        resources: Resources,
        flow: Flow,
        setup: dict[str, Any],
        rows: Iterator[Row],
        metrics: str | Iterable[str] | None,
        *,
        idf: bool,
        rescale: bool,
    ) -> None:
        self._resources = resources
        self.metrics = _chosen(metrics)
        documents = None
        if idf:
            held = list(rows)
            rows = iter(held)
            records = (Answers.of(row).row.record for row in held)
            documents = [target.text for record in records if record and (target := find_target(record))]
        self._against_target: _Measures[Pair] = self._wanted(
            {
                BERTSCORE_METRICS: overlap.BertScoreMeasure(resources.models, documents, rescale=rescale),
                (Metric.BLEU,): overlap.bleu,
                (Metric.CHRF,): overlap.chrf,
            }
        )
        self._against_samples: _Measures[Record] = self._wanted(
            {
                (Metric.SELF_SIMILARITY,): partial(agreement.self_similarity, resources),
                (Metric.SELF_EVALUATION,): partial(self_evaluation, resources),
                (Metric.CONSISTENCY,): partial(agreement.consistency, resources),
            }
        )
        self.setup = describe_scoring(setup, resources.profile, self.metrics, documents, rescale=rescale)
        self.signature = sign(self.setup)
        self._scores = flow.lines(rows, self.signature, self._score)

    def __next__(self) -> Scores:
        return next(self._scores)

    def _wanted(self, measures: _Measures[_Subject]) -> _Measures[_Subject]:
        return {names: measure for names, measure in measures.items() if set(names) & set(self.metrics)}

    def _score(self, rows: Sequence[Row]) -> list[Scores]:
        sheets, scorable = [_Sheet(Answers.of(row)) for row in rows], []
        for sheet in sheets:
            record = sheet.row.record
            if record and record.response.strip():
                scorable.append((sheet, record))
            else:
                lack = NO_ANSWER if sheet.answers.is_unanswered else "The response is empty."
                missing = Missing(sheet.row.problem or lack, failed=record is None)
                sheet.outcomes = dict.fromkeys(Metric, missing)
        if self._against_target:
            _fill(self._against_target, [(sheet, _pair(sheet, record)) for sheet, record in scorable])
        if self._against_samples:
            _fill(self._against_samples, list(self._with_samples(scorable)))
        return [self._finish(sheet) for sheet in sheets]

    def _with_samples(self, scorable: Sequence[tuple[_Sheet, Record]]) -> Iterator[tuple[_Sheet, Record | Missing]]:
        gathered = gather_samples(self._resources, [record for _, record in scorable])
        for (sheet, record), samples in zip(scorable, gathered, strict=True):
            sheet.notes += samples.notes
            if samples.lack:
                yield sheet, Missing(samples.lack, samples.failed)
            else:
                sheet.details["samples"] = len(samples.usable)
                yield sheet, record.model_copy(update={"samples": samples.texts})

    def _finish(self, sheet: _Sheet) -> Scores:
        values: dict[str, float | None] = {}
        lacking: dict[Missing, list[Metric]] = defaultdict(list)
        for name in self.metrics:
            outcome = sheet.outcomes[name]
            if isinstance(outcome, Measured):
                values[name.value] = round(outcome.values[name], _DIGITS)
                sheet.details |= outcome.details
                sheet.details |= {key.value: list(map(sheet.placed, own)) for key, own in outcome.sentences.items()}
                sheet.notes += outcome.notes
            else:
                values[name.value] = None
                lacking[outcome].append(name)
        reasons = [Note(code="not_computed", message=f"{', '.join(lacking[one])}: {one.reason}") for one in lacking]
        failure = next((one.reason for one in lacking if one.failed), failed_step(sheet.notes))
        return Scores(
            id=sheet.row.id,
            metrics=values,
            error=RecordError(message=failure, line=sheet.row.line) if failure else None,
            details=sheet.details,
            notes=tuple(dict.fromkeys([*reasons, *sheet.row.notes, *sheet.notes])),
            signature=self.signature,
            input=sheet.row.fields,
        )


def _chosen(metrics: str | Iterable[str] | None) -> list[Metric]:
    if metrics is None:
        return list(Metric)
    names = [name.strip().lower() for name in (metrics.split(",") if isinstance(metrics, str) else metrics)]
    chosen: list[Metric] = []
    for name in list(filter(None, names)) or [""]:
        if name != "bertscore" and name not in list(Metric):
            raise LocalfactError(f"There is no metric '{name}'; choose among bertscore, {', '.join(Metric)}.")
        chosen += BERTSCORE_METRICS if name == "bertscore" else [Metric(name)]
    return list(dict.fromkeys(chosen))


def _pair(sheet: _Sheet, record: Record) -> Pair | Missing:
    if (target := find_target(record)) is None:
        return _NO_TARGET
    sheet.details["target"] = target.field
    if target.field in _FALLBACKS:
        sheet.notes.append(Note(code="target", message=_FALLBACKS[target.field]))
    return Pair(record.response, target.text)


def _fill(measures: _Measures[_Subject], work: Sequence[tuple[_Sheet, _Subject | Missing]]) -> None:
    subjects = [subject for _, subject in work if not isinstance(subject, Missing)]
    for names, measure in measures.items():
        outcomes = iter(_isolated(measure, subjects) if subjects else ())
        for sheet, subject in work:
            sheet.outcomes |= dict.fromkeys(names, subject if isinstance(subject, Missing) else next(outcomes))


def _isolated(measure: Callable[[Sequence[_Subject]], list[Outcome]], subjects: Sequence[_Subject]) -> list[Outcome]:
    try:
        return measure(subjects)
    except SetupError:
        raise
    except Exception as error:
        if len(subjects) == 1:
            return [Missing(f"The metric failed: {type(error).__name__}: {error}", failed=True)]
        return [outcome for subject in subjects for outcome in _isolated(measure, [subject])]
