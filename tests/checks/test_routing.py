import pytest

from localfact import FactChecker

BROKEN = "```python\ndef f(x):\n    return y\n```"
CITED = "Hoare, C. A. R. (1962). Quicksort. The Computer Journal, 5(1), 10-16."


@pytest.fixture(scope="module")
def checker():
    return FactChecker()


def outline(result):
    return [f"{claim.category} {claim.cause or claim.verdict}" for claim in result.claims]


def test_a_part_whose_check_cannot_run_is_an_unverified_claim(checker):
    response = f"Quicksort was invented in 1959. So 1024 × 10 = 10,240.\n\n{BROKEN}\n\nReferences:\n1. {CITED}"
    result = checker.check(response)
    assert result.category == "mixed"
    assert outline(result) == ["kbqa not_checked", "math supported", "code refuted", "scientific not_checked"]


@pytest.mark.parametrize(
    "response",
    [
        "Einstein was born in 1879, so 1905 - 1879 = 26.",
        "Tokyo is in China: 3 * 3 = 9.",
        "9 * 12 = 108, and Rome was founded in 1753.",
    ],
)
def test_right_arithmetic_does_not_vouch_for_a_short_fact_beside_it(checker, response):
    assert sorted(outline(checker.check(response))) == ["kbqa not_checked", "math supported"]


@pytest.mark.parametrize(
    "response", ["So the total is 9 * 12 = 108.", "Step 2: 9 * 12 = 108.", "Tom has 5 + 7 = 12 apples."]
)
def test_words_that_only_carry_a_calculation_are_no_claim(checker, response):
    assert outline(checker.check(response)) == ["math supported"]


def test_prose_beside_a_shell_command_is_checked(checker):
    result = checker.check("Python 3.0 came out in 2008.\n\n```bash\npip install numpy\n```")
    assert outline(result) == ["kbqa not_checked", "code not_checked"]
    assert result.claims[1].text.strip() == "pip install numpy"


def test_a_word_problems_story_is_not_looked_up_but_a_new_fact_is(checker):
    result = checker.check(
        "First, Tom starts with five apples in his basket. Apples came from Kazakhstan. "
        "Then he buys more, so he has 5 + 7 = 12 apples in his basket. The answer is 12.",
        prompt="Tom has 5 apples and buys 7. How many has he?",
    )
    assert outline(result) == ["kbqa not_checked", "math supported", "math not_checked"]
    assert "Kazakhstan" in result.claims[0].text


def test_supplied_claims_each_go_to_their_check_and_keep_their_order(checker):
    claims = ["2 + 2 = 5.", "Paris is in France.", "g(1) returns 2", "3 * 3 = 9", "Paris is in France."]
    result = checker.check("Paris is in France. 2 + 2 = 5.\n```python\ndef g(x):\n    return x + 1\n```", claims=claims)
    assert [claim.text for claim in result.claims] == claims
    assert outline(result) == [
        "math refuted",
        "kbqa not_checked",
        "code supported",
        "math supported",
        "kbqa not_checked",
    ]


def test_a_context_does_not_exempt_arithmetic_and_code(checker):
    fact = "The mill closed in 1931."
    wrong, right = checker.check_many(
        {"response": f"{fact} {rest}", "context": fact}
        for rest in (f"So 9 * 12 = 118.\n\n{BROKEN}", "So 9 * 12 = 108.")
    )
    assert outline(wrong) == ["grounded supported", "math refuted", "code refuted"]
    assert outline(right) == ["grounded supported", "math supported"]
    assert right.score > 0.5
