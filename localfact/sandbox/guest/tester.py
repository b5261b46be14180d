"""Runs a record's tests, in a sandbox that the code under test is not in."""

import ast
import builtins
import importlib.util
import inspect
import itertools
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from types import ModuleType
from typing import Any

from . import withheld
from .channel import describe, describe_fault, last_line
from .remote import FOREIGN, Peer, Proxy
from .values import DATA_TYPES, settle

_TESTS_NAME = "<tests>"
_SEEN = "__localfact_seen__"
_USUAL_MODULES = {"math", "cmath", "random", "re", "os", "sys", "json", "itertools", "operator", "copy", "unittest"}


class Unrunnable(Exception):
    """The tests need something that this runner does not give."""


class Tester:
    def __init__(self, peer: Peer, names: dict[str, Any]) -> None:
        self._peer = peer
        self._names = names
        self._assertions = 0
        self._operands: dict[tuple[int, str], Any] = {}

    def run(self, tests: str, trusted: list[str], offered: Any, entry_point: str | None) -> dict[str, Any]:
        """`trusted` statements run here first. `offered` holds the names that the code defines."""
        tree = ast.parse(tests, _TESTS_NAME)
        report: dict[str, Any] = {"reads_data": False}
        try:
            code = self._peer.unpack(offered)
            self._peer.remember(0, list(code.values()))
            report["reads_data"] = self._furnish(tree, trusted, code, entry_point)
            program = compile(ast.fix_missing_locations(_Instrument().visit(tree)), _TESTS_NAME, "exec")
            try:
                exec(program, self._names)
            except SystemExit as ending:
                if ending.code or hasattr(ending, "peer_fault"):
                    raise
            self._run_uncalled(tree, code.get(entry_point))
        except BaseException as error:
            report["failure"] = self._explain(error, ast.parse(tests))
        return {**report, "assertions": self._assertions, "calls": self._peer.calls}

    def _furnish(self, tree: ast.Module, trusted: list[str], code: dict[str, Any], entry_point: str | None) -> bool:
        names = self._names
        for statement in trusted:
            with suppress(Exception):
                exec(statement, names)
        used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
        owners = {n.value.id for n in ast.walk(tree) if isinstance(n, ast.Attribute) and isinstance(n.value, ast.Name)}
        # The code may not replace what the tests judge with, such as `abs`, `math` or a helper of the prompt.
        kept_out = {*names, *vars(builtins), *(owners & _USUAL_MODULES)} - {entry_point}
        lent = {name: value for name, value in code.items() if name not in kept_out and not name.startswith("__")}
        if entry_point in code:
            lent.setdefault("candidate", code[entry_point])
        names.update(lent, **{_SEEN: self._seen, "__name__": "__main__"})
        for name in (used & sys.stdlib_module_names) - names.keys():
            with suppress(ImportError):
                names[name] = importlib.import_module(name)
        _lend_as_modules(tree, code)
        for framework in used & {"unittest", "pytest"} | _imported(tree) & {"unittest", "pytest"}:
            names[framework] = importlib.import_module(framework)
            names[framework].main = lambda *_, **__: 0  # the tests are collected below instead
        assigned = {n.id for n in ast.walk(tree) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
        assigned |= {node.arg for node in ast.walk(tree) if isinstance(node, ast.arg)}
        return any(not isinstance(lent[name], Proxy) or name in owners for name in (used - assigned) & lent.keys())

    def _seen(self, line: int, role: str, value: Any) -> Any:
        if role == "assertion":
            self._assertions += 1
        else:
            self._operands[line, role] = value
        return value

    def _run_uncalled(self, tree: ast.Module, candidate: Any) -> None:
        called = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
        for node in tree.body:
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and node.name not in called:
                function = self._names.get(node.name)
                takes_candidate = node.name == "check" and len(node.args.args) <= 1
                if takes_candidate and node.args.args and candidate is None:
                    raise Unrunnable("`check` needs a function, and the record has no `entry_point`")
                if takes_candidate:
                    settle(function(*[candidate] * len(node.args.args)))  # type: ignore[misc]
                elif node.name.startswith("test") and inspect.isfunction(function):
                    self._run_function(function)
            elif isinstance(node, ast.ClassDef) and isinstance(kind := self._names.get(node.name), type):
                self._run_class(kind)

    def _run_class(self, kind: type) -> None:
        unittest = sys.modules.get("unittest")
        if unittest and issubclass(kind, unittest.TestCase):
            errors: list[BaseException] = []
            result = unittest.TestResult()
            result.addError = result.addFailure = lambda _, info: (errors.append(info[1]), result.stop())  # type: ignore[func-returns-value]
            result.addSubTest = lambda test, _, info: info and result.addError(test, info)
            result.failfast = True
            unittest.defaultTestLoader.loadTestsFromTestCase(kind).run(result)
            if errors:
                raise errors[0]
        elif kind.__name__.startswith("Test"):
            for name in [name for name in dir(kind) if name.startswith("test")]:
                instance = kind()
                if setup := getattr(instance, "setup_method", None):
                    setup(*[name] * len(inspect.signature(setup).parameters))
                self._run_function(getattr(instance, name))

    def _run_function(self, function: Callable[..., Any]) -> None:
        marks = getattr(function, "pytestmark", [])
        if any(mark.name in ("skip", "xfail") or (mark.name == "skipif" and mark.args[0]) for mark in marks):
            return
        tables = [list(_rows(*mark.args[:2])) for mark in marks if mark.name == "parametrize"]
        for rows in itertools.product(*tables):
            self._call(function, {name: value for row in rows for name, value in row.items()})

    def _call(self, function: Callable[..., Any], known: dict[str, Any]) -> Any:
        wanted = [name for name, slot in inspect.signature(function).parameters.items() if slot.default is slot.empty]
        for name in wanted:
            if name in known:
                continue
            provider = self._names.get(name)
            if isinstance(provider, Proxy):
                known[name] = provider
            elif hasattr(provider, "__wrapped__"):  # a pytest fixture
                made = self._call(provider.__wrapped__, known)  # type: ignore[union-attr]
                known[name] = next(made) if type(made).__module__ == "builtins" and inspect.isgenerator(made) else made
            else:
                raise Unrunnable(f"{function.__name__} needs the fixture `{name}`")
        return settle(function(**{name: known[name] for name in wanted}))

    def _explain(self, error: BaseException, tree: ast.Module) -> dict[str, Any]:
        last_call, last_answer = self._peer.last_call, self._peer.last_answer
        line = last_line(error, _TESTS_NAME) or 0
        around = [n for n in ast.walk(tree) if isinstance(n, ast.stmt) and n.lineno <= line <= (n.end_lineno or 0)]
        line = around[-1].lineno if around else line
        raised = getattr(error, "peer_fault", None)
        failure = {
            "fault": raised or describe_fault(error),
            "raised_by_code": raised is not None,
            "unknown_name": error.name if isinstance(error, NameError) and raised is None else None,
            "lines": [line, around[-1].end_lineno] if around else None,
        }
        failure["input"] = last_call
        failure["actual"] = describe(self._peer.unpack(last_answer[0])) if last_answer else None
        for role in ("actual", "expected"):
            if (line, role) in self._operands and raised is None:
                failure[role] = describe(self._operands[line, role])
        failure["doubt"] = str(error) if isinstance(error, Unrunnable) else self._doubt(line, around[-1:])
        return failure

    def _doubt(self, line: int, failing: list[ast.stmt]) -> str | None:
        """How the failure may come of running the tests and the code apart."""
        peer = self._peer
        if withheld.notes.used_folder or withheld.take():
            return "they use files or settings, which the code in its own sandbox does not share"
        sides = [type(self._operands.get((line, role), self)) for role in ("actual", "expected")]
        if peer.got_library_object and not all(kind in (*DATA_TYPES, bytes) for kind in sides):
            return FOREIGN
        self._operands.clear()  # or the tests would seem to hold them still
        return peer.doubt or peer.sharing_doubt(any(map(_asks_identity, failing)))


class _Instrument(ast.NodeTransformer):
    """Counts the assertions that run, and notes the two sides of each equality."""

    def visit_Assert(self, node: ast.Assert) -> ast.AST:
        test = node.test
        if isinstance(test, ast.Compare) and len(test.ops) == 1 and isinstance(test.ops[0], ast.Eq | ast.Is):
            test.left, test.comparators[0] = _sides(node.lineno, test.left, test.comparators[0])
        if _varies(test):
            node.test = _noted(node.lineno, "assertion", test)
        return node

    def visit_If(self, node: ast.If) -> ast.AST:
        if any(_fails(inner) for inner in (*node.body, *node.orelse)) and "__name__" not in ast.unparse(node.test):
            node.test = _noted(node.lineno, "assertion", node.test)
        return self.generic_visit(node)

    def visit_Try(self, node: ast.Try) -> ast.AST:
        if any(_fails(inner) for inner in (*node.body, *node.orelse)):
            node.body.insert(0, ast.Expr(_noted(node.lineno, "assertion", ast.Constant(None))))
        return self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        name = getattr(node.func, "attr", "") or getattr(node.func, "id", "")
        if name.startswith("assert") and name.endswith("Equal") and "Not" not in name and len(node.args) >= 2:
            node.args[:2] = _sides(node.lineno, *node.args[:2])
        if (name.startswith(("assert", "raises")) or (name == "exit" and "main" not in ast.unparse(node))) and any(
            map(_varies, node.args)
        ):
            node.func = _noted(node.lineno, "assertion", node.func)
        return node


def _asks_identity(statement: ast.stmt) -> bool:
    return any(
        (isinstance(node, ast.Compare) and isinstance(node.ops[0], ast.Is) and _varies(node.comparators[0]))
        or (isinstance(node, ast.Call) and ast.unparse(node.func).rpartition(".")[2] in ("id", "assertIs"))
        for node in ast.walk(statement)
    )


def _varies(node: ast.AST) -> bool:
    return any(isinstance(inner, ast.Name) and inner.id != _SEEN for inner in ast.walk(node))


def _fails(node: ast.stmt) -> bool:
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        return ast.unparse(node.value.func).rpartition(".")[2] in ("fail", "exit")
    return isinstance(node, ast.Raise) or (isinstance(node, ast.Assert) and not _varies(node.test))


def _sides(line: int, left: ast.expr, right: ast.expr) -> list[ast.expr]:
    swapped = not _varies(left) or ast.unparse(left).startswith(("expect", "want"))
    roles = ("expected", "actual") if swapped else ("actual", "expected")
    sides = zip(roles, (left, right), strict=True)
    return [side if isinstance(side, ast.Starred) else _noted(line, role, side) for role, side in sides]


def _noted(line: int, role: str, value: ast.expr) -> ast.expr:
    call = ast.Call(ast.Name(_SEEN, ast.Load()), [ast.Constant(line), ast.Constant(role), value], [])
    return ast.copy_location(call, value)


def _rows(names: Any, rows: Any) -> Iterator[dict[str, Any]]:
    single = isinstance(names, str) and "," not in names
    names = names.replace(",", " ").split() if isinstance(names, str) else names
    for row in rows:
        values = row.values if type(row).__name__ == "ParameterSet" else [row] if single else row
        yield dict(zip(names, values, strict=True))


def _imported(tree: ast.Module) -> set[str]:
    return {alias.name for node in ast.walk(tree) if isinstance(node, ast.Import) for alias in node.names} | {
        node.module for node in ast.walk(tree) if isinstance(node, ast.ImportFrom) and node.module
    }


def _lend_as_modules(tree: ast.Module, code: dict[str, Any]) -> None:
    """Let `from solution import f` find the code, whatever its file was meant to be called."""
    sys.modules.pop("solution", None)
    attributes = [node for node in ast.walk(tree) if isinstance(node, ast.Attribute)]
    for node in ast.walk(tree):
        wanted: dict[str, set[str]] = {}
        if isinstance(node, ast.ImportFrom) and node.module:
            wanted = {node.module: {alias.name for alias in node.names}}
        elif isinstance(node, ast.Import):
            wanted = {
                alias.name: {use.attr for use in attributes if ast.unparse(use.value) == (alias.asname or alias.name)}
                for alias in node.names
            }
        for name, members in wanted.items():
            top = name.partition(".")[0]
            if members & {*code, "*"} and top not in sys.modules and importlib.util.find_spec(top) is None:
                for path in itertools.accumulate(name.split("."), "{}.{}".format):
                    sys.modules[path] = ModuleType(path)
                public = {key: value for key, value in code.items() if key in members or key not in vars(builtins)}
                vars(sys.modules[name]).update({key: public[key] for key in public if not key.startswith("__")})
