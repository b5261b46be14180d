"""The HTML report, driven in Chromium from a file as a reviewer would open it."""

import json

import pypdfium2
import pytest

from localfact.types import Evidence, Note
from tests.support.results import HOSTILE, claim, result, save, scores


@pytest.fixture
def open_report(tab, tmp_path, run_cli):
    def open_with(*files):
        paths = [save(tmp_path / f"{n}.jsonl", one) if isinstance(one, list) else one for n, one in enumerate(files)]
        assert run_cli("report", *paths, "-o", tmp_path / "report.html", "--overwrite")[0] == 0
        tab.goto((tmp_path / "report.html").as_uri())

    yield open_with
    assert set(tab.asked) == {(tmp_path / "report.html").as_uri()}


def titles(tab):
    return [title.removeprefix("Response ") for title in tab.locator("#cards h3").all_inner_texts()]


def press(tab, keys):
    for key in keys.split():
        tab.keyboard.press(key)


def exported(tab, path):
    with tab.expect_download() as download:
        tab.get_by_role("button", name="Export labels").click()
    download.value.save_as(path)
    return {row.get("id"): row.get("gold") for row in map(json.loads, path.read_text().splitlines())}


def test_checked_text_is_only_ever_text(tab, open_report, tmp_path):
    evidence = Evidence(text=HOSTILE, stance="refutes", title=HOSTILE, source=HOSTILE)
    wrong = claim("refuted", HOSTILE, 3, 20, reason=HOSTILE, correction=HOSTILE, evidence=[evidence])
    wrong = wrong.model_copy(update={"details": {HOSTILE: {HOSTILE: [HOSTILE]}}})
    given = dict.fromkeys(["response", "prompt", "context", "model", HOSTILE], HOSTILE)
    line = result(HOSTILE, wrong, signature=HOSTILE, **given)
    line = line.model_copy(update={"notes": (Note(code=HOSTILE, message=HOSTILE),)})
    path = save(tmp_path / "<img src=x>.jsonl", [line], setup={HOSTILE: HOSTILE})
    open_report(path, [scores(line, **{HOSTILE: 0.5})])
    assert tab.locator(".answer").text_content().replace("✗ 1", "") == HOSTILE
    for place in (".card h3", ".statement", ".correction", ".evidence", "#leaderboard", "#metrics", "#runs"):
        assert HOSTILE in tab.locator(place).text_content()
    assert (tab.locator("img").count(), tab.locator("script").count()) == (0, 3)

    # The policy holds even against a script of the page's own.
    assert tab.evaluate("fetch('data:,x').then(() => 'loaded', () => 'refused')") == "refused"
    tab.faults.clear()


def test_lines_that_end_in_cr_stay_lines(tab, open_report):
    open_report([result(1, claim("refuted", "b", 3, 4), response="a\r\rb\rc\r\nd")])
    assert tab.locator(".answer").text_content().replace("✗ 1", "") == "a\n\nb\nc\r\nd"
    assert tab.locator("mark").text_content() == "b"


def test_claims_are_marked_by_code_point_even_when_they_overlap(tab, open_report):
    response = "😀𝒳 one two three four"
    evidence = Evidence(text="It was two.", stance="refutes", title="Numbers", source="wiki:7", date="2024-01-02")
    claims = [
        claim("supported", "outer", 3, 16),
        claim("refuted", "inner", 7, 10, correction="deux", evidence=[evidence], details={"queries": ["a query"]}),
        claim("not_in_context", "crossing", 11, 21),
        claim("supported", "nowhere"),
        claim("error", "beyond", 15, 99),
    ]
    open_report([result(1, *claims, response=response)])
    marks = tab.locator("mark").evaluate_all("marks => marks.map(one => [one.textContent, one.classList[0]])")
    assert marks == [
        ["one ", "supported"],
        ["two", "refuted"],
        [" ", "supported"],
        ["three", "unverified"],
        [" four", "unverified"],
    ]
    side = tab.get_by_role("group", name="Selected claim")
    for text in ("inner", "It is refuted.", "deux", "It was two.", "Numbers · wiki:7 · 2024-01-02", "a query"):
        assert text in side.text_content()
    tab.locator("mark.refuted").click()
    assert tab.locator(".statement").inner_text() == "outer"
    for name, text in (("3: Unverified", "may be made up"), ("4: Supported", "nowhere"), ("5: Check failed", "beyond")):
        tab.get_by_role("button", name=f"Claim {name}").click()
        assert text in side.inner_text()


def test_filters_search_pages_and_keys(tab, open_report):
    fine = [result(n, "supported", model="big") for n in range(1, 23)]
    worse = result("worse", claim("refuted", score=0.01, reason="Ünïcode needle"), model="small")
    lines = [*fine, result("doubt", "not_in_context", model="small"), result("bad", "refuted", model="big"), worse]
    open_report(lines, [scores(fine[4], bleu=0.2), scores(worse, bleu=0.6)])
    assert titles(tab)[:5] == ["worse", "bad", "doubt", "5", "1"]
    assert tab.locator("#shown").inner_text().startswith("Showing 1 to 20 of 25 responses.")
    tab.get_by_role("button", name="Next").click()
    assert titles(tab) == ["18", "19", "20", "21", "22"]
    press(tab, "k")
    assert tab.locator(".card:focus h3").inner_text() == "Response 17"

    tab.get_by_label("Order").select_option("Lowest bleu first")
    assert titles(tab)[:3] == ["5", "worse", "bad"]
    tab.get_by_label("Model").select_option("small (2)")
    assert titles(tab) == ["worse", "doubt"]
    tab.get_by_label("Verdict").select_option("Has a claim that may be made up (1)")
    assert titles(tab) == ["doubt"]
    tab.get_by_label("Verdict").select_option("Any verdict")
    tab.locator("h1").click()
    press(tab, "/")
    tab.keyboard.type("NEEDLE ünï\n")
    assert titles(tab) == ["worse"]
    assert tab.get_by_role("button", name="Export labels").is_disabled()  # typing labelled nothing
    tab.get_by_label("Search").fill("haystack")
    tab.get_by_text("No response matches").wait_for()


def test_labels_outlive_a_reload_and_come_back_through_eval(tab, open_report, tmp_path, run_cli):
    rows = [
        {"id": "all", "response": "😀 First 2 + 2 = 5. Then 3 × 4 = 12.", "context": {"2": 1.0, "1": 10**20 + 1}},
        {"id": "part", "response": "First 1 + 1 = 2. Then 3 × 3 = 9."},
        {"id": "whole", "response": "So 6 + 1 = 7."},
        {"id": "none", "response": "So 8 + 1 = 9.", "gold": {"factual": False}},
    ]
    source, results, gold = tmp_path / "in.jsonl", tmp_path / "out.jsonl", tmp_path / "gold.jsonl"
    source.write_text("".join(json.dumps({**row, "category": "math"}) + "\n" for row in rows) + "{torn\n")
    assert run_cli("check", source, "-o", results)[0] == 3
    open_report(results)
    assert titles(tab) == ["all", "5", "part", "whole", "none"]
    press(tab, "j f n t j t j t j f f")
    tab.get_by_role("group", name="The whole answer").nth(2).get_by_role("button", name="False").click()
    tab.reload()
    assert tab.locator("#label-count").inner_text() == "You have labelled 3 responses"
    assert "2 + 2" not in tab.evaluate("JSON.stringify(localStorage)")
    tab.get_by_label("Your labels").select_option("Labelled against the verdict")
    assert titles(tab) == ["whole"]

    assert exported(tab, gold) == {
        "all": {
            "factual": False,
            "claims": [
                {"text": "2 + 2 = 5", "factual": False, "start": 8, "end": 17},
                {"text": "3 × 4 = 12", "factual": True, "start": 24, "end": 34},
            ],
        },
        "part": {"claims": [{"text": "1 + 1 = 2", "factual": True, "start": 6, "end": 15}], "partial": True},
        "whole": {"factual": False},
        "none": None,
        None: None,
    }
    for arguments in (["--results", results], []):
        parts = json.loads(run_cli("eval", gold, "--json", *arguments)[1])["runs"][0]["parts"]["all"]
        assert (parts["responses"]["count"], parts["responses"]["figures"]["accuracy"]["value"]) == (2, 0.5)
        assert (parts["claims"]["count"], parts["claims"]["figures"]["accuracy"]["value"]) == (3, 1)


def test_one_label_serves_every_run_and_only_its_own_claim(tab, open_report, tmp_path, run_cli):
    def run(verdict):
        neighbours = [claim("refuted", "same place", 0, 6), claim("supported", "no place")]
        return [result(1, claim(verdict, "ours", 0, 6), *neighbours, signature=verdict)]

    tab.add_init_script("Storage.prototype.setItem = () => { throw new Error('forbidden'); }")
    open_report(run("refuted"), run("supported"))
    press(tab, "j t p t")
    assert "will not keep your labels" in tab.get_by_role("alert").inner_text()
    assert tab.locator(".pin[data-label]").count() == 4
    assert len(exported(tab, tmp_path / "gold.jsonl")) == 1
    printed = run_cli("eval", tmp_path / "gold.jsonl", "--json", "--results", *tmp_path.glob("[01].jsonl"))[1]
    accuracies = {one["parts"]["all"]["claims"]["figures"]["accuracy"]["value"] for one in json.loads(printed)["runs"]}
    assert accuracies == {1, 0.5}


def test_print_has_the_findings_of_every_page(tab, open_report):
    def wrong(n):
        return result(n, claim("refuted", reason=f"First fault {n}."), claim("conflicting", reason=f"Second {n}."))

    open_report([*map(wrong, range(22)), result("fine", "supported")])
    paper = " ".join(" ".join(one.get_textpage().get_text_range() for one in pypdfium2.PdfDocument(tab.pdf())).split())
    assert all(f"First fault {n}." in paper and f"Second {n}." in paper for n in range(22))
    assert "Findings: 22 of 23 responses" in paper
    assert "setup.judge" in paper
    assert "Answer fine" not in paper
