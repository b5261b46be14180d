"""Exact checks that any judge's opinion must pass. A guard bars a verdict, and never makes one."""

from collections.abc import Callable
from typing import NamedTuple

from localfact.checks.prose.case import Case
from localfact.checks.prose.guards import derivation, quoting, subject, values, wording, working
from localfact.checks.prose.judges.base import Opinion
from localfact.types import Verdict

Guard = Callable[[Case, Opinion], str | None]  # gives its reason if it objects

GUARDS: list[tuple[str, Verdict, Guard]] = [
    ("citation", Verdict.SUPPORTED, quoting.cites_nothing),
    ("citation", Verdict.REFUTED, quoting.cites_nothing),
    ("gap", Verdict.REFUTED, quoting.cites_a_gap),
    ("subject", Verdict.SUPPORTED, subject.supports_another),
    ("subject", Verdict.REFUTED, subject.refutes_another),
    ("working", Verdict.SUPPORTED, working.comes_out_otherwise),
    ("working", Verdict.REFUTED, working.refutes_by_a_part),
    ("values", Verdict.SUPPORTED, values.missing_value),
    ("derivation", Verdict.SUPPORTED, derivation.wrong_derivation),
    ("spelling", Verdict.REFUTED, values.open_spelling),
    ("date", Verdict.REFUTED, values.other_date),
    ("rate", Verdict.SUPPORTED, values.other_rate),
    ("label", Verdict.SUPPORTED, wording.other_label),
    ("sense", Verdict.SUPPORTED, wording.other_sense),
    ("connective", Verdict.SUPPORTED, wording.other_connective),
    ("exception", Verdict.SUPPORTED, wording.lost_exception),
    ("certainty", Verdict.SUPPORTED, wording.lost_doubt),
]


class Objection(NamedTuple):
    guard: str
    to: Verdict
    reason: str


def objections(case: Case, opinion: Opinion) -> list[Objection]:
    return [Objection(name, verdict, reason) for name, verdict, guard in GUARDS if (reason := guard(case, opinion))]
