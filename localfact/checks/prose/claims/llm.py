"""Atomic claims from the LLM, held to what the response says.

The rules find the sentences that assert something. The LLM may split and reword them, but a claim that adds to the
response is dropped, and a sentence that its claims do not cover is checked as the rules read it.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from pydantic import BaseModel, Field

from localfact.checks.prose.case import Statement, as_sentence
from localfact.checks.prose.claims.statements import Extraction
from localfact.models.llm import Failure, LlmClient, Reply, Request
from localfact.text.values import compare
from localfact.text.words import NEGATION, content_words, find_names, is_negated, length_in_words, opening_pronoun
from localfact.types import Note, Record, Span

_WINDOW_CHARACTERS = 1000
_EARLIER_CHARACTERS = 300
_WORDS_FROM_THE_RESPONSE = 0.8
_WORDS_COVERED = 0.8
_TOKENS_OF_JSON = 128
_WORDS_OF_ONE_FACT = 10
_JOINT = re.compile(r"[,;] |[(，；、]|\b(?:and|but|who|which|и|но)\b")


class _Claim(BaseModel):
    sentence: int
    claim: str


class _Claims(BaseModel):
    claims: list[_Claim] = Field(max_length=32)


@dataclass(frozen=True)
class _Window:
    """A few sentences of one record, small enough for any model's context."""

    owner: int
    record: Record
    statements: Sequence[Statement]

    @property
    def before(self) -> dict[str, str]:
        start = _span(self.statements[0]).start
        earlier = self.record.response[max(0, start - _EARLIER_CHARACTERS) : start].strip()
        return {"question": self.record.prompt[-_WINDOW_CHARACTERS:], "earlier": earlier}

    @property
    def surroundings(self) -> str:
        start, end = _span(self.statements[0]).start, _span(self.statements[-1]).end
        return " ".join([*self.before.values(), self.record.response[start:end]])

    def request(self) -> Request[_Claims]:
        sentences = {str(number): one.text for number, one in enumerate(self.statements, 1)}
        room = _TOKENS_OF_JSON + sum(map(len, sentences.values()))
        return Request("claims", {**self.before, "sentences": sentences}, _Claims, room)


def refine(llm: LlmClient, records: Sequence[Record], by_rule: Sequence[Extraction]) -> list[Extraction]:
    """Supplied claims stay as they are."""
    windows = [
        _Window(owner, record, group)
        for owner, (record, extraction) in enumerate(zip(records, by_rule, strict=True))
        for group in _grouped(extraction.statements if record.claims is None else [])
    ]
    owners = {window.owner for window in windows}
    refined = [replace(one, statements=[], notes=[]) if n in owners else one for n, one in enumerate(by_rule)]
    asked = [window for window in windows if any(map(_may_split, window.statements))]
    outcomes = dict(zip(map(id, asked), llm.ask([window.request() for window in asked]), strict=True))
    for window in windows:
        result, outcome = refined[window.owner], outcomes.get(id(window))
        if isinstance(outcome, Failure):
            result.notes.append(Note(code="llm_extraction_failed", message=f"Split by rule. {outcome.message}"))
        _anchor(window, outcome.value.claims if isinstance(outcome, Reply) else [], result)
    return refined


def _may_split(statement: Statement) -> bool:
    return length_in_words(statement.text) > _WORDS_OF_ONE_FACT or bool(_JOINT.search(statement.text))


def _grouped(statements: Sequence[Statement]) -> list[list[Statement]]:
    groups: list[list[Statement]] = []
    for statement in statements:
        if not groups or _span(statement).end - _span(groups[-1][0]).start > _WINDOW_CHARACTERS:
            groups.append([])
        groups[-1].append(statement)
    return groups


def _anchor(window: _Window, claims: Sequence[_Claim], result: Extraction) -> None:
    kept: dict[int, list[str]] = {number: [] for number in range(1, len(window.statements) + 1)}
    for number, claim in dict.fromkeys((one.sentence, one.claim.strip()) for one in claims if one.claim.strip()):
        if number not in kept or not _is_faithful(claim, window.statements[number - 1], window.surroundings):
            result.notes.append(Note(code="llm_claim_dropped", message=f"The response does not say: {claim}"))
        # One that still says "it" is better read as the sentence, with its lead.
        elif not opening_pronoun(claim) and claim != window.statements[number - 1].text:
            kept[number].append(claim)
    for statement, own in zip(window.statements, kept.values(), strict=True):
        result.statements += [
            Statement(one, statement.span, topics=statement.topics, extractor="llm", setting=statement.setting)
            for one in own
        ]
        if not _covers(own, statement.text):
            result.statements.append(_after(statement, result.statements))


def _after(statement: Statement, earlier: Sequence[Statement]) -> Statement:
    """A sentence whose lead was split is read after the first claim of that."""
    if not statement.antecedent or any(one is statement.antecedent for one in reversed(earlier)):
        return statement
    first = next(one for one in earlier if one.span == statement.antecedent.span)
    return replace(statement, lead=as_sentence(first.with_lead), antecedent=first)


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
