"""The labels that a report starts from: a page's export, or any `gold` that `eval` reads.

The page imports files itself, by the same rules: see assets/exchange.js.
"""

import hashlib
import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from localfact.errors import LocalfactError, describe_invalid, refuse_newer
from localfact.evaluation.labels import read_gold
from localfact.records import Columns, Row, read_rows
from localfact.report.wording import count
from localfact.types import Claim

LABELS_FORMAT = 2  # the first had no `review`
WHOLE = "response"


class Place(NamedTuple):
    turn: int | None  # an earlier answer of a chat; None for the response
    start: int | None
    end: int | None


class Label(BaseModel):
    """One reviewer's word on a claim, on marked text or, with no text or place, on the whole response."""

    model_config = ConfigDict(frozen=True, extra="ignore")

    on: str = ""  # a claim's key, WHOLE, or the place of marked text
    text: str | None = None
    turn: int | None = None
    start: int | None = None
    end: int | None = None
    label: Literal["true", "false", "unsure"] | None  # None once it is taken back
    reviewer: str = Field(min_length=1)
    time: str | None
    comment: str = ""
    final: bool = False

    @field_validator("time")
    @classmethod
    def _as_the_page_writes_it(cls, time: str | None) -> str | None:
        return time and datetime.fromisoformat(time).astimezone(UTC).isoformat(timespec="milliseconds")[:-6] + "Z"

    def outdates(self, other: "Label") -> bool:
        """Labels with no time cannot be put in order, so two that differ both stand."""
        is_later = (self.time or "") >= other.time if other.time else bool(self.time) or self.label == other.label
        return (self.on, self.reviewer) == (other.on, other.reviewer) and is_later

    def __str__(self) -> str:
        said = filter(None, [self.label, "final" * self.final, self.comment and f"“{self.comment}”", self.time])
        return f"{self.reviewer}: {', '.join(said)}"


class _Review(BaseModel):
    labels: list[Label]


@dataclass
class Answer:
    """What labels are given to: one model's response, with its claims in all the files that hold it."""

    id: str
    row: Row
    claims: list[Claim] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)

    def add(self, label: Label) -> None:
        if not any(one.outdates(label) for one in self.labels):
            self.labels[:] = [*(one for one in self.labels if not label.outdates(one)), label]


def model_of(row: Row) -> str:
    """Also of a row that could not be checked."""
    names = (
        ["model"] if "model" in row.fields else [one for one in row.fields if "model" in Columns().fields_among([one])]
    )
    return next((str(row.fields[name]).strip() for name in names if row.fields[name] is not None), "")


def place_of(claim: Claim) -> Place:
    place = claim.details.get("place")
    if claim.start is None and isinstance(place, dict) and place.keys() >= {"turn", "start", "end"}:
        return Place(place["turn"], place["start"], place["end"])
    return Place(None, claim.start, claim.end)


def key_of(claim: Claim) -> str:
    """A label is kept under this key, so it outlives the report and stores none of the text."""
    turn, start, end = place_of(claim)
    return hashlib.sha256(json.dumps([claim.text, start, end, *filter(None, [turn])]).encode()).hexdigest()[:12]


def labels_on(key: str, labels: Iterable[Label]) -> list[Label]:
    return [label for label in labels if label.on == key and (label.label or label.comment)]


def marked_texts(labels: Sequence[Label]) -> dict[str, Label]:
    """By their keys: what reviewers marked beside our claims."""
    return {one.on: one for one in labels if ":" in one.on and (one.label or one.comment)}


def outcome_of(labels: Sequence[Label]) -> str | None:
    """Unsure is no vote, and a final word puts the others aside."""
    said = {one.label for one in [one for one in labels if one.final and one.label] or labels}
    if {"true", "false"} <= said:
        return "disputed"
    return next((label for label in ("true", "false", "unsure") if label in said), None)


def read_label_file(
    path: Path, answers: Iterable[Answer], warn: Callable[[str], None]
) -> list[tuple[Row, Answer | None]]:
    """Each row with the answer that has its text and its model. The id, then the order, tell repeats apart."""
    by_content: dict[str, list[Answer]] = defaultdict(list)
    for answer in answers:
        by_content[_content(answer.row)].append(answer)
    paired, taken = [], set[int]()
    for row in read_rows(path, warn=warn):
        model = model_of(row)
        fitting = [one for one in by_content[_content(row)] if _fits(row, one.row)]
        found = min(
            fitting, key=lambda one: (model_of(one.row) != model, one.id != row.id, id(one) in taken), default=None
        )
        taken.add(id(found))
        paired.append((row, found))
    if not any(row.fields.get("gold") for row, _ in paired):
        raise LocalfactError(f"{path} holds no labels; give --labels a file that a report's Export labels saved.")
    return paired


def take_labels(rows: Iterable[tuple[Row, Answer | None]], name: str) -> list[str]:
    """Adds each row's labels to its answer, and says which were left out."""
    strays, damaged = 0, []
    for row, answer in rows:
        try:
            if not (row.record or answer):
                raise ValueError(row.problem)
            for label in list(_labels_in(row, name)):
                if answer and (placed := _placed(label, answer)):
                    answer.add(placed)
                else:
                    strays += 1
        except ValueError as error:
            why = describe_invalid(error) if isinstance(error, ValidationError) else str(error)
            damaged.append(f"row {row.id}: {why.rstrip('.')}")
    problems = [f"Left out of {name}: {count(strays, 'label')} on text that is not in these results."] * bool(strays)
    return problems + [
        f"Left out of {name}: the labels of {count(len(damaged), 'row')} that could not be read (first at {first})."
        for first in damaged[:1]
    ]


def _content(row: Row) -> str:
    return json.dumps([row.record.response, row.record.prompt] if row.record else {**row.fields, "gold": None})


def _fits(row: Row, checked: Row) -> bool:
    """A row may leave out its context, and either may name no model."""
    context = row.record and row.record.context
    has_its_context = context is None or context == (checked.record and checked.record.context)
    return has_its_context and len({model_of(row), model_of(checked)} - {""}) < 2


def _labels_in(row: Row, name: str) -> Iterator[Label]:
    """Labels that name no reviewer go by the name of their file."""
    written = row.fields.get("gold")
    if isinstance(written, dict) and isinstance(review := written.get("review"), dict):
        refuse_newer(f"A label in {name}", review, LABELS_FORMAT)
        yield from _Review.model_validate(review).labels
        return
    try:
        gold = read_gold(row, name)
    except LocalfactError as error:
        raise ValueError(str(error).partition(": ")[2]) from None
    if not (gold and row.record):
        return
    given = [(one.factual, one.text, one.start, one.end) for one in gold.claims]
    given += [(False, span.of(row.record.response), *span) for span in gold.spans or ()]
    for factual, text, start, end in given:
        yield Label(text=text, start=start, end=end, label="true" if factual else "false", reviewer=name, time=None)
    if gold.factual or (gold.factual is False and all(factual for factual, *_ in given)):
        yield Label(label="true" if gold.factual else "false", reviewer=name, time=None)


def _placed(label: Label, answer: Answer) -> Label | None:
    """On its own claim, or else on the one claim that has its place, or else on that place. None if it has none."""
    if label.text is None and label.start is None:
        return label.model_copy(update={"on": WHOLE})
    place, text = Place(label.turn, label.start, label.end), _text_of(answer.row, label.turn)
    for claim in answer.claims:
        if claim.text == label.text and (place.start is None or place_of(claim) == place):
            return label.model_copy(update={"on": key_of(claim), **place_of(claim)._asdict()})
    if label.text and place.start is None and (start := text.find(label.text)) >= 0:
        place = Place(label.turn, start, start + len(label.text))
    if place.start is None or place.end is None or not 0 <= place.start < place.end <= len(text):
        return None
    there = {key_of(claim) for claim in answer.claims if place_of(claim) == place}
    on = there.pop() if len(there) == 1 else f"{place.turn or 0}:{place.start}-{place.end}"
    return label.model_copy(update={"on": on, "text": text[place.start : place.end], **place._asdict()})


def _text_of(row: Row, turn: int | None) -> str:
    record = dict(enumerate(row.earlier, 1)).get(turn) if turn else row.record
    return record.response if record else ""
