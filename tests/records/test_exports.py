"""Other tools' exports, in the shapes that their own documentation gives."""

import csv
import io
import json

import pytest

from localfact.errors import LocalfactError
from localfact.records import Columns, parse_row, read_rows

ANSWER = 'It is "late".\nVery.'
SAID = {"role": "assistant", "content": ANSWER}
ASKED = {"role": "user", "content": "When?"}
COMPLETION = {"model": "m", "choices": [{"message": SAID, "finish_reason": "stop"}]}
MESSAGE = {"type": "message", "role": "assistant", "model": "m", "content": [{"type": "text", "text": ANSWER}]}
OUTPUT = [{"type": "reasoning", "summary": []}, {**MESSAGE, "content": [{"type": "output_text", "text": ANSWER}]}]


def openai(body, status=200):
    return {"id": "batch_req_1", "custom_id": "q", "response": {"status_code": status, "body": body}, "error": None}


def promptfoo(**more):
    return {"provider": {"id": "m", "label": ""}, "prompt": {"raw": "When?"}, "success": False, **more}


def twice(value):
    return json.dumps(json.dumps(value))


BATCH, TRACE, RAG = {"id": "q", "model": "m"}, {"prompt": "When?"}, {"prompt": "When?", "context": ["A.", "B."]}
EXPORTS = {
    "openai": (openai(COMPLETION), BATCH),
    "openai responses": (openai({"object": "response", "model": "m", "output": OUTPUT, "text": {"format": {}}}), BATCH),
    "openai completions": (openai({"model": "m", "choices": [{"text": ANSWER}]}), BATCH),
    "anthropic": ({"custom_id": "q", "result": {"type": "succeeded", "message": MESSAGE}}, BATCH),
    "bedrock": ({"recordId": "q", "modelInput": {"messages": [ASKED]}, "modelOutput": MESSAGE}, BATCH | TRACE),
    "bedrock converse": (
        {"recordId": "q", "modelInput": {"messages": [ASKED]}, "modelOutput": {"output": {"message": SAID}}},
        {"id": "q"} | TRACE,
    ),
    "gemini": (
        {
            "key": "k",
            "request": {"contents": [{"role": "user", "parts": [{"text": "When?"}]}]},
            "response": {"candidates": [{"content": {"role": "model", "parts": [{"text": ANSWER}]}}]},
        },
        TRACE,
    ),
    "promptfoo, with a failed assertion": (
        promptfoo(response={"output": ANSWER}, error="Expected output to contain 5", vars={"context": ["A.", "B."]}),
        RAG | {"model": "m"},
    ),
    "promptfoo, with a chat": (
        promptfoo(response={"output": ANSWER}, prompt={"raw": json.dumps([ASKED])}),
        TRACE | {"model": "m"},
    ),
    "langfuse": ({"input": [ASKED], "output": SAID}, TRACE),
    "langfuse, encoded twice": ({"input": twice({"question": "When?"}), "output": twice(SAID)}, TRACE),
    "langfuse, texts as JSON": ({"input": '"When?"', "output": json.dumps(ANSWER)}, TRACE),
    "langfuse, a function": (
        {"input": {"args": ["When?"], "kwargs": {}}, "output": {"answer": ANSWER, "contexts": ["A.", "B."], "n": 2}},
        RAG,
    ),
    "langfuse, an agent": (
        {
            "input": {"messages": [ASKED]},
            "output": {"messages": [ASKED, *({"type": "tool", "content": text} for text in RAG["context"]), SAID]},
        },
        RAG,
    ),
    "langsmith": ({"inputs": {"question": "When?"}, "outputs": {"output": ANSWER}, "error": None}, TRACE),
    "phoenix spans": (
        {"context.span_id": "q", "attributes.input.value": "When?", "attributes.output.value": json.dumps(COMPLETION)},
        {"id": "q"} | TRACE,
    ),
    "deepeval": ({"input": "When?", "actual_output": ANSWER, "retrieval_context": "A.|B.", "context": None}, RAG),
    "deepeval, a run": (
        {"input": "When?", "actualOutput": ANSWER, "context": [], "retrievalContext": ["A.", "B."]},
        RAG,
    ),
    "deepeval, a conversation": ({"turns": [ASKED, {**SAID, "retrieval_context": ["A.", "B."]}]}, RAG),
}


def as_lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def as_csv(rows):
    writer = csv.DictWriter(text := io.StringIO(), list(dict.fromkeys(name for row in rows for name in row)))
    writer.writeheader()
    writer.writerows({k: json.dumps(v) if isinstance(v, dict | list) else v for k, v in row.items()} for row in rows)
    return text.getvalue()


def wrapped(rows):
    return json.dumps({"evalId": "e", "results": {"prompts": [{"raw": "{{q}}"}], "results": rows}}, indent=1)


def read(tmp_path, content, *mapped):
    (tmp_path / "export.dat").write_text(content, newline="")
    return list(read_rows(tmp_path / "export.dat", Columns.parse(mapped)))


@pytest.mark.parametrize("write", [as_lines, as_csv, wrapped])
@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_is_read_with_no_options(tmp_path, name, write):
    given, expected = EXPORTS[name]
    first, _ = read(tmp_path, write([given] * 2))
    assert (first.problem, first.ambiguity, first.earlier) == (None, None, ())
    record = first.record.model_dump(exclude_defaults=True)
    assert {"id": first.id, **record} == {"id": "1", "response": ANSWER, **expected}
    again = parse_row(first.fields, 1)
    assert (again.record, again.fields) == (first.record, first.fields)


@pytest.mark.parametrize("write", [as_lines, wrapped])
@pytest.mark.parametrize(
    ("failed", "why"),
    [
        (openai({"error": {"message": "No such model"}}, 404), "No such model"),
        ({"custom_id": "q", "response": None, "error": {"message": "Too late"}}, "Too late"),
        (openai({"choices": [{"message": {"role": "assistant", "content": None, "tool_calls": [{}]}}]}), "no text"),
        ({"custom_id": "q", "result": {"type": "errored", "error": {"error": {"message": "Too long"}}}}, "Too long"),
        ({"custom_id": "q", "result": {"type": "expired"}}, "expired"),
        ({"recordId": "q", "modelInput": {}, "error": {"errorMessage": "bad request"}}, "bad request"),
        (promptfoo(id="q", error="Timed out"), "Timed out"),
    ],
)
def test_a_request_that_failed_is_an_error_with_its_cause(tmp_path, failed, why, write):
    first, second = read(tmp_path, write([failed, openai(COMPLETION)]))
    assert (first.id, why in first.problem, second.problem) == ("q", True, None)
    assert parse_row(first.fields, 1).record is None


@pytest.mark.parametrize(
    "content",
    [
        as_lines([{"output": {"meta": "v2", "final text": {"body": ANSWER}}}]),
        as_lines([{"answer": {"answer": ANSWER, "reasoning": "It is dark."}}]),
        as_csv([{"input": "When?", "output": twice({"steps": [{"said": ANSWER}]})}]),
        as_lines([promptfoo(response={"output": {"summary": ANSWER}})]),
        as_lines([{"trace": {"end": {"said": ANSWER}}, "n": 1}]),
    ],
)
def test_an_unknown_shape_is_refused_with_a_map_that_works(tmp_path, content):
    with pytest.raises(LocalfactError) as refusal:
        read(tmp_path, content)
    path = str(refusal.value).replace("response=COLUMN", "").partition("--map response=")[2]
    path = path.split("'")[1] if path.startswith("'") else path.split()[0].rstrip(".")
    assert [row.record.response for row in read(tmp_path, content, f"response={path}")] == [ANSWER]


def test_an_answer_in_json_stays_as_it_is(tmp_path):
    answer = '{"name": "Ada Lund"}'
    assert parse_row({"response": answer}, 1).record.response == answer
    assert parse_row({"instruction": "Do.", "input": "It", "output": answer}, 1).record.response == answer
    assert parse_row({"input": "Quote him.", "output": '"No."'}, 1).record.response == '"No."'
    [row] = read(tmp_path, as_csv([{"input": "Who?", "output": answer}]), "response=output")
    assert (row.record.response, row.ambiguity) == (answer, None)


def test_a_table_in_a_context_is_not_cut_at_its_bars():
    table = "| Ship | Seats |\n|---|---|\n| Kestrel | 240 |"
    assert parse_row({"actual_output": "A.", "retrieval_context": table}, 1).record.context == table


def test_a_context_that_is_mapped_away_stays_away(tmp_path):
    given = {"retrieval_context": ["A."], "messages": [ASKED, {"role": "tool", "content": "B."}, SAID]}
    [row] = read(tmp_path, as_lines([given]), "context=")
    assert row.record.context is parse_row(row.fields, 1).record.context is None


def test_an_ambiguous_column_gets_one_warning_with_its_map(tmp_path, run_cli):
    (path := tmp_path / "qa.csv").write_text(as_csv([{"input": "?", "output": "2 + 2 = 4", "reference": "B."}] * 2))
    assert run_cli("check", path)[2].count("--map context=reference") == 1
    [row, _] = read_rows(path, Columns.parse(["context=reference"]))
    assert (row.record.context, row.record.reference, row.ambiguity) == ("B.", None, None)
    assert [row.ambiguity for row in read_rows(path, Columns.parse(["reference=reference"]))] == [None, None]


def test_a_context_that_hides_another_is_ambiguous():
    given = {"actual_output": "A.", "context": ["B."], "retrieval_context": ["C."]}
    assert "--map context=retrieval_context" in parse_row(given, 1).ambiguity
    assert parse_row({**given, "context": ["C."]}, 1).ambiguity is None
