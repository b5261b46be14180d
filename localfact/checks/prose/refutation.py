"""Whether the evidence contradicts a claim, and if so which sentence does, and in what."""

from dataclasses import replace
from itertools import groupby

from localfact.checks.prose import repairs
from localfact.checks.prose.case import Case, Quote, Ruling, premise
from localfact.checks.prose.guards.subject import (
    is_about_another,
    is_own_page,
    names_in,
    speaks_of_subject,
    subject_name,
)
from localfact.checks.prose.judges.inquiry import BEYOND_DOUBT, NEAR_CERTAIN, Inquiry, Reading
from localfact.checks.prose.repairs import Repair
from localfact.config import Thresholds
from localfact.sources.lines import GAP
from localfact.text.words import WORD, content_words, is_negated
from localfact.types import Method, Verdict

_REPAIRS_TRIED = 4
_NAMES_TRIED = 2
_JOINT_REPAIRS_TRIED = 2
# Of the claim's words beyond its subject, the share that a source must have to be on the same point.
_SHARED_WORDS_TO_REFUTE = 0.3


def refute(case: Case, reading: Reading, thresholds: Thresholds) -> Inquiry[Ruling | None]:
    contradiction = reading.odds.contradiction
    is_opposed = speaks_of_subject(case, reading.quotes) and (
        contradiction >= BEYOND_DOUBT or (contradiction >= 0.5 and 1 - reading.holds >= thresholds.refuted)
    )
    ruling = yield from _by_one_sentence(case, reading, thresholds, is_opposed=is_opposed)
    if ruling is None and is_opposed:
        ruling = yield from _by_all_sentences(case, reading, thresholds)
    return ruling


def _by_all_sentences(case: Case, reading: Reading, thresholds: Thresholds) -> Inquiry[Ruling | None]:
    """No one sentence entails the mended form of a claim that joins facts from several."""
    claim = case.statement.text
    if len(reading.quotes) == 1 or any(GAP in quote.reading for quote in reading.quotes):
        return None
    for repair in [one for one in repairs.value_repairs(claim, reading.quotes) if one.is_exact][:_JOINT_REPAIRS_TRIED]:
        if _stated_elsewhere(case, repair):
            continue
        [answer] = yield [(premise(repair.quotes), repair.hypothesis)]
        if answer.odds.entailment >= thresholds.supported:
            return repaired(claim, repair, answer.odds.entailment)
    return None


def _by_one_sentence(
    case: Case, reading: Reading, thresholds: Thresholds, *, is_opposed: bool
) -> Inquiry[Ruling | None]:
    claim = case.statement.text
    # A sentence that lost a value on its way into a dump proves nothing against another.
    witnesses = [quote for quote in case.quotes if speaks_of_subject(case, [quote]) and GAP not in quote.reading]
    tries = [repair for quote in witnesses for repair in repairs.value_repairs(claim, [quote])]
    tries = [repair for repair in tries if is_opposed or (repair.is_exact and not _stated_elsewhere(case, repair))]
    tries = [repair for repair in tries if _could_entail(repair)]
    tries.sort(key=lambda repair: (repair.fit < 1, not repair.quotes[0].is_summary))
    calming = []
    for repair in tries[:_REPAIRS_TRIED]:
        [answer] = yield [(premise(repair.quotes), repair.hypothesis)]
        if answer.odds.entailment >= thresholds.supported:
            return repaired(claim, repair, answer.odds.entailment if repair.is_exact else reading.odds.contradiction)
        if answer.odds.contradiction < 0.5 and repair.is_exact:
            calming.append(repair)
    if not is_opposed:
        return None
    opposing = yield from _opposing(claim, reading)
    if opposing and opposing not in witnesses and len(reading.quotes) > 1 and not case.is_closed:
        return None
    # When another value there ends the contradiction, that value caused it, and may belong to another fact.
    if calming := [repair for repair in calming if opposing in (None, *repair.quotes)]:
        fitting = [repair for repair in calming if repair.fit >= 1 and not _stated_elsewhere(case, repair)]
        return repaired(claim, fitting[0], reading.odds.contradiction) if fitting else None
    quotes = (opposing,) if opposing else reading.quotes
    for repair in repairs.name_repairs(claim, quotes)[: _NAMES_TRIED if opposing else 0]:
        [answer] = yield [(premise(repair.quotes), repair.hypothesis)]
        if answer.odds.entailment >= thresholds.supported:
            return repaired(claim, repair, reading.odds.contradiction)
    if any(GAP in quote.reading for quote in quotes) or not _shows_a_difference(claim, quotes[0]):
        return None
    if not case.is_closed and is_own_page(case.statement, quotes[0]):
        return _contradicted(claim, reading, quotes, thresholds)
    if opposing and _is_on_the_point(case, reading, opposing):
        # A true contradiction holds both ways round; the model's false ones mostly do not.
        [converse] = yield [(claim, opposing.in_context)]
        if converse.odds.contradiction >= 0.5:
            return _contradicted(claim, reading, quotes, thresholds)
    return None


def repaired(claim: str, repair: Repair, certainty: float) -> Ruling:
    method = Method.COMPARISON if repair.is_exact else Method.NLI
    ruling = Ruling(Verdict.REFUTED, 1 - certainty, method, repair.difference(claim), repair.quotes)
    return replace(ruling, correction=repair.correction(claim), certainty=certainty)


def _opposing(claim: str, reading: Reading) -> Inquiry[Quote | None]:
    """The sentence that contradicts the claim by itself."""
    if len(reading.quotes) == 1:
        return reading.quotes[0]
    for quote in reading.quotes:
        [answer] = yield [(quote.in_context, repairs.respelled(claim, quote.in_context))]
        if answer.odds.contradiction >= 0.5:
            return quote
    return None


def _could_entail(repair: Repair) -> bool:
    """Whether the quote has enough of the claim's words to be worth the model's time."""
    words = content_words(repair.hypothesis).keys()
    return repair.fit >= 1 or 2 * len(words & repair.quotes[0].stems) >= len(words)


def _stated_elsewhere(case: Case, repair: Repair) -> bool:
    """Whether another quote has the claimed value: then it takes the model's word too to call it wrong."""
    claim = case.statement.text
    absent = [one.value.span for one in repairs.unconfirmed_values(claim, premise(case.quotes[: _nearest(case)]))]
    return not any(swap.span.overlaps(span) for swap in repair.swaps for span in absent)


def _nearest(case: Case) -> int:
    return len(case.quotes) if case.is_closed else 3


def _shows_a_difference(claim: str, quote: Quote) -> bool:
    has_all_words = content_words(claim).keys() <= quote.stems
    return not has_all_words or is_negated(claim) != is_negated(quote.reading) or bool(names_in(claim))


def _is_on_the_point(case: Case, reading: Reading, quote: Quote) -> bool:
    """Whether a contradiction that no swap explains can be trusted. An index always has some sentence that jars."""
    is_sure = reading.odds.contradiction >= NEAR_CERTAIN
    if not case.is_closed and (not is_sure or is_about_another(case.statement, quote)):
        return False
    words = content_words(case.statement.text).keys() - content_words(subject_name(case.statement)).keys()
    if len(words & quote.stems) >= _SHARED_WORDS_TO_REFUTE * len(words):
        return True
    return bool(subject_name(case.statement)) and len(words) <= 2 and is_sure


def _contradicted(claim: str, reading: Reading, quotes: tuple[Quote, ...], thresholds: Thresholds) -> Ruling:
    score = min(reading.holds, 1 - thresholds.refuted)
    absent = _absent_phrases(claim, quotes)
    opening = f"The claim says {', '.join(absent)}; the source says instead" if absent else "The source says otherwise"
    reason = f"{opening}: “{' '.join(quote.reading for quote in quotes)}”"
    return Ruling(Verdict.REFUTED, score, Method.NLI, reason, quotes, certainty=1 - score)


def _absent_phrases(claim: str, quotes: tuple[Quote, ...]) -> list[str]:
    """The runs of the claim's words that the quotes lack."""
    stated = frozenset().union(*(quote.stems for quote in quotes))
    runs = groupby(WORD.finditer(claim), lambda word: not content_words(word[0]).keys() <= stated)
    return [claim[words[0].start() : words[-1].end()] for is_absent, run in runs if is_absent and (words := list(run))]
