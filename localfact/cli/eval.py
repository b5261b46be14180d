"""`localfact eval`."""

import json
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, nullcontext
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from localfact.cli import options
from localfact.cli.checker_options import CheckerOptions, with_checker_options
from localfact.cli.output import ResultsFile
from localfact.cli.progress import record_progress
from localfact.cli.summary import Summary, parse_bars
from localfact.cli.terminal import err, plain, warn
from localfact.cli.writing import require_free, write_private
from localfact.config import Profile, load_profile
from localfact.errors import LocalfactError
from localfact.evaluation.labels import Example, read_examples, with_gold_claims
from localfact.evaluation.outcomes import Flag
from localfact.evaluation.runs import Run, read_run, run_set
from localfact.records import Columns, read_rows
from localfact.types import Result

if TYPE_CHECKING:
    from localfact.engine import FactChecker
    from localfact.evaluation.assessment import Assessment

_BUILTIN = "builtin"


@dataclass
class _Page:
    """What is printed: text as it is ready, or one JSON object at the end."""

    as_json: bool
    fields: dict[str, Any] = field(default_factory=dict)

    def figures(self, assessment: "Assessment", key: str | None = None, heading: str = "") -> None:
        from localfact.evaluation.tables import render

        figures = assessment.model_dump(mode="json")
        self.say(
            (f"\n## {heading}\n\n" if heading else "") + render(assessment), **({key: figures} if key else figures)
        )

    def say(self, text: str, /, **fields: Any) -> None:
        self.fields |= fields
        if not self.as_json:
            print(text, flush=True)

    def close(self) -> None:
        if self.as_json:
            print(json.dumps(self.fields))


@with_checker_options
def evaluate(
    source: Annotated[str, Argument(metavar="SET", help="Records with `gold`, - for standard input, or builtin.")],
    second: Annotated[Path | None, Argument(metavar="[B]", help="After --results A: results to compare with.")] = None,
    results: Annotated[Path | None, Option(metavar="A", help="Score these saved results instead of running.")] = None,
    mapped: options.MapOption = None,
    by: Annotated[list[str] | None, Option(metavar="FIELD", help="Break down by a field; may be repeated.")] = None,
    flag: Annotated[Flag, Option(help="Which verdicts count as finding an error.")] = Flag.AUTO,
    gold_claims: Annotated[bool, Option("--gold-claims", help="Judge the labelled claims; extract none.")] = False,
    save_calibration: Annotated[
        Path | None, Option(metavar="F", help="Fit scores and thresholds to the labels, for a profile to name.")
    ] = None,
    *,
    chosen: CheckerOptions,
    output: options.OutputOption = None,
    overwrite: options.OverwriteOption = False,
    as_json: Annotated[bool, Option("--json", help="Print the figures as one JSON object.")] = False,
    limit: options.LimitOption = None,
    replay: options.ReplayOption = False,
    fail_under: options.FailUnderOption = None,
) -> None:
    """Measure verdicts and scores against `gold` labels, with 95% intervals."""
    from localfact.evaluation import builtin_set
    from localfact.evaluation.assessment import assess, require_fields

    bars, page, is_builtin = parse_bars(fail_under or []), _Page(as_json), source == _BUILTIN
    if second and not results:
        raise LocalfactError(f"There is one set to evaluate; to compare two runs, write --results A {second}.")
    if results and (chosen != CheckerOptions() or output or replay):
        raise LocalfactError("--results scores what was saved and runs nothing; leave out -o and the options of a run.")
    if second and save_calibration:
        raise LocalfactError("A calibration is fitted to one run; give --results a single file.")
    if is_builtin and chosen.index:
        raise LocalfactError("The builtin cases bring their own index; leave out --index.")
    path = builtin_set.cases_path() if is_builtin else None if source == "-" else Path(source)
    if save_calibration:
        _require_own_file(save_calibration, [path, results, output, chosen.config], overwrite=overwrite)
    # Saved results may cover rows beyond the limit.
    rows = read_rows(path, Columns.parse(mapped or []), warn)
    examples = read_examples(islice(rows, None if results else limit), source)
    runs = [read_run(saved, examples, source) for saved in (results, second) if saved]
    examples, runs = examples[:limit], [replace(run, results=run.results[:limit]) for run in runs]
    examples = with_gold_claims(examples) if gold_claims else examples
    fields = [*(["language"] if is_builtin else []), *(by or [])]
    require_fields(examples, fields)
    measure = partial(assess, examples, flag=flag, by=fields)

    if not results:
        from localfact.evaluation.fitting import require_labels

        if save_calibration:
            require_labels(examples)
        settings = load_profile(chosen.profile, chosen.config)
        if is_builtin and (chosen.llm or settings.llm.url or replay) and not (chosen.judge or settings.judge):
            chosen = replace(chosen, judge="llm")  # it is the LLM that is to be measured, whatever its examination says
        # The profile may name the very calibration that is about to be made.
        make = partial(chosen.checker, replay=replay, calibrated=not save_calibration)
        with ResultsFile(output, overwrite=overwrite, source=path) if output else nullcontext() as file:
            if is_builtin:
                runs = [_run_builtin(examples, settings, make, file, page, measure, cache=not chosen.no_cache)]
            else:
                runs = [_run(examples, make(chosen.index), f"profile {settings.name}", file)]
    if results or not is_builtin:
        page.figures(measure(runs))
    with closing(page):  # a fit that is refused must not cost the figures
        if save_calibration:
            _calibrate(examples, runs[0], save_calibration, page, measure)
    summary = Summary.of(filter(None, runs[-1].results))
    raise typer.Exit(summary.status(bars, missing=len(examples) - summary.records))


def _require_own_file(path: Path, others: Sequence[Path | None], *, overwrite: bool) -> None:
    if path.resolve() in {other.resolve() for other in others if other}:
        raise LocalfactError(f"{path} is already in use by this command; name another file with --save-calibration.")
    if path.is_dir():
        raise LocalfactError(f"{path} is a folder; give --save-calibration the name of a file.")
    require_free(path, overwrite=overwrite)


def _run(
    examples: Sequence[Example],
    checker: "FactChecker",
    name: str,
    file: ResultsFile | None = None,
    wanted: Sequence[bool] | None = None,
) -> Run:
    if file:
        file.begin(checker.signature, checker.describe())
    with record_progress(len(examples) if wanted is None else sum(wanted)) as advance:

        def keep(result: Result) -> None:
            if file:
                file.add(result)
            advance()

        run = run_set(name, examples, checker, wanted, keep)
    if file:
        file.finish()
    return run


def _run_builtin(
    examples: Sequence[Example],
    settings: Profile,
    make: "Callable[[Path | None], FactChecker]",
    file: ResultsFile | None,
    page: _Page,
    measure: "Callable[[Sequence[Run]], Assessment]",
    *,
    cache: bool,
) -> Run:
    from localfact.engine import FactChecker
    from localfact.evaluation import builtin_set

    setup = make(None).describe()  # a server that is down is reported before the index is built
    with ExitStack() as indexes:
        index = indexes.enter_context(builtin_set.temporary_index(settings))
        wanted = builtin_set.readable(examples, settings, setup)
        name = f"profile {settings.name}" + (f" with {setup['llm']['model']}" if setup["llm"] else "")
        run = _run(examples, make(index), name, file, wanted)
        page.figures(measure([run]))
        unread = Counter(one.row.fields["language"] for one, read in zip(examples, wanted, strict=True) if not read)
        if unread:
            counts = ", ".join(f"{count} {language}" for language, count in unread.items())
            text = f"\nNot run, because this profile does not read their script: {counts}. Try --profile multilingual."
            page.say(text, unread=unread)
        if not setup["llm"]:
            return run
        reference = load_profile(builtin_set.REFERENCE_PROFILE)
        if reference.embedder != settings.embedder:
            index = indexes.enter_context(builtin_set.temporary_index(reference))
        checker = FactChecker(index, profile=reference.name, cache=cache)
        wanted = builtin_set.readable(examples, reference, checker.describe())
        compared = measure([_run(examples, checker, f"profile {reference.name}", None, wanted), run])
    page.figures(compared, "against_cpu", f"Beside the {reference.name} profile")
    page.say(f"\n{builtin_set.conclusion(compared)}", conclusion=builtin_set.conclusion(compared))
    return run


def _calibrate(
    examples: Sequence[Example], run: Run, path: Path, page: _Page, measure: "Callable[[Sequence[Run]], Assessment]"
) -> None:
    from localfact.evaluation.fitting import fit

    fitted = fit(examples, run)
    write_private(path, [fitted.calibration.model_dump_json(indent=2), "\n"])
    page.figures(measure([fitted.before, fitted.after]), "calibration", "The calibration, on rows that it has not seen")
    for shortage in fitted.passed_over:
        warn(f"Not fitted, for want of labels: {shortage}.")
    err.print(f"Wrote {plain(str(path))}; name it under `calibration:` in a profile.")
