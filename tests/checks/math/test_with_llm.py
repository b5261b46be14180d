import itertools

import pytest

from localfact.errors import LocalfactError
from localfact.sandbox import Sandbox
from localfact.types import Record
from tests.support.math_check import claims_of, math_check

PROBLEM = "Ann has 3 bags of 4 plums and eats 2. How many plums are left?"
TOLD = "Sharing the 91 marbles equally among 7 children gives each of them 14."


def returning(*values):
    """A script whose programs return these in turn; a number stands for a server's fault."""
    turns = itertools.cycle(values)

    def script(call):
        value = next(turns)
        return (value, "down") if isinstance(value, int) else {"program": f"def solution():\n    return {value}"}

    return script


def extracting(quote, expression, result):
    return lambda call: {"calculations": [{"quote": quote, "expression": expression, "result": result}]}


def test_a_sentence_that_only_repeats_the_problem_is_not_sent(scripted_llm):
    server = scripted_llm(returning("10"))
    claims_of("Ann has 3 bags with 4 plums each, and eats 2. The answer is 10.", PROBLEM, math_check(server.url))
    assert {call.prompt for call in server.calls} == {"math_program"}


@pytest.mark.parametrize(
    ("programs", "answer", "verdict", "cause"),
    [
        (("3 * 4 - 2", "10.0", "12"), "10", "supported", None),
        (("3 * 4 - 2", "10.0", "12"), "12", "refuted", None),
        (("10", "11", "12"), "10", "unverified", "conflicting"),
        (("10", "1 / 0", "'ten'"), "10", "unverified", "no_evidence"),
        (("True", "None", "float('nan')"), "1", "unverified", "no_evidence"),
        (("10", 500, 500), "10", "error", None),
        (("10", "10", 500), "10", "supported", None),
        (("1 / 3",), "1/3", "supported", None),
        (("0.1 + 0.2",), "$0.30", "supported", None),
        (("25",), "25%", "supported", None),
        (("10**30 + 1",), str(10**30), "refuted", None),
    ],
)
def test_the_final_answer_meets_the_majority_of_programs(scripted_llm, programs, answer, verdict, cause):
    check = math_check(scripted_llm(returning(*programs)).url)
    [claim] = claims_of(f"The answer is {answer}.", PROBLEM, check)
    assert (claim.verdict, claim.cause, claim.method) == (verdict, cause, "programs")


def test_right_arithmetic_for_the_wrong_question_is_refuted(scripted_llm):
    server = scripted_llm(returning("3 * 4 - 2"))
    step, answer = claims_of("3 * 4 = 12. So Ann has 12 plums left.", PROBLEM, math_check(server.url))
    assert (step.verdict, answer.verdict, answer.correction) == ("supported", "refuted", "So Ann has 10 plums left.")
    assert [program["value"] for program in answer.details["programs"]] == ["10"] * 3
    assert [call.data for call in server.calls] == [{"problem": PROBLEM}] * 3
    assert len({call.body["seed"] for call in server.calls}) == 3


def test_each_record_gets_its_own_programs(scripted_llm):
    server = scripted_llm(lambda call: {"program": f"def solution():\n    return {call.data['problem'].split()[2]}"})
    records = [Record(prompt=f"Ann has {n} plums. How many?", response="Answer: 5", category="math") for n in (5, 6, 5)]
    verdicts = [found.claims[0].verdict for found in math_check(server.url).check(records)]
    assert verdicts == ["supported", "refuted", "supported"]


def test_no_isolation_is_an_error(scripted_llm, monkeypatch):
    def refuse(*arguments):
        raise LocalfactError("No isolation; install bubblewrap.")

    monkeypatch.setattr(Sandbox, "run_programs", refuse)
    [claim] = claims_of("Answer: 10", PROBLEM, math_check(scripted_llm(returning("10")).url))
    assert (claim.verdict, claim.reason) == ("error", "No isolation; install bubblewrap.")


@pytest.mark.parametrize(
    ("quote", "expression", "result", "verdicts"),
    [
        (TOLD, "91 / 7", "14", ["refuted"]),
        (TOLD, "91 * 7", "14", ["unverified"]),
        (TOLD, "7 / 91", "14", ["unverified"]),
        (TOLD, "91 / 7", "13", []),
        (TOLD, "98 / 7", "14", []),
        ("91 over 7 is 14", "91 / 7", "14", []),
        (TOLD, "__import__('os').getpid()", "14", []),
    ],
)
def test_an_extracted_calculation_must_stand_in_the_response(scripted_llm, quote, expression, result, verdicts):
    claims = claims_of(f"Hello. {TOLD}", check=math_check(scripted_llm(extracting(quote, expression, result)).url))
    extracted = [claim for claim in claims if claim.method == "llm"]
    assert [claim.verdict for claim in extracted] == verdicts
    assert all((claim.text, claim.start) == (TOLD, 7) for claim in extracted)


def test_a_right_calculation_in_words_is_supported(scripted_llm):
    text = TOLD.replace("14", "13")
    [claim] = claims_of(text, check=math_check(scripted_llm(extracting(text, "91 / 7", "13")).url))
    assert (claim.verdict, claim.details["value"]) == ("supported", "13")


def test_a_failed_extraction_is_an_error(scripted_llm):
    claims = claims_of(f"2 + 2 = 4. {TOLD}", check=math_check(scripted_llm(lambda call: (500, "down")).url))
    assert [claim.verdict for claim in claims] == ["supported", "error"]


def test_right_steps_do_not_pass_when_the_llm_is_down(scripted_llm):
    check = math_check(scripted_llm(lambda call: (500, "down")).url)
    assert [claim.verdict for claim in claims_of("3 * 4 = 12. Answer: 12", PROBLEM, check)] == ["supported", "error"]


def test_what_the_parser_reads_costs_no_request(scripted_llm):
    server = scripted_llm(lambda call: (500, "down"))
    claims = claims_of("In total 3 * 4 = 12. The answer is 12.", "What is 3 * 4?", math_check(server.url))
    assert ([claim.verdict for claim in claims], server.calls) == (["supported", "supported"], [])


def test_math_programs_of_a_real_llm_run_and_vote(llm_url):
    [claim] = claims_of("The answer is 987654321.", PROBLEM, math_check(llm_url))
    assert claim.method == "programs"
    if claim.verdict == "error":  # a tiny model may never end a program
        assert "cut off" in claim.reason and claim.details["programs"]
    else:
        assert (claim.verdict in ("refuted", "unverified"), len(claim.details["programs"]) >= 2) == (True, True)


def test_math_extraction_by_a_real_llm_never_passes_a_wrong_quotient(llm_url):
    claims = claims_of(TOLD, check=math_check(llm_url))
    assert claims
    assert {claim.verdict for claim in claims} <= {"refuted", "unverified"}
