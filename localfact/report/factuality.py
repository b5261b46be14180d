"""The one place that counts verdicts, for the terminal, the gates, the reports and the leaderboard."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Self

from localfact.report.wording import percent
from localfact.types import Category, Cause, Claim, Result, Verdict


def counted_claims(result: Result) -> list[Claim]:
    """Those that factuality is a share of. `consistency` measures agreement, not truth."""
    return [claim for claim in result.claims if claim.category is not Category.CONSISTENCY]


class Verdicts(Counter[Verdict]):
    """Of claims or of responses, as the results give them: what was not checked, or failed, stays in the total."""

    @property
    def share(self) -> float | None:
        return self._share(self[Verdict.SUPPORTED])

    @property
    def undecided(self) -> float | None:
        return self._share(self[Verdict.UNVERIFIED] + self[Verdict.ERROR])

    def _share(self, number: int) -> float | None:
        return number / self.total() if self.total() else None

    def __str__(self) -> str:
        decided = (f"{self[one]} {one}" for one in (Verdict.SUPPORTED, Verdict.REFUTED, Verdict.UNVERIFIED))
        return f"{', '.join(decided)}, {self[Verdict.ERROR]} in error"


@dataclass
class Level:
    """The claims of a run, or its responses."""

    facts: Verdicts = field(default_factory=Verdicts)
    agreement: Verdicts = field(default_factory=Verdicts)  # those of `consistency`
    not_checked: int = 0  # among `facts`: such claims, or the responses that have one


@dataclass
class Tally:
    claims: Level = field(default_factory=Level)
    responses: Level = field(default_factory=Level)
    no_claims: int = 0
    records: int = 0
    failed_records: int = 0

    @classmethod
    def of(cls, results: Iterable[Result]) -> Self:
        tally = cls()
        for result in results:
            tally.add(result)
        return tally

    def add(self, result: Result) -> None:
        counted = counted_claims(result)
        self.claims.facts.update(claim.verdict for claim in counted)
        self.claims.agreement.update(one.verdict for one in result.claims if one.category is Category.CONSISTENCY)
        if result.verdict is Verdict.NO_CLAIMS:
            self.no_claims += 1
        elif result.claims and not counted:
            self.responses.agreement[result.verdict] += 1
        else:
            self.responses.facts[result.verdict] += 1
        not_checked = sum(claim.cause is Cause.NOT_CHECKED for claim in counted)
        self.claims.not_checked += not_checked
        self.responses.not_checked += bool(not_checked)
        self.records += 1
        self.failed_records += result.error is not None or result.verdict is Verdict.ERROR

    def lines(self) -> list[str]:
        claims, responses = self.claims.facts, self.responses.facts
        return [
            f"Claim-level factuality: {percent(claims.share)} ({claims}; undecided: {percent(claims.undecided)}; "
            f"{self.claims.not_checked} not checked)",
            f"Response-level factuality: {percent(responses.share)} ({responses[Verdict.SUPPORTED]} of "
            f"{responses.total()}; undecided: {percent(responses.undecided)}; {self.responses.not_checked} with a "
            f"claim that was not checked; left out: {self.no_claims} with no claims)",
            *filter(None, [self.agreement_line()]),
            f"Records with an error: {self.failed_records} of {self.records}",
        ]

    def agreement_line(self) -> str | None:
        claims, responses = self.claims.agreement, self.responses.agreement
        if not claims:
            return None
        return (
            f"Agreement with samples, which is not factuality: {percent(claims.share)} "
            f"(claims: {claims}; responses: {responses})"
        )
