"""Expands templates from the inside out, setting infoboxes aside."""

from functools import lru_cache
from typing import NamedTuple

from localfact.sources.wikitext.call import Call, Renderer
from localfact.sources.wikitext.dates import DATES
from localfact.sources.wikitext.infobox import infobox_lines, is_infobox, looks_like_infobox
from localfact.sources.wikitext.marks import UNKNOWN, shield
from localfact.sources.wikitext.quantities import QUANTITIES
from localfact.sources.wikitext.wording import DISAMBIGUATION, SILENT, WORDING, in_language

# Text is copied once for each level around it, so bounding the depth keeps the time linear.
_DEEPEST = 16
_LONGEST_KNOWN = 100
_RENDERERS: dict[str, Renderer] = WORDING | QUANTITIES | DATES
_FUNCTIONS = {"formatnum", "lc", "uc", "lcfirst", "ucfirst"}


class Expanded(NamedTuple):
    text: str
    infoboxes: list[list[str]]
    is_disambiguation: bool


def expand_templates(text: str, title: str, language: str | None) -> Expanded:
    return _Expander(title, language).expand(text)


def _name(written: str) -> tuple[str, tuple[str, ...], bool]:
    """The name proper, the argument that a parser function has after its colon, and whether it gives no text."""
    function, colon, after = written.partition(":")
    function, first = function.strip().lower(), tuple[str, ...]()
    if colon and function in ("template", "subst"):
        written = after
    elif colon and (function in _FUNCTIONS or function.startswith("#")):
        written, first = function, (after,)
    name = " ".join(written.replace("_", " ").lower().split())
    return name, first, name not in _RENDERERS and bool(SILENT.fullmatch(name))


_known_name = lru_cache(maxsize=1 << 14)(_name)


class _Expander:
    def __init__(self, title: str, language: str | None) -> None:
        self._title = title
        self._language = language
        self._infoboxes: list[tuple[int, list[str]]] = []
        self._is_disambiguation = False
        self._in_lead = True

    def expand(self, text: str) -> Expanded:
        parts: list[str] = []
        starts: list[tuple[int, int]] = []  # of each open template: where in `parts`, and where in the page
        too_deep = 0
        for place, piece in enumerate(text.split("{{")):
            if place and len(starts) < _DEEPEST:
                starts.append((len(parts), place))
            elif place:
                too_deep += 1
                parts.append(UNKNOWN)
            is_closing = False
            for token in piece.split("}}"):
                if is_closing and too_deep:
                    too_deep -= 1
                elif is_closing and starts:
                    start, opened_at = starts.pop()
                    parts[start:] = [shield(self._render("".join(parts[start:]), opened_at))]
                parts.append(token)
                self._in_lead = self._in_lead and "\n==" not in token
                is_closing = True
        infoboxes = [lines for _, lines in sorted(self._infoboxes) if lines]
        return Expanded("".join(parts), infoboxes, self._is_disambiguation)

    def _render(self, inside: str, place: int) -> str:
        written_name, bar, rest = inside.partition("|")
        name, first, is_silent = (_known_name if len(written_name) < _LONGEST_KNOWN else _name)(written_name)
        if is_silent:
            return ""
        arguments = [*first, *rest.split("|")] if bar else [*first]
        if renderer := _RENDERERS.get(name):
            return renderer(Call.parse(name, arguments))
        call = Call.parse(name, arguments)
        if name.startswith("lang-"):
            return in_language(call if self._language in ("en", None) else call._replace(name="lang-"))
        if name.startswith("script/"):
            return call.at(0)
        if name in ("pagename", "pagenamebase"):
            return self._title
        is_foreign = self._language not in ("en", None) or not name.isascii()
        may_be_unnamed = is_foreign and self._in_lead and "\n" in inside
        if is_infobox(name) or (may_be_unnamed and looks_like_infobox(call)):
            self._infoboxes.append((place, infobox_lines(call, unless_about=None if self._in_lead else self._title)))
            return ""
        self._is_disambiguation |= bool(DISAMBIGUATION.fullmatch(name))
        is_remark = not call.filled and bool(call.named.keys() & {"date", "reason"})
        return "" if is_remark else UNKNOWN
