"""How the math check does on the labelled sets, and how fast.

python benchmarks/math_sets.py DATA/eval [--sets factool] [--limit 20] [--llm URL --programs 3] [--show]
"""

import argparse
import json
import sys
import time
from collections import Counter
from pathlib import Path

from bench_page import print_table, share

from localfact.checks.base import Findings, Resources
from localfact.checks.math import MathCheck
from localfact.config import MathSettings, load_profile
from localfact.models.llm import LlmClient
from localfact.models.model_set import ModelSet
from localfact.types import Category, Claim, Record, Span, Verdict, overall_verdict

SETS = ("factool", "bigbench", "gsm8k-correct", "processbench", "chat")
COLUMNS = (
    "Wrong: flagged",
    "First flag in the first wrong step",
    "Wrong: supported",
    "Right: flagged",
    "Right: supported",
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sets", nargs="+", choices=SETS, default=SETS)
    parser.add_argument("--limit", type=int)
    parser.add_argument("--llm")
    parser.add_argument("--programs", type=int, default=MathSettings().programs)
    parser.add_argument("--show", action="store_true", help="print the refutations that the labels do not back")
    options = parser.parse_args()
    profile = load_profile().model_copy(update={"math": MathSettings(programs=options.programs)})
    llm = LlmClient(profile.llm.model_copy(update={"url": options.llm})) if options.llm else None
    check = MathCheck(Resources(profile, ModelSet(profile), time.localtime().tm_year, llm))
    table = []
    for name in options.sets:
        lines = (options.folder / f"math-{name}.jsonl").read_text(encoding="utf-8").strip().split("\n")
        rows = [json.loads(line) for line in lines[: options.limit]]
        records = [Record(prompt=row["prompt"], response=row["response"], category=Category.MATH) for row in rows]
        started = time.perf_counter()
        findings = check.check(records)
        seconds = f"{time.perf_counter() - started:,.0f}"
        table.append(
            [f"`math-{name}`" + ", with the LLM" * bool(llm), *shares(rows, findings, show=options.show), seconds]
        )
    print_table(["Set", *COLUMNS, "Seconds"], *table)


def shares(rows: list[dict], findings: list[Findings], *, show: bool) -> list[str]:
    counts: Counter[str] = Counter()
    for row, found in zip(rows, findings, strict=True):
        label = "right" if row["gold"]["factual"] else "wrong"
        refuted = [claim for claim in found.claims if claim.verdict is Verdict.REFUTED]
        counts.update([label, f"{label} flagged"] if refuted else [label])
        counts[f"{label} supported"] += overall_verdict(found.claims) is Verdict.SUPPORTED
        step = row["gold"].get("first_wrong_step")
        counts["located"] += bool(refuted and step and lies_in(refuted[0], Span(*step)))
        if show and label == "right":
            for claim in refuted:
                print(f"    {row['id']}: {claim.text!r}: {claim.reason}", file=sys.stderr)
    return [
        share(counts["wrong flagged"], counts["wrong"]),
        share(counts["located"], counts["located"] and counts["wrong"]),
        share(counts["wrong supported"], counts["wrong"]),
        share(counts["right flagged"], counts["right"]),
        share(counts["right supported"], counts["right"]),
    ]


def lies_in(claim: Claim, step: Span) -> bool:
    return claim.start is not None and step.start <= claim.start < step.end


if __name__ == "__main__":
    main()
