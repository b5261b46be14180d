"""A response's Python program: its pieces, and what they define and depend on."""

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from localfact.checks.code.blocks import (
    SPEAKS_OF_FAILURE,
    Block,
    Kind,
    is_shown_as_wrong,
    is_warning,
)
from localfact.checks.code.python.parse.syntax import (
    Definition,
    Function,
    Import,
    bound_by,
    dotted_name,
)
from localfact.types import Record

_CLOCKS = frozenset("time perf_counter monotonic process_time timeit default_timer".split())
_OF_THE_MOMENT = frozenset(
    "now utcnow today ctime localtime getcwd cwd home expanduser abspath resolve getuser getpid get_ident getsizeof "
    "getrefcount id hash getenv listdir exists isfile urlopen".split()
)
_SEEDS = re.compile(r"\b(?:seed|default_rng|RandomState|Random)\((?:seed=)?\d+\)")
_WRITES = re.compile(r"""open\([^\n]*["'][wx]b?\+?["']""")
_OF_THE_MACHINE = re.compile(r"\b(?:sys\.(?:version|platform|executable)|os\.(?:name|sep|cpu_count)|__version__)")


@dataclass(frozen=True)
class Piece:
    """A block as Python. `source` begins with the prompt's signature when the block only completes it."""

    block: Block
    source: str
    tree: ast.Module
    borrowed_lines: int = 0

    @cached_property
    def lines(self) -> list[str]:
        return self.source.split("\n")

    def source_of(self, node: ast.stmt | ast.expr) -> str:
        """As `ast.get_source_segment`, which splits the whole source anew at each call."""
        lines = [line.encode(errors="replace") for line in self.lines[node.lineno - 1 : node.end_lineno]] or [b""]
        lines[-1] = lines[-1][: node.end_col_offset]
        return b"\n".join(lines)[node.col_offset :].decode(errors="replace")

    @cached_property
    def definitions(self) -> list[Definition]:
        return [node for node in self.tree.body if isinstance(node, Definition)]


@dataclass(frozen=True)
class Entry:
    name: str
    node: Function | None = None  # None for a class, or for what is assigned or imported
    owner: str | None = None  # the class of which it is a method

    @property
    def parameters(self) -> list[str]:
        names = [slot.arg for slot in (*self.node.args.posonlyargs, *self.node.args.args)] if self.node else []
        return names[1:] if self.owner and names[:1] in (["self"], ["cls"]) else names

    def accepts(self, count: int) -> bool:
        if self.node is None:
            return False
        least = len(self.parameters) - len(self.node.args.defaults)
        return least <= count and (count <= len(self.parameters) or self.node.args.vararg is not None)


@dataclass(frozen=True)
class Program:
    record: Record
    blocks: Sequence[Block]
    given: Sequence[ast.stmt] = ()  # the prompt's imports, constants and helpers
    asked: Sequence[str] = ()  # the functions that the prompt leaves empty
    pieces: Sequence[Piece] = ()
    broken: Sequence[tuple[Block, SyntaxError]] = ()
    skipped: Sequence[Block] = ()  # fragments that are no part of the program
    entry: Entry | None = None
    defined: frozenset[str] = field(default_factory=frozenset)  # every global name, variables and imports too

    @cached_property
    def source(self) -> str:
        return "\n".join(piece.source for piece in self.pieces)

    @cached_property
    def nodes(self) -> list[ast.AST]:
        """All of the code, what is given included."""
        statements = [*self.given, *(node for piece in self.pieces for node in piece.tree.body)]
        return [inner for node in statements for inner in ast.walk(node)]

    @cached_property
    def postpones_annotations(self) -> bool:
        return any(isinstance(node, ast.ImportFrom) and node.module == "__future__" for node in self.nodes)

    @cached_property
    def prose(self) -> str:
        """The response without its programs."""
        response, position, parts = self.record.response, 0, []
        code = {piece.block for piece in self.pieces if piece.block.kind is Kind.PYTHON} | set(self.skipped)
        for block in sorted(code | {b for b in self.blocks if b.kind is Kind.FOREIGN}, key=lambda block: block.span):
            parts.append(response[position : block.outer.start])
            position = max(position, block.outer.end)
        return "\n\n".join([*parts, response[position:]])

    @cached_property
    def prompt_words(self) -> set[str]:
        return set(re.findall(r"\w+", self.record.prompt))

    @cached_property
    def assumed(self) -> set[str]:
        """Names that the texts say are defined elsewhere."""
        prompt, both = self.record.prompt, f"{self.record.prompt}\n{self.record.response}"
        names = set(re.findall(r"#[ \t]*(?:class|def) +(\w+)", both))
        for rest in re.findall(r"(?i)\b(?:assum\w+|replace)\b(?=([^\n.]{0,80}\w*))", both):
            names.update(re.findall(r"\w+", rest))
        for rest in re.findall(
            r"(?i)\b(?:existing|my|our|provided|already|I have)\b(?=([^\n.]{0,60}`?\w*\(?))", prompt
        ):
            names.update(re.findall(r"(?<=`)\w+|\w+(?=\()", rest))
        return names | set(re.findall(r"(?m)^(?:(?:class|def) +|(?=\w+ *=))(\w+)", self.record.tests or ""))

    @cached_property
    def speaks_of_failure(self) -> bool:
        return bool(SPEAKS_OF_FAILURE.search(self.prose))

    @cached_property
    def callables(self) -> set[str]:
        is_offered = self.entry and (self.entry.name in self.defined or self.entry.owner)
        return self.definition_names | ({self.entry.name} if self.entry and is_offered else set())

    @cached_property
    def _called(self) -> set[str]:
        calls = (node for piece in self.pieces for node in ast.walk(piece.tree) if isinstance(node, ast.Call))
        return {dotted_name(call.func) for call in calls}

    @cached_property
    def reads_clock(self) -> bool:
        return any(name.rpartition(".")[2] in _CLOCKS for name in self._called)

    @cached_property
    def has_chance(self) -> bool:
        """Its results depend on chance, the date or the machine, so a written one is only an illustration."""
        imports = (
            n for piece in self.pieces for n in ast.walk(piece.tree) if isinstance(n, ast.alias | ast.ImportFrom)
        )
        names = {getattr(node, "module", None) or getattr(node, "name", "") for node in imports}
        names |= {part for name in self._called for part in name.split(".")[:-1]}
        called = {name.rpartition(".")[2] for name in self._called} - self.definition_names
        draws = "random" in names | called or called & {"rand", "randn", "sample", "default_rng"}
        return bool(
            names & {"secrets", "uuid", "requests", "socket", "subprocess", "platform", "environ"}
            or called & _OF_THE_MOMENT
            or {"np.empty", "numpy.empty", "torch.empty"} & set(self._called)
            or (draws and not _SEEDS.search(self.source))
            or ("open" in called and not _WRITES.search(self.source))
            or _OF_THE_MACHINE.search(self.source)
        )

    @property
    def is_unrepeatable(self) -> bool:
        return self.has_chance or self.reads_clock

    def shows_as_wrong(self, piece: Piece, line: int | None) -> bool:
        """Whether the response itself says that this block, or this line of it, is wrong."""
        comments = [text.partition("#")[2] for text in piece.lines[max(0, line - 2) : line]] if line else []
        is_marked = any(is_warning(comment) or re.search(r"\wError\b", comment) for comment in comments)
        return is_marked or is_shown_as_wrong(piece.block, self.record, by_comments=False)

    @cached_property
    def definitions(self) -> list[Definition]:
        """The response's top-level functions and classes, in order."""
        return [node for piece in self.pieces for node in piece.definitions]

    @cached_property
    def definition_names(self) -> set[str]:
        return {node.name for node in self.definitions}

    @cached_property
    def main_block(self) -> Block | None:
        """The block that a verdict on the program points at."""
        holders = [
            p for p in self.pieces if self.entry and (self.entry.owner or self.entry.name) in bound_names(p.tree)
        ]
        ranked = holders[::-1] or [piece for piece in self.pieces if piece.definitions] or self.pieces
        return self.broken[0][0] if self.broken else ranked[0].block if ranked else None


def bound_names(tree: ast.Module) -> set[str]:
    nested = [
        n
        for s in tree.body
        if isinstance(s, ast.If | ast.Try)
        for n in ast.walk(s)
        if isinstance(n, Definition | Import)
    ]
    return {name for node in (*tree.body, *nested) for name in bound_by(node)}
