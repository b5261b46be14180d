"""Asking the samples about one statement, one after another, until the rest cannot change the verdict."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from localfact.checks.consistency.excerpts import Excerpt
from localfact.checks.prose import repairs
from localfact.checks.prose.case import Statement
from localfact.models.pairs import Entailment, Nli
from localfact.types import Category, Cause, Claim, Evidence, Method, Stance, Verdict

_MAJORITY = 0.5
# Keeps likeness ordering the many statements that the entailment model all but rules out.
_LEAST_SUPPORT = 0.1


@dataclass(frozen=True)
class _Vote:
    excerpt: Excerpt
    stance: Stance
    support: float


class Poll:
    def __init__(self, statement: Statement, excerpts: Sequence[Excerpt], nli: Nli, most_read: int) -> None:
        self.nli = nli
        self._statement = statement
        self._samples = len(excerpts)
        self._likeness = fmean(map(self._likeness_of, excerpts))
        self._panel = _spread(sorted(excerpts, key=lambda one: (-self._likeness_of(one), one.text)), most_read)
        self._votes: list[_Vote] = []

    def questions(self) -> list[tuple[str, str]]:
        """The fewest further (premise, hypothesis) pairs that could settle the verdict; none once it is settled."""
        counts, read, size = self._counts(), len(self._votes), len(self._panel)
        short_of_majority = size // 2 + 1 - max(counts[Stance.SUPPORTS], counts[Stance.REFUTES])
        needed = min(short_of_majority, size - read - short_of_majority + 1)
        unread = self._panel[read : read + max(needed, 0)]
        return [(one.text, repairs.respelled(self._statement.text, one.text)) for one in unread]

    def hear(self, odds: Entailment) -> None:
        """Take the answer to the next question. Numbers and dates are compared exactly, whatever the model says."""
        claim, excerpt = self._statement.text, self._panel[len(self._votes)]
        support = odds.entailment / (odds.entailment + odds.contradiction)
        if odds.contradiction > _MAJORITY:
            stance = Stance.REFUTES
        elif not repairs.unconfirmed_values(claim, excerpt.text):
            stance = Stance.SUPPORTS if odds.entailment > _MAJORITY else Stance.NEUTRAL
        elif any(repair.is_exact and repair.fit >= 1 for repair in repairs.value_repairs(claim, excerpt.quotes)):
            # The model is overruled outright only where it took the other value for the same.
            stance, support = Stance.REFUTES, 0.0 if odds.entailment > _MAJORITY else min(support, _MAJORITY)
        else:
            stance, support = Stance.NEUTRAL, min(support, _MAJORITY)
        self._votes.append(_Vote(excerpt, stance, support))

    def claim(self) -> Claim:
        counts, read = self._counts(), len(self._votes)
        agree, contradict = counts[Stance.SUPPORTS], counts[Stance.REFUTES]
        verdict, cause = Verdict.UNVERIFIED, None
        if max(agree, contradict) > _MAJORITY * len(self._panel):
            verdict = Verdict.SUPPORTED if agree > contradict else Verdict.REFUTED
        else:
            cause = Cause.CONFLICTING if contradict else Cause.NO_EVIDENCE
        start, end = self._statement.span or (None, None)
        return Claim(
            text=self._statement.text,
            start=start,
            end=end,
            category=Category.CONSISTENCY,
            verdict=verdict,
            cause=cause,
            score=round(max(self._score(), _MAJORITY if verdict is Verdict.SUPPORTED else 0), 4),
            method=Method.SAMPLES,
            reason=f"Samples read: {read} of {self._samples}; "
            f"agreeing: {agree}, contradicting: {contradict}, silent: {counts[Stance.NEUTRAL]}.",
            evidence=self._evidence(agreement_first=verdict is Verdict.SUPPORTED),
            details={
                "extracted_by": self._statement.extractor,
                "samples": self._samples,
                "read": read,
                "agree": round(agree / read, 4),
                "contradict": round(contradict / read, 4),
                "likeness": round(self._likeness, 4),
            },
        )

    def _score(self) -> float:
        support = _LEAST_SUPPORT + (1 - _LEAST_SUPPORT) * fmean(vote.support for vote in self._votes)
        # Samples that agree in other words are as good as alike.
        return support * max(self._likeness, self._counts()[Stance.SUPPORTS] / len(self._votes))

    def _counts(self) -> Counter[Stance]:
        return Counter(vote.stance for vote in self._votes)

    def _likeness_of(self, excerpt: Excerpt) -> float:
        """What can be told of a sample with no model: it has the statement's words, and its numbers and dates."""
        return excerpt.overlap / (2 if repairs.unconfirmed_values(self._statement.text, excerpt.text) else 1)

    def _evidence(self, *, agreement_first: bool) -> tuple[Evidence, ...]:
        """The closest sample on each side, or the closest silent one when none takes a side."""
        closest = {vote.stance: vote for vote in sorted(self._votes, key=lambda vote: vote.excerpt.overlap)}
        sides = (Stance.SUPPORTS, Stance.REFUTES) if agreement_first else (Stance.REFUTES, Stance.SUPPORTS)
        shown = [closest[side] for side in sides if side in closest] or [closest[Stance.NEUTRAL]]
        return tuple(
            quote.evidence.model_copy(update={"stance": vote.stance}) for vote in shown for quote in vote.excerpt.quotes
        )


def hold(polls: Sequence[Poll]) -> None:
    """Round by round, all the open polls' questions go to the model in one batch."""
    while asked := [(poll, pair) for poll in polls for pair in poll.questions()]:
        by_model: dict[Nli, list[tuple[Poll, tuple[str, str]]]] = defaultdict(list)
        for poll, pair in asked:
            by_model[poll.nli].append((poll, pair))
        for model, own in by_model.items():
            for (poll, _), odds in zip(own, model.judge([pair for _, pair in own]), strict=True):
                poll.hear(odds)


def _spread(ranked: Sequence[Excerpt], most: int) -> list[Excerpt]:
    """A panel drawn evenly from the ranking: its middle first, then both ends inwards, so that any start is fair."""
    size = min(most, len(ranked))
    order = sorted(range(size), key=lambda seat: (seat != size // 2, -abs(2 * seat + 1 - size), -seat))
    return [ranked[(2 * seat + 1) * len(ranked) // (2 * size)] for seat in order]
