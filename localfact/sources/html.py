"""HTML as blocks, for users' pages and for Wikipedia as it is rendered."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lxml import etree

from localfact.sources.base import Block, Kind, Unreadable
from localfact.sources.infoboxes import Field, field_lines
from localfact.sources.lines import GAP, formula, has_words, join_parts, raised, tidy, without_stray_punctuation
from localfact.sources.outline import Outline
from localfact.sources.tables import Cell, guess_header, row_lines

Element = etree._Element

_UNSEEN_TAGS = frozenset(
    "head title script style template noscript nav button select textarea svg canvas iframe object audio video map "
    "del s strike rt rp xml".split()
)
_UNSEEN_CLASSES = frozenset("headerlink sr-only visually-hidden footnote-ref footnote-backref".split())
_UNSEEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)
_WIKI_APPARATUS = frozenset(
    "reference references mw-ref reflist mw-references-wrap refbegin navbox vertical-navbox sidebar navbar metadata "
    "ambox hatnote dablink rellink noprint nomobile mw-editsection thumb gallery toc catlinks printfooter sortkey "
    "shortdescription sistersitebox side-box portalbox authority-control navigation-not-searchable infobox-caption "
    "infobox-image mw-empty-elt mw-jump-link mw-indicators mw-kartographer-map geo-nondefault geo-multi-punct "
    "ext-phonos IPA-label error mw-ext-cite-error noexcerpt locmap legend".split()
)
_ZIM_FOOTER = re.compile(r"<!--htdig_noindex-->.{0,3000}?<!--/htdig_noindex-->", re.S)
_DISAMBIGUATION = re.compile(r'property="mw:PageProp/disambiguation"|id="disambigbox"')
_RENDERED_BY_MEDIAWIKI = re.compile(r"""class=["'][^"'<>]{0,200}\bmw-parser-output""")
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = frozenset(
    "p div section article main header footer aside blockquote pre address figure figcaption details summary form "
    "fieldset legend center hr ul ol li dl dt dd table caption tr td th body".split()
).union(_HEADINGS)
_ITEMS = ("li", "dt", "dd")
_TEX_WRAPPER = re.compile(r"\{\\(?:display|text)style (.*)\}", re.S)
_BOLD = re.compile(r"font-weight\s*:\s*(?:bold|[6-9]00)", re.I)
_SPAN = re.compile(r"\s*0*([1-9][0-9]{0,3})")
_BREAK = "\0"  # which the parser leaves in no text
_SHORTEST_RUN_ON = 12


class Page(NamedTuple):
    title: str | None
    blocks: list[Block]


def read_page(html: str, *, is_wiki: bool = False, is_checked: bool = False) -> Page:
    """A wiki's disambiguation page has no blocks."""
    if is_wiki and _DISAMBIGUATION.search(html):
        return Page(None, [])
    is_wiki = is_wiki or bool(_RENDERED_BY_MEDIAWIKI.search(html))
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, no_network=True, huge_tree=True)
    # The parser would drop whatever follows the closing tags.
    html = re.sub(r"(?i)</(?:body|html)\s*>|\0", "", _ZIM_FOOTER.sub("", html) if is_wiki else html)
    root = etree.fromstring(html.encode(errors="replace"), parser) if html.strip() else None
    if any("depth" in error.message for error in parser.error_log):
        raise Unreadable("has tags nested too deeply to be read", "mend its HTML")
    if root is None:
        return Page(None, [])
    title = tidy(root.findtext("head/title") or "")
    if is_checked:
        _spell_out(root)
    _prune(root, is_wiki)
    tops = list(root.iter("h1"))
    if len(tops) == 1 and next(root.iter(*_HEADINGS)) is tops[0] and (heading := _flat(tops[0], " ")):
        # A site's name and a page's subject may stand in either place, so keep both.
        title = heading if not title or heading in title or is_wiki else f"{title}: {heading}"
        _replace(tops[0], "")
    return Page(title or None, _blocks(root, is_wiki, is_checked))


def _classes(element: Element) -> list[str]:
    return element.get("class", "").split()


def _replace(element: Element, text: str) -> None:
    element.clear(keep_tail=True)  # type: ignore[call-arg]
    element.tag, element.text = "span", text


def _spell_out(root: Element) -> None:
    """Put into the text what a check needs and an index does not: lists' numbers, links to references, TeX."""
    for listing in root.iter("ol"):
        number = _whole_number(listing, "start", 1) - 1
        for item in listing.iterchildren("li"):
            number = _whole_number(item, "value", number + 1)
            parts = ((part, event) for event, part in etree.iterwalk(item, events=("start", "end")))
            texts = ((part, "text" if event == "start" else "tail") for part, event in parts)
            part, side = next(
                ((part, side) for part, side in texts if (getattr(part, side) or "").strip()), (item, "text")
            )
            if (text := getattr(part, side) or "").strip() and not re.match(rf"\s*\[?{number}\b", text):
                setattr(part, side, f"{number}. {text}")
    for link in root.iterfind(".//sup//a"):
        link.tag = "span"
    for element in list(root.iter("math")):
        if tex := element.get("alttext") or element.findtext(".//annotation"):
            _replace(element, "$" + tidy(_TEX_WRAPPER.sub(r"\1", tex)) + "$")


def _whole_number(element: Element, attribute: str, default: int) -> int:
    return int(found[1]) if (found := _SPAN.match(element.get(attribute, ""))) else default


def _prune(root: Element, is_wiki: bool) -> None:
    """Empty what a reader does not see as text, and spell out superscripts and formulas."""
    waiting = list(root)
    while waiting:
        element = waiting.pop()
        tag, classes = element.tag, _classes(element)
        if tag == "math" or "mwe-math-element" in classes:
            tex = next((text for part in element.iter() if (text := part.get("alttext") or part.get("alt"))), GAP)
            _replace(element, formula(tidy(_TEX_WRAPPER.sub(r"\1", tex))))
        elif _is_unseen(element, classes) or (is_wiki and (tag == "figure" or not _WIKI_APPARATUS.isdisjoint(classes))):
            if tag in ("td", "th"):  # which must keep its place in its row
                element[:], element.text = [], None
            else:
                _replace(element, " " if tag in _BLOCKS else "")
        elif element.get("role") == "img" and (label := element.get("aria-label") or element.get("title")):
            _replace(element, tidy(label))  # such as a rating in stars
        elif tag == "sup":
            is_footnote = any(link.get("href", "").startswith("#") for link in element.iter("a"))
            text = raised(tidy("".join(map(str, element.itertext()))), _character_before(element))
            _replace(element, "" if is_footnote else text)
        else:
            waiting += element


def _is_unseen(element: Element, classes: list[str]) -> bool:
    return (
        element.tag in _UNSEEN_TAGS
        or not _UNSEEN_CLASSES.isdisjoint(classes)
        or element.get("role") == "navigation"
        # A tab that is not in front is still part of the page.
        or (
            (element.get("hidden") is not None or bool(_UNSEEN_STYLE.search(element.get("style", ""))))
            and element.get("role") != "tabpanel"
            and element.tag != "body"
        )
    )


def _character_before(element: Element) -> str:
    before, parent = element.getprevious(), element.getparent()
    if before is not None:
        return (before.tail or before.text or "")[-1:]
    return (parent.text or "")[-1:] if parent is not None else ""


def _flat(element: Element, separator: str = ", ") -> str:
    """All of an element on one line."""
    parts = []
    for event, part in etree.iterwalk(element, events=("start", "end")):
        if part.tag in _BLOCKS or part.tag == "br":
            parts.append(_BREAK)
        parts.append((part.text if event == "start" else part.tail if part is not element else "") or "")
    return join_parts([line for part in "".join(parts).split(_BREAK) if (line := tidy(part))], separator)


def _blocks(root: Element, is_wiki: bool, is_checked: bool) -> list[Block]:
    outline, parts, open_items = Outline(is_wiki=is_wiki), list[str](), 0

    def end_paragraph() -> None:
        kind: Kind = "list" if open_items else "prose"
        lines = _lines("".join(parts))
        outline.add(kind, [without_stray_punctuation(line) for line in lines] if is_wiki else lines)
        parts.clear()

    walker = etree.iterwalk(root, events=("start", "end"))
    for event, element in walker:
        tag, starts = element.tag, event == "start"
        follows_term = tag == "dd" and starts and (term := element.getprevious()) is not None and term.tag == "dt"
        if follows_term and tidy("".join(parts)):
            parts[:] = ["".join(parts).rstrip().rstrip(":"), ": "]
        elif tag in _BLOCKS and parts and (starts or tag != "dt"):
            end_paragraph()
        if tag in _ITEMS:
            open_items += 1 if starts else -1
        if not starts:
            parts.append(element.tail or "")
        elif tag == "br":
            parts.append(_BREAK)
        elif tag in _HEADINGS:
            if name := _flat(element, " "):
                outline.heading(_HEADINGS[tag], name)
            walker.skip_subtree()
        elif tag == "pre" and is_checked:
            classes = " ".join(part.get("class", "") for part in element.iter("pre", "code"))
            language, code = re.search(r"lang(?:uage)?-(\w+)|$", classes), "".join(map(str, element.itertext()))
            outline.add("prose", [f"```{(language and language[1]) or ''}\n{code.strip(chr(10))}\n```"])
            walker.skip_subtree()
        elif tag == "pre":
            outline.add("list", _lines(_BREAK.join("".join(map(str, element.itertext())).split("\n")), runs_on=False))
            walker.skip_subtree()
        elif tag == "table" and is_wiki and any(name.startswith("infobox") for name in _classes(element)):
            outline.add("infobox", [without_stray_punctuation(line) for line in field_lines(_fields(element))])
            walker.skip_subtree()
        elif tag == "table" and _holds_data(element):
            outline.add("table", row_lines(*_table(element)))
            walker.skip_subtree()
        else:
            parts.append(element.text or "")
    end_paragraph()
    return outline.finish()


def _lines(text: str, *, runs_on: bool = True) -> list[str]:
    """A line break ends a line, unless the sentence goes on after it."""
    lines: list[list[str]] = []
    for line in filter(has_words, map(tidy, text.split(_BREAK))):
        if runs_on and lines and line[0].islower() and len(lines[-1][-1]) >= _SHORTEST_RUN_ON:
            lines[-1].append(line)
        else:
            lines.append([line])
    return [" ".join(line) for line in lines]


def _rows(table: Element) -> list[list[Element]]:
    # Generators put cells into forms and fonts, so go by the nearest table and row, not by the parent.
    rows: list[list[Element]] = [[]]
    footer: list[list[Element]] = []
    walker = etree.iterwalk(table, events=("start",))
    row = rows[0]
    for _, element in walker:
        if element.tag == "tr":
            parent = element.getparent()
            (footer if parent is not None and parent.tag == "tfoot" else rows).append(row := [])
        elif element.tag in ("td", "th"):
            row.append(element)
            walker.skip_subtree()
    return [row for row in rows + footer if row]


def _holds_data(table: Element) -> bool:
    """Or else it only lays the page out, and is read as paragraphs."""
    if table.get("role") == "presentation" or next(table.iter("h1", "h2"), None) is not None:
        return False
    rows = _rows(table)
    if any(cell.tag == "th" for row in rows for cell in row):
        return True
    return any(len(row) > 1 for row in rows) and table.find(".//table") is None


def table_cells(html: str) -> tuple[list[list[Cell]], str]:
    """The rows and the caption of the first table, if it holds data."""
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, no_network=True)
    root = etree.fromstring(html.replace("\0", "").encode(errors="replace"), parser)
    if root is not None:
        _prune(root, is_wiki=False)
    table = None if root is None else root.find(".//table")
    return _table(table) if table is not None and _holds_data(table) else ([], "")


def _table(table: Element) -> tuple[list[list[Cell]], str]:
    rows = [[_cell(cell) for cell in row] for row in _rows(table)]
    guess_header(rows)
    caption = table.find("caption")
    return rows, "" if caption is None else _flat(caption, " ")


def _cell(element: Element) -> Cell:
    group = next(element.iterancestors("thead", "table"))
    is_header = element.tag == "th" or group.tag == "thead"
    text = _flat(element, " " if is_header else ", ")
    rows, columns = _whole_number(element, "rowspan", 1), _whole_number(element, "colspan", 1)
    bold = next(
        (part for part in element.iter() if part.tag in ("b", "strong") or _BOLD.search(part.get("style", ""))), None
    )
    return Cell(text, is_header, rows, columns, is_bold=bold is not None and _flat(bold) == text)


def _fields(infobox: Element) -> Iterator[Field]:
    for number, (first, *others) in enumerate(_rows(infobox)):
        if len(others) > 1 and first.tag == "td":  # neighbours in a series, or pictures with their captions
            if all(cell.find(".//img") is None for cell in others):
                yield Field("", "; ".join(filter(None, (_flat(cell, " ") for cell in (first, *others)))))
        elif others:
            yield Field(_flat(first, " "), "; ".join(filter(None, (_flat(cell, "; ") for cell in others))))
        elif first.tag == "th":
            if number and "infobox-above" not in _classes(first):  # that one is the subject's name
                yield Field(_flat(first, " "), None)
        elif (inner := first.find(".//table")) is not None and inner.find(".//table") is None:
            yield from _fields(inner)
        elif next(first.iter("img", "figure-inline"), None) is None:  # or else it is a picture's caption
            yield Field("", _flat(first, "; "))
