"""Tokens into a tree. It reads as far as it can, since a calculation ends where the prose resumes."""

from fractions import Fraction

from localfact.checks.math.arithmetic.parse.tokens import (
    BAR,
    CLOSE,
    CONSTANT,
    CURRENCY,
    FUNCTION,
    NUMBER,
    OPEN,
    OPERATOR,
    POSTFIX,
    STOP,
    UNIT,
    VARIABLE,
    Kind,
    Token,
)
from localfact.checks.math.arithmetic.parse.tree import Measure, Node, Number, Operation, Variable, exactly, unwrapped
from localfact.checks.math.arithmetic.parse.units import Unit, read_unit
from localfact.text.numerals import read_numeral

_DEEPEST = 60
_MOST_OPERATORS = 250
_END = Token(STOP, "", 0, 0)
_CLOSERS = {"(": ")", "[": "]", "{": "}", "floor": "floor", "ceil": "ceil"}
_PRODUCTS = {"*": "*", "of": "*", "out of": "/", "/": "/", "÷": "/", ":": "/", "//": "//", "mod": "mod"}
_WITH_CONSTANT = {
    "sqrt": ("^", Fraction(1, 2)),
    "root": ("^", Fraction(1, 2)),
    "cbrt": ("^", Fraction(1, 3)),
    "squared": ("^", Fraction(2)),
    "cubed": ("^", Fraction(3)),
    "half": ("/", Fraction(2)),
    "twice": ("*", Fraction(2)),
    "‰": ("/", Fraction(1000)),
}
_OF_TWO = {"frac": "/", "binom": "binom", "add": "+", "subtract": "-", "multiply": "*", "divide": "/"}
_CONJUNCTIONS = {"and", "or", "but", "so", "while", "whereas", "then", "и", "а", "но", "или", "和", "而"}
_AFTER_A_PLAIN_OPERAND = {"+", "-", "*", "/", ")", "}", _END.text}  # most operands need no closer look
_ANDS = ("and", "и", "又", "целых", "целая")
_JUXTAPOSED = (OPEN, VARIABLE, CONSTANT, FUNCTION)


class _Mismatch(Exception):
    pass


def parse_prefix(tokens: list[Token], start: int, *, decimal_comma: bool) -> tuple[Node, int] | None:
    """The longest expression that begins at `start`, and where it ends."""
    parser = _Parser(tokens, start, decimal_comma)
    try:
        return parser.sum(), parser.place
    except _Mismatch:
        return None


def _apply(name: str, *operands: Node) -> Node:
    if name in _WITH_CONSTANT:
        operator, constant = _WITH_CONSTANT[name]
        return Operation(operator, (*operands, exactly(constant)))
    return Operation(name, operands)


def _number(token: Token, decimal_comma: bool) -> Number:
    numerals = read_numeral(token.text, decimal_comma=decimal_comma) if token.kind is NUMBER else ()
    if not numerals:
        raise _Mismatch
    return Number(numerals)


class _Parser:
    def __init__(self, tokens: list[Token], start: int, decimal_comma: bool) -> None:
        self.place = start
        self._tokens = tokens
        self._decimal_comma = decimal_comma
        self._depth = 0
        self._operators = 0

    def _peek(self, ahead: int = 0) -> Token:
        try:
            return self._tokens[self.place + ahead]
        except IndexError:
            return _END

    def _expect(self, kind: Kind, text: str) -> None:
        if self._peek().kind is not kind or self._peek().text != text:
            raise _Mismatch
        self.place += 1

    def _count_operator(self) -> None:
        self._operators += 1
        if self._operators > _MOST_OPERATORS:
            raise _Mismatch

    def sum(self) -> Node:
        node = self._product()
        while (token := self._peek()).kind is OPERATOR and token.text in ("+", "-"):
            if self._is_sign_after_prose(token):
                break
            mark = self.place
            self.place += 1
            try:
                self._count_operator()
                node = Operation(token.text, (node, self._product()))
            except _Mismatch:
                self.place = mark
                break
        return node

    def _is_sign_after_prose(self, sign: Token) -> bool:
        """As in "after 3 days it fell to -5 + 2"."""
        before = self._tokens[self.place - 1]
        is_prose = before.kind is UNIT and (
            " " in before.text or before.text in _CONJUNCTIONS or sign.in_formula > before.in_formula
        )
        return is_prose and sign.spaced and not self._peek(1).spaced

    def _product(self) -> Node:
        node = self._signed()
        divided = False
        while True:
            token, mark = self._peek(), self.place
            try:
                if token.kind is OPERATOR and token.text in _PRODUCTS:
                    self._count_operator()
                    self.place += 1
                    name = _PRODUCTS[token.text]
                    operand = self._divisor(token) if name == "/" else self._signed()
                    regrouped = divided and token.text == "of"
                elif token.kind is OPERATOR and token.text == "off":  # what is left to pay, or what is saved
                    self._count_operator()
                    self.place += 1
                    price = self._signed()
                    return _apply("either", _apply("*", _apply("-", exactly(1), node), price), _apply("*", node, price))
                elif token.kind in _JUXTAPOSED and self._may_juxtapose(token):
                    self._count_operator()
                    name, operand, regrouped = "*", self._power(), divided
                else:
                    return node
            except _Mismatch:
                self.place = mark
                return node
            product = Operation(name, (node, operand))
            if regrouped and isinstance(node, Operation):
                dividend, divisor = node.operands
                product = Operation("either", (product, _apply("/", dividend, _apply("*", divisor, operand))))
            node, divided = product, name == "/"

    def _may_juxtapose(self, token: Token) -> bool:
        before = self._tokens[self.place - 1]
        if before.kind is UNIT or token.text in ("half", "twice", "sum", "product"):
            return False
        return token.kind is not VARIABLE or token.in_formula or not token.spaced or before.kind is NUMBER

    def _divisor(self, operator: Token) -> Node:
        """In 6 ÷ 1/2 and 6 / 1/2 the tight fraction is one number."""
        divisor = self._signed()
        slash, after = self._peek(), self._peek(1)
        is_tight = slash.text == "/" and not slash.spaced and not after.spaced and after.kind is NUMBER
        if is_tight and (operator.text != "/" or operator.spaced):
            self.place += 1
            return _apply("/", divisor, self._power())
        return divisor

    def _signed(self) -> Node:
        token = self._peek()
        if (token.kind is NUMBER or token.kind is VARIABLE) and self._peek(1).text in _AFTER_A_PLAIN_OPERAND:
            self.place += 1
            return Variable(token.text) if token.kind is VARIABLE else _number(token, self._decimal_comma)
        self._depth += 1
        try:
            if self._depth > _DEEPEST:
                raise _Mismatch
            if token.kind is OPERATOR and (token.text == "-" or (token.text == "+" and not self._peek(1).spaced)):
                self.place += 1
                operand = self._signed()
                return _apply("negate", operand) if token.text == "-" else operand
            if token.kind is CURRENCY:
                self.place += 1
                amount = self._signed()
                unit = amount.unit if isinstance(amount, Measure) else Unit("")
                size = Fraction(1) if unit.dimension else unit.size  # only "per hour" counts, as "$" is the unit
                return Measure(unwrapped(amount), read_unit("$")._replace(magnitude=unit.magnitude, size=size))
            return self._power()
        finally:
            self._depth -= 1

    def _power(self) -> Node:
        node = self._postfixes(self._atom())
        if self._peek().text == "^":
            self._count_operator()
            self.place += 1
            exponent = self._signed()
            node = _apply("^", node, unwrapped(exponent))
            if isinstance(exponent, Measure):
                return Measure(node, exponent.unit)
        return self._measure(node) if self._peek().kind is UNIT else node

    def _postfixes(self, node: Node) -> Node:
        while (token := self._peek()).kind is POSTFIX:
            self._count_operator()
            self.place += 1
            if token.text != "!":
                node = _apply("percent" if token.text == "%" else token.text, node)
            elif self._peek().text == "!":
                raise _Mismatch  # a double factorial, or only excitement
            else:
                node = _apply("factorial", node)
        return node

    def _measure(self, amount: Node) -> Node:
        words = self._peek().text
        unit = read_unit(words)
        self.place += 1
        if words.startswith("and a half"):
            return _apply("mixed", amount, exactly(Fraction(1, 2)))
        # 2 hours 30 minutes is one quantity.
        is_short = len(words.removesuffix(" and").removesuffix(" и").split()) == 1
        if unit.dimension and is_short and self._peek().kind is NUMBER and self._peek(1).kind is UNIT:
            smaller = read_unit(self._peek(1).text)
            if smaller.dimension == unit.dimension and smaller.size < unit.size:
                rest = unwrapped(self._measure(self._number()))
                amount = _apply("mixed", amount, _apply("*", rest, exactly(smaller.size / unit.size)))
        return Measure(amount, unit)

    def _atom(self) -> Node:
        token = self._peek()
        if token.kind is NUMBER:
            return self._mixed(self._number()) if token.text.isdigit() else self._number()
        self.place += 1
        if token.kind is VARIABLE:
            return Variable(token.text)
        if token.kind is CONSTANT:
            return Operation("pi", ())
        if token.kind is OPEN:
            inner = self.sum()
            self._expect(CLOSE, _CLOSERS[token.text])
            return _apply(token.text, inner) if token.text in ("floor", "ceil") else inner
        if token.kind is BAR:
            inner = self.sum()
            self._expect(BAR, "|")
            return _apply("abs", inner)
        if token.kind is FUNCTION:
            self._count_operator()
            return self._call(token.text)
        raise _Mismatch

    def _call(self, name: str) -> Node:
        if name in _OF_TWO:
            first, second = self._argument(), self._argument()
            return _apply(_OF_TWO[name], *((second, first) if name == "subtract" else (first, second)))
        if name in ("sum", "product"):
            first = self._number()
            if self._peek().text not in _ANDS:
                raise _Mismatch
            self.place += 1
            return _apply("+" if name == "sum" else "*", first, self._number())
        if name == "sqrt" and self._peek().text == "[":
            degree = self._argument()
            return _apply("^", self._argument(), _apply("/", exactly(1), degree))
        return _apply(name, self._signed() if name in ("half", "twice") else self._argument())

    def _argument(self) -> Node:
        if self._peek().kind is FUNCTION:
            return self._signed()
        return self._number() if self._peek().kind is NUMBER else self._atom()

    def _number(self) -> Number:
        number = _number(self._peek(), self._decimal_comma)
        self.place += 1
        return number

    def _mixed(self, whole: Number) -> Node:
        """2 1/2, 2 and 1/2, and 2\\frac{1}{2}, which may also be a product."""
        following = self._peek()
        if following.kind is not NUMBER and following.text != "frac" and following.text not in _ANDS:
            return whole
        skip = following.text in _ANDS
        texts = [self._peek(skip + ahead).text for ahead in range(7)]
        if texts[1] == "/" and not self._peek(skip + 1).spaced:
            top, bottom, length = texts[0], texts[2], 3
        elif [texts[index] for index in (0, 1, 3, 4, 6)] == ["frac", "{", "}", "{", "}"]:
            top, bottom, length = texts[2], texts[5], 7
        else:
            return whole
        if not (top.isdigit() and bottom.isdigit() and len(top + bottom) < 20 and int(top) < int(bottom)):
            return whole
        self.place += skip + length
        part = exactly(Fraction(int(top), int(bottom)))
        mixed = _apply("mixed", whole, part)
        return Operation("either", (mixed, _apply("*", whole, part))) if length == 7 else mixed
