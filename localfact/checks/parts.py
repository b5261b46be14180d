"""A row that is checked in parts still has one result, in which each claim says where it stands."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from operator import itemgetter

from localfact.checks.base import unchecked_claim
from localfact.records import Row
from localfact.types import Category, Claim, Note, Result, Verdict, overall_verdict


def parts_of(row: Row) -> list[Row]:
    """A chat's earlier turns, then the row's own response."""
    if not row.earlier or row.record is None or row.record.claims is not None:
        return [row]
    notes = tuple(note for note in row.notes if note.code != "earlier_turns")
    return [*(Row(row.id, row.line, {}, record) for record in row.earlier), replace(row, notes=notes)]


def joined(row: Row, results: Sequence[Result]) -> Result:
    """`results` are those of the row's parts."""
    *earlier, last = results
    if not (earlier or row.places or row.unread):
        return last
    claims = [_in_earlier_turn(row, n, claim) for n, result in enumerate(earlier, 1) for claim in result.claims]
    claims += [_placed(claim, {"turn": len(results)} if earlier else _place_in(row, claim)) for claim in last.claims]
    claims += [unchecked_claim(what, None, Category.KBQA, why) for what, why in row.unread]
    notes = [note for result in results for note in result.notes]
    if earlier:
        message = f"Each of the assistant's {len(results)} turns is checked, against what had been retrieved by then."
        notes.insert(0, Note(code="earlier_turns", message=message))
    error = next((result.error for result in results if result.error), None)
    verdict = overall_verdict(claims)
    verdict = Verdict.ERROR if error and verdict is not Verdict.REFUTED else verdict
    scores = [result.score for result in results] + [claim.score for claim in claims]
    categories = {result.category for result in results if result.claims} or {last.category}
    update = {
        "category": Category.MIXED if len(categories) > 1 else categories.pop(),
        "verdict": verdict,
        "score": None if verdict is Verdict.ERROR else min((one for one in scores if one is not None), default=None),
        "error": error,
        "claims": tuple(claims),
        "notes": tuple(notes),
    }
    return last.model_copy(update=update)


def _in_earlier_turn(row: Row, turn: int, claim: Claim) -> Claim:
    """A claim's own offsets are into `response`, which is the last turn."""
    is_from_tools = "tool_results" in row.fields and row.earlier[turn - 1].context != row.fields.get("context")
    evidence = tuple(
        one.model_copy(update={"source": one.source.replace("context", "tool_results", 1)})
        if is_from_tools and one.index is None and one.source.startswith("context")
        else one
        for one in claim.evidence
    )
    placed = _placed(claim, {"turn": turn, "start": claim.start, "end": claim.end})
    return placed.model_copy(update={"start": None, "end": None, "evidence": evidence})


def _place_in(row: Row, claim: Claim) -> dict[str, object]:
    before = bisect_right(row.places, claim.start, key=itemgetter(0)) if claim.start is not None else 0
    return dict(row.places[before - 1][1]) if before else {}


def _placed(claim: Claim, place: dict[str, object]) -> Claim:
    return claim.model_copy(update={"details": {**claim.details, "place": place}}) if place else claim
