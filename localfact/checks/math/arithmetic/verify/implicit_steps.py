"""Working that no equals sign ties to its result. It is judged where that is safe, and is never passed over."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction

from localfact.checks.math import wording
from localfact.checks.math.arithmetic.parse.chains import Side, scan
from localfact.checks.math.arithmetic.parse.tree import Evaluator, NoValue, literal
from localfact.checks.math.arithmetic.verify.comparison import Comparer
from localfact.checks.math.decision import UNREAD, Decision, blanked, unchecked
from localfact.text.numerals import NUMERAL, read_numeral, show, show_like
from localfact.types import Method, Span, Verdict

_AMOUNT = r"\(*[$€£]?[0-9][0-9.,]{0,30}(?<![.,])%?\)*(?: [a-z/]{1,12}(?= [-×*÷+x/] ))?"
_SIGN = r"(?: ?(?:[×*÷+^·]|\\times|\\cdot|\\div) ?(?<!\*\*)| [-−x/] |(?<=%) of | (?:times|plus|minus|\w+ed by) )"
_COUNT = (
    r"(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|[a-z]{3,5}teen|[a-z]{3,5}ty|hundred|thousand)"
)
_WORKING = re.compile(rf"(?<![A-Za-z0-9_.,^(]){_AMOUNT}(?:{_SIGN}-?{_AMOUNT}){{1,20}}(?![A-Za-z0-9^])")
_HAS_SIGN = re.compile(r"[×*÷+^·\\]| [-−x/] |% of | times | plus | minus |ed by ")
_IN_WORDS = re.compile(
    rf"{_COUNT} (?:times|plus|minus|(?:multiplied|divided) by) (?:{_COUNT}|[0-9]+)[a-z -]{{0,30}} (?:is|equals|makes) "
    rf"(?:{_COUNT}|[0-9]+)"
    r"|(?:average|mean|median|sum|product|difference|third|quarter|fifth|tenth|double|square|cube|gcd|lcm|factorial)"
    r" (?:of|between) \$?[0-9](?:[0-9$., ]|and){0,80}? (?:is|equals) \$?[0-9]+(?:[.,][0-9]+)*",
)
_HAS_WORD = re.compile(r" (?:is|equals|makes) ")
_RESULT_BEFORE = re.compile(r"([$€£]?)([0-9][0-9.,]*)(?:\*\*)?(?: [a-z]+){0,3} \Z")
_NUMERAL = re.compile(NUMERAL)
_RESULT_ROOM = 60


def judge_implicit_steps(text: str, prompt: str, read: Sequence[Span]) -> Iterator[Decision]:
    """`read` are the parts that have a decision."""
    rest = blanked(text, read)
    if _HAS_SIGN.search(rest):
        settled = {_bare(span.of(text).partition("=")[0]) for span in read}
        given = _bare(prompt)
        for working in _WORKING.finditer(rest):
            is_repeated = _bare(working[0]) in settled or _bare(working[0]) in given
            if not is_repeated and (decision := _judge(text, Span(*working.span()))):
                yield decision
    if _HAS_WORD.search(rest):
        lower = rest.lower() if rest.isascii() else rest
        yield from (unchecked(Span(*told.span()), UNREAD) for told in _IN_WORDS.finditer(lower))


def _bare(text: str) -> str:
    return "".join(text.split()).strip("()")


def _judge(text: str, span: Span) -> Decision | None:
    sentence = wording.sentence_around(text, span)
    start, end = max(sentence.start, span.start - _RESULT_ROOM), min(sentence.end, span.end + _RESULT_ROOM)
    around = f"{text[start : span.start]} {text[span.end : end]}"
    results = [number for digits in _NUMERAL.findall(around) for number in read_numeral(digits, decimal_comma=False)]
    if not results or text[span.end : span.end + 5].lstrip().startswith(("=", "≈")):
        return None  # nothing is said of it, or it was read as a label
    if worked := _in_brackets(text, span):
        return worked
    side, value = _read(span.of(text))
    if side is None or value is None:
        return unchecked(span, UNREAD)
    is_reached = any(abs(abs(value) - number.value) * 2 <= number.step for number in results)
    return None if is_reached or literal(side.node) else unchecked(span, UNREAD)


def _read(words: str) -> tuple[Side | None, Fraction | None]:
    found = scan(words)
    if side := found.whole(found.tokens):
        with suppress(NoValue):
            return side, Evaluator().value(side.node)
    return side, None


def _in_brackets(text: str, span: Span) -> Decision | None:
    """As in `$600 ($15 × 40)`. Only a price is refuted: `12 tiles (3 × 5)` may give their size."""
    words = span.of(text)
    result = _RESULT_BEFORE.search(text, max(0, span.start - _RESULT_ROOM), span.start)
    if not (result and words.startswith("(") and words.endswith(")")):
        return None
    (side, value), (stated, _) = _read(words), _read(result[2])
    if side is None or value is None or stated is None:
        return None
    whole = Span(result.start(), span.end)
    details = {"expression": words[1:-1], "value": show(value), "stated": result[1] + result[2]}
    if Comparer().match(side, stated, {}):
        return Decision(whole, Verdict.SUPPORTED, Method.ARITHMETIC, f"{words[1:-1]} is {show(value)}.", None, details)
    if not (result[1] and result[1] in words and text[result.end(2) : span.start].strip("*") == " "):
        return None
    shown = show_like(value, result[2], decimal_comma=False)
    reason = f"{words[1:-1]} is {result[1]}{shown}, not {result[1]}{result[2]}."
    correction = result[1] + shown + text[result.end(2) : span.end]
    return Decision(whole, Verdict.REFUTED, Method.ARITHMETIC, reason, correction, details)
