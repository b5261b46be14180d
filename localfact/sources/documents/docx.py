"""Word documents, as they read with their tracked changes accepted.

mammoth shows hidden text, numbers an interrupted list from 1 again, drops pages and footers, and is 9 times slower.
"""

import posixpath
import re
import zipfile
import zlib
from collections.abc import Iterator
from typing import NamedTuple

from lxml import etree

from localfact.sources.base import Block, Document, Problems, Unreadable
from localfact.sources.documents.docx_numbering import Level, Numbering
from localfact.sources.documents.naming import page_source, title_of
from localfact.sources.lines import GAP, has_words, join_parts, raised, tidy
from localfact.sources.outline import Outline
from localfact.sources.streams import Stream, read_whole
from localfact.sources.tables import Cell, guess_header, row_lines

Element = etree._Element

_MAIN = re.compile(r"word/document\d*\.xml")
_MARGINS = re.compile(r"word/(?:header|footer)\d*\.xml")
# Deleted text, the second copy of a text box, and phonetic guides.
_UNSEEN = ("del", "moveFrom", "Fallback", "rt", "pPrChange", "rPrChange")
_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_HEADING = re.compile(r"heading ?([1-9])")
_PAGE_NUMBER = re.compile(r"\W*(?:page)?[\d\W]*(?:of[\d\W]*)?", re.I)
_BODY_LEVEL = 9
_RAISED = 4  # half-points; LibreOffice writes some superscripts so
_DEEPEST_STYLE = 10
_LONGEST_BOLD_HEADING = 60


class _Style(NamedTuple):
    name: str = ""
    level: int | None = None  # as a heading
    list_id: str | None = None
    depth: int = 0  # in that list


def recognises(archive: zipfile.ZipFile) -> bool:
    return any(map(_MAIN.fullmatch, archive.namelist()))


def read(archive: zipfile.ZipFile, stream: Stream, problems: Problems) -> Iterator[Document]:
    names = sorted(archive.namelist())
    body = _part(archive, next(filter(_MAIN.fullmatch, names)))
    notes = {kind: _part(archive, f"word/{kind}s.xml") for kind in ("footnote", "endnote")}
    if stream.is_checked:
        _mark_notes(body, notes)
    numbering = Numbering(_levels(_part(archive, "word/numbering.xml")) if stream.is_checked else {})
    reader = _Reader(_styles(_part(archive, "word/styles.xml")), numbering, body)
    pages = list(reader.pages())
    if stream.is_checked and (formulas := sum(not _is_flat(formula) for formula in body.iter("oMath"))):
        problems.leave_out(f"{formulas} of the formulas", "they are laid out as equations; write them in a line")
    if body.find(".//altChunk") is not None:
        problems.leave_out("an embedded document", "Word has not merged it yet; open the file in Word and save it")
    if not pages and not reader.title:
        if any(posixpath.dirname(name) == "word/media" for name in names):
            raise Unreadable("holds only pictures, which may be scanned pages", "run OCR on it")
        return
    margins = [_part(archive, name) for name in filter(_MARGINS.fullmatch, names)]
    others = [
        Block("prose", section, list(dict.fromkeys(lines)))
        for section, parts in (("Notes", list(notes.values())), ("Headers and footers", margins))
        if (lines := [line for part in parts for line in _paragraphs(part) if not _PAGE_NUMBER.fullmatch(line)])
    ]
    title = reader.title or title_of(stream, _part(archive, "docProps/core.xml").findtext("title"))
    pages = pages or [(None, [Block("prose", None, [title])])]
    if others and pages[-1][0] is None:
        pages[-1][1].extend(others)
    elif others:
        pages.append((None, others))
    for page, blocks in pages:
        yield Document(title, page_source(stream, page), blocks)


def _part(archive: zipfile.ZipFile, name: str) -> Element:
    """A part without its namespaces, which differ between the two kinds of DOCX. A missing part is empty."""
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
    try:
        with archive.open(name) as file:
            root = etree.fromstring(read_whole(file), parser)
    except KeyError:
        return etree.Element("missing")
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError, etree.XMLSyntaxError):
        raise Unreadable(f"is a damaged DOCX ({name} cannot be read)", "open it in Word and save it again") from None
    if next(root.iter(etree.Entity), None) is not None:
        raise Unreadable("uses XML entities, which Word never writes", "open it in Word and save it again")
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    for row in root.iterfind(".//tr/trPr/del/../.."):
        row.tag = "del"
    for run in root.iterfind(".//r/rPr/vanish/../.."):
        run.tag = "del" if _is_on(run, "rPr/vanish") else "r"
    etree.strip_elements(root, *_UNSEEN)
    return root


def _mark_notes(body: Element, parts: dict[str, Element]) -> None:
    """Number the notes as Markdown does, so that one which cites a work is tied to its sentence."""
    notes = {(f"{kind}Reference", _value(note, ".", "id")): note for kind, part in parts.items() for note in part}
    for number, reference in enumerate(list(body.iter("footnoteReference", "endnoteReference")), 1):
        note = notes.get((str(reference.tag), _value(reference, ".", "id")))
        if note is not None and _paragraphs(note):
            next(reference.iterancestors("r"), reference).addnext(_run(f" [^{number}]"))
            next(note.iter("p")).insert(0, _run(f"[^{number}]: "))


def _run(text: str) -> Element:
    run = etree.Element("r")
    etree.SubElement(run, "t").text = text
    return run


def _value(element: Element, path: str, attribute: str = "val") -> str | None:
    """None if there is no such element, and "" if it has no such attribute."""
    found = element.find(path)
    if found is None:
        return None
    return next((str(value) for key, value in found.items() if str(key).rpartition("}")[2] == attribute), "")


def _is_on(element: Element, path: str) -> bool:
    return _value(element, path) not in (None, "0", "false", "off")


def _number(element: Element, path: str) -> int | None:
    value = _value(element, path)
    return int(value) if value and value.isdecimal() and len(value) < 5 else None


def _styles(part: Element) -> dict[str | None, _Style]:
    """By id. Word translates the ids of its own styles, but not their names."""
    elements = {_value(style, ".", "styleId"): style for style in part.iter("style")}
    styles = {}
    for id, element in elements.items():
        family = [element]
        while len(family) < _DEEPEST_STYLE and (base := elements.get(_value(family[-1], "basedOn"))) is not None:
            family.append(base)
        levels = (level for style in family if (level := _level(style, _value(style, "name") or "")) is not None)
        listed = next((style for style in family if style.find("pPr/numPr") is not None), element)
        styles[id] = _Style((_value(element, "name") or "").lower(), next(levels, None), *_list_of(listed))
    return styles


def _list_of(element: Element) -> tuple[str | None, int]:
    return _value(element, "pPr/numPr/numId"), _number(element, "pPr/numPr/ilvl") or 0


def _levels(part: Element) -> dict[tuple[str, int], Level]:
    kinds = {_value(kind, ".", "abstractNumId"): kind for kind in part.iterfind("abstractNum")}
    levels = {}
    for one in part.iterfind("num"):
        id, kind = _value(one, ".", "numId") or "", _value(one, "abstractNumId")
        restart = _number(one, "lvlOverride/startOverride")
        for depth, level in enumerate(kinds[kind].iterfind("lvl") if kind in kinds else ()):
            start = restart if restart is not None and not depth else _number(level, "start")
            pattern = _value(level, "lvlText") if _value(level, "numFmt") == "decimal" else ""
            levels[id, depth] = Level(f"kind {kind}" if restart is None else id, start or 1, pattern or "")
    return levels


def _level(element: Element, style_name: str) -> int | None:
    heading = _HEADING.fullmatch(style_name.lower())
    return int(heading[1]) - 1 if heading else _number(element, "pPr/outlineLvl")


def _within(element: Element, *tags: str) -> Iterator[Element]:
    """The outermost of these, however they are wrapped in content controls and revisions."""
    for child in element:
        if child.tag in tags:
            yield child
        elif len(child):
            yield from _within(child, *tags)


def _text(paragraph: Element) -> list[str]:
    """Its lines, without those of the text boxes that hang on it."""
    text = ""
    for run in _within(paragraph, "r", "oMath"):
        if run.tag == "oMath":
            text += "".join(part.text or "" for part in run.iter("t")) if _is_flat(run) else GAP
            continue
        parts = _within(run, "t", "txbxContent", *_CHARACTERS)
        written = "".join((part.text or "") if part.tag == "t" else _CHARACTERS.get(part.tag, "") for part in parts)
        is_raised = written and (
            _value(run, "rPr/vertAlign") == "superscript" or (_number(run, "rPr/position") or 0) > _RAISED
        )
        text += raised(written, text[-1:]) if is_raised else written
    return [line for part in text.split("\n") if has_words(line := tidy(part))]


def _is_flat(formula: Element) -> bool:
    return all(part.tag == "r" for part in formula)


def _paragraphs(element: Element) -> list[str]:
    return [line for paragraph in element.iter("p") for line in _text(paragraph)]


def _is_bold(element: Element) -> bool:
    return all(_is_on(run, "rPr/b") for run in element.iter("r") if has_words(run.findtext("t") or ""))


class _Reader:
    def __init__(self, styles: dict[str | None, _Style], numbering: Numbering, body: Element) -> None:
        self._styles = styles
        self._numbering = numbering
        self._body = body
        self._outline = Outline()
        self._has_text = False
        self.title: str | None = None
        # Pages are not fixed in a DOCX, but Word notes where they fell when it saved the file.
        self._page = 1 if body.find(".//lastRenderedPageBreak") is not None else None
        self._after_break = False
        self._top_headings = sum(self._style(paragraph).level == 0 for paragraph in body.iter("p"))

    def pages(self) -> Iterator[tuple[int | None, list[Block]]]:
        for element in _within(self._body, "p", "tbl"):
            before, within = self._page_breaks(element) if self._page else (0, 0)
            yield from self._turn(before)
            self._add(element)
            yield from self._turn(within)
        if blocks := self._outline.finish():
            yield self._page, blocks

    def _turn(self, pages: int) -> Iterator[tuple[int | None, list[Block]]]:
        if pages and self._page:
            if blocks := self._outline.take():
                yield self._page, blocks
            self._page += pages

    def _page_breaks(self, element: Element) -> tuple[int, int]:
        """How many come before its text, and how many later. A paragraph or a table counts where it starts."""
        counts, has_text, rows = [0, 0], False, set()
        for part in element.iter("t", "br", "lastRenderedPageBreak"):
            if part.tag == "t":
                has_text, self._after_break = True, False
            elif part.tag == "br":
                if _value(part, ".", "type") == "page":
                    counts[has_text] += 1
                    self._after_break = True
            elif self._after_break:  # Word notes the break that the author made, too
                self._after_break = False
            elif (row := next(part.iterancestors("tr"), part)) not in rows:  # and notes one in each cell of a row
                rows.add(row)
                counts[has_text] += 1
        return counts[0], counts[1]

    def _style(self, paragraph: Element) -> _Style:
        id = _value(paragraph, "pPr/pStyle")
        style = self._styles.get(id) or _Style((id or "").lower(), _level(paragraph, id or ""))
        own_level = _number(paragraph, "pPr/outlineLvl")
        level = style.level if own_level is None else own_level
        list_id, depth = _list_of(paragraph) if _list_of(paragraph)[0] else (style.list_id, style.depth)
        return _Style(style.name, None if level == _BODY_LEVEL else level, None if list_id == "0" else list_id, depth)

    def _add(self, element: Element) -> None:
        if element.tag == "tbl":
            self._add_table(element)
            return
        style, lines = self._style(element), _text(element)
        label = self._numbering.next_label(style.list_id, style.depth) if style.list_id else ""
        if lines and not style.name.startswith("toc"):  # the table of contents
            is_title = style.name == "title" or (style.level == 0 and self._top_headings == 1 and not self._has_text)
            if is_title and not self.title:
                self.title = " ".join(lines)
            elif style.level is not None:
                self._outline.heading(style.level, " ".join(lines))
            elif not style.list_id and _looks_like_heading(lines) and _is_bold(element):
                self._outline.heading(_BODY_LEVEL, lines[0])
            else:
                self._outline.add("list" if style.list_id else "prose", _unwrapped([label + lines[0], *lines[1:]]))
            self._has_text = True
        for box in _within(element, "txbxContent"):
            for part in _within(box, "p", "tbl"):
                self._add(part)

    def _add_table(self, table: Element) -> None:
        elements = [(row, list(_within(row, "tc"))) for row in _within(table, "tr")]
        self._has_text = True
        if all(len(cells) <= 1 for _, cells in elements):  # a frame around text
            for part in _within(table, "p", "tbl"):
                self._add(part)
            return
        rows: list[list[Cell]] = []
        above: dict[int, Cell] = {}
        for row, cells in elements:
            column, is_header = _number(row, "trPr/gridBefore") or 0, _is_on(row, "trPr/tblHeader")
            rows.append([Cell("", columns=column)] if column else [])
            for cell in cells:
                width = _number(cell, "tcPr/gridSpan") or 1
                if _value(cell, "tcPr/vMerge") in ("", "continue") and column in above:
                    above[column].rows += 1
                else:
                    text = join_parts(_paragraphs(cell), " " if is_header else ", ")
                    above[column] = Cell(text, is_header, 1, width, is_bold=_is_bold(cell))
                    rows[-1].append(above[column])
                column += width
        guess_header(rows)
        self._outline.add("table", row_lines(rows))


def _looks_like_heading(lines: list[str]) -> bool:
    """Many authors make their headings by hand, in bold."""
    return len(lines) == 1 and len(lines[0]) <= _LONGEST_BOLD_HEADING and not re.search(r"[.!:]|\d\d", lines[0][3:])


def _unwrapped(lines: list[str]) -> list[str]:
    return re.sub(r"\n(?=[a-zа-яà-ÿ])", " ", "\n".join(lines)).split("\n")
