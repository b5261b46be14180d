"""Opens a PDF, and tells the pages that have text from those that only show it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from typing import Any

from localfact.sources.base import Document, Problems, Unreadable
from localfact.sources.documents.naming import page_list, page_source, title_of
from localfact.sources.documents.pdf.layout import lay_out
from localfact.sources.documents.pdf.lines import Line, PageText, read_lines
from localfact.sources.lines import has_words
from localfact.sources.streams import Stream

_START = re.compile(rb"[\s\0]{0,1000}%PDF-\d")
_NOT_TEXT = re.compile("[\0\x01\x03-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")
_MOST_NOT_TEXT = 0.3
_LONGEST_STAMP = 100  # characters that a scanner or a clerk may add to a picture of a page
_PAGE_SIZED = 0.5

_SCANNED = "scanned, with no text to read", "run OCR on it"
_GARBLED = "set in a font that hides its text", "run OCR on it"
_DAMAGED = "damaged", "save it again"


def recognises(head: bytes) -> bool:
    return bool(_START.match(head))


def read(stream: Stream, problems: Problems) -> Iterator[Document]:
    import pypdfium2 as pdfium

    pages: list[PageText] = []
    faults: dict[tuple[str, str], list[int]] = defaultdict(list)
    with stream.as_file() as path, path.open("rb") as file:
        try:
            document = pdfium.PdfDocument(file)
        except pdfium.PdfiumError as error:
            if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
                raise Unreadable("is encrypted", "save a copy with no password") from None
            raise Unreadable("is a PDF that is cut short or damaged", "copy or save it again") from None
        with closing(document):
            for number in range(1, len(document) + 1):
                try:
                    with closing(document[number - 1]) as page:
                        lines, fault = _read_page(page)
                        _, bottom, _, top = page.get_bbox()
                        pages.append(PageText(number, lines, bottom, top))
                except pdfium.PdfiumError:
                    fault = _DAMAGED
                if fault:
                    faults[fault].append(number)
            declared_title = _declared_title(document)
            if attached := document.count_attachments():
                problems.remark(None, f"has files attached ({attached}), which are not read; save them beside it")
    if faults and not any(page.lines for page in pages):
        why, fix = next(iter(faults))
        raise Unreadable(f"is {why}", fix)
    for (why, fix), numbers in faults.items():
        problems.leave_out(page_list(numbers), f"{why}; {fix}", len(numbers))
    heading, laid_out = lay_out(pages)
    title = title_of(stream, heading, declared_title)
    for done, (number, blocks) in enumerate(laid_out, 1):
        stream.share_read = done / len(laid_out)
        yield Document(title, page_source(stream, number), blocks)


def _declared_title(document: Any) -> str:
    try:
        return str(document.get_metadata_value("Title"))
    except UnicodeDecodeError:
        return ""


def _read_page(page: Any) -> tuple[list[Line], tuple[str, str] | None]:
    from pypdfium2 import raw

    with closing(page.get_textpage()) as characters:
        # One by one, so that a place in the text is the number of its character.
        codes = (raw.FPDFText_GetUnicode(characters.raw, place) for place in range(characters.count_chars()))
        text = "".join(chr(code) if code <= 0x10FFFF else "\ufffd" for code in codes)
        size = len("".join(text.split()))
        if size and len(_NOT_TEXT.findall(text)) > _MOST_NOT_TEXT * size:
            return [], _GARBLED
        if size <= _LONGEST_STAMP and _is_picture(page, has_text=has_words(text)):
            return (read_lines(text, characters) if len(text.split()) > 3 else []), _SCANNED
        return read_lines(text, characters), None


def _is_picture(page: Any, *, has_text: bool) -> bool:
    from pypdfium2 import raw

    width, height = page.get_size()
    area, shapes = 0.0, 0
    for part in page.get_objects(filter=[raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_PATH]):
        if part.type == raw.FPDF_PAGEOBJ_IMAGE:
            left, bottom, right, top = part.get_bounds()
            area += (right - left) * (top - bottom)
        else:
            shapes += 1
    # Text may also have been turned into outlines.
    return area > _PAGE_SIZED * width * height if has_text else area > 0 or shapes > 10
