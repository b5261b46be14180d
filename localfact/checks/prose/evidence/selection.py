"""Choosing, among many sentences, those that a judge needs: the best, their neighbours, and what covers the rest."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from localfact.checks.prose.case import Case, Quote, Source, Statement, as_label, premise
from localfact.checks.prose.evidence.pages import Clause, clauses_of, wording_of
from localfact.checks.prose.working import worked_out
from localfact.models.embedder import Embedder, Vectors
from localfact.models.model_set import ModelSet
from localfact.sources.lines import GAP
from localfact.text.languages import are_in_one_language
from localfact.text.values import compare, find_values
from localfact.text.words import content_words, opening_pronoun, subject_name

_Candidates = tuple[Statement, Source]
_Scored = list[tuple[float, Quote]]

_RANKED = 10
_SHORTLIST = 48
_RERANKED_BY_MEANING = 8
_RERANKED_BY_WORDS = 3
_FEWEST_FOUND = 4  # quotes: a reranker's first is the deciding sentence less than half the time

# Worth is on the reranker's scale, where a sentence that answers the query has about 8 and an unrelated one -10.
_WORTH_IN_A_TEXT = {"cosine": 16.0, "words": 8.0, "new words": 16.0}
# In proportion to a regression on which sentences people cited as evidence.
_WORTH_IN_AN_INDEX = {
    "cosine": 12.0,
    "words": 2.0,
    "new words": 6.0,
    "length": 1.3,
    "summary": 1.5,
    "best page": 1.5,
    "gap": -6.0,
}
_WORTH_FOR_A_CLAUSE = {"cosine": 12.0, "words": 8.0, "length": 0.0, "summary": 1.0, "best page": 1.5, "gap": -6.0}
_LEAST_WORTH_FOR_A_CLAUSE = 10.0
_USUAL_LENGTHS = (80, 200)  # in characters: a longer sentence holds more facts, but an infobox line is no fragment
_WITHOUT_A_RERANKER = 2.0

# How long the premise may grow, in characters, for a quote that brings new words, for a neighbour, and for any other.
_ROOM_FOR_NEW_WORDS, _ROOM_FOR_NEIGHBOURS, _ROOM_FOR_OTHERS = 900, 750, 560
_ROOM_FOR_CLAUSES = 1200  # the clauses of a sentence are found in several places of a page
_MOST_EXTRA_ROOM = 300
_LEAST_NEW_SHARE = 0.04
_LONGEST_REFERENCE = 4  # in sentences, from a pronoun back to its name


class _Coverage:
    """Which of a statement's words and values each quote has. One counts for more the fewer quotes have it."""

    def __init__(self, statement: str, quotes: Sequence[Quote]) -> None:
        words = content_words(f"{statement} {_hyphens_closed(statement)}").keys()
        self._covered = {id(quote): (words & quote.stems) | _shared_values(statement, quote) for quote in quotes}
        counts = Counter(term for terms in self._covered.values() for term in terms)
        terms = sorted({*content_words(statement), *counts})
        rarity = {term: math.log(1 + len(quotes) / (counts[term] + 1)) + 0.1 for term in terms}
        total = sum(rarity.values())
        self._weights = {term: weight / total for term, weight in rarity.items()}

    def share(self, quote: Quote, beside: Iterable[Quote] = ()) -> float:
        """Of the statement, what the quote has and those beside it lack."""
        terms = self._covered[id(quote)]
        for other in beside if terms else ():
            terms = terms - self._covered[id(other)]
        return math.fsum(map(self._weights.__getitem__, terms))


def choose(candidates: Sequence[_Candidates], models: ModelSet) -> list[Case]:
    """For each statement its case, from the sentences of a text."""
    cases = []
    for (statement, source), vectors in zip(candidates, _embedded(candidates, models), strict=True):
        coverage, worth = _Coverage(statement.with_lead, source.quotes), _WORTH_IN_A_TEXT
        scored = [(float(vectors[_query(statement)] @ vectors[quote.reading]), quote) for quote in source.quotes]
        scored.sort(key=lambda entry: -entry[0] - coverage.share(entry[1]))
        scored = [(worth["cosine"] * cosine + worth["words"] * coverage.share(one), one) for cosine, one in scored]
        cases.append(_case(statement, source, _rank(scored[:_SHORTLIST], coverage, worth["new words"]), coverage))
    return cases


def choose_roughly(statement: Statement, source: Source) -> Case:
    """With no model, for the guards of a judge that reads all of the source."""
    coverage = _Coverage(statement.with_lead, source.quotes)
    scored = sorted(((coverage.share(quote), quote) for quote in source.quotes), key=lambda entry: -entry[0])
    return replace(_case(statement, source, _rank(scored[:_RANKED], coverage, 2), coverage), is_rough=True)


def choose_among_found(candidates: Sequence[_Candidates], models: ModelSet) -> list[Case]:
    """For each statement its case, from the sentences of the passages that a search found."""
    clauses = [clauses_of(statement) if source.quotes else [] for statement, source in candidates]
    further = [
        [*(quote.title for quote in one[1].quotes[:1]), *chain(*own)]
        for one, own in zip(candidates, clauses, strict=True)
    ]
    spaces = _embedded(candidates, models, further)
    coverages = [_Coverage(wording_of(statement), source.quotes) for statement, source in candidates]
    shortlists = [
        _shortlist(*one, coverage, vectors)
        for one, coverage, vectors in zip(candidates, coverages, spaces, strict=True)
    ]
    pairs = [
        (_query(statement), quote.in_context)
        for (statement, _), shortlist in zip(candidates, shortlists, strict=True)
        for _, quote in shortlist
        if models.reranks(statement.wording)
    ]
    logits = dict(zip(pairs, reranker.score(pairs), strict=True)) if pairs and (reranker := models.reranker()) else {}
    cases = []
    for (statement, source), own, shortlist, coverage, vectors in zip(
        candidates, clauses, shortlists, coverages, spaces, strict=True
    ):
        scored = [
            (worth + logits.get((_query(statement), quote.in_context), (_WITHOUT_A_RERANKER - 1) * worth), quote)
            for worth, quote in shortlist
        ]
        ranked = _rank(scored, coverage, _WORTH_IN_AN_INDEX["new words"])
        parts = tuple(filter(None, (_case_of_clause(one, statement, source, vectors) for one in own)))
        needed = list(dict.fromkeys([*ranked[:1], *(quote for part in parts for quote in part.quotes)]))
        needed += [quote for quote in _next_best(ranked) if quote not in needed][: max(_FEWEST_FOUND - len(needed), 0)]
        case = _case(statement, source, ranked, coverage, needed)
        cases.append(replace(case, clauses=parts if len(own) > 1 and not case.workings else ()))
    return cases


def _case(
    statement: Statement, source: Source, ranked: Sequence[Quote], coverage: _Coverage, needed: Sequence[Quote] = ()
) -> Case:
    """More text costs time and distracts a small model, but a condition or an exception is often next door."""
    places = {quote.position: quote for quote in source.quotes if quote.is_prose}
    taken: list[Quote] = []
    # A long sentence, such as a summary's, draws on more of the source.
    extra = min(max(2 * (len(statement.with_lead) - _USUAL_LENGTHS[0]), 0), _MOST_EXTRA_ROOM)

    def take(quote: Quote | None, room: int) -> None:
        if quote and quote not in taken and (not taken or len(premise([*taken, quote])) <= room + extra):
            taken.append(quote)
            take(_named_in(quote, places), max(room, _ROOM_FOR_NEIGHBOURS))

    for quote in (*ranked[:1], *needed):
        take(quote, _ROOM_FOR_CLAUSES)
    for quote in ranked:
        if coverage.share(quote, taken) >= _LEAST_NEW_SHARE:
            take(quote, _ROOM_FOR_CLAUSES if needed else _ROOM_FOR_NEW_WORDS)
    others = _next_best(ranked)
    for quote in others[:1]:
        take(quote, _ROOM_FOR_NEIGHBOURS)
    for quote in ranked[:1] if ranked and ranked[0].is_prose else ():
        for step in (1, -1):
            neighbour = places.get((quote.position[0], quote.position[1] + step))
            take(neighbour, _ROOM_FOR_NEIGHBOURS)
    for quote in others[1:]:
        take(quote, _ROOM_FOR_OTHERS)
    return worked_out(Case(statement, tuple(taken), source, tuple(quote for quote in ranked if quote not in taken)))


def _next_best(ranked: Sequence[Quote]) -> list[Quote]:
    """What brings no new words, and is in another language too, only distracts."""
    return [quote for quote in ranked[1:7] if are_in_one_language(quote.reading, ranked[0].reading)]


def _named_in(quote: Quote, places: Mapping[tuple[int, int], Quote]) -> Quote | None:
    """The sentence that a quote's opening pronoun refers to."""
    if not (quote.is_prose and opening_pronoun(quote.reading)):
        return None
    passage, number = quote.position
    earlier = (places.get((passage, number - step)) for step in range(1, _LONGEST_REFERENCE + 1))
    return next((one for one in earlier if one and not opening_pronoun(one.reading)), None)


def _case_of_clause(clause: Clause, whole: Statement, source: Source, vectors: Mapping[str, Vectors]) -> Case | None:
    """With the best quote for what it says, and the best for what it is about."""
    best = [_scored(one, source, _Coverage(one, source.quotes), vectors, _WORTH_FOR_A_CLAUSE)[0] for one in clause]
    quotes = tuple(dict.fromkeys(quote for worth, quote in best if worth >= _LEAST_WORTH_FOR_A_CLAUSE))
    subject = subject_name(whole.text) or next(iter(source.subjects), "")
    return Case(Statement(clause.text, None, subject and as_label(subject)), quotes, source) if quotes else None


def _scored(
    query: str, source: Source, coverage: _Coverage, vectors: Mapping[str, Vectors], worth: Mapping[str, float]
) -> _Scored:
    # Every sentence of a page is near its title, so only what the statement says beyond that tells them apart.
    point, title = vectors[query], source.quotes[0].title
    if title:
        point = point - (point @ vectors[title]) * vectors[title]
        point = point / (np.linalg.norm(point) + 1e-6)
    scored = []
    for quote in source.quotes:
        signals = {
            "cosine": float(point @ vectors[quote.reading]),
            "words": coverage.share(quote),
            "length": math.log(min(max(len(quote.reading), _USUAL_LENGTHS[0]), _USUAL_LENGTHS[1])),
            "summary": quote.is_summary,
            "best page": quote.title == title,
            "gap": GAP in quote.reading,
        }
        scored.append((sum(worth[name] * signal for name, signal in signals.items()), quote))
    return sorted(scored, key=lambda entry: -entry[0])


def _shortlist(statement: Statement, source: Source, coverage: _Coverage, vectors: Mapping[str, Vectors]) -> _Scored:
    if not source.quotes:
        return []
    scored = _scored(_query(statement), source, coverage, vectors, _WORTH_IN_AN_INDEX)
    shortlist, rest = scored[:_RERANKED_BY_MEANING], scored[_RERANKED_BY_MEANING:]
    for _ in range(min(_RERANKED_BY_WORDS, len(rest))):
        listed = [quote for _, quote in shortlist]
        best = max(rest, key=lambda entry: (coverage.share(entry[1], listed), coverage.share(entry[1])))
        shortlist.append(best)
        rest.remove(best)
    return shortlist


def _query(statement: Statement) -> str:
    """A whole sentence is matched by itself, or the one before it would drown it."""
    return statement.alone.with_lead


def _hyphens_closed(text: str) -> str:
    return " ".join(word.replace("-", "") for word in text.split() if "-" in word)


def _shared_values(statement: str, quote: Quote) -> set[str]:
    """Values that agree however they are spelt."""
    if not (find_values(statement, quote.reading) and find_values(quote.reading, statement)):
        return set()
    return {f"={one.value.span.start}" for one in compare(statement, quote.reading) if one.match}


def _embedded(
    candidates: Sequence[_Candidates], models: ModelSet, further: Sequence[Sequence[str]] = ()
) -> list[Mapping[str, Vectors]]:
    """For each candidate the vectors of its texts and of any further ones, by the embedder for their language."""
    embedders = [models.evidence_embedder(statement.wording, source.opening) for statement, source in candidates]
    texts: dict[Embedder, list[str]] = {embedder: [] for embedder in embedders}
    for number, (statement, source) in enumerate(candidates):
        if source.quotes:
            readings = (quote.reading for quote in source.quotes)
            texts[embedders[number]] += [_query(statement), *readings, *(further[number] if further else ())]
    vectors = {}
    for embedder, own in texts.items():
        distinct = list(dict.fromkeys(filter(None, own)))
        vectors[embedder] = dict(zip(distinct, embedder.embed(distinct), strict=True)) if distinct else {}
    return [vectors[embedder] for embedder in embedders]


def _rank(scored: _Scored, coverage: _Coverage, worth_of_new_words: float) -> list[Quote]:
    """Later quotes are ranked for what the earlier leave out."""
    ranked: list[Quote] = []
    new: dict[int, float] = {}
    while scored and len(ranked) < _RANKED:
        _, best = max(scored, key=lambda one: one[0] + new.get(id(one[1]), 0.0))
        ranked.append(best)
        scored = [entry for entry in scored if entry[1].in_context != best.in_context]
        if len(ranked) == 1 or new[id(best)]:  # one that brings nothing new changes no other's worth
            new = {id(quote): worth_of_new_words * coverage.share(quote, ranked) for _, quote in scored}
    return ranked
