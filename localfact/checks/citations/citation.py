"""A citation as the response gives it."""

from dataclasses import dataclass

from localfact.checks.citations.parts.numbering import Numbering
from localfact.types import Span


@dataclass(frozen=True)
class Citation:
    span: Span
    form: str  # bibtex, reference, prose, author_year, identifier or llm
    title: str | None = None
    authors: tuple[str, ...] = ()
    more_authors: bool = False  # "et al."
    year: int | None = None
    venue: str | None = None
    dois: tuple[str, ...] = ()
    arxiv: str | None = None
    numbering: Numbering = Numbering()  # noqa: RUF009
    other_fields: tuple[str, ...] = ()  # cited, but never compared, like the publisher
    far_fields: tuple[str, ...] = ()  # they stand so far from the title that they may be something else's
    written: str = ""  # as it stands in the response
    unread: bool = False  # it looks like a reference, but no more than its identifiers could be read
    label: str | None = None  # its number in a reference list, or its BibTeX key
    scholarly: bool = True  # False when it might as well name a novel or a song
    problem: str | None = None  # why it could not be read
    mended: str | None = None  # what was wrong with an entry that could be read all the same
    # Other ways to read it where punctuation is ambiguous, as with a full stop inside a title.
    alternatives: tuple["Citation", ...] = ()

    @property
    def identifiers(self) -> list[tuple[str, str]]:
        return [*(("doi", doi) for doi in self.dois), *([("arxiv", self.arxiv)] if self.arxiv else [])]

    @property
    def names_a_work(self) -> bool:
        return bool(self.title or self.identifiers)
