"""How far a run is, and how long it has to go: a bar in a terminal, a line a minute in a log."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from time import monotonic

from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from localfact.cli.terminal import err, out

_SECONDS_BETWEEN_LINES = 60


@contextmanager
def record_progress(total: int | None, kept: int = 0) -> Iterator[Callable[[], None]]:
    """Gives the function to call after each new result. `kept` were there from an earlier run."""
    bar = Progress(
        BarColumn(),
        TimeElapsedColumn(),
        TextColumn("{task.description}"),
        console=err,
        transient=True,
        disable=not err.is_terminal,
        redirect_stdout=out.is_terminal,
    )
    task = bar.add_task(_status(kept, total, None), total=total, completed=kept)
    started = logged = monotonic()
    new = 0

    def advance() -> None:
        nonlocal new, logged
        new, now = new + 1, monotonic()
        # Results come a batch at a time and minutes apart, which defeats rich's estimate from the last seconds.
        seconds_each = (now - started) / new
        bar.update(task, advance=1, description=_status(kept + new, total, seconds_each))
        if not err.is_terminal and now - logged >= _SECONDS_BETWEEN_LINES:
            logged = now
            err.print(_status(kept + new, total, seconds_each))

    with bar:
        yield advance


def _status(done: int, total: int | None, seconds_each: float | None) -> str:
    if total is None:
        return f"{done:,} records"
    left = "" if seconds_each is None else f", about {timedelta(seconds=round(seconds_each * (total - done)))} left"
    return f"{done:,} of {total:,} records{left}"
