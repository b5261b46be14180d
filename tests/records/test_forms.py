"""One table of files: the same three records in every form, as people and programs save them."""

import bz2
import csv
import gzip
import io
import json
import sys

import openpyxl
import pyarrow
import pytest
from pyarrow import parquet

from localfact.records import parse_row, read_rows

CLEAN = [
    {"prompt": "The café’s price?", "response": "It is 4 €; “cheap”, or so.", "context": ["It's 4 €.", "B"], "x": "a"},
    {"prompt": "When?", "response": "1974", "context": ["In 1974."], "x": "b"},
    {"prompt": "Who?", "response": 'He said "naïve".\nTwice. ' + "Long. " * 50, "context": ["C"], "x": "c"},
]
NAMES = list(CLEAN[0])
OTHER_NAMES = ["User Input", "ANSWER", "retrievedContexts", "x"]


def cells(as_text=json.dumps):
    return [[row["prompt"], row["response"], as_text(row["context"]), row["x"]] for row in CLEAN]


def delimited(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return text.getvalue()


def workbook(*sheets):
    book = openpyxl.Workbook(write_only=True)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def as_parquet(rows):
    parquet.write_table(pyarrow.Table.from_pylist(rows), file := io.BytesIO())
    return file.getvalue()


def lines(rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


LINES, CSV, TSV = lines(CLEAN), delimited([NAMES, *cells()]), delimited([NAMES, *cells()], delimiter="\t")
NUMBERED = [[1974 if cell == "1974" else cell for cell in row] for row in cells()]
FILES = {
    "clean.jsonl": LINES,
    "bom-crlf-blank-lines.jsonl": ("\n \n" + LINES.replace("\n", "\r\n\r\n")).encode("utf-8-sig"),
    "cr.jsonl": LINES.replace("\n", "\r"),
    "utf-16.jsonl": LINES.encode("utf-16"),
    "utf-16-unmarked.jsonl": LINES.encode("utf-16-be"),
    "cp1252.jsonl": LINES.encode("cp1252"),
    "joined.jsonl": LINES.replace("\n{", "\n\ufeff{"),
    "comment.jsonl": f"# exported on Monday\n{LINES}",
    "other-names.jsonl": lines(dict(zip(OTHER_NAMES, row.values(), strict=True)) for row in CLEAN),
    "number.jsonl": LINES.replace('"1974"', "1974"),
    "trailing-commas.jsonl": LINES.replace("}\n", ",},\n"),
    "printed-by-python.jsonl": "\n".join(map(repr, CLEAN)),
    "indented.jsonl": "\n".join(json.dumps(row, indent=2) for row in CLEAN),
    "list.json": json.dumps(CLEAN),
    "fenced.json": f"```json\n{json.dumps(CLEAN, indent=2)}\n```",
    "wrapper.json": json.dumps({"model": "m", "meta": {"n": 3}, "data": CLEAN, "next": None}, indent=1),
    "deep-wrapper.json": json.dumps({"result": {"items": CLEAN}}),
    "pages.json": lines([{"data": CLEAN[:1]}, {"data": CLEAN[1:]}]),
    "frame-columns.json": json.dumps({name: {str(n): row[name] for n, row in enumerate(CLEAN)} for name in NAMES}),
    "frame-index.json": json.dumps(dict(enumerate(CLEAN))),
    "frame-lists.json": json.dumps({name: [row[name] for row in CLEAN] for name in NAMES}),
    "frame-split.json": json.dumps({"columns": NAMES, "index": [0, 1, 2], "data": cells(list)}),
    "frame-table.json": json.dumps({"schema": {"fields": [{"name": name} for name in NAMES]}, "data": CLEAN}),
    "clean.csv": CSV,
    "excel.csv": delimited([NAMES, *cells()], lineterminator="\r\n").encode("utf-8-sig"),
    "european.csv": ("sep=;\n" + delimited([OTHER_NAMES, *cells()], delimiter=";")).encode("cp1252"),
    "title-and-gaps.csv": delimited([["Answers", "", ""], ["Made", "May"], [], NAMES, [""] * 4, *cells(), [], [" "]]),
    "empty-columns.csv": delimited([["", *row, "", ""] for row in [NAMES, *cells()]]),
    "joined.csv": delimited([NAMES, *cells()[:1], NAMES, *cells()[1:]]),
    "pipes.csv": delimited([NAMES, *cells()], delimiter="|"),
    "fenced.csv": f"```csv\n{CSV}```\n",
    "python-lists.csv": delimited([NAMES, *cells(repr)]),
    "numpy-arrays.csv": delimited([NAMES, *cells(lambda texts: repr(texts).replace(", ", "\n "))]),
    "clean.tsv": TSV,
    "excel-unicode.txt": TSV.encode("utf-16"),
    "clean.xlsx": workbook([NAMES, *cells()]),
    "title-number-notes.xlsx": workbook([["Read me"]], [["Audit"], [], OTHER_NAMES, [], *NUMBERED, [None]]),
    "clean.parquet": as_parquet(CLEAN),
    "lines.jsonl.gz": gzip.compress(LINES.encode()),
    "table.csv.bz2": bz2.compress(CSV.encode()),
    "book.xlsx.gz": gzip.compress(workbook([NAMES, *cells()])),
    "really-lines.csv": LINES,
    "really-lines.txt": LINES,
    "really-csv.json": CSV,
    "really-tsv.xls": TSV,
    "really-xlsx.csv": workbook([NAMES, *cells()]),
    "really-parquet": as_parquet(CLEAN),
}


class Pipe(io.RawIOBase):
    """Gives a few bytes at a time, and cannot seek."""

    def __init__(self, content):
        self._content = io.BytesIO(content)

    def readable(self):
        return True

    def readinto(self, buffer):
        return self._content.readinto(memoryview(buffer)[:7])


@pytest.mark.parametrize("is_piped", [False, True], ids=["file", "piped"])
@pytest.mark.parametrize("name", FILES)
def test_every_form_gives_the_same_records(name, is_piped, tmp_path, monkeypatch):
    content = FILES[name] if isinstance(FILES[name], bytes) else FILES[name].encode()
    (tmp_path / name).write_bytes(content)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(Pipe(content))))
    rows = list(read_rows(None if is_piped else tmp_path / name))
    assert [(row.id, row.problem, row.fields) for row in rows] == [(str(n), None, r) for n, r in enumerate(CLEAN, 1)]
    assert [row.record for row in rows] == [parse_row(row, 1).record for row in CLEAN]


def said(role, content, **more):
    return {"role": role, "content": content, **more}


ASKED, ANSWERED = said("user", "Q?"), said("assistant", "A.")
CALL = said("assistant", None, tool_calls=[{"id": "1"}])
CHATS = {
    "plain": ({"messages": [said("system", "Be brief."), ASKED, ANSWERED]}, None),
    "bare list": ([ASKED, ANSWERED], None),
    "parts": (
        {
            "Messages": [
                said("user", [{"type": "image_url", "image_url": {"url": "x"}}, {"type": "text", "text": "Q?"}]),
                said("assistant", [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": "A."}]),
            ]
        },
        None,
    ),
    "tool": ({"messages": [ASKED, CALL, said("tool", "T."), ANSWERED]}, ["T."]),
    "tool as a part": (
        {"messages": [ASKED, said("user", [{"type": "tool_result", "content": "T."}]), ANSWERED]},
        ["T."],
    ),
    "own context": ({"messages": [ASKED, said("tool", "T."), ANSWERED], "contexts": ["C."]}, ["C."]),
    "unanswered thanks": ({"messages": [ASKED, ANSWERED, said("user", "Thanks")]}, None),
    "sharegpt": ({"conversations": [{"from": "human", "value": "Q?"}, {"from": "gpt", "value": "A."}]}, None),
    "gemini": ({"messages": [{"role": "user", "parts": [{"text": "Q?"}]}, {"role": "model", "parts": ["A."]}]}, None),
    "as text": ({"messages": json.dumps([ASKED, ANSWERED])}, None),
    "reply apart": ({"messages": [ASKED], "choices": [{"message": ANSWERED}]}, None),
    "request and reply": ({"request": {"messages": [ASKED]}, "response": {"choices": [{"message": ANSWERED}]}}, None),
    "prompt and completion": ({"prompt": [ASKED], "completion": [ANSWERED]}, None),
}


@pytest.mark.parametrize("write", [lambda row: lines([row] * 2), lambda row: json.dumps([row] * 2), json.dumps])
@pytest.mark.parametrize("name", CHATS)
def test_every_chat_log_gives_its_last_exchange(name, write, tmp_path):
    chat, context = CHATS[name]
    (tmp_path / "log.json").write_text(write(chat))
    rows = list(read_rows(tmp_path / "log.json"))
    assert len(rows) == (1 if write is json.dumps else 2)
    for row in rows:
        assert (row.fields["prompt"], row.fields["response"], row.record.context, row.notes) == (
            "Q?",
            "A.",
            context,
            (),
        )
        assert parse_row(row.fields, 1).record == row.record


TEXTS = [
    "[1] One.\r\nTwo.",
    "Answer, in short, is no.\nThe reason, I think, is cost.\n",
    "# Title\n\n| Question | Answer |\n|---|---|\n| Why? | So. |\n",
    "Save this:\n\n```csv\nquestion,answer\nWhy?,So.\nHow?,Thus.\n```\n",
    'Send this:\n```json\n{"answer": 4}\n```\nIt works.',
    "Answer\n\nParis is in France.\n",
    "Paris, France\nRome, Italy\n",
    "1974",
]


@pytest.mark.parametrize("name", ["answer.md", "answer.txt", None])
@pytest.mark.parametrize("text", TEXTS)
def test_a_text_is_one_response_with_its_line_ends_kept(text, name, tmp_path, monkeypatch):
    (tmp_path / str(name)).write_bytes(text.encode("utf-16"))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
    [row] = read_rows(name and tmp_path / name)
    assert (row.id, row.record.response) == (name or "1", text)


def test_a_very_long_cell_is_read_whole(tmp_path):
    text = 'A "line".\n' * 100_000
    (tmp_path / "in.csv").write_text(delimited([["id", "response"], [1, text], [2, "Short."]]))
    assert [row.record.response for row in read_rows(tmp_path / "in.csv")] == [text, "Short."]


def test_a_workbooks_cells_are_read_as_they_are_shown(tmp_path):
    book = openpyxl.Workbook()
    for row in (["response"], ["=2+2 is 4"], [0.25], ["a_x000D_\nb"], ["x" * 32767]):
        book.active.append(row)
    book.active["A3"].number_format = "0%"
    book.create_sheet("More").append(["Answer"])
    book["More"].append([True])
    book.save(tmp_path / "in.xlsx")
    rows = list(read_rows(tmp_path / "in.xlsx", warn=(warnings := []).append))
    assert [row.record.response[:9] for row in rows] == ["=2+2 is 4", "25%", "a\r\nb", "x" * 9, "true"]
    assert [(row.line, row.fields["sheet"]) for row in rows[-2:]] == [(5, "Sheet"), (2, "More")]
    assert ["row 5" in warnings[0], "all are read" in warnings[1]] == [True, True]


def test_a_check_sees_lines_that_end_in_cr_as_lines():
    text = "Fares rose.\r\r| Route | Fare |\r|---|---|\r\n| Oslo | 90 |"
    row = parse_row({"response": text, "context": [text]}, 1)
    seen = "Fares rose.\n\n| Route | Fare |\n|---|---|\r\n| Oslo | 90 |"
    assert (row.record.response, row.record.context, row.fields["response"]) == (seen, [seen], text)
