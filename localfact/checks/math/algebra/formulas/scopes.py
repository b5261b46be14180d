"""How far an operator reaches, which notation leaves to the reader. Where readers differ there are two answers."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from localfact.checks.math.algebra.formulas.symbols import CLOSERS, OPENERS, SIGNS, Token

AMBIGUITIES = {"quotient": ["DIV"], "exponent": ["POW"], "reach": ["BIG", "FUNCTION", "RADICAL"]}
_FACTORS = ("VARIABLE", "CONSTANT", "EULER", "OPEN", "RADICAL", "FUNCTION")


def ambiguities_in(tokens: list[Token]) -> list[str]:
    """The kinds of ambiguity that change how these tokens are read."""
    kinds = {token.kind for token in tokens}
    possible = [ambiguity for ambiguity, causes in AMBIGUITIES.items() if kinds.intersection(causes)]
    usual = scoped(tokens, frozenset()) if possible else []
    return [ambiguity for ambiguity in possible if scoped(tokens, frozenset([ambiguity])) != usual]


def scoped(tokens: list[Token], wide: frozenset[str]) -> list[Token]:
    """With those ambiguities settled for the wider reach."""
    return _with_reaches(_tightened(tokens, wide), "reach" in wide)


def _after(tokens: list[Token], place: int) -> int:
    """The end of the token there, or of the brackets that it opens."""
    depth = 0
    for end, token in enumerate(tokens[place:], place + 1):
        depth += (token.kind in OPENERS) - (token.kind in CLOSERS)
        if depth <= 0:
            return end
    return len(tokens)


def _level(tokens: list[Token], place: int) -> Iterator[int]:
    """The places from there on that lie in no further brackets."""
    while place < len(tokens) and tokens[place].kind not in (*CLOSERS, "COMMA", "REACH"):
        yield place
        place = _after(tokens, place)


def _until(tokens: list[Token], start: int, stops: Callable[[int], bool]) -> int:
    end = start
    for place in _level(tokens, start):
        if place > start and stops(place):
            return place
        end = _after(tokens, place)
    return end


def _past_scripts(tokens: list[Token], place: int) -> int:
    while place + 1 < len(tokens) and tokens[place].kind in ("SUB", "POW"):
        place = _after(tokens, place + 1 + (tokens[place + 1].kind == "MINUS"))
    return place


def _is_term_sign(tokens: list[Token], place: int) -> bool:
    return tokens[place].kind in SIGNS and tokens[place - 1].kind not in ("POW", "TIMES", "DIV")


def _with_reaches(tokens: list[Token], wide: bool) -> list[Token]:
    """A mark after the operand of each integral, sum, limit and derivative."""
    tokens = list(tokens)
    for place, token in enumerate(tokens):  # a mark always goes in further on
        if token.kind in ("INTEGRAL", "BIG"):
            tokens.insert(_reach(tokens, place, wide), replace(token, kind="REACH"))
    return tokens


def _reach(tokens: list[Token], place: int, wide: bool) -> int:
    operator, start = tokens[place], _past_scripts(tokens, place + 1)
    level = list(_level(tokens, start))
    term = _until(tokens, start, lambda at: _is_term_sign(tokens, at))
    if operator.kind == "INTEGRAL":
        end = next((at + 1 for at in level if tokens[at].kind == "DIFFERENTIAL"), term)
        is_numerator = end < len(tokens) and tokens[end].kind == "DIV"  # ∫ du/u
        return _until(tokens, end, lambda at: _is_term_sign(tokens, at)) if is_numerator else end
    ends = [at for at in level[1:] if _is_term_sign(tokens, at)] + [_until(tokens, start, lambda _: False)]
    other = next((at for at in level[1:] if tokens[at].kind in ("BIG", "INTEGRAL")), None)
    if other is not None:
        before = [at for at in level[1:] if at < other and tokens[at].kind in (*SIGNS, "TIMES", "DIV")]
        ends = [at for at in ends if at < other] or before[-1:] or [other]
    if operator.text[0].isdigit():  # a derivative
        is_bracketed = start < len(tokens) and tokens[start].kind == "OPEN"
        return ends[-1] if wide else _past_scripts(tokens, _after(tokens, start)) if is_bracketed else ends[0]
    index = next((token.text for token in tokens[place:start] if token.kind == "VARIABLE"), "")
    last = max((at for at in range(start, ends[-1]) if tokens[at].text == index), default=start)
    return ends[-1] if wide else next((end for end in ends if end > last), ends[-1])


def _tightened(tokens: list[Token], wide: frozenset[str]) -> list[Token]:
    """Brackets round what is written with no space: 1/2x may be 1/(2x), and e^2x may be e^(2x)."""
    tokens, place = list(tokens), 0
    while place < len(tokens) - 2:
        start = _past_scripts(tokens, place + 1) if tokens[place].kind == "FUNCTION" else place + 1
        if start < len(tokens) and (end := _tight_end(tokens, place, start, wide)) and end > _after(tokens, start):
            tokens[start:end] = [
                replace(tokens[start], kind="BEGIN"),
                *tokens[start:end],
                replace(tokens[start], kind="END"),
            ]
        place += 1
    return tokens


def _tight_end(tokens: list[Token], place: int, start: int, wide: frozenset[str]) -> int:
    token, first = tokens[place], tokens[start]

    def run(*kinds: str) -> int:
        return _until(
            tokens,
            start,
            lambda at: (
                tokens[at].spaced
                or not (tokens[at].kind in kinds or tokens[at - 1].kind in ("POW", "DIV", "RADICAL", "FUNCTION"))
            ),
        )

    if token.kind == "FUNCTION" and first.kind not in OPENERS:
        end = run("VARIABLE", "CONSTANT", "DIV")
        texts = [part.text for part in tokens[start:end]]
        return end if "/" in texts and tokens[end - 1].kind == "NUMBER" and ("reach" in wide or "pi" in texts) else 0
    if not any(token.kind in AMBIGUITIES[ambiguity] for ambiguity in wide):
        return 0
    if token.kind == "FUNCTION" and token.text in ("ln", "log", "lg"):
        return _past_scripts(tokens, _after(tokens, start))
    if token.kind == "DIV":
        end = run(*_FACTORS, "POW")
        return end if end > _past_scripts(tokens, _after(tokens, start)) else 0
    if first.in_formula or first.kind in OPENERS:
        return 0
    if token.kind == "RADICAL":
        return run("VARIABLE")
    if token.kind == "POW" and tokens[place - 1].kind in ("EULER", "NUMBER"):
        return _until(
            tokens,
            start,
            lambda at: tokens[at].spaced or (tokens[at].kind != "VARIABLE" and tokens[at - 1].kind != "MINUS"),
        )
    return run("DIV") if token.kind == "POW" and first.text == "1" else 0
