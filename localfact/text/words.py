"""The words of a text that carry its meaning, and the names in it."""

import threading
from functools import lru_cache

import regex
import tantivy

from localfact.text.accents import without_accents
from localfact.text.dates import MONTHS
from localfact.text.lexicons import LATIN, language_to_read, phrases
from localfact.text.verbs import AUXILIARIES, BASE_FORM, looks_finite
from localfact.types import Span

FUNCTION_WORDS = AUXILIARIES | frozenset(
    """a an the this that these those some any each every all both either such other another own same it its itself he
    him his himself she her hers herself they them their themselves we us our you your i me my who whom whose which what
    when where why how there here and or but nor so yet if then than because while although though as of in on at by to
    for from with within into onto about over under between among through during before after since until up out off
    per via being having also too very just however therefore thus moreover furthermore additionally overall meanwhile
    later today currently originally initially finally despite according around approximately roughly nearly many most
    several s yes
    и в во на с со по к ко о об от до из за у для при про над под перед через между среди после а но или либо же ли бы
    что чтобы как когда где если хотя чем то так также тоже уже ещё еще очень однако поэтому причём кроме затем сейчас
    это этот эта эти этого этой этом этих эту тот та те того той том тех он она оно они его её ее их ему ей им ним ней
    нём нем них него неё нее свой своя своё свои своей своего своих свою который которая которое которые которого
    которой котором которых которую был была было были быть будет будут есть является являются являлся составляет
    составляют составил составила около примерно приблизительно почти согласно да году года год г
    的 了 是 在 和 与 及 也 都 就 于 为 其 这 那 个 它 他 她 们 着 并 而 或 把 被 由 从 还 但 之 该 此""".split()
)
WORD = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]|[[\p{L}\p{M}\p{N}]--[\p{Han}]]+", regex.V1)
NEGATION = regex.compile(
    r"(?i)\b(?:not|no|never|none|neither|nor|without|cannot)\b|n['’]t\b"
    rf"|\b(?:{phrases('negation')})\b"
    # "不仅" and its like deny nothing; nor does the bound "不到", or words such as "未来".
    r"|不(?![仅僅但过過久断斷少错錯同]|[到足]\d|超过|低于)|(?<![沉淹埋出吞覆])[没沒](?![收落])|未(?![来來])"
    r"|[无無](?![数數论論线線锡])|并非|並非"
)

_CAPITALISED = (
    r"(?:(?:\p{Lu}\.)+(?:\p{Lu}\b)?|(?:St|Mt|Dr|Mr|Mrs|Ms)\."
    r"|\p{Lu}(?:(?!\p{Han})[\p{L}\p{M}\p{N}])*+(?:(?:-|['’](?!s\b))(?:(?!\p{Han})\p{L})+)*)"
)
_JOINER = r"(?:of the|of|de|da|del|della|di|du|van der|van|von|bin|ibn|al|la|le|the|&)"
_LABEL_NUMBER = r"\d{1,3}[A-Za-z]?(?![\w%°]|[.,:/–-]\d)"
_NAME = regex.compile(rf"(?<!(?!\p{{Han}})[\w°]){_CAPITALISED}(?: (?:{_JOINER} )?{_CAPITALISED})*(?: {_LABEL_NUMBER})?")
_LEADING_WORD = regex.compile(r"(\p{L}+)(?: |$)")
_LONGEST_SUBJECT = 12  # in words
# At the start, or after one short phrase that names nobody: "In 1990, she ...".
_OPENING_PRONOUN = regex.compile(
    r"(?:\p{Lu}[^\p{Lu},]{0,40}, |\p{Lu}\p{Ll}+ \d{4}(?: год[ау])? |\d{4}年[^，]{0,6}，?)??"
    r"(?P<pronoun>(?i:he|she|it|they|his|her|its|their|он[аои]?|его|е[её]|их)\b(?!-)|[它他她]|其(?!他|中|实))"
)
_OWN_PRONOUNS = {code: regex.compile(rf"(?:{lexicon.pronoun}) ") for code, lexicon in LATIN.items()}

_stemmers = {
    language: tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.raw()).filter(tantivy.Filter.stemmer(language)).build()
    for language in ("english", "russian")
}
_stemming = threading.Lock()
_SHORTEST_STEM = 3
# The vowel of "посёлок" and "Павел" drops out in "посёлка" and "Павла".
_FLEETING_VOWEL = regex.compile(r"(?<=\w\w[^аеиоуыэюя])(?:[ое](?=[кцл]$)|ь(?=[кц]$))")


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    word = word.casefold().replace("ё", "е").replace("\u0301", "")
    is_russian = "а" <= word[:1] <= "я"
    if not is_russian:
        word = without_accents(word)
    with _stemming:
        if not is_russian:
            return "".join(_stemmers["english"].analyze(BASE_FORM.get(word, word)))
        # One pass makes "Иванов" into "иван" but "Иванова" into "иванов".
        word = "".join(_stemmers["russian"].analyze(word))
        while len(word) > len(shorter := "".join(_stemmers["russian"].analyze(word))) >= _SHORTEST_STEM:
            word = shorter
    return _FLEETING_VOWEL.sub("", word)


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


def proper_names(sentence: str) -> list[Span]:
    """Any word has a capital at the start of a sentence, so there it counts only as part of a subject."""
    names = find_names(sentence)
    if not names or names[0].start:
        return names
    first, _, others = names[0].of(sentence).partition(" ")
    after = WORD.findall(sentence[names[0].end : names[0].end + 30])[:1]
    if after and (after == ["s"] or looks_finite(after[0])) and not looks_finite(first.lower()):
        return names
    # In "Describe Eve Lund." it is not, and in "Eve Lund, a poet, ..." it does no harm to go by the rest.
    return [Span(len(first) + 1 + span.start, len(first) + 1 + span.end) for span in find_names(others)] + names[1:]


def subject_name(sentence: str) -> str:
    """The first name, if it comes before the verb and no pronoun is the subject."""
    names = [] if opening_pronoun(sentence) else proper_names(sentence)
    before = sentence[: names[0].start].split() if names else []
    is_subject = names and len(before) <= _LONGEST_SUBJECT and not any(looks_finite(word.lower()) for word in before)
    return names[0].of(sentence) if is_subject else ""


def opening_pronoun(sentence: str) -> bool:
    if _OPENING_PRONOUN.match(sentence):
        return True
    return any(own.match(sentence) and language_to_read(sentence) == code for code, own in _OWN_PRONOUNS.items())


def length_in_words(text: str) -> float:
    """A Chinese word has about two characters."""
    return sum(0.5 if "\u3040" <= word <= "\u9fff" else 1 for word in WORD.findall(text))


def _is_no_name(word: str) -> bool:
    is_function_word = word.casefold() in FUNCTION_WORDS or word == "Not"
    return (is_function_word and not (word.isupper() and len(word) > 1)) or word.casefold() in MONTHS
