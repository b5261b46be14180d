"""Faults that need no example and no sandbox: syntax errors and undefined names."""

import ast
import re
import sys
from collections.abc import Iterator

from pyflakes import messages
from pyflakes.checker import Checker
from rapidfuzz import fuzz, process

from localfact.checks.code.decision import Decision, fault_at, not_run
from localfact.checks.code.python.parse.program import Piece, Program
from localfact.checks.code.python.parse.syntax import bound_by, dotted_name, names_in, parse_or_fail
from localfact.types import Method, Verdict

_VERSION = "{}.{}".format(*sys.version_info)
_NEWER_SYNTAX = re.compile(r"^[ \t]*(?:type \w+(?:\[.*\])? *=|(?:def|class) \w+\[)", re.MULTILINE)
_PLACEHOLDER = re.compile(r"(?i:your)(?:_|[A-Z])|MY_")


def find_static_fault(program: Program) -> Decision | None:
    for block, error in program.broken:
        if sys.version_info < (3, 12) and (_NEWER_SYNTAX.search(block.text) or "backslash" in error.msg):
            return not_run(f"The code seems to need a newer Python than {_VERSION}.", Method.STATIC)
        return fault_at(f"The code has a syntax error: {error.msg}.", block, error.lineno, {"error": error.msg})
    for name, piece, line in _undefined_names(program):
        reason = f"The code uses the name `{name}`, which is never defined or imported."
        return fault_at(reason, piece.block, line - piece.borrowed_lines, {"name": name})
    entry = program.entry
    given = {name for node in program.given for name in bound_by(node)}
    is_required = (program.record.entry_point or program.record.tests) and not _has_star_import(program)
    if entry and is_required and not entry.owner and entry.name not in program.defined | given:
        reason = f"The code does not define `{entry.name}`."
        return Decision(Verdict.REFUTED, Method.STATIC, reason, {"name": entry.name})
    return None


def is_left_to_the_reader(name: str, program: Program) -> bool:
    """A name that the response takes for granted: one of the asker's own, or a stand-in such as `YOUR_KEY`."""
    if name in program.asked or (program.entry and name == program.entry.name) or name in sys.stdlib_module_names:
        return False
    return bool(_PLACEHOLDER.match(name)) or name in ("ListNode", "TreeNode") or name in program.assumed


def _has_star_import(program: Program) -> bool:
    return any(isinstance(node, ast.alias) and node.name == "*" for node in program.nodes)


def _undefined_names(program: Program) -> Iterator[tuple[str, Piece, int]]:
    nodes = program.nodes
    if _has_star_import(program) or any(isinstance(n, ast.Name) and n.id in ("exec", "globals") for n in nodes):
        return
    known = {*program.defined, *(name for node in program.given for name in bound_by(node))}
    known |= {name for node in nodes if isinstance(node, ast.Global) for name in node.names}
    for piece in program.pieces:
        unevaluated = _unevaluated_annotations(piece, program.postpones_annotations)
        called = {dotted_name(node.func) for node in ast.walk(piece.tree) if isinstance(node, ast.Call)}
        defining = {line for node in piece.definitions for line in range(node.lineno, (node.end_lineno or 0) + 1)}
        # A copy, since pyflakes writes on the tree.
        reports = Checker(
            parse_or_fail(piece.source), builtins=known & names_in(piece.tree), withDoctest=False
        ).messages
        for report in sorted(reports, key=lambda report: report.lineno):
            if not isinstance(report, messages.UndefinedName) or (report.lineno, report.col) in unevaluated:
                continue
            name = report.message_args[0]
            is_shown = report.lineno not in defining and _is_illustration(name, name in called, program)
            if not (is_shown or is_left_to_the_reader(name, program) or program.shows_as_wrong(piece, report.lineno)):
                yield name, piece, report.lineno


def _unevaluated_annotations(piece: Piece, postponed: bool) -> set[tuple[int, int]]:
    places = set()
    for node in ast.walk(piece.tree):
        annotation = getattr(node, "annotation", None) or getattr(node, "returns", None)
        for inner in ast.walk(annotation) if annotation else ():
            if isinstance(inner, ast.Constant) or (isinstance(inner, ast.Name) and (postponed or _is_local(node))):
                places.add((inner.lineno, inner.col_offset))
    return places


def _is_local(node: ast.AST) -> bool:
    return isinstance(node, ast.AnnAssign) and node.col_offset > 0


def _is_illustration(name: str, called: bool, program: Program) -> bool:
    """Outside any function, `sorted(items)` or `f(data)` shows a use, and the reader supplies the data."""
    if name in sys.stdlib_module_names:
        return False
    misspelt = process.extractOne(name, program.defined, scorer=fuzz.ratio, score_cutoff=80) is not None
    return not (called or misspelt) or name.startswith(("my_", "some_")) or name in program.prompt_words
