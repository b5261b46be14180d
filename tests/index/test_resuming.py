import errno
import gzip
import itertools
import os
import shutil
from pathlib import Path

import pytest

from localfact.errors import LocalfactError
from localfact.index import Index, build_index
from localfact.index.build import Run, add_to_index, embed_index
from localfact.index.folder import Folder
from localfact.index.verify import find_damage
from localfact.models.model_set import ModelSet
from localfact.sources import mediawiki
from tests.index.building import everything, papers, pause_when, sentence, start_build, wait_for_pause, wiki
from tests.sources.samples import folder_of, tar
from tests.support.dumps import PAPERS, WIKI, json_lines, write

pytestmark = pytest.mark.usefixtures("small_parts")


def build(sources, out, models, **options):
    return build_index(sources, out, models, **{"vectors": False, "warn": lambda _: None, "overwrite": True, **options})


def revisions(version, numbers):
    return json_lines(
        *(
            {"name": f"Page {n}", "identifier": n, "version": {"identifier": version}}
            | {"article_body": {"wikitext": sentence(n * version)}}
            for n in numbers
        )
    )


@pytest.fixture
def sources(tmp_path):
    """One of each way in which files are read."""
    notes = {f"note {n}.txt": sentence(n) for n in range(12)}
    pack = tar({"a.json": papers(range(14)) + "bad\n", "b.png": b"\x89PNG", "c.bib": PAPERS, **notes})
    return [
        write(tmp_path / "wiki.gz", gzip.compress(wiki(20).encode())),
        write(tmp_path / "pack", pack),
        folder_of(tmp_path / "docs", notes | {"a": revisions(1, range(30)), "z": revisions(2, range(9, 70)), "x": ""}),
    ]


def test_a_build_resumes_from_within_any_kind_of_source(tmp_path, sources, models, monkeypatch):
    monkeypatch.setattr("localfact.index.intake._LARGE_PART", 1)
    stops, save = [], Folder.save

    def save_and_copy(folder, *arguments):
        manifest = save(folder, *arguments)
        stops.append(shutil.copytree(folder.path, tmp_path / f"stop {len(stops)}"))
        return manifest

    with monkeypatch.context() as patch:
        patch.setattr(Folder, "save", save_and_copy)
        build(sources, tmp_path / "whole", models)
    assert len(stops) >= 10
    expected = everything(tmp_path / "whole", models)
    monkeypatch.setattr("localfact.index.intake._LARGE_PART", 1000)
    for stop in stops[::2]:
        told = []
        build(sources, stop, models, tell=told.append)
        assert told[0].startswith("Resuming") and everything(stop, models) == expected, stop


def test_a_killed_build_spares_the_old_index_and_does_not_parse_again(tmp_path, models, monkeypatch):
    source, out = write(tmp_path / "wiki", wiki()), tmp_path / "index"
    old = build([write(tmp_path / "old", WIKI)], out, models).fingerprint
    with start_build(tmp_path, [source], out, setup=pause_when("stage.startswith('Writing')")) as process:
        wait_for_pause(process)
        for write_too in (lambda: build([source], out, models), lambda: embed_index(out, models, Run())):
            with pytest.raises(LocalfactError, match="Another process is writing"):
                write_too()
        process.kill()
    assert Index.open(out).fingerprint == old
    parsed, page = [], mediawiki._page
    monkeypatch.setattr(mediawiki, "_page", lambda *arguments: parsed.append(1) or page(*arguments))
    manifest = build([source], out, models)
    assert len(parsed) < 30
    assert {path.name for path in (out / "parts").iterdir()} == {part.folder[-6:] for part in manifest.parts}
    build([source], tmp_path / "whole", models)
    assert everything(out, models) == everything(tmp_path / "whole", models)


def test_a_build_killed_while_embedding_is_searchable_and_resumes(tmp_path, profile, monkeypatch):
    source, out = write(tmp_path / "wiki", wiki(20)), tmp_path / "index"
    setup = pause_when("stage == 'Embedding' and done >= 28")
    quick = {"localfact.index.embedding._BATCH": {"cpu": 4, "cuda": 4}, "localfact.index.embedding._MOST_UNSAVED": 4}
    with start_build(tmp_path, [source], out, setup=setup, vectors=True, **quick) as process:
        wait_for_pause(process)
        process.kill()
    for name, value in quick.items():
        monkeypatch.setattr(name, value)
    warnings, counts, models = [], [], ModelSet(profile)
    index = Index.open(out, warnings.append)
    assert "partly embedded (28 of 40 passages)" in warnings[0]
    assert [(shard.leads, shard.vectors) for shard in index.manifest.vectors.shards] == [(True, 20), *[(False, 4)] * 2]
    assert index.search([sentence(19 + 999)], models, 1, rerank=False)[0][0].passage.text == sentence(19 + 999)
    resumed = build([source], out, ModelSet(profile), vectors=True, progress=lambda *told: counts.append(told))
    assert counts[-1] == ("Embedding", 12, 12)
    whole = build([source], tmp_path / "whole", ModelSet(profile), vectors=True)
    assert everything(out, models) == everything(tmp_path / "whole", models)
    assert [resumed.checksums[one.file] for one in resumed.vectors.shards] == [
        whole.checksums[one.file] for one in whole.vectors.shards
    ]


def test_an_index_is_replaced_only_when_the_new_vectors_are_complete(tmp_path, models):
    out, source = tmp_path / "index", write(tmp_path / "wiki", WIKI)
    old = build([write(tmp_path / "old", wiki(3))], out, models).fingerprint

    def interrupt(stage, done, total):
        if stage == "Embedding" and done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        build([source], out, models, vectors=True, progress=interrupt)
    assert Index.open(out).fingerprint == old
    stages = set()
    assert build([source], out, models, vectors=True, progress=lambda stage, *_: stages.add(stage)).embedded == 6
    assert stages == {"Embedding"} and not (out / "unfinished.json").exists()


def test_a_build_stopped_by_the_limit_on_file_size_resumes(tmp_path, models):
    rows = json_lines(*({"text": " ".join(map(sentence, range(n, n + 30)))} for n in range(150)))
    source, out = write(tmp_path / "rows", rows), tmp_path / "index"
    setup = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))"
    _, printed = start_build(tmp_path, [source], out, setup=setup).communicate()
    assert "LocalfactError: Cannot write the index" in printed.splitlines()[-1]
    with pytest.raises(LocalfactError, match="not finished"):
        Index.open(out)
    told = []
    build([source], out, models, tell=told.append)
    build([source], tmp_path / "whole", models)
    assert told[0].startswith("Resuming") and everything(out, models) == everything(tmp_path / "whole", models)


def test_a_disk_that_fills_at_any_commit_leaves_an_addition_undone_or_done(tmp_path, models, monkeypatch):
    docs = folder_of(tmp_path / "docs", {"a.txt": "Amber heron.", "b.xml": WIKI})
    before = build([docs], tmp_path / "before", models, vectors=True).fingerprint
    write(docs / "a.txt", "Amber marsh.")
    write(docs / "c.json", papers(range(11)))
    add_to_index(whole := shutil.copytree(tmp_path / "before", tmp_path / "whole"), [], models, Run())
    expected, replace = everything(whole, models), os.replace
    for allowed in itertools.count():
        out, calls = shutil.copytree(tmp_path / "before", tmp_path / str(allowed)), itertools.count()

        def full(*paths, calls=calls, allowed=allowed):
            if next(calls) >= allowed:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            replace(*paths)

        with monkeypatch.context() as patch:
            patch.setattr(os, "replace", full)
            try:
                add_to_index(out, [], models, Run())
                break
            except LocalfactError as error:
                assert "No space left" in str(error)
        left = Index.open(out, lambda _: None)
        assert left.fingerprint == before or left.manifest.works == 11
        assert find_damage(out, lambda *_: None) == []
        add_to_index(out, [], models, Run())
        assert everything(out, models) == expected
    assert allowed >= 4


def test_work_on_a_source_that_has_changed_is_not_resumed(tmp_path, models):
    source, out = write(tmp_path / "wiki", wiki()), tmp_path / "index"

    def interrupt(stage, *_):
        if stage.startswith("Writing"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        build([source], out, models, progress=interrupt)
    warnings = []
    assert build([write(source, WIKI)], out, models, warn=warnings.append).passages == 6
    assert "starting anew" in warnings[0]


def test_workers_and_parts_change_nothing(tmp_path, sources, models, monkeypatch):
    setup = pause_when("stage.startswith('Writing') and not done")
    options = {"cores": 2, "localfact.sources.workers._SECONDS_ALONE": 0}
    with start_build(tmp_path, sources, tmp_path / "many", setup=setup, **options) as process:
        said = wait_for_pause(process)
        assert sum(len(file.read_text().split()) for file in Path(f"/proc/{process.pid}").glob("task/*/children")) == 2
        assert process.communicate() == ("built\n", "")
    monkeypatch.undo()
    warnings = []
    assert len(build(sources, tmp_path / "one", models, warn=warnings.append).parts) == 1
    assert everything(tmp_path / "many", models) == everything(tmp_path / "one", models)
    assert said == warnings
