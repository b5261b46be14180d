import os
import shutil

import pytest

from localfact.errors import LocalfactError
from localfact.index import Index, build_index
from localfact.index.build import Run, add_to_index
from tests.index.building import WORDS, papers, sentence, wiki
from tests.sources.samples import folder_of
from tests.support.dumps import dump, json_lines, page, write

pytestmark = pytest.mark.usefixtures("small_parts")


@pytest.fixture
def warnings():
    return []


@pytest.fixture
def build(tmp_path, models):
    return lambda *sources, out="index", vectors=False: build_index(
        sources, tmp_path / out, models, vectors=vectors, warn=lambda _: None
    )


@pytest.fixture
def add(tmp_path, models, warnings):
    return lambda *sources: add_to_index(tmp_path / "index", sources, models, Run(warn=warnings.append))


def names(manifest):
    return sorted(source.name for source in manifest.sources)


def test_an_addition_searches_like_a_rebuild_and_leaves_other_parts_alone(tmp_path, build, add, models):
    files = {"a.xml": wiki(12), "b.txt": "Secret amber.", "c.txt": "Old heron.", "d.json": papers(range(5))}
    docs = folder_of(tmp_path / "docs", files | {"e.json": papers(range(10, 14))})
    before = build(docs, vectors=True)
    (docs / "b.txt").unlink()
    (docs / "d.json").unlink()
    folder_of(docs, {"c.txt": "New heron.", "f.xml": dump(page("Elsewhere", redirect="Place 2"))})
    after = add()
    assert before.parts[0] == after.parts[0] and before.fingerprint != after.fingerprint
    assert after.embedded == after.passages == build(docs, out="rebuilt", vectors=True).passages
    added, rebuilt = Index.open(tmp_path / "index"), Index.open(tmp_path / "rebuilt")
    for query in (*WORDS[:4], "Elsewhere", "secret old heron"):
        found, expected = (index.search([query], models, 50, rerank=False)[0] for index in (added, rebuilt))
        assert set(found) == set(expected)
    assert added.search(["Elsewhere"], models, 1, rerank=False)[0][0].aliases == ("Elsewhere",)
    assert len(added.catalogue) == added.catalogue.count("Tidal Letters") == 4
    assert added.catalogue.with_title("Kelp study 12") == rebuilt.catalogue.with_title("Kelp study 12") != []
    assert not any(b"Secret" in path.read_bytes() for path in (tmp_path / "index").rglob("*.sqlite"))


def test_only_content_counts_as_a_change(tmp_path, build, add):
    docs = folder_of(tmp_path / "docs", {"a.txt": "Amber.", "scan.png": b"\x89PNG"})
    before = build(docs)
    os.utime(docs / "a.txt", (1, 1))
    assert (add().files, add().fingerprint) == (before.files, before.fingerprint)
    os.utime(write(docs / "a.txt", "Ember."), (1, 1))
    assert add().fingerprint != before.fingerprint


def test_a_missing_source_is_dropped_only_when_it_is_named(tmp_path, build, add, warnings):
    one, other = write(tmp_path / "a.txt", "Amber."), write(tmp_path / "b.txt", "Basalt.")
    build(one, other)
    one.unlink()
    assert names(add()) == ["a.txt", "b.txt"] and "its passages are kept" in warnings[0]
    assert names(add(one)) == ["b.txt"]
    with pytest.raises(LocalfactError, match="There is no file"):
        add(one)
    other.unlink()
    with pytest.raises(LocalfactError, match="Nothing would be left"):
        add(other)


def test_no_file_comes_in_twice(tmp_path, build, add):
    docs = folder_of(tmp_path / "all/docs", {"a.txt": "Amber."})
    build(docs)
    assert names(add(write(docs / "b.txt", "Basalt."))) == ["docs/a.txt", "docs/b.txt"]
    moved = shutil.move(docs, tmp_path / "docs")
    assert add(moved).passages == 2
    write(tmp_path / "c.txt", "Cedar.")
    assert names(add(tmp_path)) == sorted(["docs/a.txt", "docs/b.txt", f"{tmp_path.name}/c.txt"])


def test_a_later_revision_in_a_new_file_replaces_its_page(tmp_path, build, add):
    def revision(number):
        fields = {"version": {"identifier": number}, "article_body": {"wikitext": sentence(number)}}
        return json_lines({"name": "Page", "identifier": 1, **fields})

    build(docs := folder_of(tmp_path / "dump", {"1": revision(1)}))
    write(docs / "2", revision(2))
    assert [source.documents for source in add().sources] == [0, 1]


def test_many_additions_do_not_pile_up_parts(tmp_path, build, add):
    build(docs := folder_of(tmp_path / "docs", {"0.txt": "Amber."}))
    for number in range(1, 10):
        manifest = add(write(docs / f"{number}.txt", sentence(number)))
    assert (manifest.passages, len(manifest.parts)) == (10, 3)


def test_damage_is_not_copied_under_a_new_checksum(tmp_path, build, add):
    build(docs := folder_of(tmp_path / "docs", {"a.txt": "Amber.", "b.txt": "Basalt."}))
    file = tmp_path / "index/parts/000000/passages.sqlite"
    file.write_bytes(file.read_bytes().replace(b"Amber", b"Umber"))
    (docs / "b.txt").unlink()
    with pytest.raises(LocalfactError, match="wrong checksum"):
        add()
