"""The time of a usual response, and of one ten times as long: python benchmarks/growth.py [CATEGORY ...].

Time is this process's CPU time; for `code` it is the wall clock's, since the sandbox's processes count too. The
context, samples and indexes stay the same. Growth over the bar, or a check that fails, gives status 1.
"""

import argparse
import gc
import json
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path
from random import Random
from statistics import median
from typing import Any

from bench_page import print_table
from growth_shapes import FACTS, NAMES, PAPERS, SHAPES, Shape

from localfact import FactChecker, Result
from localfact.config import load_profile
from localfact.index import build_index
from localfact.models.model_set import ModelSet
from localfact.types import Scores

Run = Callable[[dict[str, Any]], Result | Scores]

TIMES_AS_LONG, BAR = 10, 12
ROUNDS, USUAL_RESPONSES_A_ROUND = 5, 3
ENOUGH_SECONDS = 1.5  # of long responses, after which no further round starts


def indexes_for(category: str, folder: Path) -> list[Path]:
    if category == "kbqa":
        source = folder / "towns.jsonl"
        pages = ({"id": name, "title": name, "text": text} for name, text in zip(NAMES, FACTS, strict=True))
        source.write_text("".join(json.dumps(page) + "\n" for page in pages))
    elif category in ("scientific", "mixed"):
        source = folder / "papers.bib"
        entry = "@article{{p{}, author={{{}, Ann}}, title={{{}}}, year={{{}}}, journal={{Field Notes}}}}\n"
        source.write_text("".join(entry.format(number, *paper) for number, paper in enumerate(PAPERS)))
    else:
        return []
    build_index([source], folder / "index", ModelSet(load_profile()), vectors=category == "kbqa")
    return [folder / "index"]


def response_of(shape: Shape, parts: Iterator[str], length: int, serial: int) -> str:
    taken: list[str] = []
    while length > 0:
        taken.append(next(parts))
        length -= len(taken[-1])
    return shape.frame.format("".join(taken), n=1000 + serial)


def measure(run: Run, shape: Shape, clock: Callable[[], float]) -> tuple[float, float, list[str]]:
    """Median seconds for each size, and the errors that came."""
    parts, serials, errors = shape.parts(Random(0)), count(), []

    def once(length: int) -> float:
        record = {**shape.fields, "response": response_of(shape, parts, length, next(serials))}
        started = clock()
        if error := run(record).error:
            errors.append(error.message)
        return clock() - started

    once(shape.usual)  # loads the models, and reads the context
    gc.freeze()  # else one sweep of the libraries' objects lands on whichever response meets it
    usual, long = list[float](), list[float]()
    # In turns, so that both sizes meet the same load on the machine.
    while len(long) < ROUNDS and sum(long) < ENOUGH_SECONDS:
        usual += [once(shape.usual) for _ in range(USUAL_RESPONSES_A_ROUND)]
        long.append(once(TIMES_AS_LONG * shape.usual))
    return median(usual), median(long), errors


def runner(category: str, folder: Path) -> Run:
    checker = FactChecker(indexes_for(category, folder), cache=False)
    if category == "metrics":
        return lambda record: next(checker.score_many([record], "chrf,bleu"))
    return lambda record: checker.check(**record, category=category)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("categories", nargs="*", metavar="CATEGORY", help=f"some of: {', '.join(SHAPES)}")
    categories = parser.parse_args().categories or list(SHAPES)
    if unknown := set(categories) - set(SHAPES):
        parser.error(f"there is no category {min(unknown)}; choose among {', '.join(SHAPES)}")
    faults, rows = [], []
    for category in categories:
        with tempfile.TemporaryDirectory() as folder:
            run, growths = runner(category, Path(folder)), []
            for name, shape in SHAPES[category].items():
                usual, long, errors = measure(
                    run, shape, time.perf_counter if category == "code" else time.process_time
                )
                figures = [f"{shape.usual:,}", f"{1000 * usual:,.0f}", f"{1000 * long:,.0f}", f"{long / usual:.1f}"]
                growths.append((long / usual, [name, *figures]))
                print(category, name, *figures, sep="\t", file=sys.stderr)
                faults += [f"{category}, {name}: {error}" for error in errors[:1]]
                faults += [f"{category}, {name}: growth is over {BAR}."] * (long / usual > BAR)
        rows.append([f"`{category}`", len(growths), *max(growths)[1]])
    print_table(
        [
            "Category",
            "Kinds tried",
            "The one that grows most",
            "Characters",
            "Time, ms",
            "Ten times as long, ms",
            "Growth",
        ],
        *rows,
    )
    if faults:
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    main()
