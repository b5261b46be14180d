import asyncio
import copy
import gc
import json
import tempfile

import pytest

from localfact import Factool, LocalfactError
from localfact.index import build_index

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

PROBLEM = "Ann has 3 bags of 4 plums and eats 2. How many plums are left?"
TASK = "Write double(x), which doubles a number."
RIGHT, SQUARE = "def double(x):\n    return x + x", "def double(x):\n    return x * x"


def item_of(factool, category, response, prompt="", **fields):
    given = {"prompt": prompt, "response": response, "category": category, **fields}
    (item,) = factool.run([given])["detailed_information"]
    assert given.items() <= item.items()
    return item


def test_kbqa_with_the_index_of_the_configuration(small_index, tmp_path, monkeypatch):
    (tmp_path / "models.yaml").write_text(f"profiles: {{ours: {{extends: cpu, indexes: [{small_index}]}}}}")
    monkeypatch.setenv("LOCALFACT_CONFIG", str(tmp_path / "models.yaml"))
    with pytest.warns(UserWarning, match="'gpt-4' is not served locally.*'ours' with no LLM"):
        factool = Factool("gpt-4")
    text = "Nadia Ferro is an Italian soprano. The Lune viaduct opened in 1920. Tobin Quell breeds ferrets."
    item = item_of(factool, "kbqa", text)
    right, wrong, unknown = item["claim_level_factuality"]
    assert (right["factuality"], right["error"], right["correction"]) == (True, "None", "None")
    assert (wrong["factuality"], wrong["correction"]) == (False, "The Lune viaduct opened in 1902.")
    assert (unknown["factuality"], unknown["verdict"]) == (False, "unverified")
    assert item["claims"][1] == {"claim": wrong["claim"]} and wrong["claim"] in item["queries"][1]
    assert "1902" in item["evidences"][1]["evidence"][0] and item["evidences"][1]["source"][0] == "page:Lune viaduct"
    assert (item["response_level_factuality"], item["verdict"]) == (False, "refuted")


def test_each_data_link_is_searched_for_its_own_inputs(tmp_path, monkeypatch):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    for year in (1902, 1920):
        (tmp_path / f"{year}.jsonl").write_text(json.dumps({"text": f"The Lune viaduct opened in {year}."}))
    claim = {"response": "The Lune viaduct opened in 1902.", "category": "kbqa", "search_type": "local"}
    inputs = [{**claim, "data_link": str(tmp_path / f"{year}.jsonl")} for year in (1902, 1920, 1902)]
    factool = Factool()
    verdicts = [item["verdict"] for item in factool.run(inputs)["detailed_information"]]
    assert verdicts == ["supported", "refuted", "supported"]
    assert len(list(scratch.iterdir())) == 2
    with pytest.raises(LocalfactError, match="data_link"):
        factool.run([{**claim, "data_link": str(tmp_path / "none.jsonl")}])
    del factool
    gc.collect()
    assert not list(scratch.iterdir())


def test_med_doc_qa_is_held_to_its_prompt():
    item = item_of(Factool(), "med_doc_qa", "The patient takes 50 mg a day.", "The patient takes 20 mg a day.")
    assert item["evidences"] == [{"evidence": ["The patient takes 20 mg a day."], "source": ["context"]}]
    assert (item["claim_level_factuality"][0]["factuality"], item["verdict"]) == (False, "refuted")


def test_math_is_judged_by_the_claims_that_were_checked():
    factool = Factool()
    item = item_of(factool, "math", "3 * 4 = 12 and 12 - 2 = 10. The answer is 10.", PROBLEM, entry_point="null")
    assert item["claims"][0] == {"math_calculation": "3 * 4", "calculated_answer": "12"}
    assert (item["execution_results"], item["claim_level_factuality"]) == (["True"] * 2, [True] * 2)
    assert (item["response_level_factuality"], item["verdict"]) == (True, "unverified")
    assert [claim["verdict"] for claim in item["other_claims"]] == ["unverified"]
    slip = item_of(factool, "math", "3 * 4 = 12 and 12 - 2 = 11.", PROBLEM)
    assert (slip["execution_results"], slip["response_level_factuality"]) == (["True", "False"], False)
    assert item_of(factool, "math", "The answer is 10.", PROBLEM)["response_level_factuality"] is False


def test_a_calculation_that_was_not_read_is_not_carried_by_a_right_one():
    with pytest.warns(UserWarning, match="not checked"):
        output = Factool().run([{"response": "3 * 4 = 12. The gcd of 12 and 18 is 4.", "category": "math"}])
    assert output["detailed_information"][0]["execution_results"] == ["True", "None"]
    assert (output["average_claim_level_factuality"], output["average_response_level_factuality"]) == (0.5, 0)


def test_citations(tmp_path, models):
    bib = tmp_path / "papers.bib"
    bib.write_text("@article{a, title={Pruning Orchards in Winter}, author={Lund, Eve and Cho, Min}, year={2001}}")
    build_index([bib], tmp_path / "papers", models)
    response = (
        '1. "Pruning Orchards in Winter" by Lund et al. (2001)\n'
        '2. "Pruning Orchards in Winter" by Tobin Quell and Min Cho (2011)\n'
        '3. "Ferrets as Auditors of Deep Networks" by Quell et al. (2019)'
    )
    item = item_of(Factool(index=tmp_path / "papers"), "scientific", response)
    title = "Pruning Orchards in Winter"
    assert item["claims"][0] == {"paper_title": title, "paper_author(s)": "Lund et al.", "paper_pub_year": "2001"}
    assert item["queries"][0] == title
    assert item["evidences"][1] == {"title": title, "author": ["Eve Lund", "Min Cho"], "pub_year": "2001"}
    wrong = item["claim_level_factuality"][1]
    assert (wrong["generated_paper_pub_year"], wrong["actual_paper_pub_year"]) == ("2011", "2001")
    assert [(one["factuality"], one["error"]) for one in item["claim_level_factuality"]] == [
        (True, []),
        (False, ["wrong_paper_author(s)", "wrong_paper_pub_year"]),
        (False, ["wrong_paper_title"]),
    ]


def test_code_with_an_llm_and_the_choice_of_its_model(scripted_llm):
    calls = ["double(2)", "double(3)"]
    server = scripted_llm(lambda call: {"calls": calls} if call.prompt == "code_inputs" else {"code": RIGHT})
    item = item_of(Factool("test-model", llm=server.url), "code", SQUARE, TASK, entry_point="double")
    assert (item["claim"], item["testcases_queries"]) == (SQUARE, calls)
    assert item["potential_solutions_queries"] == [RIGHT] * 5 + [SQUARE]
    assert item["exec_results"] == [[4] * 6, [6] * 5 + [9]]
    assert item["claim_level_factuality"] is item["response_level_factuality"] is False
    with pytest.warns(UserWarning, match="with test-model"):
        factool = Factool("gpt-4", llm=server.url)
    assert item_of(factool, "code", RIGHT, TASK, entry_point="null")["claim_level_factuality"] is True


def test_doubt_and_failure_are_false_and_are_told(scripted_llm):
    with pytest.warns(UserWarning, match="not checked.*no index"):
        assert not item_of(Factool(), "kbqa", "Saltmarsh is a novel.")["claim_level_factuality"][0]["factuality"]
    with pytest.warns(UserWarning, match="not checked.*nothing to test"):
        assert item_of(Factool(), "code", RIGHT, TASK)["claim_level_factuality"] is False
    with pytest.warns(UserWarning, match="failed"):
        factool = Factool(llm=scripted_llm(lambda call: (400, "no")).url)
        item = item_of(factool, "math", "3 * 4 = 12. The answer is 10.", PROBLEM)
    assert (item["execution_results"], item["claim_level_factuality"]) == (["True", "None"], [True, False])
    assert (item["response_level_factuality"], item["verdict"]) == (False, "error")


def test_a_batch_keeps_its_order_its_bad_inputs_and_its_callers_list():
    inputs = [
        {"response": "1 + 1 = 2 and 2 + 2 = 5", "category": "math", "claims": [{"label": True}]},
        {"prompt": TASK + "\n>>> double(3)\n6", "response": RIGHT, "category": "code", "entry_point": None},
        {"response": "1 + 1 = 2", "category": "algebra"},
        {"category": "scientific"},
        "1 + 1 = 2",
    ]
    before = copy.deepcopy(inputs)
    with pytest.warns(UserWarning, match="failed.*: 3, from input 3"):
        output = Factool().run(inputs)
    assert [item["verdict"] for item in output["detailed_information"]] == ["refuted", "supported", *["error"] * 3]
    assert (output["average_claim_level_factuality"], output["average_response_level_factuality"]) == (2 / 3, 1 / 5)
    assert inputs == before and json.loads(json.dumps(output)) == output


def test_nothing_to_check_is_no_crash():
    assert list(Factool().run([]).values()) == [0, 0, []]
    for category in ("kbqa", "math", "scientific", "code"):
        assert item_of(Factool(), category, "")["response_level_factuality"] is False
    with pytest.raises(LocalfactError, match="list"):
        Factool().run({"response": "1 + 1 = 2", "category": "math"})


def test_it_works_inside_an_event_loop():
    async def notebook():
        factool, inputs = Factool(), [{"response": "1 + 1 = 2", "category": "math"}]
        return factool.run(inputs)["detailed_information"], await factool.run_for_plugin(inputs)

    plain, awaited = asyncio.run(notebook())
    assert plain == awaited and plain[0]["response_level_factuality"] is True
