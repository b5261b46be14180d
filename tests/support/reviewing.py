"""What a reviewer does on the report's page, in either browser."""

import json

from tests.support.firefox import FirefoxTab, eventually
from tests.support.results import claim, result

_SELECT = """(() => {{
  const texts = document.createTreeWalker(document.getElementById("cards"), NodeFilter.SHOW_TEXT), words = {};
  const hasThem = (node) => node.data.includes(words) && node.parentNode.closest(".answer");
  while (texts.nextNode() && !hasThem(texts.currentNode));
  const start = texts.currentNode.data.indexOf(words);
  getSelection().setBaseAndExtent(texts.currentNode, start, texts.currentNode, start + words.length);
}})()"""


def answered(name, *parts, **given):
    """A result from the parts of its response: plain text, or a claim's verdict and text."""
    response, claims = "", []
    for part in parts:
        text = part if isinstance(part, str) else part[1]
        if not isinstance(part, str):
            claims.append(claim(part[0], text, len(response), len(response) + len(text)))
        response += f"{text} "
    return result(name, *claims, response=response.strip(), id=str(name), **given)


def press(tab, keys):
    (tab if isinstance(tab, FirefoxTab) else tab.keyboard).type(keys)


def texts(tab, selector):
    return tab.evaluate(f"[...document.querySelectorAll({json.dumps(selector)})].map((one) => one.innerText)")


def pins(tab):
    """What each claim's pin says of its labels."""
    return tab.evaluate("[...document.querySelectorAll('.pin')].map((one) => one.dataset.label ?? '')")


def select_text(tab, words):
    tab.evaluate(_SELECT.format(json.dumps(words)))


def sign_in(tab, name):
    tab.click("#reviewer")
    tab.evaluate("document.getElementById('reviewer').select()")
    press(tab, f"{name}\n")


def export(tab, path):
    """The rows of the file, which is saved at `path`."""
    if isinstance(tab, FirefoxTab):
        path.write_text(tab.download("#export"))
    else:
        with tab.expect_download() as download:
            tab.click("#export")
        download.value.save_as(path)
    return [json.loads(line) for line in path.read_text().splitlines()]


def import_labels(tab, path):
    """What the page says of it."""
    tab.evaluate("document.getElementById('message').replaceChildren()")
    tab.set_input_files("#files", path)
    return " ".join(eventually(lambda: texts(tab, "#message p")))
