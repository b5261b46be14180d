"""Whether a source speaks of the same thing as a claim. A judge left to itself assumes that it does."""

import re
from collections.abc import Sequence
from dataclasses import replace

from localfact.checks.prose.case import Case, Quote, Statement, premise
from localfact.checks.prose.claims.referents import split_subject
from localfact.text.scripts import main_script
from localfact.text.verbs import looks_finite
from localfact.text.words import content_words, find_names
from localfact.types import Span

# Only one subject can fill such a role, so a source that gives it to another refutes the claim.
_UNIQUE_ROLE = re.compile(
    r"(?:wrote|authored|directed|painted|composed|founded|invented|discovered|designed|created|assassinated) "
    r"(?:the |[\"'“]?[A-Z])|(?:is|was) the (?:capital|first|only|author|director|founder|inventor|\w{3,}est|most) "
)


def names_in(text: str) -> list[Span]:
    """Names only: a lone capitalised word that opens the sentence counts when it is the whole subject."""
    subject, _ = split_subject(text)
    return [span for span in find_names(text) if span.start > 0 or " " in span.of(text) or span.of(text) == subject]


def subject_name(statement: Statement) -> str:
    """The name in the statement's subject, or else its topic."""
    subject, _ = split_subject(statement.text)
    names = [name for span in names_in(statement.text) if not looks_finite((name := span.of(statement.text)).lower())]
    in_subject = [name for name in names if name in subject or statement.text.startswith(name)]
    return next(filter(None, [*in_subject, statement.topic]), "")


def mentions(name: str, quotes: Sequence[Quote]) -> bool:
    words = content_words(name).keys()
    if words <= frozenset().union(*(quote.stems for quote in quotes)):
        return True
    return any(words == content_words(alias).keys() for quote in quotes for alias in quote.aliases)


def speaks_of_subject(case: Case, quotes: Sequence[Quote]) -> bool:
    """Whether these quotes are in a position to refute the statement."""
    # A context is about the answer's topic whether it says so or not.
    statement = replace(case.statement, topic="") if case.is_closed else case.statement
    subject, source = subject_name(statement), premise(quotes)
    if main_script(source) != main_script(statement.text):
        return True
    if not subject:
        names = [span.of(statement.text) for span in names_in(statement.text)]
        return case.is_closed or not names or any(mentions(name, quotes) for name in names)
    if mentions(subject, quotes) or _is_shortened_in(subject, source):
        return True
    _, predicate = split_subject(statement.text)
    others = [span.of(predicate) for span in find_names(predicate)]
    return bool(_UNIQUE_ROLE.match(predicate) and others) and all(mentions(name, quotes) for name in others)


def is_about_another(statement: Statement, quote: Quote) -> bool:
    """Whether the quote's subject is someone whom neither the statement nor the page's title names."""
    subject, _ = split_subject(quote.reading)
    if " " not in subject or [span.of(subject) for span in find_names(subject)] != [subject]:
        return False
    own, known = content_words(subject).keys(), content_words(f"{statement.text} {statement.topic}").keys()
    title = content_words(quote.heading).keys()
    return not (own <= known or (title and title <= own))


def is_own_page(statement: Statement, quote: Quote) -> bool:
    """Whether the quote is from a page whose title the statement, or the question behind it, names."""
    title = content_words(quote.heading).keys()
    return bool(title) and title <= content_words(f"{statement.text} {statement.topic}").keys()


def on_topic(statement: Statement, quotes: Sequence[Quote]) -> list[Quote]:
    """The quotes of the passages that name anything which the statement names."""
    names = [span.of(statement.text) for span in find_names(statement.text)] + [statement.topic]
    last_words = {list(words)[-1] for words in map(content_words, names) if words}
    if not names_in(statement.text):
        # Chinese marks no names, and a look-alike may differ from the topic in one character.
        is_chinese = main_script(statement.topic) == "Han" and statement.topic in statement.text
        passages = {quote.position[0] for quote in quotes if is_chinese and statement.topic in quote.in_context}
        return [quote for quote in quotes if not passages or quote.position[0] in passages]
    script = main_script(statement.text)
    passages = {
        quote.position[0]
        for quote in quotes
        if last_words & quote.stems
        or script != main_script(quote.reading)
        or any(name in quote.aliases for name in names)
    }
    return [quote for quote in quotes if quote.position[0] in passages]


def _is_shortened_in(name: str, source: str) -> bool:
    """ "Curie" may be Marie Curie, but "Pierre Curie" is not."""
    surname = name.split()[-1]
    written = {span.of(source) for span in find_names(source) if surname in span.of(source).split()}
    return written == {surname} and ":" not in source
