"""DOCX, PDF and HTML as records, with the place of each claim."""

import gzip
import io
import json
import sys

import docx
import pytest

from localfact.errors import LocalfactError
from localfact.records import read_rows
from tests.sources.samples import PICTURE, pdf, put, zipped


def word():
    file = docx.Document()
    file.add_heading("Costs", 0)
    file.add_heading("Fares", 1)
    file.add_paragraph("12 * 12 = 144")
    file.add_heading("Fuel", 1)
    file.add_paragraph("9 + 9 = 18", style="List Number")
    file.add_paragraph("13 * 7 = 92", style="List Number")
    file.save(saved := io.BytesIO())
    return saved.getvalue()


PAGE = "<!DOCTYPE html><h1>Costs</h1><h2>Fares</h2>12 * 12 = 144<h2>Fuel</h2><ol><li><p>9 + 9 = 18<li>13 * 7 = 92</ol>"
PDF = pdf(
    put("Costs", size=20) + put("Fares", y=660, size=14) + put("12 * 12 = 144", y=630),
    put("Fuel", size=14) + put("1. 9 + 9 = 18\n2. 13 * 7 = 92", y=670),
)
FORMS = {"a.docx": word(), "a.pdf": PDF, "a.html": PAGE.encode(), "a.htm.gz": gzip.compress(PAGE.encode("utf-16"))}


def check(run_cli, path, content):
    path.write_bytes(content)
    return json.loads(run_cli("check", path, "--json")[1])


@pytest.mark.parametrize("is_piped", [False, True])
@pytest.mark.parametrize("name", list(FORMS)[:3])
def test_every_form_gives_the_same_text(tmp_path, monkeypatch, name, is_piped):
    (tmp_path / name).write_bytes(FORMS[name])
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(FORMS[name])))
    [row] = read_rows(None if is_piped else tmp_path / name)
    assert row.id == ("1" if is_piped else name)
    assert row.record.response == "# Costs\n\n## Fares\n\n12 * 12 = 144\n\n## Fuel\n\n1. 9 + 9 = 18\n2. 13 * 7 = 92"


@pytest.mark.parametrize("name", FORMS)
def test_a_claim_says_where_it_stands(tmp_path, run_cli, name):
    result = check(run_cli, tmp_path / name, FORMS[name])
    [wrong] = [claim for claim in result["claims"] if claim["verdict"] == "refuted"]
    page = {"page": 2} if name == "a.pdf" else {}
    assert wrong["details"]["place"] == {**page, "section": "Fuel", "paragraph": 2}
    assert result["input"]["response"][wrong["start"] : wrong["end"]] == "13 * 7 = 92"
    assert "Fuel, paragraph 2" in run_cli("check", tmp_path / name)[1]


def test_a_claim_of_a_text_file_has_its_line(tmp_path, run_cli):
    result = check(run_cli, tmp_path / "a.md", b"1 + 1 = 2\r\n\r\n2 + 2 = 5")
    assert [claim["details"]["place"] for claim in result["claims"]] == [{"line": 1}, {"line": 3}]


def test_a_page_that_cannot_be_read_does_not_pass(tmp_path, run_cli):
    result = check(run_cli, tmp_path / "a.pdf", pdf(put("1 + 1 = 2"), PICTURE))
    assert [(claim["text"], claim["cause"]) for claim in result["claims"]][1:] == [("Page 2", "not_checked")]
    assert result["verdict"] == "unverified"


def text_of(path, content):
    path.write_bytes(content)
    return next(read_rows(path)).record.response


@pytest.mark.parametrize(
    ("page", "text"),
    [
        (
            "It melts.<sup><a href='#r'>1,2</a></sup> Boiling<sup>3-5</sup> takes 4 m<sup>2</sup>.",
            "It melts [1,2]. Boiling [3–5] takes 4 m².",
        ),
        ("It melts [1].<sup>2</sup>", "It melts [1].²"),
        ("<ol start=4><li>A<li><b>5.</b> B</ol>", "4. A\n5. B"),
        ("<p>Run it. Thus:<ul><li>A</ul>", "Run it. Thus:\n\n- A"),
        ("<pre><code class='language-python'>if a:\n  b()</code></pre>", "```python\nif a:\n  b()\n```"),
        ("So <math alttext='\\frac{1}{2} = 0.5'></math>.", "So $\\frac{1}{2} = 0.5$."),
    ],
)
def test_a_page_keeps_what_the_checks_need(tmp_path, page, text):
    assert text_of(tmp_path / "a.html", page.encode()) == text


def test_words_notes_keep_their_marks(tmp_path):
    mark = "<r><rPr><vertAlign val='superscript'/></rPr><{}noteReference id='2'/></r>"
    body = f"<p><r><t>It melts.</t></r>{mark.format('end')}<r><t> It boils</t></r>{mark.format('foot')}</p>"
    parts = {"word/document.xml": f"<document><body>{body}</body></document>"}
    for kind, text in (("footnote", "At sea."), ("endnote", "Lund, 1962.")):
        parts[f"word/{kind}s.xml"] = f"<notes><{kind} id='2'><p><r><t>{text}</t></r></p></{kind}></notes>"
    text = "It melts. [^1] It boils [^2]\n\n## Notes\n\n[^2]: At sea.\n\n[^1]: Lund, 1962."
    assert text_of(tmp_path / "a.docx", zipped(parts)) == text


def test_an_entry_stays_whole_over_lines_and_pages(tmp_path):
    one = "Lund, E. (1962). Salt and the ecology of marshes on a northern coast. Phys."
    two = "Moss, A. (1970). Counting the spores of mosses from blurred aerial images."
    rest = "Rev. Lett., 3, 12-19, also as a reprint with notes, doi:10.1000/salt.1962.0012"
    pages = put(one) + put(rest, 90, 688) + put(two, y=676), put("Coastal Notes, 4, 1-9.", 90)
    assert text_of(tmp_path / "a.pdf", pdf(*pages)) == f"{one} {rest}\n\n{two} Coastal Notes, 4, 1-9."


def test_a_sentence_goes_on_in_the_next_column(tmp_path):
    line = "Lichen Grows In Norway And In Wales"
    page = put("A line as wide as the page stands above the two columns, as the abstract of a paper often does.", y=740)
    page += put("\n".join([line] * 7)) + put(f"{line}.", 320)
    assert text_of(tmp_path / "a.pdf", pdf(page)).endswith("does.\n\n" + " ".join([line] * 8) + ".")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.pdf", pdf(PICTURE), "scanned.*run OCR"),
        ("a.pdf", pdf(put("A."), locked=True), "is encrypted"),
        ("a.pdf", PDF[:40], "cut short"),
        ("a.docx", FORMS["a.docx"][:900], "damaged DOCX"),
        ("a.docx", zipped({"word/document.xml": "<"}), "damaged DOCX"),
        ("a.odt", zipped({"mimetype": "odt"}), "save it as .xlsx, .docx or PDF"),
        ("a.html", b"<html><script>start()</script></html>", "holds no text"),
    ],
)
def test_a_document_that_cannot_be_read_is_refused_with_the_cause(tmp_path, name, content, cause):
    with pytest.raises(LocalfactError, match=f"{name} .*{cause}"):
        text_of(tmp_path / name, content)
