"""Table cells and worked-out numbers: right and wrong twins, and how often a random number passes.

python benchmarks/worked_numbers.py DATA [--only twins|random]
"""

import argparse
import json
import operator
import random
import re
import tomllib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from localfact import FactChecker
from localfact.checks.prose.case import Case, Source, premise
from localfact.checks.prose.claims.statements import extract
from localfact.checks.prose.evidence.quotes import from_context
from localfact.checks.prose.evidence.selection import choose
from localfact.checks.prose.guards.values import unconfirmed_values
from localfact.config import load_profile
from localfact.models.model_set import ModelSet

Row = dict[str, Any]
TWINS = re.compile(r"\{(.*?)/(.*?)\}")
NUMBER = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?")
DRAWS = 10
OPERATIONS: list[Callable[[float, float], float]] = [
    operator.add,
    operator.sub,
    operator.mul,
    lambda a, b: 100 * a / b,
    lambda a, b: 100 * (a - b) / b,
]


def pairs(data: Path) -> Iterator[tuple[str, Row, Row]]:
    """The set's name, the right answer and the wrong one."""
    twins = defaultdict[str, dict[bool, Row]](dict)
    for row in map(json.loads, (data / "eval/grounded-contrast.jsonl").read_text(encoding="utf-8").splitlines()):
        if row["gold"]["kind"] in ("derived", "table_cell"):
            twins[row["gold"]["pair"]][row["gold"]["factual"]] = row | {"kind": row["gold"]["kind"]}
    yield from (("grounded-contrast", own[True], own[False]) for own in twins.values())
    for document in tomllib.loads(Path(__file__).with_name("worked_cases.toml").read_text(encoding="utf-8")).values():
        for kind, prompt, answer in document["answers"]:
            row = {"kind": kind, "prompt": prompt, "context": document["context"]}
            right, wrong = (row | {"response": TWINS.sub(side, answer)} for side in (r"\1", r"\2"))
            yield "tuned on" if document["tuned"] else "kept aside", right, wrong


def verdicts(rows: list[Row]) -> list[str]:
    records = [{key: row[key] for key in ("prompt", "context", "response")} for row in rows]
    return [result.verdict for result in FactChecker().check_many(records)]


def drawn(right: Row, wrong: Row, chance: random.Random) -> Iterator[tuple[str, Row]]:
    """The right answer with other numbers, from half to twice its own, in the place where its twin differs."""
    places = zip(NUMBER.finditer(right["response"]), NUMBER.findall(wrong["response"]), strict=False)
    own = next((one for one, other in places if one[0] != other), None)
    if own is None or right["kind"] != "derived":
        return
    true, digits = float(own[0].replace(",", "")), len(own[0].partition(".")[2])
    stated = sorted({float(one.replace(",", "")) for one in NUMBER.findall(right["context"])} - {0})
    pools = {
        "any number": [chance.uniform(true / 2, 2 * true) for _ in range(200)],
        "a number of the source": stated,
        "a combination of two of them": [operation(a, b) for operation in OPERATIONS for a in stated for b in stated],
    }
    for name, pool in pools.items():
        near = sorted({round(one, digits) for one in pool if true / 2 <= one <= 2 * true} - {true})
        for number in chance.sample(near, min(DRAWS, len(near))):
            text = right["response"][: own.start()] + f"{number:,.{digits}f}" + right["response"][own.end() :]
            yield name, right | {"response": text}


def is_barred(case: Case) -> bool:
    """By a guard, whatever the judge would say. That spares most of its work."""
    is_absent = unconfirmed_values(case.statement.text, premise(case.quotes))
    return bool(is_absent) or any(one.holds is False for one in case.workings)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=["twins", "random"])
    arguments = parser.parse_args()
    twins, counts = list(pairs(arguments.data)), defaultdict[str, Counter[str]](Counter)
    if arguments.only != "random":
        named = [
            (f"{name}, {side}", row) for name, *own in twins for side, row in zip(("right", "wrong"), own, strict=True)
        ]
        for (name, _), verdict in zip(named, verdicts([row for _, row in named]), strict=True):
            counts[name][verdict] += 1
    if arguments.only != "twins":
        chance, models, open_ = random.Random(0), ModelSet(load_profile()), []
        for _, right, wrong in twins:
            source, draws = Source(from_context(right["context"]), is_closed=True), list(drawn(right, wrong, chance))
            claims = [(extract(row["response"], row["prompt"]).statements[0], source) for _, row in draws]
            for (name, row), case in zip(draws, choose(claims, models), strict=True):
                counts[name]["barred"] += is_barred(case)
                open_ += [(name, row)] * (not is_barred(case))
        for (name, row), verdict in zip(open_, verdicts([row for _, row in open_]), strict=True):
            counts[name][verdict] += 1
            if verdict == "supported":
                print("passed:", row["response"])
    for name, own in counts.items():
        print(f"{name}: {own['supported']} of {own.total()} supported, {own['refuted']} refuted")


if __name__ == "__main__":
    main()
