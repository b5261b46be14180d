import pytest

from localfact import FactChecker
from localfact.checks.prose.claims.statements import extract
from localfact.checks.prose.evidence.quotes import from_context
from localfact.index import build_index

PLANS = "| Plan | Price ($) | Users |\n|---|---|---|\n| Basic | 10 | 5 |\n| Team | 25 | 20 |"
FORMATS = {
    "markdown": PLANS,
    "crlf": PLANS.replace("\n", "\r\n"),
    "html": "<table><tr><th>Plan<th>Price ($)<th>Users<tr><td>Basic<td>10<td>5</tr>\n<tr><td>Team<td>25<td>20</table>",
    "csv": 'Plan,Price ($),Users\nBasic,10,5\n"Team",25,20',
    "fenced": "```csv\nPlan;Price ($);Users\nBasic;10;5\nTeam;25;20\n```",
    "saved by a spreadsheet": "Our plans,,,\n,,,\nPlan,Price,Users,\n,$,-,\nBasic,10,5,\n\nTeam,25,20,\n",
    "line break in a cell": 'Plan,"Price\n($)",Users\nBasic,10,5\nTeam,25,20',
    "units in keys": "Plan,Price_usd,Users\nBasic,10,5\nTeam,25,20",
    "tsv": "Plan\tPrice ($)\tUsers\nBasic\t10\t5\nTeam\t25\t20",
    "json": [{"plan": "Basic", "price_usd": 10, "users": 5}, {"plan": "Team", "price_usd": 25, "users": 20}],
}


def rows(context):
    return [quote.reading for quote in from_context(context) if quote.row]


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_gives_the_same_rows(name):
    context = FORMATS[name]
    assert rows(context) == ["Plan: Basic; Price: $10; Users: 5", "Plan: Team; Price: $25; Users: 20"]
    last = from_context(context)[-1].evidence
    assert "Team" in last.text and "Basic" not in last.text
    assert name == "json" or context[last.start : last.end] == last.text


@pytest.mark.parametrize(
    ("above", "corner", "row", "below", "reading"),
    [
        ("", "€ million", "Profit | 144", "", "Profit; 2025: €144 million"),
        ("Results (in millions of dollars)", "", "Profit | 144", "", "Profit; 2025: $144 million"),
        ("## Results, £'000", "", "Profit | 1,440", "", "Profit; 2025: £1,440,000"),
        ("", "", "Profit | 144", "All figures in EUR bn.", "Profit; 2025: €144 billion"),
        ("", "€m", "Profit | (144)", "", "Profit; 2025: -€144 million"),
        ("", "€m", "Employees | 144", "", "Employees; 2025: 144"),
        ("", "€m", "Earnings per share | 1.44", "", "Earnings per share; 2025: €1.44"),
        ("", "€m", "Margin (%) | 14", "", "Margin; 2025: 14%"),
        ("## Dollar stores", "", "Shops | 144", "", "Shops; 2025: 144"),
        ("After the $5 million deal", "", "Visits | 144", "", "Visits; 2025: 144"),
    ],
)
def test_a_bare_number_takes_its_unit(above, corner, row, below, reading):
    [read] = rows(f"{above}\n\n| {corner} | 2025 |\n|-|-|\n| {row} |\n\n{below}")
    assert read.endswith(reading)


@pytest.mark.parametrize(
    "text",
    [
        "Rent: $1,650\nDeposit: $2,100\nFee: $1,075",
        "- May 3, 1921\n- June 4, 1922\n- July 5, 1923",
        "Well, he said\nNo, she said\nYes, they said",
        "Frederic Kopp, DePaul University\nPublished: February 07, 2013\nUpdated: February 18, 2014",
        "It sold 1,200\nIt made 3,400\nIt lost 5,600",
    ],
)
def test_lines_with_commas_are_no_table(text):
    assert rows(text) == []


def test_a_currency_is_for_the_columns_of_money():
    table = "Fees in euros\n\n| Service | Fee | Visits |\n|-|-|-|\n| Visa | 80 | 3 |"
    assert rows(table) == ["Service: Visa; Fee: €80; Visits: 3"]


def test_a_responses_table_is_read_without_empty_headers():
    response = "| # | Fact | Detail |\n|-|-|-|\n| 1 | Founded | 1931 |\n\n| € million | 2025 |\n|-|-|\n| Profit | 144 |"
    assert [one.text for one in extract(response, "").statements] == ["Founded: 1931", "Profit, 2025: €144 million"]


def test_an_indexed_table_keeps_its_caption_and_is_summed_across_its_passages(tmp_path, models):
    lines = "".join(f"| Depot {name}{name}x | 10 | {number} |\n" for number, name in enumerate("ABCDEFGHIJKLMN", 1))
    text = f"# Orla Freight\n\nResults (€ million)\n\n| Depot | Costs | Revenue |\n|-|-|-|\n{lines}"
    (tmp_path / "report.md").write_text(text, encoding="utf-8")
    build_index([tmp_path / "report.md"], tmp_path / "index", models)
    checker = FactChecker(tmp_path / "index")
    [total] = checker.check("The depots of Orla Freight had a total revenue of €105 million.").claims
    assert (total.verdict, total.method, len(total.evidence) >= 14) == ("supported", "arithmetic", True)
    [cell] = checker.check("At Orla Freight, Depot CCx had revenue of €4 million.").claims
    assert cell.correction == "At Orla Freight, Depot CCx had revenue of €3 million."
