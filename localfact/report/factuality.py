"""The one definition of factuality, for the terminal, the reports and the leaderboard."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Self

from localfact.report.wording import percent
from localfact.types import Category, Cause, Claim, Result, Verdict, overall_verdict

_JUDGED = (Verdict.SUPPORTED, Verdict.REFUTED, Verdict.UNVERIFIED)


def counted_claims(result: Result) -> list[Claim]:
    """Those that factuality is a share of. `consistency` measures agreement, not truth."""
    return [claim for claim in result.claims if _is_judged(claim) and claim.category is not Category.CONSISTENCY]


def _is_judged(claim: Claim) -> bool:
    return claim.verdict in _JUDGED and claim.cause is not Cause.NOT_CHECKED


class Verdicts(Counter[Verdict]):
    """Of judged claims, or of responses with such claims."""

    @property
    def share(self) -> float | None:
        return self._share(Verdict.SUPPORTED)

    @property
    def undecided(self) -> float | None:
        return self._share(Verdict.UNVERIFIED)

    def _share(self, verdict: Verdict) -> float | None:
        return self[verdict] / self.total() if self.total() else None

    def __str__(self) -> str:
        return ", ".join(f"{self[verdict]} {verdict}" for verdict in _JUDGED)


@dataclass
class Tally:
    claims: Verdicts = field(default_factory=Verdicts)
    responses: Verdicts = field(default_factory=Verdicts)
    agreement: Verdicts = field(default_factory=Verdicts)  # the claims of `consistency`
    not_checked: int = 0
    failed_claims: int = 0
    failed_agreement: int = 0
    records: int = 0
    failed_records: int = 0

    @classmethod
    def of(cls, results: Iterable[Result]) -> Self:
        tally = cls()
        for result in results:
            tally.add(result)
        return tally

    def add(self, result: Result) -> None:
        if counted := counted_claims(result):
            self.claims.update(claim.verdict for claim in counted)
            self.responses[overall_verdict(counted)] += 1
        for claim in result.claims:
            if claim.cause is Cause.NOT_CHECKED:
                self.not_checked += 1
            elif claim.category is not Category.CONSISTENCY:
                self.failed_claims += not _is_judged(claim)
            elif _is_judged(claim):
                self.agreement[claim.verdict] += 1
            else:
                self.failed_agreement += 1
        self.records += 1
        self.failed_records += result.error is not None

    @property
    def unjudged_records(self) -> int:
        return self.records - self.responses.total()

    @property
    def has_agreement(self) -> bool:
        return bool(self.agreement or self.failed_agreement)

    def lines(self) -> list[str]:
        claims, responses = self.claims, self.responses
        agreement = (
            f"Agreement with samples, which is not factuality: {percent(self.agreement.share)} "
            f"({self.agreement}; left out: {self.failed_agreement} in error)"
        )
        return [
            f"Claim-level factuality: {percent(claims.share)} ({claims}; undecided: {percent(claims.undecided)}; "
            f"left out: {self.not_checked} not checked, {self.failed_claims} in error)",
            f"Response-level factuality: {percent(responses.share)} "
            f"({responses[Verdict.SUPPORTED]} of {responses.total()}; undecided: {percent(responses.undecided)}; "
            f"left out: {self.unjudged_records} with no judged claim)",
            *[agreement] * self.has_agreement,
            f"Records with an error: {self.failed_records} of {self.records}",
        ]
