import math

import pytest

from localfact import FactChecker
from tests.support.llm_server import completion

RECORD = {
    "prompt": "Tell me about Lake Teno.",
    "response": "Lake Teno is 64 metres deep. It freezes in January.",
    "samples": ["Lake Teno is 64 metres deep. Lake Teno freezes in January.", "Lake Teno is 64 metres deep."],
}
TOO_LONG = 400, {"error": {"message": "This model's maximum context length is 4096 tokens."}}


def evaluate(url, record=RECORD):
    return next(FactChecker(llm=url).score_many([record], "self_evaluation"))


def by_last_word(call):
    return {"agrees": "yes" if call.data["statement"].split()[-1] in call.data["answer"] else "no"}


def test_the_response_and_each_sentence_are_rated_against_each_sample(scripted_llm):
    scores = evaluate(scripted_llm(by_last_word).url)
    assert scores.metrics == {"self_evaluation": 0.5}
    assert scores.details["self_evaluation"] == [
        {"text": "Lake Teno is 64 metres deep.", "start": 0, "end": 28, "score": 1},
        {"text": "It freezes in January.", "start": 29, "end": 51, "score": 0.5},
    ]


def test_the_rating_is_the_probability_of_yes(scripted_llm):
    rivals = [{"token": "no", "logprob": math.log(0.2)}]
    steps = [
        {"token": '{"agrees": "', "logprob": 0},
        {"token": "yes", "logprob": math.log(0.6), "top_logprobs": rivals},
    ]
    server = scripted_llm(lambda call: completion({"agrees": "yes"}, logprobs={"content": steps}))
    assert evaluate(server.url).metrics["self_evaluation"] == pytest.approx(0.75)


def test_a_failure_is_an_error_and_no_rating(scripted_llm):
    server = scripted_llm(lambda call: by_last_word(call) if "January" in call.data["answer"] else (400, "broken"))
    scores = evaluate(server.url)
    assert scores.metrics == {"self_evaluation": None}
    assert "status 400" in scores.error.message


@pytest.mark.parametrize(("ending", "rating"), [("It freezes in January.", 1), ("It thaws in April.", 0)])
def test_texts_beyond_the_window_are_read_in_pieces(scripted_llm, ending, rating):
    filler = "The shore is rocky. " * 100
    server = scripted_llm(lambda call: TOO_LONG if sum(map(len, call.data.values())) > 900 else by_last_word(call))
    scores = evaluate(server.url, {"response": filler + ending, "samples": [filler + "It freezes in January."]})
    assert scores.metrics == {"self_evaluation": rating}


def test_a_window_that_holds_nothing_is_an_error(scripted_llm):
    assert "context window" in evaluate(scripted_llm(lambda call: TOO_LONG).url).error.message


def test_a_real_llm_rates_a_response_and_its_sentences(llm_url):
    scores = evaluate(llm_url)
    ratings = [scores.metrics["self_evaluation"], *(one["score"] for one in scores.details["self_evaluation"])]
    assert len(ratings) == 3
    assert all(0 <= rating <= 1 for rating in ratings)
    assert any(0 < rating < 1 for rating in ratings)  # read from log-probabilities
