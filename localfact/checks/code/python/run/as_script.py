"""Runs the response as the script that it is, and holds it to the outputs that it claims."""

import ast
import builtins
import copy
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice, takewhile

from localfact.checks.code.blocks import SPEAKS_OF_FAILURE, Kind
from localfact.checks.code.outputs.comments import Comment, check_comment, comment_on
from localfact.checks.code.outputs.comparison import ScriptInfo
from localfact.checks.code.outputs.displays import Display, display_after
from localfact.checks.code.python.parse.examples import Example
from localfact.checks.code.python.parse.literals import Literal, literal_at, show, whole_literal
from localfact.checks.code.python.parse.program import Piece, Program
from localfact.checks.code.python.parse.syntax import Definition, Import, bound_by, dotted_name, is_main_guard, names_in
from localfact.checks.code.python.run.by_examples import Trial, agrees, try_equality, unless_withheld
from localfact.checks.code.python.run.loading import Loaded, source_of
from localfact.sandbox import Fault, Opaque, Sandbox, Step

# Notes what each statement inside a function or a loop prints, under its number.
_CAPTURE = """
import contextlib, io, sys

captured = {}

def printer(number):
    def say(*arguments, file=None, **keywords):
        print(*arguments, file=(text := io.StringIO()), **keywords)
        captured.setdefault(number, []).append(text.getvalue())
        (file or sys.stdout).write(text.getvalue())
    return say

@contextlib.contextmanager
def capturing(number):
    try:
        with contextlib.redirect_stdout(io.StringIO()) as text:
            yield
    finally:
        captured.setdefault(number, []).append(text.getvalue())
        sys.stdout.write(text.getvalue())
"""
# Sleeping only moves a clock, so that neither a long wait nor a busy machine changes what is printed.
_SKIP_WAITS = """
import asyncio, selectors, time

now, select = 0.0, selectors.DefaultSelector.select

def clock(_):
    global now
    now += 1e-6
    return now

def sleep(seconds):
    global now
    now += seconds

def skip(self, timeout=None):
    sleep(timeout or 0)
    return select(self, timeout and 0)

asyncio.BaseEventLoop.time, selectors.DefaultSelector.select, time.sleep = clock, skip, sleep
"""
_REPR = re.compile(r"(?:array|[A-Z]\w*|deque|datetime\.\w+)\(.*[),]$|<class '")
_STATE = re.compile(r"(?:[Nn]ow,? )?(\w+) (?:is(?: now| still)?|becomes) (.+)")
_THREADS = re.compile(r"(?i)thread|executor|multiprocessing")
_OTHER_STREAM = re.compile(r"\b(?:logging|stderr|warnings|unittest|traceback)\b")


@dataclass(frozen=True)
class _Ran:
    node: ast.stmt
    comment: Comment
    printed: str


def run_as_script(program: Program, sandbox: Sandbox) -> list[Trial]:
    """Raises Stopped if the script ends its process or does not finish."""
    if all(isinstance(node, Definition | Import) for piece in program.pieces for node in piece.tree.body):
        return []
    trials: list[Trial] = []
    with sandbox.open() as session:
        run = _Run(Loaded(program, session))
        for piece in program.pieces:
            # A session goes on after an exception, and its lines are tried as examples.
            if piece.block.kind is not Kind.SESSION:
                trials += (unless_withheld(trial, session) for trial in run.piece(piece))
    return trials


def claims_output(program: Program) -> bool:
    """Whether a script that did not finish leaves a claim unchecked."""
    return any(
        _display(piece, program) or any(_comment(node, piece).is_announced for node in _simple_statements(piece.tree))
        for piece in program.pieces
    )


def _display(piece: Piece, program: Program) -> Display | None:
    return display_after(piece.block.outer.end, program.blocks, program.record.response)


def _comment(node: ast.stmt, piece: Piece) -> Comment:
    last = node.end_lineno or node.lineno
    beside = piece.lines[last - 1].encode(errors="replace")[node.end_col_offset :].decode(errors="ignore")
    if last < len(piece.lines) and piece.lines[last] in ('"""', "'''"):  # a string in place of comments
        quoted = takewhile(piece.lines[last].__ne__, islice(piece.lines, last + 1, None))
        return comment_on(["", "# Output:", *(f"# {line}" for line in quoted if line != "Output:")], 1, beside, "#")
    return comment_on(piece.lines, last, beside, "#")


def _simple_statements(node: ast.AST) -> list[ast.Expr]:
    return [one for one in ast.walk(node) if isinstance(one, ast.Expr) and isinstance(one.value, ast.Call | ast.Await)]


def _statements(piece: Piece) -> Iterator[ast.stmt]:
    """The top level, with the `__main__` guard and a plain `main()` opened up."""
    mains = [node for node in piece.definitions if isinstance(node, ast.FunctionDef) and node.name == "main"]
    scoped = ast.Return | ast.Global | ast.Nonlocal | ast.Yield | ast.arg
    plain = [main for main in mains[-1:] if not any(isinstance(node, scoped) for node in ast.walk(main))]
    outside = {name for node in piece.tree.body for name in bound_by(node)}
    # Its variables would become global, and must not replace any.
    plain = [
        main for main in plain if not (main.decorator_list or outside & {n for s in main.body for n in bound_by(s)})
    ]
    for outer in piece.tree.body:
        for node in outer.body if isinstance(outer, ast.If) and is_main_guard(outer) else [outer]:
            is_call = isinstance(node, ast.Expr) and ast.unparse(node) == "main()"
            yield from plain[0].body if plain and is_call else [node]


class _Run:
    def __init__(self, loaded: Loaded) -> None:
        self._loaded, self._session = loaded, loaded.session
        self._program = program = loaded.program
        self._has_threads = bool(_THREADS.search(program.source))
        has_sets = re.search(r"\bset\(|\{[^{}:\n]*,[^{}:\n]*\}|listdir|glob", program.source)
        self._script = ScriptInfo(
            program.source,
            is_repeatable=not program.has_chance,
            is_unordered=self._has_threads or bool(has_sets and not re.search(r"\bsort(?:ed)?\(", program.source)),
            is_exact=not program.definitions,
            reads_clock=program.reads_clock,
        )
        self._prints_elsewhere = bool(_OTHER_STREAM.search(program.source))
        self._watched: list[tuple[ast.stmt, Comment, Piece]] = []
        self._unclaimed = ""  # what earlier blocks printed since the last output was shown
        self._session.execute(f"exec({_CAPTURE!r}, __capture__ := {{}})")
        if "sleep" in program.source and not self._has_threads:
            self._session.execute(f"exec({_SKIP_WAITS!r}, {{}})")
        for node in program.given:
            self._session.execute(source_of(node, program))

    def piece(self, piece: Piece) -> Iterator[Trial]:
        ran: list[_Ran] = []
        fault, watched = None, len(self._watched)
        for node in _statements(piece):
            comment = _comment(node, piece)
            example = Example(ast.unparse(node), _quote(node, piece, comment), "response", near=piece.block.span.start)
            step, trial = self._statement(node, piece, example, comment)
            if step.fault:
                yield from self._judge_fault(step.fault, example, comment, piece)
                if not SPEAKS_OF_FAILURE.search(comment.text):
                    ran.append(_Ran(node, Comment("", (), 0, False), step.printed))
                    fault = step.fault
                    break
            elif trial:
                yield trial
            elif comment.error and isinstance(node, ast.Expr | ast.Assign) and not self._script.catches:
                passed = False if self._script.is_repeatable and "Error" not in step.printed else None
                yield Trial(replace(example, raises=comment.error), passed, step.printed.strip() or "no exception")
            ran.append(_Ran(node, comment, step.printed))
        yield from self._check_comments(ran, piece, watched)
        yield from self._check_display("".join(one.printed for one in ran), piece, fault)

    def _statement(self, node: ast.stmt, piece: Piece, example: Example, comment: Comment) -> tuple[Step, Trial | None]:
        """Runs it, and tries what is claimed of its value."""
        session, program = self._session, self._program
        if isinstance(node, ast.Assert) and (
            trial := try_equality(self._loaded, node.test, replace(example, text="that it holds"))
        ):
            return Step(), replace(trial, crashed=True)
        literal = whole_literal(comment.value) or _leading_literal(comment.value)
        example = replace(example, value=literal, loose=True)
        has_value = isinstance(node, ast.Expr) and not (_is_print(node) or "await " in example.code)
        if has_value and not literal and _REPR.match(comment.value):
            step = session.evaluate(f"repr(({example.code}))")
            is_shown = not (step.fault or step.printed or step.value == "None")
            return step, self._check(node, piece, comment, [str(step.value)]) if is_shown else None
        if literal and has_value:
            step = session.evaluate(example.code)
            if step.value is None and (step.printed or not comment.is_announced):
                return step, None
            return step, Trial(example, _value_agrees(step, example, program), show(step.value))
        step = session.execute(source_of(self._listened_to(node, piece), program), as_main=True)
        state = None if hasattr(node, "body") else _STATE.fullmatch(comment.value)
        if state and state[1] in names_in(node) and not step.fault and (literal := whole_literal(state[2])):
            example, result = replace(example, code=state[1], value=literal), session.evaluate(state[1])
            if _is_of_its_kind(result.value, literal.value):
                return step, Trial(example, _value_agrees(result, example, program), show(result.value))
        if isinstance(node, ast.Assert):
            return step, Trial(replace(example, value=None), True) if names_in(node) & program.callables else None
        is_computed = isinstance(node, ast.Assign) and names_in(node.value) and isinstance(node.targets[0], ast.Name)
        if literal and is_computed and not (step.fault or step.printed):
            assert isinstance(node, ast.Assign)
            name = ast.unparse(node.targets[0])
            result = session.evaluate(f"None if hasattr({name}, '__next__') else {name}")  # reading would use it up
            if _is_of_its_kind(result.value, literal.value) or (result.value is not None and comment.is_announced):
                return step, Trial(example, _value_agrees(result, example, program), show(result.value))
        return step, None

    def _listened_to(self, node: ast.stmt, piece: Piece) -> ast.stmt:
        """A copy in which each inner statement with a comment notes what it prints."""
        commented = {
            (inner.lineno, inner.col_offset): (inner, comment, piece)
            for inner in _simple_statements(node)
            if inner is not node and (comment := _comment(inner, piece))
        }
        if not commented or "print" in self._program.defined:
            return node
        watched, has_threads = self._watched, self._has_threads

        class Listener(ast.NodeTransformer):
            def visit_Expr(self, inner: ast.Expr) -> ast.stmt:
                if (found := commented.get((inner.lineno, inner.col_offset))) is None:
                    return inner
                watched.append(found)
                if isinstance(inner.value, ast.Call) and _is_print(inner):
                    inner.value.func = ast.Name(f"__capture__['printer']({len(watched) - 1})")
                elif not (has_threads or any(isinstance(n, ast.Await | ast.Yield) for n in ast.walk(inner))):
                    capturing = ast.withitem(ast.Name(f"__capture__['capturing']({len(watched) - 1})"))
                    return ast.copy_location(ast.With([capturing], [inner]), inner)
                return inner

        return Listener().visit(copy.deepcopy(node))  # type: ignore[no-any-return]

    def _check_comments(self, ran: list[_Ran], piece: Piece, first_watched: int) -> Iterator[Trial]:
        trials: dict[int, Trial] = {}  # by the line that the comment follows
        before, opened = "", {one.node for one in ran}
        for one, following in zip(ran, [*ran[1:], None], strict=True):
            # Beside the last line of a loop or a branch, a comment is that line's.
            comment = replace(one.comment, beside="") if hasattr(one.node, "body") else one.comment
            trial = self._check(one.node, piece, comment, [one.printed], before, following.printed if following else "")
            if trial and not isinstance(one.node, Definition):
                trials[one.node.end_lineno or 0] = trial
            before = "" if trial else (before + one.printed)[-5000:]
        runs = self._session.evaluate("__capture__['captured']").value if len(self._watched) > first_watched else None
        for number, (node, comment, _) in enumerate(self._watched[first_watched:], first_watched):
            printed = runs.get(number) if isinstance(runs, dict) else None
            outer = trials.get(node.end_lineno or 0)
            if isinstance(printed, list) and node not in opened and not (outer and outer.passed):
                is_its_own = not comment.below or _indent(piece.lines[node.end_lineno or 0]) >= node.col_offset
                comment = comment if is_its_own and not (outer or comment.gap) else replace(comment, below=())
                if trial := self._check(node, piece, comment, list(map(str, printed))):
                    trials[node.end_lineno or 0] = trial
        yield from (trials[line] for line in sorted(trials))

    def _check(
        self, node: ast.stmt, piece: Piece, comment: Comment, runs: list[str], before: str = "", after: str = ""
    ) -> Trial | None:
        statement = piece.source_of(node)
        if not comment or (output := check_comment(comment, statement, runs, self._script, before, after)) is None:
            return None
        if self._prints_elsewhere and not (output.passed or _is_print(node)):
            return None
        last = node.end_lineno or node.lineno
        quote = "\n".join(piece.lines[node.lineno - 1 : last + output.lines_below]).strip()
        example = Example(ast.unparse(node), quote, "response", text=output.claimed, near=piece.block.span.start)
        return Trial(example, output.passed, output.printed[:2000])

    def _check_display(self, printed: str, piece: Piece, fault: Fault | None) -> Iterator[Trial]:
        """An output after several blocks may be that of the last or of them all."""
        everything = self._unclaimed = (self._unclaimed + printed)[-20_000:]
        if (display := _display(piece, self._program)) is None:
            return
        self._unclaimed = ""
        results = [
            display.agrees(text, self._script, fault.kinds[0] if fault else None) for text in (printed, everything)
        ]
        passed = True if True in results else None if self._prints_elsewhere else results[0]
        quote = display.span.of(self._program.record.response)
        example = Example("The script", quote, "response", text=display.text, near=display.span.start)
        yield Trial(example, passed, printed.strip()[:2000], excuse=self._loaded.excuse(fault) if fault else None)

    def _judge_fault(self, fault: Fault, example: Example, comment: Comment, piece: Piece) -> Iterator[Trial]:
        program = self._program
        if any(re.search(rf"\b{re.escape(kind)}\b", comment.text) for kind in fault.kinds):
            yield Trial(example, True)
            return
        # A library's own exception more often means no display or no server than a fault.
        if not (hasattr(builtins, fault.kinds[0]) or fault.kinds[0] in program.defined) or self._loaded.excuse(fault):
            return
        if {"NameError", "SystemExit", "ImportError", "SyntaxError"} & set(fault.kinds):
            return
        if comment.error:
            yield Trial(replace(example, raises=comment.error), False, f"an exception, {fault}")
            return
        display = _display(piece, program)
        promises_output = display and not (display.is_hedged or SPEAKS_OF_FAILURE.search(display.text))
        is_foreseen = program.speaks_of_failure and "AssertionError" not in fault.kinds and not promises_output
        if not (is_foreseen or SPEAKS_OF_FAILURE.search(comment.text) or program.shows_as_wrong(piece, None)):
            yield Trial(
                replace(example, text=comment.value or "that it runs"), False, f"an exception, {fault}", crashed=True
            )


def _is_print(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Call) and dotted_name(node.value.func) == "print"


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _quote(node: ast.stmt, piece: Piece, comment: Comment) -> str:
    below = comment.gap + len(comment.below) if comment.text != comment.beside else 0
    return "\n".join(piece.lines[node.lineno - 1 : (node.end_lineno or 0) + below]).strip()


def _leading_literal(claimed: str) -> Literal | None:
    """`6 (1 + 2 + 3)` or `True, because it is even`."""
    found = literal_at(claimed, 0)
    explained = found and re.match(r"\.$|\.\.\.|,? +(?:\(|[-–—] [A-Za-z]|because|since|as )", claimed[found.end :])
    return found if explained else None


def _is_of_its_kind(value: object, claimed: object) -> bool:
    """Beside an assignment, a value of another kind is a shape, a range or a unit."""
    kinds = [float if type(one) is int else type(one) for one in (value, claimed)]
    return kinds[0] is kinds[1] and value is not None


def _value_agrees(step: Step, example: Example, program: Program) -> bool | None:
    agreed = agrees(step, example, program)
    is_unordered = "set(" in example.code and "sorted(" not in example.code
    return (
        None
        if agreed is False and (is_unordered or (isinstance(step.value, Opaque) and step.value.content is None))
        else agreed
    )
