import json

import pytest

from localfact import FactChecker, Factool
from localfact.checks.answers import MOST_CHARACTERS

THOUGHT = "<think>\n7 * 8 = 54. No, wait.\n</think>\n\n"


@pytest.fixture(scope="module")
def checker():
    return FactChecker()


def test_a_discarded_guess_is_not_checked_and_offsets_hold(checker):
    response = f"{THOUGHT}7 * 8 = 56.\n{THOUGHT}2 + 2 = 5."
    result = checker.check(response)
    assert [(response[claim.start : claim.end], claim.verdict) for claim in result.claims] == [
        ("7 * 8 = 56", "supported"),
        ("2 + 2 = 5", "refuted"),
    ]
    assert ([note.code for note in result.notes], result.input["response"]) == (["thinking"], response)


def test_a_draft_neither_spoils_nor_rescues_a_program(checker):
    draft = "<think>\n```python\nimport math\nprint(1 / 0)\n```\n</think>\n"
    results = checker.check_many(
        {"response": f"{draft}```python\ndef root(x):\n    return {body}\n```", "tests": "assert root(4) == 2"}
        for body in ("x ** 0.5", "math.sqrt(x)")
    )
    assert [result.verdict for result in results] == ["supported", "refuted"]


@pytest.mark.parametrize("response", ["<think>\n2 + 2 = 4. Then", THOUGHT, "2 + 2 = 4.\n<think>\nAnd 3 + 3 ="])
@pytest.mark.parametrize("fields", [{}, {"category": "math"}])
def test_thinking_that_leads_to_no_answer_does_not_pass(checker, response, fields):
    result = checker.check(response, **fields)
    last = result.claims[-1]
    assert (result.verdict, last.cause, last.text) == ("unverified", "not_checked", response[last.start : last.end])


def test_a_supplied_claim_is_located_in_the_answer(checker):
    response = "<think>2 + 2 = 4, I guess.</think>2 + 2 = 4"
    [claim] = checker.check(response, claims=["2 + 2 = 4"]).claims
    assert claim.end == len(response)


def test_the_drop_in_sets_thinking_aside():
    found = Factool().run([{"prompt": "", "response": f"{THOUGHT}7 * 8 = 56.", "category": "math"}])
    assert found["average_claim_level_factuality"] == 1


def test_metrics_compare_the_answers_alone(checker):
    text = "The mill closed in 1931."
    records = [{"response": start + text, "reference": f"{start[:-1]}It closed in 1931."} for start in ("", THOUGHT)]
    plain, thought, cut = checker.score_many([*records, {"response": "<think>It", "reference": "It"}], "chrf,bleu")
    assert plain.metrics == thought.metrics
    assert [note.code for note in thought.notes] == ["thinking"] * 2
    assert cut.metrics == {"chrf": None, "bleu": None} and "no answer" in cut.notes[0].message


def test_samples_are_read_without_their_thinking_and_quoted_in_place(checker):
    text = "The mill closed in 1931."
    record = {"response": THOUGHT + text, "samples": [f"<think>{text} Or not?</think>The mill closed in 1954."] * 3}
    [claim] = checker.check(**record).claims
    [quote] = claim.evidence
    assert (claim.verdict, record["samples"][0][quote.start : quote.end]) == ("refuted", "The mill closed in 1954.")
    [sentence] = next(checker.score_many([record], "consistency")).details["consistency"]
    assert record["response"][sentence["start"] : sentence["end"]] == text


def test_the_limit_counts_each_answer_but_not_its_thinking(checker):
    long = "a" * (MOST_CHARACTERS + 1)
    records = [
        {"response": long, "reference": "a"},
        {"response": "a", "reference": "a", "samples": ["a", long]},
        {"response": f"<think>{long}</think>1 + 1 = 2", "reference": "a"},
    ]
    for first, second, third in (checker.check_many(records), checker.score_many(records, "chrf")):
        assert "`response` has 200,001 characters" in first.error.message
        assert "`samples[1]`" in second.error.message
        assert third.error is None


@pytest.mark.parametrize("command", [["check"], ["score", "--metrics", "chrf"]])
def test_a_response_over_the_limit_is_an_error_that_no_retry_is_advised_for(run_cli, tmp_path, command):
    (tmp_path / "in.jsonl").write_text(json.dumps({"response": "1 + 1 = 2. " * MOST_CHARACTERS}))
    status, _, err = run_cli(*command, tmp_path / "in.jsonl", "-o", tmp_path / "out.jsonl")
    assert (status, "--resume" in err) == (3, False)
