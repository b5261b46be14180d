"""JavaScript: its syntax, and the outputs that it claims, which Node.js runs."""

import re
import textwrap
from collections.abc import Iterator, Sequence

from localfact.checks.code.blocks import Block
from localfact.checks.code.languages.base import Answer, Finding, Language
from localfact.checks.code.languages.javascript import syntax
from localfact.checks.code.languages.javascript.node import compile_errors
from localfact.checks.code.languages.javascript.outputs import judge_outputs
from localfact.checks.code.languages.parsing import Flaw, Grammar
from localfact.sandbox import find_tool

# What the grammars let through. A name that is declared twice is left out: answers show alternatives that way.
_BEYOND_GRAMMAR = ("await is only valid", "Missing initializer in const", "Invalid left-hand side")


def _judge(blocks: Sequence[Block], answer: Answer) -> Iterator[Finding]:
    node, texts = find_tool("node"), [textwrap.dedent(block.text) for block in blocks]
    by_node = dict(zip(texts, compile_errors(texts, node, answer.sandbox), strict=True)) if node else {}

    def parse(text: str) -> Flaw | None:
        """Node.js knows the language best, but not JSX."""
        if text not in by_node:
            return syntax.parse(text)
        flaw = by_node[text]
        return flaw if flaw and (flaw.message.startswith(_BEYOND_GRAMMAR) or syntax.parse(text)) else None

    def completions(text: str) -> Iterator[str]:
        flaw = by_node.get(text)
        return iter(()) if flaw and flaw.message.startswith(_BEYOND_GRAMMAR) else syntax.completions(text)

    yield from Grammar("JavaScript", parse, completions, syntax.is_other).judge(blocks, answer)
    yield from judge_outputs(
        [block for block, text in zip(blocks, texts, strict=True) if not by_node.get(text)], answer, node
    )


JAVASCRIPT = Language(
    "JavaScript",
    ("javascript", "js", "jsx", "mjs", "cjs", "node", "nodejs"),
    _judge,
    untagged=re.compile(r"^[ \t]*console\.log\(", re.MULTILINE),
)
