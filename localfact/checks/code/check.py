"""Hands each part of a response's code to the judge of its language, and makes claims of the decisions."""

import ast
import re
from collections.abc import Sequence
from dataclasses import replace

from localfact.checks.base import Findings, Resources, locate
from localfact.checks.code.blocks import Block, Kind, find_blocks
from localfact.checks.code.decision import Decision, guarded, not_run
from localfact.checks.code.languages import judge_blocks, language_of
from localfact.checks.code.languages.base import Answer, Finding
from localfact.checks.code.python.judge import Case, PythonJudge
from localfact.checks.code.python.parse.assembly import assemble
from localfact.checks.code.python.parse.program import Piece, Program
from localfact.checks.code.python.parse.syntax import Definition, Import
from localfact.checks.code.python.run.by_examples import decide_output
from localfact.checks.code.quiz import quiz_of
from localfact.sandbox import Sandbox, masked
from localfact.types import Category, Claim, Note, Record, Span, overall_verdict


class CodeCheck:
    def __init__(self, resources: Resources) -> None:
        self._sandbox = Sandbox(resources.profile.sandbox)
        self._python = PythonJudge(resources, self._sandbox)

    def detect(self, record: Record) -> list[Span]:
        if quiz := quiz_of(record):
            return [quiz.told]
        try:
            program = assemble(record)
        except RecursionError:
            return [block.outer for block in find_blocks(record.response)]
        code = [piece.block for piece in program.pieces if _is_plainly_code(piece)]
        code += [block for block, _ in program.broken]
        blocks = [block for block in program.blocks if block.kind is not Kind.PROSE]
        if not code and not any(_is_code(block, record) for block in blocks):
            return []
        spans: list[Span] = []
        for span in sorted(block.outer for block in (*code, *blocks)):
            if spans and spans[-1].overlaps(span):
                span = Span(spans[-1].start, max(spans.pop().end, span.end))
            spans.append(span)
        return spans

    def check(self, records: Sequence[Record]) -> list[Findings]:
        quizzes = list(map(quiz_of, records))
        staged = [quiz.staged if quiz else record for quiz, record in zip(quizzes, records, strict=True)]
        found = self._sandbox.map(self._report, self._python.judge(staged))
        return [quiz.marked(one) if quiz else one for quiz, one in zip(quizzes, found, strict=True)]

    def _report(self, case: Case) -> Findings:
        program, decision = case.program, case.decision
        record, main = program.record, program.main_block
        notes = [Note(code=note.code, message=masked(note.message)) for note in case.notes]
        if program.entry:
            decision = replace(decision, details={"entry_point": program.entry.name, **decision.details})
        # A fence inside the program is in one of its strings.
        blocks = [block for block in program.blocks if not (main and block.span.overlaps(main.span))]
        findings = judge_blocks(blocks, Answer(record, program.blocks, self._sandbox), has_python=bool(main))
        if record.claims is not None:
            return Findings([self._supplied(text, program, decision, findings) for text in record.claims], notes)
        if main:
            findings.append((main.span, decision))
            for trial in case.outputs:
                findings.append((locate(trial.example.quote, record.response) or main.span, decide_output(trial)))
        elif not findings and record.response.strip():
            # With no category named, the prose around a session is another check's.
            other = [block.span for block in program.blocks if block.kind is not Kind.PROSE]
            is_part = bool(other) and record.category is not Category.CODE
            findings.append((other[0] if is_part else Span(0, len(record.response)), decision))
        findings.sort(key=lambda finding: finding[0].start)
        return Findings([one.as_claim(span.of(record.response), span) for span, one in findings], notes)

    def _supplied(self, text: str, program: Program, on_code: Decision, others: Sequence[Finding]) -> Claim:
        span = locate(text, program.record.response)
        covered = [
            one.as_claim(text, span) for at, one in others if span and span.start <= at.start and at.end <= span.end
        ]
        own = [piece.block for piece in program.pieces] + [block for block, _ in program.broken]
        words = "".join(text.split())
        if words and any("".join(block.text.split()) in words for block in own):
            covered.append(on_code.as_claim(text, span))
        if covered:
            return next(claim for claim in covered if claim.verdict is overall_verdict(covered))

        def judge() -> Decision:
            if decision := self._python.try_claim(text, program):
                return decision
            if words.startswith(("def", "class")) and any(words in "".join(block.text.split()) for block in own):
                return on_code
            return not_run("The claim is neither the response's code nor a call with its result.")

        return guarded(judge).as_claim(text, span)


def _is_plainly_code(piece: Piece) -> bool:
    """`x = 3 + 4` and `Paris (France)` parse too."""
    if piece.block.language or piece.borrowed_lines:
        return True
    kinds = Definition | Import | ast.For | ast.While | ast.With | ast.Lambda | ast.comprehension
    is_fenced = piece.block.span != piece.block.outer
    calls = r"\bprint\(|\w\.[a-z_]+\(" if is_fenced else r"\bprint\("
    return any(isinstance(node, kinds) for node in ast.walk(piece.tree)) or bool(re.search(calls, piece.source))


def _is_code(block: Block, record: Record) -> bool:
    if language := language_of(block):
        return not language.is_data(block, record)
    return block.kind in (Kind.FOREIGN, Kind.SESSION) or block.language.endswith(("sh", "shell"))
