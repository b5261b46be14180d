"""Judging by an entailment model and its fitted head, held to exact comparison of numbers, dates and units."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from localfact.checks.prose import repairs
from localfact.checks.prose.case import Case, Quote, Ruling, premise, undecided, unread
from localfact.checks.prose.evidence.selection import worth_reading
from localfact.checks.prose.guards.subject import is_own_page, speaks_of_subject
from localfact.checks.prose.guards.wording import find_slip
from localfact.checks.prose.judges.head import Head, head_of
from localfact.checks.prose.judges.inquiry import BEYOND_DOUBT, NEAR_CERTAIN, Inquiry, Reading, hold
from localfact.checks.prose.refutation import refute, repaired
from localfact.config import Thresholds
from localfact.models.pairs import Nli
from localfact.models.shelf import Shelf
from localfact.text.words import content_words
from localfact.types import UNDECIDED_SCORE, Cause, Method, Verdict

_DISPUTES_TRIED = 4
_A_HAIR = 0.01


class NliJudge:
    def __init__(self, models: Shelf, thresholds: Thresholds) -> None:
        self._models = models
        self._thresholds = thresholds

    def judge(self, cases: Sequence[Case]) -> list[Ruling]:
        rulings: dict[int, Ruling] = {}
        by_model: dict[Nli, dict[int, Inquiry[Ruling]]] = defaultdict(dict)
        for number, case in enumerate(cases):
            quotes = worth_reading(case)
            if model := self._models.nli(case.statement.text, premise(quotes)):
                by_model[model][number] = self._inquire(case, quotes, head_of(model.spec))
            else:
                rulings[number] = unread()
        for model, inquiries in by_model.items():
            head = head_of(model.spec)
            rulings |= hold(inquiries, partial(model.inspect, probe=head.probe if head else None))
        return [rulings[number] for number in range(len(cases))]

    def _inquire(self, case: Case, quotes: tuple[Quote, ...], head: Head | None) -> Inquiry[Ruling]:
        hypothesis = repairs.respelled(case.statement.text, premise(quotes))
        [seen] = yield [(premise(quotes), hypothesis)]
        odds = seen.odds
        if head:
            holds, doubtful = head.assess(case, quotes, hypothesis, seen)
            reading = Reading(quotes, odds, holds, doubtful and doubtful.of(hypothesis))
        else:
            reading = Reading(quotes, odds, odds.entailment + odds.neutral * case.score_of_silence / 2)
        is_supported = self._supports(case, reading)
        if is_supported and (slip := find_slip(case.statement.text, premise(quotes))):
            ruling = replace(undecided(case, Method.COMPARISON, slip), quotes=quotes)
        elif is_supported:
            ruling = yield from self._unless_disputed(case, reading)
        else:
            ruling = (yield from refute(case, reading, self._thresholds)) or self._undecided(case, reading)
        shares = dict(zip(("supported", "unverified", "refuted"), (round(one, 4) for one in odds), strict=True))
        return replace(
            ruling,
            details={"nli_probabilities": shares, **ruling.details},
            is_calibrated=head is not None and ruling.score == reading.holds,
        )

    def _supports(self, case: Case, reading: Reading) -> bool:
        claim = case.statement.text
        if reading.holds < self._thresholds.supported or reading.odds.contradiction >= BEYOND_DOUBT:
            return False
        if case.is_closed:
            return not repairs.unconfirmed_values(claim, premise(case.quotes))
        is_on_a_named_page = any(is_own_page(case.statement, quote) for quote in reading.quotes)
        if not (is_on_a_named_page or speaks_of_subject(case, reading.quotes)):
            return False
        # The model knows that "Dutch" means "from the Netherlands", but it must be sure of it.
        needed = NEAR_CERTAIN if repairs.absent_names(claim, reading.quotes) else 0.5
        return reading.odds.entailment >= needed and not repairs.unconfirmed_values(claim, premise(reading.quotes))

    def _unless_disputed(self, case: Case, support: Reading) -> Inquiry[Ruling]:
        """Support stands unless another quote gives another value for the very same fact.

        Within one document that is mostly a fact that recurs, such as a title won twice. So there it counts only when
        the supporting quote has the value but not the word that goes with it, and may have it for something else.
        """
        claim, nearest = case.statement.text, support.quotes[0]
        is_shaky = repairs.has_stray_value(claim, premise(support.quotes))
        bearing = _adding_words(claim, support.quotes)
        for repair in _disputes(case, bearing, is_shaky=is_shaky):
            [answer] = yield [(premise(repair.quotes), repair.hypothesis)]
            if answer.odds.entailment < NEAR_CERTAIN:
                continue
            quotes = tuple(dict.fromkeys((nearest, *bearing, *repair.quotes)))
            [both] = yield [(premise(quotes), claim)]
            if is_shaky and both.odds.contradiction >= self._thresholds.refuted:
                return repaired(claim, repair, both.odds.contradiction)
            reason = f"The sources disagree: one bears the claim out, another says {repair.swaps[0].replacement}."
            return Ruling(Verdict.UNVERIFIED, UNDECIDED_SCORE, Method.COMPARISON, reason, quotes, Cause.CONFLICTING)
        ruling = Ruling(Verdict.SUPPORTED, support.holds, Method.NLI, "The source bears the claim out.", bearing)
        return replace(ruling, also_read=support.quotes, certainty=support.holds)

    def _undecided(self, case: Case, reading: Reading) -> Ruling:
        claim = case.statement.text
        absent = [one.value.span for one in repairs.unconfirmed_values(claim, premise(case.quotes))]
        lacks_a_value = bool(absent)
        absent += repairs.absent_names(claim, case.quotes)
        reason = "The nearest evidence neither bears the claim out nor contradicts it"
        if absent:
            reason += f", and does not give {', '.join(span.of(claim) for span in absent)}."
        else:
            reason += f"; the doubt is greatest at “{reading.doubtful}”." if reading.doubtful else "."
        ruling = replace(undecided(case, Method.NLI, reason), quotes=reading.quotes)
        # A claim that a comparison held back must not score as one that passed.
        is_suspect = case.is_closed and (lacks_a_value or reading.holds >= self._thresholds.supported)
        score = min(reading.holds, UNDECIDED_SCORE if is_suspect else self._thresholds.supported - _A_HAIR)
        if not (case.is_closed or speaks_of_subject(case, reading.quotes)):
            # Evidence on something else counts for nothing against it.
            return replace(ruling, score=max(score, UNDECIDED_SCORE), details={"off_subject": True})
        return replace(ruling, score=score, details={"doubtful": reading.doubtful} if reading.doubtful else {})


def _adding_words(claim: str, quotes: Sequence[Quote]) -> tuple[Quote, ...]:
    """The best quote, and each that has words of the claim which those before it lack."""
    missing, bearing = set(content_words(claim)) - quotes[0].stems, [quotes[0]]
    for quote in quotes[1:]:
        if missing & quote.stems:
            bearing.append(quote)
            missing -= quote.stems
    return tuple(bearing)


def _disputes(case: Case, bearing: Sequence[Quote], *, is_shaky: bool) -> list[repairs.Repair]:
    claim, sources = case.statement.text, {quote.evidence.source for quote in bearing}
    return [
        repair
        for quote in case.quotes
        # The like fields of a list's items differ by nature.
        if is_shaky
        or (quote.evidence.source not in sources and quote.heading in ("", bearing[0].heading) and not quote.label)
        for repair in repairs.value_repairs(claim, [quote])[:1]
        if repair.is_exact and repair.fit >= 1 and content_words(repair.correction(claim)).keys() <= quote.stems
    ][:_DISPUTES_TRIED]
