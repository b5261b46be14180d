"""Citations with named fields: as "Title: ...; Authors: ...", in the columns of a Markdown table, or as RIS."""

from collections.abc import Iterator
from dataclasses import replace

import regex

from localfact.checks.citations.citation import Citation
from localfact.checks.citations.extract.reference_styles import split_venue
from localfact.checks.citations.match.fields import join_names
from localfact.checks.citations.parts.bylines import BYLINE, YEAR, split_byline
from localfact.checks.citations.parts.numbering import Numbering
from localfact.index.catalogue.venues import names_a_venue
from localfact.sources.papers.identifiers import identifiers_in
from localfact.text import months
from localfact.text.sentences import trim
from localfact.types import Span

_FIELD = (
    r"[*_]{0,2}(?:(?P<title>(?:Paper |Article )?Title|Paper|Titel|Titre|T[íi]tulo|标题|题目|Название)"
    r"|(?P<authors>Authors?|Author\(s\)|Autor(?:en|in|es)?|Verfasser|Auteurs?|作者|Авторы?)"
    r"|(?P<year>(?:Publication )?Year(?: of [Pp]ublication)?|Published|(?:Publication )?Date|(?:发表)?年份|发表时间"
    r"|(?:Erscheinungsj|J)ahr|Année|Año|Год(?: публикации| издания)?)"
    r"|(?P<venue>Journal|Venue|Conference|Published in|Zeitschrift|Revue|Revista|期刊|会议|Журнал|Конференция)"
    r"|(?P<volume>Volumen?|Vol\.|Band|Том)|(?P<issue>Issue|Heft)|(?P<pages>Pages|Seiten|Páginas|Страницы|页码)"
    r"|(?P<link>DOI|arXiv(?: ID)?|URL|Link|链接|Ссылка))[*_]{0,2}"
)
_LABEL = regex.compile(rf"{_FIELD}[ \u00a0\u202f]?[:：][*_]{{0,2}}[ \t]*")
_COLUMN = regex.compile(_FIELD)
_NEXT_LINE = r"(?:[ \t\r]*\n){1,2}[ \t>]*(?:[-*•+][ \t]+)?"
_REMARK = (
    r"[*_]{0,2}(?:Summary|Abstract|Description|(?:Key|Main) [\w ]{1,20}|Contributions?|Notes?|Citations|Impact"
    r"|Relevance|Significance|Institution|Affiliation|简介|摘要|(?:主要)?贡献|机构|Описание|Аннотация)[*_]{0,2}[:：].*"
)
_LABEL_GAP = regex.compile(rf"(?:{_NEXT_LINE}{_REMARK}){{0,4}}{_NEXT_LINE}|")
_EMPTY_LINE = regex.compile(r"\n\s*\n")
_LATER_LINE = regex.compile(
    rf"\n[ \t>]*(?:[-*•+][ \t]+)?(?:{_LABEL.pattern}(.*)"
    r"|(?P<year>Published|Presented) (?:in|at) ((?:(?!, \p{Ll}|\. ).)*))"
)
_ITEM_END = regex.compile(r"\n(?![ \t]+[^\s\d]|[-*•+ ]*(?:\p{L}[\p{L} ]{1,20}\**[:：]))|\Z")
_MONTH_OR_DAY = regex.compile(
    rf"\b{months.MONTH}"
    r"|\b(?:in|the)\b|\d+(?:st|nd|rd|th|[年月日]|\s?г\b\.?)?"
)
# A list item that is a title and nothing else, on the line above the labels.
_HEADLINE = regex.compile(
    rf"^[ \t#*]*(?:(?:\d{{1,3}}[.)]|[-•])[ \t]+|(?<=\*\*|#[ ]))(?P<whole>(?P<title>[^\n]{{8,300}}?)"
    rf"(?:[ ]\((?P<year>{YEAR})\))?\**)[ \t\r]*\n[ \t>]*(?:[-*•+][ \t]+)?\Z",
    regex.MULTILINE,
)
# A title in bold, and nothing but its authors, venue and year on the next line.
_STACKED = regex.compile(
    rf"^[ \t#]*(?:(?:\d{{1,3}}[.)]|[-•*])[ \t]+)?(?P<whole>\*\*(?:\d{{1,3}}\.[ ])?(?P<title>[^\n*]{{8,300}})\*\*"
    rf"(?:[ ]\((?P<year>{YEAR})\))?[ \t\r]*\n[ \t>]*(?:[-•][ \t]+)?[*_]?(?:[Bb]y[ ])?"
    rf"(?P<authors>{BYLINE}(?:,\s{BYLINE})*?)[*_]?"
    rf"(?P<rest>(?:[,.]?[ ]|[ ][–—-][ ])\(?[*_]?(?:\p{{Lu}}[^\n.:]{{1,80}}?)?{YEAR}\)?)?[.*_]{{0,2}})[ \t\r]*$",
    regex.MULTILINE,
)
_TABLE = regex.compile(r"^[ \t]*(\|.*)\n[ \t]*\|[ \t:|-]+\r?(?:\n[ \t]*(\|.*))+", regex.MULTILINE)
_VALUE = regex.compile(r"(?:[^()]|\([^()]*\))*")
_RIS = regex.compile(r"^TY {1,2}- .*(?:\n(?!TY )(?P<tag>[A-Z][A-Z\d]) {1,2}-(?P<value>.*))+", regex.MULTILINE)
_RIS_TAGS = {
    "title": ("TI", "T1"),
    "authors": ("AU", "A1"),
    "year": ("PY", "Y1"),
    "venue": ("JO", "JF", "T2", "JA"),
    "volume": ("VL",),
    "issue": ("IS",),
    "pages": ("SP", "EP"),
}
_DECORATION = ' \t\r;,.|*_"“”《》«»；，。'
_LONGEST_VALUE = 2000


def find_labelled(text: str) -> Iterator[Citation]:
    labels = list(_LABEL.finditer(text))
    fields: dict[str, str] = {}
    span, is_tight = Span(0, 0), False
    for place, label in enumerate(labels):
        gap = _LABEL_GAP.fullmatch(text, span.end, label.start()) if fields else None
        # An empty line ends an entry, unless all its fields stand so far apart.
        is_apart = gap is not None and _EMPTY_LINE.search(gap[0]) is not None
        if fields and (label.lastgroup in fields or not gap or (is_apart and is_tight)):
            yield from _under_headline(text, span, fields)
            fields = {}
        is_tight = bool(fields) and not is_apart
        limit = labels[place + 1].start() if place + 1 < len(labels) else label.end() + _LONGEST_VALUE
        value = _VALUE.match(text[label.end() : limit].partition("\n")[0])
        end = label.end() + (value.end() if value else 0)
        span = Span(span.start if fields else label.start(), end)
        fields[str(label.lastgroup)] = text[label.end() : end]
    yield from _under_headline(text, span, fields)


def find_stacked(text: str) -> Iterator[Citation]:
    for item in _STACKED.finditer(text):
        names, more = split_byline(item["authors"])
        when = f"{item['rest'] or ''} {item['year'] or ''}"
        if more or (when.strip() and len(names) > 1):
            fields = {"title": item["title"], "authors": item["authors"], "year": when}
            for citation in _citation(text, Span(*item.span("whole")), fields):
                yield replace(citation, scholarly=more or names_a_venue(citation.venue or ""))


def with_later_lines(text: str, citation: Citation, limit: int) -> Citation:
    """With what the rest of its list item adds, such as "Published in: ICML". `limit` is where the next one starts."""
    ending = _ITEM_END.search(text, citation.span.end, limit)
    lines = list(_LATER_LINE.finditer(text, citation.span.end, ending.start() if ending else limit))
    if not lines:
        return citation
    fields = {
        name: line.groups()[-1] or line.groups()[-2] or ""
        for line in lines
        for name in ("year", "venue", "link", *Numbering._fields)
        if line[name]
    }
    year, venue = _when_and_where(fields)
    dois, arxiv = identifiers_in(*(line[0] for line in lines))
    stated = {"year": year, "venue": venue}
    return replace(
        citation,
        year=citation.year or year,
        venue=citation.venue or venue,
        far_fields=tuple(name for name in citation.far_fields if getattr(citation, name, "") != stated.get(name)),
        numbering=citation.numbering if any(citation.numbering) else _numbering(fields, year),
        dois=citation.dois or dois,
        arxiv=citation.arxiv or arxiv,
    )


def _when_and_where(fields: dict[str, str]) -> tuple[int | None, str | None]:
    """Either label may hold both: "Published: ICML 2019"."""
    year = regex.search(YEAR, " ".join(fields.get(name, "") for name in ("year", "venue", "authors")))
    venue, beside_year = (
        _MONTH_OR_DAY.sub("", fields.get(name, "")).strip(f"{_DECORATION}()（）-–—") for name in ("venue", "year")
    )
    is_named = beside_year != beside_year.lower() and names_a_venue(beside_year)  # not "a major conference"
    named = fields["venue"].strip(_DECORATION) if venue else beside_year if is_named else None
    return int(year[0]) if year else None, named


def _numbering(fields: dict[str, str], year: int | None) -> Numbering:
    """Under labels of their own, or after the venue's name."""
    labelled = " ".join(f"{name} {fields[name].strip(_DECORATION)}," for name in Numbering._fields if fields.get(name))
    return split_venue(f"{fields.get('venue') or fields.get('year', '')}, {labelled}", year)[1]


def find_in_tables(text: str) -> Iterator[Citation]:
    for table in _TABLE.finditer(text):
        columns = [_COLUMN.fullmatch(heading.strip()) for heading in table[1].split("|")]
        for row in map(Span._make, table.spans(2)):
            cells = zip(columns, row.of(text).split("|"), strict=False)
            yield from _citation(text, row, {str(column.lastgroup): cell for column, cell in cells if column})


def find_ris(text: str) -> Iterator[Citation]:
    for record in _RIS.finditer(text):
        lines = list(zip(record.captures("tag"), map(str.strip, record.captures("value")), strict=True))
        found = {name: [value for tag, value in lines if tag in tags] for name, tags in _RIS_TAGS.items()}
        fields = {name: values[0] for name, values in found.items() if values}
        fields |= {"authors": join_names(found["authors"]), "pages": "-".join(found["pages"])}
        yield from _citation(text, Span(*record.span()), fields | {"year": fields.get("year", "")[:4]})


def _under_headline(text: str, span: Span, fields: dict[str, str]) -> Iterator[Citation]:
    headline = None if "title" in fields else _HEADLINE.search(text, max(0, span.start - 400), span.start)
    if headline:
        span = Span(headline.start("whole"), span.end)
        fields = {"title": headline["title"], "year": headline["year"] or "", **fields}
    return _citation(text, span, fields)


def _citation(text: str, span: Span, written: dict[str, str]) -> Iterator[Citation]:
    fields = {name: value.strip(_DECORATION) for name, value in written.items()}
    if fields.get("title") and fields.get("authors"):
        names, more = split_byline(regex.sub(r"\s?\([^()]*\)", "", fields["authors"]))
        year, venue = _when_and_where(fields)
        dois, arxiv = identifiers_in(span.of(text))
        yield Citation(
            trim(text, span),
            "prose",
            title=regex.sub(r"^\[(.*)\]\(\S*\)$", r"\1", fields["title"]),
            authors=tuple(filter(None, (regex.sub(rf"\(?{YEAR}\)?", "", name).strip() for name in names))),
            more_authors=more,
            year=year,
            venue=venue,
            numbering=_numbering(fields, year),
            dois=dois,
            arxiv=arxiv,
            scholarly=bool(more or dois or arxiv or "venue" in fields or len(names) > 1),
        )
