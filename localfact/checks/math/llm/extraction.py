"""Calculations told in words: the LLM writes them as formulas, and our own parser works them out."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from pydantic import BaseModel, Field

from localfact.checks.math.arithmetic.verify.steps import read_steps
from localfact.checks.math.decision import Decision, blanked
from localfact.checks.math.wording import NUMBER_WORDS, OPERATION_WORDS, is_retracted, sentence_around
from localfact.models.llm import Failure, LlmClient, Request
from localfact.text.numerals import NUMERAL, may_have_a_decimal_comma, read_numeral
from localfact.types import Method, Span, Verdict

_MOST_CALCULATIONS = 4
_ROOM = 250
_NUMERAL = re.compile(NUMERAL)
_WORD = re.compile(r"[^\W\d_]+")
_PLAIN_FORMULA = re.compile(r"[-+*/^()%.,\d\s]{1,300}")


class Calculation(BaseModel):
    quote: str
    expression: str
    result: str


class Calculations(BaseModel):
    calculations: list[Calculation] = Field(max_length=_MOST_CALCULATIONS)


def unread_sentences(text: str, prompt: str, decisions: Sequence[Decision]) -> list[Span]:
    """Those with the numbers and the words of a calculation, in which the parser found none.

    One that only repeats numbers of the prompt or of earlier sentences has no result.
    """
    sentences: list[Span] = []
    for number in _NUMERAL.finditer(text):
        if number[0] and not (sentences and number.start() < sentences[-1].end):
            sentences.append(sentence_around(text, Span(*number.span())))
    rest = blanked(text, [decision.span for decision in decisions])
    known, unread = set(_quantities(prompt)), []
    for sentence in sentences:
        own = set(_quantities(sentence.of(text)))
        if "\0" not in sentence.of(rest) and own - known and _may_calculate(sentence.of(text)):
            unread.append(sentence)
        known |= own
    return unread


def extract(passages: Sequence[tuple[str, Span]], llm: LlmClient) -> list[list[Decision]]:
    """The decisions for each text and sentence of it."""
    requests = [Request("math_extract", {"text": span.of(text)}, Calculations, _ROOM) for text, span in passages]
    found = []
    for (text, span), reply in zip(passages, llm.ask(requests), strict=True):
        if isinstance(reply, Failure):
            found.append([Decision(span, Verdict.ERROR, Method.LLM, reply.message)])
        else:
            decisions = [_judge(calculation, text, span) for calculation in reply.value.calculations]
            found.append(list({(one.span, one.reason): one for one in decisions if one}.values()))
    return found


def _may_calculate(sentence: str) -> bool:
    return _quantities(sentence).total() >= 3 and any(words.search(sentence) for words in OPERATION_WORDS.values())


def _quantities(text: str) -> Counter[Fraction]:
    decimal_comma = may_have_a_decimal_comma(text)
    written = (read_numeral(digits, decimal_comma=decimal_comma) for digits in _NUMERAL.findall(text) if digits)
    spelled = [Fraction(NUMBER_WORDS[word]) for word in _WORD.findall(text.lower()) if word in NUMBER_WORDS]
    return Counter([numerals[0].value for numerals in written if numerals] + spelled)


def _judge(calculation: Calculation, text: str, sentence: Span) -> Decision | None:
    """None for what is not anchored in the text: an LLM may invent a calculation, or mend a wrong one."""
    place = re.search(re.escape(calculation.quote.strip()), sentence.of(text), re.IGNORECASE)
    formula = f"{calculation.expression.strip()} = {calculation.result.strip()}"
    if place is None or not _PLAIN_FORMULA.fullmatch(calculation.expression + calculation.result):
        return None
    span = Span(sentence.start + place.start(), sentence.start + place.end())
    quoted, used = _quantities(span.of(text)), _quantities(formula)
    if not used <= quoted or not used <= _quantities(sentence.of(text)):
        return None
    decisions = read_steps(formula).decisions
    if len(decisions) != 1 or decisions[0].span != (0, len(formula)):
        return None
    decision = replace(decisions[0], span=span, method=Method.LLM, correction=None)
    if decision.verdict is not Verdict.REFUTED:
        return decision
    if _may_be_misread(calculation, sentence.of(text), used) or is_retracted(text, span):
        reason = f"Read as {formula} it is wrong, but the text may mean another calculation."
        return replace(decision, verdict=Verdict.UNVERIFIED, reason=reason)
    return replace(decision, correction=decisions[0].correction)


def _may_be_misread(calculation: Calculation, sentence: str, used: Counter[Fraction]) -> bool:
    operators = {sign for sign in OPERATION_WORDS if sign in calculation.expression.strip().lstrip("-")}
    if used != _quantities(sentence) or not all(OPERATION_WORDS[sign].search(sentence) for sign in operators):
        return True
    if any(OPERATION_WORDS[sign].search(sentence) for sign in "/-") and not operators & {"/", "-"}:
        return True
    if len(values := sorted(used.elements())) != 3:
        return False
    if "/" in operators or "-" in operators:
        # The smaller number first, with a result of one or more: the operands were swapped.
        first, second = (
            next(iter(_quantities(part)), 0) for part in re.split("[-/]", calculation.expression + "/")[:2]
        )
        if first < second and max(_quantities(calculation.result), default=0) >= 1:
            return True
    # Three numbers that make a right sum or product in some order were only put together wrongly.
    low, middle, high = values
    return low + middle == high or any(a * b == c for a, b, c in ((low, middle, high), (low, high, middle)))
