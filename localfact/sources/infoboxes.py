"""A rendered infobox as lines of "Label: value"."""

from collections.abc import Iterable
from typing import NamedTuple

from localfact.sources.lines import has_words

_BULLETS = ("•", "-", "·")
_LONGEST_HEADING = 100
_IDLE_HEADINGS = {"background information", "personal details", "personal information", "general information"}


class Field(NamedTuple):
    label: str
    value: str | None  # None for a heading


def field_lines(fields: Iterable[Field]) -> list[str]:
    """A heading goes before the fields under it. Nothing marks its end but that their bullets or figures stop."""
    lines = []
    heading, above = "", ""
    under: list[tuple[bool, bool]] = []  # of each field under the heading: whether it has a bullet, and is a figure
    for label, value in fields:
        is_bulleted, label = label.startswith(_BULLETS), label.lstrip("".join(_BULLETS) + " ").rstrip(": ")
        if value is None or (label and not value):
            name = "" if label.lower() in _IDLE_HEADINGS else label
            # One may go on in the next row: "Single by Ann Roe", "from the album Rain".
            heading = (f"{heading} {name}" if name[:1].islower() and not under else name).strip()[:_LONGEST_HEADING]
            above, under = "", []
        elif has_words(value):
            is_figure = value[0].isdigit()
            were_figures = len(under) > 1 and under[0][1] and under[-1][1] and under[1][1]
            if not is_bulleted and under and (under[-1][0] or (were_figures and not is_figure)):
                heading = ""
            under.append((is_bulleted, is_figure))
            name = " – ".join(filter(None, [heading or (above if is_bulleted else ""), label]))
            lines.append(f"{name}: {value}" if name else value)
            above = above if is_bulleted else label[:_LONGEST_HEADING]
    return lines
