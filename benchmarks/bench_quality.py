"""The steps of bench.py that hold the prose checks against labels. Each gives Markdown."""

import hashlib
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from unittest import mock

from localfact import FactChecker
from localfact.cli.output import ResultsFile
from localfact.config import load_profile
from localfact.errors import LocalfactError
from localfact.evaluation import builtin_set
from localfact.evaluation.assessment import WHOLE, Assessment, RunFigures, assess
from localfact.evaluation.labels import Example, read_examples, with_gold_claims
from localfact.evaluation.runs import Run, run_set
from localfact.evaluation.tables import TITLES, as_text, cell, seconds, table
from localfact.index import build_index
from localfact.index.manifest import Manifest
from localfact.models.llm import LlmClient
from localfact.models.model_set import ModelSet
from localfact.records import Row, read_rows

JUDGES_ROWS = 60
_FLAGGING = ("auroc", "balanced_accuracy", "right_flagged", "recall", "calibration_error")
_DECIDING = ("score_accuracy", "undecided", "decided_accuracy", "auroc", "calibration_error")

_Line = tuple[str, str, str]  # a part of the set, a level, a figure
Runner = Callable[[str, Sequence[Example], Path | None], list[Run]]  # a set's name, rows and index, to its columns


@dataclass(frozen=True)
class Options:
    data: Path
    work: Path  # keeps indexes between runs, and the latest results
    rows: int | None = None
    llm: str | None = None
    vectors: bool = True

    def examples(self, rows: Iterable[Row], limit: int | None = None) -> list[Example]:
        return read_examples(islice(rows, min(filter(None, [self.rows, limit]), default=None)), "The set")

    def read(self, name: str) -> Iterable[Row]:
        return read_rows(self.data / "eval" / f"{name}.jsonl")

    def index(self, source: str) -> Path:
        """Built once for each content and embedder."""
        path, profile = self.data / source, load_profile()
        embedder = profile.embedder.model_dump_json() if self.vectors else ""
        digest = hashlib.sha256(path.read_bytes() + embedder.encode()).hexdigest()[:8]
        folder = self.work / f"{path.name.partition('.')[0]}-{digest}"
        try:
            Manifest.read(folder)
        except LocalfactError:
            print(f"Indexing {source}", file=sys.stderr)
            build_index([path], folder, ModelSet(profile), vectors=self.vectors, warn=lambda message: None)
        return folder

    def fm2_index(self) -> Path:
        return self.index("eval/kbqa-fm2.corpus.jsonl")


def grounded(options: Options, run: Runner, rows: int | None = None) -> str:
    examples = options.examples(options.read("grounded-ragtruth"), rows)
    columns = _assessed(examples, run("grounded-ragtruth", examples, None), by=["task"])
    parts = [part for part in _first(columns).parts if part.startswith("task=")]
    lines = [(part, "responses", name) for part in ("mean over task", *parts) for name in _FLAGGING]
    spans = [(WHOLE, "spans", name) for name in ("span_precision", "span_recall", "span_f1")]
    return _figures(columns, [*lines, (WHOLE, "responses", "calibration_error"), *spans])


def fm2(options: Options, run: Runner, rows: int | None = None) -> str:
    examples = options.examples(options.read("kbqa-fm2"), rows)
    columns = _assessed(examples, run("kbqa-fm2", examples, options.fm2_index()))
    return _figures(columns, [(WHOLE, "responses", name) for name in _DECIDING])


def factcheck(options: Options, run: Runner) -> str:
    raw, index = options.examples(options.read("kbqa-factcheck")), options.index("eval/kbqa-factcheck.corpus.jsonl")
    blocks = []
    for name, title, examples in (
        ("raw", "From the raw responses, over the gold claims that have offsets", raw),
        ("gold-claims", "With the gold claims supplied", with_gold_claims(raw)),
    ):
        columns = _assessed(examples, run(f"kbqa-factcheck-{name}", examples, index))
        blocks += [f"{title}:", _figures(columns, [(WHOLE, "claims", figure) for figure in _DECIDING])]
    return "\n\n".join(blocks)


def with_llm(options: Options) -> str:
    """Their figures with no LLM come from fit_head.py and kbqa_sets.py."""

    def run(name: str, examples: Sequence[Example], index: Path | None) -> list[Run]:
        return [_run(options, f"{name}-llm", examples, FactChecker(index, llm=options.llm))]

    steps = {"grounded-ragtruth": grounded, "kbqa-fm2": fm2, "kbqa-factcheck": factcheck}
    return "\n\n".join(f"### `{name}`\n\n{step(options, run)}" for name, step in steps.items())


def builtin(options: Options) -> str:
    examples, profile, runs = options.examples(read_rows(builtin_set.cases_path())), load_profile(), []
    with builtin_set.temporary_index(profile, vectors=options.vectors) as index:
        for key, checker in _checkers(options, index).items():
            wanted = builtin_set.readable(examples, profile, checker.describe())
            runs.append(_run(options, f"builtin-{key}", examples, checker, wanted))
    # With an LLM, both columns are of the rows that both read.
    both = assess(examples, runs, by=["language"])
    columns = [both.model_copy(update={"runs": [run]}) for run in both.runs]
    parts = [part for part in _first(columns).parts if "=" in part]
    lines = [(WHOLE, "responses", name) for name in _FLAGGING]
    text = _figures(columns, [*lines, *((part, "responses", "accuracy") for part in parts)])
    text += f" Not run, because `{profile.name}` does not read their script: {both.without_result}."
    return f"{text}\n\n{builtin_set.conclusion(both)}" if both.comparison else text


def judges(options: Options) -> str:
    examples, index = options.examples(options.read("kbqa-fm2"), JUDGES_ROWS), options.fm2_index()
    if any(len(one.row.record.claims or ()) != 1 for one in examples):
        raise LocalfactError("Each row of kbqa-fm2 must supply its response as its one claim; fetch the set again.")
    FactChecker(index, cache=False).check(**examples[0].row.fields)  # so that the first judge does not pay for loading
    columns, calls = [], []
    for judge in ("nli", "llm", "cascade"):
        checker = FactChecker(index, llm=None if judge == "nli" else options.llm, judge=judge, cache=False)
        with mock.patch.object(LlmClient, "ask", autospec=True, side_effect=LlmClient.ask) as ask:
            run = _run(options, f"judges-{judge}", examples, checker)
        calls.append(Counter(request.prompt for call in ask.call_args_list for request in call.args[1]))
        columns.append(assess(examples, [Run(f"`{judge}`", run.results, run.setup, run.batches)]))
    costs = [
        ["LLM calls to judge", *(str(count["judge"]) for count in calls), ""],
        ["LLM calls in all", *(str(count.total()) for count in calls), ""],
        ["Seconds a claim, with no cache", *(seconds(one.runs[0].seconds_a_row) for one in columns), ""],
    ]
    return _figures(columns, [(WHOLE, "responses", name) for name in _DECIDING], costs)


def _checkers(options: Options, index: Path | None) -> dict[str, FactChecker]:
    return {"cpu": FactChecker(index)} | ({"llm": FactChecker(index, llm=options.llm)} if options.llm else {})


def _run(
    options: Options, name: str, examples: Sequence[Example], checker: FactChecker, wanted: Sequence[bool] | None = None
) -> Run:
    file = ResultsFile(options.work / "results" / f"{name}.jsonl", overwrite=True, source=None)
    file.begin(checker.signature, checker.describe())
    llm = checker.describe()["llm"]
    run = run_set(as_text(llm["model"]) if llm else "`cpu`", examples, checker, wanted, file.add)
    file.finish()
    return run


def _assessed(examples: Sequence[Example], runs: Sequence[Run], by: Sequence[str] = ()) -> list[Assessment]:
    return [assess(examples, [run], by=by) for run in runs]


def _first(columns: Sequence[Assessment]) -> RunFigures:
    return columns[0].runs[0]


def _figures(columns: Sequence[Assessment], lines: Sequence[_Line], more: Sequence[list[str]] = ()) -> str:
    runs, rows = [one.runs[0] for one in columns], []
    for part, level, name in lines:
        if all(level in run.parts[part] for run in runs):
            figures = [run.parts[part][level].figures[name] for run in runs]
            baseline = "" if figures[0].baseline is None else f"{figures[0].baseline:.3f}"
            rows.append([TITLES[name] + ("" if part == WHOLE else f", {part}"), *map(cell, figures), baseline])
    counts = [
        f"{one.count} {level}, {one.wrong} wrong" for level, one in runs[0].parts[WHOLE].items() if level != "spans"
    ]
    errors = ", ".join(f"{run.errors} with {run.name}" for run in runs)
    figures = table(["Figure", *(run.name for run in runs), "Baseline"], [*rows, *more])
    return f"{figures}\n\n{'; '.join(counts)}. Rows with an error: {errors}."
