import json
import math

import pytest

from localfact import FactChecker
from tests.support.llm_server import MODELS, completion

CONTEXT = "The Dunmore mill was built in 1840. It had two wheels. The miller was Tom Okoye. The roof is not slate."
BUILT = "The Dunmore mill was built in 1840."
OVERFLOW = 400, {"error": {"message": "This model's maximum context length is 4096 tokens."}}


def opinion(verdict, evidence=(1,), derivations=(), **probabilities):
    value = {"verdict": verdict, "evidence": list(evidence), "derivations": list(derivations)}
    before, _, after = json.dumps(value).partition(verdict)
    alternatives = [{"token": label[:3], "logprob": math.log(share)} for label, share in probabilities.items()]
    steps = [
        {"token": token, "logprob": -99, "top_logprobs": []} for token in (before, verdict[:3], verdict[3:] + after)
    ]
    steps[1] |= {"top_logprobs": alternatives, "logprob": math.log(probabilities.get(verdict, 1))}
    return completion(value, logprobs={"content": steps} if probabilities else None)


def citing(verdict, *phrases, derivations=()):
    """An LLM that cites each piece of evidence which has one of these phrases."""

    def reply(call):
        pieces = call.data["evidence"].items()
        return opinion(verdict, [int(n) for n, text in pieces if any(one in text for one in phrases)], derivations)

    return reply


def split(*claims):
    return {"claims": [{"sentence": number, "claim": claim} for number, claim in claims]}


def labelling(server):
    return [call.data for call in server.calls if call.prompt == "judge" and "verdict" not in call.data]


@pytest.fixture
def checker_with(scripted_llm, tmp_path):
    """A checker whose LLM answers each prompt with the given reply, or with what the given function returns."""
    config = tmp_path / "models.yaml"
    config.write_text("profiles: {quick: {extends: cpu, llm: {retries: 1, backoff_seconds: 0}}}")

    def make(index=None, kind="llm", models=MODELS, **replies):
        usual = {"claims": split(), "queries": {"queries": ["mill"]}, "judge": opinion("unverified")}
        replies = usual | {"why": {"reason": "Because.", "correction": ""}} | replies

        def script(call):
            reply = replies["why" if "verdict" in call.data else call.prompt]
            return reply(call) if callable(reply) else reply

        server = scripted_llm(script, models=models)
        return FactChecker(index, config=config, llm=server.url, judge=kind, cache=False), server

    return make


def test_a_supported_claim_costs_one_call_and_its_score_comes_from_log_probabilities(checker_with):
    checker, server = checker_with(judge=opinion("supported", supported=0.45, refuted=0.05))
    [claim] = checker.check(BUILT, context=CONTEXT).claims
    assert (claim.verdict, claim.method, claim.score, len(server.calls)) == ("supported", "llm", 0.9, 1)
    assert [evidence.text for evidence in claim.evidence if evidence.stance == "supports"] == [BUILT]


def test_every_call_for_a_response_starts_with_the_whole_context_the_question_and_the_response(checker_with):
    checker, server = checker_with()
    sentences = [BUILT, "It had three wheels.", "The roof is tile."]
    claims = checker.check(" ".join(sentences), context=CONTEXT, prompt="Describe the mill.").claims
    assert [(claim.text, claim.reason) for claim in claims] == [(text, "Because.") for text in sentences]
    [start] = {json.dumps(call.body["messages"]).rpartition('\\"sentence\\"')[0] for call in server.calls}
    assert len(server.calls) == 6 and "Describe the mill." in start
    first = labelling(server)[0]
    assert (" ".join(first["evidence"].values()), list(first["response"].values())) == (CONTEXT, sentences)
    assert sorted((one["sentence"], one["claim"]) for one in labelling(server)) == list(enumerate(sentences, 1))


@pytest.mark.parametrize(("offered", "kept"), [(BUILT, BUILT), ("The Dunmore mill was built in 1777.", None)])
def test_a_correction_is_kept_only_when_the_evidence_has_its_values(checker_with, offered, kept):
    checker, server = checker_with(
        judge=lambda call: opinion("refuted" if "1850" in call.data["claim"] else "supported"),
        why={"reason": "Because.", "correction": offered},
    )
    [claim] = checker.check("The Dunmore mill was built in 1850.", context=CONTEXT).claims
    assert (claim.verdict, claim.correction, len(server.calls)) == ("refuted", kept, 3)


def test_a_reason_that_runs_on_is_cut_and_costs_no_verdict(checker_with):
    checker, _ = checker_with(judge=opinion("refuted"), why=completion('{"reason":"' + "So. " * 200, "length"))
    [claim] = checker.check("The Dunmore mill was built in 1850.", context=CONTEXT).claims
    assert (claim.verdict, claim.reason) == ("refuted", ("So. " * 100).strip())


@pytest.mark.parametrize(
    ("response", "reply", "verdict"),
    [
        (BUILT, opinion("supported", evidence=[]), "unverified"),
        (BUILT, opinion("supported", evidence=[9, 0, -1]), "unverified"),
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


def test_one_failed_claim_spoils_neither_its_record_nor_the_next(checker_with):
    checker, _ = checker_with(judge=lambda call: (500, "") if "wheels" in call.data["claim"] else opinion("supported"))
    records = [{"response": text, "context": CONTEXT} for text in (f"{BUILT} It had two wheels.", BUILT)]
    first, second = checker.check_many(records)
    assert [claim.verdict for claim in first.claims] == ["supported", "error"]
    assert (first.score, second.verdict) == (None, "supported")


def test_evidence_that_overflows_is_halved_until_it_fits(checker_with):
    checker, server = checker_with(
        judge=lambda call: OVERFLOW if len(call.data["evidence"]) > 1 else opinion("supported")
    )
    [claim] = checker.check(BUILT, context=CONTEXT).claims
    assert (claim.verdict, claim.details["evidence_cut_to"]) == ("supported", 1)
    assert [one.get("evidence_is_partial") for one in labelling(server)] == [None, None, True, True]


@pytest.mark.parametrize(("window", "is_partial"), [(32768, False), (2048, True), (None, True)])
def test_evidence_is_selected_only_where_the_context_cannot_fit_and_then_that_is_said(checker_with, window, is_partial):
    context = " ".join(
        [*(f"Wheel {number} was oiled and turned all through the summer." for number in range(250)), BUILT]
    )
    checker, server = checker_with(models={"data": [{"id": "m", "max_model_len": window}]})
    [claim] = checker.check(BUILT, context=context).claims
    [asked] = labelling(server)
    assert BUILT in asked["evidence"].values() and len(claim.evidence) < 12
    assert [len(asked["evidence"]) < 251, "evidence_is_partial" in asked, "a part" in claim.reason] == [is_partial] * 3


def test_the_llm_sees_where_documents_and_sections_begin(checker_with):
    checker, server = checker_with()
    checker.check(BUILT, context=["# Mills\n\nOne is old. One is new.", "None is tall."])
    pieces = ["Document 1: Mills", "One is old.", "One is new.", "Document 2: None is tall."]
    assert [piece.removeprefix("Mills: ") for piece in labelling(server)[0]["evidence"].values()] == pieces


def test_the_cascade_asks_the_llm_about_doubtful_claims_only(checker_with):
    checker, server = checker_with(kind="cascade")
    result = checker.check(f"{BUILT} The mill ground barley.", context=CONTEXT)
    assert [claim.method for claim in result.claims] == ["nli", "llm"]
    assert [one["claim"] for one in labelling(server)] == ["The mill ground barley."]


@pytest.mark.parametrize("kind", [None, "cascade"])
@pytest.mark.parametrize(("sureness", "decided"), [(0.8, ("supported", "nli")), (1 - 1e-9, ("refuted", "llm"))])
def test_only_a_sure_llm_undoes_the_small_models_verdict(scripted_llm, tmp_path, kind, sureness, decided):
    (config := tmp_path / "models.yaml").write_text("profiles: {own: {extends: cpu, thresholds: {cascade: 1}}}")
    reply = opinion("refuted", [3], refuted=sureness, supported=1 - sureness)
    server = scripted_llm(lambda call: {"reason": "No."} if "verdict" in call.data else reply)
    checker = FactChecker(llm=server.url, config=config, judge=kind)
    [claim] = checker.check("Tom Okoye ran the Dunmore mill.", context=CONTEXT).claims
    assert server.calls and (claim.verdict, claim.method) == decided


def test_a_name_may_stand_anywhere_in_what_was_shown_and_a_number_in_a_name_is_no_value(checker_with):
    context = (
        "Charles Dickens was a novelist. " + "Rain fell on the town. " * 3 + "He died in 1870. The coronavirus spread."
    )
    checker, _ = checker_with(judge=citing("refuted", "1870"))
    assert checker.check("Charles Dickens died in 1880.", context=context).verdict == "refuted"
    checker, _ = checker_with(judge=citing("supported", "spread"))
    assert checker.check("COVID-19 spread.", context=context).verdict == "supported"


SALES = "| Year | Sales (EUR million) |\n|---|---|\n| 2018 | 30 |\n| 2019 | 45 |\n| 2020 | 72 |"
LIFE = "Ivo Marsh was born on 9 October 1902. He died on 3 May 1971."
FLEET = (
    "The fleet has these boats: " + ", ".join(BOATS := "Ash Bay Cod Dab Eel Fin Gar Hake Ide Jack Koi".split()) + "."
)


@pytest.mark.parametrize(
    ("context", "claim", "derivation", "passes"),
    [
        (SALES, "Sales came to EUR 147 million in all.", "30 + 45 + 72", True),
        (SALES, "Sales came to EUR 147 million in all.", "30 + 45 + 72 = 147", True),
        (SALES, "Sales grew by 50% in 2019.", "(45 - 30) / 30 * 100", True),
        (SALES, "Sales grew by 60% in 2020.", "72 / 45 - 1", True),
        (SALES, "Mean sales were EUR 49 million.", "(30 + 45 + 72) / 3", True),
        (SALES, "Sales in 2018 were 42% of those in 2020.", "30 / 72", True),
        (LIFE, "Ivo Marsh died aged 68.", "1971 - 1902 - 1", True),
        ("It opened in 1950. It closed six years later.", "It closed in 1956.", "1950 + 6", True),
        ("A pass costs $1,250. Members get 20% off.", "Members pay $1,000.", "1250 * (1 - 0.2)", True),
        ("Aid was $2.5 million. Loans were $4 million.", "Aid and loans came to $6.5 million.", "2.5 + 4", True),
        ("The trail is 5 miles long.", "The trail is 8 km long.", "5 * 1.609", True),
        ("The deal was for 30 million euros.", "The deal was for €30M.", "30 million euros", True),
        (FLEET, "The fleet has 11 boats.", f"count({', '.join(BOATS)})", True),
        (SALES, "Sales came to EUR 157 million in all.", "30 + 45 + 72", False),
        (SALES, "Sales came to EUR 157 million in all.", "30 + 45 + 72 = 157", False),
        (SALES, "Sales came to EUR 157 million in all.", "30 + 45 + 82", False),
        (SALES, "Sales came to EUR 157 million in all.", "157", False),
        (SALES, "Sales came to EUR 148 million in all.", "30 + 45 + 72 + 1", False),
        (SALES, "Sales came to EUR 159 million in all.", "30 + 45 + 72 + 12", False),
        (SALES, "Sales came to EUR 177 million in all.", "30 + 30 + 45 + 72", False),
        (SALES, "Sales came to EUR 147 billion in all.", "30 + 45 + 72", False),
        (SALES, "Sales grew by 45% in 2019.", "(45 - 30) / 30 * 100", False),
        (SALES, "Sales grew by 45% in 2019.", "45 * 30 / 30", False),
        (SALES, "Sales grew by 51% in 2019.", "30 / (45 - 45)", False),
        (SALES, "Sales grew by 51% in 2019.", "__import__('os')", False),
        (SALES, "Sales grew by 51% in 2019.", "(" * 140 + "30" + ")" * 140, False),
        (LIFE.replace("May", "December"), "Ivo Marsh died aged 68.", "1971 - 1902 - 1", False),
        (FLEET, "The fleet has 12 boats.", f"count({', '.join(BOATS)}, Ling)", False),
        (FLEET, "The fleet has 12 boats.", f"count({', '.join(BOATS)}, Ash)", False),
    ],
)
def test_a_derivation_is_recomputed_from_the_cited_evidence(checker_with, context, claim, derivation, passes):
    checker, _ = checker_with(judge=citing("supported", "", derivations=[derivation]))
    result = checker.check(claim, context=context, category="grounded")
    assert (result.verdict == "supported", result.error) == (passes, None)


@pytest.mark.parametrize(("day", "passes"), [("9 de octubre de 1902", True), ("19 de octubre de 1902", False)])
def test_the_day_of_a_date_in_another_language_is_still_compared(checker_with, day, passes):
    checker, _ = checker_with(judge=citing("supported", "born"))
    assert (checker.check(f"Ivo Marsh nació el {day}.", context=LIFE).verdict == "supported") == passes


def test_a_derivation_cannot_use_evidence_that_is_not_cited(checker_with):
    checker, _ = checker_with(judge=citing("supported", "2018", "2019", derivations=["30 + 45 + 72"]))
    assert checker.check("Sales came to EUR 147 million in all.", context=SALES).verdict != "supported"


RIGHT_REPLIES = {
    "age-true": citing("supported", "born", "died", derivations=["2009 - 1931"]),
    "age-false": citing("refuted", "born", "Harwell"),
    "sum-true": citing("supported", "202", derivations=["40 + 50 + 65 + 60"]),
    "growth-true": citing("supported", "2021", "2022", derivations=["(65 - 50) / 50 * 100"]),
    "growth-false": citing("refuted", "2020", "2021"),
    "count-true": citing("supported", "Mill", derivations=["count(Alder, Birch, Crook, Dale, Esk)"]),
    "count-long-true": lambda call: citing(
        "supported",
        "Staff",
        derivations=[
            "count(Alder, Birch, Cedar, Dunmore, Elmfield, Fenwick, Garth, Holt, Ivybridge, Jarrow, Kelso, Lynn, "
            "Marsh, Norton)"
        ]
        * ("14" in call.data["claim"]),
    )(call),
    "twohop-true": citing("supported", "Amsel", "Tartu"),
    "twohop-false": citing("refuted", "Amsel", "Tartu"),
    "free-true": citing("supported", "Ridership", "resigned"),
    "german-true": citing("supported", "born", "chemist", "married", "died"),
    "german-false": lambda call: (
        citing("refuted", "Exports") if "China" in call.data["claim"] else citing("supported", "lenses")
    )(call),
}


@pytest.mark.parametrize("name", RIGHT_REPLIES)
def test_no_guard_overrules_a_right_step_of_reasoning(checker_with, shared, name):
    rows = map(json.loads, (shared / "cases/derivations.jsonl").read_text(encoding="utf-8").splitlines())
    row = next(row for row in rows if row["id"] == name)
    [result] = checker_with(kind=None, judge=RIGHT_REPLIES[name])[0].check_many([row])
    assert result.verdict in row["gold"]["verdicts"], [(one.reason, one.details) for one in result.claims]


def test_atomic_claims_replace_the_sentence_whose_number_they_give(checker_with, small_index):
    atoms = ["Nadia Ferro was born in 1949.", "Nadia Ferro was born in Turin."]
    response = "Hello! Nadia Ferro was born in Turin, in 1949. Nadia Ferro was born in Turin."
    checker, _ = checker_with(small_index, "nli", claims=split((1, atoms[0]), (1, atoms[1]), (2, atoms[1])))
    claims = checker.check(response).claims
    assert [(claim.text, claim.start, claim.details["extracted_by"], claim.verdict) for claim in claims] == [
        (atoms[0], 7, "llm", "refuted"),
        (atoms[1], 7, "llm", "supported"),
        (atoms[1], 47, "rule", "supported"),
    ]


def test_a_sentence_is_not_flagged_for_the_one_that_it_leans_on(checker_with, small_index):
    atoms = split((1, "Nadia Ferro was born in 1949."), (1, "Nadia Ferro was born in Turin."))
    checker, _ = checker_with(small_index, "nli", claims=atoms)
    result = checker.check("Nadia Ferro was born in Turin, in 1949. She won the Alba Prize in 1980.")
    assert [claim.verdict for claim in result.claims] == ["refuted", "supported", "supported"]


@pytest.mark.parametrize(
    ("response", "invented"),
    [
        ("The Dunmore mill, in Fife, was built in 1850.", (1, BUILT)),
        ("The miller, in 1850, was Ann Reyes.", (1, "The miller was Tom Okoye.")),
        ("The roof is slate and steep.", (1, "The roof is not slate.")),
        ("The mill never had wheels, or sails.", (1, "The mill had wheels.")),
        ("The roof is slate and steep.", (1, "Paris is the capital of France.")),
        ("The roof is slate and steep.", (2, "The roof is slate.")),
    ],
)
def test_a_claim_that_its_sentence_does_not_make_is_dropped(checker_with, small_index, response, invented):
    result = checker_with(small_index, claims=split(invented))[0].check(response)
    assert [claim.text for claim in result.claims] == [response]
    assert [note.code for note in result.notes] == ["llm_claim_dropped"]


def test_a_detail_that_the_llm_left_out_is_still_checked(checker_with, small_index):
    response = "The Dunmore mill was built in 1840, by Ann Reyes."
    result = checker_with(small_index, claims=split((1, BUILT)))[0].check(response)
    assert [claim.text for claim in result.claims] == [BUILT, response]


def test_a_long_response_is_extracted_in_windows(checker_with, small_index):
    sentences = [f"Wheel {number} was oiled and turned freely all through the summer." for number in range(20)]
    checker, server = checker_with(small_index)
    assert len(checker.check(" ".join(sentences)).claims) == 20
    windows = [list(call.data["sentences"].values()) for call in server.calls if call.prompt == "claims"]
    assert len(windows) > 1 and sorted(sentence for window in windows for sentence in window) == sorted(sentences)


def test_a_short_claim_that_its_own_words_find_is_judged_on_whole_passages_in_one_call(checker_with, small_index):
    checker, server = checker_with(small_index, judge=citing("supported", "1902"))
    assert checker.check("The Lune viaduct opened in 1902.").verdict == "supported"
    [call] = server.calls
    shown = " ".join(call.data["evidence"].values())
    assert "The Lune viaduct is a railway bridge with nine arches. It opened in 1902." in shown


def test_failed_extraction_and_queries_fall_back_on_rules_and_say_so(checker_with, small_index):
    checker, _ = checker_with(small_index, kind="nli", claims=(503, ""), queries=(503, ""))
    result = checker.check("The Lune viaduct, a bridge, opened in 1902. Saltmarsh was filmed.")
    assert (result.verdict, [claim.verdict for claim in result.claims]) == ("error", ["supported", "unverified"])
    assert [note.code for note in result.notes] == ["llm_extraction_failed"]
    assert "503" in result.claims[1].details["queries_failed"]


def test_queries_in_the_indexs_language_find_evidence_for_a_foreign_claim(checker_with, small_index):
    queries = {"queries": ["When did the Lune viaduct open?"]}

    def judge(call):
        is_first = next(iter(call.data["evidence"].values())).count("Lune") == 0
        return opinion("unverified") if is_first else citing("supported", "1902")(call)

    checker, server = checker_with(small_index, queries=queries, judge=judge)
    [claim] = checker.check("Виадук Лун был открыт.").claims
    assert [call.data["language"] for call in server.calls if call.prompt == "queries"] == ["en"]
    assert (claim.verdict, claim.evidence[0].title) == ("supported", "Lune viaduct")


def test_the_llm_cannot_refute_from_evidence_on_another_subject(checker_with, small_index):
    checker, _ = checker_with(small_index, judge=opinion("refuted"))
    assert checker.check("Carla Bruno was born in Turin in 1949.").verdict == "unverified"


def test_prose_stages_on_a_real_llm(llm_url, small_index):
    response = "Nadia Ferro was born in Turin, in 1949. She won the Alba Prize in 1980."
    result = FactChecker(small_index, llm=llm_url, judge="llm").check(response)
    assert result.error is None
    assert {(claim.start, claim.end) for claim in result.claims} == {(0, 39), (40, 71)}
    for claim in result.claims:
        assert sum(claim.details["llm_probabilities"].values()) == pytest.approx(1, abs=0.001)
        assert claim.verdict != "supported" or "1949" not in claim.text


def test_cascade_on_a_real_llm(llm_url):
    checker = FactChecker(llm=llm_url, judge="cascade")
    result = checker.check("-", context=CONTEXT, claims=[BUILT, "The mill ground barley."])
    assert result.error is None
    assert [claim.method for claim in result.claims] == ["nli", "llm"]
    assert max(result.claims[1].details["llm_probabilities"].values()) < 1  # as it is where the grammar forces a label
