"""CirrusSearch dumps: a line that gives the id, then the page.

A page has its wikitext, which keeps sections and tables, and its rendered text, which has neither but has every
template's value. So the wikitext is read, and its gaps are filled from the text.
"""

import re
from collections.abc import Iterator

from localfact.sources.base import Block, Document, Piece, Problems, Redirect
from localfact.sources.batches import Records
from localfact.sources.json_records import Record, has_keys, pieces, records
from localfact.sources.lines import GAP, iso_day, storable, tidy
from localfact.sources.streams import Stream
from localfact.sources.wiki.fields import is_article, objects, raw, string, strings
from localfact.sources.wikitext import read_wikitext
from localfact.sources.wikitext.wording import DISAMBIGUATION

_ACTION = re.compile(rb'\s*\{\s*"index"\s*:\s*\{[^{}]*"_(?:id|type)"')
_TEMPLATE = re.compile(r"\{\{\s*([^{}|]{1,60}?)\s*[|}]")
_HATNOTE = re.compile(r"(?:Main articles?:|See also:|Further information:|For other uses|This article )")
_LONGEST_ACTION = 1000
_MOST_ACTIONS = 1000  # with no page between them
_CONTEXT = 20  # characters on each side of a gap
_LEAST_CONTEXT = 12
_LONGEST_VALUE = 60
_MOST_FILLS = 200  # as each searches the whole page
_LEAST_SHARE = 0.4  # of the text that the wikitext must give; the rest may well be footnotes


def recognises(head: bytes) -> bool:
    return bool(_ACTION.match(head)) or any(
        has_keys(head, "namespace", "title", key) for key in ("opening_text", "source_text", "auxiliary_text")
    )


def read(stream: Stream, problems: Problems) -> Records:
    return Records(_parse, _with_actions(pieces(stream, problems)))


def _with_actions(values: Iterator[Piece]) -> Iterator[tuple[int, list[Piece]]]:
    """Keeps a page together with the line that gives its id."""
    group: list[Piece] = []
    for piece in values:
        group.append(piece)
        if len(group) > _MOST_ACTIONS or not _ACTION.match(piece[1][:_LONGEST_ACTION].encode(errors="replace")):
            yield len(piece[1]), group
            group = []
    if group:
        yield 0, group


def _parse(group: list[Piece], problems: Problems) -> Iterator[Document | Redirect]:
    action: Record = {}
    for place, record in (found for piece in group for found in records(piece, problems)):
        if isinstance(record.get("index"), dict) and "title" not in record:
            action = record["index"]
            continue
        if string(action, "_type") != "namespace" and is_article(string(record, "namespace")):
            if string(record, "title"):
                yield from _page(record, string(record, "page_id") or string(action, "_id"))
            else:
                problems.skip(None, f"{place}: the page has no title")
        action = {}


def _page(page: Record, id: str) -> Iterator[Document | Redirect]:
    title, site, version = string(page, "title"), string(page, "wiki") or "wiki", string(page, "version")
    language = string(page, "language").partition("-")[0] or None
    if string(page, "content_model") not in ("", "wikitext") or string(page, "page_type") == "redirect":
        return
    if blocks := _blocks(page, title, language):
        source = f"{site}:{id or title}" + (f"@{version}" if version else "")
        yield Document(title, source, blocks, iso_day(page.get("timestamp")), language, site)
        for redirect in objects(page.get("redirect")):
            if is_article(string(redirect, "namespace")) and (alias := string(redirect, "title")):
                yield Redirect(alias, title, site)


def _blocks(page: Record, title: str, language: str | None) -> list[Block]:
    wikitext, text = storable(raw(page, "source_text")), string(page, "text")
    blocks = read_wikitext(wikitext, title=title, language=language)
    if not blocks:
        names = [*_TEMPLATE.findall(wikitext), *(name.partition(":")[2] for name in strings(page.get("template")))]
        if any(DISAMBIGUATION.fullmatch(name.lower()) for name in names):
            return []
    boxes = [block for block in blocks if block.kind in ("infobox", "table")]
    running = [block for block in blocks if block.kind in ("prose", "list")]
    if running and sum(len(line) for block in running for line in block.lines) >= _LEAST_SHARE * len(text):
        _fill_gaps(running, text)
    else:
        opening = string(page, "opening_text")
        paragraphs = [opening, text.removeprefix(opening).strip()] if text.startswith(opening) or not text else [text]
        blocks = [Block("prose", None, list(filter(None, paragraphs))), *boxes]
    if not boxes:
        blocks.append(
            Block("table", None, [row for row in strings(page.get("auxiliary_text")) if not _HATNOTE.match(row)])
        )
    return [block for block in blocks if block.lines]


def _fill_gaps(blocks: list[Block], text: str) -> None:
    fills = 0
    for block in blocks:
        for place, line in enumerate(block.lines):
            if GAP in line and (fills := fills + line.count(GAP)) <= _MOST_FILLS:
                first, *others = line.split(GAP)
                for after in others:
                    first += _between(first[-_CONTEXT:], after[:_CONTEXT], text) + after
                block.lines[place] = tidy(first)


def _between(before: str, after: str, text: str) -> str:
    """What the text has between these words, if it has them in one place only."""
    if len(before + after) < _LEAST_CONTEXT or not before or not after:
        return GAP
    # A full stop that ends the gap must end a sentence, and not be the point in 1.5.
    ending = re.escape(after) + (r"(?!\w)" if len(after) < _CONTEXT else "")
    values = re.findall(rf"{re.escape(before)}(.{{1,{_LONGEST_VALUE}}}?){ending}", text)
    return values[0] if len(values) == 1 and values[0].strip() and "\\" not in values[0] else GAP
