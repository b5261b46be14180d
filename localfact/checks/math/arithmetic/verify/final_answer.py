"""The response's final answer, and its check against a prompt that is itself mathematics."""

import re
from dataclasses import dataclass
from fractions import Fraction

from localfact.checks.math.arithmetic.parse.chains import Scan, Side, clauses, scan
from localfact.checks.math.arithmetic.parse.tokens import CURRENCY, OPERATOR, RELATION, UNIT, UNKNOWN, WORDS, Token
from localfact.checks.math.arithmetic.parse.tree import Evaluator, NoValue, Variable, is_result
from localfact.checks.math.arithmetic.verify.comparison import Comparer, numbers
from localfact.checks.math.decision import Decision, unboxed, unchecked
from localfact.checks.math.wording import REMAINDER, ROUNDED, sentence_around
from localfact.text.numerals import NUMERAL, read_numeral, show
from localfact.types import Method, Span, Verdict

_MARKER = re.compile(
    r"\\boxed\s*\{|####(?= ?\$?-?\d)|(?:[Aa]nswer|ANSWER)(?: is\b:?|\*{0,2}:)"
    r"|[Оо]твет\*{0,2}(?::| [—-])|答案(?:[是为][:：]?|[:：])|答[:：]"
)
_NUMERAL = re.compile(NUMERAL)
_PADDING = re.compile(r"(?:[*\s]|\$\$|\\\[){1,20}")
_ROOM = 400


@dataclass(frozen=True, slots=True)
class Answer:
    span: Span
    candidates: list[Side]  # the quantities in it, the likeliest first
    is_marked: bool  # by "the answer is", \boxed or the like
    is_sure: bool  # that the first candidate is the answer

    @property
    def likely(self) -> list[Side]:
        """The candidates that may be the answer."""
        return self.candidates[:1] if self.is_sure else self.candidates


def find_answer(text: str, prompt: str) -> Answer | None:
    """What is marked as the answer, or else the last sentence with a number."""
    given = [one.value for digits in set(_NUMERAL.findall(prompt)) for one in read_numeral(digits, decimal_comma=True)]
    if markers := list(_MARKER.finditer(text)):
        marker = next((match for match in reversed(markers) if match[0].startswith("\\")), markers[-1])
        start = marker.start() if marker[0].startswith("\\") else marker.end()
        start = padding.end() if (padding := _PADDING.match(text, start)) else start
        end = _box_end(text, marker.end()) or sentence_around(text, Span(start, start)).end
        answer = _answer(text, Span(marker.start(), max(end, start)), start, given, is_marked=True)
        # "Answer:" may also head the whole working.
        if marker[0].startswith("\\") or text.find("=", end) < 0 or (answer.candidates and "=" not in text[start:end]):
            return answer
    last = max(text.rfind(digit) for digit in "0123456789０１２３４５６７８９½⅓⅔¼¾")
    last = last if last >= 0 else len(text.rstrip()) - 1
    if last < 0:
        return None
    span = sentence_around(text, Span(last, last + 1))
    return _answer(text, span, span.start, given, is_marked=False)


def _box_end(text: str, start: int) -> int | None:
    if text[start - 1] != "{":
        return None
    depth = 1
    for place in range(start, min(len(text), start + _ROOM)):
        depth += {"{": 1, "}": -1}.get(text[place], 0)
        if not depth:
            return place + 1
    return None


def _answer(text: str, span: Span, start: int, given: list[Fraction], *, is_marked: bool) -> Answer:
    found = scan(text[start : span.end])
    results, others = _quantities(found)
    # "17 times 23 comes out at 391" and "it costs $90 in 30 days" repeat the prompt, beside answering it.
    new = [side for side in others if any(number.numerals[0].value not in given for number in numbers(side.node))]
    others = new if new or results else [side for side in others if is_marked or is_result(side.node)]
    if solutions := [chain.sides[-1] for chain in found.chains if isinstance(chain.sides[0].node, Variable)]:
        results = [side for side in solutions if not side.variables] or results
    candidates = [*reversed(results), *(others if is_marked else reversed(others))]
    for token in found.tokens:
        token.start, token.end = token.start + start, token.end + start
    is_sure = len(candidates) == 1 or not (is_marked or others or solutions)
    is_readable = not any(token.kind is UNKNOWN and not token.text.isalpha() for token in found.tokens)
    return Answer(span, candidates if is_readable else [], is_marked, is_sure)


def _quantities(found: Scan) -> tuple[list[Side], list[Side]]:
    """Those that end a chain, and those that stand free. Operands of a calculation are neither."""
    results: list[Side] = []
    others: list[Side] = []
    for clause in clauses(found.tokens):
        place = 0
        while place < len(clause):
            side = found.opening(clause[place:]) if _may_start(clause, place) else None
            if side and not side.variables and not (side.after and side.after[0].kind is RELATION):
                follows_sign = place > 0 and clause[place - 1].kind is RELATION
                (results if follows_sign else others).append(side)
            place += len(side.tokens) if side else 1
    return results, others


def _may_start(clause: list[Token], place: int) -> bool:
    return clause[place].kind is not WORDS and (place == 0 or clause[place - 1].kind is not OPERATOR)


def against_expression(answer: Answer, expression: Side, text: str) -> Decision:
    try:
        value = Evaluator().value(expression.node)
    except NoValue as fault:
        return unchecked(answer.span, f"The prompt's expression has no value to compare with. {fault}")
    details = {"value": show(value)}
    words = answer.span.of(text)
    likely = answer.likely
    roughly = "≈" in words or ROUNDED.search(words) is not None
    if any(Comparer().match(expression, candidate, {}, roughly=roughly) for candidate in likely):
        reason = f"The prompt's expression is {show(value)}."
        return Decision(answer.span, Verdict.SUPPORTED, Method.ARITHMETIC, reason, None, details)
    if not (likely and answer.is_sure) or REMAINDER.match(text, likely[0].span.end):
        reason = f"The prompt's expression is {show(value)}, but no single final answer was found."
        return Decision(answer.span, Verdict.UNVERIFIED, Method.ARITHMETIC, reason, None, details)
    stated = likely[0].span
    reason = f"The prompt's expression is {show(value)}, not {unboxed(stated.of(text))}."
    details["stated"] = unboxed(stated.of(text))
    return Decision(answer.span, Verdict.REFUTED, Method.ARITHMETIC, reason, corrected(answer, value, text), details)


def corrected(answer: Answer, value: Fraction, text: str) -> str:
    side = answer.candidates[0]
    inner = [token for token in side.tokens if token.kind not in (UNIT, CURRENCY)]
    if text.startswith("\\boxed", inner[0].start):
        return f"\\boxed{{{show(value)}}}"
    return text[answer.span.start : inner[0].start] + show(value) + text[inner[-1].end : answer.span.end]
