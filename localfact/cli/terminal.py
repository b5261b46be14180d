"""Standard error carries progress and warnings, so that standard output holds results alone."""

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn, TimeRemainingColumn
from rich.text import Text

from localfact.report.visible import plain

__all__ = ["err", "out", "plain", "progress_bars", "warn"]

out = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
err = Console(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True)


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
