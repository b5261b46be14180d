"""A bundle is installed on a closed machine, and there every command that is not a downloader is run."""

import json
import shlex
import shutil
import stat
import sys
import sysconfig
from importlib import metadata
from pathlib import Path

import pytest
import typer

import localfact
from localfact.airgap import own_wheel, wheels
from localfact.airgap.create import create
from localfact.airgap.platforms import Platform
from localfact.cli import app
from localfact.models import conversion
from localfact.models.network import Job
from tests.support.bundles import wheel
from tests.support.closed_machine import LLM_PORT, NAME_SERVER_PORT, SERVE_PORT, ClosedMachine

DOWNLOADERS = {"models pull", "bundle create"}
LLM = f"--llm http://127.0.0.1:{LLM_PORT}"
LINES = [
    "models list",
    "bundle verify update",
    "bundle install update",
    f"doctor {LLM}",
    "demo",
    "index build corpus.bib corpus.jsonl --out own --no-vectors",
    "index embed own",
    "index add own notes.md",
    "index info own",
    "index verify own",
    "index search own Curie",
    "check records.jsonl -o plain.jsonl --no-cache",
    "check records.jsonl -o plain.jsonl --resume",
    f"check answers.jsonl --index own -o judged.jsonl {LLM}",
    "cache export judged.jsonl -o calls.jsonl",
    "cache clear",
    "cache import calls.jsonl",
    "check answers.jsonl --index own -o replayed.jsonl --replay",
    f"score records.jsonl -o scores.jsonl {LLM}",
    "eval records.jsonl",
    *(f"report plain.jsonl judged.jsonl -o report.{form}" for form in ("html", "csv", "md")),
    "report scores.jsonl -o scores.html",
    "llm serve --profile gpu-24gb --dry-run",  # without it, the process becomes vLLM
    f"serve {LLM}",
]
RECORDS = [
    {"response": "3 * 4 = 13.", "reference": "3 * 4 = 12.", "gold": {"factual": False}},
    {"category": "kbqa", "response": "Nadia Ferro was born in Turin.", "gold": {"factual": True}},
]
WITH_CHECKED_TEXT = ["plain.jsonl", "judged.jsonl", "scores.jsonl", "calls.jsonl", "report.html", "report.csv"]

CONTROL = f"""
import ctypes, socket, subprocess, sys, threading
listener = socket.create_server(("127.0.0.1", 4001))
names = socket.socket(type=socket.SOCK_DGRAM)
names.bind(("127.0.0.1", {NAME_SERVER_PORT}))
def refuse():
    while True:
        query, asker = names.recvfrom(512)
        names.sendto(query[:2] + b"\\x81\\x83" + query[4:], asker)
threading.Thread(target=refuse, daemon=True).start()
subprocess.run(["bash", "-c", "exec 3<>/dev/tcp/127.0.0.1/4001"], check=True)
ctypes.CDLL(None).gethostbyname(b"control.invalid")
print([name for _, name in socket.if_nameindex()])
"""


def commands(group, words=()):
    for name, command in group.commands.items():
        yield from commands(command, (*words, name)) if hasattr(command, "commands") else [" ".join((*words, name))]


def test_every_command_is_run_or_is_a_downloader():
    known = set(commands(typer.main.get_command(app)))
    assert {name for name in known if not any(f"{line} ".startswith(f"{name} ") for line in LINES)} == DOWNLOADERS


def test_the_recorder_catches_native_code_a_child_process_and_a_look_up(tmp_path):
    done, addresses = ClosedMachine(tmp_path).run(sys.executable, "-c", CONTROL)
    assert (done.returncode, "'lo'" in done.stdout, "eth" in done.stdout) == (0, True, False)
    assert {("127.0.0.1", 4001), ("127.0.0.1", NAME_SERVER_PORT)} <= addresses


@pytest.fixture
def bundle(tmp_path, profile, small_index, localfact_wheel, monkeypatch):
    """Real but for the dependencies' wheels: one stands for them all, and leads to the packages that run this test."""

    def gather(own, platform, with_vllm):
        borrowed = wheel(own.parent, "borrowed", files={"borrowed.pth": sysconfig.get_path("purelib")})
        return [*map(wheels.Wheel.read, (own, borrowed, own_wheel.repack(metadata.distribution("pip"), own.parent)))]

    monkeypatch.setattr(wheels, "gather", gather)
    monkeypatch.setattr(own_wheel, "build", lambda folder: folder.mkdir() or Path(shutil.copy(localfact_wheel, folder)))
    create(tmp_path / "bundle", profile, [small_index], Platform.named(None, None), tell=print, warn=print)
    create(tmp_path / "update", None, [shutil.copytree(small_index, tmp_path / "more")], None, tell=print, warn=print)
    yield tmp_path / "bundle"
    shutil.rmtree(tmp_path)  # gigabytes, which pytest would keep


def test_nothing_leaves(bundle, tmp_path, profile):
    machine, target = ClosedMachine(tmp_path), tmp_path / "target"
    # Converting them all would take minutes, so they are lent, and every_command.py converts one again.
    for spec, job in [(profile.embedder, Job.EMBED), (profile.reranker, Job.CLASSIFY), (*profile.nli, Job.CLASSIFY)]:
        lent = conversion.converted(spec, job)
        (machine.home / ".cache/localfact/onnx").mkdir(parents=True, exist_ok=True)
        (machine.home / ".cache/localfact/onnx" / lent.name).symlink_to(lent)
    done, addresses = machine.run(sys.executable, "-S", bundle / "install.py", target)
    assert (done.returncode, addresses) == (0, set())
    shutil.rmtree(bundle)

    shutil.copytree(Path(localfact.__file__).parent / "cli/demo_data", tmp_path, dirs_exist_ok=True)
    shutil.copytree(Path(__file__).parents[1] / "support", tmp_path / "tests/support")
    (tmp_path / "tests/__init__.py").touch()
    (tmp_path / "notes.md").write_text("# Mill\n\nThe mill closed in 1931.")
    (tmp_path / "records.jsonl").write_text("".join(json.dumps(record) + "\n" for record in RECORDS))
    (tmp_path / "lines.json").write_text(json.dumps([*map(shlex.split, LINES)]))
    done, addresses = machine.run(target / "venv/bin/python", "-m", "tests.support.every_command", "lines.json")

    outcome = json.loads((tmp_path / "outcome.json").read_text())
    assert dict(zip(LINES, outcome["statuses"], strict=True)) == dict.fromkeys(LINES, 0)
    assert (done.returncode, outcome["llm_calls"] > 5, (tmp_path / "converted/model.onnx").exists()) == (0, True, True)
    # The second is the test's own visit to `serve`.
    assert addresses == {("127.0.0.1", LLM_PORT), ("127.0.0.1", SERVE_PORT)}

    found = json.loads((tmp_path / "plain.jsonl").read_text().splitlines()[1])
    assert (found["verdict"], found["claims"][0]["evidence"][0]["index"]) == ("supported", "small")
    assert f"{target}/indexes/more" in done.stdout
    # Telemetry that cannot be sent is queued on disk, so nothing of a dependency's may be there either.
    left = {path.relative_to(machine.home).parts[:2] for path in machine.home.rglob("*") if not path.is_dir()}
    assert left - {(".cache", "matplotlib")} == {(".cache", "localfact")}  # a list of fonts; bert-score imports it
    private = [*machine.home.glob(".cache/localfact/calls.sqlite*"), *(tmp_path / name for name in WITH_CHECKED_TEXT)]
    assert {stat.S_IMODE(path.stat().st_mode) for path in private} == {0o600}
