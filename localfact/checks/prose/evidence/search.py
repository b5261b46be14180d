"""Finding a statement's evidence in an index."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

from pydantic import BaseModel, Field

from localfact.checks.base import Resources
from localfact.checks.prose.case import Background, Case, Statement
from localfact.checks.prose.evidence import quotes
from localfact.checks.prose.evidence.selection import choose_among_found
from localfact.checks.prose.guards.subject import on_topic, subject_name
from localfact.index import Hit, Index
from localfact.models.llm import Failure, Request
from localfact.text.scripts import main_script
from localfact.text.words import content_words

_PASSAGES_PER_QUERY = 6
_QUERY_TOKENS = 96


class _Queries(BaseModel):
    queries: list[str] = Field(min_length=1, max_length=2)


@dataclass(frozen=True)
class Search:
    case: Case
    queries: Sequence[str]
    failure: Failure | None  # why the LLM's queries are missing


def search(resources: Resources, index: Index, statements: Sequence[Statement]) -> list[Search]:
    """The claim itself is always a query, so that a poor query from the LLM loses nothing."""
    queries = [[_own_query(statement)] for statement in statements]
    failures: list[Failure | None] = [None] * len(statements)
    if resources.llm:
        data = [{"language": index.language or "as the claim", "claim": own[0]} for own in queries]
        outcomes = resources.llm.ask([Request("queries", one, _Queries, _QUERY_TOKENS) for one in data])
        for number, outcome in enumerate(outcomes):
            if isinstance(outcome, Failure):
                failures[number] = outcome
            else:
                written = filter(None, map(str.strip, outcome.value.queries))
                queries[number] = list(dict.fromkeys([*queries[number], *written]))
    # Reranking a few sentences costs a fraction of reranking passages, and makes it needless.
    flat = [query for own in queries for query in own]
    results = iter(index.search(flat, resources.models, _PASSAGES_PER_QUERY, rerank=False))
    candidates = []
    for statement, own in zip(statements, queries, strict=True):
        found = on_topic(statement, quotes.from_hits(_distinct(list(islice(results, len(own)))), index.name))
        # A claim in another script than the index's is matched by its translation.
        is_foreign = main_script(own[-1]) != main_script(own[0])
        candidates.append((replace(statement, text=own[-1] if is_foreign else own[0]), found))
    return [
        Search(Case(statement, chosen, is_closed=False, background=Background(found)), own, failure)
        for statement, (_, found), chosen, own, failure in zip(
            statements, candidates, choose_among_found(candidates, resources.models), queries, failures, strict=True
        )
    ]


def _own_query(statement: Statement) -> str:
    """The statement, with its topic when it names no subject itself, or only a surname."""
    topic, subject = content_words(statement.topic).keys(), content_words(subject_name(statement)).keys()
    lacks_topic = subject <= topic and not topic <= content_words(statement.text).keys()
    return f"{statement.topic}: {statement.text}" if lacks_topic else statement.text


def _distinct(results: list[list[Hit]]) -> list[Hit]:
    return list({hit.passage: hit for hits in results for hit in hits}.values())
