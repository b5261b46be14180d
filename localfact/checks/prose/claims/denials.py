"""Sentences such as "The documents do not say when it opened". They claim something of the context."""

import re
from functools import lru_cache
from typing import NamedTuple

from localfact.types import Span

_GIVEN = "provided|given|available|supplied|retrieved|attached|above|shared"
_DOCUMENTS = (
    rf"(?:the|these|those|your) (?:(?:{_GIVEN}) )?(?:documents?|passages?|context|texts?|sources|excerpts?"
    rf"|documentation|information|knowledge base|search results)(?: (?:you |I was |I have )?(?:{_GIVEN}))?"
)
_IN_THEM = rf"(?:in|from|within) {_DOCUMENTS}"
_INFORMATION = r"(?:any |an |the )?(?:information|details?|data|mention|reference|anything|nothing|answer)"
_ABOUT = r"(?:about|on|of|regarding|concerning|as to|to|related to)"
_TOPIC = r"(?P<topic>(?:(?!, (?:but|so|though|although|however)\b| but | so I\b)[^;]){0,300}?)"
_END = r"(?=[.!]?$|;|, (?:but|so|though|although|however)\b| but | so I\b)"
_NOT = r"(?: not|n['’]t)"
_DENIALS = [
    re.compile(rf"(?i)\b{pattern}{_END}")
    for pattern in (
        rf"{_DOCUMENTS} (?:(?:do|does|did){_NOT} (?:\w+ly |seem to |appear to )?(?:say|state|mention|specify|contain"
        rf"|provide|include|give|cover|address|discuss|indicate|list|have(?! to)|offer)|(?:says?|contains?) nothing"
        rf"|(?:contains?|makes?|gives?|provides?|ha(?:s|ve)) no|(?:is|are) silent)\b"
        rf"(?: {_INFORMATION})?(?: {_ABOUT}\b)?{_TOPIC}",
        rf"there(?: is|['’]s| are) no {_INFORMATION}(?: (?:{_GIVEN}))? {_IN_THEM}(?: {_ABOUT}\b)?{_TOPIC}",
        rf"(?:there(?: is|['’]s| are) no|I (?:could{_NOT}|cannot|can['’]t|did{_NOT}|do{_NOT}|was unable to)"
        rf" (?:find|see|locate))(?: {_INFORMATION})?(?: {_ABOUT}\b)?{_TOPIC} {_IN_THEM}",
        rf"(?P<topic>(?<![^,.:] )\w[^,;:]{{0,120}}?) (?:is|are|was){_NOT} (?:\w+ly )?"
        rf"(?:mentioned|specified|stated|provided|given|covered|addressed|available|included|listed) {_IN_THEM}",
    )
]
# "The documents do not include a passport" may be about other documents.
_OF_THE_CONTEXT = re.compile(
    rf"(?i)\b(?:{_GIVEN}|information|details|find|say\w*|mention\w*|specif\w+|stated?|discuss|silent)\b"
)
# These name the context, unless it tells of such a thing itself. With a number they only label its parts.
_ITS_NAME = re.compile(r"(?i)\b(passage|context|excerpt|search result|knowledge base)s?\b(?!\W{0,2}\d|\W?:)")
_LONGEST = 500


class Denial(NamedTuple):
    span: Span
    text: str
    topic: str  # what the documents are said to lack; it may be only "this"
    is_plain: bool  # it can be about nothing but the context
    is_a_fact: bool  # it is about a thing that the context tells of


def find_denial(sentence: str, context: str) -> Denial | None:
    found = next(filter(None, (one.search(sentence) for one in _DENIALS)), None) if len(sentence) <= _LONGEST else None
    if found is None:
        return None
    names, is_plain = _names_in(found[0]), bool(_OF_THE_CONTEXT.search(found[0]))
    is_a_fact = bool(names) and not is_plain and (not context or names <= _names_in(context))
    is_plain = is_plain or (bool(names) and not is_a_fact)
    return Denial(Span(*found.span()), found[0], found["topic"].strip(), is_plain, is_a_fact)


@lru_cache(maxsize=16)  # a response may deny many things of one long context
def _names_in(text: str) -> frozenset[str]:
    return frozenset(map(str.lower, _ITS_NAME.findall(text)))
