"""A DOCX, PDF or HTML file as one record: its text in Markdown, and where each paragraph stands."""

import io
import re
import zipfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import IO, cast

from localfact.records.reading import Item, Place, Reading
from localfact.sources.base import Block, Document, Problems, Unreadable
from localfact.sources.documents import docx, pages, pdf
from localfact.sources.documents.naming import page_of, title_of
from localfact.sources.streams import Stream, as_stream

_NUMBERED = re.compile(r"\[\d+\]|\(?\w{1,4}[.)]\s")
_DEEPEST_HEADING = 6
_IN_BRACKETS = re.compile(r"\S ?\[\d{1,3}[\],–-]")
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
# Not a unit's or a variable's power.
_SUPERSCRIPT = re.compile(
    rf"(?:(?<=[^\W\d{_RAISED}]{{4}})|(?<=\S)(?P<stop>[.,;:]))(?<![{_RAISED}],)"
    rf"(?P<numbers>[{_RAISED}]{{1,3}}(?:[,–⁻] ?[{_RAISED}]{{1,3}})*)(?!\w)"
)
_LOWERED = str.maketrans(f"{_RAISED}⁻", "0123456789–")


class _Problems(Problems):
    def __init__(self, reading: Reading) -> None:
        super().__init__(reading.name)
        self.speak_up(reading.warn)
        self.unread: list[tuple[str, str]] = []

    def leave_out(self, what: str, why: str, count: int = 1) -> None:
        super().leave_out(what, why, count)
        self.unread.append((what[0].upper() + what[1:], f"This part of the document was not read: {why}."))


def read_pdf(file: IO[bytes], reading: Reading) -> Iterator[Item]:
    return _read(file, reading, pdf.read)


def read_html(file: IO[bytes], reading: Reading) -> Iterator[Item]:
    return _read(file, reading, pages.read_html)


def read_docx(file: IO[bytes], reading: Reading) -> Iterator[Item]:
    return _read(file, reading, lambda stream, problems: docx.read(zipfile.ZipFile(file), stream, problems))


def _read(file: IO[bytes], reading: Reading, read: Callable[[Stream, Problems], Iterator[Document]]) -> Iterator[Item]:
    problems = _Problems(reading)
    stream = as_stream(cast(io.BufferedIOBase, file), Path(reading.name).name, problems)
    stream.is_checked = True
    try:
        documents = list(read(stream, problems))
    except Unreadable as error:
        raise reading.refusal(f"{error.why}; {error.fix}") from None
    if not documents:
        raise reading.refusal("holds no text; check that it is the right file")
    title = documents[0].title
    parts = [] if title == title_of(stream) else [f"# {title}\n\n"]  # else it is only the file's name
    places, length = list[Place](), sum(map(len, parts))
    paragraphs = list(_paragraphs(documents))
    has_brackets = any(_IN_BRACKETS.search(text) for text, _ in paragraphs)  # so superscripts are footnotes' marks
    for written, place in paragraphs:
        text = written if has_brackets else _SUPERSCRIPT.sub(_in_brackets, written)
        places.append((length, place))
        parts.append(text)
        reading.limit_row(length := length + len(text), 1)
    fields = {"id": stream.name} if stream.suffix else {}
    yield Item(1, {**fields, "response": "".join(parts).strip()}, places=tuple(places), unread=tuple(problems.unread))


def _in_brackets(mark: re.Match[str]) -> str:
    """The one form of a citation's mark that every check knows."""
    return f" [{mark['numbers'].translate(_LOWERED)}]{mark['stop'] or ''}"


def _paragraphs(documents: Iterable[Document]) -> Iterator[tuple[str, Mapping[str, object]]]:
    counts, above, previous = Counter[object](), list[str](), ""
    for document in documents:
        page = page_of(document.source)
        for block in document.blocks:
            place = {name: value for name, value in (("page", page), ("section", block.section)) if value}
            headings = block.section.split(" / ") if block.section else []
            for depth, heading in enumerate(headings, 1):
                if headings[:depth] != above[:depth]:
                    yield f"{'#' * min(depth + 1, _DEEPEST_HEADING)} {heading}\n\n", place
            above = headings
            for text in _in_markdown(block, previous):
                counts[page, block.section] += 1
                yield text, {**place, "paragraph": counts[page, block.section]}
            previous = block.lines[-1]


def _in_markdown(block: Block, previous: str) -> Iterator[str]:
    for number, line in enumerate(block.lines, 1):
        introduces = block.kind == "list" and number == 1 and line.endswith((":", "："))
        if introduces and previous.endswith(line):
            continue  # a reader repeats it above the items, for those who see only them
        bullet = "" if block.kind == "prose" or introduces or _NUMBERED.match(line) else "- "
        yield bullet + line + ("\n\n" if block.kind == "prose" or number == len(block.lines) else "\n")
