import json

import pytest

from localfact.errors import LocalfactError
from localfact.records import read_rows

RECORDS = [{"id": 7, "response": "Café\u2028au lait"}, {"response": "Two", "category": "kbqa"}]
LINES = "\n".join(json.dumps(record, ensure_ascii=False) for record in RECORDS)


def rows_of(tmp_path, content, name="in.jsonl"):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(read_rows(tmp_path / name))


@pytest.mark.parametrize(
    "content",
    [
        LINES,
        LINES.encode("utf-8-sig"),
        LINES.encode("utf-16"),
        "\n \n" + LINES.replace("\n", "\r\n\r\n") + "\r\n",
        LINES.replace("\n", "\r"),
        LINES.replace('"response"', '"Response"').replace("kbqa", " KBQA"),
        json.dumps(RECORDS),
        f"# exported on Monday\n{LINES}",
        f"```json\n{json.dumps(RECORDS, indent=2)}\n```",
        json.dumps(RECORDS, indent=2),
        "\n".join(json.dumps(record, indent=2) for record in RECORDS),
    ],
)
def test_one_content_saved_many_ways_reads_the_same(tmp_path, content):
    rows = rows_of(tmp_path, content)
    assert [(row.id, row.record.response, row.record.category) for row in rows] == [
        ("7", "Café\u2028au lait", None),
        ("2", "Two", "kbqa"),
    ]


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        (b'{"response": "cut', "not JSON"),
        (b"[1]", "not a JSON object"),
        (b'{"prompt": "?"}', "no `response`"),
        (b'{"response": ["a"]}', "response: Input should be a valid string"),
        (b'{"response": "a", "category": "poetry"}', "'poetry' is unknown"),
        (b'{"response": "a", "category": "grounded"}', "needs a `context`"),
        (b'{"response": "caf\xe9"}', "not UTF-8"),
        (b'{"response": "a", "x": ' + b"[" * 150 + b"]" * 150 + b"}", "nests deeper"),
    ],
    ids=lambda value: str(value)[:30],
)
@pytest.mark.parametrize("position", [0, 1])
def test_a_bad_row_has_its_line_and_the_others_are_read(tmp_path, line, problem, position):
    lines = [b'{"response": "fine"}'] * 2
    lines.insert(position, line)
    rows = rows_of(tmp_path, b"\n\n".join(lines))
    assert [row.line for row in rows if row.problem] == [2 * position + 1]
    assert problem in rows[position].problem
    assert len(rows) == 3


@pytest.mark.parametrize("content", ["", " \n", "[]", "a,b\n1,2\n", b"\x89PNG\r\n\x00\xff", '[\n{"response": "a"},\n{'])
def test_a_file_with_no_records_is_refused(tmp_path, content):
    with pytest.raises(LocalfactError, match=r"in\.jsonl"):
        rows_of(tmp_path, content)


def test_a_text_file_is_one_response_with_its_line_ends_kept(tmp_path):
    [row] = rows_of(tmp_path, "[1] One.\r\nTwo.", "answer.md")
    assert row.record.response == "[1] One.\r\nTwo."


def test_labels_never_reach_a_checker_but_are_kept(tmp_path):
    [row] = rows_of(tmp_path, '{"response": 1974, "gold": {"factual": true}}')
    assert (row.record.response, row.fields["gold"]) == ("1974", {"factual": True})
    assert "gold" not in row.record.model_dump()
