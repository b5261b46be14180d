import numpy as np
import pytest

from localfact import FactChecker, LocalfactError
from localfact.metrics import overlap
from localfact.types import Metric

RECORD = {
    "prompt": "When did the Dunmore mill close?",
    "response": "The Dunmore mill closed in 1931.",
    "samples": ["The Dunmore mill shut down in 1931.", "It closed in 1931."],
}


def reasons(scores):
    """Each null metric's reason."""
    messages = [note.message.partition(": ") for note in scores.notes if note.code == "not_computed"]
    return {name: reason for names, _, reason in messages for name in names.split(", ")}


def test_every_metric_is_a_number_or_null_with_a_reason():
    rows = [
        RECORD,
        {"response": "Alone."},
        {**RECORD, "response": " \n"},
        {"prompt": "No response."},
        {"response": "?!"},
    ]
    full, alone, empty, broken, marks = lines = list(FactChecker().score_many(rows))
    for line in lines:
        assert list(line.metrics) == list(Metric)
        assert reasons(line).keys() == {name for name, value in line.metrics.items() if value is None}
    assert reasons(full) == {"self_evaluation": "There is no LLM to ask; name one with --llm."}
    assert len(reasons(alone)) == len(reasons(marks)) == len(Metric)
    assert set(reasons(empty).values()) == {"The response is empty."}
    assert [line.error is not None for line in lines] == [False, False, False, True, False]
    assert "no `response`" in broken.error.message


def test_self_similarity_is_the_mean_cosine(models):
    samples = ["The mill shut in 1931.", "Otters eat fish."]
    [one] = FactChecker().score_many([{**RECORD, "samples": [*samples, " "]}], "self_similarity")
    response, *others = models.embedder().embed([RECORD["response"], *samples])
    assert one.metrics["self_similarity"] == pytest.approx(np.mean([response @ other for other in others]), abs=1e-4)
    assert one.details["samples"] == 2
    assert [note.code for note in one.notes] == ["blank_samples"]


def test_english_models_do_not_compare_chinese_samples():
    [one] = FactChecker().score_many(
        [{"response": "桥很长。", "samples": ["猫在睡觉。"]}], "self_similarity,consistency"
    )
    assert one.metrics == {"self_similarity": None, "consistency": None}
    assert all("--profile multilingual" in reason for reason in reasons(one).values())


def test_consistency_is_the_score_of_the_check():
    record = {**RECORD, "response": "The Dunmore mill closed in 1931. It made paper.", "category": "consistency"}
    checker = FactChecker()
    [scores], [result] = checker.score_many([record], "consistency"), checker.check_many([record])
    assert scores.metrics["consistency"] == result.score
    assert [one["score"] for one in scores.details["consistency"]] == [claim.score for claim in result.claims]


def test_order_is_kept_across_batches():
    rows = ({"id": f"r{n}", "response": "a b c d", "reference": "a b c d" if n % 2 else "w x y z"} for n in range(40))
    lines = FactChecker().score_many(rows, "bleu")
    assert [(one.id, one.metrics["bleu"]) for one in lines] == [(f"r{n}", n % 2) for n in range(40)]


def test_one_failure_spoils_one_metric_of_one_record(monkeypatch):
    monkeypatch.setattr(overlap, "_tokenizer", lambda pair: {"fine": "13a"}[pair.response])
    rows = [{"response": text, "reference": "fine"} for text in ("fine", "bad")]
    good, bad = FactChecker().score_many(rows, "bleu,chrf")
    assert (good.metrics, good.error) == ({"bleu": 1, "chrf": 1}, None)
    assert bad.metrics == {"bleu": None, "chrf": 0}
    assert "KeyError" in bad.error.message


def test_the_signature_covers_what_decides_scores(tmp_path):
    config = tmp_path / "models.yaml"
    config.write_text("profiles: {mine: {extends: cpu, bertscore: [{name: a/b, revision: c, layer: 3}]}}")
    checker, other = FactChecker(), {**RECORD, "prompt": "Another prompt."}
    runs = [
        checker.score_many([RECORD]),
        checker.score_many([RECORD], rescale=True),
        checker.score_many([RECORD], idf=True),
        checker.score_many([other], idf=True),
        FactChecker(config=config).score_many([RECORD]),
    ]
    assert len({run.signature for run in runs}) == len(runs)
    assert checker.score_many([other]).signature == runs[0].signature


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: FactChecker().score_many([RECORD], "bleu,rouge"), "no metric 'rouge'"),
        (lambda: FactChecker().score_many([RECORD], []), "no metric"),
        (lambda: FactChecker().score_many(RECORD), "list of records"),
        (lambda: FactChecker(samples=3), "needs an LLM"),
        (lambda: FactChecker(samples=["a text"]), "how many to draw"),
    ],
)
def test_misuse_is_one_sentence(call, message):
    with pytest.raises(LocalfactError, match=message):
        call()
