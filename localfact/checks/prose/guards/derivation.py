"""A number that a judge works out from its evidence, such as a sum or an age, is recomputed here."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from localfact.checks.math.arithmetic.parse.lexer import tokenize
from localfact.checks.math.arithmetic.parse.parser import parse_prefix
from localfact.checks.math.arithmetic.parse.tree import Evaluator, Node, NoValue, Number, Operation, is_operation, walk
from localfact.checks.prose.case import Case, premise
from localfact.checks.prose.judges.base import Opinion
from localfact.text.dates import Date
from localfact.text.quantities import SCALES, Quantity
from localfact.text.values import Value, compare, find_values
from localfact.types import Span

_FORMULA = re.compile(r"[-+*/()%.,\d ]{1,300}")
_OPERATION = re.compile(r"[\d)%] ?[-+*/×÷−] ?[\d(]|count\(")
_COUNT = re.compile(r"count\((.+)\)")
_MANTISSA = re.compile(r"\d[\d,]*(?:\.\d+)?")
_CONVERSIONS = {7, 12, 24, 52, 60, 100, 365, 1000}  # between units; they may only multiply or divide


def wrong_derivation(case: Case, opinion: Opinion) -> str | None:
    """By the judge's own account a number had to be worked out, and its working gives none of the claim's."""
    claim, source = case.statement.text, premise(opinion.cited)
    working = [one for one in opinion.derivations if _OPERATION.search(one)]
    # A bare 45 in a table does not state "45%", but 5 miles does state "8 km", whatever formula comes with it.
    unstated = [
        one.value
        for one in (compare(claim, source) if working else ())
        if isinstance(one.value, Quantity)
        if not (isinstance(one.match, Quantity) and one.match.unit.dimension == one.value.unit.dimension)
    ]
    if unstated and not any(is_derived(value, opinion) for value in find_values(claim)):
        return f"The evidence does not give {unstated[0].span.of(claim)} by {'; '.join(working)}."
    return None


def is_derived(claimed: Value, opinion: Opinion) -> bool:
    source = premise(opinion.cited)
    results = [result for text in opinion.derivations if (result := _worked_out(text, source)) is not None]
    if isinstance(claimed, Date):
        return not claimed.month and any({*(claimed.years or ())} == {result} for result in map(float, results))
    # A table may name its scale only in a header, and a share may be claimed in per cent.
    scales = [1.0, *(scale for word, scale in SCALES.items() if re.search(rf"(?i)\b{word}s?\b", source))]
    scales += [one.value / written for one, written in _as_written(source) if written]
    scales += [100.0] * (claimed.unit.dimension == "percent")
    found = (replace(claimed, value=float(result) * scale, hedge=None) for result in results for scale in scales)
    return any(one.implies(replace(claimed, value=abs(claimed.value))) for one in found)


def _worked_out(derivation: str, source: str) -> Fraction | None:
    """Its size, if it is a calculation on what the source says."""
    text = derivation.partition("=")[0].strip().replace("×", "*").replace("÷", "/").replace("−", "-")
    if counted := _COUNT.fullmatch(text):
        items = {item.strip(" \"'").casefold() for item in re.split("[,;]", counted[1])}
        is_listed = all(item and re.search(rf"(?<![a-z\d]){re.escape(item)}", source.casefold()) for item in items)
        return Fraction(len(items)) if is_listed else None
    tokens = tokenize(text, [Span(0, len(text))]) if _FORMULA.fullmatch(text) else []
    parsed = parse_prefix(tokens, 0, decimal_comma=False) if tokens else None
    if parsed is None or any(token.text for token in tokens[parsed[1] :]):
        return None
    try:
        result = abs(Evaluator().value(parsed[0]))
    except NoValue:
        return None
    is_new = all(_size(node) != float(result) for node in walk(parsed[0]) if isinstance(node, Number))
    return result if is_new and _is_from(parsed[0], source) else None


def _is_from(tree: Node, source: str) -> bool:
    """Each number stands in the source as often as it is used, but for a divisor and the constants of a formula."""
    stated = _numbers(source)
    operands = [node for node in walk(tree) if isinstance(node, Number)]
    free = {id(node) for node in _constants(tree, stated, source)}
    used = Counter(_size(node) for node in operands if id(node) not in free)
    return bool(used) and used <= stated


def _constants(tree: Node, stated: Counter[float], source: str) -> Iterator[Node]:
    for node in (one for one in walk(tree) if isinstance(one, Operation) and len(one.operands) == 2):
        left, right = node.operands
        terms = sum(isinstance(one, Number) for one in walk(left))
        if node.name == "/" and _size(right) in {*_CONVERSIONS, *stated, terms}:  # the last is for a mean
            yield right
        elif node.name == "*":
            yield from [one for one in (right, left) if _size(one) in _CONVERSIONS][:1]
        elif node.name in "+-":
            # As in a / b - 1, 1 + 20%, and an age before that year's birthday.
            for one, other in ((left, right), (right, left)):
                is_age = node.name == "-" and one is right and _is_short_of_a_year(other, source)
                if _size(one) == 1 and (is_operation(other, "/", "percent") or is_age or 0 < _size(other) < 1):
                    yield one


def _is_short_of_a_year(node: Node, source: str) -> bool:
    if not (isinstance(node, Operation) and node.name == "-"):
        return False
    dates = [one for one in find_values(source) if isinstance(one, Date) and one.years and one.month]
    days = {one.years[0]: (one.month, one.day or 0) for one in dates if one.years}
    later, earlier = (days.get(int(_size(one))) for one in node.operands)
    return bool(later and earlier and later < earlier)


def _numbers(source: str) -> Counter[float]:
    """Each in every form that it may be copied in: 40 million also as 40, and 20% also as 0.2."""
    numbers: Counter[float] = Counter(
        one.years[0] for one in find_values(source) if isinstance(one, Date) and one.years
    )
    numbers.update(one.day for one in find_values(source) if isinstance(one, Date) and one.day)
    for one, written in _as_written(source):
        share = [round(abs(one.value) / 100, 12)] * (one.unit.dimension == "percent")
        numbers.update({abs(one.value), written or abs(one.value), *share})
    return numbers


def _as_written(source: str) -> Iterator[tuple[Quantity, float | None]]:
    for one in find_values(source):
        if isinstance(one, Quantity):
            digits = _MANTISSA.search(one.span.of(source))
            yield one, float(digits[0].replace(",", "")) if digits else None


def _size(node: Node) -> float:
    """-1 for what is no plain number."""
    return float(node.numerals[0].value) if isinstance(node, Number) else -1
