import json
import math

import pytest

from localfact import FactChecker
from tests.support.llm_server import completion

CONTEXT = "The Dunmore mill was built in 1840. It had two wheels. The miller was Tom Okoye. The roof is not slate."
BUILT = "The Dunmore mill was built in 1840."


def opinion(verdict, evidence=(1,), correction="", **odds):
    value = {"verdict": verdict, "evidence": list(evidence), "reason": "Because.", "correction": correction}
    before, _, after = json.dumps(value).partition(verdict)
    alternatives = [{"token": label[:3], "logprob": math.log(share)} for label, share in odds.items()]
    steps = [
        {"token": token, "logprob": -99, "top_logprobs": []} for token in (before, verdict[:3], verdict[3:] + after)
    ]
    steps[1] |= {"top_logprobs": alternatives, "logprob": math.log(odds.get(verdict, 1))}
    return completion(value, logprobs={"content": steps} if odds else None)


@pytest.fixture
def checker_with(scripted_llm, tmp_path):
    """A checker whose LLM answers each prompt with the given reply, or with what the given function returns."""
    config = tmp_path / "models.yaml"
    config.write_text("profiles: {quick: {extends: cpu, llm: {retries: 1, backoff_seconds: 0}}}")

    def make(index=None, kind=None, **replies):
        replies = {"claims": {"claims": []}, "queries": {"queries": ["mill"]}, "judge": opinion("unverified")} | replies
        server = scripted_llm(lambda call: reply(call) if callable(reply := replies[call.prompt]) else reply)
        return FactChecker(index, config=config, llm=server.url, judge=kind), server

    return make


def test_the_score_comes_from_log_probabilities(checker_with):
    checker, _ = checker_with(judge=opinion("supported", supported=0.45, refuted=0.05))
    [claim] = checker.check(BUILT, context=CONTEXT).claims
    assert (claim.verdict, claim.method, claim.score, claim.reason) == ("supported", "llm", 0.9, "Because.")
    assert [evidence.text for evidence in claim.evidence if evidence.stance == "supports"] == [BUILT]


@pytest.mark.parametrize(("offered", "kept"), [(BUILT, BUILT), ("The Dunmore mill was built in 1777.", None)])
def test_a_correction_is_kept_only_when_it_would_be_supported(checker_with, offered, kept):
    refuting, supporting = opinion("refuted", correction=offered), opinion("supported")
    checker, _ = checker_with(judge=lambda call: supporting if call.data["claim"] == offered else refuting)
    [claim] = checker.check("The Dunmore mill was built in 1850.", context=CONTEXT).claims
    assert (claim.verdict, claim.correction) == ("refuted", kept)


@pytest.mark.parametrize(
    ("response", "reply", "verdict"),
    [
        (BUILT, opinion("supported", evidence=[]), "unverified"),
        (BUILT, opinion("supported", evidence=[9]), "error"),
        (BUILT, opinion("supported", supported=0.55, refuted=0.45), "unverified"),
        (BUILT, (500, "oops"), "error"),
        ("The Dunmore mill was built in 1850.", opinion("supported"), "refuted"),
    ],
    ids=["no citation", "invented citation", "unsure", "server fault", "another year"],
)
def test_an_unfounded_opinion_is_no_pass(checker_with, response, reply, verdict):
    result = checker_with(judge=reply)[0].check(response, context=CONTEXT)
    assert result.verdict == verdict
    assert (result.error is not None) == (verdict == "error")


def test_one_failed_claim_spoils_neither_its_record_nor_the_batch(checker_with):
    checker, _ = checker_with(judge=lambda call: (500, "") if "wheels" in call.data["claim"] else opinion("supported"))
    records = [{"response": text, "context": CONTEXT} for text in (f"{BUILT} It had two wheels.", BUILT)]
    first, second = checker.check_many(records)
    assert [claim.verdict for claim in first.claims] == ["supported", "error"]
    assert (first.score, second.verdict) == (None, "supported")


def test_evidence_that_overflows_is_halved_until_it_fits(checker_with):
    overflow = 400, {"error": {"message": "This model's maximum context length is 4096 tokens."}}
    checker, _ = checker_with(judge=lambda call: overflow if len(call.data["evidence"]) > 1 else opinion("supported"))
    [claim] = checker.check(BUILT, context=CONTEXT).claims
    assert (claim.verdict, claim.details["evidence_cut_to"]) == ("supported", 1)


def test_the_cascade_asks_the_llm_about_doubtful_claims_only(checker_with):
    checker, server = checker_with(kind="cascade")
    result = checker.check(f"{BUILT} The mill ground barley.", context=CONTEXT)
    assert [claim.method for claim in result.claims] == ["nli", "llm"]
    assert [call.data["claim"] for call in server.calls if call.prompt == "judge"] == ["The mill ground barley."]


def test_atomic_claims_replace_the_sentence_that_they_cover(checker_with):
    atoms = ["The Dunmore mill was built in 1850.", "The Dunmore mill had two wheels."]
    response = "Hello! The Dunmore mill was built in 1850 and had two wheels. The miller was Tom Okoye."
    result = checker_with(kind="nli", claims={"claims": atoms})[0].check(response, context=CONTEXT)
    assert [(claim.text, claim.start, claim.details["extracted_by"], claim.verdict) for claim in result.claims] == [
        (atoms[0], 7, "llm", "refuted"),
        (atoms[1], 7, "llm", "supported"),
        ("The miller was Tom Okoye.", 62, "rule", "supported"),
    ]


@pytest.mark.parametrize(
    ("response", "invented"),
    [
        ("The Dunmore mill was built in 1850.", BUILT),
        ("The miller was Ann Reyes.", "The miller was Tom Okoye."),
        ("The roof is slate.", "The roof is not slate."),
        ("The mill never had wheels.", "The mill had wheels."),
        (BUILT, "Paris is the capital of France."),
    ],
)
def test_a_claim_that_the_response_does_not_make_is_dropped(checker_with, response, invented):
    result = checker_with(claims={"claims": [invented]})[0].check(response, context=CONTEXT)
    assert [claim.text for claim in result.claims] == [response]
    assert [note.code for note in result.notes] == ["llm_claim_dropped"]


def test_a_detail_that_the_llm_left_out_is_still_checked(checker_with):
    response = "The Dunmore mill was built in 1840 by Ann Reyes."
    result = checker_with(claims={"claims": [BUILT]})[0].check(response, context=CONTEXT)
    assert [claim.text for claim in result.claims] == [BUILT, response]


def test_a_claim_that_keeps_its_pronoun_gives_way_to_the_sentence_with_its_lead(checker_with):
    checker, _ = checker_with(claims={"claims": [BUILT, "It had two wheels."]})
    result = checker.check(f"{BUILT} It had two wheels.", context=CONTEXT)
    assert [claim.details.get("read_as") for claim in result.claims] == [None, f"{BUILT} It had two wheels."]


def test_a_long_response_is_extracted_in_windows(checker_with):
    sentences = [f"Wheel {number} was oiled and turned freely all through the summer." for number in range(40)]
    checker, server = checker_with()
    assert len(checker.check(" ".join(sentences), context="No wheel turned.").claims) == 40
    texts = [call.data["text"] for call in server.calls if call.prompt == "claims"]
    assert len(texts) > 1
    assert all(any(sentence in text for text in texts) for sentence in sentences)


def test_failed_extraction_and_queries_fall_back_on_rules_and_say_so(checker_with, small_index):
    checker, _ = checker_with(small_index, kind="nli", claims=(503, ""), queries=(503, ""))
    result = checker.check("The Lune viaduct opened in 1902.")
    assert (result.verdict, result.claims[0].verdict) == ("error", "supported")
    assert [note.code for note in result.notes] == ["llm_extraction_failed"]
    assert "503" in result.claims[0].details["queries_failed"]


def test_queries_in_the_indexs_language_find_evidence_for_a_foreign_claim(checker_with, small_index):
    queries = {"queries": ["When did the Lune viaduct open?"]}
    checker, server = checker_with(small_index, queries=queries, judge=opinion("supported"))
    [claim] = checker.check("Виадук Лун был открыт в 1902 году.").claims
    assert [call.data["language"] for call in server.calls if call.prompt == "queries"] == ["en"]
    assert (claim.verdict, claim.evidence[0].title) == ("supported", "Lune viaduct")


def test_the_llm_cannot_refute_from_evidence_on_another_subject(checker_with, small_index):
    checker, _ = checker_with(small_index, judge=opinion("refuted"))
    assert checker.check("Carla Bruno was born in Turin in 1949.").verdict == "unverified"


def test_prose_stages_on_a_real_llm(llm_url, small_index):
    response = "Nadia Ferro was born in 1949. She won the Alba Prize in 1980."
    result = FactChecker(small_index, llm=llm_url).check(response)
    assert result.error is None
    assert "llm_extraction_failed" not in [note.code for note in result.notes]
    assert {(claim.start, claim.end) for claim in result.claims} == {(0, 29), (30, 61)}
    for claim in result.claims:
        assert "queries_failed" not in claim.details
        assert sum(claim.details["llm_probabilities"].values()) == pytest.approx(1, abs=0.001)
        assert claim.verdict != "supported" or "1949" not in claim.text


def test_cascade_on_a_real_llm(llm_url):
    checker = FactChecker(llm=llm_url, judge="cascade")
    result = checker.check("-", context=CONTEXT, claims=[BUILT, "The mill ground barley."])
    assert result.error is None
    assert [claim.method for claim in result.claims] == ["nli", "llm"]
