"""Chinese numerals and other words for values, in simplified and traditional characters."""

import re

from localfact.text.lexicons.base import Hedge, Lexicon
from localfact.text.units import UNITS, Unit

HAN = "\u3400-\u9fff"
_DIGITS = dict(zip("零一二三四五六七八九", range(10), strict=True)) | {"〇": 0, "两": 2, "兩": 2}
_PLACES = {"十": 10, "百": 100, "千": 1000}
_MYRIADS = {"万": 10**4, "萬": 10**4, "亿": 10**8, "億": 10**8}
DIGIT = f"[{''.join(_DIGITS)}]"
NUMERAL = f"[{''.join([*_DIGITS, *_PLACES, *_MYRIADS])}]"

_LENGTHS = {
    "毫米": "mm",
    "厘米|公分": "cm",
    "公里|千米": "km",
    "米|公尺": "m",
    "英里": "mi",
    "英尺": "ft",
    "英寸": "in",
}
_UNITS = {
    **_LENGTHS,
    "平米": "m²", "公[顷頃]": "ha", "英[亩畝]": "acre", "海里": "nmi", "毫升": "ml", "公?升(?![至到高级])": "l",
    "毫克": "mg", "公斤|千克": "kg", "克(?!拉)": "g", "公?[吨噸]": "t", "磅": "lb",
    "毫秒": "ms", "秒[钟鐘]?": "sec", "分[钟鐘]": "min", "[个個]?小[时時]": "h", "天": "day",
    "[周週](?![年岁])|[个個]?星期": "week", "[个個]月": "month", "年(?![级級代])": "year",
    "千瓦[时時]": "kWh", "吉瓦": "GW", "兆瓦": "MW", "千瓦": "kW", "瓦": "W",
    "[个個]百分[点點]": "percentage point",
    "％": "%", "美元|美金": "$", "[欧歐]元": "€", "英[镑鎊]": "£", "日[元圆]": "JPY", "[卢盧]布": "₽",
    "元(?![组素件老旦])(?:人民[币幣])?|人民[币幣]|块钱": "CNY", "[摄攝]氏度": "°C", "[华華]氏度": "°F",
}  # fmt: skip
_DATE = rf"(?<!{NUMERAL})"
_YEAR = rf"{_DATE}(?P<year>\d{{3,4}}|[一二]{DIGIT}{{3}})\s?年"
_MONTH = rf"{_DATE}(?P<month>1[0-2]|0?[1-9]|十[一二]?|[一二三四五六七八九])\s?月"
_DAY = r"(?P<day>[0-3]?\d|[二三]?十[一二三四五六七八九]?|[一二三四五六七八九])\s?[日号號]"
_CENTURY = rf"{_DATE}(?P<century>[12]?\d|二?十[一二三四五六七八九]?|[一二三四五六七八九])\s?世[纪紀]"
_DECADE = r"(?P<decade>[1-9]0|[二三四五六七八九]十)\s?年代"

CHINESE = Lexicon(
    scales={"万亿": 1e12, "千万": 1e7, "百万": 1e6, "亿": 1e8, "万": 1e4, "千": 1e3, "百": 100},
    units=_UNITS,
    compounds={"²": "平方{}", "³": "立方{}", "/h": "{} ?[/每] ?(?:小?[时時]|h)", "/s": "{}[/每]秒"},
    after_unit="",
    shorthand={
        "分米": "dm", "美分": "cent", "分": "min", "时": "h", "月": "month", "斤": "jin", "块": "CNY", "角|毛": "dime",
    },
    dates=(
        rf"(?P<era>公元前)?{_YEAR}\s?{_MONTH}(?:\s?{_DAY})?",
        rf"{_MONTH}(?:\s?{_DAY})?",
        rf"{_CENTURY}\s?{_DECADE}",
        rf"(?P<era>公元前)?{_CENTURY}",
        r"(?P<decade>[12]\d\d0)\s?年代",
        rf"{_DATE}{_DECADE}",
        r"公元(?P<era>前)?\s?(?P<year>\d{1,4})\s?年",
        rf"{_DATE}(?P<year>[一二]{DIGIT}{{3}})(?=年)",
    ),
    phrases={
        "at most": "不超[过過]|最多|至多",
        "at least": "至少|不[少低][于於]",
        "above": "超[过過]了?|[多高大][于於]|逾",
        "below": "不[到足满]|[少低小][于於]",
        "about": "(?:大[约約概]|(?<![纽紐条條合预預签簽契公节])[约約])[为為有是需]?|[将將接]近|(?<![最附])近",
        "range": "[至到~～或]",
        "one": "第?一(?:[年天周]|个月)?",
    },
)  # fmt: skip
# These follow the number, or its unit.
LATER_HEDGES: dict[str, Hedge] = {
    "左右": "about",
    "上下": "about",
    "以上": "at least",
    "以下": "at most",
    "以内": "at most",
}
_PER_HOUR = re.compile(rf"(?:每小[时時]|[时時]速)[{HAN}]{{0,4}}\s?\Z")
# Numerals also spell words and names (十分, 四川, 统一), so they are a number only before something that is counted.
_COUNTED = (
    "[个個位名人座条條只本部次届屆家台辆輛架艘种種项項件份张張篇首卷册层層楼"
    "间間所场場枚颗棵岁歲倍号號户章集门支块亩斤度]"
)
_IN_WORDS = rf"(?:{DIGIT}|十){NUMERAL}{{0,15}}(?:点{DIGIT}{{1,6}}[万萬亿億]{{0,2}})?"
# 千 belongs to the unit in 千米, 千克 and 千瓦.
SCALE = r"(?:[十百]|千(?![米克瓦]))?[万萬]?[亿億]?(?<=[十百千万萬亿億])(?!分)"
MORE = "[多余餘]"
CARDINAL = (
    rf"(?<!{NUMERAL}|[几幾数數之期周第])(?:{_IN_WORDS})"
    rf"(?:(?<=[百千万萬亿億])(?<!一[百千万萬])(?!{NUMERAL})|(?<!千(?=[米克瓦]))(?={MORE}|{_COUNTED}|{'|'.join(CHINESE.all_units)}))"
)
ORDINAL = rf"第\s?(?:\d{{1,6}}|(?:{DIGIT}|十){NUMERAL}{{0,6}})"
PERCENTAGE = (
    rf"百分之(?:\d{{1,4}}(?:\.\d{{1,6}})?|{_IN_WORDS}|百)"
    rf"|(?<!{NUMERAL})[一二两三四五六七八九]成(?![员員功为為立本果绩不都长])"
)
# As in 1亿2000万 and 3万5千.
MIXED = r"\d{1,4}(?:[亿億]\d{1,4}千?[万萬]|[万萬](?:\d千|\d{4}(?![\d年])))"
_HOUR = rf"(?:[012]?\d|二?十[一二三四五六七八九]?|{DIGIT})"
_MINUTES = rf"(?:半|(?:[0-5]?\d|{NUMERAL}{{1,3}})分)"
_TIME_OF_DAY = "凌晨|清晨|早上|早晨|上午|中午|下午|傍晚|晚上|晚间|夜里"
CLOCK = (
    rf"(?:{_TIME_OF_DAY})\s?(?:{_HOUR}[点點时時]{_MINUTES}?|[012]?\d[:：][0-5]\d)"
    r"|[012]?\d[点點](?:半|[0-5]?\d分|[钟鐘整])"
)
_CLOCK_PARTS = re.compile(rf"({_TIME_OF_DAY})?\s?({_HOUR})[点點时時:：](半|\d+|{NUMERAL}+)?")


def read_number(written: str) -> tuple[float, float] | None:
    """The value, and what its last digit is worth. None for 三四, which is "three or four"."""
    total, section, digit, step, place = 0.0, 0.0, None, 1.0, 1.0
    for token in re.findall(rf"\d+(?:\.\d+)?|点{DIGIT}+|.", written):
        if token in _PLACES:
            section, digit, place = section + (digit or 1) * _PLACES[token], None, _PLACES[token]
        elif token in _MYRIADS:
            place = _MYRIADS[token]
            section += digit or 0
            step = place * (step if step < 1 or not section else 1)
            total = (total + section) * place if total < place else total + section * place
            section, digit = 0, None
        elif token[0] == "点":
            step = 10.0 ** (1 - len(token))
            digit = (digit or 0) + read_digits(token[1:]) * step
        elif digit:
            return None
        else:
            digit = _DIGITS[token] if token in _DIGITS else float(token)
            step, place = 10.0 ** -len(token.partition(".")[2]), place if digit else 1
    if digit and written[-2:-1] in ("百", "千", "万", "萬"):  # 三万五 is 35,000
        return total + section + digit * place / 10, place / 10
    return total + section + (digit or 0), 1.0 if section and step > 1 else step


def read_digits(written: str) -> int:
    """A number spelt digit by digit, as years are: 一九二一."""
    return int("".join(str(_DIGITS.get(character, character)) for character in written))


def read_whole(written: str) -> int:
    number = read_number(written)
    return int(number[0]) if number else read_digits(re.sub("[十百千万萬亿億]", "", written))


def read_percentage(written: str) -> tuple[float, float] | None:
    if written.endswith("成"):
        return 10.0 * _DIGITS[written[0]], 10.0
    return read_number(written.removeprefix("百分之"))


def read_clock(written: str) -> int:
    """Minutes since midnight."""
    parts = _CLOCK_PARTS.match(written)
    assert parts  # it is looser than CLOCK
    time_of_day, hour = parts[1] or "", read_whole(parts[2])
    if time_of_day in ("凌晨", "晚上", "晚间", "夜里") and (hour == 12 or hour < 5):
        hour %= 12
    elif hour < 12 and (
        time_of_day in ("下午", "傍晚", "晚上", "晚间", "夜里") or (time_of_day == "中午" and hour < 3)
    ):
        hour += 12
    return hour * 60 + (30 if parts[3] == "半" else read_whole(parts[3] or "0"))


def unit_of(text: str, start: int, end: int) -> tuple[Unit, int] | None:
    """The unit of the number between these offsets, and where it ends. 时速80公里 is a speed."""
    found = CHINESE.unit_at(text, end)
    if found and _PER_HOUR.search(text, max(0, start - 8), start):
        return {UNITS[name]: UNITS[f"{name}/h"] for name in ("km", "mi")}.get(found[0], found[0]), found[1]
    return found
