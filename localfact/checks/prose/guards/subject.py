"""The evidence must speak of the same thing as the claim. A judge left to itself assumes that it does."""

from collections.abc import Sequence

from localfact.checks.prose.case import Case, Quote, mentions, premise
from localfact.checks.prose.judges.base import Opinion
from localfact.text.languages import are_in_one_language
from localfact.text.scripts import main_script
from localfact.text.words import content_words, proper_names, subject_name


def supports_another(case: Case, opinion: Opinion) -> str | None:
    """A context is about the answer's subject whether it says so or not; a search finds look-alikes."""
    return None if case.source.is_closed else _lacking(case, opinion.shown or opinion.read)


def refutes_another(case: Case, opinion: Opinion) -> str | None:
    # One capitalised word may be a plain noun, as in German. A judge that was shown the whole response can tell.
    if opinion.shown and case.source.answer and " " not in subject_name(case.statement.text):
        topics = {topic for statement in case.source.answer[1] for topic in statement.topics}
        if any(mentions(topic, opinion.shown) for topic in topics):
            return None
    return _lacking(case, opinion.shown or (opinion.read if case.source.is_closed else opinion.cited))


def _lacking(case: Case, quotes: Sequence[Quote]) -> str | None:
    statement = case.statement
    if not (main_script(premise(quotes)) and are_in_one_language(premise(quotes), statement.with_lead)):
        return None
    if subject := subject_name(statement.text):
        names = [subject]
    elif case.source.is_closed or any(quote.title in case.source.subjects for quote in quotes[:1]):
        return None
    else:
        names = list(statement.topics) or [span.of(statement.text) for span in proper_names(statement.text)]
    named = content_words(" ".join([statement.with_lead, *statement.topics])).keys()
    is_on_a_named_page = [
        quote.title in case.source.subjects
        or any((title := content_words(one).keys()) and title <= named for one in (quote.title, *quote.aliases))
        for quote in quotes
    ]
    if not names or any(is_on_a_named_page[:1]):
        return None
    if any(mentions(name, quotes) for name in names):
        # A passing mention beside sentences on the page's own subject is too easily read as one account.
        is_off = case.source.is_encyclopedia and not any(is_on_a_named_page)
        return f"The nearest evidence only mentions {names[0]}, on a page about something else." if is_off else None
    return f"The nearest evidence does not name {names[0]}."
