"""A record's context, or an index's passages, as sentences, rows and fields that can be quoted."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from pydantic import JsonValue

from localfact.checks.prose.case import Quote
from localfact.checks.prose.evidence import fields
from localfact.checks.prose.evidence.tables import Row, read_rows
from localfact.checks.prose.markdown import Piece, read_pieces
from localfact.index import Hit
from localfact.sources.tables import is_caption
from localfact.text.sentences import split_sentences
from localfact.types import Evidence, Span, Stance

# Unpunctuated text is quoted in overlapping windows of this many characters.
_LONGEST_QUOTE = 700
_LONGEST_ROW = 1000
_LONGEST_LABEL = 160
_NEAREST_LABELS = 2
_NAMING_KEYS = ("name", "title")
_SHORTEST_TEXT_FIELD = 80
# A speaker, or a run-in heading, holds for the rest of its line.
_RUN_IN = re.compile(r"(?:\*\*)?([^\W\d][^:.,*\n]{0,30})(?:\*\*)?:(?:\*\*)? |\*\*([^*\n]{1,40})\.\*\* ")
_OWN_TITLE = re.compile(r"(?i)\s*(?:title|name): *(\S.{0,120})\n")
_NOTE = re.compile(r"(?i)\W*(?:note: )?(?:all )?(?:figures|amounts|values|prices|in)\b[^\d]{1,60}$")
_Path = tuple[str | int, ...]


def from_context(context: JsonValue) -> list[Quote]:
    passages = groupby(_from_value(context, (), ""), lambda quote: quote.evidence.source)
    return [
        replace(quote, position=(passage, number))
        for passage, (_, quotes) in enumerate(passages)
        for number, quote in enumerate(quotes)
    ]


def from_hits(hits: Sequence[Hit], index: str) -> list[Quote]:
    quotes = []
    for rank, hit in enumerate(hits):
        passage = hit.passage
        title, is_prose = title_of(hit), passage.kind not in ("infobox", "table")
        for number, span in enumerate(_quotable(passage.text, by_line=not is_prose)):
            text = span.of(passage.text)
            evidence = Evidence(
                text=text,
                stance=Stance.NEUTRAL,
                title=passage.title,
                section=passage.section,
                source=passage.source,
                index=index,
                date=passage.date,
                passage=passage.text,
            )
            reading = fields.infobox_line(title, text) if passage.kind == "infobox" else text
            is_summary = passage.section is None or passage.kind == "infobox"
            quotes.append(Quote(evidence, reading, (rank, number), title, (), hit.aliases, is_prose, is_summary))
    return _with_rows(quotes, hits)


def _with_rows(quotes: list[Quote], hits: Sequence[Hit]) -> list[Quote]:
    """A row knows all of its table, which may go on in passages that were not found."""
    tables: dict[tuple[str, str], dict[str, Row]] = {}
    for number, quote in enumerate(quotes):
        hit = hits[quote.position[0]]
        if hit.passage.kind == "table":
            key = hit.passage.source, hit.table or hit.passage.text
            if key not in tables:
                lines = [
                    (line, quote.evidence.model_copy(update={"text": line, "passage": None}))
                    for line in key[1].split("\n")
                ]
                captions = (hit.passage.section or "").split(" / ")[::-1]
                tables[key] = {row.evidence.text: row for row in read_rows(lines, captions, is_whole=bool(hit.table))}
            if row := tables[key].get(quote.evidence.text):
                quotes[number] = replace(quote, reading=row.reading(), row=row)
    return quotes


def title_of(hit: Hit) -> str:
    """Without a qualifier such as "(film)"."""
    return re.sub(r" \(.*\)$", "", hit.passage.title or "")


def from_evidence(evidence: Evidence) -> list[Quote]:
    texts = (span.of(evidence.text) for span in _quotable(evidence.text))
    return [Quote(evidence.model_copy(update={"text": text}), text, (0, number)) for number, text in enumerate(texts)]


def _from_value(value: JsonValue, path: _Path, owner: str) -> Iterator[Quote]:
    keys = [step for step in path if isinstance(step, str)]
    source = "context" + "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path)
    label = fields.label_of(keys)
    if isinstance(value, dict) and keys and (series := fields.series_in_words(value)):
        yield Quote(_field_as_written(keys, value, source), fields.in_words(label, series), title=owner, is_prose=False)
    elif isinstance(value, dict):
        names = (item for key, item in value.items() if key.lower() in _NAMING_KEYS and isinstance(item, str))
        owner = next(names, owner)
        for key, item in value.items():
            yield from _from_value(item, (*path, key), owner)
    elif isinstance(value, list) and (lines := fields.row_lines(value, _SHORTEST_TEXT_FIELD)):
        written = [_field_as_written([], item, f"{source}[{number}]") for number, item in enumerate(value)]
        sections = (label.capitalize(),) * bool(keys)
        for row in read_rows(list(zip(lines, written, strict=True)), sections):
            yield Quote(row.evidence, row.reading(), title=owner, sections=sections, is_prose=False, row=row)
    elif isinstance(value, list):
        for number, item in enumerate(value):
            yield from _from_value(item, (*path, number), owner)
    elif isinstance(value, str) and (parsed := _as_json(value)) is not None:
        yield from _from_value(parsed, path, owner)
    elif isinstance(value, str) and (not keys or len(value) >= _SHORTEST_TEXT_FIELD):
        yield from _from_text(value, source, owner, label.capitalize() if keys else "")
    elif value not in (None, ""):
        flag = None if (truth := fields.as_flag(value)) is None else (label, truth)
        evidence = _field_as_written(keys, value, source)
        yield Quote(evidence, fields.in_words(label, value), title=owner, is_prose=False, flag=flag)


def _as_json(text: str) -> JsonValue:
    if not text.lstrip().startswith(("{", "[")):
        return None
    try:
        parsed: JsonValue = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return parsed


def _from_text(text: str, source: str, owner: str, key: str) -> Iterator[Quote]:
    run_in, pieces = "", read_pieces(text, tables_by="row")
    rows, titled = _rows_of(pieces, text, source), _OWN_TITLE.match(text)
    owner = owner or (titled[1].strip() if titled else "")
    for piece in pieces:
        if piece.opens_line:
            found = _RUN_IN.match(text, piece.span.start)
            run_in = found[1] or found[2] if found and piece.role != "row" else ""
        labels = _labels(piece)
        title = owner or (labels.pop(0).text if labels and labels[0].role == "heading" else "")
        sections = tuple(filter(None, [key, *(label.text for label in labels[-_NEAREST_LABELS:]), run_in]))
        if id(piece) in rows and len(piece.text) <= _LONGEST_ROW:
            row, caption = rows[id(piece)]
            sections = tuple(dict.fromkeys(filter(None, [*sections, caption])))
            yield Quote(row.evidence, row.reading(), (0, 0), title, sections, is_prose=False, row=row)
            continue
        above = piece.parent.text if piece.role == "item" and piece.opens_line and piece.parent else ""
        is_long, is_prose = len(piece.text) > _LONGEST_QUOTE, piece.role not in ("row", "heading")
        for span in _windows(text, piece.span) if is_long else [piece.span]:
            evidence = _as_written(text, span, source)
            yield Quote(
                evidence,
                evidence.text if is_long else piece.text,
                (0, 0),
                title,
                sections,
                is_prose=is_prose,
                list_label=above,
            )


def _rows_of(pieces: Sequence[Piece], text: str, source: str) -> dict[int, tuple[Row, str]]:
    """By the identity of its piece, each row and the caption above it. The unit may also stand below the table."""
    rows, start = dict[int, tuple[Row, str]](), 0
    for table, group in groupby(pieces, lambda piece: piece.table):
        own = list(group)
        if table:
            before, after = pieces[max(start - 1, 0) : start], pieces[start + len(own) : start + len(own) + 1]
            above = [one.text for one in before if one.role == "sentence" and is_caption(one.text)]
            below = [one.text for one in after if one.role == "sentence" and _NOTE.match(one.text)]
            captions = [*above, *below, *(label.text for label in reversed(_labels(own[0])))]
            lines = [(one.text, _as_written(text, one.span, source)) for one in own]
            rows |= {id(one): (row, "".join(above)) for one, row in zip(own, read_rows(lines, captions), strict=True)}
        start += len(own)
    return rows


def _as_written(text: str, span: Span, source: str) -> Evidence:
    return Evidence(text=span.of(text), stance=Stance.NEUTRAL, source=source, start=span.start, end=span.end)


def _labels(piece: Piece) -> list[Piece]:
    """What a piece stands under, the outermost first."""
    labels: list[Piece] = []
    while piece.parent:
        piece = piece.parent
        labels[:0] = [piece] * (len(piece.text) <= _LONGEST_LABEL)
    return labels


def _field_as_written(keys: list[str], value: JsonValue, source: str) -> Evidence:
    written = json.dumps(value, ensure_ascii=False)
    quoted = f"{json.dumps(keys[-1], ensure_ascii=False)}: {written}" if keys else written
    return Evidence(text=quoted, stance=Stance.NEUTRAL, source=source)


def _quotable(text: str, *, by_line: bool = False) -> list[Span]:
    spans = [Span(*line.span()) for line in re.finditer(r".+", text)] if by_line else split_sentences(text)
    return [window for span in spans for window in _windows(text, span)]


def _windows(text: str, span: Span) -> Iterator[Span]:
    start = span.start
    while span.end - start > _LONGEST_QUOTE:
        half, full = start + _LONGEST_QUOTE // 2, start + _LONGEST_QUOTE
        yield Span(start, max(text.rfind(" ", half, full), 0) or full)
        start = (text.find(" ", half, full) + 1) or half
    yield Span(start, span.end)
