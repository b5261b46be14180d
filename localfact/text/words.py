"""The words of a text that carry its meaning, and the names in it."""

import threading
import unicodedata
from functools import lru_cache

import regex
import tantivy

from localfact.text.dates import MONTHS
from localfact.text.verbs import AUXILIARIES, BASE_FORM
from localfact.types import Span

FUNCTION_WORDS = AUXILIARIES | frozenset(
    """a an the this that these those some any each every all both either such other another own same it its itself he
    him his himself she her hers herself they them their themselves we us our you your i me my who whom whose which what
    when where why how there here and or but nor so yet if then than because while although though as of in on at by to
    for from with within into onto about over under between among through during before after since until up out off
    per via being having also too very just however therefore thus moreover furthermore additionally overall meanwhile
    later today currently originally initially finally despite according around approximately roughly nearly many most
    several s yes и в во на с со по к о об от до из за у для а но или что как это он она оно они его её их был была было
    были есть году года год""".split()
)
WORD = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]|[[\p{L}\p{M}\p{N}]--[\p{Han}]]+", regex.V1)
NEGATION = regex.compile(r"(?i)\b(?:not|no|never|none|neither|nor|without|cannot|не|нет)\b|n['’]t\b|[不没未]")

_CAPITALISED = (
    r"(?:\p{Lu}\.(?:\p{Lu}\.)*|(?:St|Mt|Dr|Mr|Mrs|Ms)\.|\p{Lu}[\p{L}\p{M}\p{N}]*(?:(?:-|['’](?!s\b))\p{L}+)*)"
)
_JOINER = r"(?:of the|of|de|da|del|della|di|du|van der|van|von|bin|ibn|al|la|le|the|&)"
_LABEL_NUMBER = r"\d{1,3}[A-Za-z]?(?![\w%°]|[.,:/–-]\d)"
_NAME = regex.compile(rf"(?<![\w°]){_CAPITALISED}(?: (?:{_JOINER} )?{_CAPITALISED})*(?: {_LABEL_NUMBER})?")
_LEADING_WORD = regex.compile(r"(\p{L}+)(?: |$)")

_stemmers = {
    language: tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.raw()).filter(tantivy.Filter.stemmer(language)).build()
    for language in ("english", "russian")
}
_stemming = threading.Lock()


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    word = word.casefold().replace("ё", "е").replace("\u0301", "")
    is_russian = "а" <= word[:1] <= "я"
    if not is_russian:
        word = "".join(letter for letter in unicodedata.normalize("NFKD", word) if not unicodedata.combining(letter))
    with _stemming:
        return "".join(_stemmers["russian" if is_russian else "english"].analyze(BASE_FORM.get(word, word)))


def content_words(text: str) -> dict[str, str]:
    """Each stem with the word as first written, in order, without function words."""
    words: dict[str, str] = {}
    for word in WORD.findall(text):
        if word.casefold() not in FUNCTION_WORDS or (word.isupper() and len(word) > 1):
            words.setdefault(stem(word), word)
    return words


def is_negated(text: str) -> bool:
    return NEGATION.search(text) is not None


def find_names(text: str) -> list[Span]:
    """Runs of capitalised words, with a label's number ("Pier 7"). A sentence's first word may be no name at all."""
    names = []
    for match in _NAME.finditer(text):
        start = match.start()
        while (word := _LEADING_WORD.match(text, start, match.end())) and _is_no_name(word[1]):
            start = word.end()
        if start < match.end() and text[start].isupper():
            names.append(Span(start, match.end()))
    return names


def _is_no_name(word: str) -> bool:
    return (word.casefold() in FUNCTION_WORDS and not (word.isupper() and len(word) > 1)) or word.casefold() in MONTHS
