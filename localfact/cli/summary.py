"""The figures that close a run, and its exit status."""

import re
from collections.abc import Iterable, Mapping

from localfact.cli.terminal import err
from localfact.errors import LocalfactError
from localfact.report.factuality import Tally
from localfact.report.wording import count
from localfact.types import Verdict

BELOW_THE_BAR = 1
SOME_RECORDS_FAILED = 3


class Summary(Tally):
    def status(self, bars: Mapping[str, float], *, missing: int = 0) -> int:
        """Says which bars were not met. `missing` rows should have had a result, and have none."""
        shortfalls = {name: why for name, bar in bars.items() if (why := self._shortfall(name, bar, missing))}
        for name, why in shortfalls.items():
            err.print(f"Below the bar {name}={bars[name]:g}: {why}.")
        return SOME_RECORDS_FAILED if self.failed_records else BELOW_THE_BAR if shortfalls else 0

    def _shortfall(self, name: str, bar: float, missing: int) -> str | None:
        level = self.claims if name == "claims" else self.responses
        if not bar:
            return None
        if missing:
            return f"there is no result for {count(missing, 'row')}"
        if level.facts.share is None:
            return "nothing was checked against evidence"
        # Agreement shows nothing true, so it can fail a gate but never pass one.
        for verdicts, how in ((level.facts, "are supported"), (level.agreement, "agree with their samples")):
            if verdicts.share is not None and verdicts.share < bar:
                return f"{verdicts[Verdict.SUPPORTED]} of {verdicts.total()} {how}"
        return None

    def __str__(self) -> str:
        return "\n".join(self.lines())


def parse_bars(texts: Iterable[str]) -> dict[str, float]:
    bars: dict[str, float] = {}
    for text in texts:
        found = re.fullmatch(r"(claims|responses)=(0?\.\d+|0|1(?:\.0+)?)", text)
        if found is None:
            raise LocalfactError(
                f"--fail-under cannot read '{text}'; write claims=X or responses=X, with X from 0 to 1."
            )
        bars[found[1]] = max(float(found[2]), bars.get(found[1], 0))
    return bars
