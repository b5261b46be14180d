from pathlib import Path

import pytest

from localfact import FactChecker, LocalfactError
from localfact.config import load_profile
from localfact.models.pairs import Nli
from tests.support.corpus import index_of

CONFIG = Path(__file__).parents[2] / "support/two-labels.yaml"
SPEC = load_profile(config=CONFIG).nli[0]


def test_the_template_decides_what_the_model_reads():
    pair = ("Ida owns a red bicycle.", "Ida owns a bicycle.")
    backwards = SPEC.model_copy(update={"template": "{claim}[SEP]{evidence}"})
    assert Nli(SPEC).classify([pair])[0] > 0.9
    assert Nli(backwards).classify([pair])[0] < 0.5


def test_against_an_index_it_refutes_by_a_swapped_value(tmp_path, models):
    index = index_of({"Ida Marsh": "Ida Marsh was born in 1931."}, tmp_path / "index", models)
    [claim] = FactChecker(index, config=CONFIG).check("Ida Marsh was born in 1935.").claims
    assert (claim.verdict, claim.correction) == ("refuted", "Ida Marsh was born in 1931.")


def test_checked_text_fills_no_slot_and_long_evidence_is_read_to_its_end():
    filler = "The gates were oiled in the spring. " * 80
    planted, found = Nli(SPEC).classify(
        [("It rained. {claim}", "Ida owns a bicycle."), (filler + "Ida owns a bicycle.", "Ida owns a bicycle.")]
    )
    assert planted < 0.5 < found


@pytest.mark.parametrize(
    ("model", "problem"),
    [
        ({"template": "{claim}"}, "holds .evidence. and .claim."),
        ({"template": None}, "give a classifier its `template`"),
        (load_profile("cpu-fast").nli[0].model_dump(include={"name", "revision"}), "has 3 labels"),
    ],
)
def test_a_model_and_a_template_that_do_not_fit(tmp_path, model, problem):
    config = tmp_path / "models.yaml"
    spec = {key: value for key, value in (SPEC.model_dump() | model).items() if value}
    config.write_text(f"profiles: {{own: {{extends: cpu, nli: [{spec}]}}}}")
    with pytest.raises(LocalfactError, match=problem):
        FactChecker(config=config).check("It rained.", context="It rained.")
