"""Russian numerals and units, in all their cases."""

import re

from localfact.text.units import UNITS, Unit

_NOUN = "(?:ами|ам|ах|ов|ом|[ауеы])?"
_FEMININE = "(?:ами|ам|ах|ой|[ауеы])?"
_ADJECTIVE = "(?:ого|ому|ыми|ый|ой|ая|ое|ую|ом|ым|ые|ых)"
END = "(?![A-Za-zА-яЁё0-9])"

_FROM_FIVE = (
    "пят шест сем восем девят десят одиннадцат двенадцат тринадцат четырнадцат пятнадцат шестнадцат семнадцат "
    "восемнадцат девятнадцат двадцат"
).split()
_CARDINALS: dict[str, float] = {
    "н[оу]л[ья]": 0,
    "один|одн(?:ого|ому|ой|им|ом|[аоу])": 1,
    "полтор[аы]|полутора": 1.5,
    "дв(?:умя|оих|ое|ух|ум|[ае])": 2,
    "тр(?:емя|оих|ое|[её][хм]|и)": 3,
    "четыр(?:ьмя|[её][хм]|е)|четвер(?:ых|о)": 4,
    # "Семью" is more often a family.
    **{f"{stem}(?:ью(?<!\\bсемью)|еро|ерых|[ьи])": n for n, stem in enumerate(_FROM_FIVE, 5)},
    "восьм(?:ью|и)": 8,
    "тридцат(?:ью|[ьи])": 30,
    "сорока?": 40,
    **{f"{stem}(?:ьдесят|идесяти|ьюдесятью)": 10 * n for n, stem in enumerate(_FROM_FIVE[:4], 5)},
    "восьмидесяти": 80,
    "девяност[оа]": 90,
    "ст[оа]": 100,
    "двести|дву(?:хсот|мстам|мястами|хстах)": 200,
    "триста|тр[её](?:хсот|мстам|мястами|хстах)": 300,
    "четыреста|четыр(?:[её](?:хсот|мстам|хстах)|ьмястами)": 400,
    **{f"{stem}(?:ьсот|исот|истам|истах|ьюстами)": 100 * n for n, stem in enumerate(_FROM_FIVE[:5], 5)},
    "восьми(?:сот|стам|стах)": 800,
}
_SCALES = {
    r"тысяч(?:ами|ам|ах|ей|[аиуе])?|тыс(?:\.(?=\s[а-яё]))?": 1e3,
    rf"миллион{_NOUN}|млн(?:\.(?=\s[а-яё]))?": 1e6,
    rf"миллиард{_NOUN}|млрд(?:\.(?=\s[а-яё]))?": 1e9,
    rf"триллион{_NOUN}|трлн(?:\.(?=\s[а-яё]))?": 1e12,
}
_ORDINAL_STEMS = ["перв", "втор", "трет", "четв[её]рт", "пят", "шест", "седьм", "восьм", *_FROM_FIVE[4:]]
_ORDINALS: dict[str, float] = {
    **{stem + _ADJECTIVE: n for n, stem in enumerate(_ORDINAL_STEMS, 1)},
    "трет(?:ий|ь(?:его|ему|ими|ей|ем|им|их|[яею]))": 3,
    f"тридцат{_ADJECTIVE}": 30,
}

_CARDINAL, SCALE, _ORDINAL = ("(?:{})".format("|".join(table)) + END for table in (_CARDINALS, _SCALES, _ORDINALS))
# "Тысяча" is a number; "тысячи" alone is not.
_LONE_SCALE = rf"(?:тысяч[ау]|миллион|миллиард){END}"
CARDINAL = rf"(?i:(?=[а-я])(?:{_CARDINAL}|{_LONE_SCALE})(?:\s(?:{_CARDINAL}|{SCALE})){{0,10}})"
ORDINAL = rf"(?<!-)(?i:(?=[а-я])(?:(?:двадцать|тридцать|сорок)\s)?{_ORDINAL})"
ORDINAL_ENDING = rf"-(?:го|му|ый|ой|ий|ая|ое|ом|[йяемю]){END}"

_LENGTHS = {
    f"миллиметр{_NOUN}|мм": "mm",
    f"сантиметр{_NOUN}|см": "cm",
    f"километр{_NOUN}|км": "km",
    f"метр{_NOUN}|м": "m",
    "мил(?:ями|ях|[ьяиюе])": "mi",
    f"фут{_NOUN}": "ft",
    f"дюйм{_NOUN}": "in",
}
_UNIT_FORMS = {
    **{rf"(?:кв\.?\s?|квадратн\w+\s)(?:{forms})|(?:{forms})[²2]": f"{name}²" for forms, name in _LENGTHS.items()},
    **{rf"(?:куб\.?\s?|кубическ\w+\s)(?:{forms})|(?:{forms})[³3]": f"{name}³" for forms, name in _LENGTHS.items()},
    **{rf"(?:{forms})(?:/ч(?:ас)?|\sв\sчас)": f"{name}/h" for forms, name in _LENGTHS.items()},
    **{rf"(?:{forms})(?:/с(?:ек)?|\sв\sсекунду)": f"{name}/s" for forms, name in _LENGTHS.items()},
    **_LENGTHS,
    f"кубометр{_NOUN}": "m³",
    f"гектар{_NOUN}|га": "ha",
    f"миллилитр{_NOUN}|мл": "ml",
    rf"литр{_NOUN}|л(?!\.\s?с\.)": "l",
    f"миллиграмм{_NOUN}|мг": "mg",
    f"килограмм{_NOUN}|кг": "kg",
    rf"грамм{_NOUN}|г(?!\.)": "g",
    f"тонн{_FEMININE}|т": "t",
    f"секунд{_FEMININE}|сек": "sec",
    f"минут{_FEMININE}|мин": "min",
    f"час{_NOUN}|ч": "h",
    "день|дн(?:ями|ей|ям|ях|я)|сут(?:ки|ок)": "day",
    "недел(?:ями|ях|[ьяиюе])": "week",
    "месяц(?:ами|ах|ев|[ае])?": "month",
    "года?|лет": "year",
    rf"киловатт-час{_NOUN}|кВт[·⋅*-]ч": "kWh",
    f"гигаватт{_NOUN}|ГВт": "GW",
    f"мегаватт{_NOUN}|МВт": "MW",
    f"киловатт{_NOUN}|кВт": "kW",
    f"ватт{_NOUN}|Вт": "W",
    f"мегабайт{_NOUN}|М[Бб]": "MB",
    f"гигабайт{_NOUN}|Г[Бб]": "GB",
    f"терабайт{_NOUN}|Т[Бб]": "TB",
    rf"процентн(?:ы[йхем]|ого|ыми)\sпункт{_NOUN}|п\.\s?п": "percentage point",
    f"процент{_NOUN}": "%",
    rf"(?:доллар{_NOUN}|долл)(?:\.?\sСША)?": "$",
    "евро": "€",
    "рубл(?:ями|ей|ям|ях|[ьяе])|руб": "₽",
    "юан(?:ями|ей|ях|[ьяе])": "CNY",
    rf"фунт{_NOUN}\sстерлингов": "£",
    rf"°\s?С|градус{_NOUN}\s(?:по\sЦельсию|Цельсия)": "°C",
    rf"градус{_NOUN}\s(?:по\sФаренгейту|Фаренгейта)": "°F",
}
_UNIT = re.compile(r"\s?(?=[°А-я])(?:{}){}".format("|".join(f"({forms})" for forms in _UNIT_FORMS), END))
_UNIT_NAMES = list(_UNIT_FORMS.values())


def scale_of(word: str) -> float | None:
    return _look_up(_SCALES, word.rstrip("."))


def read_number(words: str) -> tuple[float, float]:
    """The value of a `CARDINAL` or an `ORDINAL`, and what its last word is worth."""
    total, group, step = 0.0, 0.0, 1.0
    for word in words.split():
        if scale := scale_of(word):
            total, group, step = total + (group or 1) * scale, 0, scale * (0.1 if group % 1 else 1)
        else:
            group += _look_up(_CARDINALS, word) or _look_up(_ORDINALS, word) or 0
            step = 0.1 if group % 1 else 1.0
    return total + group, step


def unit_at(text: str, position: int) -> tuple[Unit, int] | None:
    """The unit that follows a number, and where it ends."""
    found = _UNIT.match(text, position)
    return (UNITS[_UNIT_NAMES[found.lastindex - 1]], found.end()) if found and found.lastindex else None


def _look_up(table: dict[str, float], word: str) -> float | None:
    return next((value for forms, value in table.items() if re.fullmatch(forms, word.lower())), None)
