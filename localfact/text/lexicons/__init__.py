"""The words for values in each language but English, whose words every text may use."""

import re

from localfact.text.languages import ENGLISH, identify
from localfact.text.lexicons.base import Lexicon, Phrase
from localfact.text.lexicons.chinese import CHINESE
from localfact.text.lexicons.french import FRENCH
from localfact.text.lexicons.german import GERMAN
from localfact.text.lexicons.russian import RUSSIAN
from localfact.text.lexicons.spanish import SPANISH

__all__ = ["CHINESE", "LATIN", "LEXICONS", "language_to_read", "lexicon_of", "phrases"]

# A word in Latin letters may be another language's too, so these serve only a text in their own.
LATIN = {"de": GERMAN, "fr": FRENCH, "es": SPANISH}
LEXICONS = (*LATIN.values(), RUSSIAN, CHINESE)

_OWN_SCALES = {code: re.compile(rf"\d\s(?!(?i:\w+illions?|mil)\b){one.scale}") for code, one in LATIN.items()}


def lexicon_of(language: str | None) -> Lexicon:
    return LATIN.get(language or "", RUSSIAN)


def phrases(kind: Phrase) -> str:
    """A pattern for them in all the lexicons."""
    return "|".join(one.phrases[kind] for one in LEXICONS if kind in one.phrases)


def language_to_read(text: str, beside: str = "") -> str | None:
    """A text that is too short to tell takes the language of the one that it is compared with."""
    own = identify(text)
    if own and own.is_sure:
        return own.code
    other = identify(beside)
    if other and other.is_sure and other.code != ENGLISH:
        return other.code
    likely = next((one.code for one in (own, other) if one and one.code in (ENGLISH, *LATIN)), None)
    named = (code for code, scale in _OWN_SCALES.items() if scale.search(text))
    return likely if likely in LATIN else next(named, likely)
