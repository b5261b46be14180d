"""Atomic claims from the LLM, held to what the response says.

The rules find the sentences that assert something. The LLM may split and reword them, but a claim that adds to the
response is dropped, and a sentence that its claims do not cover is checked as the rules read it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from pydantic import BaseModel, Field

from localfact.checks.prose.case import Statement
from localfact.checks.prose.claims.statements import Extraction
from localfact.models.llm import Failure, LlmClient, Request
from localfact.text.values import compare
from localfact.text.words import NEGATION, content_words, find_names, is_negated, opening_pronoun
from localfact.types import Note, Record, Span

_WINDOW_CHARACTERS = 1000
_EARLIER_CHARACTERS = 300
_WORDS_FROM_THE_RESPONSE = 0.8
_WORDS_COVERED = 0.8


class _Claims(BaseModel):
    claims: list[str] = Field(max_length=24)


@dataclass(frozen=True)
class _Window:
    """A few sentences of one record, small enough for any model's context."""

    owner: int
    record: Record
    statements: Sequence[Statement]

    def request(self) -> Request[_Claims]:
        start, end = _span(self.statements[0]).start, _span(self.statements[-1]).end
        data = {
            "question": self.record.prompt[-_WINDOW_CHARACTERS:],
            "earlier": self.record.response[max(0, start - _EARLIER_CHARACTERS) : start].strip(),
            "text": self.record.response[start:end],
        }
        return Request("claims", data, _Claims, max_tokens=96 + end - start)


def refine(llm: LlmClient, records: Sequence[Record], by_rule: Sequence[Extraction]) -> list[Extraction]:
    """Supplied claims stay as they are."""
    windows = [
        _Window(owner, record, group)
        for owner, (record, extraction) in enumerate(zip(records, by_rule, strict=True))
        for group in _grouped(extraction.statements if record.claims is None else [])
    ]
    owners = {window.owner for window in windows}
    refined = [replace(one, statements=[], notes=[]) if n in owners else one for n, one in enumerate(by_rule)]
    for window, outcome in zip(windows, llm.ask([window.request() for window in windows]), strict=True):
        result = refined[window.owner]
        if isinstance(outcome, Failure):
            result.statements += window.statements
            result.notes.append(Note(code="llm_extraction_failed", message=f"Split by rule. {outcome.message}"))
        else:
            _anchor(window, outcome.value.claims, result)
    return refined


def _grouped(statements: Sequence[Statement]) -> list[list[Statement]]:
    groups: list[list[Statement]] = []
    for statement in statements:
        if not groups or _span(statement).end - _span(groups[-1][0]).start > _WINDOW_CHARACTERS:
            groups.append([])
        groups[-1].append(statement)
    return groups


def _anchor(window: _Window, claims: Sequence[str], result: Extraction) -> None:
    surroundings = " ".join(window.request().data.values())
    kept: list[list[str]] = [[] for _ in window.statements]
    for claim in dict.fromkeys(filter(None, map(str.strip, claims))):
        words = content_words(claim).keys()
        # Of the sentences that share the most with it, the one that has the fewest other words.
        shared = [
            (len(words & its), -len(its)) for its in (content_words(one.text).keys() for one in window.statements)
        ]
        home = shared.index(max(shared))
        if not (shared[home][0] and _is_faithful(claim, window.statements[home], surroundings)):
            result.notes.append(Note(code="llm_claim_dropped", message=f"The response does not say: {claim}"))
        # One that still says "it" is better read as the sentence, with its lead.
        elif not opening_pronoun(claim):
            kept[home].append(claim)
    for statement, own in zip(window.statements, kept, strict=True):
        result.statements += [
            Statement(claim, statement.span, topics=statement.topics, extractor="llm") for claim in own
        ]
        if statement.text not in own and not _covers(own, statement.text):
            result.statements.append(statement)


def _is_faithful(claim: str, statement: Statement, surroundings: str) -> bool:
    """No new names, values or negations: an LLM is apt to mend the very error that is to be found."""
    words, known = content_words(claim).keys(), content_words(surroundings).keys()
    own = content_words(statement.with_lead).keys()
    return (
        len(words) > 1
        and not claim.endswith(("?", "？"))
        and len(words & known) >= _WORDS_FROM_THE_RESPONSE * len(words)
        and 2 * len(words & own) >= len(words)
        and _name_words(claim) <= known
        and all(one.match for one in compare(claim, statement.text))
        and _is_negated_alike(claim, statement.text)
    )


def _is_negated_alike(claim: str, sentence: str) -> bool:
    """A claim that takes up what its sentence denies must deny it too, and may deny nothing else."""
    if is_negated(claim):
        return is_negated(sentence)
    denied = [list(content_words(sentence[found.end() :]))[:1] for found in NEGATION.finditer(sentence)]
    return not any(word in content_words(claim) for words in denied for word in words)


def _covers(claims: Sequence[str], sentence: str) -> bool:
    joined = " ".join(claims)
    words, covered = content_words(sentence).keys(), content_words(joined).keys()
    return (
        bool(claims)
        and len(words & covered) >= _WORDS_COVERED * len(words)
        and _name_words(sentence) <= covered
        and all(one.match for one in compare(sentence, joined))
        and is_negated(sentence) == is_negated(joined)
    )


def _name_words(text: str) -> set[str]:
    return {word for span in find_names(text) for word in content_words(span.of(text))}


def _span(statement: Statement) -> Span:
    assert statement.span  # only a supplied claim lacks one
    return statement.span
