import numpy as np

from localfact import FactChecker
from localfact.index import Index, build_index, vectors
from localfact.index.build import Run, add_to_index, embed_index
from localfact.index.manifest import Shard, VectorsEntry
from tests.index.building import sentence
from tests.sources.samples import folder_of
from tests.support.dumps import WIKI, write


def test_a_large_shard_is_compressed_repeatable_and_close_to_exact(tmp_path, profile):
    chance, count = np.random.default_rng(0), 20_001
    points = chance.standard_normal((count + 50, 8)) @ chance.standard_normal((8, 32))
    points = (points / np.linalg.norm(points, axis=1, keepdims=True)).astype(np.float32)
    queries, points, structure = points[:50], points[50:], vectors.structure_for(count)
    for name in ("a", "b"):
        vectors.write_shard(tmp_path / name, np.arange(count), points, structure)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
    assert (tmp_path / "a").stat().st_size < points.nbytes / 2
    shard = Shard(file="a", leads=True, start=0, stop=count, structure=structure, vectors=count)
    shards = vectors.VectorShards(tmp_path, VectorsEntry(embedder=profile.embedder, dimensions=32, shards=(shard,)))
    exact = np.argsort(-queries @ points.T)[:, :10]
    shared = [len(found.keys() & set(best)) for found, best in zip(shards.search(queries, 10), exact, strict=True)]
    assert np.mean(shared) >= 9.5


def test_a_compressed_shard_gives_up_dropped_passages(tmp_path, models, monkeypatch):
    monkeypatch.setattr(vectors, "_MOST_FLAT", 10)
    files = {f"{number}.txt": sentence(number) for number in range(20)}
    docs = folder_of(tmp_path / "docs", files | {"x.txt": "She was a physician."})
    build_index([docs], out := tmp_path / "index", models)
    assert Index.open(out).search(["doctor"], models, 1, rerank=False)[0][0].passage.source == "docs/x.txt"
    write(docs / "x.txt", "He was a surgeon.")
    shards = add_to_index(out, [], models, Run()).vectors.shards
    assert [(shard.structure, shard.vectors) for shard in shards] == [("IVF8,SQ8", 20), ("IDMap,Flat", 1)]
    assert Index.open(out).search(["doctor"], models, 1, rerank=False)[0][0].passage.text == "He was a surgeon."


def test_a_passage_without_a_vector_is_not_held_back_and_a_check_says_so(tmp_path, models, caplog):
    build_index([write(tmp_path / "wiki", WIKI)], out := tmp_path / "index", models)
    add_to_index(out, [write(tmp_path / "new.txt", "Wool goes to market by barge.")], models, Run(), vectors=False)
    FactChecker(out)
    assert "partly embedded (6 of 7 passages)" in caplog.text
    best, second = Index.open(out).search(["wool goes to market by barge"], models, 2, rerank=False)[0]
    assert (best.passage.source, second.passage.section) == ("new.txt", "Trade") and best.score == 1


def test_the_leads_alone_can_be_embedded_and_the_rest_later(tmp_path, models, caplog):
    build_index([write(tmp_path / "wiki", WIKI)], out := tmp_path / "index", models, vectors=False)
    manifest = embed_index(out, models, Run(), only_leads=True)
    assert 0 < manifest.embedded == manifest.documents < manifest.passages
    FactChecker(out)
    assert not caplog.text
    assert embed_index(out, models, Run()).embedded == manifest.passages
