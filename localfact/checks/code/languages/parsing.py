"""Tells a syntax error from a fragment or a placeholder, whatever the parser."""

import re
import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from localfact.checks.code.blocks import Block
from localfact.checks.code.decision import Decision, failed, fault_at, not_run
from localfact.checks.code.languages.base import Answer, Finding
from localfact.types import Method

_STRING = re.compile(r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'""")
# Not the dots of "Loading...", of a spread or of a path.
_OMISSION = re.compile(
    r"(?<![\w./])(?:\.\.\.|…)(?![\w\[({$./])|\b\w+\.\.\.[\])]|^[ \t]*[-+] {2,}\S.*\n[+] ", re.MULTILINE
)
_STAND_IN = re.compile(r"<[A-Za-z][\w .,/|:@'-]{0,60}(?<! )>|\$?\{\{.{0,200}?\}\}|\{%.{0,200}?%\}|<%.{0,200}?%>")


@dataclass(frozen=True)
class Flaw:
    message: str
    line: int | None = None


def has_omission(text: str) -> bool:
    return bool(_OMISSION.search(_STRING.sub('""', text)))


def filled_in(text: str) -> str:
    """With a value for each `<placeholder>` or template field, and without the lines that hold nothing else."""
    has_tags = "</" in text
    text = _STAND_IN.sub(lambda found: found[0] if has_tags and found[0][1:-1].isalnum() else "\0", text)
    return re.sub(r"(?m)^[ \t]*\0+[ \t]*$", "", text).replace("\0", "0")


@dataclass(frozen=True)
class Grammar:
    name: str
    parse: Callable[[str], Flaw | None]
    completions: Callable[[str], Iterable[str]] = lambda text: ()  # the wholes of which a text may be a part
    is_other: Callable[[str, Flaw, Answer], bool] = lambda text, flaw, answer: False  # output, or another dialect

    def judge(self, blocks: Sequence[Block], answer: Answer) -> Iterator[Finding]:
        return ((block.span, self.decide(block, answer)) for block in blocks)

    def decide(self, block: Block, answer: Answer) -> Decision:
        text = textwrap.dedent(block.text)
        if (flaw := self.parse(text)) is None:
            return not_run(f"The {self.name} has valid syntax, which does not show that it is right.", Method.STATIC)
        if re.search("too deeply|nesting depth|call stack", flaw.message):  # the parser's limit, not the language's
            return failed(RecursionError())
        if answer.disowns(block):
            return not_run(f"The {self.name} is only quoted, or is shown as a mistake.", Method.STATIC)
        readings = (one for base in (text, filled_in(text)) for one in (base, *self.completions(base)) if one != text)
        is_cut_off = block.outer.end == len(answer.record.response) and not answer.record.response.rstrip().endswith(
            ("`", "~", ">")
        )
        if (
            is_cut_off
            or has_omission(text)
            or self.is_other(text, flaw, answer)
            or not all(map(self.parse, dict.fromkeys(readings)))
        ):
            return not_run(f"The block is a fragment or a template, or not plain {self.name}.", Method.STATIC)
        reason = f"The {self.name} has a syntax error: {flaw.message.rstrip('.')}."
        return fault_at(reason, block, flaw.line, {"error": flaw.message})


def line_of(text: str, flaw: Flaw) -> str:
    return "".join(text.split("\n")[flaw.line - 1 : flaw.line]).strip() if flaw.line else ""
