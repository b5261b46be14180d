"""An assessment as Markdown, padded so that it also reads well in a terminal."""

import re
from collections.abc import Iterator, Sequence

from localfact.evaluation.assessment import WHOLE, Assessment, Level, Parts, RunFigures
from localfact.evaluation.bootstrap import Figure
from localfact.evaluation.outcomes import Flag
from localfact.types import Verdict

TITLES = {
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "right_flagged": "Right ones flagged",
    "undecided": "Undecided",
    "decided_accuracy": "Accuracy of the decided",
    "score_accuracy": "Accuracy of score >= 0.5",
    "auroc": "AUROC",
    "calibration_error": "Calibration error",
    "brier": "Brier score",
    "span_precision": "Character precision",
    "span_recall": "Character recall",
    "span_f1": "Character F1",
    "step_found": "First flag in the first wrong step",
    "as_expected": "Verdict as expected",
}
_IN_BREAKDOWNS = (
    *("balanced_accuracy", "right_flagged", "undecided", "auroc", "calibration_error"),
    *("span_precision", "span_recall", "span_f1", "as_expected"),
)
_FLAGS = {
    Flag.AUTO: "anything but supported for grounded, scientific and consistency, else refuted",
    Flag.REFUTED: "refuted",
    Flag.UNSUPPORTED: "anything but supported",
}
_IDS_SHOWN = 10
_FEWEST_GROUPS = 20
_MARKUP = re.compile(r"[\\|<`*\[\]]")


def render(assessment: Assessment) -> str:
    return "\n\n".join(_blocks(assessment))


def cell(figure: Figure, sign: str = "") -> str:
    """`sign` is "+" for a difference."""
    if figure.value is None:
        return "n/a"
    interval = "" if figure.low is None else f" ({figure.low:{sign}.2f} to {figure.high:{sign}.2f})"
    return f"{figure.value:{sign}.3f}{interval}"


def seconds(figure: Figure) -> str:
    return f"{figure.value:.3g}" + ("" if figure.low is None else f" ({figure.low:.2g} to {figure.high:.2g})")


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    widths = [max(3, *map(len, column)) for column in zip(header, *rows, strict=True)]
    lines = [header, ["-" * width for width in widths], *rows]
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)


def as_text(text: str) -> str:
    """A user's text on one line, with no markup and no control characters."""
    escaped = _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))
    return "".join(one if one.isprintable() else ascii(one)[1:-1] for one in escaped)


def _blocks(assessment: Assessment) -> Iterator[str]:
    comparison = assessment.comparison
    yield "\n".join(_coverage(assessment))
    for letter, run in zip("AB", assessment.runs, strict=False):
        yield from _run(f"{letter}: " if comparison else "", run)
    columns = [("Value", assessment.runs[0].parts, "")]
    if comparison:
        first, second = assessment.runs
        columns = [("A", first.parts, ""), ("B", second.parts, ""), ("B - A", comparison.parts, "+")]
    levels = assessment.runs[0].parts[WHOLE]
    yield from (_whole(level, columns) for level in levels)
    if len(assessment.runs[0].parts) > 1:
        yield from (_breakdown(level, columns) for level in levels)
    if comparison:
        yield f"Rows that B fixed: {_ids(comparison.fixed)}.\nRows that B broke: {_ids(comparison.broken)}."


def _coverage(assessment: Assessment) -> Iterator[str]:
    yield f"{assessment.rows} rows. Flagged means {_FLAGS[assessment.flag]}."
    yield f"Intervals are 95%, from resampling {assessment.groups} groups of rows."
    if assessment.groups < _FEWEST_GROUPS:
        yield "With so few groups they are likely too narrow."
    left_out = {
        "Rows with no result": assessment.without_result,
        "Rows with no gold": assessment.without_gold,
        "Gold claims with no place in the response, which --gold-claims would judge": assessment.unplaced_claims,
        "Wrong rows with no marked span, left out of the span figures only": assessment.unmarked_rows,
    }
    yield from (f"{what}: {count}." for what, count in left_out.items() if count)


def _run(label: str, run: RunFigures) -> Iterator[str]:
    lines = [
        f"{label}{as_text(run.name)}, signature {as_text(' and '.join(run.signatures))}.",
        f"Rows with an error: {run.errors}. Rows with a claim that was not checked: {run.not_checked}.",
    ]
    if run.seconds_a_row:
        lines.append(f"Seconds a row, loading included: {seconds(run.seconds_a_row)}.")
    if run.unexpected:
        lines.append(f"Rows with a verdict that gold does not accept: {_ids(run.unexpected)}.")
    yield "\n".join(lines)
    yield table(["Label", *Verdict], [[name, *map(str, counts.values())] for name, counts in run.verdicts.items()])


def _whole(level: Level, columns: Sequence[tuple[str, Parts, str]]) -> str:
    first = columns[0][1][WHOLE][level]
    counted = f"{first.count}{' rows' if level == 'spans' else ''}"
    title = f"{level.capitalize()}: {counted}{'' if first.wrong is None else f', {first.wrong} wrong'}"
    rows = [
        [
            TITLES[name],
            *(cell(parts[WHOLE][level].figures[name], sign) for _, parts, sign in columns),
            "" if figure.baseline is None else f"{figure.baseline:.3f}",
        ]
        for name, figure in first.figures.items()
    ]
    return table([title, *(name for name, _, _ in columns), "Baseline"], rows)


def _breakdown(level: Level, columns: Sequence[tuple[str, Parts, str]]) -> str:
    first = columns[0][1]
    names = [name for name in _IN_BREAKDOWNS if name in first[WHOLE][level].figures]
    rows = [
        [
            as_text(part) + (f", {column}" if len(columns) > 1 else ""),
            str(levels[level].count),
            *(cell(parts[part][level].figures[name], sign) for name in names),
        ]
        for part, levels in first.items()
        if part != WHOLE and level in levels
        for column, parts, sign in columns
    ]
    return table([level.capitalize(), "Count", *(TITLES[name] for name in names)], rows)


def _ids(ids: Sequence[str]) -> str:
    shown = ", ".join(map(as_text, ids[:_IDS_SHOWN])) + (", and more in --json" if len(ids) > _IDS_SHOWN else "")
    return f"{len(ids)} ({shown})" if ids else "0"
