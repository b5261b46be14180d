"""The one place where a verdict on prose is made: from a judge's opinion, the thresholds and the guards."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from localfact.checks.base import new_claim
from localfact.checks.prose.case import Case, Quote, Statement, as_sentence
from localfact.checks.prose.correct import Correction, corrections, rival
from localfact.checks.prose.guards import Objection, objections
from localfact.checks.prose.judges.base import MOST_IF_OPPOSED, Abstention, Judge, Opinion
from localfact.config import Thresholds
from localfact.types import UNDECIDED_SCORE, Category, Cause, Claim, Evidence, Method, Verdict, stance_of

RECIPE = 2  # raise it when a score comes to mean something else, so that calibrations are fitted again
_MOST_QUOTED = 30
_SURE_OF_A_PASSAGE = 0.9
A_HAIR = 0.01


@dataclass(frozen=True)
class Decision:
    verdict: Verdict
    score: float | None
    method: Method
    reason: str
    cause: Cause | None = None
    deciding: tuple[Quote, ...] = ()
    opinion: Opinion | None = None
    correction: str | None = None
    details: dict[str, object] = field(default_factory=dict)
    doubtful: str | None = None  # the words that are wrong, or that the evidence bears out least

    @property
    def evidence(self) -> tuple[Evidence, ...]:
        """The deciding quotes, and after them the others that were read."""
        deciding = [quote.evidence.model_copy(update={"stance": stance_of(self.verdict)}) for quote in self.deciding]
        quoted = {quote.evidence for quote in self.deciding}
        others = [one.evidence for one in (self.opinion.read if self.opinion else ()) if one.evidence not in quoted]
        return (*deciding, *others)

    def on(self, statement: Statement, category: Category) -> Claim:
        return new_claim(
            statement.text,
            statement.span,
            category,
            self.verdict,
            self.method,
            self.reason,
            cause=self.cause,
            score=None if self.score is None else round(self.score, 4),
            calibrated=bool(self.opinion and self.opinion.is_calibrated and self.score == self.opinion.holds),
            correction=self.correction,
            evidence=self.evidence,
            details={**statement.details, **self.details, **_marked(self.doubtful, statement.text)},
        )


@dataclass(frozen=True)
class Decider:
    judge: Judge
    thresholds: Thresholds

    def decide(self, cases: Sequence[Case], *, wants_corrections: bool = True) -> list[Decision]:
        """The judge is asked in a few rounds, each for all the cases that need it."""
        decisions = self._weigh(dict(enumerate(cases)))
        judged = {number: cases[number] for number, decision in decisions.items() if decision.opinion}
        disputed = self._disputed({n: case for n, case in judged.items() if not _is_left_open(decisions[n])}, decisions)
        failed = {
            number: case
            for number, case in judged.items()
            if number not in disputed and decisions[number].verdict is not Verdict.SUPPORTED
            if wants_corrections or decisions[number].verdict is not Verdict.REFUTED
        }
        decisions |= disputed | self._corrected(failed, decisions)
        return list(map(_with_workings, cases, (decisions | self._told_elsewhere(judged, decisions)).values()))

    def _weigh(self, cases: Mapping[int, Case]) -> dict[int, Decision]:
        heard = [case for case in cases.values() if case.quotes]
        opinions = iter(self.judge.judge(heard) if heard else ())
        return {
            n: self._decision(case, next(opinions)) if case.quotes else _no_quotes(case) for n, case in cases.items()
        }

    def _decision(self, case: Case, opinion: Opinion | Abstention) -> Decision:
        if isinstance(opinion, Abstention):
            return abstained(opinion)
        raised = objections(case, opinion)
        details = opinion.details | ({"objections": _listed(raised)} if raised else {})
        holds = min(opinion.holds, MOST_IF_OPPOSED) if opinion.is_opposed else opinion.holds
        leaning = opinion.leaning(self.thresholds)
        # A head has weighed the silence of a complete source. That of another never lifts a claim to `supported`.
        ceiling = 1.0 if not opinion.is_calibrated else 0.0 if case.source.is_complete else self.thresholds.supported
        silence = ceiling - holds - opinion.contradicted
        score = holds + max(silence, 0.0) * case.source.score_of_silence
        objection = next((one for one in raised if one.to is leaning), None)
        if leaning is Verdict.UNVERIFIED or objection:
            return self._unverified(case, opinion, score, objection, raised, details)
        reason = opinion.reason or (
            "The source bears the claim out."
            if leaning is Verdict.SUPPORTED
            else f"The source says otherwise: “{' '.join(as_sentence(quote.reading) for quote in opinion.cited)}”"
        )
        doubtful = opinion.doubtful if leaning is Verdict.REFUTED else None
        return Decision(leaning, score, opinion.method, reason, None, opinion.cited, opinion, None, details, doubtful)

    def _unverified(
        self,
        case: Case,
        opinion: Opinion,
        score: float,
        overruling: Objection | None,
        raised: Sequence[Objection],
        details: dict[str, object],
    ) -> Decision:
        against = overruling or next((one for one in raised if one.to is Verdict.SUPPORTED), None)
        reason = against.reason if against else "The evidence does not bear the claim out."
        if not overruling and opinion.reason and max(opinion.holds, opinion.contradicted) < 0.5:
            reason = opinion.reason
        is_off_subject = not case.source.is_closed and any(one.guard == "subject" for one in raised)
        is_only_overruled = overruling and all(one.to is Verdict.REFUTED for one in raised)
        if is_off_subject or (is_only_overruled and not case.source.is_closed):
            # Evidence on something else counts neither way.
            score, details = UNDECIDED_SCORE, details | ({"off_subject": True} if is_off_subject else {})
        elif against:
            score = min(score, MOST_IF_OPPOSED)
        doubtful = None if is_off_subject else opinion.doubtful
        method = Method.COMPARISON if overruling and overruling.to is Verdict.SUPPORTED else opinion.method
        score = min(score, self.thresholds.supported - A_HAIR)
        return Decision(
            Verdict.UNVERIFIED, score, method, reason, _silence(case), opinion.cited, opinion, None, details, doubtful
        )

    def _disputed(self, cases: Mapping[int, Case], decisions: Mapping[int, Decision]) -> dict[int, Decision]:
        """Where one sentence bears the claim out, and another bears it out with another value."""
        rivals = {number: found for number, case in cases.items() if (found := rival(case))}
        others = self._weigh({number: other.case for number, (_, other) in rivals.items()})
        own = self._weigh({n: rivals[n][0] for n, other in others.items() if other.verdict is Verdict.SUPPORTED})
        disputed = {n: one for n, one in (others | own).items() if one.verdict is Verdict.ERROR}
        for number in (number for number, decision in own.items() if decision.verdict is Verdict.SUPPORTED):
            first, other = rivals[number]
            reason = f"The sources disagree, or the claim does not say which case it means. {other.difference}"
            disputed[number] = _conflict(decisions[number], reason, first.quotes + other.case.quotes)
        return disputed

    def _told_elsewhere(self, cases: Mapping[int, Case], decisions: Mapping[int, Decision]) -> dict[int, Decision]:
        """Side by side, two occasions confuse a small model. So the passage on the claim's own is read alone."""
        passages = {
            number: passage
            for number, case in cases.items()
            if case.source.is_searched and (first := decisions[number]).verdict is Verdict.REFUTED
            if first.opinion and not first.opinion.shown and (passage := case.own_passage(first.doubtful))
        }
        reason = "One passage bears the claim out. Another says otherwise, or tells of another occasion."
        changed = {}
        for number, alone in self._weigh(passages).items():
            if alone.verdict is Verdict.ERROR:
                changed[number] = alone
            elif alone.verdict is Verdict.SUPPORTED and (alone.score or 0) >= _SURE_OF_A_PASSAGE:
                changed[number] = _conflict(decisions[number], reason, alone.deciding + decisions[number].deciding)
        return changed

    def _corrected(self, cases: Mapping[int, Case], decisions: Mapping[int, Decision]) -> dict[int, Decision]:
        """A correction that would be supported refutes the claim."""
        untried = {n: corrections(case, opinion) for n, case in cases.items() if (opinion := decisions[n].opinion)}
        changed: dict[int, Decision] = {}
        while trying := {number: own.pop(0) for number, own in untried.items() if own}:
            for number, outcome in self._weigh({number: one.case for number, one in trying.items()}).items():
                first, tried = decisions[number], trying[number]
                if outcome.verdict is Verdict.SUPPORTED and (refuted := _refuted(first, tried, outcome)):
                    changed[number], untried[number] = refuted, []
                elif outcome.verdict is Verdict.ERROR:
                    changed[number], untried[number] = outcome, []
                elif first.verdict is Verdict.REFUTED and tried.is_of_values and _is_silent(outcome):
                    if tried.case.source.is_searched:
                        continue  # there the judge was asked whether the claim can be a further fact
                    # The value alone made the contradiction, and the source has it for another fact.
                    changed[number] = replace(
                        first,
                        verdict=Verdict.UNVERIFIED,
                        cause=_silence(cases[number]),
                        reason="The evidence does not bear the claim out.",
                        details=first.details | {"objections": _listed([_OTHER_FACT])},
                    )
        return changed


_OTHER_FACT = Objection("other fact", Verdict.REFUTED, "The source's value may belong to another fact.")


def abstained(abstention: Abstention) -> Decision:
    if abstention.is_failure:
        return Decision(Verdict.ERROR, None, abstention.method, abstention.reason)
    return Decision(Verdict.UNVERIFIED, UNDECIDED_SCORE, abstention.method, abstention.reason, Cause.NOT_CHECKED)


def _conflict(first: Decision, reason: str, sides: Sequence[Quote]) -> Decision:
    return replace(
        first,
        verdict=Verdict.UNVERIFIED,
        cause=Cause.CONFLICTING,
        score=UNDECIDED_SCORE,
        method=Method.COMPARISON,
        reason=reason,
        deciding=tuple(dict.fromkeys(sides)),
        correction=None,
    )


def _refuted(first: Decision, correction: Correction, confirmed: Decision) -> Decision | None:
    if first.verdict is not Verdict.REFUTED and not correction.is_of_values:
        return None
    assert first.score is not None and confirmed.score is not None and confirmed.opinion
    if confirmed.score < correction.least_score:
        return None
    if any(one.to is Verdict.REFUTED for one in objections(correction.case, confirmed.opinion)):
        return None
    return replace(
        first,
        verdict=Verdict.REFUTED,
        cause=None,
        score=min(first.score, 1 - confirmed.score),
        method=Method.COMPARISON if correction.is_of_values else first.method,
        reason=correction.difference or first.reason,
        deciding=confirmed.deciding,
        correction=correction.case.statement.text if correction.is_whole else None,
        doubtful=correction.wrong or first.doubtful,
        details={key: value for key, value in first.details.items() if key != "off_subject"},
    )


def _with_workings(case: Case, decision: Decision) -> Decision:
    """A verdict that rests on a calculation shows it, and every figure that went into it."""
    is_supported = decision.verdict is Verdict.SUPPORTED
    shown = [one for one in case.workings if one.holds is is_supported and one.reason]
    if not shown or decision.verdict not in (Verdict.SUPPORTED, Verdict.REFUTED):
        return decision
    quotes = {
        quote.evidence: quote for quote in (*(quote for one in shown for quote in one.quotes), *decision.deciding)
    }
    return replace(
        decision,
        method=Method.ARITHMETIC if any(one.wording for one in shown) else Method.COMPARISON,
        reason=" ".join(one.reason for one in shown),
        deciding=tuple(quotes.values())[:_MOST_QUOTED],
    )


def _marked(words: str | None, text: str) -> dict[str, object]:
    """A judge may have read a value as the source spells it, and then the words have no place in the text."""
    found = words and re.search(rf"(?<![A-Za-z\d]){re.escape(words)}(?![A-Za-z\d])", text)
    return {"doubtful": words, "doubtful_at": [*found.span()]} if found else {}


def _listed(raised: Sequence[Objection]) -> list[dict[str, str]]:
    return [{"guard": one.guard, "to": one.to.value, "reason": one.reason} for one in raised]


def _is_left_open(decision: Decision) -> bool:
    """By a judge that was shown both sides of any conflict."""
    return bool(decision.opinion and decision.opinion.shown) and _is_silent(decision)


def _is_silent(decision: Decision) -> bool:
    return decision.opinion is not None and max(decision.opinion.contradicted, decision.opinion.holds) < 0.5


def _no_quotes(case: Case) -> Decision:
    reason = "The context is empty." if case.source.is_closed else "No passage was found on the claim's subject."
    return Decision(Verdict.UNVERIFIED, case.source.score_of_silence, Method.RETRIEVAL, reason, _silence(case))


def _silence(case: Case) -> Cause:
    return Cause.NOT_IN_CONTEXT if case.source.is_closed else Cause.NO_EVIDENCE
