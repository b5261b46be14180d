"""A record's context, or an index's passages, as sentences that can be quoted."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from pydantic import JsonValue

from localfact.checks.prose.case import Quote
from localfact.checks.prose.claims.referents import PERSONAL_PRONOUNS, opening_pronoun
from localfact.checks.prose.evidence import fields
from localfact.checks.prose.guards.subject import names_in
from localfact.checks.prose.layout import read_pieces
from localfact.index import Hit
from localfact.text.sentences import split_sentences
from localfact.types import Evidence, Span, Stance

# Unpunctuated text is quoted in overlapping windows of this many characters.
_LONGEST_QUOTE = 700
_NAMING_KEYS = ("name", "title")
_SHORTEST_TEXT_FIELD = 80
_Path = tuple[str | int, ...]


def from_context(context: JsonValue) -> list[Quote]:
    quotes = list(_from_value(context, (), ""))
    return _linked([replace(quote, position=(0, number)) for number, quote in enumerate(quotes)])


def from_hits(hits: Sequence[Hit], index: str) -> list[Quote]:
    quotes = []
    for rank, hit in enumerate(hits):
        passage = hit.passage
        heading = re.sub(r" \(.*\)$", "", passage.title or "")
        is_summary = passage.section is None or passage.kind == "infobox"
        found = []
        for span in _quotable(passage.text, by_line=passage.kind in ("infobox", "table")):
            text = span.of(passage.text)
            evidence = Evidence(
                text=text,
                stance=Stance.NEUTRAL,
                title=passage.title,
                section=passage.section,
                source=passage.source,
                index=index,
                date=passage.date,
            )
            reading = fields.infobox_line(heading, text) if passage.kind == "infobox" else text
            found.append(Quote(evidence, reading, (rank, span.start), heading, hit.aliases, is_summary))
        quotes += _linked(found)
    return quotes


def from_evidence(evidence: Evidence) -> list[Quote]:
    return _linked(
        [
            Quote(evidence.model_copy(update={"text": span.of(evidence.text)}), span.of(evidence.text), (0, span.start))
            for span in _quotable(evidence.text)
        ]
    )


def blank_fields(context: JsonValue) -> list[str]:
    """The labels of the fields that are null: the context names these, and does not know them."""
    value = (_as_json(context) if isinstance(context, str) else context) or None
    if isinstance(value, dict):
        own = [fields.label_of([key]) for key, item in value.items() if item is None]
        return own + blank_fields(list(value.values()))
    return [label for item in value for label in blank_fields(item)] if isinstance(value, list) else []


def _from_value(value: JsonValue, path: _Path, owner: str) -> Iterator[Quote]:
    keys = [step for step in path if isinstance(step, str)]
    source = "context" + "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path)
    label = fields.label_of(keys)
    if isinstance(value, dict) and keys and (series := fields.series_in_words(value)):
        yield Quote(_field_as_written(keys, value, source), fields.in_words(label, series), (), owner, label=label)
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
        yield from _from_text(value, source, owner, label if keys else "")
    elif value not in (None, ""):
        evidence, reading = _field_as_written(keys, value, source), fields.in_words(label, value)
        yield Quote(evidence, reading, (), owner, label=label, flag=fields.as_flag(value))


def _as_json(text: str) -> JsonValue:
    if not text.lstrip().startswith(("{", "[")):
        return None
    try:
        parsed: JsonValue = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return parsed


def _from_text(text: str, source: str, heading: str, label: str) -> Iterator[Quote]:
    for piece in read_pieces(text):
        is_long = len(piece.text) > _LONGEST_QUOTE
        for span in _windows(text, piece.span) if is_long else [piece.span]:
            quoted = span.of(text)
            evidence = Evidence(text=quoted, stance=Stance.NEUTRAL, source=source, start=span.start, end=span.end)
            yield Quote(evidence, quoted if is_long else piece.text, (), heading, label=label)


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


def _linked(quotes: list[Quote]) -> list[Quote]:
    """Tie each sentence that opens with a pronoun to the last one that can hold what it stands for."""
    linked: list[Quote] = []
    last_subject: Quote | None = None
    last_name: Quote | None = None
    for quote in quotes:
        pronoun = opening_pronoun(quote.reading)
        is_personal = pronoun in PERSONAL_PRONOUNS
        anchor = last_name if is_personal else last_subject
        if pronoun is None:
            last_subject = quote
        if not is_personal and names_in(quote.reading):
            last_name = quote
        is_near = pronoun and anchor and anchor.evidence.source == quote.evidence.source
        linked.append(replace(quote, antecedent=anchor) if is_near else quote)
    return linked
