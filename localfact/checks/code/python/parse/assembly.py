"""Puts a response's blocks and its prompt's code together into one program."""

import ast
import builtins
import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import replace

from localfact.checks.code.blocks import (
    Block,
    Kind,
    find_blocks,
    is_shown_as_wrong,
    whole_block,
)
from localfact.checks.code.python.parse.program import Entry, Piece, Program, bound_names
from localfact.checks.code.python.parse.syntax import (
    Definition,
    Function,
    Import,
    bound_by,
    is_stub,
    names_in,
    parse,
    parse_or_fail,
)
from localfact.types import Record

_NOTEBOOK_LINE = re.compile(r"^(?:[!%]\w|\$ |pip3? install ).*", re.MULTILINE)
_TYPING_NAME = re.compile(r"(?::|->|\[|,) *(List|Dict|Set|Tuple|Optional|Union)(?=\[)")


def assemble(record: Record) -> Program:
    blocks = find_blocks(record.response)
    prompt_sources = _prompt_sources(record.prompt)
    prompt_nodes = [node for source in prompt_sources for node in _parse_unfinished(source).body]
    asked = [node.name for node in prompt_nodes if isinstance(node, Function) and is_stub(node)]
    opening = _unfinished_tail(prompt_sources[-1]) if prompt_sources else None
    pieces, broken, skipped = _read_blocks(_candidates(record, blocks, opening), opening, record)
    defined = frozenset(name for piece in pieces for name in bound_names(piece.tree))
    given = [*_implied_imports(record, defined), *_given(prompt_nodes, asked, defined, record)]
    program = Program(record, blocks, given, asked, pieces, broken, skipped, None, defined)
    return replace(program, entry=_find_entry(program))


def _prompt_sources(prompt: str) -> list[str]:
    whole = textwrap.dedent(whole_block(prompt).text)
    if any(isinstance(node, Definition | Import) for node in _parse_unfinished(whole).body):
        return [whole]
    return [textwrap.dedent(block.text) for block in find_blocks(prompt) if block.kind is Kind.PYTHON]


def _parse_unfinished(source: str) -> ast.Module:
    return parse(source) or parse(f"{source}\n{' ' * 16}pass") or ast.Module([], [])


def _unfinished_tail(source: str) -> str | None:
    """The prompt's last definition, which a bare body would complete."""
    nodes = _parse_unfinished(source).body
    if not nodes or not isinstance(last := nodes[-1], Definition):
        return None
    function = last.body[-1] if isinstance(last, ast.ClassDef) else last
    if not isinstance(function, Function) or isinstance(function.body[-1], ast.Return):
        return None
    first_line = min(node.lineno for node in (last, *last.decorator_list))
    tail = "\n".join(source.split("\n")[first_line - 1 :])
    return re.sub(r"\n[ \t]*(?:pass|\.\.\.|raise NotImplementedError.*)\s*$", "", tail.rstrip())


def _candidates(record: Record, blocks: list[Block], opening: str | None) -> list[Block]:
    """The blocks that may be Python. A response that parses as a whole is one block, whatever its strings hold."""
    whole = whole_block(record.response)
    tree = parse(textwrap.dedent(whole.text))
    if tree and any(not isinstance(n, ast.Expr | ast.AnnAssign) or "(" in ast.unparse(n) for n in tree.body):
        return [whole]
    python = [block for block in blocks if block.kind is Kind.PYTHON]
    sessions = [block for block in blocks if block.kind is Kind.SESSION]
    if python or _prompt_sources(record.prompt) or re.search(r"(?i)python ?2", record.prompt + record.response):
        sessions = [block for block in sessions if re.search(r">>> (?:def|class) ", block.text)]
    python += [
        replace(b, text="\n".join(re.findall(r"^[ \t]*(?:>>>|\.\.\.) ?(.*)", b.text, re.MULTILINE))) for b in sessions
    ]
    if opening is None or any(block.span != block.outer for block in python):
        return python
    if _restates(python, opening):
        return python
    return [body] if (body := _bare_body(record.response, opening)) else python


def _restates(blocks: Sequence[Block], opening: str) -> bool:
    """Whether a block has its own `def` of the function that the prompt leaves open."""
    names = re.findall(r"def (\w+)", opening)
    return bool(names) and any(re.search(rf"^[ \t]*def {names[-1]}\b", block.text, re.MULTILINE) for block in blocks)


def _bare_body(response: str, opening: str) -> Block | None:
    """The longest stretch of paragraphs that completes the prompt; else all that is indented, to be found broken."""
    cuts = [match.start() for match in re.finditer(r"\n[ \t\r]*\n(?=\S)|\n```|\n(?=[A-Z]\w*\b[ ,:])", response)][:20]
    indented = re.search(r"^[ \t]+\S", response, re.MULTILINE)
    starts = dict.fromkeys([0, indented.start() if indented else 0])
    stretches = [(start, end) for start in starts for end in (len(response), *cuts[::-1]) if end > start]
    for start, end in stretches:
        block = whole_block(response, end)
        span = block.span._replace(start=start)
        block = Block(span, span, whole_block(response[start:end]).text, Kind.PYTHON)
        if re.search(r"\b(?:return|yield)\b|[=(]", block.text) and _complete(block, opening):
            return block
    looks_like_body = response.lstrip("\r\n").startswith((" ", "\t")) and re.search(r"\breturn\b", response)
    return whole_block(response, cuts[0] if cuts else None) if looks_like_body else None


def _bodies(text: str, opening: str) -> Iterator[str]:
    signature = list(re.finditer(r"^([ \t]*)(?:async )?(?:def|class) ", opening, re.MULTILINE))[-1]
    last_line = opening.rpartition("\n")[2]
    indent = signature[1] + "    " if last_line.endswith(":") else last_line[: -len(last_line.lstrip())]
    if text[:1].isspace():
        yield text
    yield textwrap.indent(textwrap.dedent(text), indent)
    yield indent + text.lstrip()  # only the first line lost its indentation


def _complete(block: Block, opening: str) -> Piece | None:
    for body in _bodies(block.text, opening):
        if tree := parse(source := f"{opening}\n{body}"):
            return Piece(block, source, tree, opening.count("\n") + 1)
    return None


def _read_block(block: Block, opening: str | None) -> Piece:
    source = textwrap.dedent(_NOTEBOOK_LINE.sub("", block.text) if parse(block.text) is None else block.text)
    tree = parse(source)
    if opening and not (tree and any(isinstance(node, Definition | Import) for node in tree.body)):
        is_body = (
            tree is None or block.text[:1].isspace() or not names_in(tree) & set(re.findall(r"def (\w+)", opening))
        )
        if is_body and (piece := _complete(block, opening)):
            return piece
        if tree is None and re.search(r"^return\b", source, re.MULTILINE) and "def " not in source:
            try:
                parse_or_fail(f"{opening}\n{next(_bodies(block.text, opening))}")
            except SyntaxError as error:
                error.lineno = max(1, (error.lineno or 0) - opening.count("\n") - 1)
                raise
    return Piece(block, source, tree or parse_or_fail(source))


def _read_blocks(
    blocks: list[Block], opening: str | None, record: Record
) -> tuple[list[Piece], list[tuple[Block, SyntaxError]], list[Block]]:
    pieces: list[Piece] = []
    broken: list[tuple[Block, SyntaxError]] = []
    skipped: list[Block] = []
    if opening and _restates(blocks, opening):
        opening = None
    for block in _without_excerpts(blocks):
        try:
            pieces.append(_read_block(block, opening))
            opening = None if pieces[-1].borrowed_lines else opening
        except SyntaxError as error:
            broken.append((block, error))
    last_defined = {node.name: piece.block.span for piece in pieces for node in piece.definitions}
    for block, fault in list(broken):
        names = set(re.findall(r"^[ \t]*(?:async )?(?:def|class) (\w+)", block.text, re.MULTILINE))
        later = {name for name in names if last_defined.get(name, block.span) > block.span}
        # Beside a whole program, a fragment illustrates; and a broken version may be shown before the mended one.
        is_warned_of = is_shown_as_wrong(block, record)
        is_mended = is_warned_of and pieces and pieces[-1].block.span > block.span
        if (is_mended or last_defined) and names <= later:
            broken.remove((block, fault))
            skipped.append(block)
    return pieces, broken, skipped


def _without_excerpts(blocks: list[Block]) -> Iterator[Block]:
    """Leaves out a block that only repeats some lines of a longer one, to explain them."""
    stripped = [tuple(line.strip() for line in block.text.split("\n") if line.strip()) for block in blocks]
    joined = {lines: "\n".join(lines) for lines in stripped}
    holders: dict[str, list[tuple[str, ...]]] = {}
    for lines in joined:
        for word in set(re.findall(r"\w+", joined[lines])):
            holders.setdefault(word, []).append(lines)
    for block, lines in zip(blocks, stripped, strict=True):
        rivals = min((holders[word] for word in re.findall(r"\w+", joined[lines])), key=len, default=[])
        is_repeated = any(len(lines) < len(other) and joined[lines] in joined[other] for other in rivals)
        if not is_repeated or (re.match(r"\s*(?:def|class) ", block.text) and parse(textwrap.dedent(block.text))):
            yield block


def _implied_imports(record: Record, defined: frozenset[str]) -> list[ast.stmt]:
    """Puzzle sites import `typing` behind the scenes, and a prompt's own signature may rely on that."""
    is_puzzle = "class Solution" in record.response
    names = sorted(set(_TYPING_NAME.findall(record.response if is_puzzle else record.prompt)) - defined)
    is_imported = "from typing import" in record.prompt
    return parse_or_fail(f"from typing import {', '.join(names)}").body if names and not is_imported else []


def _given(nodes: list[ast.stmt], asked: list[str], defined: frozenset[str], record: Record) -> list[ast.stmt]:
    words = set(re.findall(r"\w+", f"{record.response} {record.tests or ''}"))
    words |= {name for node in nodes if isinstance(node, Definition) for name in names_in(node)}
    given: list[ast.stmt] = []
    for node in nodes:
        names = set(bound_by(node))
        if isinstance(node, Import):
            wanted = bool(names & (words | {"*", "annotations"}))
        elif isinstance(node, Definition):
            wanted = node.name not in asked and node.name != record.entry_point
        else:
            wanted = isinstance(node, ast.Assign | ast.AnnAssign) and not names_in(node) & {*asked, *defined} - names
        given += [node] * wanted
    return given


def _find_entry(program: Program) -> Entry | None:
    definitions = program.definitions
    entries = {
        node.name: Entry(node.name, node, owner.name)
        for owner in definitions
        if isinstance(owner, ast.ClassDef) and _needs_no_arguments(owner)
        for node in owner.body
        if isinstance(node, Function) and (owner.name == "Solution" or node.name == _short(program.record.entry_point))
    }
    entries |= {node.name: Entry(node.name, node if isinstance(node, Function) else None) for node in definitions}
    if name := _short(program.record.entry_point):
        return entries.get(name) or Entry(name)
    if program.asked:
        return entries.get(program.asked[-1]) or Entry(program.asked[-1])
    callers = [entry.node for entry in entries.values() if entry.node and not entry.name.startswith(("main", "test"))]
    used = {name for node in callers for name in set(re.findall(r"\w+", ast.unparse(node))) - {node.name}}

    tested, called = (
        set(re.findall(r"\b(\w+)\(", text or "")) for text in (program.record.tests, program.record.prompt)
    )
    called |= set(re.findall(r"`(\w+)`", program.record.prompt))

    def rank(entry: Entry) -> tuple[bool, ...]:
        return (
            not entry.name.startswith(("_", "test")) and entry.name not in ("main", "Solution"),
            entry.name in tested,
            not hasattr(builtins, entry.name),
            entry.name in called,
            entry.name not in used,
            entry.name in program.prompt_words,
            entry.node is not None,
        )

    return max(reversed(entries.values()), key=rank, default=None)


def _short(entry_point: str | None) -> str | None:
    """`Solution().add` and `Solution.add` name the method `add`."""
    name = (entry_point or "").strip().removesuffix("()").rpartition(".")[2]
    return name if name.isidentifier() and name != "null" else None


def _needs_no_arguments(owner: ast.ClassDef) -> bool:
    constructors = [node for node in owner.body if isinstance(node, Function) and node.name == "__init__"]
    return all(Entry("", node, owner.name).accepts(0) for node in constructors)
