"""Outputs that are claimed in a comment, beside a statement or below it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from localfact.checks.code.outputs.comparison import Marking, ScriptInfo, compare

_MARKER = re.compile(
    r"(?:(?:this |it )?(?:should |will |would )?"
    r"(?:expected(?: output| result)?|(?:console )?outputs?|prints?|logs|displays|shows|returns?"
    r"|result(?= ?[:=])|gives)\b"
    r"(?: is| should be| will be| would be| \([\w ]+\)(?=:))? *[:=]?|should be|[-=]+>|[→➞⇒]|вывод:?|输出[:：]?)\s*",
    re.IGNORECASE,
)
_RAISES = re.compile(r"(?i:\W*(?:(?:this |it )?(?:will )?(?:raises?|throws?):? (?:an? )?|uncaught )?)([A-Z]\w*Error)\b")
_SUPPOSES = re.compile(r"(?i)\b(?:if|would|unless|when|without|otherwise|not raised|avoid\w*|in strict|in Python)\b")


@dataclass(frozen=True)
class ClaimedOutput:
    """What a comment claims, and whether the run bore it out."""

    passed: bool | None
    claimed: str
    printed: str
    lines_below: int  # that the claim takes up


@dataclass(frozen=True)
class Comment:
    beside: str
    below: tuple[str, ...]
    gap: int  # blank lines before those below
    ends_paragraph: bool  # else the lines below may speak of the code after them

    def __bool__(self) -> bool:
        return bool(self.beside or self.below)

    @property
    def text(self) -> str:
        """What is surely said of this statement."""
        is_its_own = self.below and (
            self.ends_paragraph or _is_announced(self.below[0]) or _RAISES.match(self.below[0])
        )
        return "\n".join([self.beside, *(self.below if is_its_own else ())]).strip()

    @property
    def is_announced(self) -> bool:
        return bool(_MARKER.match(self.text))

    @property
    def value(self) -> str:
        """Its first line that says more than "Output:"."""
        return _unmarked(self.text).strip().partition("\n")[0]

    @property
    def error(self) -> str | None:
        """The exception that the statement is said to raise."""
        raises = _RAISES.match(self.value)
        return raises[1] if raises and not _SUPPOSES.search(self.value.partition(":")[0]) else None


def comment_on(lines: Sequence[str], last: int, beside: str, mark: str) -> Comment:
    """On the statement whose last line is number `last`, and is followed there by `beside`."""

    def words(at: int) -> str | None:
        line = lines[at].strip() if at < len(lines) else ""
        return line.lstrip(mark[0]).strip() if line.startswith(mark) else None

    beside = beside.strip().lstrip(";").strip()
    if beside and not beside.startswith(mark):
        return Comment("", (), 0, False)
    is_apart = not "".join(lines[last : last + 1]).strip() and _is_announced(words(last + 1) or "")
    below: list[str] = []
    while (line := words(last + is_apart + len(below))) is not None:
        below.append(line)
    after = last + is_apart + len(below)
    ends_paragraph = not "".join(lines[after : after + 1]).strip(" \t});")
    if is_apart and not ends_paragraph:
        below = []
    return Comment(beside.lstrip(mark[0]).strip(), tuple(below), int(is_apart), ends_paragraph)


def check_comment(
    comment: Comment, statement: str, runs: Sequence[str], script: ScriptInfo, before: str = "", after: str = ""
) -> ClaimedOutput | None:
    """`runs` is what the statement printed each time, `before` what no claim has covered, `after` what follows."""
    printed = "".join(runs).strip()
    for claimed, marking, count in _readings(comment, len([line for line in printed.split("\n") if line.strip()])):
        # A comment below several statements may sum them up.
        wider = [f"{before}{printed}".strip()] if before and count else []
        shown = wider[0] if wider and claimed.count("\n") > printed.count("\n") else printed
        results = [
            compare(text, claimed, marking, script, statement) for text in dict.fromkeys([shown, printed, *wider])
        ]
        if len(runs) > 1 and not any(results) and any(compare(run, claimed, marking, script) for run in runs[:50]):
            results = [all(run == runs[0] for run in runs) or None]
        passed = True if True in results else results[0]
        if passed is False and count and not comment.ends_paragraph and compare(after, claimed, marking, script):
            return None
        if passed is not None:
            return ClaimedOutput(passed, claimed, shown, count and count + comment.gap)
    return None


def _is_announced(line: str) -> bool:
    marker = _MARKER.match(line)
    return bool(marker and marker[0].rstrip().endswith((":", "：", ">", "→", "➞", "⇒")))


def _unmarked(text: str) -> str:
    return text[marker.end() :] if (marker := _MARKER.match(text)) else text


def _readings(comment: Comment, printed_lines: int) -> Iterator[tuple[str, Marking, int]]:
    """Each way to read a claim in it, with the number of lines below that it takes."""
    for lines, first_is_below in (([comment.beside, *comment.below], 0), (list(comment.below), 1)):
        if not lines or not lines[0]:
            continue
        if first_is_below and _MARKER.match(lines[0]) and not (comment.ends_paragraph or _is_announced(lines[0])):
            continue  # "Print the total", of the next statement
        marking = Marking.ANNOUNCED if _is_announced(lines[0]) else Marking.BARE
        head = _unmarked(lines[0])
        if head and (first_is_below or printed_lines > 1) and not comment.gap:
            opened = sum(map(head.count, "[{(")) > sum(map(head.count, "]})"))
            lines = lines if opened else lines[: max(printed_lines, 1)]
        elif head:
            lines = lines if comment.gap else lines[:1]
        elif "" in lines[printed_lines + 1 :]:  # an empty line of comment ends it
            lines = lines[: lines.index("", printed_lines + 1)]
        if not head and len(lines) > printed_lines + 1 and not re.search(r"^[\W\d]|[:=]", lines[-1] or " "):
            # What follows the output may explain it.
            shorter = lines[1 : printed_lines + 1]
            if len(lines[-1].split()) > max((len(line.split()) for line in shorter), default=0) + 1:
                lines = lines[: printed_lines + 1]
        yield "\n".join([head, *lines[1:]]).strip(), marking, len(lines) - 1 + first_is_below
