import os
import subprocess
import sys

import numpy as np
import pytest

from localfact.config import load_profile
from localfact.errors import SetupError
from localfact.models import conversion, runtime, small_model
from localfact.models.bfloat16_network import Bfloat16Network
from localfact.models.conversion import converted
from localfact.models.network import Job
from localfact.models.onnx_network import OnnxNetwork
from localfact.models.pairs import Reranker
from localfact.models.torch_network import TorchNetwork

PREMISES = ["The dam is painted green.", "The dam is painted blue.", "No.", "The valves were tested and oiled. " * 25]


def outputs(network, layers=(), premises=PREMISES):
    texts = [network.tokenizer.encode(premise, "The dam is green.") for premise in premises]
    return network.run(texts, lambda text, arrays: [arrays[0], *(one[: len(text)] for one in arrays[1:])], layers)


def test_onnx_gives_pytorchs_outputs_and_states():
    spec = load_profile("cpu-fast").nli[0]
    both = (
        outputs(one, (8,), [*PREMISES, PREMISES[-1] * 3])  # beyond 512 tokens, distances share the last bucket
        for one in (OnnxNetwork(converted(spec, Job.CLASSIFY)), TorchNetwork(spec, Job.CLASSIFY, "cpu"))
    )
    for ours, theirs in zip(*both, strict=True):
        for one, other in zip(ours, theirs, strict=True):
            np.testing.assert_allclose(one, other, atol=2e-3)


def test_bfloat16_stays_near_full_precision(profile):
    if not runtime.in_bfloat16(profile.nli[0]):
        pytest.skip("this CPU has no instructions for bfloat16")
    spec = load_profile("cpu-fast").nli[0]
    both = (outputs(one, (8,)) for one in (Bfloat16Network(spec), OnnxNetwork(converted(spec, Job.CLASSIFY))))
    for (logits, states), (exact_logits, exact_states) in zip(*both, strict=True):
        np.testing.assert_allclose(logits, exact_logits, atol=0.15)
        assert np.linalg.norm(states - exact_states) < 0.05 * np.linalg.norm(exact_states)


def test_the_lean_reranker_gives_pytorchs_scores(profile):
    ours = OnnxNetwork(converted(profile.reranker, Job.CLASSIFY))
    np.testing.assert_allclose(outputs(ours), outputs(TorchNetwork(profile.reranker, Job.CLASSIFY, "cpu")), atol=1e-3)


def test_vectors_are_those_of_sentence_transformers(models, profile):
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(profile.embedder.name, revision=profile.embedder.revision, local_files_only=True)
    np.testing.assert_allclose(models.embedder().embed(PREMISES), model.encode(PREMISES), atol=1e-4)


def test_an_output_does_not_depend_on_its_batch(models):
    network = models.nli("").network
    alone = [outputs(network, premises=[premise])[0][0].tobytes() for premise in PREMISES]
    assert [one[0].tobytes() for one in outputs(network)] == alone


def test_a_model_that_gives_nan_is_refused(profile):
    network = TorchNetwork(profile.embedder, Job.EMBED, "cpu")
    next(network.module.parameters()).data.fill_(float("nan"))
    with pytest.raises(SetupError, match="NaN"):
        outputs(network)


def test_a_model_that_cannot_be_converted_runs_in_pytorch(models, tmp_path, monkeypatch, caplog):
    pairs = [("dam colour", premise) for premise in PREMISES]
    expected = models.reranker().score(pairs)
    (tmp_path / "file").touch()
    monkeypatch.setattr(conversion, "cache_home", lambda: tmp_path / "file")
    monkeypatch.setattr(small_model, "_loaded", {})
    assert Reranker(models.profile.reranker).score(pairs) == pytest.approx(expected, abs=1e-3)
    assert "cannot be converted" in caplog.text


def test_a_check_in_full_precision_imports_no_torch_and_turns_telemetry_off_first():
    program = """
import os, sys
def watch(event, arguments):
    if event == "import" and arguments[0] == "onnxruntime":
        print(os.environ.get("ORT_DISABLE_TELEMETRY"))
sys.addaudithook(watch)
from localfact import FactChecker
from localfact.models import runtime
runtime.device, runtime.in_bfloat16 = lambda: "cpu", lambda spec: False
result = FactChecker(profile="cpu-fast").check("The dam is green.", context="The dam is painted green.")
print(result.verdict, "torch" in sys.modules)
"""
    environment = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    child = subprocess.run([sys.executable, "-c", program], env=environment, capture_output=True, text=True, check=True)
    assert child.stdout.split() == ["1", "supported", "False"]
