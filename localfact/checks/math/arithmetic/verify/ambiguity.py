"""Why two sides that differ may still be no mistake. A false alarm costs more than a miss."""

import re
from dataclasses import dataclass
from fractions import Fraction

from localfact.checks.math import wording
from localfact.checks.math.arithmetic.parse.chains import Chain, Side, is_share
from localfact.checks.math.arithmetic.parse.tokens import ABOUT, IS, NUMBER, OPERATOR, UNIT, WORDS
from localfact.checks.math.arithmetic.parse.tree import (
    Measure,
    Number,
    Operation,
    is_operation,
    is_result,
    literal,
    unwrapped,
    walk,
)
from localfact.checks.math.arithmetic.parse.units import Unit, conversions
from localfact.types import Span

_HIDDEN_DIGITS = Fraction(1, 1000)
_ESTIMATE = Fraction(1, 100)
_ROUND_ESTIMATE = Fraction(1, 10)
_PREFIX_STEPS = [Fraction(1000) ** power for power in (-3, -2, -1, 1, 2, 3)]
_HOUR = re.compile(r"1?[0-9]|2[0-4]")


@dataclass(frozen=True, slots=True)
class Link:
    """One sign of a chain, with the sides next to it."""

    chain: Chain
    place: int

    @property
    def left(self) -> Side:
        return self.chain.sides[self.place]

    @property
    def right(self) -> Side:
        return self.chain.sides[self.place + 1]

    @property
    def relation(self) -> str:
        return self.chain.relations[self.place]

    @property
    def span(self) -> Span:
        return Span(self.left.span.start, self.right.span.end)

    @property
    def opens(self) -> bool:
        return self.place == 0 and self.chain.label is None

    @property
    def continues(self) -> bool:
        return self.place + 1 < len(self.chain.relations)

    @property
    def lead(self) -> str:
        """The words just before the left side."""
        last = self.left.before[-1] if self.left.before else None
        return last.text[-40:] if last and last.kind in (WORDS, UNIT) else ""

    @property
    def trail(self) -> str:
        last = self.right.tokens[-1]
        return last.text if last.kind is UNIT else ""


def units_of(side: Side) -> list[Unit]:
    return [part.unit for part in walk(side.node) if isinstance(part, Measure)]


def is_no_calculation(link: Link, value: Fraction, stated: Fraction) -> bool:
    """The left side is a label, a range, a score or a share, and the sign only means "has" or "costs"."""
    left = link.left
    if link.relation == IS and _is_loose_statement(link):
        return True
    if "out of" in _texts(left) and "%" not in _texts(link.right):
        return True
    if not link.opens:
        return False
    named = [unit for unit in units_of(left) if unit.dimension != "money"]
    is_labelled = bool(link.lead) and not wording.CONNECTIVE.search(link.lead)
    if literal(left.node):  # "Cost of 3 shirts = 3 * $16"
        in_formula = left.tokens[0].in_formula
        return bool(named) or (not in_formula and (is_labelled or link.continues or "%" in _texts(left)))
    if _is_tight_pair(left, "-"):  # "Sales in 2019-2020 = 500"
        return is_labelled and value < 0 <= stated and stated != -value
    if _is_tight_pair(left, "/"):  # "1/4 = 30 students", "Cost of 1/2 pound = $3"
        return 0 < value < 1 and (stated > 1 or bool(named)) and "%" not in _texts(link.right)
    if _is_tight_pair(left, ":") and "%" in _texts(link.right):  # odds
        return True
    if _is_tight_pair(left, ":"):
        return not left.tokens[0].text.isdigit() or (len(left.tokens[2].text) == 2 and int(left.tokens[0].text) <= 24)
    only_adds = not any(is_operation(part, "*", "/", "^") for part in walk(left.node))
    is_priced = any(unit.dimension == "money" for unit in units_of(link.right)) and len(named) == len(units_of(left))
    is_list = len({unit.name for unit in named}) > 1 and literal(link.right.node) is None
    return only_adds and bool(named) and (is_priced or is_list)  # "2 pens + 3 books = $17"


def ambiguity(link: Link, value: Fraction, stated: Fraction, text: str, prompt: str) -> str | None:
    """A sentence that says why the step is left undecided."""
    sentence = wording.sentence_around(text, link.span).of(text)
    operators = _texts(link.left) | _texts(link.right)
    is_bound = (
        link.lead.endswith("than") and link.left.before[-1].kind is WORDS and not wording.SPELLED.search(link.lead)
    )
    if (wording.PARTIAL.search(link.lead) and not is_bound) or (
        wording.COMPARATIVE.search(link.trail) and _is_qualified(link)
    ):
        return "The words next to it may be part of the calculation."
    if any(token.kind is UNIT and wording.CLAUSE.search(token.text) for token in link.left.tokens[:-1]):
        return "The words inside it may stand for a quantity."
    if wording.is_retracted(text, link.span):
        return "The response itself doubts or denies this equality."
    if _uses_other_arithmetic(f"{prompt}\n{sentence}", value, stated):
        return "It may be meant in modular arithmetic or in another base."
    if stated == value % 10 and wording.CARRY.search(sentence):
        return "It may be one column of a longer sum."
    if "*" in operators and wording.OWN_OPERATOR.search(prompt):
        return "The prompt gives the operator a meaning of its own."
    if _is_clock(link) or _counts_hours(link, value, stated, f"{prompt}\n{sentence}"):
        return "Its numbers may be times of day or a ratio."
    if _is_tight_pair(link.right, "-") and stated < 0 and link.trail:
        return "The result may be a range."
    if _may_hide_digits(link.left) and abs(value - stated) <= _HIDDEN_DIGITS * abs(value):
        return "It is near, and an operand may have more digits than are shown."
    if value < 0 < stated and wording.SHORTFALL.search(link.trail[:30]) and _is_near(-value / stated, 1, 100):
        return "The words after it may stand for its minus sign."
    if _may_convert(link, value, stated) or _changes_prefix(link, value, stated):
        return "The result may be in another unit."
    if link.relation == ABOUT or (wording.ROUNDED.search(sentence) and stated % 10 == 0):
        room = _ROUND_ESTIMATE if stated % 5 == 0 else _ESTIMATE
        if abs(value - stated) <= room * abs(value):
            return "It is offered as an estimate, and it is near."
    return None


def _texts(side: Side) -> set[str]:
    return {token.text for token in side.tokens}


def _is_tight_pair(side: Side, operator: str) -> bool:
    tokens = [token for token in side.tokens if token.kind is not UNIT]
    return len(tokens) == 3 and tokens[1].text == operator and not tokens[1].spaced and not tokens[1].in_formula


def is_score(link: Link) -> bool:
    """As in "the score 3-2 is 1 goal short"."""
    return link.relation == IS and any(_is_tight_pair(link.left, operator) for operator in "-:")


def _is_loose_statement(link: Link) -> bool:
    """Only "15% of 240 is 38" and its like say that two things are equal."""
    left, right = link.left, link.right
    if is_share(right) and literal(left.node):
        return bool(link.lead) and not wording.CONNECTIVE.search(link.lead)
    if not link.opens or not is_result(right.node) or _is_tight_pair(left, "/"):
        return True
    if wording.PROPERTY.search(" ".join(token.text for token in left.before[-12:])):
        return True
    if wording.PREPOSITION.search(link.lead) and not wording.NAMES_A_RESULT.search(link.lead):
        return True
    is_named = any(unit.dimension != "money" for unit in units_of(left)) and not (link.trail or "of" in _texts(left))
    is_fraction = "frac" in _texts(left) and not any(token.kind is OPERATOR for token in left.tokens)
    says_more = bool(link.trail) and (bool(right.after) or _names_differ(left, right))
    return is_named or is_fraction or says_more


def _names_differ(left: Side, right: Side) -> bool:
    """As in "20% of 50 pupils are 12 years old"."""
    on_left, on_right = ({unit.name for unit in units_of(side)} for side in (left, right))
    return bool(on_left) and not on_left & on_right


def _is_qualified(link: Link) -> bool:
    """The 2 of "= 2 more than 5" is, and the 24 of "= 24 more than last year" is not."""
    is_open_ended = "than" in link.trail or link.trail.split()[-1] in ("in", "to", "over", "times")
    return bool(link.right.after) or link.relation == IS or not is_open_ended


def _uses_other_arithmetic(setting: str, value: Fraction, stated: Fraction) -> bool:
    if value.denominator != 1 or stated.denominator != 1:
        return False
    if wording.OTHER_BASE.search(setting):
        return True
    moduli = map(int, re.findall(r"[0-9]{1,12}", setting)) if wording.MODULAR.search(setting) else ()
    return any(modulus > max(1, abs(stated.numerator)) and (value - stated) % modulus == 0 for modulus in moduli)


def _may_hide_digits(side: Side) -> bool:
    """Squaring a rounded root: 132.66^2 = 17600."""
    bases = (part.operands[0] for part in walk(side.node) if isinstance(part, Operation) and part.name == "^")
    numerals = (base.numerals[0] for base in bases if isinstance(base, Number))
    return any(0 < step < 1 and step < _HIDDEN_DIGITS * value for value, step in numerals)


def _is_clock(link: Link) -> bool:
    tokens = [*link.left.tokens, *link.right.tokens]
    colons = [token for token in tokens if token.text == ":" and not token.spaced]
    if len(colons) > 1 or (colons and len(link.left.tokens) > 4 and any(t.text in "+-" for t in tokens)):
        return True
    if any(token.text == ":" and not token.spaced for token in link.right.tokens):
        return True
    return any(token.kind is UNIT and wording.CLOCK.match(token.text) for token in tokens)


def _counts_hours(link: Link, value: Fraction, stated: Fraction, setting: str) -> bool:
    """On a dial of twelve hours: "from 9 to 5, so 9 - 5 = 8 hours"."""
    hours = [token.text for token in link.left.tokens if token.kind is NUMBER]
    if not is_operation(link.left.node, "+", "-") or len(hours) != 2 or not all(map(_HOUR.fullmatch, hours)):
        return False
    spans = [set(filter(None, ends)) for ends in wording.FROM_TO.findall(setting)]
    is_timed = set(hours) in spans or wording.TIME_OF_DAY.search(setting) is not None
    return is_timed and 0 < stated <= 24 and 0 in ((value - stated) % 12, (abs(value) + stated) % 12)


def _is_near(ratio: Fraction, *scales: Fraction | int) -> bool:
    return any(abs(ratio / scale - 1) <= _ROUND_ESTIMATE / 2 for scale in scales)


def _changes_prefix(link: Link, value: Fraction, stated: Fraction) -> bool:
    """As in "0.5 mol * 2 = 1000 mmol" and "4 GB / 500 MB = 8"."""
    left, right = ([one.text.split()[0] for one in side.tokens if one.kind is UNIT] for side in (link.left, link.right))
    is_mixed = not left or len({*left, *right}) > 1
    is_prefixed = any(map(wording.PREFIXED_UNIT.match, left + right))
    return bool(stated) and is_mixed and is_prefixed and _is_near(value / stated, *_PREFIX_STEPS)


def _may_convert(link: Link, value: Fraction, stated: Fraction) -> bool:
    on_left, on_right = units_of(link.left), units_of(link.right)
    if ("pi" in _texts(link.left)) != ("pi" in _texts(link.right)) and any(u.name == "°" for u in on_left + on_right):
        return True
    if not (value and stated and on_right):
        return False
    ratio, result = value / stated, on_right[-1]
    if ratio in conversions(result) and {unit.name for unit in on_left if unit.dimension} != {result.name}:
        return True  # "30 * 4 = 2 hours"
    if not on_left or not result.name or any(unit.name == result.name for unit in on_left):
        return False
    if is_operation(unwrapped(link.left.node), "/") and len(on_left) == 1 and abs(value) < 1:
        return True  # "1/2 hour = 3 laps"
    if ratio < 0 or any(1 / ratio in conversions(unit) for unit in on_left):
        return ratio > 0
    if result.dimension and any(unit.dimension == result.dimension for unit in on_left):
        return False
    # "4 slices + 4 slices = 1 pizza", "2 boxes + 1 box = 36 eggs"
    return ratio.denominator == 1 or (ratio.numerator == 1 and is_operation(link.left.node, "+", "-"))
