"""An entailment model, and the head that was fitted for it if there is one."""

from collections.abc import Sequence
from dataclasses import replace

from localfact.checks.prose.case import Case
from localfact.checks.prose.judges.base import Opinion
from localfact.checks.prose.judges.head import head_of
from localfact.models.pairs import Nli
from localfact.types import Method

_WORTH_A_SECOND_READING = 0.3
_SURE_OF_A_CLAUSE = 0.95
_UNDECIDED = 0.45


def by_entailment(model: Nli, cases: Sequence[Case]) -> list[Opinion]:
    head = head_of(model.spec)
    probe = head.probe if head else None
    readings = model.inspect([case.as_pair() for case in cases], probe)
    # A sentence on something else can look like a contradiction, so one must also stand without such sentences.
    narrowed = [
        case.narrowed if seen.probabilities.contradiction > _WORTH_A_SECOND_READING else case
        for case, seen in zip(cases, readings, strict=True)
    ]
    changed = list(dict.fromkeys(one.as_pair() for one, case in zip(narrowed, cases, strict=True) if one != case))
    again = dict(zip(changed, model.inspect(changed, probe), strict=True))
    opinions = []
    for case, narrow, seen in zip(cases, narrowed, readings, strict=True):
        holds, doubtful = head.assess(case, seen) if head else (seen.probabilities.entailment, None)
        shares = dict(
            zip(("supported", "unverified", "refuted"), (round(one, 4) for one in seen.probabilities), strict=True)
        )
        opinions.append(
            Opinion(
                Method.NLI,
                holds,
                min(seen.probabilities.contradiction, again.get(narrow.as_pair(), seen).probabilities.contradiction),
                case.quotes,
                case.bearing,
                doubtful,
                is_calibrated=head is not None,
                details={"nli_probabilities": shares},
            )
        )
    # A long sentence hides one wrong fact among right ones, so its most doubtful clause is read alone too.
    clauses = {
        number: clause
        for number, (case, opinion) in enumerate(zip(cases, opinions, strict=True))
        if opinion.holds < _SURE_OF_A_CLAUSE and (clause := case.clause_with(opinion.doubtful))
    }
    for (number, clause), probabilities in zip(
        clauses.items(), model.judge([one.as_pair() for one in clauses.values()]), strict=True
    ):
        if probabilities.contradiction >= _SURE_OF_A_CLAUSE:
            first = opinions[number]
            opinions[number] = replace(
                first,
                holds=min(first.holds, _UNDECIDED),
                contradicted=probabilities.contradiction,
                read=tuple(dict.fromkeys(first.read + clause.quotes)),
                cited=clause.quotes,
            )
    return opinions
