"""Shell scripts, by `bash -n` in the sandbox, which reads a script and runs nothing."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from localfact.checks.code.blocks import Block
from localfact.checks.code.decision import not_run
from localfact.checks.code.languages.base import Answer, Finding, Language
from localfact.checks.code.languages.parsing import Flaw, Grammar, line_of
from localfact.sandbox import find_tool

_SECONDS = 10
_PLAIN_COMMANDS = re.compile(
    r"(?:(?!(?:if|then|el\w+|fi|for|while|until|do|done|case|esac|in|function|select|coproc)\b)"
    r"[\w ./=:@,+~*-]*+(?:\n|\Z))*+"
)
_COMPLAINT = re.compile(r"^script: line (\d+): (?!warning)(.*(?:syntax error|unexpected|expected).*)", re.MULTILINE)
_IS_SHELL = re.compile(
    r"\$|^\w+ ?=|^(?:if|then|el(?:se|if)|fi|for|while|do|done|case|esac|function|echo|printf|find)\b|^\S+\)"
)
_OTHER_SHELL = re.compile(r"(?i)\b(?:zsh|fish|t?csh|ksh|powershell|pwsh)\b")
_NOT_A_SCRIPT = re.compile(
    r"\A#!(?!.*\b(?:ba|da)?sh\b)|^(?:\S*[$%>]|>>>|PS .*>|\S+@\S+#|\w+=#) |^@\w+ |^(?i:usage):|^[+`|]--", re.MULTILINE
)


def _judge(blocks: Sequence[Block], answer: Answer) -> Iterable[Finding]:
    if (bash := find_tool("bash")) is None:
        return [
            (block.span, not_run("The shell code was not parsed, since bash is not installed.")) for block in blocks
        ]

    @cache
    def parse(text: str) -> Flaw | None:
        if _PLAIN_COMMANDS.fullmatch(text):  # most are, and need no process
            return None
        said = answer.sandbox.run_tool(bash, ["-O", "extglob", "-n", "script"], {"script": f"{text}\n"}, _SECONDS)
        complaint = _COMPLAINT.search(said)
        return Flaw(re.sub(r"^syntax error(?::| near) ", "", complaint[2]), int(complaint[1])) if complaint else None

    return Grammar("shell code", parse, _completions, _is_other).judge(blocks, answer)


def _completions(text: str) -> Iterator[str]:
    if text.startswith(("elif", "else")):
        yield from (f"if :; then :\n{text}", f"if :; then :\n{text}\nfi")
    if re.match(r"[^\s(]+\)", text):
        yield f"case x in\n{text}\nesac"
    if "#" in text:  # a body that is left to the reader
        yield re.sub(r"(?m)^[ \t]*#.*", ":", text)


def _is_other(text: str, flaw: Flaw, answer: Answer) -> bool:
    """A shell's fence also holds sessions, their output, and other programs' input."""
    line = line_of(text, flaw)
    is_opening = "\n" not in text and re.search(r"(?:\b(?:then|do|in)|[{|\\\]])$", text)
    stumbles_on_words = re.search(r"token `(?:[()]|newline)'|matching `[`']'", flaw.message) and not _IS_SHELL.search(
        line
    )
    is_for_another = _OTHER_SHELL.search(f"{answer.record.prompt} {answer.record.response}") and not text.startswith(
        "#!/bin/bash"
    )
    return bool(is_opening or stumbles_on_words or is_for_another or _NOT_A_SCRIPT.search(text))


SHELL = Language(
    "shell", ("bash", "sh", "shell"), _judge, is_incidental=True, untagged=re.compile(r"\A#!.*\b(?:ba)?sh\b")
)
