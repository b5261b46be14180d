import json
import math

import pytest

from localfact import FactChecker
from localfact.errors import LocalfactError
from localfact.evaluation import builtin_set
from tests.support.llm_server import MODELS, completion

SUMS = [
    {"id": "a", "category": "math", "response": "2 + 2 = 4", "gold": {"factual": True}},
    {"id": "b", "category": "math", "response": "2 + 3 = 6", "gold": {"factual": False}},
    {"id": "c", "category": "math", "response": "3 * 3 = 9", "gold": {"factual": False}},
]


def write(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def responses(figures, run=0):
    return {name: one["value"] for name, one in figures["runs"][run]["parts"]["all"]["responses"]["figures"].items()}


def test_saved_results_score_as_the_run_did_in_any_order_and_under_new_labels(run_cli, tmp_path):
    source, saved = write(tmp_path / "set.jsonl", SUMS), tmp_path / "out.jsonl"
    status, out, _ = run_cli("eval", source, "-o", saved)
    assert status == 0
    assert "| Recall                   | 0.500" in out and "Seconds a row" in out
    assert responses(json.loads(run_cli("eval", source, "--results", saved, "--json")[1]))["recall"] == 0.5
    write(source, [SUMS[2] | {"gold": {"factual": True}}, SUMS[1], SUMS[0]])
    figures = json.loads(run_cli("eval", source, "--results", saved, saved, "--json", "--limit", 2)[1])
    assert (figures["rows"], responses(figures, 1)["accuracy"], figures["comparison"]["fixed"]) == (2, 1, [])


def test_gold_claims_are_judged_in_place_of_the_response(run_cli, tmp_path):
    claims = [{"text": "5 + 5 = 10", "factual": True}, {"text": "6 * 7 = 41", "factual": False}]
    source = write(tmp_path / "set.jsonl", [SUMS[0] | {"gold": {"claims": claims}}])
    assert json.loads(run_cli("eval", source, "--json")[1])["unplaced_claims"] == 2
    run_cli("eval", source, "--gold-claims", "-o", tmp_path / "out.jsonl")
    figures = json.loads(run_cli("eval", source, "--results", tmp_path / "out.jsonl", "--json")[1])
    assert figures["runs"][0]["parts"]["all"]["claims"]["figures"]["balanced_accuracy"]["value"] == 1


def test_a_bad_row_is_shown_and_sets_the_status(run_cli, tmp_path):
    source = write(tmp_path / "set.jsonl", [*SUMS, {"gold": {"factual": True}}, "text"])
    for options in (["-o", tmp_path / "out.jsonl"], ["--results", tmp_path / "out.jsonl"]):
        status, out, _ = run_cli("eval", source, *options)
        assert status == 3
        assert "Rows with an error: 2." in out and "Rows with no gold: 1." in out


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        ("other.jsonl --results out.jsonl", "Line 1 of out.jsonl (id a) is no result of a row of other.jsonl"),
        ("set.jsonl --results twice.jsonl", "Line 4 of twice.jsonl repeats a row"),
        ("set.jsonl --results set.jsonl", "holds no verdict"),
        ("set.jsonl --results absent.jsonl", "Cannot read"),
        ("set.jsonl out.jsonl", "write --results A out.jsonl"),
        ("set.jsonl --results out.jsonl --profile cpu", "runs nothing"),
        ("set.jsonl --gold-claims", "No row has `gold.claims`"),
        ("set.jsonl --save-calibration c.json", "the set has 1 right and 2 wrong"),
        ("set.jsonl --save-calibration twice.jsonl", "exists already"),
        ("set.jsonl --save-calibration set.jsonl --overwrite", "already in use"),
        ("builtin --index .", "their own index"),
    ],
)
def test_misuse_is_one_sentence(run_cli, tmp_path, monkeypatch, arguments, problem):
    monkeypatch.chdir(tmp_path)
    run_cli("check", write(tmp_path / "set.jsonl", SUMS), "-o", "out.jsonl")
    write(tmp_path / "other.jsonl", [row | {"response": "1 + 1 = 2"} for row in SUMS])
    (tmp_path / "twice.jsonl").write_text((tmp_path / "out.jsonl").read_text() * 2)
    status, out, err = run_cli("eval", *arguments.split())
    assert (status, out, len(err.splitlines())) == (2, "", 1)
    assert problem in err


def mill(colour, context="The mill is red.", **fields):
    said = f"The mill is {colour}."
    row = {"category": "grounded", "context": context, "response": said, "claims": [said]}
    return row | {"gold": {"factual": colour == "red"}} | fields


def opinion(verdict, supported):
    """A judge's reply with log-probabilities; what is not for the claim is mostly against it."""
    odds = {"supported": supported, "refuted": 0.9 * (1 - supported), "unverified": 0.1 * (1 - supported)}
    tokens = [{"token": token, "logprob": math.log(share)} for token, share in odds.items()]
    chosen = next(one for one in tokens if one["token"] == verdict)
    steps = [{"token": '{"verdict": "', "logprob": 0}, chosen | {"top_logprobs": tokens}]
    reply = {"verdict": verdict, "evidence": [1], "reason": "So it says.", "correction": ""}
    return completion(reply, logprobs={"content": steps})


def credulous(call):
    return opinion("supported", 0.99 if "red" in call.data["claim"] else 0.85)


def test_a_saved_calibration_mends_a_credulous_llm_and_serves_no_other(run_cli, scripted_llm, tmp_path):
    url = scripted_llm(credulous).url
    source = write(tmp_path / "set.jsonl", [mill("red"), mill("blue")] * 16)
    config, saved = tmp_path / "models.yaml", tmp_path / "fit.json"
    config.write_text("profiles: {own: {extends: cpu, calibration: fit.json}}")
    options = ["--llm", url, "--judge", "llm", "--config", config, "--json"]
    status, out, _ = run_cli("eval", source, *options, "--save-calibration", saved)
    held_out = json.loads(out)["calibration"]
    assert (status, responses(held_out, 0)["accuracy"], responses(held_out, 1)["accuracy"]) == (0, 0.5, 1)

    checker, plain = FactChecker(llm=url, judge="llm", config=config), FactChecker(llm=url, judge="llm")
    [claim] = checker.check(**mill("green")).claims
    assert (claim.verdict, claim.calibrated, claim.evidence[0].stance) == ("refuted", True, "refutes")
    assert claim.score < 0.1 and checker.signature != plain.signature
    assert not plain.check(**mill("green")).claims[0].calibrated

    run_cli("eval", source, *options, "-o", tmp_path / "out.jsonl")
    run_cli("eval", source, "--results", tmp_path / "out.jsonl", "--save-calibration", tmp_path / "again.json")
    assert (tmp_path / "again.json").read_text() == saved.read_text()

    other = scripted_llm(credulous, models=MODELS | {"data": [{"id": "other-model"}]})
    with pytest.raises(LocalfactError, match=r'its llm\.model is "test-model", .* is "other-model"'):
        FactChecker(llm=other.url, judge="llm", config=config)
    with pytest.raises(LocalfactError, match="fitted for another judge"):
        FactChecker(config=config)


@pytest.fixture
def few_cases(tmp_path, monkeypatch):
    monkeypatch.setattr(builtin_set, "FOLDER", tmp_path)
    write(tmp_path / "corpus.jsonl", [{"title": "Saltmarsh", "text": "Saltmarsh was published in 1962."}])
    (tmp_path / "catalogue.bib").write_text("@article{a, title={On Salt Marshes}, author={Lund, Eve}, year=1999}")
    said = "Saltmarsh was published in 1962."
    rows = [mill("red"), mill("blue")] * 8 + [{"response": said, "claims": [said], "gold": {"factual": True}}]
    russian = mill("red", "Мельница красная.", response="Мельница красная.", claims=["Мельница красная."])
    write(tmp_path / "cases.jsonl", [*(row | {"language": "en"} for row in rows), russian | {"language": "ru"}])


def test_builtin_sets_apart_what_the_profile_cannot_read(run_cli, few_cases):
    status, out, _ = run_cli("eval", "builtin", "--json")
    figures = json.loads(out)
    assert (status, figures["unread"], figures["runs"][0]["verdicts"]["right"]["supported"]) == (0, {"ru": 1}, 9)
    assert responses(figures)["accuracy"] == 1 and "conclusion" not in figures


@pytest.mark.parametrize(("is_fooled", "finding"), [(True, "judges worse than"), (False, "does not judge measurably")])
def test_builtin_says_how_the_llm_compares(run_cli, few_cases, scripted_llm, is_fooled, finding):
    def script(call):
        if call.prompt == "queries":
            return {"queries": ["Saltmarsh"]}
        return opinion("refuted", 0.01) if "blue" in call.data["claim"] and not is_fooled else credulous(call)

    _, out, _ = run_cli("eval", "builtin", "--llm", scripted_llm(script).url)
    assert "Responses: 18, 8 wrong" in out
    assert out.splitlines()[-1].startswith(f"Your LLM {finding}")
    assert out.endswith("on the 17 rows that both read.\n")
