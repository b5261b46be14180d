"""A record's statements: the response's own sentences, each with the text that it leans on."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from localfact.checks.base import locate
from localfact.checks.prose.case import Statement, as_label, as_sentence
from localfact.checks.prose.claims.denials import Denial, find_denial
from localfact.checks.prose.claims.markers import Marker, read_markers, without_pointers
from localfact.checks.prose.claims.talk import asserted
from localfact.checks.prose.markdown import Piece, read_pieces
from localfact.text.languages import ENGLISH, sure_language
from localfact.text.sentences import split_sentences
from localfact.text.values import find_values
from localfact.text.verbs import looks_finite
from localfact.text.words import is_negated, length_in_words, opening_pronoun, proper_names, subject_name
from localfact.types import Note, Record, Span

_YES_OR_NO = re.compile(r"(?i)(?:yes|no|да|нет|ja|nein|oui|non|sí)(?:[.!,;:]|$| [—–-] )")
_LONGEST_FRAGMENT = 7  # in words: so short a text may be no whole statement
_LONGEST_APOLOGY = 3
_AFTER_A_DENIAL = re.compile(r"^\W*(?:(?:but|so|though|although|however)\b\W*)?")
_LONGEST_PHRASE = 4
_LONGEST_LEAD_IN = 20
_LONGEST_LEAD = 300  # in characters
_MOST_NAMES_IN_A_TOPIC = 3
# Words that an LLM repeats without end say nothing new, and a model would read the evidence again for each stretch.
_LOOP = re.compile(r"( \D{1,100}?)\1{4,}")


@dataclass
class Extraction:
    statements: list[Statement] = field(default_factory=list)
    skipped: list[Span] = field(default_factory=list)  # talk and headings
    code: list[Span] = field(default_factory=list)
    denials: dict[Span, Denial] = field(default_factory=dict)  # by sentence: what the context is said not to say
    notes: list[Note] = field(default_factory=list)


def read_statements(record: Record) -> Extraction:
    """The supplied claims, or else the response's own."""
    if record.claims is None:
        return extract(record.response, record.prompt, str(record.context or ""))
    reader = _Reader(record.prompt, record.response)
    for text in record.claims:
        reader.add(Statement(text, locate(text, record.response), extractor="supplied"))
    return reader.extraction


def extract(response: str, prompt: str, context: str = "") -> Extraction:
    marked = read_markers(response)
    reader, pieces = _Reader(prompt, response, context), read_pieces(marked.text)
    for piece, following, markers in zip(
        pieces, [*pieces[1:], None], _markers_of(pieces, marked.markers), strict=False
    ):
        is_in_part = bool(markers) and any(map(str.isalpha, marked.text[markers[-1].span.end : piece.span.end]))
        reader.read(piece, following, tuple(number for one in markers for number in one.numbers), is_in_part)
    reader.extraction.skipped += marked.sources
    return reader.extraction


def _markers_of(pieces: Sequence[Piece], markers: Sequence[Marker]) -> list[list[Marker]]:
    """A marker belongs to the sentence that it stands in or after."""
    own: list[list[Marker]] = [[] for _ in pieces]
    starts = [piece.span.start for piece in pieces]
    for marker in markers if pieces else ():
        own[max(bisect_right(starts, marker.span.end - 1) - 1, 0)].append(marker)
    return own


def question_in(prompt: str) -> str:
    """What a bare answer answers: the prompt's last question, or else its last sentence."""
    sentences = [" ".join(span.of(prompt).split()) for span in split_sentences(prompt)]
    asked = [one for one in sentences if one.endswith(("?", "？"))] or sentences
    return as_sentence(asked[-1][-_LONGEST_LEAD:]) if asked else ""


def answers_directly(text: str) -> bool:
    """Whether an answer that opens so says nothing without its question."""
    is_bare = is_fragment(text) and not any(map(looks_finite, text.split()))
    if is_bare and length_in_words(text) > _LONGEST_PHRASE:  # only English verbs are known
        is_bare = sure_language(text) in (None, ENGLISH)
    return is_bare or bool(_YES_OR_NO.match(text) or opening_pronoun(text))


class _Reader:
    def __init__(self, prompt: str, response: str, context: str = "") -> None:
        self.extraction = Extraction()
        self._setting, self._context = (prompt, response), context
        self._question = question_in(prompt)
        self._asked_about = _topic_of(prompt)
        self._topic = ""  # the last name that was a subject or a heading
        # What holds the meaning of a pronoun. A judge would take "Tell me about X." for part of the claim.
        is_request = self._asked_about and not self._question.endswith(("?", "？"))
        self._referent: Statement | str = as_label(", ".join(self._asked_about)) if is_request else self._question

    def read(self, piece: Piece, following: Piece | None, cites: tuple[int, ...], is_cited_in_part: bool) -> None:
        if piece.role == "code":
            self.extraction.code.append(piece.span)
            return
        text, pointed = without_pointers(piece.text)
        if denial := find_denial(text, self._context):
            self.extraction.denials[piece.span] = denial
            before = text[: denial.span.start]
            if denial.is_plain and (not asserted(before) or length_in_words(before) <= _LONGEST_APOLOGY):
                text = _AFTER_A_DENIAL.sub("", text[denial.span.end :])
        is_whole = (piece.role == "cell" and text) or (denial and denial.is_a_fact)
        said = Span(0, len(text)) if is_whole else asserted(text)
        is_label = bool(said and piece.introduces and following and _only_names(piece, following))
        if said and not is_label:
            statement = Statement(_LOOP.sub(r"\1\1", said.of(text)), piece.span, cites=(*pointed, *cites))
            self.add(replace(statement, is_cited_in_part=is_cited_in_part and not pointed), piece)
            return
        self.extraction.skipped.append(piece.span)
        if is_label:
            self._referent = as_label(piece.text)
            self._topic = self._topic if self._asked_about else piece.text.rstrip(":")

    def add(self, statement: Statement, piece: Piece | None = None) -> None:
        text, label = statement.text, _label_above(piece) if piece else ""
        is_first = not self.extraction.statements
        is_listed = bool(piece and piece.role == "item" and piece.opens_line and is_fragment(text))
        if label:
            statement = replace(statement, lead=label)
        elif opening_pronoun(text) and isinstance(self._referent, Statement):
            lead = as_sentence(self._referent.with_lead)
            statement = replace(statement, lead=lead, antecedent=self._referent) if _is_short(lead) else statement
        elif opening_pronoun(text) and isinstance(self._referent, str):
            statement = replace(statement, lead=self._referent)
        elif (is_first and answers_directly(text)) or (
            (is_first or is_listed) and self._question.endswith(("?", "？"))
        ):
            statement = replace(statement, lead=self._question)
        self._topic = subject_name(text) or self._topic
        topics = tuple(dict.fromkeys(filter(None, [*self._asked_about, self._topic])))
        statement = replace(statement, topics=topics, question=self._question, setting=self._setting)
        if not opening_pronoun(text):
            self._referent = statement
        self.extraction.statements.append(statement)


def _only_names(label: Piece, following: Piece) -> bool:
    """Whether a heading, or a line that ends in a colon, states nothing but with what stands under it."""
    if following.role in ("item", "cell") and following.parent is label:  # each is read with it
        return length_in_words(label.text) <= _LONGEST_LEAD_IN and not any(map(str.isdigit, label.text))
    return is_fragment(label.text) and not find_values(label.text) and not any(map(looks_finite, label.text.split()))


def _label_above(piece: Piece) -> str:
    """What an item or a short line stands under. "Here are the steps:" adds nothing to a whole sentence."""
    above, is_brief = piece.parent, is_fragment(piece.text)
    if not (above and piece.opens_line and _is_short(above.text) and (piece.role != "sentence" or is_brief)):
        return ""
    if not (above.introduces or is_fragment(above.text)):
        return ""
    said = asserted(above.text)
    return as_label(said.of(above.text)) if said else as_label(above.text) if is_negated(above.text) else ""


def _topic_of(prompt: str) -> list[str]:
    sentences = [span.of(prompt) for span in split_sentences(prompt)]
    names = dict.fromkeys(span.of(one) for one in sentences for span in proper_names(one))
    return list(names) if len(names) <= _MOST_NAMES_IN_A_TOPIC else []


def is_fragment(text: str) -> bool:
    return length_in_words(text) <= _LONGEST_FRAGMENT


def _is_short(lead: str) -> bool:
    return len(lead) <= _LONGEST_LEAD
