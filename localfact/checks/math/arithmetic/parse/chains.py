"""Finding `a = b = c` in running text, and telling where each side begins and ends."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import pairwise

from localfact.checks.math.arithmetic.parse.lexer import tokenize
from localfact.checks.math.arithmetic.parse.parser import parse_prefix
from localfact.checks.math.arithmetic.parse.phrases import interpret, may_relate, names_in
from localfact.checks.math.arithmetic.parse.tokens import (
    BREAK,
    CLOSE,
    IS,
    NUMBER,
    OPEN,
    OPERATOR,
    POSTFIX,
    RELATION,
    STOP,
    UNIT,
    UNKNOWN,
    VARIABLE,
    WORDS,
    Token,
)
from localfact.checks.math.arithmetic.parse.tree import Evaluator, Node, NoValue, literal
from localfact.checks.math.arithmetic.parse.verbs import read_verbs
from localfact.checks.math.wording import LABEL, PREPOSITION
from localfact.text.numerals import may_have_a_decimal_comma
from localfact.types import Span

_SURE_END = re.compile(r"[.:,](?:(?<=[a-z]{4}.) (?=[A-Z\\$])|(?<!,)(?= [A-Z][a-z]|\n))|\n(?=\n[A-Z][a-z])|。")
_TWO_NUMBERS = re.compile(r"(.+)([,. ])([0-9]+)")
_NO_PART_OF_AN_EXPRESSION = (WORDS, STOP, UNKNOWN)
_MOST_TOKENS = 1000
_MOST_ALTERNATIVES = 6
_LONGEST_ALTERNATIVE = 60


@dataclass(slots=True, eq=False)
class Side:
    node: Node
    tokens: list[Token]
    before: list[Token] = field(default_factory=list)  # what precedes it in its clause
    after: list[Token] = field(default_factory=list)
    alternatives: list["Side"] = field(default_factory=list)  # other places where it may begin or end
    variables: frozenset[str] = field(init=False)
    plain_value: Fraction | None = None  # kept once known, since a side in mid-chain is compared twice

    def __post_init__(self) -> None:
        self.variables = frozenset([token.text for token in self.tokens if token.kind is VARIABLE])

    @property
    def span(self) -> Span:
        """Without the words that trail it."""
        last = self.tokens[-2 if self.tokens[-1].kind is UNIT else -1]
        return Span(self.tokens[0].start, last.end)


@dataclass(slots=True)
class Chain:
    sides: list[Side]
    relations: list[str] = field(default_factory=list)
    label: str | None = None  # what stands before the equals sign that its first side follows


@dataclass(slots=True)
class Scan:
    tokens: list[Token]
    decimal_comma: bool
    chains: list[Chain] = field(default_factory=list)
    unread: list[Span] = field(default_factory=list)  # calculations in a notation that the parser lacks

    def keep(self, chain: Chain | None) -> None:
        if chain is not None and (chain.relations or chain.label):
            self.chains.append(chain)

    def whole(self, tokens: list[Token]) -> Side | None:
        parsed = parse_prefix(tokens, 0, decimal_comma=self.decimal_comma)
        return Side(parsed[0], tokens) if parsed and parsed[1] == len(tokens) else None

    def opening(self, tokens: list[Token]) -> Side | None:
        """The expression that the tokens begin with, unless it runs on into something unreadable."""
        parsed = parse_prefix(tokens, 0, decimal_comma=self.decimal_comma)
        if parsed is None or _runs_on(tokens, parsed[1]):
            return None
        node, end = parsed
        side = Side(node, tokens[:end], after=tokens[end:])
        if end <= _LONGEST_ALTERNATIVE:
            ends = [place for place in range(1, end) if not tokens[place].in_formula and _may_end(tokens, place)]
            side.alternatives = self.parsed([tokens[:place] for place in ends])
        if tokens[end - 1].text == "!" and not tokens[end - 1].in_formula and (plain := self.whole(tokens[: end - 1])):
            return replace(plain, alternatives=[side])
        return side

    def closing(self, tokens: list[Token]) -> Side | None:
        """The expression that the tokens end with, unless it is the tail of something unreadable."""
        start = len(tokens)
        while start and tokens[start - 1].kind not in _NO_PART_OF_AN_EXPRESSION:
            start -= 1
        if len(tokens) - start > _MOST_TOKENS:
            return None
        while start < len(tokens):
            parsed = parse_prefix(tokens, start, decimal_comma=self.decimal_comma)
            if parsed and parsed[1] == len(tokens):
                if _is_tail(tokens, start):
                    return None
                side = Side(parsed[0], tokens[start:], before=tokens[:start])
                if start and len(side.tokens) <= _LONGEST_ALTERNATIVE:
                    side.alternatives = self.parsed(list(_other_starts(side.before, side.tokens)))
                return side
            start = parsed[1] if parsed else start + 1
        return None

    def parsed(self, candidates: list[list[Token]]) -> list[Side]:
        return [side for tokens in candidates[:_MOST_ALTERNATIVES] if (side := self.whole(tokens))]


def scan(text: str, *, whole: bool = True) -> Scan:
    """Unless `whole`, only the sentences that may hold an equality are read, which halves the work."""
    tokens = tokenize(text, [Span(0, len(text))] if whole else _stretches(text))
    found = Scan(interpret(read_verbs(tokens), names_in(text)), may_have_a_decimal_comma(text))
    for clause in clauses(found.tokens):
        marks = [place for place, token in enumerate(clause) if token.kind is RELATION]
        if marks:
            _read_clause(found, clause, marks)
    return found


def _stretches(text: str) -> Iterator[Span]:
    cuts = [match.end() for match in _SURE_END.finditer(text)]
    for start, end in pairwise([0, *cuts, len(text)]):
        if may_relate(text[start:end]):
            yield Span(start, end)


def clauses(tokens: list[Token]) -> Iterator[list[Token]]:
    """Each begins with the stop before it, if any. A line that ends or begins with a sign runs on."""
    clause: list[Token] = []
    broken = False
    for token in tokens:
        if token.kind is BREAK:
            broken = True
            continue
        if broken and clause and not _continues(clause[-1], token):
            yield clause
            clause = []
        broken = False
        if token.kind is STOP and clause:
            yield clause
            clause = []
        clause.append(token)
    yield clause


def _continues(last: Token, first: Token) -> bool:
    if first.kind is RELATION or (last.kind is OPERATOR and last.text != "-"):
        return True
    if last.kind is RELATION:
        return last.in_formula and first.in_formula
    return first.kind is OPERATOR and first.in_formula and first.text != "-"


def _read_clause(found: Scan, clause: list[Token], marks: list[int]) -> None:
    parts = [clause[start + 1 : end] for start, end in pairwise([-1, *marks, len(clause)])]
    chain = _begin(found.closing(parts[0]))
    for previous, mark, part, following in zip(parts, marks, parts[1:], [*parts[2:], []], strict=False):
        relation = clause[mark].text
        side = found.opening(part)
        if side is not None and side.after and relation == IS and part is not parts[-1]:
            # In "... is 3 more than 2 + 2 = 4" the first number is no result; in "... is 4 and 3 + 3 is 6" it is.
            side = side if side.tokens[-1].text in ("and", "и") else None
        if side is not None and part is not parts[-1] and not side.after:
            side.alternatives += _run_together(found, part, following)
        if relation == IS and chain is not None and not _equates(chain, side):
            found.keep(chain)
            chain = None
        if side is not None and chain is not None:
            chain.sides.append(side)
            chain.relations.append(relation)
        elif side is not None and relation == IS:
            chain = Chain([replace(side, before=[replace(clause[mark], kind=WORDS)])])
        elif side is not None:
            if not side.variables and (span := _unread(previous, side)):
                found.unread.append(span)
            chain = Chain([side], label=" ".join(token.text for token in previous if token.kind is not STOP))
        if side is None or side.after or part is parts[-1]:
            found.keep(chain)
            chain = _begin(found.closing(part)) if part is not parts[-1] else None


def _run_together(found: Scan, tokens: list[Token], following: list[Token]) -> list[Side]:
    """In "1+1=2,2+2=4" the comma parts two calculations. So may a full stop or a space, if the second then holds."""
    first = tokens[0]
    parts = _TWO_NUMBERS.fullmatch(first.text) if first.kind is NUMBER and len(tokens) > 2 else None
    if parts is None:
        return []
    result, mark, operand = parts.groups()
    ending = replace(first, text=result, end=first.start + len(result))
    halves = found.parsed([[ending], [replace(first, text=operand, start=ending.end + 1), *tokens[1:]]])
    if mark == ",":
        return halves
    whole, stated = _value(found.whole(tokens)), _value(found.opening(following))
    return halves if len(halves) == 2 and stated is not None and whole != stated == _value(halves[1]) else []


def _value(side: Side | None) -> Fraction | None:
    try:
        return Evaluator().value(side.node) if side else None
    except NoValue:
        return None


def is_share(side: Side) -> bool:
    return [token.text for token in side.tokens[1:3]] == ["%", "of"]


def _equates(chain: Chain, side: Side | None) -> bool:
    """The word does in "3 * 4 gives 12" and "15 is 25% of 60", but not in "dividing by 5 gives x = 3"."""
    if side is None or side.variables or chain.relations or chain.label is not None:
        return False
    return not literal(chain.sides[0].node) or (is_share(side) and len(side.tokens) <= 6)


def _begin(side: Side | None) -> Chain | None:
    return Chain([side]) if side else None


def _unread(tokens: list[Token], result: Side) -> Span | None:
    prose = [place for place, token in enumerate(tokens) if token.kind in (WORDS, STOP)]
    tail = tokens[prose[-1] + 1 :] if prose else tokens
    kinds = [token.kind for token in tail]
    has_function = any(token.kind is UNKNOWN and _is_function(token.text) for token in tail)
    calculates = kinds.count(NUMBER) >= 2 and OPERATOR in kinds[1:]
    if VARIABLE not in kinds and (calculates or (has_function and NUMBER in kinds)):
        return Span(tail[0].start, result.span.end)
    return None


def _is_function(name: str) -> bool:
    return name.lstrip("\\") in ("", "sin", "cos", "tan", "log", "ln", "exp", "gcd", "lcm")


def _runs_on(tokens: list[Token], end: int) -> bool:
    if end == len(tokens):
        return False
    last, following = tokens[end - 1], tokens[end]
    if following.kind is OPERATOR and following.text == "-" and end + 1 < len(tokens):
        return last.kind is not UNIT and (following.in_formula or tokens[end + 1].kind is not WORDS)
    if last.kind is UNIT:
        return following.kind in (OPERATOR, POSTFIX) and len(last.text.split()) < 3
    if following.kind is OPEN:
        return not following.spaced or following.in_formula
    return following.kind is not CLOSE and not following.text.startswith(("…", "..."))


def _is_tail(tokens: list[Token], start: int) -> bool:
    first = tokens[start]
    if start == 0 or tokens[start - 1].kind is STOP:
        return False
    before = tokens[start - 1]
    if before.kind is OPEN:
        return start > 1 and tokens[start - 2].kind is UNKNOWN
    if before.kind not in (WORDS, UNIT):
        return True
    if first.text == "-" and first.kind is OPERATOR:
        return tokens[start + 1].spaced or (before.in_formula and first.in_formula)  # "the total - 5 = 7"
    return not first.spaced and before.text[-1].isascii()  # the 4 of "A4"


def _may_end(tokens: list[Token], place: int) -> bool:
    """A result may be followed by a remark: "= 12 (3 * 4)", "= 8 apples + 2 more"."""
    token = tokens[place]
    if token.kind is OPEN:
        return token.spaced and not token.in_formula
    if token.text == "-" and token.spaced and tokens[-1].kind is UNIT:
        return True  # a dash: "= 15 - 2 more than needed"
    return token.kind is OPERATOR and (tokens[place - 1].kind is UNIT or token.text in ("of", "out of"))


def _other_starts(before: list[Token], tokens: list[Token]) -> Iterator[list[Token]]:
    last = before[-1]
    if last.kind is STOP and last.text == "-":  # the bullet may be a sign
        yield [replace(last, kind=OPERATOR), *tokens]
    if last.kind is UNIT and len(before) > 1 and before[-2].kind is NUMBER:
        # "2 boxes of 6 eggs + 3" multiplies, and "5 apples from 3 trees + 2" ignores the trees.
        if PREPOSITION.search(last.text[-20:]) or not last.text[-1].isascii():
            yield [before[-2], replace(last, kind=OPERATOR, text="*"), *tokens]
        yield [before[-2], *tokens[tokens[0].kind is not OPERATOR :]]
    if len(tokens) > 2 and last.kind in (WORDS, UNIT) and LABEL.search(last.text[-20:]):
        yield tokens[2:]  # "Step 1 - 5 + 3"
    for place, token in enumerate(tokens):
        if token.text == "of" or (token.text == "-" and place and tokens[place - 1].text.count(" ") >= 2):
            yield tokens[place + 1 :]
