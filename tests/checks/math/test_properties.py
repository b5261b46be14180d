from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from localfact.types import Record
from tests.support.math_check import BY_RULE, claims_of, verdict_of

PIECES = r"""
0 1 2 7 10 100 999999 0.5 2,5 1,000 .25 1e9 1e999 0.\overline{3} ½ ² ⁻ ٣ ９ + - * / // ^ ** × ÷ : % !
‰ = = = ≈ ( ) ( ) [ ] { } | $ $$ \[ \] \( \) \\ & \frac \frac12 \sqrt √ \pi \binom \boxed{ \text{
\text{cm} \lfloor \rfloor \log _ x x y a х R of is and so times half_of sum_of squared mod remainder
hours minutes million cents 万 的 等于 руб. от . , ... <<1>> ``` #### Answer: solve expand
""".split()
texts = st.lists(st.tuples(st.sampled_from(PIECES), st.sampled_from(["", " ", " ", "\n"])), max_size=25).map(
    lambda pairs: "".join(piece.replace("_of", " of") + gap for piece, gap in pairs)
)


def combine(parts):
    (left, left_value), sign, (right, right_value) = parts
    if sign == "/" and not right_value:
        sign = "+"
    values = {"+": left_value + right_value, "-": left_value - right_value, "*": left_value * right_value}
    return f"({left} {sign} {right})", values[sign] if sign in values else left_value / right_value


leaves = st.integers(-999, 999).map(lambda number: (str(number), Fraction(number)))
trees = st.recursive(leaves, lambda inner: st.tuples(inner, st.sampled_from("+-*/"), inner).map(combine), max_leaves=8)
expressions = st.tuples(trees, st.sampled_from("+-*/"), trees).map(combine)


@settings(max_examples=400)
@given(texts | st.text(max_size=40), texts)
def test_no_text_crashes_it_and_every_claim_stands_where_it_says(response, prompt):
    assert all(response[claim.start : claim.end] == claim.text for claim in claims_of(response, prompt))
    spans = BY_RULE.detect(Record(response=response, prompt=prompt))
    assert all(0 <= span.start <= span.end <= len(response) for span in spans)


@given(expressions, st.integers(1, 50))
def test_any_expression_is_computed_exactly(expression, error):
    text, value = expression
    assert verdict_of(f"So {text} = {value}.") == "supported"
    wrong = value + error
    assert verdict_of(f"So {text} = ({wrong.numerator} / {wrong.denominator}).") == "refuted"


@given(st.integers(2, 30), st.integers(1, 99), st.integers(-50, 50), st.integers(1, 9))
def test_any_linear_equation_is_followed(slope, offset, root, error):
    start = f"{slope}x + {offset} = {slope * root + offset}, so x = "
    assert verdict_of(f"{start}{root}") == "supported"
    assert verdict_of(f"{start}{root + error}") == "refuted"


@pytest.mark.parametrize(
    "unit",
    [
        "(",
        "1+",
        "1=",
        "-",
        "9^",
        "9!",
        "√",
        "|",
        "{",
        r"\frac{",
        r"\(",
        r"\boxed{",
        "$",
        " ",
        "1,",
        "1 ",
        "x*",
        "a b ",
        "2 cm ",
    ],
)
def test_a_flood_of_one_piece_ends_and_is_no_pass(unit):
    assert verdict_of(unit * 5000 + "2 * 2 = 7", unit * 300) != "supported"
