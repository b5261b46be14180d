"""For each way that a number can be worked out, the calculations that the claim's words allow."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import date
from fractions import Fraction

from localfact.checks.prose.working import cues
from localfact.checks.prose.working.figures import TOTAL, Figure, cells_of, name_of
from localfact.checks.prose.working.formulas import Calculation, Formula, added, number, terms
from localfact.checks.prose.working.operands import Pointer
from localfact.checks.prose.working.terms import terms_of
from localfact.text.dates import Date
from localfact.text.quantities import CLOCK, COUNT, ORDINAL, Quantity
from localfact.text.rates import rate_after
from localfact.text.units import UNITS, Unit
from localfact.text.values import find_values

Calculations = Iterator[Calculation]

_SHARES = ("percent", "percentage points")
_COMES_TO = re.compile(r"(?i)(?:\b(?:(?:comes?|came|amounts?|adds? up) to|total(?:s|ling)?(?: of| is)?|equals)|=) \Z")
_FACTORS = ("count", "duration", "percent")
_EVERY_PERIOD = re.compile(r"(?i)\b(?:each|every|per) (?:(full|complete|completed|whole) )?\Z")
_PERIODS = {
    "hourly": "hour",
    "daily": "day",
    "weekly": "week",
    "monthly": "month",
    "annual": "year",
    "yearly": "year",
    "annually": "year",
}
_PERIOD = re.compile(
    rf"(?i)\b(?:({'|'.join(_PERIODS)})|(?:per|a|each|every|one|full|whole|first) (hour|day|week|month|year))\b"
)
_ADDED = re.compile(
    rf"(?i)\b(?:{cues.MOVED}|increase\w*|ris(?:e|es|ing)|rais\w+|plus|including|with|surcharge|tax|vat)\b"
)
_TAKEN_OFF = re.compile(r"(?i)\b(?:discount\w*|off|reduc\w+|less|cut|rebate)\b")


def is_amount(figure: Figure) -> bool:
    """A bound such as "up to 5" is nothing to calculate with."""
    value = figure.value
    return (
        isinstance(value, Quantity)
        and value.unit not in (CLOCK, ORDINAL)
        and (bool(figure.row) or value.hedge in (None, "about"))
    )


def _like(pointer: Pointer, claimed: Quantity) -> Callable[[Figure], bool]:
    """A table's bare number may be of any unit that the table lacks, and a claim may name a unit in its own words."""
    dimension = claimed.unit.dimension
    in_tables = {dimension, "duration", "working days"} if dimension == "count" else {dimension}
    in_tables |= set() if any(one.dimension == dimension for one in pointer.reading.cells) else {"count"}
    return lambda one: is_amount(one) and (one.dimension in in_tables if one.row else one.dimension == dimension)


def _is_firm(pointer: Pointer, *figures: Figure) -> bool:
    if all(one in pointer.repeated for one in figures):
        return True
    if figures[0].row:
        return all(map(pointer.names, figures))
    is_one_sentence = len({one.quote for one in figures}) == 1
    return all(map(pointer.names, figures)) or (is_one_sentence and any(map(pointer.names, figures)))


def in_time(first: Figure, second: Figure) -> tuple[Figure, Figure] | None:
    one, other = first.period, second.period
    if one and other and one != other:
        return (first, second) if one.start < other.start else (second, first)
    if first.quote and first.quote is second.quote:
        before = [first.quote.reading[: figure.value.span.start].split()[-1:] for figure in (first, second)]
        return {("from", "to"): (first, second), ("to", "from"): (second, first)}.get((*before[0], *before[1]))  # type: ignore[arg-type]
    return None


def change(pointer: Pointer, claimed: Quantity) -> Calculations:
    is_relative, is_in_points = (claimed.unit.dimension == one for one in _SHARES)
    is_in_points = is_in_points or bool(re.match(r" (?:points?|pp)\b", pointer.reading.claim[claimed.span.end :]))
    is_like = _like(pointer, claimed)

    def fits(one: Figure) -> bool:
        return is_amount(one) if is_relative else is_like(one) or (is_in_points and one.dimension == "percent")

    is_over_time = re.search(rf"(?i)\b(?:{cues.MOVED}|{cues.MOVE})\b", pointer.clause)
    for first, second, fit in pointer.pairs(fits):
        timed = in_time(first, second)
        base, other = (
            timed or (second, first) if timed or not is_said_first(pointer, second, first) else (first, second)
        )
        large, small = sorted([first, second], key=lambda one: -one.size)
        more, less = terms([large, small], None if is_relative else claimed)
        if is_in_points:
            more, less = (
                number(one.amount.value / claimed.unit.factor)._replace(text=f"{one.amount.value:g}")
                for one in (large, small)
            )
        formula, divisor = more.by("-", less), more if base is large else less
        wording = _change_in_words(pointer, base, other, other is large, is_timed=bool(timed))
        found = Calculation(
            (base, other), formula, wording, fit + 0.6 * bool(timed and is_over_time), _is_firm(pointer, first, second)
        )
        if is_relative and divisor.value > 0:
            yield replace(found, formula=formula.by("/", divisor).scaled(100))
        if not is_relative or first.dimension == "percent":  # people say "up 2%" for two points
            yield found


def is_said_first(pointer: Pointer, one: Figure, other: Figure) -> bool:
    """In "A is 10% more than B", B is what is compared with."""
    _, than, after = pointer.clause.partition(" than ")
    words = terms_of(after)
    if than and len(one.near & words) != len(other.near & words):
        return len(one.near & words) < len(other.near & words)
    return bool((one.near - other.near) & terms_of(pointer.clause[: len(pointer.clause) // 2]))


def _change_in_words(pointer: Pointer, base: Figure, other: Figure, is_up: bool, *, is_timed: bool) -> str:
    said = re.findall(rf"(?i)\b(?:{cues.MOVED}|{cues.COMPARED})\b", pointer.clause)
    word = next((one if (one in cues.UPWARD) == is_up else cues.OPPOSITES[one] for one in map(str.lower, said)), "")
    gap = re.search(rf"(?i)\b(?:{cues.GAP})\b", pointer.clause)
    start, end = (
        f"{one.written} ({_place(one, two)})" if one.row else one.written for one, two in ((base, other), (other, base))
    )
    if gap and not word:
        return f"That is a {gap[0].lower()} of {{}}."
    if is_timed and not re.fullmatch(cues.COMPARED, word):
        verb = f"went {word}" if word in ("up", "down") else word or ("rose" if is_up else "fell")
        subject = "It" if not base.row else base.label if base.row is other.row else base.column
        return f"{subject} {verb} by {{}}, from {start} to {end}."
    word = word if re.fullmatch(cues.COMPARED, word) else "more" if is_up else "less"
    return f"{name_of(other) if other.row else end} is {{}} {word} than {name_of(base) if base.row else start}."


def _place(figure: Figure, other: Figure) -> str:
    return figure.column if figure.row is other.row else figure.label


def ratio(pointer: Pointer, _: Quantity) -> Calculations:
    for first, second, fit in pointer.pairs(is_amount):
        large, small = sorted([first, second], key=lambda one: -one.size)
        more, less = terms([large, small])
        if less.value > 0:
            wording = f"{name_of(large)} is {{}} times as much as {name_of(small)}."
            yield Calculation((large, small), more.by("/", less), wording, fit, _is_firm(pointer, first, second))


def total(pointer: Pointer, claimed: Quantity) -> Calculations:
    for figures, is_firm in pointer.series(_like(pointer, claimed)):
        wording = f"{_series_name(figures)} together is a total of {{}}."
        yield Calculation(tuple(figures), added(terms(figures, claimed)), wording, pointer.fit(*figures), is_firm)


def mean(pointer: Pointer, claimed: Quantity) -> Calculations:
    for one in total(pointer, claimed):
        wording = f"{_series_name(list(one.operands))} is on average {{}}."
        yield replace(one, formula=one.formula.by("/", number(len(one.operands))), wording=wording)


def _series_name(figures: list[Figure]) -> str:
    first = figures[0]
    if not first.row:
        return " and ".join(one.written for one in figures) if len(figures) < 5 else "All of them"
    rows, columns = (
        list(dict.fromkeys(labels)) for labels in zip(*((one.label, one.column) for one in figures), strict=True)
    )
    is_all = len({one.row for one in figures}) >= sum(not TOTAL.search(row.name) for row in first.row.table.rows)
    named = ", ".join(rows) if len(rows) < 6 else f"{rows[0]} to {rows[-1]}"
    return f"{' and '.join(columns)} for {f'all of them ({named})' if is_all and len(rows) > 1 else named}"


def share(pointer: Pointer, _: Quantity) -> Calculations:
    def is_part(one: Figure) -> bool:
        return is_amount(one) and one.dimension not in _SHARES and one.amount.value > 0

    for first, second, fit in pointer.pairs(is_part):
        whole, part = sorted([first, second], key=lambda one: -one.size)
        is_total = TOTAL.search(name_of(whole))
        is_named = [
            bool((one.near - other.near) & pointer.weights.keys()) for one, other in ((part, whole), (whole, part))
        ]
        is_pointed = is_named[0] or part in pointer.repeated
        if (
            not in_time(first, second)
            and (is_pointed or (part.quote and part.quote is whole.quote))
            and (not whole.row or is_total or is_named[1])
        ):
            upper, lower = terms([part, whole])
            wording = f"{name_of(part)}: that is {{}} of the {whole.written if not whole.row else name_of(whole)}."
            is_firm = (
                is_pointed
                and _is_firm(pointer, first, second)
                and bool(whole.row or _are_of_one_kind(part, whole))
                and bool(whole.row or whole.quote is part.quote or whole in pointer.repeated)
            )
            yield Calculation(
                (whole, part), upper.by("/", lower).scaled(100), wording, fit + 0.3 * bool(is_total), is_firm
            )
    for part in pointer.best(lambda one: is_part(one) and one.row and one.row.table.is_whole and pointer.names(one)):
        assert part.row
        column = [one for one in cells_of(part.row.table) if one.column == part.column]
        if len(column) > 1 and all(
            is_part(one) and one.dimension == part.dimension and not TOTAL.search(one.label) for one in column
        ):
            named = set(pointer.reading.rows(part.row.table, pointer.reading.tiers(pointer.span)))
            parts = [one for one in column if one.row in named]
            if part in parts and len(parts) < len(column):
                formula = added(terms(parts)).by("/", added(terms(column))).scaled(100)
                wording = f"{' and '.join(one.label for one in parts[:5])} makes up {{}} of the total {part.column}."
                yield Calculation(
                    (*parts, *(one for one in column if one not in parts)), formula, wording, pointer.fit(*parts) + 0.3
                )


def _are_of_one_kind(one: Figure, other: Figure) -> bool:
    """Five districts are no part of a million visitors."""
    things = {terms_of(words[-1]) for own in (one, other) if (words := _counted(own).split())[-1].endswith("s")}
    return one.dimension == other.dimension and (one.dimension != "count" or len(things - {frozenset()}) < 2)


def rest(pointer: Pointer, claimed: Quantity) -> Calculations:
    if claimed.unit.dimension != "percent":
        for one in change(pointer, claimed):
            yield replace(one, wording="That leaves the remaining {}.", is_firm=False)
    elif re.search(r"(?i)\b(?:not|remaining|other|rest)\b|n['’]t\b", pointer.clause):
        for part in pointer.best(lambda one: one.dimension == "percent" and 0 < one.amount.value < 100):
            formula = number(100).by("-", number(part.amount.value))
            yield Calculation((part,), formula, f"“{name_of(part)}”: the remaining {{}} did not.", pointer.fit(part))


def span(pointer: Pointer, claimed: Quantity, *, is_age: bool = False) -> Calculations:
    """The time between two dates, or two times of day."""
    unit = UNITS["year"] if claimed.unit == COUNT else claimed.unit
    if unit.dimension != "duration" or pointer.reading.claim.startswith(" ago", claimed.span.end):
        return
    if is_age:
        pointer = replace(pointer, implied=terms_of("born founded established" + " died" * ("lived" in pointer.clause)))
    is_short = unit.factor < UNITS["day"].factor

    def fits(one: Figure) -> bool:
        if isinstance(one.value, Date):
            return not is_short and (
                one.value.years[0] == one.value.years[1] if one.value.years else bool(one.value.day)
            )
        return is_short and one.value.unit == CLOCK

    asked = [one for one in pointer.given if fits(one) and one.written in pointer.reading.asked]
    supposed = [(one, other, pointer.fit(one) + 2) for one in pointer.best(fits) for other in asked]
    for first, second, fit in [*pointer.pairs(fits), *supposed]:
        first, second = sorted([first, second], key=lambda one: _moment(one.value))
        if (found := _between(first, second, unit)) and (not is_age or first.near & pointer.implied):
            formula, leeway = found
            is_whole = is_age and claimed.step >= 1
            formula = formula._replace(node=number(int(formula.value)).node) if is_whole else formula
            start, end = (one.label.strip(" ,.;") if one.quote else one.written for one in (first, second))
            wording = f"{end}, at the age of {{}}." if is_age else f"From {first.written} to {second.written} is {{}}."
            is_firm = is_age and pointer.names(first) and (pointer.names(second) or not second.quote) and bool(start)
            yield Calculation((first, second), formula, wording, fit, is_firm, leeway if is_age else min(leeway, 0))


def _moment(value: Quantity | Date) -> tuple[float, ...]:
    return (
        (value.value,) if isinstance(value, Quantity) else ((value.years or (0,))[0], value.month or 0, value.day or 0)
    )


def _between(first: Figure, second: Figure, unit: Unit) -> tuple[Formula, float] | None:
    """With the year that an age may be less by, if a birthday cannot be placed."""
    start, end, text = first.value, second.value, f"{second.written} − {first.written}"
    if isinstance(start, Quantity) or isinstance(end, Quantity):
        return number((_moment(end)[0] - _moment(start)[0]) * 60 / unit.factor, text), 0
    (year, month, day), (last_year, last_month, last_day) = (map(int, _moment(one)) for one in (start, end))
    if bool(year) != bool(last_year) or _moment(start) == _moment(end):
        return None
    if day and last_day and unit.factor <= UNITS["week"].factor:
        try:
            days = (date(last_year or 2001, last_month, last_day) - date(year or 2001, month, day)).days
        except ValueError:
            return None
        return number(days * UNITS["day"].factor / unit.factor, text), -(unit == UNITS["day"])  # both days may count
    if month and last_month:
        months = 12 * (last_year - year) + last_month - month + Fraction((last_day - day) * bool(day and last_day), 31)
        is_open = month == last_month and not (day and last_day)
        return (
            (number(months / round(unit.factor / UNITS["month"].factor), text), is_open)
            if unit.factor >= UNITS["month"].factor
            else None
        )
    years = last_year - year
    return (
        (number(years * UNITS["year"].factor / unit.factor, text), 1)
        if years and unit.factor >= UNITS["year"].factor
        else None
    )


def product(pointer: Pointer, claimed: Quantity) -> Calculations:
    """A rate times how long, a price times how many, or a percentage of an amount."""
    amounts = pointer.best(lambda one: is_amount(one) and one.dimension == claimed.unit.dimension)[:4]
    given = [one for one in (*pointer.given, *_periods_named(pointer)) if is_amount(one)]
    stated = pointer.best(lambda one: is_amount(one) and one.dimension in _FACTORS and one.amount.value != 1)[:6]
    # What the claim supposes comes before what the source happens to mention.
    for factors in (given, stated):
        found = [one for amount in amounts for factor in factors if (one := _product(pointer, claimed, amount, factor))]
        if found:
            yield from found
            return


def _product(pointer: Pointer, claimed: Quantity, amount: Figure, factor: Figure) -> Calculation | None:
    is_given = not (factor.quote or factor.row)
    is_apart = factor.row and amount.row and factor.row is not amount.row and factor.column != amount.column
    is_near = is_given or pointer.names(factor) or (factor.quote and factor.quote is amount.quote)
    if factor.written == amount.written or is_apart or not is_near:
        return None
    formula = _multiplied(pointer, amount, terms([amount], claimed)[0]._replace(text=amount.written), factor)
    if formula is None:
        return None
    fit = pointer.fit(amount) + 0.5 * (factor.value in pointer.others) if is_given else pointer.fit(amount, factor)
    is_repeated = amount in pointer.repeated and (factor.value in pointer.others or factor in pointer.repeated)
    is_firm = is_repeated and bool(_COMES_TO.search(pointer.reading.claim, 0, claimed.span.start))
    wording = f"{'With' if factor.dimension == 'percent' else 'For'} {_counted(factor)}, that comes to {{}}."
    return Calculation((factor, amount), _capped(formula, amount, claimed), wording, fit, is_firm)


def _counted(factor: Figure) -> str:
    if factor.row:
        return f"the {factor.column} of {factor.written}"
    counted = re.match(r"(?: [a-z]+)?? [a-z]+s\b| [a-z]+", factor.label.partition(factor.written)[2])
    return factor.written + (counted[0] if counted and factor.dimension == "count" else "")


def _periods_named(pointer: Pointer) -> Iterator[Figure]:
    """ "Annual" is one year of it."""
    for found in _PERIOD.finditer(pointer.clause):
        name = _PERIODS.get(found[0].lower()) or found[2].lower()
        yield Figure(Quantity(pointer.span, 1, UNITS[name]), f"a {name}", found[0])


def _multiplied(pointer: Pointer, amount: Figure, price: Formula, factor: Figure) -> Formula | None:
    text = amount.row.cells[amount.column] if amount.row else amount.quote.reading if amount.quote else ""
    label, times = (
        f"{amount.label} {amount.column} {text if amount.row else ''}",
        number(factor.amount.value, factor.written),
    )
    if factor.dimension == "percent":
        part, said = price.by("*", times).scaled(0.01), f"{pointer.clause} {factor.label}"
        is_part = re.search(
            rf"(?i)\b(?:by|of|extra|sav\w+|{cues.MOVE}|discount|fee|tax) (?:\w+ )?"
            rf"{re.escape(pointer.span.of(pointer.reading.claim))}",
            said,
        )
        sign = "-" if _TAKEN_OFF.search(said) else "+" if _ADDED.search(said) else ""
        return price.by(sign, part) if sign and not is_part else part
    units = list(rate_after(amount.value.span, text).units)
    units += [UNITS[_PERIODS.get(one[0].lower()) or one[2].lower()] for one in _PERIOD.finditer(label) if not units][:1]
    if factor.dimension == "count":
        counted = terms_of(_counted(factor)) & terms_of(label)
        is_priced = cues.PER_UNIT.search(label) or re.search(r"(?i)\b(?:price|costs?|fee)\b", label)
        return (
            times.by("*", price)
            if is_priced and (counted or factor.row is amount.row or not factor.quote or factor.quote is amount.quote)
            else None
        )
    for value in (
        one for one in pointer.reading.prose if one.quote is amount.quote and one.dimension == factor.dimension
    ):
        if every := _EVERY_PERIOD.search(text[: value.value.span.start]):
            length = number(value.amount.value * value.amount.unit.factor / factor.amount.unit.factor, value.written)
            return (
                times.by("//" if every[1] else "/", length).by("*", price)
                if length.value not in (0, times.value)
                else None
            )
    unit = next((one for one in units if one.dimension == factor.dimension), None)
    if unit is None:
        return None
    count = factor.amount.value * factor.amount.unit.factor / unit.factor
    count = round(count) if abs(count - round(count)) < 0.3 and count > 50 else count  # 52 weeks, 365 days
    return number(count).by("*", price) if count != 1 else None


def _capped(formula: Formula, amount: Figure, claimed: Quantity) -> Formula:
    """By an "up to" in the rate's sentence."""
    for value in find_values(amount.quote.reading if amount.quote else ""):
        if (
            isinstance(value, Quantity)
            and value.hedge == "at most"
            and value.unit == claimed.unit
            and value.value < formula.value
        ):
            return number(value.value, f"{formula.text}, capped,")
    return formula


def quotient(pointer: Pointer, claimed: Quantity) -> Calculations:
    per = re.match(r"(?: \w+)? (?:per|each|an?|for each) (\w+)", pointer.reading.claim[claimed.span.end :])
    counts = pointer.best(
        lambda one: is_amount(one) and one.dimension == "count" and one.amount.value > 1 and pointer.names(one)
    )
    for amount in pointer.best(_like(pointer, claimed))[:4] if per else ():
        for count in (one for one in counts[:6] if one is not amount and (not one.row or one.row is amount.row)):
            if per and terms_of(per[1]) & count.near:
                formula = terms([amount], claimed)[0].by("/", number(count.amount.value, count.written))
                yield Calculation(
                    (amount, count), formula, f"That is on average {{}} per {per[1]}.", pointer.fit(amount, count)
                )


BY_KIND: dict[cues.Kind, Callable[[Pointer, Quantity], Calculations]] = {
    "change": change,
    "ratio": ratio,
    "total": total,
    "mean": mean,
    "share": share,
    "rest": rest,
    "age": lambda pointer, claimed: span(pointer, claimed, is_age=True),
    "span": span,
    "product": product,
    "quotient": quotient,
}
