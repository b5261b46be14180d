"""The numbers that Word puts before the items of a list. They are not in a paragraph's text."""

import re
from collections import defaultdict
from typing import NamedTuple


class Level(NamedTuple):
    counter: str  # lists that share one go on from each other
    start: int
    pattern: str  # such as "[%1]"; empty for bullets and letters


class Numbering:
    def __init__(self, levels: dict[tuple[str, int], Level]) -> None:
        self._levels = levels  # by list and depth
        self._counts: dict[str, dict[int, int]] = defaultdict(dict)

    def next_label(self, list_id: str, depth: int) -> str:
        if (level := self._levels.get((list_id, depth))) is None:
            return ""
        counts = {above: count for above, count in self._counts[level.counter].items() if above <= depth}
        counts[depth] = counts.get(depth, level.start - 1) + 1
        self._counts[level.counter] = counts
        # A clause's "2.1" would be read as a value.
        label = level.pattern.replace(f"%{depth + 1}", str(counts[depth]))
        return f"{label}. " if label.isdecimal() else f"{label} " if re.fullmatch(r"[\[(]?\d+[\]).]", label) else ""
