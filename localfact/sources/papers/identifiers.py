"""DOIs and arXiv ids, wherever they are written."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple
from urllib.parse import unquote

from localfact.types import Span

_ARCHIVES = (
    "acc-phys|adap-org|alg-geom|ao-sci|astro-ph|atom-ph|bayes-an|chao-dyn|chem-ph|cmp-lg|comp-gas|cond-mat|cs|dg-ga|"
    "funct-an|gr-qc|hep-ex|hep-lat|hep-ph|hep-th|math-ph|math|mtrl-th|nlin|nucl-ex|nucl-th|patt-sol|physics|plasm-ph|"
    "q-alg|q-bio|quant-ph|solv-int|supr-con"
)
_OLD_ID = rf"(?:{_ARCHIVES})(?:\.[a-z-]{{2,10}})?/\d{{7}}"
_WRAP = r"(?:[ \t]{0,8}\r?\n[ \t>]{0,16})"
_NEW_ID = r"\d{4}\.[\dx]{4,6}"  # models write XXXXX where they have no number
_WRAPPED_ID = rf"\d{{4}}\.{_WRAP}?[\dx]{{4,6}}|" + _OLD_ID.replace("/", f"/{_WRAP}?").replace("p-", f"p-{_WRAP}?")
_HTTP = rf"(?:https?:{_WRAP}?//{_WRAP}?)?"
_DOI_LEAD = rf"{_HTTP}(?:(?:dx|www)\.{_WRAP}?)?doi\.{_WRAP}?org{_WRAP}?/{_WRAP}?|\bdoi\s?[:：]?(?:{_WRAP}|\s)?"
_DOI_CHARACTERS = r"(?:[!#-;=?-\\^_a-z~]|<[\w.:-]+>|[‐‑–](?=\w|\r?\n))++"
_IDENTIFIER = re.compile(
    rf"(?:(?:{_DOI_LEAD})?10\.48550/{_WRAP}?arxiv\.{_WRAP}?"
    rf"|{_HTTP}(?:\w{{1,9}}\.)?arxiv\.{_WRAP}?org/{_WRAP}?(?:abs|pdf|html)/{_WRAP}?"
    rf"|arxiv(?: preprint| e-prints?| id| identifier| paper)?[:：.,]?(?:{_WRAP}|\s{{0,2}})|\babs/|\b(?={_OLD_ID}))"
    rf"(?P<arxiv>{_WRAPPED_ID})(?!\d)(?:v\d+)?(?:\.pdf)?"
    # After "doi:", even a malformed one is meant as a DOI.
    rf"|(?P<lead>{_DOI_LEAD})?(?<![\d.])(?P<doi>10\.(?(lead){_WRAP}?[\dx.]{{1,12}}|\d{{4,9}}){_WRAP}?"
    rf"(?:/|%2f)(?(lead)(?: (?=\S{{0,40}}\d))?)(?:{_DOI_CHARACTERS}|(?(lead)|(?={_WRAP}))))",
    re.IGNORECASE,
)
_DIGITS_OF_ONE = re.compile(r"10\.|\d{4}[.\d]")  # far quicker to look for
_NEXT_LINE = re.compile(rf"{_WRAP}(?P<piece>{_DOI_CHARACTERS})(?P<last>(?=[ \t\r]*(?:\n|\Z)))?", re.IGNORECASE)
# What begins a line without going on with a DOI: another identifier, a label, a list's number or a name.
_FRESH_START = re.compile(r"10\.\d{4,9}/|(?i:www\.|[a-z]+:)|[-*#(\[]*(?:\d{1,3}[.)])?\**$|[A-Z][a-z]+,")
_DIVISION = re.compile(r"10\.\d+/(?:\d{1,2}(?:\.\d{1,3})?(?![\w.(/-]*\w)|[\d.]+\s?[=≈])")
_HYPHENS = str.maketrans("‐‑–", "---", "\\")
_MOST_WRAPS = 3
_ARXIV_FIELD = re.compile(rf"\s*(?:arxiv:)?({_NEW_ID}|{_OLD_ID})(?:v\d+)?\s*", re.IGNORECASE)
_PAGE_SUFFIX = re.compile(r"(?:/(?:full|abstract|pdf|epdf|meta)|\.pdf|[?&]\w+=.*|#[a-z].*)$", re.IGNORECASE)


class Identifier(NamedTuple):
    kind: Literal["doi", "arxiv"]
    value: str  # in lower case, with no version
    span: Span


def find_identifiers(text: str) -> Iterator[Identifier]:
    """arXiv's own DOIs count as arXiv ids."""
    for match in _IDENTIFIER.finditer(text) if _DIGITS_OF_ONE.search(text) else ():
        if match["arxiv"]:
            yield Identifier("arxiv", _without_subject(_unwrapped(match["arxiv"])), Span(*match.span()))
            continue
        start = match.start("doi")
        written = _without_sentence_punctuation(text[start : _end_of_doi(text, match.end())])
        value = _PAGE_SUFFIX.sub("", unquote(_unwrapped(written)).translate(_HYPHENS)).lower()
        if match["lead"] or (value.partition("/")[2] and not _DIVISION.match(text, start)):
            yield Identifier("doi", value, Span(match.start(), start + len(written)))


def _unwrapped(written: str) -> str:
    return re.sub(rf"{_WRAP}|\s", "", written)


def _end_of_doi(text: str, end: int) -> int:
    """Typesetters break a DOI anywhere, so the next line may hold the rest of it."""
    for _ in range(_MOST_WRAPS):
        following = _NEXT_LINE.match(text, end)
        if following is None or text[end - 1] in ",;":
            break
        piece, is_last = following["piece"], following["last"] is not None
        is_open = text[end - 1] in "/-‐‑–_(:"
        if is_last and re.fullmatch(r"\d{1,3}\.", piece):  # too short for an item of a list
            return following.end()
        is_year = re.fullmatch(r"\(?(?:19|20)\d\d\)?[.,;]?", piece)
        is_word = not re.search(r"\d|[a-z][./_][a-z]", piece) and not (
            is_last and piece.islower() and not text[end - 1].isalnum()
        )
        if is_word or (not is_open and (is_year or not (is_last or re.search("[.,]", piece)))):
            break
        if _FRESH_START.match(piece) and not (is_open and piece.rstrip(".").isdigit()):
            break
        end = following.end()
    return end


def without_identifiers(text: str) -> str:
    ends = [0, *(end for one in find_identifiers(text) for end in one.span), len(text)]
    return "".join(text[start:end] for start, end in zip(ends[::2], ends[1::2], strict=True))


def identifiers_in(*texts: str | None) -> tuple[tuple[str, ...], str | None]:
    """The DOIs, and the first arXiv id."""
    found = list(find_identifiers(" | ".join(filter(None, texts))))
    dois = tuple(dict.fromkeys(one.value for one in found if one.kind == "doi"))
    return dois, next((one.value for one in found if one.kind == "arxiv"), None)


def arxiv_id(text: str) -> str | None:
    """The id in a field that holds nothing else."""
    match = _ARXIV_FIELD.fullmatch(text)
    return _without_subject(match[1]) if match else None


def _without_subject(identifier: str) -> str:
    """math.GT/0309136 is math/0309136."""
    return re.sub(r"\.[a-z-]+/", "/", identifier.lower()) if "/" in identifier else identifier.lower()


def arxiv_month(identifier: str) -> tuple[int, int]:
    """The year and the month that an id begins with."""
    digits = identifier.rpartition("/")[2]
    year = int(digits[:2])
    return year + (1900 if year > 90 and "/" in identifier else 2000), int(digits[2:4])


def _without_sentence_punctuation(doi: str) -> str:
    while doi[-1] in ".,;:!?'*_([" or (doi[-1] == ")" and doi.count(")") > doi.count("(")):
        doi = doi[:-1]
    return doi
