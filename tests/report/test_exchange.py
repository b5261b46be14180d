"""Labels on their way between reviewers, from a page on disk."""

import csv
import json
import shutil
from contextlib import contextmanager
from pathlib import Path

import pypdfium2
import pytest

from tests.support.browser import watched_tab
from tests.support.firefox import FIREFOX, firefox
from tests.support.results import claim, result, save
from tests.support.reviewing import answered, export, import_labels, pins, press, select_text, sign_in, texts

FORMATS = Path(__file__).parents[1] / "formats"
PARTS = [
    ("refuted", "It is 12."),
    "😀 Refunds take a day.",
    ("not_in_context", "It is red."),
    ("supported", "It is new."),
]


@pytest.fixture(params=["chromium", "firefox"])
def profile_of(request, tmp_path):
    """Opens a tab that shares no storage with any other reviewer's."""
    if request.param == "chromium":
        browser = request.getfixturevalue("browser")
    elif not FIREFOX:
        pytest.skip("firefox is not on PATH")

    @contextmanager
    def opened(name):
        with watched_tab(browser) if request.param == "chromium" else firefox(tmp_path / name) as tab:
            yield tab
            assert getattr(tab, "faults", []) == []

    return opened


def labels_of(rows):
    return sorted(
        (row["model"], one["reviewer"], one.get("text", ""), one["label"] or "", one.get("comment", ""), one["time"])
        for row in rows
        for one in row.get("gold", {}).get("review", {}).get("labels", [])
    )


def test_two_reviewers_label_exchange_and_merge_with_nothing_lost(profile_of, make_report, tmp_path, run_cli):
    files = [save(tmp_path / f"{model}.jsonl", [answered(1, *PARTS, model=model, team=model * 2)]) for model in "xy"]
    page = make_report(*files)
    with profile_of("ana") as ana, profile_of("ben") as ben:
        ana.goto(page)
        press(ana, "gfcSee the list.\ngu")
        select_text(ana, "take a day")
        press(ana, "mgf")
        sign_in(ana, "Ana")
        hers = labels_of(export(ana, tmp_path / "ana.jsonl"))

        ben.goto(page)
        assert not any(pins(ben))
        sign_in(ben, "Ben")
        ben.evaluate("document.getElementById('labelled').focus()")
        press(ben, "NGTGFGTGT")  # with Caps Lock, and from a menu that has an option for the letter
        his = labels_of(export(ben, tmp_path / "ben.jsonl"))

        assert import_labels(ben, tmp_path / "ana.jsonl") == "ana.jsonl: 4 labels, 4 new."
        assert import_labels(ana, tmp_path / "ben.jsonl") == "ben.jsonl: 4 labels, 4 new."
        for tab in (ana, ben):
            tab.reload()
            assert pins(tab) == ["disputed, comment", "false", "false", "", "disputed", "true", ""]
            assert texts(tab, "#left") == ["0 of 4 flagged claims left · 2 disagreements"]
            assert labels_of(export(tab, tmp_path / "both.jsonl")) == sorted(hers + his)

        # She settles one disagreement; he ends the other by taking his label back, which an old file cannot undo.
        ana.click(".card .pin")
        assert "Ben: True" in texts(ana, ".side .others")[0]
        ana.click(".side .settle")
        export(ana, tmp_path / "ana.jsonl")
        ben.click(".card + .card .pin")
        press(ben, "x")
        assert import_labels(ben, tmp_path / "ana.jsonl") == "ana.jsonl: 8 labels, 1 new."
        rows = export(ben, tmp_path / "final.jsonl")
        assert import_labels(ana, tmp_path / "final.jsonl") == "final.jsonl: 8 labels, 1 new."
        agreed = ["false, comment", "false", "false", "", "false", "true", ""]
        assert pins(ana) == pins(ben) == agreed
        assert [(row["model"], row["team"], len(row["gold"]["claims"])) for row in rows] == [
            ("x", "xx", 3),
            ("y", "yy", 2),
        ]

        # The command merges as the pages did.
        ben.evaluate("localStorage.clear()")
        labels = [word for name in ("final", "ben", "ana") for word in ("--labels", tmp_path / f"{name}.jsonl")]
        ben.goto("about:blank")
        ben.goto(make_report(*files, *labels))
        assert pins(ben) == agreed
        sign_in(ben, "Ben")
        assert labels_of(export(ben, tmp_path / "again.jsonl")) == labels_of(rows)

    printed = run_cli("eval", tmp_path / "final.jsonl", "--json", "--results", files[1])[1]
    assert json.loads(printed)["runs"][0]["parts"]["all"]["claims"]["count"] == 2


def test_the_first_releases_labels_are_kept(tab, open_report, tmp_path):
    """Its export, and what it left in a browser. The checked rows had `gold` of their own."""
    results = tmp_path / "results.jsonl"
    lines = map(json.loads, (FORMATS / "results-1.jsonl").read_text().splitlines())
    results.write_text("".join(json.dumps({**one, "input": {**one["input"], "gold": None}}) + "\n" for one in lines))
    shutil.copy(FORMATS / "results-1.run.json", results.with_suffix(".run.json"))
    kept = (["true", "", "false", ""], ["Reviewed: right", "", "Reviewed: wrong", "Reviewed: wrong"])

    def shown():
        return pins(tab), texts(tab, ".state")

    open_report(results, "--labels", FORMATS / "gold-1.jsonl")
    assert shown() == kept
    open_report(results)
    assert import_labels(tab, FORMATS / "gold-1.jsonl") == "gold-1.jsonl: 4 labels, 4 new."
    assert shown() == kept
    tab.evaluate("localStorage.clear()")
    tab.evaluate(
        "(old) => void Object.assign(localStorage, JSON.parse(old))", (FORMATS / "browser-storage-1.json").read_text()
    )
    tab.reload()
    assert shown() == kept
    sign_in(tab, "Ana")
    before = [json.loads(line).get("gold") for line in (FORMATS / "gold-1.jsonl").read_text().splitlines()]
    after = [row.get("gold") for row in export(tab, tmp_path / "gold.jsonl")]
    assert [gold and {name: gold[name] for name in gold.keys() - {"review"}} for gold in after] == before


def test_an_old_label_vouches_for_no_earlier_turn(tab, open_report):
    messages = [{"role": "assistant", "content": text} for text in ("It is 5.", "Yes.")]
    claims = (
        claim("refuted", "It is 5.", details={"place": {"turn": 1, "start": 0, "end": 8}}),
        claim("not_checked", "Yes.", 0, 4),
    )
    open_report([result(1, *claims, response="Yes.", messages=messages, gold={"factual": True})])
    assert pins(tab) == ["", "true"]
    tab.get_by_role("button", name="Sign-off").click()
    assert "Not checked in full: 1 response." in tab.inner_text("#coverage")


def test_the_page_and_the_command_read_a_file_alike(tab, open_report, tmp_path, run_cli):
    lines = [answered(n, *PARTS) for n in "ab"]
    reworded = {"text": "The price is 12.", "start": 0, "end": 9, "factual": True}
    claims = [reworded, {"text": "a day", "factual": False}, {"text": "Nowhere.", "factual": False}]
    rows = [{**lines[1].input, "gold": {"claims": claims}}, {"response": "Another.", "gold": {"factual": True}}]
    file = tmp_path / "old.jsonl"
    file.write_text("\r\n".join([*map(json.dumps, rows), '{"response": "It is']), encoding="utf-16")
    placed = ["", "", "", "true", "false", "", ""]
    open_report(lines, "--labels", file, status=3)
    assert pins(tab) == placed
    assert "2 labels on text that is not" in tab.inner_text("#warnings")
    assert "1 row that could not be read" in tab.inner_text("#warnings")
    open_report(lines)
    assert import_labels(tab, file) == (
        "old.jsonl: 4 labels, 2 new. Left out, as their text is not in this report: 2. "
        "Left out, as they could not be read: 1 line, the first at line 3."
    )
    assert pins(tab) == placed

    # Two reviewers' old exports have the same name, and no times.
    reworded["factual"] = False
    file.write_text(json.dumps(rows[0]))
    import_labels(tab, file)
    assert pins(tab)[3] == "disputed"

    for gold, message in [(None, "holds no labels"), ({"review": {"format": 3}}, "format 3, newer")]:
        file.write_text(json.dumps({**lines[0].input, "gold": gold}))
        assert message in import_labels(tab, file)
        status, _, errors = run_cli("report", tmp_path / "0.jsonl", "--labels", file, "-o", tmp_path / "out.md")
        assert (status, message in errors) == (2, True)


def test_a_label_follows_its_claim_when_that_is_reworded(tab, open_report):
    line = answered(1, *PARTS)
    open_report([line])
    press(tab, "gt")
    claims = [one.model_copy(update={"text": f"Said: {one.text}"}) for one in line.claims]
    open_report([line.model_copy(update={"claims": tuple(claims)})])
    assert pins(tab) == ["true", "", ""]


def reviewed(name, *labels):
    said = [{"reviewer": "Ana", "time": "2026-03-01T10:00:00+01:00", **one} for one in labels]
    parts = [
        ("refuted", f"The fee of depot {name} is 12 euros a day."),
        "Refunds take a day.",
        ("supported", "It is new."),
    ]
    return answered(name, *parts, gold={"review": {"labels": said}})


@pytest.fixture
def audit():
    """The rows bring their labels with them."""

    def fee(name, label, **more):
        return {"text": f"The fee of depot {name} is 12 euros a day.", "label": label, **more}

    return [
        reviewed("overruled", fee("overruled", "true")),
        reviewed("approved", {"label": "true"}),
        reviewed("missed", fee("missed", "true"), {"text": "take a day", "label": "false", "comment": "=A week."}),
        reviewed("within", fee("within", "true"), {"text": "new", "label": "false"}),
        reviewed("disputed", fee("disputed", "true"), fee("disputed", "false", reviewer="Ben")),
        reviewed("unsure", {"start": 0, "end": 42, "label": "unsure"}),
        *(reviewed(n, fee(n, "false")) for n in range(30)),
        *(reviewed(f"open{n}") for n in range(22)),
    ]


def test_the_sign_off_is_one_page_with_the_figures_after_review(tab, open_report, audit, tmp_path):
    open_report(save(tmp_path / "a.jsonl", audit, setup={"version": "0.1.0", "indexes": [{"name": "enwiki"}]}))
    tab.get_by_role("button", name="Sign-off").click()
    [sheet] = pypdfium2.PdfDocument(tab.pdf())
    paper = " ".join(sheet.get_textpage().get_text_range().split())
    for words in (
        "58 responses; finished 2026-01-01T00:00:00; localfact 0.1.0; indexes enwiki; signature sig",
        "As checked 50.0% 58 58 0 0.0% 0 58 0",
        "After review 52.1% 61 54 2 3.4% 2 54 2",
        "flagged 58 claims: 30 confirmed wrong, 4 overruled, 1 unsure, 1 disputed, 22 not reviewed",
        "Ana · 38 labels",
        "Confirmed errors: 32",
        "“take a day” Ana: =A week.",
        "depot 29 is",
    ):
        assert words in paper
    assert sum("missed by the checker" in one for one in texts(tab, "#errors li")) == 2
    assert "depot overruled" not in paper


def test_the_spreadsheet_and_markdown_have_the_labels(audit, tmp_path, run_cli):
    for name in ("r.csv", "r.md"):
        assert run_cli("report", save(tmp_path / "a.jsonl", audit[:6]), "-o", tmp_path / name)[0] == 0
    with (tmp_path / "r.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["label"] for row in rows if row["claim_number"] == "1"] == [
        "true",
        "",
        "true",
        "true",
        "disputed",
        "unsure",
    ]
    assert {row["id"] for row in rows if row["response_label"] == "true"} == {"approved"}
    own = [(row["claim"], row["labels"]) for row in rows if not row["verdict"]]
    assert own[0] == ("take a day", "Ana: false, “=A week.”, 2026-03-01T09:00:00.000Z")
    findings = (tmp_path / "r.md").read_text()
    assert "**Right, on review** (the checker said: refuted): The fee of depot overruled" in findings
    assert "**Wrong, on review**: take a day" in findings
