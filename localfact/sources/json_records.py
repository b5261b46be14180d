"""Cutting a JSON dump into records, so that memory stays flat and a bad record costs only itself."""

import io
import json
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain, count
from typing import Any

from pydantic_core import from_json

from localfact.files.encodings import STRAYS_AS_CP1252
from localfact.files.json_scanner import LONGEST_ROW, Scanner
from localfact.sources.base import Piece, Problems, Unreadable
from localfact.sources.streams import Stream

Record = dict[str, Any]

_HEAD = 1 << 16
_CHUNK = 1 << 20
# JSON may come after comments, or in a Markdown fence.
_JSON_START = re.compile(rb"((?:\s*+(?:#|//|```)[^\r\n]*+)*+)\s*+[{\[]")
_PAGE_LIST = re.compile(r'"(?:items|results)"\s*:\s*\[')


def has_keys(head: bytes, *keys: str) -> bool:
    """Whether this is JSON with all these keys; each is a regular expression."""
    is_json = bool(_JSON_START.match(head))
    return is_json and all(re.search(rf'"(?<!\\")(?:{key})"\s*:'.encode(), head) for key in keys)


def pieces(stream: Stream, problems: Problems) -> Iterator[Piece]:
    """The values of JSON Lines, of an array, or of an API's pages, however they are indented."""
    preamble = _JSON_START.match(stream.head)
    skipped = len(stream.content.read(preamble.end(1) if preamble else 0).splitlines()[1:])
    text = stream.as_text(errors=STRAYS_AS_CP1252)
    head = text.read(_HEAD)
    first, second, *rest = [*head.lstrip().split("\n", 2), "", ""]
    has_record_lines = len(rest) > 2 and first[:1] + first.rstrip()[-1:] + second.lstrip()[:1] == "{}{"
    is_list, is_paged = first.startswith("["), bool(_PAGE_LIST.search(head))
    if not has_record_lines and (is_list or is_paged or second.startswith((" ", "\t", '"'))):
        scanner = Scanner(chain([head], iter(partial(text.read, _CHUNK), "")), _limit)
        scanner.line += skipped
        try:
            yield from _values(scanner, problems, is_paged=is_paged and not is_list)
        except Unreadable as error:
            problems.stop_early(error.why)
        return
    for number, written in enumerate(chain(io.StringIO(head + text.readline()), text), 1 + skipped):
        if line := written.strip("\ufeff\x1a, \t\n"):
            yield f"line {number}", line


def _limit(characters: int, line: int) -> None:
    if characters > LONGEST_ROW:
        raise Unreadable(f"has a record of over {LONGEST_ROW:,} characters at line {line}", "remove it")


def _values(scanner: Scanner, problems: Problems, *, is_paged: bool) -> Iterator[Piece]:
    """Lists are entered, never loaded whole. What a page holds beside its list is passed over."""
    numbers, in_list = count(1), False
    while mark := scanner.next_mark():
        if mark == "]" or (mark == "[" and not in_list):
            in_list = scanner.take(1) == "["
        elif is_paged and not in_list:
            scanner.take_until(_PAGE_LIST)
            scanner.take_until(re.compile(r"\["))
        else:
            place = f"line {scanner.line}, record {next(numbers)}"
            try:
                yield place, scanner.take(scanner.peek()[1])
            except (ValueError, RecursionError):
                scanner.take_until(scanner.next_element())
                if not scanner.next_mark() and in_list:
                    break
                problems.skip(None, f"{place}: it is not valid JSON")
    if in_list:
        problems.stop_early("is cut short inside its list")


def records(piece: Piece, problems: Problems) -> Iterator[tuple[str, Record]]:
    """A piece's objects, each with its place."""
    place, text = piece
    try:
        values = _unwrapped(_decode(text))
    except (ValueError, RecursionError):
        problems.skip(None, f"{place}: it is not valid JSON")
        return
    for value in values:
        if isinstance(value, dict):
            yield place, value
        else:
            problems.skip(None, f"{place}: it is not a JSON object")


def _decode(text: str) -> Any:
    try:
        return from_json(text, cache_strings="keys")
    except (ValueError, TypeError):  # the slower parser also takes raw tabs and half surrogate pairs
        return json.loads(text, strict=False)


def _unwrapped(value: Any) -> list[Any]:
    if isinstance(value, dict) and "title" not in value:
        value = value["message"] if isinstance(value.get("message"), dict) else value
        value = next((value[key] for key in ("items", "results") if isinstance(value.get(key), list)), value)
    return value if isinstance(value, list) else [value]
