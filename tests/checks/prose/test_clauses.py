import pytest

from localfact.checks.prose.claims.clauses import split_clauses
from localfact.checks.prose.claims.statements import extract


def clauses(response):
    statements = extract(response, "").statements
    return [(one.text, one.span.of(response)) for whole in statements for one in split_clauses(whole, response)]


@pytest.mark.parametrize(
    ("response", "expected"),
    [
        (
            "Eve Lund was born in 1921 and won the Alba Prize in 1980.",
            [
                ("Eve Lund was born in 1921.", "Eve Lund was born in 1921"),
                ("Eve Lund won the Alba Prize in 1980.", "won the Alba Prize in 1980."),
            ],
        ),
        (
            "The mill closed in 1931, while the forge stayed open until 1950.",
            [
                ("The mill closed in 1931.", "The mill closed in 1931"),
                ("The forge stayed open until 1950.", "the forge stayed open until 1950."),
            ],
        ),
        (
            "Tom Okoye left school in 1900; he became a miller.",
            [
                ("Tom Okoye left school in 1900.", "Tom Okoye left school in 1900"),
                ("Tom Okoye became a miller.", "he became a miller."),
            ],
        ),
    ],
)
def test_clauses_that_stand_alone_become_claims(response, expected):
    assert clauses(response) == expected


@pytest.mark.parametrize(
    "response",
    [
        "Eve Lund was born in Turin and raised in Rome.",
        "Eve Lund wrote novels, plays, and poems.",
        "The pump offers high speed and reduced costs.",
        "The pump gave speed, safety, and reduced costs.",
        "Eve Lund said that the mill closed in 1931 and was sold in 1932.",
        "Eve Lund married a man who left Turin and died in Rome.",
        "Eve Lund never left Turin and won the Alba Prize.",
        "Eve Lund met Tom Okoye in 1950, and he became a miller.",
        "Eve Lund and Tom Okoye founded the mill.",
    ],
)
def test_a_sentence_stays_whole_where_a_split_would_change_its_sense(response):
    assert clauses(response) == [(response, response)]


def test_a_loop_is_judged_without_its_repeats_and_marked_whole():
    response = f"The mill opened in 1902{' and so on' * 500} until 1931."
    (statement,) = extract(response, "").statements
    assert statement.text == "The mill opened in 1902 and so on and so on until 1931."
    assert statement.span.of(response) == response
