import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from localfact.errors import LocalfactError
from localfact.sources.base import Block
from localfact.sources.documents import text as text_reader
from localfact.sources.html import read_page
from tests.sources.samples import lines_of, read_all
from tests.support.dumps import write


@pytest.fixture
def read(tmp_path):
    return lambda name, content: read_all(write(tmp_path / name, content))[0]


@pytest.mark.parametrize("name", ["a.txt", "a.md", "a.html"])
@pytest.mark.parametrize(
    ("sentence", "encoding"),
    [
        ("Zoë’s café costs £5.", "utf-8-sig"),
        ("Zoë’s café costs £5.", "utf-16"),
        ("Zoë’s café costs £5.", "utf-16-be"),
        ("Zoë’s café costs £5.", "cp1252"),
        ("La société a été créée à Genève, près du lac.", "cp1252"),
        ("Spółka została założona w Łodzi i zatrudnia pięćdziesiąt osób.", "cp1250"),
        ("Отпуск составляет 28 дней в году.", "cp1251"),
        ("公司成立于1998年，总部位于上海。", "gbk"),
    ],
)
def test_encodings(tmp_path, name, sentence, encoding):
    items, warnings = read_all(write(tmp_path / name, f"{sentence}\r\n".encode(encoding)))
    assert lines_of(items) == [sentence]
    assert len(warnings) == (not encoding.startswith("utf"))


def test_a_declared_charset_counts_only_if_the_file_is_not_utf8(read):
    page = '<html><meta charset="koi8-r"><p>Да.</p>'
    assert lines_of(read("a.html", page.encode("koi8-r"))) == lines_of(read("b.html", page)) == ["Да."]


@pytest.mark.parametrize("newline", ["\r\n", "\r", "\r\r\n"])
def test_markdown_reads_alike_with_any_line_end(read, newline):
    content = (
        "---\ntitle: Fares\n---\n\nFares rose in May.\n\n| Route | Fare |\n|---|---|\n| Os | 90 |\n| Bergen | 70 |\n\n"
        "- Keep receipts\n\nAsk Kim.\n\n---\n\n## Notes\n\nNone.[^a]\n\n[^a]: So far.\n"
    )
    clean = read("a.md", content)
    assert "Route: Bergen; Fare: 70" in lines_of(clean)
    assert read("a.md", content.replace("\n", newline)) == clean


def test_padding_with_nul_leaves_no_mark(read):
    assert lines_of(read("a.md", "Fares rose.\0\n")) == ["Fares rose."]


def test_a_large_text_with_cr_line_ends_is_cut_between_paragraphs(read, monkeypatch):
    monkeypatch.setattr(text_reader, "_AT_ONCE", 101)
    paragraphs = [f"Отпуск составляет {days} дней." for days in range(40)]
    assert lines_of(read("a.txt", "\r\r".join(paragraphs))) == paragraphs


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_wrapped_text_is_put_together_and_other_lines_stay_apart(read, newline):
    content = (
        "Travel\n======\n\nStaff who travel for the company may book a well-\nknown airline for all inter-\n"
        "national flights that start from the office in\nOslo or Bergen.\n\nOwner: Kim\nSite: Oslo\n\n"
        "- Keep receipts\n- Claim in\n  time\n\nCity\tNights\tRate\nOslo\t2\t90\n\fSecond page."
    )
    first, second = read("travel_policy.txt", content.replace("\n", newline))
    assert (first.title, first.source, second.source[-7:]) == ("travel policy", "travel_policy.txt#page=1", "#page=2")
    paragraph = (
        "Staff who travel for the company may book a well-known airline for all international flights that start from "
        "the office in Oslo or Bergen."
    )
    assert first.blocks == [
        Block("prose", "Travel", [paragraph, "Owner: Kim", "Site: Oslo"]),
        Block("list", "Travel", ["Keep receipts", "Claim in time"]),
        Block("table", "Travel", ["City: Oslo; Nights: 2; Rate: 90"]),
    ]


def test_a_large_text_is_read_in_pieces_without_loss(read, monkeypatch):
    monkeypatch.setattr(text_reader, "_AT_ONCE", 100)
    paragraphs = [f"Absatz {number} über Öl." for number in range(50)]
    documents = read("a.txt", "\n\n".join(paragraphs))
    assert len(documents) > 5 and lines_of(documents) == paragraphs


def test_markdown(read):
    content = (
        '---\ntitle: "Guide"\nowner: Kim\n---\n# Guide\n\nSet *the* [name](x.md) <name>,\nnot ~~that~~ this.[^1]\n\n'
        "## Plans\n\n| Plan | Seats |\n|---|---|\n| Free | 3 |\n\n```\n<mediawiki>\n"
        '{"text": "An example."}\n```\n\n## Notes\n\n[^1]: Since 2020.\n\n## We close at five\n'
    )
    (document,) = read("guide.md", content)
    assert (document.title, document.source) == ("Guide", "guide.md")
    assert document.blocks == [
        Block("prose", None, ["Set the name <name>, not this."]),
        Block("table", "Plans", ["Plan: Free; Seats: 3"]),
        Block("list", "Plans", ["<mediawiki>", '{"text": "An example."}']),
        Block("prose", "Notes", ["Since 2020."]),
        Block("prose", None, ["We close at five"]),
        Block("list", None, ["owner: Kim"]),
    ]


def test_a_tag_that_markdown_talks_about_hides_nothing(read):
    lines = lines_of(read("a.md", "Use a <script> tag.\n\n<title> names the page.\n\n<style>p {}</style>\n\nThe end."))
    assert lines == ["Use a <script> tag.", "<title> names the page.", "The end."]


def test_html(read):
    content = """<!DOCTYPE html><title>Leave | Norvik</title><style>p {}</style><nav>Home</nav><h1>Leave</h1>
    <table role=presentation><tr><td><p>Staff get<b> 28</b>&nbsp;days.<script>x()</script><p hidden>Or 5.
    <h2>Rates</h2>It is 10<sup>3</sup> m<sup>2</sup>.<sup><a href="#n">1</a></sup><br>Next line.
    <dl><dt>Grade</dt><dd>A pay band</dd></dl></td></tr></table></body></html><p>After the end."""
    (document,) = read("leave.htm", content)
    assert document.title == "Leave"
    assert document.blocks == [
        Block("prose", None, ["Staff get 28 days."]),
        Block("prose", "Rates", ["It is 10^3 m².", "Next line."]),
        Block("list", "Rates", ["Grade: A pay band"]),
        Block("prose", "Rates", ["After the end."]),
    ]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (
            "<caption>Crop</caption><thead><tr><td rowspan=2>Year<td colspan=2>Tonnes<tr><td>Oats<td>Rye</thead>"
            "<tr><th rowspan=2>1990<td>5<td>7<tr><td style='display:none'>0<td>8",
            ["Crop – Year: 1990; Tonnes Oats: 5; Tonnes Rye: 7", "Crop – Year: 1990; Tonnes Rye: 8"],
        ),
        ("<tr><td><td>2022<td>2023<tr><td>North<td>5<td>6", ["North; 2022: 5; 2023: 6"]),
        ("<tr><td><b>Office</b><td><b>Head</b><tr><td>Oslo<td>Kari", ["Office: Oslo; Head: Kari"]),
        ("<tr><td>Product<td>Unit price<tr><td>Valve<td>$5", ["Product: Valve; Unit price: $5"]),
        ("<tr><td>Owner<td>Jane Roe<tr><td>Budget<td>$5", ["Owner: Jane Roe", "Budget: $5"]),
        ("<tr><td>North<td>5<td>6<tr><td>South<td>7<td>8", ["North; 5; 6", "South; 7; 8"]),
        ("<tr><th>A<th>B<tr><td>1<td>2<tr><td colspan=2>Signed by Kim", ["A: 1; B: 2", "Signed by Kim"]),
        ("<tr><th>Open<th>All year", ["Open; All year"]),
    ],
)
def test_rows_keep_their_headers_and_get_no_false_ones(rows, expected):
    assert read_page(f"<table>{rows}</table>").blocks == [Block("table", None, expected)]


def test_entities_in_a_page_never_reach_for_a_file(tmp_path, read):
    private = write(tmp_path / "private.txt", "Not for the index.")
    content = f'<?xml version="1.0"?><!DOCTYPE html [<!ENTITY x SYSTEM "{private.as_uri()}">]><html><p>See &x;.</p>'
    assert lines_of(read("a.xhtml", content)) == ["See &x;."]


def test_deep_nesting_is_read_or_refused_but_never_cut(read):
    assert lines_of(read("a.html", "<div>" * 1500 + "Deep.")) == ["Deep."]
    with pytest.raises(LocalfactError, match="too deeply"):
        read("b.html", "<p>Start.</p>" + "<div>" * 5000 + "Deep.")


TAGS = "table tr td th thead caption p li dt dd h1 h2 sup pre br math b".split()
PIECES = [
    *(f"<{slash}{tag}>" for tag in TAGS for slash in ("", "/")),
    "<table class=infobox>",
    "<td rowspan=9 colspan=0>",
]


@settings(max_examples=150)
@given(st.lists(st.sampled_from([*PIECES, "word", "1", " ", "&#0;", "•", "<td>a<td>b"]), max_size=30), st.booleans())
def test_broken_html_gives_clean_lines(pieces, is_wiki):
    for block in read_page("".join(pieces), is_wiki=is_wiki).blocks:
        assert block.lines and all(line.strip() and min(line) >= " " for line in block.lines)


def test_what_only_looks_like_a_footnote_mark_is_kept(read):
    assert "[^abc]" in repr(read("a.md", "Match `[^abc]` to skip three letters."))


def test_a_wide_cell_that_heads_no_row_is_kept(read):
    wide = "".join(f"<tr><td colspan=2>{text}</td></tr>" for text in ("Closed on Mondays", "No dogs"))
    page = f"<table><tr><th>Day</th><th>Opens</th></tr>{wide}<tr><td>Friday</td><td>9</td></tr></table>"
    assert all(text in repr(read("a.html", page)) for text in ("Closed on Mondays", "No dogs", "Friday"))
