"""`localfact report`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from localfact.cli import options
from localfact.cli.summary import SOME_RECORDS_FAILED
from localfact.cli.terminal import err, plain, warn
from localfact.cli.writing import require_free, write_private
from localfact.errors import LocalfactError


def report(
    sources: Annotated[list[Path], Argument(metavar="RESULTS...", help="Files that `check -o` or `score -o` wrote.")],
    output: Annotated[Path, Option("-o", "--out", metavar="OUT.html|.csv|.md", help="Write the report here.")],
    labels: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Start from the labels that a page exported; may be repeated.")
    ] = None,
    overwrite: options.OverwriteOption = False,
) -> None:
    """Turn results into a page to review and label, a spreadsheet, or Markdown, with a leaderboard by model."""
    from localfact.report.audit import Audit
    from localfact.report.markdown import as_markdown
    from localfact.report.review import as_html
    from localfact.report.spreadsheet import as_csv

    write = {".html": as_html, ".htm": as_html, ".csv": as_csv, ".md": as_markdown}.get(output.suffix.lower())
    if write is None:
        raise LocalfactError(f"There is no report like {output.name}; name a file that ends in .html, .csv or .md.")
    if output.exists() and any(source.exists() and output.samefile(source) for source in [*sources, *(labels or ())]):
        raise LocalfactError(f"{output} is an input; name another file with -o.")
    require_free(output, overwrite=overwrite)
    audit = Audit(sources, labels or ())
    write_private(output, [write(audit)])
    for warning in audit.warnings:
        warn(warning)
    err.print(f"Wrote {plain(str(output))}")
    if audit.loses_labels or any(file.unreadable for file in audit.files):
        raise typer.Exit(SOME_RECORDS_FAILED)
