"""The command itself, on a real port, with its real models. They are loaded once, so the last test stops it."""

import json
import signal
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from benchmarks.server_load import CLIENTS, KINDS, load, serving
from localfact.types import Role
from tests.support.llm_server import LlmServer

PROBLEM = {"prompt": "Ann has 3 bags of 4 plums. How many plums has she?", "category": "math"}
SUM = {"response": "SECRET 2 + 2 = 5", "category": "math"}


class Gate:
    """An LLM that keeps word problems waiting while it is shut."""

    def __init__(self):
        self.open = threading.Event()
        self.server = LlmServer(self.script)

    def script(self, call):
        self.open.wait(120)
        replies = {"math_program": {"program": "def solution():\n    return 12"}, "math_extract": {"calculations": []}}
        replies["claims"] = {"claims": [call.data.get("text")]}
        return replies.get(call.prompt, (400, "no"))

    def has_seen(self, text):
        return any(text in str(call.data) for call in self.server.calls)


@pytest.fixture(scope="module")
def gate():
    gate = Gate()
    yield gate
    gate.server.stop()


@pytest.fixture(scope="module")
def server(tmp_path_factory, small_index, gate):
    config = tmp_path_factory.mktemp("serve") / "models.yaml"
    own = {"extends": "cpu", "bertscore": [], "math": {"programs": 2}, "indexes": [str(small_index)]}
    config.write_text(json.dumps({"profiles": {"a": own | {"llm": {"roles": dict.fromkeys(Role, True)}}}}))
    options = ["--llm", gate.server.url, "--judge", "nli", "--max-body", 1, "--max-queue", 40, "--no-cache"]
    gate.open.set()
    with serving(*options, LOCALFACT_CONFIG=str(config), OTEL_PROPAGATORS="not-installed") as running:
        yield running


@pytest.fixture
def client(server):
    with httpx.Client(base_url=server.url, timeout=120, trust_env=False) as client:
        yield client


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def held(pool, client, gate, name):
    """A request that a worker has taken, and that waits at the gate."""
    record = {**PROBLEM, "prompt": PROBLEM["prompt"].replace("Ann", name), "response": "The answer is 12."}
    reply = pool.submit(client.post, "/v1/check", json=record)
    until(lambda: gate.has_seen(name))
    return reply


def test_the_page_checks_an_answer_and_shows_markup_as_text(server, tab):
    answer = "The Lune viaduct opened in 1920.\n\n<script>alert(1)</script> <img src=x onerror=alert(2)>"
    tab.goto(server.url)
    tab.get_by_label("Answer to check").fill(answer)
    tab.get_by_role("button", name="Check").click()
    tab.locator("mark.refuted").click()
    assert "1902" in tab.locator(".correction").inner_text()
    assert "<script>alert(1)</script> <img src=x" in tab.locator(".answer").inner_text()
    assert tab.locator("#result script, #result img").count() == 0
    assert tab.asked == [f"{server.url}/", f"{server.url}/v1/check"]


def test_sixteen_clients_each_get_their_own_answers(server):
    exchanges = load(server.url, 2, [kind for kind in KINDS if kind not in ("kbqa", "scientific")])
    assert len(exchanges) >= CLIENTS
    assert {(one.status, one.is_own) for one in exchanges} == {(200, True)}


def test_a_body_with_no_length_is_limited_too(client):
    chunks = (b" " * 100_000 for _ in range(30))
    reply = client.post("/v1/check", content=chunks, headers={"Content-Type": "application/json"})
    assert (reply.request.headers["Transfer-Encoding"], reply.status_code) == ("chunked", 413)


def test_a_full_queue_is_told_and_a_caller_that_hangs_up_leaves_it(server, client, gate):
    gate.open.clear()
    with ThreadPoolExecutor() as pool:
        busy = [held(pool, client, gate, name) for name in ("Bea", "Cleo")]
        request = client.build_request("POST", "/v1/check", json=[SUM] * 40)
        head = b"".join(b"%s: %s\r\n" % pair for pair in request.headers.raw)
        with socket.create_connection((request.url.host, request.url.port)) as leaving:
            leaving.sendall(b"POST /v1/check HTTP/1.1\r\n" + head + b"\r\n" + request.content)
            until(lambda: client.get("/health").json()["waiting"] == 40)
            refused = client.post("/v1/check", json=SUM)
        until(lambda: client.get("/health").json()["waiting"] == 0)
        gate.open.set()
    assert (refused.status_code, refused.headers["Retry-After"]) == (429, "1")
    assert [reply.result().json()["verdict"] for reply in busy] == ["supported"] * 2


def test_a_port_in_use_is_one_sentence(server, run_cli):
    status, _, said = run_cli("serve", "--port", httpx.URL(server.url).port)
    assert (status, said.count("\n")) == (2, 1) and "already in use" in said


def test_another_address_needs_a_key(run_cli, monkeypatch):
    monkeypatch.delenv("LOCALFACT_API_KEY", raising=False)
    status, _, said = run_cli("serve", "--host", "0.0.0.0")
    assert (status, said.count("\n")) == (2, 1) and "LOCALFACT_API_KEY" in said


def test_it_finishes_its_work_before_it_stops_and_has_logged_no_text(server, client, gate):
    client.post("/v1/check?SECRET", json=SUM)
    client.post("/v1/score?rescale=SECRET", json={"response": ["SECRET"]})
    client.get("/SECRET")
    gate.open.clear()
    with ThreadPoolExecutor() as pool:
        last = held(pool, client, gate, "SECRET")
        server.process.send_signal(signal.SIGTERM)
        until(lambda: not listens(httpx.URL(server.url)))
        gate.open.set()
    assert (last.result().json()["verdict"], server.process.wait(120)) == ("supported", 0)
    assert server.log.read_text().splitlines() == ["Loading the models...", f"Ready at {server.url}"]


def listens(url):
    with socket.socket() as probe:
        return probe.connect_ex((url.host, url.port)) == 0
