"""The LLM's opinion, from the evidence alone."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, create_model

from localfact.checks.base import Resources
from localfact.checks.prose.case import Case
from localfact.checks.prose.judges.base import Abstention, Judge, Opinion
from localfact.models.llm import Failure, Reply, Request
from localfact.types import Method

_LABELS = ("supported", "refuted", "unverified")
_REPLY_TOKENS = 320
_WITHOUT_LOGPROBS = 0.9  # the weight of the LLM's word when the server gives no log-probabilities


class _Answer(BaseModel):
    # The verdict comes first: after a reason, its probability would only echo that reason.
    verdict: Literal["supported", "refuted", "unverified"]
    evidence: list[int]
    reason: str = Field(max_length=400)
    correction: str = Field(max_length=400)


@cache
def _answer_on(quote_count: int) -> type[_Answer]:
    """An answer that can cite only the evidence that was given."""
    numbers: Any = Literal[tuple(range(1, quote_count + 1))]
    cited = Annotated[list[numbers], Field(max_length=quote_count)]
    return create_model("Opinion", __base__=_Answer, evidence=(cited, ...))


class LlmJudge(Judge):
    needs_llm = True

    def __init__(self, resources: Resources) -> None:
        assert resources.llm  # the engine refuses this judge without one
        self._llm = resources.llm

    def judge(self, cases: Sequence[Case]) -> list[Opinion | Abstention]:
        cases = [replace(case, quotes=case.quotes + case.further, further=()) for case in cases]
        outcomes = self._llm.ask([_request(case) for case in cases])
        opinions = [_opinion(case, outcome) for case, outcome in zip(cases, outcomes, strict=True)]
        halved = {
            number: replace(case, quotes=case.quotes[: len(case.quotes) // 2])
            for number, (case, outcome) in enumerate(zip(cases, outcomes, strict=True))
            if isinstance(outcome, Failure) and outcome.too_long and len(case.quotes) > 1
        }
        for number, again in zip(halved, self.judge(list(halved.values())) if halved else (), strict=True):
            if isinstance(again, Opinion):
                again = replace(again, details={**again.details, "evidence_cut_to": len(again.read)})
            opinions[number] = again
        return opinions


def _request(case: Case) -> Request[_Answer]:
    evidence = [{"number": number, "text": quote.in_context} for number, quote in enumerate(case.quotes, 1)]
    data = {"evidence": evidence, "claim": case.statement.with_lead}
    return Request("judge", data, _answer_on(len(evidence)), _REPLY_TOKENS, logprobs=True)


def _opinion(case: Case, outcome: Reply[_Answer] | Failure) -> Opinion | Abstention:
    if isinstance(outcome, Failure):
        return Abstention(Method.LLM, outcome.message, is_failure=True)
    answer, measured = outcome.value, outcome.label_probabilities("verdict", _LABELS)
    doubt = (1 - _WITHOUT_LOGPROBS) / (len(_LABELS) - 1)
    odds = measured or {label: _WITHOUT_LOGPROBS if label == answer.verdict else doubt for label in _LABELS}
    return Opinion(
        Method.LLM,
        odds["supported"],
        odds["refuted"],
        case.quotes,
        tuple(case.quotes[number - 1] for number in dict.fromkeys(answer.evidence)),
        reason=answer.reason.strip() or None,
        correction=answer.correction.strip().removeprefix(case.statement.lead).strip() or None,
        details={"llm_probabilities": measured and {label: round(share, 4) for label, share in measured.items()}},
    )
