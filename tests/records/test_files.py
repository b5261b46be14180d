import gzip
import io
import json
import tracemalloc
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from localfact.errors import LocalfactError
from localfact.files import json_scanner
from localfact.records import Columns, parse_row, read_rows, reading

FINE = {"response": "fïné"}


def rows_of(tmp_path, content, name="in.jsonl", mapped=()):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(read_rows(tmp_path / name, Columns.parse(mapped)))


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        (b'{"response": "cut', "not JSON"),
        (b'{"response": "a", "x": [1,', "not JSON"),
        (b'{"messages": [{"role": "user", "content": "?"}],', "not JSON"),
        (b'{"turns": [{"n": 1}],', "not JSON"),
        (b"Traceback (most recent call last):", "not JSON"),
        (b"[1]", "not a JSON object"),
        (b'{"prompt": "?"}', "no `response`"),
        (b'{"answer": "a", "Output": "b"}', "--map response="),
        (b'{"response": ["a"]}', "--map response=response.0"),
        (b'{"response": "a", "category": "poetry"}', "'poetry' is unknown"),
        (b'{"response": "a", "category": "grounded"}', "needs a `context`"),
        (b'{"messages": [{"role": "user", "content": "?"}]}', "no text of the assistant"),
        (b'{"response": "caf\xe9"}', "not UTF-8"),
        (b'{"response": "a", "x": ' + b"[" * 150 + b"]" * 150 + b"}", "nests deeper"),
        (b'{"response": "a", "x": ' + b"[" * 100_000, "too deeply nested"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else None,
)
@pytest.mark.parametrize("position", [0, 1, 2])
def test_a_bad_row_has_its_line_and_the_others_are_read(tmp_path, line, problem, position):
    lines = [json.dumps(FINE, ensure_ascii=False).encode()] * 2
    lines.insert(position, line)
    rows = rows_of(tmp_path, b"\n\n".join(lines))
    assert [row.line for row in rows if row.problem] == [2 * position + 1]
    assert problem in rows[position].problem
    assert len(rows) == 3


@pytest.mark.parametrize(
    ("content", "line"),
    [
        ('id,response\n1,"one\nmore"\n2,too,many\n3,three\n', 4),
        ('id,response\n1,one\n2,"never closed\n3,"three"\n', 3),
        ('id,response\n1,one\n2,"two\nsaid "this" too"\n3,three\n', 3),
        ("id,response\r\n1,one\r\n2\r\n3,three", 3),
        ('[\n {\n  "response": "one"\n },\n {\n  "response": oops\n },\n {\n  "response": "three"\n }\n]', 5),
        ('[{"response": "one"}, {"response": oops, "x": [{}, {}]}, {"response": "three"}]', 1),
        ('{"data": [\n{"response": "one"},\n{"response": "two},\n{"response": "three"}\n]}', 3),
    ],
)
def test_a_bad_row_of_a_table_or_list_costs_no_other(tmp_path, content, line):
    rows = rows_of(tmp_path, content)
    assert [row.problem and row.line for row in rows] == [None, line, None]
    assert rows[2].record.response == "three"


@pytest.mark.parametrize(
    "content",
    [
        '[\n{"response": "a"},\n{',
        '[{"response": "a"},',
        '{"data": [{"response": "a"}',
        gzip.compress(b"response\na\n")[:-4],
    ],
)
def test_a_file_that_is_cut_short_ends_in_an_error(tmp_path, content):
    assert [row.problem is None for row in rows_of(tmp_path, content)] == [True, False]


def zipped(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        (" \n", "is empty"),
        ("[]", "has no rows"),
        ("id,response\n", "has no rows"),
        ("a,b\n1,2\n", "among `a`, `b`; name it with --map"),
        ("text,kind\nWhy?,question\nSo.,answer\n", "among `text`, `kind`"),
        ('{"rows": [{"a": 1, "b": 2}], "n": 1}', "among `a`, `b`; rename one, or name it with --map"),
        ('{"asked": {"question": "?"}, "got": {"answer": "a"}}', "such as --map response=got.answer or"),
        ("answer,output\na,b\n", "any of `answer`, `output`; keep one, or choose with --map response="),
        ("response,response\na,b\n", "two columns named `response`"),
        (json.dumps({"train": [FINE], "test": [FINE]}), "both `train`, `test`"),
        ("Just a sentence.", "end a text's name in .txt"),
        (b"\x89PNG\r\n\x00\xff", "no form that can be checked"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "save it as .xlsx"),
        (b"PAR1 and no more", "cut short or damaged"),
        (zipped({"a.csv": "a"}), "no Excel workbook"),
        (zipped({"xl/workbook.xml": "<"}), "damaged workbook"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else None,
)
def test_a_file_with_no_records_is_refused_with_the_cause(tmp_path, content, cause):
    with pytest.raises(LocalfactError, match=r"in\.jsonl") as refusal:
        rows_of(tmp_path, content)
    assert cause in str(refusal.value)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("in.jsonl", '{"response": "a"}\n{"response": "' + "a" * 300_000, "row of over 100,000 characters at line 2"),
        ("in.csv", "response\na\n" + "a" * 300_000, "row of over 100,000 characters at line 3"),
        ("in.txt", "a " * 300_000, "row of over"),
        ("in.gz", gzip.compress(b'{"response": "a"}' + b"\n" * 3_000_000), "bomb"),
        ("in.xlsx", zipped({"xl/workbook.xml": " " * 3_000_000}), "bomb"),
    ],
    ids=lambda value: value[:8] if isinstance(value, str) else None,
)
def test_limits(tmp_path, monkeypatch, name, content, cause):
    for module in (reading, json_scanner):
        monkeypatch.setattr(module, "LONGEST_ROW", 100_000)
    monkeypatch.setattr(reading, "_HARMLESS_SIZE", 1_000_000)
    with pytest.raises(LocalfactError, match=cause):
        rows_of(tmp_path, content, name)


@pytest.mark.parametrize("name", ["list.json", "wrapper.json", "table.csv"])
def test_a_long_file_is_never_held_whole(tmp_path, name):
    texts = ["word " * 2000] * 600
    records = [{"response": text} for text in texts]
    forms = {"list.json": json.dumps(records), "wrapper.json": json.dumps({"data": records})}
    (tmp_path / name).write_text(forms.get(name) or "\n".join(["response", *texts]))
    tracemalloc.start()
    try:
        count, peak = sum(1 for _ in read_rows(tmp_path / name)), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert count == len(texts)
    assert peak < (tmp_path / name).stat().st_size / 2


@pytest.mark.parametrize(
    "record",
    [
        {"history": [{"question": "?", "answer": "old"}], "response": "new"},
        {"response": "new" * 200_000, "history": [{"answer": "old"}]},
        {"contexts": [{"answer": "old"}], "response": "new" * 200_000},
    ],
    ids=["short", "long", "long with a context"],
)
def test_a_record_with_a_list_of_its_own_is_no_wrapper(tmp_path, record):
    assert [row.record.response for row in rows_of(tmp_path, json.dumps(record))] == [record["response"]]


def test_a_code_page_is_found_also_far_into_a_file(tmp_path):
    text = "Мост через реку был построен в прошлом веке, и с тех пор не изменился."
    rows = rows_of(tmp_path, ("id;response\n" + f"1;{'a' * 1000}\n" * 100 + f"2;{text}").encode("cp1251"), "in.csv")
    assert rows[-1].record.response == text


def test_unquoted_cells_are_taken_as_they_are(tmp_path):
    assert rows_of(tmp_path, 'id\tanswer\n1\t"Yes," he said.\n')[0].record.response == '"Yes," he said.'
    assert [row.record.response for row in rows_of(tmp_path, "answer\nYes, it is.\n")] == ["Yes, it is."]


def test_cells_hold_lists_and_labels(tmp_path):
    content = (
        'answer;claims;samples;context;gold\na;"One.\nTwo.";[\'b\', 3];[1];"{""factual"": true}"\n;;c;{\'k\': 1};\n'
    )
    first, second = rows_of(tmp_path, content)
    assert (first.record.claims, first.record.samples, first.record.context) == (("One.", "Two."), ("b", "3"), "[1]")
    assert (first.fields["gold"], "gold" in first.record.model_dump()) == ({"factual": True}, False)
    assert (second.record.response, second.record.samples, second.record.context) == ("", ("c",), {"k": 1})


def test_map_settles_names_and_loses_no_column(tmp_path):
    record = {"response": "draft", "Final Text": "a", "meta": {"llm": ["m"]}, "category": "billing", "ok": "yes"}
    mapped = ["response=final_text", "Model=meta.llm.0", "category=", "gold.factual=ok"]
    [row] = rows_of(tmp_path, json.dumps(record), mapped=mapped)
    assert row.fields == {
        "response": "a",
        "unmapped_response": "draft",
        "model": "m",
        "meta": {"llm": ["m"]},
        "category": None,
        "unmapped_category": "billing",
        "gold": {"factual": "yes"},
    }
    assert parse_row(row.fields, 1).record == row.record


@pytest.mark.parametrize(
    ("mapped", "cause"),
    [(["context=docs"], "no column `docs` among `response`"), (["reply=a"], "FIELD"), (["id=a", "id=b"], "two")],
)
def test_a_wrong_map_is_refused(tmp_path, mapped, cause):
    with pytest.raises(LocalfactError, match=cause):
        rows_of(tmp_path, json.dumps(FINE), mapped=mapped)


@pytest.mark.parametrize(
    ("given", "fields"),
    [
        ({"Question": "q", "Response": "r", "answer": "x"}, {"prompt": "q", "response": "r", "answer": "x"}),
        ({"instruction": "Do.", "input": "It", "output": "r"}, {"prompt": "Do.\n\nIt", "input": "It", "response": "r"}),
        ({"answer": "r", "ground_truth": True}, {"response": "r", "ground_truth": True}),
        ({"answer": "r", "context": '["text"]'}, {"response": "r", "context": '["text"]'}),
    ],
)
def test_a_dictionary_takes_the_usual_names_too(given, fields):
    assert parse_row(given, 1).fields == parse_row(fields, 1).fields == fields


PIECES = ['{"response":', '{"messages":', '{"data":', '"choices":', '{"role":"user","content":', '"a"', "null", "1"]


@settings(max_examples=300)
@given(st.lists(st.sampled_from([*PIECES, *'[]{},\n\r"\\`/#;\t\0é', "response", '"columns":']), max_size=14))
def test_any_content_gives_rows_or_one_sentence(tmp_path_factory, pieces):
    try:
        rows = rows_of(tmp_path_factory.getbasetemp(), "".join(pieces))
    except LocalfactError as refusal:
        assert "in.jsonl" in str(refusal)
    else:
        assert all((row.record is None) != (row.problem is None) for row in rows)
