"""What a result says of each thing that is labelled: the response, its claims, its characters."""

import re
from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import NamedTuple

from localfact.evaluation.labels import Example, Gold
from localfact.records import parse_row
from localfact.types import Category, Claim, Result, Span, Verdict, overall_verdict

# Here the source is taken to be complete, so its silence is a finding.
_SILENCE_COUNTS = (Category.GROUNDED, Category.SCIENTIFIC, Category.CONSISTENCY)


class Flag(StrEnum):
    """Which verdicts count as finding an error."""

    AUTO = "auto"
    REFUTED = "refuted"
    UNSUPPORTED = "unsupported"

    def is_raised(self, verdict: Verdict, category: Category | None) -> bool:
        is_strict = self is Flag.UNSUPPORTED or (self is Flag.AUTO and category in _SILENCE_COUNTS)
        return verdict is not Verdict.SUPPORTED if is_strict else verdict is Verdict.REFUTED


class Outcome(NamedTuple):
    factual: bool
    verdict: Verdict
    flagged: bool
    score: float | None


class Overlap(NamedTuple):
    """Counts of a response's characters."""

    both: int
    flagged: int
    wrong: int
    labelled: int
    step_found: bool | None  # whether the first flag lies in the first wrong step; None without such a label


def category_of(example: Example, result: Result) -> Category | None:
    return (example.row.record and example.row.record.category) or result.category


def of_response(example: Example, result: Result, flag: Flag) -> Outcome | None:
    if example.gold is None or example.gold.factual is None:
        return None
    flagged = flag.is_raised(result.verdict, category_of(example, result))
    return Outcome(example.gold.factual, result.verdict, flagged, result.score)


def of_claims(example: Example, result: Result, flag: Flag) -> list[Outcome | None]:
    """One for each gold claim; None for one that cannot be placed."""
    if example.gold is None:
        return []
    outcomes: list[Outcome | None] = []
    for gold, ours in zip(example.gold.claims, counterparts(example.gold, example.response, result), strict=True):
        if ours is None:
            outcomes.append(None)
        elif not result.claims and result.verdict is Verdict.ERROR:
            flagged = flag.is_raised(Verdict.ERROR, category_of(example, result))
            outcomes.append(Outcome(gold.factual, Verdict.ERROR, flagged, None))
        else:
            claims = [result.claims[number] for number in ours]
            verdict = overall_verdict(claims)
            scores = [claim.score for claim in claims if claim.score is not None]
            score = None if verdict is Verdict.ERROR else min(scores, default=1.0)
            outcomes.append(Outcome(gold.factual, verdict, bool(_flagged(claims, flag)), score))
    return outcomes


def of_characters(example: Example, result: Result, flag: Flag) -> Overlap | None:
    """None for a wrong response whose errors are not marked."""
    gold = example.gold
    if gold is None or (gold.spans is None and not gold.factual):
        return None
    step = gold.first_wrong_step
    end = step.end if step and gold.spans == (step,) else len(example.response)
    spans = sorted(filter(None, map(span_of, _flagged(result.claims, flag))))
    flagged, wrong = _characters(spans, end), _characters(gold.spans or (), end)
    step_found = bool(spans) and step.start <= spans[0].start < step.end if step else None
    return Overlap(len(flagged & wrong), len(flagged), len(wrong), end, step_found)


def counterparts(gold: Gold, response: str, result: Result) -> list[list[int] | None]:
    """For each gold claim, the positions of the result's claims that speak of it; None when that is unknown."""
    record = parse_row(result.input, 0).record if gold.claim_texts else None
    if record and record.claims == gold.claim_texts:
        return [[number] if number < len(result.claims) else [] for number in range(len(gold.claims))]
    spans = [claim.span for claim in gold.claims]
    if not any(spans):
        spans = [_find(claim.text, response) for claim in gold.claims]
    ours = [span_of(claim) for claim in result.claims]
    overlapping = [
        [number for number, own in enumerate(ours) if own and own.overlaps(span)] if span else None for span in spans
    ]
    # A label that was given to one of these very claims says nothing of its neighbours.
    same = {(claim.text, span_of(claim)): [number] for number, claim in enumerate(result.claims)}
    return [same.get((claim.text, claim.span), near) for claim, near in zip(gold.claims, overlapping, strict=True)]


def span_of(claim: Claim) -> Span | None:
    return None if claim.start is None or claim.end is None else Span(claim.start, claim.end)


def _find(text: str, response: str) -> Span | None:
    found = re.search(r"\s+".join(map(re.escape, text.split())), response, re.IGNORECASE)
    return Span(*found.span()) if found and found[0] else None


def _flagged(claims: Sequence[Claim], flag: Flag) -> list[Claim]:
    return [claim for claim in claims if flag.is_raised(claim.verdict, claim.category)]


def _characters(spans: Iterable[Span], limit: int) -> set[int]:
    return {position for start, end in spans for position in range(start, min(end, limit))}
