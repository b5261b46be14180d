"""`localfact score`."""

import math
from collections.abc import Mapping, Sequence
from typing import Annotated

import typer
from rich.console import Console
from typer import Option

from localfact.cli import options
from localfact.cli.run import Input, delivery
from localfact.cli.summary import SOME_RECORDS_FAILED
from localfact.cli.terminal import err, out, plain
from localfact.config import load_profile
from localfact.errors import LocalfactError
from localfact.records import Columns
from localfact.report.distribution import Distribution, Entry, distributions, suspects, worst
from localfact.types import Metric, Scores

_WIDEST_BAR = 40
_SUSPECTS_SHOWN_UNASKED = 20
# A profile's bar for BERTScore is about what unrelated sentences score, which rescaling moves to zero.
_RESCALED_BAR = 0.1


def score(
    source: options.InputArgument = None,
    mapped: options.MapOption = None,
    metrics: Annotated[
        str | None, Option(metavar="A,B", help=f"The default is all: {', '.join(Metric)}. `bertscore` is its three.")
    ] = None,
    idf: Annotated[bool, Option("--idf", help="Weigh BERTScore's tokens by their rarity in this input.")] = False,
    rescale: Annotated[bool, Option("--rescale", help="Rescale BERTScore so that unrelated text gives 0.")] = False,
    samples: options.SamplesOption = None,
    profile: options.ProfileOption = None,
    config: options.ConfigOption = None,
    llm: options.LlmOption = None,
    llm_model: options.LlmModelOption = None,
    output: options.OutputOption = None,
    overwrite: options.OverwriteOption = False,
    resume: options.ResumeOption = False,
    as_json: options.JsonOption = False,
    limit: options.LimitOption = None,
    no_cache: options.NoCacheOption = False,
    replay: options.ReplayOption = False,
    lowest: Annotated[
        int | None, Option("--worst", min=1, metavar="N", help="List the N lowest records by the most telling metric.")
    ] = None,
    below: Annotated[
        list[str] | None, Option(metavar="METRIC=X", help="List the records below X; may be repeated.")
    ] = None,
) -> None:
    """Compare responses with a reference or with other samples, when there is no evidence to check against."""
    from localfact.engine import FactChecker

    if source is None:
        raise LocalfactError("Name what to score: a file, or - for standard input.")
    bars = dict(map(_parse_bar, below or []))
    if resume and idf:
        raise LocalfactError("--idf weighs each record by all the others, so it cannot resume; use --overwrite.")
    given = Input.open(source, Columns.parse(mapped or []), limit, to_resume=resume)
    checker = FactChecker(
        profile=profile, config=config, llm=llm, llm_model=llm_model, samples=samples, cache=not no_cache, replay=replay
    )
    with delivery(given, Scores, output, overwrite=overwrite, resume=resume) as lines:
        run = checker.score_many(lines.rows, metrics, idf=idf, rescale=rescale)
        if absent := [name for name in bars if name not in run.metrics]:
            raise LocalfactError(f"--below names {absent[0]}, which is not being computed; add it to --metrics.")
        if lines.sample and list(lines.sample.metrics) != run.metrics:
            raise LocalfactError(f"Cannot resume {output} with other metrics; give --metrics as in its run.")
        entries = list(map(Entry.of, lines.deliver(run, run.signature, run.setup, None if as_json else _show)))
    console = err if as_json else out
    for distribution in distributions(entries):
        _draw(console, distribution)
    if lowest:
        _list_worst(console, entries, lowest)
    if bars:
        _list_suspects(console, entries, bars, len(entries))
    elif not lowest:
        defaults = load_profile(profile, config).suspect_below
        if rescale and defaults.get(Metric.BERTSCORE_F1) is not None:
            defaults = {**defaults, Metric.BERTSCORE_F1: _RESCALED_BAR}
        bars = {name: bar for name, bar in defaults.items() if bar is not None and name in run.metrics}
        _list_suspects(console, entries, bars, _SUSPECTS_SHOWN_UNASKED)
    failed = sum(entry.failed for entry in entries)
    err.print(f"Records with an error: {failed} of {len(entries)}")
    raise typer.Exit(SOME_RECORDS_FAILED if failed else 0)


def _parse_bar(text: str) -> tuple[Metric, float]:
    name, _, number = text.partition("=")
    try:
        metric, bar = Metric(name.strip().lower()), float(number)
    except ValueError:
        bar = math.nan
    if not -1 <= bar <= 1:
        raise LocalfactError(
            f"--below cannot read '{text}'; write METRIC=X, with X from -1 to 1 and one of {', '.join(Metric)}."
        )
    return metric, bar


def _show(scores: Scores) -> None:
    out.print(f"Record {plain(scores.id)}", style="bold")
    for name, value in scores.metrics.items():
        if value is not None:
            out.print(f"  {name:<20} {value:6.3f}")
    out.print("".join(f"  note, {note.code}: {plain(note.message)}\n" for note in scores.notes), style="dim")


def _draw(console: Console, distribution: Distribution) -> None:
    console.print(f"{distribution.metric}: {plain(distribution.summary)}", style="bold")
    block = "#" if console.options.ascii_only else "█"
    for one in distribution.bins:
        bar = block * math.ceil(_WIDEST_BAR * one.records / distribution.tallest)
        console.print(f"  {one.low:5.2f} to {one.high:5.2f} {one.records:>6} {bar}".rstrip())
    console.print()


def _list_worst(console: Console, entries: Sequence[Entry], count: int) -> None:
    name = next((name for name in Metric if worst(entries, name, 1)), None)
    if name is None:
        console.print("No metric was computed, so there is nothing to rank.")
        return
    lacking = sum(entry.metrics.get(name) is None for entry in entries)
    console.print(f"Worst by {name}{f' ({lacking} without it left out)' if lacking else ''}:", style="bold")
    for entry in worst(entries, name, count):
        _list(console, entry, [name])


def _list_suspects(console: Console, entries: Sequence[Entry], bars: Mapping[Metric, float], most: int) -> None:
    bars = {name: bar for name, bar in bars.items() if worst(entries, name, 1)}
    if not bars:
        console.print("No metric with a threshold was computed, so no suspects can be named.")
        return
    found = suspects(entries, bars)
    rule = " or ".join(f"{name} < {bar:g}" for name, bar in bars.items())
    console.print(f"Suspects ({rule}): {len(found)} of {len(entries)}", style="bold")
    for entry, names in found[:most]:
        _list(console, entry, names)
    if len(found) > most:
        console.print(f"  ... and {len(found) - most} more; --below lists all.")


def _list(console: Console, entry: Entry, names: Sequence[Metric]) -> None:
    values = ", ".join(f"{name} {entry.metrics[name]:.3f}" for name in names)
    console.print(f"  {plain(entry.id)}  {values}  “{plain(entry.opening)}”")
