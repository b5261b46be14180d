"""What a measure gives for one record."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from localfact.types import Metric, Note


@dataclass(frozen=True)
class Measured:
    values: Mapping[Metric, float]
    details: Mapping[str, object] = field(default_factory=dict)
    notes: Sequence[Note] = ()


@dataclass(frozen=True)
class Missing:
    reason: str
    failed: bool = False  # something broke, as opposed to the record lacking what the measure needs


Outcome = Measured | Missing

UNREAD_SCRIPT = Missing("This profile's models do not read this script; use --profile multilingual.")
