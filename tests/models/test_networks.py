import os
import subprocess
import sys

import numpy as np
import pytest

from localfact.config import load_profile
from localfact.errors import SetupError
from localfact.models import conversion, runtime, small_model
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
    spec = load_profile("cpu-fast").nli[0].model_copy(update={"int8": False})
    both = (
        outputs(one, (8,), [*PREMISES, PREMISES[-1] * 3])  # beyond 512 tokens, distances share the last bucket
        for one in (OnnxNetwork(converted(spec, Job.CLASSIFY)), TorchNetwork(spec, Job.CLASSIFY, "cpu"))
    )
    for ours, theirs in zip(*both, strict=True):
        for one, other in zip(ours, theirs, strict=True):
            np.testing.assert_allclose(one, other, atol=2e-3)


@pytest.mark.skipif(not runtime.has_vnni(), reason="this CPU has no instructions for 8-bit products")
def test_int8_stays_near_full_precision():
    spec = load_profile("cpu-fast").nli[0]
    networks = OnnxNetwork(converted(spec, Job.CLASSIFY)), TorchNetwork(spec, Job.CLASSIFY, "cpu")
    for (logits, states), (exact_logits, exact_states) in zip(*(outputs(one, (8,)) for one in networks), strict=True):
        np.testing.assert_allclose(logits, exact_logits, atol=0.2)
        assert 1e-3 < np.linalg.norm(states - exact_states) / np.linalg.norm(exact_states) < 0.05


def test_the_signature_names_the_precision(monkeypatch):
    spec, names = load_profile("cpu-fast").nli[0], []
    monkeypatch.setattr(runtime, "device", lambda: "cpu")
    for has_vnni in (True, False):
        monkeypatch.setattr(runtime, "has_vnni", lambda has_vnni=has_vnni: has_vnni)
        names.append(small_model.runtime_of(spec, Job.CLASSIFY).split()[-1])
    assert names == ["int8", "float32"]


@pytest.mark.parametrize(("int8", "tolerance"), [(False, 1e-3), (True, 0.15)])
def test_the_lean_reranker_gives_pytorchs_scores(profile, int8, tolerance):
    spec = profile.reranker.model_copy(update={"int8": int8})
    ours, theirs = OnnxNetwork(converted(spec, Job.CLASSIFY)), TorchNetwork(spec, Job.CLASSIFY, "cpu")
    np.testing.assert_allclose(outputs(ours), outputs(theirs), atol=tolerance)


def test_vectors_are_those_of_sentence_transformers(models, profile):
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(profile.embedder.name, revision=profile.embedder.revision, local_files_only=True)
    np.testing.assert_allclose(models.embedder().embed(PREMISES), model.encode(PREMISES), atol=1e-4)


def test_an_output_does_not_depend_on_its_batch(models):
    network = models.nli("").network
    premises = [*PREMISES, *(f"The dam is painted {colour}." for colour in ("red", "white", "black", "grey", "pink"))]
    alone = [outputs(network, premises=[premise])[0][0].tobytes() for premise in premises]
    assert [one[0].tobytes() for one in outputs(network, premises=premises)] == alone


def test_a_model_that_gives_nan_is_refused(profile):
    network = TorchNetwork(profile.embedder, Job.EMBED, "cpu")
    next(network.module.parameters()).data.fill_(float("nan"))
    with pytest.raises(SetupError, match="NaN"):
        outputs(network)


def test_a_model_that_cannot_be_converted_runs_in_pytorch(models, tmp_path, monkeypatch, caplog):
    pairs = [("dam colour", premise) for premise in PREMISES]
    spec = models.profile.reranker.model_copy(update={"int8": False})
    expected = Reranker(spec).score(pairs)
    (tmp_path / "file").touch()
    monkeypatch.setattr(conversion, "cache_home", lambda: tmp_path / "file")
    monkeypatch.setattr(small_model, "_loaded", {})
    assert Reranker(spec).score(pairs) == pytest.approx(expected, abs=1e-3)
    assert "cannot be converted" in caplog.text


def test_a_check_on_a_cpu_imports_no_torch_and_turns_telemetry_off_first():
    program = """
import os, sys
def watch(event, arguments):
    if event == "import" and arguments[0] == "onnxruntime":
        print(os.environ.get("ORT_DISABLE_TELEMETRY"))
sys.addaudithook(watch)
from localfact import FactChecker
from localfact.models import runtime
runtime.device = lambda: "cpu"
result = FactChecker(profile="cpu-fast").check("The dam is green.", context="The dam is painted green.")
print(result.verdict, "torch" in sys.modules)
"""
    environment = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    child = subprocess.run([sys.executable, "-c", program], env=environment, capture_output=True, text=True, check=True)
    assert child.stdout.split() == ["1", "supported", "False"]
