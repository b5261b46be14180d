"""A number of a claim that the source does not state, against what its figures come to."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from localfact.checks.math.arithmetic.parse.tree import NoValue
from localfact.checks.prose.case import Working
from localfact.checks.prose.working import cues
from localfact.checks.prose.working.calculations import BY_KIND
from localfact.checks.prose.working.counts import counts
from localfact.checks.prose.working.figures import Figure, Reading, name_of
from localfact.checks.prose.working.formulas import Calculation, written_like
from localfact.checks.prose.working.lookup import holds, is_pointer
from localfact.checks.prose.working.operands import A_TIE, Pointer
from localfact.text.quantities import CLOCK, COUNT, ORDINAL, Quantity
from localfact.text.values import compare, find_values, with_hedge
from localfact.text.words import find_names

_IS_THE_GAP = re.compile(rf"(?i)\b(?:(?:{cues.GAP}) of|(?:{cues.MOVED}) by) \Z")
_A_CLEAR_LEAD = 0.45
_MOST_READINGS = 2  # more would let a number pass by chance


def work_out(reading: Reading, looked_up: Sequence[Working]) -> Iterator[Working]:
    claim = reading.claim
    for value in (one.value for one in compare(claim, "")):
        if isinstance(value, Quantity) and value.unit not in (CLOCK, ORDINAL) and not _is_given(value, reading):
            with suppress(NoValue):
                yield from _worked_out(
                    Pointer(reading, value.span), value, [one for one in looked_up if one.span == value.span]
                )


def _is_given(value: Quantity, reading: Reading) -> bool:
    """It is the question's own, names a row, or is part of a name or a scale: "Windows 10", "10-point", "out of 5"."""
    is_asked = any(replace(one, span=value.span) == value for one in find_values(reading.asked))
    claim, (start, end) = reading.claim, value.span
    is_name = any(name.start < start < name.end for name in find_names(claim)) and value.unit == COUNT
    is_scale = claim[:start].endswith(("out of ", "/")) or re.match(r"-(?!year-old|fold|old)\w", claim[end:])
    return bool(is_asked or is_name or is_scale or is_pointer(value, reading))


def _worked_out(pointer: Pointer, value: Quantity, looked_up: Sequence[Working]) -> Iterator[Working]:
    reading, claim = pointer.reading, pointer.reading.claim
    kinds, is_said = cues.kinds_of(value, claim, reading.asked)
    if any(one.holds for one in looked_up) and not is_said:
        return
    rows = {quote.row for one in looked_up for quote in one.quotes}
    cells = [one for one in reading.cells if one.row in rows and (not looked_up[0].holds or holds(one, value, claim))]
    if is_said and any(cues.states(kinds[0], _words_of(one)) for one in cells):
        return
    ways = [list(counts(pointer, value))] if value.unit == COUNT else []
    ways += [list(BY_KIND[kind](pointer, value)) for kind in kinds]
    leading = list(filter(None, map(_leading, ways)))
    occurs = [one for one in (*reading.prose, *reading.cells) if holds(one, value, claim)]
    kind, best = kinds[0] if is_said else None, leading[0][0][0] if leading else None
    if any(_is_the_same_fact(one, value, kind, best, pointer) for one in occurs if not one.row):
        return
    found = _judged(pointer, value, leading)
    is_found = any(one.holds for one in looked_up)
    # A value from the wrong cell is more likely than a calculation that the claim does not speak of.
    is_misread = any(one.dimension == value.unit.dimension for one in cells)
    reason = f"{value.span.of(claim)} could not be worked out from the evidence."
    if found and (found.holds or is_said or not is_misread):
        yield found
    elif (
        not is_found and (occurs or looked_up) and (any(ways) if is_said else _is_likely(best, value) and not looked_up)
    ):
        # It stands in the source for something else, so the guard of values would let it by.
        yield from (Working(value.span, None, reason, ()), Working(value.span, False, reason, ()))
    elif kind and not is_found and _has_only_parts(pointer, value, kind):
        yield Working(value.span, None, reason, ())


def _is_the_same_fact(
    stated: Figure, value: Quantity, kind: cues.Kind | None, best: Calculation | None, pointer: Pointer
) -> bool:
    """Whether the claim takes its number from this figure of prose, and has not worked it out."""
    if stated.dimension != value.unit.dimension:  # a bare number agrees with any unit
        return pointer.names(stated) or not (kind or _is_likely(best, value))
    if kind == "age" and best and best.is_firm:
        return cues.states(kind, stated.label) or ", " + stated.written + "," in stated.label  # "Eve, 46, said"
    if kind == "change" and best and best.is_firm:
        is_rate = value.unit.dimension == "percent" != best.operands[0].dimension
        if is_rate and all(one in pointer.repeated for one in best.operands):
            return any(one.quote is stated.quote for one in best.operands)
        if stated in best.operands and _IS_THE_GAP.search(pointer.reading.claim, 0, value.span.start):
            return cues.states(kind, stated.label)
    if kind in ("change", "span") and best and best.is_firm and stated not in best.operands:
        return pointer.names(stated)
    return True


def _is_likely(calculation: Calculation | None, value: Quantity) -> bool:
    """With no word that says so, whether the value is meant as its result. A bare number is seldom a percentage."""
    return bool(calculation and (calculation.is_firm or value.unit.dimension == "percent"))


def _words_of(figure: Figure) -> str:
    return figure.quote.in_context if figure.quote else f"{name_of(figure)} {figure.row and figure.row.table.caption}"


def _has_only_parts(pointer: Pointer, value: Quantity, kind: cues.Kind) -> bool:
    """A lone figure of its kind is no part of anything, and may well refute it."""
    alike = pointer.best(lambda one: one.dimension == value.unit.dimension)[:4]
    return len(alike) > 1 and not any(cues.states(kind, _words_of(one)) for one in alike)


def _judged(pointer: Pointer, claimed: Quantity, leading: Sequence[tuple[list[Calculation], bool]]) -> Working | None:
    reading = pointer.reading
    said = with_hedge(claimed, reading.claim).of(reading.claim)
    for calculation in (one for own, _ in leading for one in own if one.gives(claimed)):
        result = written_like(calculation.formula.value, claimed, reading.claim)
        reason = f"{calculation.formula.text} = {result}."
        if not claimed.hedge and not replace(calculation, leeway=0).gives(claimed):
            why = "before that year's birthday" if calculation.leeway > 0 else "with both days counted"
            reason = f"{reason[:-1]}, or {said} {why}."
        wording = calculation.wording.replace("{}", result if claimed.hedge else said)
        return Working(claimed.span, True, reason, reading.quotes_of(calculation.operands), wording=wording)
    for own, is_clear in leading[:1]:
        calculation = own[0]
        if is_clear and all(one.is_firm for one in own) and not _is_rounding(calculation, claimed):
            result = written_like(calculation.formula.value, claimed, reading.claim)
            reason = f"{calculation.formula.text} = {result}, not {said}."
            span, wording = with_hedge(claimed, reading.claim), calculation.wording.replace("{}", result)
            return Working(span, False, reason, reading.quotes_of(calculation.operands), result, wording)
    return None


def _leading(calculations: Sequence[Calculation]) -> tuple[list[Calculation], bool] | None:
    """The best fitting, unless many fit as well; and whether the others are far behind."""
    ranked = sorted(calculations, key=lambda one: -one.fit)
    distinct = list({one.formula.value: one for one in reversed(ranked)}.values())
    distinct.sort(key=lambda one: -one.fit)
    tied = [one for one in distinct if one.fit >= distinct[0].fit - A_TIE]
    is_in_time = all(figure.period for one in tied for figure in one.operands)
    is_one_pair = len({frozenset(one.operands) for one in tied}) == 1
    if not tied or len(tied) > (_MOST_READINGS if is_in_time or is_one_pair else 1):
        return None
    lead = A_TIE if tied[0].operands and tied[0].operands[0].row else _A_CLEAR_LEAD
    is_clear = all(one.fit <= tied[0].fit - lead for one in distinct[len(tied) :])
    return tied, is_clear


def _is_rounding(calculation: Calculation, claimed: Quantity) -> bool:
    """From 5.0 to 5.5 million may well be 11%, before the source rounded them."""
    amounts = [one.value for one in calculation.operands if isinstance(one.value, Quantity)]
    rounded = [one for one in amounts if (one.step != 1 or one.hedge) and one.value]
    if not rounded or claimed.unit.dimension != "percent":
        return False
    slack = 100 * sum(one.step / 2 for one in rounded) / max(abs(one.value) for one in amounts)
    return abs(float(calculation.formula.value) - abs(claimed.value)) <= slack + claimed.step / 2
