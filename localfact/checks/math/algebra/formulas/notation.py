"""What a token means beside its neighbours: x_1 is one name, f(2) is a call, dx is no product."""

import re
from dataclasses import dataclass, replace

from localfact.checks.math.algebra.formulas.symbols import CLOSERS, OPENERS, OPERAND_ENDS, SIGNS, Token

_CALCULUS = re.compile(r"∫|\\int|[/{ ]d[xtu]\b|[Dd]erivativ|[Ii]ntegra|[Dd]ifferenti")
_EULER = re.compile(rf"(?<![A-Za-df-wz])e ?(?:\^|\*\*|[ˣ²³⁻ᵗᵘ])|\b(?:ln|log|lim)|Euler|{_CALCULUS.pattern}")
_IMAGINARY = re.compile(r"[-+−±\d})] ?i\b|\\pm i\b|\bi(?:\^|[²³])|[Cc]omplex|[Ii]maginary")
_INDEX = re.compile(r"(?<![\w\\]) ?i ?= ?(?!\\sqrt|√|sqrt)|_\{?i\b")
_DEFINED = re.compile(r"(?<![\w\\])([A-Za-z])\([a-z]\) ?=(?! ?0)")
_EDGE = Token("STOP", ".", 0, 0, spaced=True)
_LONGEST_SCRIPT = 12


@dataclass(frozen=True, slots=True)
class Usage:
    """How a prompt and its response use the letters that can mean two things."""

    has_differentials: bool
    has_euler: bool
    has_imaginary: bool
    functions: frozenset[str]

    @classmethod
    def of(cls, text: str) -> "Usage":
        has_imaginary = _IMAGINARY.search(text) is not None and not _INDEX.search(text)
        functions = frozenset("fgFGPC").union(_DEFINED.findall(text)) - {"x"}
        return cls(bool(_CALCULUS.search(text)), bool(_EULER.search(text)), has_imaginary, functions)


def interpret(tokens: list[Token], usage: Usage) -> list[Token]:
    tokens = [*_with_scripts(tokens), *[_EDGE] * _LONGEST_SCRIPT]
    read, place, open_bars = [_EDGE], 0, 0
    while place < len(tokens) - _LONGEST_SCRIPT:
        token, last = tokens[place], read[-1]
        ahead = tokens[place + 1 : place + _LONGEST_SCRIPT]
        texts = "".join(one.text for one in ahead[:4])
        if token.kind in ("VARIABLE", "NUMBER") and ahead[0].kind == "SUB" and last.kind not in ("POW", "SUB"):
            length = _script_length(ahead[1:])
            index = "".join(one.text for one in ahead[1 : length + 1]).strip("{}()")
            token, place = replace(token, text=f"{token.text}_{index}", end=ahead[length].end), place + length + 1
            ahead = tokens[place + 1 : place + _LONGEST_SCRIPT]
        if token.kind == "VARIABLE":
            if token.text == "d" and usage.has_differentials and ahead[0].kind == "VARIABLE":
                token, place = replace(token, kind="DIFFERENTIAL", text=ahead[0].text, end=ahead[0].end), place + 1
            elif (token.text == "e" and usage.has_euler) or (token.text == "i" and usage.has_imaginary):
                token = replace(token, kind="EULER" if token.text == "e" else "CONSTANT")
            elif token.text == "U" and last.kind == "CLOSE" and ahead[0].kind == "OPEN":
                token = replace(token, kind="CUP")
            elif token.text in usage.functions and re.match(r"\^(?:\{-1|-1\(|\{\(|\{\d\})", texts):
                token = replace(token, kind="UNKNOWN")  # an inverse, an iterate or a higher derivative
            elif _is_call(token, ahead, usage):
                token = replace(token, kind="NAME")
        elif token.kind == "POW" and texts.startswith(("°", "{°}", "{'}")):
            length = 1 if texts[0] == "°" else 3
            token, place = replace(ahead[length // 2], end=ahead[length - 1].end), place + length
        elif token.kind == "POW" and (side := re.match(r"(?:\{([-+])\}|([-+]))[})]", texts)):
            token, place = replace(token, kind="SIDE", text=side[1] or side[2]), place + len(side[0]) - 1
        elif token.kind in SIGNS and ahead[0].kind in CLOSERS and any(one.kind == "ARROW" for one in read[-5:]):
            token = replace(token, kind="SIDE")
        elif token.kind == "BAR":
            closes = open_bars > 0 and last.kind in (*OPERAND_ENDS, "EULER")
            kind = "BAR_CLOSE" if closes else "EVALUATED" if ahead[0].kind == "SUB" else "BAR_OPEN"
            token, open_bars = replace(token, kind=kind), open_bars + (kind == "BAR_OPEN") - closes
        elif token.kind in ("STOP", "WORD", "RELATION"):
            open_bars = 0
        elif token.kind == "FUNCTION" and token.text == "log" and ahead[0].kind == "NUMBER" and ahead[1].text == "(":
            if not (ahead[0].spaced or ahead[1].spaced):  # log2(8)
                read.append(token)
                token = replace(token, kind="SUB")
        elif token.kind == "NUMBER" and texts[:1].isdigit() and ahead[1].text == "/" and ahead[2].kind == "NUMBER":
            read += [token, replace(ahead[0], kind="FRACTION", text="frac"), *_braced([ahead[0]]), *_braced([ahead[2]])]
            place += 4
            continue
        read.append(token)
        place += 1
    return read[1:]


def _script_length(tokens: list[Token]) -> int:
    if tokens[0].kind not in OPENERS:
        return 1
    return next((place for place, token in enumerate(tokens, 1) if token.kind in CLOSERS), 1)


def _is_call(name: Token, ahead: list[Token], usage: Usage) -> bool:
    """f(x + 1) and u(2) are calls; a(b + c) and x(2) multiply."""
    primes = next((place for place, token in enumerate(ahead[:4]) if token.kind != "PRIME"), 0)
    bracket, inside = ahead[primes], ahead[primes + 1 : primes + 4]
    if bracket.text != "(" or (bracket.spaced and not bracket.in_formula):
        return False
    is_lone = inside[1].text in (")", ",") or (inside[0].text == "-" and inside[2].text == ")")
    return name.text in usage.functions or (is_lone and name.text != "x")


def _braced(tokens: list[Token]) -> list[Token]:
    first, last = tokens[0], tokens[-1]
    return [replace(first, kind="BEGIN", text="{"), *tokens, replace(last, kind="END", text="}")]


def _with_scripts(tokens: list[Token]) -> list[Token]:
    """Plain text's `lim x→0 of` and `∫ from 0 to 1`, in LaTeX's form."""
    read: list[Token] = []
    place = 0
    while place < len(tokens):
        token = tokens[place]
        read.append(token)
        place += 1
        if token.kind not in ("BIG", "INTEGRAL") and token.text != "]":
            continue
        ahead = [*tokens[place : place + 2 * _LONGEST_SCRIPT], *[_EDGE] * 4]
        texts, scripts, used = [one.text for one in ahead], [], 0
        if token.text == "limit" and texts[0] == "(" and texts[2] == "→":
            read.append(replace(token, kind="SUB"))
        elif token.text == "limit" and "→" in texts[1:3] and ahead[0].kind != "SUB":
            used = _unspaced(ahead, texts.index("→") + 1)
            scripts = [ahead[texts.index("→") - 1 : used]]
        elif texts[0] == "from" and "to" in texts[2:]:
            middle = texts.index("to", 2)
            used = _unspaced(ahead, middle + 1)
            scripts = [ahead[1:middle], ahead[middle + 1 : used]]
        elif texts[0] in "([" and token.text != "]" and texts[2] in ("=", "to") and "to" in texts[2:6]:
            middle = texts.index("to")
            used = next((at for at in range(middle + 2, len(ahead)) if ahead[at].kind == "CLOSE"), middle + 2) + 1
            scripts = [ahead[1:middle], ahead[middle + 1 : used - 1]]
        for kind, script in zip(("SUB", "POW"), scripts, strict=False):
            read += [replace(script[0], kind=kind), *_braced(script)]
        place += used + (used < len(texts) and texts[used] == "of" and token.text != "]")
    return read


def _unspaced(tokens: list[Token], start: int) -> int:
    ends = (
        at for at in range(start + 1, len(tokens)) if tokens[at].spaced or tokens[at].kind in ("STOP", "BREAK", "COMMA")
    )
    return next(ends, start + 1)
