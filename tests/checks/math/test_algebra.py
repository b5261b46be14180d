import pytest

from tests.support.math_check import claims_of, verdict_of

SOLUTIONS = [
    ("Let a = 5 and b = 3. Then a * b = #.", "15", "16"),
    ("x = 4\ny = x + 2 = #", "6", "7"),
    ("price = 20, count = 3, so price * count = #", "60", "70"),
    ("unit_cost = 4\ntotal = unit_cost * 6 = #", "24", "26"),
    ("A = 2 + 3 = 5. B = 4. Then A * B = 5 * # = #*5", "4", "3"),
    ("If x = 3, then 2x + 1 = #.", "7", "8"),
    ("x = 5. Later x = 7, and x * 2 = #.", "14", "15"),
    ("Пусть a = 2,5. Тогда a * 4 = #.", "10", "12"),
    ("Solve 3x + 4 = 19. Then 3x = 15, so x = #.", "5", "6"),
    ("Solve 3x + 4 = 19. Subtracting 4 from both sides gives 3x = #.", "15", "23"),
    ("2(x + 3) = 14\n2x + # = 14", "6", "3"),
    ("5y - 2 = 3y + 8\n2y = 10\ny = #", "5", "4"),
    (r"\[ \frac{x}{3} + 1 = 5 \] Multiplying by 3: \[ x + 3 = # \]", "15", "5"),
    ("3x = 10, so x = #.", "3.33", "3.5"),
    ("3x = 10, so x = #.", "10/3", "3/10"),
    ("2x = 10 => x = #", "5", "20"),
    (r"$2x + 1 = 7 \Rightarrow x = #$", "3", "4"),
    ("x^2 - 5x + 6 = 0, so (x - 2)(x - #) = 0.", "3", "4"),
    ("x^2 - 5x + 6 = 0, so x = 2 or x = #.", "3", "4"),
    ("2^n = 32, so n = #.", "5", "6"),
    ("12 / t = 4, therefore t = #", "3", "48"),
    ("The total is x + 2x + 4x = #x.", "7", "6"),
    ("Решим уравнение 2х + 6 = 20. Тогда 2х = 14, х = #.", "7", "8"),
    ("解方程：3x+4=19，移项得3x=15，所以x=#。", "5", "6"),
    ("3x + 4 = 19, 3x = #", "15", "16"),
    ("1. 3x + 4 = 19\n2. Subtract 4: 3x = 15\n3. Divide by 3: x = #", "5", "4"),
    ("Expanding, (x + 1)^2 = x^2 + #x + 1.", "2", "3"),
    ("Let x = 10. Then 3x + 5 = #.", "35", "36"),
    ("Let x = 10 and y = 4. x - y = #", "6", "7"),
    ("With r = 3, the area is r^2 = #.", "9", "6"),
    ("Given a = 3 and b = 4, we get a^2 + b^2 = #.", "25", "24"),
    ("Since n = 12, n / 4 = #.", "3", "4"),
    ("We have $x = 4$, so $x^2 + 1 = #$.", "17", "9"),
    ("Let x be 10. Then 3x = #.", "30", "31"),
    ("设x=4，则2x+1=#。", "9", "10"),
    ("已知a=3，b=4，那么a×b=#", "12", "13"),
    ("При x = 3 получаем 2x + 1 = #.", "7", "8"),
    ("x/4 = 5, so x = #", "20", "1.25"),
    ("2x - 7 = 11. Add 7 to both sides: 2x = 18. Divide both sides by 2: x = #.", "9", "8"),
    ("2x - 7 = 11. Next, add 7 to both sides to get 2x = #.", "18", "4"),
    ("We need to solve 4x + 8 = 20. First, subtract 8 from both sides: 4x = #.", "12", "28"),
    ("4x + 8 = 20.\nSecond, we subtract 8:\n4x + 8 - 8 = 20 - 8\n4x = #", "12", "13"),
    ("0.5x + 3 = 8 → 0.5x = 5 → x = #", "10", "2.5"),
    ("3(x - 2) = 12\n3x - 6 = 12\n3x = 18\nx = #", "6", "5"),
    ("-2x = 8, so x = #", "-4", "4"),
    ("Solving 5n = 35 gives n = #.", "7", "6"),
    ("The equation 5n = 35 has the solution n = #.", "7", "6"),
    ("If 5n = 35, then n = #.", "7", "6"),
    ("3x = 15, x = 15 / 3 = #", "5", "4"),
    ("3x = 15, so x = 15 # 3", "/", "*"),
    ("Если 5x = 35, то x = #.", "7", "6"),
    ("2x + 3 = 11 ⇒ 2x = 8 ⇒ x = #", "4", "5"),
    ("由2x+3=11得2x=8，x=#", "4", "5"),
    ("2x+3=11，两边同时减3，2x=#", "8", "14"),
    ("So x = 88 + 6. Therefore, x = #.", "94", "96"),
]


@pytest.mark.parametrize(("template", "right", "wrong"), SOLUTIONS)
def test_variables_and_the_steps_of_an_equation(template, right, wrong):
    assert verdict_of(template.replace("#", right)) == "supported"
    assert verdict_of(template.replace("#", wrong)) == "refuted"


@pytest.mark.parametrize(
    "text",
    [
        "Solve 3x + 4 = 19.",
        "x + y = 10 and x - y = 2",
        "x = 5. Now solve 2x + 1 = 7.",
        "2x = 10, so x = 5. For the second problem, 3x = 12, so x = 4.",
        "(x - 2)(x - 3) = 0, so x - 2 = 0 or x - 3 = 0, so x = 2 or x = 3.",
        "|x - 1| = 3. Case 1: x - 1 = 3, so x = 4. Case 2: x - 1 = -3, so x = -2.",
        "x^2 = 4, so x = ±2.",
        "7x = 50, so x = 8 after rounding up.",
        "x/100 * 80 = 20, so x = 25%.",
        "2t = 1, so t = 30 minutes.",
        "x = 5\nx = x + 1",
        "Practice:\n1. 2x + 1 = 5\n2. 3x - 1 = 8",
        "Try n = 1: too small. We need n^2 = 49.",
        "2x + 3x = 6x, so x = 0.",
    ],
)
def test_an_equation_is_no_claim(text):
    assert verdict_of(text) != "refuted"


def test_one_slip_is_reported_once_with_the_right_solution():
    claims = claims_of("3x + 4 = 19, so 3x = 18, so x = 6.")
    assert [(claim.text, claim.verdict, claim.method) for claim in claims] == [
        ("3x = 18", "refuted", "algebra"),
        ("x = 6", "supported", "algebra"),
    ]
    assert claims[0].correction == "x = 5"
