"""Problems that SymPy decides. In each answer, # is filled with a right part and then with a wrong one."""

import pytest

from localfact import FactChecker
from localfact.checks.base import Resources
from localfact.checks.math import MathCheck
from localfact.models.model_set import ModelSet
from localfact.types import Record, overall_verdict
from tests.support.math_check import claims_of, verdict_of

ANSWERS = [
    ("Expand (2x - 3)(x + 4).", "That comes to 2x² + #x − 12.", "5", "11"),
    ("Factor $x^2 - x - 12$.", r"\[ \boxed{(x - 4)(x # 3)} \]", "+", "-"),
    ("Factor 2x^3 - 8x completely.", "Answer: #", "2x(x - 2)(x + 2)", "2x(x^2 - 4)"),
    (r"Simplify $\frac{x^2 - 16}{x + 4}$.", "It simplifies to $x # 4$.", "-", "+"),
    ("Solve x^2 + x = 20.", "The solutions are x = 4#.", " and x = -5", ""),
    ("Solve sqrt(x + 6) = x.", "**Answer:** x = 3#", "", " or x = -2"),
    ("Solve 2x^2 + 3x - 2 = 0.", r"So $x = \frac{1}{2}$ or $x = #$.", "-2", "2"),
    ("Solve x^2 + 9 = 0 over the complex numbers.", "x = ±#i", "3", "9"),
    ("Solve the system x + 2y = 7 and 3x - y = 7.", "Therefore x = 3 and y = #.", "2", "1"),
    ("Solve 5 - 2x > 11.", "Dividing by a negative number: x # -3.", "<", ">"),
    ("Solve |x - 1| <= 4.", r"The solution is $x \in [-3, 5#$.", "]", ")"),
    ("Differentiate x^2 sin(x).", "f'(x) = 2x sin(x) # x^2 cos(x)", "+", "-"),
    (r"Find $\int x e^{2x}\,dx$.", r"$$\frac{x e^{2x}}{2} - \frac{e^{2x}}{#} + C$$", "4", "2"),
    ("Integrate 3x^2 from 1 to 2.", "The answer is #.", "7", "8"),
    (r"Evaluate $\lim_{x \to 0} \frac{\tan 4x}{x}$.", "The limit is #.", "4", "1"),
    (r"Compute $\sum_{k=1}^{12} k^2$.", "The sum is **#**.", "650", "605"),
    ("Solve log_3(x - 1) = 2.", "x = #", "10", "7"),
    ("Solve 2cos(x) = 1 for 0 <= x < 2π.", "The solutions are x = π/3 and x = #π/3.", "5", "2"),
    ("Find the determinant of [[3, 1], [5, 4]].", "The determinant is #.", "7", "17"),
    ("Hey, my sister wants me to expand (y - 6)^2, any ideas?", "It is y² − 12y # 36.", "+", "−"),
    ("Question 4. Find the range of values of t for which 3t + 1 is less than 13.", "For t < #.", "4", "5"),
    ("Find the zeros of x^3 - 7x + 6.", "The zeros are 1, 2, and #3.", "−", ""),
    ("Find the gradient of the curve y = x^3 at x = 2.", "The gradient is #.", "12", "8"),
    ("Without using tables, find log base 3 of 81.", "It is #.", "4", "27"),
    (r"Evaluate $\int_1^e \frac{2}{t}\,dt$.", "The answer is #.", "2", "1"),
    (
        "Integrate 2x/(x^2 + 9).",
        "Let u = x^2 + 9. Then ∫ 2x/(x^2 + 9) dx = ∫ du/u = #ln|u| + C = #ln(x^2 + 9) + C",
        "",
        "2",
    ),
    ("Find the left-hand limit of |x|/(2x) at x = 0.", "For x < 0, |x| = -x. The limit is #1/2.", "-", ""),
    ("Find the angles x between 0 and 2π with sin x = 1/2.", "x = π/6 and x = #π/6", "5", "7"),
    ("Differentiate cos(x) + 1.", "The derivative of cos(x) is #sin(x). The answer is -sin(x).", "-", ""),
    ("Solve 3x^2 - 15x + 18 = 0.", "Divide by 3: x^2 - 5x + # = 0. So x = 2 or x = 3.", "6", "18"),
    ("Solve x^2 - 2x - 7 = 0.", "x = 1 ± #√2", "2", "4"),
    ("Simplify sqrt(50x^3).", "Answer: #sqrt(2) x sqrt(x)", "5", "25"),
    ("Find the limit of |x|/x as x → 0-.", "Answer: #", "-1", "1"),
    ("Write ln(x y^2/z) in terms of ln x, ln y and ln z.", "ln x + 2 ln y # ln z", "-", "+"),
    ("Find the transpose of [[1, 2], [3, 4]].", "Answer:\n[\n  [1, 3],\n  [#, 4]\n]", "2", "3"),
    ("Integrate 2x.", "**1.** Use the power rule.\n\n**2.** We get **#x^2 + C**\n\n**3.** Check it.", "", "2"),
    ("Differentiate y = (3x + 1)^4.", "If y = u^n then y' = n u^(n-1) u'.\n\ny' = #(3x + 1)^3", "12", "4"),
    ("Differentiate f(x) = x e^x.", "If f(x) = e^x, then f'(x) = e^x. So f'(x) = e^x # x e^x.", "+", "-"),
    ("Solve 2(x - 1) = 8.", "2x - 1 = 8.\n\nWait, I forgot to distribute. 2x - 2 = 8, so x = #.", "5", "3"),
    ("If 2x = 10, what is x + 1?", "The answer is #.", "6", "5"),
    ("", r"$3 \cdot 4 = 12$ and $\int_0^1 x\,dx = #$.", r"\frac12", "7"),
    ("", "sin(30) + 1 = #", "1.5", "2.5"),
]


@pytest.mark.parametrize(("prompt", "template", "right", "wrong"), ANSWERS)
def test_the_answer_is_held_against_the_problem(prompt, template, right, wrong):
    assert verdict_of(template.replace("#", right), prompt) == "supported"
    assert verdict_of(template.replace("#", wrong), prompt) == "refuted"


@pytest.mark.parametrize(
    ("prompt", "response", "witness"),
    [
        ("Solve x^2 = 49.", "The answer is x = 7.", "x = -7 is a solution that it lacks"),
        ("Expand (x + 3)^2.", "The answer is x^2 + 9.", "at x = 2 it is 25, not 13"),
        ("Solve x^2 < 4.", "The answer is x < 2.", "is in it, and is no solution"),
    ],
)
def test_a_refutation_has_a_witness(prompt, response, witness):
    assert witness in claims_of(response, prompt)[-1].reason


def test_the_first_refuted_claim_is_the_first_wrong_step():
    claims = claims_of("(x + 2)(x + 5) = x^2 + 5x + 2x + 10 = x^2 + 6x + 10", "Expand (x + 2)(x + 5).")
    assert claims[0].verdict == "supported"
    assert (claims[1].verdict, claims[1].text.endswith("x^2 + 6x + 10")) == ("refuted", True)


@pytest.mark.parametrize(
    ("prompt", "response"),
    [
        ("Find the reciprocal of the derivative of x^2.", "The derivative is 2x."),
        ("Differentiate 1/2x.", "The answer is 1/2."),
        ("Simplify (x^2 - 1)/(x - 1).", "The answer is (x^2 - 1)/(x - 1)."),
        ("Solve sin(x) = 0.", "The answer is x = 0."),
        ("Solve x^2 = 7 with one step of Newton's method.", "The answer is x = 2.75."),
        ("Expand (1 + x)^6 as far as the linear term.", "The answer is 1 + 6x."),
        ("Where is the derivative of x^2 - 6x flat?", "The answer is 3."),
        ("Solve for r: A = 4r^2, r > 0", "r = √A/2"),
        ("Solve x^2 + 5x + 6 = 0.", "The discriminant is 49.\n\nThe roots are x = -2 and x = -3."),
        ("Divide x^2 - 1 by x - 1.", "x + 1\n\nThe quotient is x - 2."),
        ("Prove that x^2 + 1 > 0.", "Since 2 * 3 = 6, it holds."),
    ],
)
def test_what_may_not_be_the_thing_asked_for_is_unverified(prompt, response):
    assert verdict_of(response, prompt) == "unverified"


def test_headings_and_talk_of_the_method_are_no_claims_but_history_is():
    prompt = "Solve 4x - 5 = 23."
    response = (
        "### Step 1: Isolate the variable\n\nAdd 5 to both sides.\n\n$$4x = 28$$\n\nSo **x = 7**. Hope that helps!"
    )
    checker = FactChecker(cache=False)
    assert checker.check(response=response, prompt=prompt).verdict == "supported"
    result = checker.check(response=f"{response} Algebra was invented by Newton in Paris.", prompt=prompt)
    assert result.verdict == "unverified"


@pytest.mark.parametrize(("entry", "verdict"), [("4", "supported"), ("5", "refuted")])
def test_with_no_category_an_answer_to_a_problem_may_be_fenced(entry, verdict):
    response = f"```\nAB = [[2, 1],\n      [{entry}, 3]]\n```"
    prompt = "Let A = [[1, 2], [3, 4]] and B = [[0, 1], [1, 0]]. What is AB?"
    assert FactChecker(cache=False).check(response=response, prompt=prompt).verdict == verdict


def test_an_answer_with_its_digits_swapped_is_not_excused_as_a_percentage():
    prompt = "A plan costs $35 a month plus $36 for texts. What is the bill?"
    assert verdict_of("Total: $35 + $36 = $71\n\nYour bill comes to $17.", prompt) == "refuted"


def test_checking_a_response_again_gives_the_same_claims():
    first, second = (claims_of("2x = 6, so x = 3", "Solve 2x + 1 = 7.") for _ in range(2))
    assert first == second


def test_a_question_past_the_time_limit_is_unverified_and_the_next_record_is_checked(profile):
    hurried = profile.model_copy(update={"sandbox": profile.sandbox.model_copy(update={"timeout_seconds": 4})})
    check = MathCheck(Resources(hurried, ModelSet(hurried), 2026, None))
    slow = Record(prompt="Solve (x + 1)^900 = x + 2.", response="Answer: x = 1", category="math")
    quick = Record(prompt="Solve 2x = 6.", response="x = 3", category="math")
    late, next_one = check.check([slow, quick])
    assert [(claim.verdict, claim.reason) for claim in late.claims] == [("unverified", "SymPy did not finish in time.")]
    assert overall_verdict(next_one.claims) == "supported"


def test_python_in_a_formula_is_not_run():
    assert verdict_of("The answer is __import__('math').factorial(3).", "Solve 2x = 12.") != "supported"
