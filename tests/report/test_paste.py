"""The paste page in Chromium. The browser itself answers for the server here, with the real checker's results."""

import pytest

from localfact import FactChecker
from localfact.report.paste import paste_page

HOME = "http://127.0.0.1/tools/"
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
