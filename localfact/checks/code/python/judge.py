"""Weighs the kinds of evidence on a response's Python, strongest first."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

from localfact.checks.base import Resources
from localfact.checks.code.decision import Decision, failed, guarded, not_run
from localfact.checks.code.python.parse.assembly import assemble
from localfact.checks.code.python.parse.examples import Example, find_examples
from localfact.checks.code.python.parse.program import Program
from localfact.checks.code.python.run.as_script import claims_output, run_as_script
from localfact.checks.code.python.run.by_examples import Trial, decide, known_examples, try_examples
from localfact.checks.code.python.run.by_solutions import judge_by_solutions, requests_for
from localfact.checks.code.python.run.by_tests import judge_by_tests
from localfact.checks.code.python.static.invented_apis import find_invented, is_worth_analysing
from localfact.checks.code.python.static.libraries import Libraries
from localfact.checks.code.python.static.syntax_and_names import find_static_fault
from localfact.checks.code.python.static.type_checker import Diagnostic, Listing, diagnose
from localfact.errors import LocalfactError
from localfact.models.llm import Failure, Reply, Request
from localfact.sandbox import Sandbox, Stopped
from localfact.types import Cause, Method, Note, Record, Role, Verdict

NO_CODE = not_run("The response holds no Python code.")
_NOTHING_TO_TEST = Decision(
    Verdict.UNVERIFIED,
    Method.STATIC,
    "The code shows no fault, but there is nothing to test it against; add `tests` or examples to the prompt, "
    "or configure a capable LLM.",
    cause=Cause.NOT_CHECKED,
)


@dataclass
class Case:
    program: Program
    decision: Decision = _NOTHING_TO_TEST
    outputs: Sequence[Trial] = ()  # those that the response claims, less the one that the decision tells of
    notes: list[Note] = field(default_factory=list)
    diagnostics: Sequence[Diagnostic] | None = None
    examples: Sequence[Example] = ()  # those of the prompt
    requests: Sequence[Request[Any]] = ()


class PythonJudge:
    def __init__(self, resources: Resources, sandbox: Sandbox) -> None:
        self._settings = resources.profile.code
        self._llm = resources.llm_for(Role.CODE)
        self._sandbox = sandbox
        self._libraries = Libraries(sandbox)

    def judge(self, records: Sequence[Record]) -> list[Case]:
        cases = list(map(_open_case, records))
        pending = [case for case in cases if case.decision is _NOTHING_TO_TEST]
        self._analyse([case for case in pending if not case.program.broken and is_worth_analysing(case.program)])
        for case, decision in zip(pending, self._sandbox.map(self._examine, pending), strict=True):
            case.decision = decision
        if self._llm and (waiting := [case for case in cases if case.requests]):
            replies = iter(self._llm.ask([request for case in waiting for request in case.requests]))
            answered = [(case, list(islice(replies, len(case.requests)))) for case in waiting]
            self._sandbox.map(lambda pair: self._weigh_solutions(*pair), answered)
        return cases

    def try_claim(self, text: str, program: Program) -> Decision | None:
        """On a supplied claim that is a call with its result."""
        examples = find_examples(text, "claim", program.callables, program.entry)
        return decide(try_examples(program, examples, self._sandbox))

    def _analyse(self, cases: Sequence[Case]) -> None:
        """All at once. If that fails each is analysed alone, so that only the culprit gets an error."""
        with suppress(LocalfactError, RecursionError):
            reports = diagnose([Listing(case.program).text for case in cases], self._sandbox) if len(cases) > 1 else ()
            for case, report in zip(cases, reports, strict=False):
                case.diagnostics = report

    def _examine(self, case: Case) -> Decision:
        return guarded(lambda: self._weigh(case))

    def _weigh(self, case: Case) -> Decision:
        program = case.program
        for block in program.skipped:
            message = f"The block at offset {block.span.start} is not valid Python, and was read as an illustration."
            case.notes.append(Note(code="code_block_skipped", message=message))
        fault = find_static_fault(program)
        if fault and (program.broken or "line" not in fault.details):
            return fault
        fault = fault or self._find_invented(case)
        decision = guarded(lambda: self._run(case))
        if fault and _outranks(fault, decision):
            return fault
        has_room = decision is _NOTHING_TO_TEST or (decision.verdict, decision.method) == (
            Verdict.SUPPORTED,
            Method.EXAMPLES,
        )
        if self._llm and has_room:
            case.requests = requests_for(program, self._settings)
            if not case.requests and decision is _NOTHING_TO_TEST:
                return replace(decision, reason=decision.reason.replace(", or configure a capable LLM", ""))
        return decision

    def _find_invented(self, case: Case) -> Decision | None:
        if not is_worth_analysing(case.program):
            return None
        try:
            if case.diagnostics is None:
                (case.diagnostics,) = diagnose([Listing(case.program).text], self._sandbox)
            return find_invented(case.program, case.diagnostics, self._libraries, self._sandbox)
        except LocalfactError as error:
            return failed(error)

    def _run(self, case: Case) -> Decision:
        program, by_tests = case.program, _NOTHING_TO_TEST
        if program.record.tests and program.record.tests.strip():
            by_tests = judge_by_tests(program, self._sandbox)
            if by_tests.verdict in (Verdict.REFUTED, Verdict.ERROR):
                return by_tests
            if by_tests.verdict is Verdict.UNVERIFIED:
                case.notes.append(Note(code="tests_undecided", message=by_tests.reason))
        is_tested = by_tests.verdict is Verdict.SUPPORTED
        examples = known_examples(program)
        case.examples = [example for example in examples if example.origin == "prompt"]
        own = [example for example in examples if example.origin != "prompt"]
        trials = try_examples(program, own if is_tested else examples, self._sandbox)
        if is_tested or all(trial.passed is not False for trial in trials):
            trials += self._demonstrate(case)
        # Passed tests outrank a wrong comment, but a script that crashes would never have reached them.
        decision = decide(
            [trial for trial in trials if trial.crashed and trial.passed is False] if is_tested else trials
        )
        told = next((one for one in trials if one.passed is False and (one.crashed or not is_tested)), None)
        case.outputs = [t for t in trials if t.example.origin == "response" and t.passed is not None and t is not told]
        # Tests that failed in doubt are not overruled by passing something weaker.
        is_in_doubt = by_tests.details.get("failed") and decision and decision.verdict is Verdict.SUPPORTED
        return by_tests if is_in_doubt or decision is None else decision

    def _demonstrate(self, case: Case) -> list[Trial]:
        try:
            return run_as_script(case.program, self._sandbox)
        except Stopped as stop:
            if claims_output(case.program):
                raise
            case.notes.append(Note(code="script_stopped", message=f"Run as a script, the code {stop}."))
            return []

    def _weigh_solutions(self, case: Case, replies: list[Reply[Any] | Failure]) -> None:
        decision = guarded(lambda: judge_by_solutions(case.program, case.examples, replies, self._sandbox))
        if decision.verdict in (Verdict.REFUTED, Verdict.ERROR) or case.decision.verdict is not Verdict.SUPPORTED:
            case.decision = decision
            return
        case.decision = replace(case.decision, details={**decision.details, **case.decision.details})
        if decision.verdict is Verdict.SUPPORTED:
            case.decision = replace(case.decision, reason=f"{case.decision.reason} {decision.reason}")
        else:
            case.notes.append(Note(code="solutions_undecided", message=decision.reason))


def _open_case(record: Record) -> Case:
    try:
        program = assemble(record)
    except RecursionError as error:
        return Case(Program(record, ()), failed(error))
    return Case(program, _NOTHING_TO_TEST if program.main_block else NO_CODE)


def _outranks(fault: Decision, decision: Decision) -> bool:
    if fault.verdict is Verdict.REFUTED:  # it stands where no input reaches it, but a failing input says more
        crashes_on_it = str(fault.details["name"]).rpartition(".")[2] in str(decision.details.get("actual"))
        return (
            decision.verdict is not Verdict.REFUTED
            or decision.method is Method.STATIC
            or (crashes_on_it and decision.method is Method.EXAMPLES)
        )
    if fault.verdict is Verdict.ERROR:
        return decision.verdict is not Verdict.REFUTED
    # What this Python lacks explains the exception that comes of it.
    explained = re.search("AttributeError|ImportError|ModuleNotFoundError", str(decision.details.get("actual")))
    return decision.verdict is Verdict.UNVERIFIED or bool(explained)
