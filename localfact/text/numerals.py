"""Numbers in digits as people write them, read exactly. Prose, math and wikitext all read them here."""

import re
from collections.abc import Sequence
from decimal import Context, Decimal
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from localfact.text.languages import ENGLISH, identify

_GAP = r"(?:[ \u00a0\u202f\u2009'’]|\\[, ])"
_COMMA = r"(?:,\\!\s?|\{,\}|,)"
NUMERAL = (
    rf"(?:[0-9]{{1,3}}(?:{_GAP}[0-9]{{3}}(?![0-9]|/[0-9]{{3}}\b|-[a-z]{{2}}))+|[0-9]+|(?<![\w.)])(?=\.[0-9]))"
    rf"(?:(?:\.|{_COMMA})[0-9]+)*"
    r"(?:[.,]?\\(?:overline|bar)\{[0-9]+\}|[.,]\([0-9]+\)|(?<=[.,][0-9])\([0-9]\)(?!\s*[-+*/=(]))?"
    r"(?:[eE][-+]?[0-9]+)?"
)
_MOST_DIGITS = 1000
_PARTS = re.compile(r"([0-9.,]+?)(?:(?:\\[a-z]+\{|\()([0-9]+)[})])?(?:[eE]([-+]?[0-9]{1,3}))?")
_DECORATION = re.compile(rf"{_GAP}|\\!|\{{(?=,)|(?<=,)\}}|\s")
_POINT_STYLE = re.compile(r"(?:[0-9]*|[1-9][0-9]{0,2}(?:,[0-9]{2,3})*,[0-9]{3})(?:\.[0-9]*)?")
_COMMA_STYLE = re.compile(r"(?:[0-9]+|[1-9][0-9]{0,2}(?:\.[0-9]{3})+)(?:,[0-9]*)?")
_EITHER_WAY = re.compile(r"[1-9][0-9]{0,2}[.,][0-9]{3}")
# Numerals that can be read in one way only. A date, a version and a list of numbers are none.
_SHOWS_MARK = {
    mark: re.compile(
        rf"(?<![\w.,])(?:(?:\d{{1,3}}(?:[{group}]\d{{3}})+[{mark}]\d+|\d{{1,3}}(?:[{group}]\d{{3}}){{2,}})"
        rf"|\d+[{mark}](?:\d\d?|\d{{4,}})|(?:0|\d{{4,}})[{mark}]\d+)(?![.,]?\d|\sUhr|\.\s[a-z])"
    )
    for mark, group in (".,", ",.")
}
_SIGN_OF_A_DECIMAL_COMMA = re.compile(
    r"[А-я](?=[а-я]{2})|[0-9](?:(?:,|\{,\})[0-9]{1,2}(?![0-9,)\]}])|\.[0-9]{3}[.,][0-9])"
)
_WITH_A_DECIMAL_COMMA = frozenset(
    """af az be bg bs ca cs da de el eo es et eu fi fo fr gl hr hu hy id is it ka kk ky lt lv mk nl nn no pl pt ro ru
    sk sl sq sr sv tr uk uz vi""".split()
)
_SHOWN_DIGITS = Context(prec=12)


class Numeral(NamedTuple):
    value: Fraction
    step: Fraction  # what the last digit is worth; 0 when the number cannot be a rounded one


_ONE = Fraction(1)


@lru_cache(maxsize=4096)
def read_numeral(text: str, *, decimal_comma: bool) -> Sequence[Numeral]:
    """Every way to read it, the likelier first: `1,250` is two numbers, and `1.2.3` is none."""
    if len(text) > _MOST_DIGITS:
        return []
    if text.isdigit():
        return [Numeral(Fraction(int(text)), _ONE)]
    parts = _PARTS.fullmatch(_DECORATION.sub("", text))
    if parts is None:
        return []
    digits, period, exponent = parts.groups()
    spellings = []
    if _POINT_STYLE.fullmatch(digits):
        spellings.append(digits.replace(",", ""))
    if _COMMA_STYLE.fullmatch(digits) and (decimal_comma or not spellings):
        spellings.insert(0 if "," in digits else len(spellings), digits.replace(".", "").replace(",", "."))
    return [_exact(spelling, period, int(exponent or 0)) for spelling in dict.fromkeys(spellings)]


def is_ambiguous(numeral: str) -> bool:
    """Whether its one mark may be the decimal mark, or may part the thousands."""
    return _EITHER_WAY.fullmatch(numeral) is not None


def decimal_mark_shown(text: str) -> str | None:
    """The one that the text's other numerals use, if they agree."""
    marks = [mark for mark, numeral in _SHOWS_MARK.items() if numeral.search(text)]
    return marks[0] if len(marks) == 1 else None


def may_have_a_decimal_comma(text: str) -> bool:
    """For a calculation, in which both readings of "1.500" are then tried."""
    if ("," in text or not text.isascii()) and _SIGN_OF_A_DECIMAL_COMMA.search(text):
        return True
    numerals = _EITHER_WAY.findall(text)
    if not numerals or decimal_mark_shown(text) == ".":
        return False
    language = identify(text)
    if language and (language.is_sure or language.code == ENGLISH):
        return decimal_mark_of(language.code) == ","
    return any("." in numeral and numeral.endswith("0") for numeral in numerals)


def decimal_mark_of(language: str) -> str:
    return "," if language in _WITH_A_DECIMAL_COMMA else "."


def _exact(spelling: str, period: str | None, exponent: int) -> Numeral:
    whole, _, decimals = spelling.partition(".")
    step = Fraction(10) ** (exponent - len(decimals))
    value = int(whole + decimals or 0) * step
    if period:
        return Numeral(value + step * Fraction(int(period), 10 ** len(period) - 1), Fraction(0))
    return Numeral(value, step)


def show_like(value: Fraction, model: str, *, decimal_comma: bool) -> str:
    """With the separators of a number that the text wrote, and the cents of a price."""
    whole, point, decimals = show(value).partition(".")
    if not whole.lstrip("-").isdigit() or not (decimals or "0").isdigit():
        return show(value)
    if decimals and re.search(r"[.,][0-9]{2}$", model):
        decimals = decimals.ljust(2, "0")
    has_comma = decimal_comma and "." not in model
    if groups := re.match(rf"[0-9]{{1,3}}({_GAP}{'' if has_comma else '|' + _COMMA})[0-9]{{3}}", model):
        whole = f"{int(whole):,}".replace(",", groups[1])
    return whole + ("," if has_comma and point else point) + decimals


def show(value: Fraction) -> str:
    """In full when its decimals end soon, else to twelve digits."""
    if value.denominator == 1 and abs(value.numerator) < 10**60:
        return str(value.numerator)
    numerator, denominator = Decimal(value.numerator), Decimal(value.denominator)
    if 10**12 % value.denominator == 0 and abs(value) < 10**60:
        return f"{Context(prec=80).divide(numerator, denominator):f}"
    room = Context(prec=len(str(int(abs(value)))) + 4) if 10**8 < abs(value) < 10**60 else _SHOWN_DIGITS
    rounded = room.divide(numerator, denominator)
    return f"{rounded.normalize(room):f}" if -7 < rounded.adjusted() < 60 else f"{rounded.normalize(room):g}"
