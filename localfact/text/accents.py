"""Accent folding."""

import re
import unicodedata

_ACCENTS = re.compile("[\u0300-\u036f]+")


def without_accents(text: str) -> str:
    """Stored indexes hold keys that were made by this, so it may not change."""
    return text if text.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
