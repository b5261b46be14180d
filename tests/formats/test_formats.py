"""What earlier releases wrote must open. The examples are never rewritten: a new format gets one beside them."""

import json
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from localfact import LocalfactError
from localfact.config import load_profile
from localfact.index import Index
from localfact.models.cache import CallCache
from localfact.models.calibration import Calibration
from localfact.models.llm.journal import recorded, runs_in
from localfact.models.llm.messages import read_outcome
from localfact.records.results import read_results, read_run_file
from localfact.signature import sign


@pytest.fixture(autouse=True)
def examples(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path(__file__).parent, tmp_path / "formats"))


def lines_of(name):
    return [line for _, line in read_results(Path(name))]


def setup_of_the_results():
    return read_run_file(Path("results-1.jsonl"))["setup"]


def test_results_and_their_run_file(run_cli):
    results = lines_of("results-1.jsonl")
    assert [result.verdict for result in results] == ["refuted", "supported", "supported", "error"]
    assert results[0].claims[0].evidence[0].source == "page:Lune viaduct"
    assert {result.signature for result in results} == {sign(setup_of_the_results())}
    assert run_cli("report", "results-1.jsonl", "-o", "page.html")[0] == 0
    assert setup_of_the_results()["code"] in Path("page.html").read_text(encoding="utf-8")


def test_scores(run_cli):
    assert [line.metrics["chrf"] for line in lines_of("scores-1.jsonl")] == [1, None]
    assert read_run_file(Path("scores-1.jsonl"))["setup"]["metrics"]["names"] == ["bleu", "chrf"]
    assert run_cli("report", "scores-1.jsonl", "-o", "page.html")[0] == 0


@pytest.mark.parametrize(
    ("name", "said"), [("gold-1.jsonl", "gold-1.jsonl: true"), ("gold-2.jsonl", "Ana: true, final, “See the plaque.”")]
)
def test_exported_labels(run_cli, name, said):
    assert run_cli("report", "results-1.jsonl", "--labels", name, "-o", "claims.csv")[0] == 0
    assert said in Path("claims.csv").read_text(encoding="utf-8")


def test_an_index(run_cli, models):
    assert run_cli("index", "verify", "index-1")[0] == 0
    index = Index.open("index-1")
    for query, weight in (("nine arches", 0), ("opera singer", 1)):  # by words; by vectors, with no word shared
        [[hit]] = index.search([query], models, 1, vector_weight=weight, rerank=False)
        assert hit.passage.title == ("Nadia Ferro" if weight else "Lune viaduct")
    assert "Coastal Notes" in index.search_works("salt and marsh ecology", 1)[0].passage.text
    assert index.fingerprint == setup_of_the_results()["indexes"][0]["fingerprint"]


def test_a_cache(run_cli, calls_file):
    shutil.copy("cache-1.sqlite", calls_file)
    assert CallCache(calls_file).recall("example", ["mill"], None) == [b"MILL"]
    assert run_cli("cache", "export", "results-1.jsonl")[0] == 0
    assert Path("results-1.calls.jsonl").read_bytes() == Path("calls-1.jsonl").read_bytes()


def test_a_part_of_a_stored_batch_is_not_exported_with_the_others_replies(run_cli, calls_file):
    shutil.copy("cache-1.sqlite", calls_file)
    Path("part.jsonl").write_text(Path("results-1.jsonl").read_text().splitlines(keepends=True)[0])
    assert "no LLM calls for line 1 of part.jsonl alone" in run_cli("cache", "export", "part.jsonl")[2]


def test_exported_calls(run_cli, calls_file):
    assert run_cli("cache", "import", "calls-1.jsonl")[0] == 0
    cache, first = CallCache(calls_file), lines_of("results-1.jsonl")[0]
    assert [run.setup for run in runs_in(cache)] == [setup_of_the_results()]
    calls = json.loads(Path("calls-1.jsonl").read_text().splitlines()[1])["calls"]
    outcomes = [read_outcome(recorded(cache, first.input, first.signature, call)) for call in calls]
    assert {type(outcome).__name__ for outcome in outcomes} == {"Answer", "Failure"}


def test_a_calibration():
    calibration, result = (
        Calibration.load(Path("calibration-1.json"), setup_of_the_results()),
        lines_of("results-1.jsonl")[0],
    )
    [claim] = calibration.apply(result).claims
    assert claim.calibrated and claim.score != result.claims[0].score


def test_profiles():
    profile = load_profile(config="models-1.yaml")
    assert (profile.name, profile.year, profile.llm.serve.max_model_len) == ("audit", 2026, 4096)


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("results-1.jsonl", "report results-1.jsonl -o page.html"),
        ("results-1.jsonl", "cache export results-1.jsonl"),
        ("results-1.run.json", "check sum.txt -o results-1.jsonl --resume"),
        ("scores-1.jsonl", "report scores-1.jsonl -o page.html"),
        ("index-1/manifest.json", "index info index-1"),
        ("calls-1.jsonl", "cache import calls-1.jsonl"),
        ("models-1.yaml", "models list --config models-1.yaml"),
    ],
)
def test_a_newer_format_is_refused_by_name(run_cli, name, command):
    make_newer(Path(name))
    Path("sum.txt").write_text("1 + 1 = 2")
    status, _, err = run_cli(*command.split())
    assert (status, "format 2, newer" in err, name.partition("/")[0] in err) == (2, True, True)


def test_so_are_a_newer_run_file_calibration_and_cache(run_cli, calls_file):
    setup = setup_of_the_results()
    assert "format 2, newer" in read_run_file(make_newer(Path("scores-1.run.json")).with_name("scores-1.jsonl")).why
    with pytest.raises(LocalfactError, match="format 2, newer"):
        Calibration.load(make_newer(Path("calibration-1.json")), setup)
    with closing(sqlite3.connect(shutil.copy("cache-1.sqlite", calls_file))) as file:
        assert file.execute("PRAGMA user_version").fetchone() == (1,)
        file.execute("PRAGMA user_version = 2")
    status, _, err = run_cli("cache", "import", "calls-1.jsonl")
    assert (status, "format 2 is newer" in err) == (2, True)


def make_newer(path):
    text, changes = re.subn(r'(\bformat"?: ?)1\b', r"\g<1>2", path.read_text(encoding="utf-8"))
    assert changes
    path.write_text(text, encoding="utf-8")
    return path
