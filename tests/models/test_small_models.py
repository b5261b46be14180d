import numpy as np
import pytest

from localfact.config import ModelSpec
from localfact.errors import SetupError
from localfact.models import store
from localfact.models.pairs import Nli

PAIR = ("The dam is painted green.", "The dam is green.")
FILLER = "The valves were tested and the gates were oiled. " * 70


def test_text_beyond_the_window_is_read(models):
    ending = "The dam is painted green."
    [probabilities] = models.nli("").judge([(FILLER + ending, "The dam is green.")])
    assert probabilities.entailment > 0.7
    with_ending, without = models.reranker().score([("dam colour", FILLER + ending), ("dam colour", FILLER)])
    assert with_ending > without + 1
    vectors = models.embedder().embed([FILLER + ending, FILLER + "Bees swarm in May."])
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-5)
    assert vectors[0] @ vectors[1] < 0.9999


def test_a_missing_model_names_the_command_that_gets_it():
    with pytest.raises(SetupError, match="localfact models pull"):
        Nli(ModelSpec(name="localfact-tests/absent", revision="main"))


def test_a_damaged_model_is_one_sentence(tmp_path):
    (tmp_path / "config.json").write_text("{")
    (tmp_path / "model.safetensors").touch()
    with pytest.raises(SetupError, match=r"^Cannot load [^\n]*$"):
        Nli(ModelSpec(path=str(tmp_path))).judge([PAIR])


def test_a_model_with_other_labels_is_refused(profile):
    with pytest.raises(SetupError, match="no NLI model"):
        Nli(profile.reranker).judge([PAIR])


def test_a_local_folder_is_identified_by_its_content(tmp_path):
    (tmp_path / "config.json").write_text("{}")
    identities = set()
    for weights in (b"one", b"two"):
        (tmp_path / "model.safetensors").write_bytes(weights)
        identities.add(store.identify(ModelSpec(path=str(tmp_path))))
    assert len(identities) == 2
