import io
import json
import resource
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress

import pytest

from localfact.cli import progress
from localfact.cli.output import ResultsFile
from localfact.types import Role
from tests.support.llm_server import DROP

ROWS = [{"id": n % 7, "response": f"{n} + 2 = {n + 2 + (n == 1)}", "category": "math"} for n in range(40)]
ASKING = [row | {"response": f"Twelve shared by {n + 1} gives each some 5."} for n, row in enumerate(ROWS)]
COMMAND = [sys.executable, "-c", "from localfact.cli import main; main()"]


def write(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


@pytest.fixture
def source(tmp_path):
    return write(tmp_path / "in.jsonl", ROWS)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.jsonl"


@pytest.fixture
def unbroken(run_cli, source, out):
    """The bytes and the summary of a whole run, whose files are left in place."""
    _, _, summary = run_cli("check", source, "-o", out)
    return out.read_bytes(), summary


class Llm:
    """Finds no calculation. It drops the requests whose rows are `dead`, and waits at the one that is `slow`."""

    def __init__(self, start, folder):
        self.dead, self.slow, self.reached, self.released = (), None, threading.Event(), threading.Event()
        self.server = start(self.answer)
        own = {"extends": "cpu", "llm": {"backoff_seconds": 0, "roles": dict.fromkeys(Role, True)}}
        (folder / "models.yaml").write_text(json.dumps({"profiles": {"own": own}}))
        self.source = write(folder / "asking.jsonl", ASKING)
        self.check = ["check", self.source, "--no-cache", "--llm", self.server.url, "--config", folder / "models.yaml"]

    def answer(self, call):
        row = next(n for n, row in enumerate(ASKING) if row["response"] in json.dumps(call.data))
        if row == self.slow:
            self.reached.set()
            self.released.wait(120)
            return DROP
        return DROP if row in self.dead else {"calculations": []}

    def kill_at(self, row, written, *options, meanwhile=lambda: None):
        """Once the rows before it are in the file `written`."""
        self.slow, self.reached, self.released = row, threading.Event(), threading.Event()
        with subprocess.Popen([*COMMAND, *map(str, [*self.check, *options])]) as run:
            try:
                assert self.reached.wait(120)
                for _ in range(1200):
                    if written.exists() and written.read_text().count("\n") >= row:
                        break
                    time.sleep(0.1)
                meanwhile()
            finally:
                run.kill()
        self.slow = None
        self.released.set()
        assert run.returncode == -signal.SIGKILL


@pytest.fixture
def llm(scripted_llm, tmp_path):
    return Llm(scripted_llm, tmp_path)


def test_a_killed_run_and_its_killed_resume_end_as_an_unbroken_run(run_cli, llm, out, tmp_path):
    assert run_cli(*llm.check, "-o", tmp_path / "whole.jsonl")[0] == 0

    def a_second_run_is_refused():
        for option in ("--resume", "--overwrite"):
            status, _, err = run_cli(*llm.check, "-o", out, option)
            assert (status, "Another run is writing" in err) == (2, True)

    llm.dead = set(range(2, 30)) - {9}
    llm.kill_at(35, out, "-o", out, meanwhile=a_second_run_is_refused)
    assert len(out.read_text().splitlines()) == 35
    assert json.loads(out.with_suffix(".run.json").read_text())["finished"] is None

    llm.dead = {3}
    llm.kill_at(25, tmp_path / "out.jsonl.resuming", "-o", out, "--resume", meanwhile=a_second_run_is_refused)

    llm.dead, asked = (), len(llm.server.calls)
    status, _, err = run_cli(*llm.check, "-o", out, "--resume")
    assert (status, out.read_bytes()) == (0, (tmp_path / "whole.jsonl").read_bytes())
    assert "29 results kept, 6 to retry, 5 still to do" in err
    assert len(llm.server.calls) - asked == 11
    assert sorted(path.name for path in tmp_path.glob("out.*")) == ["out.jsonl", "out.run.json"]


def test_an_error_beside_a_refuted_claim_is_retried_and_its_failure_was_not_cached(run_cli, llm, out):
    write(llm.source, [ASKING[0], ASKING[1] | {"response": ASKING[1]["response"] + " And 2 + 2 = 5."}, ASKING[2]])
    check = [word for word in llm.check if word != "--no-cache"]

    def run(*options):
        status = run_cli(*check, "-o", out, *options)[0]
        line = json.loads(out.read_text().splitlines()[1])
        return status, line["verdict"], line["error"] is not None

    llm.dead = {1}
    assert run() == run("--replay", "--overwrite") == (3, "refuted", True)
    llm.dead = ()
    assert run("--resume") == run("--replay", "--overwrite") == (0, "refuted", False)


def test_a_step_that_rules_stood_in_for_is_an_error_until_it_is_done(run_cli, scripted_llm, out, small_index):
    replies = [(400, "broken")]
    server = scripted_llm(lambda call: replies[-1])
    said = "The Lune viaduct, a railway bridge, opened in 1902."
    check = ["check", "--text", said, "--index", small_index, "--llm", server.url, "--judge", "nli", "-o", out]
    assert (run_cli(*check)[0], json.loads(out.read_text())["verdict"]) == (3, "error")
    replies.append({"claims": []})
    assert (run_cli(*check, "--resume")[0], json.loads(out.read_text())["verdict"]) == (0, "supported")


def test_a_score_that_lacks_one_draw_is_an_error_and_only_that_draw_is_repeated(run_cli, scripted_llm, out, tmp_path):
    faults = [(400, "broken")]

    def script(call):
        if call.prompt != "sample":
            return {"agrees": "yes"}
        with suppress(IndexError):
            return faults.pop()
        return {"answer": "In 1931."}

    server = scripted_llm(script)
    source = write(tmp_path / "in.jsonl", [{"prompt": "When did it close?", "response": "It closed in 1931."}])
    score = ["score", source, "--metrics", "self_evaluation", "--samples", 3, "--llm", server.url, "-o", out]
    assert (run_cli(*score)[0], json.loads(out.read_text())["metrics"]) == (3, {"self_evaluation": 1})
    assert (run_cli(*score, "--resume")[0], json.loads(out.read_text())["details"]["samples"]) == (0, 3)
    assert sum(call.prompt == "sample" for call in server.calls) == 4


def test_a_dead_server_is_not_retried_for_every_row(run_cli, llm, out):
    llm.dead = range(40)
    status, _, err = run_cli(*llm.check, "-o", out)
    assert (status, "--resume" in err) == (3, True)
    assert len(llm.server.calls) <= 32 * 4 + 8
    llm.dead = ()
    assert run_cli(*llm.check, "-o", out, "--resume")[0] == 0


@pytest.mark.parametrize("draft", [None, 0, 0.1, 0.7])
@pytest.mark.parametrize("cut", [0, 3, "a line", "a line but its end", 5000, -1, None])
def test_files_cut_anywhere_are_finished_and_summed_up_whole(run_cli, source, out, unbroken, cut, draft):
    whole, summary = unbroken
    cut = {"a line": whole.index(b"\n") + 1, "a line but its end": whole.index(b"\n")}.get(cut, cut)
    out.write_bytes(whole[:cut])
    if draft is not None:
        out.with_name("out.jsonl.resuming").write_bytes(whole[: int(draft * len(whole[:cut]))])
    status, _, err = run_cli("check", source, "-o", out, "--resume", "--fail-under", "claims=1")
    assert (status, out.read_bytes()) == (1, whole)
    assert summary in err


def test_a_full_disk_is_one_sentence_and_can_be_resumed(run_cli, source, out, unbroken):
    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (6000, 6000))

    out.unlink()
    command = [*COMMAND, "check", source, "-o", out]
    run = subprocess.run(command, preexec_fn=fill_disk, capture_output=True, text=True)
    assert (run.returncode, run.stderr.count("\n"), "--resume" in run.stderr, out.stat().st_size) == (2, 1, True, 6000)
    assert run_cli("check", source, "-o", out, "--resume")[0] == 0
    assert out.read_bytes() == unbroken[0]


def test_ctrl_c_names_resume(run_cli, source, out, monkeypatch):
    monkeypatch.setattr(ResultsFile, "add", lambda *_: signal.default_int_handler(signal.SIGINT, None))
    status, _, err = run_cli("check", source, "-o", out)
    assert (status, err.count("\n"), "--resume" in err) == (130, 1, True)


@pytest.mark.parametrize(
    ("rows", "options", "cause"),
    [
        ([ROWS[1], *ROWS[1:]], [], "record 1 is not"),
        ([*ROWS[:-1], ROWS[0]], [], "input has changed"),
        ([*ROWS, ROWS[0]], [], "input has changed"),
        (ROWS, ["--limit", "2"], "record 3 is not"),
        (ROWS, ["--config", "strict.yaml"], "has changed (its settings.thresholds.supported is "),
        (ROWS, ["--overwrite"], "leave out --overwrite"),
    ],
)
def test_another_input_or_signature_is_refused(run_cli, source, out, unbroken, monkeypatch, rows, options, cause):
    monkeypatch.chdir(out.parent)
    out.with_name("strict.yaml").write_text("profiles: {strict: {extends: cpu, thresholds: {supported: 0.99}}}")
    out.write_bytes(unbroken[0][:5000])
    run_file = out.with_suffix(".run.json").read_bytes()
    status, _, err = run_cli("check", write(source, rows), "-o", out, "--resume", *options)
    assert (status, err.count("\n"), cause in err) == (2, 1, True)
    assert (out.read_bytes(), out.with_suffix(".run.json").read_bytes()) == (unbroken[0][:5000], run_file)


@pytest.mark.parametrize("content", ["my notes", '{"response": "a"}\n'])
def test_resume_never_replaces_another_file(run_cli, source, out, content):
    out.write_text(content)
    assert run_cli("check", source, "-o", out, "--resume")[0] == 2
    assert out.read_text() == content


def test_standard_input_and_unreadable_rows_resume(run_cli, out, monkeypatch):
    def check(*options):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"n,reply\n1,1+1=2\n2,a,b\n3,2+2=4\n")))
        return run_cli("check", "-", "-o", out, "--map", "id=n", *options)[0], out.read_bytes()

    status, whole = check()
    out.write_bytes(whole[:-9])
    assert (status, whole) == check("--resume") == (3, whole)


def test_score_resumes_too(run_cli, out, tmp_path):
    source = write(tmp_path / "in.jsonl", [{"text": f"A cat {n}", "ground_truth": "A cat"} for n in range(3)])
    score = ["score", source, "--map", "response=text", "--metrics", "chrf", "-o", out]
    printed, whole = run_cli(*score)[1], out.read_bytes()
    out.write_bytes(whole[:-9])
    assert (*run_cli(*score, "--resume")[:2], out.read_bytes()) == (0, printed, whole)
    assert run_cli(*score, "--resume", "--metrics", "bleu")[0] == 2


def test_eval_reads_a_table_with_map_and_its_own_results(run_cli, out, tmp_path):
    (tmp_path / "set.csv").write_text("text;right\n1 + 1 = 2;TRUE\n1 + 1 = 3;FALSE\n")
    evaluate = ["eval", tmp_path / "set.csv", "--map", "response=text", "--map", "gold.factual=right"]
    assert (run_cli(*evaluate, "-o", out)[0], run_cli(*evaluate, "--results", out)[0]) == (0, 0)
    assert [json.loads(line)["input"]["response"] for line in out.read_text().splitlines()] == [
        "1 + 1 = 2",
        "1 + 1 = 3",
    ]


def test_a_log_gets_the_time_left_by_this_runs_pace(monkeypatch, capsys):
    monkeypatch.setattr(progress, "monotonic", iter([0, 50, 120]).__next__)
    with progress.record_progress(1000, kept=900) as advance:
        advance()
        advance()
    assert capsys.readouterr().err == "902 of 1,000 records, about 1:38:00 left\n"


def test_an_overwritten_file_becomes_private(run_cli, source, out):
    out.write_text("old\n")
    out.chmod(0o644)
    run_cli("check", source, "-o", out, "--overwrite")
    assert out.stat().st_mode & 0o777 == 0o600
