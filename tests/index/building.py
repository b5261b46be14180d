"""Sources that fill several parts once those are made small, and builds in processes of their own."""

import os
import random
import subprocess
import sys
from pathlib import Path

from localfact.index import Index
from localfact.index.store import Store
from tests.support.dumps import dump, json_lines, page

WORDS = "amber basalt cedar delta ember fjord granite heron island jasper kelp lagoon marsh nettle osprey".split()
QUERIES = ["amber heron", "Old Place 7", "Place 40 marsh", "kelp study 12"]
SMALL = {
    "localfact.index.intake.SMALL_PART": 10,
    "localfact.index.dropping.SMALL_PART": 10,
    "localfact.sources.batches._BATCH_SIZE": 2000,
}
# It has no `__main__` guard, and builds in a thread.
SCRIPT = """
import importlib, os, sys, threading
from pathlib import Path
from localfact.config import load_profile
from localfact.index import build_index
from localfact.models.model_set import ModelSet
for name, value in {settings!r}.items():
    setattr(importlib.import_module(name.rpartition(".")[0]), name.rpartition(".")[2], value)
progress = lambda stage, done, total: None
{setup}
def build():
    *sources, out = map(Path, sys.argv[1:])
    build_index(sources, out, ModelSet(load_profile()), vectors={vectors}, progress=progress,
                warn=print, overwrite=True)
    print("built")
thread = threading.Thread(target=build)
thread.start()
thread.join()
"""


def sentence(number):
    return " ".join(random.Random(number).choices(WORDS, k=5 + number % 7)).capitalize() + "."


def wiki(count=60):
    pages = [page(f"Place {n}", f"{sentence(n)}\n== More ==\n{sentence(n + 999)}", id=n) for n in range(count)]
    pages[3:3] = [page(f"Old Place {n}", redirect=f"Place {n}", id=500 + n) for n in (7, count - 1)]
    for place in (1, count // 2, count):
        pages.insert(place, "<page><title>Broken</title><revision></page>")
    return dump(*pages)


def papers(numbers):
    common = {"authors": "A. Brenn", "submitter": "A", "journal-ref": "Tidal Letters 3"}
    return json_lines(
        *({"id": f"2101.{n:05}", "title": f"Kelp study {n}", "abstract": sentence(n), **common} for n in numbers)
    )


def start_build(folder, sources, out, *, setup="", vectors=False, cores=1, **settings):
    script = folder / "script.py"
    script.write_text(SCRIPT.format(settings=SMALL | settings, setup=setup, vectors=vectors))
    env = os.environ | {"OMP_NUM_THREADS": str(cores), "PYTHONPATH": str(Path(__file__).parents[2])}
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    return subprocess.Popen([sys.executable, script, *sources, out], env=env, text=True, **pipes)


def pause_when(condition):
    """Setup for a build that says when the condition holds, and then waits to be killed."""
    return f"""
def progress(stage, done, total):
    if {condition}:
        print("paused", flush=True)
        sys.stdin.read()
"""


def wait_for_pause(process):
    """Gives the warnings up to then."""
    warnings = []
    while (line := process.stdout.readline()) != "paused\n":
        assert line, process.stderr.read()
        warnings.append(line.rstrip("\n"))
    return warnings


def everything(folder, models):
    """All that a user can tell of an index."""
    index = Index.open(folder)
    return {
        "fingerprint": index.fingerprint,
        "sources": [source.model_dump(exclude={"stamp", "number"}) for source in index.manifest.sources],
        "passages": [stored.passage for stored in Store(folder)],
        "hits": index.search(QUERIES, models, 10, rerank=False),
        "works": index.search_works("Kelp study 12", 5),
    }
