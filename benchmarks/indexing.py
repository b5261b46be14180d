"""XML to a word index against wikiextractor, and what the wikitext reader keeps and leaves behind.

Usage: python benchmarks/indexing.py DATA_FOLDER [--megabytes N] [--peers FOLDER] [--scratch FOLDER]

wikiextractor is under the AGPL, so it is no dependency: `pip install --target indexes/bench/peers wikiextractor`.
"""

import argparse
import bz2
import os
import re
import sys
import tempfile
from itertools import count, cycle
from pathlib import Path

import mwparserfromhell
from bench_page import print_table
from index_measure import measured, word_build
from lxml import etree

from localfact.index.manifest import Manifest
from localfact.index.store import Store
from localfact.models import runtime

FACT_TEMPLATE = re.compile(r"convert|cvt|formatnum:.*|(?:birth|death|start|end) date(?: and age)?")
MARKUP = re.compile(r"\{\{|\}\}|\[\[|\]\]|\{\||\|\}|\|\||</?[a-z]+[ >/]|&#?\w+;|'''|==|\b\d+px|(?:style|class|span)=")


def grown(samples: list[bytes], size: float, path: Path) -> None:
    """The samples' pages over and over, with new ids and titles."""
    pages = [page for xml in samples for page in re.findall(rb"  <page>.*?</page>\n", xml, re.S)]
    with path.open("wb") as file:
        file.write(samples[0][: samples[0].index(b"  <page>")])
        for number, page in zip(count(1), cycle(pages)):
            page = re.sub(rb"<id>\d+", b"<id>%d" % number, page, count=1)
            file.write(page.replace(b"</title>", b" %d</title>" % number) if number > len(pages) else page)
            if file.tell() >= size:
                break
        file.write(b"</mediawiki>\n")


def speed(source: Path, peers: Path, scratch: Path) -> None:
    costs = {"localfact, to a searchable word index": word_build(source, scratch / "grown")}
    if (peers / "wikiextractor").is_dir():
        command = [sys.executable, "-m", "wikiextractor.WikiExtractor", source, "-q", "--processes", runtime.cores()]
        for number, options in enumerate([[], ["--no-templates"]]):
            cost = measured(
                *command, *options, "-o", scratch / str(number), env=os.environ | {"PYTHONPATH": str(peers)}
            )
            costs[" ".join(["wikiextractor", *options]) + ", to text"] = cost
    megabytes, manifest = source.stat().st_size / 1e6, Manifest.read(scratch / "grown")
    print_table(
        [f"{megabytes:.0f} MB of XML, {runtime.cores()} cores", "Time, s", "MB/s", "CPU, s", "Peak memory, MB"],
        *(
            [name, f"{cost.wall:.1f}", f"{megabytes / cost.wall:.1f}", f"{cost.cpu:.1f}", f"{cost.megabytes:,.0f}"]
            for name, cost in costs.items()
        ),
    )
    print(
        "The XML repeats the pages of two English samples under new titles. "
        f"The index has {manifest.passages:,} passages in {sum(manifest.files.values()) / 1e6:,.0f} MB.",
        *["wikiextractor was not installed, and was not run."] * (len(costs) == 1),
        end="\n\n",
    )


def template_values(xml: bytes) -> list[tuple[str, str]]:
    """The title and first value of each fact template in an article's text or infobox, by a full parser."""
    values = []
    for page in etree.fromstring(xml, etree.XMLParser(recover=True)).iter("{*}page"):
        if page.findtext("{*}ns") != "0":
            continue
        code = mwparserfromhell.parse(page.findtext(".//{*}text"), skip_style_tags=True)
        templates = code.filter_templates(recursive=False)
        for infobox in [template for template in templates if template.name.lower().strip().startswith("infobox")]:
            templates += [inner for field in infobox.params for inner in field.value.filter_templates(recursive=False)]
        for template in templates:
            name = template.name.strip().lower()
            if FACT_TEMPLATE.fullmatch(name):
                value = name.partition(":")[2] or (template.get(1).value.strip_code() if template.has(1) else "")
                values.append((page.findtext("{*}title"), value.strip().replace(",", "")))
    return [(title, value) for title, value in values if value]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds corpora/")
    parser.add_argument("--megabytes", type=float, default=100)
    parser.add_argument("--peers", type=Path, default=Path("indexes/bench/peers"), help="holds wikiextractor")
    parser.add_argument("--scratch", type=Path)
    options = parser.parse_args()
    files = sorted((options.data / "corpora/wikipedia-xml").glob("enwiki-[2l]*.bz2"))
    xml, older = (bz2.decompress(file.read_bytes()) for file in files)
    with tempfile.TemporaryDirectory(dir=options.scratch) as folder:
        scratch = Path(folder)
        grown([xml, older], options.megabytes * 1e6, scratch / "grown.xml")
        speed(scratch / "grown.xml", options.peers.resolve(), scratch)
        word_build(files[0], scratch / "sample")
        passages = [stored.passage for stored in Store(scratch / "sample")]
    pages: dict[str | None, str] = {}
    for passage in passages:
        pages[passage.title] = f"{pages.get(passage.title, '')} {passage.text.replace(',', '')}"
    values = template_values(xml)
    kept = sum(value in pages.get(title, "") for title, value in values)
    marked = sum(bool(MARKUP.search(passage.text)) for passage in passages)
    print_table(
        ["In the 2022 sample", "Count", "Share"],
        ["Fact templates whose value is in their page", f"{kept:,} of {len(values):,}", f"{kept / len(values):.1%}"],
        ["Passages with markup left", f"{marked:,} of {len(passages):,}", f"{marked / len(passages):.2%}"],
    )


if __name__ == "__main__":
    main()
