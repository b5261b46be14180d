import re

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from localfact.sources.base import Block
from localfact.sources.documents.pdf.layout import lay_out
from localfact.sources.documents.pdf.lines import Line, PageText, Word
from tests.sources.samples import PICTURE, lines_of, pdf, put, read_all
from tests.support.dumps import write


@pytest.fixture
def read(tmp_path):
    return lambda *pages: read_all(write(tmp_path / "report.pdf", pdf(*pages)))


def test_lines_become_paragraphs_under_their_headings(read):
    body = (
        "The company ships its valves to many inter-\nnational buyers, and has a well-\nknown name in Norway, says\n"
        "Ingrid Solheim. Its co-\nfounder left in the long hot summer of 1999.\n\nA co-founder may:\n• vote\n• sell"
    )
    (document,), warnings = read(put("Annual report", size=20) + put("Trade", y=660, size=14) + put(body, y=640))
    assert (document.title, document.source, warnings) == ("Annual report", "report.pdf#page=1", [])
    assert [(block.kind, block.section) for block in document.blocks] == [("prose", "Trade"), ("list", "Trade")]
    assert " ".join(document.blocks[0].lines) == (
        "The company ships its valves to many international buyers, and has a well-known name in Norway, says "
        "Ingrid Solheim. Its co-founder left in the long hot summer of 1999."
    )
    assert document.blocks[1].lines == ["A co-founder may:", "vote", "sell"]


def test_a_sentence_runs_over_the_page_past_its_header_and_number(read):
    texts = ["The plant opened in", "1987. It makes valves.", "It is for sale."]
    pages = [
        put("Norvik Ltd", y=770) + put(text, y=600) + put(f"Page {n} of 3", y=30) for n, text in enumerate(texts, 1)
    ]
    documents, _ = read(*pages)
    assert [(document.source[-1], lines_of([document])) for document in documents] == [
        ("1", ["The plant opened in 1987.", "Norvik Ltd"]),
        ("2", ["It makes valves."]),
        ("3", ["It is for sale."]),
    ]


def test_lines_that_differ_only_in_a_figure_are_no_running_header(read):
    documents, _ = read(*(put(f"Site {n} has {n}0 staff.\nIt is open.", y=770) for n in (1, 2, 3)))
    assert [line for line in lines_of(documents) if "staff" in line] == [f"Site {n} has {n}0 staff." for n in (1, 2, 3)]


def test_a_table_with_wrapped_and_empty_cells(read):
    rows = [["Product", "Use", "Warranty\nin months"], ["Valve", "Very cold\nsea water", "24"], ["Pump", "", "36"]]
    cells = (put(text, 72 + 100 * x, 650 - 32 * y) for y, row in enumerate(rows) for x, text in enumerate(row) if text)
    (document,), _ = read(put("We sell two things.") + "".join(cells) + put("That is all.", y=550))
    expected = [
        "Product: Valve; Use: Very cold sea water; Warranty in months: 24",
        "Product: Pump; Warranty in months: 36",
    ]
    assert document.blocks[1] == Block("table", None, expected)


def test_two_columns_of_text_are_no_table(read):
    left, right = (
        "The first column starts here and it goes\non to its end, where it breaks off in the",
        "middle of a\nsentence.",
    )
    assert lines_of(read(put(left) + put(right, x=320))[0]) == [f"{left} {right}".replace("\n", " ")]


def test_a_superscript_does_not_join_its_number(read):
    page = "BT /F 10 Tf 72 700 Td (It makes 10) Tj /F 7 Tf 4 Ts (6) Tj /F 10 Tf 0 Ts ( valves a year.) Tj ET"
    assert lines_of(read(page)[0]) == ["It makes 10^6 valves a year."]


def test_a_turned_page_reads_alike(read):
    text = put("This line runs on and on until at last it reaches\nOslo in Norway.", y=-100)
    assert lines_of(read(f"0 1 -1 0 0 0 cm {text}")[0]) == [
        "This line runs on and on until at last it reaches Oslo in Norway."
    ]


def test_scanned_pages_are_listed_and_blank_ones_are_not(read):
    recognised = PICTURE + put(
        "This page was scanned, and then read by OCR, which put all of its text behind the picture.\n" * 2
    )
    documents, (warning,) = read(put("First."), PICTURE, PICTURE + put("3", y=30), "", recognised, PICTURE)
    assert [document.source for document in documents] == ["report.pdf#page=1", "report.pdf#page=5"]
    assert warning.startswith("Skipped pages 2-3, 6 of report.pdf: scanned")


PLACES = st.tuples(
    st.sampled_from([72, 90, 200, 330]), st.sampled_from([-12, 0, 12, 12, 18, 40]), st.sampled_from([10, 10, 16])
)


@settings(max_examples=60, phases=[Phase.generate])
@given(
    st.lists(st.lists(st.tuples(PLACES, st.integers(1, 3), st.sampled_from("wW")), max_size=12), min_size=1, max_size=2)
)
def test_no_layout_loses_a_word(layout):
    pages, written = [], set()
    for number, rows in enumerate(layout, 1):
        lines, y = [], 600
        for (x, down, size), count, letter in rows:
            y -= down
            letter = letter if count == 1 else "1w"  # figures make no header, which an empty column would drop
            words = [Word(f"{letter}{len(written) + n}x", x + 70 * n, x + 70 * n + 30, y, size) for n in range(count)]
            written.update(word.text for word in words)
            lines.append(Line.of(words))
        pages.append(PageText(number, lines, 0, 800))
    assert set(re.findall(r"[wW]\d+x", repr(lay_out(pages)))) == {word.lstrip("1") for word in written}
