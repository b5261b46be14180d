"""What a user's document is called in evidence."""

import re

from localfact.sources.lines import tidy
from localfact.sources.streams import Stream

# What programs write where the author gave no title.
_NO_TITLE = re.compile(r"\(?(?:untitled|anonymous|word document|document|title)\W*\d*|microsoft .*|.*\.\w{2,4}", re.I)


def title_of(stream: Stream, *candidates: str | None) -> str:
    """The first real title, or else the file's name."""
    titles = (title for candidate in candidates if (title := tidy(candidate or "")) and not _NO_TITLE.fullmatch(title))
    return next(titles, None) or tidy(stream.stem.replace("_", " ")) or stream.name


def page_source(stream: Stream, page: int | None) -> str:
    """With the fragment that opens a PDF at that page."""
    return f"{stream.name}#page={page}" if page else stream.name


def page_of(source: str) -> int | None:
    found = re.search(r"#page=(\d+)$", source)
    return int(found[1]) if found else None


def page_list(numbers: list[int]) -> str:
    """Such as "pages 2-4, 9"."""
    runs: list[list[int]] = []
    for number in numbers:
        if runs and runs[-1][-1] == number - 1:
            runs[-1][1:] = [number]
        else:
            runs.append([number])
    return ("page " if len(numbers) == 1 else "pages ") + ", ".join("-".join(map(str, run)) for run in runs)
