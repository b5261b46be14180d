"""Claims a second beside the plain recipe, Python's share, and a cold start. Linux only.

Usage: python benchmarks/speed.py DATA_FOLDER [--rows N] [--plain-rows N]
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

from localfact import FactChecker
from localfact.checks.prose.claims.statements import extract
from localfact.config import load_profile
from localfact.index import build_index
from localfact.models import store
from localfact.models.cache import CACHE_VARIABLE
from localfact.models.model_set import ModelSet

WORDS_IN_A_PIECE = 300
WIKIPEDIA = ("corpora/wikipedia-xml/enwiki-2022-head.xml.bz2", "corpora/wikipedia-text")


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


def timed(profile, index, rows):
    """Claims a second with the models loaded, and then CPU milliseconds a claim from the cache."""
    FactChecker(index, profile=profile, cache=False).check(**rows[-1])
    with tempfile.TemporaryDirectory() as folder:
        os.environ[CACHE_VARIABLE] = str(Path(folder, "calls.sqlite"))
        checker, started = FactChecker(index, profile=profile), time.perf_counter()
        claims = sum(len(result.claims) for result in checker.check_many(rows[:-1]))
        seconds, started = time.perf_counter() - started, time.process_time()
        list(checker.check_many(rows[:-1]))
        return claims / seconds, 1000 * (time.process_time() - started) / claims


def cold_start():
    """Seconds and peak gigabytes of a whole `localfact check`."""
    command = [str(Path(sys.executable).with_name("localfact")), "check", "--no-cache", "--text", "The dam is green."]
    started = time.perf_counter()
    child = subprocess.Popen([*command, "--context", "The dam is painted green."], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit("The one-claim check failed.")
    return time.perf_counter() - started, usage.ru_maxrss / 1e6


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--rows", type=int, default=20)
    parser.add_argument("--plain-rows", type=int, default=3)
    options = parser.parse_args()
    seconds, gigabytes = cold_start()
    ragtruth, chat = (
        [*map(json.loads, (options.data / f"eval/{name}.jsonl").read_text("utf-8").splitlines()[: options.rows + 1])]
        for name in ("grounded-ragtruth", "kbqa-chat")
    )
    with tempfile.TemporaryDirectory() as scratch:
        index = Path(scratch, "index")
        build_index([options.data / one for one in WIKIPEDIA], index, ModelSet(load_profile()), vectors=False, warn=str)
        runs = {name: (*timed(name, None, ragtruth), *timed(name, index, chat)) for name in ("cpu", "cpu-fast")}
    plain = plain_recipe(ragtruth[: options.plain_rows])
    print_table(
        ["Run", "`grounded`, claims a second", "Python, ms a claim", "`kbqa`, claims a second", "Python, ms a claim"],
        *([f"`{name}`", *(f"{figure:.1f}" for figure in figures)] for name, figures in runs.items()),
        ["the plain recipe", f"{plain:.2f}", "", "", ""],
    )
    print(
        f"The first {options.rows} rows of `grounded-ragtruth` and `kbqa-chat`, and {options.plain_rows} for the plain "
        f"recipe: the large model in transformers, in fp32, on every {WORDS_IN_A_PIECE}-word piece of the context. "
        f"`cpu` is {runs['cpu'][0] / plain:.0f} times as fast. Python's time is that of a repeat from the cache. "
        f"One claim from a cold process takes {seconds:.1f} s and {gigabytes:.1f} GB."
    )


if __name__ == "__main__":
    main()
