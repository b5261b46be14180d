"""One catalogue record, whatever dump it came from."""

import html
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import TypeVar

from localfact.sources.base import Problems

_Raw = TypeVar("_Raw")

_YEAR = re.compile(r"(?<!\d)(?:1[4-9]|2\d)\d\d(?!\d)")
_INLINE_TAG = re.compile(r"</?(?:\w+:)?(?:i|b|u|em|strong|italic|bold|su[bp]|scp?|tt|span)\b[^<>]*>|</?mml:[^<>]*>")
_BLOCK_TAG = re.compile(r"</?(?:\w+:[\w-]+|p|br|div|title|sec|inline-formula|tex-math)(?:\s[^<>]*)?/?>")
_RETRACTION_MARK = re.compile(r"^(?:\[retracted\]|retracted(?: article)?\s*:)\s*|\s*[(\[]retracted[)\]]$", re.I)


class Kind(StrEnum):
    PREPRINT = "preprint"
    JOURNAL = "journal"
    OTHER = "other"


@dataclass(frozen=True, slots=True)
class Work:
    source: str  # such as arxiv:0704.0001 or dblp:conf/er/Norrie08
    title: str
    authors: tuple[str, ...] = ()  # "Family, Given" where the dump tells them apart
    more_authors: bool = False  # the dump's list is cut short
    years: tuple[int, ...] = ()  # every year by which it may be cited, the main one first
    venues: tuple[str, ...] = ()  # names of the one venue; for a preprint, where it later appeared
    kind: Kind = Kind.OTHER
    dois: tuple[str, ...] = ()  # in lower case
    arxiv: str | None = None
    date: str | None = None  # ISO 8601, as exact as the dump has it
    abstract: str = ""
    retracted: bool = False  # or withdrawn
    # An arXiv record has these three inside its venue, which is free text.
    volume: str = ""
    issue: str = ""
    pages: str = ""  # a range, or an article number
    versions: int = 0  # how many a preprint has had, where the dump tells

    def __post_init__(self) -> None:
        if not self.title:
            raise ValueError("it has no title")


def convert(
    records: Iterable[tuple[str, _Raw]], to_work: Callable[[_Raw], Work | None], problems: Problems
) -> Iterator[Work]:
    """Records come with their place in the dump. `to_work` gives None for a sound one that is no publication."""
    for place, record in records:
        try:
            work = to_work(record)
        except ValueError as error:
            problems.skip(None, f"{place}: {error}")
        except (LookupError, TypeError, AttributeError):
            problems.skip(None, f"{place}: a field is missing or has the wrong type")
        else:
            if work is not None:
                yield work


def years_in(*values: object) -> tuple[int, ...]:
    """The first year in each value, without repeats."""
    return tuple(dict.fromkeys(int(year[0]) for value in values if (year := _YEAR.search(str(value)))))


def plain(markup: str | None) -> str:
    """HTML or JATS as one line of text."""
    text = markup or ""
    if "&" in text:
        text = html.unescape(html.unescape(text))
    if "<" in text:
        text = _BLOCK_TAG.sub(" ", _INLINE_TAG.sub("", text))
    return " ".join(text.split())


def split_retraction(title: str) -> tuple[str, bool]:
    """Publishers write RETRACTED into the title, but people cite it without."""
    bare = _RETRACTION_MARK.sub("", title)
    return bare, bare != title
