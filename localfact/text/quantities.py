"""Numbers in text, in digits or words, each with its unit, its precision and any hedge before it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from localfact.text import chinese, russian
from localfact.text.units import UNITS, Unit
from localfact.types import Span

Hedge = Literal["about", "above", "at least", "below", "at most"]

COUNT, ORDINAL, CLOCK = Unit("count"), Unit("ordinal"), Unit("clock")

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen""".split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
NUMBER_WORDS = {word: n for n, word in enumerate(_SMALL)} | {word: 10 * n for n, word in enumerate(_TENS, 2)}
ORDINAL_WORDS = {
    word: n
    for n, word in enumerate(
        """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth
        fifteenth sixteenth seventeenth eighteenth nineteenth twentieth twenty-first""".split(),
        1,
    )
}
SCALES = {"dozen": 12.0, "hundred": 1e2, "thousand": 1e3, "million": 1e6, "billion": 1e9, "trillion": 1e12}
SCALES |= {"lakh": 1e5, "crore": 1e7, "bn": 1e9, "mn": 1e6}
_LETTER_SCALES = {"k": 1e3, "m": 1e6, "b": 1e9}
_HEDGES: dict[Hedge, str] = {
    "at most": "at most|up to|no more than|not more than|within"
    "|не (?:более|больше)(?: чем)?(?: на)?|не превыша\\w+|максимум|不超[过過]|最多|至多",
    "at least": "at least|no less than|no fewer than|не (?:менее|меньше)(?: чем)?(?: на)?|минимум|至少|不[少低][于於]",
    "above": "more than|over|above|greater than|exceeds?|exceeding|in excess of"
    "|(?:более|больше)(?: чем(?: на| в)?)?|свыше|превы[шс]\\w{2,4}|超[过過]了?|[多高大][于於]|逾",
    "below": "less than|fewer than|under|below|(?:менее|меньше)(?: чем(?: на| в)?)?|不[到足满]|[少低小][于於]",
    "about": "about|around|approximately|roughly|nearly|almost|some|circa|c\\.|an estimated|close to|~"
    "|около|порядка|(?:примерно|приблизительно|почти)(?: на| в| за)?"
    "|(?:大[约約概]|(?<![纽紐条條合预預签簽契公节])[约約])[为為有是需]?|[将將接]近|(?<![最附])近",
}
# Chinese puts these after the number, or after its unit.
_LATER_HEDGES: dict[str, Hedge] = {
    "左右": "about",
    "上下": "about",
    "以上": "at least",
    "以下": "at most",
    "以内": "at most",
}


def _any_of(words: Sequence[str] | dict[str, float] | dict[str, int] | dict[str, Unit]) -> str:
    return "|".join(re.escape(word).replace(r"\ ", r"[\s-]") for word in sorted(words, key=len, reverse=True))


_END = r"(?![A-Za-zА-яё0-9])"
_NOT_ENGLISH = r"(?![A-Za-z])"  # only saves time
_WORD, _SCALE = _any_of(NUMBER_WORDS), _any_of(SCALES)
_DIGITS = (
    r"\d{1,3}(?:,\d{3}){1,7}(?!\d)(?:\.\d{1,20})?"
    r"|\d{1,3}(?:[ \u00a0\u202f\u2009]\d{3}){1,7}(?:,\d{1,2})?(?!\d|,\d)"
    r"|\d{1,20},\d{1,2}(?!\d|,\d)|\d,\d{4,20}(?!\d|,\d)|\d{1,60}(?:\.\d{1,20})?|\.\d{1,20}"
)
_NUMBER = re.compile(
    rf"""(?<![A-Za-zА-яё0-9.])(?!\s)(?:
      {_NOT_ENGLISH}(?:
          (?P<chinese_clock>{chinese.CLOCK})
        | (?P<chinese_ordinal>{chinese.ORDINAL})
        | (?P<chinese_percentage>{chinese.PERCENTAGE})
        | (?P<russian_ordinal>{russian.ORDINAL}))
    | (?P<russian_hour>[01]?\d)(?::(?P<russian_minute>[0-5]\d))?
      (?:\sчас(?:ов|а|ам)?|(?=\s[ув]))\s(?P<time_of_day>утра|дня|вечера|ночи)\b
    | (?P<hour>[012]?\d)(?::(?P<minute>[0-5]\d?)(?::\d\d)?(?!\d)|(?=\s?(?i:[ap]\.?m)\b))
      (?:\s?(?P<half>(?i:[ap]))(?i:\.m\.|m\b))?
    | (?P<ordinal>\d{{1,6}})(?:(?:st|nd|rd|th)\b|{russian.ORDINAL_ENDING})
    | (?:(?P<tens>{_any_of(_TENS)})-)?(?P<ordinal_word>{_any_of(ORDINAL_WORDS)})\b
    | (?P<feet>\d)\s?(?:ft|feet|foot|['′])[\s,-]{{0,2}}(?P<inches>\d\d?(?:\.\d)?)(?:\s?(?:inches|inch|in)\b|["″])
    | (?P<minus>(?:(?<![\w)%°])|(?<=[为是至到达温]))[-−](?=[$€£\d])|минус\s|零下\s?)?
      (?:(?P<currency>US\$|[$€£¥￥₹₽]|USD|EUR|GBP)\s?)?
      (?: (?:(?P<whole>\d{{1,6}})[ +])?(?P<numerator>\d)[/⁄](?P<denominator>[1-9]\d?)(?![\d/])
        | {_NOT_ENGLISH}(?:(?P<chinese>{chinese.MIXED}|{chinese.CARDINAL})|(?P<russian>{russian.CARDINAL}))
        | (?P<digits>{_DIGITS})
        | (?P<words>(?i:(?:{_WORD}|a(?=\s(?:{_SCALE})\b))\b
            (?:[\s-](?:{_WORD})\b|\s(?:{_SCALE})(?:\sand(?=\s(?:{_WORD})\b))?\b){{0,12}})))
      (?P<more>{chinese.MORE})?
      (?:[\s-]?(?P<scale>(?:{_SCALE})(?:(?<=illion)s)?{_END}|{russian.SCALE}|(?=[十百千万萬亿億]){chinese.SCALE}))?
      (?P<more_after_scale>{chinese.MORE})?
    )""",
    re.VERBOSE,
)
_UNIT = re.compile(rf"[\s-]?({_any_of(UNITS)}){_END}")
_LETTER_SCALE = re.compile(rf"([kKmMbB]){_END}")
_HEDGE = re.compile(
    "(?i)(?<![a-zа-я])(?:" + "|".join(f"({words})" for words in _HEDGES.values()) + r")\s?\Z",
)
_RANGE_LINK = re.compile(r"\s?(?:[-–—]|to|and|or|by|x|×|до|или|и|[至到~～或])\s?")
_LATER_HEDGE = re.compile(f"[{chinese.HAN}]??({'|'.join(_LATER_HEDGES)})")
_YEAR_NUMBER = re.compile(r"\d{3,4}")
_CYRILLIC = re.compile("[А-я]")
_HAN = re.compile(f"[{chinese.HAN}]")
_KANA = re.compile("[\u3040-\u30ff]")
_LONGEST_HEDGE = 20
_ROUGHLY = 0.1


@dataclass(frozen=True)
class Quantity:
    span: Span  # with its unit, without a hedge that comes before it
    value: float
    unit: Unit = COUNT
    step: float = 1.0  # what the last digit shown is worth
    hedge: Hedge | None = None

    def implies(self, other: "Quantity") -> bool:
        """Whether a source that says this bears out a claim that says the other."""
        if self.unit.dimension != other.unit.dimension:
            return False
        mine, theirs = self.unit.to_base(self.value), other.unit.to_base(other.value)
        is_same = abs(mine - theirs) <= self._leeway(other)
        if other.hedge in ("above", "at least"):
            reaches = mine > theirs or (is_same and (other.hedge == "at least" or self.hedge == "above"))
            return reaches and self.hedge not in ("below", "at most")
        if other.hedge in ("below", "at most"):
            stays = mine < theirs or (is_same and (other.hedge == "at most" or self.hedge == "below"))
            return stays and self.hedge not in ("above", "at least")
        if other.hedge == "about":
            return is_same or abs(mine - theirs) <= _ROUGHLY * abs(other.value) * other.unit.factor
        return is_same

    def excludes(self, other: "Quantity") -> bool:
        """Whether the two cannot both be right about one thing."""
        if self.unit.dimension != other.unit.dimension or self.implies(other):
            return False
        if self.implies(replace(other, hedge=None)):  # "100 million" may well be "over 100 million", rounded
            return False
        return not (self.hedge and replace(other, hedge=None).implies(self))

    def _leeway(self, claimed: "Quantity") -> float:
        """A claim may round the source. Across units the source's own rounding counts as well."""
        leeway = claimed.step * claimed.unit.factor / 2
        if self.unit != claimed.unit and not _is_power_of_ten(self.unit.factor / claimed.unit.factor):
            leeway = max(leeway, claimed._round_step() / 2) + self.step * self.unit.factor / 2
        return leeway * (1 - 1e-9)

    def _round_step(self) -> float:
        """1,350 feet may be a conversion rounded to tens, but three figures are taken as meant."""
        digits = str(round(abs(self.value) / self.step))
        zeros = min(len(digits) - len(digits.rstrip("0")), max(len(digits) - 3, 0))
        return float(self.step * 10**zeros * self.unit.factor)


def find_quantities(text: str) -> list[Quantity]:
    quantities: list[Quantity] = []
    position = 0
    while match := _NUMBER.search(text, position):
        quantity = _read(match)
        if quantity is None:
            position = match.end()
            continue
        position = quantity.span.end
        if quantities and _RANGE_LINK.fullmatch(text, quantities[-1].span.end, quantity.span.start):
            quantities[-1] = _share_unit(quantities[-1], quantity, match)
        if later := _LATER_HEDGE.match(text, position):
            quantity = replace(quantity, span=Span(quantity.span.start, later.end()), hedge=_LATER_HEDGES[later[1]])
        quantities.append(replace(quantity, hedge=quantity.hedge or hedge_before(text, match.start())))
    return quantities


def search_before(pattern: re.Pattern[str], text: str, position: int, reach: int) -> re.Match[str] | None:
    return pattern.search(text, max(0, position - reach), position)


def hedge_before(text: str, position: int) -> Hedge | None:
    found = search_before(_HEDGE, text, position, _LONGEST_HEDGE)
    return list(_HEDGES)[found.lastindex - 1] if found and found.lastindex else None


def hedge_start(text: str, position: int) -> int:
    found = search_before(_HEDGE, text, position, _LONGEST_HEDGE)
    return found.start() if found else position


def _read(match: re.Match[str]) -> Quantity | None:
    span = Span(*match.span())
    if match["chinese_clock"]:
        return Quantity(span, chinese.read_clock(match[0]), CLOCK)
    if match["chinese_ordinal"]:
        return Quantity(span, chinese.read_whole(match[0][1:].strip()), ORDINAL)
    if match["chinese_percentage"]:
        share = chinese.read_percentage(match[0])
        return Quantity(span, share[0], UNITS["%"], share[1]) if share else None
    if match["russian_ordinal"]:
        return Quantity(span, russian.read_number(match[0])[0], ORDINAL)
    if match["russian_hour"]:
        hour = int(match["russian_hour"]) % 12
        is_late = hour > 8 if match["time_of_day"] == "ночи" else match["time_of_day"] != "утра"
        return Quantity(span, (hour + 12 * is_late) * 60 + int(match["russian_minute"] or 0), CLOCK)
    if match["hour"]:
        hour = int(match["hour"]) % 12 + 12 * (match["half"] in "pP") if match["half"] else int(match["hour"])
        return Quantity(span, hour * 60 + int(match["minute"] or 0), CLOCK)
    if match["ordinal"]:
        return Quantity(span, int(match["ordinal"]), ORDINAL)
    if match["ordinal_word"]:
        return Quantity(span, NUMBER_WORDS.get(match["tens"], 0) + ORDINAL_WORDS[match["ordinal_word"]], ORDINAL)
    if match["feet"]:
        return Quantity(span, 12 * int(match["feet"]) + float(match["inches"]), UNITS["inch"])
    magnitude = _magnitude(match)
    if magnitude is None:
        return None
    value, step = magnitude
    scale, unit, end = _scale(match), COUNT, match.end()
    letter = _LETTER_SCALE.match(match.string, end)
    if letter and (match["currency"] or letter[1] in "kM"):
        scale, end = _LETTER_SCALES[letter[1].lower()], letter.end()
    if match["currency"]:
        unit = _currency(match["currency"], match.string)
    elif (named := _UNIT.match(match.string, end)) and not _is_preposition(named):
        unit, end = UNITS.get(named[1]) or UNITS.get(re.sub(r"[\s-]", " ", named[1]), COUNT), named.end()
    elif foreign := _foreign_unit(match):
        unit, end = foreign
    hedge: Hedge | None = "above" if match["more"] or match["more_after_scale"] else None
    return Quantity(Span(span.start, end), value * scale * (-1 if match["minus"] else 1), unit, step * scale, hedge)


def _scale(match: re.Match[str]) -> float:
    word = match["scale"]
    if not word or word.isascii():
        return SCALES.get(word and word.removesuffix("s"), 1.0)
    return russian.scale_of(word) or chinese.read_whole(f"1{word}")


def _currency(sign: str, text: str) -> Unit:
    if sign in ("¥", "￥"):
        return UNITS["CNY" if _HAN.search(text) and not _KANA.search(text) else "JPY"]
    return UNITS[sign]


def _foreign_unit(match: re.Match[str]) -> tuple[Unit, int] | None:
    text = match.string
    found = russian.unit_at(text, match.end()) or chinese.unit_of(text, *match.span())
    if found is None:
        return None
    # "1921 года", "1921 г" and "1921年" name a year; "1500 лет" and "250 г" do not.
    word = text[match.end() : found[1]].strip()
    is_year = word in ("год", "года", "年") or (word == "г" and len(match[0]) == 4 and not match[0].endswith("00"))
    return None if is_year and _YEAR_NUMBER.fullmatch(match[0]) else found


def _has_decimal_comma(match: re.Match[str]) -> bool:
    """1,250 is thousands in any language. 0,125 never is, nor 1,125 in Russian."""
    whole, *fractions = match["digits"].split(",")
    if len(fractions) != 1 or "." in fractions[0]:
        return False
    if len(fractions[0]) != 3 or whole == "0":
        return True
    is_russian = _CYRILLIC.search(match.string, max(0, match.start() - _LONGEST_HEDGE), match.end() + _LONGEST_HEDGE)
    return bool(is_russian) and not fractions[0].endswith("0")


def _magnitude(match: re.Match[str]) -> tuple[float, float] | None:
    """The value and its step."""
    if match["chinese"]:
        return chinese.read_number(match["chinese"])
    if match["russian"]:
        return russian.read_number(match["russian"])
    if match["numerator"]:
        return int(match["whole"] or 0) + int(match["numerator"]) / int(match["denominator"]), 0.01
    if match["digits"]:
        digits = re.sub(r"\s", "", match["digits"]).replace(",", "." if _has_decimal_comma(match) else "")
        return float(digits), 10.0 ** -len(digits.partition(".")[2])
    total, group, step = 0.0, 0.0, 1.0
    for word in re.findall(r"\w+", match["words"].lower()):
        if word in NUMBER_WORDS:
            group, step = group + NUMBER_WORDS[word], 1.0
        elif SCALES.get(word, 0) >= 1000:
            total, group, step = total + (group or 1) * SCALES[word], 0, SCALES[word]
        elif word in SCALES:
            group = (group or 1) * SCALES[word]
    return total + group, step


def _is_preposition(unit: re.Match[str]) -> bool:
    return unit[1] == "in" and re.match(r"\s+[^\s(]", unit.string[unit.end() : unit.end() + 4]) is not None


def _share_unit(first: Quantity, second: Quantity, match: re.Match[str]) -> Quantity:
    """In "3 to 5 million km" the first number has the scale and the unit of the second."""
    scale = _scale(match)
    if first.step <= 1 and first.value * scale < second.value:
        first = replace(first, value=first.value * scale, step=first.step * scale)
    is_bare = first.unit == COUNT and not match["currency"] and second.unit not in (ORDINAL, CLOCK)
    return replace(first, unit=second.unit) if is_bare and first.value <= second.value else first


def _is_power_of_ten(ratio: float) -> bool:
    return f"{ratio:.6e}".startswith("1.000000")
