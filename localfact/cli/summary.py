"""The figures that close a run, and its exit status."""

import re
from collections.abc import Iterable, Mapping

from localfact.errors import LocalfactError
from localfact.report.factuality import Tally

BELOW_THE_BAR = 1
SOME_RECORDS_FAILED = 3


class Summary(Tally):
    def status(self, bars: Mapping[str, float]) -> int:
        if self.failed_records:
            return SOME_RECORDS_FAILED
        # A run that judged nothing has not shown that it meets a bar.
        shares = {"claims": self.claims.share or 0, "responses": self.responses.share or 0}
        return BELOW_THE_BAR if any(shares[level] < bar for level, bar in bars.items()) else 0

    def __str__(self) -> str:
        return "\n".join(self.lines())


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
