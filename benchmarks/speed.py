"""Claims a second beside the plain recipe and another version, Python's share, and a cold start. Linux only.

Usage: python benchmarks/speed.py DATA_FOLDER [--rows N] [--plain-rows N] [--peer CHECKOUT]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from bench_page import print_table

from localfact.checks.prose.claims.statements import extract
from localfact.config import load_profile
from localfact.models import store
from localfact.models.cache import CACHE_VARIABLE

WORDS_IN_A_PIECE = 300
WIKIPEDIA = ("corpora/wikipedia-xml/enwiki-2022-head.xml.bz2", "corpora/wikipedia-text")
PROGRAM = str(Path(sys.executable).with_name("localfact"))
SILENT = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
# In a process of its own, so that only the cache of model calls is warm. The last row loads the models.
TIMED = """
import json, sys, time
from localfact import FactChecker
profile, index, (*rows, last) = json.load(sys.stdin)
FactChecker(index, profile=profile, cache=False).check(**last)
checker = FactChecker(index, profile=profile)
clock, cpu = time.perf_counter(), time.process_time()
claims = sum(len(result.claims) for result in checker.check_many(rows))
print(claims, time.perf_counter() - clock, time.process_time() - cpu)
"""


def plain_recipe(rows):
    """Claims a second of the large model in transformers, in fp32, on each claim and every piece of its context."""
    import torch
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    folder = store.locate(load_profile().nli[0])
    tokenizer = AutoTokenizer.from_pretrained(folder)
    model = AutoModelForSequenceClassification.from_pretrained(folder, dtype=torch.float32).eval()
    claims, started = 0, time.perf_counter()
    for row in rows:
        words = str(row["context"]).split()
        pieces = [" ".join(words[at : at + WORDS_IN_A_PIECE]) for at in range(0, len(words), WORDS_IN_A_PIECE)]
        for claim in extract(row["response"], row["prompt"]).statements:
            inputs = tokenizer(pieces, [claim.text] * len(pieces), padding=True, truncation=True, return_tensors="pt")
            with torch.inference_mode():
                model(**inputs)
            claims += 1
    return claims / (time.perf_counter() - started)


def timed(checkout, profile, rows, sources):
    """Seconds, claims a second, and then CPU milliseconds a claim from the cache."""
    with tempfile.TemporaryDirectory() as folder:
        settings = os.environ | {CACHE_VARIABLE: f"{folder}/calls.sqlite", "PYTHONPATH": str(checkout.resolve())}
        options = {"env": settings, "cwd": folder, "check": True, "text": True, "capture_output": True}
        if index := sources and f"{folder}/index":
            subprocess.run([PROGRAM, "index", "build", *sources, "--out", index, "--no-vectors"], **options)
        given = json.dumps([profile, index, rows])
        (claims, seconds, _), (_, _, cpu) = (
            map(float, subprocess.run([sys.executable, "-c", TIMED], input=given, **options).stdout.split())
            for _ in range(2)
        )
    return seconds, claims / seconds, 1000 * cpu / claims


def cold_start():
    """Seconds and peak gigabytes of a whole `localfact check`."""
    command = [PROGRAM, "check", "--no-cache", "--text", "The dam is green."]
    started = time.perf_counter()
    child = subprocess.Popen([*command, "--context", "The dam is painted green."], **SILENT)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit("The one-claim check failed.")
    return time.perf_counter() - started, usage.ru_maxrss / 1e6


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--rows", type=int, default=20)
    parser.add_argument("--plain-rows", type=int, default=3)
    parser.add_argument("--peer", type=Path, help="a checkout of another version, whose `cpu` profile is timed too")
    options = parser.parse_args()
    seconds, gigabytes = min(cold_start() for _ in range(2))  # the first may read the weights from disk
    ragtruth, chat = (
        [*map(json.loads, (options.data / f"eval/{name}.jsonl").read_text("utf-8").splitlines()[: options.rows + 1])]
        for name in ("grounded-ragtruth", "kbqa-chat")
    )
    here, sources = Path(__file__).parents[1], [(options.data / one).resolve() for one in WIKIPEDIA]
    runs = {"`cpu`": (here, "cpu"), "`cpu-fast`": (here, "cpu-fast")}
    runs |= {options.peer.name: (options.peer, "cpu")} if options.peer else {}
    runs = {name: (*timed(*run, ragtruth, None), *timed(*run, chat, sources)) for name, run in runs.items()}
    plain = plain_recipe(ragtruth[: options.plain_rows])
    columns = ["Claims a second", "Python, ms a claim"]
    print_table(
        ["Run", "`grounded`, s", *columns, "`kbqa`, s", *columns],
        *([name, *(f"{figure:.1f}" for figure in figures)] for name, figures in runs.items()),
        ["the plain recipe", "", f"{plain:.2f}", *[""] * 4],
    )
    print(
        f"The first {options.rows} rows of `grounded-ragtruth` and `kbqa-chat`, and {options.plain_rows} for the plain "
        f"recipe: the large model in transformers, in fp32, on every {WORDS_IN_A_PIECE}-word piece of the context. "
        f"`cpu` is {runs['`cpu`'][1] / plain:.0f} times as fast. Python's time is that of a repeat from the cache, in "
        f"a new process. One claim from a cold process takes {seconds:.1f} s and {gigabytes:.1f} GB."
    )


if __name__ == "__main__":
    main()
