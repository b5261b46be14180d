"""An entailment model, and the head that was fitted for it if there is one."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from localfact.checks.prose.case import Case
from localfact.checks.prose.claims.statements import is_fragment
from localfact.checks.prose.judges.base import MOST_IF_OPPOSED, Opinion
from localfact.checks.prose.judges.head import head_of
from localfact.models.pairs import Nli, Pair
from localfact.text.lexicons import language_to_read
from localfact.text.values import respelled
from localfact.text.words import opening_pronoun
from localfact.types import Method

_WORTH_A_SECOND_READING = 0.3
_SURE_OF_A_CLAUSE = 0.95
_IF_A_FURTHER_FACT = 0.45


def by_entailment(model: Nli, cases: Sequence[Case]) -> list[Opinion]:
    head = head_of(model.spec)
    probe = head.probe if head else None
    readings = model.inspect([case.pair for case in cases], probe)
    # A sentence on something else can look like a contradiction, so one must also stand without such sentences.
    narrowed = [
        case.narrowed if seen.probabilities.contradiction > _WORTH_A_SECOND_READING else case
        for case, seen in zip(cases, readings, strict=True)
    ]
    changed = list(dict.fromkeys(one.pair for one, case in zip(narrowed, cases, strict=True) if one != case))
    again = dict(zip(changed, model.inspect(changed, probe), strict=True))
    opinions = []
    for case, narrow, seen in zip(cases, narrowed, readings, strict=True):
        holds, doubtful = head.assess(case, seen) if head else (seen.probabilities.entailment, None)
        shares = dict(
            zip(("supported", "unverified", "refuted"), (round(one, 4) for one in seen.probabilities), strict=True)
        )
        contradicted = min(seen.probabilities.contradiction, again.get(narrow.pair, seen).probabilities.contradiction)
        cited = case.bearing
        if head and case.source.is_searched:
            # A search finds look-alikes, so a contradiction refutes only as far as the head doubts the claim too.
            doubt = min(seen.probabilities.contradiction, 1 - holds)
            cited = case.quotes if contradicted < 0.5 <= doubt else cited
            contradicted = max(doubt, min(contradicted, 0.5))
        opinions.append(
            Opinion(
                Method.NLI,
                holds,
                contradicted,
                case.quotes,
                cited,
                doubtful,
                is_calibrated=head is not None,
                details={"nli_probabilities": shares},
            )
        )
    return _with_clauses(model, cases, _beside_the_evidence(model, cases, opinions))


def _beside_the_evidence(model: Nli, cases: Sequence[Case], opinions: Sequence[Opinion]) -> list[Opinion]:
    """The model takes two sentences to tell of one event, but a page tells of many."""
    opposed = {n: case for n, case in enumerate(cases) if case.source.is_searched and opinions[n].is_opposed}
    can_stand = _further_facts(model, opposed)
    # It may be the same event all the same, so the score still suffers.
    return [replace(one, contradicted=_IF_A_FURTHER_FACT) if n in can_stand else one for n, one in enumerate(opinions)]


def _with_clauses(model: Nli, cases: Sequence[Case], opinions: list[Opinion]) -> list[Opinion]:
    """A long sentence hides one wrong fact among right ones, so its most doubtful clause is read alone too."""
    clauses = {
        number: clause
        for number, (case, opinion) in enumerate(zip(cases, opinions, strict=True))
        if opinion.holds < _SURE_OF_A_CLAUSE and (clause := case.clause_with(opinion.doubtful))
    }
    alone = dict(zip(clauses, model.judge([one.pair for one in clauses.values()]), strict=True))
    # The clause's own quotes may tell of another occasion, and the others bear it out.
    opposed = {
        number: replace(clauses[number], quotes=tuple(dict.fromkeys(cases[number].quotes + clauses[number].quotes)))
        for number, read in alone.items()
        if read.contradiction >= _SURE_OF_A_CLAUSE
    }
    together = model.judge([one.pair for one in opposed.values()])
    failed = {n: clauses[n] for n, read in zip(opposed, together, strict=True) if read.entailment < 0.5}
    for number in failed.keys() - _further_facts(model, failed):
        opinions[number] = replace(
            opinions[number],
            holds=min(opinions[number].holds, MOST_IF_OPPOSED),
            contradicted=alone[number].contradiction,
            read=opposed[number].quotes,
            cited=clauses[number].quotes,
        )
    return opinions


def _further_facts(model: Nli, cases: Mapping[int, Case]) -> set[int]:
    """The numbers of those that can stand beside their evidence."""
    readings = model.judge([_as_a_further_fact(case) for case in cases.values()])
    return {number for number, read in zip(cases, readings, strict=True) if read.contradiction < 0.5}


def _as_a_further_fact(case: Case) -> Pair:
    """After "Also," a second home or prize is no contradiction to the model, while a second birthplace still is."""
    said, source = case.statement, case.pair[0]
    also = "Außerdem:" if language_to_read(said.wording, source) == "de" else "Also,"  # which is "so" in German
    # "Who wrote it? Eve Lund" is one fact. A clause has no span, and its lead only names the subject.
    is_with_lead = said.span and is_fragment(said.text) and not opening_pronoun(said.text)
    further = f"{also} {said.with_lead}" if is_with_lead else f"{said.lead} {also} {said.text}".lstrip()
    return source, respelled(further, source)
