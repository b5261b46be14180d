"""The English words that say how a number of a claim was worked out."""

import re
from typing import Literal

from localfact.text.quantities import Quantity
from localfact.text.units import CURRENCIES
from localfact.text.values import with_hedge
from localfact.text.words import is_negated

Kind = Literal["change", "ratio", "total", "mean", "share", "rest", "age", "span", "product", "quotient"]

OPPOSITES = {
    "rose": "fell",
    "risen": "fallen",
    "rises": "falls",
    "grew": "shrank",
    "grown": "shrunk",
    "increased": "decreased",
    "climbed": "dropped",
    "jumped": "declined",
    "up": "down",
    "increase": "decrease",
    "rise": "fall",
    "growth": "decline",
    "gain": "drop",
    "gained": "slipped",
    "more": "less",
    "higher": "lower",
    "larger": "smaller",
    "bigger": "smaller",
    "greater": "fewer",
    "longer": "shorter",
    "heavier": "lighter",
    "dearer": "cheaper",
    "above": "below",
}
UPWARD = frozenset(OPPOSITES)
OPPOSITES |= {down: up for up, down in reversed(OPPOSITES.items())} | {"fewer": "more", "dipped": "rose"}

MOVED = (
    "rose|risen|rises|fell|fallen|falls|grew|grown|shrank|shrunk|increased|decreased|climbed|dropped|jumped|declined"
    r"|slipped|dipped|(?:(?<=was )|(?<=were )|(?<=is )|(?<=are )|(?<=went )|(?<=, ))(?:up|down)(?! to\b)"
)
MOVE = "increase|decrease|rise|fall|growth|decline|gain|drop"
COMPARED = "more|less|fewer|higher|lower|larger|smaller|bigger|greater|longer|shorter|heavier|lighter|cheaper|dearer"
GAP = "margin|gap|difference|majority|lead|spread|saving"
_CHANGED = rf"{MOVED}|^(?:up|down)|(?<=\()(?:up|down)|grow\w*|gained|lost"
_CHANGED += r"|added|improved|cut|reduced|raised|saves?|won|beat|exceed\w+|out\w+ed"
_BEFORE: dict[Kind, str] = {
    "change": rf"\b(?:(?:{_CHANGED})(?: [\w-]+){{0,5}} by|{_CHANGED}|by|an (?:extra|additional)"
    rf"|(?:{MOVE}|{GAP}|change|reduction)s?(?: [\w'’-]+){{0,9}} (?:of|is|was))(?: just| only)? \Z",
    "rest": r"\b(?:remaining|leaving|leaves|other|rest\b[^,;]{0,30}) \Z",
    "mean": r"\b(?:averag\w+|mean)\b[^;]{0,60}\Z",
    "total": r"\b(?:total\w*|combined|together|altogether|overall|in all|sum|across|between them|adds? up)\b"
    r"[^;]{0,70}\Z",
    "age": r"\b(?:aged?|age of|lived (?:to|for)(?: be)?|turned) \Z",
}
_AFTER: dict[Kind, str] = {
    "ratio": r"[ -]?(?:times (?:as|the|that|more|\w+er)\b|fold\b|x\b)",
    "age": r"[ -]old\b| (?:years? old|of age|when)\b",
    "span": r" (?:later|earlier|after|before|apart|older|younger)\b",
    "change": rf"(?: [\w-]+){{0,2}} (?:{COMPARED}|{MOVE}|extra|additional|reduction|improvement|jump|{GAP})\b"
    r"(?<!or more)(?<!or less)"
    r"| (?:above|below|\w+er than)\b",
    "rest": r"(?: \w+){0,3} (?:left|remain\w*)\b",
    "mean": r"[^;]{0,30}\bon average\b",
    "total": r"[^;,]{0,40}\b(?:in total|in all|altogether|combined|together|overall|between them|across)\b",
}
_ASKED: dict[Kind, str] = {
    "change": rf"\bby (?:how|what)\b|\bhow (?:much|many) (?:\w+ )?(?:{COMPARED})\b|\b(?:{GAP})\b",
    "mean": r"\baverage\b",
    "total": r"\b(?:total|combined|altogether|together|in all)\b",
    "age": r"\b(?:how old|what age)\b",
}
_STATED: dict[Kind, str] = {
    "change": rf"{_CHANGED}|{MOVE}|{GAP}|{COMPARED}|change|reduction|extra|additional|yoy|qoq|variance|improvement",
    "total": "total\\w*|combined|together|altogether|overall|sum|all",
    "mean": "averag\\w+|mean",
    "rest": "remain\\w*|left|rest|other",
    "ratio": "times|\\w*fold",
    "age": "aged?|old",
    "span": "later|earlier|after|before|apart|older|younger|ago|since|within|prior",
}
PER_UNIT = re.compile(r"(?i)\b(?:each|per|every|apiece|unit|a (?:head|piece|night|person))\b|\w/\w")
_HEDGED = re.compile(
    r"(?i)\b(?:one of|among|except|excluding|apart from|after|behind|if|would|could|will|expect\w*|forecast\w*)\b"
)
_MEASURED_BY = {"cheap|dear|pric|expensive": CURRENCIES, "heav|light": {"mass"}, "tall": {"length"}}
_REACH = 90


def kinds_of(value: Quantity, claim: str, asked: str) -> tuple[list[Kind], bool]:
    """How the value may have been worked out, and whether the claim itself says so."""
    start, end = with_hedge(value, claim)
    before, after = claim[max(0, start - _REACH) : start].lower(), claim[end : end + _REACH].lower()
    if re.search(r"\b(?:the|all|these|its) \Z", before) and claim[start:end].isalpha():
        return [], False  # "across the two arms" only counts them
    is_level = re.search(r"\b(?:to|from|at) \Z|\(\Z", before) and not re.search(
        r"\b(?:comes?|came|up|lived) to \Z", before
    )
    said = [kind for kind, words in _AFTER.items() if re.match(words, after)]
    said += [kind for kind, words in _BEFORE.items() if re.search(words, before)]
    said = [kind for kind in dict.fromkeys(said) if not (is_level and kind == "change")]
    dimension = value.unit.dimension
    kinds = said[:1] or [kind for kind, words in _ASKED.items() if not is_level and re.search(words, asked.lower())][:1]
    if dimension == "percent":
        is_change = kinds == ["change"] and not after.startswith(" of ")
        return (["change"] if is_change else [*(kind for kind in kinds if kind != "change"), "share", "rest"]), bool(
            said
        )
    if dimension == "percentage points":
        return ["change"], True
    if kinds == ["age"]:
        return kinds, bool(said)
    is_unit_price = PER_UNIT.search(after[:20]) or kinds == ["mean"]
    unsaid: dict[Kind, object] = {"span": dimension == "duration", "quotient": is_unit_price, "product": True}
    return list(dict.fromkeys([*kinds, *(kind for kind, applies in unsaid.items() if applies)])), bool(said)


def is_plain(clause: str) -> bool:
    """It says that an order holds, with no denial, condition or exception."""
    return not is_negated(clause) and not _HEDGED.search(clause)


def dimensions_of(clause: str) -> set[str]:
    """ "Cheapest" can only be of a price."""
    named = (own for stems, own in _MEASURED_BY.items() if re.search(rf"(?i)\b(?:{stems})(?:i?e(?:r|st)|\b)", clause))
    return set[str]().union(*named)


def states(kind: Kind, text: str) -> bool:
    """Whether a source's words give such a number outright."""
    return kind not in _STATED or re.search(rf"(?i)(?<!\bor )\b(?:{_STATED[kind]})\b", text) is not None
