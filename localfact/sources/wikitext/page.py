"""A page's lines as blocks: sections of prose, lists and tables, with the infoboxes after the lead."""

from collections.abc import Iterator, Set

from localfact.sources.base import Block, Kind
from localfact.sources.lines import has_words
from localfact.sources.outline import Outline
from localfact.sources.wikitext.inline import strip_inline
from localfact.sources.wikitext.marks import BREAK, UNKNOWN, plain
from localfact.sources.wikitext.tables import table_lines
from localfact.sources.wikitext.templates import expand_templates


def read_wikitext(
    text: str, *, title: str = "", language: str | None = None, hidden_links: Set[str] = frozenset()
) -> list[Block]:
    """`hidden_links` are the wiki's own names for the file and category namespaces, in lower case.

    A disambiguation page has no blocks: it would lend one subject's facts to another of the same name.
    """
    page = expand_templates(strip_inline(text, hidden_links), title, language)
    if page.is_disambiguation:
        return []
    outline = Outline(is_wiki=True)
    lines: list[str] = []
    for line in [*page.text.split("\n"), "==end=="]:
        line = line.strip()
        bare = line.rstrip(UNKNOWN + BREAK + " ")
        if not (len(bare) > 2 and bare[0] == bare[-1] == "="):
            lines.append(line)
            continue
        if not outline.is_apparatus:
            for kind, run in _runs(lines):
                outline.add(kind, run)
        outline.heading(min(len(bare) - len(bare.lstrip("=")), 6), plain(bare.strip("=").replace(UNKNOWN, "")))
        lines = []
    for infobox in page.infoboxes:
        outline.add("infobox", infobox)
    return outline.finish()


def _runs(lines: list[str]) -> Iterator[tuple[Kind, list[str]]]:
    """Paragraphs, runs of list items and tables, in order."""
    tables: list[list[str]] = []  # the open ones, outermost first
    paragraph: list[str] = []
    items: list[str] = []
    for line in [*lines, ""]:
        opens_table = "{|" in line and line.lstrip(": " + BREAK + UNKNOWN).startswith("{|")
        is_item = line.startswith(("*", "#", ";")) and not tables
        # Rows with no table around them belong to one that a template opened.
        is_stray_row = line.startswith(("|", "!")) and not tables
        is_text = not (tables or opens_table or is_item or is_stray_row) and has_words(line)
        if paragraph and (not is_text or line.startswith(":")):
            if has_words(text := plain(" ".join(paragraph))):
                yield "prose", [text]
            paragraph = []
        if items and (is_text or opens_table) and not line.startswith(":"):
            yield "list", items
            items = []
        if opens_table or (is_stray_row and line.startswith(("|-", "!"))):
            tables.append([] if opens_table else [line])
        elif tables and line.startswith("|}"):
            if rows := table_lines(tables.pop()):
                yield "table", rows
        elif tables:
            tables[-1].append(line)
        elif is_item or (items and is_text):
            if has_words(item := plain(line.lstrip("*#:; "))):
                items.append(item)
        elif is_text:
            paragraph.append(line.lstrip(":"))
    if items:
        yield "list", items
    for unclosed in tables:
        if rows := table_lines(unclosed):
            yield "table", rows
