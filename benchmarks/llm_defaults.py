"""The default results with an LLM and with none: python benchmarks/llm_defaults.py DATA/eval URL [--rows N]."""

import argparse
import json
from collections import Counter
from pathlib import Path

from bench_page import print_table, share

from localfact import FactChecker

SETS = ("grounded-contrast", "math-factool", "code-factool")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("llm")
    parser.add_argument("--rows", type=int, default=40)
    options = parser.parse_args()
    checkers = {"": FactChecker(), ", with the LLM": FactChecker(llm=options.llm)}
    roles = checkers[", with the LLM"].describe()["llm"]["roles"]
    table = [["Set", "Wrong: refuted", "Wrong: supported", "Right: refuted", "Right: supported", "Errors"]]
    for name in SETS:
        with (options.data / f"{name}.jsonl").open(encoding="utf-8") as file:
            rows = [json.loads(line) for line in file][: options.rows]
        labels = [row["gold"]["factual"] for row in rows]
        for suffix, checker in checkers.items():
            results = list(checker.check_many(rows))
            counts = Counter(zip(labels, (result.verdict for result in results), strict=True))
            shares = [
                share(counts[label, verdict], labels.count(label))
                for label in (False, True)
                for verdict in ("refuted", "supported")
            ]
            table.append([f"`{name}`{suffix}", *shares, str(sum(bool(result.error) for result in results))])
    print_table(*table)
    earned = ", ".join(f"`{role}`" for role in roles if roles[role]) or "none"
    print(f"Roles that the LLM earned: {earned}.")


if __name__ == "__main__":
    main()
