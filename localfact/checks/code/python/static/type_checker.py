"""Asks Pyrefly, a type checker, what is amiss in a program and what type an expression has. It runs no code."""

import ast
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from pydantic import BaseModel, ValidationError
from pyrefly.__main__ import get_pyrefly_bin

from localfact.checks.code.python.parse.program import Piece, Program
from localfact.errors import LocalfactError
from localfact.sandbox import Sandbox, Stopped, find_tool

OWN_MODULE = "__unknown__"  # its name for a file that is on no import path
_SECONDS = 60
# The newest Python, on every system: what it does not know then exists nowhere.
_ARGUMENTS = (
    "check --config pyrefly.toml --threads 1 --python-version 3.15 --python-platform all --skip-interpreter-query "
    "--preset default --disable-search-path-heuristics=true --reveal-type-qualified-names=true --min-severity info "
    "--output-format json --summary=none"
).split()


class Diagnostic(BaseModel):
    path: str
    name: str
    line: int
    stop_line: int
    description: str


class _Report(BaseModel):
    errors: list[Diagnostic]


@dataclass(frozen=True)
class Listing:
    """A program as one file of ASCII, in which a column is a byte, as it is in `ast`."""

    program: Program

    @cached_property
    def _given(self) -> str:
        return "".join(f"{ast.unparse(node)}\n" for node in self.program.given)

    @cached_property
    def text(self) -> str:
        data = (self._given + self.program.source).encode(errors="replace")
        return bytes(byte if byte < 128 else ord("a") + byte % 26 for byte in data).decode()

    @cached_property
    def _offsets(self) -> dict[int, int]:
        offsets, line = {}, self._given.count("\n")
        for piece in self.program.pieces:
            offsets[id(piece)], line = line, line + len(piece.lines)
        return offsets

    def lines_of(self, node: ast.expr | ast.stmt, piece: Piece) -> range:
        offset = self._offsets[id(piece)]
        return range(offset + node.lineno, offset + (node.end_lineno or node.lineno) + 1)

    def revealing(self, node: ast.expr, piece: Piece) -> str:
        """The text, with a question on the type of one expression."""
        lines, place = self.text.split("\n"), self.lines_of(node, piece)
        first, last = place[0] - 1, place[-1] - 1
        lines[last] = f"{lines[last][: node.end_col_offset]})){lines[last][node.end_col_offset :]}"
        lines[first] = f"{lines[first][: node.col_offset]}reveal_type(({lines[first][node.col_offset :]}"
        return "\n".join(lines)


def diagnose(sources: Sequence[str], sandbox: Sandbox) -> list[list[Diagnostic]]:
    """In one run, since starting costs more than a file does."""
    if not sources:
        return []
    if (tool := find_tool(get_pyrefly_bin())) is None:
        raise LocalfactError(
            "Pyrefly, which reads Python for invented APIs, does not start; install it again with pip."
        )
    files = {f"checked_{number}.py": source for number, source in enumerate(sources)}
    settings = f"site-package-path = {json.dumps(list(sandbox.packages), ensure_ascii=False)}"
    try:
        printed = sandbox.run_tool(tool, [*_ARGUMENTS, *files], {**files, "pyrefly.toml": settings}, _SECONDS)
        report = _Report.model_validate(json.JSONDecoder().raw_decode(printed, max(printed.find("{"), 0))[0])
    except Stopped as stop:
        raise LocalfactError(f"Pyrefly, which reads the code for invented APIs, {stop}.") from None
    except (ValueError, ValidationError):
        raise LocalfactError("Pyrefly, which reads the code for invented APIs, gave no report.") from None
    found: dict[str, list[Diagnostic]] = {name: [] for name in files}
    for diagnostic in report.errors:
        found.get(diagnostic.path.rpartition("/")[2], []).append(diagnostic)
    return list(found.values())


def revealed_classes(diagnostics: Sequence[Diagnostic]) -> list[str]:
    """The dotted names of the classes that an expression may be of, None aside. Empty unless all are known."""
    told = [one.description.partition(": ")[2] for one in diagnostics if one.name == "reveal-type"]
    if len(told) != 1:
        return []
    text = re.sub(r"typing\.Literal\[['\"].*?['\"]\]|(?:typing\.)?LiteralString", "str", told[0])
    text = re.sub(r"typing\.Literal\[[-\d, ]+\]", "int", text).replace("typing.Self@", "")
    while (shorter := re.sub(r"\[[^][]*\]", "", text)) != text:
        text = shorter
    names = [name for name in dict.fromkeys(text.split(" | ")) if name != "None"]
    if not all(re.fullmatch(r"[\w.]+", name) and name not in ("Unknown", "type", "Module") for name in names):
        return []
    return [name if "." in name else f"builtins.{name}" for name in names]
