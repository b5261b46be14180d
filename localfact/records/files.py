"""Reading rows from JSON Lines, a JSON document, or a text that is itself the response."""

import codecs
import io
import json
import re
import sys
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import IO

from localfact.errors import LocalfactError
from localfact.records.rows import Row, parse_row
from localfact.types import Category

_WHOLE_TEXTS = {".txt": None, ".md": None, ".bib": Category.SCIENTIFIC}
_MARKS = [
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
]
_UNDECODED = re.compile(r"[\udc80-\udcff]")
_BETWEEN_VALUES = re.compile(r"[\s,]*")
_NO_DATA = re.compile(r"(?:```\w*|(?:#|//)[^{]*)\s*")
_NOT_UTF8 = "is not UTF-8 text; save the file as UTF-8."


def read_rows(path: Path | None) -> Iterator[Row]:
    """The rows of a file, or of standard input. A file with none to read is refused before any is returned."""
    name = str(path or "Standard input")
    try:
        stream = _as_text(path.open("rb") if path else sys.stdin.buffer)
    except OSError as error:
        raise LocalfactError(f"Cannot read {name} ({error.strerror}); check the path.") from None
    with stream:
        opening = _up_to_text(stream, name)
        lines: Iterator[str] = chain(opening, stream)
        if path and path.suffix.lower() in _WHOLE_TEXTS and not opening[-1].lstrip().startswith('{"'):
            yield _whole_text(path, "".join(lines))
            return
        # Records pasted from a chat come in a fence, and hand-made files have comments. Neither can be JSON.
        lines = ("\n" if _NO_DATA.fullmatch(line) else line for line in lines)
        opening = _up_to_text(lines, name)
        first, lines = opening[-1].strip(), chain(opening, lines)
        if first.startswith("[") or first == "{":
            yield from _document("".join(lines), name)
        else:
            yield from _refusing_other_formats(_json_lines(lines), name)


def _up_to_text(lines: Iterator[str], name: str) -> list[str]:
    opening = []
    for line in lines:
        opening.append(line)
        if line.strip():
            return opening
    raise LocalfactError(f"{name} is empty; give it one JSON record a line.")


def _as_text(binary: IO[bytes]) -> IO[str]:
    buffered = io.BufferedReader(binary)  # type: ignore[type-var]
    head = buffered.peek(4)[:4]
    encoding = next((encoding for mark, encoding in _MARKS if head.startswith(mark)), "utf-8-sig")
    errors = "surrogateescape" if encoding == "utf-8-sig" else "replace"
    return io.TextIOWrapper(buffered, encoding, errors, newline="")


def _whole_text(path: Path, text: str) -> Row:
    if _UNDECODED.search(text):
        raise LocalfactError(f"{path} {_NOT_UTF8}")
    category = _WHOLE_TEXTS[path.suffix.lower()]
    return parse_row({"id": path.name, "response": text, **({"category": category} if category else {})}, 1, 1)


def _json_lines(lines: Iterator[str]) -> Iterator[Row]:
    # Files joined end to end have a byte-order mark on later lines too.
    texts = ((line, text.lstrip("\ufeff").strip()) for line, text in enumerate(lines, 1))
    for number, (line, text) in enumerate(((line, text) for line, text in texts if text), 1):
        if _UNDECODED.search(text):
            problem = f"The line {_NOT_UTF8}"
        else:
            try:
                value = json.loads(text, strict=False)
            except (ValueError, RecursionError) as error:
                problem = f"The line is not JSON ({_describe(error)}); write one whole record a line."
            else:
                yield parse_row(value, number, line)
                continue
        raw = text.encode(errors="surrogateescape").decode(errors="backslashreplace")
        yield Row(str(number), line, {"raw": raw}, problem=problem)


def _refusing_other_formats(rows: Iterator[Row], name: str) -> Iterator[Row]:
    """Hold back unreadable rows until one shows that this is a file of records at all."""
    held = []
    for row in rows:
        held.append(row)
        if "raw" not in row.fields or str(row.fields["raw"]).startswith("{"):
            yield from chain(held, rows)
            return
    raise LocalfactError(f"{name} holds no JSON records; give JSON Lines, a JSON list, or a .txt, .md or .bib file.")


def _document(text: str, name: str) -> Iterator[Row]:
    """A JSON list of records, or records that each take several lines."""
    if _UNDECODED.search(text):
        raise LocalfactError(f"{name} {_NOT_UTF8}")
    body = text.rstrip()
    is_list = body.lstrip().startswith("[") and body.endswith("]")
    position, end = (body.index("[") + 1, len(body) - 1) if is_list else (0, len(body))
    decoder, rows, line, counted = json.JSONDecoder(strict=False), list[Row](), 1, 0
    while (position := _BETWEEN_VALUES.match(body, position).end()) < end:  # type: ignore[union-attr]
        line, counted = line + body.count("\n", counted, position), position
        try:
            value, position = decoder.raw_decode(body, position)
        except (ValueError, RecursionError) as error:
            if any(row.startswith('{"') and row.endswith("}") for row in body.splitlines()[1:]):
                return _refusing_other_formats(_json_lines(io.StringIO(text, newline="")), name)
            raise LocalfactError(f"{name} is broken JSON from line {line} on ({_describe(error)}); mend it.") from None
        rows.append(parse_row(value, len(rows) + 1, line))
    if not rows:
        raise LocalfactError(f"{name} is an empty list; give it at least one record.")
    return iter(rows)


def _describe(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"{error.msg.removesuffix(' at')} at column {error.colno}"
    return "it is too deeply nested, or holds too long a number"
