"""Headless Chromium, in tabs that note every request and every complaint."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
_QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=[*_QUIET, "--disable-sync"])
        yield browser
        browser.close()


@contextmanager
def watched_tab(browser, **options):
    """A Playwright page. Its `asked` lists the URLs requested, and `faults` the scripts' errors and policy breaches."""
    with browser.new_context(**{"viewport": {"width": 1280, "height": 900}, **options}) as context:
        context.set_default_timeout(60_000)
        tab = context.new_page()
        tab.asked, tab.faults = [], []
        context.on("request", lambda request: tab.asked.append(request.url))
        tab.on("pageerror", lambda error: tab.faults.append(str(error)))
        tab.on("dialog", lambda dialog: (tab.faults.append(f"dialog: {dialog.message}"), dialog.dismiss()))
        tab.on("console", lambda line: "Content Security Policy" in line.text and tab.faults.append(line.text))
        yield tab
