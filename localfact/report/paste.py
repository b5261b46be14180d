"""The page of `localfact serve`: paste an answer, and see its claims highlighted."""

from localfact.report.page import Page, build_page


def paste_page() -> Page:
    return build_page("paste.html", ["paste.css", "paste.js"], {}, calls_its_server=True)
