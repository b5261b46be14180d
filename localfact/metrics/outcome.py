"""What a measure gives for one record."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from localfact.types import Metric, Note


class Sentence(NamedTuple):
    text: str
    start: int | None
    end: int | None
    score: float | None


@dataclass(frozen=True)
class Measured:
    values: Mapping[Metric, float]
    details: Mapping[str, object] = field(default_factory=dict)
    notes: Sequence[Note] = ()
    sentences: Mapping[Metric, Sequence[Sentence]] = field(default_factory=dict)


@dataclass(frozen=True)
class Missing:
    reason: str
    failed: bool = False  # something broke, as opposed to the record lacking what the measure needs


Outcome = Measured | Missing

UNREAD_SCRIPT = Missing("This profile's models do not read this language; use --profile multilingual.")
