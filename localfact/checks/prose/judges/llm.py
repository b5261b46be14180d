"""Judging by the LLM, from the evidence alone."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, create_model

from localfact.checks.prose import repairs
from localfact.checks.prose.case import Case, Ruling, premise, undecided
from localfact.checks.prose.guards.subject import speaks_of_subject
from localfact.config import Thresholds
from localfact.models.llm import Failure, LlmClient, Reply, Request
from localfact.text.scripts import main_script
from localfact.types import UNDECIDED_SCORE, Cause, Method, Verdict

_LABELS = ("supported", "refuted", "unverified")
_REPLY_TOKENS = 320
_WITHOUT_LOGPROBS = 0.9  # the weight of the LLM's word when the server gives no log-probabilities


class _Opinion(BaseModel):
    # The verdict comes first: after a reason, its probability would only echo that reason.
    verdict: Literal["supported", "refuted", "unverified"]
    evidence: list[int]
    reason: str = Field(max_length=400)
    correction: str = Field(max_length=400)


@cache
def _opinion_on(quote_count: int) -> type[_Opinion]:
    """An opinion that can cite only the evidence that was given."""
    numbers: Any = Literal[tuple(range(1, quote_count + 1))]
    cited = Annotated[list[numbers], Field(max_length=quote_count)]
    return create_model("Opinion", __base__=_Opinion, evidence=(cited, ...))


class LlmJudge:
    def __init__(self, llm: LlmClient, thresholds: Thresholds) -> None:
        self._llm = llm
        self._thresholds = thresholds

    def judge(self, cases: Sequence[Case]) -> list[Ruling]:
        outcomes = self._llm.ask([_request(case) for case in cases])
        rulings = [self._ruling(case, outcome) for case, outcome in zip(cases, outcomes, strict=True)]
        shortened = {
            number: replace(case, quotes=case.quotes[: len(case.quotes) // 2])
            for number, (case, outcome) in enumerate(zip(cases, outcomes, strict=True))
            if isinstance(outcome, Failure) and outcome.too_long and len(case.quotes) > 1
        }
        if shortened:
            for (number, case), ruling in zip(shortened.items(), self.judge(list(shortened.values())), strict=True):
                rulings[number] = replace(ruling, details={"evidence_cut_to": len(case.quotes), **ruling.details})
        return rulings

    def _ruling(self, case: Case, outcome: Reply[_Opinion] | Failure) -> Ruling:
        if isinstance(outcome, Failure):
            return Ruling(Verdict.ERROR, None, Method.LLM, outcome.message)
        label = outcome.value.verdict
        measured = outcome.label_probabilities("verdict", _LABELS)
        odds = measured or {one: _WITHOUT_LOGPROBS if one == label else (1 - _WITHOUT_LOGPROBS) / 2 for one in _LABELS}
        shown = measured and {one: round(probability, 4) for one, probability in measured.items()}
        return replace(self._weigh(case, outcome.value, odds), details={"llm_probabilities": shown})

    def _weigh(self, case: Case, opinion: _Opinion, odds: dict[str, float]) -> Ruling:
        claim, label = case.statement.text, opinion.verdict
        cited = tuple(case.quotes[number - 1] for number in dict.fromkeys(opinion.evidence))
        reason, lean = opinion.reason.strip() or "The LLM gave no reason.", odds["supported"] - odds["refuted"]
        if label == "unverified":
            return undecided(case, Method.LLM, reason, lean)
        if not cited:
            return undecided(case, Method.LLM, f"The LLM said {label}, but cited no evidence.")
        if not case.is_closed and not speaks_of_subject(case, cited):
            return undecided(case, Method.LLM, f"The LLM said {label}, but its evidence does not name the subject.")
        if odds[label] < getattr(self._thresholds, label):
            return undecided(case, Method.LLM, f"The LLM leans to {label}, but is only {odds[label]:.0%} sure.", lean)
        score = odds["supported"] + odds["unverified"] * case.score_of_silence
        if label == "refuted":
            correction = opinion.correction.strip()
            is_sound = correction not in ("", claim) and not _unfounded(correction, f"{premise(case.quotes)} {claim}")
            return Ruling(Verdict.REFUTED, score, Method.LLM, reason, cited, None, correction if is_sound else None)
        if absent := _unfounded(claim, premise(case.quotes)):
            reason = f"The LLM said supported, but the evidence does not give {', '.join(absent)}."
            return Ruling(Verdict.UNVERIFIED, UNDECIDED_SCORE, Method.COMPARISON, reason, cited, Cause.CONFLICTING)
        return Ruling(Verdict.SUPPORTED, score, Method.LLM, reason, cited)


def _request(case: Case) -> Request[_Opinion]:
    evidence = [{"number": number, "text": quote.in_context} for number, quote in enumerate(case.quotes, 1)]
    data = {"evidence": evidence, "claim": case.statement.text}
    return Request("judge", data, _opinion_on(len(evidence)), _REPLY_TOKENS, logprobs=True)


def _unfounded(text: str, source: str) -> list[str]:
    """Values that the source lacks. Across scripts, dates and units are spelt too differently to tell."""
    if main_script(text) != main_script(source):
        return []
    return [one.value.span.of(text) for one in repairs.unconfirmed_values(text, source)]
