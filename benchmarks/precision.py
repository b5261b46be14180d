"""Whether 8-bit products change verdicts, beside float32. It needs a CPU with VNNI.

Usage: python benchmarks/precision.py DATA_FOLDER
"""

import argparse
import json
import sys
from pathlib import Path
from unittest import mock

from bench_page import print_table, share

from localfact import FactChecker
from localfact.models import runtime

ROWS = {"grounded-contrast": 288, "grounded-summedits": 120, "grounded-ragtruth": 66}


def passed(rows, results):
    return sum(
        not row["gold"]["factual"] and one.verdict == "supported" for row, one in zip(rows, results, strict=True)
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    folder = parser.parse_args().data / "eval"
    if not runtime.has_vnni():
        sys.exit("This CPU runs the judge in float32 only, so there is nothing to compare.")
    rows = [
        json.loads(line)
        for name, size in ROWS.items()
        for line in (folder / f"{name}.jsonl").read_text("utf-8").splitlines()[:size]
    ]
    reduced = list(FactChecker().check_many(rows))
    with mock.patch.object(runtime, "has_vnni", return_value=False):
        full = list(FactChecker().check_many(rows))
    pairs = [pair for a, b in zip(reduced, full, strict=True) for pair in zip(a.claims, b.claims, strict=True)]
    same = sum(a.verdict == b.verdict for a, b in pairs)
    print_table(
        ["Claims with the same verdict", "Wrong answers supported in int8", "In float32"],
        [share(same, len(pairs)), passed(rows, reduced), passed(rows, full)],
    )
    print(f"The first rows of {', '.join(f'`{name}` ({size})' for name, size in ROWS.items())}.")


if __name__ == "__main__":
    main()
