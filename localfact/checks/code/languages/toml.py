"""TOML, by the standard library's parser."""

import re
import tomllib

from localfact.checks.code.languages.base import Answer, Language
from localfact.checks.code.languages.parsing import Flaw, Grammar


def _parse(text: str) -> Flaw | None:
    try:
        tomllib.loads(text)
    except ValueError as error:
        message, _, place = str(error).partition(" (at ")
        line = re.match(r"line (\d+)", place)
        return Flaw(message, int(line[1]) if line else None)
    return None


def _shows_alternatives(text: str, flaw: Flaw, answer: Answer) -> bool:
    """A key may then be given twice."""
    return flaw.message.startswith("Cannot") and "#" in text[1:]


TOML = Language("TOML", ("toml",), Grammar("TOML", _parse, is_other=_shows_alternatives).judge, is_incidental=True)
