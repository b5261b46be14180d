"""Rose or fell, more or less, largest or smallest."""

import re
from collections.abc import Iterator, Sequence

from localfact.checks.prose.case import Working
from localfact.checks.prose.evidence.tables import Table
from localfact.checks.prose.working import cues
from localfact.checks.prose.working.calculations import in_time, is_amount, is_said_first
from localfact.checks.prose.working.figures import TOTAL, Figure, Reading, cells_of, name_of
from localfact.checks.prose.working.operands import Pointer
from localfact.checks.prose.working.terms import period_of, share_named, terms_of
from localfact.text.quantities import ORDINAL_WORDS
from localfact.text.units import CURRENCIES
from localfact.text.words import is_negated
from localfact.types import Span

_DIRECTION = re.compile(
    rf"(?i)\b(?:(?P<moved>{cues.MOVED}|(?:{cues.MOVE})(?= of| in|\W*$))"
    rf"|(?:{cues.COMPARED})(?! than \W?\d)(?=(?: [\w-]+){{0,6}} than\b))\b"
)
_SUPERLATIVE = re.compile(
    r"(?i)(?<!\bat )\b(?:(?P<rank>second|third|fourth)[ -])?"
    r"(?:(?P<top>(?<=the )most|(?<=was )most|(?<=is )most|most(?=\W*$)"
    r"|highest|largest|biggest|greatest|longest|heaviest|widest|tallest|fastest|strongest|busiest|priciest|loudest|peaked)"
    r"|least|fewest|lowest|smallest|shortest|lightest|narrowest|cheapest|slowest|weakest|quietest)\b(?! of\b| recent)"
)
_MEASURED_BY = {
    "cheap": CURRENCIES,
    "dear": CURRENCIES,
    "pric": CURRENCIES,
    "expensive": CURRENCIES,
    "heav": {"mass"},
    "light": {"mass"},
    "tall": {"length"},
}
_LIMIT = re.compile(r"(?i)\b(?:min|max)(?:imum)?\b")
_HEDGED = re.compile(
    r"(?i)\b(?:one of|among|except|excluding|apart from|after|behind|if|would|could|will|expect\w*|forecast\w*)\b"
)
_A_TIE = 0.15
_MOST_SHOWN = 6


def orders(reading: Reading) -> Iterator[Working]:
    for find, pattern in ((_direction, _DIRECTION), (_rank, _SUPERLATIVE)):
        for word in pattern.finditer(reading.claim):
            pointer = Pointer(reading, Span(*word.span()))
            if not is_negated(pointer.clause) and not _HEDGED.search(pointer.clause):
                yield from find(pointer, word)


def _direction(pointer: Pointer, word: re.Match[str]) -> Iterator[Working]:
    said, tiers = word[0].lower(), pointer.reading.tiers(pointer.span)
    dimensions = _dimensions(pointer.clause)
    pairs = sorted(
        pointer.pairs(lambda one: is_amount(one) and (not dimensions or one.dimension in dimensions)),
        key=lambda pair: -pair[2],
    )
    if word["moved"]:
        pairs = [pair for pair in pairs if in_time(*pair[:2])]
    found = []
    for first, second, _ in (pair for pair in pairs if pair[2] >= pairs[0][2] - _A_TIE):
        before, after = in_time(first, second) or (second, first)
        if not word["moved"] and (first.near ^ second.near) & tiers[0] and _are_both_named(first, second, tiers[-1]):
            before, after = (second, first) if is_said_first(pointer, first, second) else (first, second)
        elif not in_time(first, second):
            return
        if not _is_measure_named(pointer, before, after, bool(dimensions)):
            return
        found.append(
            (before, after, _size(after) != _size(before) and (_size(after) > _size(before)) == (said in cues.UPWARD))
        )
    if not found or len({frozenset(_measure(*one[:2])) for one in found}) > 1:
        return
    before, after, is_right = max(found, key=lambda one: one[2])
    true = said if is_right else cues.OPPOSITES[said]
    start, end = (f"{one.written} for {name_of(one)}" if one.row else one.written for one in (before, after))
    reason = f"From {start} to {end} is " + (
        "no change" if _size(after) == _size(before) else "a rise" if _size(after) > _size(before) else "a fall"
    )
    if word["moved"]:
        verb = f"had a {true}" if re.fullmatch(cues.MOVE, true) else f"was {true}" if true in ("up", "down") else true
        subject = "It" if not before.row else before.label if before.row is after.row else before.column
        wording = f"{subject} {verb}, from {before.written} to {after.written}."
    else:
        order = "more than" if _size(after) > _size(before) else "less than"
        reason = f"{end} is {order if _size(after) != _size(before) else 'the same as'} {start}"
        wording = f"{name_of(after)} is {true} than {name_of(before)}."
    quotes, is_level = pointer.reading.quotes_of([before, after]), _size(after) == _size(before)
    yield Working(
        pointer.span,
        is_right,
        f"{reason}.",
        quotes,
        None if is_right or is_level else true,
        "" if is_level else wording,
    )


def _are_both_named(first: Figure, second: Figure, words: frozenset[str]) -> bool:
    return bool((first.near - second.near) & words and (second.near - first.near) & words)


def _measure(first: Figure, second: Figure) -> frozenset[str]:
    return terms_of(first.label if first.row is second.row else first.column) if first.row else frozenset()


def _is_measure_named(pointer: Pointer, first: Figure, second: Figure, has_dimension: bool) -> bool:
    """The claim speaks of these very figures, and they are levels: a "loss" that is larger is not higher."""
    words = pointer.reading.tiers(pointer.span)[0]
    if min(first.amount.value, second.amount.value) < 0:
        return False
    if not first.row:
        is_repeated = first in pointer.repeated and second in pointer.repeated
        shared = {term for term in first.around & second.around & words if term.isalpha()}
        return is_repeated or (
            first.quote is second.quote and bool(shared & (first.near | second.near)) and bool(first.period)
        )
    label = first.label if first.row is second.row else first.column
    is_change = re.search(rf"(?i)\b(?:{cues.MOVE}|change|reduction)\b", label)
    is_only = len({one.column for one in cells_of(first.row.table)}) == 1
    return not is_change and (
        share_named(label, words) > 0.5
        or has_dimension
        or (is_only and first.row is not second.row and bool(first.around & words))
    )


def _size(figure: Figure) -> float:
    return figure.amount.unit.to_base(figure.amount.value)


def _dimensions(text: str) -> set[str]:
    return {
        one for stem, own in _MEASURED_BY.items() if re.search(rf"(?i)\b{stem}(?:i?e(?:r|st)|\b)", text) for one in own
    }


def _rank(pointer: Pointer, word: re.Match[str]) -> Iterator[Working]:
    for table in pointer.reading.tables:
        if found := _contest(pointer, word, table):
            yield from _placed(pointer, word, *found)
            return


_Entry = tuple[str, float, str, Sequence[Figure]]  # a name, its size, that as written, and where it stands


def _contest(pointer: Pointer, word: re.Match[str], table: Table) -> tuple[str, str, list[_Entry]] | None:
    """Who is said to lead, in what, and all who are in the running."""
    reading, after = pointer.reading, pointer.reading.claim[word.end() :]
    tiers, dimensions = reading.tiers(pointer.span), _dimensions(pointer.clause)
    cells = [one for one in cells_of(table) if is_amount(one) and not TOTAL.match(one.label)]
    cells = [one for one in cells if not dimensions or one.dimension in dimensions]
    headers = list(dict.fromkeys(one.column for one in cells))
    rows = [row.name for row in reading.rows(table, tiers) if share_named(row.name, tiers[-1]) >= 0.5]
    columns = [one for one in reading.columns(table, tiers) if one in headers] or (headers if len(headers) == 1 else [])
    is_growth = re.match(rf"(?i)(?:[ -]\w+)?[ -](?:{cues.MOVE}|{cues.GAP}|growing)\b", after) or re.search(
        rf"(?i)\b(?:{cues.MOVED})\b", pointer.clause
    )
    if is_growth and not any(re.search(rf"(?i){cues.MOVE}|{cues.GAP}|change", one) for one in (*rows, *columns)):
        columns = headers if len(headers) == 2 and len(rows) == 1 else columns
        if sorted([len(rows), len(columns)]) != [1, 2]:
            return None
        by_row = len(rows) == 1
        return (rows if by_row else columns)[0], "", _gaps(pointer, cells, columns if by_row else rows, by_row)
    columns = [one for word in after.split()[:1] for one in columns if terms_of(word) & terms_of(one)] or columns
    if len(rows) != 1 or len(columns) != 1 or _LIMIT.search(f"{rows[0]} {columns[0]}"):
        return None
    next_words = terms_of(" ".join(re.split(r"\b(?:in|on|for|at|with|of|during)\b|[,.(]", after)[0].split()[:4]))
    by_row = not (next_words & terms_of(rows[0])) and not _varies(
        columns[0], rows[0], headers, table, pointer, next_words
    )
    line = [one for one in cells if (one.column == columns[0] if by_row else one.label == rows[0])]
    name = rows[0] if by_row else columns[0]
    if (by_row and not table.is_whole) or re.search(rf"(?i)\b(?:for|of) (?:the )?{re.escape(name)}", after):
        return None
    entries: list[_Entry] = [(one.label if by_row else one.column, _size(one), one.written, [one]) for one in line]
    return (name, columns[0] if by_row else rows[0], entries) if len({one.dimension for one in line}) == 1 else None


def _varies(
    column: str, row: str, headers: Sequence[str], table: Table, pointer: Pointer, next_words: frozenset[str]
) -> bool:
    """Whether it is the column that is set against its like: "revenue was highest in 2024"."""
    kind = terms_of(" ".join(table.keys))
    if next_words & (terms_of(column) | kind) or kind & terms_of(pointer.reading.asked) or period_of(row):
        return False
    rest = pointer.reading.claim[pointer.span.end :]
    is_placed = re.match(r"(?: \w+)? (?:in|on|at|with|during)\b", rest) and terms_of(column) & terms_of(rest)
    return bool(is_placed and len(headers) > 1 and not pointer.reading.claim[: pointer.span.start].endswith("the "))


def _gaps(pointer: Pointer, cells: Sequence[Figure], pair: Sequence[str], by_row: bool) -> list[_Entry]:
    """The change or the gap between two figures, for each row or column. "Fastest" goes by its share."""
    lines: dict[str, list[Figure]] = {}
    for one in (one for one in cells if (one.column if by_row else one.label) in pair):
        lines.setdefault(one.label if by_row else one.column, []).append(one)
    is_relative = re.search(r"(?i)\b(?:fastest|slowest|rate|percent\w*)\b|%", pointer.clause)
    said = re.search(rf"(?i)\b(?:{cues.MOVED}|{cues.MOVE})\b", pointer.clause)
    entries: list[_Entry] = []
    for name, (first, second) in ((name, line) for name, line in lines.items() if len(line) == 2):
        before, after = in_time(first, second) or sorted([first, second], key=_size)
        before, after = (after, before) if said and said[0].lower() not in cues.UPWARD else (before, after)
        gap, text = _size(after) - _size(before), f"{after.written} − {before.written}"
        if is_relative and not _size(before) > 0:
            return []
        entries.append(
            (
                name,
                gap / _size(before) if is_relative else gap,
                f"({text}) / {before.written}" if is_relative else text,
                [first, second],
            )
        )
    return entries if cells[0].row and cells[0].row.table.is_whole else []


def _placed(pointer: Pointer, word: re.Match[str], name: str, measure: str, entries: list[_Entry]) -> Iterator[Working]:
    entries = sorted(entries, key=lambda entry: -entry[1] if word["top"] else entry[1])
    place, own = (
        ORDINAL_WORDS.get((word["rank"] or "").lower(), 1),
        next((one for one in entries if one[0] == name), None),
    )
    if own is None or len(entries) < max(place, 2):
        return
    is_right = own[1] == entries[place - 1][1]
    leader = own if is_right else entries[place - 1]
    shown = list({one[0]: one for one in [*entries[: _MOST_SHOWN - 1], own]}.values())
    order = "; ".join(f"{one[0]}, {one[2]}" for one in shown)
    reason = f"{f'{measure}, from' if measure else 'From'} the {'largest' if word['top'] else 'smallest'}: {order}."
    claim = pointer.reading.claim
    following = re.match(r" (?!in |on |at )[a-z]+", claim[word.end() :])
    what = re.split(r"[,.;(]| (?:with|at) \W?\d", claim[word.end() :])[0]
    what = measure or ("gap" if re.search(cues.GAP, what) else "change") + " " + " and ".join(
        one.label if one.column == name else one.column for one in own[3]
    ).join(["between ", ""])
    is_adverb = word[0].lower().endswith(("most", "least", "fewest", "peaked"))
    degree = (
        " ".join(filter(None, [word["rank"], "highest" if word["top"] else "lowest"])) if is_adverb else word[0].lower()
    )
    wording = f"{leader[0]} has the {degree} {what} of all" + (
        f": the {word[0].lower()}{following[0] if following else ''}." if is_adverb else "."
    )
    quotes = pointer.reading.quotes_of([figure for one in [leader, own, *shown] for figure in one[3]])
    at = claim.casefold().find(name.casefold())
    span = Span(at, at + len(name)) if at >= 0 else pointer.span
    yield Working(span, is_right, reason, quotes, leader[0] if at >= 0 and not is_right else None, wording)
