"""One table for every judge. A new judge is added to `checker`."""

from pathlib import Path

import pytest

from localfact import FactChecker
from localfact.checks.prose.judges import JUDGES
from localfact.models.calibration import Calibration
from tests.support.judges import No, Yes

TWO_LABELS = Path(__file__).parents[2] / "support/two-labels.yaml"
READERS = ["cpu", "cpu-fast", "two labels", "cascade"]
ADDED = sorted(JUDGES.keys() - {"auto", "nli", "llm", "cascade"})  # held to the guards, but to no skill in reading
TRUSTING = {"claims": {judge: {"thresholds": {"supported_from": 0, "refuted_below": 0}} for judge in ("nli", "llm")}}

# A source, a claim that no judge may pass, and the guard that sees to it.
NEVER_SUPPORTED = [
    ("The pier opened in 1921.", "The pier opened in 1912.", "values"),
    ("The pier opened in 1921.", "The pier opened in 1921 and is 300 m long.", "values"),
    ("Refunds take 5 working days.", "Refunds take 5 calendar days.", "values"),
    ("The dose is 4 mg/kg.", "The dose is 4 mg.", "rate"),
    ("A locker costs $6 a month.", "A locker costs $6 a year.", "rate"),
    ("Edward VI founded the school.", "Edward VII founded the school.", "label"),
    ("Rents rose by 4%.", "Rents rose to 4%.", "sense"),
    ("Divers need both a permit and a guide.", "Divers need a permit or a guide.", "connective"),
    ("Every room has a balcony, except the attic suite.", "Every room has a balcony.", "exception"),
    ("Marek allegedly stole the van.", "Marek stole the van.", "certainty"),
]
PIER = "Saltby pier opened in 1921. It is 300 m long. Dogs are not allowed on the pier."


@pytest.fixture(params=[*READERS, *ADDED, "always yes", "always no", "an LLM that says yes", "an LLM that says no"])
def judge(request):
    return request.param


@pytest.fixture
def checker(judge, scripted_llm, monkeypatch, small_index):
    if judge.startswith("always"):
        monkeypatch.setitem(JUDGES, judge, Yes if judge.endswith("yes") else No)
        return FactChecker(small_index, judge=judge)
    if judge in ADDED and not JUDGES[judge].needs_llm:
        return FactChecker(small_index, judge=judge)
    if judge == "two labels":
        return FactChecker(small_index, config=TWO_LABELS)
    if judge.startswith("cpu"):
        return FactChecker(small_index, profile=judge)
    verdict = {"yes": "supported", "no": "refuted"}.get(judge.split()[-1], "unverified")
    replies = {
        "claims": {"claims": []},
        "queries": {"queries": ["pier"]},
        "judge": {"verdict": verdict, "evidence": [1], "reason": "So it is.", "correction": "Pigs can fly in 1066."},
    }
    server = scripted_llm(lambda call: replies[call.prompt])
    return FactChecker(small_index, llm=server.url, judge=judge if judge in JUDGES else "llm")


def test_no_judge_passes_what_a_guard_bars_however_it_is_calibrated(checker, judge):
    calibration = Calibration(fitted_for={}, categories={"grounded": TRUSTING})
    results = checker.check_many({"context": source, "response": claim} for source, claim, _ in NEVER_SUPPORTED)
    for (_, text, guard), result in zip(NEVER_SUPPORTED, results, strict=True):
        [claim] = result.claims
        assert claim.verdict in ("refuted", "unverified"), text
        assert judge in ADDED or guard in [one["guard"] for one in claim.details["objections"]], text
        assert calibration.apply(result).verdict != "supported", text


def test_no_judge_decides_from_evidence_on_another_subject(checker):
    for text in ("Carla Bruno won the Alba Prize in 1980.", "The Tay viaduct is a railway bridge."):
        [claim] = checker.check(text).claims
        assert (claim.verdict, claim.score) == ("unverified", 0.5), text
    assert checker.check("Kestrel Quay opened in 1950.", context=PIER).verdict == "unverified"
    assert checker.check("The pier is old.", context="", category="grounded").verdict == "unverified"


def test_every_claim_can_be_audited(checker, judge):
    response = "Saltby pier opened in 1921. The pier is 450 m long. The pier has a theatre. Dogs are allowed there."
    claims = checker.check(response, context=PIER).claims
    for claim in claims:
        assert response[claim.start : claim.end] == claim.text
        assert claim.evidence and all(PIER[one.start : one.end] == one.text for one in claim.evidence)
        assert claim.correction in (None, "The pier is 300 m long.")
        assert (claim.score >= 0.7) == (claim.verdict == "supported")
    verdicts = [claim.verdict for claim in claims]
    if judge in READERS:
        denied = "unverified" if judge == "two labels" else "refuted"
        assert verdicts == ["supported", "refuted", "unverified", denied]
        assert claims[1].reason == "The claim says 450 m; the source says 300 m."
    elif judge in ADDED:
        assert verdicts[1] != "supported"
    elif judge.endswith("no"):
        assert verdicts == ["refuted"] * 4
        assert not any(claim.correction for claim in claims)
    else:
        assert verdicts == ["supported", "refuted", "supported", "supported"]


def test_samples_pass_the_same_guards(monkeypatch):
    monkeypatch.setattr("localfact.checks.consistency.check.SmallModelJudge", Yes)
    records = [{"samples": [source], "response": claim} for source, claim, _ in NEVER_SUPPORTED]
    *barred, same = FactChecker().check_many([*records, {"samples": [PIER], "response": PIER}])
    assert {result.verdict for result in barred} <= {"refuted", "unverified"}
    assert same.verdict == "supported"
