"""Prose, Markdown and LaTeX into tokens that keep their offsets."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator

from localfact.checks.math.arithmetic.parse.tokens import (
    BREAK,
    CLOSE,
    CONSTANT,
    CURRENCY,
    FUNCTION,
    NUMBER,
    OPEN,
    OPERAND_ENDS,
    OPERATOR,
    STOP,
    SYMBOLS,
    UNKNOWN,
    VARIABLE,
    WORDS,
    Kind,
    Token,
)
from localfact.checks.math.arithmetic.parse.units import is_unit
from localfact.checks.math.wording import FORMULA
from localfact.text.numerals import NUMERAL
from localfact.types import Span

_LETTER = "[A-Za-zÀ-ÖØ-öø-žА-Яа-яЁё]"
_WORD = rf"{_LETTER}(?:{_LETTER}++|['’](?={_LETTER}))++(?:-{_LETTER}{{2,}}+)*+"
_FUNCTION_NAMES = (
    r"(?:(?:arc)?(?:sin|cos|tan|cot|tg|ctg|sec(?=\()|csc)h?|log|ln|lg|exp|sqrt|cbrt|abs)"
    r"(?= ?(?:[(\d_^{\\₀-₉²α-ω]|[A-Za-z]\b))|pi|mod"
)
_TEXT = r"\\(?:text(?:rm|bf|it|normal)?|mathrm|mbox)\s*\{(?!\s*(?:\\?\$)?-?[0-9])[^{}]*\}"
_LIST_MARKER = r"[ \t>]*(?:[-*+•–]|\(?[0-9]{1,2}\)(?! [-+*/×÷=x] )|[0-9]{1,2}\.)(?=[ \t])"
_PIECE = re.compile(
    r" ?(?:"
    # `plain` and `lone` are short cuts for the commonest pieces, where what surrounds them cannot matter.
    r"(?P<plain>[+){},]|\^(?!\s*\{?\\circ)|[-=](?![>=])|/(?!/)|\.(?![0-9.])|(?<![^-+*/=( ])\(|(?<=[0-9)] )\*(?= )"
    r"|\\(?:times|cdot|frac(?=\{[^\\]))(?![a-z]))"
    rf"|(?P<number>[0-9]++(?![.,{{'’eE\\\s])|[0-9]++(?= [^0-9])|{NUMERAL})"
    r"|(?P<lone>[A-Za-z](?![\w'’$]))"
    r"|(?P<blank>\\(?:left|right|[bB]igg?[lr]?|displaystyle)(?![a-z])|\\[,;:! ()]|&(?=\s*(?:=|\\approx))|[`~\u200b]"
    r"|[^\S\r\n]+|(?<![\w})])_++(?!\{)|_++(?![\w{\\]))"
    r"|(?P<money>(?:US|HK|[RAC])\$(?= ?[0-9])|(?:USD|EUR|GBP|RUB|CNY|RMB|INR|Rs\.?)(?= ?[0-9]))"
    rf"|(?P<name>(?=[a-z]{{2}})(?:{_FUNCTION_NAMES})(?!{_LETTER}))"
    r"|(?P<identifier>[A-Za-z]{2,}+(?:_[A-Za-z0-9]+)+)"
    rf"|(?P<words>{_WORD}(?: (?:{_LETTER} )?(?!(?:{_FUNCTION_NAMES})\b){_WORD}(?!_))*"
    r"|[\u0590-\u1fff\u3040-\u9fff\uac00-\ud7af]+)"
    rf"|(?P<letter>(?:{_LETTER}|[α-ορ-ω]|\\(?:alpha|beta|gamma|theta|lambda|phi|omega|mu)\b)"
    r"(?:_\{[^{}]{0,40}\}|_[A-Za-z0-9]+|[₀-₉]+)?)"
    rf"|(?P<line>\r?\n(?:{_LIST_MARKER})?|\r)"
    r"|(?P<annotation><<[^<>\n]{1,200}>>)"
    r"|(?P<degree>\^\s*(?:\\circ|\{\\circ\}))"
    rf"|(?P<text>{_TEXT}|\\[dt]?frac\{{{_TEXT}\}}\{{{_TEXT}\}})"
    r"|(?P<short>\\[dt]?frac ?[0-9]{2})"
    r"|(?P<group>\\(?:boxed|fbox|mathbf|mathrm|textbf|text|bm|boldsymbol|underline)\s*\{)"
    r"|(?P<layout>\\(?:begin|end)\{(?:align|equation|gather|split|eqnarray)[a-z]*\*?\})"
    r"|(?P<superscript>⁻?[⁰¹²³⁴-⁹]+)"
    r"|(?P<vulgar>[¼-¾⅐-⅞])"
    r"|(?P<ellipsis>\.{3,}|…+|\\[lc]?dots)"
    r"|(?P<subscript>_\{[^{}]{0,80}\}|_[A-Za-z0-9]|[₀-₉]+)"
    r"|(?P<symbol>\\[A-Za-z]+|\\.|\*\*|//|\$\$|[!<>=]=|=>|->|\S))"
)
_OPENING_MARKER = re.compile(_LIST_MARKER)
_TEXT_CONTENT = re.compile(r"\{([^{}]*)\}")
_WIDE_DIGITS = str.maketrans("０１２３４５６７８９．", "0123456789.")
_NAMES = {
    "sqrt": (FUNCTION, "sqrt"),
    "cbrt": (FUNCTION, "cbrt"),
    "abs": (FUNCTION, "abs"),
    "pi": (CONSTANT, "pi"),
    "mod": (OPERATOR, "mod"),
}
_VERBATIM = {"number": NUMBER, "lone": VARIABLE}
_UNREAD = (UNKNOWN, "")
_JOINING_WORDS = {"or", "and", "so", "if", "for", "then", "where", "when", "или", "и", "或"}


def tokenize(text: str, stretches: Iterable[Span]) -> list[Token]:
    """The tokens of those stretches, with a stop between each two."""
    return _Lexer(text if text.isascii() else text.translate(_WIDE_DIGITS)).run(stretches)


class _Lexer:
    def __init__(self, text: str) -> None:
        self._text = text
        self._tokens: list[Token] = []
        self._formula = range(0)

    def run(self, stretches: Iterable[Span]) -> list[Token]:
        text = self._text
        has_formula = "\\" in text or text.count("$") > 1
        formulas = (range(*match.span()) for match in FORMULA.finditer(text if has_formula else ""))
        beyond = range(len(text), len(text) + 1)
        for start, end in stretches:
            if self._tokens:
                self._add(STOP, ".", start, start)
            if start == 0 and (opening := _OPENING_MARKER.match(text, 0, end)):
                self._line(opening[0], *opening.span())
                start = opening.end()
            self._read(_PIECE.finditer(text, start, end), lambda: next(formulas, beyond))
        return self._tokens

    def _read(self, pieces: Iterator[re.Match[str]], next_formula: Callable[[], range]) -> None:
        tokens = self._tokens
        for match in pieces:
            name = match.lastgroup or ""
            start, end = match.span(name)
            while start >= self._formula.stop:
                self._formula = next_formula()
            piece = match[name]
            if name == "plain" or name in _VERBATIM:
                kind, spelling = SYMBOLS[piece] if name == "plain" else (_VERBATIM[name], piece)
                spaced = not tokens or tokens[-1].end < start
                tokens.append(Token(kind, spelling, start, end, spaced, start >= self._formula.start))
            elif name == "words":
                self._words(piece, start, end)
            elif name == "symbol":
                self._symbol(piece, start, end)
            elif name != "blank":
                self._other(name, piece, start, end)

    def _add(self, kind: Kind, text: str, start: int, end: int) -> None:
        spaced = not self._tokens or self._tokens[-1].end < start
        self._tokens.append(Token(kind, text, start, end, spaced, start in self._formula))

    def _follows(self, start: int, *kinds: Kind) -> bool:
        """With no space between."""
        return bool(self._tokens) and self._tokens[-1].end == start and self._tokens[-1].kind in kinds

    def _words(self, words: str, start: int, end: int) -> None:
        first = words.partition(" ")[0]
        # Letters in a formula, or a few stuck to a number, are a product of variables.
        is_product = start in self._formula or (len(first) <= 3 and self._follows(start, NUMBER, CLOSE))
        is_call = self._text[end : end + 1] == "("
        if first.isascii() and (is_call or (is_product and len(first) <= 3 and not is_unit(first))):
            self._add(UNKNOWN, words, start, end)
        else:
            self._add(WORDS, words, start, end)

    def _symbol(self, symbol: str, start: int, end: int) -> None:
        text = self._text
        kind, spelling = SYMBOLS.get(symbol, (UNKNOWN, symbol))
        before, after = text[start - 1 : start], text[end : end + 1]
        if symbol == "$" and self._formula and start in (self._formula.start, self._formula.stop - 1):
            return
        if symbol == "**":
            follows_operand = bool(self._tokens) and self._tokens[-1].kind in OPERAND_ENDS
            if not (
                follows_operand and (before == " ") == (after == " ") and re.match(r" ?[-(\d]", text[end : end + 2])
            ):
                return
            kind, spelling = OPERATOR, "^"
        elif symbol == "*" and self._is_emphasis(before, text[end : end + 2]):
            return
        elif symbol == "|" and start not in self._formula and (before in " \n" and after in " \n"):
            kind, spelling = STOP, ";"
        elif symbol == ":" and (before == " ") == (after == " ") and re.match(r" ?[(\d\\]", text[end : end + 2]):
            kind = OPERATOR if self._tokens and self._tokens[-1].kind is not STOP else kind
        elif symbol == "!" and not self._follows(start, *OPERAND_ENDS):
            kind, spelling = STOP, "."
        elif symbol == "(" and self._follows(start, VARIABLE) and not self._is_factor(end):
            self._tokens[-1].kind = UNKNOWN
        elif (symbol == "'" and not self._follows(start, VARIABLE)) or (
            kind is UNKNOWN and unicodedata.category(symbol[0]) == "So"
        ):
            kind = STOP
        self._add(kind, spelling, start, end)

    def _is_emphasis(self, before: str, after: str) -> bool:
        if before in " \n*" and after[:1] not in " \n":
            return not any(token.kind in OPERAND_ENDS for token in self._tokens[-2:])
        return before not in " \n" and after[:1] in "\n.,:;*" and not (after[:1] == "." and after[1:].isdigit())

    def _is_factor(self, end: int) -> bool:
        """x(x + 1) and 2x(3) multiply; f(2) is a call."""
        name = self._tokens[-1].text
        return name in "xх" or re.match(rf"\d*{re.escape(name)} ?[-+]", self._text[end : end + 12]) is not None

    def _other(self, name: str, piece: str, start: int, end: int) -> None:
        if name == "letter":
            self._add(VARIABLE, piece.replace("{", "").replace("}", ""), start, end)
        elif name == "line":
            self._line(piece, start, end)
        elif name == "name":
            self._add(*_NAMES.get(piece, _UNREAD), start, end)
        elif name == "money":
            self._add(CURRENCY, "$", start, end)
        elif name == "identifier":
            self._add(VARIABLE, piece, start, end)
        elif name == "text":
            self._boxed_text(piece, start, end)
        elif name == "group":
            self._add(OPEN, "{", start, end)
        elif name == "layout":
            self._add(BREAK, "\n", start, end)
        elif name == "degree":
            self._add(WORDS, "°", start, end)
        elif name == "superscript":
            self._add(OPERATOR, "^", start, start)
            digits = unicodedata.normalize("NFKC", piece)
            if piece[0] == "⁻":
                self._add(OPERATOR, "-", start, start)
            self._add(NUMBER, digits.lstrip("−"), start, end)
        elif name in ("vulgar", "short"):
            self._fraction(
                unicodedata.normalize("NFKC", piece).split("⁄") if name == "vulgar" else piece[-2:], start, end
            )
        elif name == "ellipsis" and self._follows(start, NUMBER) and not self._tokens[-1].text.isdigit():
            self._tokens[-1].end = end
        elif name != "annotation":  # a calculator's <<2*7=14>> only repeats the text around it
            self._add(UNKNOWN, piece, start, end)

    def _line(self, piece: str, start: int, end: int) -> None:
        marker = piece[-1]
        if marker in "\r\n":
            self._add(BREAK, "\n", start, end)
        elif start in self._formula and marker in "+-":
            self._add(OPERATOR, marker, end - 1, end)
        else:
            self._add(STOP, marker if marker == "-" else ".", end - 1, end)

    def _boxed_text(self, piece: str, start: int, end: int) -> None:
        content = "/".join(part.strip() for part in _TEXT_CONTENT.findall(piece))
        if content.strip(",") in _JOINING_WORDS or content.endswith(":"):
            self._add(STOP, ";", start, end)
        elif content:
            self._add(WORDS, content, start, end)

    def _fraction(self, parts: str | list[str], start: int, end: int) -> None:
        self._add(FUNCTION, "frac", start, start)
        for part in parts:
            self._add(OPEN, "{", start, start)
            self._add(NUMBER, part, start, start)
            self._add(CLOSE, "}", start, start)
        self._tokens[-1].end = end
