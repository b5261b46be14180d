"""A block's statements with their comments, and a copy of it that notes what each one gives."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from tree_sitter import Node

from localfact.checks.code.blocks import SPEAKS_OF_FAILURE, Block
from localfact.checks.code.languages.javascript.node import as_script
from localfact.checks.code.languages.javascript.syntax import tree_of
from localfact.checks.code.outputs.comments import Comment, comment_on

_DECLARATIONS = ("lexical_declaration", "variable_declaration")
_DEFINITIONS = ("function_declaration", "generator_function_declaration", "class_declaration")
_COMPUTED = ("call", "binary", "unary", "member", "subscript", "ternary", "await", "parenthesized", "template")
VALUE = re.compile(r"""[\[{"']|(?:-?[\d.]+n?|true|false|null|undefined|NaN|-?Infinity)(?=$| +[(-]|, [a-z])""")


@dataclass(frozen=True)
class Statement:
    node: Node
    comment: Comment
    is_top_level: bool

    @property
    def source(self) -> str:
        return _text(self.node)

    @property
    def lines(self) -> range:
        return range(self.node.start_point.row + 1, self.node.end_point.row + 2)

    @property
    def value(self) -> Node | None:
        """The expression whose value the comment may give."""
        node: Node | None = self.node.named_children[0] if self.node.named_children else None
        if not node or not VALUE.match(self.comment.value) or "console." in self.source:
            return None
        if self.node.type in _DECLARATIONS and self.node.named_child_count == 1:
            is_one_name = node.named_children[0].type == "identifier"
            node = node.child_by_field_name("value")
            return node if node and is_one_name and node.type.startswith(_COMPUTED) else None
        is_plain = self.node.type == "expression_statement" and node.type.startswith((*_COMPUTED, "identifier"))
        return node if is_plain else None


class Listing:
    def __init__(self, block: Block) -> None:
        self.block = block
        self.source = as_script(textwrap.dedent(block.text))
        self._root = tree_of(self.source)

    @cached_property
    def _nodes(self) -> list[Node]:
        nodes, pending = [], [self._root]
        while pending:
            nodes.append(node := pending.pop())
            pending += reversed(node.named_children)
        return nodes

    @cached_property
    def statements(self) -> list[Statement]:
        """Those of the top level, and the inner ones that have a comment."""
        lines = self._lines_with_plain_comments()
        top = {node.id for node in self._root.named_children if node.type != "comment"}
        found = []
        for node in self._nodes:
            if (node.id in top and node.type not in _DEFINITIONS) or node.type in (
                "expression_statement",
                *_DECLARATIONS,
            ):
                last = node.children[-1]
                end = last.prev_sibling if last.type == "comment" and last.prev_sibling else node
                row, column = end.end_point
                beside = lines[row].encode(errors="replace")[column : column + 2000].decode(errors="ignore")
                comment = comment_on(lines, row + 1, beside, "//")
                if comment or node.id in top:
                    found.append(Statement(node, comment, node.id in top))
        return found

    def _lines_with_plain_comments(self) -> list[str]:
        def plain(found: re.Match[str]) -> str:
            return "\n".join(f"// {words}" if (words := line.strip(" *")) else "" for line in found[1].split("\n"))

        return re.sub(r"(?m)(?:^|(?<=\s))/\*(?!\*)((?:[^*/]|\*(?!/)|/(?!\*))*+)\*/[ \t]*$", plain, self.source).split(
            "\n"
        )

    @property
    def names(self) -> list[str]:
        """What it declares at the top level."""
        declarations = [
            inner
            for node in self._root.named_children
            for inner in (node.named_children if node.type in _DECLARATIONS else [node] * (node.type in _DEFINITIONS))
        ]
        names = (node.child_by_field_name("name") for node in declarations)
        return sorted({_text(name) for name in names if name and name.type == "identifier"})

    def instrumented(self, number: int) -> str:
        """Line for line. `number` is the block's place in the run, from 1."""
        data, position, parts = self.source.encode(errors="replace"), 0, []
        for start, _, end, text in sorted(self._edits(number)):
            parts += [data[position:start], text.encode()]
            position = end
        return b"".join([*parts, data[position:]]).decode(errors="replace")

    def _edits(self, number: int) -> Iterator[tuple[int, int, int, str]]:
        """Start, rank among those that start there, end, and the new text."""
        for node in self._nodes:
            if node.type == "member_expression" and (owner := node.children[0]).text == b"console":
                yield owner.start_byte, 4, owner.end_byte, f"__ear.console({number}, {node.start_point.row + 1})"
        for statement in self.statements:
            node, line = statement.node, statement.lines[-1]
            if value := statement.value:
                yield value.start_byte, 3, value.start_byte, f"__ear.value({line}, "
                yield value.end_byte, 0, value.end_byte, ")"
            # The script goes on after an error that it shows on purpose.
            if (
                statement.is_top_level
                and node.type == "expression_statement"
                and SPEAKS_OF_FAILURE.search(statement.comment.text)
            ):
                end = node.named_children[0].end_byte
                yield node.start_byte, 2, node.start_byte, "try { "
                yield end, 1, end, f" }} catch (error) {{ __ear.caught({line}, error); }}"


def _text(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")
