"""Choosing, among many sentences, the few that bear on a statement."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from localfact.checks.prose.statement import Quote, Statement
from localfact.models.shelf import Shelf
from localfact.text.words import content_words

_SHORTLIST = 16
_CHOSEN = 6
# On the reranker's scale, where a sentence that answers the query scores about 8 and an unrelated one about -10.
_WORTH_OF_ALL_WORDS = 8.0
_WORTH_OF_NEW_WORDS = 16.0
_WORTH_OF_A_SUMMARY = 1.5
_COSINE_TO_LOGIT = 16.0


def choose(
    cases: Sequence[tuple[Statement, Sequence[Quote]]], models: Shelf, *, rerank: bool = True
) -> list[list[Quote]]:
    """For each statement its best quotes, the best first. Later ones are picked for what the earlier leave out."""
    weights = [_word_weights(statement, quotes) for statement, quotes in cases]
    reranker = models.reranker() if rerank else None
    similarities = _similarities([case for case in cases if reranker is None or len(case[1]) > _SHORTLIST], models)
    shortlists = [
        sorted(quotes, key=lambda q: -_share(words, q) - similarities.get((statement.text, q.reading), 0))[:_SHORTLIST]
        for (statement, quotes), words in zip(cases, weights, strict=True)
    ]
    pairs = [(case[0].text, quote) for case, quotes in zip(cases, shortlists, strict=True) for quote in quotes]
    if reranker:
        # It would scramble text in a script that it does not read; there the shared words decide alone.
        readable = [(text, quote.in_context) for text, quote in pairs if models.reads(text)]
        logits = dict(zip(readable, reranker.score(readable), strict=True))
        scores = (logits.get((text, quote.in_context), 0.0) for text, quote in pairs)
    else:
        scores = (_COSINE_TO_LOGIT * similarities[text, quote.reading] for text, quote in pairs)
    return [
        _pick([(next(scores), quote) for quote in quotes], words)
        for quotes, words in zip(shortlists, weights, strict=True)
    ]


def _word_weights(statement: Statement, quotes: Sequence[Quote]) -> dict[str, float]:
    """The statement's words, summing to one; a word counts for more the fewer quotes have it."""
    words = content_words(statement.text)
    counts = Counter(word for quote in quotes for word in quote.stems & words.keys())
    rarity = {word: math.log(1 + len(quotes) / (counts[word] + 1)) + 0.1 for word in words}
    total = sum(rarity.values())
    return {word: weight / total for word, weight in rarity.items()}


def _share(weights: dict[str, float], quote: Quote) -> float:
    return sum(weight for word, weight in weights.items() if word in quote.stems)


def _similarities(cases: Sequence[tuple[Statement, Sequence[Quote]]], models: Shelf) -> dict[tuple[str, str], float]:
    if not any(quotes for _, quotes in cases):
        return {}
    texts = list(dict.fromkeys(text for one, quotes in cases for text in (one.text, *(q.reading for q in quotes))))
    vectors = dict(zip(texts, models.embedder().embed(texts), strict=True))
    return {
        (statement.text, quote.reading): float(np.dot(vectors[statement.text], vectors[quote.reading]))
        for statement, quotes in cases
        for quote in quotes
    }


def _pick(scored: list[tuple[float, Quote]], weights: dict[str, float]) -> list[Quote]:
    chosen: list[Quote] = []
    uncovered: dict[str, float] = {}
    while scored and len(chosen) < _CHOSEN:
        worth = [
            score
            + _WORTH_OF_A_SUMMARY * quote.is_summary
            + _WORTH_OF_ALL_WORDS * _share(weights, quote)
            + _WORTH_OF_NEW_WORDS * _share(uncovered, quote)
            for score, quote in scored
        ]
        best = scored[worth.index(max(worth))][1]
        chosen.append(best)
        scored = [entry for entry in scored if entry[1].in_context != best.in_context]
        uncovered = {word: weight for word, weight in weights.items() if not any(word in q.stems for q in chosen)}
    return chosen
