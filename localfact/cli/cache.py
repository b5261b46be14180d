"""`localfact cache`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from localfact.cli.options import OverwriteOption
from localfact.cli.terminal import err, plain
from localfact.cli.writing import require_free, write_private
from localfact.errors import LocalfactError
from localfact.models import cache
from localfact.records.results import Unreadable, read_results
from localfact.types import Result, Scores

app = typer.Typer(help="Manage the model calls that are kept on disk.", no_args_is_help=True)


@app.command()
def export(
    results: Annotated[Path, Argument(metavar="RESULTS", help="What `check`, `score` or `eval` wrote with -o.")],
    output: Annotated[
        Path | None, Option("-o", "--out", metavar="FILE", help="The default is RESULTS, ending in .calls.jsonl.")
    ] = None,
    overwrite: OverwriteOption = False,
) -> None:
    """Write one run's LLM calls to a file, so that a colleague can replay it."""
    from localfact.models.llm.transfer import export_calls

    lines = export_calls(cache.CallCache(cache.calls_file(), is_needed=True), results, _lines(results))
    output = output or results.with_suffix(".calls.jsonl")
    if output.exists() and any(output.samefile(own) for own in (results, cache.calls_file())):
        raise LocalfactError(f"{output} is in use by this command; name another file with -o.")
    require_free(output, overwrite=overwrite)
    write_private(output, lines)
    err.print(plain(f"Wrote {output}. It holds checked text."))


def _lines(results: Path) -> Iterator[tuple[int, Result | Scores]]:
    for number, line in read_results(results):
        if isinstance(line, Unreadable):
            raise LocalfactError(
                f"Line {number} of {results} {line.why}; give a whole file that `check`, `score` or `eval` wrote."
            )
        yield number, line


@app.command("import")
def import_(file: Annotated[Path, Argument(metavar="FILE", help="What `cache export` wrote.")]) -> None:
    """Add a colleague's LLM calls to the cache. Only --replay reads them."""
    from localfact.models.llm.transfer import import_calls

    names, calls = import_calls(cache.CallCache(cache.calls_file(), is_needed=True), file)
    models = ", ".join(sorted(names))
    err.print(plain(f"Imported {file} (LLM calls: {calls}, to {models}); repeat the run's command with --replay."))


@app.command()
def clear() -> None:
    """Delete every kept model call."""
    path = cache.calls_file()
    try:
        size = cache.clear(path)
    except OSError as error:
        raise LocalfactError(f"Cannot delete {path} ({error.strerror}); check its permissions.") from None
    err.print(plain(f"Cleared {path} ({size / 1e6:.1f} MB)."))
