"""The same input and signature give the same bytes, whatever the process, the cache, the order and the company."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest

from localfact import FactChecker
from localfact.index.manifest import Shard, VectorsEntry
from localfact.index.vectors import FLAT, VectorShards, write_shard
from localfact.models import runtime
from localfact.models.network import Job, fixed_batches
from localfact.models.torch_network import TorchNetwork
from tests.support.random_llm import RandomLlm


def code(body, **fields):
    return {"category": "code", "response": f"import os, random, uuid, numpy\ndef f():\n    {body}", **fields}


RECORDS = [
    {"response": "Nadia Ferro was born in Turin in 1915."},
    {"response": "The mill closed in 1913.", "context": "The mill closed in 1931. It ground rye."},
    {"response": "The mill closed in 1931.", "context": "The mill closed in 1931. It ground rye."},
    {"response": "It is red.", "samples": ["It is red.", "It is blue."]},
    {"response": "So 9 * 12 = 118, and (x + y)^2 = x^2 + y^2."},
    {"response": "See 'Salt and Marsh Ecology' by Lund et al. (2999).", "category": "scientific"},
    {"prompt": "f({'a', 'b', 'c', 'd'}) returns {'w', 'x', 'y'}", "response": "def f(s):\n    return [{'k': s}]"},
    code("return object()", tests="assert f() == 1"),
    code("raise ValueError(os.getcwd())", tests="assert f() == 1"),
    code("return random.random(), uuid.uuid4(), numpy.random.rand()", tests="assert f() == 1"),
    code("return 2", tests="import random\nassert f() == random.random()"),
]
RECORDS = [{**record, "id": number} for number, record in enumerate(RECORDS)]
ALONE_AND_BACKWARDS = """
import json, sys
from localfact import FactChecker
checker = FactChecker(sys.argv[1])
for record in reversed(json.load(sys.stdin)):
    print(next(checker.check_many([record])).model_dump_json())
"""


def test_results_are_the_same_bytes_in_any_process_order_batch_and_state_of_the_cache(small_index):
    def lines(checker, records):
        return [result.model_dump_json() for result in checker.check_many(records)]

    cold = lines(FactChecker(small_index, cache=False), RECORDS)
    assert [json.loads(line)["verdict"] for line in cold[-5:]] == ["refuted"] * 5
    lines(FactChecker(small_index), RECORDS[1:2])
    for seed, threads in (("1", "1"), ("2", "3")):  # partly warm, then warm
        child = subprocess.run(
            [sys.executable, "-c", ALONE_AND_BACKWARDS, small_index],
            input=json.dumps(RECORDS),
            env=os.environ | {"PYTHONHASHSEED": seed, "OMP_NUM_THREADS": threads, "PYTHONUTF8": "1"},
            capture_output=True,
            encoding="utf-8",
            check=True,
        )
        assert child.stdout.splitlines()[::-1] == cold


def test_the_tests_do_not_draw_the_codes_numbers():
    tests = "import random\nassert f() != random.random()"
    assert FactChecker().check(**code("return random.random()", tests=tests)).verdict == "supported"


def test_the_llm_is_asked_the_same_whatever_the_order(scripted_llm):
    def bodies(batches):
        server = scripted_llm(RandomLlm())
        checker = FactChecker(llm=server.url, samples=2, cache=False)
        for batch in batches:
            list(checker.score_many(batch, "self_similarity"))
        return sorted(json.dumps(call.body) for call in server.calls)

    records = [{"prompt": f"What is {name}?", "response": "A town."} for name in ("Ely", "Rye", "Hay")]
    assert len(together := bodies([records])) == 6
    assert together == bodies([[record] for record in reversed(records)])


def test_a_querys_cosines_do_not_depend_on_its_company(tmp_path, profile):
    vectors = np.random.default_rng(0).standard_normal((900, 384), dtype=np.float32)
    write_shard(tmp_path / "shard", np.arange(500), vectors[:500], FLAT)
    shard = Shard(file="shard", leads=True, start=0, stop=500, structure=FLAT, vectors=500)
    shards = VectorShards(tmp_path, VectorsEntry(embedder=profile.embedder, dimensions=384, shards=(shard,)))
    assert shards.search(vectors[500:], 20)[0] == shards.search(vectors[500:501], 20)[0]


def test_bertscore_does_not_depend_on_its_company(models):
    pairs = [("The dam is green.", "A green dam."), ("The valves were tested and oiled. " * 4, "They were oiled.")]
    assert models.bertscorer("").score(pairs) == [models.bertscorer("").score([pair])[0] for pair in pairs]


def test_on_a_gpu_a_texts_batch_has_one_shape_in_any_company():
    def shapes(lengths):
        return {
            lengths[at]: (len(batch), width) for batch, width in fixed_batches(lengths, 500, "cuda") for at in batch
        }

    lengths = [*range(1, 501), *[40] * 300]
    assert shapes(lengths) == {length: shapes([length])[length] for length in lengths}
    assert all(length <= width <= 500 for length, (_, width) in shapes(lengths).items())


def test_most_tokens_in_a_gpus_batches_are_real():
    lengths = np.random.default_rng(0).normal(210, 60, 1400).clip(20, 512).astype(int).tolist()  # 200 records' claims
    assert sum(lengths) > 0.85 * sum(len(batch) * width for batch, width in fixed_batches(lengths, 512, "cuda"))


def test_batches_in_a_gpus_shapes_give_the_same_numbers(profile, models, monkeypatch):
    def as_on_a_gpu(lengths, window, device):
        return fixed_batches(lengths, window, "cuda")

    network, scorer = TorchNetwork(profile.embedder, Job.EMBED, runtime.device()), models.bertscorer("")
    pair = ("The dam is green.", "No.")
    texts = [network.tokenizer.encode(text) for text in pair]
    vectors, score = network.run(texts, lambda _, arrays: arrays[0]), scorer.score([pair])[0]
    monkeypatch.setattr("localfact.models.network._TOKENS_ON_A_GPU", 96)
    for module in ("torch_network", "bertscore"):
        monkeypatch.setattr(f"localfact.models.{module}.fixed_batches", as_on_a_gpu)
    np.testing.assert_allclose(network.run(texts, lambda _, arrays: arrays[0]), vectors, atol=1e-3)
    assert scorer.score([pair])[0] == pytest.approx(score, abs=1e-4)
