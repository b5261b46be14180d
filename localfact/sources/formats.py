"""Picks the reader for a stream by its content. Only plain text, Markdown and HTML are told by their names."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from localfact.sources import archives, jsonl, mediawiki, parquet
from localfact.sources.base import Problems, Unreadable
from localfact.sources.batches import Items, Records, Spread, one_by_one
from localfact.sources.documents import docx, pages, pdf, text
from localfact.sources.folders import PassedOver, is_hidden
from localfact.sources.lines import tidy
from localfact.sources.papers import arxiv, bibtex, crossref, dblp, openalex
from localfact.sources.streams import TAR, Stream, as_stream
from localfact.sources.wiki import cirrus, dpr, enterprise, wikiextractor, zim


class Reading(NamedTuple):
    format: str
    items: Items


class _Format(NamedTuple):
    name: str
    recognises: Callable[[bytes], object]
    read: Callable[[Stream, Problems], Items | Records]

    def start(self, stream: Stream, problems: Problems, spread: Spread) -> Reading:
        read = self.read(stream, problems)
        return Reading(self.name, spread(read, problems) if isinstance(read, Records) else read)


_DEEPEST_ARCHIVE = 3
_BINARY = (
    _Format("parquet", parquet.recognises, parquet.read),
    _Format("zim", zim.recognises, zim.read),
    _Format("pdf", pdf.recognises, pdf.read),
)
_DUMPS = (  # the first that recognises a file reads it
    _Format("wikiextractor", wikiextractor.recognises, wikiextractor.read),
    _Format("dpr-tsv", dpr.recognises, dpr.read),
    _Format("mediawiki-xml", mediawiki.recognises, mediawiki.read),
    _Format("cirrussearch", cirrus.recognises, cirrus.read),
    _Format("enterprise", enterprise.recognises, enterprise.read),
    _Format("arxiv-snapshot", arxiv.is_snapshot, arxiv.read_snapshot),
    _Format("arxiv-oai", arxiv.is_oai, arxiv.read_oai),
    _Format("dblp", dblp.recognises, dblp.read),
    _Format("openalex", openalex.recognises, openalex.read),
    _Format("crossref", crossref.recognises, crossref.read),
    _Format("bibtex", bibtex.recognises, bibtex.read),
)
_ANY_JSON_LINES = _Format("json-lines", jsonl.recognises, jsonl.read)
_BY_SUFFIX = {
    **dict.fromkeys([".txt", ".text", ".rst"], ("text", text.read)),
    **dict.fromkeys([".md", ".markdown", ".mdown", ".mkd", ".mdx"], ("markdown", pages.read_markdown)),
    **dict.fromkeys([".html", ".htm", ".xhtml"], ("html", pages.read_html)),
}
# A document may quote a dump, so one with a document's name is a dump only if it starts like one.
_DUMP_START = re.compile(rb'\s*(?:<\?xml[^>]*>\s*)?(?:<mediawiki|<doc |\{\s*"|"?id"?\t|(?:%[^\r\n]*+\s*+)*+@\w+\{)')
_BINARY_BYTE = re.compile(rb"[\0-\x06]")
_MOST_BINARY_BYTES = 0.01
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_OTHER_OFFICE_PARTS = {"[Content_Types].xml", "mimetype", "Index/Document.iwa", "META-INF/MANIFEST.MF"}
_SAVE_AS = "save it as PDF or DOCX"
_NO_SOURCES = (
    (rb"7z\xbc\xaf|Rar!\x1a", "is a 7-zip or RAR archive", "unpack it first"),
    (rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF....WEBP", "is an image", "run OCR on it if it is a scan"),
    (rb"\{\\rtf", "is an RTF file", _SAVE_AS),
    (rb"version https://git-lfs", "is only a pointer to a Git LFS file", "run `git lfs pull`"),
    (rb"(?:\d+:\d+:[^\n]*\n){3}", "is the offset list of a multistream dump", "the dump is read without it"),
    (rb"[0-9a-f]{32,128} [ *]\S", "is a list of checksums", "no build needs it"),
)


def start_reading(stream: Stream, problems: Problems, spread: Spread = one_by_one, depth: int = 0) -> Reading:
    head = stream.head
    if TAR.match(head):
        return Reading("tar", _members(archives.tar_members(stream, problems), stream, problems, spread, depth))
    if head.startswith(archives.ZIP):
        is_word = stream.suffix == ".docx" or (stream.suffix != ".zip" and b"word/" in head)
        return Reading("docx" if is_word else "zip", _zip(stream, problems, spread, depth))
    for format_ in _BINARY:
        if format_.recognises(head):
            return format_.start(stream, problems, spread)
    for magic, why, fix in _NO_SOURCES:
        if re.match(magic, head):
            raise Unreadable(why, fix)
    is_text = len(_BINARY_BYTE.findall(head[:4096])) <= _MOST_BINARY_BYTES * min(len(head), 4096) + 1
    if head.strip() and is_text and (reading := _text(stream, problems, spread)):
        return reading
    raise _refusal(stream, problems)


def _text(stream: Stream, problems: Problems, spread: Spread) -> Reading | None:
    head, named = stream.head, _BY_SUFFIX.get(stream.suffix)
    if not named or _DUMP_START.match(head):
        for format_ in (*_DUMPS, _ANY_JSON_LINES):
            if format_.recognises(head):
                return format_.start(stream, problems, spread)
    # What stands in the place of a dump may be a web server's error page.
    if not named and (stream.is_named or stream.suffix):
        return None
    name, read = _BY_SUFFIX[".html"] if pages.is_html(head) else named or _BY_SUFFIX[".txt"]
    return Reading(name, read(stream, problems))


def _refusal(stream: Stream, problems: Problems) -> Unreadable:
    if problems.first:
        return Unreadable(f"cannot be read: {problems.first}", "copy or download it again")
    if not stream.head.strip():
        return Unreadable("is empty", "give a file that has content")
    if stream.head.startswith(_OLD_OFFICE):
        # Office keeps an encrypted document in its old container.
        if stream.suffix in (".docx", ".docm") or "EncryptedPackage".encode("utf-16-le") in stream.head:
            return Unreadable("is encrypted, or in Word's old format", "save it as DOCX with no password")
        return Unreadable("is in an old Office format", _SAVE_AS)
    if stream.suffix in (".pdf", ".docx"):
        return Unreadable(f"is no {stream.suffix[1:].upper()} file, despite its name", "copy or download it again")
    return Unreadable(
        "is in no format that localfact reads",
        "give a Wikipedia dump, JSON Lines with a `text` field, a paper catalogue, PDF, DOCX, .txt, .md or .html",
    )


def _zip(stream: Stream, problems: Problems, spread: Spread, depth: int) -> Items:
    with stream.as_file() as path, archives.open_zip(path) as archive:
        if docx.recognises(archive):
            yield from docx.read(archive, stream, problems)
        elif _OTHER_OFFICE_PARTS.intersection(archive.namelist()):
            raise Unreadable("is a spreadsheet, a presentation or another kind that is not read", _SAVE_AS)
        else:
            yield from _members(archives.zip_members(archive, stream, problems), stream, problems, spread, depth)


def _members(
    members: Iterator[archives.Member], archive: Stream, problems: Problems, spread: Spread, depth: int
) -> Items:
    if depth >= _DEEPEST_ARCHIVE:
        raise Unreadable("is an archive that lies too deep in others", "unpack it first")
    hidden = PassedOver()
    for written, file in members:
        parts = [part for part in re.split(r"[/\\]", tidy(written)) if part not in ("", ".", "..")]
        if any(map(is_hidden, parts)):
            hidden.add("/".join(parts))
            continue
        name = "/".join([archive.name, *parts])
        own = Problems(name, problems)
        try:
            yield from some_items(start_reading(as_stream(file, name, own), own, spread, depth + 1), own)
        except Unreadable as error:
            problems.leave_out("/".join(parts), str(error))
    if hidden:
        problems.remark(None, f"holds {hidden}")


def some_items(reading: Reading, problems: Problems) -> Items:
    """The items of a file, which is unreadable if it has none."""
    is_empty = True
    for item in reading.items:
        is_empty = False
        yield item
    if is_empty:
        why = f"has nothing readable in it ({problems.first})" if problems.first else "holds no articles or text"
        raise Unreadable(why, "check that it is the right file, and whole")
    problems.sum_up()
