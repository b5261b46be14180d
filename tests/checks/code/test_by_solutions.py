import pytest

from tests.support.code import code_check, judge

PROMPT = "Write double(x), which doubles a number."
RIGHT = "def double(x):\n    return x + x"
SQUARE = "def double(x):\n    return x * x"
PLUS_TWO = "def double(x):\n    return x + 2"
ZERO = "def double(x):\n    return 0"
EMPTY = "def double(x):\n    pass"
DOWN = (500, {"error": {"message": "down"}})


@pytest.fixture
def llm(scripted_llm):
    def start(solutions, calls=("double(2)", "double(3)")):
        waiting = list(solutions)

        def script(call):
            if call.prompt == "code_inputs":
                return calls if calls is DOWN else {"calls": list(calls)}
            return solution if (solution := waiting.pop()) is DOWN else {"code": solution}

        start.server = scripted_llm(script)
        return code_check(start.server.url, solutions=len(solutions))

    return start


def test_a_majority_refutes_with_input_expected_and_actual(llm):
    claim = judge(SQUARE, llm([RIGHT, f"```python\n{RIGHT}\n```", ZERO]), prompt=PROMPT)
    assert (claim.verdict, claim.method) == ("refuted", "solutions")
    assert claim.reason == "double(3) gives 9; most solutions give 6."
    assert [row[-1] for row in claim.details["outputs"]] == ["4", "9"]
    assert len({call.body["seed"] for call in llm.server.calls if call.prompt == "code_solution"}) == 3
    assert "x * x" not in str([call.body for call in llm.server.calls])


@pytest.mark.parametrize(
    ("response", "solutions", "verdict"),
    [
        (RIGHT, [RIGHT, RIGHT, SQUARE], "supported"),
        (ZERO, [RIGHT, RIGHT, DOWN], "refuted"),
        ("def double(x):\n    return x[0]", [RIGHT] * 3, "refuted"),
        ("def double(x):\n    raise ValueError('not allowed')", [RIGHT] * 3, "unverified"),
        (RIGHT, [ZERO, "def double(x): return 1", "def double(x): return -1"], "unverified"),
        (RIGHT, [ZERO, ZERO, "junk(", "junk(", "junk("], "unverified"),
        (RIGHT, [EMPTY] * 3, "unverified"),
        (EMPTY, [EMPTY] * 3, "unverified"),
        (RIGHT, ["def double(x): return 1 / 0"] * 3, "unverified"),
        (RIGHT, [RIGHT, DOWN, DOWN], "error"),
    ],
)
def test_only_a_real_majority_decides(llm, response, solutions, verdict):
    assert judge(response, llm(solutions), prompt=PROMPT).verdict == verdict


def test_solutions_that_fail_the_known_examples_have_no_vote(llm):
    solutions, prompt = [ZERO, ZERO, ZERO, RIGHT, RIGHT], f"{PROMPT} double(2) == 4"
    right, wrong = (judge(response, llm(solutions), prompt=prompt) for response in (RIGHT, PLUS_TWO))
    assert (right.verdict, right.method, right.details["discarded"]) == ("supported", "examples", 3)
    assert (wrong.verdict, wrong.method) == ("refuted", "solutions")


def test_a_split_vote_does_not_undo_passed_examples(llm):
    claim = judge(RIGHT, llm([PLUS_TWO, PLUS_TWO, RIGHT]), prompt=f"{PROMPT} double(2) == 4")
    assert (claim.verdict, claim.method) == ("supported", "examples")


def test_an_input_must_be_a_call_on_literals(llm):
    calls = ["double(open('f').read())", "print(1)", "double(1, 2)", "double(", "double(4) == 8", "double(4)"]
    assert judge(RIGHT, llm([RIGHT] * 2, calls), prompt=PROMPT).details["inputs"] == ["double(4)"]


@pytest.mark.parametrize("prompt", [PROMPT, "double(2) == 4"])
def test_a_failure_of_the_llm_is_an_error_even_where_examples_passed(llm, prompt):
    assert judge(PLUS_TWO, llm([RIGHT] * 2, DOWN), prompt=prompt).verdict == "error"
    assert judge(PLUS_TWO, llm([PLUS_TWO] * 2 + [DOWN] * 3), prompt=prompt).verdict == "error"


def test_solutions_judge_code_that_passes_only_its_own_example(llm):
    assert judge(f"{PLUS_TWO}\nprint(double(2))  # 4", llm([RIGHT] * 2), prompt=PROMPT).verdict == "refuted"


def test_the_llm_is_not_asked_when_stronger_evidence_decides(llm):
    check = llm([RIGHT] * 2)
    judge(RIGHT, check, prompt=PROMPT, tests="assert double(1) == 2")
    judge(ZERO, check, prompt="double(1) == 2")
    assert llm.server.calls == []


def test_a_real_llm_writes_inputs_and_solutions(llm_url):
    claim = judge("def double(x):\n    return 'never right'", code_check(llm_url, inputs=2, solutions=2), prompt=PROMPT)
    assert claim.method == "solutions"
    assert claim.verdict in ("refuted", "unverified")


def test_only_calls_of_the_function_with_literal_arguments_are_run(llm):
    check = llm([RIGHT] * 2, ["double(x)", "print(1)", "double(3)", "double(open('f'))"])
    assert judge(RIGHT, check, prompt=PROMPT).details["inputs"] == ["double(3)"]
