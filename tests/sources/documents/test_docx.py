import docx
import pytest

from localfact.errors import LocalfactError
from localfact.sources.base import Block
from tests.sources.samples import lines_of, read_all, zipped
from tests.support.dumps import write

WORD = 'xmlns="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


@pytest.fixture
def read(tmp_path):
    def run(body, prolog="", **parts):
        parts = {"document": f"{prolog}<document {WORD}><body>{body}</body></document>"} | parts
        return read_all(write(tmp_path / "a.docx", zipped({f"word/{name}.xml": parts[name] for name in parts})))[0]

    return run


def test_headings_lists_and_merged_cells(tmp_path):
    file = docx.Document()
    file.add_heading("Handbook", 0)
    file.add_heading("Leave", 1)
    file.add_paragraph("There are two kinds:")
    file.add_paragraph("Sick leave", style="List Bullet")
    file.add_heading("Pay", 2)
    table = file.add_table(3, 3)
    for cell, text in zip(table._cells, ["Grade", "Site", "Pay", "A", "Oslo", "50", "", "Bergen", "48"], strict=True):
        cell.text = text
    table.cell(1, 0).merge(table.cell(2, 0))
    file.add_paragraph().add_run("Overtime").bold = True
    file.add_paragraph("It is paid.")
    file.sections[0].footer.paragraphs[0].text = "Valid from 2024"
    file.save(tmp_path / "download")
    (document,), warnings = read_all(tmp_path / "download")
    assert (document.title, document.source, warnings) == ("Handbook", "download", [])
    assert document.blocks == [
        Block("list", "Leave", ["There are two kinds:", "Sick leave"]),
        Block("table", "Leave / Pay", ["Grade: A; Site: Oslo; Pay: 50", "Grade: A; Site: Bergen; Pay: 48"]),
        Block("prose", "Leave / Pay / Overtime", ["It is paid."]),
        Block("prose", "Headers and footers", ["Valid from 2024"]),
    ]


def test_it_reads_as_word_shows_it(read):
    box = "<txbxContent><p><r><t>In a box.</t></r></p></txbxContent>"
    body = f"""<p><pPr><pStyle val="U1"/></pPr><r><t>One</t></r></p><sdt><sdtContent><p><r><t>It is </t></r>
    <del><r><delText>5</delText></r></del><ins><r><t>10</t></r></ins>
    <r><rPr><vertAlign val="superscript"/></rPr><t>3</t></r>
    <r><rPr><vanish/></rPr><t>hidden</t></r><r><instrText>REF x</instrText></r>
    <hyperlink><r><tab/><t>km.</t></r></hyperlink>
    <r><AlternateContent><Choice>{box}</Choice><Fallback>{box}</Fallback></AlternateContent></r></p></sdtContent></sdt>
    <p><pPr><pStyle val="U1"/></pPr><r><t>Two</t></r></p>"""
    styles = '<styles><style styleId="U1"><name val="heading 1"/></style></styles>'
    (document,) = read(body, styles=styles, footnotes="<footnotes><p><r><t>By road.</t></r></p></footnotes>")
    assert document.blocks == [
        Block("prose", "One", ["It is 10^3 km.", "In a box."]),
        Block("prose", None, ["Two"]),
        Block("prose", "Notes", ["By road."]),
    ]


def test_pages_are_those_that_word_noted(read):
    noted, forced = "<lastRenderedPageBreak/>", '<br type="page"/>'
    runs = [f"<t>A</t>{noted}<t>a.</t>", f"<t>B.</t>{forced}", f"{noted}<t>C.</t>", f"{noted}<t>D.</t>"]
    documents = read("".join(f"<p><r>{run}</r></p>" for run in runs))
    assert [document.source for document in documents] == [f"a.docx#page={page}" for page in (1, 2, 3, 4)]
    assert lines_of(documents) == ["Aa.", "B.", "C.", "D."]


def test_entities_never_reach_for_a_file(tmp_path, read):
    private = write(tmp_path / "private.txt", "Not for the index.")
    with pytest.raises(LocalfactError, match="XML entities"):
        read("<p><r><t>&x;</t></r></p>", f'<!DOCTYPE document [<!ENTITY x SYSTEM "{private.as_uri()}">]>')


def test_a_document_of_pictures_is_called_scanned(read):
    with pytest.raises(LocalfactError, match="scanned"):
        read("<p><r><drawing/></r></p>", **{"media/image1": ""})
