"""How many rows a table has, or items a list."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from localfact.checks.prose.case import Quote
from localfact.checks.prose.evidence.tables import Row, Table
from localfact.checks.prose.working.figures import TOTAL, Figure, cells_of
from localfact.checks.prose.working.formulas import Calculation, number
from localfact.checks.prose.working.operands import Pointer
from localfact.checks.prose.working.terms import Terms, terms_of
from localfact.text.quantities import Quantity
from localfact.text.values import find_values

_COUNTED = re.compile(r"(?: of the(?: \w+)?| different| separate)? ((?:[a-z-]+ ){0,2}?(?:[a-z]+s|children|people))\b")
_FIELD = re.compile(r"([^:]{1,40}): (.+)")
_SOME_OF_THEM = re.compile(
    r"(?i)\b(?:includ\w+|such as|examples?|some|among|selected|top|main|key|etc|others|notable)\b|…|\.\.\."
)
_HAVING = terms_of("total overall altogether offers lists runs operates comes available different separate")
_MOST_NAMED = 8
_LONGEST_ITEM = 8  # in words


def counts(pointer: Pointer, claimed: Quantity) -> Iterator[Calculation]:
    reading = pointer.reading
    noun = _COUNTED.match(reading.claim, claimed.span.end)
    if not noun:
        return
    head, read = terms_of(noun[1].split()[-1]), (*reading.case.quotes, *reading.case.further)
    for table, quote in reading.tables.items():
        is_column = any(head & terms_of(one.column) for one in cells_of(table))
        if table.is_whole and not is_column and head & terms_of(" ".join([*table.keys, table.caption])):
            yield from _rows(pointer, claimed, noun[1], table, quote)
    for items in reading.case.source.lists:
        label = items[0].list_label
        if head & terms_of(label) and any(one in items or one.reading == label for one in read):
            figures = [Figure(claimed, "", one.reading, one) for one in items]
            yield _count(pointer, figures, noun[1], label, terms_of(items[0].in_context))
    for quote in (one for one in read if not one.row):
        field = _FIELD.fullmatch(quote.reading)
        if field and head & terms_of(field[1]) and len(items_listed := _items(field[2])) > 1:
            figures = [Figure(claimed, "", item, quote) for item in items_listed]
            yield _count(pointer, figures, noun[1], quote.reading, terms_of(quote.in_context))


def _items(text: str) -> list[str]:
    text = re.sub(r"\([^()]*\)", "", text)
    items = re.split(";" if ";" in text else " , " if " , " in text else r",(?: and)? | and ", text)
    items = [item.strip(" .") for item in items if item.strip(" .")]
    return items if all(len(item.split()) <= _LONGEST_ITEM and not item[0].isdigit() for item in items) else []


def _rows(pointer: Pointer, claimed: Quantity, noun: str, table: Table, quote: Quote) -> Iterator[Calculation]:
    reading, rows, which = pointer.reading, [row for row in table.rows if not TOTAL.search(row.name)], ""
    tiers, known = (
        reading.tiers(pointer.span)[:2],
        terms_of(" ".join([quote.title, *quote.sections, table.caption, *table.keys])),
    )
    limit = next((one for one in pointer.others if isinstance(one, Quantity) and one.hedge), None)
    columns = [
        one for one in table.rows[0].cells if one not in table.keys and terms_of(one) and terms_of(one) <= tiers[0]
    ]
    if limit:
        cells = [
            one for one in cells_of(table) if isinstance(one.value, Quantity) and one.dimension == limit.unit.dimension
        ]
        cells = [one for one in cells if one.column in columns] or cells
        if len({one.column for one in cells}) != 1:
            return
        passing = {one.row for one in cells if one.amount.implies(limit)}
        said = reading.claim[max(0, limit.span.start - 14) : limit.span.end]
        bound = re.search(
            r"(?i)(?:(?:more|less|fewer|greater) than|over|under|above|below|at least|at most|up to) .*", said
        )
        rows, which = [row for row in rows if row in passing], f" with {cells[0].column} {bound[0] if bound else ''}"
    elif flags := [one for one in columns if {row.cells.get(one, "").lower() for row in rows} <= {"yes", "no"}]:
        rows, which = [row for row in rows if row.cells[flags[0]].lower() == "yes"], f" with {flags[0]}"
    elif tagged := _tagged(rows, tiers[0], table):
        rows, which = tagged
    figures = [Figure(claimed, "", row.name, None, row) for row in rows]
    if figures:
        yield _count(pointer, figures, noun + which, table.caption, known | terms_of(which))


def _tagged(rows: Sequence[Row], words: Terms, table: Table) -> tuple[list[Row], str] | None:
    """The rows whose cell in some column is a word of the claim: "three orders are open"."""
    tags = {(header, text): None for row in rows for header, text in row.cells.items() if header not in table.keys}
    named = [
        (header, text) for header, text in tags if terms_of(text) and terms_of(text) <= words and not find_values(text)
    ]
    own = [row for row in rows if all(row.cells.get(header) == text for header, text in named)]
    return (own, "".join(f" with {header} {text}" for header, text in named)) if named else None


def _count(pointer: Pointer, figures: Sequence[Figure], noun: str, label: str, known: Terms) -> Calculation:
    """It refutes only a claim that says no more than the labels do: "two shops have a cafe" counts fewer."""
    names = ", ".join(one.label for one in figures[:_MOST_NAMED]) + ", …" * (len(figures) > _MOST_NAMED)
    beyond = {
        term for term in terms_of(pointer.clause.replace(pointer.span.of(pointer.reading.claim), " ")) if term.isalpha()
    }
    is_firm = beyond <= known | _HAVING | terms_of(noun) and not _SOME_OF_THEM.search(label)
    found = Calculation(
        tuple(figures), number(len(figures), f"The count of {names}"), f"There are {{}} {noun} in total."
    )
    return replace(found, fit=len(beyond & known), is_firm=is_firm)
