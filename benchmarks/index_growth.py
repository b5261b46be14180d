"""Time and memory of word-only builds of a tenth of wikipedia-text, all of it, and ten times it.

Usage: python benchmarks/index_growth.py DATA_FOLDER [--share X] [--scratch FOLDER]
"""

import argparse
import bz2
import re
import shutil
import tempfile
from pathlib import Path

from bench_page import print_table
from index_measure import word_build

from localfact.index.manifest import Manifest

NAME = re.compile(r"[A-Z][a-z]{7,}")


def varied(text, copy):
    """Each further copy has its own page ids and spells long names its own way, so the vocabulary grows too."""
    if not copy:
        return text
    ending = "".join("zbcdfghjkm"[int(digit)] for digit in str(copy))
    text = NAME.sub(rf"\g<0>{ending}", text)
    return text.replace('<doc id="', f'<doc id="{copy}0000').replace(' title="', f' title="{copy} ')


def grown(text, copies, path):
    with path.open("w", encoding="utf-8") as file:
        file.writelines(varied(text, copy) for copy in range(copies))


def first(text, share):
    return text[: text.index("</doc>\n", int(len(text) * share) - len("</doc>\n") - 1)] + "</doc>\n"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--share", type=float, default=1, help="of wikipedia-text, for the middle size")
    parser.add_argument("--scratch", type=Path)
    options = parser.parse_args()
    files = sorted((options.data / "corpora/wikipedia-text").glob("*.bz2"))
    text = b"".join(bz2.decompress(file.read_bytes()) for file in files).decode()
    text = first(text[: text.rindex("</doc>")] + "</doc>\n", options.share)
    rows, before = [], None
    with tempfile.TemporaryDirectory(dir=options.scratch) as scratch:
        source, out = Path(scratch, "wiki_00"), Path(scratch, "index")
        for name, content, copies in (("a tenth", first(text, 0.1), 1), ("once", text, 1), ("ten times", text, 10)):
            grown(content, copies, source)
            cost, manifest = word_build(source, out), Manifest.read(out)
            sizes = (source.stat().st_size / 1e6, manifest.passages, sum(manifest.files.values()) / 1e6, cost.megabytes)
            growth = f"{cost.wall / before.wall:.1f}" if before else ""
            rows.append([name, *(f"{size:,.0f}" for size in sizes), f"{cost.cpu:.1f}", f"{cost.wall:.1f}", growth])
            before = cost
            shutil.rmtree(out)
    header = ["Size", "Text, MB", "Passages", "Index, MB", "Peak memory, MB", "CPU, s", "Time, s", "Times the last"]
    print_table(header, *rows)
    print("Memory is that of all the processes together. The further copies have their ids and long names varied.")


if __name__ == "__main__":
    main()
