"""A calibration file: maps and thresholds fitted to a user's labels, and applied to finished results."""

import json
import math
import shlex
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, FiniteFloat, ValidationError, model_validator

from localfact.errors import SetupError, describe_invalid, refuse_newer
from localfact.types import (
    Category,
    Cause,
    Claim,
    Frozen,
    Method,
    Result,
    Stance,
    Verdict,
    overall_verdict,
    stance_of,
)

CALIBRATION_FORMAT = 1

Judge = Literal["nli", "llm"]

_JUDGES: Mapping[Method, Judge] = {
    Method.NLI: "nli",
    Method.COMPARISON: "nli",
    Method.SAMPLES: "nli",
    Method.LLM: "llm",
}
JUDGED_CATEGORIES = (Category.KBQA, Category.GROUNDED, Category.CONSISTENCY)
_REASONS = {
    Verdict.SUPPORTED: "By the calibration, the judge's score means that the evidence bears the claim out.",
    Verdict.REFUTED: "By the calibration, the judge's score means that the evidence contradicts the claim.",
    Verdict.UNVERIFIED: "By the calibration, the judge's score does not settle the claim.",
}
_SMALLEST_SCORE = 5e-5  # half the step that scores are rounded to
_BEFORE = "uncalibrated"  # the key in a claim's details that keeps what was changed


def logit(score: float) -> float:
    score = min(max(score, _SMALLEST_SCORE), 1 - _SMALLEST_SCORE)
    return math.log(score / (1 - score))


def logistic(value: float) -> float:
    return (1 + math.tanh(value / 2)) / 2


class PlattScaling(Frozen):
    """Platt's map on the logit. It rises, so scores keep their order."""

    slope: FiniteFloat = Field(gt=0)
    intercept: FiniteFloat
    labels: int  # that it was fitted to

    def __call__(self, score: float) -> float:
        return round(logistic(self.slope * logit(score) + self.intercept), 6)

    @property
    def even_odds(self) -> float:
        """The score that maps to a half."""
        return logistic(-self.intercept / self.slope)


class FittedThresholds(Frozen):
    """Thresholds on the judge's own score, before any curve."""

    supported_from: float = Field(ge=0, le=1)
    refuted_below: float = Field(ge=0, le=1)

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.refuted_below > self.supported_from:
            raise ValueError("`refuted_below` must not exceed `supported_from`")
        return self


class JudgeFit(Frozen):
    scores: PlattScaling | None = None
    thresholds: FittedThresholds | None = None


class CategoryFit(Frozen):
    responses: PlattScaling | None = None
    claims: dict[Judge, JudgeFit] = Field(default_factory=dict)


class Calibration(Frozen):
    format: int = CALIBRATION_FORMAT
    fitted_for: dict[str, Any]
    categories: dict[Category, CategoryFit]

    @classmethod
    def load(cls, path: Path, setup: Mapping[str, Any]) -> Self:
        """Refuses a file that was fitted for other models, prompts or thresholds than those of `setup`."""
        refit = (
            f"fit it again with `localfact eval LABELLED --save-calibration {shlex.quote(str(path))} --overwrite`, "
            "given this run's options"
        )
        try:
            content = json.loads(path.read_bytes())
            refuse_newer(path, content, CALIBRATION_FORMAT)
            calibration = cls.model_validate(content)
        except OSError as error:
            raise SetupError(f"Cannot read {path} ({error.strerror}); check the profile's `calibration`.") from None
        except ValidationError as error:
            raise SetupError(f"{path} is no calibration ({describe_invalid(error)}); {refit}.") from None
        except (ValueError, RecursionError):
            raise SetupError(f"{path} is not JSON; {refit}.") from None
        if changes := list(differences(calibration.fitted_for, identity(setup))):
            raise SetupError(
                f"{path} was fitted for another judge ({changes[0]}); {refit}, or take it out of the profile."
            )
        return calibration

    def apply(self, result: Result) -> Result:
        claims = [self._claim(claim) for claim in result.claims]
        score, fit = result.score, self.categories.get(result.category) if result.category else None
        judged = next((number for number, claim in enumerate(result.claims) if judge_of(claim)), None)
        if judged is None:
            return result
        verdict = overall_verdict(claims) if result.verdict is overall_verdict(result.claims) else result.verdict
        if verdict is Verdict.ERROR:
            score = None
        elif fit and fit.responses and score is not None:
            score = fit.responses(score)
        elif score is None or score == _lowest_score(result.claims):
            score = _lowest_score(claims)
        if score != result.score:
            claims[judged] = _remembering(claims[judged], {"response_score": result.score})
        return result.model_copy(update={"claims": tuple(claims), "verdict": verdict, "score": score})

    def _claim(self, claim: Claim) -> Claim:
        category, judge = self.categories.get(claim.category), judge_of(claim)
        fit = category.claims.get(judge) if category and judge else None
        if fit is None or claim.score is None:
            return claim
        changes: dict[str, Any] = {"score": fit.scores(claim.score), "calibrated": True} if fit.scores else {}
        if fit.thresholds and (verdict := _decide(claim, claim.score, fit.thresholds)) is not claim.verdict:
            changes |= _moved(claim, verdict)
        before = claim.model_dump(mode="json", include=set(changes))
        return _remembering(claim.model_copy(update=changes), before) if changes else claim


def uncalibrated(result: Result) -> Result:
    """The result as it was before a calibration was applied."""
    if not any(_BEFORE in claim.details for claim in result.claims):
        return result
    claims, score = [], result.score
    for claim in result.claims:
        details = dict(claim.details)
        before = dict(details.pop(_BEFORE, {}))
        score = before.pop("response_score", score)
        claims.append(Claim.model_validate({**dict(claim), **before, "details": details}))
    verdict = overall_verdict(claims) if result.verdict is overall_verdict(result.claims) else result.verdict
    return result.model_copy(update={"claims": tuple(claims), "verdict": verdict, "score": score})


def identity(setup: Mapping[str, Any]) -> dict[str, Any]:
    """Of FactChecker.describe(), what gives a score its meaning. Indexes may change under a calibration."""
    llm, settings = setup.get("llm"), setup.get("settings", {})
    return {
        "judging": setup.get("judging"),
        "judge": settings.get("judge"),
        "llm": llm and {key: value for key, value in llm.items() if key not in ("window", "seed", "serve")},
        "models": setup.get("models"),
        "thresholds": settings.get("thresholds"),
    }


def judge_of(claim: Claim) -> Judge | None:
    """None for a claim that no calibration touches: an error, one not checked, or one that an exact tool decided."""
    is_judged = claim.category in JUDGED_CATEGORIES and claim.score is not None and claim.cause is not Cause.NOT_CHECKED
    return _JUDGES.get(claim.method) if is_judged else None


def reachable_verdicts(claim: Claim) -> set[Verdict]:
    """Its own, and those that a threshold may move it to."""
    stances = {evidence.stance for evidence in claim.evidence}
    is_disputed = claim.cause is Cause.CONFLICTING or not stances <= {stance_of(claim.verdict), Stance.NEUTRAL}
    if not judge_of(claim) or claim.method not in (Method.NLI, Method.LLM) or is_disputed:
        return {claim.verdict}
    # The guards bar the same verdicts here as they did at the profile's own thresholds.
    barred = {objection["to"] for objection in claim.details.get("objections", ())}
    # A low score alone may only mean that the evidence is silent.
    probabilities = claim.details.get(f"{claim.method}_probabilities")
    is_opposed = bool(probabilities and probabilities["refuted"] > probabilities["unverified"])
    is_contradicted = bool(probabilities and probabilities["refuted"] > 0.5)
    open_to = {Verdict.SUPPORTED: not is_contradicted, Verdict.REFUTED: is_opposed}
    moves = {verdict for verdict, is_open in open_to.items() if is_open and claim.evidence and verdict not in barred}
    return {claim.verdict, Verdict.UNVERIFIED, *moves}


def _decide(claim: Claim, score: float, thresholds: FittedThresholds) -> Verdict:
    reachable = reachable_verdicts(claim)
    if score >= thresholds.supported_from and Verdict.SUPPORTED in reachable:
        return Verdict.SUPPORTED
    if score < thresholds.refuted_below and Verdict.REFUTED in reachable:
        return Verdict.REFUTED
    return Verdict.UNVERIFIED if Verdict.UNVERIFIED in reachable else claim.verdict


def _moved(claim: Claim, verdict: Verdict) -> dict[str, Any]:
    silence = Cause.NOT_IN_CONTEXT if claim.category is Category.GROUNDED else Cause.NO_EVIDENCE
    return {
        "verdict": verdict,
        "cause": silence if verdict is Verdict.UNVERIFIED else None,
        "reason": _REASONS[verdict],
        "correction": None,
        "evidence": tuple(
            one.model_copy(update={"stance": stance_of(verdict)}) if one.stance is stance_of(claim.verdict) else one
            for one in claim.evidence
        ),
    }


def _remembering(claim: Claim, before: Mapping[str, Any]) -> Claim:
    details = {**claim.details, _BEFORE: {**claim.details.get(_BEFORE, {}), **before}}
    return claim.model_copy(update={"details": details})


def _lowest_score(claims: Iterable[Claim]) -> float | None:
    return min((claim.score for claim in claims if claim.score is not None), default=None)


def differences(earlier: Any, running: Any, place: str = "") -> Iterator[str]:
    """Where an earlier set-up is not the running one."""
    if isinstance(earlier, dict) and isinstance(running, dict):
        for key in running | earlier:
            yield from differences(earlier.get(key), running.get(key), f"{place}.{key}".lstrip("."))
    elif earlier != running:
        yield f"its {place} is {json.dumps(earlier)}, this run's is {json.dumps(running)}"
