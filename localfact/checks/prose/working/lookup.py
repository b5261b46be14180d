"""A value that stands in a table must stand in the row and the column that the claim names."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from localfact.checks.prose.case import Quote, Working
from localfact.checks.prose.evidence.tables import Row, Table, labelled
from localfact.checks.prose.working.figures import Figure, Reading, cells_of, name_of, row_label
from localfact.checks.prose.working.terms import VAGUE, Terms, phrases, plain_periods, share_named, terms_of
from localfact.text.quantities import NUMBER_WORDS, Quantity
from localfact.text.values import Value, compare, find_values, with_hedge

_HOW_MANY = re.compile(rf"(?i)\b(?:the|all|these|its) (?:{'|'.join(NUMBER_WORDS)})\Z")  # "the two arms" is no cell
_MOST_ROWS = 4
_EVERY_ROW = re.compile(r"(?i)\b(?:all|every|each|only|other|others|none|any|both|than|most|least|\w{3,}est)\b")


def holds(figure: Figure, value: Value, claim: str, *, within_bounds: bool = False) -> bool:
    """Whether the figure is the claim's value. A cell of 4,000 is not the 7,500 of "up to 7,500"."""
    if (
        not within_bounds
        and figure.row
        and figure.written == figure.row.cells[figure.column]
        and _is_far(figure.value, value)
    ):
        return False
    text = figure.row.cells[figure.column] if figure.row else figure.written
    is_bound = isinstance(value, Quantity) and value.hedge not in (None, "about") and not within_bounds
    said = (value.span if is_bound else with_hedge(value, claim)).of(claim)
    # A loss or a cost is often written in brackets, and claimed without its sign.
    return any(one.match for source in {text, text.removeprefix("-")} for one in compare(said, source)[:1])


def _is_far(one: Value, other: Value) -> bool:
    """Only saves time, in a long table."""
    if not (isinstance(one, Quantity) and isinstance(other, Quantity) and one.unit == other.unit):
        return False
    return abs(abs(one.value) - abs(other.value)) > abs(other.value) / 5 + other.step


def look_up(reading: Reading) -> Iterator[Working]:
    claim = reading.claim
    held = {value: [one for one in reading.cells if holds(one, value, claim)] for value in find_values(claim)}
    held = {value: cells for value, cells in held.items() if not _HOW_MANY.search(claim, 0, value.span.end)}
    held = {value: cells for value, cells in held.items() if cells and not is_pointer(value, reading)}
    spans = phrases([value.span for value in held], claim)
    if "respectively" in claim:
        spans = phrases([next(iter(held)).span], claim) * len(held) if held else []
    for (value, cells), phrase in zip(held.items(), spans, strict=True):
        tiers = reading.tiers(value.span, phrase)
        # In "rose to 550 in 2025 from 500", the year is spoken for.
        taken = [cell for other, own in held.items() if other is not value for cell in own]
        meant = [_meant(cell, tiers, taken, reading) for cell in cells[:50]]
        best = max(_named(one, tiers[-1]) for one in (*filter(None, meant), *cells))
        right = [cell for cell, other in zip(cells, meant, strict=False) if other is None or other in cells]
        wrong = max(filter(None, meant), key=lambda cell: _named(cell, tiers[-1]), default=None)
        # An unnamed cell of another table does not make up for it.
        right = [cell for cell in right if not wrong or _named(cell, tiers[-1]) >= min(best, 1 + best // 2)]
        is_floor = (
            wrong and getattr(value, "hedge", None) != "at most" and holds(wrong, value, claim, within_bounds=True)
        )
        if right or is_floor:
            cell = max(right or [one for one in meant if one is wrong and one], key=lambda one: _named(one, tiers[-1]))
            if _named(cell, tiers[-1] - VAGUE - terms_of(value.span.of(claim))):
                yield Working(value.span, True, "", reading.quotes_of([cell]))
        elif wrong and wrong not in cells and not _is_in_prose(value, wrong, tiers[-1], reading):
            said, source = value.span.of(claim), cells[meant.index(wrong)]
            reason = f"The table gives {wrong.written} for {name_of(wrong)}; {said} is that of {name_of(source)}."
            yield Working(value.span, False, reason, reading.quotes_of([wrong]), wrong.written)


def is_pointer(value: Value, reading: Reading) -> bool:
    """The 20 of "the 20 mg group" or of "week 20" names a row or a column."""
    claim, (start, end) = reading.claim, value.span
    written = plain_periods(claim[start : end + len(" quarter")])
    if not written.startswith(claim[start:end]):
        return True
    beside = terms_of(" ".join([*claim[:start].split()[-1:], *claim[start:].split()[:2]]))
    own = {term for term in terms_of(claim[start:end]) if term[0].isdigit()}
    labels = {label for one in reading.cells for label in (one.label, one.column)}
    is_named = any(
        own and own <= (terms := terms_of(label)) and len(terms & beside) >= min(2, len(terms)) for label in labels
    )
    return is_named or claim[start:end] in reading.bands.values()


def _meant(cell: Figure, tiers: Sequence[Terms], taken: Sequence[Figure], reading: Reading) -> Figure | None:
    """The cell that the claim's words point to instead of this one."""
    assert cell.row
    table, words = cell.row.table, tiers[-1]
    rows = [row for row in reading.rows(table, tiers) if _is_clear(row_label(row), row_label(cell.row), words)]
    columns = [one for one in reading.columns(table, tiers) if _is_clear(one, cell.column, words)]
    rows = [cell.row] if not rows or cell.row in rows else rows
    columns = [cell.column] if not columns or cell.column in columns else columns
    alike = [one for one in cells_of(table) if one.row in rows and one.dimension == cell.dimension]
    found = [one for one in alike if one.column in columns] or [one for one in alike if one.column == cell.column]
    is_own = _named(cell, tiers[0])
    return next(
        (one for one in found if one is not cell and (one not in taken or _named(one, tiers[0]) > is_own)), None
    )


def _is_clear(label: str, other: str, words: Terms) -> bool:
    """A stray word of a label is no reason to prefer it: "sales" is not "cost of sales"."""
    return label == other or share_named(label, words) > 0.5 or bool(terms_of(other, is_label=True) & words)


def _named(figure: Figure, words: Terms) -> int:
    return len(figure.near & words)


def _is_in_prose(value: Value, meant: Figure, words: Terms, reading: Reading) -> bool:
    return any(
        len((terms_of(one.quote.reading)) & words) >= _named(meant, words)
        for one in reading.prose
        if one.quote and holds(one, value, reading.claim)
    )


def focused(reading: Reading, needed: Sequence[Quote]) -> list[Quote]:
    """The quotes for a judge: the rows that the claim names, without the like cells of columns that it does not."""
    claim, quotes = reading.claim, list(dict.fromkeys([*needed, *reading.case.quotes]))
    tiers = [terms_of(claim), terms_of(f"{claim} {reading.asked}")]
    for table in {quote.row.table: None for quote in quotes if quote.row}:
        named = list(
            dict.fromkeys([*(row for row in reading.bands if row.table is table), *reading.rows(table, tiers)])
        )
        named = [row for row in named if row in reading.bands or share_named(row.name, tiers[-1]) >= 0.5]
        if 0 < len(named) <= _MOST_ROWS:
            kept = {*named, *(quote.row for quote in needed)} if not _EVERY_ROW.search(claim) else set(table.rows)
            own = {quote.row for quote in quotes}
            quotes += reading.quotes_of([row for row in named if row not in own])
            quotes = [one for one in quotes if not one.row or one.row.table is not table or one.row in kept]
    unnamed = {table: _unnamed_columns(table, tiers, reading) for table in reading.tables}
    rows = {quote.row: quote for quote in reversed(quotes) if quote.row}
    return [
        replace(quote, reading=_reading(quote.row, unnamed[quote.row.table], reading)) if quote.row else quote
        for quote in quotes
        if not quote.row or rows[quote.row] is quote
    ]


def _unnamed_columns(table: Table, tiers: Sequence[Terms], reading: Reading) -> set[str]:
    named = set() if _EVERY_ROW.search(reading.claim) else set(reading.columns(table, tiers))
    dimensions = {one.dimension for one in cells_of(table) if one.column in named}
    return {one.column for one in cells_of(table) if one.dimension in dimensions} - named


def _reading(row: Row, unnamed: set[str], reading: Reading) -> str:
    """A cell with one of the claim's values stays: `look_up` has said whether it is the right one."""
    values = find_values(reading.claim)
    own = {
        one.column
        for one in cells_of(row.table)
        if one.row is row and any(holds(one, v, reading.claim) for v in values)
    }
    text = row.reading(without=unnamed - own)
    if row in reading.bands:
        key = labelled(row.table.keys[0], row.cells.get(row.table.keys[0], ""))
        text = text.replace(key, f"{key}, such as {reading.bands[row]}", 1)
    return text
