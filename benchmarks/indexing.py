"""Speed of a word-only build, and what the wikitext reader keeps and leaves behind.

Usage: python benchmarks/indexing.py DATA_FOLDER
"""

import argparse
import bz2
import lzma
import re
import tempfile
import time
from pathlib import Path

import mwparserfromhell
from lxml import etree

from localfact.config import load_profile
from localfact.index import build_index
from localfact.index.manifest import Manifest
from localfact.index.store import Store
from localfact.models.shelf import Shelf

FACT_TEMPLATE = re.compile(r"convert|cvt|formatnum:.*|(?:birth|death|start|end) date(?: and age)?")
MARKUP = re.compile(r"\{\{|\}\}|\[\[|\]\]|\{\||\|\}|\|\||</?[a-z]+[ >/]|&#?\w+;|'''|==|\b\d+px|(?:style|class|span)=")


def timed_build(content: bytes, folder: Path) -> tuple[Manifest, float, float]:
    source = folder.with_suffix(".source")
    source.write_bytes(content)
    wall, cpu = time.perf_counter(), time.process_time()
    manifest = build_index([source], folder, Shelf(load_profile()), vectors=False, warn=lambda _: None)
    return manifest, time.perf_counter() - wall, time.process_time() - cpu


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
    corpora = parser.parse_args().data / "corpora"
    xml = bz2.decompress((corpora / "wikipedia-xml/enwiki-2022-head.xml.bz2").read_bytes())
    papers = lzma.decompress((corpora / "papers/arxiv-33k.json.xz").read_bytes())
    with tempfile.TemporaryDirectory() as scratch:
        manifest, wall, cpu = timed_build(papers, Path(scratch) / "papers")
        works = manifest.sources[0].works
        print(f"arXiv, {works:,} records: {wall:.1f} s ({works / wall:,.0f} a second), {cpu:.1f} s of CPU")
        _, wall, cpu = timed_build(xml, Path(scratch) / "wiki")
        print(f"XML, {len(xml) / 1e6:.1f} MB: {wall:.1f} s ({len(xml) / 1e6 / wall:.1f} MB/s), {cpu:.1f} s of CPU")
        passages = [stored.passage for stored in Store(Path(scratch) / "wiki")]
    pages: dict[str | None, str] = {}
    for passage in passages:
        pages[passage.title] = f"{pages.get(passage.title, '')} {passage.text.replace(',', '')}"
    values = template_values(xml)
    lost = [(title, value) for title, value in values if value not in pages.get(title, "")]
    print(f"Template values found in their page: {len(values) - len(lost)} of {len(values)}; lost: {lost}")
    print(f"Passages with markup left: {sum(bool(MARKUP.search(p.text)) for p in passages)} of {len(passages):,}")


if __name__ == "__main__":
    main()
