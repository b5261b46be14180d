import pytest

from localfact.errors import LocalfactError
from tests.support.dumps import json_lines, read, write


def test_the_source_is_the_id_or_the_url_or_the_line(tmp_path):
    content = json_lines({"id": 0, "url": "u", "text": "A."}, {"url": "https://example.org", "text": "B."})
    documents, warnings = read(write(tmp_path / "rows", content + '\n{"text": "C."}\n{"id": 1.10, "text": "D."}'))
    assert [document.source for document in documents] == ["0", "https://example.org", "rows:4", "1.10"]
    assert not warnings


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends(tmp_path, encoding, newline):
    content = json_lines({"Title": "Zoë\0", "text": "One  line.\n\nДва.", "date": "2021/3/4"}, {"text": "B."})
    (first, _), warnings = read(write(tmp_path / "rows", content.replace("\n", newline).encode(encoding)))
    assert (first.title, first.blocks[0].lines, first.date) == ("Zoë", ["One line.", "Два."], "2021-03-04")
    assert not warnings


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (b'{"text": "cut', "not valid JSON"),
        (b'[{"text": "A."}]', "not a JSON object"),
        (b'{"body": "A."}', "has no `text`"),
        (b'{"text": 3}', "no string or list"),
        (b'{"text": ["A.", {"words": "B."}]}', "has no `text`"),
        (b'{"text": " "}', "is empty"),
        (b'{"text": "caf\xe9"}', "not UTF-8"),
    ],
)
def test_a_malformed_row_is_skipped_by_its_line_number(tmp_path, row, cause):
    documents, warnings = read(write(tmp_path / "rows", row + b'\n{"text": "Good."}\n' + row))
    assert len(documents) == 1
    assert [cause in warning for warning in warnings] == [True, True]
    assert "line 1" in warnings[0] and "line 3" in warnings[1]


def test_a_text_may_be_a_list_of_sections(tmp_path):
    youth = {"section_title": "Youth", "paragraphs": ["C.", "D."]}
    row = {
        "text": ["A.", None, {"heading": "Life", "text": "B.", "sections": [youth]}, {"title": "Work", "text": "E."}]
    }
    [document], warnings = read(write(tmp_path / "rows", json_lines(row)))
    sections = [(block.section, block.lines) for block in document.blocks]
    assert sections == [(None, ["A."]), ("Life", ["B."]), ("Life / Youth", ["C.", "D."]), ("Work", ["E."])]
    assert not warnings


def test_an_ambiguous_date_is_not_guessed(tmp_path):
    documents, (warning,) = read(write(tmp_path / "rows", json_lines(*[{"text": "A.", "date": "03/04/2021"}] * 2)))
    assert [document.date for document in documents] == [None, None]
    assert "line 1" in warning


def test_a_json_array_is_told_how_to_become_lines(tmp_path):
    with pytest.raises(LocalfactError, match="one object on each line"):
        read(write(tmp_path / "rows.json", '[\n{"text": "A."},\n{"text": "B."}\n]'))
