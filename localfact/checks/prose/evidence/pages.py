"""The passages that cover a statement, on the pages that its answer is about."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from localfact.checks.prose.case import Statement, as_label, stems_in
from localfact.checks.prose.claims.statements import answers_directly, is_fragment
from localfact.checks.prose.evidence.quotes import title_of
from localfact.index import Hit, Index
from localfact.text.values import find_values
from localfact.text.verbs import looks_finite
from localfact.text.words import content_words, opening_pronoun, proper_names, subject_name

_OPENING, _BY_WORDS, _FOR_A_CLAUSE = 2, 4, 1  # passages of a subject's page
_OTHER_PAGES = 2
_ELSEWHERE = 2  # passages
_MOST_MISSING = 0.3  # of its words: a chat answer words much in its own way
_CLAUSE_END = re.compile(r"(?:[,;:()—–](?!\d)| (?=(?:and|but|which|who|while|although|after|when) )|[，；])+")
_MOST_CLAUSES = 5


class Clause(NamedTuple):
    text: str
    topic: str  # without its names and values, so that "The capital is Anchorage" finds Juneau


def on_pages(index: Index, statement: Statement, subjects: Sequence[Hit]) -> list[Hit]:
    """The subjects' passages for the statement and each clause of it, and then others for the words that these lack."""
    if not subjects:
        return []
    wording, titles = wording_of(statement), list(map(title_of, subjects))
    clauses, found = clauses_of(statement), []
    for subject in subjects:
        # Every passage of a page is on its subject, so the subject's name tells none apart.
        said = " ".join(word for key, word in content_words(wording).items() if key not in stems_in(title_of(subject)))
        found += index.search_page(subject.page, said, _BY_WORDS) + index.opening(subject.page, _OPENING)
        found += index.infobox(subject.page) if _label_of(statement) else []
        for clause in clauses:
            found += index.search_page(subject.page, clause.topic, _FOR_A_CLAUSE)
    for subject in subjects:
        found += index.search_page(subject.page, missing_words(wording, found), _ELSEWHERE)
    own, is_covered = subject_name(statement.text), not missing_words(wording, found)
    names = [own] if is_covered else [span.of(wording) for span in proper_names(wording)]
    known = {subject.page for subject in subjects}
    for namesakes in [one for one in index.pages_named(", ".join(names)) if known.isdisjoint(one)][:_OTHER_PAGES]:
        hits = [index.search_page(page, f"{titles[0]} {wording}", _ELSEWHERE) for page in namesakes]
        found += max(hits, key=lambda some: sum(hit.score for hit in some))
    if missing_words(wording, found):
        found += index.search_mentions(own or titles[0], wording, _ELSEWHERE)
    return found


def without_namesakes(hits: Sequence[Hit], subjects: Sequence[Hit]) -> list[Hit]:
    names, titles = set(map(title_of, subjects)), {one.passage.title for one in subjects}
    return [hit for hit in hits if title_of(hit) not in names or hit.passage.title in titles]


def covers(hits: Sequence[Hit], statement: Statement) -> bool:
    return bool(hits) and lacks_at_most(_MOST_MISSING, wording_of(statement), hits)


def lacks_at_most(share: float, wording: str, hits: Sequence[Hit]) -> bool:
    return len(missing_words(wording, hits).split()) <= share * len(content_words(wording))


def wording_of(statement: Statement) -> str:
    """What the evidence must cover. A whole sentence needs none for the question or the heading above it."""
    return statement.alone.with_lead if is_fragment(statement.text) else statement.text


def clauses_of(statement: Statement) -> list[Clause]:
    if label := _label_of(statement):
        return [Clause(statement.text, label)]
    text = wording_of(statement)
    blanked = list(text)
    for start, end in [one.span for one in find_values(text)] + proper_names(text):
        blanked[start:end] = " " * (end - start)
    cuts = [0, *(edge for joint in _CLAUSE_END.finditer(text) for edge in joint.span()), len(text)]
    clauses = [
        Clause(text[start:end].strip(), " ".join("".join(blanked[start:end]).split()))
        for start, end in zip(cuts[::2], cuts[1::2], strict=True)
    ]
    return [one for one in clauses if content_words(one.topic) and len(content_words(one.text)) > 1][:_MOST_CLAUSES]


def under_subject(statement: Statement, subjects: Sequence[str]) -> Statement:
    """Where its page is known, a whole sentence is read under a name, not after the question or another sentence."""
    if subjects and _label_of(statement):
        above = statement.setting[1][: statement.span.start] if statement.span else ""
        return replace(statement, lead=statement.lead or as_label(max(subjects, key=above.rfind)))
    if not (subjects and (statement.antecedent or statement.lead.endswith("?"))):
        return statement
    if answers_directly(statement.text) and not opening_pronoun(statement.text):
        return statement
    before = statement.antecedent.text if statement.antecedent else ""
    name = subject_name(before) if before.removeprefix("The ").startswith(subject_name(before)) else ""
    lead = as_label(name or subjects[0]) if opening_pronoun(statement.text) else ""
    return replace(statement, lead=lead, antecedent=None)


def _label_of(statement: Statement) -> str:
    """Of a line of a fact sheet, such as "Capital: Juneau". A line that stands alone is the question's answer."""
    label, _, value = statement.text.partition(": ")
    is_of_several = "\n" in statement.setting[1].strip()
    return label if value and is_of_several and is_fragment(label) and not any(map(looks_finite, value.split())) else ""


def missing_words(wording: str, hits: Sequence[Hit]) -> str:
    found = frozenset().union(*(stems_in(f"{title_of(hit)} {hit.passage.text}") for hit in hits))
    return " ".join(word for key, word in content_words(wording).items() if key not in found)
