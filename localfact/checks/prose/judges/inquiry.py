"""A case asks the entailment model a few questions at a time and stops once it is decided.

All the cases' questions of one round go in one batch.
"""

from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from localfact.checks.prose.case import Quote
from localfact.models.pairs import Entailment, Inspection, Pair

Outcome = TypeVar("Outcome")
Inquiry = Generator[list[Pair], list[Inspection], Outcome]

NEAR_CERTAIN = 0.95
BEYOND_DOUBT = 0.995


@dataclass(frozen=True)
class Reading:
    """What the model makes of a claim beside the quotes that are worth reading."""

    quotes: tuple[Quote, ...]
    odds: Entailment
    holds: float
    doubtful: str | None = None  # the claim's words that the quotes bear out least


def hold(
    inquiries: Mapping[int, Inquiry[Outcome]], ask: Callable[[Sequence[Pair]], list[Inspection]]
) -> dict[int, Outcome]:
    outcomes: dict[int, Outcome] = {}
    asked = {number: next(inquiry) for number, inquiry in inquiries.items()}
    while asked:
        answers = iter(ask([pair for pairs in asked.values() for pair in pairs]))
        for number, pairs in list(asked.items()):
            try:
                asked[number] = inquiries[number].send([next(answers) for _ in pairs])
            except StopIteration as end:
                outcomes[number] = end.value
                del asked[number]
    return outcomes
