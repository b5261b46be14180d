"""BibTeX's syntax: entries with their offsets, macros, concatenation and cross-references."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from localfact.types import Span

ENTRY_LINE = re.compile(r"\n[ \t\ufeff]*@\s*[A-Za-z]+\s*[{(]")

_START = re.compile(r"^[ \t]*%.*|(?<![\w@])@[ \t]*([A-Za-z]+)\s*([{(])", re.MULTILINE)
_KEY = re.compile(r"\s*([^,={}\n]*?)\s*(?:,|(?=[})]\s*$)|\n)|")
_GAP = r"(?:[\s,]|%[^\n]*)*+"
_FIELD = re.compile(rf"{_GAP}(?:([^\s,={{}}()\"#]+)\s*=\s*|([}})]))")
_SHALLOW_VALUE = re.compile(r"\{((?:[^{}]++|\{[^{}]*+\})*+)\}")
_BARE_VALUE = re.compile(r'[^\s,#{}()"]*')
_JOIN = re.compile(r"\s*#\s*")
_DELIMITER = re.compile(r'\\"|[{}"]')
_FIELD_LINE = re.compile(r'\s*([\w-]+)\s*=\s*(?:[{"]|(?=\d))([^=]*?)[}"]?,?')
_BLOCK_END = re.compile(r"\n\s*\n|\n```")
_AFTER_A_FAULT = 3000
_CONTAINERS = ("proceedings", "book", "collection", "mvbook", "mvproceedings", "periodical")
_INHERITED = ("booktitle", "journal", "journaltitle", "year", "date")


@dataclass
class Entry:
    kind: str  # in lower case, like the names of fields
    key: str
    span: Span
    fields: dict[str, str] = field(default_factory=dict)  # still TeX
    undefined: list[str] = field(default_factory=list)  # fields left out, because they use an unknown macro
    problem: str | None = None


def parse_entries(text: str, macros: dict[str, str]) -> Iterator[Entry]:
    """`@string`s are added to `macros`. A broken entry comes with a `problem`, and ends where the next begins."""
    position = limit = searched = 0
    while start := _START.search(text, position):
        position = start.end()
        if start[1] is None:
            continue
        if limit < position:
            following = ENTRY_LINE.search(text, position)
            limit = following.start() if following else len(text)
        entry = Entry(start[1].lower(), "", Span(start.start(), limit))
        is_inline = entry.kind in ("comment", "preamble") or text[start.start() - 1] != "\n"
        # What was searched in vain for one closing brace is not searched through again for each that follows.
        reach = position + _AFTER_A_FAULT if position < searched and is_inline else len(text)
        if entry.kind in ("comment", "preamble"):
            end = _closing(text, position, reach, "}") if start[2] == "{" else position
            position, searched = (end, searched) if end else (position, len(text))
            continue
        if entry.kind != "string" and (key := _KEY.match(text, position, limit)):
            entry.key, position = key[1] or "", key.end()
        try:
            position = _read_fields(entry, text, position, min(limit, reach), macros)
        except ValueError as error:
            entry.problem = str(error)
            gap, searched = _BLOCK_END.search(text, start.start(), limit), max(searched, limit)
            position = start.start() + len(text[start.start() : gap.start() if gap else limit].rstrip())
        entry.span = Span(start.start(), position)
        if entry.kind == "string" and entry.problem is None:
            macros.update(entry.fields)
        else:
            yield entry


def _read_fields(entry: Entry, text: str, position: int, limit: int, macros: dict[str, str]) -> int:
    name = ""
    while head := _FIELD.match(text, position, limit):
        if head[2]:
            return head.end()
        name = head[1].lower()
        value, position = _read_value(text, head.end(), limit, macros, name)
        if value is None:
            entry.undefined.append(name)
        else:
            entry.fields.setdefault(name, value)
    if not text[position:limit].strip(", \t\r\n`"):
        raise ValueError("its braces do not balance")
    raise ValueError(f"a brace, a quote or `=` is missing after {f'its `{name}` field' if name else 'its key'}")


def _read_value(text: str, position: int, limit: int, macros: dict[str, str], name: str) -> tuple[str | None, int]:
    value: str | None = ""
    while True:
        piece: str | None
        if shallow := _SHALLOW_VALUE.match(text, position, limit):
            piece, position = shallow[1], shallow.end()
        elif text.startswith(("{", '"'), position, limit):
            end = _closing(text, position + 1, limit, "}" if text[position] == "{" else '"')
            if end is None:
                raise ValueError(f"its `{name}` field is never closed")
            piece, position = text[position + 1 : end - 1], end
        else:
            bare = _BARE_VALUE.match(text, position, limit)
            word = bare[0] if bare else ""
            piece, position = word if word[:1].isdigit() else macros.get(word.lower()), position + len(word)
        value = None if value is None or piece is None else value + piece
        if value and len(value) > len(text) + 100_000:
            raise ValueError(f"the macros in its `{name}` field grow without bound")
        if not (join := _JOIN.match(text, position, limit)):
            return value, position
        position = join.end()


def _closing(text: str, position: int, limit: int, closer: str) -> int | None:
    depth = 0
    for delimiter in _DELIMITER.finditer(text, position, limit):
        if depth == 0 and delimiter[0] == closer:
            return delimiter.end()
        depth += {"{": 1, "}": -1}.get(delimiter[0], 0)
    return None


def mended(entry: Entry, text: str) -> Entry | None:
    """A broken entry with one field on each line, read line by line."""
    lines = entry.span.of(text).rstrip("})\t\r\n ").splitlines()[1:]
    matches = [match for line in lines if (match := _FIELD_LINE.fullmatch(line.rstrip()))]
    fields = {match[1].lower(): match[2] for match in matches}
    if len(matches) < len(lines) or not entry.span.of(text).rstrip().endswith("}") or "title" not in fields:
        return None
    return Entry(entry.kind, entry.key, entry.span, fields)


def with_crossrefs(entries: Iterable[Entry]) -> Iterator[Entry]:
    """Fill in venue and year from the entry named by `crossref`. An entry that precedes its parent waits for it."""
    parents: dict[str, dict[str, str]] = {}
    waiting: dict[str, list[Entry]] = {}
    for entry in entries:
        fields, key = entry.fields, entry.key.lower()
        if entry.kind in _CONTAINERS or key in waiting:
            parents[key] = {"booktitle": fields.get("title", "")} | {n: fields[n] for n in _INHERITED if n in fields}
            for child in waiting.pop(key, ()):
                child.fields = parents[key] | child.fields
                yield child
        parent = fields.get("crossref", "").strip().lower()
        if parent and parent not in parents and not {"booktitle", "year"} <= fields.keys():
            waiting.setdefault(parent, []).append(entry)
        else:
            entry.fields = parents[parent] | fields if parent and parent in parents else fields
            yield entry
    for orphans in waiting.values():
        yield from orphans
