"""The figures of one run, or of two side by side, for the whole set and for its parts."""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from localfact.errors import LocalfactError
from localfact.evaluation import measures, outcomes
from localfact.evaluation.bootstrap import Bootstrap, Estimate, Figure
from localfact.evaluation.labels import Example
from localfact.evaluation.outcomes import Flag
from localfact.evaluation.runs import Run
from localfact.types import Cause, Frozen, Result, Verdict

ASSESSMENT_FORMAT = 1
WHOLE = "all"

Level = Literal["responses", "claims", "spans", "verdicts"]


class Table(Frozen):
    count: int
    wrong: int | None  # by the labels
    figures: dict[str, Figure]


Parts = dict[str, dict[Level, Table]]  # keyed "all", "FIELD=value" and "mean over FIELD"


class RunFigures(Frozen):
    name: str
    signatures: list[str]
    verdicts: dict[str, dict[Verdict, int]]  # by label: right, wrong, unlabelled
    errors: int
    not_checked: int  # rows with such a claim
    unexpected: list[str]  # the ids of rows whose verdict is not among `gold.verdicts`
    seconds_a_row: Figure | None
    parts: Parts


class Comparison(Frozen):
    """The second run less the first."""

    parts: Parts
    fixed: list[str]
    broken: list[str]


class Assessment(Frozen):
    format: int = ASSESSMENT_FORMAT
    flag: Flag
    rows: int
    without_result: int
    without_gold: int
    unplaced_claims: int
    unmarked_rows: int  # wrong ones that the span figures leave out
    groups: int
    runs: list[RunFigures]
    comparison: Comparison | None


@dataclass(frozen=True)
class _Estimates:
    count: int
    wrong: int | None
    by_name: Mapping[str, Estimate]


_Parts = dict[str, dict[Level, _Estimates]]


class _Scored:
    """One run's outcomes, keyed by row."""

    def __init__(self, examples: Sequence[Example], results: Sequence[Result], flag: Flag) -> None:
        self.examples, self.results = examples, results
        pairs = list(enumerate(zip(examples, results, strict=True)))
        self.responses = {row: found for row, pair in pairs if (found := outcomes.of_response(*pair, flag))}
        self.claims = {
            (row, position): found
            for row, pair in pairs
            for position, found in enumerate(outcomes.of_claims(*pair, flag))
            if found
        }
        self.overlaps = {row: overlap for row, pair in pairs if (overlap := outcomes.of_characters(*pair, flag))}
        self.expected = {
            row: result.verdict in one.gold.verdicts for row, (one, result) in pairs if one.gold and one.gold.verdicts
        }

    def is_right(self, row: int) -> bool | None:
        if row in self.expected:
            return self.expected[row]
        return self.responses[row].flagged != self.responses[row].factual if row in self.responses else None

    def measure(self, rows: set[int], bootstrap: Bootstrap) -> dict[Level, _Estimates]:
        levels: dict[Level, _Estimates] = {}
        judged: dict[Level, dict[tuple[int, int], outcomes.Outcome]] = {
            "responses": {(row, 0): one for row, one in self.responses.items() if row in rows},
            "claims": {key: one for key, one in self.claims.items() if key[0] in rows},
        }
        for level, items in judged.items():
            if items:
                wrong = sum(not one.factual for one in items.values())
                levels[level] = _Estimates(len(items), wrong, measures.of_outcomes(items, bootstrap))
        overlaps = {row: one for row, one in self.overlaps.items() if row in rows}
        if marked := sum(bool(one.wrong) for one in overlaps.values()):
            levels["spans"] = _Estimates(len(overlaps), marked, measures.of_overlaps(overlaps, bootstrap))
        if expected := {row: hit for row, hit in self.expected.items() if row in rows}:
            golds = filter(None, (self.examples[row].gold for row in expected))
            commonest = max(Counter(verdict for gold in golds for verdict in set(gold.verdicts)).values())
            share = measures.of_share(expected, bootstrap, commonest / len(expected))
            levels["verdicts"] = _Estimates(len(expected), None, {"as_expected": share})
        return levels


def assess(
    examples: Sequence[Example], runs: Sequence[Run], *, flag: Flag = Flag.AUTO, by: Sequence[str] = ()
) -> Assessment:
    """Two runs are both measured on the rows and claims that both cover."""
    require_fields(examples, by)
    covered = [row for row in range(len(examples)) if all(run.results[row] for run in runs)]
    kept = [examples[row] for row in covered]
    if not any(one.gold for one in kept):
        names = " and ".join(run.name for run in runs)
        raise LocalfactError(f"No labelled row has a result in {names}; check the labelled rows first.")
    scored = [_Scored(kept, list(filter(None, (run.results[row] for row in covered))), flag) for run in runs]
    placed = set.intersection(*(set(one.claims) for one in scored))
    for one in scored:
        one.claims = {key: outcome for key, outcome in one.claims.items() if key in placed}
    bootstrap = Bootstrap([one.group for one in kept])
    splits = {field: _split(scored[0], field) for field in dict.fromkeys(["category", *by])}
    if len(splits["category"]) == 1:
        del splits["category"]
    parts = [_measure_parts(one, splits, bootstrap) for one in scored]
    has_spans = "spans" in parts[0][WHOLE]
    return Assessment(
        flag=flag,
        rows=len(examples),
        without_result=len(examples) - len(kept),
        without_gold=sum(one.gold is None for one in kept),
        unplaced_claims=sum(len(one.gold.claims) for one in kept if one.gold) - len(placed),
        unmarked_rows=len(scored[0].responses.keys() - scored[0].overlaps.keys()) if has_spans else 0,
        groups=bootstrap.group_count,
        runs=list(map(_run_figures, runs, scored, parts)),
        comparison=_compare(scored, parts) if len(runs) == 2 else None,
    )


def require_fields(examples: Sequence[Example], fields: Sequence[str]) -> None:
    for field in fields:
        if field != "category" and all(_field(one, field) is None for one in examples):
            raise LocalfactError(f"No row has the field '{field}'; give --by one that the set has, such as model.")


def _field(example: Example, name: str) -> object:
    """A dot reaches into an object, as in gold.kind."""
    if name in example.row.fields:
        return example.row.fields[name]
    value: object = example.row.fields
    for key in name.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _split(scored: _Scored, field: str) -> dict[str, set[int]]:
    rows: dict[str, set[int]] = defaultdict(set)
    for row, (example, result) in enumerate(zip(scored.examples, scored.results, strict=True)):
        value = outcomes.category_of(example, result) if field == "category" else _field(example, field)
        if example.gold:
            rows[f"{field}={value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"].add(row)
    return dict(sorted(rows.items()))


def _measure_parts(scored: _Scored, splits: Mapping[str, Mapping[str, set[int]]], bootstrap: Bootstrap) -> _Parts:
    parts = {WHOLE: scored.measure(set(range(len(scored.results))), bootstrap)}
    for field, split in splits.items():
        own = {name: scored.measure(rows, bootstrap) for name, rows in split.items()}
        by_level = {level: [one[level] for one in own.values() if level in one] for level in parts[WHOLE]}
        parts |= own | {f"mean over {field}": {level: _mean(tables) for level, tables in by_level.items() if tables}}
    return parts


def _mean(tables: Sequence[_Estimates]) -> _Estimates:
    """Undefined where one part's figure is: a mean over the rest would pass for a mean over all."""
    shared = [name for name in tables[0].by_name if all(name in table.by_name for table in tables)]
    wrong = None if tables[0].wrong is None else sum(table.wrong or 0 for table in tables)
    means = {name: Estimate.mean([table.by_name[name] for table in tables]) for name in shared}
    return _Estimates(sum(table.count for table in tables), wrong, means)


def _tables(parts: _Parts) -> Parts:
    def table(one: _Estimates) -> Table:
        figures = {name: estimate.figure() for name, estimate in one.by_name.items()}
        return Table(count=one.count, wrong=one.wrong, figures=figures)

    return {part: {level: table(one) for level, one in levels.items()} for part, levels in parts.items()}


def _run_figures(run: Run, scored: _Scored, parts: _Parts) -> RunFigures:
    verdicts: dict[str, Counter[Verdict]] = {"right": Counter(), "wrong": Counter(), "unlabelled": Counter()}
    for row, result in enumerate(scored.results):
        label = "unlabelled" if row not in scored.responses else "right" if scored.responses[row].factual else "wrong"
        verdicts[label][result.verdict] += 1
    return RunFigures(
        name=run.name,
        signatures=sorted({result.signature for result in scored.results}),
        verdicts={label: {one: counts[one] for one in Verdict} for label, counts in verdicts.items() if counts},
        errors=sum(result.error is not None for result in scored.results),
        not_checked=sum(any(one.cause is Cause.NOT_CHECKED for one in result.claims) for result in scored.results),
        unexpected=[scored.examples[row].row.id for row, hit in scored.expected.items() if not hit],
        seconds_a_row=measures.seconds_a_row(run.batches).figure() if run.batches else None,
        parts=_tables(parts),
    )


def _compare(scored: Sequence[_Scored], parts: Sequence[_Parts]) -> Comparison:
    def less(after: _Estimates, before: _Estimates) -> _Estimates:
        changes = {name: estimate - before.by_name[name] for name, estimate in after.by_name.items()}
        return _Estimates(after.count, after.wrong, changes)

    first, second = scored
    moves = [(one.row.id, first.is_right(row), second.is_right(row)) for row, one in enumerate(first.examples)]
    differences = {
        part: {level: less(one, parts[0][part][level]) for level, one in levels.items()}
        for part, levels in parts[1].items()
    }
    return Comparison(
        parts=_tables(differences),
        fixed=[name for name, before, after in moves if after and not before],
        broken=[name for name, before, after in moves if before and not after],
    )
