"""A labelled set: its rows, their `gold`, and which rows are not independent of each other."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from localfact.errors import LocalfactError, describe_invalid
from localfact.records import Row, parse_row
from localfact.types import Span, Verdict

# A prompt or context that more of the rows share is the set's standing instruction, not a subject of some rows.
_LARGEST_GROUP = 0.2


class _Label(BaseModel):
    model_config = ConfigDict(frozen=True, extra="ignore")


class GoldClaim(_Label):
    text: str
    factual: bool
    start: int | None = None
    end: int | None = None

    @model_validator(mode="after")
    def _both_offsets(self) -> Self:
        if (self.start is None) != (self.end is None):
            raise ValueError("give both `start` and `end`, or neither")
        return self

    @property
    def span(self) -> Span | None:
        return None if self.start is None or self.end is None else Span(self.start, self.end)


class _GoldCitation(_Label):
    title: str | None = None
    factual: bool


class _WrittenGold(_Label):
    factual: bool | None = None
    claims: tuple[GoldClaim, ...] | None = None
    partial: bool | None = None  # other claims of the response are unlabelled
    citations: tuple[_GoldCitation, ...] | None = None
    spans: tuple[Span, ...] | None = None
    wrong: str | None = None
    first_wrong_step: Span | None = None
    verdicts: tuple[Verdict, ...] | None = None


@dataclass(frozen=True)
class Gold:
    factual: bool | None
    claims: tuple[GoldClaim, ...] = ()
    spans: tuple[Span, ...] | None = None  # of the errors; None when they are not marked
    first_wrong_step: Span | None = None  # nothing is known of the text after it
    verdicts: tuple[Verdict, ...] = ()  # any of these is right
    claims_are_titles: bool = False  # of citations, which cannot stand in for a record's `claims`

    @property
    def claim_texts(self) -> tuple[str, ...]:
        return () if self.claims_are_titles else tuple(claim.text for claim in self.claims)


@dataclass(frozen=True)
class Example:
    row: Row
    gold: Gold | None
    group: int  # rows of one group are resampled, and held out, together

    @property
    def response(self) -> str:
        return self.row.record.response if self.row.record else ""


def read_examples(rows: Iterable[Row], name: str) -> list[Example]:
    """Raises before anything slow starts when a label cannot be read, or there is none."""
    rows = list(rows)
    golds = [read_gold(row, name) for row in rows]
    if not any(golds):
        raise LocalfactError(f'{name} has no labels; give its rows a field like "gold": {{"factual": true}}.')
    return list(map(Example, rows, golds, _groups(rows)))


def with_gold_claims(examples: Sequence[Example]) -> list[Example]:
    """Supply the labelled claims as each record's `claims`, so that judging is measured without extraction."""
    if not any(one.gold and one.gold.claim_texts for one in examples):
        raise LocalfactError("No row has `gold.claims` to supply; leave out --gold-claims.")

    def supplied(row: Row, texts: Sequence[str]) -> Row:
        return replace(parse_row({**row.fields, "claims": texts}, 0, row.line), id=row.id)

    return [
        replace(one, row=supplied(one.row, one.gold.claim_texts)) if one.gold and one.gold.claim_texts else one
        for one in examples
    ]


def read_gold(row: Row, name: str) -> Gold | None:
    written = row.fields.get("gold")
    if written is None:
        return None
    place = f"the `gold` of row {row.id} in {name}"
    if not isinstance(written, dict):
        raise LocalfactError(f'Mend {place}: write it like {{"factual": true}}.')
    try:
        return _complete(_WrittenGold.model_validate(written), row.record.response if row.record else None)
    except ValidationError as error:
        raise LocalfactError(f"Mend {place}: {describe_invalid(error)}.") from None
    except ValueError as error:
        raise LocalfactError(f"Mend {place}: {error}.") from None


def _complete(written: _WrittenGold, response: str | None) -> Gold | None:
    """Bring the labels' several forms to one, and derive the response's label from finer ones."""
    claims = written.claims or tuple(
        GoldClaim(text=one.title or "", factual=one.factual) for one in written.citations or ()
    )
    step = written.first_wrong_step
    spans = written.spans or ((step,) if step else written.spans)
    if response is not None:
        if written.wrong and not spans:
            if (start := response.find(written.wrong)) < 0:
                raise ValueError("`wrong` must be a part of the response, letter for letter")
            spans = (Span(start, start + len(written.wrong)),)
        for start, end in filter(None, [*(spans or ()), step, *(claim.span for claim in claims)]):
            if not 0 <= start <= end <= len(response):
                raise ValueError(f"the offsets {start} to {end} do not lie in a response of {len(response)} characters")
    factual = written.factual
    if factual is None and (claims or spans is not None):
        is_wrong = bool(spans) or not all(claim.factual for claim in claims)
        factual = False if is_wrong else None if written.partial else True
    if factual is None and not claims and not written.verdicts:
        return None
    if factual is False and not spans:
        spans = None  # the errors are somewhere, but not marked
    return Gold(factual, claims, spans, step, written.verdicts or (), claims_are_titles=not written.claims)


def _groups(rows: Sequence[Row]) -> list[int]:
    keys = [row.record and (row.record.context or row.record.prompt.strip()) for row in rows]
    subjects = [json.dumps(key, sort_keys=True) if key else None for key in keys]
    sizes = Counter(subjects)
    numbers: dict[str | int, int] = {}
    return [
        numbers.setdefault(subject if subject and sizes[subject] <= _LARGEST_GROUP * len(rows) else row, len(numbers))
        for row, subject in enumerate(subjects)
    ]
