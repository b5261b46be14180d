"""Splitting a response into self-contained statements, by rule."""

import re
from dataclasses import dataclass, field

from localfact.checks.prose.case import Statement
from localfact.checks.prose.claims import answers
from localfact.checks.prose.claims.framing import asserted_part
from localfact.checks.prose.claims.referents import Referents, has_verb, is_section_title
from localfact.checks.prose.layout import Piece, read_pieces
from localfact.text.scripts import main_script
from localfact.text.values import find_values
from localfact.text.words import WORD
from localfact.types import Span

_YES_OR_NO = re.compile(r"(?i)(yes|no)(?:[.!]?$|[,;:] | [—–-] )")
# What may follow a yes or a no and add nothing to it.
_ECHO = re.compile(
    r"(?i)(?:(?:i|you|he|she|it|we|they|there|that|this|am|is|are|was|were|do|does|did|has|have|had|can|cannot|could"
    r"|will|won|would|should|must|may|not|never|at all|of course|indeed|certainly|definitely|absolutely|exactly|really"
    r"|unfortunately|sorry|sure|right|correct|true|so|yes|no)(?:n?['’]\w+)?\b\W*){0,4}"
)
_LABELLED = re.compile(r"[^:]{1,40}: .")
_INSTRUCTIONS = re.compile(r"(?i)^to |\b(?:steps|how to)\b")
_ASKS_FOR_THINGS = re.compile(r"(?i)(?:in )?(?:who|which|what|when|where|name|list) ")
_LONGEST_BARE_ANSWER = 8
_LONGEST_FOREIGN_BARE_ANSWER = 3
# Words that an LLM repeats without end say nothing new, and a model would read the evidence again for each stretch.
_LOOP = re.compile(r"( \D{1,100}?)\1{4,}")


@dataclass
class Extraction:
    statements: list[Statement] = field(default_factory=list)
    skipped: list[Span] = field(default_factory=list)  # talk, questions and headings
    code: list[Span] = field(default_factory=list)


def extract(response: str, prompt: str) -> Extraction:
    reader = _Reader(prompt)
    pieces = read_pieces(response)
    for position, piece in enumerate(pieces):
        following = pieces[position + 1] if position + 1 < len(pieces) else None
        reader.read(piece, following)
    return reader.extraction


class _Reader:
    def __init__(self, prompt: str) -> None:
        self.extraction = Extraction()
        self._question = answers.last_question(prompt)
        self._referents = Referents(prompt)
        self._lead_in = ""  # the line that a list hangs from

    def read(self, piece: Piece, following: Piece | None) -> None:
        if piece.role == "code":
            self.extraction.code.append(piece.span)
            return
        if piece.role in ("sentence", "heading"):
            self._lead_in = ""
        rest = self._after_yes_or_no(piece)
        if not rest:
            return
        text = asserted_part(rest)
        if text is None or self._is_signpost(text, piece, following):
            self.extraction.skipped.append(piece.span)
        else:
            self._add(self._complete(text, piece), piece.span)

    def _after_yes_or_no(self, piece: Piece) -> str:
        """An opening "yes" or "no" is a claim of its own."""
        word = None if self.extraction.statements else _YES_OR_NO.match(piece.text)
        if word is None:
            return piece.text
        rest = piece.text[word.end() :]
        yes = word[1].lower() == "yes"
        affirmed = self._question and answers.affirm(self._question, yes=yes)
        if not affirmed:
            return rest or piece.text
        if _ECHO.fullmatch(rest):
            rest = ""
        elif len(rest.split()) <= 3 and not has_verb(rest) and not find_values(rest):
            # "In Berlin" says nothing alone, so it joins the claim.
            affirmed, rest = f"{affirmed.rstrip('.')}, {'' if yes else 'but '}{rest.rstrip('.!')}.", ""
        self._add(self._referents.resolve(affirmed), piece.span)
        return rest

    def _is_signpost(self, text: str, piece: Piece, following: Piece | None) -> bool:
        """A heading, or the line before a list, is checked itself only when it states something."""
        if following is None:  # it leads to nothing, so it may be the answer itself, in bold
            return piece.role == "heading" and is_section_title(text)
        if piece.role == "heading" and not (has_verb(text) and find_values(text)):
            self._referents.introduce(text)
            return True
        if not text.endswith((":", "：")):
            return False
        self._referents.introduce(text)
        if following.role == "item" and has_verb(text) and not _INSTRUCTIONS.search(text):
            self._lead_in = self._referents.resolve(text)
        return not (has_verb(text) and re.search(r"\d", text))

    def _complete(self, text: str, piece: Piece) -> str:
        if piece.role == "cell":
            return text
        if _LABELLED.match(text) and not has_verb(text.partition(": ")[2]) and not self._lead_in:
            topic = self._referents.topic
            return f"{topic}, {text}" if topic and topic not in text else text
        if piece.role == "item" and self._lead_in and not has_verb(text):
            return f"{_as_one_of(self._lead_in)} {text}"
        is_first = not self.extraction.statements
        is_listed = piece.role == "item" and bool(_ASKS_FOR_THINGS.match(self._question or ""))
        if self._question and _is_fragment(text) and (is_listed or (is_first and piece.role != "item")):
            self._referents.introduce(text)
            combined = answers.combine(self._question, text)
            return re.sub(r" (?:are|were) ", " include ", combined, count=1) if is_listed else combined
        bare = re.fullmatch(r"(?:The answer is|It is|It's|It was|That would be):? (.+)", text)
        if bare and self._question and is_first and _is_fragment(bare[1]) and self._asks_for_a_name(text):
            self._referents.introduce(bare[1])
            return answers.combine(self._question, bare[1])
        return self._referents.resolve(text)

    def _asks_for_a_name(self, text: str) -> bool:
        """After "Who wrote it?", "It was Tolstoy" is a bare answer; after "How long is it?", "it" is the thing."""
        return not text.startswith("It") or bool(_ASKS_FOR_THINGS.match(self._question or ""))

    def _add(self, text: str, span: Span) -> None:
        self.extraction.statements.append(Statement(_LOOP.sub(r"\1\1", text), span, self._referents.topic))


def _as_one_of(lead_in: str) -> str:
    """One item is not the whole list: "Its moons are:" becomes "Its moons include"."""
    opening, found = re.subn(
        r"(?: (?:are|were|includes?|including))?,?(?: as follows| the following):$| (?:are|were|include):$", "", lead_in
    )
    return f"{opening} include" if found and not has_verb(opening) else lead_in


def _is_fragment(text: str) -> bool:
    """Too little to be true or false by itself."""
    words = WORD.findall(text)
    if main_script(text) in ("Latin", None):
        is_titled = all(not word.islower() or len(word) < 4 for word in words)
        return len(words) <= (_LONGEST_BARE_ANSWER if is_titled else _LONGEST_BARE_ANSWER // 2) and not has_verb(text)
    beyond_first = sum(len(WORD.findall(value.span.of(text))) - 1 for value in find_values(text))
    return len(words) - beyond_first <= _LONGEST_FOREIGN_BARE_ANSWER
