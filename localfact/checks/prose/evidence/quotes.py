"""A record's context, or an index's passages, as sentences, rows and fields that can be quoted."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from pydantic import JsonValue

from localfact.checks.prose.case import Quote
from localfact.checks.prose.evidence import fields
from localfact.checks.prose.markdown import Piece, read_pieces
from localfact.index import Hit
from localfact.text.sentences import split_sentences
from localfact.types import Evidence, Span, Stance

# Unpunctuated text is quoted in overlapping windows of this many characters.
_LONGEST_QUOTE = 700
_LONGEST_LABEL = 160
_NEAREST_LABELS = 2
_NAMING_KEYS = ("name", "title")
_SHORTEST_TEXT_FIELD = 80
# A speaker, or a run-in heading, holds for the rest of its line.
_RUN_IN = re.compile(r"(?:\*\*)?([^\W\d][^:.,*\n]{0,30})(?:\*\*)?:(?:\*\*)? |\*\*([^*\n]{1,40})\.\*\* ")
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
        title, is_prose = re.sub(r" \(.*\)$", "", passage.title or ""), passage.kind not in ("infobox", "table")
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
    return quotes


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
    run_in = ""
    for piece in read_pieces(text, tables_by="row"):
        if piece.opens_line:
            found = _RUN_IN.match(text, piece.span.start)
            run_in = found[1] or found[2] if found and piece.role != "row" else ""
        labels = _labels(piece)
        title = owner or (labels.pop(0).text if labels and labels[0].role == "heading" else "")
        sections = tuple(filter(None, [key, *(label.text for label in labels[-_NEAREST_LABELS:]), run_in]))
        is_long, is_prose = len(piece.text) > _LONGEST_QUOTE, piece.role not in ("row", "heading")
        for span in _windows(text, piece.span) if is_long else [piece.span]:
            quoted = span.of(text)
            evidence = Evidence(text=quoted, stance=Stance.NEUTRAL, source=source, start=span.start, end=span.end)
            yield Quote(evidence, quoted if is_long else piece.text, (0, 0), title, sections, is_prose=is_prose)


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
