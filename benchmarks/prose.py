"""Verdicts of the `kbqa` and `grounded` checks against a labelled set.

usage: prose.py SET.jsonl [--index DIR] [--rows N] [--out RESULTS.jsonl]
"""

import argparse
import json
import time
from collections import Counter
from itertools import islice
from pathlib import Path

from localfact import FactChecker


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", type=Path)
    parser.add_argument("--index", type=Path)
    parser.add_argument("--rows", type=int)
    parser.add_argument("--out", type=Path)
    arguments = parser.parse_args()
    with arguments.set.open(encoding="utf-8") as lines:
        records = [json.loads(line) for line in islice(lines, arguments.rows)]
    started = time.process_time()
    results = list(FactChecker(arguments.index).check_many(records))
    seconds = time.process_time() - started
    if arguments.out:
        arguments.out.write_text("".join(result.model_dump_json() + "\n" for result in results), encoding="utf-8")

    for factual in (True, False):
        verdicts = Counter(result.verdict.value for result in results if result.input["gold"]["factual"] == factual)
        print(f"labelled {'right' if factual else 'wrong'}: {dict(sorted(verdicts.items()))}")
    decided = [result for result in results if result.verdict in ("supported", "refuted")]
    right = sum((result.verdict == "supported") == result.input["gold"]["factual"] for result in decided)
    print(f"decided: {len(decided)} of {len(results)}; right: {right} of those")
    print(f"{seconds / sum(len(result.claims) for result in results):.2f} s of CPU time a claim")


if __name__ == "__main__":
    main()
