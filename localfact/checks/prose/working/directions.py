"""Rose or fell, doubled or halved, more or less."""

import re
from collections.abc import Iterator
from itertools import pairwise

from localfact.checks.prose.case import Working
from localfact.checks.prose.working import cues
from localfact.checks.prose.working.calculations import in_time, is_amount, is_said_first
from localfact.checks.prose.working.figures import Figure, Reading, cells_of, name_of
from localfact.checks.prose.working.operands import A_TIE, Pointer
from localfact.checks.prose.working.terms import share_named, terms_of
from localfact.text.quantities import COUNT, Quantity, hedge_before
from localfact.types import Span

_TIMES = {"doubled": 2, "tripled": 3, "trebled": 3, "quadrupled": 4, "halved": 0.5}
_DIRECTION = re.compile(
    rf"(?i)\b(?:(?P<moved>{cues.MOVED}|{'|'.join(_TIMES)}|(?:{cues.MOVE})(?= of| in|\W*$))"
    rf"|(?:{cues.COMPARED})(?! than \W?\d)(?=(?: [\w-]+){{0,6}} than\b))\b"
)
_STEADILY = re.compile(r"(?i)\b(?:(?:every|each) (?:year|quarter|month)|steadily|consistently|continuously)\b")
_Pair = tuple[Figure, Figure]  # what is compared with, and what is compared


def directions(reading: Reading) -> Iterator[Working]:
    for word in _DIRECTION.finditer(reading.claim):
        pointer, said = Pointer(reading, Span(*word.span())), word[0].lower()
        pairs = _pairs(pointer, is_over_time=bool(word["moved"])) if cues.is_plain(pointer.clause) else []
        if pairs and word["moved"] and _STEADILY.search(pointer.clause):
            steps = [_working(pointer, word, step) for step in _steps(pointer, pairs[0])]
            found = (
                [next((one for one in steps if not one.holds), None) or _steady(steps, pairs[0], said)] if steps else []
            )
        else:  # with no baseline named, either will do
            found = sorted((_working(pointer, word, pair) for pair in pairs), key=lambda one: not one.holds)
        if found and (
            found[0].holds or not reading.is_said_in_prose(said, name_of(pairs[0][1]) if pairs[0][1].row else "")
        ):
            yield found[0]


def _pairs(pointer: Pointer, *, is_over_time: bool) -> list[_Pair]:
    """Those that fit the claim best, if all are of the one measure that it names."""
    dimensions = cues.dimensions_of(pointer.clause)
    fitting = pointer.pairs(lambda one: is_amount(one) and (not dimensions or one.dimension in dimensions))
    ranked = sorted((one for one in fitting if not is_over_time or in_time(*one[:2])), key=lambda one: -one[2])
    words, pairs = pointer.reading.tiers(pointer.span)[-1], []
    for first, second, _ in (one for one in ranked if one[2] >= ranked[0][2] - A_TIE):
        pair = in_time(first, second)
        if first.row and not is_over_time and (first.near - second.near) & words and (second.near - first.near) & words:
            pair = (second, first) if is_said_first(pointer, first, second) else (first, second)
        if not pair or not _is_measure_named(pointer, pair, has_dimension=bool(dimensions)):
            return []
        pairs.append(pair)
    return pairs if len(set(map(_measure, pairs))) == 1 else []


def _measure(pair: _Pair) -> str:
    first, second = pair
    return "It" if not first.row else first.label if first.row is second.row else first.column


def _is_measure_named(pointer: Pointer, pair: _Pair, *, has_dimension: bool) -> bool:
    """The claim speaks of these very figures, and they are levels: a loss that grows, falls."""
    (first, second), words = pair, pointer.reading.tiers(pointer.span)[0]
    if min(first.size, second.size) < 0:
        return False
    if not first.row:
        shared = {term for term in first.around & second.around & words if term.isalpha()} & (first.near | second.near)
        is_in_one_sentence = first.quote is second.quote and shared and first.period
        return bool(is_in_one_sentence or (first in pointer.repeated and second in pointer.repeated))
    label = _measure(pair)
    is_only = len({one.column for one in cells_of(first.row.table)}) == 1 and first.row is not second.row
    is_by_last_word = " of " not in label and terms_of(label.rpartition(" ")[2]) & words
    is_named = share_named(label, words) > 0.5 or is_by_last_word or has_dimension or (is_only and first.around & words)
    return bool(is_named) and not re.search(rf"(?i)\b(?:{cues.MOVE}|change|reduction)\b", label)


def _steps(pointer: Pointer, pair: _Pair) -> list[_Pair]:
    """From each period to the next, since the first that the claim names."""
    first, second = pair
    cells = cells_of(first.row.table) if first.row else pair
    line = [one for one in cells if (one.row is first.row if first.row is second.row else one.column == first.column)]
    dated = sorted(((one.period.start, one) for one in line if one.period), key=lambda entry: entry[0])
    named = [start for start, one in dated if pointer.names_period(one)]
    span = [one for start, one in dated if not named or (named[0] <= start and (len(named) < 2 or start <= named[-1]))]
    return list(pairwise(span))


def _steady(steps: list[Working], pair: _Pair, said: str) -> Working:
    quotes = tuple(dict.fromkeys(quote for step in steps for quote in step.quotes))
    reason = " ".join(step.reason for step in steps[:4])
    return Working(steps[0].span, True, reason, quotes, wording=f"{_measure(pair)} {said} steadily, in every period.")


def _working(pointer: Pointer, word: re.Match[str], pair: _Pair) -> Working:
    (before, after), said, quotes = pair, word[0].lower(), pointer.reading.quotes_of(pair)
    start, end = (f"{one.written} for {name_of(one)}" if one.row else one.written for one in pair)
    moved = f"from {before.written} to {after.written}"
    if said in _TIMES:
        ratio = after.size / before.size if before.size else 0
        hedge = hedge_before(pointer.reading.claim, word.start()) or "about"
        times, claimed = (1 / one if said == "halved" and one else one for one in (ratio, _TIMES[said]))
        holds = Quantity(pointer.span, times, COUNT).implies(Quantity(pointer.span, claimed, COUNT, 0.01, hedge))
        wording = f"{_measure(pair)} {'more than ' * (hedge == 'above')}{said}, {moved}." * holds
        return Working(pointer.span, holds, f"{end} is {ratio:.2f} times {start}.", quotes, wording=wording)
    if before.size == after.size:
        return Working(pointer.span, False, f"{end} is the same as {start}.", quotes)
    is_up = after.size > before.size
    true = said if is_up == (said in cues.UPWARD) else cues.OPPOSITES[said]
    if word["moved"]:
        verb = f"had a {true}" if re.fullmatch(cues.MOVE, true) else f"was {true}" if true in ("up", "down") else true
        reason, wording = (
            f"From {start} to {end} is a {'rise' if is_up else 'fall'}.",
            f"{_measure(pair)} {verb}, {moved}.",
        )
    else:
        reason = f"{end} is {'more' if is_up else 'less'} than {start}."
        wording = f"{name_of(after)} is {true} than {name_of(before)}."
    is_mendable = true != said and not _STEADILY.search(pointer.clause)
    return Working(pointer.span, true == said, reason, quotes, true if is_mendable else None, wording)
