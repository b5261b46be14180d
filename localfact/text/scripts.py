"""Which writing system a text is in."""

from collections import Counter
from functools import lru_cache

import regex

_NAMES = ("Latin", "Cyrillic", "Han", "Hiragana", "Katakana", "Hangul", "Arabic", "Hebrew", "Greek", "Devanagari")
_RUN = regex.compile(
    "|".join(rf"(?P<{name}>\p{{{name}}}+)" for name in _NAMES) + r"|(?P<Other>[\p{L}--\p{Common}])", regex.V1
)
_LETTER = regex.compile("[A-Za-z]")
# One of these characters says about as much as three letters.
_DENSE = {"Han": 3, "Hangul": 2}


@lru_cache(maxsize=4096)
def main_script(text: str) -> str | None:
    """The Unicode script of most of the text, or None when it has no letters."""
    if text.isascii():
        return "Latin" if _LETTER.search(text) else None
    weights: Counter[str] = Counter()
    for run in _RUN.finditer(text):
        name = str(run.lastgroup)
        weights[name] += len(run[0]) * _DENSE.get(name, 1)
    return weights.most_common(1)[0][0] if weights else None
