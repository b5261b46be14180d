"""Choosing, among many sentences, the few that bear on a statement."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from localfact.checks.prose.case import Case, Quote, Statement, premise
from localfact.checks.prose.guards.subject import subject_name
from localfact.models.embedder import Vectors
from localfact.models.shelf import Shelf
from localfact.text.values import compare, find_values
from localfact.text.words import content_words

_Candidates = tuple[Statement, Sequence[Quote]]
_Scored = list[tuple[float, Quote]]

_CHOSEN = 6
_SHORTLIST = 48
_RERANKED_BY_MEANING = 8
_RERANKED_BY_WORDS = 2

# Worth is on the reranker's scale, where a sentence that answers the query has about 8 and an unrelated one -10.
_WORTH_IN_A_TEXT = {"cosine": 16.0, "words": 8.0, "new words": 16.0}
# In proportion to a regression on which sentences people cited as evidence.
_WORTH_IN_AN_INDEX = {"cosine": 12.0, "words": 2.0, "new words": 6.0, "length": 1.3, "summary": 1.5, "best page": 1.5}
_USUAL_LENGTHS = (80, 200)  # in characters: a longer sentence holds more facts, but an infobox line is no fragment
_WITHOUT_A_RERANKER = 2.0

_FEW_QUOTES = 3
_MOST_FOUND_QUOTES = 5
_LONGEST_LAG = 5.0
_SHORT_PREMISE, _LONGEST_PREMISE, _LONGEST_FOUND_PREMISE = 400, 800, 950  # in characters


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

    def terms(self, quote: Quote) -> set[str]:
        return self._covered[id(quote)]

    def share(self, quote: Quote, known: set[str] | None = None) -> float:
        return math.fsum(self._weights[term] for term in self.terms(quote) - (known or set()))


def choose(cases: Sequence[_Candidates], models: Shelf, most: int = _CHOSEN) -> list[list[Quote]]:
    """For each statement the best sentences of its text, the best first."""
    vectors = _embedded((text for case in cases for text in _texts(*case)), models)
    chosen = []
    for statement, quotes in cases:
        coverage, worth = _Coverage(statement.text, quotes), _WORTH_IN_A_TEXT
        scored = [(float(vectors[statement.text] @ vectors[quote.reading]), quote) for quote in quotes]
        scored.sort(key=lambda entry: -entry[0] - coverage.share(entry[1]))
        scored = [(worth["cosine"] * cosine + worth["words"] * coverage.share(one), one) for cosine, one in scored]
        chosen.append(_pick(scored[:_SHORTLIST], coverage, worth["new words"], most))
    return chosen


def choose_among_found(cases: Sequence[_Candidates], models: Shelf) -> list[list[Quote]]:
    """For each statement the best sentences of the passages that a search found, the best first."""
    vectors = _embedded((text for case in cases for text in (*_texts(*case), _topic(*case))), models)
    coverages = [_Coverage(statement.text, quotes) for statement, quotes in cases]
    shortlists = [_shortlist(*case, coverage, vectors) for case, coverage in zip(cases, coverages, strict=True)]
    # The reranker would scramble text in a script that it does not read.
    pairs = [
        (statement.text, quote.in_context)
        for (statement, _), shortlist in zip(cases, shortlists, strict=True)
        for _, quote in shortlist
        if models.reads(statement.text)
    ]
    logits = dict(zip(pairs, reranker.score(pairs), strict=True)) if pairs and (reranker := models.reranker()) else {}
    return [
        _pick(
            [
                (worth + logits.get((statement.text, quote.in_context), (_WITHOUT_A_RERANKER - 1) * worth), quote)
                for worth, quote in shortlist
            ],
            coverage,
            _WORTH_IN_AN_INDEX["new words"],
            _CHOSEN,
        )
        for (statement, _), shortlist, coverage in zip(cases, shortlists, coverages, strict=True)
    ]


def worth_reading(case: Case) -> tuple[Quote, ...]:
    """Those of the chosen quotes that make one premise. More text costs time, and distracts a small model.

    A quote with none of the missing words may have them in paraphrase, but is read only while the premise is short.
    """
    coverage, words = _Coverage(case.statement.text, case.quotes), content_words(case.statement.text).keys()
    taken, known = [case.quotes[0]], set(coverage.terms(case.quotes[0]))
    for quote in case.quotes[1:]:
        if not case.is_closed:
            room = _LONGEST_FOUND_PREMISE if quote.lag <= _LONGEST_LAG and len(taken) < _MOST_FOUND_QUOTES else 0
        elif coverage.terms(quote) - known:
            room = _LONGEST_PREMISE
        else:
            room = _SHORT_PREMISE if len(taken) < _FEW_QUOTES and not known >= words else 0
        if len(premise([*taken, quote])) <= room:
            taken.append(quote)
            known |= coverage.terms(quote)
    return tuple(taken)


def _shortlist(
    statement: Statement, quotes: Sequence[Quote], coverage: _Coverage, vectors: Mapping[str, Vectors]
) -> _Scored:
    if not quotes:
        return []
    # Every sentence of a page is near its title, so only what the statement says beyond that tells them apart.
    point = vectors[statement.text]
    if topic := _topic(statement, quotes):
        point = point - (point @ vectors[topic]) * vectors[topic]
        point = point / (np.linalg.norm(point) + 1e-6)
    scored = []
    for quote in quotes:
        signals = {
            "cosine": float(point @ vectors[quote.reading]),
            "words": coverage.share(quote),
            "length": math.log(min(max(len(quote.reading), _USUAL_LENGTHS[0]), _USUAL_LENGTHS[1])),
            "summary": quote.is_summary,
            "best page": quote.heading == quotes[0].heading,
        }
        scored.append((sum(_WORTH_IN_AN_INDEX[name] * signal for name, signal in signals.items()), quote))
    scored.sort(key=lambda entry: -entry[0])
    by_words = sorted(scored[_RERANKED_BY_MEANING:], key=lambda entry: -coverage.share(entry[1]))
    return scored[:_RERANKED_BY_MEANING] + by_words[:_RERANKED_BY_WORDS]


def _topic(statement: Statement, quotes: Sequence[Quote]) -> str:
    return (quotes[0].heading or subject_name(statement)) if quotes else ""


def _hyphens_closed(text: str) -> str:
    return " ".join(word.replace("-", "") for word in text.split() if "-" in word)


def _shared_values(statement: str, quote: Quote) -> set[str]:
    """Values that agree however they are spelt."""
    if not (find_values(statement) and find_values(quote.reading)):
        return set()
    return {f"={one.value.span.start}" for one in compare(statement, quote.reading) if one.match}


def _texts(statement: Statement, quotes: Sequence[Quote]) -> list[str]:
    return [statement.text, *(quote.reading for quote in quotes)] if quotes else []


def _embedded(texts: Iterable[str], models: Shelf) -> Mapping[str, Vectors]:
    distinct = list(dict.fromkeys(filter(None, texts)))
    return dict(zip(distinct, models.embedder().embed(distinct), strict=True)) if distinct else {}


def _pick(scored: _Scored, coverage: _Coverage, worth_of_new_words: float, most: int) -> list[Quote]:
    """Later quotes are picked for what the earlier leave out."""
    chosen: list[Quote] = []
    known: set[str] = set()
    top = max((score for score, _ in scored), default=0.0)
    while scored and len(chosen) < most:
        worth = [score + worth_of_new_words * bool(chosen) * coverage.share(quote, known) for score, quote in scored]
        best = scored[worth.index(max(worth))][1]
        chosen.append(replace(best, lag=top - max(worth)))
        known |= coverage.terms(best)
        scored = [entry for entry in scored if entry[1].in_context != best.in_context]
    return chosen
