import json
import logging
import re

import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient
from opentelemetry import trace

from localfact import FactChecker, Factool, LocalfactError, Result
from localfact.errors import SetupError
from localfact.server.access import Access
from localfact.server.app import create_app
from localfact.server.batching import Batcher
from localfact.server.logs import WithoutText
from localfact.server.service import Service

SUM = {"response": "2 + 2 = 5", "category": "math"}
JSON = {"Content-Type": "application/json"}


def client_of(access=None, checker=None):
    service = Service(checker or FactChecker(), Batcher(8), most_bytes=10_000)
    return TestClient(create_app(service, access or Access()), "http://127.0.0.1:5003")


@pytest.fixture(scope="module")
def client():
    return client_of()


def refusal(reply):
    (detail,) = reply.json().values()
    assert reply.json() == {"detail": detail} and re.fullmatch(r"[A-Z].*\.", detail)
    return reply.status_code


def test_a_record_gets_the_librarys_result(client):
    record = {**SUM, "id": "a", "team": "x"}
    assert Result(**client.post("/v1/check", json=record).json()) == FactChecker().check(**record)


def test_thinking_is_set_aside_and_a_response_over_the_limit_is_an_error():
    service = Service(FactChecker(), Batcher(8), most_bytes=10**6)
    client = TestClient(create_app(service, Access()), "http://127.0.0.1:5003")
    thought, long = {"response": "<think>2 + 2 = 5</think>2 + 2 = 4"}, {"response": "2 + 2 = 4. " * 30_000}
    assert client.post("/v1/check", json=thought).json()["verdict"] == "supported"
    assert client.post("/fact_check_math", json=thought).json()["fact_check_result"][0]["response_level_factuality"]
    for route in ("/v1/check", "/v1/score?metrics=chrf"):
        assert "over the limit" in client.post(route, json=long).json()["error"]["message"]


def test_a_list_keeps_its_order_and_its_bad_records(client):
    records = [SUM, {"prompt": "?"}, 7, {"response": "1 + 1 = 2"}, {**SUM, "data_link": "corpus.jsonl"}]
    lines = client.post("/v1/check", json=records).json()
    assert [line["verdict"] for line in lines] == ["refuted", "error", "error", "supported", "error"]
    assert [line["id"] for line in lines] == list("12345")
    assert client.post("/v1/check", json=[]).json() == []


def test_scores(client):
    record = {"response": "The cat sat.", "reference": "The cat sat."}
    assert client.post("/v1/score?metrics=chrf,bleu", json=record).json()["metrics"] == {"chrf": 1, "bleu": 1}
    good, bad = client.post("/v1/score?metrics=chrf&metrics=bleu", json=[record, {}]).json()
    assert (good["error"], bad["metrics"]) == (None, {"chrf": None, "bleu": None})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_text_survives_as_windows_sends_it(client, encoding):
    body = '{"response": "Итак,\n2 + 2 = 5. \\ud83d", "category": "math", "cell": NaN}'.encode(encoding)
    line = client.post("/v1/check", content=body, headers=JSON).json()
    assert (line["verdict"], line["input"]["response"]) == ("refuted", "Итак,\n2 + 2 = 5. ?")


@pytest.mark.parametrize(
    ("route", "body", "status"),
    [
        ("/v1/check", b"", 400),
        ("/v1/check", b'{"response": ', 400),
        ("/v1/check", b'{"response": "caf\xe9"}', 400),
        ("/v1/check", b"[" * 9000, 400),
        ("/v1/check", b"9" * 9000, 400),
        ("/v1/check", b"null", 422),
        ("/v1/check", b'{"response": ["a"]}', 422),
        ("/v1/check", b'{"response": "a", "category": "\\ud800"}', 422),
        ("/v1/check", b'{"response": "a", "data_link": "corpus.jsonl"}', 422),
        ("/v1/check", json.dumps([SUM] * 9).encode(), 413),
        ("/v1/check", b" " * 10_001, 413),
        ("/v1/score?metrics=rouge", b'{"response": "a"}', 422),
        ("/v1/score?idf=true", b'{"response": "a"}', 422),
        ("/fact_check_kbqa", b'{"response": "a", "search_type": "local", "data_link": "corpus.jsonl"}', 422),
        ("/fact_check_math", b'{"prompt": "a"}', 422),
        ("/fact_check_math", b"[]", 422),
        ("/health", b"{}", 405),
        ("/docs", b"{}", 404),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_bad_request_gets_a_sentence(client, route, body, status):
    assert refusal(client.post(route, content=body, headers=JSON)) == status


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:9000", "Origin": "http://localhost:9000", "Sec-Fetch-Site": "same-origin"}, 200),
        ({"Host": "[::1]:5003"}, 200),
        ({"Content-Type": "application/json; charset=utf-8"}, 200),
        ({"Content-Type": "text/plain"}, 415),
        ({"Host": "other.example", "Origin": "http://other.example"}, 403),
        ({"Host": "127.0.0.1.other.example"}, 403),
        ({"Host": "localhost@other.example"}, 403),
        ({"Host": "192.0.2.1"}, 403),
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:3000"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
    ],
)
def test_only_its_own_host_and_site_are_served(client, headers, status):
    assert client.post("/v1/check", json=SUM, headers=headers).status_code == status


def test_another_site_may_link_to_the_page_but_not_to_an_answer(client):
    route = f"/get_fact_check/{client.post('/fact_check_math', json=SUM).json()['fact_check_id']}"
    link = {"Sec-Fetch-Site": "cross-site"}
    assert (client.get("/", headers=link).status_code, refusal(client.get(route, headers=link))) == (200, 403)
    assert client.get(route).headers["Cross-Origin-Resource-Policy"] == "same-origin"
    assert refusal(client.get("/openapi.json", headers={"Host": "other.example"})) == 403


def test_an_exposed_server_needs_its_key_on_every_route_that_checks():
    client = client_of(Access.for_address("0.0.0.0", "sesame", ["Facts.example"]))
    paths = client.get("/openapi.json").json()["paths"]
    guarded = [(method, path.replace("{fact_check_id}", "1")) for path in paths for method in paths[path]]
    guarded.remove(("get", "/health"))
    assert len(guarded) == 7
    for wrong in (b"", b"Bearer sesam", b"Basic sesame", "Bearer sésame".encode()):
        assert {refusal(client.request(*call, headers={"Authorization": wrong})) for call in guarded} == {401}
    for host, status in [("facts.example", 200), ("192.0.2.1:5003", 200), ("other.example", 403)]:
        headers = {"Authorization": "Bearer sesame", "Host": host}
        assert client.post("/v1/check", json=SUM, headers=headers).status_code == status
    assert client.get("/health").json()["status"] == "ok"


@pytest.mark.parametrize(
    "given", [("0.0.0.0", ""), ("", None), ("::", None), ("::1", "two words"), ("::1", None, ["http://a.example"])]
)
def test_an_unsafe_or_unusable_set_up_is_refused(given):
    with pytest.raises(LocalfactError):
        Access.for_address(*given)


@pytest.mark.filterwarnings("ignore:Claims that were not checked")
@pytest.mark.parametrize(
    ("route", "category", "fields"),
    [
        ("kbqa", "kbqa", {"response": "The Lune viaduct opened in 1902."}),
        ("math", "math", {"response": "2 + 2 = 5"}),
        ("code", "code", {"response": "def one():\n    return 1\nassert one() == 2", "entry_point": "one"}),
        ("scientific_literature", "scientific", {"response": '"Random Forests" by Breiman et al. (2999)'}),
    ],
)
def test_factools_routes_give_the_items_of_its_class(client, route, category, fields):
    answer = client.post(f"/fact_check_{route}", json={"prompt": "Why?", **fields}).json()
    expected = Factool().run([{"prompt": "Why?", "category": category, **fields}])["detailed_information"]
    assert answer == {"fact_check_id": answer["fact_check_id"], "fact_check_result": expected}
    assert client.get(f"/get_fact_check/{answer['fact_check_id']}").json() == answer
    assert [refusal(client.get(f"/get_fact_check/{id}")) for id in (1, "x")] == [404, 422]


def test_only_the_latest_answers_are_kept(client, monkeypatch):
    monkeypatch.setattr("localfact.server.factool_routes._KEPT_BYTES", 600)
    ids = [client.post("/fact_check_math", json=SUM).json()["fact_check_id"] for _ in range(4)]
    assert [client.get(f"/get_fact_check/{id}").status_code for id in (ids[0], ids[-1])] == [404, 200]


def test_the_document_has_every_schema_that_it_names(client):
    reply = client.get("/openapi.json")
    schemas = reply.json()["components"]["schemas"]
    assert set(re.findall(r'"#/components/schemas/([^"]+)"', reply.text)) <= set(schemas)
    assert schemas["Record"]["required"] == ["response"]
    assert set(schemas["Result"]["properties"]) == set(Result.model_fields)
    assert "HTTPValidationError" not in schemas


@pytest.mark.parametrize(("fault", "status"), [(SetupError, 503), (KeyError, 500)])
def test_a_failure_is_logged_by_its_place_and_not_its_message(monkeypatch, caplog, fault, status):
    def broken(rows):
        raise fault(f"Cannot check {rows[0].record.response}.")

    checker = FactChecker()
    monkeypatch.setattr(checker, "check_many", broken)
    monkeypatch.setattr(caplog.handler, "formatter", WithoutText())
    assert refusal(client_of(checker=checker).post("/v1/check", json={"response": "SECRET"})) == status
    logging.getLogger("library").warning("Cannot parse SECRET")
    assert "in broken" in caplog.text and fault.__name__ in caplog.text and "library" in caplog.text
    assert "SECRET" not in caplog.text


def test_a_tracer_in_the_process_sees_nothing(monkeypatch, caplog):
    asked = []

    class Provider(trace.TracerProvider):
        def get_tracer(self, *arguments, **options):
            asked.append(arguments)
            return trace.NoOpTracer()

    monkeypatch.setattr(trace, "get_tracer_provider", Provider)
    monkeypatch.setenv("FASTAPI_OTEL_AUTO_CONFIGURE", "true")
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", "no address, which an exporter would complain of")
    with client_of() as client:
        assert client.post("/v1/check", json=SUM).is_success
    assert not asked and "telemetry" not in caplog.text
    with TestClient(FastAPI()) as plain:
        plain.get("/")
    assert asked and "telemetry" in caplog.text
