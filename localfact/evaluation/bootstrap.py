"""Intervals by resampling whole groups of rows. All figures share the draws, so their differences are paired."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from localfact.types import Frozen

Floats = NDArray[np.float64]

_DRAWS = 1000
_TAIL = 0.025
_WEIGHTS_AT_ONCE = 2_000_000


class Figure(Frozen):
    """`value` is null where it is undefined, and `low` and `high` where the rows allow no interval."""

    value: float | None
    low: float | None = None
    high: float | None = None
    baseline: float | None = None


@dataclass(frozen=True)
class Estimate:
    values: Floats  # on the rows as they are, then on each resampling; NaN where undefined
    baseline: float | None = None
    trials: int = 0  # for a share: the independent groups that it was counted over

    def __sub__(self, other: Self) -> "Estimate":
        return Estimate(self.values - other.values)

    @staticmethod
    def mean(parts: Sequence["Estimate"]) -> "Estimate":
        baselines = [part.baseline for part in parts if part.baseline is not None]
        baseline = float(np.mean(baselines)) if len(baselines) == len(parts) else None
        return Estimate(np.mean([part.values for part in parts], axis=0), baseline)

    def figure(self) -> Figure:
        value, draws = float(self.values[0]), self.values[1:][~np.isnan(self.values[1:])]
        if np.isnan(value):
            return Figure(value=None)
        low = high = None
        if len(draws) and np.ptp(draws) > 1e-12:
            # Resampling only adds to a calibration error, so its draws can all lie above it.
            low, high = min(value, np.quantile(draws, _TAIL)), max(value, np.quantile(draws, 1 - _TAIL))
        elif self.trials and value in (0, 1):
            # No draw can show a case that the rows lack; this is the exact binomial bound.
            bound = _TAIL ** (1 / self.trials)
            low, high = (bound, 1.0) if value else (0.0, 1 - bound)
        return Figure(value=_round(value), low=_round(low), high=_round(high), baseline=_round(self.baseline))


class Bootstrap:
    def __init__(self, groups: Sequence[int]) -> None:
        """`groups` has each row's group."""
        distinct, self._groups = np.unique(groups, return_inverse=True)
        size, random = len(distinct), np.random.default_rng(0)
        self._counts = np.ones((1 + _DRAWS, size), np.uint8)
        for counts in self._counts[1:]:
            counts[:] = np.bincount(random.integers(size, size=size), minlength=size)

    @property
    def group_count(self) -> int:
        return int(self._counts.shape[1])

    def groups_among(self, rows: NDArray[np.int64]) -> int:
        return len(np.unique(self._groups[rows]))

    def draw(self, rows: NDArray[np.int64], measure: Callable[[Floats], Mapping[str, Floats]]) -> dict[str, Floats]:
        """`rows` has each item's row. `measure` gets a line of the items' weights for each draw."""
        step = max(1, _WEIGHTS_AT_ONCE // len(rows))
        with np.errstate(invalid="ignore", divide="ignore"):
            parts = [
                measure(self._counts[start : start + step, self._groups[rows]].astype(np.float64))
                for start in range(0, len(self._counts), step)
            ]
        return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def _round(value: float | None) -> float | None:
    return None if value is None or np.isnan(value) else round(float(value), 6)
