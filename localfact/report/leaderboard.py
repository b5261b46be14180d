"""Factuality by the model that wrote the responses, with 95% intervals."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from localfact.evaluation.bootstrap import Bootstrap, Estimate, Figure
from localfact.report.audit import Audit, Response
from localfact.report.factuality import Tally, Verdicts
from localfact.report.wording import percent
from localfact.types import Verdict

EXPLANATION = (
    "The ranges are 95% intervals, found by resampling whole responses, since the claims of one response tend to be "
    "right or wrong together. Where two overlap, the order may be chance; under about 30 responses they are too "
    "narrow. Models are comparable only if they answered the same questions."
)


class Standing(NamedTuple):
    name: str
    tally: Tally
    claims: Figure
    responses: Figure

    @property
    def not_checked(self) -> str:
        return f"{self.tally.claims.not_checked:,} / {self.tally.responses.not_checked:,}"

    @property
    def left_out(self) -> str:
        return f"{self.tally.records - self.tally.responses.facts.total():,}"


def leaderboard(audit: Audit) -> list[Standing]:
    """The best first. Empty when no model is named and there is only one file to rank."""
    checked = [one for one in audit.responses if one.result and one.result.signature]
    has_several_files = len({one.file for one in checked}) > 1
    if not has_several_files and not any(one.model for one in checked):
        return []
    models: dict[str, list[Response]] = defaultdict(list)
    for one in checked:
        models[one.model or (f"No model named ({one.file})" if has_several_files else "No model named")].append(one)
    groups: dict[str, list[Response]] = defaultdict(list)
    for name, responses in models.items():
        keep_apart = _were_judged_in_two_ways(responses)
        for one in responses:
            groups[f"{name} ({one.file})" if keep_apart else name].append(one)
    standings = [_standing(name, responses) for name, responses in sorted(groups.items())]
    return sorted(standings, key=lambda one: (one.claims.value is None, -(one.claims.value or 0)))


def interval(figure: Figure) -> str:
    if figure.value is None:
        return "nothing to count"
    return "no interval" if figure.low is None else f"{percent(figure.low)} to {percent(figure.high)}"


def _were_judged_in_two_ways(responses: Sequence[Response]) -> bool:
    return len({(one.record_key, one.line.signature) for one in responses}) > len({one.record_key for one in responses})


def _standing(name: str, responses: Sequence[Response]) -> Standing:
    tally = Tally.of(one.result for one in responses if one.result)
    copies: dict[str, Tally] = defaultdict(Tally)  # a response that two files hold is no second observation
    for one in responses:
        if one.result:
            copies[one.record_key].add(one.result)
    claims, wholes = [one.claims.facts for one in copies.values()], [one.responses.facts for one in copies.values()]
    return Standing(name, tally, _share(claims), _share(wholes))


def _share(by_response: Sequence[Verdicts]) -> Figure:
    counts = np.array([[one[Verdict.SUPPORTED], one.total()] for one in by_response if one], float)
    if not len(counts):
        return Figure(value=None)
    right, total = counts.T
    draws = Bootstrap(range(len(counts))).draw(
        np.arange(len(counts)), lambda weights: {"share": (weights @ right) / (weights @ total)}
    )
    return Estimate(draws["share"], trials=len(counts)).figure()
