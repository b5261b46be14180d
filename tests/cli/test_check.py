import json
import subprocess
import sys

import pytest

RIGHT = {"response": "The mill closed in 1931.", "context": "The mill closed in 1931."}
WRONG = RIGHT | {"response": "The mill closed in 1950."}


@pytest.fixture
def records(tmp_path):
    def write(*rows):
        path = tmp_path / "in.jsonl"
        path.write_text("".join((row if isinstance(row, str) else json.dumps(row)) + "\n" for row in rows))
        return path

    return write


def test_a_verdict_a_score_and_a_source_are_printed(run_cli, small_index):
    status, out, err = run_cli("check", "--index", small_index, "--text", "Nadia Ferro was born in 1949.")
    assert status == 0
    for part in ("refuted 0.0", "the source says 1951", "“She was born in Turin in 1951.”", "page:Nadia Ferro"):
        assert part in out
    assert "factuality: 0.0%" in err


def test_bad_rows_become_errors_and_the_run_goes_on(run_cli, records, tmp_path):
    source = records(RIGHT, "{broken", RIGHT | {"category": "poetry"}, WRONG)
    status, out, _ = run_cli("check", source, "-o", tmp_path / "out.jsonl", "--fail-under", "claims=1")
    results = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    assert (status, out) == (3, "")
    assert [(one["verdict"], one["error"] and one["error"]["line"]) for one in results] == [
        ("supported", None),
        ("error", 2),
        ("error", 3),
        ("refuted", None),
    ]
    assert json.loads((tmp_path / "out.run.json").read_text())["signature"] == results[0]["signature"]


@pytest.mark.parametrize(("bar", "expected"), [("claims=0.5", 0), ("claims=0.6", 1), ("responses=0.9", 1)])
def test_fail_under(run_cli, records, bar, expected):
    assert run_cli("check", records(RIGHT, WRONG), "--fail-under", bar)[0] == expected


def test_an_earlier_output_and_the_input_are_safe(run_cli, records, tmp_path):
    source, output = records({"response": ""}, {"response": ""}), tmp_path / "out.jsonl"
    output.write_text("earlier\n")
    assert run_cli("check", source, "-o", output)[0] == 2
    assert run_cli("check", source, "-o", source, "--overwrite")[0] == 2
    assert output.read_text() == "earlier\n"
    assert run_cli("check", source, "-o", output, "--overwrite", "--limit", "1")[0] == 0
    assert json.loads(output.read_text())["verdict"] == "no_claims"


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["absent.jsonl"],
        ["--text", "a", "--index", "absent"],
        ["--text", "a", "--profile", "absent"],
        ["--text", "a", "--judge", "cascade"],
        ["--text", "a", "--fail-under", "90"],
    ],
)
def test_an_expected_failure_is_one_sentence(run_cli, arguments):
    status, out, err = run_cli("check", *arguments)
    assert (status, out, err.count("\n")) == (2, "", 1)


def test_a_missing_model_ends_the_run_and_names_the_fix(run_cli, records, tmp_path):
    config = tmp_path / "models.yaml"
    config.write_text("profiles: {own: {extends: cpu, nli: [{name: localfact-tests/absent, revision: main}]}}")
    status, _, err = run_cli("check", records(RIGHT), "--config", config)
    assert (status, "localfact models pull" in err) == (2, True)
    assert "missing  localfact-tests/absent" in run_cli("models", "list", "--config", config)[1]


def test_checked_text_cannot_drive_the_terminal(run_cli):
    _, out, _ = run_cli("check", "--text", "The mill \x1b[2Jclosed [bold]early[/bold].")
    assert "\x1b" not in out
    assert "[bold]early[/bold]" in out


def test_the_demo_shows_every_category_and_verdict(run_cli):
    status, out, _ = run_cli("demo")
    assert status == 0
    for part in ("(kbqa)", "(grounded)", "(math)", "(code)", "(scientific)", "supported", "refuted", "unverified"):
        assert part in out


WATCHED = """
import sys
from localfact.cli import main

def watch(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname"):
        print("NETWORK", arguments, file=sys.stderr)
        raise OSError("no network in this test")

sys.addaudithook(watch)
try:
    main()
finally:
    print("MODEL RUNTIME" * bool({"torch", "onnxruntime"} & set(sys.modules)), file=sys.stderr)
"""


def test_checking_standard_input_opens_no_connection(small_index):
    command = [sys.executable, "-c", WATCHED, "check", "-", "--json", "--index", small_index]
    run = subprocess.run(command, input='{"response": "Saltmarsh is a novel."}', capture_output=True, text=True)
    assert json.loads(run.stdout)["verdict"] == "supported"
    assert "NETWORK" not in run.stderr
    assert "MODEL RUNTIME" in run.stderr


def test_help_loads_no_model_runtime():
    run = subprocess.run([sys.executable, "-c", WATCHED, "--help"], capture_output=True, text=True, check=True)
    assert "MODEL RUNTIME" not in run.stderr
