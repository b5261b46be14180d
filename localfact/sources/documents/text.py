"""Plain text, with a paragraph a line or wrapped. Form feeds, as pdftotext writes them, number the pages."""

import re
from collections.abc import Iterator

from localfact.files.encodings import decode
from localfact.sources.base import Document, Problems
from localfact.sources.documents.naming import page_source, title_of
from localfact.sources.documents.wrapping import BULLET, SENTENCE_END, Joiner, runs_on
from localfact.sources.lines import LINE_END, has_words, tidy
from localfact.sources.outline import Outline
from localfact.sources.streams import Stream
from localfact.sources.tables import Cell, guess_header, row_lines

_AT_ONCE = 1 << 20
_LINE_END = re.compile(rf"{LINE_END.pattern}|[\x0b\x85\u2028\u2029]")
_UNDERLINE = re.compile(r"\s*([=\-~^*#])\1{2,}\s*")
_LEVELS = "=-~^*#"
_LABELLED = re.compile(r"[^\W\d][\w ()/-]{0,30}: \S")
_NARROWEST, _WIDEST = 40, 130  # the widths that text is wrapped at
_FULL = 0.8


def read(stream: Stream, problems: Problems) -> Iterator[Document]:
    outline, page, has_pages = Outline(), 1, b"\f" in stream.head
    while piece := _piece(stream):
        for number, text in enumerate(decode(piece, problems.remark_on_file).split("\f")):
            page += bool(number)
            _add(outline, _LINE_END.split(text))
            if blocks := outline.take():
                yield Document(title_of(stream), page_source(stream, page if has_pages else None), blocks)
    if blocks := outline.finish():
        yield Document(title_of(stream), page_source(stream, page if has_pages else None), blocks)


def _piece(stream: Stream) -> bytes:
    """A large file is read in pieces that end with a paragraph."""
    piece = bytearray(stream.content.read(_AT_ONCE))
    while line := stream.content.readline(_AT_ONCE):
        piece += line
        if not line.strip() or len(piece) > 2 * _AT_ONCE:
            break
    # `readline` does not stop at CR, and so may have stopped inside a character.
    while not piece.endswith((b"\n", b"\r\r")) and len(piece) < 4 * _AT_ONCE and (byte := stream.content.read(1)):
        piece += byte
    return bytes(piece)


def _add(outline: Outline, written: list[str]) -> None:
    joiner = Joiner(line.strip() for line in written)
    run: list[str] = []
    for line in [*written, ""]:
        underline = _UNDERLINE.fullmatch(line)
        if underline and len(run) == 1:
            outline.heading(_LEVELS.index(underline[1]) + 1, tidy(run.pop()))
        elif has_words(line) and tidy(line):
            run.append(line.strip(" "))
        elif run:
            _add_run(outline, run, joiner)
            run = []


def _add_run(outline: Outline, run: list[str], joiner: Joiner) -> None:
    """Lines with no empty one between them."""
    if len(run) > 1 and all("\t" in line.strip() for line in run) and len({line.count("\t") for line in run}) == 1:
        rows = [[Cell(tidy(cell)) for cell in line.split("\t")] for line in run]
        guess_header(rows)
        outline.add("table", row_lines(rows))
        return
    lines = [tidy(line) + ("\xad" if line.endswith("\xad") else "") for line in run]
    width = max(map(len, lines))
    paragraphs = [lines[:1]]
    for line in lines[1:]:
        before = paragraphs[-1][-1]
        is_full = _NARROWEST <= width <= _WIDEST and len(before) + len(line.partition(" ")[0]) >= _FULL * width
        # Lines of "Label: value" are as long as they happen to be.
        is_field = _LABELLED.match(line) and _LABELLED.match(before)
        if not is_field and runs_on(before, line, is_full=is_full and not SENTENCE_END.search(before)):
            paragraphs[-1].append(line)
        else:
            paragraphs.append([line])
    for paragraph in paragraphs:
        text = tidy(joiner.join(paragraph))
        bullet = BULLET.match(text)
        outline.add("list" if bullet else "prose", [text[bullet.end() :] if bullet else text])
