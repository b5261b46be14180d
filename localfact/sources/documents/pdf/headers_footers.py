"""What pages repeat in their margins."""

import re

from localfact.sources.documents.pdf.lines import Line, PageText
from localfact.sources.documents.pdf.tables import WIDEST_ROW_STEP
from localfact.sources.documents.wrapping import SENTENCE_END

_MARGIN = 0.12  # of the page's height
_PAGE_NUMBER = re.compile(r"\W*(?:page )?\d{1,4}(?: ?(?:of|/) ?\d{1,4})?\W*", re.I)
_NUMBER = re.compile(r"\b\d{1,4}\b")


class HeadersFooters:
    """Page numbers, and the lines that pages repeat in their margins. Those are kept once, out of the text's way."""

    def __init__(self, pages: list[PageText]) -> None:
        self._pages: dict[str, list[int]] = {}
        self._least = max(2, min(len(pages) // 3, 4))
        for page in pages:
            for key in {key for line in page.lines for key in self._keys(line, page)}:
                self._pages.setdefault(key, []).append(page.number)

    @staticmethod
    def _keys(line: Line, page: PageText) -> list[str]:
        """A line in a margin as it stands, and with each number in turn counted from the page's own."""
        margin = _MARGIN * (page.top - page.bottom)
        if page.bottom + margin < line.bottom < page.top - margin or len(page.lines) == 1 or len(line.cells) > 3:
            return []
        text, height = line.text, round(line.bottom / 5)
        numbers = [] if SENTENCE_END.search(text) else list(_NUMBER.finditer(text))[:6]
        counted = (f"{text[: n.start()]}\0{int(n[0]) - page.number}{text[n.end() :]}" for n in numbers if _is_folio(n))
        return [f"{height} {key}" for key in (text, *counted)]

    def _repeats(self, line: Line, page: PageText) -> list[int]:
        return next((pages for key in self._keys(line, page) if len(pages := self._pages[key]) >= self._least), [])

    def without(self, page: PageText) -> list[Line]:
        return [
            line
            for line in page.lines
            if not (self._keys(line, page) and _is_page_number(line, page)) and not self._is_running(line, page)
        ]

    def _is_running(self, line: Line, page: PageText) -> bool:
        """A table's header is repeated too, but has its rows straight under it."""
        return bool(self._repeats(line, page)) and not any(
            len(other.cells) == len(line.cells) > 1 and 0 < line.bottom - other.bottom < WIDEST_ROW_STEP * line.size
            for other in page.lines
        )

    def first_on(self, page: PageText) -> list[str]:
        return [
            line.text
            for line in page.lines
            if self._repeats(line, page)[:1] == [page.number]
            and self._is_running(line, page)
            and not _PAGE_NUMBER.fullmatch(line.text)
        ]


def _is_folio(number: re.Match[str]) -> bool:
    """A page's number stands at an end of its line, or after the word for it."""
    before = number.string[: number.start()]
    is_last = bool(re.fullmatch(r"(?: ?(?:of|/) ?\d+)?", number.string[number.end() :]))
    return not before or is_last or before.lower().endswith(("page ", "p. ", "- "))


def _is_page_number(line: Line, page: PageText) -> bool:
    number = _NUMBER.search(line.text)
    return bool(_PAGE_NUMBER.fullmatch(line.text) and number and int(number[0]) == page.number)
