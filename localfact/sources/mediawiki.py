"""MediaWiki XML: dumps, part files and Special:Export.

Each page is cut out of the stream and parsed alone. So a broken page costs only itself, and no DTD is ever read.
"""

import codecs
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass

from lxml import etree

from localfact.sources.batches import Records
from localfact.sources.documents import Document, Problems, Redirect
from localfact.sources.lines import tidy
from localfact.sources.streams import XML_ENCODING, Stream
from localfact.sources.wikitext import read_wikitext

_ROOT = re.compile(rb"<(?:\w+:)?mediawiki[\s>/]|<page>\s*<title>")
_BOUNDARY = re.compile(r"<(/?)(\w{1,20}:)?(page|siteinfo|mediawiki)(?:\s[^<>]{0,2000})?>")
_LONGEST_BOUNDARY = 2100
_CHUNK = 1 << 20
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


def _pages(stream: Stream, problems: Problems) -> Iterator[tuple[int, tuple[_Site, int, str]]]:
    site = _Site(stream.name)
    for name, line, xml in _elements(stream, problems):
        if name == "mediawiki":
            language = _LANGUAGE.search(xml)
            site = _Site(site.name, language[1].lower() if language else None)
        elif name == "page":
            yield len(xml), (site, line, xml)
        elif (info := _element(xml, line, problems)) is not None:
            site = _described(site, info)


def _parse(record: tuple[_Site, int, str], problems: Problems) -> Iterator[Document | Redirect]:
    site, line, xml = record
    if (page := _element(xml, line, problems)) is None:
        return
    if not _text(page, "title"):
        problems.skip(line, "the page has no title")
    elif item := _page(page, site):
        yield item


def _element(xml: str, line: int, problems: Problems) -> etree._Element | None:
    parser = etree.XMLParser(resolve_entities=False, no_network=True, huge_tree=True, remove_comments=True)
    try:
        return etree.fromstring(xml.encode(), parser)
    except UnicodeEncodeError:
        problems.skip(line, "it is not in the file's declared encoding")
    except etree.XMLSyntaxError as error:
        problems.skip(line, f"it is not valid XML: {error.msg.partition(', line ')[0].strip()}")
    return None


def _encoding(head: bytes) -> str:
    declared = XML_ENCODING.match(head)
    try:
        name = codecs.lookup(declared[2].decode()).name if declared else "utf-8"
        # A declaration that can be read as ASCII is not in UTF-16, whatever it says.
        return name if "<".encode(name, "surrogateescape") == b"<" else "utf-8"
    except (LookupError, UnicodeError):  # no such codec, or one that is not for documents
        return "utf-8"


def _elements(stream: Stream, problems: Problems) -> Iterator[tuple[str, int, str]]:
    """The root's start tag and each whole <siteinfo> and <page>, with the line that it starts on."""
    text = stream.as_text(_encoding(stream.head))
    line, opened_at, in_root = 1, 0, False
    parts: list[str] = []
    for between, tag in _between_boundaries(text):
        line += between.count("\n")
        if opened_at:
            parts.append(between)
        if tag is None:
            continue
        closing, prefix, name = tag.groups()
        if opened_at and closing and name != "mediawiki":
            xml = "".join(parts) + tag[0]
            yield name, opened_at, xml.replace(f"<{prefix}", "<").replace(f"</{prefix}", "</") if prefix else xml
        elif opened_at:
            problems.skip(opened_at, "the page is never closed")
        opened_at, parts = 0, []
        if name == "mediawiki":
            in_root = not closing and not tag[0].endswith("/>")
            if in_root:
                yield name, line, tag[0]
        elif not closing:
            opened_at, parts = line, [tag[0]]
        line += tag[0].count("\n")
    if opened_at:
        problems.stop_early(f"is cut short in the page that starts on line {opened_at}")
    elif in_root:
        problems.stop_early("is cut short (it has no closing tag)")


def _between_boundaries(text: io.TextIOWrapper) -> Iterator[tuple[str, re.Match[str] | None]]:
    waiting = ""
    while chunk := text.read(_CHUNK):
        waiting += chunk
        position = 0
        for tag in _BOUNDARY.finditer(waiting):
            yield waiting[position : tag.start()], tag
            position = tag.end()
        # The end may hold the first half of a tag.
        kept = max(position, len(waiting) - _LONGEST_BOUNDARY)
        yield waiting[position:kept], None
        waiting = waiting[kept:]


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
