"""Small dumps of our own wording."""

import json
from xml.sax.saxutils import escape, quoteattr

from localfact.sources.base import Problems
from localfact.sources.formats import start_reading
from localfact.sources.streams import open_stream

HEADER = """<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" xml:lang="en">
<siteinfo><dbname>testwiki</dbname><namespaces><namespace key="1">Talk</namespace></namespaces></siteinfo>
"""
FOOTER = "</mediawiki>\n"


def page(title, text="", *, id=1, ns=0, redirect=None):
    marker = f"<redirect title={quoteattr(redirect)}/>" if redirect else ""
    return (
        f"<page><title>{escape(title)}</title><ns>{ns}</ns><id>{id}</id>{marker}<revision><id>{id}00</id>"
        "<timestamp>2021-03-04T10:00:00Z</timestamp><contributor><id>999</id></contributor>"
        f"<text>{escape(text)}</text></revision></page>\n"
    )


def dump(*pages):
    return HEADER + "".join(pages) + FOOTER


def json_lines(*rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def write(path, content):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def read(path):
    """A source's items, and the warnings that it gave."""
    warnings = []
    problems = Problems(path.name)
    problems.speak_up(warnings.append)
    with open_stream(path, problems) as stream:
        return list(start_reading(stream, problems).items), warnings


WIKI = dump(
    page("The Old Lamp", id=9, redirect="Gull Light"),
    page("Gull Light", id=8, redirect="Skerrow Lighthouse"),
    page(
        "Skerrow Lighthouse",
        "{{Infobox lighthouse|height={{cvt|41|m}}|opened={{start date|1871|6|2}}|image_size=200px}}\n"
        "'''Skerrow Lighthouse''' stands on a reef off the northern coast.\n"
        "== Keepers ==\nThe last keeper, Ines Marlow, left in 1988.",
        id=1,
    ),
    page("Tarn Valley", "The valley's farms raise 12,500 sheep.\n== Trade ==\nWool goes to market by rail.", id=2),
    page("Oda Brenn (painter)", "She was a physician before she took up the brush.", id=3),
    page("Talk:Tarn Valley", "The sheep count is doubtful.", id=4, ns=1),
)

PAPERS = """
@article{moss, title = {Counting Mosses on Wet Granite}, author = {Ada Lindqvist}, year = 2019, journal = {Bryology},
  abstract = {We find that north faces carry twice as many species.}}
@article{untitled, author = {Nobody}, year = 2020}
@article{tides, title = {Tides in Narrow Fjords}, author = {Bo Hallam}, year = 2021, journal = {Coastal Notes}}
"""
