"""`localfact check`."""

from typing import Annotated

import typer
from typer import Option

from localfact.cli import options
from localfact.cli.display import show
from localfact.cli.output import ResultsFile
from localfact.cli.run import Input, deliver
from localfact.cli.summary import Summary, parse_bars
from localfact.cli.terminal import err
from localfact.errors import LocalfactError
from localfact.records import parse_row


def check(
    source: options.InputArgument = None,
    text: Annotated[str | None, Option(metavar="T", help="Check this response instead of a file.")] = None,
    prompt: Annotated[str | None, Option(metavar="Q", help="With --text: the question that it answers.")] = None,
    context: Annotated[str | None, Option(metavar="C", help="With --text: the text it must be faithful to.")] = None,
    index: options.IndexOption = None,
    profile: options.ProfileOption = None,
    config: options.ConfigOption = None,
    llm: options.LlmOption = None,
    llm_model: options.LlmModelOption = None,
    judge: options.JudgeOption = None,
    samples: options.SamplesOption = None,
    output: options.OutputOption = None,
    overwrite: options.OverwriteOption = False,
    as_json: options.JsonOption = False,
    limit: options.LimitOption = None,
    no_cache: options.NoCacheOption = False,
    replay: options.ReplayOption = False,
    fail_under: options.FailUnderOption = None,
) -> None:
    """Check responses, and give a verdict, a score and the evidence for each claim."""
    from localfact.engine import FactChecker

    bars = parse_bars(fail_under or [])
    if (source is None) == (text is None):
        raise LocalfactError("Name one thing to check: a file, - for standard input, or --text.")
    if text is None and (prompt is not None or context is not None):
        raise LocalfactError("--prompt and --context go with --text; in a file, make them fields of each record.")
    fields = {name: value for name, value in (("prompt", prompt), ("context", context)) if value is not None}
    given = Input(iter([parse_row({**fields, "response": text}, 1)])) if source is None else Input.open(source, limit)
    checker = FactChecker(
        index,
        profile=profile,
        config=config,
        llm=llm,
        llm_model=llm_model,
        judge=judge,
        samples=samples,
        cache=not no_cache,
        replay=replay,
    )
    results = ResultsFile(output, overwrite=overwrite, source=given.path) if output else None

    summary = Summary()
    for result in deliver(checker.check_many(given.rows), given, results, show, as_json=as_json):
        summary.add(result)
    if results:
        results.finish(checker.signature, checker.describe())
    err.print(str(summary))
    raise typer.Exit(summary.status(bars))
