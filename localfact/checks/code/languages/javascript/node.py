"""Compiles and runs blocks with Node.js, in the sandbox."""

import json
import re
from collections.abc import Sequence
from importlib.resources import files
from typing import TypeVar

from pydantic import BaseModel, TypeAdapter, ValidationError

from localfact.checks.code.languages.parsing import Flaw
from localfact.sandbox import Sandbox, Stopped, Tool

_Report = TypeVar("_Report")
_COMPILE_SECONDS = 10
_IMPORT = re.compile(r"""(?m)^import\b(?![(.])\s*+(?:([\w\s{},*$]{1,2000}?)\bfrom\s*)?(['"][^'"\n]*['"]).*""")
_EXPORT = re.compile(
    r"^export\s+(?:(?:\{[^{}]*\}|\*).*|default\s+(?=(?:async )?function \w|class \w)|(default\b))?|\A#!.*", re.MULTILINE
)


class Printed(BaseModel):
    text: str
    lines: list[int]  # of the statements in this block that were under way


class Thrown(BaseModel):
    name: str
    message: str
    line: int | None = None

    def __str__(self) -> str:
        return f"{self.name}: {self.message}"


class Run(BaseModel):
    printed: list[Printed]
    values: dict[int, list[str]]  # by the last line of the statement
    caught: dict[int, Thrown]  # likewise
    fault: Thrown | None = None
    is_endless: bool = False  # its timers never run out


def as_script(text: str) -> str:
    """A module as a function's body, line for line. What it imports from another block is found there by name."""

    def require(found: re.Match[str]) -> str:
        names = re.sub(r"\* as |\s+", " ", found[1] or "").replace(" as ", ": ")
        is_own = not names or found[2][1] in "./" or re.search(r"\w *,\s*\{", names)
        return ("" if is_own else f"const {names} = require({found[2]});") + "\n" * found[0].count("\n")

    text = _EXPORT.sub(lambda found: "void " * bool(found[1]) + "\n" * found[0].count("\n"), text)
    return _IMPORT.sub(require, text).replace("import.meta", "import_meta")


def compile_errors(texts: Sequence[str], node: Tool, sandbox: Sandbox) -> list[Flaw | None]:
    job = {"compile": list(map(as_script, texts))}
    return _ask(job, TypeAdapter(list[Flaw | None]), node, sandbox, _COMPILE_SECONDS)


def run_blocks(
    scripts: Sequence[tuple[str, list[str]]], is_strict: bool, zone: str, node: Tool, sandbox: Sandbox
) -> list[Run]:
    """Each script comes with the names that it offers to later ones."""
    return _ask({"run": scripts, "strict": is_strict, "zone": zone}, TypeAdapter(list[Run]), node, sandbox)


def _ask(job: object, reader: TypeAdapter[_Report], node: Tool, sandbox: Sandbox, seconds: float = 0) -> _Report:
    harness = files(__package__).joinpath("harness.js").read_text(encoding="utf-8")
    said = sandbox.run_tool(node, ["harness.js"], {"harness.js": harness, "job.json": json.dumps(job)}, seconds)
    try:
        return reader.validate_python(json.loads(said.rpartition("\n")[2]))
    except (ValueError, ValidationError):
        raise Stopped("ended its process before it gave a result") from None
