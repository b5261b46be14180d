import bz2
import gzip
import json
import shutil

import pytest

from localfact.errors import LocalfactError
from localfact.index import Index, build_index
from tests.support.dumps import PAPERS, WIKI, dump, json_lines, page, write


@pytest.fixture
def build(tmp_path, models):
    def run(content, out="index", **options):
        build_index([write(tmp_path / "source", content)], tmp_path / out, models, **{"vectors": False, **options})
        return Index.open(tmp_path / out)

    return run


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_the_fingerprint_follows_content_and_settings_alone(build):
    first = build(WIKI).fingerprint
    assert build(gzip.compress(WIKI.encode()), "other").fingerprint == first
    assert build(WIKI.replace("1988", "1989")).fingerprint != first
    assert build(WIKI, vectors=True).fingerprint != first
    papers = [build(content, warn=lambda _: None) for content in (PAPERS, PAPERS.replace("2021", "2022"))]
    assert papers[0].fingerprint != papers[1].fingerprint


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        (gzip.compress(b" \n"), "is empty"),
        (bz2.compress(WIKI.encode())[:100], "cut short"),
        (b"BZh9 is how it starts", "damaged"),
        (b"PK\x03\x04", "zip archive"),
        (bytes(range(256)), "no format"),
        ("<html><body>Not found</body></html>", "no format"),
        (dump(), "no articles"),
        (dump(page("A", redirect="B")), "only redirects"),
        (json_lines({"body": "A."}, {"body": "B."}), "line 1: it has no `text`"),
    ],
)
def test_a_useless_source_is_one_error_and_leaves_nothing(tmp_path, build, content, cause):
    warnings = []
    with pytest.raises(LocalfactError, match=cause):
        build(content, warn=warnings.append)
    assert (warnings, names(tmp_path)) == ([], ["source"])


def test_many_malformed_rows_are_counted_but_not_all_listed(build):
    warnings = []
    index = build(json_lines({"text": "Good."}) + "bad\n" * 50, warn=warnings.append)
    assert (index.manifest.sources[0].skipped, len(warnings)) == (50, 11)
    assert "50 malformed records" in warnings[-1]


def test_an_interrupted_build_leaves_the_old_index(tmp_path, build):
    old = build(WIKI).fingerprint

    def interrupt(stage, done, total):
        if stage.startswith("Writing"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        build(json_lines({"text": "New."}), progress=interrupt)
    assert (Index.open(tmp_path / "index").fingerprint, names(tmp_path)) == (old, ["index", "source"])


def test_an_open_index_outlives_its_replacement(build, models):
    old = build(WIKI)
    assert build(json_lines({"text": "New."})).manifest.passages == 1
    assert "sheep" in old.search(["sheep"], models, 1)[0][0].passage.text


@pytest.mark.parametrize("name", ["thesis.txt", "manifest.json"])
def test_a_folder_that_is_no_index_is_left_alone(tmp_path, build, name):
    (tmp_path / "index").mkdir()
    write(tmp_path / "index" / name, '{"format": 1}')
    with pytest.raises(LocalfactError, match="left alone"):
        build(WIKI)
    assert names(tmp_path / "index") == [name]


def test_files_put_into_an_index_are_not_deleted_with_it(tmp_path, build):
    build(WIKI)
    write(tmp_path / "index/notes.txt", "Mine.")
    build(WIKI)
    assert (tmp_path / "index/notes.txt").read_text() == "Mine."


def test_opening_writes_nothing_so_an_index_may_be_read_only(tmp_path, build, models):
    build(PAPERS, warn=lambda _: None)
    copy = shutil.copytree(tmp_path / "index", tmp_path / "copy", ignore=shutil.ignore_patterns(".*"))
    before = sorted(copy.rglob("*"))
    index = Index.open(copy)
    assert index.search(["species"], models, 1)[0] and index.search_works("fjords", 1)
    assert sorted(copy.rglob("*")) == before


def test_opening_names_what_is_wrong(tmp_path, build):
    with pytest.raises(LocalfactError, match="There is no index"):
        Index.open(tmp_path / "index")
    build(WIKI)
    for path in (tmp_path, tmp_path / "source"):
        with pytest.raises(LocalfactError, match="is not an index"):
            Index.open(path)
    manifest = tmp_path / "index/manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format": 2, "new": 1}))
    with pytest.raises(LocalfactError, match="format 2, newer"):
        Index.open(tmp_path / "index")
    with pytest.raises(LocalfactError, match="format 2, newer"):
        build(WIKI)


@pytest.mark.parametrize(
    "part",
    [
        "manifest.json",
        "parts/000000/passages.sqlite",
        "parts/000000/words/meta.json",
        "names/000000/names.sqlite",
        "vectors/000000.faiss",
    ],
)
@pytest.mark.parametrize("harm", ["delete", "cut", "overwrite"])
def test_a_damaged_index_is_refused_and_can_be_rebuilt(tmp_path, build, part, harm):
    build(WIKI, vectors=True)
    file = tmp_path / "index" / part
    content = file.read_bytes()
    file.unlink()
    if harm != "delete":
        file.write_bytes(content[:50] if harm == "cut" else b"x" * len(content))
    with pytest.raises(LocalfactError, match="is damaged"):
        Index.open(tmp_path / "index")
    assert build(WIKI).has_passages
