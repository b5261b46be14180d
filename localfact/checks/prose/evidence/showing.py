"""What an LLM is shown of a case. All the claims of a response share one start, which the server computes once."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from localfact.checks.prose.case import Case, Quote

_PASSAGES = 4
_SHORTEST_QUOTE = 12  # in bytes, with its number
_LONGEST_QUESTION = 1000
_DOCUMENT = re.compile(r"context\[(\d+)\]")


class Showing(NamedTuple):
    quotes: Sequence[Quote]  # in the order of their numbers, from 1
    data: dict[str, Any]
    is_partial: bool = False


def showings(case: Case, most_bytes: int) -> Iterator[Showing]:
    """The fullest first. The last is given whatever its size."""
    for showing in _ever_smaller(case, most_bytes):
        if len(json.dumps(showing.data, ensure_ascii=False).encode(errors="replace")) <= most_bytes:
            yield showing
    yield _of_claim(case, case.quotes[:1], is_partial=len(case.source.quotes) > 1)


def _ever_smaller(case: Case, most_bytes: int) -> Iterator[Showing]:
    source, statement = case.source, case.statement
    whole = case.quotes if case.is_confined else source.quotes if source.is_closed else _passages(case)
    if len(whole) <= most_bytes // _SHORTEST_QUOTE:  # so that a long source is not written out for each claim
        if source.answer and not case.is_confined:
            question, sentences = source.answer
            numbers = [number for number, one in enumerate(sentences, 1) if one.span and one.span == statement.span]
            data: dict[str, Any] = {
                "evidence": _numbered(whole),
                "question": question[-_LONGEST_QUESTION:],
                "response": {str(number): one.text for number, one in enumerate(sentences, 1)},
            }
            # The response tells what a pronoun means, so an error in the sentence before is not judged twice.
            is_lead_shown = statement.antecedent or statement.lead.rstrip(".:") in data["question"]
            data |= {"sentence": numbers[0]} if numbers else {}
            yield Showing(whole, data | {"claim": statement.text if is_lead_shown else statement.with_lead})
        yield _of_claim(case, whole, is_partial=False)
    best = (*case.quotes, *case.further)
    while len(best) > 1:
        if len(best) < len(whole):
            yield _of_claim(case, sorted(best, key=lambda quote: quote.position), is_partial=True)
        best = best[: len(best) // 2]


def _of_claim(case: Case, quotes: Sequence[Quote], *, is_partial: bool) -> Showing:
    data: dict[str, Any] = {"evidence": _numbered(quotes)} | ({"evidence_is_partial": True} if is_partial else {})
    data |= {"about": case.statement.topics} if case.statement.topics else {}
    return Showing(quotes, data | {"claim": case.statement.with_lead}, is_partial)


def _passages(case: Case) -> list[Quote]:
    """Those of the best quotes, the best first."""
    ranked = list(dict.fromkeys(quote.position[0] for quote in (*case.quotes, *case.further)))
    wanted = ranked[: max(_PASSAGES, len({quote.position[0] for quote in case.quotes}))]
    return [quote for passage in wanted for quote in case.source.quotes if quote.position[0] == passage]


def _numbered(quotes: Sequence[Quote]) -> dict[str, str]:
    """A document's number, a title or a heading is given where it changes."""
    numbered, document, title, sections = {}, "", "", tuple[str, ...]()
    for number, quote in enumerate(quotes, 1):
        own = f"Document {int(found[1]) + 1}" if (found := _DOCUMENT.match(quote.evidence.source or "")) else ""
        labels = [own] * (own != document) + [quote.title] * (quote.title != title)
        labels += quote.sections if labels or quote.sections != sections else ()
        new = [label.rstrip(".:") for label in labels if label and not quote.reading.startswith(label)]
        numbered[str(number)] = ": ".join([*new, quote.reading])
        document, title, sections = own, quote.title, quote.sections
    return numbered
