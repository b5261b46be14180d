import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from localfact.errors import LocalfactError
from localfact.evaluation.assessment import assess
from localfact.evaluation.fitting import fit
from localfact.evaluation.runs import Run
from localfact.models.calibration import Calibration, logistic, logit, uncalibrated
from localfact.types import Evidence, Result, overall_verdict
from tests.support.labelled import SENTENCE, SETUP, claim, labelled, result

AGAINST = {"method": "llm", "details": {"llm_probabilities": {"supported": 0.6, "refuted": 0.3, "unverified": 0.1}}}
SILENT = {"method": "llm", "details": {"llm_probabilities": {"supported": 0.1, "refuted": 0.1, "unverified": 0.8}}}
BARRED = {"objections": [{"to": "refuted"}]}
DISSENT = [Evidence(text=SENTENCE, stance=stance, source="a") for stance in ("refutes", "supports")]


def calibration(supported_from, refuted_below):
    curve = {"slope": 2, "intercept": -1, "labels": 30}
    own = {"scores": curve, "thresholds": {"supported_from": supported_from, "refuted_below": refuted_below}}
    category = {"responses": curve, "claims": {"nli": own, "llm": own}}
    return Calibration(fitted_for={}, categories={"kbqa": category, "grounded": category})


TRUSTING, DOUBTING, ABSTAINING = calibration(0, 0), calibration(1, 1), calibration(1, 0)
CASES = [
    (TRUSTING, claim("unverified", 0.6), "supported"),
    (TRUSTING, claim("refuted", 0.1, correction="Other."), "supported"),
    (TRUSTING, claim("unverified", 0.6, quote=None), "unverified"),
    (TRUSTING, claim("unverified", 0.6, details={"objections": [{"to": "supported"}]}), "unverified"),
    (
        TRUSTING,
        claim("unverified", 0.3, details={"nli_probabilities": {"refuted": 0.6, "unverified": 0}}),
        "unverified",
    ),
    (DOUBTING, claim("unverified", 0.4, method="llm", details=AGAINST["details"] | BARRED), "unverified"),
    (TRUSTING, claim("unverified", 0.6, cause="conflicting"), "unverified"),
    (TRUSTING, claim("refuted", 0.1, method="comparison"), "refuted"),
    (TRUSTING, claim("refuted", 0.1, evidence=DISSENT), "refuted"),
    (DOUBTING, claim("supported", 0.7, **AGAINST), "refuted"),
    (DOUBTING, claim("unverified", 0.4, **AGAINST), "refuted"),
    (DOUBTING, claim("unverified", 0.1, **SILENT), "unverified"),
    (DOUBTING, claim("supported", 0.7), "unverified"),
    (DOUBTING, claim("refuted", 0.1), "refuted"),
    (ABSTAINING, claim("refuted", 0.1, category="grounded", correction="Other."), "unverified"),
]


@pytest.mark.parametrize(("applied", "before", "verdict"), CASES)
def test_where_a_threshold_may_move_a_verdict(applied, before, verdict):
    after = applied.apply(result(before))
    [moved] = after.claims
    assert (moved.verdict, after.verdict, moved.calibrated) == (verdict, verdict, True)
    if verdict != before.verdict:
        stance = {"supported": "supports", "refuted": "refutes", "unverified": "neutral"}[verdict]
        assert [one.stance for one in moved.evidence] == [stance]
        assert moved.correction is None and "calibration" in moved.reason
        assert moved.cause in (None, "not_in_context" if moved.category == "grounded" else "no_evidence")


UNTOUCHED = [
    claim("error", None, method="llm"),
    claim("unverified", 0.5, cause="not_checked", method="none"),
    claim("refuted", 0.0, category="math", method="arithmetic"),
]


@pytest.mark.parametrize("untouched", UNTOUCHED)
def test_what_no_judge_scored_is_left_alone(untouched):
    assert TRUSTING.apply(result(untouched)) == result(untouched)
    assert TRUSTING.apply(result(claim("unverified", 0.6), untouched)).claims[1] == untouched


@given(
    st.lists(st.sampled_from([case[1] for case in CASES] + UNTOUCHED), max_size=4),
    st.lists(st.floats(0, 1), min_size=2, max_size=2),
)
def test_a_calibrated_result_is_well_formed_and_can_be_undone(claims, cuts):
    before = result(*claims)
    after = Result.model_validate_json(calibration(max(cuts), min(cuts)).apply(before).model_dump_json())
    assert after.verdict == overall_verdict(after.claims)
    assert (after.score is None) == (after.verdict in ("error", "no_claims"))
    assert uncalibrated(after) == before


def credulous(count, category="kbqa"):
    """A judge that ranks well, but calls nearly everything supported: the true odds are 2 * logit - 4."""
    draw, rows = random.Random(0), []
    for _ in range(count):
        score = round(logistic(draw.gauss(2, 1.2)), 4)
        factual = draw.random() < logistic(2 * logit(score) - 4)
        verdict = "supported" if score > 0.7 else "unverified"
        rows.append(({"gold": {"factual": factual}}, claim(verdict, score, category=category, **AGAINST)))
    return rows


def held_out(rows):
    examples, run = labelled(*rows)
    fitted = fit(examples, run)
    runs = assess(examples, [fitted.before, fitted.after]).runs
    return fitted, *({name: one.value for name, one in run.parts["all"]["responses"].figures.items()} for run in runs)


@pytest.mark.parametrize("category", ["kbqa", "grounded"])
def test_a_fit_recovers_the_true_odds_and_mends_the_verdicts(category):
    rows = credulous(500, category)
    best = sum((one.score > logistic(2)) == fields["gold"]["factual"] for fields, one in rows) / len(rows)
    fitted, before, after = held_out(rows)
    curve = fitted.calibration.categories[category].claims["llm"].scores
    assert (curve.slope, curve.intercept) == (pytest.approx(2, abs=0.3), pytest.approx(-4, abs=0.6))
    assert before["calibration_error"] > 0.3 and after["calibration_error"] < 0.06
    assert before["score_accuracy"] < 0.6 and after["score_accuracy"] > best - 0.02
    assert after["balanced_accuracy"] > before["balanced_accuracy"] + 0.1
    assert after["decided_accuracy"] > 0.8


def test_scores_that_rank_backwards_become_the_base_rate():
    rows = [({"gold": {"factual": not fields["gold"]["factual"]}}, one) for fields, one in credulous(200)]
    curve = held_out(rows)[0].calibration.categories["kbqa"].responses
    assert 0.4 < curve(0.3) < curve(0.99) < 0.6


def test_no_row_is_measured_under_a_fit_that_saw_its_group():
    rows = [({**fields, "prompt": f"p{number // 4}"}, one) for number, (fields, one) in enumerate(credulous(120))]
    flipped = [({**fields, "gold": {"factual": not fields["gold"]["factual"]}}, one) for fields, one in rows[:4]]
    first, second = ([one.score for one in fit(*labelled(*own)).after.results] for own in (rows, flipped + rows[4:]))
    assert first[:4] == second[:4] and first != second


def test_results_that_were_calibrated_give_the_same_fit():
    examples, run = labelled(*credulous(100))
    again = Run("again", [DOUBTING.apply(one) for one in run.results], SETUP)
    assert fit(examples, again).calibration == fit(examples, run).calibration


@pytest.mark.parametrize("has_spans", [True, False])
def test_claims_are_fitted_only_where_the_wrong_ones_are_known(has_spans):
    wrong = {"factual": False, "spans": [[0, 3]] if has_spans else None}
    rows = [
        ({"gold": fields["gold"] if fields["gold"]["factual"] else wrong}, one, claim("supported", 0.999, (9, 20)))
        for fields, one in credulous(100)
    ]
    fitted = held_out(rows)[0].calibration.categories["kbqa"]
    assert fitted.responses and fitted.claims["llm"].thresholds
    assert (fitted.claims["llm"].scores is not None) == has_spans


def test_too_few_labels_or_one_class_are_refused():
    rows = credulous(200)
    for few in (rows[:20], [row for row in rows if row[0]["gold"]["factual"]]):
        with pytest.raises(LocalfactError, match=r"needs 15 right and 15 wrong .* kbqa responses have \d+ right"):
            fit(*labelled(*few))


@pytest.mark.parametrize(
    ("content", "problem"),
    [(None, "Cannot read"), ("{", "is not JSON"), ("[]", "is no calibration"), ('{"format": 2}', "upgrade localfact")],
)
def test_a_file_that_is_no_calibration(tmp_path, content, problem):
    if content:
        (tmp_path / "c.json").write_text(content)
    with pytest.raises(LocalfactError, match=problem):
        Calibration.load(tmp_path / "c.json", SETUP)
