import gzip
import json
import sys

import pyarrow
import pytest
from libzim.writer import Creator, Hint, Item, StringProvider
from pyarrow import parquet

from localfact.errors import LocalfactError
from localfact.sources.base import Block, Document, Redirect
from localfact.sources.wiki.extracted import with_gaps
from tests.sources.samples import folder_of, lines_of, read_all, tar
from tests.support.dumps import json_lines, write

EXTRACTED = (
    "Tarn & Fell\n\nThe lake lies at . It freezes.\nEarly history.\nMonks fished here.\nIt was drained.\nIt filled."
)
BLOCKS = [
    Block("prose", None, ["The lake lies at […]. It freezes."]),
    Block("prose", "Early history", ["Monks fished here.", "It was drained.", "It filled."]),
]
URL = "https://en.wikipedia.org/wiki?curid=7"


@pytest.mark.parametrize(
    "content",
    [
        f'<doc id="6" url="?curid=6" title="Gone">\nGone\n\n</doc>\n<doc id="7" url="{URL}" title="Tarn &amp; Fell">\n'
        f"{EXTRACTED}\n\n</doc>\n",
        json_lines(
            {"id": "6", "url": "?curid=6", "title": "Gone", "text": ""},
            {"id": "7", "url": URL, "title": "Tarn &amp; Fell", "text": EXTRACTED},
        ),
    ],
    ids=["doc", "json"],
)
def test_both_forms_of_wikiextractor(tmp_path, content):
    expected = Document("Tarn & Fell", "enwiki:7", BLOCKS, None, "en", "enwiki")
    assert read_all(write(tmp_path / "wiki_00", content)) == ([expected], [])


def test_a_broken_doc_costs_only_itself(tmp_path):
    opened = '<doc id="{0}" url="?curid={0}" title="T">\nText {0}.\n'.format
    items, warnings = read_all(write(tmp_path / "wiki_00", opened(1) + opened(2) + "</doc>\n" + opened(3)))
    assert lines_of(items) == ["Text 2."]
    assert "line 1: the page is never closed" in warnings[0] and "cut short" in warnings[1]


@pytest.mark.parametrize(
    "marked",
    [
        "The mast is […] tall, and stands on a hill.",
        "With an area of […], it is the largest.",
        "It lies about […] north of the port.",
        "The hall is […] long and […] wide.",
        "It carries a load of […] on each axle.",
        "Walls vary between […] and a metre.",
        "Eels are long, thin fish of above average age.",
        "She was tall, and wrote about long walks.",
        "Wait . . . it costs .5 more, and was made use of in 1900.",
    ],
)
def test_a_deleted_value_leaves_a_gap_and_whole_sentences_stay(marked):
    assert with_gaps(marked.replace(" […],", " ,").replace(" […]", "")) == marked


def write_parquet(path, rows):
    parquet.write_table(pyarrow.Table.from_pylist(rows), path, row_group_size=1)
    return path


def test_hugging_face_parquet(tmp_path):
    text = "It is a lake ( ; ).\n\nFish \nIt holds:\n Pike\n Perch\n\nReferences\n\nLakes of Fell\nGlacial lakes"
    row = {"id": "7", "url": "https://en.wikipedia.org/wiki/Tarn", "title": "Tarn", "text": text}
    path = write_parquet(tmp_path / "train-00000", [row, row | {"text": None}])
    (document,), (warning,) = read_all(path)
    assert (document.title, document.source) == ("Tarn", "enwiki:7")
    assert document.blocks == [
        Block("prose", None, ["It is a lake."]),
        Block("list", "Fish", ["It holds:", "Pike", "Perch"]),
    ]
    assert "row 2: it has no `text`" in warning
    assert read_all(write(tmp_path / "packed", gzip.compress(tar({"a": path.read_bytes()}))))[0] == [document]
    with pytest.raises(LocalfactError, match="cut short"):
        read_all(write(tmp_path / "cut", path.read_bytes()[:-20]))


def test_json_lines_that_only_cite_wikipedia_stay_as_written(tmp_path):
    row = {
        "id": 7,
        "url": "https://en.wikipedia.org/wiki/Tarn",
        "title": "Tarn",
        "text": "It is tall.\n\nNotes\nA , b.",
    }
    items, _ = read_all(write(tmp_path / "rows", json_lines(row)))
    assert (items[0].source, lines_of(items)) == ("7", ["It is tall.", "Notes", "A , b."])


def test_other_parquet_needs_only_text(tmp_path):
    items, _ = read_all(write_parquet(tmp_path / "notes.parquet", [{"Text": "A , b.", "vector": [1.0]}]))
    assert (items[0].source, lines_of(items)) == ("notes.parquet:1", ["A , b."])
    with pytest.raises(LocalfactError, match="no `text` column"):
        read_all(write_parquet(tmp_path / "other.parquet", [{"body": "A."}]))


def test_dpr_passages_are_joined_into_whole_sentences(tmp_path):
    rows = [
        "id\ttext\ttitle",
        '1\t"NaN NaN means ""not a number"". It dates from"\tNaN',
        "2\t1985. NaN NaN means\tNaN",
        '3\t"A stray quote, in a row with no quoting.\tStray',
        "4\ttoo\tmany\tfields",
        f"9\t{'word ' * 100}\tCut",
    ]
    items, (warning,) = read_all(write(tmp_path / "psgs", "\r\n".join(rows)))
    assert [(item.title, item.source) for item in items] == [("NaN", "dpr:1-2"), ("Stray", "dpr:3"), ("Cut", "dpr:9")]
    assert lines_of(items)[0] == 'NaN means "not a number". It dates from 1985.'
    assert lines_of(items)[2] == f"[…] {'word ' * 100}[…]"
    assert "line 5" in warning


def cirrus(id, **page):
    return [{"index": {"_type": "_doc", "_id": id}}, {"namespace": 0, "wiki": "enwiki", "language": "en"} | page]


def test_cirrus_takes_structure_from_wikitext_and_values_from_text(tmp_path):
    wikitext = "It has {{UN population|Tarn}} people. It cost {{Inflation|US|5|1900}}."
    wikitext += "\n==Size==\n{|\n!Year!!Area\n|-\n|1990||5\n|}"
    text = "It has 1.5 million people. It cost $183.50. Ann Roe (1999)."
    aliases = [{"namespace": 0, "title": "Tarne"}, {"namespace": 4, "title": "TARN"}]
    rows = cirrus("7", title="Tarn", version=70, timestamp="2024-05-06T00:00:00Z", text=text, source_text=wikitext)
    rows[1]["redirect"] = aliases
    rows += cirrus("8", title="Fell", text="A hill. It is bare.", opening_text="A hill.", auxiliary_text=["Height 9 m"])
    rows += cirrus("9", title="Talk", namespace=1, text="No.") + cirrus("10", title="Bare")
    rows += cirrus("11", title="Mere", text="Mere may be a lake.", source_text="Mere may be a lake.{{dab}}")
    (tarn, alias, fell), warnings = read_all(write(tmp_path / "content", json_lines(*rows)))
    assert (tarn.source, tarn.date, alias) == ("enwiki:7@70", "2024-05-06", Redirect("Tarne", "Tarn", "enwiki"))
    assert tarn.blocks == [
        Block("prose", None, ["It has 1.5 million people. It cost $183.50."]),
        Block("table", "Size", ["Year: 1990; Area: 5"]),
    ]
    assert (lines_of([fell]), warnings) == (["A hill.", "It is bare.", "Height 9 m"], [])


def test_cirrus_after_a_comment_with_an_odd_namespace_and_loose_accents(tmp_path):
    rows = cirrus("7", title="Tarn", namespace="n/a", source_text="Zoe\u0308 swam.")
    items, warnings = read_all(write(tmp_path / "content", "# A sample\n" + json_lines(*rows)))
    assert (items[0].source, lines_of(items), warnings) == ("enwiki:7", ["Zo\xeb swam."], [])


RENDERED = """<body class="mw-parser-output"><div class="hatnote">For the river, see Tarn.</div>
<table class="infobox"><tr><th colspan=2>Tarn</th></tr><tr><td colspan=2><img src=x>At dawn</td></tr>
<tr><th colspan=2>Area</th></tr><tr><th>• Land</th><td>5 km<sup>2</sup></td></tr>
<tr><th>Towns</th><td><span style="display:none">0</span><ul><li>Ash</li><li>Elm</li></ul></td></tr></table>
<p><b>Tarn</b> is a lake.<sup class="reference">[1]</sup></p><figure><figcaption>A view</figcaption></figure>
<h2>Depth<span class="mw-editsection">edit</span></h2>
<p>It is <math alttext="{\\displaystyle \\sqrt{2}}"></math> deep.</p>
<h2>References</h2><p>Roe, 1999.</p><div class="navbox">Lakes</div></body>"""
RENDERED_BLOCKS = [
    Block("prose", None, ["Tarn is a lake."]),
    Block("infobox", "Infobox", ["Area – Land: 5 km²", "Towns: Ash; Elm"]),
    Block("prose", "Depth", ["It is […] deep."]),
]


def article(id, version, html, **fields):
    site = {"is_part_of": {"identifier": "enwiki"}, "in_language": {"identifier": "en"}}
    body = {"version": {"identifier": version}, "article_body": {"html": html}, "date_modified": "2024-05-06T00:00:00Z"}
    return {"name": "Tarn", "identifier": id} | site | body | fields


@pytest.mark.parametrize("pack", ["tar.gz", "folder", "array"])
def test_enterprise_keeps_the_latest_revision_wherever_it_stands(tmp_path, pack):
    first = [article(7, 1, "<p>Old.</p>"), article(8, 1, "<p>No.</p>", namespace={"identifier": 14})]
    second = [article(7, 3, RENDERED, redirects=[{"name": "Tarne"}]), article(7, 2, "<p>Older than three.</p>")]
    second += [article(9, 1, '<meta property="mw:PageProp/disambiguation"/><p>Tarn may be a lake.</p>')]
    parts = {"0.ndjson": json_lines(*first), "1.ndjson": json_lines(*second)}
    content = gzip.compress(tar(parts)) if pack == "tar.gz" else json.dumps(first + second, indent=2)
    items, warnings = read_all(folder_of(tmp_path, parts) if pack == "folder" else write(tmp_path / "dump", content))
    expected = Document("Tarn", "enwiki:7@3", RENDERED_BLOCKS, "2024-05-06", "en", "enwiki")
    assert (items, warnings) == ([expected, Redirect("Tarne", "Tarn", "enwiki")], [])


@pytest.mark.parametrize("key", ["sections", "article_sections"])
def test_structured_contents(tmp_path, key):
    def part(type, name=None, value=None, *parts):
        return {"type": type, "name": name, "value": value, "has_parts": list(parts)}

    fields = [part("field", *pair) for pair in [("Town", "900"), ("Density", "9/km2"), ("Time zone", "UTC")]]
    fish = part("section", "Fish", None, part("list", None, None, part("list_item", None, "Pike")))
    table = {
        "identifier": "t",
        "headers": [[{"value": "Year"}, {"value": "Catch"}]],
        "rows": [[{"value": "1990"}, {"value": "5"}]],
    }
    record = {
        "name": "Tarn",
        "abstract": "It is a lake.",
        "infoboxes": [
            part("infobox", "Box", None, part("section", "Tarn"), part("section", "Population", None, *fields))
        ],
        key: [
            part("section", "Abstract", None, part("paragraph", None, "It is a lake.")),
            fish | {"table_references": [{"identifier": "t"}]},
        ],
        "tables": [table],
    }
    (document,), (warning,) = read_all(write(tmp_path / "dump", json_lines(record, {"name": "Bare"})))
    assert document.blocks == [
        Block("prose", None, ["It is a lake."]),
        Block("infobox", "Infobox", ["Population – Town: 900", "Population – Density: 9/km2", "Time zone: UTC"]),
        Block("table", "Fish", ["Year: 1990; Catch: 5"]),
        Block("list", "Fish", ["Pike"]),
    ]
    assert "line 2" in warning


class Entry(Item):
    def __init__(self, path, content, mimetype="text/html"):
        super().__init__()
        self.get_path = self.get_title = lambda: path
        self.get_mimetype = lambda: mimetype
        self.get_contentprovider = lambda: StringProvider(content)
        self.get_hints = lambda: {Hint.FRONT_ARTICLE: True}


@pytest.fixture(scope="module")
def zim(tmp_path_factory):
    path = tmp_path_factory.mktemp("zim") / "lakes.zim"
    with Creator(path) as creator:
        creator.add_item(Entry("Tarn", RENDERED + "<!--htdig_noindex--><p>Licence.</p><!--/htdig_noindex-->"))
        creator.add_item(Entry("Tarn depth", """<meta http-equiv="refresh" content="0;URL='./Tarn#Depth'" />"""))
        creator.add_item(Entry("style.css", "p {}", "text/css"))
        creator.add_redirection("Tarne", "Tarne", "Tarn", {})
        creator.add_metadata("Name", "wikipedia_en_lakes")
        creator.add_metadata("Date", "2024-05-06")
    return path


def test_zim_whole_split_and_compressed(tmp_path, zim):
    site, content = "wikipedia_en_lakes", zim.read_bytes()
    expected = [Document("Tarn", f"{site}:Tarn", RENDERED_BLOCKS, "2024-05-06", "en", site)]
    expected += [Redirect("Tarn depth", "Tarn", site), Redirect("Tarne", "Tarn", site)]
    split = folder_of(tmp_path / "split", {"lakes.zimaa": content[:-16], "lakes.zimab": content[-16:]})
    for path in (zim, split, write(tmp_path / "packed", gzip.compress(content))):
        assert read_all(path) == (expected, [])
    with pytest.raises(LocalfactError, match="cut short"):
        read_all(write(tmp_path / "cut.zim", content[:300]))


def test_zim_without_its_library_names_the_extra(zim, monkeypatch):
    monkeypatch.setitem(sys.modules, "libzim.reader", None)
    with pytest.raises(LocalfactError, match=r"localfact\[zim\]"):
        read_all(zim)


@pytest.mark.parametrize(
    ("name", "fact"),
    [
        ("dpr-passages.tsv", '"de facto"'),
        ("enterprise-articles.ndjson", "Order: Rodentia"),
        ("enterprise-structured.json", "Founded: May 17, 1642"),
        ("wikiextractor-v3", "The campus covers […]."),
        ("wikipedia_en_ray_charles.zim", "Born: September 23, 1930"),
    ],
)
def test_real_samples(shared, name, fact):
    items, warnings = read_all(shared / "data/corpora/wikipedia-other" / name)
    assert any(fact in line for line in lines_of(items))
    assert not warnings
