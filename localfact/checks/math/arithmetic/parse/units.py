"""The words after a number. Most only name what is counted; some scale it."""

import re
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from localfact.text.lexicons import CHINESE, LEXICONS
from localfact.text.lexicons.base import look_up
from localfact.text.quantities import SCALES
from localfact.text.units import ALL_UNITS, CURRENCIES

# The units that a calculation may pass between without saying so. Sizes are relative to the first of each kind.
_KINDRED = {
    "time": "sec ms min h day week",
    "calendar": "month year decade",
    "length": "m mm cm dm km inch ft yd mi",
    "mass": "g mg jin kg t oz lb ton",
    "volume": "l ml gal qt pint cup",
    "money": "$ cent nickel dime quarter",
    "data": "byte kB MB GB TB",
}
_COUNTS = SCALES | {"pair": 2, "k": 1e3, "mln": 1e6}


def _sizes() -> dict[tuple[str, float], tuple[str, Fraction]]:
    sizes = {}
    for kind, names in _KINDRED.items():
        units = [ALL_UNITS[name] for name in names.split()]
        for place, unit in enumerate(units):
            size = Fraction(str(unit.factor)) / Fraction(str(units[0].factor))
            sizes[unit.dimension, unit.factor] = kind, Fraction(1024**place) if kind == "data" else size
    return sizes | {(currency, 1.0): ("money", Fraction(1)) for currency in CURRENCIES}


_SIZES = _sizes()
_KNOWN = {name.lower(): _SIZES[unit[:2]] for name, unit in ALL_UNITS.items() if unit[:2] in _SIZES and name != "in"}
_KNOWN |= {word: ("count", Fraction(int(count))) for word, count in _COUNTS.items()}
_IN_OTHER_LANGUAGES: dict[str, str | float] = {
    forms: meaning for one in LEXICONS for forms, meaning in {**one.units, **one.scales, **one.shorthand}.items()
}
_ENGLISH_TOO = {"an", "ans", "go", "to", "mo", "pie", "pies", "tag", "mil", "mill", "mia", "md", "metro", "mes"}
_HAN = "|".join([*CHINESE.units, *CHINESE.scales, *CHINESE.shorthand])
_WORD = re.compile(rf"(?=[\u4e00-\u9fff])(?:{_HAN}|.)|[^\W\d_²³\u4e00-\u9fff]+|[$€£¥₽₹¢°/²³]|(?<=\^)\{{?[23]")
_PER = {"/", "per", "a", "an", "every", "each", "в", "за", "每", "pro", "je", "par", "por"}
_POWERS = {"square": 2, "sq": 2, "кв": 2, "cubic": 3, "куб": 3, "²": 2, "2": 2, "{2": 2, "³": 3, "3": 3, "{3": 3}
_SHORTHANDS = {"mph": "mile/h", "kph": "km/h", "kmh": "km/h", "平方": " sq ", "立方": " cubic ", "个": ""}
_SHORTHAND = re.compile("|".join(_SHORTHANDS))


class Unit(NamedTuple):
    name: str  # one spelling for all the spellings of a known unit
    dimension: str | None = None
    magnitude: Fraction = Fraction(1)  # of "million"
    size: Fraction = Fraction(1)


def is_unit(word: str) -> bool:
    return _look_up(word.lower()) is not None or word in _SHORTHANDS


def conversions(unit: Unit) -> set[Fraction]:
    """By what a number grows or shrinks when it is put into a kindred unit."""
    factors = {unit.size / size for kind, size in _SIZES.values() if kind == unit.dimension}
    # Tenfold is a slip of the decimal point far more often than a change to decimetres or dimes.
    return factors - {Fraction(10), Fraction(1, 10)}


@lru_cache(maxsize=4096)
def read_unit(text: str) -> Unit:
    text = "inch" if text == "in" else text
    words = _WORD.findall(_SHORTHAND.sub(lambda match: _SHORTHANDS[match[0]], text.lower()))
    magnitude = Fraction(1)
    for word in words[:2]:
        if (known := _look_up(word)) and known[0] == "count":
            magnitude *= known[1]
            words.remove(word)
        elif not known or known[0] != "money":
            break
    divider = next((place for place, word in enumerate(words[:4]) if word in _PER), len(words))
    dimension, size = _measure(words[:divider])
    name = f"{dimension} {size}" if dimension else "".join(words[:1]).removesuffix("s")
    return Unit(name, dimension, magnitude, size / _measure(words[divider + 1 :])[1])


def _measure(words: list[str]) -> tuple[str | None, Fraction]:
    power = next((_POWERS[word] for word in words[:2] if word in _POWERS), 1)
    known = _look_up(next((word for word in words if word not in _POWERS), ""))
    return (known[0], known[1] ** power) if known else (None, Fraction(1))


@lru_cache(maxsize=4096)
def _look_up(word: str) -> tuple[str, Fraction] | None:
    if known := _KNOWN.get(word) or (_KNOWN.get(word.removesuffix("s")) if len(word) > 2 else None):
        return known
    meaning = None if word in _ENGLISH_TOO else look_up(_IN_OTHER_LANGUAGES, word)
    if isinstance(meaning, str):
        return _SIZES.get(ALL_UNITS[meaning][:2])
    return ("count", Fraction(int(meaning))) if meaning else None
