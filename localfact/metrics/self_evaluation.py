"""The LLM's own rating of how well each sample bears out the response, and each of its sentences."""

from collections.abc import Sequence
from itertools import islice
from statistics import fmean
from typing import Literal, NamedTuple

from pydantic import BaseModel

from localfact.checks.base import Resources
from localfact.checks.prose.case import Statement
from localfact.checks.prose.claims.statements import read_statements
from localfact.metrics.agreement import samples_of
from localfact.metrics.outcome import Measured, Missing, Outcome, Sentence
from localfact.models.llm import Failure, LlmClient, Reply, Request
from localfact.text.sentences import split_sentences
from localfact.types import Metric, Record

_REPLY_TOKENS = 24
_SHORTEST_TO_HALVE = 400
# The question only says what a bare answer is about, and a long one would crowd out the texts under comparison.
_LONGEST_QUESTION = 500


class _Opinion(BaseModel):
    agrees: Literal["yes", "no"]


class _Query(NamedTuple):
    # In this order the server can reuse its work on a sample for every statement.
    question: str
    answer: str
    statement: str


def self_evaluation(resources: Resources, records: Sequence[Record]) -> list[Outcome]:
    if resources.llm is None:
        return [Missing("There is no LLM to ask; name one with --llm.")] * len(records)
    sentences = [read_statements(record).statements for record in records]
    queries = [
        [
            _Query(record.prompt if len(record.prompt) <= _LONGEST_QUESTION else "", sample, text)
            for sample in samples_of(record)
            for text in (record.response, *(sentence.alone.with_lead for sentence in own))
        ]
        for record, own in zip(records, sentences, strict=True)
    ]
    distinct = list(dict.fromkeys(query for own in queries for query in own))
    ratings = dict(zip(distinct, _rate(resources.llm, distinct), strict=True))
    return [_outcome(own, [ratings[query] for query in asked]) for own, asked in zip(sentences, queries, strict=True)]


def _outcome(sentences: Sequence[Statement], outcomes: Sequence[float | Failure]) -> Outcome:
    if failure := _first_failure(outcomes):
        return Missing(failure.message, failed=True)
    ratings, step = [one for one in outcomes if isinstance(one, float)], 1 + len(sentences)
    whole, *parts = (fmean(ratings[first::step]) for first in range(step))
    rated = [
        Sentence(sentence.text, start, end, round(rating, 4))
        for sentence, rating in zip(sentences, parts, strict=True)
        for start, end in [sentence.span or (None, None)]
    ]
    return Measured({Metric.SELF_EVALUATION: whole}, sentences={Metric.SELF_EVALUATION: rated})


def _rate(llm: LlmClient, queries: Sequence[_Query]) -> list[float | Failure]:
    """The probability of "yes" for each query. One that does not fit the window is asked in halves."""
    requests = [Request("self_evaluation", one._asdict(), _Opinion, _REPLY_TOKENS, logprobs=True) for one in queries]
    ratings = [one if isinstance(one, Failure) else _probability(one) for one in llm.ask(requests)]
    too_long = {
        number: query
        for number, (query, rating) in enumerate(zip(queries, ratings, strict=True))
        if isinstance(rating, Failure) and rating.too_long and max(map(len, query[1:])) >= _SHORTEST_TO_HALVE
    }
    if not too_long:
        return ratings
    halves = iter(_rate(llm, [half for query in too_long.values() for half in _halves(query)]))
    for number, query in too_long.items():
        both = list(islice(halves, 2))
        # Either half of the answer may bear the statement out; both halves of the statement must be borne out.
        combine = max if _answer_is_longer(query) else min
        ratings[number] = _first_failure(both) or combine(one for one in both if isinstance(one, float))
    return ratings


def _probability(reply: Reply[_Opinion]) -> float:
    probabilities = reply.label_probabilities("agrees", ("yes", "no"))
    return probabilities["yes"] if probabilities else float(reply.value.agrees == "yes")


def _first_failure(outcomes: Sequence[float | Failure]) -> Failure | None:
    return next((one for one in outcomes if isinstance(one, Failure)), None)


def _answer_is_longer(query: _Query) -> bool:
    # The statement is halved first, so that a piece of the answer is still long enough to cover a piece of it.
    return len(query.statement) < _SHORTEST_TO_HALVE or len(query.answer) > 4 * len(query.statement)


def _halves(query: _Query) -> list[_Query]:
    if _answer_is_longer(query):
        return [query._replace(answer=half) for half in _halve(query.answer)]
    return [query._replace(statement=half) for half in _halve(query.statement)]


def _halve(text: str) -> tuple[str, str]:
    middle = len(text) // 2
    starts = [span.start for span in split_sentences(text) if abs(span.start - middle) < middle / 2]
    cut = min(starts, key=lambda start: abs(start - middle), default=middle)
    return text[:cut], text[cut:]
