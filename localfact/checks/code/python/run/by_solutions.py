"""FacTool's method: run the code beside independently written solutions, on inputs that the LLM makes up."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from pydantic import BaseModel, Field

from localfact.checks.code.decision import Decision, Undecidable, mismatch
from localfact.checks.code.python.parse.assembly import assemble
from localfact.checks.code.python.parse.examples import Example, literal_call
from localfact.checks.code.python.parse.literals import same, show
from localfact.checks.code.python.parse.program import Program
from localfact.checks.code.python.parse.syntax import parse_expression
from localfact.checks.code.python.run.by_examples import decide, try_loaded
from localfact.checks.code.python.run.loading import Loaded, cannot_run, load
from localfact.checks.code.python.static.syntax_and_names import find_static_fault
from localfact.config import CodeSettings
from localfact.models.llm import Failure, Reply, Request
from localfact.sandbox import Opaque, Sandbox, Stopped
from localfact.types import Cause, Method, Verdict

_MOST_INPUTS = 20
_TOKENS_AN_INPUT = 50
_SOLUTION_TOKENS = (300, 2000)  # in between, a token for each character of the code under test
_SAMPLING_TEMPERATURE = 0.7


class Inputs(BaseModel):
    calls: list[str] = Field(max_length=_MOST_INPUTS)


class Solution(BaseModel):
    code: str


@dataclass(frozen=True)
class _Output:
    shown: str
    value: Any = None
    returned: bool = False
    excuse: str | None = None
    refuses: bool = False  # the code turned the input down on purpose


def requests_for(program: Program, settings: CodeSettings) -> list[Request[Any]]:
    """The inputs, then the solutions. Only the signature of the code under test goes to the LLM."""
    entry = program.entry
    if not (entry and entry.node and program.record.prompt.strip()) or program.is_unrepeatable:
        return []
    arguments = ast.unparse(entry.node.args).removeprefix("self, " if entry.owner else "")
    task = {"task": program.record.prompt.strip(), "function": f"{entry.name}({arguments})"}
    count = min(settings.inputs, _MOST_INPUTS)
    length = sum(len(ast.unparse(node)) for node in program.definitions)
    room = min(max(length - len(ast.get_docstring(entry.node) or ""), _SOLUTION_TOKENS[0]), _SOLUTION_TOKENS[1])
    return [
        Request("code_inputs", {**task, "count": count}, Inputs, _TOKENS_AN_INPUT * (count + 1)),
        *(
            Request("code_solution", task, Solution, room, _SAMPLING_TEMPERATURE, sample)
            for sample in range(settings.solutions)
        ),
    ]


def judge_by_solutions(
    program: Program, examples: Sequence[Example], replies: Sequence[Reply[Any] | Failure], sandbox: Sandbox
) -> Decision:
    """`examples` are the known ones: a solution that fails one has no vote."""
    assert program.entry is not None
    inputs, *sampled = replies
    sources = [reply.value.code for reply in sampled if isinstance(reply, Reply)]
    failures = [reply for reply in replies if isinstance(reply, Failure)]
    lost = [failure for failure in failures if not failure.too_long]  # a retry may bring these
    if isinstance(inputs, Failure):
        return _llm_failed(inputs)
    if failures and len(sources) < 2:
        return _llm_failed(failures[0])
    calls = _usable_calls(inputs.value.calls, program)
    if not calls:
        return _undecided("The LLM gave no usable input for the function.", Cause.NO_EVIDENCE, {})
    tried = [(source, _run_solution(source, program, examples, calls, sandbox)) for source in sources]
    voters = [(source, outputs) for source, outputs in tried if outputs is not None]
    with sandbox.open() as session:
        own = _run_calls(load(program, session), calls)
    columns = [outputs for _, outputs in voters] + [own]
    details = {
        "inputs": calls,
        "solutions": [source for source, _ in voters],
        "outputs": [[column[row].shown for column in columns] for row in range(len(calls))],
        "discarded": len(sampled) - len(voters),
    }
    # Solutions that no example has vetted must be a majority of all that were asked for.
    is_vetted = any(example.expects for example in examples)
    electorate = len(voters) + len(lost) if is_vetted else len(sampled)
    decision = _vote(calls, own, [outputs for _, outputs in voters], max(2, electorate // 2 + 1), is_vetted=is_vetted)
    if lost and not (decision and decision.verdict is Verdict.REFUTED):
        return _llm_failed(lost[0])
    if decision:
        return replace(decision, details={**decision.details, **details})
    reason = f"No majority of the LLM's solutions agrees on any input ({len(voters)} of {len(sampled)} were usable)."
    return _undecided(reason, Cause.CONFLICTING if len(voters) > 1 else Cause.NO_EVIDENCE, details)


def _llm_failed(failure: Failure) -> Decision:
    return Decision(Verdict.ERROR, Method.SOLUTIONS, failure.message)


def _undecided(reason: str, cause: Cause, details: dict[str, Any]) -> Decision:
    return Decision(Verdict.UNVERIFIED, Method.SOLUTIONS, reason, details, cause=cause)


def _usable_calls(written: Sequence[str], program: Program) -> list[str]:
    """Only calls of the entry point on literals: an input cannot carry code."""
    entry, calls = program.entry, []
    for text in written:
        node = parse_expression(text)
        node = node.left if isinstance(node, ast.Compare) else node
        if entry and isinstance(node, ast.Call) and ast.unparse(node.func) == entry.name:
            named = {keyword.arg for keyword in node.keywords}
            fits = entry.accepts(len(node.args) + len(named)) and named <= set(entry.parameters[len(node.args) :])
            calls += [call] if fits and (call := literal_call(ast.unparse(node))) else []
    return list(dict.fromkeys(calls))


def _run_solution(
    source: str, program: Program, examples: Sequence[Example], calls: list[str], sandbox: Sandbox
) -> list[_Output] | None:
    assert program.entry is not None
    record = program.record.model_copy(update={"response": source, "entry_point": program.entry.name, "tests": None})
    solution = assemble(record)
    if not solution.pieces or find_static_fault(solution):
        return None
    try:
        with sandbox.open() as session:
            loaded = load(solution, session)
            vetting = decide(try_loaded(loaded, examples))
            return _run_calls(loaded, calls) if vetting is None or vetting.verdict is Verdict.SUPPORTED else None
    except (Undecidable, Stopped):
        return None


def _run_calls(loaded: Loaded, calls: list[str]) -> list[_Output]:
    outputs: list[_Output] = []
    for call in calls:
        try:
            step = loaded.session.evaluate(call)
        except Stopped as stop:
            outputs.append(_Output(f"nothing: it {stop}", excuse=None if stop.timed_out else f"it {stop}"))
            return outputs + [_Output("not run", refuses=True)] * (len(calls) - len(outputs))
        if fault := step.fault:
            raising = "assert " if fault.kinds[0] == "AssertionError" else f"raise {fault.kinds[0]}"
            refuses = raising in loaded.program.source
            outputs.append(_Output(f"an exception, {fault}", excuse=loaded.excuse(fault), refuses=refuses))
        else:
            outputs.append(_Output(show(step.value), step.value, returned=True, excuse=loaded.session.withheld))
    return outputs


def _vote(
    calls: list[str], own: list[_Output], voters: list[list[_Output]], needed: int, *, is_vetted: bool
) -> Decision | None:
    agreed, excuse = 0, None
    for row, (call, mine) in enumerate(zip(calls, own, strict=True)):
        values = [outputs[row].value for outputs in voters if _is_comparable(outputs[row])]
        votes, winner = max(
            ((sum(same(a, b) for a in values), b) for b in values), key=lambda pair: pair[0], default=(0, None)
        )
        excuse = excuse or mine.excuse
        if votes < needed or mine.excuse or mine.refuses:
            continue
        if not (mine.returned and same(mine.value, winner)):
            if is_vetted and mine.returned and any(same(mine.value, value) for value in values):
                continue  # the code passed its examples, and a split vote does not undo that
            decision = mismatch(Method.SOLUTIONS, call, show(winner), mine.shown, "solutions")
            return replace(decision, details={**decision.details, "votes": votes})
        agreed += 1
    if excuse:
        return cannot_run(excuse, Method.SOLUTIONS)
    reason = f"The code agrees with most of {len(voters)} independent solutions on {agreed} of {len(calls)} inputs"
    reason += "." if agreed == len(calls) else "; the rest were not decided."
    return Decision(Verdict.SUPPORTED, Method.SOLUTIONS, reason) if agreed else None


def _is_comparable(output: _Output) -> bool:
    """None is also what an empty or an in-place solution returns, so agreeing on it shows nothing."""
    is_object = isinstance(output.value, Opaque) and output.value.content is None
    return output.returned and output.value is not None and not (is_object or output.excuse)
