"""Faults that need no example: syntax errors, undefined names, and attributes that a module does not have."""

import ast
import json
import re
import sys
from collections.abc import Iterator

from pyflakes import messages
from pyflakes.checker import Checker
from rapidfuzz import fuzz, process

from localfact.checks.code.blocks import Block
from localfact.checks.code.program import Piece, Program
from localfact.checks.code.ruling import Ruling, not_run
from localfact.checks.code.syntax import bound_by, dotted_name, names_in, parse_or_fail
from localfact.sandbox import Sandbox
from localfact.types import Method, Verdict

_VERSION = "{}.{}".format(*sys.version_info)
_NEWER_SYNTAX = re.compile(r"^[ \t]*(?:type \w+(?:\[.*\])? *=|(?:def|class) \w+\[)", re.MULTILINE)
_PLACEHOLDER = re.compile(r"(?i:your)(?:_|[A-Z])|MY_")
# Real, but not in every Python that this runs on: newer, or of another system.
_ELSEWHERE = re.compile(
    r"itertools\.batched|math\.(?:sumprod|fma)|copy\.replace|random\.binomialvariate|statistics\.kde\w*|uuid\.uuid[678]"
    r"|typing\.(?:override|TypeAliasType|TypeIs|ReadOnly|NoDefault)|warnings\.deprecated|heapq\.heap\w+_max"
    r"|pathlib\.Path\.(?:walk|full_match|from_uri|copy\w*|move\w*)|collections\.abc\.Buffer|functools\.Placeholder"
    r"|os\.(?:startfile|process_cpu_count|path\.(?:isjunction|splitroot))|ctypes\.(?:windll|WinDLL|WinError)"
    r"|subprocess\.(?:CREATE_\w+|STARTUPINFO)|asyncio\.(?:Windows\w+|ProactorEventLoop)|sys\.(?:_MEIPASS|frozen|monitoring)"
)
# Runs in a sandbox of its own: importing a module runs its code.
_FIND_MISSING = """
import importlib, inspect

def first_missing(path):
    root, *names = path.split(".")
    try:
        owner = importlib.import_module(root)
        for depth, name in enumerate(names):
            if not (inspect.ismodule(owner) or inspect.isclass(owner)):
                break
            if hasattr(owner, name):
                owner = getattr(owner, name)
                continue
            here = ".".join([root, *names[: depth + 1]])
            try:
                owner = importlib.import_module(here)
            except ModuleNotFoundError as error:
                is_namespace = hasattr(owner, "__path__") and not getattr(owner, "__file__", None)
                return here if here.startswith(error.name) and not is_namespace else None
    except ModuleNotFoundError:
        return root
    except BaseException:
        pass
"""


def find_static_fault(program: Program) -> Ruling | None:
    """Needs no sandbox."""
    for block, error in program.broken:
        if sys.version_info < (3, 12) and (_NEWER_SYNTAX.search(block.text) or "backslash" in error.msg):
            return not_run(f"The code seems to need a newer Python than {_VERSION}.", Method.STATIC)
        return _fault(f"The code has a syntax error: {error.msg}.", block, error.lineno, {"error": error.msg})
    for name, piece, line in _undefined_names(program):
        reason = f"The code uses the name `{name}`, which is never defined or imported."
        return _fault(reason, piece.block, line - piece.borrowed_lines, {"name": name})
    entry = program.entry
    given = {name for node in program.given for name in bound_by(node)}
    is_required = (program.record.entry_point or program.record.tests) and not _has_star_import(program)
    if entry and is_required and not entry.owner and entry.name not in program.defined | given:
        reason = f"The code does not define `{entry.name}`."
        return Ruling(Verdict.REFUTED, Method.STATIC, reason, {"name": entry.name})
    return None


def find_import_fault(program: Program, sandbox: Sandbox, known: dict[str, str | None]) -> Ruling | None:
    """`known` remembers, for each dotted path, the first part of it that does not exist."""
    uses = list(_library_paths(program))
    if new := sorted({path for path, _, _ in uses} - known.keys()):
        (outcome,) = sandbox.run_programs([_FIND_MISSING], f"list(map(first_missing, {json.dumps(new)}))")
        if outcome.error:
            reason = f"The code's imports could not be loaded here ({outcome.error.rstrip('.')})."
            return Ruling(Verdict.ERROR, Method.STATIC, reason)
        known.update(zip(new, outcome.value, strict=True))
    obstacle = None
    for path, piece, line in uses:
        missing = known[path]
        if missing is None:
            continue
        if "." not in missing:
            obstacle = f"The code imports `{missing}`, which is not installed."
        elif _ELSEWHERE.fullmatch(missing):
            obstacle = f"The code uses `{missing}`, which Python {_VERSION} does not have on this system."
        else:
            owner, _, name = missing.rpartition(".")
            reason = f"The code uses `{missing}`, but `{owner}` has no attribute `{name}` (Python {_VERSION})."
            return _fault(reason, piece.block, line - piece.borrowed_lines, {"name": missing})
    return not_run(obstacle, Method.STATIC) if obstacle else None


def is_left_to_the_reader(name: str, program: Program) -> bool:
    """A name that the response takes for granted: one of the asker's own, or a stand-in such as `YOUR_KEY`."""
    if name in program.asked or (program.entry and name == program.entry.name) or name in sys.stdlib_module_names:
        return False
    return bool(_PLACEHOLDER.match(name)) or name in ("ListNode", "TreeNode") or name in program.assumed


def _fault(reason: str, block: Block, line: int | None, details: dict[str, object]) -> Ruling:
    lines = block.text.split("\n")
    quote = lines[line - 1].strip() if line and 0 < line <= len(lines) else ""
    return Ruling(
        Verdict.REFUTED, Method.STATIC, reason, {**details, "line": line}, (("response", quote),) * bool(quote)
    )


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
            if not (is_shown or is_left_to_the_reader(name, program)):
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


def _library_paths(program: Program) -> Iterator[tuple[str, Piece, int]]:
    """What the code takes from modules unconditionally, as dotted paths."""
    nodes = program.nodes
    own = program.definition_names
    meanings: dict[str, set[str]] = {}
    for node in nodes:
        for name, path, _ in _imports(node):
            meanings.setdefault(name, set()).add(path)
    rebound = own | {n.id for n in nodes if isinstance(n, ast.Name) and not isinstance(n.ctx, ast.Load)}
    rebound |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    assigned = {n.attr for n in nodes if isinstance(n, ast.Attribute) and not isinstance(n.ctx, ast.Load)}
    for piece, node in ((one, node) for one in program.pieces for node in _unguarded(one.tree)):
        for name, _, path in _imports(node):
            if name not in own:
                yield path.removesuffix(".*"), piece, getattr(node, "lineno", 0)
        if isinstance(node, ast.Attribute):
            root, *names = dotted_name(node).split(".")
            if len(meanings.get(root, ())) == 1 and root not in rebound and not assigned & set(names):
                yield ".".join([*meanings[root], *names]), piece, node.lineno


def _imports(node: ast.AST) -> Iterator[tuple[str, str, str]]:
    """The name that is bound, the path that it stands for, and the path that must exist."""
    if isinstance(node, ast.Import):
        for alias in node.names:
            root = alias.name.partition(".")[0]
            yield alias.asname or root, alias.name if alias.asname else root, alias.name
    elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
        for alias in node.names:
            path = f"{node.module}.{alias.name}"
            yield alias.asname or alias.name, path, path


def _unguarded(tree: ast.Module) -> Iterator[ast.AST]:
    pending: list[ast.AST] = [tree]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.If | ast.IfExp):
            guarded = re.search(r"hasattr|version|platform|os\.name|TYPE_CHECKING", ast.unparse(node.test))
        elif isinstance(node, ast.Try):
            guarded = re.search(
                "Attribute|Import|ModuleNotFound", " ".join(ast.unparse(h.type) for h in node.handlers if h.type)
            )
        else:
            guarded = None
        if not guarded:
            yield node
            pending += reversed(list(ast.iter_child_nodes(node)))
