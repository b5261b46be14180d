"""A table's rows, each cell with its header and its unit. Contexts and indexes give them as the same lines."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from localfact.text.units import CURRENCIES, UNITS
from localfact.types import Evidence

_SIGNS = {"dollars": "$", "euros": "€", "sterling": "£", "yen": "¥", "rupees": "₹", "roubles": "₽"}
_MONEY = {
    name.lower(): unit.dimension for name, unit in UNITS.items() if unit.dimension in CURRENCIES and unit.factor == 1
}
_SCALES = {"k": "thousand", "000": "thousand", "m": "million", "mm": "million", "mn": "million", "bn": "billion"}
_CURRENCY = "|".join(map(re.escape, sorted(_MONEY, key=len, reverse=True)))
_SCALE = r"thousand|million|billion|trillion|(?<![\d,.])000|bn|mn"
# No number may stand beside it: "$ million" is a unit, and "$5 million" is a value.
_MONEY_UNIT = re.compile(
    rf"""(?ix)(?<!\w)(?<!\d\ )(?<!illion\ )(?:in\ )?(?:
      (?P<currency>{_CURRENCY})(?:,?\ ?(?:in\ )?['’]?(?P<scale>{_SCALE}|mm?|k|b)s?)?
    | ['’]?(?P<first>{_SCALE})s?(?:\ (?:of\ )?(?:U\.?S\.?\ )?(?P<second>{_CURRENCY})|(?!\ of)))(?!\w|\ ?\d)"""
)
_LAST_WORDS = re.compile(r"\s*[(\[](?:in )?([^()\[\]]{1,24})[)\]]$|(?:,? in |, | |^)(%|[\w°µ/]+)$")
_PERCENT = ("%", "pct", "percent", "percentage")
_UNCLEAR = frozenset("in min m t h l g second day week month year hour pound foot yard c f k w".split())
_BARE = re.compile(r"(?P<sign>[-−–(+]?)(?P<currency>[$€£¥₹]?) ?(?P<digits>\d[\d,. ]*)\)?")
_NO_AMOUNT = re.compile(
    r"(?i)\b(?:employees|staff|headcount|ftes?|number|no|count|ratio|margin|rate|rank|id|dates?|founded|since|age"
    r"|customers|users|stores|branches|units|days|hours)\b(?! (?:costs?|expenses?|revenue|sales))|^year\b"
)
_AN_AMOUNT = re.compile(
    r"(?i)\b(?:fee|price|cost|charge|revenue|sale|turnover|income|profit|earning|loss|ebit\w*|capex|opex|expense|spend\w*"
    r"|salar(?:y|ie)|wage|pay|rent|tax|debt|asset|cash|dividend|premium|excess|limit|deposit|loan)(?:e?s)?\b"
)
_PER_SHARE = re.compile(r"(?i)\bper (?:\w+ )?share\b|\beps\b|\bprice\b")
_SAYS_NOTHING = re.compile(
    r"(?i)(?:fact|detail|value|item|field|attribute|property|key|aspect|metric|measure|information|info|answer"
    r"|description|claim|statement|topic|feature|point|parameter)s?|#|no\.?|"
)
_MOST_KEYS = 3


class Measure(NamedTuple):
    currency: str = ""
    scale: str = ""
    unit: str = ""


@dataclass(eq=False)
class Table:
    caption: str
    rows: list["Row"] = field(default_factory=list)
    keys: tuple[str, ...] = ()  # the headers of the columns that say which row it is
    is_whole: bool = True


@dataclass(frozen=True, eq=False)
class Row:
    table: Table = field(repr=False)
    cells: dict[str, str]  # by header
    evidence: Evidence
    group: str = ""  # the caption that its line carries, with any heading inside the table

    @property
    def name(self) -> str:
        return ", ".join(self.cells[key] for key in self.table.keys if key in self.cells)

    def reading(self, without: Iterable[str] = ()) -> str:
        left_out = set(without)
        cells = [labelled(header, text) for header, text in self.cells.items() if header not in left_out]
        is_field = len(self.cells) == 2 and all(map(says_nothing, self.cells))
        return f"{self.group}: " * bool(self.group) + (": " if is_field else "; ").join(cells)


def labelled(header: str, text: str) -> str:
    return text if says_nothing(header) else f"{header}: {text}"


def says_nothing(header: str) -> bool:
    return _SAYS_NOTHING.fullmatch(header.strip()) is not None


def read_rows(
    lines: Sequence[tuple[str, Evidence]], captions: Sequence[str] = (), *, is_whole: bool = True
) -> list[Row]:
    """One for each line of `sources.tables.row_lines`. The nearest of the `captions` comes first."""
    groups = Counter(line.partition(" – ")[0] for line, _ in lines)
    tables: list[Table] = []
    headers: set[str] = set()
    for line, evidence in lines:
        group, dash, rest = line.partition(" – ")
        if not dash or "; " in group or (groups[group] < min(2, len(lines)) and ": " in group):
            group, rest = "", line
        cells = dict(_cells(rest))
        # The next table of a section has other headers.
        if not tables or (len(cells) > 1 and headers and len(headers & cells.keys()) <= min(1, len(headers) - 1)):
            tables.append(Table(" ".join([group, *captions]).strip(), is_whole=is_whole))
            headers = set()
        headers |= cells.keys() if len(cells) > 1 else set()
        tables[-1].rows.append(Row(tables[-1], _with_units(cells, (group, *captions)), evidence, group))
    for table in tables:
        table.keys = _keys(table.rows)
    return [row for table in tables for row in table.rows]


def with_unit(text: str, header: str, row: str = "", captions: Sequence[str] = ()) -> str:
    """A bare number with the unit that its column, its row or the table gives it."""
    bare = _BARE.fullmatch(text)
    if not bare:
        return text
    (column, of_column), (name, of_row) = split_unit(header), split_unit(row)
    measures = sorted([of_column, of_row], key=lambda one: one.unit != "%")
    if not (_NO_AMOUNT.search(column) or _NO_AMOUNT.search(name)):
        shared = next(filter(any, map(_measure_in, captions)), Measure())
        measures.append(shared._replace(scale="") if _PER_SHARE.search(f"{column} {name}") else shared)
    own = next(filter(any, measures), None)
    if own is None or (own.unit and bare["currency"]):
        return text
    currency = bare["currency"] or own.currency or ("" if own.unit else measures[-1].currency)
    is_negative = bare["sign"] in ("-", "−", "–") or (bare["sign"] == "(" and not own.unit)
    amount = " ".join(filter(None, [bare["digits"].strip(), own.scale]))
    if re.fullmatch(r"[1-9]\d{0,2}(?:,\d{3})* thousand", amount):
        amount = amount.replace(" thousand", ",000")
    amount = (
        f"{_SIGNS.get(currency, currency)}{amount}"
        if len(currency) < 2 or currency in _SIGNS
        else f"{amount} {currency}"
    )
    return "-" * is_negative + amount + (own.unit if own.unit in ("", "%") else f" {own.unit}")


@lru_cache(maxsize=10_000)
def split_unit(label: str) -> tuple[str, Measure]:
    """ "Revenue (€ million)" as "Revenue", and its unit."""
    if money := _MONEY_UNIT.search(label):
        rest = re.sub(r"\s*[(\[][ ,]*[)\]]", "", label[: money.start()] + label[money.end() :])
        rest = re.sub(r"(?<=[(\[])[ ,]+", "", rest)
        scale = (money["scale"] or money["first"] or "").lower()
        currency = _MONEY.get((money["currency"] or money["second"] or "").lower(), "")
        return " ".join(rest.split()).strip(" ,"), Measure(currency, (_SCALES | {"b": "billion"}).get(scale, scale))
    if last := _LAST_WORDS.search(label):
        unit = "%" if (last[1] or last[2]).lower() in _PERCENT else last[1] or last[2]
        is_clear = last[1] or (unit.lower() not in _UNCLEAR and not label[: last.start()][-1:].isdigit())
        if is_clear and all(part in UNITS or part == "points" for part in re.split("/| per ", unit)):
            is_label = last[2] and len(unit) > 3  # "Vacation days" needs its last word
            return label if is_label or not last.start() else label[: last.start()], Measure(unit=unit)
    return label, Measure(unit="%") if "%" in re.sub(r"\d ?%", "", label) else Measure()


def _measure_in(caption: str) -> Measure:
    """It must be given as a unit: "(€)", "in euros" or "$ million", but not "Dollar stores"."""
    caption = caption.rstrip(":. ")
    measure, money = split_unit(caption)[1], _MONEY_UNIT.search(caption)
    if money:
        is_apart = money.end() == len(caption) or caption[money.end()] in ")],"
        return measure if is_apart or measure.scale or money[0].lower().startswith("in ") else Measure()
    return measure if re.search(r"[)\]%]$|\bin \S+$", caption) else Measure()


def _cells(line: str) -> Iterator[tuple[str, str]]:
    parts: list[list[str]] = []
    for part in line.split("; "):
        header, colon, text = part.partition(": ")
        header = header.replace("_", " ")
        if colon or not parts:
            parts.append([header, text] if colon else ["", part])
        else:
            parts[-1][1] += f"; {part}"
    seen: Counter[str] = Counter()
    for header, text in parts:
        yield header + " " * seen[header], text  # a header may stand twice
        seen[header] += 1


def _with_units(cells: dict[str, str], captions: Sequence[str]) -> dict[str, str]:
    (corner, name), *others = cells.items()
    is_label = others and not _BARE.fullmatch(name)
    # Where some columns are plainly money, the table's currency is theirs alone.
    money = {header for header, _ in others if _AN_AMOUNT.search(header)} or cells.keys()
    valued = {header: with_unit(text, header, name, (corner, *captions) * (header in money)) for header, text in others}
    is_moved = any(valued[header] != text for header, text in others)
    first = split_unit(name)[0] if is_label and is_moved else with_unit(name, corner)
    read = {split_unit(corner)[0] if is_label and is_moved and not name[:1].isdigit() else corner: first or name}
    for header, text in others:
        short = split_unit(header)[0] if valued[header] != text else header
        read[header if short in read or not short else short] = valued[header]
    return read


def _keys(rows: Sequence[Row]) -> tuple[str, ...]:
    """The first columns, as many as tell the rows apart; after a running number, also the name."""
    headers = list(max(rows, key=lambda row: len(row.cells)).cells)
    columns = {header: [row.cells.get(header, "") for row in rows] for header in headers}
    firsts = [
        float(re.sub(r"[^\d.]", "", one)) for one in columns[headers[0]] if re.fullmatch(r"\d[\d,]*(?:\.\d+)?", one)
    ]
    names = [
        header for header, own in columns.items() if len(set(own)) == len(own) and not any(map(_BARE.fullmatch, own))
    ]
    if names and len(firsts) == len(rows) and firsts not in (sorted(firsts), sorted(firsts, reverse=True)):
        return (names[0],)  # numbers in no order are amounts, and name nothing
    is_numbered = len(headers) > 2 and re.fullmatch(r"(?i)#|no\.?|rank|(?:\w+ )?id", headers[0])
    named = 2 if is_numbered and not any(_BARE.fullmatch(row.cells.get(headers[1], "")) for row in rows) else 1
    for count in range(named, min(_MOST_KEYS, len(headers) - 1) + 1):
        if len({(row.group, *map(row.cells.get, headers[:count])) for row in rows}) == len(rows):
            return tuple(headers[:count])
    return tuple(headers[:named])
