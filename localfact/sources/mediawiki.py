"""MediaWiki XML: dumps, part files and Special:Export."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from lxml import etree

from localfact.files.encodings import code_page_named
from localfact.sources import xml_records
from localfact.sources.base import Document, Piece, Problems, Redirect
from localfact.sources.batches import Records
from localfact.sources.lines import tidy
from localfact.sources.streams import XML_ENCODING, Stream
from localfact.sources.wikitext import read_wikitext

_ROOT = re.compile(rb"<(?:\w+:)?mediawiki[\s>/]|<page>\s*<title>")
_NAME = re.compile(r"<(\w+:)?(\w+)")
_LANGUAGE = re.compile(r"""xml:lang\s*=\s*["']([A-Za-z]{2,3})\b""")
_REDIRECT = re.compile(r"\s*#REDIRECT\s*:?\s*\[\[([^\[\]|]+)", re.I)
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_MEDIA_AND_CATEGORY = {"-2", "6", "14"}


@dataclass(frozen=True)
class _Site:
    name: str
    language: str | None = None
    namespaces: frozenset[str] = frozenset()
    hidden_links: frozenset[str] = frozenset()


def recognises(head: bytes) -> bool:
    return not head.lstrip().startswith((b"{", b"[")) and bool(_ROOT.search(head))


def read(stream: Stream, problems: Problems) -> Records:
    return Records(_parse, _pages(stream, problems))


def _pages(stream: Stream, problems: Problems) -> Iterator[tuple[int, tuple[_Site, Piece]]]:
    site, declared = _Site(stream.name), XML_ENCODING.match(stream.head)
    text = stream.as_text(code_page_named(declared[2].decode() if declared else None) or "utf-8")
    for place, xml in xml_records.pieces(text, problems, "page|siteinfo", root="mediawiki"):
        prefix, name = next(_NAME.finditer(xml)).groups()
        xml = xml.replace(f"<{prefix}", "<").replace(f"</{prefix}", "</") if prefix else xml
        if name == "mediawiki":
            language = _LANGUAGE.search(xml)
            site = _Site(site.name, language[1].lower() if language else None)
        elif name == "page":
            yield len(xml), (site, (place, xml))
        elif (info := xml_records.element((place, xml), problems)) is not None:
            site = _described(site, info)


def _parse(record: tuple[_Site, Piece], problems: Problems) -> Iterator[Document | Redirect]:
    site, piece = record
    if (page := xml_records.element(piece, problems)) is None:
        return
    if not _text(page, "title"):
        problems.skip(None, f"{piece[0]}: the page has no title")
    elif item := _page(page, site):
        yield item


def _text(element: etree._Element, name: str) -> str:
    return (element.findtext(f"{{*}}{name}") or "").strip()


def _described(site: _Site, info: etree._Element) -> _Site:
    host = re.match(r"[\w.-]*", _text(info, "base").partition("//")[2])
    names = [(space.get("key"), space.text.strip().lower()) for space in info.iter("{*}namespace") if space.text]
    return _Site(
        tidy(_text(info, "dbname")) or (host and host[0]) or site.name,
        site.language,
        namespaces=frozenset(name for _, name in names),
        hidden_links=frozenset(name for key, name in names if key in _MEDIA_AND_CATEGORY),
    )


def _page(page: etree._Element, site: _Site) -> Document | Redirect | None:
    title = tidy(_text(page, "title"))
    # Old exports have no <ns>, only a prefix in the title.
    prefixed = ":" in title and title.partition(":")[0].lower() in site.namespaces
    if (_text(page, "ns") or ("1" if prefixed else "0")) != "0":
        return None
    revisions = page.findall("{*}revision")
    revision = max(reversed(revisions), key=lambda revision: _text(revision, "timestamp"), default=page)
    wikitext = _text(revision, "text")
    marker, written = page.find("{*}redirect"), _REDIRECT.match(wikitext)
    if marker is not None or written:
        target = (marker.get("title") if marker is not None else None) or (written[1] if written else "")
        target = tidy(target.partition("#")[0].replace("_", " "))
        return Redirect(title, target, site.name) if target else None
    if _text(revision, "model") not in ("", "wikitext"):
        return None
    blocks = read_wikitext(wikitext, title=title, language=site.language, hidden_links=site.hidden_links)
    if not blocks:
        return None
    version, day = _text(revision, "id"), _DAY.match(_text(revision, "timestamp"))
    source = f"{site.name}:{_text(page, 'id') or title}" + (f"@{version}" if version else "")
    return Document(title, source, blocks, day[0] if day else None, site.language, site.name)
