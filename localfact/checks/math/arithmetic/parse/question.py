"""What the prompt asks: a value that we can work out ourselves, or a word problem."""

import re
from dataclasses import dataclass
from itertools import islice

from localfact.checks.math.arithmetic.parse.chains import Side, scan
from localfact.checks.math.arithmetic.parse.tokens import BREAK, STOP, WORDS
from localfact.checks.math.arithmetic.parse.tree import literal
from localfact.types import Span

_LONGEST = 1000
_MOST_OPERATOR_WORDS = 6
_WORD = re.compile(r"(?<![\\\w])[A-Za-zА-Яа-я]{3,}")
# A prompt with any other word may ask for something else: "the last digit of 7^4", "the remainder of 17 / 5".
_INSTRUCTION = re.compile(
    r"(?:\b(?:what(?:['’]s)?|is|are|does|equals?|how|much|calculate|compute|evaluate|simplify|solve|find|determine|work"
    r"|out|the|value|of|result|following|this|expression|equation|please|can|could|you|tell|me|your|show|steps?|by|it"
    r"|if|given|that|answer|question|exactly|and|let['’]s|think|hey|hi|hello|quick|quickly|thanks?|help|give|only|just"
    r"|number|final|put|in|within|as|a|fraction|decimal|simplest form|reason|explain|briefly|with|do|get|when"
    r"|calculations?|computations?|workings?|arithmetic|math"
    r"|bitte|(?:be)?rechnen?|zeigen?|sie|die|den|rechnung|rechenweg|was|wie ?viel|ist|ergibt"
    r"|calcul(?:e[rz]?|a)?|montrez?|le|combien|font|fait|muestra|el|cálculo|cuánto|es|son|por favor"
    r"|привет|спасибо|скажи|подскажи|сколько|будет|чему|равн[оыа]|равен|(?:вычисли|посчитай|реши|найди)(?:те)?"
    r"|значение|выражени[ея]|уравнени[ея]|пример|корень|пожалуйста)\b"
    r"|请问?|计算|求解?|解方程|方程|的值|的结果|等于|多少|几|是|[\W_])*",
    re.IGNORECASE,
)
_BLANK = re.compile(r"\s*[=＝]\s*(?:[?？]|_+|多少|几)?\s*[?？]?\s*$")
_QUANTITY = re.compile(
    r"\d|[?？]|\b(?:two|three|four|five|six|seven|eight|nine|ten|twice|half|dozen|how (?:many|much)|сколько)\b|多少",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Question:
    expression: Side | None = None
    is_word_problem: bool = False


def read_question(prompt: str) -> Question:
    if not _QUANTITY.search(prompt):
        return Question(is_word_problem=not _INSTRUCTION.fullmatch(prompt[:_LONGEST]))
    word_problem = Question(is_word_problem=True)
    text = _BLANK.sub("", prompt.replace("\\boxed{}", "")) if len(prompt) <= _LONGEST else ""
    # Reading words is cheaper than reading mathematics, and settles most prompts.
    if not text or _has_story(text):
        return word_problem
    found = scan(text)
    tokens = found.tokens
    places = [place for place, token in enumerate(tokens) if token.kind not in (WORDS, STOP, BREAK)] or [0]
    side = found.opening([token for token in tokens[places[0] : places[-1] + 1] if token.kind not in (STOP, BREAK)])
    if side and not side.variables and not literal(side.node) and _stands_alone(text, side.span):
        return Question(expression=side)
    return word_problem


def _has_story(text: str) -> bool:
    strange = (word for word in _WORD.finditer(text) if not _INSTRUCTION.fullmatch(word[0]))
    return next(islice(strange, _MOST_OPERATOR_WORDS, None), None) is not None


def _stands_alone(text: str, span: Span) -> bool:
    inside = span.of(text)
    is_one_clause = not re.search(r"[.,;?] |\n", inside)
    rest = f"{text[: span.start]} {text[span.end :]}"
    return (
        is_one_clause
        and not re.search(r"[-+*/^√%|]|(?<![^\W\d])!", rest.replace("-by-", " "))
        and bool(_INSTRUCTION.fullmatch(rest))
    )
