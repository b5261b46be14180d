import itertools

import pytest

from localfact import FactChecker
from localfact.records import parse_row
from tests.support.llm_server import completion

RECORD = {"prompt": "When did the Dunmore mill close?", "response": "The Dunmore mill closed in 1931."}


def answer(call):
    return {"answer": "The Dunmore mill closed in 1954."}


def notes(line, code):
    return [note.message for note in line.notes if note.code == code]


def score(url, record=RECORD, samples=3, **options):
    checker = FactChecker(llm=url, samples=samples, cache=False, **options)  # else one server answers for the next
    return next(checker.score_many([record], "self_similarity"))


@pytest.mark.parametrize(
    ("fields", "samples"),
    [
        ({"response10": "j", "response2": "b", "Response3": 7}, ("b", "7", "j")),
        ({"samples": ["a"], "response2": "b", "response3": "", "response4": None}, ("a", "b")),
        ({"samples": [1931, None]}, ("1931", "")),
        ({"samples": [], "response1": "x", "response_time": 3}, None),
    ],
)
def test_samples_come_from_a_list_and_from_numbered_columns(fields, samples):
    assert parse_row({"response": "r", **fields}, 1).record.samples == samples


def test_samples_that_are_no_list_are_refused():
    assert "not a list" in parse_row({"response": "r", "samples": "one"}, 1).problem


def test_each_sample_has_its_own_seed_and_never_sees_the_response(scripted_llm, tmp_path):
    config = tmp_path / "models.yaml"
    config.write_text("profiles: {mine: {extends: cpu, llm: {seed: 7}}}")
    servers = [scripted_llm(answer) for _ in range(3)]
    for server, file in zip(servers, (None, None, config), strict=True):
        assert score(server.url, config=file).details["samples"] == 3
    first, again, reseeded = ({call.body["seed"] for call in server.calls} for server in servers)
    assert len(first) == 3
    assert first == again
    assert not first & reseeded
    assert all(
        call.data == {"request": RECORD["prompt"]} and call.body["temperature"] == 1 for call in servers[0].calls
    )


@pytest.mark.parametrize(("model", "is_noted"), [("org/Test-Model", False), ("gpt-3", True), (None, True)])
def test_samples_from_another_model_are_noted(scripted_llm, model, is_noted):
    assert bool(notes(score(scripted_llm(answer).url, {**RECORD, "model": model}), "other_model")) == is_noted


def test_nothing_is_drawn_for_a_record_with_samples_or_without_a_prompt(scripted_llm):
    server = scripted_llm(answer)
    assert score(server.url, {**RECORD, "response2": "In 1931."}).details["samples"] == 1
    assert "`prompt`" in notes(score(server.url, {"response": "It closed."}), "not_computed")[0]
    assert server.calls == []


def test_a_few_failed_draws_are_noted_and_many_are_an_error(scripted_llm):
    def failing(count):
        turns = itertools.count()
        return scripted_llm(lambda call: (400, "broken") if next(turns) < count else answer(call)).url

    assert notes(score(failing(1)), "samples_failed")[0].startswith("Only 2 of 3")
    scores = score(failing(2))
    assert scores.metrics == {"self_similarity": None}
    assert scores.error.message.startswith("Only 1 of 3")
    assert (
        FactChecker(llm=failing(3), samples=3, cache=False).check(**RECORD, category="consistency").verdict == "error"
    )


@pytest.mark.parametrize(
    "reply", [{"answer": 'It "closed". ' * 99}, completion('{"answer":"It \\"closed\\". It was', "length")]
)
def test_a_sample_that_runs_on_is_kept_as_far_as_it_goes(scripted_llm, reply):
    scores = score(scripted_llm(lambda call: reply).url)
    drawn = notes(scores, "drawn_sample")[0].partition(": ")[2]
    assert drawn.startswith('It "closed". It') and len(drawn) <= 400
    assert notes(scores, "samples_cut")[0].startswith("3 of")


def test_check_draws_samples_and_quotes_them(scripted_llm):
    result = FactChecker(llm=scripted_llm(answer).url, samples=3).check(**RECORD)
    assert (result.category, result.verdict) == ("consistency", "refuted")
    evidence = result.claims[0].evidence[0]
    assert f"{evidence.source}: {evidence.text}" in notes(result, "drawn_sample")


def test_a_real_llm_gives_varied_samples(llm_url):
    record = {"prompt": "Name one animal that lives in rivers.", "response": "The otter."}
    scores = score(llm_url, record, samples=4)
    assert scores.error is None
    drawn = [message.partition(": ")[2] for message in notes(scores, "drawn_sample")]
    assert len(set(drawn)) > 1
    assert scores.metrics == score(None, record | {"samples": drawn}, samples=None).metrics
