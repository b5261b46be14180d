"""Weighs the kinds of evidence on a response's code, strongest first."""

import ast
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

from localfact.checks.base import Findings, Resources, locate
from localfact.checks.code.blocks import Block, Kind, find_blocks
from localfact.checks.code.by_examples import Trial, known_examples, rule_on, rule_on_output, try_examples
from localfact.checks.code.by_solutions import judge_by_solutions, requests_for
from localfact.checks.code.by_tests import judge_by_tests
from localfact.checks.code.demonstration import try_demonstration
from localfact.checks.code.examples import Example, find_examples
from localfact.checks.code.loading import Undecidable
from localfact.checks.code.program import Piece, Program, assemble
from localfact.checks.code.ruling import Ruling, not_run
from localfact.checks.code.static import find_import_fault, find_static_fault
from localfact.checks.code.syntax import Definition, Import
from localfact.errors import LocalfactError
from localfact.models.llm import Failure, Reply, Request
from localfact.sandbox import Sandbox, Stopped, masked
from localfact.types import Category, Cause, Claim, Method, Note, Record, Span, Verdict

_NOTHING_TO_TEST = Ruling(
    Verdict.UNVERIFIED,
    Method.STATIC,
    "The code shows no fault, but there is nothing to test it against; add `tests` or examples to the prompt, "
    "or configure an LLM.",
    cause=Cause.NOT_CHECKED,
)


@dataclass
class _Case:
    program: Program
    ruling: Ruling = _NOTHING_TO_TEST
    examples: Sequence[Example] = ()  # those of the prompt
    requests: Sequence[Request[Any]] = ()
    outputs: Sequence[Trial] = ()  # those that the response claims
    notes: list[Note] = field(default_factory=list)


class CodeCheck:
    def __init__(self, resources: Resources) -> None:
        self._settings = resources.profile.code
        self._llm = resources.llm
        self._sandbox = Sandbox(resources.profile.sandbox)
        self._library_paths: dict[str, str | None] = {}

    def detect(self, record: Record) -> list[Span]:
        try:
            program = assemble(record)
        except RecursionError:
            return [block.outer for block in find_blocks(record.response)]
        code = [piece.block for piece in program.pieces if _is_plainly_code(piece)]
        code += [block for block, _ in program.broken]
        blocks = [block for block in program.blocks if block.kind is not Kind.PROSE]
        if not code and not any(
            block.kind in (Kind.FOREIGN, Kind.SESSION) or block.language.endswith(("sh", "shell")) for block in blocks
        ):
            return []
        spans: list[Span] = []
        for span in sorted(block.outer for block in (*code, *blocks)):
            if spans and spans[-1].overlaps(span):
                span = Span(spans[-1].start, max(spans.pop().end, span.end))
            spans.append(span)
        return spans

    def check(self, records: Sequence[Record]) -> list[Findings]:
        cases = self._sandbox.map(self._examine, records)
        if self._llm and (waiting := [case for case in cases if case.requests]):
            replies = iter(self._llm.ask([request for case in waiting for request in case.requests]))
            answered = [(case, list(islice(replies, len(case.requests)))) for case in waiting]
            self._sandbox.map(lambda pair: self._weigh_solutions(*pair), answered)
        return self._sandbox.map(self._report, cases)

    def _examine(self, record: Record) -> _Case:
        case = _Case(Program(record, ()))

        def judge() -> Ruling:
            case.program = assemble(record)
            return self._judge(case)

        case.ruling = _guarded(judge)
        return case

    def _judge(self, case: _Case) -> Ruling:
        program = case.program
        if program.main_block is None:
            return not_run("The response holds no Python code.")
        for block in program.skipped:
            message = f"The block at offset {block.span.start} is not valid Python, and was read as an illustration."
            case.notes.append(Note(code="code_block_skipped", message=message))
        fault = find_static_fault(program)
        if fault and (program.broken or "line" not in fault.details):
            return fault
        fault = fault or find_import_fault(program, self._sandbox, self._library_paths)
        ruling = _guarded(lambda: self._run(case))
        if fault and _outranks(fault, ruling):
            return fault
        has_room = ruling is _NOTHING_TO_TEST or (ruling.verdict, ruling.method) == (Verdict.SUPPORTED, Method.EXAMPLES)
        if self._llm and has_room:
            case.requests = requests_for(program, self._settings)
            if not case.requests and ruling is _NOTHING_TO_TEST:
                return replace(ruling, reason=ruling.reason.replace(", or configure an LLM", ""))
        return ruling

    def _run(self, case: _Case) -> Ruling:
        program, undecided = case.program, _NOTHING_TO_TEST
        if program.record.tests and program.record.tests.strip():
            undecided = judge_by_tests(program, self._sandbox)
            if undecided.verdict is Verdict.SUPPORTED:
                return self._beside_tests(case) or undecided
            if undecided.verdict is not Verdict.UNVERIFIED:
                return undecided
            case.notes.append(Note(code="tests_undecided", message=undecided.reason))
        examples = known_examples(program)
        case.examples = [example for example in examples if example.origin == "prompt"]
        trials = try_examples(program, examples, self._sandbox)
        if all(trial.passed is not False for trial in trials):
            trials += self._demonstrate(case)
        case.outputs = [trial for trial in trials if trial.example.origin == "response" and trial.passed]
        ruling = rule_on(trials) or undecided
        # Tests that failed in doubt are not overruled by passing something weaker.
        return undecided if undecided.details.get("failed") and ruling.verdict is Verdict.SUPPORTED else ruling

    def _beside_tests(self, case: _Case) -> Ruling | None:
        """Passed tests outrank a wrong comment, but a script that crashes would never have reached them."""
        failed = [trial for trial in self._demonstrate(case) if trial.passed is False]
        if crashes := [trial for trial in failed if trial.crashed]:
            return rule_on(crashes)
        if miss := rule_on(failed):
            case.notes.append(Note(code="claimed_output_differs", message=miss.reason))
        return None

    def _demonstrate(self, case: _Case) -> list[Trial]:
        try:
            return try_demonstration(case.program, self._sandbox)
        except Stopped as stop:
            case.notes.append(Note(code="script_stopped", message=f"Run as a script, the code {stop}."))
            return []

    def _weigh_solutions(self, case: _Case, replies: list[Reply[Any] | Failure]) -> None:
        ruling = _guarded(lambda: judge_by_solutions(case.program, case.examples, replies, self._sandbox))
        if ruling.verdict in (Verdict.REFUTED, Verdict.ERROR) or case.ruling.verdict is not Verdict.SUPPORTED:
            case.ruling = ruling
            return
        case.ruling = replace(case.ruling, details={**ruling.details, **case.ruling.details})
        if ruling.verdict is Verdict.SUPPORTED:
            case.ruling = replace(case.ruling, reason=f"{case.ruling.reason} {ruling.reason}")
        else:
            case.notes.append(Note(code="solutions_undecided", message=ruling.reason))

    def _report(self, case: _Case) -> Findings:
        program, ruling = case.program, case.ruling
        response = program.record.response
        notes = [Note(code=note.code, message=masked(note.message)) for note in case.notes]
        if program.entry:
            ruling = replace(ruling, details={"entry_point": program.entry.name, **ruling.details})
        if program.record.claims is not None:
            claims = [self._supplied(text, program, ruling) for text in program.record.claims]
            return Findings(claims, notes)
        claims = [_foreign(block, response) for block in program.blocks if block.kind is Kind.FOREIGN]
        if (main := program.main_block) or (not claims and response.strip()):
            # With no category named, the prose around a shell command is another check's.
            other = [block.span for block in program.blocks if block.kind is not Kind.PROSE]
            is_part = bool(other) and program.record.category is not Category.CODE
            span = main.span if main else other[0] if is_part else Span(0, len(response))
            if main and any(block.kind is Kind.FOREIGN and block.span.overlaps(span) for block in program.blocks):
                claims = []
            claims.append(ruling.as_claim(span.of(response), span))
        for trial in case.outputs:
            span = locate(trial.example.quote, response) or span
            claims.append(rule_on_output(trial).as_claim(span.of(response), span))
        return Findings(sorted(claims, key=lambda claim: claim.start or 0), notes)

    def _supplied(self, text: str, program: Program, on_code: Ruling) -> Claim:
        span = locate(text, program.record.response)
        own = [piece.block for piece in program.pieces] + [block for block, _ in program.broken]
        words = "".join(text.split())
        if words and any("".join(block.text.split()) in words for block in own):
            return on_code.as_claim(text, span)

        def judge() -> Ruling:
            examples = find_examples(text, "claim", program.callables, program.entry)
            if ruling := rule_on(try_examples(program, examples, self._sandbox)):
                return ruling
            if words.startswith(("def", "class")) and any(words in "".join(block.text.split()) for block in own):
                return on_code
            return not_run("The claim is neither the response's code nor a call with its result.")

        return _guarded(judge).as_claim(text, span)


def _is_plainly_code(piece: Piece) -> bool:
    """`x = 3 + 4` and `Paris (France)` parse too."""
    if piece.block.language or piece.borrowed_lines:
        return True
    kinds = Definition | Import | ast.For | ast.While | ast.With | ast.Lambda | ast.comprehension
    is_fenced = piece.block.span != piece.block.outer
    calls = r"\bprint\(|\w\.[a-z_]+\(" if is_fenced else r"\bprint\("
    return any(isinstance(node, kinds) for node in ast.walk(piece.tree)) or bool(re.search(calls, piece.source))


def _outranks(fault: Ruling, ruling: Ruling) -> bool:
    if fault.verdict is Verdict.REFUTED:  # it stands where no input reaches it, but a failing input says more
        return ruling.verdict is not Verdict.REFUTED or ruling.method is Method.STATIC
    if fault.verdict is Verdict.ERROR:
        return ruling.verdict is not Verdict.REFUTED
    # What this Python lacks explains the exception that comes of it.
    explained = re.search("AttributeError|ImportError|ModuleNotFoundError", str(ruling.details.get("actual")))
    return ruling.verdict is Verdict.UNVERIFIED or bool(explained)


def _guarded(judge: Callable[[], Ruling]) -> Ruling:
    try:
        return judge()
    except Undecidable as early:
        return early.ruling
    except Stopped as stop:
        return Ruling(Verdict.ERROR, Method.NONE, f"The code {stop}.")
    except LocalfactError as error:
        return Ruling(Verdict.ERROR, Method.NONE, str(error))
    except RecursionError:
        return Ruling(Verdict.ERROR, Method.NONE, "The code is nested too deeply to be read.")


def _foreign(block: Block, response: str) -> Claim:
    language = f"in `{block.language}`" if block.language else "not Python"
    ruling = not_run(f"The code is {language}, and only Python can be run.")
    return replace(ruling, details={"language": block.language or None}).as_claim(block.span.of(response), block.span)
