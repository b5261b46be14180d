"""Citations whose fields are spelled out: as "Title: ...; Authors: ...", or in the columns of a Markdown table."""

from collections.abc import Iterator

import regex

from localfact.checks.citations.bylines import YEAR, split_byline
from localfact.checks.citations.citation import Citation
from localfact.sources.papers.identifiers import identifiers_in
from localfact.text.sentences import trim
from localfact.types import Span

_FIELD = (
    r"[*_]{0,2}(?:(?P<title>(?:Paper |Article )?Title|Paper|标题|题目|Название)"
    r"|(?P<authors>Authors?|Author\(s\)|作者|Авторы?)"
    r"|(?P<year>(?:Publication )?Year(?: of [Pp]ublication)?|Published|Date|年份|Год)"
    r"|(?P<venue>Journal|Venue|Conference|Published in|期刊|Журнал)|(?P<link>DOI|arXiv(?: ID)?|URL|Link))[*_]{0,2}"
)
_LABEL = regex.compile(rf"{_FIELD}[:：][*_]{{0,2}}[ \t]*")
_COLUMN = regex.compile(_FIELD)
_LABEL_GAP = regex.compile(r"[ \t\r]*\n[ \t>]*(?:[-*•+][ \t]+)?|")
# A list item that is a title and nothing else, on the line above the labels.
_HEADLINE = regex.compile(
    rf"^[ \t#*]*(?:(?:\d{{1,3}}[.)]|[-•])[ \t]+|(?<=\*\*|#[ ]))(?P<whole>(?P<title>[^\n]{{8,300}}?)"
    rf"(?:[ ]\((?P<year>{YEAR})\))?\**)[ \t\r]*\n[ \t>]*(?:[-*•+][ \t]+)?\Z",
    regex.MULTILINE,
)
_TABLE = regex.compile(r"^[ \t]*(\|.*)\n[ \t]*\|[ \t:|-]+\r?(?:\n[ \t]*(\|.*))+", regex.MULTILINE)
_VALUE = regex.compile(r"(?:[^()]|\([^()]*\))*")
_DECORATION = ' \t\r;,.|*_"“”《》«»；，。'
_LONGEST_VALUE = 2000


def find_labelled(text: str) -> Iterator[Citation]:
    labels = list(_LABEL.finditer(text))
    fields: dict[str, str] = {}
    span = Span(0, 0)
    for place, label in enumerate(labels):
        if fields and (label.lastgroup in fields or not _LABEL_GAP.fullmatch(text, span.end, label.start())):
            yield from _under_headline(text, span, fields)
            fields = {}
        limit = labels[place + 1].start() if place + 1 < len(labels) else label.end() + _LONGEST_VALUE
        value = _VALUE.match(text[label.end() : limit].partition("\n")[0])
        end = label.end() + (value.end() if value else 0)
        span = Span(span.start if fields else label.start(), end)
        fields[str(label.lastgroup)] = text[label.end() : end]
    yield from _under_headline(text, span, fields)


def find_in_tables(text: str) -> Iterator[Citation]:
    for table in _TABLE.finditer(text):
        columns = [_COLUMN.fullmatch(heading.strip()) for heading in table[1].split("|")]
        for row in map(Span._make, table.spans(2)):
            cells = zip(columns, row.of(text).split("|"), strict=False)
            yield from _citation(text, row, {str(column.lastgroup): cell for column, cell in cells if column})


def _under_headline(text: str, span: Span, fields: dict[str, str]) -> Iterator[Citation]:
    headline = None if "title" in fields else _HEADLINE.search(text, max(0, span.start - 400), span.start)
    if headline:
        span = Span(headline.start("whole"), span.end)
        fields = {"title": headline["title"], "year": headline["year"] or "", **fields}
    return _citation(text, span, fields)


def _citation(text: str, span: Span, written: dict[str, str]) -> Iterator[Citation]:
    fields = {name: value.strip(_DECORATION) for name, value in written.items()}
    if fields.get("title") and fields.get("authors"):
        names, more = split_byline(fields["authors"])
        year = regex.search(YEAR, " ".join(fields.get(name, "") for name in ("year", "venue", "authors")))
        dois, arxiv = identifiers_in(span.of(text))
        yield Citation(
            trim(text, span),
            "prose",
            title=regex.sub(r"^\[(.*)\]\(\S*\)$", r"\1", fields["title"]),
            authors=tuple(filter(None, (regex.sub(rf"\(?{YEAR}\)?", "", name).strip() for name in names))),
            more_authors=more,
            year=int(year[0]) if year else None,
            venue=fields.get("venue") or None,
            dois=dois,
            arxiv=arxiv,
            scholarly=bool(more or dois or arxiv or "venue" in fields or len(names) > 1),
        )
