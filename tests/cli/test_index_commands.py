import json

import pytest
from typer.testing import CliRunner

from localfact.cli.index import app
from tests.sources.samples import PICTURE, folder_of, pdf, put
from tests.support.dumps import FOOTER, PAPERS, WIKI, write


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(app, arguments, catch_exceptions=False)


def test_build_search_and_describe(tmp_path, run):
    write(tmp_path / "coast.xml", WIKI.removesuffix(FOOTER))
    built = run("build", "coast.xml", "--no-vectors")
    assert built.stdout == "Built indexes/coast: 3 documents, 2 redirects, 6 passages.\n"
    assert "Warning: coast.xml is cut short" in built.stderr

    (hit,) = json.loads(run("search", "indexes/coast", "height of Gull Light", "-k", "1", "--json").stdout)
    assert hit.keys() >= {"text", "title", "source", "score"}
    assert hit["text"] == "Height: 41 m (135 ft)\nOpened: June 2, 1871"
    assert "1. Tarn Valley / Trade  testwiki:2@200" in run("search", "indexes/coast", "wool").stdout
    assert run("search", "indexes/coast", "zebra", "--json").stdout == "[]\n"
    assert "coast.xml (mediawiki-xml, cut short)" in run("info", "indexes/coast").stdout


def test_one_index_holds_pages_and_papers(tmp_path, run):
    write(tmp_path / "coast.xml", WIKI)
    write(tmp_path / "papers.bib", PAPERS)
    built = run("build", "coast.xml", "papers.bib", "--out", "both", "--no-vectors")
    assert "2 works, 7 passages; 1 malformed record skipped" in built.stdout
    hits = json.loads(run("search", "both", "Tides in narrow fjords", "--json").stdout)
    assert hits[0]["source"] == "bibtex:tides"


def test_a_folder_of_documents_with_what_was_skipped(tmp_path, run):
    report = pdf(put("The plant opened in 1987."), PICTURE, put("The warranty lasts 24 months."))
    notes = {f"notes/{number}.md": f"Note {number}." for number in range(20)}
    folder_of(tmp_path / "company", {"hr/report.pdf": report, "scan.pdf": pdf(PICTURE)} | notes)
    built = run("build", "company", "--no-vectors")
    assert built.stdout == "Built indexes/company: 22 documents, 22 passages; 1 file, 1 PDF page skipped.\n"
    assert "Skipped page 2 of company/hr/report.pdf" in built.stderr and "Skipped company/scan.pdf" in built.stderr

    (hit,) = json.loads(run("search", "indexes/company", "warranty", "--json").stdout)
    assert hit["source"] == "company/hr/report.pdf#page=3"
    assert run("info", "indexes/company").stdout.splitlines()[-3:] == [
        "Source       company/hr/report.pdf (pdf, 1 skipped)",
        "Skipped      company/scan.pdf (it is scanned, with no text to read)",
        "Sources      20 files (markdown)",
    ]
