"""What every reader yields, and how it reports what it could not read."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

Kind = Literal["prose", "infobox", "table", "list"]

_NAMED_SKIPS = 10


class Block(NamedTuple):
    """A run of paragraphs, list items or rows within one section."""

    kind: Kind
    section: str | None
    lines: list[str]
    keep_lines_whole: bool = False  # for prose; rows and items always are


@dataclass(frozen=True)
class Document:
    title: str | None
    source: str
    blocks: list[Block]
    date: str | None = None
    language: str | None = None
    site: str | None = None  # a redirect reaches only the pages of its own site


@dataclass(frozen=True)
class Redirect:
    title: str
    target: str
    site: str | None


class Problems:
    """Counts the faults of one source. It holds its warnings back until `speak_up`, because a source with nothing
    readable in it gets one error instead."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._held: list[str] = []
        self._warn: Callable[[str], None] = self._held.append
        self._remarks: set[str] = set()
        self.skipped = 0
        self.incomplete = False
        self.first: str | None = None

    def speak_up(self, warn: Callable[[str], None]) -> None:
        self._warn = warn
        while self._held:
            warn(self._held.pop(0))

    def skip(self, line: int | None, why: str) -> None:
        """A malformed record was left out."""
        self.skipped += 1
        fault = f"line {line}: {why}" if line else why
        self.first = self.first or fault
        if self.skipped <= _NAMED_SKIPS:
            self._warn(f"Skipped a record of {self._name} ({fault}).")

    def remark(self, line: int, what: str) -> None:
        """Something that costs no record. It is said once, at its first line."""
        if what not in self._remarks:
            self._remarks.add(what)
            self._warn(f"{self._name}, first at line {line}: {what}.")

    def stop_early(self, why: str) -> None:
        """The rest of the source is missing. The first cause is the root one, so only it is reported."""
        if not self.incomplete:
            self.incomplete = True
            self.first = self.first or f"it {why}"
            self._warn(f"{self._name} {why}; only what comes before that point is indexed.")

    def sum_up(self) -> None:
        if self.skipped > _NAMED_SKIPS:
            self._warn(f"Skipped {self.skipped:,} malformed records of {self._name} in all.")
