"""What a document, a redirect or a work becomes in an index. It is made in the workers, so that storing it is quick."""

import hashlib
from typing import NamedTuple

from pydantic_core import to_json

from localfact.index.catalogue import WorkRow, work_row
from localfact.index.manifest import Analysis
from localfact.index.passages import Passage, cut_into_passages, in_context
from localfact.index.terms import indexed_terms, name_key, title_keys
from localfact.sources.base import Block, Document, Kind, Redirect
from localfact.sources.batches import Item
from localfact.sources.lines import storable
from localfact.sources.papers import Work

_SAMPLED_CHARACTERS = 500
_LONGEST_WHOLE_ABSTRACT = 2000


class Page(NamedTuple):
    site: str | None
    title: str | None
    source: str
    date: str | None
    key: str | None
    short_key: str | None
    passages: list[tuple[str | None, Kind, str]]  # section, kind and text

    def terms(self, analysis: Analysis) -> list[str]:
        passages = (Passage(text, self.title, section, "", None, kind) for section, kind, text in self.passages)
        return [indexed_terms(in_context(passage), analysis) for passage in passages]


RedirectRow = tuple[str | None, str, str, str]  # site, title, target and the title's key


class Entry(NamedTuple):
    digest: bytes
    page: Page | None = None
    terms: list[str] | None = None  # of each passage, if the analysis was known by then
    sample: str = ""  # to tell the language by
    language: str | None = None  # as declared
    redirect: RedirectRow | None = None
    work: WorkRow | None = None


def prepare(analysis: Analysis | None, items: list[Item]) -> list[Entry]:
    return [_entry(item, analysis) for item in items]


def _entry(item: Item, analysis: Analysis | None) -> Entry:
    if isinstance(item, Redirect):
        row = (item.site, item.title, item.target, name_key(item.title))
        return Entry(hashlib.sha256(to_json(row)).digest(), redirect=row)
    if isinstance(item, Document):
        work, page, language = None, _page(item), item.language
        content, sample = to_json(tuple(page or ())), " ".join(item.blocks[0].lines[:5])
    else:
        work, page, language = work_row(item), _abstract_page(item), None
        content, sample = work.stored + work.abstract, item.abstract
    terms = page.terms(analysis) if page and analysis else None
    return Entry(hashlib.sha256(content).digest(), page, terms, sample[:_SAMPLED_CHARACTERS], language, None, work)


def _page(document: Document) -> Page | None:
    passages = [(passage.section, passage.kind, passage.text) for passage in cut_into_passages(document)]
    keys = title_keys(document.title)
    return Page(document.site, document.title, document.source, document.date, *keys, passages) if passages else None


def _abstract_page(work: Work) -> Page | None:
    if not work.abstract:
        return None
    title, source, abstract = storable(work.title), storable(work.source), storable(work.abstract)
    day = work.date if work.date and work.date.count("-") == 2 else None
    if len(abstract) > _LONGEST_WHOLE_ABSTRACT:
        return _page(Document(title, source, [Block("prose", None, [abstract])], day))
    return Page(None, title, source, day, *title_keys(title), [(None, "prose", abstract)])
