"""Every output is held against a plain count of the JSON in a random results file."""

import csv
import json
import random
import re
from collections import Counter

import pytest
from lxml import html
from markdown_it import MarkdownIt

from localfact.cli.summary import Summary
from localfact.compat.shapes import summarise, to_item
from localfact.report.wording import VERDICTS, percent
from localfact.types import Cause, RecordError, Verdict
from tests.support.results import claim, result, save

KINDS = ["supported"] * 12 + ["refuted", "error", "not_checked", *Cause]
SHOWN = ["supported", "unverified", "refuted", "error"]


def random_result(chance, number):
    given = {"model": chance.choice("xy"), "gold": {"factual": chance.random() < 0.5}}
    if chance.random() < 0.03:
        return result(number, **given).model_copy(
            update={"verdict": Verdict.ERROR, "error": RecordError(message="No.")}
        )
    categories = ["consistency"] if chance.random() < 0.1 else ["kbqa", "grounded", "math", "code", "scientific"]
    kinds = chance.choices(KINDS, k=chance.randrange(4))
    return result(number, *(claim(kind, category=chance.choice(categories)) for kind in kinds), **given)


class Count:
    def __init__(self, rows):
        self.rows = rows
        facts = [row for row in rows if row["category"] != "consistency" and row["verdict"] != "no_claims"]
        self.responses = Counter(row["verdict"] for row in facts)
        self.claims = Counter(one["verdict"] for row in facts for one in row["claims"])
        self.shares = [one["supported"] / one.total() if one else None for one in (self.claims, self.responses)]

    def of(self, model):
        return Count([row for row in self.rows if row["input"]["model"] == model])

    def require_in(self, text):
        claims, responses = (percent(share) for share in self.shares)
        listed = "{supported} supported, {refuted} refuted, {unverified} unverified, {error} in".format_map(self.claims)
        assert f"Claim-level factuality: {claims} ({listed}" in text
        assert f"level factuality: {responses} ({self.responses['supported']} of {self.responses.total()};" in text

    def require_in_leaderboard(self, table):
        rows = [[cell.text_content().split()[0] for cell in row] for row in table.xpath(".//tr[td]")]
        assert sum(int(row[1]) for row in rows) == len(self.rows)
        for model, _, claims, _, responses, *_ in rows:
            assert [claims, responses] == list(map(percent, self.of(model).shares))


@pytest.fixture
def run(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    chance = random.Random(request.param)
    results = [random_result(chance, number) for number in range(chance.choice([1, 2, 3, 10, 40]))]
    lines = save(tmp_path / "a.jsonl", results).read_text().splitlines()
    (tmp_path / "set.jsonl").write_text("\n".join(json.dumps(one.input) for one in results))
    return results, Count(list(map(json.loads, lines)))


@pytest.mark.parametrize("run", range(25), indirect=True)
def test_the_summary_the_gates_and_the_reports_count_what_the_file_holds(run, run_cli, tmp_path):
    results, count = run
    summary = Summary.of(results)
    count.require_in(str(summary))
    failed = any(row["error"] for row in count.rows)
    for level, share in zip(("claims", "responses"), count.shares, strict=True):
        for bar in (0.01, 0.5, 1):
            allowed = {3} if failed else {1} if (share or 0) < bar else {0, 1} if summary.claims.agreement else {0}
            assert summary.status({level: bar}) in allowed

    for name in ("r.md", "r.html", "r.csv"):
        assert run_cli("report", "a.jsonl", "-o", name)[0] == 0
    markdown = html.fromstring(MarkdownIt("commonmark").enable("table").render((tmp_path / "r.md").read_text()))
    count.require_in(markdown.text_content())
    count.require_in_leaderboard(markdown.xpath("//table")[0])

    page = html.parse(tmp_path / "r.html")
    assert page.xpath("//*[@class='headline']/text()") == list(map(percent, count.shares))
    bars = [int(number) for number in page.xpath("//*[@class='bars']/*[@class='figure']/text()")]
    assert bars == [level[verdict] for level in (count.claims, count.responses) for verdict in SHOWN]
    count.require_in_leaderboard(page.xpath("//*[@id='leaderboard']")[0])

    with (tmp_path / "r.csv").open(encoding="utf-8-sig", newline="") as file:
        cells = [(row["response_verdict"], row["verdict"]) for row in csv.DictReader(file)]
    assert cells == [
        (row["verdict"], one["verdict"]) for row in count.rows for one in row["claims"] or [{"verdict": ""}]
    ]


@pytest.mark.parametrize("run", range(8), indirect=True)
def test_eval_counts_and_gates_alike(run, run_cli):
    results, count = run
    status, printed, _ = run_cli("eval", "set.jsonl", "--results", "a.jsonl", "--json", "--fail-under", "responses=0.5")
    by_label = json.loads(printed)["runs"][0]["verdicts"].values()
    assert sum(map(Counter, by_label), Counter()) == Counter(row["verdict"] for row in count.rows)
    assert status == Summary.of(results).status({"responses": 0.5})


@pytest.mark.parametrize("run", range(25), indirect=True)
@pytest.mark.parametrize("category", ["kbqa", "med_doc_qa", "scientific"])
def test_the_drop_in_averages_the_same_verdicts(run, category):
    results, count = run
    output = summarise([to_item({"category": category}, one) for one in results])
    claims = [one["verdict"] == "supported" for row in count.rows for one in row["claims"]]
    responses = [row["verdict"] == "supported" for row in count.rows]
    assert output["average_claim_level_factuality"] == sum(claims) / (len(claims) or 1)
    assert output["average_response_level_factuality"] == sum(responses) / len(responses)


@pytest.mark.parametrize("run", range(5), indirect=True)
def test_the_pages_script_counts_as_its_summary_does(run, run_cli, tab, tmp_path):
    _, count = run
    run_cli("report", "a.jsonl", "-o", "r.html")
    tab.goto((tmp_path / "r.html").as_uri())
    options = (re.fullmatch(r"(.*) \((\d+)\)", text) for text in tab.locator("#verdict option").all_text_contents()[1:])
    shown = {option[1]: int(option[2]) for option in options if option[1] in VERDICTS.values()}
    assert shown == Counter(VERDICTS[row["verdict"]] for row in count.rows)
    tab.get_by_role("button", name="Sign-off").click()
    assert tab.locator("#figures tr").first.locator("b").all_inner_texts() == list(map(percent, count.shares))
