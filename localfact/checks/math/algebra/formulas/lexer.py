"""Text into tokens that keep their offsets. pylatexenc parses LaTeX's commands, arguments and environments."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache
from typing import Any

from localfact.checks.math.algebra.formulas.symbols import OPERAND_ENDS, OPERATORS, SYMBOLS, Token
from localfact.checks.math.wording import FORMULA
from localfact.text.numerals import NUMERAL
from localfact.types import Span

_LONGEST_COMMAND = 2000
_ENTRY = r"[-−]?[0-9]+(?:[./][0-9]+)?"
_ROW = rf" *{_ENTRY}(?:,? +{_ENTRY}){{1,5}} *"
_PIECE = re.compile(
    r"(?P<blank>[^\S\n]|\\ |\\(?:left|right)\.|[\u200b\u2061\ufe0f])"
    r"|(?P<line>(?:\n|\A)[ \t>]*(?:(?:[-*+•–]|\(?[0-9a-d]\)(?! [-+*/×÷=^] )|[0-9]{1,2}\.)(?=[ \t]))|\n[ \t>]*)"
    r"|(?P<label>[1-9] ?[x×] ?[1-9](?= [a-z]{4})|(?:[0-9]+|[nk]-?)(?:st|nd|rd|th)\b|i\.e\.|e\.g\.|w\.r\.t\.?"
    r"|(?<=\d )(?:[ck]?m|[mk]?g|[JNW])/(?:s|hr?|min|c?m|m?L|kg|mol)(?:\^?[23²³])?(?![a-z])"
    r"|[A-Za-z]-[a-z]{4,}|<<[^<>\n]{1,200}>>)"
    rf"|(?P<grid>\[{_ROW}(?:;{_ROW}){{1,5}}\]|[\[⎡]{_ROW}[\]⎤](?:\s{{1,20}}[\[⎢⎣]{_ROW}[\]⎥⎦]){{1,5}})"
    r"|(?P<derivative>(?:[d∂]|\\[dt]?frac\{(?:d|\\partial|\\mathrm\{d\}) ?)"
    r"(?:\^\{?(?P<order>[2-4])\}?|(?P<raised>[²³]))? ?"
    r"(?P<of>[A-Za-z])?(?:/[d∂]|\}\{(?:d|\\partial|\\mathrm\{d\}) ?)(?P<by>[a-zθ]|\\theta)(?![a-z])"
    r"(?:\^\{[2-4]\}|\^[2-4]|[²³])?(?P<shut>\})?)"
    rf"|(?P<number>[0-9]++(?![.,{{eE\\])|{NUMERAL})"
    r"|(?P<word>[A-Za-zÀ-ÖØ-öø-žА-яЁё]++(?:['’](?:s|t|ll|re|ve|d|m|[A-Z]\w+)\b)*|[\u3040-\u9fff\uac00-\ud7af]+)"
    r"|(?P<raise>[⁰¹²³⁴-⁹⁺⁻⁽⁾ⁿˣʸᵗᵏᵘⁱᵀ]+)|(?P<lower>[₀-₉₊₋₌ₙₖₓᵢ]+)|(?P<vulgar>[¼-¾⅐-⅞])"
    r"|(?P<symbol>\\[A-Za-z]+|\\.|\*\*|\$\$|<=>|[<>=]=|(?<= )!=|=>|->|\+/-|\.\.\.|\S)",
    re.DOTALL,
)
_FRACTIONS = ("frac", "dfrac", "tfrac", "cfrac")
_BINOMIALS = ("binom", "dbinom", "tbinom")
_TEXTS = ("text", "textrm", "textit", "mbox", "textbf")
_STYLES = ("boxed", "fbox", "mathbf", "mathrm", "mathit", "bm", "boldsymbol", "underline", "operatorname", "cancel")
_ARGUMENTS = {
    **dict.fromkeys((*_FRACTIONS, *_BINOMIALS), "{{"),
    **dict.fromkeys((*_TEXTS, *_STYLES, "mathbb", "tag", "pmod", "hspace", "color"), "{"),
    "sqrt": "[{",
}
_SETS = {"R": "reals", "Z": "integers"}
_SHORT_WORDS = frozenset(
    "am an as at be by do go he if in is it me my no of oh ok on or so to up us vs we ii iv eq lhs rhs "
    "cm mm km kg mg ml ft lb lbs hr hrs mph pm and any add all ask try why".split()
)
_STUCK = re.compile(r"([xyte]{0,2})(sin|cos|tan|sec|ln|log|sqrt|exp|pi)([xykn]?)")
_NEXT_WORD = re.compile(r" +(?!(?:and|or|is|be|if|for|by|times|where|when|given|[a-z]?(?:sin|cos|ln))\b)[\w(\\$*]")
_NEXT_SIGN = re.compile(r" ?[-−+*/^=·×≈<>≤≥](?!\*)(?![a-z]{4})|[²³⁴'′(]")
_POWER_AHEAD = re.compile(r" ?[-(\w]")


def tokenize(text: str) -> tuple[list[Token], list[Span]]:
    """The tokens, and the places of the boxes."""
    lexer, position = _Lexer(text), 0
    for formula in FORMULA.finditer(text):
        lexer.read(position, formula.start(), in_formula=False)
        lexer.add("BREAK", "\n", formula.start(), formula.start())
        lexer.read(*formula.span(), in_formula=True)
        lexer.add("BREAK", "\n", formula.end(), formula.end())
        position = formula.end()
    lexer.read(position, len(text), in_formula=False)
    return lexer.tokens, lexer.boxes


@cache
def _context() -> Any:
    from pylatexenc.macrospec import EnvironmentSpec, LatexContextDb, MacroSpec

    context = LatexContextDb()
    macros = [MacroSpec(name, arguments) for name, arguments in _ARGUMENTS.items()]
    context.add_context_category("math", macros=macros, environments=[EnvironmentSpec("array", "{")])
    context.set_unknown_macro_spec(MacroSpec(""))
    context.set_unknown_environment_spec(EnvironmentSpec(""))
    return context


class _Lexer:
    def __init__(self, text: str) -> None:
        self.tokens: list[Token] = []
        self.boxes: list[Span] = []
        self._text = text
        self._in_formula = self._in_matrix = self._in_bold = False
        self._offset = 0  # of the command that pylatexenc was given

    def add(self, kind: str, text: str, start: int, end: int) -> None:
        spaced = not self.tokens or self.tokens[-1].end < start or self.tokens[-1].kind == "BREAK"
        self.tokens.append(Token(kind, text, start, end, spaced, self._in_formula))

    def read(self, start: int, end: int, *, in_formula: bool) -> None:
        self._in_formula = in_formula
        while start < end and (piece := _PIECE.match(self._text, start, end)):
            is_command = piece.lastgroup == "symbol" and (piece[0][1:] in _ARGUMENTS or piece[0] == "\\begin")
            start = self._command(start, end) if is_command else self._piece(piece)

    def _last(self) -> str:
        return self.tokens[-1].kind if self.tokens else "STOP"

    def _piece(self, match: re.Match[str]) -> int:
        name, piece, (start, end) = match.lastgroup, match[0], match.span()
        if name == "symbol":
            self._symbol(piece, start, end)
        elif name == "number":
            # "(1,234)" is a pair, and so is "x = 1,2" unless the text has decimal commas.
            if "," in piece and not re.fullmatch(r"\d{1,3}(?:(?:,|,\\!\s?|\{,\})\d{3})+(?:\.\d+)?", piece):
                is_decimal = "{" in piece or re.search("[а-я]", self._text[max(0, start - 200) : end + 200])
                piece = piece if is_decimal else piece.partition(",")[0]
            self.add("NUMBER", piece, start, end := start + len(piece))
        elif name == "word":
            self._word(piece, start, end)
        elif name == "line":
            if self._in_formula:
                self.add("BREAK", "\n", start, end := start + 1)
            else:
                self._in_bold = False
                self.add("BREAK" if not piece.strip("\n \t>") else "STOP", "\n", start, end)
        elif name == "label" and piece[0] != "<":
            self.add("WORD", piece, start, end)
        elif name == "blank" and not self._in_formula and self._text.startswith("   ", start):
            self.add("BREAK", "\n", start, start)
        elif name == "derivative":
            end -= bool(match["shut"]) and piece[0] != "\\"
            order = unicodedata.normalize("NFKC", match["order"] or match["raised"] or "1")
            by = match["by"].replace("\\theta", "θ")
            self.add("DERIVED" if match["of"] else "BIG", f"{order} {by} {match['of'] or ''}".strip(), start, end)
        elif name in ("raise", "lower"):
            self.add(*SYMBOLS["^" if name == "raise" else "_"], start, start)
            self._spell("{" + unicodedata.normalize("NFKC", piece) + "}", start, end)
        elif name == "vulgar":
            self.add("FRACTION", "frac", start, start)
            self._spell("{" + unicodedata.normalize("NFKC", piece).replace("⁄", "}{") + "}", start, end)
        elif name == "grid":
            rows = (",".join(re.findall(_ENTRY, row)) for row in re.split(r"[;\]⎤⎥⎦]", piece[:-1]))
            self._spell("[[" + "],[".join(rows) + "]]", start, end)
        return end

    def _spell(self, source: str, start: int, end: int) -> None:
        """Tokens that all stand for one piece of the text."""
        for piece in re.findall(r"[0-9.]+|.", source):
            kind, text = SYMBOLS.get(
                piece, ("VARIABLE" if piece.isalpha() else "NUMBER" if piece.isascii() else "UNKNOWN", piece)
            )
            self.add(kind, text, start, start)
        self.tokens[-1].end = end

    def _symbol(self, symbol: str, start: int, end: int) -> None:
        before, after = self._text[start - 1 : start], self._text[end : end + 2]
        kind, text = SYMBOLS.get(symbol, ("UNKNOWN", symbol))
        follows_operand, is_plain = self._last() in OPERAND_ENDS, not self._in_formula
        if symbol == "**":
            if follows_operand and (before == " ") == after.startswith(" ") and _POWER_AHEAD.match(after):
                kind, text = ("BREAK", "\n") if self._in_bold and before == " " else SYMBOLS["^"]
            else:
                kind, text, self._in_bold = "BREAK", "\n", not self._in_bold
        elif symbol == "*" and is_plain and (before in " \n") != (after[:1] in " \n.,:"):
            kind = "BREAK"
        elif self._in_matrix and symbol in ("&", "\\\\"):
            self._spell("," if symbol == "&" else "],[", start, end)
            kind = "BLANK"
        elif symbol == "\\circ" and "^" not in self._text[max(0, start - 3) : start]:
            kind = "UNKNOWN"
        elif symbol == ":":
            kind = "UNKNOWN" if follows_operand and (before == " " or after[:1].isalnum()) else "STOP"
        elif (kind in ("BANG", "PRIME") and not (follows_operand and before != " ") and symbol != "\\prime") or (
            symbol == "|" and is_plain and before in " \n" and after[:1] in " \n"
        ):
            kind = "STOP"
        elif kind in ("BEGIN", "END") and is_plain and self._is_set(symbol, before):
            kind, text = ("OPEN" if kind == "BEGIN" else "CLOSE"), "set"
        elif kind == "UNKNOWN" and unicodedata.category(symbol[0]) == "So":
            kind = "STOP"
        if kind != "BLANK":
            self.add(kind, text, start, end)

    def _is_set(self, brace: str, before: str) -> bool:
        if brace == "{":
            return before not in ("^", "_")
        opening = next((one for one in reversed(self.tokens[-60:]) if one.kind == "BEGIN" or one.text == "set"), None)
        return opening is not None and opening.kind == "OPEN"

    def _word(self, word: str, start: int, end: int) -> None:
        last, text = self._last(), self._text
        is_stuck = last in ("NUMBER", "CLOSE", "END") and self.tokens[-1].end == start
        by_sign = last in (*OPERATORS, "RELATION") or _NEXT_SIGN.match(text, end) is not None
        if word in SYMBOLS and (word != "degrees" or last in OPERAND_ENDS):
            self.add(*SYMBOLS[word], start, end)
        elif stuck := _STUCK.fullmatch(word):
            for place in (*range(len(stuck[1])), -1, *range(stuck.start(3), len(word))):
                part, at = (stuck[2], stuck.start(2)) if place < 0 else (word[place], place)
                self.add(*SYMBOLS.get(part, ("VARIABLE", part)), start + at, start + at + len(part))
        elif len(word) == 1 and (word.isascii() or word == "х" or (word == "у" and by_sign)):
            is_article = word in "aAI" and not by_sign and not is_stuck and _NEXT_WORD.match(text, end)
            is_unit = word in "mgshlLAJKNVW" and last == "NUMBER" and not is_stuck and not by_sign
            kind = "WORD" if not self._in_formula and (is_article or is_unit) else "VARIABLE"
            self.add(kind, {"х": "x", "у": "y"}.get(word, word), start, end)
        elif word.isascii() and word.isalpha() and self._is_product(word, is_stuck=is_stuck, by_sign=by_sign):
            for place, letter in enumerate(word, start):
                self.add("VARIABLE", letter, place, place + 1)
        else:
            self.add("WORD", word, start, end)

    def _is_product(self, word: str, *, is_stuck: bool, by_sign: bool) -> bool:
        if self._in_formula:
            return len(word) <= 3 and word not in ("or", "and", "for", "cm", "km")
        if word.lower() in _SHORT_WORDS and word != "IV":
            return False
        if len(word) == 2:
            return is_stuck or by_sign or word.isupper() or re.fullmatch("d[xytuv]|x[yz]|yz", word) is not None
        return len(word) == 3 and (
            is_stuck or (by_sign and not re.search("[aeiouAEIOU]", word[1:] + word[0].strip("a")))
        )

    def _command(self, start: int, end: int) -> int:
        from pylatexenc.latexwalker import LatexWalker, LatexWalkerError

        source = self._text[start : min(end, start + _LONGEST_COMMAND)].replace("%", "％").replace("$", " ")
        kept, was_in_formula = len(self.tokens), self._in_formula
        self._offset, self._in_formula = start, True
        try:
            nodes, _, length = LatexWalker(source, _context(), tolerant_parsing=False).get_latex_nodes(read_max_nodes=1)
            self._nodes(nodes)
        except (LatexWalkerError, RecursionError):
            del self.tokens[kept:]
            length = len(source.partition("\n")[0])
            self.add("UNKNOWN", "\\", start, start + length)
        self._in_formula, self._in_matrix = was_in_formula, False
        return start + max(1, int(length))

    def _nodes(self, nodes: Iterable[Any]) -> None:
        position = 0
        for node in nodes:
            start, end = self._offset + node.pos, self._offset + node.pos + node.len
            name = getattr(node, "macroname", None)
            if end <= position:
                continue
            if name in _ARGUMENTS and not ((piece := _PIECE.match(self._text, start)) and piece["derivative"]):
                self._macro(name, node.nodeargd.argnlist if node.nodeargd else [], start, end)
            elif hasattr(node, "environmentname"):
                self._environment(node.environmentname, node.nodelist, start, end)
            elif hasattr(node, "nodelist"):
                self._group(node)
            else:
                # A piece may be longer than a node, as 1{,}000 is.
                position = max(start, position)
                while position < end and (piece := _PIECE.match(self._text, position)):
                    position = self._piece(piece)

    def _group(self, node: Any) -> None:
        start, end = self._offset + node.pos, self._offset + node.pos + node.len
        self.add("BEGIN", "{", start, start)
        if hasattr(node, "chars"):  # the 1 of \frac12
            self._spell(node.chars, start, end)
        else:
            self._nodes(getattr(node, "nodelist", [node]))
        self.add("END", "}", end, end)

    def _macro(self, name: str, arguments: list[Any], start: int, end: int) -> None:
        if not arguments or arguments[-1] is None:
            self.add("UNKNOWN", name, start, end)
            return
        last = arguments[-1]
        content = last.latex_verbatim().strip("{} ")
        if name in _STYLES or (name in _TEXTS and not re.search(r"[^\W\d]{2}|^[A-Za-z]$", content.lstrip("\\"))):
            if name in ("boxed", "fbox"):
                self.boxes.append(Span(start, end))
            self._nodes(getattr(last, "nodelist", [last]))
        elif name in _TEXTS:
            kind, text = SYMBOLS[content] if len(content) > 1 and content in SYMBOLS else ("WORD", content)
            self.add(kind, text, start, end)
        elif name == "mathbb":
            self.add("CONSTANT" if content in _SETS else "UNKNOWN", _SETS.get(content, content), start, end)
        elif name in ("tag", "hspace", "color"):
            self.add("BREAK", "\n", start, end)
        else:
            kinds = {"sqrt": "ROOT" if len(arguments) > 1 and arguments[0] else "RADICAL", "pmod": "MODULO"}
            self.add(kinds.get(name, "FRACTION"), name if name in kinds else name[-4:], start, start)
            for argument in filter(None, arguments):
                self._group(argument)

    def _environment(self, name: str, body: list[Any], start: int, end: int) -> None:
        outer = self._in_matrix
        self._in_matrix = name.endswith("matrix") or (name == "array" and self._last() in ("OPEN", "BAR"))
        if name == "vmatrix":
            self.add("FUNCTION", "det", start, start)
        if self._in_matrix:
            self._spell("[[", start, start)
        self._nodes(body)
        if self._in_matrix:
            while self._last() == "BREAK":
                self.tokens.pop()
            if [token.text for token in self.tokens[-3:]] == list("],["):
                del self.tokens[-3:]
            self._spell("]]", end, end)
        self._in_matrix = outer
