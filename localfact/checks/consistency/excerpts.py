"""What each sample says on the point of a statement."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from localfact.checks.prose.case import Quote, Statement, premise
from localfact.checks.prose.claims.referents import Referents
from localfact.checks.prose.claims.statements import extract
from localfact.checks.prose.evidence.quotes import from_context
from localfact.checks.prose.evidence.selection import choose
from localfact.models.shelf import Shelf
from localfact.text.words import content_words
from localfact.types import Evidence, Stance

# Each further sentence slows the entailment model, so it must bring this share of the statement's words.
_NEW_WORDS_FOR_A_SECOND_QUOTE = 0.15
_LONGEST_BARE_ANSWER = 60
_YES_OR_NO = re.compile(r"(?i)(?:yes|no)\b")


@dataclass(frozen=True)
class Excerpt:
    """The sentences of one sample that bear on one statement."""

    quotes: tuple[Quote, ...]
    overlap: float  # the share of the statement's words that they have

    @property
    def text(self) -> str:
        return premise(self.quotes)


def read_sample(sample: str, number: int, prompt: str) -> list[Quote]:
    """A pronoun is read as its name, which costs far fewer tokens than the sentence that it refers to."""
    referents, source = Referents(prompt), f"samples[{number}]"
    quotes = [
        Quote(one.evidence.model_copy(update={"source": source}), referents.resolve(one.reading), one.position)
        for one in from_context(sample)
    ]
    if not quotes:
        whole = Evidence(text=sample, stance=Stance.NEUTRAL, source=source, start=0, end=len(sample))
        return [Quote(whole, sample, (0, 0))]
    return [_as_answer(quotes[0], prompt), *quotes[1:]]


def _as_answer(opening: Quote, prompt: str) -> Quote:
    """An opening "1931" or "No" says something only with the question, as it does in the response."""
    text = opening.evidence.text
    if opening.evidence.start is None or (len(text) > _LONGEST_BARE_ANSWER and not _YES_OR_NO.match(text)):
        return opening
    return replace(opening, reading=" ".join(one.text for one in extract(text, prompt).statements) or opening.reading)


def find_excerpts(cases: Sequence[tuple[Statement, Sequence[Quote]]], models: Shelf) -> list[Excerpt]:
    chosen = choose(cases, models)
    return [_excerpt(statement, quotes) for (statement, _), quotes in zip(cases, chosen, strict=True)]


def _excerpt(statement: Statement, quotes: Sequence[Quote]) -> Excerpt:
    words = content_words(statement.text).keys()
    taken, missing = list(quotes[:1]), words - quotes[0].stems
    if len(quotes) > 1 and len(missing & quotes[1].stems) >= max(1, _NEW_WORDS_FOR_A_SECOND_QUOTE * len(words)):
        taken.append(quotes[1])
        missing -= quotes[1].stems
    return Excerpt(tuple(taken), 1 - len(missing) / len(words) if words else 1.0)
