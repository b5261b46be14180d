"""Choosing, among many sentences, the few that bear on a statement."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence

from localfact.checks.prose.statement import Quote, Statement, premise
from localfact.models.embedder import Vectors
from localfact.models.shelf import Shelf
from localfact.text.values import compare, find_values
from localfact.text.words import content_words

_Candidates = tuple[Statement, Sequence[Quote]]

_CHOSEN = 6
_RERANKED = 14
_SHORTLIST = 48
# On the reranker's scale, where a sentence that answers the query scores about 8 and an unrelated one about -10.
_WORTH_OF_ALL_WORDS = 8.0
_WORTH_OF_NEW_WORDS = 16.0
_WORTH_OF_A_SUMMARY = 1.5
_COSINE_TO_LOGIT = 16.0
# As a share of the statement's words: it lets in sentences of the best passages that say the same in other words.
_WORTH_OF_THE_BEST_PASSAGE = 0.25

# A quote with none of the missing words may have them in paraphrase, but is read only while the premise is short.
_FEW_QUOTES = 3
_SHORT_PREMISE = 400  # in characters
_LONGEST_PREMISE = 800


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


def choose(cases: Sequence[_Candidates], models: Shelf, *, rerank: bool, most: int = _CHOSEN) -> list[list[Quote]]:
    """For each statement its best quotes, the best first. Later ones are picked for what the earlier leave out.

    The reranker reads each quote once for each statement, the embedder only once.
    """
    coverages = [_Coverage(statement.text, quotes) for statement, quotes in cases]
    # The reranker would scramble text in a script that it does not read.
    is_reranked = [rerank and models.profile.reranker is not None and models.reads(one.text) for one, _ in cases]
    vectors = _embedded([case for case, reranked in zip(cases, is_reranked, strict=True) if not reranked], models)
    shortlists = []
    for (statement, quotes), coverage, reranked in zip(cases, coverages, is_reranked, strict=True):
        if reranked:
            scored = [(_WORTH_OF_THE_BEST_PASSAGE / (1 + quote.position[0]), quote) for quote in quotes]
        else:
            scored = [(float(vectors[statement.text] @ vectors[quote.reading]), quote) for quote in quotes]
        scored.sort(key=lambda entry: -entry[0] - coverage.share(entry[1]))
        shortlists.append(scored[: _RERANKED if reranked else _SHORTLIST])
    pairs = [
        (statement.text, quote.in_context)
        for (statement, _), shortlist, reranked in zip(cases, shortlists, is_reranked, strict=True)
        for _, quote in shortlist
        if reranked
    ]
    logits = iter(reranker.score(pairs) if pairs and (reranker := models.reranker()) else [])
    return [
        _pick([(next(logits) if reranked else _COSINE_TO_LOGIT * score, one) for score, one in short], coverage, most)
        for short, coverage, reranked in zip(shortlists, coverages, is_reranked, strict=True)
    ]


def worth_reading(statement: Statement, quotes: Sequence[Quote]) -> tuple[Quote, ...]:
    """Those of the chosen quotes that make one premise. More text costs time, and distracts a small model."""
    coverage = _Coverage(statement.text, quotes)
    taken, known = [quotes[0]], set(coverage.terms(quotes[0]))
    for quote in quotes[1:]:
        is_new = coverage.terms(quote) - known
        is_wanted = len(taken) < _FEW_QUOTES and not known >= content_words(statement.text).keys()
        room = _LONGEST_PREMISE if is_new else _SHORT_PREMISE if is_wanted else 0
        if len(premise([*taken, quote])) <= room:
            taken.append(quote)
            known |= coverage.terms(quote)
    return tuple(taken)


def _hyphens_closed(text: str) -> str:
    return " ".join(word.replace("-", "") for word in text.split() if "-" in word)


def _shared_values(statement: str, quote: Quote) -> set[str]:
    """Values that agree however they are spelt."""
    if not (find_values(statement) and find_values(quote.reading)):
        return set()
    return {f"={one.value.span.start}" for one in compare(statement, quote.reading) if one.match}


def _embedded(cases: Sequence[_Candidates], models: Shelf) -> Mapping[str, Vectors]:
    texts = [text for one, quotes in cases if quotes for text in (one.text, *(quote.reading for quote in quotes))]
    texts = list(dict.fromkeys(texts))
    return dict(zip(texts, models.embedder().embed(texts), strict=True)) if texts else {}


def _pick(scored: list[tuple[float, Quote]], coverage: _Coverage, most: int) -> list[Quote]:
    chosen: list[Quote] = []
    known: set[str] = set()
    scored = [
        (score + _WORTH_OF_A_SUMMARY * quote.is_summary + _WORTH_OF_ALL_WORDS * coverage.share(quote), quote)
        for score, quote in scored
    ]
    while scored and len(chosen) < most:
        worth = [score + _WORTH_OF_NEW_WORDS * bool(chosen) * coverage.share(quote, known) for score, quote in scored]
        best = scored[worth.index(max(worth))][1]
        chosen.append(best)
        known |= coverage.terms(best)
        scored = [entry for entry in scored if entry[1].in_context != best.in_context]
    return chosen
