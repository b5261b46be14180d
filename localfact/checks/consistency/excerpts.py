"""What each sample says on the point of a statement."""

from collections.abc import Sequence
from dataclasses import replace

from localfact.checks.prose.case import Case, Quote, Source, Statement, stems_of
from localfact.checks.prose.claims.statements import answers_directly, question_in
from localfact.checks.prose.evidence.quotes import from_context
from localfact.checks.prose.evidence.selection import choose
from localfact.models.model_set import ModelSet
from localfact.text.words import content_words, opening_pronoun, subject_name
from localfact.types import Evidence, Stance

# Each further sentence slows the judge, so it must bring this share of the statement's words.
_NEW_WORDS_FOR_A_SECOND_QUOTE = 0.15


def read_sample(sample: str, number: int, prompt: str) -> Source:
    """A bare answer stands under its question, and a pronoun under the last name: far shorter than its sentence."""
    source, question = f"samples[{number}]", question_in(prompt)
    whole = Quote(Evidence(text=sample, stance=Stance.NEUTRAL, source=source, start=0, end=len(sample)), sample)
    quotes, name = list[Quote](), ""
    for quote in from_context(sample) or [whole]:
        name = subject_name(quote.reading) or name
        needs_question = not quotes and (answers_directly(quote.reading) or question.endswith(("?", "？")))
        title = question if needs_question else name if opening_pronoun(quote.reading) else quote.title
        quotes.append(replace(quote, evidence=quote.evidence.model_copy(update={"source": source}), title=title))
    return Source(quotes, is_closed=True)


def find_excerpts(candidates: Sequence[tuple[Statement, Source]], models: ModelSet) -> list[Case]:
    return list(map(_shortened, choose(candidates, models)))


def overlap(case: Case) -> float:
    """The share of the statement's words that the excerpt has."""
    words = content_words(case.statement.text).keys()
    return len(words & stems_of(case.quotes)) / len(words) if words else 1.0


def _shortened(case: Case) -> Case:
    one, two = (replace(case, quotes=case.bearing[:count], further=()) for count in (1, 2))
    return two if overlap(two) - overlap(one) >= _NEW_WORDS_FOR_A_SECOND_QUOTE else one
