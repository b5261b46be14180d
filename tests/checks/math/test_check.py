import json
import subprocess
import sys

import pytest

from localfact.types import Record, overall_verdict
from tests.support.math_check import BY_RULE, claims_of, verdict_of

WORD_PROBLEM = "Ann has 3 bags of 4 plums. How many plums has she?"


@pytest.mark.parametrize(
    ("prompt", "template", "right", "wrong"),
    [
        ("Hey, quick question: what's 17 times 23? Thanks!", "Sure! It's #.", "391", "381"),
        ("Multiply 23 by 17.", "#", "391", "381"),
        ("Compute 144/12 + 7. Put your final answer in \\boxed{}.", "\\boxed{#}", "19", "18"),
        ("What is 17 * 23?", "#", "391", "381"),
        ("What's 15% of 240?", "It is #.", "36", "38"),
        ("(2 + 3) * -4 =", "So the answer is #", "-20", "20"),
        ("Calculate 10 / 3.", "The result is about #.", "3.33", "3.5"),
        ("What is 7 times 8?", "Answer: **#**", "56", "54"),
        (r"Evaluate $\frac{1}{2} + \frac{1}{3}$.", r"We get $\boxed{#}$.", r"\frac{5}{6}", r"\frac{2}{5}"),
        ("What is the square root of 144?", "That is #.", "12", "14"),
        ("Сколько будет 12 умножить на 12?", "Ответ: #", "144", "124"),
        ("25×4等于多少？", "答案是#。", "100", "110"),
        ("Solve for x: 3x + 4 = 19", "x = #", "5", "6"),
        ("Solve 2y - 1 = 9.", "The answer is #.", "5", "4"),
        ("If 2x + 3 = 11, what is x?", "x is #.", "4", "5"),
        ("Solve x^2 - 5x + 6 = 0", "The solutions are x = 2 and x = #.", "3", "4"),
        ("Решите уравнение 2x + 6 = 20", "Ответ: x = #", "7", "8"),
        ("What is 17 * 23?", "17 multiplied by 23 comes out at #.", "391", "381"),
        ("What is 17 * 23?", "17 × 23 = #. That took 2 steps.", "391", "381"),
        ("What is 17 * 23?", "Answer:\n17 * 20 = 340.\n17 * 3 = 51.\nTogether they make #.", "391", "381"),
        ("What is 17 * 23?", "The answer is:\n\\[\n#\n\\]", "391", "381"),
        ("What is 17 * 23?", "The answer is #. Check: 17 * 20 = 340.", "391", "381"),
        ("Compute 1,200 + 345", "The sum is **#**.", "1,545", "1,555"),
        ("What is 5 - 12?", "It equals #.", "-7", "7"),
        ("2^10 = ?", "#", "1024", "1000"),
        ("Solve 3x + 4 = 19.", "3x = 15, so x = #.\nCheck: 3 * 5 + 4 = 19.", "5", "6"),
        ("Solve $2x = 7$ for $x$.", r"$x = \boxed{#}$", r"\frac{7}{2}", r"\frac{2}{7}"),
        ("Find x if x / 4 = 5.", "So x = #.", "20", "1.25"),
        ("解方程 3x+4=19", "x=#", "5", "6"),
    ],
)
def test_a_prompt_that_is_mathematics_checks_the_final_answer(prompt, template, right, wrong):
    assert verdict_of(template.replace("#", right), prompt) == "supported"
    assert verdict_of(template.replace("#", wrong), prompt) == "refuted"


def test_right_steps_on_a_miscopied_prompt_are_caught():
    claims = claims_of("12 * 14 = 168. The answer is 168.", "What is 12 * 13?")
    assert [claim.verdict for claim in claims] == ["supported", "refuted"]
    assert claims[1].details["value"] == "156"


@pytest.mark.parametrize(
    ("prompt", "response"),
    [
        (WORD_PROBLEM, "She has 3 * 4 = 12 plums. The answer is 12."),
        (WORD_PROBLEM, "Twelve."),
        ("What is the last digit of 7^4?", "The answer is 1."),
    ],
)
def test_without_an_llm_a_word_problem_s_answer_is_unverified(prompt, response):
    last = claims_of(response, prompt)[-1]
    assert (last.verdict, last.cause) == ("unverified", "not_checked")
    assert response[last.start : last.end] == last.text


def test_supplied_claims_come_back_in_their_order():
    supplied = ("a * 3 = 16", "2 + 2 = 4", "Plums are sweet.")
    claims = claims_of("Let a = 5. Then a * 3 = 16.", claims=supplied)
    assert [(claim.text, claim.verdict, claim.start) for claim in claims] == [
        ("a * 3 = 16", "refuted", 16),
        ("2 + 2 = 4", "supported", None),
        ("Plums are sweet.", "unverified", None),
    ]


@pytest.mark.parametrize(
    ("response", "prompt"),
    [("3 * 4 = 12 and 9^(9^(9^9)) = 7.", ""), ("So 3 * 4 = 12, and the answer is 99.", WORD_PROBLEM)],
)
def test_a_right_step_does_not_pass_the_rest_of_a_supplied_claim(response, prompt):
    claims = claims_of(response, prompt, claims=(response, "3 * 4 = 12"))
    assert [claim.verdict for claim in claims] == ["unverified", "supported"]


def test_detect_gives_the_calculations():
    response = "Paris is large. Tickets cost 3 x $12 = $36 in all, and 2 + 3 = 5 * 4 = 20."
    spans = BY_RULE.detect(Record(response=response))
    assert [span.of(response) for span in spans] == ["3 x $12 = $36", "2 + 3 = 5 * 4 = 20"]


@pytest.mark.parametrize(
    "response",
    [
        "Spain won 3-1, and the half-time score 1-0 is 1 of many.",
        "The war of 1914-1918 is 4 years of history, dated 11/11/1918.",
        "See pages 10-20; call 555-1234 at 10:30. It is open 24/7.",
        "The screen is 1920x1080 and the ratio 16:9 is 1 option.",
        "E = mc^2 was published in 1905 (n = 120, p = 0.05).",
        "About 20% of 50 pupils are 12 years old.",
        "Open https://example.org/a?x=1+2=4&y=3 in version 1.2.3.",
        "```python\nx = 2\nassert x + 1 == 3\n# 2 + 2 = 5\n```",
        "```\n2 + 2 = 5\n```",
    ],
)
def test_detect_leaves_prose_and_code_alone(response):
    assert BY_RULE.detect(Record(response=response, prompt="What happened in 1918?")) == []


@pytest.mark.parametrize(
    ("prompt", "response"),
    [
        ("Solve y^2 - 7y + 12 = 0", "So y = 4."),
        ("Find the derivative of (5t - 2)^2", "We get 2(5t - 2) = 10t - 4"),
        ("Integrate cos(x) sin(x)", "1 + 1 = 2, so it is cos(x)."),
        ("How many seconds has a day?", "24 * 60 * 50 = 72000"),
        ("", "He is paid $950 ($20 × 45) a week, and 3 + 3 = 6."),
        ("", "20 × 45 → 950, and 3 + 3 = 6."),
        ("", "| 20 × 45 | 950 |\n3 + 3 = 6"),
        ("", "The mean of 3, 5 and 10 is 7. 3 + 3 = 6."),
        ("", "Six times seven is forty. 3 + 3 = 6."),
    ],
)
@pytest.mark.parametrize("category", ["math", None])
def test_a_right_step_does_not_pass_what_was_not_checked(prompt, response, category):
    [findings] = BY_RULE.check([Record(prompt=prompt, response=response, category=category)])
    assert overall_verdict(findings.claims) in ("refuted", "unverified")


@pytest.mark.parametrize(
    "response",
    [
        r"Either $t = \frac{3}{4}$ or $t = -1$.",
        r"$t = \frac{6}{2}$ and $t = -1$",
        "t = 8/2, t = 7",
        "6 × 4 = 24 - 3 fewer than last time",
        "6 × 4 = 24 – 3 of them are spare.",
    ],
)
def test_a_list_of_roots_and_a_dash_are_no_slips(response):
    assert verdict_of(response) != "refuted"


def test_working_in_brackets_is_held_against_the_price_before_it():
    assert verdict_of("He is paid $900 ($20 × 45) a week.") == "supported"
    [claim] = claims_of("He is paid $950 ($20 × 45) a week.")
    assert (claim.verdict, claim.correction) == ("refuted", "$900 ($20 × 45)")


@pytest.mark.parametrize(
    ("ending", "verdict"),
    [
        ("She has **$2,394.50**.", "refuted"),
        ("The answer is 2,849.50.", "refuted"),
        ("She has $2,349.50.", "unverified"),
        ("She has about $2,350.", "unverified"),
        ("After the fee she has $2,329.50.", "unverified"),
    ],
)
def test_a_final_answer_miscopied_from_the_line_above_is_refuted(ending, verdict):
    prompt = "Mia sells 37 lamps at $63.50, and may owe a fee of $20. How much has she?"
    assert verdict_of(f"37 × 63.50 = 2349.50\n\n{ending}", prompt) == verdict


def test_the_traps(shared):
    rows = map(json.loads, (shared / "cases" / "traps.jsonl").read_text(encoding="utf-8").strip().split("\n"))
    rows = [row for row in rows if row.get("category") == "math"]
    assert rows
    assert [
        row["id"] for row in rows if verdict_of(row["response"], row["prompt"]) not in row["gold"]["verdicts"]
    ] == []


def test_the_rules_load_no_heavy_library():
    program = (
        "import sys; from tests.support.math_check import verdict_of; verdict_of('3x = 15, so x = 5; 2^0.5 = 1.41');"
        "print(sorted({'torch', 'sympy'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout == "[]\n"
