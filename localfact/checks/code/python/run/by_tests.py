"""The record's own tests."""

import ast
import builtins
import re
import sys
import textwrap
from dataclasses import replace

from localfact.checks.code.blocks import Kind, find_blocks
from localfact.checks.code.decision import Decision, mismatch, not_run
from localfact.checks.code.python.parse.program import Program
from localfact.checks.code.python.parse.syntax import Function, Import, bound_by, names_in, parse, parse_or_fail
from localfact.checks.code.python.run.loading import Loaded, cannot_run, load
from localfact.sandbox import CodeStopped, Sandbox, Stopped, TestFailure, run_tests
from localfact.types import Method, Verdict

# Beyond this many crossings between the two sandboxes, a timeout may be their cost and not the code's.
_MANY_QUESTIONS = 5000
_PATCHES = re.compile(r"\bpatch(?:\.\w+)?\(|\bsys\.stdin\b|\binspect\.")


def judge_by_tests(program: Program, sandbox: Sandbox) -> Decision:
    tests = _tests_source(program.record.tests or "")
    try:
        parse_or_fail(tests)
    except SyntaxError as error:
        reason = f"The record's `tests` are not valid Python ({error.msg}, line {error.lineno}); mend them."
        return Decision(Verdict.ERROR, Method.TESTS, reason)
    with sandbox.open() as session, sandbox.open() as tester:
        loaded = load(program, session)
        try:
            report = run_tests(session, tester, tests, _trusted(program), program.entry.name if program.entry else None)
        except CodeStopped as stop:
            if stop.timed_out and stop.call and stop.questions < _MANY_QUESTIONS:
                return mismatch(Method.TESTS, stop.call, "a result", f"nothing: it {stop}", "tests")
            return Decision(Verdict.ERROR, Method.TESTS, f"Under the tests, the code {stop}.", {"input": stop.call})
        except Stopped as stop:
            return Decision(Verdict.ERROR, Method.TESTS, f"The tests' own process {stop}.")
    if report.failure:
        if session.withheld:
            return replace(cannot_run(session.withheld, Method.TESTS), details={"failed": 1})
        failure = report.failure
        if tester.withheld:
            failure.doubt = "they use files or settings, which the code in its own sandbox does not share"
        return _explain(failure, report.reads_data or report.calls > 0, tests, loaded)
    if not (report.assertions and (report.calls or report.reads_data)):
        return not_run("The record's tests ran no assertion about the code.", Method.TESTS)
    reason = f"The code passes the record's tests ({report.assertions} assertion{'s' * (report.assertions > 1)})."
    return Decision(Verdict.SUPPORTED, Method.TESTS, reason, {"assertions": report.assertions, "calls": report.calls})


def _tests_source(tests: str) -> str:
    source = textwrap.dedent(re.sub(r"\r\n?", "\n", tests))
    if parse(source) is None and "```" in source:
        return "\n".join(block.text for block in find_blocks(source) if block.kind is Kind.PYTHON) or source
    return source


def _trusted(program: Program) -> list[str]:
    """What the tests get first-hand: imports, and the helpers of a prompt that asks for a function to be filled in."""
    own = program.definition_names
    nodes = [n for n in program.given if isinstance(n, Import) or (program.asked and isinstance(n, Function))]
    for node in (node for piece in program.pieces for node in piece.tree.body):
        if isinstance(node, ast.ImportFrom) and node.module in sys.stdlib_module_names - {"builtins", "unittest"}:
            plain = [a for a in node.names if not a.asname and a.name != "*" and a.name not in dir(builtins)]
            nodes += [ast.ImportFrom(node.module, [alias], 0) for alias in plain]
        elif isinstance(node, ast.Import):
            nodes += [
                ast.Import([alias])
                for alias in node.names
                if alias.asname not in {*dir(builtins), *sys.stdlib_module_names}
            ]
    entry = {program.entry.name} if program.entry else set()
    return [ast.unparse(n) for n in nodes if not set(bound_by(n)) & (entry | own if isinstance(n, Import) else entry)]


def _explain(failure: TestFailure, reached_code: bool, tests: str, loaded: Loaded) -> Decision:
    fault = failure.fault
    quote = "\n".join(tests.split("\n")[failure.lines[0] - 1 : failure.lines[1]]).strip() if failure.lines else ""
    asserted = bool({"AssertionError", "Failed"} & set(fault.kinds)) or quote.startswith("raise")
    if failure.raised_by_code and (excuse := loaded.excuse(fault)):
        return cannot_run(excuse, Method.TESTS)
    if (
        doubt := failure.doubt
        or (None if failure.raised_by_code else fault.obstacle)
        or _shares_state(tests, quote, loaded)
    ):
        decision = not_run(f"The record's tests cannot decide here: {doubt}.", Method.TESTS)
        return replace(decision, details={"failed": 1} if reached_code and failure.input else {})
    if name := failure.unknown_name:
        if loaded.obstacle:
            return cannot_run(loaded.obstacle, Method.TESTS)
        if re.search(rf"\b{re.escape(name)}\b", loaded.program.record.prompt) or _is_the_subject(name, tests, loaded):
            reason = f"The tests use `{name}`, which the code does not define."
            return Decision(Verdict.REFUTED, Method.TESTS, reason, {"name": name}, (("tests", quote),))
    if name or not (reached_code and (asserted or failure.input)):
        return Decision(Verdict.ERROR, Method.TESTS, f"The record's tests fail by themselves ({fault}); mend them.")
    raised = failure.raised_by_code or not (asserted or failure.actual)
    actual = f"an exception, {fault}" if raised else failure.actual or "a result"
    expected = failure.expected or ("a result" if raised else f"`{quote}` to pass")
    decision = mismatch(Method.TESTS, failure.input or quote, expected, actual, "tests", quote)
    return replace(
        decision, details={**decision.details, "line": failure.lines and failure.lines[0], "error": str(fault)}
    )


def _shares_state(tests: str, failing: str, loaded: Loaded) -> str | None:
    """How the tests may count on being in one process with the code."""
    program = loaded.program
    if _PATCHES.search(tests) or ("random.seed" in tests and "random" in program.record.response):
        return "they patch or inspect the code, which runs in another process"
    assigned = [
        node for piece in program.pieces for node in piece.tree.body if isinstance(node, ast.Assign | ast.AnnAssign)
    ]
    variables = {name for node in assigned for name in bound_by(node)} & {
        n for node in program.definitions for n in names_in(node)
    }
    if any(
        re.search(rf"(?<![.\w]){name}\b(?!\()", failing) and not re.search(rf"\b{name} *(?:=[^=]|,| in )", tests)
        for name in variables
    ):
        return "they share a variable with the code, which runs in another process"
    return None


def _is_the_subject(name: str, tests: str, loaded: Loaded) -> bool:
    """The tests call this name, and none that the code does define."""
    return f"{name}(" in tests and not loaded.program.definition_names & set(re.findall(r"\w+", tests))
