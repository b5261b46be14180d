"""What a command overwrites outlives a disk that fills. The limit on a file's size stands in for the disk."""

import json
import re
import resource
from contextlib import contextmanager
from pathlib import Path

import pytest

from localfact.cli.output import ResultsFile
from localfact.cli.writing import write_private
from tests.support.results import result, save

ROWS = [{"response": f"{n} + 2 = {n + 2}", "category": "math", "gold": {"factual": True}} for n in range(30)]


@contextmanager
def room_for(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def files():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


@pytest.fixture(autouse=True)
def earlier(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in.jsonl").write_text("".join(json.dumps(row) + "\n" for row in ROWS))
    save(Path("out.jsonl"), [result(n, "refuted") for n in range(20)])


@pytest.mark.parametrize("room", [0, 500])
@pytest.mark.parametrize(
    "command",
    ["report out.jsonl -o r.html", "report out.jsonl -o r.csv", "report out.jsonl -o r.md", "eval in.jsonl -o r.jsonl"],
)
def test_a_full_disk_leaves_all_as_it_was(run_cli, command, room):
    assert run_cli(*command.split())[0] == 0
    before = files()
    with room_for(room):
        status, _, said = run_cli(*command.split(), "--overwrite")
    assert (status, "Cannot write" in said, files()) == (2, True, before)
    assert (run_cli(*command.split(), "--overwrite")[0], files().keys()) == (0, before.keys())


@pytest.mark.parametrize("room", [0, 6000])
@pytest.mark.parametrize("then", ["--resume", "--overwrite", "deleting"])
def test_results_are_replaced_only_by_a_finished_run(run_cli, room, then):
    check, before = ["check", "in.jsonl", "--no-cache", "-o"], files()
    with room_for(room):
        status, _, said = run_cli(*check, "out.jsonl", "--overwrite")
    assert (status, "--resume in place of --overwrite" in said) == (2, True)
    assert before.items() < files().items()
    assert run_cli(*check, "out.jsonl")[0] == 2
    if then == "deleting":
        Path("out.jsonl").unlink()
    status, _, said = run_cli(*check, "out.jsonl", then.replace("deleting", "--resume"))
    assert (status, files().keys()) == (0, before.keys())
    assert bool(re.search(r"Resuming: [1-9]", said)) == (room > 0 and then != "--overwrite")
    run_cli(*check, "whole.jsonl")
    assert files()["out.jsonl"] == files()["whole.jsonl"]
    assert json.loads(files()["out.run.json"])["input"] == json.loads(files()["whole.run.json"])["input"]


def test_ctrl_c_keeps_the_earlier_results(run_cli, monkeypatch):
    def stop(_):
        raise KeyboardInterrupt

    before = files()
    monkeypatch.setattr(ResultsFile, "finish", stop)
    assert run_cli("check", "in.jsonl", "-o", "out.jsonl", "--overwrite")[0] == 130
    assert before.items() < files().items()


def test_a_failure_while_the_text_is_made_keeps_the_file():
    before = files()
    with pytest.raises(ZeroDivisionError):
        write_private(Path("out.jsonl"), (f"{1 / n}" for n in (1, 0)))
    assert files() == before


@pytest.mark.parametrize("command", ["report out.jsonl -o link.md", "check in.jsonl -o link.md"])
def test_a_link_stays_a_link(run_cli, command):
    Path("real.md").write_text("old")
    Path("link.md").symlink_to("real.md")
    assert run_cli(*command.split(), "--overwrite")[0] == 0
    assert Path("link.md").is_symlink()
    assert Path("real.md").read_text() != "old"
