"""Random right and wrong answers, in every form of number and every phrasing that docs/math.md lists."""

from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.math_check import verdict_of


def plain(number):
    return f"{number.normalize():f}"


def mixed(number):
    top, bottom = (number % 1).as_integer_ratio()
    return f"{int(number)} {top}/{bottom}" if top else plain(number)


def scientific(number, joint):
    return f"{plain(number.scaleb(-number.adjusted()))}{joint.format(number.adjusted())}"


FORMS = {
    "decimal": plain,
    "grouped": lambda number: f"{number:,.2f}",
    "spaces and a comma": lambda number: f"{number:,.2f}".replace(",", " ").replace(".", ","),
    "points and a comma": lambda number: f"{number:,.2f}".translate(str.maketrans(",.", ".,")),
    "latex groups": lambda number: f"${number:,.2f}$".replace(",", "{,}"),
    "money": lambda number: f"${number:,.2f}",
    "exponent": lambda number: scientific(number, "e{}"),
    "power of ten": lambda number: scientific(number, " × 10^{}"),
    "millions": lambda number: f"${plain(number / 10**6)} million",
    "short millions": lambda number: f"${plain(number / 10**6)}M",
    "myriads": lambda number: f"{plain(number / 10**4)}万",
    "fraction": lambda number: "{}/{}".format(*number.as_integer_ratio()),
    "latex fraction": lambda number: r"$\frac{{{}}}{{{}}}$".format(*number.as_integer_ratio()),
    "mixed": mixed,
    "percent": lambda number: f"{plain(number * 100)}%",
    "recurring": lambda number: rf"${number:.2f}\overline{{0}}$",
    "wide digits": lambda number: plain(number).translate(str.maketrans("0123456789.", "０１２３４５６７８９．")),
}
ANSWERS = [
    "#",
    "#.",
    "It is #.",
    "That comes to **#**!",
    "The answer is #",
    "Answer: #.",
    "**Final answer:** #",
    "Let me see.\n\nThe result is #.\n\nI hope that helps.",
    "Ответ: #",
    "答案是#。",
]
CALCULATIONS = [
    "{a} + {b} = #",
    "So {a} plus {b} equals #.",
    "The sum of {a} and {b} is #.",
    "Adding {a} and {b} gives #.",
    "{a} плюс {b} равно #",
    "{a}加{b}等于#。",
    "Total = {a} + {b}\nTotal = #",
    "Let p = {a} and q = {b}. Then p + q = #.",
]
amounts = st.integers(1, 10**8).map(lambda cents: Decimal(cents) / 100)
errors = st.sampled_from(["1.25", "3", "10", "27.5", "1000"]).map(Decimal)


@pytest.mark.parametrize("form", FORMS)
@settings(max_examples=40)
@given(amounts, amounts, errors, st.sampled_from(ANSWERS))
def test_a_final_answer_is_read_whole(form, first, second, error, phrasing):
    prompt, total = f"What is {plain(first)} + {plain(second)}?", first + second
    assert verdict_of(phrasing.replace("#", FORMS[form](total)), prompt) == "supported"
    assert verdict_of(phrasing.replace("#", FORMS[form](total * 3 + error)), prompt) == "refuted"


@pytest.mark.parametrize("form", FORMS)
@settings(max_examples=40)
@given(amounts, amounts, errors, st.sampled_from(CALCULATIONS))
def test_a_result_is_read_whole(form, first, second, error, phrasing):
    text, total = phrasing.format(a=plain(first), b=plain(second)), first + second
    assert verdict_of(text.replace("#", FORMS[form](total))) == "supported"
    assert verdict_of(text.replace("#", FORMS[form](total * 3 + error))) == "refuted"


@given(st.integers(1, 9), st.integers(2, 99), st.integers(1, 99), st.sampled_from([*ANSWERS, r"\boxed{#}", "#### #"]))
def test_a_right_last_digit_does_not_pass_a_decimal(quotient, divisor, whole, phrasing):
    answer = phrasing.replace("#### #", "#### @").replace("#", "@", not phrasing.startswith("####"))
    prompt = f"What is {quotient * divisor} / {divisor}?"
    assert verdict_of(answer.replace("@", f"{whole + quotient}.{quotient}"), prompt) == "refuted"
    assert verdict_of(answer.replace("@", f"{quotient}.0"), prompt) == "supported"


@pytest.mark.parametrize(
    ("prompt", "response", "verdict"),
    [
        ("Show your calculation.", "2.400 + 300 = 2.700 Euro, und 2.700 / 4 = 675 Euro.", "supported"),
        ("Zeige die Rechnung.", "2.400 + 300 = 2.900 Euro", "refuted"),
        ("Combien font 17 * 23 ?", "391", "supported"),
        ("", "2,5 Milliarden + 500 Millionen = 3 Milliarden", "supported"),
        ("", "2 horas + 30 minutos = 150 minutos", "supported"),
        ("", "Adding the two lengths, we find that the total is 2.400 + 300 = 2.700 in all.", "refuted"),
    ],
)
def test_other_languages_numbers_and_units(prompt, response, verdict):
    assert verdict_of(response, prompt) == verdict
