"""Asking the samples about one statement, one after another, until the rest cannot change the verdict."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from localfact.checks.consistency.excerpts import overlap
from localfact.checks.prose.case import Case, Statement, premise
from localfact.checks.prose.decide import A_HAIR, Decider, Decision
from localfact.checks.prose.guards.values import unconfirmed_values
from localfact.types import Category, Cause, Claim, Evidence, Method, Stance, Verdict, stance_of

_MAJORITY = 0.5
# Keeps likeness ordering the many statements that the judge all but rules out.
_LEAST_SUPPORT = 0.1


class _Vote(NamedTuple):
    excerpt: Case
    decision: Decision

    @property
    def stance(self) -> Stance:
        return stance_of(self.decision.verdict)

    @property
    def support(self) -> float:
        if self.stance is Stance.SUPPORTS or not self.decision.opinion:
            return self.decision.score or 0.0
        return _MAJORITY * (1 - self.decision.opinion.contradicted)


class Poll:
    def __init__(self, statement: Statement, excerpts: Sequence[Case], most_read: int) -> None:
        self._statement = statement
        self._samples = len(excerpts)
        self._likeness = fmean(map(_likeness, excerpts))
        self._panel = _spread(sorted(excerpts, key=lambda one: (-_likeness(one), premise(one.quotes))), most_read)
        self._votes: list[_Vote] = []

    def questions(self) -> list[Case]:
        """The fewest further excerpts that could settle the verdict; none once it is settled."""
        counts, read, size = self._counts(), len(self._votes), len(self._panel)
        short_of_majority = size // 2 + 1 - max(counts[Stance.SUPPORTS], counts[Stance.REFUTES])
        needed = min(short_of_majority, size - read - short_of_majority + 1)
        return self._panel[read : read + max(needed, 0)]

    def hear(self, decision: Decision) -> None:
        """Take the decision on the next question."""
        self._votes.append(_Vote(self._panel[len(self._votes)], decision))

    def claim(self) -> Claim:
        counts, read = self._counts(), len(self._votes)
        agree, contradict = counts[Stance.SUPPORTS], counts[Stance.REFUTES]
        verdict, cause, score = Verdict.UNVERIFIED, None, min(self._score(), _MAJORITY - A_HAIR)
        if agree > _MAJORITY * len(self._panel):
            verdict, score = Verdict.SUPPORTED, max(self._score(), _MAJORITY)
        elif contradict > _MAJORITY * len(self._panel):
            verdict = Verdict.REFUTED
        else:
            cause = Cause.CONFLICTING if contradict else Cause.NO_EVIDENCE
        reason = (
            f"Samples read: {read} of {self._samples}; "
            f"agreeing: {agree}, contradicting: {contradict}, silent: {counts[Stance.NEUTRAL]}."
        )
        shares = {"agree": agree / read, "contradict": contradict / read, "likeness": self._likeness}
        details: dict[str, object] = {"samples": self._samples, "read": read}
        details |= {name: round(share, 4) for name, share in shares.items()}
        claim = Decision(verdict, score, Method.SAMPLES, reason, cause, details=details)
        evidence = self._evidence(agreement_first=verdict is Verdict.SUPPORTED)
        return claim.on(self._statement, Category.CONSISTENCY).model_copy(update={"evidence": evidence})

    def _score(self) -> float:
        support = _LEAST_SUPPORT + (1 - _LEAST_SUPPORT) * fmean(vote.support for vote in self._votes)
        # Samples that agree in other words are as good as alike.
        return support * max(self._likeness, self._counts()[Stance.SUPPORTS] / len(self._votes))

    def _counts(self) -> Counter[Stance]:
        return Counter(vote.stance for vote in self._votes)

    def _evidence(self, *, agreement_first: bool) -> tuple[Evidence, ...]:
        """The closest sample on each side, or the closest silent one when none takes a side."""
        closest = {vote.stance: vote for vote in sorted(self._votes, key=lambda vote: overlap(vote.excerpt))}
        sides = (Stance.SUPPORTS, Stance.REFUTES) if agreement_first else (Stance.REFUTES, Stance.SUPPORTS)
        shown = [closest[side] for side in sides if side in closest] or [closest[Stance.NEUTRAL]]
        return tuple(
            quote.evidence.model_copy(update={"stance": vote.stance}) for vote in shown for quote in vote.excerpt.quotes
        )


def hold(polls: Sequence[Poll], decider: Decider) -> None:
    """Round by round, all the open polls' questions go to the judge in one batch."""
    while asked := [(poll, case) for poll in polls for case in poll.questions()]:
        decisions = decider.decide([case for _, case in asked], wants_corrections=False)
        for (poll, _), decision in zip(asked, decisions, strict=True):
            poll.hear(decision)


def _likeness(excerpt: Case) -> float:
    """What can be told of a sample with no model: it has the statement's words, and its numbers and dates."""
    return overlap(excerpt) / (2 if unconfirmed_values(excerpt.statement.text, premise(excerpt.quotes)) else 1)


def _spread(ranked: Sequence[Case], most: int) -> list[Case]:
    """A panel drawn evenly from the ranking: its middle first, then both ends inwards, so that any start is fair."""
    size = min(most, len(ranked))
    order = sorted(range(size), key=lambda seat: (seat != size // 2, -abs(2 * seat + 1 - size), -seat))
    return [ranked[(2 * seat + 1) * len(ranked) // (2 * size)] for seat in order]
