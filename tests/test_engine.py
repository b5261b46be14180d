import asyncio
import itertools
from concurrent.futures import ThreadPoolExecutor

import pytest

from localfact import FactChecker, LocalfactError, Result
from localfact.checks.prose.evidence import selection

CONTEXT = "The mill closed in 1931."


@pytest.fixture(scope="module")
def checker(small_index):
    return FactChecker(small_index)


def test_results_stream_in_order_and_survive_json(checker):
    endless = ({"response": "Hello!", "n": n, "cut": "\ud83d"} for n in itertools.count())
    results = list(itertools.islice(checker.check_many(endless), 40))
    assert [(result.id, result.input["n"]) for result in results] == [(str(n + 1), n) for n in range(40)]
    assert Result.model_validate_json(results[0].model_dump_json()) == results[0]


def test_a_crash_in_one_record_is_an_error_for_it_alone(checker, monkeypatch):
    cover = selection._Coverage
    monkeypatch.setattr(selection, "_Coverage", lambda text, quotes: 1 / 0 if "Boom" in text else cover(text, quotes))
    records = [{"response": text, "context": CONTEXT} for text in (CONTEXT, "Boom went the mill.", CONTEXT)]
    results = list(checker.check_many(records))
    assert [result.verdict for result in results] == ["supported", "error", "supported"]
    assert "ZeroDivisionError" in results[1].error.message


def test_threads_and_event_loops_get_their_own_answers(checker):
    async def check(year):
        return checker.check(f"The mill closed in {year}.", context=CONTEXT).verdict

    with ThreadPoolExecutor(4) as pool:
        verdicts = list(pool.map(lambda year: asyncio.run(check(year)), [1931, 1950] * 2))
    assert verdicts == ["supported", "refuted"] * 2


def test_a_mixed_answer_gets_each_check_that_applies(checker):
    response = "The Lune viaduct opened in 1902.\n\nSo 9 * 12 = 118.\n\n```python\ndef f(x):\n    return y\n```"
    result = checker.check(response)
    assert result.category == "mixed"
    assert [(claim.category, claim.verdict) for claim in result.claims] == [
        ("kbqa", "supported"),
        ("math", "refuted"),
        ("code", "refuted"),
    ]


def test_prose_beside_a_calculation_is_checked_too(checker):
    result = checker.check("The Lune viaduct opened in 1905 as a railway bridge, and 9 * 12 = 108.")
    assert {claim.category for claim in result.claims} == {"kbqa", "math"}
    assert result.verdict != "supported"


def test_the_signature_follows_what_decides_results(checker, small_index, tmp_path):
    config = tmp_path / "models.yaml"
    config.write_text("profiles: {strict: {extends: cpu, thresholds: {supported: 0.99}}}")
    assert FactChecker(small_index).signature == checker.signature
    assert len({checker.signature, FactChecker().signature, FactChecker(small_index, config=config).signature}) == 3


@pytest.mark.parametrize("options", [{"judge": "llm"}, {"judge": "oracle"}, {"llm_model": "a"}, {"index": "absent"}])
def test_a_checker_that_cannot_work_is_refused(options):
    with pytest.raises(LocalfactError):
        FactChecker(**options)
