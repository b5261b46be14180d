import random

import pytest
from sklearn import metrics

from localfact.errors import LocalfactError
from localfact.evaluation import measures
from localfact.evaluation.assessment import assess
from localfact.evaluation.outcomes import Flag
from localfact.evaluation.runs import Run
from localfact.evaluation.tables import render
from tests.support.labelled import claim, labelled

RIGHT, WRONG = {"gold": {"factual": True}}, {"gold": {"factual": False}}
YES, NO, MAYBE = claim("supported", 0.9), claim("refuted", 0.1), claim("unverified", 0.4)


def figures(rows, level="responses", part="all", **options):
    examples, run = labelled(*rows)
    return assess(examples, [run], **options).runs[0].parts[part][level].figures


def values(*arguments, **options):
    return {name: figure.value for name, figure in figures(*arguments, **options).items()}


def noisy(count, seed):
    draw = random.Random(seed)
    labels = [draw.random() < 0.6 for _ in range(count)]
    scores = [round(min(1, max(0, draw.gauss(0.35 + 0.3 * label, 0.25))), 1) for label in labels]
    verdicts = ["refuted" if score < 0.4 else "supported" if score > 0.6 else "unverified" for score in scores]
    rows = [({"gold": {"factual": one[0]}}, claim(*one[1:])) for one in zip(labels, verdicts, scores, strict=True)]
    return rows, labels, scores


def test_the_figures_are_those_of_scikit_learn():
    rows, labels, scores = noisy(200, 1)
    wrong, flagged = [not label for label in labels], [score < 0.4 for score in scores]
    expected = {
        "accuracy": metrics.accuracy_score(wrong, flagged),
        "balanced_accuracy": metrics.balanced_accuracy_score(wrong, flagged),
        "precision": metrics.precision_score(wrong, flagged),
        "recall": metrics.recall_score(wrong, flagged),
        "f1": metrics.f1_score(wrong, flagged),
        "auroc": metrics.roc_auc_score(labels, scores),
        "brier": metrics.brier_score_loss(labels, scores),
        "score_accuracy": metrics.accuracy_score(labels, [score >= 0.5 for score in scores]),
    }
    found = figures(rows)
    assert {name: found[name].value for name in expected} == pytest.approx(expected, abs=1e-6)
    assert found["f1"].baseline == pytest.approx(metrics.f1_score(wrong, [True] * 200), abs=1e-6)
    assert found["accuracy"].baseline == sum(labels) / 200
    assert found == figures(rows)


def test_calibration_error_and_the_decided_by_hand():
    found = values([(RIGHT, claim("supported", 1.0)), (WRONG, YES), (WRONG, NO), (RIGHT, MAYBE)])
    assert found["calibration_error"] == pytest.approx((0.9 + 0.1 + 0.6) / 4)
    assert (found["undecided"], found["decided_accuracy"]) == (0.25, pytest.approx(2 / 3))


def test_an_interval_is_as_wide_as_theory_says_and_copies_of_a_context_do_not_narrow_it():
    rows = [({**RIGHT, "context": f"c{number}"}, YES if number % 2 else NO) for number in range(100)]
    once, copied = figures(rows)["accuracy"], figures(rows * 6)["accuracy"]
    assert once.high - once.low == pytest.approx(2 * 1.96 * 0.05, abs=0.02)
    assert copied == once
    one_prompt = figures([({**RIGHT, "prompt": "Cite."}, row[1]) for row in rows])["accuracy"]
    assert one_prompt == once


def test_a_perfect_share_still_has_an_interval_and_one_class_has_no_auroc():
    found = figures([(RIGHT, YES)] * 20)
    assert (found["right_flagged"].low, found["right_flagged"].high) == (0, pytest.approx(0.168, abs=1e-3))
    assert found["auroc"].value is found["recall"].value is None


@pytest.mark.parametrize(
    ("category", "flag", "expected"),
    [
        ("grounded", "auto", 1),
        ("scientific", "auto", 1),
        ("kbqa", "auto", 0),
        ("math", "auto", 0),
        ("grounded", "refuted", 0),
        ("code", "unsupported", 1),
    ],
)
def test_whether_unverified_is_a_flag(category, flag, expected):
    assert values([(WRONG, claim("unverified", 0.4, category=category))], flag=Flag(flag))["recall"] == expected


def test_errors_empty_results_and_unlabelled_rows_are_counted():
    examples, run = labelled((RIGHT, YES), (RIGHT, claim("error", None)), (RIGHT,), ({}, NO), (WRONG, NO))
    found = assess(examples, [Run("run", [*run.results[:4], None])])
    table = found.runs[0].parts["all"]["responses"]
    assert (found.without_gold, found.without_result, found.runs[0].errors, table.count) == (1, 1, 1, 3)
    assert table.figures["score_accuracy"].value == pytest.approx(1 / 3)
    assert found.runs[0].verdicts["right"]["no_claims"] == found.runs[0].verdicts["unlabelled"]["refuted"] == 1
    assert "Rows with no gold: 1." in render(found)


def test_a_gold_claim_takes_the_lowest_overlapping_score_or_one():
    gold = [
        {"text": "a", "factual": False, "start": 0, "end": 20},
        {"text": "b", "factual": True, "start": 20, "end": 40},
        {"text": "x", "factual": True},
    ]
    examples, run = labelled(({"gold": {"claims": gold}}, claim("supported", 0.8), claim("refuted", 0.3, (15, 20))))
    found = assess(examples, [run])
    claims = found.runs[0].parts["all"]["claims"]
    assert (claims.count, found.unplaced_claims, claims.figures["brier"].value) == (2, 1, pytest.approx(0.09 / 2))
    assert found.runs[0].parts["all"]["responses"].wrong == 1


def test_supplied_claims_are_matched_by_order_and_citations_by_title():
    gold = [{"text": "a", "factual": True}, {"text": "b", "factual": False}]
    row = ({"claims": ["a", "b"], "gold": {"claims": gold}}, claim("supported", 1, None), claim("refuted", 0, None))
    assert values([row], "claims")["brier"] == 0
    cited = {"response": "See Deep  nets.", "gold": {"citations": [{"title": "deep nets", "factual": False}]}}
    assert values([(cited, claim("unverified", 0.1, (4, 14), "scientific"))], "claims")["recall"] == 1


def test_spans_count_characters_and_nothing_after_the_first_wrong_step():
    marked = ({"gold": {"spans": [[0, 10], [5, 20]]}}, claim("refuted", 0, (10, 30)))
    found = values([marked, (RIGHT, claim("refuted", 0, (0, 20))), (WRONG, NO)], "spans")
    assert (found["span_precision"], found["span_recall"]) == (0.25, 0.5)
    step = {"gold": {"factual": False, "first_wrong_step": [10, 20]}}
    found = values([(step, claim("refuted", 0, (10, 15)), claim("refuted", 0, (50, 60))), (step, NO)], "spans")
    assert (found["span_precision"], found["span_recall"], found["step_found"]) == (0.5, 0.25, 0.5)


def test_accepted_verdicts():
    examples, run = labelled(
        ({"gold": {"verdicts": ["refuted", "error"]}}, NO), ({"gold": {"verdicts": ["error"]}}, NO)
    )
    [found] = assess(examples, [run]).runs
    assert (found.parts["all"]["verdicts"].figures["as_expected"].value, found.unexpected) == (0.5, ["2"])


def test_the_mean_over_a_field_weighs_its_values_alike_and_they_stay_text():
    rows = [({**RIGHT, "task": "<b>|\x1b"}, NO), *[({**RIGHT, "task": "qa"}, YES)] * 9]
    assert values(rows, part="mean over task", by=["task"])["accuracy"] == 0.5
    examples, run = labelled(*rows)
    assert r"task=\<b>\|\x1b" in render(assess(examples, [run], by=["task"]))
    with pytest.raises(LocalfactError, match="No row has the field 'tsak'"):
        values(rows, by=["tsak"])


def test_pairing_shows_a_gain_that_the_two_intervals_hide():
    rows = [(RIGHT, YES if number % 2 else NO) for number in range(200)]
    examples, first = labelled(*rows)
    _, second = labelled(*[(RIGHT, YES)] * 20, *rows[20:-1], (RIGHT, NO))
    found = assess(examples, [first, second])
    before, after, gain = (one.parts["all"]["responses"].figures["accuracy"] for one in [*found.runs, found.comparison])
    assert after.low < before.high
    assert 0 < gain.low < gain.value == pytest.approx(0.045)
    assert (len(found.comparison.fixed), found.comparison.broken) == (10, ["200"])


def test_time_has_an_interval_only_over_enough_batches():
    assert measures.seconds_a_row([(16, 8.0), (4, 2.0)]).figure().model_dump(exclude_none=True) == {"value": 0.5}
    figure = measures.seconds_a_row([(10, seconds) for seconds in range(1, 10)]).figure()
    assert figure.low < figure.value == 0.5 < figure.high


@pytest.mark.parametrize(
    ("gold", "problem"),
    [
        (True, "write it like"),
        ({"factual": "perhaps"}, "factual: Input should be a valid boolean"),
        ({"spans": [[90, 110]]}, "do not lie in a response of 100 characters"),
        ({"claims": [{"text": "a", "factual": True, "start": 1}]}, "both `start` and `end`"),
        ({"wrong": "absent"}, "part of the response"),
        ({"document": "a"}, "has no labels"),
    ],
)
def test_labels_that_cannot_be_read_are_refused(gold, problem):
    with pytest.raises(LocalfactError, match=problem):
        labelled(({"gold": gold}, YES))
