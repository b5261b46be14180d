import itertools
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from localfact import FactChecker, LocalfactError
from localfact.models.pooling import Pool
from tests.support.llm_server import Drip
from tests.support.random_llm import RandomLlm


def mills(numbers):
    return ({"response": f"Mill {n} closed.", "context": f"Mill {n} closed."} for n in numbers)


@pytest.fixture
def checker_of(scripted_llm, tmp_path):
    def make(script, concurrency):
        (config := tmp_path / "models.yaml").write_text(
            f"profiles: {{own: {{extends: cpu, llm: {{concurrency: {concurrency}}}}}}}"
        )
        return FactChecker(llm=scripted_llm(script).url, config=config, judge="llm")

    return make


def test_a_slow_request_holds_up_no_other_and_the_order_stays(checker_of):
    random_llm, last_was_asked, waits = RandomLlm(), threading.Event(), []

    def script(call):
        if "Mill 0 " in str(call.data):
            waits.append(last_was_asked.wait(60))
        if "Mill 59 " in str(call.data):
            last_was_asked.set()
        return random_llm(call)

    results = checker_of(script, 2).check_many(mills(range(60)))
    assert [result.input for result in results] == list(mills(range(60)))
    assert waits and all(waits)


def test_only_so_many_records_are_read_past_a_slow_one(checker_of, monkeypatch):
    monkeypatch.setattr("localfact.flow._HELD", 5)
    random_llm, numbers, full = RandomLlm(), itertools.count(), threading.Event()

    def script(call):
        if "Mill 0 " in str(call.data):
            full.wait(60)
        if "Mill 9 " in str(call.data):
            threading.Timer(0.5, full.set).start()
        return random_llm(call)

    next(checker_of(script, 2).check_many(mills(numbers)))
    assert next(numbers) == 10


def test_a_run_that_is_given_up_hangs_up_on_the_server(checker_of):
    random_llm, drip, asked = RandomLlm(), Drip(b"", b"HTTP/1.1 102 Processing\r\n\r\n"), threading.Event()
    results = checker_of(
        lambda call: asked.set() or drip if "Mill 1 " in str(call.data) else random_llm(call), 2
    ).check_many(mills(range(2)))
    next(results)
    assert asked.wait(60)
    results.close()
    assert drip.hung_up.wait(60)


def test_the_records_before_a_failure_of_the_input_get_their_results(checker_of):
    def records():
        yield from mills(range(3))
        raise LocalfactError("Cut short.")

    results = checker_of(RandomLlm(), 2).check_many(records())
    assert len(list(itertools.islice(results, 3))) == 3
    with pytest.raises(LocalfactError, match="Cut short"):
        next(results)


def test_equal_records_share_their_calls(scripted_llm):
    server = scripted_llm(RandomLlm())
    results = list(FactChecker(llm=server.url, judge="llm").check_many(mills([1] * 20)))
    assert len({result.claims[0].model_dump_json() for result in results}) == 1
    assert len({str(call.body) for call in server.calls}) == len(server.calls)


@pytest.mark.parametrize("bad", [None, "c"])
def test_waiting_calls_of_a_small_model_share_a_batch_and_not_a_failure(bad):
    pool, batches, started = Pool(), [], threading.Event()

    def compute(inputs):
        batches.append(sorted(inputs))
        started.set()
        while inputs == ["a"] and len(pool._waiting) < 3:
            threading.Event().wait(0.01)
        if bad in inputs:
            raise ValueError(bad)
        return [one.encode() for one in inputs]

    with ThreadPoolExecutor(4) as threads:
        calls = [threads.submit(pool.run, compute, ["a"])]
        started.wait(60)
        calls += [threads.submit(pool.run, compute, [letter]) for letter in "bcd"]
    assert batches[:2] == [["a"], ["b", "c", "d"]]
    assert ["failed" if call.exception() else call.result() for call in calls] == [
        "failed" if letter == bad else [letter.encode()] for letter in "abcd"
    ]
