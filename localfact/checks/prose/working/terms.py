"""Which words of a claim point to which label or value of a source."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from localfact.text.dates import MONTHS
from localfact.text.quantities import ORDINAL_WORDS, Quantity
from localfact.text.values import find_values
from localfact.text.words import content_words
from localfact.types import Span

Terms = frozenset[str]

_SPELT_PART = re.compile(r"(?i)\b(first|second|third|fourth|[1-4](?:st|nd|rd|th))[ -](?:(q)uarter|(h)alf)\b")
_PART = re.compile(
    r"(?i)\b(?:(?P<early>(?:19|20)\d\d)[ -])?(?P<part>q[1-4]|h[12])\b"
    r"(?:[ -](?:of )?(?:FY ?)?(?P<year>(?:19|20)\d\d)\b)?"
)
_FISCAL = re.compile(r"\bFY ?(?:20)?(\d\d)\b")
_YEAR = re.compile(r"(?<![\d.,])(?:1[89]|20)\d\d(?![\d,]|\.\d)")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_LETTER = re.compile(r"(?<=\w )[A-HJ-Z]\b(?!['’])|^[A-Z]$")
_SIZE_OF_GROUP = re.compile(r"\(?\b[nN] ?= ?[\d,]+\)?")
_ASIDE = re.compile(r"\([^()]*\)")
_SAME = {
    "daili": "day",
    "annual": "year",
    "yearli": "year",
    "birth": "born",
    "bear": "born",
    "death": "die",
    "children": "child",
    "max": "maximum",
    "min": "minimum",
}
_RANGE = re.compile(
    r"(?i)(?P<low>\d[\d,.]*)\D{0,2} ?(?:(?:to|-|–|and) ?\D?(?P<high>\d[\d,.]*)|\+"
    r"|(?:\w+ )?(?:or|and) (?:more|over|above|older|up))"
    r"|(?:(?P<under>under|below|less than|fewer than|<)|up to|≤) ?\D?(?P<top>\d[\d,.]*)"
    r"|(?:(?P<over>over|above|more than|>)|at least|≥) ?\D?(?P<bottom>\d[\d,.]*)"
)
# Between two values, the strongest of these parts their words.
_STRONG = re.compile(r";|, and\b|\b(?:while|whereas|but|then|(?:before|after)(?= \w+ing\b))\b")
_JOINTS = [
    _STRONG,
    *map(re.compile, [r"\b(?:compared|versus|vs|against|than)\b", r"\band\b", r"\bfrom\b|,\s|[()]", r"\bto\b"]),
]


class Period(NamedTuple):
    year: int
    part: int = 0
    parts: int = 1  # in a year

    @property
    def start(self) -> float:
        return self.year + self.part / self.parts


def plain_periods(text: str) -> str:
    """ "Second quarter" as "Q2", and "FY24" as 2024."""
    text = _FISCAL.sub(r"20\1", text)
    return _SPELT_PART.sub(
        lambda one: f"{one[2] or one[3]}{ORDINAL_WORDS.get(one[1].lower(), one[1][0])}".upper(), text
    )


@lru_cache(maxsize=50_000)
def terms_of(text: str, *, is_label: bool = False) -> Terms:
    """Stems and whole numbers. A quarter stays with its year, so that Q2 2025 is not Q3 2025 and Q2 2024."""
    text, terms = plain_periods(_SIZE_OF_GROUP.sub("", text)), set[str]()
    for one in _PART.finditer(text):
        part, year = one["part"].lower(), one["year"] or one["early"]
        terms |= {f"{part} {year}"} if year else {part, f"{part} of any year"}
        terms |= ({part, year} if is_label else {f"{part} of any year"}) if year else set()
    text = _PART.sub(" ", text)
    terms |= {number.replace(",", "") for number in _NUMBER.findall(text)} | set(_LETTER.findall(text))
    return frozenset(terms | {_SAME.get(stem, stem) for stem in content_words(_NUMBER.sub(" ", text))})


# Said of most figures, so they point to none.
VAGUE = terms_of("cost pay price get receive come make take spend amount number figure much said total")


def share_named(label: str, words: Terms) -> float:
    """Of the label, less what it has in brackets."""
    own = terms_of(_ASIDE.sub("", label), is_label=True) or terms_of(label, is_label=True)
    return 1.0 if any(" " in term for term in own & words) else len(own & words) / max(len(own), 1)


def pointed(labels: Sequence[str], words: Terms) -> list[int]:
    """The labels that the words tell from the others: none is named less fully than another."""
    own = [terms_of(label, is_label=True) for label in labels]
    if len(own) < 2:
        return [number for number, terms in enumerate(own) if terms & words]
    hits = [terms & words for terms in own]
    shared, distinct = frozenset.intersection(*hits), set(hits)
    full = {hit for label, hit in zip(labels, hits, strict=True) if hit and share_named(label, words) == 1}
    beaten = {hit for hit in distinct if any(hit < other for other in distinct)}
    covered = frozenset().union(*full)
    return [
        number
        for number, (label, hit) in enumerate(zip(labels, hits, strict=True))
        if hit and hit not in beaten
        if share_named(label, words) == 1 or not hit <= covered | shared
    ]


def band_holding(label: str, header: str, text: str) -> Iterator[Quantity]:
    """The text's values that lie in a band such as "2 to 5", and count what its label or header names."""
    band = _RANGE.search(label)
    if not band or _YEAR.search(label):
        return
    low, high = (float((one or end).replace(",", "").rstrip(".")) for one, end in _ends(band))
    counted = terms_of(f"{_NUMBER.sub('', label)} {header}") | set(re.findall("[$€£%]", label + header))
    for value in find_values(text):
        beside = text[value.span.start : value.span.end + 12].split()[:2]
        if isinstance(value, Quantity) and counted & (terms_of(" ".join(beside)) | set(value.span.of(text))):
            is_edge = (band["under"] and value.value == high) or (band["over"] and value.value == low)
            if low <= value.value <= high and not is_edge and not value.hedge:
                yield value


def _ends(band: re.Match[str]) -> list[tuple[str | None, str]]:
    ends = [(band["low"] or band["bottom"], "-inf"), (band["high"] or band["top"], "inf")]
    return [(one, end) if not one or one.rstrip(".").count(".") < 2 else (None, "nan") for one, end in ends]


@lru_cache(maxsize=10_000)
def period_of(label: str) -> Period | None:
    label = plain_periods(label)
    years = set(_YEAR.findall(label))
    year = int(min(years)) if len(years) == 1 else 0
    if part := _PART.search(label):
        return Period(year, int(part["part"][1]) - 1, 4 if part["part"][0] in "qQ" else 2)
    months = [number for name, number in MONTHS.items() if re.search(rf"\b{name[:3].title()}(?:{name[3:]})?\b", label)]
    if numbered := re.search(r"\b\d{4}-(0[1-9]|1[0-2])\b", label):
        months = [int(numbered[1])]
    return Period(year, months[0] - 1, 12) if months else Period(year) if year else None


def clause_of(span: Span, text: str) -> Span:
    joints = [Span(*joint.span()) for joint in _STRONG.finditer(text)]
    start = max((joint.end for joint in joints if joint.end <= span.start), default=0)
    return Span(start, min((joint.start for joint in joints if joint.start >= span.end), default=len(text)))


def phrases(values: Sequence[Span], text: str) -> list[Span]:
    """For each value, the stretch of the text that speaks of it."""
    starts, ends = [0], []
    for left, right in pairwise(values):
        found = next(filter(None, (list(joint.finditer(text, left.end, right.start)) for joint in _JOINTS)), None)
        ends.append(found[-1].start() if found else right.start)
        starts.append(found[-1].end() if found else left.end)
    return list(map(Span, starts, [*ends, len(text)])) if values else []
