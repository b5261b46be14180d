"""The time to find a claim's evidence, before judging, in word-only indexes of two sizes.

Usage: python benchmarks/evidence_search.py DATA_FOLDER [--copies N] [--scratch FOLDER]
"""

import argparse
import bz2
import json
import statistics
import tempfile
import time
from pathlib import Path

from bench_page import print_table
from index_growth import varied

from localfact.checks.base import Resources
from localfact.checks.prose.claims.statements import extract
from localfact.checks.prose.evidence.search import search
from localfact.config import load_profile
from localfact.index import Index, build_index
from localfact.index.build import Run, add_to_index
from localfact.models.model_set import ModelSet

ROWS = {"kbqa-chat": 40, "kbqa-fm2": 100}


def milliseconds(profile, index, rows):
    """For each claim, its share of its answer's time: on the clock, and of the CPU."""
    clock, cpu = [], []
    for row in rows:
        resources = Resources(profile, ModelSet(profile), time.localtime().tm_year)  # with no calls remembered
        statements = extract(row["response"], row["prompt"]).statements
        started = time.perf_counter(), time.process_time()
        search(resources, index, statements)
        clock += [1000 * (time.perf_counter() - started[0]) / len(statements) for _ in statements]
        cpu += [1000 * (time.process_time() - started[1]) / len(statements) for _ in statements]
    return f"{statistics.median(clock):.0f} ({statistics.median(cpu):.0f})"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--copies", type=int, default=51, help="of wikipedia-text, in the larger index")
    parser.add_argument("--scratch", type=Path)
    options, profile = parser.parse_args(), load_profile()
    models, corpora = ModelSet(profile), options.data / "corpora"
    text = b"".join(bz2.decompress(file.read_bytes()) for file in sorted(corpora.glob("wikipedia-text/*"))).decode()
    text, lines = text[: text.rindex("</doc>")] + "</doc>\n", []
    sets = [(options.data / f"eval/{name}.jsonl").read_text("utf-8").splitlines()[:size] for name, size in ROWS.items()]
    sets = [list(map(json.loads, rows)) for rows in sets]
    with tempfile.TemporaryDirectory(dir=options.scratch) as scratch:
        out, tenth = Path(scratch, "index"), max(options.copies // 10, 1)
        build_index([corpora / "wikipedia-xml/enwiki-2022-head.xml.bz2"], out, models, vectors=False, warn=str)
        for copies in (range(tenth), range(tenth, options.copies)):
            with (source := Path(scratch, f"wiki_{copies.start:02}")).open("w", encoding="utf-8") as file:
                file.writelines(varied(text, copy) for copy in copies)
            manifest = add_to_index(out, [source], models, Run(), vectors=False)
            index = Index.open(out)
            milliseconds(profile, index, sets[0][:3])  # loads the models
            lines.append([f"{manifest.passages:,}", *(milliseconds(profile, index, rows) for rows in sets)])
    print_table(["Passages", *(f"`{name}`, ms" for name in ROWS)], *lines)
    print(
        "The median for a claim, and in brackets its CPU time, with no cache of model calls. The passages are "
        "Wikipedia's, copied with their long names varied. The chat answers' pages are in the index; those of "
        "`kbqa-fm2` are not, so its claims take the open search."
    )


if __name__ == "__main__":
    main()
