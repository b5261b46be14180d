"""What a response says that a cited paper shows."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import regex

from localfact.checks.citations.citation import Citation
from localfact.checks.citations.extraction import find_mentions, points_to, without
from localfact.text.sentences import split_sentences, trim
from localfact.types import Span

_VERB = (
    r"(?:(?:show|demonstrate|prove|report|conclude|argue|suggest|claim|reveal|confirm|observe|establish|propose|"
    r"introduce|present|describe|develop|derive|measure|achieve|discover|estimate|indicate|state)(?:s|e?d|n)?|finds?|found)"
)
_SUBJECT = (
    r"(?i:it|they|he|she|(?:the|this|its|their)(?:\ssame)?"
    r"\s(?:authors?|researchers|paper|study|article|work|results?|findings))"
)
_REPORT = rf"(?:(?:\w+ly|also|first|further|has|have|had)\s){{0,2}}(?P<verb>{_VERB})\s(?P<that>that\s)?(?P<said>\S.*)"
_FOREIGN_REPORT = (
    r"[^,.]{0,40}?(?:показ|доказ|обнаруж|установ|утвержда)\w+,\s(?P<that>что\s)(?P<said>\S.*)"
    r"|[^。]{0,12}?(?P<that>表明|发现|证明|指出|显示)了?[，,：]?\s?(?P<said>\S.*)"
)
_AFTER = regex.compile(
    rf"[\s,:–—*-]*(?:(?:which|who|where|in\swhich)\s)?(?:{_SUBJECT}\s)?{_REPORT}|{_FOREIGN_REPORT}", regex.DOTALL
)
_NEXT_SENTENCE = regex.compile(rf"[\s:–—*-]*(?:In\sthis\s\w+,\s)?{_SUBJECT}\s{_REPORT}", regex.DOTALL)
_ATTRIBUTION = regex.compile(
    r"(?i)(?:according to|as (?:shown|demonstrated|reported|proved) (?:by|in)|согласно|根据)[^,.]{0,60}$"
)
_BRACKET_OPENS = regex.compile(r"\s*[(（\[](?:[^()\[\]]*[;,]\s?)?$")
_MARKER = regex.compile(r"\[\^?(\w{1,20})\]")
_SHORTEST = 12


class Statement(NamedTuple):
    text: str
    span: Span
    citation: int  # its place among the citations


def find_statements(text: str, citations: Sequence[Citation]) -> Iterator[Statement]:
    rest = without(text, (citation.span for citation in citations))
    mentions = [(citation.span, place) for place, citation in enumerate(citations) if citation.form != "bibtex"]
    for mention in find_mentions(rest):
        meant = [place for place, citation in enumerate(citations) if points_to(mention, citation)]
        mentions += [(mention.span, meant[0])] if len(meant) == 1 else []
    labels = {citation.label: place for place, citation in enumerate(citations) if citation.label}
    for marker in _MARKER.finditer(rest):
        if marker[1] in labels and not 0 <= citations[labels[marker[1]]].span.start - marker.end() <= 3:
            mentions.append((Span(*marker.span()), labels[marker[1]]))
    mentions.sort()
    sentences = split_sentences(_masked(text, [span for span, _ in mentions]))
    for number, sentence in enumerate(sentences):
        inside = [mention for mention in mentions if mention[0].overlaps(sentence)]
        for order, (span, place) in enumerate(inside):
            start = inside[order - 1][0].end if order else sentence.start
            end = inside[order + 1][0].start if order + 1 < len(inside) else sentence.end
            yield from _in_sentence(
                text, Span(start, span.start), Span(span.end, max(end, span.end)), place, len(inside) == 1
            )
        # With several papers in the sentence, "it" and "the authors" could mean any.
        for following in sentences[number + 1 : number + 4] if len(inside) == 1 else ():
            report = _NEXT_SENTENCE.match(text, *following)
            if report is None or any(span.overlaps(following) for span, _ in mentions):
                break
            yield from _reported(text, report, inside[0][1])


def _masked(text: str, spans: Sequence[Span]) -> str:
    """Full stops inside a citation end no sentence; its last one may."""
    letters = list(text)
    for start, end in spans:
        letters[start : end - 1] = "X" * (end - 1 - start)
    return "".join(letters)


def _in_sentence(text: str, before: Span, after: Span, place: int, alone: bool) -> Iterator[Statement]:
    lead = before.of(text)
    opening = _BRACKET_OPENS.search(lead)
    if report := _AFTER.match(
        text, after.start + bool(opening and text.startswith((")", "]"), after.start)), after.end
    ):
        yield from _reported(text, report, place)
    elif _ATTRIBUTION.search(lead) and regex.match(r"[,，]|(?<=,.)\s", after.of(text)):
        yield from _statement(text, after, "", place)
    elif alone and (opening or text[before.end] == "[") and not regex.search(r"\w", after.of(text)):
        # A statement with its source in brackets at the end.
        said = Span(before.start, before.start + (opening.start() if opening else len(lead)))
        if len(said.of(text).split()) > 3 and not regex.match(r"(?i)\W*(?:see|for (?:more|details))\b", said.of(text)):
            yield from _statement(text, said, "", place)


def _reported(text: str, report: regex.Match[str], place: int) -> Iterator[Statement]:
    subject = "" if report["that"] else f"The authors {regex.sub('s$', '', report['verb'])} "
    return _statement(text, Span(*report.span("said")), subject, place)


def _statement(text: str, span: Span, subject: str, place: int) -> Iterator[Statement]:
    lead_in = regex.search(r"(?:[,;]\s(?:and|while|whereas|but)\b[^,]{0,40}|\s(?:and|while))\s*$", span.of(text))
    if lead_in and not regex.search(r"[.!?。]\s*$", span.of(text)):  # it leads to the next citation
        span = Span(span.start, span.start + lead_in.start())
    span = trim(text, span, " \t\r\n,;:.，。(*-")
    said = subject + " ".join(span.of(text).split())
    if span.end - span.start >= _SHORTEST:
        yield Statement(f"{said[0].upper()}{said[1:]}.", span, place)
