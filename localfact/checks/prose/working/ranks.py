"""Largest and smallest, in a table's column or row."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from localfact.checks.prose.case import Working
from localfact.checks.prose.evidence.tables import Table
from localfact.checks.prose.working import cues
from localfact.checks.prose.working.calculations import in_time, is_amount
from localfact.checks.prose.working.figures import TOTAL, Figure, Reading, cells_of, rows_of_kind
from localfact.checks.prose.working.operands import Pointer
from localfact.checks.prose.working.terms import period_of, share_named, terms_of
from localfact.text.quantities import ORDINAL_WORDS
from localfact.types import Span

_SUPERLATIVE = re.compile(
    r"(?i)(?<!\bat )\b(?:(?P<rank>second|third|fourth)[ -])?"
    r"(?:(?P<top>(?<=the )most|(?<=was )most|(?<=is )most|most(?=\W*$)|highest|largest|biggest|greatest|longest"
    r"|heaviest|widest|tallest|fastest|strongest|busiest|priciest|loudest|peaked)"
    r"|least|fewest|lowest|smallest|shortest|lightest|narrowest|cheapest|slowest|weakest|quietest)\b(?! of\b| recent)"
)
_LIMIT = re.compile(r"(?i)\b(?:min|max)(?:imum)?\b")
_OF_A_CHANGE = re.compile(rf"(?i)(?:[ -]\w+)?[ -](?:{cues.MOVE}|{cues.GAP}|growing)\b")
_MOVED = re.compile(rf"(?i)\b(?:{cues.MOVED})\b")
_CHANGE = re.compile(rf"(?i)\b(?:{cues.MOVED}|{cues.MOVE})\b")
_MOST_SHOWN = 5


class _Entry(NamedTuple):
    name: str
    size: float
    written: str
    figures: Sequence[Figure]


class _Contest(NamedTuple):
    name: str  # of the entry that the claim is about
    measure: str
    entries: Sequence[_Entry]


def ranks(reading: Reading) -> Iterator[Working]:
    for word in _SUPERLATIVE.finditer(reading.claim):
        pointer = Pointer(reading, Span(*word.span()))
        for table in reading.tables if cues.is_plain(pointer.clause) else ():
            contests = [one for one in _contests(pointer, table) if len(one.entries) > 1]
            found = list(filter(None, (_placed(pointer, word, one) for one in contests)))
            # With no measure named, "the largest" must be right by all of them, or wrong by all.
            if found and len({one.holds for one in found}) == 1:
                if found[0].holds or not reading.is_said_in_prose(word[0], contests[0].name):
                    yield found[0]
                break


def _contests(pointer: Pointer, table: Table) -> list[_Contest]:
    reading, after = pointer.reading, pointer.reading.claim[pointer.span.end :]
    tiers, dimensions = reading.tiers(pointer.span), cues.dimensions_of(pointer.clause)
    running, kind = rows_of_kind(table, tiers[-1])
    cells = [one for one in cells_of(table) if is_amount(one) and not TOTAL.match(one.label) and one.row in running]
    cells = [one for one in cells if not dimensions or one.dimension in dimensions]
    headers = list(dict.fromkeys(one.column for one in cells))
    rows = [row.name for row in reading.rows(table, tiers) if share_named(row.name, tiers[-1]) >= 0.5]
    columns = [one for one in reading.columns(table, tiers) if one in headers]
    is_of_change = _OF_A_CHANGE.match(after) or _MOVED.search(pointer.clause)
    if is_of_change and not any(re.search(rf"(?i){cues.MOVE}|{cues.GAP}|change", one) for one in (*rows, *columns)):
        columns = headers if len(headers) == 2 and len(rows) == 1 else columns
        is_pair = sorted([len(rows), len(columns)]) == [1, 2] and table.is_whole
        return [_by_gap(pointer, cells, rows, columns)] if is_pair else []
    columns = [one for word in after.split()[:1] for one in columns if terms_of(word) & terms_of(one)] or columns
    next_words = terms_of(" ".join(re.split(r"\b(?:in|on|for|at|with|of|during)\b|[,.(]", after)[0].split()[:4]))
    # "The largest dose for adults" and "the smallest order" of a "Minimum order" set no row against another.
    if len(rows) != 1 or len(columns) > 1 or _LIMIT.search(" ".join([*rows, *columns])):
        return []
    [row], is_of_its_kind = rows, next_words <= terms_of(" ".join(table.keys))
    if re.search(rf"(?i)\b(?:for|of) (?:the )?{re.escape(row)}", after):
        return []
    if columns and (next_words & terms_of(row) or _is_set_against_its_like(columns[0], row, table, pointer)):
        lines = [(columns[0], row, [(one.column, one) for one in cells if one.label == row])]
    else:
        measures = columns or (headers if len(headers) == 1 or is_of_its_kind else [])
        lines = [(row, own + kind, [(one.label, one) for one in cells if one.column == own]) for own in measures]
        lines *= table.is_whole
    return [
        _Contest(name, measure, [_Entry(label, one.size, one.written, [one]) for label, one in line])
        for name, measure, line in lines
        if len({one.dimension for _, one in line}) == 1
    ]


def _is_set_against_its_like(column: str, row: str, table: Table, pointer: Pointer) -> bool:
    """As the year is in "revenue was highest in 2024", but not in "Retail was the largest in 2024"."""
    claim = pointer.reading.claim
    before, after = claim[: pointer.span.start], claim[pointer.span.end :]
    if terms_of(" ".join(table.keys)) & terms_of(f"{after} {pointer.reading.asked}") or period_of(row):
        return False
    is_placed = re.match(r"(?: \w+)? (?:in|on|at|with|during)\b", after) and terms_of(column) & terms_of(after)
    return bool(is_placed) and not before.endswith("the ")


def _by_gap(pointer: Pointer, cells: Sequence[Figure], rows: Sequence[str], columns: Sequence[str]) -> _Contest:
    """The change or the gap between two figures, for each row or column. "Fastest" goes by its share."""
    (name,), pair = (rows, columns) if len(rows) == 1 else (columns, rows)
    lines = defaultdict[str, list[Figure]](list)
    for one in cells:
        own, other = (one.label, one.column) if len(rows) == 1 else (one.column, one.label)
        lines[own] += [one] * (other in pair)
    is_relative = re.search(r"(?i)\b(?:fastest|slowest|rate|percent\w*)\b|%", pointer.clause)
    said, entries = _CHANGE.search(pointer.clause), []
    for own, (first, second) in ((own, line) for own, line in lines.items() if len(line) == 2):
        before, after = in_time(first, second) or sorted([first, second], key=lambda one: one.size)
        high, low = (before, after) if said and said[0].lower() not in cues.UPWARD else (after, before)
        gap, text = high.size - low.size, f"{high.written} − {low.written}"
        if is_relative and before.size <= 0:
            return _Contest(name, "", [])
        gap, text = (gap / before.size, f"({text}) / {before.written}") if is_relative else (gap, text)
        entries.append(_Entry(own, gap, text, [first, second]))
    what = "growth" if is_relative else "gap"
    what = what if not said else "increase" if said[0].lower() in cues.UPWARD else "decrease"
    return _Contest(name, f"{what} between {' and '.join(pair)}", entries)


def _placed(pointer: Pointer, word: re.Match[str], contest: _Contest) -> Working | None:
    entries = sorted(contest.entries, key=lambda entry: -entry.size if word["top"] else entry.size)
    place, claim = ORDINAL_WORDS.get((word["rank"] or "").lower(), 1), pointer.reading.claim
    own = next((one for one in entries if one.name == contest.name), None)
    if own is None or len(entries) < place:
        return None
    leader = own if own.size == entries[place - 1].size else entries[place - 1]
    shown = list({one.name: one for one in [*entries[:_MOST_SHOWN], own]}.values())
    order = "; ".join(f"{one.name}, {one.written}" for one in shown)
    reason = f"By {contest.measure}, from the {'largest' if word['top'] else 'smallest'}: {order}."
    wording = f"{leader.name} has the {word[0].lower()} {contest.measure} of all."
    if word[0].lower().endswith(("most", "least", "fewest", "peaked")):
        degree = " ".join(filter(None, [word["rank"], "highest" if word["top"] else "lowest"]))
        following = "".join(re.findall(r"^ (?!in |on |at )[a-z]+", claim[word.end() :]))
        wording = f"{leader.name} has the {degree} {contest.measure} of all: the {word[0].lower()}{following}."
    quotes = pointer.reading.quotes_of([figure for one in [leader, own, *shown] for figure in one.figures])
    name = re.search(rf"(?i)(?<!\w){re.escape(own.name)}(?!\w)", claim)
    replacement = leader.name if name and leader is not own else None
    return Working(Span(*name.span()) if name else pointer.span, leader is own, reason, quotes, replacement, wording)
