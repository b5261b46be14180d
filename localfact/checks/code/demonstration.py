"""Runs the response as the script that it is, and holds it to the outputs that it claims."""

import ast
import builtins
import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

from localfact.checks.code.blocks import Kind
from localfact.checks.code.by_examples import Trial, agrees, try_equality, unless_withheld
from localfact.checks.code.examples import Example
from localfact.checks.code.literals import Literal, literal_at, same_text, show, whole_literal
from localfact.checks.code.loading import Loaded, source_of
from localfact.checks.code.program import SPEAKS_OF_FAILURE, Piece, Program
from localfact.checks.code.syntax import Definition, Import, is_main_guard, names_in
from localfact.sandbox import Fault, Sandbox, Step

_MARKER = re.compile(
    r"(?:(?:this |it )?(?:should |will |would )?"
    r"(?:expected(?: output| result)?|outputs?|prints?|returns?|result(?=:)|gives)\b"
    r"(?: is| should be| will be)? *[:=]?|should be|[-=]+>|[→➞]|вывод:?|输出[:：]?)\s*",
    re.IGNORECASE,
)
_ANNOUNCES_OUTPUT = re.compile(
    r"\b(?:outputs?|prints?|results?|displays?|вывод|выведет|результат)(?:\W+(?:of|for|from|in|on|to|the|this|above|code"
    r"|program|script|snippet|examples?|will|would|should|be|is|as|follows|following|out|console|it"
    r"|when (?:you )?run\w*|будет|так\w+|следующ\w+|программы|кода|выполнения|работы))*\W*\Z"
    r"|(?:输出|结果)[为是如下将]{0,3}\W*\Z",
    re.IGNORECASE,
)
_HEDGE = re.compile(
    r"\b(?:like|similar|may|might|could|vary|sample|if|for (?!this|the above)|with|instead"
    r"|first|last|partial|truncated|excerpt|possible|примерн\w+|например|если|может)\b|类似|可能|如果|部分",
    re.IGNORECASE,
)
_VARIES = re.compile(
    r"\b(?:(?:may|might|can|will) (?:vary|differ)|varies|(?:any|some|arbitrary) order)\b", re.IGNORECASE
)
_WORD = re.compile(r"[^\W\d_]{2,}")
_BARE_OUTPUT = re.compile(r"[*#\s]*+(?:Output|Result)\**+:\**+\s*`?(\S.*?)`?[ \t]*(?:\r?\n\s*\n|\s*\Z)", re.DOTALL)


def try_demonstration(program: Program, sandbox: Sandbox) -> list[Trial]:
    """Raises Stopped if the script ends its process or does not finish."""
    if all(isinstance(node, Definition | Import) for piece in program.pieces for node in piece.tree.body):
        return []
    trials: list[Trial] = []
    with sandbox.open() as session:
        loaded = Loaded(program, session)
        for node in program.given:
            session.execute(source_of(node, program))
        for piece in program.pieces:
            # A session goes on after an exception, and its lines are tried as examples.
            if piece.block.kind is not Kind.SESSION:
                trials += (unless_withheld(trial, session) for trial in _run_piece(piece, loaded))
    return [replace(trial, passed=None) if _may_vary(trial, program) else trial for trial in trials]


def _may_vary(trial: Trial, program: Program) -> bool:
    """The response says so, or only the order is wrong and it comes from a set."""
    if trial.passed is not False or trial.crashed:
        return False
    source, example = program.source, trial.example
    claimed = show(example.value.value) if example.value else example.text or ""
    is_reordered = sorted(re.findall(r"\w+", claimed)) == sorted(re.findall(r"\w+", trial.actual))
    is_unordered = re.search(r"\bset\(", source) and not re.search(r"\bsort(?:ed)?\(", source)
    return bool(_VARIES.search(example.quote) or (is_reordered and is_unordered))


def _statements(piece: Piece) -> Iterator[ast.stmt]:
    """The top level, with the `__main__` guard and a plain `main()` opened up."""
    mains = [node for node in piece.definitions if isinstance(node, ast.FunctionDef) and node.name == "main"]
    scoped = ast.Return | ast.Global | ast.Nonlocal | ast.Yield
    plain = [main for main in mains[-1:] if not any(isinstance(n, scoped | ast.arg) for n in ast.walk(main))]
    for outer in piece.tree.body:
        for node in outer.body if isinstance(outer, ast.If) and is_main_guard(outer) else [outer]:
            is_call = isinstance(node, ast.Expr) and ast.unparse(node) == "main()"
            yield from plain[0].body if plain and is_call else [node]


def _run_piece(piece: Piece, loaded: Loaded) -> Iterator[Trial]:
    printed = ""
    for node in _statements(piece):
        lines = piece.lines
        comment, last = _comment_on(node, lines)
        example = Example(ast.unparse(node), "\n".join(lines[node.lineno - 1 : last]).strip(), "response")
        step, trial = _run_statement(node, example, comment, loaded)
        printed += step.printed
        if step.fault:
            yield from _judge_fault(step.fault, example, comment, loaded)
            if "Error" not in comment:
                return
        elif trial:
            yield trial
    claimed = _claimed_output(piece, loaded.program)
    if claimed and printed.strip() and "..." not in claimed:
        passed = _output_agrees(printed, claimed, piece, loaded.program)
        yield Trial(Example("The script", claimed, "response", text=claimed), passed, printed.strip()[:2000])


def _output_agrees(printed: str, claimed: str, piece: Piece, program: Program) -> bool | None:
    ours, theirs = ([line for line in text.splitlines() if line.strip()] for text in (printed, claimed))
    undecorated = [re.sub(r"^\s*[-*] |`|\s+#.*", "", line) for line in theirs]
    if len(ours) == len(theirs) and any(all(map(same_text, ours, lines)) for lines in (theirs, undecorated)):
        return True
    # Words that the code has never seen describe the output; they do not quote it.
    new_words = set(_WORD.findall(claimed)) - set(_WORD.findall(f"{printed} {piece.source} True False None"))
    is_described = new_words and not whole_literal(claimed) and len(claimed.split()) > len(printed.split())
    return None if is_described or program.is_unrepeatable else False


def _run_statement(node: ast.stmt, example: Example, comment: str, loaded: Loaded) -> tuple[Step, Trial | None]:
    session, program = loaded.session, loaded.program
    if isinstance(node, ast.Assert) and (
        trial := try_equality(loaded, node.test, replace(example, text="that it holds"))
    ):
        return Step(), replace(trial, crashed=True)
    marker = _MARKER.match(comment)
    claimed = comment[marker.end() if marker else 0 :].strip()
    literal = whole_literal(claimed) or _leading_literal(claimed)
    value = node.value if isinstance(node, ast.Expr) else None
    is_print = value is not None and example.code.startswith("print(")
    if value and literal and not is_print:
        step = session.evaluate(example.code)
        example = replace(example, value=literal, loose=True)
        told = marker or step.value is not None
        return step, Trial(example, agrees(step, example, program) if told else None, show(step.value))
    step = session.execute(source_of(node, program), as_main=True)
    if isinstance(node, ast.Assert):
        return step, Trial(example, True) if names_in(node) & program.callables else None
    if isinstance(node, ast.Assign) and literal and names_in(node.value) & program.callables and not step.fault:
        result, example = session.evaluate(ast.unparse(node.targets[0])), replace(example, value=literal)
        return step, Trial(example, agrees(result, example, program), show(result.value))
    if step.printed.strip() and claimed and not isinstance(node, Definition) and (marker or (literal and is_print)):
        passed = _printed_agrees(
            step.printed.strip(), claimed, literal, colon=bool(marker and marker[0].strip()[-1] in ":>")
        )
        passed = None if passed is False and program.is_unrepeatable else passed
        return step, Trial(replace(example, text=claimed), passed, step.printed.strip()[:2000])
    return step, None


def _leading_literal(claimed: str) -> Literal | None:
    """`6 (1 + 2 + 3)` or `True, because it is even`."""
    found = literal_at(claimed, 0)
    explained = found and re.match(r"\.$|\.\.\.|,? +(?:\(|[-–—] [A-Za-z]|because|since|as )", claimed[found.end :])
    return found if explained else None


def _printed_agrees(printed: str, claimed: str, literal: Literal | None, colon: bool) -> bool | None:
    forms = [claimed, claimed.rstrip("."), re.sub(r" +\(.*\)\.?$", "", claimed)] + (
        [show(literal.value)] if literal else []
    )
    # "Sum: 6" is what `# 6` claims of print("Sum:", total).
    endings = [printed, *(printed[gap.end() :] for gap in re.finditer(r"(?:[:=>]|\bis) +", printed[:500]))]
    lines = printed.split("\n")
    endings += [", ".join(lines)]
    if any(same_text(ending, form) for ending in endings for form in forms):
        return True
    if literal and any(
        same_text(last, show(literal.value)) for last in re.findall(r"[A-Za-z] +(\S+?)\.?$", printed[-200:])
    ):
        return True
    speaks_of_one_line = len(lines) > 1 and "\n" not in claimed and claimed.count(",") != len(lines) - 1
    if "..." in claimed or " at 0x" in printed or speaks_of_one_line:
        return None
    if literal:
        return False
    # Words after "Output:" may describe the output and not quote it; they quote it if they differ only in its figures.
    shapes = {re.sub(r"-?\d+(?:\.\d+)?|True|False|\s", "", text) for text in (printed, claimed)}
    is_terse = colon and len(claimed.split()) <= max(2, len(printed.split())) and whole_literal(printed) is None
    return False if len(shapes) == 1 or is_terse else None


def _comment_on(node: ast.stmt, lines: list[str]) -> tuple[str, int]:
    """The comment after a statement, or one that announces an output on the lines below; and its last line."""
    last = node.end_lineno or node.lineno
    trailing = lines[last - 1].encode()[node.end_col_offset :].decode(errors="ignore").strip()
    if trailing.startswith("#") and not re.fullmatch(r"#\s*Output:", trailing):
        return trailing.lstrip("# "), last
    below = [
        line.strip().lstrip("#").strip()
        for line in takewhile(
            lambda line: line.lstrip().startswith("#"), map(lines.__getitem__, range(last, len(lines)))
        )
    ]
    if trailing:
        return "\n".join(["Output:", *below]), last + len(below)
    # A comment that is followed at once by more code more likely speaks of that code.
    ends_paragraph = not "".join(lines[last + len(below) : last + len(below) + 1]).strip()
    if (
        below
        and (marker := _MARKER.match(below[0]))
        and (ends_paragraph or not re.search(r"(?i)should|expect|will", marker[0]))
    ):
        count = len(below) if marker.end() == len(below[0]) else 1
        return "\n".join(below[:count]), last + count
    return "", last


def _judge_fault(fault: Fault, example: Example, comment: str, loaded: Loaded) -> Iterator[Trial]:
    program = loaded.program
    if any(kind in comment for kind in fault.kinds):
        yield Trial(example, True)
        return
    foreseen = SPEAKS_OF_FAILURE.search(comment) or (program.speaks_of_failure and "AssertionError" not in fault.kinds)
    # A library's own exception more often means no display or no server than a fault.
    if not (hasattr(builtins, fault.kinds[0]) or fault.kinds[0] in program.defined):
        return
    if not (
        foreseen or loaded.excuse(fault) or {"NameError", "SystemExit", "ImportError", "SyntaxError"} & set(fault.kinds)
    ):
        yield Trial(replace(example, text=comment or "that it runs"), False, f"an exception, {fault}", crashed=True)


def _claimed_output(piece: Piece, program: Program) -> str | None:
    response, end = program.record.response, piece.block.outer.end
    after = bisect_left(program.blocks, end, key=lambda block: block.outer.start)
    following = program.blocks[after] if after < len(program.blocks) else None
    gap = response[end : following.outer.start if following else None]
    if bare := _BARE_OUTPUT.match(gap):
        return bare[1].strip() or None if not bare[1].strip().startswith(("The ", "This ", "It ", "A ")) else None
    if following is None or following.kind is not Kind.TEXT or following.text.lstrip().startswith("$"):
        return None
    announced = following.language == "output" or _ANNOUNCES_OUTPUT.search(gap[-200:])
    return following.span.of(response) if announced and len(gap) < 300 and not _HEDGE.search(gap) else None
