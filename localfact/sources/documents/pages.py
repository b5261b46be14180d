"""HTML files, and Markdown by way of HTML."""

import html
import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, Any

from lxml.html import defs

from localfact.files.encodings import decode
from localfact.sources.base import Block, Document, Problems
from localfact.sources.documents.naming import title_of
from localfact.sources.html import Page, read_page
from localfact.sources.lines import LINE_END, has_words, tidy
from localfact.sources.streams import Stream

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_HTML_START = re.compile(rb"\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype\s+html|html[\s>])", re.I)
_CHARSET = re.compile(rb"""<(?:meta[^<>]*charset|\?xml[^<>]*encoding)\s*=\s*["']?([\w-]+)""", re.I)
_FRONT_MATTER = re.compile(r"\s*(---|\+\+\+)[ \t]*\n((?:[\w-]+ ?[:=].*\n)(?:.*\n){0,100}?)(?:\1|\.\.\.)[ \t]*(?:\n|\Z)")
_FIELD = re.compile(r"""([\w-]+) ?[:=]\s*["']?(.*?)["']?$""")
_FOOTNOTE = re.compile(r"(?m)^\[\^([^\[\]\s]{1,30})\]:|\[\^([^\[\]\s]{1,30})\]")
_TAG_NAME = re.compile(r"</?([\w:-]+)")
_TAGS = defs.tags | {"details", "summary", "mark"}
# These would hide the rest of the file if they were only being talked about.
_HIDING_TAGS = {
    "title",
    "head",
    "script",
    "style",
    "noscript",
    "textarea",
    "select",
    "object",
    "iframe",
    "button",
    "nav",
}
_DEEPEST = 100


def is_html(head: bytes) -> bool:
    return bool(_HTML_START.match(head))


def read_html(stream: Stream, problems: Problems) -> Iterator[Document]:
    declared = _CHARSET.search(stream.head)
    text = decode(stream.whole(), problems.remark_on_file, declared[1].decode() if declared else None)
    yield from _document(stream, read_page(text, is_checked=stream.is_checked))


def read_markdown(stream: Stream, problems: Problems) -> Iterator[Document]:
    text = LINE_END.sub("\n", decode(stream.whole(), problems.remark_on_file).replace("\0", ""))
    title, fields = None, []
    if matter := _FRONT_MATTER.match(text):
        text = text[matter.end() :]
        for line in filter(has_words, map(tidy, matter[2].split("\n"))):
            field = _FIELD.match(line)
            if field and field[1].lower() == "title" and not title:
                title = field[2]
            else:
                fields.append(f"{field[1]}: {field[2]}".strip() if field else line)
    page = read_page(_markdown().render(_without_footnote_marks(text)))
    title = ": ".join(dict.fromkeys(filter(None, [title, page.title])))
    yield from _document(stream, Page(title, page.blocks + [Block("list", None, fields)] * bool(fields)))


def _without_footnote_marks(text: str) -> str:
    """A mark that no note answers is text, such as the pattern [^abc]."""
    notes = {mark[1] for mark in _FOOTNOTE.finditer(text)}
    return _FOOTNOTE.sub(lambda mark: "\n" if mark[1] else "" if mark[2] in notes else mark[0], text)


def _document(stream: Stream, page: Page) -> Iterator[Document]:
    if blocks := page.blocks or ([Block("prose", None, [page.title])] if page.title else []):
        yield Document(page.title or title_of(stream), stream.name, blocks)


@cache
def _markdown() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    def tag_or_text(renderer: Any, tokens: Any, place: int, *_: Any) -> str:
        """People write <name> for a placeholder, and mean it to be read."""
        written: str = tokens[place].content
        name = _TAG_NAME.match(written.lstrip())
        if name and name[1].lower() in _HIDING_TAGS:
            is_text = f"</{name[1]}" not in written or written.startswith("</")
        else:
            is_text = name is not None and name[1].lower() not in _TAGS and tokens[place].type == "html_inline"
        return html.escape(written) if is_text else written

    parser = MarkdownIt("commonmark", {"maxNesting": _DEEPEST}).enable(["table", "strikethrough"])
    parser.add_render_rule("html_inline", tag_or_text)
    parser.add_render_rule("html_block", tag_or_text)
    return parser
