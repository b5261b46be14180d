"""The examples in the prompt, in docstrings and in the response's prose."""

import ast
import builtins
import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from localfact.checks.code.blocks import Kind
from localfact.checks.code.decision import Decision, mismatch, output_refuted, output_supported
from localfact.checks.code.python.parse.examples import Example, find_examples
from localfact.checks.code.python.parse.literals import Literal, holds_object, same, same_text, show
from localfact.checks.code.python.parse.program import Piece, Program
from localfact.checks.code.python.parse.syntax import Function, names_in, parse_expression
from localfact.checks.code.python.run.loading import Loaded, cannot_run, load
from localfact.sandbox import Fault, Opaque, Sandbox, Session, Step, Stopped
from localfact.types import Method, Verdict

_SURELY_ROUNDED = 4  # an expected float with this many decimals is a rounded one, whatever the text says
_ANY_ORDER = re.compile(r"\bany order\b|\border (?:\w+ ){0,4}(?:does not|doesn't) matter", re.IGNORECASE)
_PRESCRIBES = re.compile(r"should|must|assert|expect|instead of|rather than|==|>>>|=>|➞", re.IGNORECASE)


@dataclass(frozen=True)
class Trial:
    """One expectation, tried. `passed` is None when it could not be told."""

    example: Example
    passed: bool | None
    actual: str = ""
    excuse: str | None = None
    crashed: bool = False  # it would have ended the script


def known_examples(program: Program) -> list[Example]:
    names, record = program.callables, program.record
    found = find_examples(record.prompt, "prompt", names, program.entry)
    for text in _remarks(program):
        found += find_examples(text, "response", names, program.entry)
    versions = Counter(node.name for node in program.definitions)
    shown = set(re.findall(r"\bdef (\w+)", record.prompt)) - set(program.asked)
    docstrings = "".join(re.findall(r'"{3}.*?"{3}|\'{3}.*?\'{3}', record.prompt + record.response, re.DOTALL))
    functions = [node for node in (*program.given, *program.definitions) if isinstance(node, Function)]
    # `f()` only names a function that takes arguments.
    mentions = {f"{node.name}()" for node in functions if len(node.args.args) > len(node.args.defaults)}
    helpers = [node for node in functions if not program.entry or node.name != program.entry.name]
    of_helpers = "\n".join(" ".join((ast.get_docstring(node) or "").split()) for node in helpers)
    examples: list[Example] = []
    seen = set()
    for example in found:
        name, expectation = example.code.partition("(")[0], (example.code, expected_by(example))
        # Where there are two versions, "f(3) returns 5" may be a complaint about the old one.
        has_rival = name in shown or (example.origin == "response" and versions[name] > 1)
        if has_rival and not (_PRESCRIBES.search(example.quote) or example.quote in docstrings):
            continue
        # "Input: 1, Output: 2" may document another function.
        is_astray = example.loose and name not in example.quote and " ".join(example.quote.split()) in of_helpers
        if not (is_astray or example.code in mentions) and (example.in_session or expectation not in seen):
            examples.append(example)
            seen.add(expectation)
    in_prompt = {tuple(example.quote.split()) for example in examples if example.origin == "prompt"}
    copied = all(tuple(example.quote.split()) in in_prompt for example in examples if example.in_session)
    return [example for example in examples if example.origin == "prompt" or not (example.in_session and copied)]


def _remarks(program: Program) -> list[str]:
    """The response's prose, docstrings and lines of comment. What its statements claim is checked by running them."""
    remarks = [program.prose]
    for piece in program.pieces:
        for node in ast.walk(piece.tree):
            is_docstring = isinstance(node, ast.Expr) and isinstance(getattr(node.value, "value", None), str)
            if is_docstring and node.lineno > piece.borrowed_lines:  # type: ignore[attr-defined]
                remarks.append(piece.source_of(node))  # type: ignore[arg-type]
            if isinstance(node, Function) and node.name.startswith("test"):
                remarks += _own_tests(node, piece)
        remarks += re.findall(r"(?:^#.*\n?)+", piece.block.text, re.MULTILINE)
    return remarks


def _own_tests(function: Function, piece: Piece) -> Iterator[str]:
    """The assertions of a test function that depend on nothing before them."""
    for node in takewhile(lambda node: isinstance(node, ast.Assert | ast.Expr), function.body):
        call = getattr(node, "value", None)
        if isinstance(node, ast.Assert):
            yield piece.source_of(node)
        elif isinstance(call, ast.Call) and ast.unparse(call.func).endswith(".assertEqual"):
            yield " == ".join(map(piece.source_of, call.args[:2]))


def expected_by(example: Example) -> str:
    if example.raises:
        return f"an exception, {example.raises}"
    return show(example.value.value) if example.value else example.text or ""


def try_examples(program: Program, examples: Sequence[Example], sandbox: Sandbox) -> list[Trial]:
    if not any(example.expects for example in examples):
        return []
    with sandbox.open() as session:
        return try_loaded(load(program, session), examples)


def try_loaded(loaded: Loaded, examples: Sequence[Example]) -> list[Trial]:
    trials = []
    for example in examples:
        try:
            trial = _try(loaded, example)
        except Stopped as stop:
            if not stop.timed_out:
                raise
            trials.append(Trial(example, False, f"nothing: it {stop}"))
            break
        if example.expects:
            trials.append(unless_withheld(trial, loaded.session))
    return _without_notation(trials)


def unless_withheld(trial: Trial, session: Session) -> Trial:
    """Code that was refused something and went on without it is not to blame for its result."""
    return replace(trial, passed=None, excuse=session.withheld) if trial.passed is False and session.withheld else trial


def try_equality(loaded: Loaded, node: ast.expr | None, example: Example) -> Trial | None:
    """Fetch both sides of `a == b` and compare them here. None if it is no such thing, or a side is not data."""
    if not (isinstance(node, ast.Compare) and [type(operator) for operator in node.ops] == [ast.Eq]):
        return None
    step = loaded.session.evaluate(ast.unparse(ast.Tuple([node.left, node.comparators[0]])))
    if step.fault:
        return _on_fault(step.fault, example, loaded)
    if not (isinstance(step.value, tuple) and len(step.value) == 2) or all(map(holds_object, step.value)):
        return None
    sides = list(zip((node.left, node.comparators[0]), step.value, strict=True))
    (call, actual), (_, expected) = sides if names_in(node.left) else sides[::-1]
    passed = same(actual, expected) or (None if loaded.program.is_unrepeatable else False)
    return Trial(replace(example, code=ast.unparse(call), value=Literal(expected)), passed, show(actual))


def _on_fault(fault: Fault, example: Example, loaded: Loaded) -> Trial:
    if example.raises in fault.kinds:
        return Trial(example, True)
    unknown = re.match(r"name '(\w+)'", fault.message) if "NameError" in fault.kinds else None
    if unknown and unknown[1] in re.findall(r"\w+", example.code):
        return Trial(example, None)  # it is of something else
    excuse = loaded.excuse(fault)
    return Trial(example, None if excuse else False, f"an exception, {fault}", excuse)


def _try(loaded: Loaded, example: Example) -> Trial:
    node, session = parse_expression(example.code), loaded.session
    argument = None
    is_only_a_session = loaded.program.pieces and loaded.program.pieces[0].block.kind is Kind.SESSION
    is_own = node is None or any(
        name in loaded.program.defined or not hasattr(builtins, name) for name in names_in(node)
    )
    if not (is_own or is_only_a_session):
        return Trial(example, None)  # it shows Python, not the code
    if example.value and example.value.value is True and (trial := try_equality(loaded, node, example)):
        return trial
    if example.loose and isinstance(node, ast.Call) and node.args:
        session.execute(f"_argument = {ast.unparse(node.args[0])}")
        node.args[0] = ast.Name("_argument")
        step = session.evaluate(ast.unparse(node))
        argument = session.evaluate("_argument").value
    else:
        step = session.evaluate(example.code) if node else session.execute(example.code)
    if step.fault:
        return _on_fault(step.fault, example, loaded)
    actual = step.printed.strip() if step.value is None and step.printed.strip() else show(step.value)
    return Trial(example, agrees(step, example, loaded.program, argument), actual)


def agrees(step: Step, example: Example, program: Program, argument: object = None) -> bool | None:
    if example.raises:
        return False
    if example.value is None:
        matched = _text_agrees(step, example.text or "")
    else:
        expected, any_order = example.value.value, bool(_ANY_ORDER.search(program.record.prompt))
        matched = same(step.value, expected, 1 if example.approximate else _SURELY_ROUNDED, any_order)
        if not matched and step.value is None and (example.loose or example.in_session):
            matched = (bool(step.printed) and same_text(step.printed, show(expected))) or (
                argument is not None and same(argument, expected)
            )
        if not matched and example.loose and step.value is not None:
            matched = isinstance(step.value, tuple | Opaque) and same_text(
                re.sub(r"^\((.*)\)$", r"[\1]", show(step.value)), show(expected)
            )
        if not matched and re.search(r"[^\w)] *\([^(),]+\)$", example.quote):  # ("a"), meant as a tuple
            matched = same(step.value, (expected,))
        if not matched and same(step.value, expected, 2, math.inf if any_order else 0):
            # 0.33 for a third may be rounded for the reader; "any order" may or may not reach into the items.
            return None
    if matched is False and program.is_unrepeatable:
        return None
    return matched


def _text_agrees(step: Step, text: str) -> bool | None:
    value = step.value
    forms = [""] if value is None else [value.text] if isinstance(value, Opaque) else [_repr_or_empty(value), value]
    lines = text.split("\n")
    for output in (f"{step.printed}{form}".strip() for form in forms if isinstance(form, str)):
        # Prose often follows an example with no blank line between.
        if output and (same_text(output, text) or same_text(output, "\n".join(lines[: output.count("\n") + 1]))):
            return True
    is_prose = not step.printed and len(re.findall(r"\b[A-Za-z]+\b ", lines[0])) >= 2 and not isinstance(value, str)
    return None if is_prose or (isinstance(value, Opaque) and " at 0x" in value.text) else False


def _repr_or_empty(value: object) -> str:
    try:
        return repr(value)
    except ValueError:
        return ""


def _without_notation(trials: list[Trial]) -> list[Trial]:
    """`f(2) = 1` beside `f(2) = [0, 1, 1]` is a term of the sequence that `f` lists, not a second example."""

    def is_list(trial: Trial) -> bool:
        return trial.example.value is not None and isinstance(trial.example.value.value, list)

    if not any(map(is_list, trials)):
        return trials
    return [t for t in trials if is_list(t) or not (t.example.equation and t.actual.startswith("["))]


def decide(trials: Sequence[Trial]) -> Decision | None:
    """None when the trials say nothing."""
    for trial in trials:
        if trial.passed is False:
            example = trial.example
            decision = mismatch(
                Method.EXAMPLES, example.code, expected_by(example), trial.actual, example.origin, example.quote
            )
            failed = sum(other.passed is False for other in trials)
            return replace(decision, details={**decision.details, "examples": len(trials), "failed": failed})
    if excuse := next((trial.excuse for trial in trials if trial.excuse), None):
        return cannot_run(excuse, Method.EXAMPLES)
    passed = [trial.example for trial in trials if trial.passed and trial.example.origin != "response"]
    if not passed:  # an example that the response chose proves its own output, and nothing of the program
        return None
    count = f"{len(passed)} example{'s' * (len(passed) > 1)}"
    reason = f"The code gives what is expected in {count} from the {passed[0].origin}."
    quotes = tuple((example.origin, example.quote) for example in passed)
    return Decision(Verdict.SUPPORTED, Method.EXAMPLES, reason, {"examples": len(trials), "failed": 0}, quotes)


def decide_output(trial: Trial) -> Decision:
    """On one output that the response claims, and that was decided."""
    example = trial.example
    if not trial.passed:
        return output_refuted("python", example.code, expected_by(example), trial.actual, example.quote)
    return output_supported("python")
