"""Hands each part of a response's code to the judge of its language, and makes claims of the rulings."""

import ast
import re
from collections.abc import Sequence
from dataclasses import replace

from localfact.checks.base import Findings, Resources, locate
from localfact.checks.code.blocks import Block, Kind, find_blocks
from localfact.checks.code.python.by_examples import rule_on_output
from localfact.checks.code.python.judge import Case, PythonJudge
from localfact.checks.code.python.program import Piece, Program, assemble
from localfact.checks.code.python.syntax import Definition, Import
from localfact.checks.code.ruling import Ruling, guarded, not_run
from localfact.sandbox import Sandbox, masked
from localfact.types import Category, Claim, Note, Record, Span


class CodeCheck:
    def __init__(self, resources: Resources) -> None:
        self._sandbox = Sandbox(resources.profile.sandbox)
        self._python = PythonJudge(resources, self._sandbox)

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
        return self._sandbox.map(self._report, self._python.judge(records))

    def _report(self, case: Case) -> Findings:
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
            if ruling := self._python.try_claim(text, program):
                return ruling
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


def _foreign(block: Block, response: str) -> Claim:
    language = f"in `{block.language}`" if block.language else "not Python"
    ruling = not_run(f"The code is {language}, and only Python can be run.")
    return replace(ruling, details={"language": block.language or None}).as_claim(block.span.of(response), block.span)
