"""Numbers in text, in digits or words, each with its unit, its precision and any hedge before it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache

from localfact.text.languages import ENGLISH, sure_language
from localfact.text.lexicons import LATIN, chinese, lexicon_of, phrases
from localfact.text.lexicons.base import END, LETTER, Hedge, Lexicon, add_up
from localfact.text.numerals import decimal_mark_of, decimal_mark_shown, is_ambiguous, read_numeral
from localfact.text.units import UNITS, Unit
from localfact.types import Span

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
    "at most": "at most|up to|no more than|not more than|within",
    "at least": "at least|no less than|no fewer than",
    "above": "more than|over|above|greater than|exceeds?|exceeding|in excess of",
    "below": "less than|fewer than|under|below",
    "about": r"about|around|approximately|roughly|nearly|almost|some|circa|c\.|an estimated|close to|~",
}


def _any_of(words: Sequence[str] | dict[str, float] | dict[str, int] | dict[str, Unit]) -> str:
    return "|".join(re.escape(word).replace(r"\ ", r"[\s-]") for word in sorted(words, key=len, reverse=True))


_NOT_ENGLISH = r"(?![A-Za-z])"  # only saves time
_WORD, _SCALE = _any_of(NUMBER_WORDS), _any_of(SCALES)
_DIGITS = (
    r"\d{1,3}(?:,\d{3}){1,7}(?!\d)(?:\.\d{1,20})?"
    r"|[1-9]\d{0,2}(?:(?:\.\d{3}){1,7},\d{1,2}(?!,\d)|(?:\.\d{3}){2,7})(?!\.?\d)|\d{1,3}(?:['’]\d{3}){1,7}(?!\d)(?:\.\d\d?)?"
    r"|\d{1,3}(?:[ \u00a0\u202f\u2009]\d{3}){1,7}(?:,\d{1,2})?(?!\d|,\d)"
    r"|\d{1,20},\d{1,2}(?!\d|,\d)|\d,\d{4,20}(?!\d|,\d)|\d{1,60}(?:\.\d{1,20})?|\.\d{1,20}"
)
_WITH_A_DECIMAL_COMMA = r"(?:[1-9]\d{0,2}(?:[.\s]\d{3}){1,7}|\d{1,20}),\d{1,20}(?![.,]?\d)|"


@cache
def _number_pattern(lexicon: Lexicon) -> re.Pattern[str]:
    """English, Chinese, and the lexicon's language, whose words come first."""
    is_latin = lexicon in LATIN.values()
    own, digits = ("", _WITH_A_DECIMAL_COMMA + _DIGITS) if is_latin else (_NOT_ENGLISH, _DIGITS)
    return re.compile(
        rf"""(?<![{LETTER}0-9.])(?!\s)(?:
      {_NOT_ENGLISH}(?:
          (?P<chinese_clock>{chinese.CLOCK})
        | (?P<chinese_ordinal>{chinese.ORDINAL})
        | (?P<chinese_percentage>{chinese.PERCENTAGE}))
    | {own}(?P<own_ordinal>{lexicon.ordinal})
    | (?P<own_clock>{lexicon.clock})
    | (?P<hour>[012]?\d)(?::(?P<minute>[0-5]\d?)(?::\d\d)?(?!\d)|(?=\s?(?i:[ap]\.?m)\b))
      (?:\s?(?P<half>(?i:[ap]))(?i:\.m\.|m\b))?
    | (?P<ordinal>\d{{1,6}})(?:(?:st|nd|rd|th)\b|{lexicon.ordinal_ending})
    | (?:(?P<tens>{_any_of(_TENS)})-)?(?P<ordinal_word>{_any_of(ORDINAL_WORDS)})\b
    | (?P<feet>\d)\s?(?:ft|feet|foot|['′])[\s,-]{{0,2}}(?P<inches>\d\d?(?:\.\d)?)(?:\s?(?:inches|inch|in)\b|["″])
    | (?P<minus>(?:(?<![\w)%°])|(?<=[为是至到达温]))[-−](?=[$€£\d])|минус\s|零下\s?)?
      (?:(?P<currency>US\$|[$€£¥￥₹₽]|USD|EUR|GBP)\s?)?
      (?: (?:(?P<whole>\d{{1,6}})[ +])?(?P<numerator>\d)[/⁄](?P<denominator>[1-9]\d?)(?![\d/])
        | {_NOT_ENGLISH}(?P<chinese>{chinese.MIXED}|{chinese.CARDINAL})
        | (?P<digits>{digits})
        | {own}(?P<own_words>{lexicon.cardinal})
        | (?P<words>(?i:(?:{_WORD}|a(?=\s(?:{_SCALE})\b))\b
            (?:[\s-](?:{_WORD})\b|\s(?:{_SCALE})(?:\sand(?=\s(?:{_WORD})\b))?\b){{0,12}})))
      (?P<more>{chinese.MORE})?
      (?:[\s-]?(?P<scale>{lexicon.scale}|(?:{_SCALE})(?:(?<=illion)s)?{END}
        |(?=[十百千万萬亿億]){chinese.SCALE}))?
      (?P<more_after_scale>{chinese.MORE})?
    )""",
        re.VERBOSE,
    )


_UNIT = re.compile(rf"[\s-]?({_any_of(UNITS)}){END}")
_LETTER_SCALE = re.compile(rf"([kKmMbB]){END}")
_HEDGE = re.compile(
    "(?i)(?<![a-zа-я])(?:" + "|".join(f"({words}|{phrases(hedge)})" for hedge, words in _HEDGES.items()) + r")\s?\Z",
)
_RANGE_LINK = re.compile(rf"\s?(?:[-–—]|to|and|or|by|x|×|{phrases('range')})\s?")
_LATER_HEDGE = re.compile(f"[{chinese.HAN}]??({'|'.join(chinese.LATER_HEDGES)})")
_YEAR_NUMBER = re.compile(r"\d{3,4}")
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
    # What else it may mean, where the text does not settle its spelling.
    alternative: float | None = field(default=None, compare=False)

    @property
    def readings(self) -> tuple["Quantity", ...]:
        if self.alternative is None:
            return (self,)
        step = self.step * self.alternative / self.value
        return replace(self, alternative=None), replace(self, value=self.alternative, step=step, alternative=None)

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
        return all(mine._excludes(theirs) for mine in self.readings for theirs in other.readings)

    def _excludes(self, other: "Quantity") -> bool:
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


def find_quantities(text: str, language: str | None = None) -> list[Quantity]:
    quantities: list[Quantity] = []
    position, lexicon = 0, lexicon_of(language)
    while match := _number_pattern(lexicon).search(text, position):
        quantity = _read(match, language)
        if quantity is None:
            position = match.end()
            continue
        position = quantity.span.end
        if quantities and _RANGE_LINK.fullmatch(text, quantities[-1].span.end, quantity.span.start):
            quantities[-1] = _share_unit(quantities[-1], quantity, match, lexicon)
        if later := _LATER_HEDGE.match(text, position):
            quantity = replace(
                quantity, span=Span(quantity.span.start, later.end()), hedge=chinese.LATER_HEDGES[later[1]]
            )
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


def _read(match: re.Match[str], language: str | None) -> Quantity | None:
    span, lexicon = Span(*match.span()), lexicon_of(language)
    if match["chinese_clock"]:
        return Quantity(span, chinese.read_clock(match[0]), CLOCK)
    if match["chinese_ordinal"]:
        return Quantity(span, chinese.read_whole(match[0][1:].strip()), ORDINAL)
    if match["chinese_percentage"]:
        share = chinese.read_percentage(match[0])
        return Quantity(span, share[0], UNITS["%"], share[1]) if share else None
    if match["own_ordinal"]:
        return Quantity(span, lexicon.read_number(match[0])[0], ORDINAL)
    if match["own_clock"]:
        hour, parts = int(match["own_hour"]), match.groupdict()
        if parts.get("morning") or parts.get("afternoon") or parts.get("night"):
            hour = hour % 12 + 12 * bool(parts.get("afternoon") or (parts.get("night") and hour % 12 > 6))
        return Quantity(span, hour * 60 + int(match["own_minute"] or 0), CLOCK)
    if match["hour"]:
        hour = int(match["hour"]) % 12 + 12 * (match["half"] in "pP") if match["half"] else int(match["hour"])
        return Quantity(span, hour * 60 + int(match["minute"] or 0), CLOCK)
    if match["ordinal"]:
        return Quantity(span, int(match["ordinal"]), ORDINAL)
    if match["ordinal_word"]:
        return Quantity(span, NUMBER_WORDS.get(match["tens"], 0) + ORDINAL_WORDS[match["ordinal_word"]], ORDINAL)
    if match["feet"]:
        return Quantity(span, 12 * int(match["feet"]) + float(match["inches"]), UNITS["inch"])
    readings = _magnitudes(match, language)
    if not readings:
        return None
    scale, unit, end = _scale(match, lexicon), COUNT, match.end()
    letter = _LETTER_SCALE.match(match.string, end)
    if letter and (match["currency"] or letter[1] in "kM"):
        scale, end = _LETTER_SCALES[letter[1].lower()], letter.end()
    if match["currency"]:
        unit = _currency(match["currency"], match.string)
    elif found := _unit_after(match, end, lexicon):
        unit, end = found
    hedge: Hedge | None = "above" if match["more"] or match["more_after_scale"] else None
    value, *others = (one * scale * (-1 if match["minus"] else 1) for one, _ in readings)
    return Quantity(Span(span.start, end), value, unit, readings[0][1] * scale, hedge, next(iter(others), None))


def _scale(match: re.Match[str], lexicon: Lexicon) -> float:
    word = match["scale"]
    if not word:
        return 1.0
    return lexicon.scale_of(word) or SCALES.get(word.removesuffix("s")) or chinese.read_whole(f"1{word}")


def _currency(sign: str, text: str) -> Unit:
    if sign in ("¥", "￥"):
        return UNITS["CNY" if _HAN.search(text) and not _KANA.search(text) else "JPY"]
    return UNITS[sign]


def _unit_after(match: re.Match[str], end: int, lexicon: Lexicon) -> tuple[Unit, int] | None:
    text = match.string
    if re.compile(lexicon.no_unit).match(text, end):
        return None
    found = lexicon.unit_at(text, match.end()) or chinese.unit_of(text, *match.span())
    if (named := _UNIT.match(text, end)) and not _is_preposition(named) and not (found and found[1] > named.end()):
        return UNITS.get(named[1]) or UNITS.get(re.sub(r"[\s-]", " ", named[1]), COUNT), named.end()
    if found is None:
        return None
    # "1921 года", "1921 г" and "1921年" name a year; "1500 лет" and "250 г" do not.
    word = text[match.end() : found[1]].strip()
    is_year = word in ("год", "года", "年") or (word == "г" and len(match[0]) == 4 and not match[0].endswith("00"))
    return None if is_year and _YEAR_NUMBER.fullmatch(match[0]) else found


def _magnitudes(match: re.Match[str], language: str | None) -> list[tuple[float, float]]:
    """Each way to read it, the likelier first: the value and its step."""
    if match["chinese"]:
        return [number] if (number := chinese.read_number(match["chinese"])) else []
    if match["own_words"]:
        return [lexicon_of(language).read_number(match["own_words"])]
    if match["numerator"]:
        return [(int(match["whole"] or 0) + int(match["numerator"]) / int(match["denominator"]), 0.01)]
    if match["words"]:
        values = NUMBER_WORDS | SCALES
        words = re.findall(r"\w+", match["words"].lower())
        return [add_up((values[word], word in SCALES) for word in words if word in values)]
    digits = re.sub(r"\d", lambda digit: str(int(digit[0])), match["digits"])
    readings = read_numeral(digits, decimal_comma=True)
    if is_ambiguous(digits):
        decimal, whole = readings
        readings = [decimal if is_decimal else whole for is_decimal in _is_decimal(digits, match.string, language)]
    # Leading zeros, as in "007,000", are in no style.
    readings = readings or read_numeral(digits.replace(",", ""), decimal_comma=False)
    return [(float(one.value), float(one.step)) for one in readings]


def _is_decimal(numeral: str, text: str, language: str | None) -> tuple[bool, ...]:
    """Whether the mark in "1.250" or "1,250" is the decimal one. Both answers where it is open, the likelier first."""
    mark = numeral[-4]
    is_english_decimal = mark == "." and not numeral.endswith("000")  # hardly anyone shows three idle zeros
    if language == ENGLISH and (mark == "," or is_english_decimal):
        return (is_english_decimal,)
    if shown := _decimal_mark_shown(text):
        return (mark == shown,)
    if language in (None, ENGLISH):
        is_decimal = is_english_decimal
    elif mark == "," and decimal_mark_of(language) == ",":
        # Much of Latin America parts thousands by commas, as do translations from English.
        is_decimal = not numeral.endswith("0") and language != "es"
        if is_decimal and sure_language(text):
            return (True,)
    else:
        is_decimal = mark == decimal_mark_of(language)
        if sure_language(text) and (language != "es" or numeral.endswith("00")):
            return (is_decimal,)
    return is_decimal, not is_decimal


_decimal_mark_shown = lru_cache(maxsize=16)(decimal_mark_shown)  # a long text has many numerals


def _is_preposition(unit: re.Match[str]) -> bool:
    return unit[1] == "in" and re.match(r"\s+[^\s(]", unit.string[unit.end() : unit.end() + 4]) is not None


def _share_unit(first: Quantity, second: Quantity, match: re.Match[str], lexicon: Lexicon) -> Quantity:
    """In "3 to 5 million km" the first number has the scale and the unit of the second."""
    scale = _scale(match, lexicon)
    if first.step <= 1 and first.value * scale < second.value:
        alternative = first.alternative and first.alternative * scale
        first = replace(first, value=first.value * scale, step=first.step * scale, alternative=alternative)
    is_bare = first.unit == COUNT and not match["currency"] and second.unit not in (ORDINAL, CLOCK)
    return replace(first, unit=second.unit) if is_bare and first.value <= second.value else first


def _is_power_of_ten(ratio: float) -> bool:
    return f"{ratio:.6e}".startswith("1.000000")
