"""YAML, by PyYAML's parser alone: nothing is constructed, so any tag or alias will do."""

import re
from collections import deque
from collections.abc import Iterator

import yaml

from localfact.checks.code.languages.base import Language
from localfact.checks.code.languages.parsing import Flaw, Grammar


def _parse(text: str) -> Flaw | None:
    try:
        deque(yaml.parse(text.encode(errors="replace"), yaml.CSafeLoader), maxlen=0)
    except yaml.MarkedYAMLError as error:
        return Flaw(error.problem or "", error.problem_mark.line + 1 if error.problem_mark else None)
    except yaml.YAMLError as error:
        return Flaw(str(error).partition("\n")[0])
    return None


def _completions(text: str) -> Iterator[str]:
    if front_matter := re.match(r"---\n(.*?)\n---\n(?!\s*(?:[\w-]+:|- ))", text, re.DOTALL):
        yield front_matter[1]
    if text.startswith(" "):  # cut from the middle of a file
        yield f"parent:\n{text}"
    yield re.sub(r"(?m)^(?=#)(?<=\n\n)", "---\n", text)  # alternatives, or several files, each under a comment


YAML = Language("YAML", ("yaml", "yml"), Grammar("YAML", _parse, _completions).judge, is_incidental=True)
