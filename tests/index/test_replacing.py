import os
import shutil
from pathlib import Path

import pytest

from localfact.errors import LocalfactError
from localfact.index import Index, build_index
from tests.index.building import wiki
from tests.sources.samples import folder_of


@pytest.fixture(autouse=True)
def build(tmp_path, monkeypatch, run_cli):
    monkeypatch.chdir(tmp_path)
    folder_of(tmp_path, {"a/docs/mill.txt": "The mill shut in 1931.", "b/docs/mill.txt": "The mill shut in 1932."})

    def run(*arguments):
        status, _, said = run_cli("index", "build", *arguments, "--no-vectors")
        assert status == 0 or "--overwrite" in said.splitlines()[-1]
        return status

    assert run("a/docs") == 0
    return run


def held():
    return [root.uri.removeprefix(Path.cwd().as_uri()) for root in Index.open(Path("indexes/docs")).manifest.roots]


def test_other_sources_of_the_same_name_need_overwrite(build, models):
    assert (build("b/docs"), held()) == (2, ["/a/docs"])
    with pytest.raises(LocalfactError, match=r"other sources .*a/docs"):
        build_index([Path("b/docs")], Path("indexes/docs"), models, vectors=False)
    assert (build("b/docs", "--overwrite"), held()) == (0, ["/b/docs"])


def test_the_same_source_is_rebuilt_by_any_path(build, monkeypatch):
    Path("a/docs/new.txt").write_text("The weir is older.")
    Path("link").symlink_to("a/docs")
    out = ["--out", Path("indexes/docs").absolute()]
    assert [build(path, *out) for path in ("a/docs/", "b/../a/docs", Path("a/docs").absolute(), "link")] == [0] * 4
    monkeypatch.chdir("a")
    assert build("docs", *out) == 0
    monkeypatch.chdir("../b")
    assert build("docs", *out) == 2


def test_more_sources_lose_nothing_but_fewer_do(build, run_cli):
    assert run_cli("index", "add", "indexes/docs", "b/docs")[0] == 0
    assert (build("a/docs"), build("b/docs", "a/docs")) == (2, 0)
    assert (build("a/docs", "--overwrite"), build("a/docs", "b/docs")) == (0, 0)


def test_a_source_that_is_gone_is_the_same_only_if_its_files_are(build):
    shutil.move("a", "moved")
    assert (build("b/docs"), build("moved/docs")) == (2, 0)


def test_a_damaged_index_is_still_of_its_sources(build):
    next(Path("indexes/docs").rglob("passages.sqlite")).unlink()
    assert (build("b/docs"), build("a/docs")) == (2, 0)


def test_a_pipe_is_never_the_same_source(build):
    reader = os.open(os.devnull, os.O_RDONLY)
    for year, status in ((1931, 0), (1932, 2)):
        own, writer = os.pipe()
        os.write(writer, b'{"text": "The mill shut in %d."}\n' % year)
        os.dup2(own, reader)
        os.close(own), os.close(writer)
        assert build(f"/dev/fd/{reader}", "--out", "piped") == status
    os.close(reader)
    assert Path("piped").stat().st_mode & 0o077 == 0


@pytest.mark.usefixtures("small_parts")
def test_unfinished_work_is_kept_for_its_own_command(build, models, run_cli):
    def interrupt(stage, *_):
        if stage.startswith("Writing"):
            raise KeyboardInterrupt

    Path("wiki").write_text(wiki())
    with pytest.raises(KeyboardInterrupt):
        build_index([Path("wiki")], Path("new"), models, vectors=False, progress=interrupt, warn=print)
    assert build("a/docs", "--out", "new") == 2
    assert "Resuming" in run_cli("index", "build", "wiki", "--out", "new", "--no-vectors")[2]


def test_a_stored_index_is_guarded_too(build):
    shutil.copytree(Path(__file__).parents[1] / "formats/index-1", "old")
    assert (build("a/docs", "--out", "old"), build("a/docs", "--out", "old", "--overwrite")) == (2, 0)
