"""Text to search terms and to name keys, in any script."""

import re
import threading
import unicodedata

import tantivy

from localfact.index.manifest import Analysis
from localfact.text.accents import without_accents
from localfact.text.scripts import main_script

_VERSION = 1
_STEMMERS = {
    "ar": "arabic", "da": "danish", "de": "german", "el": "greek", "en": "english", "es": "spanish", "fi": "finnish",
    "fr": "french", "hu": "hungarian", "it": "italian", "nl": "dutch", "no": "norwegian", "pt": "portuguese",
    "ro": "romanian", "ru": "russian", "sv": "swedish", "ta": "tamil", "tr": "turkish",
}  # fmt: skip
_NOT_LATIN = {"arabic", "greek", "russian", "tamil"}
_LANGUAGE_OF_SCRIPT = {"Han": "zh", "Hangul": "ko", "Greek": "el", "Hebrew": "he", "Arabic": "ar", "Devanagari": "hi"}
_LONGEST_TERM = 80
_REMEMBERED_WORDS = 300_000
_LONGEST_REMEMBERED = 40
# For UTF-8: ASCII letters go to lower case, and ASCII signs become spaces, which leaves far fewer words to remember.
_LOWER_AND_APART = bytes(code if code > 127 or chr(code).isalnum() else ord(" ") for code in range(256)).lower()
_of_thread = threading.local()  # an analyzer keeps state, so threads cannot share one

UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_UNSPACED_RUN = re.compile(f"[{UNSPACED}]+")
_NAME_TOKEN = re.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]+(?:\+\+|#)?")
_ACCENTS = re.compile("[\u0300-\u036f\ud800-\udfff]+")
_THOUSANDS = re.compile(r",(?<=\d,)(?=\d{3}\b)")
_RUSSIAN_NAME = re.compile(r"\b[А-ЯЁ][а-яё]{3,}")
_QUALIFIER = re.compile(r" \([^()]*\)$")
_KANA = re.compile("[\u3040-\u30ff]")

STOP_WORDS = frozenset(
    """a an and are as at be been but by did do does for from had has have he her his how i if in into is it its of on
    or s she so than that the their them then there these they this to was were what when where which who whom why
    will with и в во на с со к по из о об от до за для что как это был была было были он она оно они""".split()
)


def guess_language(sample: str) -> str | None:
    script = main_script(sample)
    if script in ("Han", "Hiragana", "Katakana") and len(_KANA.findall(sample)) > len(sample) / 20:
        return "ja"
    if script in ("Latin", "Cyrillic"):
        words = sample.lower().split()
        if script == "Cyrillic":
            return None if sum(map(sample.count, "іїєјљњў")) > len(sample) / 100 else "ru"
        english = sum(word in ("the", "of", "and", "is", "was", "with", "to", "it", "by") for word in words)
        return "en" if english > len(words) / 25 else None
    return _LANGUAGE_OF_SCRIPT.get(script or "")


def analysis_for(language: str | None) -> Analysis:
    """A stemmer leaves other scripts alone, so every index gets one for Latin words and one for Cyrillic."""
    own = _STEMMERS.get(language or "", "english")
    stemmers = [own, "english" if own in _NOT_LATIN else own, "russian"]
    return Analysis(version=_VERSION, stemmers=tuple(dict.fromkeys(stemmers)))


def analyzer(analysis: Analysis) -> tantivy.TextAnalyzer:
    """For text that has been through `searchable`."""
    builder = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple()).filter(tantivy.Filter.remove_long(_LONGEST_TERM))
    builder = builder.filter(tantivy.Filter.custom_stopword(sorted(STOP_WORDS)))
    for language in analysis.stemmers:
        builder = builder.filter(tantivy.Filter.stemmer(language))
    return builder.filter(tantivy.Filter.ascii_fold()).build()


class _Terms(dict[bytes, str]):
    """The terms of each word that has been met. Looking one up is several times quicker than stemming it again."""

    def __init__(self, analysis: Analysis) -> None:
        self.analysis = analysis
        self._analyze = analyzer(analysis).analyze

    def __missing__(self, word: bytes) -> str:
        terms = " ".join(self._analyze(word.decode() if word.isascii() else searchable(word.decode())))
        if len(word) <= _LONGEST_REMEMBERED:
            if len(self) >= _REMEMBERED_WORDS:
                self.clear()
            self[word] = terms
        return terms


def indexed_terms(text: str, analysis: Analysis) -> str:
    """The terms of a text, between spaces."""
    known: _Terms | None = getattr(_of_thread, "terms", None)
    if known is None or known.analysis.stemmers != analysis.stemmers:
        known = _of_thread.terms = _Terms(analysis)
    words = _THOUSANDS.sub("", text).encode(errors="ignore").translate(_LOWER_AND_APART).split()
    return " ".join(map(known.__getitem__, words))


def query_terms(query: str, analysis: Analysis) -> list[str]:
    """The stemmer makes "Иванов" into "иван" but "Иванова" into "иванов", so a Russian name is sought as both."""
    analyze = analyzer(analysis).analyze
    names = [name for word in _RUSSIAN_NAME.findall(query) if (name := searchable(word)) not in STOP_WORDS]
    forms = [*names, *analyze(" ".join(analyze(" ".join(names))))]
    return list(dict.fromkeys([*analyze(searchable(query)), *(form for form in forms if len(form) > 2)]))


def searchable(text: str) -> str:
    """Lower case, 1,000 as 1000, and unspaced scripts as single characters and pairs."""
    text = _THOUSANDS.sub("", text)
    if text.isascii():
        return text.lower()
    text = _ACCENTS.sub("", unicodedata.normalize("NFKC", text).lower()).replace("ё", "е")
    return _UNSPACED_RUN.sub(_characters_and_pairs, text)


def _characters_and_pairs(run: re.Match[str]) -> str:
    text = run[0]
    return f" {' '.join(text)} {' '.join(text[start : start + 2] for start in range(len(text) - 1))} "


def name_tokens(text: str) -> list[str]:
    """Words without their accents, and with their case."""
    return _NAME_TOKEN.findall(without_accents(text.encode(errors="ignore").decode()))


def name_key(name: str) -> str:
    return " ".join(name_tokens(name)).lower()


def title_keys(title: str | None) -> tuple[str | None, str | None]:
    """Its key, and the one that it has without a qualifier such as "(painter)"."""
    key = name_key(title) if title else None
    short = name_key(_QUALIFIER.sub("", title)) if title and title.endswith(")") else key
    return key, None if short == key else short
