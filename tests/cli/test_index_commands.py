import json
import shutil

import pytest
from typer.testing import CliRunner

from localfact.cli.index import app
from localfact.errors import LocalfactError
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


def test_embed_add_and_verify(tmp_path, run):
    docs = folder_of(tmp_path / "docs", {"a.txt": "She was a physician.", "b.txt": "Wool.", "c.txt": "Rail."})
    run("build", "docs", "--out", "index", "--no-vectors")
    assert run("embed", "index").stdout == "Embedded index: 3 documents, 3 passages, 3 vectors.\n"
    assert run("add", "index").stdout.startswith("No file has changed.")
    (docs / "b.txt").unlink()
    folder_of(docs, {"c.txt": "Road.", "d.txt": "Sheep."})
    assert run("add", "index", "--no-vectors").stdout.startswith("1 file added, 1 file changed, 1 file dropped.")
    assert "partly embedded, 1 of 3 passages" in run("info", "index").stdout
    searched = run("search", "index", "doctor", "--json")
    assert "Warning: The index index is partly embedded" in searched.stderr and "physician" in searched.stdout
    assert "is intact" in run("verify", "index").stdout


def test_verify_names_any_file_with_a_changed_byte(tmp_path, run):
    write(tmp_path / "papers.bib", PAPERS)
    run("build", "papers.bib", "--out", "index")
    files = [path for path in (tmp_path / "index").rglob("*") if path.is_file() and path.stat().st_size]
    assert len(files) > 15
    for file in files:
        content = file.read_bytes()
        at = content.index(b"papers.bib") if file.name == "manifest.json" else len(content) // 2
        file.write_bytes(content[:at] + bytes([content[at] ^ 1]) + content[at + 1 :])
        with pytest.raises(LocalfactError, match=f"{file.relative_to(tmp_path / 'index')} has the wrong checksum"):
            run("verify", "index")
        file.write_bytes(content)


def test_a_long_build_is_announced_and_a_small_disk_stops_it(tmp_path, run, monkeypatch):
    with write(tmp_path / "large.xml", WIKI * 500).open("r+b") as file:
        file.truncate(4 * 10**9)  # a sparse file
    write(tmp_path / "small.xml", WIKI)
    usage = shutil.disk_usage(tmp_path)._replace(free=100)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    told = []
    monkeypatch.setattr("localfact.cli.index.err.print", lambda message="": told.append(message))
    with pytest.raises(LocalfactError, match=r"needs about 2\.\d GB"):
        run("build", "large.xml", "--out", "index", "--no-vectors")
    assert "minutes for the words" in told[0] and not (tmp_path / "index").exists()
    assert "Built" in run("build", "small.xml", "--no-vectors", "--ignore-space").stdout
