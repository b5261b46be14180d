"""Evidence in its place, in Chromium."""

import json

from playwright.sync_api import expect

from localfact.types import Evidence
from tests.support.results import claim, result
from tests.support.reviewing import texts

TABLE = [["Plan", "Seats"], ["Free", "1"], ["Basic", "14"]]


def quoting(name, context, text, source="context", within=None):
    start = (within or str(context)).find(text) if isinstance(within or context, str) else -1
    place = {"start": start, "end": start + len(text)} if start >= 0 else {}
    evidence = Evidence(text=text, stance="refutes", source=source, **place)
    return result(name, claim("refuted", evidence=[evidence], category="grounded"), context=context)


def test_a_long_context_is_scrolled_to_the_quotation_with_what_follows(tab, open_report):
    lines = [f"😀 Line {n} says little." for n in range(900)]
    lines[600] = "The fee is 14. That was withdrawn."
    text = "\n".join(lines)
    open_report([quoting(1, ["Another text.", text], "The fee is 14.", "context[1]", text)])
    expect(tab.locator(".source mark")).to_have_text("The fee is 14.")
    tab.locator(".source").scroll_into_view_if_needed()
    expect(tab.get_by_text("That was withdrawn.")).to_be_in_viewport(ratio=1)
    assert "Line 300 " not in tab.inner_text(".source")
    tab.locator(".more").first.click()
    assert "Line 300 " in tab.inner_text(".source")


def test_tables_are_tables_and_prose_is_not(tab, open_report):
    written = [
        "Plans\n\n| Plan | Seats |\n|:--|--:|\n| Free | 1 |\n| Basic | 14 |\n\nNo tax.",
        *("\r\n".join(map(separator.join, TABLE)) for separator in ",;\t"),
    ]
    records = [{"Plan": "Free", "Seats": 1}, {"Plan": "Basic", "Seats": 14}]
    prose = "It rose to 1,400.\nThen 2,000, or so.\nThen 3,000."
    open_report(
        [
            *(quoting(n, text, "14") for n, text in enumerate(written)),
            quoting("records", records, '"Seats": 14', "context[1].Seats"),
            quoting("rows", json.dumps(TABLE), "14", "context[2][1]", "14"),
            quoting("prose", prose, "2,000"),
        ]
    )
    read = "tables => tables.map(one => [...one.rows].map(row => [...row.cells].map(cell => cell.innerText.trim())))"
    assert tab.locator(".source table").evaluate_all(read) == [TABLE] * 6
    assert texts(tab, ".source td mark") == ["14"] * 6
    assert texts(tab, ".source")[-1] == prose


def test_json_is_laid_out_with_its_field_marked(tab, open_report):
    context = {"order": 10**20 + 1, "a": {"tables": 14, "wifi": "no"}, "tables": 14}
    lines = [
        quoting(1, context, '"tables": 14', "context.a.tables"),
        quoting(2, context, '"wifi": "no"', "context.a.wifi"),
    ]
    open_report(lines)
    assert texts(tab, ".source")[0].split() == f"order {10**20 + 1} a tables 14 wifi no tables 14".split()
    assert texts(tab, ".source mark") == texts(tab, ".branch mark") == ["14", "no"]


def test_an_index_shows_the_passage_and_a_quotation_with_no_place_is_still_shown(tab, open_report):
    passage = "😀 It has nine arches. It opened in 1902. That date is a myth."
    found = [
        Evidence(text=text, stance=stance, source="wiki:7", title="Lune", index="wiki", passage=passage)
        for text, stance in [("It has nine arches.", "neutral"), ("It opened in 1902.", "supports")]
    ]
    lost = Evidence(text="Not there.", stance="refutes", source="context", start=0, end=10)
    claims = claim("refuted", evidence=[*found, lost], details={"read_as": "The viaduct opened in 1902."})
    open_report([result(1, claims, context="Other words altogether.")])
    assert texts(tab, ".source") == [passage, "Other words altogether."]
    assert texts(tab, ".source mark.supports") == ["It opened in 1902."]
    assert texts(tab, "blockquote") == ["Not there."]
    assert "Read as: The viaduct opened in 1902." in tab.inner_text(".side")
