"""What the words around numbers do: "x" and "times" multiply, "is" equates, and the rest become units."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from localfact.checks.math.arithmetic.parse.tokens import (
    ABOUT,
    BAR,
    CLOSE,
    CURRENCY,
    EQUALS,
    FUNCTION,
    IS,
    NUMBER,
    OPEN,
    OPERAND_ENDS,
    OPERAND_STARTS,
    OPERATOR,
    POSTFIX,
    RELATION,
    STOP,
    UNIT,
    VARIABLE,
    WORDS,
    Kind,
    Token,
)
from localfact.checks.math.arithmetic.parse.units import is_unit

_ROUGHLY = "approximately|approx|about|roughly|around|nearly|almost|примерно|приблизительно|около"
# Words that stand directly before an operand. The first alternative that reaches their end wins.
_INFIX = {
    (RELATION, ABOUT): rf"(?:is|equals?|составляет|равно|будет|это) (?:{_ROUGHLY})(?: equal to)?"
    rf"|(?:{_ROUGHLY}) (?:equals|равно)|约等于|大?约[为是]",
    (RELATION, EQUALS): "(?:which |that )?(?:is equal to|equals?)|равн(?:о|ы|а|яется)|равен|就?等于",
    (RELATION, IS): "(?:which |that )?(?:is|are|gives(?: us)?|makes|yields|comes to|results in|would be|will be"
    "|(?:comes|works) out (?:to|at|as)|totals|adds up to)"
    "|(?:что )?(?:составля[ею]т|составит|будет|это|да[её]т|получ(?:ится|аем|им|ается))|就?是|为|得到?",
    (OPERATOR, "+"): "plus|added to|плюс|прибавить|加上?",
    (OPERATOR, "-"): "minus|минус|отнять|вычесть|减去?",
    (OPERATOR, "*"): "times|multiplied by|умнож(?:ить|енное) на|乘以?",
    (OPERATOR, "÷"): "divided by|(?:раз|по)?дел(?:ить|[её]нное) на|除以",
    (OPERATOR, "out of"): "out of",
    (OPERATOR, "^"): "(?:raised )?to the power of|в степени",
}
_PREFIX = {
    "sqrt": "square root of|(?:квадратный )?корень из|根号",
    "cbrt": "cube root of|кубический корень из",
    "half": "half of|половина(?: от)?",
    "twice": "twice",
    "sum": "sum of|сумма(?: чисел)?",
    "product": "product of|произведение(?: чисел)?",
}
_POSTFIX = {
    "%": "percent|per cent|процент(?:а|ов)?",
    "squared": "squared|в квадрате|的平方(?!根)",
    "cubed": "cubed|в кубе|的立方(?!根)",
    "root": "的(?:算术)?平方根",
    "half": "的一半",
}
_EDGE = r"(?<![A-Za-zА-Яа-я])"
_ENDS_IN_INFIX = re.compile(_EDGE + "(?:" + "|".join(f"({words})" for words in _INFIX.values()) + ")$", re.IGNORECASE)
_ENDS_IN_PREFIX = re.compile(
    _EDGE + "(?:the )?(?:" + "|".join(f"({words})" for words in _PREFIX.values()) + ")$", re.IGNORECASE
)
_STARTS_WITH_POSTFIX = re.compile("(?:" + "|".join(f"({words})" for words in _POSTFIX.values()) + ")(?![a-zа-я]) ?")
_LET_BE = re.compile(r"[Ll]et ([A-Za-z]) (be)$")
_ONLY_ROUGHLY = re.compile(_ROUGHLY)
_ASSIGNS = re.compile(r"=(?:(?<=[^\W\d]{2}=)|(?<=[^\W\d]{2} =)) ?\$?[-\d]")
_ASSIGNED_NAME = re.compile(r"(?:^|[,;.:] |\b(?i:let|and|if|where|given|пусть|и) )([^\W\d]{2,20}) ?\Z", re.MULTILINE)
_STUCK_UNIT = re.compile(r"[0-9](?:(?:k[gm]|[cm]m|m[gl]|min|m/s)\b|m²)")
_RELATING_WORD = re.compile(
    r" (?:is|are|equals?|gives|makes|yields|comes|results|be|works|totals|adds|get|obtain|leaves|produces)"
    r"(?: [a-z]+){0,3} [^a-zA-Z]{0,6}[0-9\\]"
)
_CALCULATES = re.compile(
    r"[-+*/^%!x]|\\[a-z]|plus|minus|times|ultipl|ivid|[Aa]dd|ubtract|out of|power|root|sqrt|cent|[Hh]alf|[Tt]wice"
    r"|[Ss]um|[Pp]roduct|squared|cubed|mod|[Ll]et . be"
)
_ABBREVIATIONS = re.compile(r"(?:руб|коп|тыс|млн|млрд|шт|мин|сек|чел|кв|ост|р|ч|lbs?|oz|ft|hrs?|mins?|sq|approx)")
_LETTERS_THAT_ARE_WORDS = set("aAIвиВИсСкКуУоОаАяЯ")
_UNIT_LETTERS = set("mgshlLtNVWJAKCFмглтчср")
_SUMS_OF_MONEY = {"k": "k", "K": "k", "M": "million", "B": "billion"}
_PHRASE_ROOM = 32
_LONGEST_REMARK = 12
_ARITHMETIC = (OPERATOR, RELATION)
_SETTLED = (NUMBER, OPERATOR, CLOSE, OPEN, RELATION, FUNCTION)
_MAY_BEGIN_A_UNIT = {"$", "/", "-", "^", "("}
_TAKE_A_UNIT = (*OPERAND_ENDS, UNIT, BAR)
_EDGE_TOKEN = Token(STOP, ".", 0, 0, spaced=True)


def may_relate(text: str) -> bool:
    """Quick, and never wrongly false."""
    if "=" in text or not text.isascii() or "\\approx" in text or "\\sim" in text:
        return True
    return _RELATING_WORD.search(text) is not None and _CALCULATES.search(text) is not None


class Names(NamedTuple):
    variables: set[str]  # the words that the text gives values to
    units: set[str]  # the letters that it measures in: beside "3kg", "500g" is no multiple of g


def names_in(text: str) -> Names:
    signs = (sign.start() for sign in _ASSIGNS.finditer(text))
    assigned = (_ASSIGNED_NAME.search(text, max(0, sign - _PHRASE_ROOM), sign) for sign in signs)
    return Names({name[1] for name in assigned if name}, set("mgshlL" if _STUCK_UNIT.search(text) else ""))


def interpret(tokens: list[Token], names: Names) -> list[Token]:
    read = [_EDGE_TOKEN]
    padded = [*tokens, _EDGE_TOKEN, _EDGE_TOKEN, _EDGE_TOKEN]
    for place, token in enumerate(tokens):
        if token.kind in _SETTLED and token.text != ":":
            read.append(token)
            continue
        if token.kind is VARIABLE:
            token = _letter(read, token, padded[place + 1 : place + 3], names)
        if token.kind is WORDS:
            read.extend(_words(read, token, padded[place + 1 : place + 3], names.variables))
        elif not _is_idle(read[-1], token, padded[place + 1]):
            read.append(_mark(read, token, padded[place + 1]) if token.text in ":%;" else token)
    return _attach_units(read[1:])


def _starts_operand(ahead: list[Token]) -> bool:
    first, second = ahead
    return first.kind in OPERAND_STARTS or (first.text == "-" and second.kind in OPERAND_STARTS and not second.spaced)


def _has_operand(read: list[Token]) -> bool:
    """Whether the tokens end in a quantity, perhaps with its unit."""
    for token in reversed(read[-6:]):
        if token.kind not in (WORDS, CURRENCY) and token.text != "/":
            return token.kind in OPERAND_ENDS
    return False


def _letter(read: list[Token], token: Token, ahead: list[Token], names: Names) -> Token:
    before, after, letter = read[-1], ahead[0], token.text
    if letter in ("x", "X", "х", "Х") and _has_operand(read) and _starts_operand(ahead):
        is_coefficient = not token.spaced and after.kind is not NUMBER and after.kind is not CURRENCY
        if not is_coefficient and (after.text != "-" or after.spaced):
            return replace(token, kind=OPERATOR, text="*")
    if len(letter) > 1 or (token.in_formula and letter.isascii()):
        return token
    if after.text in ("-", "&") and not after.spaced and not ahead[1].spaced and ahead[1].kind is WORDS:
        return replace(token, kind=WORDS)  # T-shirts
    if letter in names.units and before.kind is NUMBER:
        return replace(token, kind=WORDS)
    if letter == "х":
        return replace(token, text="x")
    if letter in _SUMS_OF_MONEY and before.kind is NUMBER and not token.spaced and read[-2].kind is CURRENCY:
        return replace(token, kind=WORDS, text=_SUMS_OF_MONEY[letter])
    if before.kind is NUMBER and not token.spaced:
        is_word = not letter.isascii()
    elif before.kind is NUMBER or before.text == "°" or (before.text == "/" and read[-2].kind is WORDS):
        is_word = letter in _UNIT_LETTERS or (letter in _LETTERS_THAT_ARE_WORDS and after.kind not in _ARITHMETIC)
        is_word = is_word or (letter in "Rr" and after.kind is NUMBER)
    else:
        is_word = letter in _LETTERS_THAT_ARE_WORDS and after.kind in (WORDS, NUMBER, CURRENCY)
    return replace(token, kind=WORDS) if is_word else token


def _is_idle(before: Token, token: Token, after: Token) -> bool:
    """The dot of "5 руб. + 3 руб.", and the comma or dash before "which is"."""
    if token.kind is not STOP:
        return False
    if token.text == "." and before.kind is WORDS and _ABBREVIATIONS.fullmatch(before.text):
        return after.kind in _ARITHMETIC or after.text[:1].islower() or before.text in ("ост", "approx")
    return after.kind is WORDS and after.text.startswith(
        ("which equals", "which is", "which gives", "which comes", "which works", "это", "что равно")
    )


def _mark(read: list[Token], token: Token, after: Token) -> Token:
    if token.text == ":" and token.kind is OPERATOR:
        divides = _has_operand(read) and (read[-1].kind is not WORDS or is_unit(read[-1].text))
        return token if divides else replace(token, kind=STOP)
    if token.text == "%" and after.kind is NUMBER and token.spaced == after.spaced:
        return replace(token, kind=OPERATOR, text="mod")
    return token


def _part(token: Token, start: int, end: int, kind: Kind = WORDS, text: str | None = None) -> Token:
    """The words of \\text{...} do not line up with its offsets, so their parts all take the whole."""
    place = (token.start + start, token.start + end)
    if len(token.text) != token.end - token.start:
        place = (token.start, token.end)
    return Token(kind, text or token.text[start:end], *place, token.spaced or start > 0, token.in_formula)


def _words(read: list[Token], token: Token, ahead: list[Token], names: set[str]) -> Iterator[Token]:
    """A generator, so that `read` already holds each part when the next is decided."""
    if read[-1].kind in OPERAND_ENDS and (match := _STARTS_WITH_POSTFIX.match(token.text)):
        yield _part(token, 0, len(match[0].rstrip()), POSTFIX, list(_POSTFIX)[(match.lastindex or 1) - 1])
        if match.end() == len(token.text):
            return
        token = _part(token, match.end(), len(token.text))
    words, last = token.text, token.text.rpartition(" ")[2]
    if last in names and not (last == words and read[-1].kind in OPERAND_ENDS) and read[-1].text != "/":
        is_operand = ahead[0].kind in _ARITHMETIC or (last == words and read[-1].kind is OPERATOR)
        if is_operand and (last == words or read[-1].kind not in OPERAND_ENDS):
            yield from _split(token, len(words) - len(last), VARIABLE, last)
            return
    if not _starts_operand(ahead):
        yield token
    elif read[-1].kind is RELATION and _ONLY_ROUGHLY.fullmatch(words):
        read[-1] = replace(read[-1], text=ABOUT if read[-1].text != IS else IS)
    elif match := _LET_BE.search(words, max(0, len(words) - _PHRASE_ROOM)):
        yield _part(token, 0, match.start(1) - 1)
        yield _part(token, *match.span(1), VARIABLE)
        yield _part(token, *match.span(2), RELATION, EQUALS)
    elif words in ("of", "of the", "от", "от числа", "的") and _is_share(read, words):
        yield replace(token, kind=OPERATOR, text="of")
    elif words == "off" and read[-1].text == "%" and ahead[0].kind is CURRENCY:
        yield replace(token, kind=OPERATOR)
    elif match := _ENDS_IN_PREFIX.search(words, max(0, len(words) - _PHRASE_ROOM)):
        yield from _split(token, match.start(), FUNCTION, list(_PREFIX)[(match.lastindex or 1) - 1])
    elif _has_operand(read) and len(words) < 2 * _PHRASE_ROOM and (match := _ENDS_IN_INFIX.search(words)):
        lead = words[: match.start()]
        is_close = len(lead.split()) <= 1 and (lead.isascii() or " " in lead or len(lead) <= 3 or "等于" in words)
        yield from _split(token, match.start(), *list(_INFIX)[(match.lastindex or 1) - 1]) if is_close else [token]
    else:
        yield token


def _split(token: Token, place: int, kind: Kind, text: str) -> Iterator[Token]:
    if lead := token.text[:place].rstrip():
        yield _part(token, 0, len(lead))
    yield _part(token, place, len(token.text), kind, text)


def _is_share(read: list[Token], words: str) -> bool:
    """As in "15% of 240" and "3/4 of 80", but not "3 of 5"."""
    last = read[-1]
    if words == "的":
        return _has_operand(read)
    if last.kind is NUMBER:
        return read[-2].text == "/" or last.text.startswith(("0.", "0,", "."))
    return last.text in ("%", "}") or (last.text == ")" and len(read) > 3 and read[-3].text == "/")


def _attach_units(tokens: list[Token]) -> list[Token]:
    """Fold what follows a quantity (words, "/hour", "^2", a remark in brackets) into one token."""
    folded = [_EDGE_TOKEN]
    padded = [*tokens, *[_EDGE_TOKEN] * 4]
    place = 0
    while place < len(tokens):
        token, last = tokens[place], folded[-1]
        may_begin = token.kind is WORDS or token.text in _MAY_BEGIN_A_UNIT
        if may_begin and last.kind in _TAKE_A_UNIT and (length := _unit_length(padded, place, last)):
            text = " ".join(part.text for part in tokens[place : place + length]).replace("^ ", "^")
            end = tokens[place + length - 1].end
            if last.kind is UNIT:
                folded[-1] = replace(last, text=f"{last.text[:200]} {text}", end=end)
            else:
                folded.append(replace(token, kind=UNIT, text=text, end=end))
            place += length
            continue
        folded.append(token)
        place += 1
    return folded[1:]


def _unit_length(tokens: list[Token], place: int, last: Token) -> int:
    token, after = tokens[place], tokens[place + 1]
    if token.kind is WORDS:
        return 1
    if token.kind is CURRENCY:
        return int(after.kind is not NUMBER)
    if token.text in ("/", "-") and after.kind is WORDS:
        return 2 if token.text == "/" or not (token.spaced or after.spaced) else 0
    if token.text == "^" and last.kind is UNIT:
        inner = [part.text for part in tokens[place + 1 : place + 4]]
        return 2 if inner[0] in ("2", "3") else 4 if inner in (["{", "2", "}"], ["{", "3", "}"]) else 0
    if token.text == "(" and token.kind is OPEN:
        inside = tokens[place + 1 : place + _LONGEST_REMARK]
        length = next((index for index, part in enumerate(inside) if part.text == ")"), 0)
        kinds = {part.kind for part in inside[:length]}
        calculates = RELATION in kinds or {OPERATOR, NUMBER} <= kinds
        if WORDS in kinds and not calculates and (token.spaced or NUMBER not in kinds):
            return length + 2
    return 0
