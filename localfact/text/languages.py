"""Which language a text is in."""

from functools import cache, lru_cache
from typing import NamedTuple

import regex
from py3langid.langid import MODEL_FILE, LanguageIdentifier

from localfact.text.names import PARTICLES
from localfact.text.scripts import main_script

ENGLISH = "en"
# Dialects and creoles would draw a short sentence away from their big neighbour.
_LEFT_OUT = frozenset("ace an ary arz bcl ext fy gcf gcr guw kab la lb lij oc pcm vec vo wa wuu yue zxx".split())
_LOWER_CASE_WORD = regex.compile(r"(?<![^\s(])\p{Ll}{2,}(?![^\s.,;:!?)'’])")
_USUAL = {"Cyrillic": "ru", "Han": "zh"}
_LONGEST_SAMPLE = 2000
_LIKELY, _SURE = 3, 100  # times as likely as the usual language of the script
_FEWEST_WORDS, _FEWEST_IN_LOWER_CASE = 5, 2


class Language(NamedTuple):
    code: str  # ISO 639
    is_sure: bool


@lru_cache(maxsize=20_000)
def identify(text: str) -> Language | None:
    """None where the text does not tell, as with a bare number. A name never makes it sure."""
    text = text[:_LONGEST_SAMPLE]
    if not (script := main_script(text)):
        return None
    ranked = _identifier().rank(text)
    if script != "Latin":
        code, best = next(one for one in ranked if one[0] != ENGLISH)
        usual = _USUAL.get(script, code)
        return Language(code if best >= _SURE * dict(ranked)[usual] else usual, True)
    (code, best), english = ranked[0], dict(ranked)[ENGLISH]
    if code == ENGLISH:
        return Language(code, best >= _SURE * ranked[1][1]) if best >= _LIKELY * ranked[1][1] else None
    if best < _LIKELY * english:
        return None
    # Names are foreign in any language, so the other words must point away from English too.
    words = [word for word in _LOWER_CASE_WORD.findall(text) if word not in PARTICLES]
    if words and (own := dict(_identifier().rank(" ".join(words))))[ENGLISH] > own[code]:
        return None
    is_long_enough = len(text.split()) >= _FEWEST_WORDS and len(set(words)) >= _FEWEST_IN_LOWER_CASE
    return Language(code, is_long_enough and best >= _SURE * english)


def sure_language(text: str) -> str | None:
    return found.code if (found := identify(text)) and found.is_sure else None


def are_in_one_language(one: str, other: str) -> bool:
    """Whether the same thing would have the same words in both. In doubt it would."""
    if len(scripts := {main_script(one), main_script(other)} - {None}) != 1:
        return not scripts
    codes = {found.code for found in map(identify, (one, other)) if found}
    return scripts != {"Latin"} or len(codes) < 2 or {sure_language(one), sure_language(other)} <= {None, ENGLISH}


@cache
def _identifier() -> LanguageIdentifier:
    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    identifier.set_languages([code for code in identifier.labels if code not in _LEFT_OUT])
    identifier.nb_ptc = identifier.nb_ptc.astype("float32", order="C")  # its rows are read in half the time
    return identifier
