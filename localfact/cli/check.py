"""`localfact check`."""

from collections.abc import Iterable, Iterator
from typing import Annotated

import typer
from typer import Option

from localfact.cli import options
from localfact.cli.checker_options import CheckerOptions, with_checker_options
from localfact.cli.display import show
from localfact.cli.run import Input, delivery
from localfact.cli.summary import Summary, parse_bars
from localfact.cli.terminal import err, warn
from localfact.errors import LocalfactError
from localfact.records import Columns, Row, parse_row
from localfact.types import Result

_MOST_WARNINGS = 3


@with_checker_options
def check(
    source: options.InputArgument = None,
    mapped: options.MapOption = None,
    text: Annotated[str | None, Option(metavar="T", help="Check this response instead of a file.")] = None,
    prompt: Annotated[str | None, Option(metavar="Q", help="With --text: the question that it answers.")] = None,
    context: Annotated[str | None, Option(metavar="C", help="With --text: the text it must be faithful to.")] = None,
    *,
    chosen: CheckerOptions,
    output: options.OutputOption = None,
    overwrite: options.OverwriteOption = False,
    resume: options.ResumeOption = False,
    as_json: options.JsonOption = False,
    limit: options.LimitOption = None,
    replay: options.ReplayOption = False,
    fail_under: options.FailUnderOption = None,
) -> None:
    """Check responses, and give a verdict, a score and the evidence for each claim."""
    bars = parse_bars(fail_under or [])
    if (source is None) == (text is None):
        raise LocalfactError("Name one thing to check: a file, - for standard input, or --text.")
    if text is None and (prompt is not None or context is not None):
        raise LocalfactError("--prompt and --context go with --text; in a file, make them fields of each record.")
    fields = {name: value for name, value in (("prompt", prompt), ("context", context)) if value is not None}
    if source is None:
        given = Input.of(parse_row({**fields, "response": text}, 1))
    else:
        given = Input.open(source, Columns.parse(mapped or []), limit, to_resume=resume)
    checker = chosen.checker(chosen.index, replay=replay)

    summary = Summary()
    with delivery(given, Result, output, overwrite=overwrite, resume=resume) as run:
        results = checker.check_many(_warning_of_ambiguity(run.rows))
        for result in run.deliver(results, checker.signature, checker.describe(), None if as_json else show):
            summary.add(result)
    err.print(str(summary))
    raise typer.Exit(summary.status(bars))


def _warning_of_ambiguity(rows: Iterable[Row]) -> Iterator[Row]:
    said: set[str] = set()
    for row in rows:
        if row.ambiguity and row.line and row.ambiguity not in said and len(said) < _MOST_WARNINGS:
            said.add(row.ambiguity)
            warn(row.ambiguity)
        yield row
