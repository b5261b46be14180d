"""How often the code check agrees with the labels: python benchmarks/code_verdicts.py DATA_FOLDER [options]."""

import argparse
import json
import os
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bench_page import print_table, share

from localfact.checks.base import Resources
from localfact.checks.code import CodeCheck
from localfact.config import CodeSettings, load_profile
from localfact.models.llm import LlmClient
from localfact.models.model_set import ModelSet
from localfact.types import Record, Verdict, overall_verdict


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds the evaluation sets")
    parser.add_argument("--set", default="code-humaneval")
    parser.add_argument("--tests", action="store_true", help="pass gold.tests as the record's tests")
    parser.add_argument("--limit", type=int)
    parser.add_argument("--llm", help="the address of an LLM server")
    parser.add_argument("--solutions", type=int, default=CodeSettings().solutions)
    parser.add_argument("--disagreements", action="store_true", help="list the rows that differ from their label")
    parser.add_argument("--claims", type=Path, help="append each row's claims to this JSON Lines file")
    options = parser.parse_args()

    lines = (options.data / f"{options.set}.jsonl").read_text(encoding="utf-8").split("\n")
    rows = [json.loads(line) for line in lines if line][: options.limit]
    records = [
        Record(
            prompt=row["prompt"],
            response=row["response"],
            entry_point=row.get("entry_point"),
            tests=row["gold"]["tests"] if options.tests else None,
        )
        for row in rows
    ]
    profile = load_profile().model_copy(update={"code": CodeSettings(solutions=options.solutions)})
    llm = LlmClient(profile.llm.model_copy(update={"url": options.llm})) if options.llm else None
    started = time.monotonic()
    check = CodeCheck(Resources(profile, ModelSet(profile), time.gmtime().tm_year, llm))

    def check_one(row, record):
        (found,) = check.check([record])
        if options.claims:  # row by row, so that a slow run can be watched
            with options.claims.open("a", encoding="utf-8") as file:
                file.write(json.dumps({"id": row["id"], "claims": [c.model_dump() for c in found.claims]}) + "\n")
        return found

    with ThreadPoolExecutor(profile.llm.concurrency if llm else os.cpu_count()) as pool:
        findings = list(pool.map(check_one, rows, records))
    seconds = f"{time.monotonic() - started:,.0f}"

    counts: Counter[tuple[bool, Verdict]] = Counter()
    for row, found in zip(rows, findings, strict=True):
        right, verdict = row["gold"]["factual"], overall_verdict(found.claims)
        counts[right, verdict] += 1
        if options.disagreements and verdict is not (Verdict.SUPPORTED if right else Verdict.REFUTED):
            print(row["id"], "right" if right else "wrong", verdict, *(claim.reason for claim in found.claims))
    labels = Counter(row["gold"]["factual"] for row in rows)
    shares = [
        share(counts[right, verdict], labels[right])
        for right in (False, True)
        for verdict in (Verdict.REFUTED, Verdict.SUPPORTED)
    ]
    name = f"`{options.set}`" + ", with its tests" * options.tests + ", with the LLM" * bool(llm)
    print_table(
        ["Set", "Wrong: flagged", "Wrong: supported", "Right: flagged", "Right: supported", "Errors", "Seconds"],
        [name, *shares, counts[False, Verdict.ERROR] + counts[True, Verdict.ERROR], seconds],
    )


if __name__ == "__main__":
    main()
