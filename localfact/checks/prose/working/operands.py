"""The figures that a claim's words point to. The number that it claims has no part in choosing them."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

from localfact.checks.prose.evidence.tables import Table
from localfact.checks.prose.working.figures import TOTAL, Figure, Reading, cells_of, figures_in
from localfact.checks.prose.working.lookup import holds
from localfact.checks.prose.working.terms import clause_of, period_of, share_named, terms_of
from localfact.text.quantities import NUMBER_WORDS
from localfact.text.values import Value, find_values
from localfact.types import Span

_YEARLY = re.compile(
    r"(?i)year[ -](?:on|over)[ -]year|\byoy\b|a year (?:earlier|ago|before)|(?:last|previous|prior)[ -]year"
)
_SEQUENTIAL = re.compile(
    r"(?i)(quarter|month)[ -](?:on|over)[ -]\1|\bqoq\b|sequential"
    r"|(?:last|previous|prior|preceding)[ -](?:quarter|month)"
)
_SINCE = re.compile(r"(?i)\b(?:from|since|than|versus|vs\.?|compared (?:with|to)|on|over|against)(?: in| the)? \Z")
_RANGE = re.compile(r"(?i)\b(?:from|between) \S+(?: \d{4})? (?:to|through|and|until) |\d{4} ?(?:[-–]|to|through) ?\d")
_HOW_MANY = re.compile(rf"(?i)\b(?:the|all|its|these) ({'|'.join(NUMBER_WORDS)})\b|\b(both)\b")
_OF_TIME = terms_of("year month day old age")
A_TIE = 0.15  # in fit
_CANDIDATES = 14
_LONGEST_LINE = 60
# What a figure is worth beyond its words: the claim repeats it, names its whole label, or it is next to the other.
_EACH = 0.4  # of the words that stand with each figure of prose, whether or not another has them too
_REPEATED, _NAMED_IN_FULL, _ADJACENT, _AROUND = 2.0, 0.2, 0.25, 0.4


@dataclass(frozen=True)
class Pointer:
    """The claim's words around one span."""

    reading: Reading
    span: Span
    implied: frozenset[str] = frozenset()  # an age points to a birth

    @cached_property
    def weights(self) -> dict[str, float]:
        weights = dict.fromkeys(self.implied, 1.0) | dict(self.reading.weights(self.span))
        # Beside a period of its own, one that another clause names is no likelier than the one before.
        own, all_ = (terms_of(" , ".join(_dated_phrases(text))) for text in (self.clause, self.reading.claim))
        return weights | {term: _ADJACENT / (1 + (" " in term)) for term in all_ - own if own}

    @cached_property
    def clause(self) -> str:
        return clause_of(self.span, self.reading.claim).of(self.reading.claim)

    @cached_property
    def others(self) -> list[Value]:
        """The other values of its clause."""
        clause = clause_of(self.span, self.reading.claim)
        return [
            one
            for one in find_values(self.reading.claim)
            if clause.overlaps(one.span) and not one.span.overlaps(self.span)
        ]

    @cached_property
    def repeated(self) -> dict[Figure, Value]:
        figures, claim = [*self.reading.prose, *self.reading.cells], self.reading.claim
        return {
            one: value
            for value in self.others
            for one in figures
            if type(one.value) is type(value) and holds(one, value, claim)
        }

    @cached_property
    def given(self) -> list[Figure]:
        """What the claim or its question supposes: "for 3 seats"."""
        own = [one for one in figures_in(self.reading.claim) if one.value in self.others]
        return own + [one for one in figures_in(self.reading.asked) if all(one.written != mine.written for mine in own)]

    def fit(self, *figures: Figure) -> float:
        near = frozenset().union(*(one.near for one in figures)) & self.weights.keys()
        around = frozenset().union(*(one.around for one in figures)) & self.weights.keys() - near
        words = frozenset(self.weights)
        labels = {label for one in figures if one.row for label in (one.label, one.column)}
        return (
            sum(self.weights[term] * (1 + (" " in term)) for term in near)
            + _AROUND * sum(self.weights[term] for term in around)
            + _EACH
            * sum(self.weights.get(term, 0) for one in figures if not one.row for term in one.near)
            / len(figures)
            + _REPEATED * len({self.repeated[one] for one in figures if one in self.repeated})
            + _NAMED_IN_FULL * sum(share_named(label, words) == 1 for label in labels)
        )

    def names(self, figure: Figure) -> bool:
        """Whether the claim says what the figure is of, and not just when."""
        return figure in self.repeated or any(term.isalpha() for term in figure.near - _OF_TIME & self.weights.keys())

    def touches(self, figure: Figure) -> bool:
        return figure in self.repeated or bool((figure.near | figure.around) & self.weights.keys())

    def best(self, fits: Callable[[Figure], object]) -> list[Figure]:
        found = [one for one in (*self.reading.prose, *self.reading.cells) if fits(one) and self.touches(one)]
        return sorted(found, key=lambda one: -self.fit(one))[:_CANDIDATES]

    def pairs(self, fits: Callable[[Figure], object]) -> Iterator[tuple[Figure, Figure, float]]:
        """Like figures of one row, one column, or prose, with their fit."""
        pool = self.best(fits)
        pool += [one for one in self.reading.prose if fits(one) and one.quote in [top.quote for top in pool[:1]]]
        for top in [one for one in pool[:2] if one.row]:
            assert top.row
            line = [
                one for one in cells_of(top.row.table) if fits(one) and (one.row is top.row or one.column == top.column)
            ]
            pool += line if len(line) <= _LONGEST_LINE else []
        for first, second in combinations(dict.fromkeys(pool), 2):
            if first.dimension == second.dimension and _are_in_line(first, second):
                order = self._order(first, second)
                if order is not None:
                    yield first, second, self.fit(first, second) + order

    def _order(self, first: Figure, second: Figure) -> float | None:
        """What it is worth that two figures follow each other. None if the claim speaks of other periods."""
        one, other, text = first.period, second.period, f"{self.reading.claim} {self.reading.asked}"
        if not (one and other and one != other):
            if first.quote and first.quote is second.quote:
                between = Span(*sorted([first.value.span.end, second.value.span.start]))
                inside = [v for v in find_values(first.quote.reading) if between.start < v.span.start < between.end - 1]
                return _ADJACENT * (1 + (not [v for v in inside if v not in (first.value, second.value)]))
            return 0.0
        (earlier, before), (later, after) = sorted([(one, first), (other, second)], key=lambda entry: entry[0].start)
        is_yearly, is_next = later.start - earlier.start == 1, round((later.start - earlier.start) * later.parts) == 1
        wanted = next(
            (found for part in (self.clause, text) if (found := _YEARLY.search(part) or _SEQUENTIAL.search(part))), None
        )
        is_named = [self.names_period(figure) for figure in (before, after)]
        if earlier.parts != later.parts or (
            wanted and not all(is_named) and not (is_yearly if wanted.re is _YEARLY else is_next)
        ):
            return None
        # "Grew in 2022" ends in 2022, and "up from 2022" starts there.
        starts = is_named == [True, False] and not self._is_baseline(before)
        return _ADJACENT * (is_yearly or is_next) - starts + later.start / 1e5

    def names_period(self, figure: Figure) -> bool:
        claim = self.clause if _dated_phrases(self.clause) else self.reading.claim
        periods = {period_of(text) for text in _dated_phrases(f"{claim} {self.reading.asked}")}
        own = figure.period
        return figure in self.repeated or any(
            one and own and one[1:] == own[1:] and one.year in (0, own.year) for one in periods
        )

    def _is_baseline(self, figure: Figure) -> bool:
        claim = self.reading.claim
        return figure in self.repeated or any(
            period_of(found) == figure.period and _SINCE.search(claim[: claim.find(found)])
            for found in _dated_phrases(claim)
        )

    def series(self, fits: Callable[[Figure], object]) -> Iterator[tuple[list[Figure], bool]]:
        """Like figures to be summed, and whether the claim leaves no doubt of them."""
        repeated = list({value: one for one, value in self.repeated.items() if fits(one)}.values())
        if len(repeated) > 1 and len({one.dimension for one in repeated}) == 1:
            yield repeated, True
            return
        in_tables = [found for table in self.reading.tables for found in self._in_table(table, fits)]
        yield from in_tables
        if any(is_firm for _, is_firm in in_tables):
            return
        pool = self.best(lambda one: fits(one) and not one.row)
        alike = [one for one in self.reading.prose if pool and one.dimension == pool[0].dimension]
        named = [one for one in alike if one in pool and self._is_singled_out(one, alike)]
        sentence = [one for one in alike if one.quote is pool[0].quote]
        listed = (
            [one for one in figures_of_list(pool[0], self.reading) if one.dimension == pool[0].dimension]
            if pool
            else []
        )
        if found := next((own for own in (named, listed, sentence) if len(own) > 1), None):
            yield found, found is listed

    def _is_singled_out(self, figure: Figure, among: Sequence[Figure]) -> bool:
        others = frozenset().union(*(one.near for one in among if one is not figure))
        return bool((figure.near - others) & self.weights.keys())

    def _in_table(self, table: Table, fits: Callable[[Figure], object]) -> Iterator[tuple[list[Figure], bool]]:
        tiers, cells = self.reading.tiers(self.span), [one for one in cells_of(table) if fits(one)]
        rows = self._widened([row.name for row in table.rows], {row.name for row in self.reading.rows(table, tiers)})
        named_rows = set(self.reading.rows(table, tiers))
        headers = list(dict.fromkeys(one.column for one in cells))
        columns = self._widened(headers, set(self.reading.columns(table, tiers)) & set(headers))
        if not columns and len(headers) == 1:
            columns = set(headers)
        is_picked = len(rows) > len({row.name for row in named_rows})
        cells = [one for one in cells if not TOTAL.search(one.label) and not TOTAL.match(one.column)] or [
            one for one in cells if not TOTAL.search(one.label)
        ]
        own = [one for one in cells if (not rows or one.row in named_rows or (is_picked and one.label in rows))]
        own = [one for one in own if not columns or one.column in columns]
        count = _HOW_MANY.search(self.clause)
        is_line = len({one.row for one in own}) == 1 or len({one.column for one in own}) == 1
        is_counted = not count or len(own) == NUMBER_WORDS.get((count[1] or "two").lower())
        is_complete = table.is_whole or len(named_rows) > 1 or len({one.row for one in own}) == 1
        is_alike = len(own) > 1 and len({one.dimension for one in own}) == 1
        if is_alike and (is_line or (rows and columns)) and is_counted and is_complete:
            # A cell such as "n/a" may stand for some of the total.
            has_gap = not rows and len({one.row for one in own}) < sum(not TOTAL.search(one.name) for one in table.rows)
            yield own, bool(columns) and not has_gap

    def _widened(self, labels: Sequence[str], named: set[str]) -> set[str]:
        """With the periods of a range, or the only group of as many like labels as the claim counts."""
        periods = {label: period.start for label in labels if (period := period_of(label))}
        if len(named) == 2 and named <= periods.keys() and _RANGE.search(f"{self.clause} {self.reading.asked}"):
            first, last = sorted(periods[label] for label in named)
            return {label for label, start in periods.items() if first <= start <= last}
        if not named and (count := _HOW_MANY.search(self.clause)):
            words = {term for label in labels for term in terms_of(label)}
            groups = {frozenset(label for label in labels if word in terms_of(label)) for word in words}
            groups = {group for group in groups if len(group) == NUMBER_WORDS[(count[1] or "two").lower()]}
            return set(groups.pop()) if len(groups) == 1 else named
        return named


def figures_of_list(item: Figure, reading: Reading) -> list[Figure]:
    """The first amount of each item of the list that the figure stands in."""
    items = next((own for own in reading.case.source.lists if item.quote in own), ())
    firsts = (
        next((one for one in figures_in(quote.reading, quote) if one.dimension == item.dimension), None)
        for quote in items
    )
    found = list(filter(None, firsts))
    return found if len(found) == len(items) else []


def _are_in_line(first: Figure, second: Figure) -> bool:
    if not (first.row and second.row):
        return not (first.row or second.row)
    return first.row.table is second.row.table and (first.row is second.row or first.column == second.column)


_DATED = re.compile(
    r"(?i:\b(?:q[1-4]|h[12]|\w+[ -](?:quarter|half))\b(?:[ -](?:of )?(?:FY ?)?\d{4})?)|\bFY ?\d+"
    r"|\b(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*(?: \d{4})?|\b\d{4}\b"
)


def _dated_phrases(text: str) -> list[str]:
    return _DATED.findall(text)
