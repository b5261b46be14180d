"""The LLM's opinion: first a label with its evidence, and only for a flagged claim a reason and a correction."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from pydantic import BaseModel, Field

from localfact.checks.base import Resources
from localfact.checks.prose.case import Case
from localfact.checks.prose.evidence.showing import Showing, showings
from localfact.checks.prose.judges.base import Abstention, Judge, Opinion
from localfact.models.llm import Failure, Reply, Request
from localfact.types import Method

LABELS = ("supported", "refuted", "unverified")

_LABEL_TOKENS, _REASON_TOKENS = 128, 96
_LONGEST_REASON = 400  # in characters
_WITHOUT_LOGPROBS = 0.9  # the weight of the LLM's word when the server gives no log-probabilities
_PARTIAL = "Only a part of the evidence fitted the LLM's window."


class _Label(BaseModel):
    # The verdict comes first: after anything else, its probability would only echo that.
    verdict: Literal["supported", "refuted", "unverified"]
    evidence: list[int] = Field(default=[], max_length=24)
    derivations: list[str] = Field(default=[], max_length=4)


class _Explanation(BaseModel):
    reason: str
    correction: str = ""


class LlmJudge(Judge):
    needs_llm = True

    def __init__(self, resources: Resources) -> None:
        assert resources.llm  # the engine refuses this judge without one
        self._llm = resources.llm

    def judge(self, cases: Sequence[Case]) -> list[Opinion | Abstention]:
        labelled = self._label(cases)
        opinions = [_opinion(case, *one) for case, one in zip(cases, labelled, strict=True)]
        flagged = {
            number: Request(
                "judge",
                {**shown.data, "verdict": label.value.verdict},
                _Explanation,
                _REASON_TOKENS + len(cases[number].statement.text) // 2,
                may_be_cut=True,
            )
            for number, (shown, label) in enumerate(labelled)
            if isinstance(label, Reply) and label.value.verdict != "supported" and not cases[number].is_trial
        }
        for number, outcome in zip(flagged, self._llm.ask(list(flagged.values())), strict=True):
            opinions[number] = _explained(cases[number], opinions[number], outcome)
        return opinions

    def _label(self, cases: Sequence[Case]) -> list[tuple[Showing, Reply[_Label] | Failure]]:
        """Each case is shown as fully as the window allows. Only the server can count its tokens."""
        smaller = [showings(case, self._llm.most_bytes) for case in cases]
        trying = {number: next(own) for number, own in enumerate(smaller)}
        labelled = {}
        while trying:
            requests = [Request("judge", one.data, _Label, _LABEL_TOKENS, logprobs=True) for one in trying.values()]
            tried, trying = zip(trying.items(), self._llm.ask(requests), strict=True), {}
            for (number, shown), outcome in tried:
                labelled[number] = shown, outcome
                if isinstance(outcome, Failure) and outcome.too_long and (less := next(smaller[number], None)):
                    trying[number] = less
        return list(labelled.values())


def _opinion(case: Case, shown: Showing, outcome: Reply[_Label] | Failure) -> Opinion | Abstention:
    if isinstance(outcome, Failure):
        return Abstention(Method.LLM, outcome.message, is_failure=True)
    label, measured = outcome.value, outcome.label_probabilities("verdict", LABELS)
    doubt = (1 - _WITHOUT_LOGPROBS) / (len(LABELS) - 1)
    probabilities = measured or {name: _WITHOUT_LOGPROBS if name == label.verdict else doubt for name in LABELS}
    cited = [shown.quotes[number - 1] for number in dict.fromkeys(label.evidence) if 0 < number <= len(shown.quotes)]
    places = {quote.position for quote in shown.quotes}
    details: dict[str, object] = {
        "llm_probabilities": measured and {name: round(probabilities[name], 4) for name in LABELS}
    }
    details |= {"evidence_cut_to": len(shown.quotes)} if shown.is_partial else {}
    details |= {"derivations": label.derivations} if label.derivations else {}
    return Opinion(
        Method.LLM,
        probabilities["supported"],
        probabilities["refuted"],
        # Not all that it was shown, or every claim's result would repeat the whole context.
        read=tuple(dict.fromkeys([*cited, *(quote for quote in case.quotes if quote.position in places)])),
        cited=tuple(cited),
        shown=shown.quotes,
        derivations=tuple(label.derivations),
        details=details,
    )


def _explained(
    case: Case, opinion: Opinion | Abstention, outcome: Reply[_Explanation] | Failure
) -> Opinion | Abstention:
    assert isinstance(opinion, Opinion)
    if isinstance(outcome, Failure):
        return opinion if outcome.too_long else Abstention(Method.LLM, outcome.message, is_failure=True)
    reason = f"{outcome.value.reason.strip()[:_LONGEST_REASON]} {_PARTIAL * ('evidence_cut_to' in opinion.details)}"
    correction = outcome.value.correction.strip().removeprefix(case.statement.lead).strip()
    is_offered = opinion.is_opposed and not outcome.is_cut
    return replace(opinion, reason=reason.strip() or None, correction=correction if is_offered else None)
