import pytest

from tests.support.math_check import claims_of, verdict_of

# A calculation with its result left open, a right result, and a wrong one.
CALCULATIONS = [
    ("17 + 26 = #", "43", "44"),
    ("2 + 3 * 4 = #", "14", "20"),
    ("0.1 + 0.2 = #", "0.3", "0.4"),
    ("0.1 + 0.2 = #", "0.30000000000000004", "0.3001"),
    ("-3 - -4 * (2 - 7) = #", "-23", "23"),
    ("10 – 2 = #.", "8", "7"),
    ("−4 × −5 = #", "20", "−20"),
    ("So he has 3+4=#!", "7", "8"),
    ("5! = #", "120", "100"),
    ("|-3| + 2 = #", "5", "-1"),
    ("17 mod 5 = #", "2", "3"),
    ("17 % 5 = #", "2", "3"),
    ("17 // 5 = #", "3", "4"),
    # Money, separators and units
    ("0.25 * $1,200,000 = $#", "300,000", "310,000"),
    ("€4.50 × 6 = €#", "27.00", "28.00"),
    ("5$ + 3$ = #$", "8", "9"),
    ("$5+$3=$#", "8", "9"),
    ("$20 - $35 = #", "-$15", "$15"),
    ("1,00,000 * 2 = #", "2,00,000", "3,00,000"),
    ("1,500 * 1,200 = #", "1,800,000", "1,800"),
    ("12 500 + 7 500 = #", "20 000", "21 000"),
    ("1.250,50 + 100,25 = #", "1.350,75", "1.351,75"),
    ("2,5 × 4 = #", "10", "11"),
    ("3 boxes x 12 eggs per box = # eggs", "36", "72"),
    ("7 pounds/sheep * 12 sheep = # pounds", "84", "82"),
    ("$250 / $10/day = # days", "25", "26"),
    ("9 (red) + 14 (blue) + 11 (yellow) = #", "34", "35"),
    ("5 m × 3 m = # m²", "15", "16"),
    ("5cm x 4cm = #cm^2", "20", "25"),
    ("120 km / 2 h = # km/h", "60", "70"),
    ("60 mph * 2.5 hours = # miles", "150", "140"),
    ("60 miles per hour * 30 minutes = # miles", "30", "35"),
    ("2 hours + 30 minutes = # minutes", "150", "140"),
    ("1 hour 30 minutes + 45 minutes = 2 hours # minutes", "15", "25"),
    ("4 * 25 cents = $#", "1", "3"),
    ("$1.5 million + $500,000 = $# million", "2", "2.5"),
    ("$5k * 3 = $#", "15,000", "16,000"),
    ("3 times a day * 7 days = # times", "21", "24"),
    ("180° - 60° = #°", "120", "110"),
    ("Cost of 3 pairs of shorts = 3 x $16.50 = $#", "49.50", "48.50"),
    ("2 boxes of 6 eggs + 3 eggs = # eggs", "15", "16"),
    ("a total of 3 + 4 = # pens", "7", "8"),
    # Shares
    ("15% of 240 is #.", "36", "38"),
    ("20 percent of $50 equals $#", "10", "12"),
    ("20% * 50 = #", "10", "1000"),
    ("30 / 120 * 100 = #%", "25", "30"),
    ("30 / 120 × 100% = #%", "25", "30"),
    ("3/4 = #%", "75", "0.75"),
    ("$80 + 25% = $#", "100", "105"),
    ("100% - 80% = #%", "20", "30"),
    ("3/4 of 80 is #", "60", "64"),
    ("Half of 18 is #.", "9", "8"),
    ("1/2 + 1/3 = #", "5/6", "2/5"),
    ("3/8 = #", "0.375", "0.385"),
    ("6 ÷ 1/2 = #", "12", "3"),
    ("2 1/2 + 1 3/4 = #", "4 1/4", "3 1/4"),
    ("2½ × 4 = #", "10", "9"),
    ("17 ÷ 5 = 3 remainder #", "2", "1"),
    ("17 / 5 = 3 R#", "2", "4"),
    # Roots and powers
    ("√144 + 1 = #", "13", "12"),
    ("sqrt(2) * sqrt(8) = #", "4", "5"),
    ("The square root of 81 is #.", "9", "8"),
    ("√2 ≈ #", "1.414", "1.514"),
    ("2^10 = #", "1024", "1042"),
    ("2**10 = #", "1024", "1042"),
    ("3² + 4² = #", "25", "49"),
    ("10⁻² = #", "0.01", "0.1"),
    ("27^(1/3) = #", "3", "9"),
    ("12 squared is #", "144", "124"),
    ("1/2^99 = 1/2^#", "99", "98"),
    ("2^64 = #", "18446744073709551616", "18446744073709551615"),
    ("3e8 * 2 = #", "6e8", "7e8"),
    ("123456 * 1000 = # × 10^8", "1.23", "1.25"),
    # Rounding and truncation
    ("10 / 3 = #", "3.33", "3.34"),
    ("2 / 3 = #", "0.66", "0.68"),
    ("2 / 3 = #", "0.667", "0.665"),
    ("1/3 = #", "0.333...", "0.433..."),
    ("1/3 = #", r"0.\overline{3}", r"0.\overline{4}"),
    ("98 × 52 ≈ #", "5000", "7000"),
    ("100 / 7 is approximately #", "14.3", "15.3"),
    ("100 / 30 = # buses, rounded up", "4", "5"),
    ("10/3 * 6 = 3.33 * 6 = #", "20", "21"),
    ("100 / 7 = 14.29, and 14.29 * 70 = #", "1000", "1010"),
    # Words and "x"
    ("3x4=#", "12", "7"),
    ("2 x (3 + 4) = #", "14", "10"),
    ("3 x -2 = #", "-6", "6"),
    ("7 times 8 equals #", "56", "54"),
    ("100 divided by 4 is #", "25", "20"),
    ("12 plus 30 minus 2 is equal to #", "40", "44"),
    ("The sum of 14 and 9 is #.", "23", "24"),
    ("That makes 12 * 12, which equals #.", "144", "142"),
    ("That makes 12 * 12, which is #.", "144", "142"),
    # Chains
    ("2 + 3 = 5 * 4 = #", "20", "24"),
    ("2 + 3 = # * 1 = #", "5", "6"),
    ("(2 + 3) * 4 = # * 4 = 20", "5", "6"),
    ("Total = 6 * 7 + 8\n= 42 + 8\n= #", "50", "51"),
    ("For the rest of the year (365-180=# days) it eats more.", "185", "195"),
    ("He spends 2*7 = <<2*7=14>># hours.", "14", "15"),
    ("Indeed 17 = 3 * 5 + #.", "2", "1"),
    # Markdown and LaTeX
    ("**Total:** 12 × 4 = **#**", "48", "46"),
    ("*12 × 4 = #*", "48", "46"),
    ("`12 * 4 = #`", "48", "46"),
    ("- 5 + 3 = #\n- 1 + 1 = 2", "8", "9"),
    ("1. 5 + 3 = #\n2) 1 + 1 = 2", "8", "9"),
    ("Step 1: 5 + 3 = #", "8", "9"),
    ("| Item | Cost |\n|---|---|\n| Pens | 3 × 4 = # |", "12", "14"),
    ("```\n12 * 4 = #\n```", "48", "46"),
    (r"\[ \frac{3}{4} \times 48 = # \]", "36", "38"),
    (r"So $\dfrac12 + \frac{1}{4} = #$.", r"\frac{3}{4}", r"\frac{2}{6}"),
    (r"\(2\frac{1}{2} \cdot 4 = \boxed{#}\)", "10", "9"),
    (r"$$\sqrt[3]{27} + \left(2^{3}\right)^2 = #$$", "67", "35"),
    (r"\[ \frac{60 \text{ min}}{3 \text{ min/orange}} = # \text{ oranges} \]", "20", "30"),
    (r"\[ \text{Price of 2 pens} = \$1{,}200 \div 4 = \$# \]", "300", "400"),
    (r"\( 10,\!000 \times 15\% = # \)", r"1\,500", r"1\,600"),
    (r"$\binom{5}{2} = #$", "10", "20"),
    (r"$\pi \cdot 5^2 \approx #$", "78.54", "75.54"),
    (r"$\frac{1}{\sqrt{2}} = \frac{\sqrt{2}}{#}$", "2", "4"),
    (r"$\lfloor 7/2 \rfloor = #$", "3", "4"),
    ("\\begin{align*}\nS &= 4 \\cdot 6 + 1 \\\\\n&= 24 + 1 \\\\\n&= #\n\\end{align*}", "25", "26"),
    # Russian
    ("Итого: 2,5 × 4 = # рублей", "10", "12"),
    ("1 200 руб. + 350,50 руб. = # руб.", "1 550,50", "1 650,50"),
    ("48 : 6 = # (шт.)", "8", "7"),
    ("1) 120:4=# (км/ч) — скорость", "30", "40"),
    ("3 коробки х 12 яиц = # яиц", "36", "38"),
    ("15% от 240 равно #", "36", "38"),
    ("15% от 240 — это #.", "36", "38"),
    ("20 процентов от 500 рублей составляет # рублей", "100", "120"),
    ("7 умножить на 8 равно #", "56", "54"),
    ("Стоимость — 1,125 · 8 = #", "9", "10"),
    ("60 км/ч * 2 ч = # км", "120", "130"),
    ("17 : 5 = 3 (ост. #)", "2", "1"),
    ("2 млн + 500 тыс. = # млн", "2,5", "2,7"),
    # Chinese
    ("总价是120元 + 35元 = #元。", "155", "165"),
    ("小明有3个苹果×4=#个苹果", "12", "14"),
    ("（１２＋８）÷４＝#", "５", "６"),
    ("7乘以8等于#", "56", "54"),
    ("所以100减去36等于#。", "64", "74"),
    ("240的15%是#", "36", "38"),
    ("3万+5000=#万", "3.5", "3.6"),
    ("17÷5=3……#", "2", "1"),
    ("速度：120千米÷2小时=#千米/小时", "60", "50"),
    ("12×5=#（元）", "60", "70"),
    ("5的平方等于#", "25", "10"),
]


@pytest.mark.parametrize(("template", "right", "wrong"), CALCULATIONS)
def test_a_right_result_is_supported_and_a_wrong_one_refuted(template, right, wrong):
    assert verdict_of(template.replace("#", right)) == "supported"
    assert verdict_of(template.replace("#", wrong)) == "refuted"


@pytest.mark.parametrize(
    "text",
    [
        "1 hour = 60 minutes",
        "Day 1 = 3 * 4 = 12",
        "Sales in 2019-2020 = 500",
        "Cost of 1/2 pound = $3",
        "So 1/4 = 30 students.",
        "20% = 40 people",
        "2 pens + 3 books = $17",
        "Cost of 2 shirts + 3 hats = 2 * 10 + 3 * 20 = 80",
        "30 * 4 = 2 hours",
        "4 slices + 4 slices = 1 pizza",
        "9:45 + 0:30 = 10:15",
        "10 pm + 4 hours = 2 am",
        "1 + 2 + ... + 9 + 10 = 55",
        r"$\log_2 8 + 1 = 4$",
        "sin 30 + 1 = 1.5",
        "f(2) + 3 = 7",
        "2xy + 3 = 7",
        "the price - 5 + 2 = 7",
        "It is 5 more than 3 * 4 = 17.",
        "A third of 6 + 3 = 5",
        "The last digit of 7^4 is 1.",
        "The remainder when we take 17 / 5 is 2.",
        "20% of 50 pupils are 12 years old.",
        "In binary, 1 + 1 = 10.",
        r"$3 + 4 = 2 \pmod{5}$",
        "$101_2 + 1 = 110_2$",
        "That would mean 2 + 2 = 5, which is false.",
        "Then 3^2 + 1 = 11. This is a contradiction.",
        "6/2(1+2) = 1",
        "6/2(1+2) = 9",
        "Step 1 - 5 + 3 = 8",
        "3 * 4 = 12 (2 + 1 of them are red)",
        "1:2:3 = 2:4:6",
        r"$\pi / 3 = 60^\circ$",
        "The score 3-2 is 1 goal short.",
    ],
)
def test_what_has_a_right_reading_is_not_refuted(text):
    assert verdict_of(text) != "refuted"


@pytest.mark.parametrize(
    ("text", "step", "correction"),
    [
        ("First 2 + 2 = 4. Then 4 x $1.50 = $7.00 in all.", "4 x $1.50 = $7.00", "4 x $1.50 = $6"),
        ("2 + 3 = 5 * 4 = 24", "5 * 4 = 24", "5 * 4 = 20"),
        ("So 30 / 120 = 20%.", "30 / 120 = 20%", "30 / 120 = 25%"),
        ("2 hours + 30 minutes = 140 minutes", "2 hours + 30 minutes = 140", "2 hours + 30 minutes = 150"),
        ("Итого 2,5 × 3 = 8,5 кг", "2,5 × 3 = 8,5", "2,5 × 3 = 7,5"),
        ("😀 所以7乘以8等于54。", "7乘以8等于54", "7乘以8等于56"),
        ("17 ÷ 5 = 3 remainder 1", "17 ÷ 5 = 3 remainder 1", "17 ÷ 5 = 3 remainder 2"),
    ],
)
def test_a_wrong_step_gets_its_span_and_the_right_value(text, step, correction):
    [claim] = [claim for claim in claims_of(text) if claim.verdict == "refuted"]
    assert (claim.text, text[claim.start : claim.end], claim.correction) == (step, step, correction)
    assert claim.method == "arithmetic"


def test_details_hold_the_expression_and_its_value():
    [claim] = claims_of("15% of 240 is 38.")
    assert claim.details == {"expression": "15% of 240", "value": "36", "stated": "38"}


def test_dividing_by_zero_is_refuted():
    assert verdict_of("5 / 0 = 0") == "refuted"


@pytest.mark.parametrize("text", ["9^(9^(9^9)) = 1", "100000! = 1", "sin(30) + 1 = 2.5", "1+" * 2000 + "1 = 7"])
def test_what_cannot_be_computed_is_unverified_and_spoils_a_pass(text):
    claims = claims_of(f"2 + 2 = 4. {text}")
    assert [(claim.verdict, claim.cause) for claim in claims] == [("supported", None), ("unverified", "not_checked")]


def test_an_operator_that_the_prompt_defines_is_not_multiplication():
    assert verdict_of("3 * 4 = 10", "Define a * b = 2a + b. Find 3 * 4.") == "unverified"
