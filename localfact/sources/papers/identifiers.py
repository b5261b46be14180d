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
_NEW_ID = r"\d{4}\.[\dx]{4,6}"  # models write XXXXX where they have no number
_DOI_LEAD = r"(?:(?:https?://)?(?:dx\.|www\.)?doi\.org/|\bdoi\s?[:：]?\s?)?"
_IDENTIFIER = re.compile(
    rf"(?:{_DOI_LEAD}10\.48550/arxiv\.|(?:https?://)?(?:\w{{1,9}}\.)?arxiv\.org/(?:abs|pdf|html)/"
    rf"|arxiv(?: preprint| e-prints?| id| identifier| paper)?[:：.,]?\s{{0,2}}|\babs/|\b(?={_OLD_ID}))"
    rf"(?P<arxiv>{_NEW_ID}|{_OLD_ID})(?!\d)(?:v\d+)?(?:\.pdf)?"
    rf"|{_DOI_LEAD}(?<![\d.])(?P<doi>10\.\d{{4,9}}(?:/|%2f)(?:[!#-;=?-\\^_a-z~]|<[\w.:-]+>)+)",
    re.IGNORECASE,
)
_ARXIV_FIELD = re.compile(rf"\s*(?:arxiv:)?({_NEW_ID}|{_OLD_ID})(?:v\d+)?\s*", re.IGNORECASE)
_PAGE_SUFFIX = re.compile(r"(?:/(?:full|abstract|pdf|epdf|meta)|\.pdf|[?&]\w+=.*|#[a-z].*)$", re.IGNORECASE)


class Identifier(NamedTuple):
    kind: Literal["doi", "arxiv"]
    value: str  # in lower case, with no version
    span: Span


def find_identifiers(text: str) -> Iterator[Identifier]:
    """arXiv's own DOIs count as arXiv ids."""
    for match in _IDENTIFIER.finditer(text):
        if match["arxiv"]:
            yield Identifier("arxiv", _without_subject(match["arxiv"]), Span(*match.span()))
            continue
        written = _without_sentence_punctuation(match["doi"])
        value = _PAGE_SUFFIX.sub("", unquote(written).replace("\\", "")).lower()
        if value.partition("/")[2] and not re.fullmatch(r"10\.\d+/\d{1,2}(?:\.\d+)?", written):  # not a division
            yield Identifier("doi", value, Span(match.start(), match.start("doi") + len(written)))


def identifiers_in(*texts: str | None) -> tuple[tuple[str, ...], str | None]:
    """The DOIs, and the first arXiv id."""
    found = list(find_identifiers(" ".join(filter(None, texts))))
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
