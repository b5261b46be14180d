"""Titles reduced to what a careful citer cannot get wrong."""

import re
import unicodedata

from rapidfuzz import fuzz

from localfact.text.names import fold

_CJK = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_CJK}]+|[^\W_{_CJK}]+")
_ASCII_WORDS = bytes(code if chr(code).isalnum() else ord(" ") for code in range(256))
_GREEK = {
    code: unicodedata.name(chr(code)).split()[-1].lower().replace("lamda", "lambda") for code in range(0x3B1, 0x3CA)
}
_SUBTITLE_START = re.compile(
    r"[:：—(?!.–-](?:(?<=[:：—])|(?<=-)-+|(?<=\s[-–])\s|(?<=[?!])\s|(?<=\w{3}\.)\s|(?<=\s\()(?=[^()]*\)$))"
)
FUNCTION_WORDS = frozenset(
    {"a", "an", "and", "as", "at", "by", "for", "from", "in", "of", "on", "or", "the", "to", "via", "with"}
)


def title_words(title: str) -> list[str]:
    """Without case, accents or punctuation. Chinese and Japanese give overlapping pairs of characters."""
    text = fold(title).replace("&", " and ").replace("++", " plusplus ")
    if text.isascii():
        return text.encode().translate(_ASCII_WORDS).decode().split()
    words: list[str] = []
    for word in _WORD.findall(text.translate(_GREEK)):
        is_cjk = "\u3040" <= word[0] <= "\u9fff"
        words += [word[at : at + 2] for at in range(max(1, len(word) - 1))] if is_cjk else [word]
    return words


def title_key(title: str) -> str:
    """Equal for two spellings of one title: hyphens and spaces do not count."""
    return "".join(title_words(title))


def main_titles(title: str) -> list[str]:
    """What is left when a subtitle is dropped."""
    return [title[: start.start()].rstrip() for start in _SUBTITLE_START.finditer(title) if start.start()][:3]


def title_similarity(one: str, other: str) -> float:
    """From 0 to 1."""
    first, second = " ".join(title_words(one)), " ".join(title_words(other))
    return max(fuzz.ratio(first, second), 0.95 * fuzz.token_sort_ratio(first, second)) / 100
