"""Loads a program into a sandbox, statement by statement, so that a demonstration cannot stop it."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass

from localfact.checks.code.decision import Decision, Undecidable, not_run
from localfact.checks.code.python.parse.program import Program
from localfact.checks.code.python.parse.syntax import Definition, Import, is_main_guard
from localfact.checks.code.python.static.syntax_and_names import is_left_to_the_reader
from localfact.sandbox import Fault, Session, Stopped
from localfact.types import Method, Verdict


@dataclass
class Loaded:
    program: Program
    session: Session
    obstacle: str | None = None  # what kept a top-level statement from running

    def excuse(self, fault: Fault) -> str | None:
        """Why an exception says nothing against the code."""
        unknown = re.match(r"name '(\w+)' is not defined", fault.message) if "NameError" in fault.kinds else None
        if unknown and is_left_to_the_reader(unknown[1], self.program):
            return f"it uses `{unknown[1]}`, which the response leaves to the reader"
        for kind, word in (("IndexError", "argv"), ("KeyError", "environ")):
            if kind in fault.kinds and word in self.program.source:
                return "it needs command-line arguments or environment variables"
        return fault.obstacle or (self.obstacle if unknown else None)


def source_of(node: ast.stmt, program: Program) -> str:
    return "from __future__ import annotations\n" * program.postpones_annotations + ast.unparse(node)


def load(program: Program, session: Session) -> Loaded:
    loaded = Loaded(program, session)
    given = set(program.given)
    try:
        for node in _setup(program):
            fault = session.execute(source_of(node, program)).fault
            if fault is None:
                continue
            excuse = loaded.excuse(fault)
            if isinstance(node, Definition | Import) and node not in given and not _imports_itself(node, program):
                reason = f"Loading the code raises {fault}."
                details = {
                    "input": ast.unparse(node).partition("\n")[0],
                    "expected": "no exception",
                    "actual": str(fault),
                }
                raise Undecidable(
                    cannot_run(excuse) if excuse else Decision(Verdict.REFUTED, Method.STATIC, reason, details)
                )
            loaded.obstacle = loaded.obstacle or excuse
        if (entry := program.entry) and entry.owner and entry.name not in program.defined:
            session.execute(f"def {entry.name}(*a, **k):\n    return {entry.owner}().{entry.name}(*a, **k)")
    except Stopped as stop:
        raise Undecidable(
            Decision(Verdict.ERROR, Method.NONE, f"While it was being loaded, the code {stop}.")
        ) from None
    return loaded


def cannot_run(excuse: str, method: Method = Method.NONE) -> Decision:
    return not_run(f"The code cannot be run here: {excuse}.", method)


def _imports_itself(node: ast.stmt, program: Program) -> bool:
    """`from my_module import f`, in a block that shows how to use `f`."""
    own = program.definition_names
    return isinstance(node, ast.ImportFrom) and all(alias.name in own for alias in node.names)


def _setup(program: Program) -> Iterator[ast.stmt]:
    yield from program.given
    for piece in program.pieces:
        for node in piece.tree.body:
            prints = isinstance(node, ast.Expr) and ast.unparse(node).startswith("print(")
            if not (prints or isinstance(node, ast.Assert) or is_main_guard(node)):
                yield node
