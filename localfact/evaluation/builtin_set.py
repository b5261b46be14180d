"""The cases that ship with the package, for those who have no labels of their own."""

import json
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from localfact.config import Profile
from localfact.evaluation.assessment import WHOLE, Assessment
from localfact.evaluation.labels import Example
from localfact.evaluation.tables import cell
from localfact.index import build_index
from localfact.models.model_set import ModelSet
from localfact.types import Category, Role

FOLDER = Path(__file__).parent / "builtin"
REFERENCE_PROFILE = "cpu"

_FEWEST_DIFFERING = 6  # rows: five that all go one way do so by chance once in sixteen times


def cases_path() -> Path:
    return FOLDER / "cases.jsonl"


@contextmanager
def temporary_index(profile: Profile, *, vectors: bool = True) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="localfact-") as scratch:
        index = Path(scratch) / "builtin"
        # The corpus is in three scripts; the rows that a profile cannot read are set apart, so that needs no warning.
        sources = [FOLDER / "corpus.jsonl", FOLDER / "catalogue.bib"]
        build_index(sources, index, ModelSet(profile), vectors=vectors, warn=lambda message: None)
        yield index


def readable(examples: Sequence[Example], profile: Profile, setup: Mapping[str, Any]) -> list[bool]:
    """For each row, whether its check can read it. The exact tools and the LLM read every script."""
    by_nli = {Category.CONSISTENCY}
    if not (setup["llm"] and setup["llm"]["roles"][Role.JUDGING]):
        by_nli |= {Category.KBQA, Category.GROUNDED}
    models = ModelSet(profile)
    return [
        record is None
        or record.category not in by_nli
        or models.reads(record.response, json.dumps(record.context or "", ensure_ascii=False))
        for record in (one.row.record for one in examples)
    ]


def conclusion(compared: Assessment) -> str:
    """From an assessment of the reference profile and then the LLM."""
    reference, llm = (run.parts[WHOLE]["responses"] for run in compared.runs)
    comparison = compared.comparison
    assert comparison, "two runs were assessed"
    gain = comparison.parts[WHOLE]["responses"].figures["balanced_accuracy"]
    if gain.value is None:
        return "These rows do not have both right and wrong answers, so they cannot rank the judges; take more of them."
    # The interval is missing when every draw gives the same difference, and too narrow when few rows differ.
    may_be_nil = gain.value == 0 if gain.low is None or gain.high is None else gain.low <= 0 <= gain.high
    if may_be_nil or len(comparison.fixed) + len(comparison.broken) < _FEWEST_DIFFERING:
        finding = "does not judge measurably differently from"
    else:
        finding = "judges better than" if gain.value > 0 else "judges worse than"
    ours, theirs = (table.figures["balanced_accuracy"].value for table in (llm, reference))
    failures = f", though it failed on {errors} of them" if (errors := compared.runs[1].errors) else ""
    return (
        f"Your LLM {finding} the {REFERENCE_PROFILE} profile: balanced accuracy {ours:.3f} against {theirs:.3f}, "
        f"a difference of {cell(gain, '+')}, on the {llm.count} rows that both read{failures}."
    )
