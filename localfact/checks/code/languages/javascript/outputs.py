"""Holds JavaScript to the outputs that it claims."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from localfact.checks.code.blocks import SPEAKS_OF_FAILURE, Block
from localfact.checks.code.decision import not_run, output_refuted, output_supported
from localfact.checks.code.languages.base import Answer, Finding
from localfact.checks.code.languages.javascript.listing import VALUE, Listing, Statement
from localfact.checks.code.languages.javascript.node import Run, Thrown, run_blocks
from localfact.checks.code.outputs.comments import ClaimedOutput, check_comment
from localfact.checks.code.outputs.comparison import ScriptInfo
from localfact.checks.code.outputs.displays import Display, display_after
from localfact.sandbox import Tool
from localfact.types import Span

_VARIES = re.compile(
    r"Math\.random|Date\.now|\bDate\b(?!\([^)]|\.UTC)|toLocale|localeCompare|\bIntl\.|\bperformance\.|\bcrypto\b|\b(?:window|document|navigator|globalThis)\b"
    r"|\bfetch\(|\brequire\((?!.(?:node:)?(?:events|assert|util)\b)|\bprocess\.(?!nextTick|stdout)|__dirname|__filename"
    r"|console\.(?!log|info|warn|error|debug)"
)
# Each console has its own way to show these.
_NOT_DATA = re.compile(
    r"\[(?:\w*Function|class|Object|Array|Getter|Circular|Generator)|Promise\b.*\{|empty"
    r"|more items|index: |\n +at |Weak|Iterator|Arguments|Symbol\(|GMT|\dT\d"
)
_CHANGES_ITS_OBJECT = re.compile(
    r"\.(?:push|pop|shift|unshift|splice|add|set|delete|remove\w*|insert\w*|(?:en|de)queue)\("
)
# Node.js 18, the oldest that is tried, lacks these.
_IS_RECENT = re.compile(
    r"\b(?:toSorted|toReversed|toSpliced|with|groupBy|fromAsync|withResolvers|try|union|intersection"
    r"|\w*[dD]ifference|is\w+(?:Of|From)|\w+WellFormed|escape|isError|sumPrecise|getOrInsert\w*|f16round"
    r"|\w+(?:Base64|Hex)|take|drop|toArray|\)\.(?:map|filter)) is not a function"
)
_LOGS_LITERAL = re.compile(r"""log\((?:\d+|'[^']*'|"[^"]*")\)""")
_ZONES = ("America/Los_Angeles", "Pacific/Auckland")
_TOKEN = re.compile(r"""("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')|([\w$]+)(?=:)|[\[\]{},]""")


@dataclass(frozen=True)
class _Trial:
    span: Span
    code: str
    claimed: str
    passed: bool | None
    actual: str


def judge_outputs(blocks: Sequence[Block], answer: Answer, node: Tool | None) -> Iterator[Finding]:
    listings = list(map(Listing, blocks))
    displays = [display_after(block.outer.end, answer.blocks, answer.record.response) for block in blocks]
    claims = [span for pair in zip(listings, displays, strict=True) for span in _plain_claims(*pair, answer)]
    if node is None:
        yield from (
            (span, not_run("The claimed output was not checked, since Node.js is not installed.")) for span in claims
        )
        return
    statements = (one for listing in listings for one in listing.statements)
    if not claims and not any(one.comment.error or (one.comment and "(" in one.source) for one in statements):
        return
    scripts = [(listing.instrumented(number), listing.names) for number, listing in enumerate(listings, 1)]

    def attempt(is_strict: bool, zone: str) -> dict[Span, _Trial]:
        runs = run_blocks(scripts, is_strict, zone, node, answer.sandbox)
        return {trial.span: trial for trial in _OutputCheck(listings, answer, node).of_all(runs, displays)}

    trials = attempt(False, "UTC")
    zones = _ZONES if any("Date" in listing.source for listing in listings) else ()
    for is_strict, zone in ((True, "UTC"), *((False, zone) for zone in zones)):  # as a module, or elsewhere on Earth
        if any(trial.passed is False for trial in trials.values()):
            for span, other in attempt(is_strict, zone).items():
                if other.passed:
                    trials[span] = other
                elif not is_strict and span in trials and other.actual != trials[span].actual:
                    trials[span] = replace(trials[span], passed=trials[span].passed or None)
    for span, trial in trials.items():
        if trial.passed is not None:
            quote = span.of(answer.record.response)
            yield (
                span,
                output_supported("javascript")
                if trial.passed
                else output_refuted("javascript", trial.code, trial.claimed, trial.actual, quote),
            )


def _plain_claims(listing: Listing, display: Display | None, answer: Answer) -> Iterator[Span]:
    """Those that can be told from a remark without a run."""
    for one in listing.statements:
        if one.value or one.comment.is_announced or ("console." in one.source and VALUE.match(one.comment.value)):
            yield _span(one, len(one.comment.below) * (not one.comment.beside), listing.block, answer)
    if display:
        yield display.span


def _span(statement: Statement, lines_below: int, block: Block, answer: Answer) -> Span:
    lines = block.span.of(answer.record.response).split("\n", statement.lines[-1] + lines_below)
    start = block.span.start + sum(len(line) + 1 for line in lines[: statement.lines[0] - 1])
    text = "\n".join(lines[statement.lines[0] - 1 : statement.lines[-1] + lines_below])
    return Span(start + len(text) - len(text.lstrip()), start + len(text.rstrip()))


def _respell(text: str) -> str:
    """Consoles differ in quoting keys and strings, in naming classes and sizes, and in parting arguments."""
    text = re.sub(
        r"(?<![\w$])(?:[A-Z][\w$]*(?: ?\(\d+\))?|\(\d+\)) ?(?=\{)|(?:\bArray(?:\(\d+\))?|\(\d+\)) ?(?=\[)", "", text
    )
    text = re.sub(r",(?=\s*[\]}])|(?<=\d)n\b", "", text)
    depth = 0

    def even(token: re.Match[str]) -> str:
        nonlocal depth
        depth += (token[0] in "[{") - (token[0] in "]}")
        if token[2]:
            return f"'{token[2]}'" if depth > 0 else token[2]
        return token[0] if depth > 0 or token[0] in "]}" else token[1][1:-1] if token[1] else " "

    return _TOKEN.sub(even, text)


class _OutputCheck:
    def __init__(self, listings: Sequence[Listing], answer: Answer, node: Tool) -> None:
        self._listings, self._answer, self._node = listings, answer, node
        self._source = "\n".join(listing.source for listing in listings)

    def of_all(self, runs: Sequence[Run], displays: Sequence[Display | None]) -> Iterator[_Trial]:
        script = ScriptInfo(self._source, is_unordered="setImmediate" in self._source, respell=_respell)
        is_sound, unclaimed = True, ""
        for listing, run, display in zip(self._listings, runs, displays, strict=False):
            code = re.sub(r"//.*", "", listing.source)
            is_for_a_page = re.search(r"(?m)^var ", code) and re.search(
                r"\bthis\b", code
            )  # where a `var` is a property
            is_sound = is_sound and not (_VARIES.search(code) or is_for_a_page or run.is_endless)
            trials = list(self._comments(listing, run, script))
            printed = "".join(one.text for one in run.printed)
            unclaimed = (unclaimed + printed)[-20_000:]
            if display:
                results = [
                    display.agrees(text, script, run.fault.name if run.fault else None) for text in (printed, unclaimed)
                ]
                trials.append(_Trial(display.span, "The script", display.text, True in results or results[0], printed))
                unclaimed = ""
            for trial in trials:
                is_doubtful = not is_sound or _NOT_DATA.search(f"{trial.actual} {trial.claimed}")
                yield replace(trial, passed=trial.passed or None) if is_doubtful else trial
            if run.fault and is_sound:
                yield from self._crash(run.fault, listing, display)
            is_sound = is_sound and not run.fault

    def _comments(self, listing: Listing, run: Run, script: ScriptInfo) -> Iterator[_Trial]:
        places: dict[int, list[int]] = defaultdict(list)
        for place, one in enumerate(run.printed):
            for line in one.lines:
                places[line].append(place)
        unclaimed: set[int] = set()
        for statement in listing.statements:
            comment, last = statement.comment, statement.lines[-1]
            own = sorted({place for line in statement.lines for place in places[line]})
            unclaimed.update(own)
            thrown = run.caught.get(last) or (run.fault if run.fault and run.fault.line in statement.lines else None)
            if thrown or (comment.error and statement.is_top_level and not own):
                output = _check_error(statement, thrown, run)
            elif own or not statement.value:
                output = check_comment(comment, statement.source, [run.printed[place].text for place in own], script)
                if (
                    comment.below
                    and statement.is_top_level
                    and not (output and output.passed)
                    and len(unclaimed) > len(own)
                ):
                    # A comment below several statements may sum them up, in the order of time.
                    wider = check_comment(
                        replace(comment, beside=""),
                        "",
                        ["".join(run.printed[place].text for place in sorted(unclaimed))],
                        script,
                    )
                    output = (
                        wider
                        if wider and (wider.passed or (comment.is_announced and wider.claimed.count("\n") >= len(own)))
                        else output
                    )
                # Where the order is the point, `// 2` may be this line's place in the output.
                is_place = (
                    output and own and output.claimed == str(own[0] + 1) and _LOGS_LITERAL.search(statement.source)
                )
                is_complete = own and (not run.fault or statement.source.startswith("console."))
                if output and not output.passed and (is_place or not is_complete):
                    output = None
            else:
                output = _check_value(statement, run.values.get(last, []), script)
            if output:
                unclaimed = set() if output.lines_below else unclaimed - set(own)
                span = _span(statement, output.lines_below, listing.block, self._answer)
                yield _Trial(span, statement.source.rstrip(";"), output.claimed, output.passed, output.printed)

    def _crash(self, fault: Thrown, listing: Listing, display: Display | None) -> Iterator[_Trial]:
        """A name that is not defined may be the page's or the reader's, but no console gets past another error."""
        answer = self._answer
        if fault.name not in ("TypeError", "RangeError") and "before initialization" not in fault.message:
            return
        if _IS_RECENT.search(fault.message) or answer.disowns(listing.block):
            return
        comments = " ".join(re.findall(r"//.*", listing.source))
        if SPEAKS_OF_FAILURE.search(f"{answer.prose} {comments} {display.text if display else ''}"):
            return
        promised = any(_plain_claims(listing, display, answer)) or any(
            one.comment and "console." in one.source for one in listing.statements
        )
        culprit = next((one for one in listing.statements if fault.line in one.lines), None)
        if promised and culprit:
            actual = f"an exception, {fault} (Node.js {self._node.version})"
            yield _Trial(
                _span(culprit, 0, listing.block, answer),
                culprit.source.rstrip(";"),
                culprit.comment.value or "that it runs",
                False,
                actual,
            )


def _check_error(statement: Statement, thrown: Thrown | None, run: Run) -> ClaimedOutput | None:
    claimed = statement.comment.error
    if not claimed or (run.fault and not thrown):
        return None
    if thrown and thrown.name == "ReferenceError" != claimed:
        return None
    return ClaimedOutput(
        bool(thrown and thrown.name == claimed), claimed, f"an exception, {thrown}" if thrown else "no exception", 0
    )


def _check_value(statement: Statement, values: Sequence[str], script: ScriptInfo) -> ClaimedOutput | None:
    """The comment on `list.pop()` may as well show what is left of the list."""
    shown = [value[1:-1] if value[:1] in "'\"" and len(value) > 2 else value for value in values]
    output = check_comment(statement.comment, statement.source, [f"{value}\n" for value in shown], script)
    if output is None or output.passed:
        return output
    is_of_its_kind = (output.claimed[0] in "[{") == (output.printed[0] in "[{") and output.printed != "undefined"
    return output if is_of_its_kind and not _CHANGES_ITS_OBJECT.search(statement.source) else None
