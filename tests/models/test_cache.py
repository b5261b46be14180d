import sqlite3
import stat
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from localfact import FactChecker
from localfact.models import cache
from localfact.models.cache import CallCache
from localfact.models.onnx_network import OnnxNetwork
from localfact.models.torch_network import TorchNetwork

RECORD = {"response": "The mill closed in 1913. It ground rye.", "context": "The mill closed in 1931. It ground rye."}


class Model:
    def __init__(self):
        self.asked = []

    def __call__(self, texts):
        self.asked += texts
        return [text.upper().encode() for text in texts]


def test_an_input_is_computed_once_for_each_model(calls_file):
    model = Model()
    assert CallCache(calls_file).recall("one", ["a", "b", "a"], model) == [b"A", b"B", b"A"]
    assert CallCache(calls_file).recall("one", ["c", "b"], model) == [b"C", b"B"]
    CallCache(calls_file).recall("two", ["b"], model)
    assert model.asked == ["a", "b", "c", "b"]


def test_memory_is_bounded_and_keeps_the_recent(monkeypatch):
    monkeypatch.setattr(cache, "_BYTES_IN_MEMORY", 1000)
    calls, model = CallCache(), Model()
    for text in [*"abcdefghij", "j", "a"]:
        calls.recall("one", [text], model)
    assert "".join(model.asked) == "abcdefghija"


def test_writers_share_a_file(calls_file, caplog):
    def write(number):
        return CallCache(calls_file).recall("one", [f"{number}-{n}" for n in range(50)], Model())

    with ThreadPoolExecutor(8) as pool:
        first = list(pool.map(write, range(8)))
    model = Model()
    assert CallCache(calls_file).recall("one", [f"7-{n}" for n in range(50)], model) == first[7]
    assert (model.asked, caplog.text) == ([], "")


@pytest.mark.parametrize("fault", ["garbage", "newer", "folder"])
def test_a_file_that_cannot_be_used_costs_one_warning_and_is_left_alone(calls_file, caplog, fault):
    if fault == "garbage":
        calls_file.write_text("not a database, " * 100)
    elif fault == "newer":
        sqlite3.connect(calls_file).execute("PRAGMA user_version = 99").connection.close()
    else:
        calls_file.mkdir()
    before = calls_file.is_file() and calls_file.read_bytes()
    assert CallCache(calls_file).recall("one", ["a", "b"], Model()) == [b"A", b"B"]
    assert len(caplog.records) == 1
    assert before == (calls_file.is_file() and calls_file.read_bytes())


def test_a_repeat_run_is_identical_and_runs_no_model(calls_file, monkeypatch):
    first = FactChecker().check(**RECORD)
    assert stat.S_IMODE(calls_file.stat().st_mode) == 0o600
    for network in (OnnxNetwork, TorchNetwork):
        monkeypatch.setattr(network, "run", None)
    assert FactChecker().check(**RECORD) == first
    assert FactChecker(cache=False).check(**RECORD).verdict == "error"


def test_no_cache_writes_nothing_and_clear_deletes_all(run_cli, calls_file):
    check = ("check", "--text", RECORD["response"], "--context", RECORD["context"])
    assert run_cli(*check, "--no-cache")[0] == 0
    assert not list(calls_file.parent.iterdir())
    run_cli(*check)
    assert calls_file.exists()
    assert run_cli("cache", "clear")[0] == 0
    assert not list(calls_file.parent.iterdir())


def test_a_new_file_that_another_is_setting_up_is_waited_for(tmp_path, caplog):
    other = sqlite3.connect(tmp_path / "new.sqlite", check_same_thread=False)
    other.execute("BEGIN IMMEDIATE")
    threading.Timer(0.3, other.close).start()
    CallCache(tmp_path / "new.sqlite").recall("one", ["a"], Model())
    assert caplog.text == ""
