"""Invented APIs, also in code that is never called: attributes, methods and keyword arguments that do not exist.

The analyser knows types, and every Python on every system. The installed library knows itself. A fault takes both.
"""

import ast
import builtins
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from localfact.checks.code.decision import Decision, fault_at, not_run
from localfact.checks.code.python.parse.program import Piece, Program
from localfact.checks.code.python.parse.syntax import Definition, Function, Import, dotted_name
from localfact.checks.code.python.static.libraries import PYTHON, Libraries, Member, version_of
from localfact.checks.code.python.static.type_checker import OWN_MODULE, Diagnostic, Listing, diagnose, revealed_classes
from localfact.sandbox import Sandbox
from localfact.types import Method

_MOST_TRIED = 12  # suspects of a kind in one program: each costs a process
_LACKS = ("missing-attribute", "missing-module-attribute", "missing-import", "not-callable")
_REFUSES = ("unexpected-keyword", "no-matching-overload")
# The code mixes types, so what was inferred for a plain value may be only one of them.
_MIXES = ("bad-assignment", "unsupported-operation", "bad-argument-type", "bad-return", "bad-typed-dict-key")
_ADD_NO_METHODS = frozenset("numpy pandas matplotlib scipy sklearn requests".split())
_IS_DYNAMIC = re.compile(
    r"setattr|__getattr|__dict__|vars\(|metaclass|Mixin|\.\.\.|…|#.*\b(?:existing|rest of|other|omitted)\b"
)


@dataclass(frozen=True)
class _Use:
    node: ast.Attribute | ast.Call | Import
    piece: Piece
    path: str | None = None  # where it is reached from a module by names alone


def is_worth_analysing(program: Program) -> bool:
    return any(isinstance(node, ast.Attribute | ast.keyword | ast.alias) for node in program.nodes)


def find_invented(
    program: Program, diagnostics: Sequence[Diagnostic], libraries: Libraries, sandbox: Sandbox
) -> Decision | None:
    """Refuted, or else unverified if something that the code uses is not here."""
    return _Search(program, diagnostics, libraries, sandbox).run()


class _Search:
    def __init__(
        self, program: Program, diagnostics: Sequence[Diagnostic], libraries: Libraries, sandbox: Sandbox
    ) -> None:
        self._program, self._libraries, self._sandbox = program, libraries, sandbox
        self._listing = Listing(program)
        self._mixes = any(one.name in _MIXES for one in diagnostics)
        self._complaints: dict[int, list[Diagnostic]] = defaultdict(list)
        for one in diagnostics:
            self._complaints[one.line].append(one)
        nodes = program.nodes
        self._called = {id(node.func) for node in nodes if isinstance(node, ast.Call)}
        self._stored = {n.attr for n in nodes if isinstance(n, ast.Attribute) and not isinstance(n.ctx, ast.Load)}
        self._defined = Counter(node.name for node in nodes if isinstance(node, Definition))
        self._variables = {n.id for n in nodes if isinstance(n, ast.Name) and not isinstance(n.ctx, ast.Load)}
        self._variables |= {node.arg for node in nodes if isinstance(node, ast.arg)}
        self._spelt = {n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)}
        self._meanings: dict[str, set[str]] = defaultdict(set)
        for name, path, _ in (found for node in nodes for found in _imports(node)):
            self._meanings[name].add(path)
        # A mistake that the response itself reports, as in a traceback.
        self._reported = set(re.findall(r"(?:no attribute|keyword argument) [`'\"](\w+)", program.record.response))

    def run(self) -> Decision | None:
        uses = list(self._uses())
        members = self._libraries.describe(
            use.path for use in uses if use.path and not use.path.startswith("builtins.")
        )
        obstacle, tried = None, set[str]()
        for use in uses:
            member = members.get(use.path or "")
            if not (use.path and member):
                continue
            if member.missing and not isinstance(use.node, ast.Call):
                owner, _, name = member.missing.rpartition(".")
                if not owner:
                    obstacle = f"The code imports `{name}`, which is not installed."
                elif _is_standard(owner) and (
                    (owner == "sys" and name in ("_MEIPASS", "frozen")) or not self._flags(use, _LACKS, name)
                ):
                    obstacle = f"The code uses `{member.missing}`, which {PYTHON} does not have on this system."
                elif not self._is_owned_up_to(use, name):
                    reason = f"The code uses `{member.missing}`, but `{owner}` has no attribute `{name}`"
                    return self._fault(use, f"{reason} ({version_of(owner, member)}).", member.missing)
            elif isinstance(use.node, ast.Call) and (unknown := _keywords(use.node) - set(member.keywords or ())):
                is_known_elsewhere = _is_standard(use.path) and not member.takes_any and not self._flags(use, _REFUSES)
                if (
                    is_known_elsewhere
                    or len(tried) >= _MOST_TRIED
                    or (shape := f"{use.path}{sorted(unknown)}") in tried
                ):
                    continue
                tried.add(shape)
                if fault := self._try_call(use, use.path, member, on_object=False):
                    return fault
        suspects = [use for use in uses if self._is_suspect(use)][:_MOST_TRIED]
        return self._confirm(suspects) or (not_run(obstacle, Method.STATIC) if obstacle else None)

    def _uses(self) -> Iterator[_Use]:
        own = self._program.definition_names
        for piece in self._program.pieces:
            for node in _unguarded(piece.tree):
                if isinstance(node, Import):
                    yield from (
                        _Use(node, piece, p.removesuffix(".*")) for name, _, p in _imports(node) if name not in own
                    )
                elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load):
                    yield _Use(node, piece, self._path(node))
                elif isinstance(node, ast.Call) and node.keywords:
                    yield _Use(node, piece, self._path(node.func))

    def _path(self, node: ast.expr) -> str | None:
        root, *names = dotted_name(node).split(".")
        if root in self._variables or root in self._defined or self._stored & set(names):
            return None
        if len(self._meanings.get(root, ())) == 1:
            return ".".join([*self._meanings[root], *names])
        return f"builtins.{root}" if hasattr(builtins, root) and not names and root not in self._meanings else None

    def _flags(self, use: _Use, kinds: Sequence[str], name: str = "") -> bool:
        """Whether the analyser complains of this on the lines of the use."""
        lines = self._listing.lines_of(use.node, use.piece)
        complaints = (one for line in lines for one in self._complaints.get(line, ()) if one.name in kinds)
        return any(one.name == "not-callable" or name in one.description for one in complaints)

    def _is_suspect(self, use: _Use) -> bool:
        if isinstance(use.node, ast.Attribute):
            name = use.node.attr
            is_the_codes = name in self._stored or (name in self._spelt and id(use.node) not in self._called)
            kinds = _LACKS if id(use.node) in self._called else _LACKS[:1]
            return not (use.path or is_the_codes or name.startswith("_")) and self._flags(use, kinds, f"`{name}`")
        is_open = use.path is None or use.path.startswith("builtins.")
        return isinstance(use.node, ast.Call) and is_open and self._flags(use, _REFUSES, "keyword")

    def _confirm(self, suspects: Sequence[_Use]) -> Decision | None:
        members = [use.node.func if isinstance(use.node, ast.Call) else use.node for use in suspects]
        asked = [(use, one) for use, one in zip(suspects, members, strict=True) if isinstance(one, ast.Attribute)]
        reports = diagnose([self._listing.revealing(one.value, use.piece) for use, one in asked], self._sandbox)
        classes = {id(one): revealed_classes(report) for (_, one), report in zip(asked, reports, strict=True)}
        for use, one in zip(suspects, members, strict=True):
            if isinstance(one, ast.Attribute):
                faults = [self._on_object(use, owner, one.attr) for owner in classes[id(one)]]
                fault = faults[0] if faults and all(faults) else None
            elif use.path:
                fault = self._try_call(use, use.path, self._libraries.describe([use.path])[use.path], on_object=False)
            else:
                fault = self._on_own_function(use, getattr(one, "id", ""))
            if fault:
                return fault
        return None

    def _on_object(self, use: _Use, owner: str, name: str) -> Decision | None:
        if owner.startswith(OWN_MODULE):
            if isinstance(use.node, ast.Call):
                return self._on_own_function(use, name)
            return self._on_own_class(use, owner.rpartition(".")[2], name)
        member = self._libraries.describe([path := f"{owner}.{name}"])[path]
        if isinstance(use.node, ast.Call):
            return None if member.missing else self._try_call(use, path, member, on_object=True)
        root = owner.partition(".")[0]
        if member.missing != path or member.is_vague or (root == "builtins" and self._mixes):
            return None
        is_column = root == "pandas" and id(use.node) in self._called
        if not (is_column or self._flags(use, _LACKS[:1], f"`{name}`")) or self._is_owned_up_to(use, name):
            return None
        packages = {path.partition(".")[0] for paths in self._meanings.values() for path in paths} - {root}
        if member.has_fields and any(not _is_standard(one) and one not in _ADD_NO_METHODS for one in packages):
            return None  # as tqdm does to pandas
        kind = owner.rpartition(".")[2]
        reason = f"The code uses `{name}` on an object of type `{kind}`, which has no such attribute"
        return self._fault(use, f"{reason} ({version_of(owner, member)}).", f"{kind}.{name}")

    def _on_own_class(self, use: _Use, owner: str, name: str) -> Decision | None:
        """Only where the class is plainly shown whole, and nothing in the response has such a member."""
        program = self._program
        shown = next((node for node in program.definitions if node.name == owner), None)
        if not isinstance(shown, ast.ClassDef) or shown.bases or self._defined[owner] > 1:
            return None
        is_whole = shown.decorator_list or any(getattr(node, "name", "") == "__init__" for node in shown.body)
        is_said = (
            name in self._defined or name in self._variables or name in program.prompt_words or name in program.assumed
        )
        if not is_whole or is_said or _IS_DYNAMIC.search(program.source) or self._is_owned_up_to(use, name):
            return None
        if not self._flags(use, _LACKS[:1], f"`{name}`") or f"class {owner}" in program.record.prompt:
            return None
        return self._fault(use, f"The code uses `{name}`, which its class `{owner}` does not have.", f"{owner}.{name}")

    def _on_own_function(self, use: _Use, name: str) -> Decision | None:
        assert isinstance(use.node, ast.Call)
        own = [node for node in self._program.nodes if isinstance(node, Definition) and node.name == name]
        if len(own) != 1 or own[0].decorator_list or name in self._variables or name in self._program.asked:
            return None
        functions = (
            [n for n in own[0].body if getattr(n, "name", "") == "__init__"]
            if isinstance(own[0], ast.ClassDef)
            else own
        )
        if len(functions) != 1 or not isinstance(function := functions[0], Function) or function.args.kwarg:
            return None
        if function in self._program.given:  # the response may have told the reader to change it
            return None
        for keyword in sorted(
            _keywords(use.node) - {one.arg for one in (*function.args.args, *function.args.kwonlyargs)}
        ):
            if not self._is_owned_up_to(use, keyword):
                return self._fault(
                    use, f"The code passes `{keyword}` to its own `{name}`, which does not take it.", keyword
                )
        return None

    def _try_call(self, use: _Use, path: str, member: Member, on_object: bool) -> Decision | None:
        assert isinstance(use.node, ast.Call)
        keyword = self._libraries.refused_keyword(path, use.node, member, on_object)
        if keyword is None or self._is_owned_up_to(use, keyword):
            return None
        name = ".".join(path.split(".")[-2:]) if on_object else path.removeprefix("builtins.")
        reason = f"The code passes `{keyword}` to `{name}`, which takes no such keyword ({version_of(path, member)})."
        return self._fault(use, reason, keyword)

    def _is_owned_up_to(self, use: _Use, name: str) -> bool:
        return name in self._reported or self._program.shows_as_wrong(use.piece, use.node.end_lineno)

    def _fault(self, use: _Use, reason: str, name: str) -> Decision:
        node = use.node
        line = node.end_lineno if isinstance(node, ast.Attribute) else node.lineno
        line = next((one.lineno for one in getattr(node, "keywords", ()) if one.arg == name), line or 0)
        return fault_at(reason, use.piece.block, line - use.piece.borrowed_lines, {"name": name})


def _is_standard(path: str) -> bool:
    return path.partition(".")[0] in sys.stdlib_module_names


def _keywords(call: ast.Call) -> set[str]:
    return {one.arg for one in call.keywords if one.arg}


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
                "Attribute|Import|ModuleNotFound|^TypeError$",
                " ".join(ast.unparse(h.type) for h in node.handlers if h.type),
            )
        elif isinstance(node, ast.With):
            guarded = re.search(r"(?:[Rr]aises|suppress)\(", " ".join(map(ast.unparse, node.items)))
        else:
            guarded = None
        if not guarded:
            yield node
            pending += reversed(list(ast.iter_child_nodes(node)))
