"""Cutting an XML dump into records. Each is parsed alone, so a broken one costs only itself, and no DTD is read.

lxml's `iterparse` stops at the first fault, and cannot share the parsing among processes.
"""

import re
from collections.abc import Iterator
from typing import TextIO

from lxml import etree

from localfact.sources.base import Piece, Problems

_CHUNK = 1 << 20
_LONGEST_TAG = 10_000  # or comment
_PARSER = etree.XMLParser(resolve_entities=False, no_network=True, huge_tree=True, remove_comments=True)


def pieces(text: TextIO, problems: Problems, tags: str, root: str | None = None) -> Iterator[Piece]:
    """Each whole element that the regular expression `tags` names, and the start tag of `root`."""
    line, opened_at, in_root, parts = 1, 0, False, list[str]()
    for between, tag in _split_at_tags(text, f"{tags}|{root}" if root else tags):
        line += between.count("\n")
        if opened_at:
            parts.append(between)
        if tag is None:
            continue
        closing, name = tag.groups()
        if opened_at and closing and name != root:
            yield f"line {opened_at}", "".join(parts) + tag[0]
        elif opened_at:
            problems.skip(opened_at, "it is never closed")
        elif closing and name != root:
            problems.skip(line, "it is closed, but was never opened")
        opened_at, parts = (0, []) if closing or name == root else (line, [tag[0]])
        if name == root and (in_root := not closing and not tag[0].endswith("/>")):
            yield f"line {line}", tag[0]
        line += tag[0].count("\n")
    if opened_at:
        problems.stop_early(f"is cut short in the record that starts on line {opened_at}")
    elif in_root:
        problems.stop_early("is cut short (it has no closing tag)")


def element(piece: Piece, problems: Problems) -> etree._Element | None:
    place, xml = piece
    try:
        return etree.fromstring(xml.encode(), _PARSER)
    except UnicodeEncodeError:
        problems.skip(None, f"{place}: it is not in the file's declared encoding")
    except etree.XMLSyntaxError as error:
        problems.skip(None, f"{place}: it is not valid XML: {error.msg.partition(', line ')[0].strip()}")
    return None


def _split_at_tags(text: TextIO, tags: str) -> Iterator[tuple[str, re.Match[str] | None]]:
    rest = rf"{{0,{_LONGEST_TAG - 100}}}"
    boundary = re.compile(rf"<(?:!--(?:(?!<!--).){rest}?-->|(/?)(?:\w{{1,20}}:)?({tags})(?:\s[^<>]{rest})?>)", re.S)
    waiting, chunk = "", " "
    while chunk:
        waiting += (chunk := text.read(_CHUNK))
        position, whole = 0, len(waiting) - (_LONGEST_TAG if chunk else 0)  # the end may hold half a tag
        for tag in boundary.finditer(waiting):
            if tag.start() >= whole:
                break
            yield (waiting[position : tag.start()], tag) if tag[2] else (waiting[position : tag.end()], None)
            position = tag.end()
        kept = max(position, whole)
        yield waiting[position:kept], None
        waiting = waiting[kept:]
