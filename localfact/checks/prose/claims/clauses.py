"""Splitting a sentence that states several facts, so that each is looked up by itself.

Only where each part stands alone for sure: a wrong split would put words in the answer's mouth.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from localfact.checks.prose.case import Statement
from localfact.checks.prose.claims.referents import split_subject
from localfact.text.verbs import AUXILIARIES, is_participle, looks_finite
from localfact.text.words import content_words, is_negated
from localfact.types import Span

_JOINT = re.compile(r"; (?:however, )?|, (?:and|but|while|whereas) | (?:and|but) ")
# What follows one of these may belong to it rather than to the sentence.
_EMBEDDING = re.compile(
    r"(?i)\b(?:that|who|whom|whose|which|where|when|if|unless|whether|because|either|both|between|said|says|claim\w*"
    r"|believe\w*|thought|according|may|might|could|would|after|before|until|although|though)\b|[\"“(:]"
)
_PRONOUN = re.compile(r"(?:he|she|it|they) ")
_POINTS_BACK = re.compile(
    r"(?i)(?:this|that|these|those|his|her|its|their|so|then|there|some|others?|the (?:other|latter))\b"
)
_BEING = re.compile(r"\b(?:is|are|was|were|has|have|had)\b")
_FEWEST_WORDS = 2
_LONGEST_SUBJECT = 6
_LONGEST_SENTENCE = 1000  # characters; each joint is tried against all that stands before it


def split_clauses(statement: Statement, response: str) -> list[Statement]:
    if len(statement.text) > _LONGEST_SENTENCE:
        return [statement]
    parts = list(_clauses(statement.text))
    if len(parts) == 1 or statement.span is None:
        return [statement]
    # Each part's own stretch of the response, where markup has not changed the words at the joints.
    cuts: list[Span] = []
    start, end = statement.span
    for _, joint, opening in parts[1:]:
        cut = response.find(joint + opening, cuts[-1].end if cuts else start, end)
        if cut < 0:
            return [replace(statement, text=text) for text, _, _ in parts]
        cuts.append(Span(cut, cut + len(joint)))
    spans = map(Span, [start, *(cut.end for cut in cuts)], [*(cut.start for cut in cuts), end])
    return [replace(statement, text=text, span=span) for (text, _, _), span in zip(parts, spans, strict=True)]


def _clauses(text: str) -> Iterator[tuple[str, str, str]]:
    """Each clause as a sentence, with the joint before it and its first word as they were written."""
    joint = opening = ""
    while found := next(_splits(text), None):
        first, following, text = found
        yield f"{first}.", joint, opening
        joint, opening = following[0], following.string[following.end() :].partition(" ")[0]
    yield text, joint, opening


def _splits(text: str) -> Iterator[tuple[str, re.Match[str], str]]:
    for joint in _JOINT.finditer(text):
        first, rest = text[: joint.start()], text[joint.end() :]
        subject, predicate = split_subject(first)
        if _EMBEDDING.search(first) or not subject or not first.startswith(subject) or predicate.startswith(","):
            continue
        second = _standing_alone(rest, subject, predicate, is_set_off=not joint[0].startswith(" "))
        if second and min(len(content_words(predicate)), len(content_words(rest))) >= _FEWEST_WORDS:
            yield first, joint, second


def _standing_alone(rest: str, subject: str, predicate: str, *, is_set_off: bool) -> str | None:
    verb, _, after = rest.partition(" ")
    if pronoun := _PRONOUN.match(rest):
        is_clear = pronoun[0] in ("he ", "she ") and not re.search(r" [A-Z]\w+ [A-Z]", predicate)
        return f"{subject} {after}" if is_clear and subject.istitle() else None
    if verb in AUXILIARIES or (verb.islower() and looks_finite(verb)):
        # In "was born in Turin and raised in Rome" the second verb leans on "was"; a negation may cover both.
        is_sure = verb in AUXILIARIES or _is_active(verb, after)
        leans = _BEING.search(predicate)
        # In "offers speed and reduced costs" it is no verb at all.
        is_of_a_kind = is_participle(verb) == is_participle(predicate.split()[0]) and "," not in predicate
        stands = is_sure or (is_of_a_kind and not leans)
        return f"{subject} {rest}" if stands and not is_negated(f"{subject} {predicate}") else None
    own, its_predicate = split_subject(rest)
    has_subject = own and rest.startswith(own) and len(own.split()) <= _LONGEST_SUBJECT and its_predicate[:1].isalpha()
    # After "A, B, and " comes the end of a list.
    if is_set_off and has_subject and "," not in predicate and not (_POINTS_BACK.match(own) or _EMBEDDING.search(own)):
        return rest[0].upper() + rest[1:]
    return None


def _is_active(verb: str, after: str) -> bool:
    return verb in ("died", "served", "lived", "became", "worked", "retired") or bool(
        re.match(r"(?:the|an?) |[A-Z]", after)
    )
