"""How each metric is spread over a run, and which records lie at its low end."""

import heapq
import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean, median
from typing import NamedTuple, Self

from localfact.records import parse_row
from localfact.types import Metric, Scores

_OPENING_CHARACTERS = 100
_MOST_BINS = 10
_BIN_WIDTHS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5)


@dataclass(frozen=True)
class Entry:
    """The little of a record that a summary needs, so that a long run stays small in memory."""

    id: str
    metrics: Mapping[str, float | None]
    opening: str
    reasons: Sequence[str]  # why metrics are null
    failed: bool

    @classmethod
    def of(cls, scores: Scores) -> Self:
        record = parse_row(scores.input, 0).record
        response = record.response if record else ""
        opening = response[:_OPENING_CHARACTERS] + "…" * (len(response) > _OPENING_CHARACTERS)
        reasons = [note.message for note in scores.notes if note.code == "not_computed"]
        return cls(scores.id, scores.metrics, opening, reasons, scores.error is not None)


class Bin(NamedTuple):
    low: float
    high: float
    records: int


@dataclass(frozen=True)
class Distribution:
    metric: str
    bins: Sequence[Bin]
    summary: str

    @property
    def tallest(self) -> int:
        return max(one.records for one in self.bins)


def distributions(entries: Sequence[Entry]) -> list[Distribution]:
    names = dict.fromkeys(name for entry in entries for name in entry.metrics)
    return [_distribution(name, entries) for name in names]


def score_bins(scores: Sequence[float]) -> list[Bin]:
    """The whole scale from 0 to 1, so that two runs' charts can be compared."""
    counts = _counts(scores, 1 / _MOST_BINS)
    return [Bin(step / _MOST_BINS, (step + 1) / _MOST_BINS, counts[step]) for step in range(_MOST_BINS)]


def worst(entries: Sequence[Entry], metric: str, count: int) -> list[Entry]:
    """The lowest first. A null is not low: it is left out."""
    known = [(value, n) for n, entry in enumerate(entries) if (value := entry.metrics.get(metric)) is not None]
    return [entries[number] for _, number in heapq.nsmallest(count, known)]


def suspects(entries: Sequence[Entry], bars: Mapping[Metric, float]) -> list[tuple[Entry, list[Metric]]]:
    """Each record that is below a bar, with the metrics in which it is; those below the most bars come first."""
    found = [
        (entry, [name for name, bar in bars.items() if (value := entry.metrics.get(name)) is not None and value < bar])
        for entry in entries
    ]
    return sorted((one for one in found if one[1]), key=lambda one: (-len(one[1]), one[0].metrics[one[1][0]]))


def _distribution(metric: str, entries: Sequence[Entry]) -> Distribution:
    values = [value for entry in entries if (value := entry.metrics.get(metric)) is not None]
    summary = f"{len(values)} of {len(entries)} records"
    if values:
        summary += f", mean {fmean(values):.3f}, median {median(values):.3f}"
    messages = (reason.partition(": ") for entry in entries for reason in entry.reasons)
    reasons = Counter(reason for names, _, reason in messages if metric in names.split(", "))
    for reason, count in reasons.most_common(1):
        summary += f". Null in {count}: {reason}"
    return Distribution(metric, _bins(values) if values else [], summary)


def _bins(values: Sequence[float]) -> list[Bin]:
    """Round edges that cover just the values: BERTScore, for one, keeps to a tenth of its scale."""
    spread = max(values) - min(values)
    width = next((width for width in _BIN_WIDTHS if spread <= _MOST_BINS * width), None) or spread / _MOST_BINS
    counts = _counts(values, width)
    return [Bin(step * width, (step + 1) * width, counts[step]) for step in range(min(counts), max(counts) + 1)]


def _counts(values: Sequence[float], width: float) -> Counter[int]:
    """A bin holds its lower edge, and a perfect score goes in the bin that ends at 1."""
    return Counter(math.floor(round(value / width, 9)) - (round(value, 10) == 1) for value in values)
