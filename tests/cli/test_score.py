import json
import os
import re
import subprocess
import sys

import pytest
from lxml import html

from localfact.cli import main

MARKUP = '<img src=x onerror="alert(1)"></td><script>alert(2)</script>'
ROWS = [
    {"id": "same", "response": "The mill closed in 1931.", "reference": "The mill closed in 1931."},
    {"id": "near", "response": "The mill closed in 1954.", "reference": "The mill closed in 1931."},
    {"id": "<b>far\x1b[2J", "response": MARKUP, "reference": "The mill closed in 1931."},
    {"id": "alone", "response": "There is nothing to compare this with."},
]


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.jsonl").write_text("".join(json.dumps(row) + "\n" for row in ROWS))

    def run(command):
        with pytest.raises(SystemExit) as stop:
            main(command.split())
        return stop.value.code, *capsys.readouterr()

    return run


def listed(output, heading):
    return [line.split()[0] for line in output.partition(heading)[2].splitlines()[1:]]


def test_scores_are_written_with_their_run_file(run, tmp_path):
    status, output, _ = run("score in.jsonl --metrics bleu,chrf -o out.jsonl")
    lines = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    assert status == 0
    assert [line["input"] for line in lines] == ROWS
    assert (lines[0]["format"], lines[0]["metrics"]) == (1, {"bleu": 1, "chrf": 1})
    assert lines[3]["metrics"] == {"bleu": None, "chrf": None}
    assert json.loads((tmp_path / "out.run.json").read_text())["signature"] == lines[0]["signature"]
    assert "bleu: 3 of 4 records" in output
    assert sum(map(int, re.findall(r"to +\d\.\d\d +(\d+)", output))) == 6
    assert "\x1b" not in output


@pytest.mark.parametrize(
    ("options", "heading", "ids"),
    [
        ("", "Suspects (chrf < 0.2): 1 of 4", [r"<b>far\x1b[2J"]),
        ("--below bleu=0.9", "Suspects (bleu < 0.9): 2 of 4", [r"<b>far\x1b[2J", "near"]),
        ("--worst 9", "Worst by chrf (1 without it left out)", [r"<b>far\x1b[2J", "near", "same"]),
        ("--worst 1", "Worst by chrf", [r"<b>far\x1b[2J"]),
    ],
)
def test_suspects_are_listed_and_a_null_is_not_low(run, options, heading, ids):
    assert listed(run(f"score in.jsonl --metrics bleu,chrf {options}")[1], heading) == ids


def test_json_output_holds_lines_alone(run):
    _, output, errors = run("score in.jsonl --metrics bleu --json --limit 2")
    assert [json.loads(line)["id"] for line in output.splitlines()] == ["same", "near"]
    assert "bleu: 2 of 2 records" in errors


def test_a_bad_row_gives_status_3(run, tmp_path):
    (tmp_path / "in.jsonl").write_text('{"response": "a", "prompt": "a"}\n{"response": \n')
    status, _, errors = run("score in.jsonl --metrics bleu")
    assert status == 3
    assert "Records with an error: 1 of 2" in errors


def test_the_report_draws_each_metric_and_keeps_text_as_text(run, tmp_path):
    run("score in.jsonl --metrics bleu,chrf,self_evaluation -o a.jsonl")
    run("score in.jsonl --metrics bleu -o b.jsonl")
    assert run("report a.jsonl b.jsonl -o out.html")[0] == 0
    page = html.fromstring((tmp_path / "out.html").read_bytes())
    assert page.xpath("//div/h3/text()") == ["bleu", "chrf", "self_evaluation", "bleu"]
    assert [len(one.xpath(".//rect[@height > 0]")) for one in page.xpath("//div[h3]")] == [3, 3, 0, 3]
    assert MARKUP in page.xpath("//dd/bdi/text()")
    assert page.xpath("//img | //dd//script") == []


def test_check_sums_up_consistency_apart_from_factuality(run, tmp_path):
    record = {"response": "The mill closed in 1931.", "response2": "The mill closed in 1931."}
    (tmp_path / "in.jsonl").write_text(json.dumps(record))
    status, _, errors = run("check in.jsonl --fail-under claims=0.5 -o results.jsonl")
    assert status == 1
    assert "Claim-level factuality: n/a" in errors
    assert "Agreement with samples, which is not factuality: 100.0%" in errors


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("score", "Name what to score"),
        ("score in.jsonl --metrics rouge", "no metric 'rouge'"),
        ("score in.jsonl --below bleu", "write METRIC=X"),
        ("score in.jsonl --below bleu=30", "from -1 to 1"),
        ("score in.jsonl --below bleu=nan", "from -1 to 1"),
        ("score in.jsonl --metrics bleu --below chrf=0.5", "add it to --metrics"),
        ("score in.jsonl --samples 3", "needs an LLM"),
        ("check in.jsonl --samples 3", "needs an LLM"),
        ("score in.jsonl -o in.jsonl", "is the input"),
    ],
)
def test_bad_usage_is_one_sentence(run, tmp_path, command, message):
    status, _, errors = run(command)
    assert (status, errors.count("\n")) == (2, 1)
    assert message in errors
    assert [path.name for path in tmp_path.iterdir()] == ["in.jsonl"]


@pytest.mark.parametrize("option", ["--json", "--worst=1"])
def test_an_ascii_terminal_gets_escapes(option):
    record = {"response": "Мост 桥 🌉 é", "reference": "Мост"}
    command = [sys.executable, "-c", "from localfact.cli import main; main()", "score", "-", "--metrics=chrf", option]
    environment = {**os.environ, "PYTHONIOENCODING": "ascii"}
    done = subprocess.run(command, input=json.dumps(record).encode(), capture_output=True, env=environment, check=True)
    assert json.loads(done.stdout)["input"] == record if option == "--json" else rb"\u6865" in done.stdout
