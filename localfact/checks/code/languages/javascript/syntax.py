"""JavaScript and TypeScript as tree-sitter reads them. Each is often fenced as the other, so any grammar will do."""

import re
from collections.abc import Iterator

import tree_sitter_javascript
import tree_sitter_typescript
from tree_sitter import Language, Node, Parser

from localfact.checks.code.languages.base import Answer
from localfact.checks.code.languages.parsing import Flaw, line_of

_GRAMMARS = [
    Language(load())
    for load in (
        tree_sitter_javascript.language,
        tree_sitter_typescript.language_typescript,
        tree_sitter_typescript.language_tsx,
    )
]
_WHOLES = (
    "class A {{\n{}\n}}",
    "x = {{\n{}\n}}",
    "interface A {{\n{}\n}}",
    "x = [\n{}\n]",
    "switch (x) {{\n{}\n}}",
)
_IS_CODE = re.compile(
    r"\b(?:function|const|let|var|class|import|export|return|interface|type|enum|if|for)\b|=>|\w\.\w+\("
)
# A session, a page, a command, a manual's optional arguments, or a result after an arrow.
_IS_NOT_CODE = re.compile(
    r"^(?:[>$] |=>|<(?:script|template|!|html)|np[mx] |yarn |Uncaught |\w*Error: )|\w ?\[, \w|^[^/\n]*[→⇒]",
    re.MULTILINE,
)
# What the grammars lack of today's TypeScript.
_IS_TOO_NEW = re.compile(
    r"[<,] *(?:in|out) \w|\bexport type \*|\busing \w|\baccessor \w|\bimport (?:defer|source) "
    r"|\bimport\(.*\)[.\[]|\bglobal \{"
)


def tree_of(text: str, grammar: Language = _GRAMMARS[0]) -> Node:
    return Parser(grammar).parse(text.encode(errors="replace")).root_node


def parse(text: str) -> Flaw | None:
    """The flaw where the grammar that reads furthest stops."""
    flaws = []
    for grammar in _GRAMMARS:
        node = tree_of(text, grammar)
        if not node.has_error:
            return None
        while inner := next((child for child in node.children if child.has_error), None):
            node = inner
        words = (node.text or b"").decode(errors="replace").partition("\n")[0][:40]
        message = f"`{node.type}` is missing" if node.is_missing else f"it cannot be read from `{words}` on"
        flaws.append(Flaw(message, node.start_point.row + 1))
    return max(flaws, key=lambda flaw: flaw.line or 0)


def completions(text: str) -> Iterator[str]:
    yield from (whole.format(text) for whole in _WHOLES)
    if text.startswith(("<", "{")):  # between tags, any text will do
        yield f"x = <>\n{text}\n</>"
    if re.match(r"\.\w|(?:\} *)?(?:else|catch|finally)\b", text):
        yield from (f"{start}{text}" for start in ("x", "if (x) {", "if (x) {}", "try {", "try {}"))
    yield re.sub(r"(?<=[=:(,]) */\*.*?\*/(?= *[;,)\n])", " 0", text)  # a comment in place of a value


def is_other(text: str, flaw: Flaw, answer: Answer) -> bool:
    is_opening = "\n" not in text and text.endswith(("{", "(", "=>"))
    return bool(
        is_opening or not _IS_CODE.search(text) or _IS_NOT_CODE.search(text) or _IS_TOO_NEW.search(line_of(text, flaw))
    )
