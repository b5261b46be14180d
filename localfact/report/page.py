"""A template, its styles and its scripts as one page, with a policy that lets nothing else load or run."""

import base64
import hashlib
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from localfact.report import wording

_FOLDER = Path(__file__).parent
_WORDS = {
    "verdicts": wording.VERDICTS,
    "signs": wording.SIGNS,
    "causes": wording.CAUSES,
    "categories": wording.CATEGORIES,
    "methods": wording.METHODS,
    "stances": wording.STANCES,
}


class Page(NamedTuple):
    html: str
    policy: str  # the value of a Content-Security-Policy header


def build_page(
    template: str, assets: Sequence[str], values: Mapping[str, object], *, calls_its_server: bool = False
) -> Page:
    style = _joined(["base.css", *assets], ".css")
    script = _joined(["dom.js", "sources.js", "claims.js", *assets], ".js")
    policy = (
        f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}; img-src data:; "
        + "connect-src 'self'; " * calls_its_server
        + "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )
    environment = Environment(
        loader=FileSystemLoader(_FOLDER / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["data"] = _as_data
    environment.filters["percent"] = wording.percent
    environment.filters["number"] = "{:,}".format
    environment.globals.update(words=_WORDS, count=wording.count)
    html = environment.get_template(template).render(values, style=Markup(style), script=Markup(script), policy=policy)
    # Browsers take this last directive from a header only.
    return Page(html, f"{policy}; frame-ancestors 'none'")


def _joined(names: Sequence[str], suffix: str) -> str:
    return "\n".join((_FOLDER / "assets" / name).read_text("utf-8") for name in names if name.endswith(suffix))


def _digest(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def _as_data(value: object) -> Markup:
    """JSON for a script element: without `<`, no text in it can end the element."""
    return Markup(json.dumps(value, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c"))
