import bert_score
import pytest
import sacrebleu

from localfact import FactChecker, LocalfactError
from localfact.config import load_profile
from localfact.models import store

ENGLISH = [
    ("The mill closed in 1931.", "In 1931 the old mill was shut down."),
    ("Ilse Varga plays the cello in Graz!", "Varga is a pianist who lives in Vienna."),
    ("  ferries leave hourly  ", "A ferry leaves the pier every hour, except on Sundays."),
    ("Yes", "No"),
]
CHINESE = ("这座桥于一九三一年建成通车。", "这座桥在一九三二年建成。")
RUSSIAN = ("Мост открыли в 1931 году.", "Мост был открыт в 1932 году.")
PARTS = ("bertscore_precision", "bertscore_recall", "bertscore_f1")


def score(pairs, metrics, profile=None, **options):
    records = [{"response": response, "reference": reference} for response, reference in pairs]
    return list(FactChecker(profile=profile).score_many(records, metrics, **options))


def package_values(spec, pairs, baseline=None, **options):
    if baseline:
        path = f"{bert_score.__path__[0]}/rescale_baseline/{baseline}.tsv"
        options |= {"rescale_with_baseline": True, "lang": baseline[:2], "baseline_path": path}
    responses, references = map(list, zip(*pairs, strict=True))
    folder = str(store.locate(spec))
    columns = bert_score.score(responses, references, folder, spec.layer, nthreads=0, **options)
    return [pytest.approx([float(value) for value in row], abs=1e-4) for row in zip(*columns, strict=True)]


@pytest.fixture
def multilingual():
    spec = load_profile("multilingual").bertscore[0]
    if store.find(spec) is None:
        pytest.skip("run `localfact models pull --profile multilingual`")
    return spec


@pytest.mark.parametrize(("idf", "rescale"), [(False, False), (True, False), (False, True), (True, True)])
def test_bertscore_equals_the_package(profile, idf, rescale):
    spec = profile.bertscore[0]
    assert spec.layer == bert_score.utils.model2layers["roberta-base"]
    ours = [[one.metrics[name] for name in PARTS] for one in score(ENGLISH, "bertscore", idf=idf, rescale=rescale)]
    assert ours == package_values(spec, ENGLISH, "en/roberta-base" if rescale else None, idf=idf)


def test_bertscore_equals_the_package_in_russian_and_chinese(multilingual):
    ours = [[one.metrics[name] for name in PARTS] for one in score([RUSSIAN, CHINESE], "bertscore", "multilingual")]
    assert ours == package_values(multilingual, [RUSSIAN, CHINESE])


def test_rescaling_uses_the_baseline_of_the_script_or_gives_null(multilingual):
    russian, chinese = score([RUSSIAN, CHINESE], "bertscore", "multilingual", rescale=True)
    expected = package_values(multilingual, [CHINESE], "zh/bert-base-multilingual-cased")
    assert [[chinese.metrics[name] for name in PARTS]] == expected
    assert russian.metrics["bertscore_f1"] is None
    assert "no baseline for Cyrillic" in russian.notes[0].message


def test_bleu_and_chrf_equal_sacrebleu():
    pairs = [*ENGLISH, RUSSIAN]
    for (response, reference), one in zip(pairs, score(pairs, "bleu,chrf"), strict=True):
        expected = {
            "bleu": sacrebleu.sentence_bleu(response, [reference]).score / 100,
            "chrf": sacrebleu.sentence_chrf(response, [reference]).score / 100,
        }
        assert one.metrics == pytest.approx(expected, abs=1e-4)
        assert "tok:13a" in one.details["bleu_signature"]
        assert "nc:6" in one.details["chrf_signature"]


def test_chinese_gets_its_own_tokenizer():
    [one] = score([CHINESE], "bleu")
    expected = sacrebleu.sentence_bleu(CHINESE[0], [CHINESE[1]], tokenize="zh").score / 100
    assert one.metrics["bleu"] == pytest.approx(expected, abs=1e-4)
    assert expected > 0.2
    assert "tok:zh" in one.details["bleu_signature"]


def test_text_beyond_the_window_is_read():
    filler = "The committee met again and postponed its decision until the spring. " * 45
    ending = "Volcanic ash grounded every flight over Iceland."
    with_ending, without = score([(ending, filler + ending), (ending, filler)], "bertscore")
    assert with_ending.metrics["bertscore_precision"] > without.metrics["bertscore_precision"] + 0.05


def test_an_english_model_does_not_score_chinese():
    [one] = score([CHINESE], "bertscore_f1,chrf")
    assert one.metrics["bertscore_f1"] is None
    assert one.metrics["chrf"] > 0
    assert "--profile multilingual" in one.notes[0].message


def test_idf_of_a_single_record_is_null():
    [one] = score(ENGLISH[:1], "bertscore_f1", idf=True)
    assert one.metrics == {"bertscore_f1": None}
    assert "drop --idf" in one.notes[0].message


@pytest.mark.parametrize(
    ("fields", "target"),
    [
        ({"reference": "Teno is deep.", "context": "Other.", "prompt": "Why?"}, "reference"),
        ({"reference": " ", "context": ["Teno is", "deep."], "prompt": "Why?"}, "context"),
        ({"context": [], "prompt": "Teno is deep."}, "prompt"),
    ],
)
def test_the_target_is_the_reference_else_the_context_else_the_prompt(fields, target):
    [one] = FactChecker().score_many([{"response": "Teno is deep.", **fields}], ["bleu"])
    assert (one.details["target"], one.metrics) == (target, {"bleu": 1})
    assert [note.code for note in one.notes] == ["target"] * (target != "reference")


def test_a_missing_model_ends_the_run(tmp_path):
    config = tmp_path / "models.yaml"
    config.write_text("profiles: {mine: {extends: cpu, bertscore: [{path: nowhere, layer: 3}]}}")
    with pytest.raises(LocalfactError, match="holds no model"):
        list(FactChecker(config=config).score_many([{"response": "a", "reference": "b"}], "bertscore"))
