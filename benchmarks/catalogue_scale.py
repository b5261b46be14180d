"""Build speed, memory and look-up time on an arXiv snapshot grown to millions of records. Linux only.

Usage: python benchmarks/catalogue_scale.py DATA_FOLDER [--records N] [--scratch FOLDER]

Each made-up record joins the halves of two real titles, and has real authors and a real abstract,
so words are as frequent as in life. Three million need about 12 GB of scratch space.
"""

import argparse
import json
import lzma
import random
import statistics
import tempfile
import time
from collections import Counter
from datetime import date
from itertools import pairwise
from pathlib import Path

from bench_page import print_table
from index_measure import word_build

from localfact.checks.base import Resources
from localfact.checks.citations import CitationCheck
from localfact.config import load_profile
from localfact.index import Index
from localfact.models.model_set import ModelSet
from localfact.types import Record, overall_verdict

PROBES = 300


def grow(real, count, path):
    """Write the snapshot, and return a sample of its records."""
    chance = random.Random(0)
    titles = [record["title"].split() for record in real]
    rests = [
        json.dumps({key: value for key, value in record.items() if key not in ("id", "title")})[1:] for record in real
    ]
    sample = []
    with path.open("w", encoding="utf-8") as file:
        for number in range(count):
            first, second = chance.choice(titles), chance.choice(titles)
            title = " ".join(first[: (len(first) + 1) // 2] + second[len(second) // 2 :])
            month, serial = divmod(number, 20_000)
            identifier = f"{8 + month // 12:02}{1 + month % 12:02}.{serial:05}"
            line = f'{{"id": "{identifier}", "title": {json.dumps(title)}, {chance.choice(rests)}\n'
            file.write(line)
            if number % max(1, count // PROBES) == 0:
                sample.append(json.loads(line))
    return sample


def build(source, out, count):
    wall, cpu, megabytes = word_build(source, out)
    size = sum(path.stat().st_size for path in out.rglob("*") if path.is_file())
    print_table(
        ["Records", "Source, GB", "Build, s", "CPU, s", "Index, GB", "Peak memory, MB"],
        [
            f"{count:,}",
            f"{source.stat().st_size / 1e9:.1f}",
            f"{wall:.0f}",
            f"{cpu:.0f}",
            f"{size / 1e9:.1f}",
            f"{megabytes:,.0f}",
        ],
    )


def look_up(out, sample):
    """Each time covers extracting the citation, finding the work and deciding on it."""
    profile = load_profile()
    check = CitationCheck(Resources(profile, ModelSet(profile), date.today().year, indexes=[Index.open(out)]))

    def entry(record, title):
        authors = " and ".join(f"{name[0]}, {name[1]}" for name in record["authors_parsed"])
        year = record["versions"][0]["created"].split()[3]
        return f"@article{{key, title = {{{title}}}, author = {{{authors}}}, year = {year}}}"

    probes = {
        "exact title": [entry(record, record["title"]) for record in sample],
        "arXiv id": [f"arXiv:{record['id']}" for record in sample],
        "garbled title": [entry(record, f"Improved {record['title']}") for record in sample],
        "absent title": [
            entry(record, f"{' '.join(other['title'].split()[1::2])} for quantum systems")
            for record, other in pairwise(sample)
        ],
    }
    rows = []
    for name, responses in probes.items():
        times, verdicts = [], Counter()
        for response in responses:
            started = time.perf_counter()
            (found,) = check.check([Record(response=response, category="scientific")])
            times.append(1000 * (time.perf_counter() - started))
            verdicts[str(overall_verdict(found.claims))] += 1
        median, slow = statistics.median(times), statistics.quantiles(times, n=20)[-1]
        rows.append(
            [name, f"{median:.1f}", f"{slow:.1f}", ", ".join(f"{n} {verdict}" for verdict, n in verdicts.items())]
        )
    print_table(["Look-up", "Median, ms", "95th percentile, ms", "Verdicts"], *rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--records", type=int, default=3_000_000)
    parser.add_argument("--scratch", type=Path)
    arguments = parser.parse_args()
    with lzma.open(arguments.data / "corpora/papers/arxiv-33k.json.xz", "rt", encoding="utf-8") as file:
        real = [json.loads(line) for line in file]
    with tempfile.TemporaryDirectory(dir=arguments.scratch) as scratch:
        source, out = Path(scratch, "snapshot.json"), Path(scratch, "index")
        sample = grow(real, arguments.records, source)
        build(source, out, arguments.records)
        look_up(out, sample)


if __name__ == "__main__":
    main()
