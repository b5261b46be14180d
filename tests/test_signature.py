import json
import shutil
from datetime import date
from pathlib import Path

import pytest

from localfact import FactChecker, signature
from localfact.checks.prose.judges import head
from localfact.config import load_profile
from localfact.index import Index
from localfact.models import conversion, runtime, store
from localfact.models.calibration import identity
from localfact.models.llm import messages
from tests.support.corpus import PAGES, index_of

SERVED = {"id": "judge", "root": "/absent/judge-1", "max_model_len": 4096, "created": 1}
NLI = load_profile().nli[0].model_dump(mode="json")
SERVE = {"model": {"name": "a/b", "revision": "c"}}
BERTSCORE = {"name": "a/b", "revision": "c", "layer": 3}


@pytest.fixture
def make(tmp_path, scripted_llm):
    def make(settings=None, served=None, **options):
        (tmp_path / "models.yaml").write_text(json.dumps({"profiles": {"own": {"extends": "cpu", **(settings or {})}}}))
        server = scripted_llm(None, models={"data": [SERVED | (served or {})]})
        return FactChecker(**{"config": tmp_path / "models.yaml", "llm": server.url, **options})

    return make


def signatures(checker):
    return checker.signature, checker.score_many([]).signature


def model_in(folder, weights=b"1"):
    folder.mkdir(parents=True)
    (folder / "config.json").write_text("{}")
    (folder / "model.safetensors").write_bytes(weights * 10**6)
    return str(folder)


DECIDING = [
    {},
    {"settings": {"year": 2001}},
    {"settings": {"embedder": {"name": "a/b", "revision": "c"}}},
    {"settings": {"reranker": None}},
    {"settings": {"nli": [NLI | {"revision": "other"}]}},
    {"settings": {"nli": [NLI | {"head": None}]}},
    {"settings": {"nli": [NLI | {"scripts": None}]}},
    *({"settings": {"thresholds": {name: 0.99}}} for name in ("supported", "refuted", "cascade")),
    *({"settings": {"sandbox": one}} for one in ({"timeout_seconds": 1}, {"memory_mb": 99}, {"backend": "landlock"})),
    *({"settings": {"sampling": one}} for one in ({"temperature": 0.5}, {"most_read": 2})),
    *({"settings": {"code": one}} for one in ({"inputs": 2}, {"solutions": 2})),
    {"settings": {"math": {"programs": 2}}},
    {"settings": {"llm": {"seed": 1}}},
    *(
        {"settings": {"llm": {"serve": SERVE | one}}}
        for one in ({"arguments": ["-q", "fp8"]}, {"batch_invariant": True})
    ),
    *({"served": one} for one in ({"id": "b"}, {"root": "/absent/judge-2"}, {"max_model_len": 9}, {"parent": "c"})),
    {"judge": "cascade"},
    {"samples": 3},
    {"llm": None},
]
NOT_DECIDING = [
    {},  # the port is another each time
    {"cache": False},
    {"judge": "auto", "llm_model": "judge"},
    {"served": {"created": 2, "root": "/elsewhere/judge-1"}},
    {"settings": {"year": date.today().year}},
    {"settings": {"llm": {"concurrency": 3, "timeout_seconds": 1, "retries": 0, "allow_remote": True}}},
    {"settings": {"suspect_below": {"chrf": 0.9}}},
]


def test_each_thing_that_decides_results_changes_both_signatures(make):
    seen = {}
    for change in DECIDING:
        for one in signatures(make(**change)):
            assert seen.setdefault(one, change) is change


@pytest.mark.parametrize("change", NOT_DECIDING, ids=str)
def test_nothing_else_does(make, change):
    assert signatures(make(**change)) == signatures(make())


def edited(folder, name, tmp_path):
    copy = Path(shutil.copytree(folder, tmp_path / "copy", ignore=shutil.ignore_patterns("__pycache__")))
    (copy / name).write_bytes((copy / name).read_bytes() + b"\n")
    return copy


@pytest.mark.parametrize("what", ["code", "prompts", "head", "library", "python", "device", "unconverted"])
def test_the_installation_and_the_machine_count(make, monkeypatch, tmp_path, what):
    before = signatures(make())
    if what == "code":
        monkeypatch.setattr(signature, "_PACKAGE", edited(signature._PACKAGE, "text/dates.py", tmp_path))
    elif what == "prompts":
        monkeypatch.setattr(messages, "_PROMPTS", edited(messages._PROMPTS, "judge.toml", tmp_path))
    elif what == "head":
        path = head._path(NLI["head"])
        copy = edited(path.parent, path.name, tmp_path)
        monkeypatch.setattr(head, "_path", lambda name: copy / path.name)
    elif what == "library":
        real = runtime.library_version
        monkeypatch.setattr(runtime, "library_version", lambda name: "0" if name == "sympy" else real(name))
    elif what == "python":
        monkeypatch.setattr(signature.platform, "python_version_tuple", lambda: ("3", "99", "0"))
    elif what == "device":
        other = "cuda" if runtime.device() == "cpu" else "cpu"
        monkeypatch.setattr(runtime, "device", lambda: other)
    else:
        monkeypatch.setattr(runtime, "device", lambda: "cpu")
        (tmp_path / "file").touch()
        monkeypatch.setattr(conversion, "cache_home", lambda: tmp_path / "file")
    assert not set(signatures(make())) & set(before)


def test_a_copy_elsewhere_with_other_line_ends_and_another_command_line_signs_alike(make, monkeypatch, tmp_path):
    before, copy = signatures(make()), edited(signature._PACKAGE, "cli/check.py", tmp_path)
    (copy / "engine.py").write_bytes((copy / "engine.py").read_bytes().replace(b"\n", b"\r\n"))
    monkeypatch.setattr(signature, "_PACKAGE", copy)
    assert signatures(make()) == before


def test_every_signed_library_is_installed_under_that_name(make):
    setup = make().score_many([]).setup
    assert all({**setup["libraries"], **setup["metrics"]["libraries"]}.values())


def test_a_model_in_a_folder_counts_by_its_content(make, tmp_path):
    folders = [model_in(tmp_path / "a/final"), model_in(tmp_path / "b/copy"), model_in(tmp_path / "c/final", b"2")]
    for way in (lambda one: make({"embedder": {"path": one}}), lambda one: make(served={"root": one})):
        first, copy, retrained = (way(folder).signature for folder in folders)
        assert first == copy != retrained


def test_a_branch_counts_as_its_commit(make, monkeypatch, tmp_path):
    def at(commit, revision):
        monkeypatch.setattr(store, "find", lambda spec: tmp_path / commit)
        return make({"embedder": {"name": "a/b", "revision": revision}}).signature

    assert at("111", "main") == at("111", "111") != at("222", "main")


def test_indexes_count_by_content_name_order_and_embedding_but_not_place(make, small_index, models, tmp_path):
    moved, renamed = (shutil.copytree(small_index, tmp_path / name) for name in ("moved/small", "renamed"))
    other = index_of({**PAGES, "Saltmarsh": "It is a film."}, tmp_path / "small", models)
    partly = shutil.copytree(small_index, tmp_path / "partly/small")
    manifest = Index.open(partly).manifest
    vectors = manifest.vectors.model_copy(update={"shards": ()})
    (partly / "manifest.json").write_text(manifest.but(vectors=vectors).as_json())
    lists = [[], [small_index], [renamed], [other], [partly], [small_index, renamed], [renamed, small_index]]
    checks, scores = zip(*(signatures(make(index=folders)) for folders in lists), strict=True)
    assert (len(set(checks)), len(set(scores))) == (len(lists), 1)
    assert make(index=moved).signature == checks[1]


def test_a_calibration_counts_by_its_content_and_not_for_scores(make, tmp_path):
    def calibrated(name, slope):
        categories = {"grounded": {"responses": {"slope": slope, "intercept": 0, "labels": 50}}}
        (tmp_path / name).write_text(json.dumps({"fitted_for": identity(make().describe()), "categories": categories}))
        return signatures(make({"calibration": name}))

    (first, copy, other, none), scores = zip(
        calibrated("a", 1), calibrated("b", 1), calibrated("c", 2), signatures(make()), strict=True
    )
    assert (first == copy, len({first, other, none}), len(set(scores))) == (True, 3, 1)


def test_the_metrics_count_for_scores_alone(make):
    checker = make()
    assert checker.score_many([], "bleu").signature != checker.score_many([], "chrf").signature
    changes = [{}, {"layer": 4}, {"revision": "d"}, {"baselines": {"Latin": "x"}}]
    checks, scores = zip(*(signatures(make({"bertscore": [BERTSCORE | one]})) for one in changes), strict=True)
    assert (len(set(checks)), len(set(scores))) == (1, len(changes))
