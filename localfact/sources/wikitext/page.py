"""A page's lines as blocks: sections of prose, lists and tables, with the infoboxes after the lead."""

import re
from collections.abc import Iterator, Set

from localfact.sources.documents import Block, Kind
from localfact.sources.wikitext.inline import strip_inline
from localfact.sources.wikitext.marks import BREAK, UNKNOWN, has_words, plain
from localfact.sources.wikitext.tables import table_lines
from localfact.sources.wikitext.templates import expand_templates

_APPARATUS = re.compile(
    r"(?:see also|references|external links?|further reading|notes|footnotes|citations|sources|works cited|"
    r"(?:notes|references|citations|footnotes|sources) and (?:references|notes|sources|further reading)|"
    r"(?:general|cited|primary|secondary|explanatory|informational) (?:sources|references|notes|works)|"
    r"см\. также|примечания|ссылки|литература|источники|вижте също|източници|външни препратки|бележки|"
    r"[参參][见見]|[参參]考(?:文[献獻]|[资資]料)?|外部(?:[链鏈]接|[连連][结結])|[注註][释釋]|延伸[阅閱][读讀]|相[关關][条條]目)",
    re.I,
)
_LONGEST_HEADING = 200
_LONGEST_INTRODUCTION = 300


def read_wikitext(
    text: str, *, title: str = "", language: str | None = None, hidden_links: Set[str] = frozenset()
) -> list[Block]:
    """`hidden_links` are the wiki's own names for the file and category namespaces, in lower case.

    A disambiguation page has no blocks: it would lend one subject's facts to another of the same name.
    """
    page = expand_templates(strip_inline(text, hidden_links), title, language)
    if page.is_disambiguation:
        return []
    blocks: list[Block] = []
    for section, lines in _sections(page.text):
        for kind, run in _runs(lines):
            before = blocks[-1] if blocks and blocks[-1].section == section else None
            if before and before.kind == kind == "prose":
                before.lines.extend(run)
            elif before and kind == "list" and before.kind == "prose" and before.lines[-1].endswith((":", "：")):
                # The items mean little without the sentence that introduces them.
                introduction = before.lines[-1].rpartition(". ")[2]
                if introduction == before.lines[-1] and len(introduction) <= _LONGEST_INTRODUCTION:
                    before.lines.pop()
                blocks.append(
                    Block(kind, section, [introduction, *run] if len(introduction) <= _LONGEST_INTRODUCTION else run)
                )
            else:
                blocks.append(Block(kind, section, run))
    blocks = [block for block in blocks if block.lines]
    lead = [block for block in blocks if block.section is None]
    return [*lead, *(Block("infobox", "Infobox", lines) for lines in page.infoboxes), *blocks[len(lead) :]]


def _sections(text: str) -> Iterator[tuple[str | None, list[str]]]:
    headings: list[tuple[int, str]] = []
    lines: list[str] = []
    for line in [*text.split("\n"), "==end=="]:
        line = line.strip()
        bare = line.rstrip(UNKNOWN + BREAK + " ")
        if not (len(bare) > 2 and bare[0] == bare[-1] == "="):
            lines.append(line)
            continue
        if not any(_APPARATUS.fullmatch(name) for _, name in headings):
            yield (" / ".join(name for _, name in headings if name) or "Untitled") if headings else None, lines
        level = min(len(bare) - len(bare.lstrip("=")), 6)
        name = plain(bare.strip("=").replace(UNKNOWN, ""))[:_LONGEST_HEADING]
        headings, lines = [*(heading for heading in headings if heading[0] < level), (level, name)], []


def _runs(lines: list[str]) -> Iterator[tuple[Kind, list[str]]]:
    """Paragraphs, runs of list items and tables, in order."""
    tables: list[list[str]] = []  # the open ones, outermost first
    paragraph: list[str] = []
    items: list[str] = []
    for line in [*lines, ""]:
        opens_table = line.lstrip(": " + BREAK + UNKNOWN).startswith("{|")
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
