"""How many rows a table has, or items a list."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from localfact.checks.prose.case import Quote
from localfact.checks.prose.evidence.tables import Table
from localfact.checks.prose.working.figures import Figure, cells_of, rows_of_kind
from localfact.checks.prose.working.formulas import Calculation, number
from localfact.checks.prose.working.operands import Pointer
from localfact.checks.prose.working.terms import Terms, terms_of
from localfact.text.quantities import Quantity
from localfact.text.values import with_hedge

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
    claim, words = pointer.reading.claim, pointer.reading.tiers(pointer.span)[0]
    rows, kind = rows_of_kind(table, words)
    if limit := next((one for one in pointer.others if isinstance(one, Quantity) and one.hedge), None):
        cells = [one for one in cells_of(table) if one.dimension == limit.unit.dimension]
        cells = [one for one in cells if terms_of(one.column) and terms_of(one.column) <= words] or cells
        if len({one.column for one in cells}) != 1:
            return
        rows &= {one.row for one in cells if one.amount.implies(limit)}
        kind += f" with {cells[0].column} {with_hedge(limit, claim).of(claim)}"
    known = terms_of(" ".join([quote.title, *quote.sections, table.caption, *table.keys, kind]))
    if figures := [Figure(claimed, "", row.name, None, row) for row in table.rows if row in rows]:
        yield _count(pointer, figures, noun + kind, table.caption, known)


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
