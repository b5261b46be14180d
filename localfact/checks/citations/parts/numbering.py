"""Volume, issue and pages: reading them in any style, and telling whether two mean the same."""

from collections.abc import Collection
from typing import NamedTuple

import regex

from localfact.text.months import MONTH

_LABELS = {
    "volume": r"(?i:vol(?:ume[n]?)?|bd|band|jg|jahrg(?:ang)?|tom[eo]?|том)|[TtvТт](?=\.)",
    "issue": r"(?i:n\.?[°º]|no|nos|nr|n[uú]m(?:ber|[eé]ro)?|iss(?:ue)?|heft|fasc|вып)|№|[nH](?=\.)",
    "pages": r"(?i:pp|pages?|seiten?|p[aá]g(?:ina)?s?|blz|str|стр|art(?:icle|ikel)?\.?(?:\s(?:no|nr|number|id))?)"
    r"|p|[PSsСс](?=\.(?!\s?\d{4}[;,.]\s?\d))",
}
_DASH = r"(?:\s?[-‐‑–—−]{1,3}\s?|\s(?:to|through|bis|à)\s)"
_NUMBER = r"\p{L}{0,2}\d+(?::\d+(?=[-–]+\d+:)|(?<=[-–]\d+):\d+)?\p{Ll}?"
_VALUE = rf"{_NUMBER}(?:(?:{_DASH}|/){_NUMBER}){{0,3}}"
_LABELLED = "|".join(
    rf"(?<![\p{{L}}\d])(?:{label})\.?[:*]{{0,3}}\s?(?P<{name}>{_VALUE})" for name, label in _LABELS.items()
)
_ANY_LABELLED = rf"(?<![\p{{L}}\d])(?:{'|'.join(_LABELS.values())})\.?[:*]{{0,3}}\s?{_VALUE}"
_YEAR = r"(?:1[6-9]|20)\d\d"
# Numbers that can only be a place in a journal: vol. 12, or 12(3), or 12, 45–67, or 651 (2007) 139.
NUMBERING = (
    rf"(?:{_ANY_LABELLED}|(?<![\d.,])[*_]?\d{{1,4}}[*_]?"
    rf"(?:\s?\(\d{{1,3}}(?:[-–/]\d{{1,3}})?\)(?:[,:]\s?(?!{_YEAR}\b(?![-–])){_VALUE})?"
    rf"|,\s(?:no|Nr)\.\s?\d+\s\({_YEAR}\)(?::\s?{_VALUE})?"
    rf"|\s\({_YEAR}\)\s(?!{_YEAR}){_VALUE}(?=[.,;)\]]|$)"
    rf"|(?:\s?\({_YEAR}\)[,:]?|,|\s?:)\s?(?:(?>{_NUMBER}{_DASH}{_NUMBER})(?!\s{MONTH})|\p{{L}}?\d{{5,}}|\d+(?=\s\({_YEAR}\)))))"
)

_DAYS = r"\d\d?(?:st|nd|rd|th)?(?:\s?[-–]+\s?\d\d?(?:st|nd|rd|th)?)?"
_OTHER_NUMBERS = regex.compile(
    rf"(?<![\d:–-]|\b(?:{'|'.join(_LABELS.values())})\.?\s){_DAYS}\.?\s{MONTH}"
    rf"|\b{MONTH}\s{_DAYS}(?![\d(:])|\([\d/]*(?:\p{{L}}+\.?\s)?{_YEAR}\)"
    r"|\b\d+(?:st|nd|rd|th|e|ème)\b|\b\d+\.?\s?(?:ed|Aufl|pages|pp?|[Ssс])\b(?!\.?\s?\p{L}?\d)|['’]\d\d\b"
    r"|\b(?:IS[BS]N|PM(?:C?ID|C)|Part|Pt|(?<=\d\W{1,2})Suppl|Chap(?:ter)?|Kap)\b[.:]?\s?\p{L}{0,3}\d[\dX-]*"
    r"|^\W*\(\d\)(?=\s\d)"  # a journal's series
    r"|\[[^\[\]]*\]|\bEpub\b.*|\b(?:Bibcode|S2CID|JSTOR|OSTI|MR|Zbl|hal)[\s:-]?\d\S*"
)
_BARE = rf"(?:(?<!\p{{L}})\p{{L}})?\d++(?::\d+(?=[-–]+\d+:))?(?:(?:{_DASH}|/){_NUMBER}){{0,3}}"
_TOKEN = regex.compile(rf"{_LABELLED}|(?P<bracket>\()?(?P<bare>{_BARE})")
_VOLUME_SLASH_ISSUE = regex.compile(r"^\W*(\d{1,3})/(\d\d?)\b")
_COUNTS_SOMETHING = regex.compile(r"%|\s\p{Ll}{3,}\b(?!\.?\s?\d)")
_DIGITS = regex.compile(r"\d{1,12}")
_ARTICLE_NUMBER = regex.compile(r"\p{L}?\d{5,}|e\d+")


class Numbering(NamedTuple):
    volume: str = ""
    issue: str = ""
    pages: str = ""  # or the article's number


def read_numbering(text: str, years: Collection[int | None]) -> Numbering:
    """From what follows a venue's name. `years` are those that may stand in it as the date."""
    found: dict[str, str] = {}
    bare: list[str] = []
    text = _OTHER_NUMBERS.sub(" ; ", text)
    text = _VOLUME_SLASH_ISSUE.sub(r" \1(\2)", text)
    for token in _TOKEN.finditer(text):
        value = token["bare"]
        if value is None:
            found.setdefault(str(token.lastgroup), token[str(token.lastgroup)])
        elif _COUNTS_SOMETHING.match(text, token.end()) or (
            value in map(str, years) and not regex.match(r"\(\d", text, pos=token.end())
        ):
            continue
        elif token["bracket"] and (bare or "volume" in found) and len(numbers_in(value)) < 3 and len(value) < 6:
            found.setdefault("issue", value)
        else:
            bare.append(value)
    if bare and "pages" not in found:
        ranges = [value for value in bare if len(numbers_in(value)) > 1]
        last = ranges[-1] if ranges else bare[min(2, len(bare) - 1)]
        is_mla = len(bare) == 2 and ".".join(bare) in text
        if ranges or (len(bare) > 1 and not is_mla) or "volume" in found or _ARTICLE_NUMBER.fullmatch(last):
            found["pages"], bare = last, bare[: len(bare) - 1 - bare[::-1].index(last)]
    found |= zip([name for name in ("volume", "issue") if name not in found], bare, strict=False)
    return Numbering(**found)


def numbers_in(text: str) -> list[int]:
    return [int(digits) for digits in _DIGITS.findall(text)]


def same_number(cited: str, held: str) -> bool:
    """Of a volume or an issue. A double issue, such as 3-4, is cited by either."""
    one, other = set(numbers_in(cited)), set(numbers_in(held))
    return one <= other or other <= one


def same_pages(cited: str, held: str) -> bool | None:
    """None when they may be two ways to point at one paper."""
    answers = [_same_range(one, other) for one in _ranges(cited) for other in _ranges(held)]
    return True if any(answers) else None if None in answers else False


def _ranges(pages: str) -> list[tuple[int, int | None]]:
    numbers = numbers_in(pages)
    if len(numbers) == 4 and numbers[0] == numbers[2]:  # 12:1-12:20 is article 12
        return [(numbers[0], None), (numbers[1], numbers[3])]
    if len(numbers) != 2 or regex.match(r"0\d{4}", pages):
        return [(first, None) for first in numbers[:1]]
    first, last = map(str, numbers)
    return [(numbers[0], int(first[: max(0, len(first) - len(last))] + last))]  # 2001-9 ends at 2009


def _same_range(cited: tuple[int, int | None], held: tuple[int, int | None]) -> bool | None:
    (first, last), (held_first, held_last) = cited, held
    if first == held_first and (last is None or held_last in (None, last)):
        return True
    if held_last is None:  # an article with a number has pages from 1
        return None if first == 1 and last else False
    is_part = held_first <= first <= (last or first) <= held_last + 1
    is_article_number = held_first == 1 and last is None
    return None if is_part or is_article_number else False
