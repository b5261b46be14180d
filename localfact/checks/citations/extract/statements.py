"""What a response says that a cited paper shows."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import regex

from localfact.checks.citations.citation import Citation
from localfact.checks.citations.extract.marks import Mark
from localfact.sources.documents.wrapping import Joiner, runs_on
from localfact.text.sentences import split_sentences, trim
from localfact.text.verbs import looks_finite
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
_BETWEEN_MARKS = regex.compile(r"[\s,;]*(?:and\s)?")
_ASIDE_OPENS = regex.compile(
    r"(?r)[(（\[](?i:(?:e\.g\.|see(?: also)?|cf\.),?\s)?[^()\[\]]{0,200}?(?<=[(（\[;]\s?|[.,eo]\s)\Z"
)
_ASIDE_CLOSES = regex.compile(r"(?:[,;:][^()\[\]]{0,200})?[)）\]]")
_NEXT_CLAUSE = regex.compile(r"[,;]?\s(?:whereas|while|but|although)\s|,\s(?:and|yet)\s|;\s")
# Where to read more, and what the writers did themselves with a cited method, are not the paper's statements.
_POINTER = regex.compile(r"(?i)\W*(?:see|cf|for (?:more|details|an? \w+, see))\b")
_OWN_WORK = regex.compile(r"\b(?:[Ww]e|[Oo]ur|I)\b")
_LINE_START = regex.compile(r"(?:[-*+•>]\s+|\d{1,3}[.)]\s+)*")
_SHORTEST = 12
_FEWEST_WORDS = 4
_NARROWEST, _WIDEST, _FULL = 40, 130, 0.8  # of wrapped lines


class Statement(NamedTuple):
    text: str
    span: Span
    citations: tuple[int, ...]  # their places among the text's
    mention: Span | None = None  # that brings it in, as in "According to Lee (2019), ..."


def find_statements(text: str, citations: Sequence[Citation], marks: Sequence[Mark]) -> Iterator[Statement]:
    whole = [
        Mark(one.span, (place,)) for place, one in enumerate(citations) if one.form not in ("bibtex", "author_year")
    ]
    mentions = sorted([*whole, *_grouped(text, marks)])
    in_full = {mark.span for mark in whole}
    sentences = split_sentences(_masked(_unwrapped(text), [mention.span for mention in mentions], in_full))
    starts = [mention.span.start for mention in mentions]
    within = [mentions[bisect_left(starts, start) : bisect_left(starts, end)] for start, end in sentences]
    for number, (sentence, inside) in enumerate(zip(sentences, within, strict=True)):
        reported: list[Statement] = []
        for order, mention in enumerate(inside):
            before = Span(inside[order - 1].span.end if order else sentence.start, mention.span.start)
            end = inside[order + 1].span.start if order + 1 < len(inside) else sentence.end
            after = Span(mention.span.end, max(end, mention.span.end))
            said = _in_sentence(
                text, before, after, mention, is_in_full=mention.span in in_full, alone=len(inside) == 1
            )
            reported += [one._replace(mention=mention.span) for one in said]
        if reported or any(mention.span in in_full for mention in inside):
            yield from reported
        elif inside:
            yield from _marked(text, sentence, inside)
        # With several papers in the sentence, "it" and "the authors" could mean any.
        for following in range(number + 1, min(number + 4, len(sentences))) if len(inside) == 1 else ():
            report = _NEXT_SENTENCE.match(text, *sentences[following])
            if report is None or within[following]:
                break
            yield from _reported(text, report, inside[0].citations)


def _grouped(text: str, marks: Sequence[Mark]) -> list[Mark]:
    """Marks that stand together speak together: [1], [2] or (Lee, 2019; Cho, 2020)."""
    groups: list[Mark] = []
    for mark in marks:
        last = groups[-1] if groups else None
        if last and _BETWEEN_MARKS.fullmatch(text, last.span.end, max(last.span.end, mark.span.start)):
            cited = tuple(dict.fromkeys(last.citations + mark.citations))
            groups[-1] = last._replace(span=Span(last.span.start, mark.span.end), citations=cited)
        else:
            groups.append(mark)
    return groups


def _unwrapped(text: str) -> str:
    """With a space for each line end that only fits the text to a page."""
    lines = text.split("\n")
    pieces = lines[:1]
    for number, following in enumerate(lines[1:]):
        line, width = lines[number].strip(), max(map(len, lines[max(0, number - 2) : number + 3]))
        is_full = _NARROWEST <= width <= _WIDEST and len(line) + len(following.partition(" ")[0]) >= _FULL * width
        is_full = is_full or bool(regex.match(r"\[\d+\][.,;]", following))
        is_prose = following.strip() and not line.startswith(("#", "|")) and not line.endswith((".", "!", "?", ":"))
        pieces += [" " if is_prose and line and runs_on(line, following.strip(), is_full=is_full) else "\n", following]
    return "".join(pieces)


def _marked(text: str, sentence: Span, marks: Sequence[Mark]) -> Iterator[Statement]:
    """A sentence without its marks, or each of its clauses that ends in some."""
    start, own = _LINE_START.match(text, *sentence).end(), list[Mark]()  # type: ignore[union-attr]
    for mark in marks:
        own.append(mark._replace(span=_with_brackets(text, mark, sentence)))
        turn = _NEXT_CLAUSE.match(text, own[-1].span.end, sentence.end)
        is_cut = (
            turn
            and mark is not marks[-1]
            and (not turn[0].startswith(", and") or _has_verb(text[start : mark.span.start]))
        )
        if is_cut or mark is marks[-1]:
            clause = Span(start, own[-1].span.end if is_cut else max(sentence.end, own[-1].span.end))
            said = _without_marks(text, clause, own)
            is_last = not regex.search(r"\w", text[own[-1].span.end : clause.end])
            if (
                len(said.split()) >= _FEWEST_WORDS
                and not _POINTER.match(said)
                and (is_last or not _OWN_WORK.search(said))
            ):
                cited = tuple(dict.fromkeys(place for one in own for place in one.citations))
                yield Statement(f"{said[0].upper()}{said[1:]}.", trim(text, clause), cited)
            start, own = turn.end() if turn else start, []


def _has_verb(text: str) -> bool:
    return any(map(looks_finite, text.split())) or len(text.split()) > 2 * _FEWEST_WORDS


def _with_brackets(text: str, mark: Mark, sentence: Span) -> Span:
    opening = _ASIDE_OPENS.search(text[max(sentence.start, mark.span.start - 200) : mark.span.start])
    closing = _ASIDE_CLOSES.match(text, mark.span.end)
    return Span(mark.span.start - len(opening[0]), closing.end()) if opening and closing else mark.span


def _without_marks(text: str, clause: Span, marks: Sequence[Mark]) -> str:
    pieces, position = [], clause.start
    for mark in marks:
        before = text[position : mark.span.start]
        is_named = mark.span.of(text)[0] not in "[(（\\"  # as in "Lee (2019) measured"
        is_noun = not regex.search(r"\w", text[clause.start : mark.span.start]) or regex.search(
            r"\b(?:[Ii]n|by)\s\Z", before
        )
        pieces += [before + ("the authors" if is_named else "this paper") if is_named or is_noun else before.rstrip()]
        position = max(position, mark.span.end)
    return _one_line("".join([*pieces, text[position : clause.end]])).strip(" ,;:.，。*")


def _one_line(text: str) -> str:
    return " ".join(Joiner(()).join([line.strip() for line in text.splitlines() if line.strip()]).split())


def _masked(text: str, spans: Sequence[Span], in_full: set[Span]) -> str:
    """Full stops inside a citation end no sentence; its last one may. A mark after a full stop is its sentence's."""
    letters = list(text)
    for start, end in spans:
        letters[start : end - 1] = "X" * (end - 1 - start)
        stop = regex.search(r"(?<!\bal|\b[Rr]efs?)[.!?](?=[\"”’]? ?\Z)", text[max(0, start - 9) : start])
        if stop and (start, end) not in in_full and text[start] == "[" and not regex.match(r"\s\p{Ll}", text, pos=end):
            letters[max(0, start - 9) + stop.start()], letters[end - 1] = "X", stop[0]
    return "".join(letters)


def _in_sentence(
    text: str, before: Span, after: Span, mention: Mark, *, is_in_full: bool, alone: bool
) -> Iterator[Statement]:
    lead, cited = before.of(text), mention.citations
    opening = _BRACKET_OPENS.search(lead)
    report = _AFTER.match(text, after.start + bool(opening and text.startswith((")", "]"), after.start)), after.end)
    # In "The method [3] achieves X" it is not the authors who do.
    is_an_aside = not is_in_full and (opening or mention.is_label)
    if report and (report["that"] or not is_an_aside or regex.search(r"\bal\.?\s?\Z", lead)):
        yield from _reported(text, report, cited)
    elif _ATTRIBUTION.search(lead) and regex.match(r"[,，]|(?<=,.)\s", after.of(text)):
        yield from _statement(text, after, "", cited)
    elif is_in_full and alone and (opening or text[before.end] == "[") and not regex.search(r"\w", after.of(text)):
        # A statement with its source in brackets at the end.
        said = Span(before.start, before.start + (opening.start() if opening else len(lead)))
        if len(said.of(text).split()) >= _FEWEST_WORDS and not _POINTER.match(said.of(text)):
            yield from _statement(text, said, "", cited)


def _reported(text: str, report: regex.Match[str], cited: tuple[int, ...]) -> Iterator[Statement]:
    subject = "" if report["that"] else f"The authors {regex.sub('s$', '', report['verb'])} "
    return _statement(text, Span(*report.span("said")), subject, cited)


def _statement(text: str, span: Span, subject: str, cited: tuple[int, ...]) -> Iterator[Statement]:
    lead_in = regex.search(r"(?:[,;]\s(?:and|while|whereas|but)\b[^,]{0,40}|\s(?:and|while))\s*$", span.of(text))
    if lead_in and not regex.search(r"[.!?。]\s*$", span.of(text)):  # it leads to the next citation
        span = Span(span.start, span.start + lead_in.start())
    span = trim(text, span, " \t\r\n,;:.，。(*-")
    said = subject + _one_line(span.of(text))
    if span.end - span.start >= _SHORTEST:
        yield Statement(f"{said[0].upper()}{said[1:]}.", span, cited)
