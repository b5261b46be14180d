"""Finding the formulas in running text, and cutting each at its relations."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise

from localfact.checks.math.algebra.formulas.lexer import tokenize
from localfact.checks.math.algebra.formulas.notation import Usage, interpret
from localfact.checks.math.algebra.formulas.parser import derivative, integral, parse
from localfact.checks.math.algebra.formulas.symbols import CLOSERS, OPENERS, OPERATORS, Token
from localfact.checks.math.algebra.formulas.tree import Node, free, has
from localfact.types import Span

_EDGE = Token("STOP", ".", 0, 0, spaced=True)
_PROSE = ("WORD", "STOP")
# With one of these next to it, a formula is only a part of a quantity that is told in words.
_ARITHMETIC_WORDS = frozenset(
    "times plus minus over divided multiplied squared cubed than more less fewer percent million billion thousand "
    "hundred dozen twice half modulo raised choose".split()
)
_SIGN_AFTER_WORDS = re.compile(r"(?:\\text\{[^{}]{1,40}\}|(?: ?[a-z]{2,20}){1,2})(?: ?[+*×/=^]| - | ?\\(?:times|cdot))")
_MARKUP = re.compile(r"\\(?:begin|end)\{\w+\*?\}|\\(?!to\b)[A-Za-z]+|\\[^t]|[$*{}&`#_~]")
_SPOKEN = re.compile(r"(?:(?<=[Tt]he )(derivative)|(?<=[Tt]he )integral|antiderivative) of [\s$*\\(]*\Z")
_IS = re.compile(r"[\s$*\\)]* is(?: just| simply)?[\s:$*\\(\[]*")
_LONGEST_BRACKET = 400


@dataclass(frozen=True, slots=True)
class Side:
    node: Node | None  # None when it cannot be read
    span: Span


@dataclass(slots=True, eq=False)
class Statement:
    """An expression, or several joined by relations."""

    sides: list[Side]
    relations: list[str] = field(default_factory=list)
    is_labelled: bool = False  # "Area = ..." has words for its first side
    is_boxed: bool = False
    resumes_at: int | None = None  # the relation that stands after words, and so may belong to another formula

    @property
    def span(self) -> Span:
        return Span(self.sides[0].span.start, self.sides[-1].span.end)

    @property
    def nodes(self) -> list[Node]:
        """Empty unless all its sides were read."""
        nodes = [side.node for side in self.sides if side.node]
        return nodes if len(nodes) == len(self.sides) else []

    @property
    def is_equality(self) -> bool:
        return all(relation in "=≈" for relation in self.relations)


def read_statements(text: str, usage: Usage) -> list[Statement]:
    tokens, boxes = tokenize(text)
    tokens = [_EDGE, *_without_asides(interpret(_without_set_builders(tokens), usage)), _EDGE, _EDGE]
    boxed = {place for box in boxes for place in range(*box)}
    statements: list[Statement] = []
    trees: dict[tuple[tuple[str, str, bool, bool], ...], Node | None] = {}

    def side(part: list[Token], is_whole: bool) -> Side:
        key = tuple((token.kind, token.text, token.spaced, token.in_formula) for token in part)
        if is_whole and key not in trees:
            trees[key] = parse(part)
        return Side(trees[key] if is_whole else None, Span(part[0].start, part[-1].end))

    for before, run, after in _runs(tokens):
        marks = [place for place in _outermost(run) if run[place].kind == "RELATION"]
        parts = [run[start + 1 : end] for start, end in pairwise([-1, *marks, len(run)])]
        relations = [run[mark].text for mark in marks]
        if not parts[-1]:
            parts, relations = parts[:-1], relations[:-1]
        leading = None if parts[0] or not relations else relations.pop(0)
        parts = parts[bool(leading) :]
        if not all(parts):
            continue
        whole = [True] * len(parts)
        whole[0] = bool(leading) or not _is_tail(before, run)
        whole[-1] &= not _runs_on(after, text)
        statement = Statement(list(map(side, parts, whole)), relations, bool(leading))
        statement.is_boxed = run[-1].end - 1 in boxed or run[-1].start in boxed
        if leading and (earlier := _resumed(statements, before, run[0], text)):
            if re.search(r"(?<![\\a-z{])[a-z]{3}", text[earlier.span.end : run[0].start]):
                earlier.resumes_at = len(earlier.relations)
            earlier.sides += statement.sides
            earlier.relations += [leading, *relations]
            earlier.is_boxed = statement.is_boxed
            while statements[-1] is not earlier:
                statements.pop()
        else:
            statements.append(statement)
    return _with_spoken(statements, text)


def _with_spoken(statements: list[Statement], text: str) -> list[Statement]:
    """Takes "the derivative of x^2 is 2x" for an equality."""
    joined: list[Statement] = []
    for statement in statements:
        last = joined[-1] if joined else None
        if last and not last.relations and last.nodes and len(names := free(last.nodes[0])) == 1:
            said = _SPOKEN.search(text, max(0, last.span.start - 40), last.span.start)
            is_general = statement.nodes and free(statement.nodes[0]) - {"C"} == names  # a number is that at a point
            if (
                said
                and is_general
                and not has(last.nodes[0], "call")
                and _IS.fullmatch(text, last.span.end, statement.span.start)
            ):
                whole = derivative(last.nodes[0], min(names)) if said[1] else integral(last.nodes[0], [])
                statement.sides.insert(0, Side(whole, Span(said.start(), last.span.end)))
                statement.relations.insert(0, "=")
                joined.pop()
        joined.append(statement)
    return joined


def _resumed(statements: list[Statement], before: Token, sign: Token, text: str) -> Statement | None:
    """The formula that a line beginning with its equals sign goes on from."""
    if text[max(0, sign.start - 12) : sign.start].rpartition("\n")[2].strip("$\\[(&* ") and before.text != ":":
        return None
    return next((one for one in reversed(statements[-4:]) if one.relations or one.span.end - one.span.start > 8), None)


def _without_set_builders(tokens: list[Token]) -> list[Token]:
    """{x | x > 3} says no more than x > 3."""
    read, place = [], 0
    while place < len(tokens):
        head = "".join(token.text for token in tokens[place : place + 5]) if tokens[place].text == "set" else ""
        if builder := re.match(r"set\w(∈reals)?(?:[|:]|\.)", head):
            place += 5 if builder[1] else 3
        else:
            read.append(tokens[place])
            place += 1
    return read


def _without_asides(tokens: list[Token]) -> list[Token]:
    """Brackets round words or a relation are punctuation, and so are those that have no partner."""
    opened: list[int] = []
    aside: set[int] = set()
    for place, token in enumerate(tokens):
        if token.kind in OPENERS:
            opened.append(place)
        elif token.kind in CLOSERS:
            start = opened.pop() if opened else place
            is_label = place - start == 2 and tokens[start].spaced and _is_equation_label(tokens, place)
            if start == place or start in aside or is_label:
                aside |= {start, place}
        elif opened and tokens[opened[-1]].kind == "BEGIN" and tokens[opened[-1]].in_formula and token.kind == "WORD":
            tokens[place] = replace(token, kind="UNKNOWN")
        elif opened and token.kind in (*_PROSE, "RELATION"):
            is_bound = token.kind == "RELATION" and tokens[opened[-1] - 1].kind in ("SUB", "POW")
            aside.update(() if is_bound else opened[-5:])
        ends_line = opened and token.text == "\n" and not token.in_formula and not _is_between_rows(tokens, place)
        if opened and (place - opened[0] > _LONGEST_BRACKET or ends_line):
            aside.update(opened)
            opened.clear()
    return [replace(one, kind="STOP") if place in aside or place in opened else one for place, one in enumerate(tokens)]


def _is_between_rows(tokens: list[Token], place: int) -> bool:
    """A matrix may have a line for each."""
    near = "".join(one.text for one in tokens[max(0, place - 20) : place + 20] if one.kind != "BREAK")
    return "],[" in near or "[[" in near or "]]" in near


def _is_equation_label(tokens: list[Token], close: int) -> bool:
    """The (2) of "x + y = 5 (2)"."""
    ends_line = close + 1 == len(tokens) or tokens[close + 1].text == "\n"
    is_plain = not tokens[close].in_formula and tokens[close - 3].kind in ("NUMBER", "VARIABLE", "CONSTANT")
    return ends_line and is_plain and tokens[close - 1].text in ("1", "2", "3", "4", "5")


def _outermost(tokens: list[Token]) -> Iterator[int]:
    depth = 0
    for place, token in enumerate(tokens):
        if not depth:
            yield place
        depth += (token.kind in OPENERS) - (token.kind in CLOSERS)


def _runs(tokens: list[Token]) -> Iterator[tuple[Token, list[Token], Token]]:
    """Each formula, with the tokens on either side. A line that ends or begins with a sign runs on."""
    before, run, depth, is_broken = _EDGE, list[Token](), 0, False
    for token in tokens:
        if token.kind == "BREAK":
            is_broken = not depth
            continue
        ends = token.kind in _PROSE or (not depth and token.kind in ("COMMA", "ARROW"))
        if run and (ends or (is_broken and not _continues(run[-1], token))):
            yield before, run, token if ends else _EDGE
            before, run, depth = _EDGE, [], 0
        is_broken = False
        if ends:
            before = token
        else:
            run.append(token)
            depth = max(0, depth + (token.kind in OPENERS) - (token.kind in CLOSERS))


def _continues(last: Token, first: Token) -> bool:
    if last.kind == "MINUS" and first.in_formula and not last.in_formula:
        return False  # a bullet or a dash
    if "RELATION" in (last.kind, first.kind) or last.kind in OPERATORS:
        return True
    return first.kind in (*OPERATORS, "MODULO") and first.kind != "MINUS"


def _is_tail(before: Token, run: list[Token]) -> bool:
    """As in "the price - 5 = x", "twice x + 1" and "f^{-1}"."""
    first = run[0]
    if before.kind != "WORD":
        return first.kind in ("PLUS", "MINUS") and before.text == ")"
    if before.text.rpartition(" ")[2] in _ARITHMETIC_WORDS:
        return True
    if first.kind in ("PLUS", "MINUS") and len(run) > 1:
        return first.in_formula == before.in_formula and (run[1].spaced or not first.spaced) and before.text.isascii()
    return not first.spaced and before.text.isascii() and first.in_formula == before.in_formula and not first.in_formula


def _runs_on(after: Token, text: str) -> bool:
    """As in "x = 2 times y" and "x = 3 apples + 4"."""
    if after.kind != "WORD" or after.text.partition(" ")[0] in ("and", "or", "so", "then", "is"):
        return False
    follows = _SIGN_AFTER_WORDS.match(text, after.start)
    is_operand = (
        follows is not None
        and follows[0][-1] != "="
        and not re.search(r"\b(?:[a-z]{2}|sin|cos|tan|log)\W*$", follows[0])
    )
    return is_operand or after.text.partition(" ")[0] in _ARITHMETIC_WORDS - {"over"}


def prose_around(text: str, statements: list[Statement]) -> str:
    """The words alone, at their offsets: each formula is a run of §, and markup is blank."""
    parts, position = [], 0
    for statement in statements:
        start, end = max(position, statement.span.start), statement.span.end
        parts += [text[position:start], "§" * (end - start)]
        position = max(position, end)
    return _MARKUP.sub(lambda markup: " " * len(markup[0]), "".join(parts) + text[position:])
