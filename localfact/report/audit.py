"""All that a report shows: the files' responses, each with its verdicts and its metrics joined."""

import hashlib
import json
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from localfact.records import Row, parse_row
from localfact.records.results import Unreadable
from localfact.report.factuality import Tally
from localfact.report.files import ResultsFile, read_files, warnings_about
from localfact.report.labels import Answer, Label, model_of, read_label_file, take_labels
from localfact.report.wording import count
from localfact.types import Metric, Note, Record, RecordError, Result, Scores, Verdict

_CONTENT = {"response", "prompt", "category", "context", "entry_point", "tests", "samples", "reference", "claims"}


@dataclass
class Response:
    file: str
    record_key: str  # the same in every file that holds this record, whichever model wrote it
    key: str  # tells models, and chats that end alike, apart too
    row: Row
    line: Result | Scores
    joined: dict[str, Scores] = field(default_factory=dict)  # by their file, with `line` itself if it is one
    metrics: dict[str, float | None] = field(default_factory=dict)
    labels: list[Label] = field(default_factory=list)  # the list is shared by all copies with this key

    @property
    def result(self) -> Result | None:
        return self.line if isinstance(self.line, Result) else None

    @property
    def model(self) -> str:
        return model_of(self.row)

    @property
    def notes(self) -> list[Note]:
        notes = list(self.result.notes if self.result else ())
        for scores in self.joined.values():
            notes += scores.notes
            if scores.error and scores is not self.line and scores.error != self.line.error:
                notes.append(Note(code="scoring_failed", message=scores.error.message))
        return list(dict.fromkeys(notes))

    def join(self, scores: Scores, file: str) -> None:
        self.joined[file] = scores
        for name, value in scores.metrics.items():
            if self.metrics.get(name) is None:
                self.metrics[name] = value
            elif value not in (None, self.metrics[name]):
                self.metrics[f"{name} ({file})"] = value


class Audit:
    def __init__(self, paths: Sequence[Path], label_files: Sequence[Path] = ()) -> None:
        self.files = read_files(paths)
        lines = [response for file in self.files for response in _responses(file)]
        self.responses = _joined(lines)  # in the order of the files
        self.results = [response.result for response in self.responses if response.result]
        self.tally = Tally.of(self.results)
        self.has_verdicts = any(file.has_verdicts for file in self.files)
        self.warnings = [*warnings_about(self.files), *self._warnings()]
        self.loses_labels = False  # of those in `label_files`
        self._take_labels(label_files)

    @cached_property
    def metric_names(self) -> list[str]:
        return list(dict.fromkeys(name for response in self.responses for name in response.metrics))

    def worst_first(self) -> list[int]:
        """The responses' positions: by verdict, then by score, then by the most telling metric."""
        known = {name for one in self.responses for name, value in one.metrics.items() if value is not None}
        metric = next((name for name in Metric if name in known), "")
        verdicts = [*Verdict, None]

        def badness(number: int) -> tuple[float, ...]:
            response = self.responses[number]
            verdict, score = (response.result.verdict, response.result.score) if response.result else (None, None)
            values = (score, response.metrics.get(metric))
            return verdicts.index(verdict), *(math.inf if value is None else value for value in values)

        return sorted(range(len(self.responses)), key=badness)

    def _take_labels(self, paths: Sequence[Path]) -> None:
        """Those that the checked rows came with, and those of the files."""
        answers: dict[str, Answer] = {}
        for one in self.responses:
            answer = answers.setdefault(one.key, Answer(one.line.id, one.row))
            answer.claims += one.result.claims if one.result else ()
            one.labels = answer.labels
        own = [(one.row, answers[one.key]) for one in self.responses if one.row.record]
        self.warnings += take_labels(own, "the input")
        for path in paths:
            problems = take_labels(read_label_file(path, answers.values(), self.warnings.append), path.name)
            self.warnings += problems
            self.loses_labels |= bool(problems)

    def _warnings(self) -> Iterator[str]:
        if self.has_verdicts and (unjoined := len(self.responses) - len(self.results)):
            yield f"No result of `check` matches the scores of {count(unjoined, 'record')}, shown with no verdict."
        copies = Counter(one.key for one in self.responses if one.result)
        if repeated := sum(number > 1 for number in copies.values()):
            yield f"Several files hold {count(repeated, 'response')} in common; the summary counts every copy."


def _responses(file: ResultsFile) -> Iterator[Response]:
    seen: Counter[tuple[str, type]] = Counter()
    for number, line in file.lines:
        if isinstance(line, Unreadable):
            error = RecordError(message=f"Line {number} of {file.name} {line.why}.")
            line = Result(
                id=f"line {number}",
                category=None,
                verdict=Verdict.ERROR,
                score=None,
                error=error,
                signature="",
                input={},
            )
        row = parse_row(line.input, number)
        # By content, as `eval` pairs them: ids are often mere row numbers, which other files use too.
        written = {name: value for name, value in row.fields.items() if name in line.input}
        content = _content(row.record, written) if row.record else json.dumps(row.fields or file.name)
        whose = [model_of(row), *(turn.response for turn in row.earlier)]
        keys = []
        for digest in (_digest(content), _digest(json.dumps([content, *whose]))):
            seen[digest, type(line)] += 1
            keys.append(f"{digest}-{seen[digest, type(line)]}")
        yield Response(file.name, keys[0], keys[1], row, line)


def _content(record: Record, fields: Mapping[str, object]) -> str:
    """Browsers hold labels under its digest, so it has these fields alone, and the texts as the result has them."""
    written = {name: fields.get(name) for name in ("response", "context") if "response" in fields}
    written |= {"prompt": fields["prompt"]} if fields.get("prompt") else {}
    return record.model_copy(update=written).model_dump_json(include=_CONTENT, exclude_defaults=True)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:20]


def _joined(lines: Sequence[Response]) -> list[Response]:
    """Scores go to every result of their record. With none, the record's first scores stand for it."""
    holders: dict[str, list[Response]] = defaultdict(list)
    for response in lines:
        if response.result:
            holders[response.key].append(response)
    for response in lines:
        if isinstance(response.line, Scores):
            for holder in holders.setdefault(response.key, [response]):
                holder.join(response.line, response.file)
    return [response for response in lines if response.result or response.joined]
