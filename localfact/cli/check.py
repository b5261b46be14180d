"""`localfact check`."""

import re
from itertools import chain, islice
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from localfact.cli.display import show
from localfact.cli.options import ConfigOption, ProfileOption
from localfact.cli.output import ResultsFile
from localfact.cli.summary import Summary
from localfact.cli.terminal import err, progress_bars
from localfact.config import JudgeKind
from localfact.errors import LocalfactError
from localfact.records import parse_row, read_rows

BELOW_THE_BAR = 1
SOME_RECORDS_FAILED = 3


def check(
    source: Annotated[
        str | None,
        Argument(metavar="INPUT", help="JSON Lines, JSON, a .txt, .md or .bib file, or - for standard input."),
    ] = None,
    text: Annotated[str | None, Option(metavar="T", help="Check this response instead of a file.")] = None,
    prompt: Annotated[str | None, Option(metavar="Q", help="With --text: the question that it answers.")] = None,
    context: Annotated[str | None, Option(metavar="C", help="With --text: the text it must be faithful to.")] = None,
    index: Annotated[list[Path] | None, Option(metavar="DIR", help="An index to search; may be repeated.")] = None,
    profile: ProfileOption = None,
    config: ConfigOption = None,
    llm: Annotated[str | None, Option(metavar="URL", help="A local OpenAI-compatible server.")] = None,
    llm_model: Annotated[str | None, Option(metavar="NAME", help="Its model, when it serves several.")] = None,
    judge: Annotated[JudgeKind | None, Option(help="Who judges prose: llm with an LLM, else nli.")] = None,
    output: Annotated[Path | None, Option("-o", "--out", metavar="OUT.jsonl", help="Write results here.")] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace OUT.jsonl if it exists.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print results as JSON Lines.")] = False,
    limit: Annotated[int | None, Option(min=1, metavar="N", help="Check the first N records only.")] = None,
    no_cache: Annotated[bool, Option("--no-cache", help="Keep no model calls on disk (as is the case now).")] = False,
    fail_under: Annotated[
        list[str] | None, Option(metavar="claims=X|responses=X", help="Exit with 1 when factuality is below X.")
    ] = None,
) -> None:
    """Check responses, and give a verdict, a score and the evidence for each claim."""
    from localfact.engine import FactChecker

    bars = dict(map(_parse_bar, fail_under or []))
    if (source is None) == (text is None):
        raise LocalfactError("Name one thing to check: a file, - for standard input, or --text.")
    if text is None and (prompt is not None or context is not None):
        raise LocalfactError("--prompt and --context go with --text; in a file, make them fields of each record.")
    path = None if source in (None, "-") else Path(str(source))
    given = {name: value for name, value in (("prompt", prompt), ("context", context)) if value is not None}
    rows = islice(read_rows(path) if text is None else iter([parse_row({**given, "response": text}, 1)]), limit)
    first = next(rows)  # unreadable input is reported before anything slow starts
    checker = FactChecker(index, profile=profile, config=config, llm=llm, llm_model=llm_model, judge=judge)
    results = ResultsFile(output, overwrite=overwrite, source=path) if output else None
    total = sum(1 for _ in islice(read_rows(path), limit)) if path and path.is_file() else None

    summary = Summary()
    with progress_bars(transient=True) as progress:
        for result in progress.track(checker.check_many(chain([first], rows)), total, description="Checking"):
            summary.add(result)
            if results:
                results.add(result)
            if as_json:
                print(result.model_dump_json(), flush=True)
            elif not results:
                show(result)
    if results:
        results.finish(checker.signature, checker.describe())
    err.print(str(summary))
    raise typer.Exit(_status(summary, bars))


def _parse_bar(text: str) -> tuple[str, float]:
    found = re.fullmatch(r"(claims|responses)=(0?\.\d+|0|1(?:\.0+)?)", text)
    if found is None:
        raise LocalfactError(f"--fail-under cannot read '{text}'; write claims=X or responses=X, with X from 0 to 1.")
    return found[1], float(found[2])


def _status(summary: Summary, bars: dict[str, float]) -> int:
    if summary.failed_records:
        return SOME_RECORDS_FAILED
    # A run that judged nothing has not shown that it meets a bar.
    is_below = any((summary.factuality()[level] or 0) < bar for level, bar in bars.items())
    return BELOW_THE_BAR if is_below else 0
