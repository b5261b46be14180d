import io
import json
import socket

import pytest

from localfact.sources import json_records, xml_records
from localfact.sources.base import Problems
from localfact.sources.formats import start_reading
from localfact.sources.papers import Kind, Work, bibtex
from localfact.sources.streams import as_stream
from tests.support.papers import PUBLISHED, preprint


def reading(content, faults):
    problems = Problems("dump")
    problems.speak_up(faults.append)
    data = content if isinstance(content, bytes) else content.encode()
    return start_reading(as_stream(io.BytesIO(data), "dump", problems), problems)


def read(content):
    faults = []
    return list(reading(content, faults).items), faults


SNAPSHOT = preprint(
    "0704.1000",
    "Tori and\n  $\\beta$ decay",
    ["Balázs, C."],
    "30 Mar 2007",
    "  We\nshow it.",
    **{"journal-ref": "Phys.Rev.D76:1950,2008", "doi": "10.7002/A 10.7002/B"},
)
OPENALEX = {
    "id": "https://openalex.org/W1",
    "doi": "https://doi.org/10.7001/X",
    "title": "On <i>Apis</i>",
    "publication_year": 2012,
    "authorships": [{"author": {"display_name": "Ann Lee"}}],
    "is_retracted": True,
    "primary_location": {"source": {"display_name": "Bee World", "type": "journal"}},
    "abstract_inverted_index": {"sleep": [1, "10"], "Bees": [0], "and": ["2"]},
}
CROSSREF = {
    "DOI": "10.7001/X",
    "type": "journal-article",
    "title": ["On <i>Apis</i> &amp; us"],
    "subtitle": ["A study"],
    "author": [{"given": "Ann", "family": "Lee"}, {"name": "Hive Team"}],
    "container-title": ["Bee World"],
    "issued": {"date-parts": [[2012, 12]]},
    "published-print": {"date-parts": [[2013]]},
    "created": {"date-parts": [[2020]]},
    "abstract": "<jats:title>Abstract</jats:title><jats:p>Bees sleep.</jats:p>",
    "updated-by": [{"type": "retraction"}],
}
DBLP_HEAD = '<?xml version="1.0" encoding="ISO-8859-1"?>\n<!DOCTYPE dblp SYSTEM "dblp-2023-06-28.dtd">\n<dblp>'
DBLP_ARTICLE = (
    '<article mdate="2020-01-01" key="journals/corr/L1" publtype="informal"><author>Andr&eacute; Lée 0001</author>'
    "<title>On H<sub>2</sub>O.</title><year>2018</year><journal>CoRR</journal><volume>abs/1811.01234</volume></article>"
)


def oai(metadata, status=""):
    header = (
        f"<header {status}><identifier>oai:arXiv.org:0704.0042</identifier><datestamp>2015-01-01</datestamp></header>"
    )
    return f"<record>{header}<metadata>{metadata}</metadata></record>"


def test_arxiv_snapshot():
    assert read(json.dumps(SNAPSHOT))[0] == [
        Work(
            "arxiv:0704.1000",
            "Tori and β decay",
            ("Balázs, C.",),
            False,
            (2007, 2008),
            ("Phys.Rev.D76:1950,2008",),
            Kind.PREPRINT,
            ("10.7002/a", "10.7002/b"),
            "0704.1000",
            "2007-03-30",
            "We show it.",
            versions=1,
        )
    ]


@pytest.mark.parametrize(
    ("comments", "withdrawn"),
    [("This paper has been withdrawn by the author", True), ("Replaces a withdrawn proof; 3 pages", False)],
)
def test_arxiv_withdrawal(comments, withdrawn):
    assert read(json.dumps(SNAPSHOT | {"comments": comments}))[0][0].retracted is withdrawn


@pytest.mark.parametrize(
    "metadata",
    [
        '<oai_dc:dc xmlns:oai_dc="a:b" xmlns:dc="a:c"><dc:title>Tori</dc:title><dc:creator>Rold&#225;n, E.</dc:creator>'
        "<dc:description>Comment: 3 pages</dc:description><dc:description>We show it.</dc:description>"
        "<dc:date>2007-05-01</dc:date><dc:date>2007-03-31</dc:date></oai_dc:dc>",
        '<arXiv xmlns="a:b"><created>2007-03-31</created><title>Tori</title><abstract>We show it.</abstract>'
        "<authors><author><keyname>Roldán</keyname><forenames>E.</forenames></author></authors></arXiv>",
        '<arXivRaw xmlns="a:b"><version><date>Sat, 31 Mar 2007 02:26:18 GMT</date></version><title>Tori</title>'
        "<authors>E. Rold\\'an ((1) Madrid, Spain)</authors><abstract>We show it.</abstract></arXivRaw>",
    ],
    ids=["oai_dc", "arXiv", "arXivRaw"],
)
def test_arxiv_oai(metadata):
    deleted = oai("", 'status="deleted"')
    (work,), faults = read(f"<OAI-PMH>{deleted}{oai(metadata)}</OAI-PMH>")
    assert (work.title, work.years, work.date, work.abstract, faults) == (
        "Tori",
        (2007,),
        "2007-03-31",
        "We show it.",
        [],
    )
    assert work.authors in (("Roldán, E.",), ("E. Roldán",))


@pytest.mark.parametrize("mark", ["", "Comment: "])
@pytest.mark.parametrize(("comment", "withdrawn"), [("Withdrawn: lemma 2 is wrong", True), ("9 pages", False)])
def test_the_second_description_of_an_oai_record_is_its_comment(mark, comment, withdrawn):
    metadata = (
        '<oai_dc:dc xmlns:oai_dc="a:b" xmlns:dc="a:c"><dc:title>Tori</dc:title><dc:creator>Roy, A.</dc:creator>'
        f"<dc:description>We show it.</dc:description><dc:description>{mark}{comment}</dc:description></oai_dc:dc>"
    )
    (work,), _ = read(f"<OAI-PMH>{oai(metadata)}</OAI-PMH>")
    assert (work.abstract, work.retracted) == ("We show it.", withdrawn)


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(CROSSREF | {"volume": "7", "issue": "2", "page": "10-19"}),
        json.dumps(OPENALEX | {"biblio": {"volume": "7", "issue": "2", "first_page": "10", "last_page": "19"}}),
        f'{DBLP_HEAD}<article mdate="2020-01-01" key="journals/b/L1"><title>Bees</title><journal>Bee World</journal>'
        "<volume>7</volume><number>2</number><pages>10-19</pages></article></dblp>",
        "@article{k, title = {Bees}, journal = {Bee World}, volume = 7, number = 2, pages = {10-19}}",
    ],
    ids=["Crossref", "OpenAlex", "DBLP", "BibTeX"],
)
def test_volume_issue_and_pages_are_kept(content):
    assert [(work.volume, work.issue, work.pages) for work in read(content)[0]] == [("7", "2", "10-19")]


@pytest.mark.parametrize("encoding", ["latin-1", "utf-8", "utf-8-sig", "utf-16"])
def test_dblp(encoding):
    person = '<www mdate="2020-01-01" key="homepages/1"><author>Ann Lee</author><title>Home Page</title></www>'
    works, faults = read(f"{DBLP_HEAD}{person}<!-- {DBLP_ARTICLE} -->{DBLP_ARTICLE}</dblp>".encode(encoding))
    expected = Work(
        "dblp:journals/corr/L1",
        "On H2O",
        ("André Lée",),
        years=(2018,),
        kind=Kind.PREPRINT,
        arxiv="1811.01234",
        date="2018",
    )
    assert (works, faults) == ([expected], [])


def test_openalex():
    (work,), _ = read(json.dumps(OPENALEX))
    assert work == Work(
        "openalex:W1",
        "On Apis",
        ("Ann Lee",),
        False,
        (2012,),
        ("Bee World",),
        Kind.JOURNAL,
        ("10.7001/x",),
        date="2012",
        abstract="Bees sleep and sleep",
        retracted=True,
    )


def test_crossref():
    works, _ = read(json.dumps({"items": [CROSSREF, CROSSREF | {"issued": {"date-parts": [[None]]}}]}))
    assert works[0] == Work(
        "doi:10.7001/x",
        "On Apis & us: A study",
        ("Lee, Ann", "Hive Team"),
        False,
        (2012, 2013),
        ("Bee World",),
        Kind.JOURNAL,
        ("10.7001/x",),
        None,
        "2012-12",
        "Bees sleep.",
        True,
    )
    assert works[1].years == (2013,)


def test_bibtex():
    (work, _), _ = read(
        "@InProceedings{a, title = {On {\\TeX}}, author = {{Ants and Bees Inc.} and Lee, Ann and others},"
        " crossref = {P}}\n"
        '@String(days = "Days")\n@Proceedings{p, title = "Insect " # days, date = {2001-05}}'
    )
    assert work == Work(
        "bibtex:a", "On TeX", ("Ants and Bees Inc.", "Lee, Ann"), True, (2001,), ("Insect Days",), date="2001"
    )


@pytest.mark.parametrize(
    "write",
    [
        lambda records: "\r\n\r\n".join(map(json.dumps, records)),
        json.dumps,
        lambda records: json.dumps(records, indent=2),
        lambda records: "\n".join(json.dumps(record, indent=2) for record in records),
        lambda records: json.dumps({"message": {"items": records, "query": {"start-index": 0}}}, indent=1),
        lambda records: "\n".join(json.dumps({"meta": {}, "results": [record]}) for record in records),
        lambda records: "\n".join(json.dumps({"status": "ok", "message": record}) for record in records),
    ],
    ids=["lines", "array", "indented", "objects", "page", "pages", "messages"],
)
def test_each_json_layout_streams_across_chunks(write, monkeypatch):
    monkeypatch.setattr(json_records, "_CHUNK", 1000)
    records = [CROSSREF | {"DOI": f"10.7001/{number}x", "title": ["Braces } and ] {"]} for number in range(400)]
    works, faults = read(write(records))
    assert ([work.dois[0] for work in works], faults) == ([record["DOI"] for record in records], [])


def test_records_after_an_array_are_read():
    first, second, third = (json.dumps(CROSSREF | {"DOI": f"10.7001/{name}"}) for name in "abc")
    works, faults = read(f"[{first}]\n{second}\n{third}\n")
    assert ([work.dois[0] for work in works], faults) == (["10.7001/a", "10.7001/b", "10.7001/c"], [])


@pytest.mark.parametrize(
    "content", [PUBLISHED, DBLP_HEAD + "<!-- a -->".join([DBLP_ARTICLE] * 9)], ids=["bibtex", "xml"]
)
def test_chunk_boundaries_change_nothing(content, monkeypatch):
    whole = read(content)
    monkeypatch.setattr(xml_records, "_CHUNK", 37)
    monkeypatch.setattr(bibtex, "_CHUNK", 37)
    assert read(content) == whole
    assert len(whole[0]) >= 8


GOOD = json.dumps(SNAPSHOT)


@pytest.mark.parametrize(
    "content",
    [
        f"{GOOD}\n{GOOD[:50]}\n{GOOD}",
        f"{GOOD[:50]}\n{GOOD}\n{GOOD}",
        f"{GOOD}\n{json.dumps(SNAPSHOT | {'id': 704.1})}\n{GOOD}",
        f"{GOOD}\n{json.dumps(SNAPSHOT | {'title': 7})}\n{GOOD}",
        f"{GOOD}\nnull\n{GOOD}",
        f'[{GOOD}, {{"id": oops}}, {GOOD}]',
        f"[{GOOD}, {GOOD}, {GOOD[:50]}",
        DBLP_HEAD + DBLP_ARTICLE + DBLP_ARTICLE.replace("</title>", "") + DBLP_ARTICLE,
        DBLP_HEAD + DBLP_ARTICLE + DBLP_ARTICLE.replace("</article>", "") + DBLP_ARTICLE,
        DBLP_HEAD + DBLP_ARTICLE * 2 + DBLP_ARTICLE[:90],
        "@misc{a, title={A}}\n@misc{b, title={B {, year=1}\n@misc{c, title={C}}",
        "@misc{a, title={A}}\n@misc{b, year=2001}\n@misc{c, title={C}}",
    ],
    ids=range(12),
)
def test_a_malformed_record_is_skipped_and_counted(content):
    works, faults = read(content)
    assert (len(works), len(faults)) == (2, 1)


def test_xml_entities_reach_neither_a_file_nor_the_network(tmp_path):
    secret = tmp_path / "secret.txt"
    secret.write_text("the secret")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        entities = f'<!ENTITY file SYSTEM "{secret.as_uri()}"><!ENTITY web SYSTEM "{url}">'
        doctype = f'<!DOCTYPE dblp SYSTEM "{url}a.dtd" [{entities}]>'
        hostile = "".join(DBLP_ARTICLE.replace("On H", f"&{name};") for name in ("file", "web"))
        works, faults = read(
            f"{doctype}<dblp>{hostile}{DBLP_ARTICLE.replace('<title>', doctype + '<title>')}{DBLP_ARTICLE}</dblp>"
        )
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert ([work.title for work in works], len(faults)) == (["On H2O"], 3)


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ('{"id": "1", "title": "T", "text": "@misc{a, title={A}}"}', "json-lines"),
        ("<mediawiki><page>", "mediawiki-xml"),
        ("Mail me @home{today}, please", "text"),
    ],
)
def test_other_formats_are_not_claimed(content, name):
    assert reading(content, []).format == name


@pytest.mark.parametrize(
    "content",
    [
        json.dumps([SNAPSHOT, {"id": "oops"}, SNAPSHOT], indent=1).replace('"oops"', "oops"),
        "\n".join([DBLP_HEAD, DBLP_ARTICLE, DBLP_ARTICLE.replace("</title>", "oops"), DBLP_ARTICLE]),
    ],
    ids=["json", "xml"],
)
def test_a_warning_names_the_line_that_the_record_starts_on(content):
    works, (fault,) = read(content)
    start = content.rindex("{" if content[0] == "[" else "<article", 0, content.index("oops"))
    assert len(works) == 2 and f"(line {content.count(chr(10), 0, start) + 1}" in fault


def test_a_record_in_a_comment_is_not_read():
    assert len(read(f"{DBLP_HEAD}<!-- {DBLP_ARTICLE} -->{DBLP_ARTICLE}")[0]) == 1


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("arxiv-metadata-oai-snapshot-head1000.json", 1000),
        ("arxiv-oai-dc.xml.gz", 2000),
        ("arxivraw_1810.09584.xml", 1),
        ("crossref-2025.jsonl.gz", 3),
        ("crossref_api_works.json", 3),
        ("dblp-2014-sample.xml", 1288),
        ("openalex_works.json", 3),
        ("tugboat.bib.gz", 3644),
    ],
)
def test_real_dumps(shared, name, count):
    data = (shared / "data/corpora/papers" / name).read_bytes()
    works, faults = read(data)
    assert (len(works), faults) == (count, [])
