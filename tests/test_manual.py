import gzip
import re
import shlex
from pathlib import Path

import pytest
from typer.main import get_command

from localfact.cli import app
from localfact.sources import formats
from tests.support.dumps import dump, page, read, write

ROOT = Path(__file__).parents[1]
README = (ROOT / "README.md").read_text(encoding="utf-8")
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
AGASSI = "'''Andre Agassi''' (born April 29, 1970) is an American tennis player. Agassi won Wimbledon in 1992."


def readme_commands(*, on_a_gpu):
    lines = re.findall(r"^localfact .*", "".join(re.findall(r"```sh\n(.*?)```", README, re.DOTALL)), re.MULTILINE)
    return [shlex.split(line, comments=True)[1:] for line in lines if ("--profile gpu" in line) == on_a_gpu]


def test_the_readmes_examples_run_and_print_what_it_shows(run_cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("answers.csv").write_text("question,answer\nWhat is 6 times 7?,6 * 7 = 44\n")
    Path("dumps").mkdir()
    Path("dumps/enwiki.xml").write_text(dump(page("Andre Agassi", AGASSI)))
    statuses, printed, _ = zip(*(run_cli(*command) for command in readme_commands(on_a_gpu=False)), strict=True)
    assert set(statuses) == {0}
    [shown] = re.findall(r"```text\n(.*?)```", README, re.DOTALL)
    score = re.compile(r"\d\.\d\d")  # its last digit depends on the CPU's precision
    assert score.sub("", printed[0]).split() == score.sub("", shown).split()
    assert [*map(float, score.findall(printed[0]))] == pytest.approx([*map(float, score.findall(shown))], abs=0.02)
    assert "6 * 7 = 44" in Path("review.html").read_text(encoding="utf-8")
    assert any("refuted" in text and "1970" in text for text in printed)


@pytest.mark.parametrize("words", readme_commands(on_a_gpu=True), ids=" ".join)
def test_the_readmes_gpu_commands_parse(words):
    command, words = get_command(app), list(words)
    while hasattr(command, "commands"):
        command = command.commands[words.pop(0)]
    assert command.make_context("localfact", words).params["profile"] == "gpu-24gb"


def test_the_reader_that_the_architecture_shows_reads_a_packed_windows_file(tmp_path, monkeypatch):
    section = (ROOT / "docs/architecture.md").read_text(encoding="utf-8").partition("## Adding a reader")[2]
    exec(re.search(r"```python\n(.*?)```", section, re.DOTALL)[1], memos := {})
    monkeypatch.setattr(
        formats, "_DUMPS", (*formats._DUMPS, formats._Format("memos", memos["recognises"], memos["read"]))
    )
    content = '#memos\r\nTides\tThe tide turns.\r\n{"a": 1}\r\n'.encode("utf-16")
    (memo,), (warning,) = read(write(tmp_path / "memos.gz", gzip.compress(content)))
    assert (memo.title, memo.blocks[0].lines, "line 3" in warning) == ("Tides", ["The tide turns."], True)


def anchors(path):
    titles = re.findall(r"^#+ (.+)$", path.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    text = re.sub(r"```.*?```|`[^`\n]*`", "", path.read_text(encoding="utf-8"), flags=re.DOTALL)
    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text)
    targets = [(path.parent / file if file else path, anchor) for file, anchor in links]
    assert [one for one in targets if not one[0].exists() or (one[1] and one[1] not in anchors(one[0]))] == []


def test_the_readme_lists_every_page():
    assert [path.name for path in PAGES[1:] if f"(docs/{path.name})" not in README.partition("## Manual")[2]] == []
