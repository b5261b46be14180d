from tests.support.code import accused, fenced, judge, misjudged_twins

ASKS = "What does this print?\n"


def test_the_code_of_the_prompt_is_run_when_the_response_only_tells_its_output():
    prompt = ASKS + fenced("a = b = []\na.append(1)\nprint(b)")
    told = ["It prints `⟨[1]¦[]⟩`.", "The output is:\n" + fenced("⟨[1]¦[]⟩", "")]
    assert misjudged_twins(told, prompt, {"supported"}) == []
    assert judge("Well. It prints `[]`.", prompt=prompt).text == "It prints `[]`"


def test_a_query_of_the_prompt_is_run_on_its_rows():
    prompt = "CREATE TABLE t (a INT); INSERT INTO t VALUES (1), (NULL); What does `SELECT COUNT(a) FROM t` return?"
    assert misjudged_twins(["It returns `⟨1¦2⟩`."], prompt, {"supported"}) == []


def test_a_fault_in_the_code_of_the_prompt_is_not_the_responses():
    assert accused(["It prints `3`."], ASKS + fenced("print(total)")) == []
