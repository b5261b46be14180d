import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from localfact import FactChecker
from localfact.checks.prose.case import Case, Source
from localfact.checks.prose.claims.statements import extract
from localfact.checks.prose.evidence.quotes import from_context
from localfact.checks.prose.working import worked_out

BANK = """| € million | Q3 2025 | Q2 2025 | Q3 2024 |
|---|---|---|---|
| Net interest income | 412 | 398 | 375 |
| Fee income | 138 | 141 | 125 |
| Cost of sales | 319 | 322 | 305 |
| Net income | 144 | 150 | 120 |"""
DEPOTS = "depot,region,parcels,drivers\nArden,North,400,31\nBexley,South,900,22\nCorby,North,700,35\nTotal,,2000,88"
LEAVE = "| Years of service | Leave (days) |\n|-|-|\n| Under 2 | 23 |\n| 2 to 5 | 26 |\n| 6 or more | 30 |"
PROSE = (
    "Revenue was €550 million in 2025 and €500 million in 2024. The capital ratio was 14.2%. "
    "Of 2,400 payments, 840 were rejected. The rent is $1,650 per month. "
    "Eve Lund was born on 14 March 1931. She married in 1960. Lund died on 2 January 2009.\n\n"
    "The trust runs these mills:\n- Alder\n- Birch\n- Crook"
)


def workings(context, claim, prompt=""):
    source = Source(from_context(context), is_closed=True)
    return [
        working
        for statement in extract(claim, prompt).statements
        for working in worked_out(Case(statement, tuple(source.quotes), source)).workings
    ]


@pytest.mark.parametrize(
    ("context", "claim", "right", "wrong"),
    [
        (BANK, "Net income was {} in the third quarter of 2025.", "€144 million", "€412 million"),
        (BANK, "Net income was €144 million in Q3 2025, against {} in Q3 2024.", "€120 million", "€150 million"),
        (BANK, "Net income grew {} year on year in Q3 2025.", "20%", "4%"),
        (BANK, "Fee income {} quarter over quarter in Q3 2025.", "fell", "rose"),
        (BANK, "Fee income was highest in {}.", "Q2 2025", "Q3 2024"),
        (DEPOTS, "The North depots have {} drivers in total.", "66", "88"),
        (DEPOTS, "{} has the most drivers.", "Corby", "Bexley"),
        (DEPOTS, "Bexley has {} parcels than Corby.", "more", "less"),
        (DEPOTS, "Bexley handled {} of the parcels.", "45%", "35%"),
        (DEPOTS, "There are {} depots.", "3", "4"),
        (LEAVE, "After four years of service you get {} of leave.", "26 days", "30 days"),
        (LEAVE, "After four years of service you get up to {} of leave.", "26 days", "30 days"),
        (PROSE, "Revenue grew {}, from €500 million in 2024 to €550 million in 2025.", "10%", "14%"),
        (PROSE, "{} of the payments were rejected.", "35%", "42%"),
        (PROSE, "At $1,650 a month, three months of rent come to {}.", "$4,950", "$4,500"),
        (PROSE, "Eve Lund died at the age of {}.", "77", "78"),
        (PROSE, "The trust runs {} mills.", "3", "5"),
    ],
    ids=lambda value: value[:30],
)
def test_the_right_value_holds_and_the_wrong_one_is_mended(context, claim, right, wrong):
    assert {one.holds for one in workings(context, claim.format(right))} == {True}
    assert [one.replacement for one in workings(context, claim.format(wrong)) if not one.holds] == [right]


@pytest.mark.parametrize(
    ("context", "claim"),
    [
        (BANK, "Sales were €412 million in Q3 2025."),
        (BANK, "Net income rose to €144 million in Q3 2025 from €120 million."),
        (BANK, "Fee income did not rise in Q3 2025."),
        (BANK, "Net income was more than €125 million in Q3 2025."),
        (BANK, "Fee income was €138 million (Q2 2025: €141 million)."),
        (BANK, "Fee income rose in Q2 2025 before falling in Q3 2025."),
        (f"{BANK}\n\nAdjusted for a sale, fee income rose again.", "Fee income rose from Q2 2025 to Q3 2025."),
        (f"{DEPOTS}\nDover,South,950,9", "Of the North depots, Corby has the most parcels."),
        ("| | 2022 | 2023 | 2024 |\n|-|-|-|-|\n| Sales | 5 | 7 | 6 |", "Sales rose in 2023 before falling in 2024."),
        ("| | Pain | Left |\n|-|-|-|\n| Low | 1.9 | 11 |\n| High | 2 | 21 |", "Across the two arms, 32 patients left."),
        ("It made $8.2m, or $0.19 per share. Load was 79%.", "With a load of 79% it made $8.2m, or $0.19 per share."),
        ("The jury has 12 jurors and 12 alternates, who face 165 counts.", "12 jurors will weigh each of 165 counts."),
        ("It had five districts and 31,225 visitors.", "The five districts drew 60% of the 31,225 visitors."),
        ("The fund put $900 into 40 hectares of land.", "The 40 hectares took 60% of the $900."),
        (DEPOTS, "Two depots have a canteen."),
        (DEPOTS, "Arden is one of the largest depots by drivers."),
        (PROSE, "Eve Lund was 28 when she married."),
        (PROSE, "Eve Lund was 29 when she married."),
        ("Sales were 5.0 million in 2023 and 5.5 million in 2024.", "Sales grew 11% in 2024."),
        ("Sales grew 12% at constant prices, from $500 in 2023 to $550 in 2024.", "Sales grew 12% in 2024."),
    ],
    ids=lambda value: value[:40],
)
def test_nothing_is_held_against_what_may_be_right(context, claim):
    assert all(one.holds is not False for one in workings(context, claim))


@pytest.mark.parametrize(
    "claim", ["Net income rose by €{} million from Q3 2024 to Q3 2025.", "Income changed by €{} million."]
)
def test_no_other_number_passes(claim):
    holding = [
        n for n in range(1, 120) if any(one.holds and "=" in one.reason for one in workings(BANK, claim.format(n)))
    ]
    assert holding == ([24] if "Net" in claim else [])


YEARS = "| | 2022 | 2023 | 2024 |\n|-|-|-|-|\n| Stores | 50 | 60 | 55 |\n| Online | 20 | 30 | 41 |"


@pytest.mark.parametrize("claim", ["{} rose every year.", "{} doubled from 2022 to 2024."])
def test_a_trend_must_hold_as_it_is_worded(claim):
    assert [one.holds for row in ("Online", "Stores") for one in workings(YEARS, claim.format(row))] == [True, False]


def test_a_bare_answer_claims_what_the_question_asks():
    [working] = workings(DEPOTS, "Arden.", "Which depot has the most drivers?")
    assert (working.holds, working.replacement) == (False, "Corby")


@pytest.mark.parametrize(
    ("context", "claim"),
    [
        ("The council backed it by 23 votes to 9.", "The council backed it by a majority of 9."),
        ("The chain has 46 stores. Eve Lund, born in 1958, founded it in 1987.", "Eve Lund founded it aged 46."),
        ("Of 1,200 pupils, 300 get free meals. There are 26 support staff.", "Free meals go to 26% of pupils."),
    ],
)
def test_a_number_that_merely_occurs_confirms_nothing(context, claim):
    assert False in [one.holds for one in workings(context, claim)]


WORDS = "0 1 2.5 -3 % $ million total rose by most than Arden 2024 Q1 | \n , ; : average aged times of per".split(" ")
texts = st.lists(st.sampled_from(WORDS), max_size=12).map(" ".join)
cells = st.sampled_from(["0", "-1", "5%", "", "2024", "Q1", "Arden", "$3", "2 to 5", "1.2.3+", "9:30", "total", "a: b"])


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.lists(cells, min_size=3, max_size=3), min_size=2, max_size=4), texts, texts)
def test_a_working_always_lies_in_its_claim(rows, prose, claim):
    lines = ["|" + "|".join(row) + "|" for row in rows]
    context = "\n".join([lines[0], "|-|-|-|", *lines[1:], "", prose])
    assert all(0 <= one.span.start < one.span.end <= len(claim) + 10 for one in workings(context, f"It {claim}"))


@pytest.fixture(scope="module")
def checker():
    return FactChecker()


def test_the_working_is_the_reason(checker):
    claim = "Revenue grew {}, from €500 million in 2024 to €550 million in 2025."
    [right], [wrong] = (checker.check(claim.format(rate), context=PROSE).claims for rate in ("10%", "14%"))
    assert (right.verdict, right.method) == ("supported", "arithmetic")
    assert (wrong.verdict, wrong.correction) == ("refuted", claim.format("10%"))
    assert wrong.reason == "(550 − 500) / 500 = 10%, not 14%."
    assert all(one.text in PROSE for one in (*right.evidence, *wrong.evidence))


def test_a_total_that_cannot_be_worked_out_is_not_refuted_by_a_part(checker):
    context = "The North region took 30 orders. The South region took 18 orders."
    assert checker.check("All three regions took 60 orders in total.", context=context).verdict == "unverified"


def test_a_right_sum_does_not_carry_an_added_detail(checker):
    response = "The North depots have 66 drivers in total, all of them hired from a rival in Leeds."
    assert checker.check(response, context=DEPOTS).verdict == "unverified"
