"""JSON, by the standard library's parser."""

import json
import re
from collections.abc import Iterator

from localfact.checks.code.blocks import Block
from localfact.checks.code.languages.base import Answer, Language
from localfact.checks.code.languages.parsing import Flaw, Grammar
from localfact.types import Record

_STRING = r'("(?:\\.|[^"\\\n])*")'
_COMMENT = re.compile(rf"{_STRING}|//.*|#.*|/\*[\s\S]*?(?:\*/|\Z)")
# A type or a variable, where a value would be.
_SKETCH = re.compile(
    rf"{_STRING}|\b(?:string|number|integer|int|float|boolean|bool|object|array)\b(?:\[\])?(?!:)|\$\{{?\w+\}}?|\|"
)
_IS_LENIENT = re.compile(r"(?i)[tj]sconfig|jsonc|json5|vs ?code|settings\.json|devcontainer|mongo|ObjectId\(|ISODate\(")
_GAP = re.compile(r"\s*")


def _parse(text: str) -> Flaw | None:
    """Several values may follow each other, as in JSON Lines."""
    decoder, end = json.JSONDecoder(parse_int=str), 0
    try:
        while (gap := _GAP.match(text, end)) and gap.end() < len(text):
            end = decoder.raw_decode(text, gap.end())[1]
    except json.JSONDecodeError as error:
        return Flaw(error.msg.removesuffix(" at").removesuffix(" starting"), error.lineno)
    except RecursionError:
        return Flaw("it is nested too deeply")
    return None


def _completions(text: str) -> Iterator[str]:
    plain = _COMMENT.sub(lambda found: found[1] or "", text)
    plain = _SKETCH.sub(lambda found: found[1] or ("|" if found[0] == "|" else "0"), plain)
    plain = re.sub(r' *\| *(?:"[^"\n]*"|\w+)(?=\s*[,|}\]\n])', "", plain).strip().removesuffix(",")
    yield from (plain, f"{{{plain}}}", f"[{plain}]")


def _is_other(text: str, flaw: Flaw, answer: Answer) -> bool:
    is_data = re.match(r'(?:\s*(?://|#).*\n)*\s*[\[{"]', text)  # else a request with its headers, say
    is_lenient = _IS_LENIENT.search(f"{answer.record.prompt} {answer.record.response}")
    return not is_data or bool(
        is_lenient and flaw.message.startswith(("Expecting property", "Expecting value", "Illegal"))
    )


def _is_data(block: Block, record: Record) -> bool:
    """An answer that was asked for as JSON, and is no file's content."""
    return not re.search(r"\w\.json\b", record.prompt + record.response) and not _parse(block.text)


JSON = Language(
    "JSON",
    ("json", "jsonl"),
    Grammar("JSON", _parse, _completions, _is_other).judge,
    is_incidental=True,
    is_data=_is_data,
)
