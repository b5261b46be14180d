"""Standard error carries progress and warnings, so that standard output holds results alone."""

import re

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn, TimeRemainingColumn
from rich.text import Text

out = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
err = Console(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True)

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(text: str) -> str:
    """One line with no control characters, so that checked text cannot drive the terminal."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], " ".join(text.split()))


def warn(message: str) -> None:
    err.print(Text.assemble(("Warning: ", "yellow"), plain(message)))


def progress_bars() -> Progress:
    return Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
        TimeRemainingColumn(),
        console=err,
        redirect_stdout=out.is_terminal,
    )
