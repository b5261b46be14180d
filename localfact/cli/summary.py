"""The figures that close a run, and its exit status."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from localfact.errors import LocalfactError
from localfact.types import Category, Cause, Result, Verdict

BELOW_THE_BAR = 1
SOME_RECORDS_FAILED = 3


@dataclass
class Summary:
    claims: Counter[Verdict] = field(default_factory=Counter)  # without those that were not checked
    agreement: Counter[Verdict] = field(default_factory=Counter)  # the claims of `consistency`, which is not truth
    not_checked: int = 0
    records: int = 0
    judged_records: int = 0
    factual_records: int = 0
    failed_records: int = 0

    def add(self, result: Result) -> None:
        checked = [claim for claim in result.claims if claim.cause is not Cause.NOT_CHECKED]
        verdicts = [claim.verdict for claim in checked if claim.category is not Category.CONSISTENCY]
        judged = set(verdicts) - {Verdict.ERROR}
        self.claims.update(verdicts)
        self.agreement.update(claim.verdict for claim in checked if claim.category is Category.CONSISTENCY)
        self.not_checked += len(result.claims) - len(checked)
        self.records += 1
        self.judged_records += bool(judged)
        self.factual_records += judged == {Verdict.SUPPORTED}
        self.failed_records += result.error is not None

    def factuality(self) -> dict[str, float | None]:
        """At each level, the supported share of what was judged."""
        judged = self.claims.total() - self.claims[Verdict.ERROR]
        return {
            "claims": self.claims[Verdict.SUPPORTED] / judged if judged else None,
            "responses": self.factual_records / self.judged_records if self.judged_records else None,
        }

    def status(self, bars: Mapping[str, float]) -> int:
        if self.failed_records:
            return SOME_RECORDS_FAILED
        # A run that judged nothing has not shown that it meets a bar.
        is_below = any((self.factuality()[level] or 0) < bar for level, bar in bars.items())
        return BELOW_THE_BAR if is_below else 0

    def __str__(self) -> str:
        shares = {level: "n/a" if share is None else f"{share:.1%}" for level, share in self.factuality().items()}
        return (
            f"Claim-level factuality: {shares['claims']} ({_counts(self.claims)}; "
            f"left out: {self.not_checked} not checked, {self.claims[Verdict.ERROR]} in error)\n"
            f"Response-level factuality: {shares['responses']} ({self.factual_records} of {self.judged_records}; "
            f"left out: {self.records - self.judged_records} with no judged claim)\n"
            f"{self._consistency()}"
            f"Records with an error: {self.failed_records} of {self.records}"
        )

    def _consistency(self) -> str:
        if not self.agreement:
            return ""
        judged = self.agreement.total() - self.agreement[Verdict.ERROR]
        share = f"{self.agreement[Verdict.SUPPORTED] / judged:.1%}" if judged else "n/a"
        return (
            f"Agreement with samples, which is not factuality: {share} "
            f"({_counts(self.agreement)}; left out: {self.agreement[Verdict.ERROR]} in error)\n"
        )


def parse_bars(texts: Iterable[str]) -> dict[str, float]:
    bars = {}
    for text in texts:
        found = re.fullmatch(r"(claims|responses)=(0?\.\d+|0|1(?:\.0+)?)", text)
        if found is None:
            raise LocalfactError(
                f"--fail-under cannot read '{text}'; write claims=X or responses=X, with X from 0 to 1."
            )
        bars[found[1]] = float(found[2])
    return bars


def _counts(verdicts: Counter[Verdict]) -> str:
    return ", ".join(f"{verdicts[one]} {one}" for one in (Verdict.SUPPORTED, Verdict.REFUTED, Verdict.UNVERIFIED))
