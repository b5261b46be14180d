"""The words after a number. Most only name what is counted; some scale it."""

import re
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

# Sizes in the dimension's base unit. A name that ends in * is a Russian stem.
_MEASURES = {
    "time": {
        "1/1000": "ms millisecond мс 毫秒",
        "1": "s sec second с сек секунд* 秒 秒钟",
        "60": "min minute мин минут* 分钟 分",
        "3600": "h hr hour ч час часа часов 小时 时",
        "86400": "day день дня дней сут* 天",
        "604800": "week недел* 周 星期",
    },
    "calendar": {"1": "month месяц* 月", "12": "year yr год года лет 年", "120": "decade"},
    "length": {
        "1/1000": "mm millimeter millimetre мм миллиметр* 毫米",
        "1/100": "cm centimeter centimetre см сантиметр* 厘米",
        "1/10": "dm дм дециметр* 分米",
        "1": "m meter metre м метр* 米",
        "1000": "km kilometer kilometre км километр* 千米 公里",
        "0.0254": "inch inches",
        "0.3048": "ft foot feet",
        "0.9144": "yd yard",
        "1609.344": "mi mile",
    },
    "mass": {
        "1/1000": "mg milligram мг 毫克",
        "1": "g gram г грамм* 克",
        "500": "斤",
        "1000": "kg kilogram kilo кг килограмм* 千克 公斤",
        "1000000": "t tonne т тонн* 吨",
        "28.349523125": "oz ounce",
        "453.59237": "lb pound",
        "907184.74": "ton",
    },
    "volume": {
        "1/1000": "ml milliliter millilitre мл 毫升",
        "1": "l liter litre л литр* 升",
        "3.785411784": "gal gallon",
        "0.946352946": "qt quart",
        "0.473176473": "pint",
        "0.2365882365": "cup",
    },
    "money": {
        "1": "$ € £ ¥ ₽ ₹ dollar usd euro eur rs yuan руб рубл* р доллар* евро 元 块 美元 欧元",
        "1/100": "¢ cent penny pennies pence коп копе* цент цента центов 美分",
        "1/20": "nickel",
        "1/10": "dime 角 毛",
        "1/4": "quarter",
    },
    "data": {"1": "byte", "1024": "kb кб", "1048576": "mb мб", "1073741824": "gb гб", "1099511627776": "tb тб"},
    "count": {
        "2": "pair пар пары пара",
        "12": "dozen дюжин*",
        "100": "hundred 百",
        "1000": "k thousand тыс тысяч* 千",
        "10000": "万",
        "100000": "lakh",
        "1000000": "million mln млн миллион* 百万",
        "10000000": "crore 千万",
        "100000000": "亿",
        "1000000000": "billion bn млрд миллиард*",
        "1000000000000": "trillion трлн триллион* 万亿",
    },
}
_KNOWN = {
    name: (dimension, Fraction(size))
    for dimension, sizes in _MEASURES.items()
    for size, names in sizes.items()
    for name in names.split()
}
_STEMS = tuple(name[:-1] for name in _KNOWN if name.endswith("*"))
_HAN = sorted((name for name in _KNOWN if name >= "\u4e00"), key=len, reverse=True)
_WORD = re.compile("|".join(_HAN) + r"|[\u4e00-\u9fff]|[^\W\d_²³\u4e00-\u9fff]+|[$€£¥₽₹¢°/²³]|(?<=\^)\{?[23]")
_PER = {"/", "per", "a", "an", "every", "each", "в", "за", "每"}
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
    factors = {unit.size / Fraction(size) for size in _MEASURES.get(unit.dimension or "", ())}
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


def _look_up(word: str) -> tuple[str, Fraction] | None:
    if word.startswith(_STEMS):
        return next(_KNOWN[f"{stem}*"] for stem in _STEMS if word.startswith(stem))
    return _KNOWN.get(word) or (_KNOWN.get(word.removesuffix("s")) if len(word) > 2 else None)
