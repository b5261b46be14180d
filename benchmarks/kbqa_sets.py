"""The `kbqa` check with no LLM, on word-only indexes.

Usage: python benchmarks/kbqa_sets.py DATA_FOLDER [--rows N]
"""

import argparse
import json
import re
import tempfile
import tomllib
from pathlib import Path
from statistics import mean

from bench_page import print_table
from head_data import WHOLE_ROWS

from localfact import FactChecker
from localfact.config import load_profile
from localfact.evaluation.assessment import WHOLE, assess
from localfact.evaluation.labels import read_examples
from localfact.evaluation.runs import Run
from localfact.index import Index, build_index
from localfact.models.model_set import ModelSet
from localfact.records import parse_row

HEAD = "corpora/wikipedia-xml/enwiki-2022-head.xml.bz2"
TUNED_ON = WHOLE_ROWS["fm2"]  # these rows of kbqa-fm2 are left out
CHOICE = re.compile(r"\{([^{}|]+)\|([^{}|]+)\}")
VERDICTS = ("supported", "unverified", "refuted")
# The kinds of occasion_cases.jsonl, which a model wrote and labelled. The page always has a look-alike.
OCCASIONS = {
    "stated": "True, and stated",
    "implied": "True, and told less plainly than the other occasion",
    "open": "Neither stated nor ruled out",
    "wrong": "False, and ruled out",
}


def rows_of(file):
    return list(map(json.loads, file.read_text("utf-8").splitlines()))


def twins(cases):
    for case in cases:
        choice = CHOICE.search(case["response"])
        error = [choice.start(), choice.start() + len(choice[2])]
        yield case | {"response": CHOICE.sub(r"\1", case["response"]), "gold": {"factual": True}}
        yield case | {"response": CHOICE.sub(r"\2", case["response"]), "gold": {"factual": False, "spans": [error]}}


def is_refuted(result, start, end):
    return any(one.verdict == "refuted" and one.start < end and start < one.end for one in result.claims)


def chat_figures(rows, results):
    pairs = list(zip(rows, results, strict=True))
    right = [claim.verdict for row, result in pairs if row["gold"]["factual"] for claim in result.claims]
    wrong = [(row["gold"]["spans"], result) for row, result in pairs if not row["gold"]["factual"]]
    found = [any(is_refuted(result, *span) for span in spans) for spans, result in wrong]
    passed = [result.verdict == "supported" for _, result in wrong]
    shares = [right.count("supported") / len(right), right.count("refuted") / len(right), mean(found), mean(passed)]
    return [f"{len(right)}; {len(wrong)}", *(f"{share:.1%}" for share in shares)]


def occasion_figures(rows, results):
    for kind, name in OCCASIONS.items():
        verdicts = [result.verdict for row, result in zip(rows, results, strict=True) if row["kind"] == kind]
        yield [name, str(len(verdicts)), *(str(verdicts.count(one)) for one in VERDICTS)]


def assessed(rows, results, level):
    examples = read_examples([parse_row(row, number) for number, row in enumerate(rows, 1)], "The set")
    figures = assess(examples, [Run("", results)]).runs[0].parts[WHOLE][level].figures
    accuracy, undecided, decided, auroc = (
        figures[name].value for name in ("score_accuracy", "undecided", "decided_accuracy", "auroc")
    )
    return [str(len(rows)), f"{accuracy:.3f}", f"{1 - undecided:.1%}", f"{decided:.1%}", f"{auroc:.3f}"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--rows", type=int, default=600, help="of kbqa-fm2")
    options = parser.parse_args()
    chat, fm2, factcheck = (rows_of(options.data / f"eval/kbqa-{name}.jsonl") for name in ("chat", "fm2", "factcheck"))
    written = tomllib.loads(Path(__file__).with_name("chat_cases.toml").read_text("utf-8"))
    chats = {"`kbqa-chat`": chat} | {name: list(twins(cases)) for name, cases in written.items()}
    occasions = rows_of(Path(__file__).with_name("occasion_cases.jsonl"))
    fm2 = fm2[TUNED_ON : TUNED_ON + options.rows]
    with tempfile.TemporaryDirectory() as scratch:

        def index(*sources):
            out = Path(tempfile.mkdtemp(dir=scratch), "index")
            build_index([options.data / one for one in sources], out, ModelSet(load_profile()), vectors=False, warn=str)
            return out

        def check(folder, rows):
            return list(FactChecker(folder).check_many(rows))

        wikipedia = index(HEAD, "corpora/wikipedia-text")
        print_table(
            [
                "Chat answers",
                "Right claims; errors",
                "Right supported",
                "Right refuted",
                "Errors refuted",
                "Wrong answers supported",
            ],
            *([name, *chat_figures(rows, check(wikipedia, rows))] for name, rows in chats.items()),
        )
        unlabelled = [{"prompt": row["prompt"], "response": row["response"]} for row in occasions]
        print_table(
            ["Beside another occasion", "Claims", *map(str.capitalize, VERDICTS)],
            *occasion_figures(occasions, check(wikipedia, unlabelled)),
        )
        on_fm2 = check(index("eval/kbqa-fm2.corpus.jsonl"), fm2)
        print_table(
            ["Set", "Rows", "Accuracy of the score", "Decided", "Of those, rightly", "AUROC"],
            ["`kbqa-fm2`", *assessed(fm2, on_fm2, "responses")],
            [
                "`kbqa-factcheck`, raw",
                *assessed(factcheck, check(index("eval/kbqa-factcheck.corpus.jsonl"), factcheck), "claims"),
            ],
        )
        flagged = [(row["gold"]["factual"], one.verdict != "supported") for row, one in zip(fm2, on_fm2, strict=True)]
        wrong, right = (mean(flag for is_right, flag in flagged if is_right is side) for side in (False, True))
        print(f"Of `kbqa-fm2`, {wrong:.1%} of the wrong claims are flagged, and {right:.1%} of the right ones.")
        head = index(HEAD)
        known = Index.open(head).pages_named
        absent = [row for row in fm2[:300] if not known(row["prompt"].removeprefix("Tell me about "))]
        verdicts = [result.verdict for result in check(head, absent)]
        shares = ", ".join(f"{verdicts.count(one) / len(verdicts):.1%} {one}" for one in ("supported", "refuted"))
        print(f"Of {len(absent)} claims of `kbqa-fm2` against a dump without their subjects: {shares}.")


if __name__ == "__main__":
    main()
