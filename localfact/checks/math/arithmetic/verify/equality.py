"""The verdict on one step whose sides are both numbers."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction

from localfact.checks.math import wording
from localfact.checks.math.arithmetic.parse.chains import Scan, Side
from localfact.checks.math.arithmetic.parse.tokens import ABOUT, IS, NUMBER, OPERATOR
from localfact.checks.math.arithmetic.parse.tree import (
    DivisionByZero,
    Evaluator,
    NoValue,
    Operation,
    Reading,
    is_operation,
    literal,
    unwrapped,
    walk,
)
from localfact.checks.math.arithmetic.verify.ambiguity import Link, ambiguity, is_no_calculation, is_score, units_of
from localfact.checks.math.arithmetic.verify.comparison import Comparer, Match
from localfact.checks.math.decision import Decision, unboxed, unchecked
from localfact.text.numerals import show, show_like
from localfact.types import Method, Span, Verdict

_LONGEST_RUNNING_START = 12
_LONGEST_QUOTE = 120


@dataclass(slots=True)
class Arithmetic:
    text: str
    prompt: str
    scan: Scan
    comparer: Comparer = field(default_factory=Comparer)

    def judge(self, link: Link, variables: Mapping[str, Fraction]) -> Decision | None:
        """None when it turns out to be no calculation."""
        left, right = link.left, link.right
        if literal(left.node) and literal(right.node) and not _expands_a_power(left, right):
            return self._restatement(link)
        if is_score(link):
            return None
        if remainder := self._with_remainder(link):
            return remainder
        for stated in self._results(link):
            if found := self.comparer.match(left, stated, variables, roughly=link.relation == ABOUT):
                return self._supported(left, stated, *found)
        return self._disagreement(link, variables)

    def _restatement(self, link: Link) -> Decision | None:
        """Of two bare numbers only `0.25 = 25%` is a calculation: `1 hour = 60 minutes` is a fact."""
        percents = [any(token.text == "%" for token in side.tokens) for side in (link.left, link.right)]
        if percents[0] == percents[1] or link.relation == IS:
            return None
        found = self.comparer.match(link.left, link.right, {}, roughly=link.relation == ABOUT)
        return self._supported(link.left, link.right, *found) if found else None

    def _results(self, link: Link) -> Iterator[Side]:
        """In the running chain `2 + 3 = 5 * 4 = 20` the first result is only the 5."""
        yield link.right
        tokens = link.right.tokens[:_LONGEST_RUNNING_START] if link.continues else []
        cuts = [place for place, token in enumerate(tokens) if place and token.kind is OPERATOR]
        for place in cuts[:2]:
            side = self.scan.whole(tokens[:place])
            if side and (literal(side.node) or is_operation(unwrapped(side.node), "/")):
                yield side

    def _with_remainder(self, link: Link) -> Decision | None:
        division, quotient = unwrapped(link.left.node), literal(link.right.node)
        if not (isinstance(division, Operation) and division.name == "/" and quotient) or link.left.variables:
            return None
        tail = wording.REMAINDER.match(self.text, link.span.end)
        try:
            dividend, divisor = map(Evaluator().value, division.operands)
        except NoValue:
            return None
        if tail is None or divisor <= 0 or dividend < 0 or quotient.numerals[0].step != 1:
            return None
        whole, rest = divmod(dividend, divisor)
        expression, result = self._quote(link.left), f"{whole} remainder {show(rest)}"
        holds = quotient.numerals[0].value == whole and rest == int(tail[1])
        if not holds and not rest and whole == quotient.numerals[0].value and len(tail[0]) > len(" remainder 00"):
            return None  # a remainder of something else
        return Decision(
            Span(link.span.start, tail.end()),
            Verdict.SUPPORTED if holds else Verdict.REFUTED,
            Method.ARITHMETIC,
            f"{expression} is {result}.",
            None if holds else f"{expression} = {whole}{self.text[tail.start() : tail.start(1)]}{show(rest)}",
            {"expression": expression, "value": result, "stated": self.text[link.right.span.start : tail.end()]},
        )

    def _supported(self, left: Side, right: Side, match: Match, value: Fraction) -> Decision:
        reason = f"{self._quote(left)} is {show(value)}"
        reason += "." if match is Match.EXACT else f", which agrees with {self._quote(right)} up to rounding."
        span = Span(left.span.start, right.span.end)
        return Decision(span, Verdict.SUPPORTED, Method.ARITHMETIC, reason, None, self._details(left, right, value))

    def _disagreement(self, link: Link, variables: Mapping[str, Fraction]) -> Decision | None:
        left, right = link.left, link.right
        evaluator = Evaluator(_plainest_reading(left, right), variables)
        try:
            value, stated = evaluator.value(left.node), evaluator.value(right.node)
        except NoValue as fault:
            if link.relation == IS:
                return None
            if isinstance(fault, DivisionByZero) and not self._doubts_division(link):
                return Decision(link.span, Verdict.REFUTED, Method.ARITHMETIC, str(fault))
            return unchecked(link.span, str(fault))
        if is_no_calculation(link, value, stated):
            return None
        if stated == math.ceil(value) and wording.ROUNDED_UP.search(self._surroundings(link.span)):
            return self._supported(left, right, Match.ROUNDED, value)
        if reason := ambiguity(link, value, stated, self.text, self.prompt):
            if link.relation == IS:
                return None
            details = self._details(left, right, value)
            reason = f"{self._quote(left)} is {show(value)}. {reason}"
            return Decision(link.span, Verdict.UNVERIFIED, Method.ARITHMETIC, reason, None, details)
        return self._refuted(link, value, stated, evaluator)

    def _refuted(self, link: Link, value: Fraction, stated: Fraction, evaluator: Evaluator) -> Decision:
        left, right = link.left, link.right
        if literal(left.node):  # 17 = 3 * 5 + 1
            left, right, value, stated = right, left, stated, value
        head, shown = self.text[link.span.start : right.span.start], show(value)
        digits = [token for token in right.tokens if token.kind is NUMBER]
        if (number := literal(right.node)) and len(digits) == 1 and stated and value * stated > 0:
            # Keep the currency, the percent sign and the unit as they were written.
            amount = value / stated * number.numerals[0].value
            shown = show_like(amount, digits[0].text, decimal_comma=self.scan.decimal_comma)
            shown = self.text[right.span.start : digits[0].start] + shown + self.text[digits[0].end : right.span.end]
        reason = f"{self._quote(left)} is {unboxed(shown)}, not {self._quote(right)}."
        if number is None:
            reason = f"{self._quote(left)} is {shown}, but {self._quote(right)} is {show(stated)}."
        if names := sorted(left.variables | right.variables):
            reason = f"With {', '.join(f'{name} = {show(evaluator.variables[name])}' for name in names)}, {reason}"
        correction = head + shown + self.text[right.span.end : link.span.end]
        details = self._details(left, right, value)
        return Decision(link.span, Verdict.REFUTED, Method.ARITHMETIC, reason, correction, details)

    def _doubts_division(self, link: Link) -> bool:
        sentence = self._surroundings(link.span)
        return literal(link.right.node) is None or wording.is_retracted(self.text, link.span) or "undefined" in sentence

    def _surroundings(self, span: Span) -> str:
        return self.text[max(0, span.start - 150) : span.end + 100]

    def _details(self, left: Side, right: Side, value: Fraction) -> dict[str, str]:
        return {"expression": left.span.of(self.text), "value": show(value), "stated": right.span.of(self.text)}

    def _quote(self, side: Side) -> str:
        words = " ".join(unboxed(side.span.of(self.text)).split())
        return words if len(words) <= _LONGEST_QUOTE else f"{words[:_LONGEST_QUOTE]}…"


def _plainest_reading(left: Side, right: Side) -> Reading:
    """The one whose value is reported. Units convert when both sides measure one thing in different ones."""
    on_left, on_right = units_of(left), units_of(right)
    kindred = [unit for unit in on_left if on_right and unit.dimension and unit.dimension == on_right[-1].dimension]
    adds = isinstance(top := unwrapped(left.node), Operation) and top.name in "+-"
    return Reading(converted=adds and len(kindred) > 1 and any(unit.size != on_right[-1].size for unit in kindred))


def _expands_a_power(left: Side, right: Side) -> bool:
    """`3 × 10^5 = 300000` is a calculation, but `1 km = 1 × 10^3 m` is a fact."""
    has_power = any(is_operation(node, "^") for side in (left, right) for node in walk(side.node))
    return has_power and units_of(left) == units_of(right) and not _rounds_to_a_digit(left, right)


def _rounds_to_a_digit(left: Side, right: Side) -> bool:
    """Science writes 299,792,458 as 3 × 10^8, though elsewhere a result of one digit is taken as exact."""
    try:
        values = [abs(Evaluator().value(side.node)) for side in (left, right)]
    except NoValue:
        return False
    for side, value in zip((left, right), values, strict=True):
        digit = number.numerals[0].value if (number := literal(side.node)) else 0
        if digit in range(1, 10) and 0 < abs(values[0] - values[1]) <= value / digit / 2:
            return True
    return False
