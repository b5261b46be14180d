import json

import numpy as np
import pytest

from localfact.cli.summary import Summary, parse_bars
from localfact.report.audit import Audit
from localfact.report.leaderboard import leaderboard
from localfact.report.wording import percent
from tests.support.results import claim, result, save

AGREED = claim("supported", category="consistency")


def test_the_summary_gives_both_levels_with_what_is_undecided_and_left_out():
    summary = Summary.of(
        [
            result(1, "supported", "supported", "not_checked"),
            result(2, "supported", "refuted", "no_evidence"),
            result(3, "supported", "not_in_context"),
            result(4, "supported", "error"),
            result(5, "not_checked"),
            result(6, claim("refuted", category="consistency"), claim("error", category="consistency")),
            result(7),
        ]
    )
    assert str(summary).splitlines() == [
        "Claim-level factuality: 45.5% (5 supported, 1 refuted, 4 unverified, 1 in error; undecided: 45.5%; "
        "2 not checked)",
        "Response-level factuality: 0.0% (0 of 5; undecided: 80.0%; 2 with a claim that was not checked; "
        "left out: 1 with no claims)",
        "Agreement with samples, which is not factuality: 0.0% (claims: 0 supported, 1 refuted, 0 unverified, "
        "1 in error; responses: 0 supported, 1 refuted, 0 unverified, 0 in error)",
        "Records with an error: 2 of 7",
    ]
    assert summary.status({"claims": 0.9}) == 3


@pytest.mark.parametrize(("bars", "status"), [({"claims": 0.75}, 0), ({"claims": 0.76}, 1), ({"responses": 0.6}, 1)])
def test_each_level_has_its_own_bar(bars, status):
    assert Summary.of([result(1, "supported", "supported"), result(2, "supported", "refuted")]).status(bars) == status


@pytest.mark.parametrize("level", ["claims", "responses"])
@pytest.mark.parametrize(
    ("results", "status", "why"),
    [
        ([result(1, "supported"), result(2)], 0, ""),
        ([result(1, "supported"), result(2, AGREED)], 0, ""),
        ([result(1, "supported", "not_checked")], 1, "are supported"),
        ([result(1, "supported"), result(2, "not_checked")], 1, "1 of 2 are supported"),
        ([result(1, "supported"), result(2, "error")], 3, "1 of 2 are supported"),
        ([result(1, "supported"), result(2, claim("refuted", category="consistency"))], 1, "0 of 1 agree"),
        ([result(1, AGREED)], 1, "nothing was checked"),
        ([result(1)], 1, "nothing was checked"),
        ([], 1, "nothing was checked"),
    ],
)
def test_a_gate_passes_only_on_what_was_checked(capsys, level, results, status, why):
    assert Summary.of(results).status({level: 1}) == status
    said = capsys.readouterr().err
    assert why in said and bool(said) == bool(why)


def test_a_sum_does_not_carry_the_unchecked_prose_beside_it(run_cli):
    status, _, said = run_cli("check", "--text", "Oslo lies in Peru. 6 * 7 = 42.", "--fail-under", "responses=0.1")
    assert (status, "Claim-level factuality: 50.0%" in said, "Response-level factuality: 0.0%" in said) == (1, 1, 1)


def test_rows_with_no_result_fail_the_gate_of_eval(run_cli, tmp_path):
    lines = [result(n, "supported", gold={"factual": True}) for n in (1, 2)]
    (tmp_path / "set.jsonl").write_text("\n".join(json.dumps(one.input) for one in lines))
    evaluate = ["eval", tmp_path / "set.jsonl", "--results", save(tmp_path / "half.jsonl", lines[:1])]
    status, _, said = run_cli(*evaluate, "--fail-under", "responses=0.5")
    assert (status, "no result for 1 row" in said, run_cli(*evaluate)[0]) == (1, True, 0)


def test_the_higher_of_two_bars_holds():
    assert parse_bars(["claims=0.9", "claims=0.1"]) == {"claims": 0.9}


def test_rounding_never_hides_the_one_wrong_claim():
    assert [percent(share) for share in (1, 0.99999, 0.00001, 0, None)] == ["100.0%", "99.9%", "0.1%", "0.0%", "n/a"]


@pytest.fixture
def rank(tmp_path):
    def standings(*files):
        paths = [save(tmp_path / f"{name}.jsonl", lines) for name, lines in zip("abc", files, strict=False)]
        return {one.name: one for one in leaderboard(Audit(paths))}

    return standings


def test_claims_are_pooled_over_responses_and_files(rank):
    board = rank(
        [result(1, *["supported"] * 9, model="x"), result(2, "supported", model="y"), result(3, "error", model="z")],
        [result(4, "refuted", model="x", signature="other"), result(5, "refuted")],
    )
    assert list(board) == ["y", "x", "No model named (b.jsonl)", "z"]
    assert (board["x"].claims.value, board["x"].responses.value) == (0.9, 0.5)
    assert (board["y"].claims.low, board["y"].claims.high) == (0.025, 1)
    assert (board["z"].claims.value, board["z"].responses.value) == (0, 0)


def test_claims_that_fail_together_count_as_one_observation(rank):
    clustered = [result(n, *["supported" if n % 2 else "refuted"] * 10, model="clustered") for n in range(100)]
    apart = [result(n, "supported" if n % 2 else "refuted", model="apart") for n in range(1000)]
    board = rank(clustered + apart)
    for name, observations in (("clustered", 100), ("apart", 1000)):
        width = board[name].claims.high - board[name].claims.low
        assert width == pytest.approx(2 * 1.96 * np.sqrt(0.25 / observations), rel=0.15)


def test_checking_the_same_responses_again_adds_no_certainty(rank):
    def run(signature):
        return [result(n, "supported" if n % 3 else "refuted", model="x", signature=signature) for n in range(30)]

    assert rank(run("one"), run("one"))["x"].claims == rank(run("one"))["x"].claims
    assert list(rank(run("one"), run("two"))) == ["x (a.jsonl)", "x (b.jsonl)"]


def test_one_file_with_no_model_has_no_leaderboard(rank):
    assert rank([result(1, "supported")]) == {}
