"""Finding a statement's evidence in an index."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice, zip_longest

from pydantic import BaseModel, Field

from localfact.checks.base import Resources
from localfact.checks.prose.case import Case, Quote, Source, Statement, stems_in
from localfact.checks.prose.evidence import quotes
from localfact.checks.prose.evidence.pages import covers, on_pages, under_subject, without_namesakes
from localfact.checks.prose.evidence.quotes import title_of
from localfact.checks.prose.evidence.selection import choose_among_found
from localfact.checks.prose.evidence.subjects import subject_pages
from localfact.index import Hit, Index
from localfact.models.llm import Failure, LlmClient, Request
from localfact.text.languages import are_in_one_language
from localfact.text.words import content_words, find_names, proper_names, subject_name

_PASSAGES_PER_QUERY = 6
_QUERY_TOKENS = 96


class _Queries(BaseModel):
    queries: list[str] = Field(min_length=1, max_length=2)


@dataclass(frozen=True)
class Search:
    case: Case
    queries: Sequence[str]


def write_queries(llm: LlmClient, index: Index, statements: Sequence[Statement]) -> list[list[str] | Failure]:
    data = [{"language": index.language or "as the claim", "claim": _own_query(one)} for one in statements]
    outcomes = llm.ask([Request("queries", one, _Queries, _QUERY_TOKENS) for one in data])
    return [one if isinstance(one, Failure) else [*filter(None, map(str.strip, one.value.queries))] for one in outcomes]


def search(
    resources: Resources, index: Index, statements: Sequence[Statement], written: Sequence[Sequence[str]] = ()
) -> list[Search]:
    """The claim itself is always a query, so that a poor one among those `written` for it loses nothing."""
    queries = [list(dict.fromkeys([_own_query(one), *(more or ())])) for one, more in zip_longest(statements, written)]
    subjects = {one: subject_pages(index, *one) for one in {statement.setting for statement in statements}}
    titles = [tuple(map(title_of, subjects[one.setting])) for one in statements]
    statements = list(map(under_subject, statements, titles))
    found = [on_pages(index, one, subjects[one.setting]) for one in statements]
    # A claim that its subject's pages cover needs no open search. Reranking sentences spares reranking passages.
    open_queries = [own[covers(hits, one) :] for one, hits, own in zip(statements, found, queries, strict=True)]
    flat = [query for own in open_queries for query in own]
    results = iter(index.search(flat, resources.models, _PASSAGES_PER_QUERY, rerank=False))
    candidates = []
    for statement, about, on_page, own, asked in zip(statements, titles, found, queries, open_queries, strict=True):
        hits = _in_reading_order([on_page, *islice(results, len(asked))])
        hits = without_namesakes(hits, subjects[statement.setting])
        source = Source(
            _on_topic(statement, quotes.from_hits(hits, index.name), about, index.is_encyclopedia),
            subjects=about,
            is_searched=True,
            is_encyclopedia=index.is_encyclopedia,
        )
        # A claim in another language than the index's is matched by its translation.
        is_foreign = not are_in_one_language(own[-1], own[0])
        candidates.append((Statement(own[-1], None) if is_foreign else statement, source))
    cases = choose_among_found(candidates, resources.models)
    return [
        Search(replace(case, statement=statement), own)
        for statement, case, own in zip(statements, cases, queries, strict=True)
    ]


def _own_query(statement: Statement) -> str:
    """The statement, with its topics when it names no subject itself, or only a surname."""
    text, topic = statement.alone.with_lead, " ".join(statement.topics)
    about, subject = content_words(topic).keys(), content_words(subject_name(statement.text)).keys()
    return f"{topic}: {text}" if subject <= about and not about <= content_words(text).keys() else text


def _on_topic(statement: Statement, found: Sequence[Quote], subjects: Sequence[str], is_wiki: bool) -> list[Quote]:
    """The quotes that name the subject or stand on its page. With none known, any name of the statement will do."""
    if subjects:
        # In a wiki, a passing mention of the sentence's own subject would be read as a part of the answer's story.
        own = subject_name(statement.text)
        known = [words for name in (*subjects, "" if is_wiki else own) if (words := [*content_words(name)])]
        return [
            one
            for one in found
            if one.title in subjects
            or any(words[-1] in one.stems for words in known)
            or (own and stems_in(own) in map(stems_in, (one.title, *one.aliases)))
        ]
    names = [*(span.of(statement.text) for span in find_names(statement.text)), *statement.topics]
    if not (proper_names(statement.text) or statement.topics):
        return list(found)
    last_words = {list(words)[-1] for words in map(content_words, names) if words}
    passages = {
        quote.position[0]
        for quote in found
        if last_words & quote.stems
        or set(names) & set(quote.aliases)
        or not are_in_one_language(statement.text, quote.reading)
    }
    return [quote for quote in found if quote.position[0] in passages]


def _in_reading_order(results: list[list[Hit]]) -> list[Hit]:
    """The best page first, and its passages in its own order, or "the same year" would follow the wrong year."""
    hits = list({hit.passage: hit for hits in results for hit in hits}.values())
    pages = list(dict.fromkeys(hit.page for hit in hits))
    return sorted(hits, key=lambda hit: (pages.index(hit.page), hit.id))
