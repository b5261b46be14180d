"""Just enough English verb knowledge to find where a subject ends."""

import re

AUXILIARIES = frozenset(
    """is are was were am be been has have had do does did will would can could may might must shall should
    isn't aren't wasn't weren't hasn't haven't hadn't doesn't don't didn't won't can't cannot""".split()
)
_IRREGULAR = """become/became begin/began break/broke/broken bring/brought build/built buy/bought catch/caught
    choose/chose/chosen come/came cost/cost draw/drew/drawn drink/drank drive/drove/driven eat/ate/eaten
    fall/fell/fallen feed/fed fight/fought find/found flee/fled fly/flew/flown freeze/froze/frozen get/got
    give/gave/given go/went/gone grow/grew/grown have/had hit/hit hold/held keep/kept know/knew/known lead/led
    leave/left lie/lay lose/lost make/made mean/meant meet/met pay/paid put/put rebuild/rebuilt rise/rose/risen run/ran
    say/said see/saw/seen sell/sold send/sent set/set shoot/shot sing/sang/sung sink/sank/sunk sit/sat
    speak/spoke/spoken spend/spent stand/stood steal/stole/stolen strike/struck swim/swam take/took/taken teach/taught
    tell/told think/thought throw/threw/thrown wear/wore/worn win/won write/wrote/written beat/beat bear/bore/born"""
_FORMS = [forms.split("/") for forms in _IRREGULAR.split()]
BASE_FORM = {form: forms[0] for forms in _FORMS for form in forms[1:]}
_REGULAR = """accept allow appear arrive attend belong boil border carry cause close collapse connect consist contain
    cover create cross die direct discover earn employ end feature finish flow graduate happen include invent join land
    last launch link live locate marry measure melt move occur offer open operate own play produce provide publish
    reach receive release remain require retire score seat serve span start stop study use visit weigh work"""
_BASES = frozenset([*BASE_FORM.values(), *_REGULAR.split()])


def _is_participle(word: str) -> bool:
    return word.islower() and (word in BASE_FORM or (len(word) > 3 and word.endswith("ed") and word[-3] != "e"))


def looks_finite(word: str) -> bool:
    """Whether a word, as it is written, is probably the verb of a clause."""
    return word.replace("’", "'") in AUXILIARIES or _is_participle(word) or word in _THIRD_PERSON


def _third_person(base: str) -> str:
    if base == "have":
        return "has"
    return re.sub(r"(?<=[^aeiou])y$", "ie", base) + ("es" if re.search(r"(?:[sxzo]|[cs]h)$", base) else "s")


_THIRD_PERSON = frozenset(map(_third_person, _BASES))
