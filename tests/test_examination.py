import pytest

from localfact import FactChecker, LocalfactError
from localfact.types import Role
from tests.support.bundles import obedient
from tests.support.examinee import capable
from tests.support.llm_server import completion

pytestmark = pytest.mark.examined

RECORDS = [
    {"context": "The boat is red.", "response": "The boat is green."},
    {"category": "math", "prompt": "Ada has 3 figs and buys 4. How many now?", "response": "The answer is 7."},
    {"category": "code", "prompt": "Write double(x), which doubles x.", "response": "def double(x):\n    return x + x"},
]


def weak(call):
    """Sure of itself, and wrong."""
    if call.prompt == "math_program":
        return {"program": "def solution():\n    return 1"}
    if call.prompt == "code_inputs":
        return {"calls": [call.data["function"].partition("(")[0] + "(3)"]}
    if call.prompt == "code_solution":
        return {"code": f"def {call.data['function']}:\n    return 1"}
    if call.prompt == "judge" and "seal" not in str(call.body):
        return {"verdict": "supported", "evidence": [1], "derivations": []}
    return obedient(call)


def roles(checker):
    return {role for role, has_it in checker.describe()["llm"]["roles"].items() if has_it}


def claims(checker):
    return [result.claims for result in checker.check_many(RECORDS)]


def test_a_capable_llm_earns_every_role_once(scripted_llm, run_cli, caplog):
    server = scripted_llm(lambda call: obedient(call) if "seal" in str(call.body) else capable(call))
    assert (roles(FactChecker(llm=server.url)), caplog.text) == (set(Role), "")
    asked = len(server.calls)
    FactChecker(llm=server.url)
    assert len(server.calls) == asked
    report = run_cli("doctor", "--llm", server.url)[1]
    assert "judging: the LLM passed its examination, with 16 of 16 right" in report
    assert "extracting: the LLM passed its examination, with 12 of 12 right" in report
    assert "math: the LLM passed its examination, with 8 of 8 right" in report
    assert "code: the LLM passed its examination, with 8 of 8 right" in report


@pytest.mark.parametrize("script", [weak, lambda call: completion('{"', "length")], ids=["wrong", "endless"])
def test_a_weak_llm_changes_no_claim_also_in_a_replay(scripted_llm, caplog, script):
    server = scripted_llm(script)
    checker = FactChecker(llm=server.url)
    asked = len(server.calls)
    assert not roles(checker)
    assert (claims(checker), len(server.calls)) == (claims(FactChecker()), asked)
    assert ["judging, extracting, math, code" in record.message for record in caplog.records] == [True]
    assert list(FactChecker(replay=True).check_many(RECORDS)) == list(checker.check_many(RECORDS))


def test_a_profile_can_give_a_role_and_doctor_shows_the_others(scripted_llm, tmp_path, run_cli):
    (config := tmp_path / "models.yaml").write_text("profiles: {own: {extends: cpu, llm: {roles: {math: true}}}}")
    server = scripted_llm(weak)
    trusting = FactChecker(llm=server.url, config=config)
    assert not any(call.prompt == "math_program" for call in server.calls)
    assert trusting.check(**RECORDS[1]).verdict == "refuted"
    assert trusting.signature != FactChecker(llm=server.url).signature
    status, report, _ = run_cli("doctor", "--llm", server.url, "--config", config)
    assert (status, "math: given to the LLM" in report, "code: the LLM failed" in report) == (0, True, True)


def test_a_judge_that_is_asked_for_is_obeyed(scripted_llm):
    checker = FactChecker(llm=scripted_llm(weak).url, judge="llm")
    assert (roles(checker), checker.check(**RECORDS[0]).claims[0].method) == ({"judging"}, "llm")


def test_a_fault_of_the_server_is_no_failed_examination(scripted_llm):
    faults = [(400, "out of memory")]
    server = scripted_llm(lambda call: faults.pop() if faults else capable(call))
    with pytest.raises(LocalfactError, match="out of memory"):
        FactChecker(llm=server.url)
    assert roles(FactChecker(llm=server.url)) == set(Role)
