"""Kiwix ZIM archives, through libzim. That library is under the GPL, so it is an extra."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple
from urllib.parse import unquote

from localfact.sources.base import Document, Problems, Redirect, Unreadable
from localfact.sources.batches import Records
from localfact.sources.html import read_page
from localfact.sources.lines import iso_day, tidy
from localfact.sources.streams import Stream

_LANGUAGE = re.compile(r"[a-z]+_([a-z]{2})_")
# A redirect to a section is a small page that forwards the browser.
_FORWARD = re.compile(r"""http-equiv="refresh" content="0;\s*URL='?([^"#]+?)'?["#]""", re.I)
_LONGEST_FORWARD = 2000
_EDITED = re.compile(r'title="Last edited on (\d{4}-\d\d-\d\d)"')


class _Book(NamedTuple):
    name: str
    date: str | None
    language: str | None
    is_wiki: bool


class _Page(NamedTuple):
    book: _Book
    number: int
    title: str
    path: str
    html: bytes


def recognises(head: bytes) -> bool:
    return head.startswith(b"ZIM\x04")


def read(stream: Stream, problems: Problems) -> Records:
    return Records(_parse, _entries(stream, problems))


def _entries(stream: Stream, problems: Problems) -> Iterator[tuple[int, _Page | Redirect]]:
    try:
        from libzim.reader import Archive
    except ImportError:
        raise Unreadable("is a Kiwix ZIM archive", "install its reader with `pip install 'localfact[zim]'`") from None
    with stream.as_file() as path:
        try:
            archive = Archive(path.with_suffix(".zim") if path.suffix == ".zimaa" else path)
            book = _describe(archive, stream.stem)
        except RuntimeError:
            raise Unreadable("is a ZIM archive that is cut short or damaged", "download it again") from None
        for number in range(archive.entry_count):
            stream.share_read = number / archive.entry_count
            try:
                # The binding has no other way to list entries.
                if item := _entry(archive._get_entry_by_id(number), number, book):
                    yield len(item.html) if isinstance(item, _Page) else 0, item
            except (RuntimeError, IndexError, UnicodeDecodeError) as error:
                problems.skip(None, f"entry {number}: {error}")


def _describe(archive: Any, file: str) -> _Book:
    def about(key: str) -> str:
        return tidy(archive.get_metadata(key).decode(errors="replace")) if key in archive.metadata_keys else ""

    name = about("Name") or file
    language = _LANGUAGE.match(name)
    is_wiki = about("Scraper").startswith("mwoffliner") or "wiki" in name.lower()
    return _Book(name, iso_day(about("Date")), language[1] if language else None, is_wiki)


def _entry(entry: Any, number: int, book: _Book) -> _Page | Redirect | None:
    item, title = entry.get_item(), tidy(entry.title)
    if not item.mimetype.startswith("text/html"):
        return None
    if entry.is_redirect:
        return Redirect(title, tidy(item.title), book.name)
    return _Page(book, number, title, entry.path, bytes(item.content))


def _parse(entry: _Page | Redirect, problems: Problems) -> Iterator[Document | Redirect]:
    if isinstance(entry, Redirect):
        yield entry
        return
    try:
        if item := _item(entry):
            yield item
    except Unreadable as error:
        problems.skip(None, f"entry {entry.number}: {error}")


def _item(entry: _Page) -> Document | Redirect | None:
    book, title, html = entry.book, entry.title, entry.html.decode(errors="replace")
    if len(html) <= _LONGEST_FORWARD and (forward := _FORWARD.search(html)):
        return Redirect(title, tidy(unquote(forward[1]).lstrip("./").replace("_", " ")), book.name)
    name, edited = tidy(entry.path).removeprefix("A/"), _EDITED.search(html)
    if book.is_wiki and name == "index":  # a wall of links
        return None
    page = read_page(html, is_wiki=book.is_wiki)
    if not page.blocks:
        return None
    day = edited[1] if edited else book.date
    return Document(title or page.title, f"{book.name}:{name}", page.blocks, day, book.language, book.name)
