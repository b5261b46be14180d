"""The HTML report, driven in Chromium from a file as a reviewer would open it."""

import json

from localfact.types import Evidence, Note, RecordError
from tests.support.results import HOSTILE, claim, result, save, scores
from tests.support.reviewing import answered, export, import_labels, pins, press, select_text, sign_in, texts


def titles(tab):
    return [title.removeprefix("Response ") for title in texts(tab, "#cards h3")]


def test_checked_text_is_only_ever_text(tab, open_report, tmp_path):
    evidence = Evidence(text=HOSTILE, stance="refutes", title=HOSTILE, source=HOSTILE, passage=HOSTILE * 2)
    wrong = claim("refuted", HOSTILE, 3, 20, reason=HOSTILE, correction=HOSTILE, evidence=[evidence])
    wrong = wrong.model_copy(update={"details": {HOSTILE: {HOSTILE: [HOSTILE]}}})
    given = dict.fromkeys(["response", "prompt", "context", "model", HOSTILE], HOSTILE)
    line = result(HOSTILE, wrong, signature=HOSTILE, **given)
    line = line.model_copy(update={"notes": (Note(code=HOSTILE, message=HOSTILE),)})
    path = save(tmp_path / "<img src=x>.jsonl", [line], setup={HOSTILE: HOSTILE})
    open_report(path, [scores(line, **{HOSTILE: 0.5})])
    assert tab.locator(".answer").text_content().replace("✗ 1", "") == HOSTILE
    label = {"label": "false", "reviewer": HOSTILE, "time": None, "comment": HOSTILE}
    (tmp_path / "gold").write_text(json.dumps({**given, "gold": {"review": {"labels": [label]}}}))
    import_labels(tab, tmp_path / "gold")
    tab.get_by_role("button", name="Sign-off").click()
    places = ".card h3, .statement, .correction, .evidence, .stack > .labels, #leaderboard, #metrics, #runs, #errors"
    for place in [*places.split(", "), "#signatures", "#sign-off dl"]:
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
    side.get_by_text("Details").click()
    side.get_by_text("a query").wait_for()
    for text in ("inner", "It is refuted.", "deux", "It was two.", "Numbers · wiki:7 · 2024-01-02"):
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
    tab.get_by_role("button", name="Next", exact=True).click()
    assert titles(tab) == ["18", "19", "20", "21", "22"]
    press(tab, "k")
    assert tab.locator(".card:focus h3").inner_text() == "Response 17"

    tab.get_by_label("Order").select_option("Lowest bleu first")
    assert titles(tab)[:3] == ["5", "worse", "bad"]
    tab.select_option("#model", "small")
    assert titles(tab) == ["worse", "doubt"]
    tab.get_by_label("Verdict").select_option("Has a claim that may be made up")
    assert titles(tab) == ["doubt"]
    tab.get_by_label("Verdict").select_option("Any verdict")
    tab.locator("h1").click()
    press(tab, "/")
    tab.keyboard.type("NEEDLE ünï\n")
    assert titles(tab) == ["worse"]
    assert not any(pins(tab))  # typing labelled nothing
    tab.get_by_label("Search").fill("haystack")
    tab.get_by_text("No response matches").wait_for()


def test_each_filter_counts_what_the_others_keep(tab, open_report):
    broken = result(4, model="small", category="poetry").model_copy(update={"error": RecordError(message="No.")})
    lines = [
        result(1, "refuted", model="big"),
        result(2, "refuted", model="small"),
        result(3, "supported", model="big"),
    ]
    open_report([*lines, broken])
    assert [name.split()[0] for name in texts(tab, "#leaderboard tbody th")] == ["big", "small"]
    assert texts(tab, "#model option") == ["Any model", "big (2)", "small (2)"]
    tab.select_option("#verdict", "Refuted")
    assert texts(tab, "#model option") == ["Any model", "big (1)", "small (1)"]
    tab.select_option("#model", "small")
    assert texts(tab, "#verdict option")[1:3] == ["Refuted (1)", "Supported (0)"]
    assert texts(tab, "#left") == ["1 of 1 flagged claim left (1 more outside the filters)"]


def test_one_key_goes_through_the_flagged_claims_and_a_reload_keeps_the_place(tab, open_report):
    parts = [("supported", "Fine."), ("refuted", "Wrong."), ("no_evidence", "Odd.")]
    open_report([*(answered(n, *parts, model="x") for n in range(22)), answered("other", *parts, model="y")])
    tab.select_option("#model", "x")
    press(tab, "gf")
    assert texts(tab, "#left")[0].startswith("43 of 44 flagged claims left")
    assert texts(tab, "#labelled option")[1:3] == ["Not reviewed yet (22)", "Reviewed (0)"]
    press(tab, "gu")
    assert texts(tab, "#labelled option")[1:3] == ["Not reviewed yet (21)", "Reviewed (1)"]
    press(tab, "g" * 42)

    def place():
        top = tab.evaluate("Math.round(document.querySelector('.current').getBoundingClientRect().top)")
        return tab.input_value("#model"), texts(tab, ".current :is(h3, .statement)"), top

    before = place()
    assert before[:2] == ("x", ["Response 21", "Odd."])
    tab.reload()
    assert place() == before
    press(tab, "tgtg")
    assert place()[1] == ["Response 1", "Wrong."]
    assert texts(tab, "#left")[0].startswith("40 of 44")


def test_a_label_goes_where_it_was_meant(tab, open_report):
    open_report([answered(n, ("refuted", f"Wrong {n}."), model=f"f{n}") for n in range(9)])
    tab.focus("#model")
    tab.keyboard.type("GF")  # as with Caps Lock, and in a menu that has an option for the letter
    assert (pins(tab)[0], tab.input_value("#model")) == ("false", "Any model")
    press(tab, "x")
    tab.evaluate("scrollBy(0, 1200)")
    press(tab, "t")
    assert not any(pins(tab))
    press(tab, "t")
    assert pins(tab).index("true") > 1
    assert texts(tab, ".current .state") == ["Reviewed: right"]
    tab.locator(".side .false").first.dblclick()
    assert pins(tab)[0] == "false"


def test_a_reviewer_marks_what_was_passed_over_in_any_turn(tab, open_report, tmp_path):
    turns = ["Hi.", "😀 It is 5. And free.", "Really?", "😀 Yes, 5.  It never  rains."]
    messages = [{"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(turns)]
    earlier = claim("refuted", "It is 5.", details={"place": {"turn": 1, "start": 2, "end": 10}})
    open_report([result(1, earlier, claim("supported", "Yes, 5.", 2, 9), response=turns[3], messages=messages)])
    assert texts(tab, "mark") == ["It is 5.", "Yes, 5."]
    assert "turn 1" in texts(tab, ".claim header")[0]
    select_text(tab, "  It never ")
    tab.get_by_role("button", name="Mark as an error").click()
    press(tab, "cIt does, jtf.\n")
    select_text(tab, "free")
    press(tab, "mgf")
    sign_in(tab, "Ana")
    [row] = export(tab, tmp_path / "gold.jsonl")
    said = [[one.get(name) for name in ("text", "turn", "start", "comment")] for one in row["gold"]["review"]["labels"]]
    assert said == [["It never", None, 11, "It does, jtf."], ["free", 1, 15, None], ["It is 5.", 1, 2, None]]
    assert [one.get("start") for one in row["gold"]["claims"]] == [None, 11, None]
    assert import_labels(tab, tmp_path / "gold.jsonl") == "gold.jsonl: 3 labels, 0 new."
    tab.locator("mark.marked").first.click()
    press(tab, "x")
    assert texts(tab, "mark.marked") == ["It never"]


def test_labels_outlive_a_reload_and_come_back_through_eval(tab, open_report, tmp_path, run_cli):
    sums = [("refuted", "2 + 2 = 5"), ("supported", "3 × 4 = 12")]
    own = {"context": {"2": 1.0, "1": 10**20 + 1}, "ticket": 10**20 + 7, "note": "=1"}
    torn = result("torn").model_copy(update={"input": {"raw": "{torn"}})
    fine = [("supported", "1 + 1 = 2"), ("supported", "3 × 3 = 9")]
    lines = [answered("all", "😀", *sums, **own), answered("part", *fine), answered("whole", fine[0])]
    open_report([*lines, answered("none", fine[1]), torn])
    press(tab, "jfntjtjjfx")
    tab.get_by_role("group", name="The whole answer").nth(2).get_by_role("button", name="False").click()
    tab.reload()
    assert "2 + 2" not in tab.evaluate("JSON.stringify(localStorage)")
    tab.select_option("#labelled", "Labelled against the verdict")
    assert titles(tab) == ["whole"]

    tab.click("#export")
    assert "Enter your name" in texts(tab, "#message")[0]
    press(tab, "Ana\n")
    rows = export(tab, gold := tmp_path / "gold.jsonl")
    assert json.dumps({name: rows[0][name] for name in own}) == json.dumps(own)
    assert {one["reviewer"] for row in rows[:4] for one in row["gold"].pop("review")["labels"]} == {"Ana"}
    assert [row.get("gold") for row in rows] == [
        {
            "factual": False,
            "claims": [
                {"text": "2 + 2 = 5", "factual": False, "start": 2, "end": 11},
                {"text": "3 × 4 = 12", "factual": True, "start": 12, "end": 22},
            ],
        },
        {"claims": [{"text": "1 + 1 = 2", "factual": True, "start": 0, "end": 9}], "partial": True},
        {"factual": False},
        {},
        None,
    ]
    parts = json.loads(run_cli("eval", gold, "--json", "--results", tmp_path / "0.jsonl")[1])["runs"][0]["parts"]["all"]
    assert (parts["responses"]["count"], parts["responses"]["figures"]["accuracy"]["value"]) == (2, 0.5)
    assert (parts["claims"]["count"], parts["claims"]["figures"]["accuracy"]["value"]) == (3, 1)
    assert run_cli("report", tmp_path / "0.jsonl", "--labels", gold, "-o", tmp_path / "out.md")[0] == 0


def test_one_label_serves_every_run_and_only_its_own_claim(tab, open_report, tmp_path, run_cli):
    def run(verdict):
        neighbours = [claim("refuted", "same place", 0, 6), claim("supported", "no place")]
        return [result(1, claim(verdict, "ours", 0, 6), *neighbours, signature=verdict)]

    tab.add_init_script("Storage.prototype.setItem = () => { throw new Error('forbidden'); }")
    open_report(run("refuted"), run("supported"))
    press(tab, "jtpt")
    sign_in(tab, "Ana")
    assert "will not keep your labels" in tab.get_by_role("alert").inner_text()
    assert tab.locator(".pin[data-label]").count() == 4
    assert len(export(tab, tmp_path / "gold.jsonl")) == 1
    printed = run_cli("eval", tmp_path / "gold.jsonl", "--json", "--results", *tmp_path.glob("[01].jsonl"))[1]
    accuracies = {one["parts"]["all"]["claims"]["figures"]["accuracy"]["value"] for one in json.loads(printed)["runs"]}
    assert accuracies == {1, 0.5}
