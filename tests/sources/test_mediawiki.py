import bz2
import gzip
import lzma
import re

import mwparserfromhell
import pytest
from lxml import etree

from localfact.sources import xml_records
from localfact.sources.base import Block, Document, Redirect
from tests.support.dumps import FOOTER, HEADER, WIKI, dump, page, read, write

CAFE = dump(page("Café", "It opened in 1901."), page("Cafe", id=2, redirect="Café#History"))
EXPECTED = [
    Document("Café", "testwiki:1@100", [Block("prose", None, ["It opened in 1901."])], "2021-03-04", "en", "testwiki"),
    Redirect("Cafe", "Café", "testwiki"),
]
FORMS = {
    "plain": CAFE.encode(),
    "gzip": gzip.compress(CAFE.encode()),
    "xz": lzma.compress(CAFE.encode()),
    "bzip2 multistream": b"".join(bz2.compress(line.encode()) for line in CAFE.splitlines(keepends=True)),
    "byte-order mark and CRLF": CAFE.replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16": ('<?xml version="1.0" encoding="UTF-16"?>' + CAFE).encode("utf-16"),
    "UTF-16 with no mark, compressed": bz2.compress(CAFE.encode("utf-16-be")),
    "Latin-1": ('<?xml version="1.0" encoding="ISO-8859-1"?>' + CAFE).encode("latin-1"),
    "a codec that is not for documents": ('<?xml version="1.0" encoding="idna"?>' + CAFE).encode(),
    "the codec that always fails": ('<?xml version="1.0" encoding="undefined"?>' + CAFE).encode(),
    "namespace prefix": re.sub("<(/?)", r"<\1mw:", CAFE).encode(),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_alike_whatever_the_file_is_called(tmp_path, form):
    assert read(write(tmp_path / "part-p1p2", FORMS[form])) == (EXPECTED, [])


def test_tags_that_straddle_two_reads(tmp_path, monkeypatch):
    whole = read(write(tmp_path / "wiki.xml", WIKI))
    monkeypatch.setattr(xml_records, "_CHUNK", 7)
    assert read(tmp_path / "wiki.xml") == whole
    assert [item.title for item in whole[0]][-2:] == ["Tarn Valley", "Oda Brenn (painter)"]


def test_a_bare_page_gives_its_latest_revision(tmp_path):
    revisions = "".join(
        f"<revision><id>{year}</id><timestamp>{year}-01-02</timestamp><text>In {year}.</text></revision>"
        for year in (2001, 2003, 2002)
    )
    (document,), _ = read(write(tmp_path / "one.xml", f"<page><title>A</title><id>5</id>{revisions}</page>"))
    assert (document.source, document.blocks[0].lines) == ("one.xml:5@2003", ["In 2003."])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CAFE.removesuffix(FOOTER).encode(), "no closing tag"),
        ((CAFE.removesuffix(FOOTER) + page("B", "Half a page")[:-30]).encode(), "starts on line 5"),
        (bz2.compress(CAFE.removesuffix(FOOTER).encode()) + bz2.compress(FOOTER.encode())[:-20], "compressed stream"),
        (gzip.compress(CAFE.encode())[:-4], "compressed stream"),
        (gzip.compress(CAFE.encode())[:-8] + bytes(8), "is damaged"),
    ],
)
def test_a_dump_cut_short_gives_what_it_has_and_one_warning(tmp_path, content, cause):
    items, (warning,) = read(write(tmp_path / "cut", content))
    assert items == EXPECTED
    assert cause in warning


def test_a_broken_page_costs_only_itself(tmp_path):
    broken = page("B", "x").replace("<ns>", "<ns><b>") + page("C", "x").replace("</page>", "")
    items, warnings = read(write(tmp_path / "wiki.xml", HEADER + broken + CAFE.removeprefix(HEADER)))
    assert items == EXPECTED
    assert [re.search(r"line \d+", warning)[0] for warning in warnings] == ["line 3", "line 4"]


def test_entities_never_reach_for_a_file(tmp_path):
    private = write(tmp_path / "private.txt", "Not for the index.")
    doctype = f'<!DOCTYPE mediawiki [<!ENTITY file SYSTEM "{private.as_uri()}">]>'
    content = doctype + HEADER + page("B", "HERE").replace("HERE", "&file;") + CAFE.removeprefix(HEADER)
    items, (warning,) = read(write(tmp_path / "wiki.xml", content))
    assert items == EXPECTED
    assert "Entity 'file' not defined" in warning


def test_measurements_in_a_real_dump_survive_as_a_full_parser_finds_them(shared):
    path = shared / "data/corpora/wikipedia-xml/enwiki-2022-head.xml.bz2"
    texts = {
        item.title: " ".join(line for block in item.blocks for line in block.lines).replace(",", "")
        for item in read(path)[0]
        if isinstance(item, Document)
    }
    root = etree.fromstring(bz2.decompress(path.read_bytes()), etree.XMLParser(recover=True))
    expected = []
    for element in root.iter("{*}page"):
        if (title := element.findtext("{*}title")) in ("Alaska", "Apollo 8", "Aardvark"):
            for template in mwparserfromhell.parse(element.findtext(".//{*}text")).filter_templates(recursive=False):
                if template.name.strip().lower() in ("convert", "cvt"):
                    expected.append((title, template.get(1).strip().replace(",", "")))
    assert len(expected) > 50
    assert [(title, value) for title, value in expected if value not in texts[title]] == []
