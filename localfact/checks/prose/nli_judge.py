"""Judging by an entailment model, held to exact comparison of numbers, dates and units."""

from collections import defaultdict
from collections.abc import Generator, Sequence
from dataclasses import dataclass, replace

from localfact.checks.base import UNDECIDED_SCORE
from localfact.checks.prose import repairs
from localfact.checks.prose.repairs import Repair
from localfact.checks.prose.statement import Case, Quote, Ruling, premise, undecided
from localfact.checks.prose.subjects import is_about_another, names_in, speaks_of_subject, subject_name
from localfact.config import Thresholds
from localfact.models.pairs import Entailment, Nli
from localfact.models.shelf import Shelf
from localfact.text.words import content_words, is_negated
from localfact.types import Cause, Method, Verdict

_JOINED_QUOTES = 3
_REPAIRS_TRIED = 4
_NEAR_CERTAIN = 0.95
# Of the claim's words beyond its subject, the share that a source must have to be on the same point.
_SHARED_WORDS_TO_REFUTE = 0.3

_Pair = tuple[str, str]
# A case asks the model a few questions at a time and stops once it is decided; all cases' questions go in one batch.
_Inquiry = Generator[list[_Pair], list[Entailment], Ruling]


@dataclass(frozen=True)
class _Reading:
    quotes: tuple[Quote, ...]
    odds: Entailment


class NliJudge:
    def __init__(self, models: Shelf, thresholds: Thresholds) -> None:
        self._models = models
        self._thresholds = thresholds

    def judge(self, cases: Sequence[Case]) -> list[Ruling]:
        rulings: dict[int, Ruling] = {}
        by_model: dict[Nli, dict[int, _Inquiry]] = defaultdict(dict)
        for number, case in enumerate(cases):
            if model := self._models.nli(case.statement.text, premise(case.quotes[:_JOINED_QUOTES])):
                by_model[model][number] = self._inquire(case)
            else:
                reason = "This profile's models do not read this script; use --profile multilingual."
                rulings[number] = Ruling(
                    Verdict.UNVERIFIED, UNDECIDED_SCORE, Method.NONE, reason, (), Cause.NOT_CHECKED
                )
        for model, inquiries in by_model.items():
            rulings |= _run(model, inquiries)
        return [rulings[number] for number in range(len(cases))]

    def _inquire(self, case: Case) -> _Inquiry:
        claim, quotes = case.statement.text, tuple(case.quotes[:_JOINED_QUOTES])
        # A later quote alone is worth a question when it holds all the claim's values, or nearly all its words.
        others = [(quote,) for quote in case.quotes[1:] if _could_suffice(claim, quote)][:2]
        readings: list[_Reading] = []
        for stage in ([quotes[:1]], [quotes, *others] if len(quotes) > 1 else []):
            answers = yield [(premise(group), repairs.respelled(claim, premise(group))) for group in stage]
            readings += map(_Reading, stage, answers)
            if support := next((reading for reading in readings if self._supports(reading, claim)), None):
                return (yield from self._unless_disputed(case, support))
        refutation = yield from self._refutation(case, readings)
        return refutation or self._undecided(case, readings)

    def _supports(self, reading: _Reading, claim: str) -> bool:
        # The model knows that "Dutch" means "from the Netherlands", but it must be sure of it.
        needed = max(self._thresholds.supported, _NEAR_CERTAIN * bool(repairs.absent_names(claim, reading.quotes)))
        return reading.odds.entailment >= needed and not repairs.unconfirmed_values(claim, premise(reading.quotes))

    def _unless_disputed(self, case: Case, support: _Reading) -> _Inquiry:
        """Support stands unless another quote gives another value for the very same fact.

        Within one document that is mostly a fact that recurs, such as a title won twice. So there it counts only when
        the supporting quote has the value but not the word that goes with it, and may have it for something else.
        """
        claim, odds = case.statement.text, support.odds
        is_shaky = repairs.has_stray_value(claim, premise(support.quotes))
        sources = {quote.evidence.source for quote in support.quotes}
        disputes = [
            repair
            for quote in case.quotes
            if is_shaky or (quote.evidence.source not in sources and quote.heading in ("", support.quotes[0].heading))
            for repair in repairs.value_repairs(claim, [quote])[:1]
            if repair.is_exact and repair.fit >= 1 and content_words(repair.correction(claim)).keys() <= quote.stems
        ][:_REPAIRS_TRIED]
        answers = yield [(premise(repair.quotes), repair.hypothesis) for repair in disputes]
        for repair, answer in zip(disputes, answers, strict=True):
            if answer.entailment < _NEAR_CERTAIN:
                continue
            quotes = (*support.quotes, *repair.quotes)
            [both] = yield [(premise(quotes), claim)]
            if is_shaky and both.contradiction >= self._thresholds.refuted:
                return _repaired(claim, repair, both.contradiction)
            reason = f"The sources disagree: one bears the claim out, another says {repair.swaps[0].replacement}."
            return Ruling(Verdict.UNVERIFIED, UNDECIDED_SCORE, Method.COMPARISON, reason, quotes, Cause.CONFLICTING)
        reason = "The source bears the claim out."
        return Ruling(Verdict.SUPPORTED, odds.entailment, Method.NLI, reason, support.quotes, certainty=odds.entailment)

    def _refutation(
        self, case: Case, readings: list[_Reading]
    ) -> Generator[list[_Pair], list[Entailment], Ruling | None]:
        claim = case.statement.text
        groups = [(quote,) for quote in case.quotes if speaks_of_subject(case, [quote])]
        against = [
            reading
            for reading in readings[:2]
            if reading.odds.contradiction >= self._thresholds.refuted and speaks_of_subject(case, reading.quotes)
        ]
        doubt = max(reading.odds.contradiction for reading in readings[:2])
        tries = [repair for group in groups for repair in repairs.value_repairs(claim, group)]
        tries = [repair for repair in tries if against or (repair.is_exact and not _stated_elsewhere(case, repair))]
        tries.sort(key=lambda repair: (repair.fit < 1, not repair.quotes[0].is_summary))
        tries = tries[:_REPAIRS_TRIED]
        if against:
            tries += repairs.name_repairs(claim, against[0].quotes[:1])[:2]
        answers = yield [(premise(repair.quotes), repair.hypothesis) for repair in tries]
        tried = list(zip(tries, answers, strict=True))
        for repair, answer in tried:
            if answer.entailment >= self._thresholds.supported:
                return _repaired(claim, repair, answer.entailment if repair.is_exact else doubt)
        for reading in against:
            # When another value there ends the contradiction, that value caused it, and may belong to another fact.
            calming = [repair for repair, answer in tried if answer.contradiction < 0.5 and repair.is_exact]
            if fitting := [repair for repair in calming if repair.fit >= 1 and not _stated_elsewhere(case, repair)]:
                return _repaired(claim, fitting[0], reading.odds.contradiction)
            if not calming and _is_on_the_point(case, reading):
                # A true contradiction holds both ways round; the model's false ones mostly do not.
                [converse] = yield [(claim, reading.quotes[0].in_context)]
                if converse.contradiction >= 0.5:
                    return _contradicted(claim, reading)
        return None

    def _undecided(self, case: Case, readings: list[_Reading]) -> Ruling:
        claim, source = case.statement.text, premise(case.quotes)
        absent = [one.value.span for one in repairs.unconfirmed_values(claim, source)]
        absent += repairs.absent_names(claim, case.quotes)
        reason = "The nearest evidence neither bears the claim out nor contradicts it"
        reason += f", and does not give {', '.join(span.of(claim) for span in absent)}." if absent else "."
        widest = readings[min(1, len(readings) - 1)].odds
        lean = (0 if absent else widest.entailment) - widest.contradiction
        return undecided(case, Method.NLI, reason, lean if speaks_of_subject(case, case.quotes) else 0)


def _run(model: Nli, inquiries: dict[int, _Inquiry]) -> dict[int, Ruling]:
    rulings: dict[int, Ruling] = {}
    asked = {number: next(inquiry) for number, inquiry in inquiries.items()}
    while asked:
        answers = iter(model.judge([pair for pairs in asked.values() for pair in pairs]))
        for number, pairs in list(asked.items()):
            try:
                asked[number] = inquiries[number].send([next(answers) for _ in pairs])
            except StopIteration as end:
                rulings[number] = end.value
                del asked[number]
    return rulings


def _could_suffice(claim: str, quote: Quote) -> bool:
    words = content_words(claim).keys()
    return len(words & quote.stems) >= 0.6 * len(words) and not repairs.unconfirmed_values(claim, quote.in_context)


def _stated_elsewhere(case: Case, repair: Repair) -> bool:
    """Whether another quote has the claimed value: then it takes the model's word too to call it wrong."""
    claim = case.statement.text
    absent = [one.value.span for one in repairs.unconfirmed_values(claim, premise(case.quotes[:_JOINED_QUOTES]))]
    return not any(swap.span.overlaps(span) for swap in repair.swaps for span in absent)


def _is_on_the_point(case: Case, reading: _Reading) -> bool:
    """Whether a contradiction that no swap explains can be trusted. An index always has some sentence that jars."""
    if not case.is_closed and (
        reading.odds.contradiction < _NEAR_CERTAIN or is_about_another(case.statement, reading.quotes[0])
    ):
        return False
    words = content_words(case.statement.text).keys() - content_words(subject_name(case.statement)).keys()
    claim, nearest = case.statement.text, reading.quotes[0]
    if words <= nearest.stems and is_negated(claim) == is_negated(nearest.reading) and not names_in(claim):
        return False  # nothing differs that could be shown
    shared = max(len(words & quote.stems) for quote in reading.quotes)
    if shared >= _SHARED_WORDS_TO_REFUTE * len(words):
        return True
    return bool(subject_name(case.statement)) and len(words) <= 2 and reading.odds.contradiction >= _NEAR_CERTAIN


def _repaired(claim: str, repair: Repair, certainty: float) -> Ruling:
    method = Method.COMPARISON if repair.is_exact else Method.NLI
    ruling = Ruling(Verdict.REFUTED, 1 - certainty, method, repair.difference(claim), repair.quotes)
    return replace(ruling, correction=repair.correction(claim), certainty=certainty)


def _contradicted(claim: str, reading: _Reading) -> Ruling:
    stated = frozenset().union(*(quote.stems for quote in reading.quotes))
    absent = [word for stem, word in content_words(claim).items() if stem not in stated]
    said = f"The claim says {', '.join(absent)}; the source says instead" if absent else "The source says otherwise"
    certainty = reading.odds.contradiction
    reason = f"{said}: “{reading.quotes[0].reading}”"
    return Ruling(Verdict.REFUTED, 1 - certainty, Method.NLI, reason, reading.quotes, certainty=certainty)
