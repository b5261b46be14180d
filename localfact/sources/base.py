"""What every reader yields, and how it reports what it could not read."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from localfact.errors import LocalfactError

Kind = Literal["prose", "infobox", "table", "list"]

Piece = tuple[str, str]  # a place in a dump, and the unparsed record that stands there
Postponed = tuple[str, tuple[Any, ...]]  # a method of Problems, and its arguments

_NAMED_SKIPS = 10


class Block(NamedTuple):
    """A run of paragraphs, list items or rows within one section."""

    kind: Kind
    section: str | None
    lines: list[str]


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


@dataclass(frozen=True)
class Revision:
    """A page that its dump may hold more than once. The highest number counts."""

    page: str
    number: int
    items: tuple[Document | Redirect, ...]


class Unreadable(LocalfactError):
    """Nothing can be read from a file. That is an error if it was named, and a warning if it lay among others."""

    def __init__(self, why: str, fix: str, file: object = "it") -> None:
        super().__init__(f"{file} {why}; {fix}.")
        self.why, self.fix = why, fix


class Problems:
    """Counts the faults of one source. It holds its warnings back until `speak_up`, because a source with nothing
    readable in it gets one error instead."""

    def __init__(self, name: str, parent: "Problems | None" = None) -> None:
        self._name = name
        self._held: list[str] = []
        self._warn: Callable[[str], None] = parent._pass_on if parent else self._held.append
        self._remarks: set[str] = set()
        self._parent = parent  # of the archive that holds this file
        self._records = 0
        self.skipped = 0
        self.incomplete = False
        self.first: str | None = None
        self.postponed: list[Postponed] | None = None  # while it is set, faults are only listed there

    def report(self, postponed: list[Postponed]) -> None:
        for method, arguments in postponed:
            getattr(self, method)(*arguments)

    def speak_up(self, warn: Callable[[str], None]) -> None:
        self._warn = warn
        while self._held:
            warn(self._held.pop(0))

    def _pass_on(self, warning: str) -> None:
        self._warn(warning)

    def _count(self, fault: str, *, skipped: int = 0, incomplete: bool = False) -> None:
        self.skipped += skipped
        self.incomplete |= incomplete
        self.first = self.first or fault
        if self._parent:
            self._parent._count(f"{self._name}: {fault}", skipped=skipped, incomplete=incomplete)

    def skip(self, line: int | None, why: str) -> None:
        """A malformed record was left out."""
        if self.postponed is not None:
            self.postponed.append(("skip", (line, why)))
            return
        fault = f"line {line}: {why}" if line else why
        self._count(fault, skipped=1)
        self._records += 1
        if self._records <= _NAMED_SKIPS:
            self._warn(f"Skipped a record of {self._name} ({fault}).")

    def leave_out(self, what: str, why: str, count: int = 1) -> None:
        """Pages of a document, or a member of an archive, were left out. Every one is named."""
        self._count(f"{what}: {why.partition(';')[0]}", skipped=count)
        self._warn(f"Skipped {what} of {self._name}: {why.rstrip('.')}.")

    def remark(self, line: int | None, what: str) -> None:
        """Something that costs no record. It is said once, at its first line."""
        if self.postponed is not None:
            self.postponed.append(("remark", (line, what)))
        elif what not in self._remarks:
            self._remarks.add(what)
            self._warn(f"{self._name}, first at line {line}: {what}." if line else f"{self._name} {what}.")

    def remark_on_file(self, what: str) -> None:
        self.remark(None, what)

    def stop_early(self, why: str) -> None:
        """The rest of the source is missing. The first cause is the root one, so only it is reported."""
        if self.postponed is not None:
            self.postponed.append(("stop_early", (why,)))
        elif not self.incomplete:
            self._count(f"it {why}", incomplete=True)
            self._warn(f"{self._name} {why}; only what comes before that point is indexed.")

    def sum_up(self) -> None:
        if self._records > _NAMED_SKIPS:
            self._warn(f"Skipped {self._records:,} malformed records of {self._name} in all.")
