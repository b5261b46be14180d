"""The values of a source, each with the words that say what it is a value of."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from localfact.checks.prose.case import Case, Quote
from localfact.checks.prose.evidence.tables import Row, Table, says_nothing
from localfact.checks.prose.working.terms import (
    VAGUE,
    Period,
    Terms,
    band_holding,
    clause_of,
    period_of,
    phrases,
    pointed,
    share_named,
    terms_of,
)
from localfact.text.dates import Date
from localfact.text.languages import sure_language
from localfact.text.quantities import NUMBER_WORDS, ORDINAL, Quantity
from localfact.text.values import Value, compare, find_values
from localfact.types import Span

TOTAL = re.compile(r"(?i)\b(?:(?:sub)?total|overall|sum|all|average|mean)\b")
_YEAR_COLUMN = re.compile(r"(?i)\b(?:year|date|founded|born|died|built|opened|closed|since|established|released)\b")
_NUMBER = re.compile(rf"(?i)[\d.,]+|\b(?:{'|'.join(NUMBER_WORDS)}|thousand|[mb]illion)\b")
_LONGEST_TAG = 4  # in words: a cell that says what kind of row it is
_LONGEST_SENTENCE = 30  # in values
_TELLING_ROWS = 20
_VAGUELY = 0.3
_ELSEWHERE, _ASKED = 0.5, 0.6  # the worth of a word in another clause, and in the question


@dataclass(frozen=True, eq=False)
class Figure:
    value: Value
    written: str
    label: str  # its phrase; of a cell, its row's name
    quote: Quote | None = None  # of prose; a value that the question gives has none
    row: Row | None = None
    column: str = ""

    @cached_property
    def near(self) -> Terms:
        if self.row:
            return terms_of(row_label(self.row), is_label=True) | terms_of(self.column, is_label=True)
        return terms_of(self.label.replace(self.written, f" {_unit_of(self.written)} "))

    @cached_property
    def around(self) -> Terms:
        text = self.row.table.caption if self.row else self.quote.reading if self.quote else ""
        return frozenset(term for term in terms_of(text) if self.row or not term[0].isdigit())

    @property
    def period(self) -> Period | None:
        return period_of(self.column) or period_of(self.label.replace(self.written, " "))

    @property
    def amount(self) -> Quantity:
        assert isinstance(self.value, Quantity)
        return self.value

    @property
    def size(self) -> float:
        return self.amount.unit.to_base(self.amount.value)

    @property
    def dimension(self) -> str:
        return self.value.unit.dimension if isinstance(self.value, Quantity) else "date"


@lru_cache(maxsize=10_000)
def row_label(row: Row) -> str:
    """Its name, and the short cells that it can be found by."""
    tags = [
        text
        for header, text in row.cells.items()
        if header not in row.table.keys and len(text.split()) <= _LONGEST_TAG
        if not find_values(text) and text.lower() not in ("yes", "no", "true", "false")
    ]
    group = row.group if row.group != row.table.rows[0].group or row.group != row.table.rows[-1].group else ""
    return " ".join([row.name, *(f"({tag})" for tag in (*tags, group) if tag)])


@lru_cache(maxsize=64)
def cells_of(table: Table) -> tuple[Figure, ...]:
    return tuple(
        Figure(_as_meant(value, text, f"{header} {row.name}"), value.span.of(text), row.name, None, row, header)
        for row in table.rows
        for header, text in row.cells.items()
        if header not in table.keys
        for value in find_values(text, _wording(table))[:1]
    )


def rows_of_kind(table: Table, words: Terms) -> tuple[set[Row], str]:
    """Those that the words leave in: "the open orders", "the plans with support". And that in words."""
    rows, kind = {row for row in table.rows if not TOTAL.match(row.name)}, ""
    for header in dict.fromkeys(header for row in table.rows for header in row.cells if header not in table.keys):
        texts = {row.cells.get(header, "") for row in rows}
        if {text.lower() for text in texts} <= {"yes", "no"} and terms_of(header) and terms_of(header) <= words:
            rows, kind = {row for row in rows if row.cells[header].lower() == "yes"}, f"{kind} with {header}"
        elif named := {text for text in texts if terms_of(text) and terms_of(text) <= words and not find_values(text)}:
            rows = {row for row in rows if row.cells.get(header) in named}
            kind += f" with {header} {' or '.join(sorted(named))}"
    return rows, kind


@lru_cache(maxsize=64)
def _wording(table: Table) -> str:
    """A cell is too short to tell whether its "1.250" is a thousand and more."""
    cells = (f"{header} {text}" for row in table.rows[:_TELLING_ROWS] for header, text in row.cells.items())
    text = " ".join([table.caption, *cells])
    return text if sure_language(text) else ""


def figures_in(text: str, quote: Quote | None = None) -> Iterator[Figure]:
    """Amounts share a sentence's words out among them, and so do dates."""
    values = [one.value for one in compare(text, "") if getattr(one.value, "unit", None) != ORDINAL][:_LONGEST_SENTENCE]
    for kind in (Quantity, Date):
        own = [one for one in values if isinstance(one, kind)]
        for value, phrase in zip(own, phrases([one.span for one in own], text), strict=True):
            yield Figure(value, value.span.of(text), phrase.of(text), quote)


def _unit_of(written: str) -> str:
    return _NUMBER.sub(" ", written)


def _as_meant(value: Value, text: str, labels: str) -> Value:
    """1500 in a cell is a year only where a header says so."""
    is_count = isinstance(value, Date) and text.isdigit() and not _YEAR_COLUMN.search(labels)
    return Quantity(value.span, int(text)) if is_count else value


@dataclass(frozen=True)
class Reading:
    """A claim before the figures of its evidence."""

    case: Case

    @property
    def claim(self) -> str:
        return self.case.statement.text

    @cached_property
    def asked(self) -> str:
        statement = self.case.statement
        return " ".join(dict.fromkeys(filter(None, [statement.question, statement.lead])))

    @cached_property
    def tables(self) -> dict[Table, Quote]:
        """Each with one of its quotes, the best table first."""
        found: dict[Table, Quote] = {}
        for quote in (*self.case.quotes, *self.case.further):
            if quote.row:
                found.setdefault(quote.row.table, quote)
        return found

    @cached_property
    def prose(self) -> list[Figure]:
        quotes = [quote for quote in (*self.case.quotes, *self.case.further) if not quote.row]
        return [figure for quote in quotes for figure in figures_in(quote.reading, quote)]

    @cached_property
    def cells(self) -> list[Figure]:
        return [figure for table in self.tables for figure in cells_of(table)]

    @cached_property
    def bands(self) -> dict[Row, str]:
        """The rows such as "2 to 5 years" that hold a value of the claim, or else of the question."""
        for text in (self.claim, self.asked):
            found = {
                row: value.span.of(text)
                for table in self.tables
                for row in table.rows
                for value in band_holding(row.name, table.keys[0], text)
                if not any(one.written == value.span.of(text) for one in cells_of(table) if one.row is row)
            }
            if found:
                return found
        return {}

    def words(self, span: Span, within: Span | None = None) -> Terms:
        """Those around the span. Its own number points to nothing."""
        start, end = within or (0, len(self.claim))
        own = _unit_of(span.of(self.claim))
        return self._with_bands(f"{self.claim[start : span.start]} {own} {self.claim[span.end : end]}")

    def tiers(self, span: Span, phrase: Span | None = None) -> list[Terms]:
        """From the nearest words outwards."""
        parts = [*filter(None, [phrase]), clause_of(span, self.claim), None]
        return [*(self.words(span, part) for part in parts), self.words(span) | self._with_bands(self.asked)]

    def weights(self, span: Span) -> Mapping[str, float]:
        clause, whole, everything = self.tiers(span)
        weights = dict.fromkeys(everything, _ASKED) | dict.fromkeys(whole, _ELSEWHERE) | dict.fromkeys(clause, 1.0)
        return {term: weight * (_VAGUELY if term in VAGUE else 1) for term, weight in weights.items()}

    def _with_bands(self, text: str) -> Terms:
        held = [terms_of(row.name, is_label=True) for row, value in self.bands.items() if value in text]
        return terms_of(text).union(*held)

    def rows(self, table: Table, tiers: Sequence[Terms]) -> list[Row]:
        """The "in total" of a claim that names other rows does not name the row of totals."""
        rows = [table.rows[number] for number in _first_pointed(_row_labels(table), tuple(tiers))]
        return [row for row in rows if not TOTAL.fullmatch(row.name)] or rows

    def columns(self, table: Table, tiers: Sequence[Terms]) -> list[str]:
        headers = list(dict.fromkeys(one.column for one in cells_of(table)))
        return [headers[number] for number in _first_pointed(tuple(headers), tuple(tiers))]

    def is_said_in_prose(self, word: str, name: str) -> bool:
        """Whether the source itself says so, on some footing that its table does not show."""
        wanted = terms_of(re.sub(r"\(.*", "", name))
        texts = (one.reading for one in (*self.case.quotes, *self.case.further) if not one.row)
        return bool(wanted) and any(word.lower() in text.lower().split() and wanted <= terms_of(text) for text in texts)

    def quote_of(self, figure: Figure | Row) -> Quote | None:
        row = figure if isinstance(figure, Row) else figure.row
        if row is None:
            assert isinstance(figure, Figure)
            return figure.quote
        return replace(self.tables[row.table], evidence=row.evidence, reading=row.reading(), row=row)

    def quotes_of(self, figures: Sequence[Figure | Row]) -> tuple[Quote, ...]:
        return tuple(dict.fromkeys(filter(None, map(self.quote_of, figures))))


@lru_cache(maxsize=64)
def _row_labels(table: Table) -> tuple[str, ...]:
    return tuple(map(row_label, table.rows))


@lru_cache(maxsize=256)
def _first_pointed(labels: Sequence[str], tiers: Sequence[Terms]) -> list[int]:
    """By the nearest words that tell any apart; wider words may narrow them down, unless the nearer name them fully."""
    found: list[int] = []
    for words in tiers:
        if found and all(share_named(labels[number], words) == 1 for number in found):
            break
        own = pointed(labels, words)
        found = [number for number in found if number in own] or found or own
        if found and all(share_named(labels[number], words) == 1 for number in found):
            break
    return found


def name_of(figure: Figure) -> str:
    if not figure.row:
        return figure.label.strip(" ,.;")
    return figure.label if says_nothing(figure.column) else f"{figure.label} ({figure.column})"
