"""The paste page in Chromium. The browser itself answers for the server here, with the real checker's results."""

import pytest
from playwright.sync_api import expect

from localfact import FactChecker
from localfact.report.paste import paste_page
from localfact.types import Evidence
from tests.support.results import claim, result

HOME = "http://127.0.0.1/tools/"
CHANGED = "The text has changed; check it again."
ANSWER = "😀 <script>alert(1)</script> So 3 × 4 = 12. And 2 + 2 = 5."


@pytest.fixture
def open_page(tab):
    def open_with(answer):
        page = paste_page()
        headers = {"Content-Security-Policy": page.policy, "Content-Type": "text/html"}
        tab.route(HOME, lambda route: route.fulfill(body=page.html, headers=headers))
        tab.route(HOME + "v1/check", answer)
        tab.goto(HOME)
        tab.get_by_label("Answer to check").fill(ANSWER)
        return tab

    return open_with


def checked(route):
    result = FactChecker().check(**route.request.post_data_json, category="math")
    route.fulfill(json=result.model_dump(mode="json"))


def test_an_answer_is_highlighted_and_stays_text(open_page):
    tab = open_page(checked)
    tab.get_by_label("Question").fill("Add and multiply.")
    tab.get_by_label("Context").fill("  ")
    with tab.expect_request("**/v1/check") as sent:
        tab.get_by_role("button", name="Check").click()
    assert sent.value.post_data_json == {"response": ANSWER, "prompt": "Add and multiply."}
    assert tab.locator("mark.refuted").inner_text() == "2 + 2 = 5"
    assert "<script>alert(1)</script>" in tab.locator(".answer").inner_text()
    assert "2 + 2 = 4" in tab.locator(".correction").inner_text()
    tab.locator("mark.supported").click()
    assert tab.locator(".statement").inner_text() == "3 × 4 = 12"
    assert tab.asked == [HOME, HOME + "v1/check"]


def test_a_key_is_asked_for_and_failures_are_sentences(open_page):
    def guarded(route):
        if route.request.headers.get("authorization") == "Bearer sesame":
            route.fulfill(status=429, json={"detail": "The queue is <b>full</b>; try again."})
        else:
            route.fulfill(status=401, json={"detail": "No key."})

    tab = open_page(guarded)
    assert not tab.get_by_label("API key").is_visible()
    tab.keyboard.press("Control+Enter")
    assert "needs an API key" in tab.get_by_role("alert").inner_text()
    for key, message in [("wrong", "refused that API key"), ("sesame", "The queue is <b>full</b>; try again.")]:
        tab.get_by_label("API key").fill(key)
        tab.keyboard.press("Enter")
        assert message in tab.get_by_role("alert").inner_text()
    tab.route(HOME + "v1/check", lambda route: route.abort())
    tab.get_by_role("button", name="Check").click()
    assert "did not answer" in tab.get_by_role("alert").inner_text()
    assert tab.get_by_label("Answer to check").input_value() == ANSWER


def test_a_request_can_be_cancelled_and_no_result_outlives_its_text(open_page):
    waiting = []
    tab = open_page(lambda route: waiting.append(route))
    for stop, status in [(lambda: tab.click("#cancel"), "Cancelled."), (lambda: tab.fill("#prompt", "Sum?"), CHANGED)]:
        with tab.expect_request("**/v1/check"):
            tab.click("#check")
        with tab.expect_event("requestfailed"):
            stop()
        assert (tab.inner_text("#status"), tab.is_enabled("#check"), tab.is_visible("#problem")) == (
            status,
            True,
            False,
        )
    tab.route(HOME + "v1/check", checked)
    tab.click("#check")
    tab.locator(".card").wait_for()
    tab.fill("#response", "2 + 2 = 4")
    assert (tab.inner_text("#status"), tab.locator(".card").count()) == (CHANGED, 0)


def test_on_a_phone_the_evidence_is_in_sight_and_in_its_place(open_page):
    filler = "Some more words. " * 150
    quote = Evidence(text="It costs 14.", stance="refutes", source="context", start=len(filler), end=len(filler) + 12)
    line = result(1, claim("refuted", "It costs 12.", 0, 12, evidence=[quote]))
    tab = open_page(lambda route: route.fulfill(json=line.model_dump(mode="json")))
    tab.set_viewport_size({"width": 360, "height": 640})
    tab.fill("#response", f"It costs 12. {filler}")
    tab.fill("#context", f"{filler}It costs 14. {filler}")
    tab.click("#check")
    expect(tab.locator(".answer mark")).to_be_in_viewport(ratio=1)
    expect(tab.locator(".source mark")).to_be_in_viewport(ratio=1)
    assert tab.evaluate("document.documentElement.scrollWidth") <= 360


@pytest.mark.parametrize("category", ["scientific", "math", "kbqa"])
def test_messages_name_no_option_of_the_command_line(open_page, category):
    record = {"prompt": "Tom has 3 bags of 4 apples. How many has he?", "category": category}
    line = FactChecker().check("He has 3 × 4 = 12 apples. See 'Salt and Marsh Ecology' by Lund (1962).", **record)
    assert " --" in line.model_dump_json()
    tab = open_page(lambda route: route.fulfill(json=line.model_dump(mode="json")))
    tab.click("#check")
    tab.locator(".card").wait_for()
    shown = tab.inner_text(".card")
    for pin in tab.locator(".pin").all():
        pin.click()
        shown += tab.inner_text(".side")
    assert "ask whoever runs this server" in shown
    assert "--" not in shown and "`" not in shown


def test_code_with_no_tests_asks_for_what_the_form_has(open_page):
    line = FactChecker().check("```python\ndef same(x):\n    return x\n```")
    tab = open_page(lambda route: route.fulfill(json=line.model_dump(mode="json")))
    tab.click("#check")
    assert "put examples under Question, or ask whoever runs this server to connect" in tab.inner_text(".side")
