"""What the readers of all forms share: what they yield, and the limits that they keep."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from localfact.errors import LocalfactError
from localfact.files.json_scanner import LONGEST_ROW
from localfact.records.columns import Columns

_HARMLESS_SIZE = 100_000_000  # bytes, unpacked
_HIGHEST_RATIO = 200

Place = tuple[int, Mapping[str, object]]  # an offset into a response, and where the text from there stands in its file


class Item(NamedTuple):
    """A row as its file holds it. With a `problem`, `value` is the text that could not be read."""

    line: int
    value: object
    problem: str | None = None
    in_cells: bool = False  # so lists and objects are written out as text
    places: tuple[Place, ...] = ()
    unread: tuple[tuple[str, str], ...] = ()  # the parts of a document that could not be read, and why


@dataclass(frozen=True)
class Reading:
    name: str
    columns: Columns
    warn: Callable[[str], None]

    def remark(self, what: str) -> None:
        self.warn(f"{self.name} {what}.")

    def refusal(self, why: str) -> LocalfactError:
        return LocalfactError(f"{self.name} {why}.")

    def limit_row(self, characters: int, line: int) -> None:
        if characters > LONGEST_ROW:
            raise self.refusal(f"has a row of over {LONGEST_ROW:,} characters at line {line}; split or remove it")

    def limit_unpacking(self, packed: int, unpacked: int) -> None:
        if unpacked > max(_HARMLESS_SIZE, _HIGHEST_RATIO * packed):
            raise self.refusal(
                f"unpacks to over {_HIGHEST_RATIO} times its size, and is refused as a bomb; "
                "if it is real, give it as plain CSV or JSON Lines"
            )
