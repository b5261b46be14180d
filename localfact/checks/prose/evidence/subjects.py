"""The pages that an answer is about: by titles and redirects, and by the other names that a page goes by."""

import re
from collections.abc import Sequence
from itertools import takewhile

from localfact.checks.prose.case import stems_in
from localfact.checks.prose.evidence.pages import lacks_at_most, missing_words
from localfact.checks.prose.evidence.quotes import title_of
from localfact.index import Hit, Index
from localfact.text.sentences import split_sentences
from localfact.text.verbs import AUXILIARIES
from localfact.text.words import find_names, proper_names, subject_name

_QUESTION, _ANSWER = 300, 1200  # how many characters of each tell what they are about
_NAMES_TRIED = 6
_MENTIONS = 10  # passages
_MOST_SUBJECTS = 3
_PASSAGES_OF_A_FIT, _OPENING = 3, 2
_NEARLY_AS_FIT = 0.5
_MOST_MISSING = 0.25  # of the words of an answer's start


def subject_pages(index: Index, prompt: str, response: str) -> list[Hit]:
    """Each by its first passage. Of namesakes, the one whose text is most like the answer's is taken."""
    question, answer = prompt[-_QUESTION:], response[:_ANSWER]
    opening = "".join(span.of(answer) for span in split_sentences(answer)[:1])
    whole, start, subject = f"{question} {answer}", answer[:_QUESTION], subject_name(opening)
    names = [name for span in split_sentences(question) for name in _names_in(span.of(question))]
    answered = _names_in(opening)

    def fit(lead: Hit) -> float:
        return sum(hit.score for hit in index.search_page(lead.page, whole, _PASSAGES_OF_A_FIT))

    def tells_the_same(lead: Hit) -> bool:
        hits = index.search_page(lead.page, start, _PASSAGES_OF_A_FIT) + index.opening(lead.page, _OPENING)
        hits += index.search_page(lead.page, missing_words(start, hits), _PASSAGES_OF_A_FIT)
        return lacks_at_most(_MOST_MISSING, start, hits)

    # The singular too: "What are alkali metals?" is about the page "Alkali metal".
    texts = [question, re.sub(r"(?<=\w\w[^s])s\b", "", question), subject]
    titled = dict.fromkeys(tuple(namesakes) for text in texts for namesakes in index.pages_named(text)[:_NAMES_TRIED])
    groups = [[one for one in _leads(index, own) if _is_subject(one, names, answered, subject)] for own in titled]
    named = [lead for group in groups for lead in group]
    is_settled = any(map(tells_the_same, named))
    repeated = [span.of(opening) for span in find_names(opening) if stems_in(span.of(opening)) <= stems_in(question)]
    for name in [*filter(None, dict.fromkeys([*names, subject, *repeated]))][:_NAMES_TRIED]:
        if any(stems_in(name) < stems_in(fuller) for fuller in names):
            continue  # asked about Niels Bohr, an answer's "Bohr" is not his son
        may_be_surname = name in (*names, subject) and name.isalpha() and not index.pages_named(name)
        # "Apple" may be the title of one page, and the everyday name of the page that is meant.
        is_open = not is_settled and (not named or stems_in(name) <= stems_in(question))
        hits = index.search_mentions(name, whole, _MENTIONS) if may_be_surname or is_open else []
        groups.append(
            [
                lead
                for lead in _leads(index, [hit.page for hit in hits])
                if (may_be_surname and title_of(lead).endswith(f" {name}") and title_of(lead).istitle())
                or (is_open and _goes_by(index, lead, name) and tells_the_same(lead))
            ]
        )
    fits = [max(((fit(lead), lead) for lead in group), key=lambda one: one[0]) for group in groups if group]
    fits.sort(key=lambda one: -one[0])
    return list({lead.page: lead for own, lead in fits if own > _NEARLY_AS_FIT * fits[0][0]}.values())[:_MOST_SUBJECTS]


def _leads(index: Index, pages: Sequence[int]) -> list[Hit]:
    return [lead for page in dict.fromkeys(pages) for lead in index.opening(page, 1)]


def _names_in(sentence: str) -> list[str]:
    return [span.of(sentence) for span in proper_names(sentence)]


def _titles(lead: Hit) -> list[frozenset[str]]:
    return [stems_in(name) for name in (title_of(lead), *lead.aliases)]


def _is_subject(lead: Hit, asked: Sequence[str], answered: Sequence[str], subject: str) -> bool:
    """Where the question has a name, the page must have all of it: "Winter" is not "Winter Orchard"."""
    titles, names = _titles(lead), [*map(stems_in, asked)]
    if any(name and name <= title for name in names for title in titles):
        return True
    if any(title & name for name in names for title in titles):  # the answer may have the name as the title has it
        return any(stems_in(name) in titles for name in answered)
    return not names or stems_in(subject) in titles


def _goes_by(index: Index, lead: Hit, name: str) -> bool:
    """By a part of its title, or as its first sentence calls it: "Advanced Micro Devices, Inc. (AMD) is ..."."""
    words = stems_in(name)
    text = next((hit.passage.text for hit in index.opening(lead.page, _OPENING) if hit.passage.kind != "infobox"), "")
    naming = " ".join(takewhile(lambda word: word not in AUXILIARIES, text[:_QUESTION].split()))
    is_of_another = any(words < stems_in(span.of(naming)) for span in find_names(naming))  # a father's, in his son's
    return words <= stems_in(title_of(lead)) or (words <= stems_in(naming) and not is_of_another)
