"""Words that say how a calculation is meant, in English, Russian and Chinese."""

import re

from localfact.types import Span

_SENTENCE_END = re.compile(r"(?<!\\)[.!?](?=\s)|[。！？\n]")
_SENTENCE_ROOM = 300
FORMULA = re.compile(
    r"\\\(.{0,2000}?\\\)|\\\[.{0,2000}?\\\]|\$\$.{1,2000}?\$\$|\\begin\{(\w+\*?)\}.{0,2000}?\\end\{\1\}"
    r"|(?<![\\0-9])\$(?:[^\s$](?:\\\$|[^$\n]){0,400}?(?<![\s\\])| [^$\n]{0,200}\\[a-z][^$\n]{0,200} )\$(?![0-9])",
    re.DOTALL,
)


def _cue(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


LABEL = _cue(
    r"(?:\b(?:step|day|week|month|year|case|option|part|round|item|problem|question|example|level|grade|group|plan|page"
    r"|chapter|line|row|term|number|no|шаг|день|вариант|пример|задача|действие)s?|第|步骤)$"
)
CONNECTIVE = _cue(
    r"(?:\b(?:so|is|are|was|be|that|since|as|because|then|thus|hence|therefore|get|gets|have|has|gives|and|but|write"
    r"|indeed|calculate|compute|то|так|как|что|значит|тогда|получаем|получим)|所以|因为|得|是|即)$"
)
# The number that follows is only a part of the quantity: "5 more than 3 * 4", "a third of 6 + 3".
PARTIAL = _cue(
    r"(?:\b(?:than|double|triple|thrice|half|times|plus|minus|negative|over|off|divided by|multiplied by|out of"
    r"|(?:third|quarter|fourth|fifth|sixth|eighth|tenth|percent|root|square|cube|reciprocal|inverse|average|mean"
    r"|remainder|quotient|digit|floor|ceiling|part|logarithm|factorial|absolute value|numerator|denominator|factor"
    r"|divisor|derivative|determinant|opposite)s? (?:of|when|in|from)|минус|плюс|треть|четверть|остаток от деления)"
    r"|分之|倍|负)(?: the)?$"
)
CLAUSE = _cue(r"(?<= )(?:is|are|was|and|so|then|has|have|costs?|if|то|это) (?!.*\))")
SPELLED = _cue(r"\b(?:one|two|three|four|five|six|seven|eight|nine|ten|\w+teen|\w+ty|half|times)\b")
NAMES_A_RESULT = _cue(r"(?:\b(?:result|value|total|sum|product|answer) (?:of|to))$")
PREPOSITION = _cue(r"\b(?:of|in|for|to|from|with|by|on|at|between|after|before|when|из|от|в|на|для|у|с)$")
COMPARATIVE = _cue(
    r"^(?:\S+ )?(?:(?:more|less|fewer|greater|larger|smaller|higher|lower|bigger) than"
    r"|short of|times (?:the|as|that)|больше|меньше)|^(?:分之|倍|(?:over|in|to|times)$)"
    r"|^(?:halves|thirds?|fourths?|fifths?|sixths?|eighths?|tenths?|hundredths?)(?: of|$)"
)
CLOCK = _cue(r"^(?:[ap]\.?m\b|o.clock|утра|вечера|点|bce?\b)")
CARRY = _cue(r"\bcarry|в уме|进位")
TIME_OF_DAY = _cue(r"\d ?(?:[ap]\.?m\b|o.clock|утра|вечера|点)|\b(?:noon|midnight|clock)\b")
FROM_TO = _cue(r"\b(?:from|с) (\d\d?) (?:to|until|till|до) (\d\d?)\b|\b(\d\d?)-to-(\d\d?)\b")
# It stands for the minus sign: "= 25% decrease".
SHORTFALL = _cue(
    r"\b(?:decreas|declin|reduc|drop|loss|lost|deficit|debt|short|lower|less|fewer|below|down|убыт|сниж|меньше|долг)"
    r"|亏|降|减少"
)
PREFIXED_UNIT = re.compile(
    r"(?:kilo|mega|giga|tera|milli|micro|nano|кило|мега|гига|милли|микро)(?!on|[оа][нр]\w*\b)\w{3}"
    r"|(?:[kKMGTmn](?:[A-Z][A-Za-z]{0,2}|mol|cal|bps|bit)|[кМм](?:[А-Я][А-я]{0,2}|кал|моль))\b"
)
REMAINDER = _cue(
    r"[^\d\n=.;]{0,24}?(?:remainder(?: of| is)?|\brem\b\.?|(?<![a-z])r(?![a-z])"
    r"|ост(?:атком|аток|\.)?|余数?[为是]?|…+|\.{3,}|\\[cl]?dots)"
    r"[\s:=}$]*(?:\\\()?(\d{1,30})(?![.,]?\d)"
)
ROUNDED_UP = _cue(r"round(?:ed|ing|s)?(?: \w+)? up|ceiling|в большую|округл\w+ вверх|向上取整|进一")
ROUNDED = _cue(r"\bround|nearest|approx|estimat|roughly|significant|округл|примерно|приблиз|约|四舍五入")
_DOUBTED_BEFORE = _cue(
    r"\b(?:(?:check|see|verify|test|ask)\w* (?:if|whether)"
    r"|(?:not true|false|wrong|claims?|claimed|believes?|insists?) that"
    r"|(?:incorrect|wrong|mistaken|erroneous)ly|(?:mistake|error) (?:is|was|of|like)|would (?:mean|imply|require)"
    r"|неверно|ошибочно)\b|误以为|错误地"
)
_DENIED_AFTER = _cue(
    r"(?:\b(?:is|are|be|was) (?:\w+ly |also |a |an )?(?:false|untrue|incorrect|wrong|mistake|error|impossible|absurd"
    r"|invalid|not (?:true|correct|right|possible|valid|the case|satisfied))|\bcontradict"
    r"|\b(?:does not|doesn't|cannot|can't) (?:hold|be true|work)|^\W*(?:false|wrong|incorrect|no)\W*$"
    r"|неверн[оа]|это ошибка|противореч|не (?:верно|подходит|выполняется))|是错|不成立|不正确|不对|矛盾|❌|✗|^[\s$]*\?"
)
_SEQUEL = re.compile(r"[\s\\\]$]*((?:[Ww]hich|This|That|But this|Это|这)[^.\n]{0,60})?")
_RETRACTS = _cue(
    r"\W{0,20}(?:(?:wait|oops|sorry|hold on|actually|hmm|no)\b[^\n]{0,40}\b(?:forgot|wrong|incorrect|redo"
    r"|not (?:right|correct))|(?:\w+\W+){0,2}I made an? (?:\w+ )?(?:mistake|error|slip))\b"
)
MODULAR = _cue(r"\bmod(?:ulo|ular)?\b|\\pmod|\\equiv|≡|по модулю|模")
OTHER_BASE = _cue(
    r"\bbinary\b(?! op)|\boctal|\bhexadecimal|\bbase[- ]\$?(?:\d|two|eight)|\bxor\b|\bboolean|двоичн|восьмеричн|进制"
)
# With one of these in the clause, "... 17 / 5 is 2" need not say what the expression equals.
PROPERTY = _cue(
    r"\b(?:remainder|quotient|digit|multiple|divisor|factor|ratio|difference|average|mean|maximum|minimum|probability"
    r"|than|number of|of .*\band|between|остат\w+|цифр\w+)s?\b|余数|位"
)
SIMPLIFYING = _cue(r"\b(?:simplif|calculat|comput|evaluat|упрост|вычисл)|化简|计算")
OWN_OPERATOR = _cue(
    r"\bdefine[ds]?\b[^.]{0,80}(?:\*|\\ast)|\boperation\b[^.]{0,40}(?:\*|\\ast)|(?:\*|\\ast)[^.]{0,40}defined"
)
NEW_EQUATION = _cue(
    r"\b(?:solve(?! for| this| the equation for| it)|case|or|if|when|suppose|assume|try"
    r"|another|other|(?:second|third)(?![,:])|next (?:equation|problem)|consider|similarly|likewise|also|and$|while"
    r"|whereas|but|however|let(?!'s| us)|set|setting|need"
    r"|must|want|example|problem|exercise|for the|line|asymptote|intercept|at|check|instead"
    r"|реши\w*|или|если|случа\w+|пусть|друг\w+|втор\w+|при|пример)\b|或|如果|若|当|另|解方程|设|第二"
)
DERIVATION = _cue(
    r"\b(?:so|then|thus|hence|therefore|gives?|get|obtain|yields?|becomes?|have|find|means|implies|leads|simplif\w+"
    r"|solv\w+|subtract\w*|add\w*|divid\w+|multipl\w+|combin\w+|expand\w*|distribut\w+|factor\w*|rearrang\w+|isolat\w+"
    r"|solutions?|roots?|answer|то|тогда|значит|отсюда|откуда|следовательно|получ\w+|перен[ео]с\w+|раздел\w+|выч\w+"
    r"|упрост\w+|раскр\w+|ответ|корн\w+|поэтому)\b|所以|得|则|因此|移项|化简|两边|即|答"
)
UNSOLVED = _cue(
    r"\b(?:solve|equation|if|when|suppose|need|must|should|want|requires?|given|such that|condition|find|lines?|реши\w*"
    r"|уравнени\w+|если)\b|方程|如果|若"
)
CONSEQUENCE = _cue(r"(?:\b(?:so|then|thus|hence|therefore|get|(?<!must )have|is|то|тогда)|所以|则|那么)$")
SUPPOSITION = _cue(
    r"\b(?:if|when|for|at|try|trying|test\w*|check\w*|case|suppose|assume|or|при|если|или)\b|当|若|如果|或"
)
OPERATION_WORDS = {
    "+": _cue(
        r"\+|\b(?:add\w*|plus|sum\w*|total\w*|(?:al)?together|combin\w+|more|increas\w+|in all|прибав\w+|слож\w+"
        r"|сумм\w+|всего|вместе)\b|加|共|和"
    ),
    "-": _cue(
        r"\b(?:subtract\w*|minus|less|fewer|left|leav\w+|remain\w*|away|difference|decreas\w+|выч[еи]\w+|отн[яи]\w+"
        r"|оста\w+|разност\w+)\b|减|剩|差"
    ),
    "*": _cue(
        r"[*×%]|\b(?:multipl\w+|times|product|each|per|twice|doubl\w+|tripl\w+|умнож\w+|произведени\w+|по)\b|乘|每|倍"
    ),
    "/": _cue(
        r"[/÷]|\b(?:divid\w+|split\w*|shar\w+|quotient|hal[fv]\w*|equally|evenly|(?:раз|по)?дел[иея]\w+|поровну)\b|除"
        r"|平均"
    ),
    "^": _cue(r"\^|\b(?:power|squar\w+|cub\w+|степен\w+|квадрат\w+)\b|平方|次方"),
}
NUMBER_WORDS = {
    word: value
    for value, words in enumerate(
        (
            "two twice half double doubling два две вдвое",
            "three triple tripling три втрое",
            "four четыре",
            "five пять",
            "six шесть",
            "seven семь",
            "eight восемь",
            "nine девять",
            "ten десять",
            "eleven",
            "twelve dozen",
        ),
        start=2,
    )
    for word in words.split()
}


def sentence_around(text: str, span: Span) -> Span:
    floor = max(0, span.start - _SENTENCE_ROOM)
    # One character more is shown to the pattern, or the point of a decimal would end the sentence.
    endings = (match.end() for match in _SENTENCE_END.finditer(text, floor, span.start + 1))
    start = max((place for place in endings if place <= span.start), default=floor)
    ending = _SENTENCE_END.search(text, span.end, span.end + _SENTENCE_ROOM)
    end = ending.end() if ending else min(len(text), span.end + _SENTENCE_ROOM)
    stretch = text[start:end]
    return Span(start + len(stretch) - len(stretch.lstrip()), start + len(stretch.rstrip()))


def is_retracted(text: str, span: Span) -> bool:
    """Whether the writer says, here or in the next breath, that the equality is false or yet to be tested."""
    sentence = sentence_around(text, span)
    sequel = _SEQUEL.match(text, sentence.end, sentence.end + 200)
    return bool(
        _DOUBTED_BEFORE.search(text, sentence.start, span.start)
        or _DENIED_AFTER.search(text[span.end : sentence.end])
        or (sequel and _DENIED_AFTER.search(sequel[1] or ""))
        or _RETRACTS.match(text, sentence.end)
    )
