"""A window that moves over JSON text, so that a list of any length is read an element at a time.

ijson stops for good at a bad row, a raw tab, a long integer, or the NaN that Python writes for an empty cell.
"""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

LONGEST_ROW = 32_000_000  # characters

# Records pasted from a chat come in a fence, hand-made files have comments, and joined files have byte-order marks.
FILLER = re.compile(r"(?:[\s,\ufeff\x1a\x1e]++|```\w*+|(?:#|//)(?![^\r\n]*\{\")[^\r\n]*+)*+")
_LONGEST_TOKEN = 12  # that is no string: an error so near the window's end may be none
_TRAILING_COMMA = re.compile(r",\s*[}\]]")
_LONGEST_INDENT = 40
_MOST_MENDS = 20
_LOOK_AHEAD = 1000
_FIRST_KEY = re.compile(r'\{\s*("[^"\n]*")')
_DECODER = json.JSONDecoder(strict=False)


class TooLong(Exception):
    pass


class Scanner:
    def __init__(self, chunks: Iterator[str], limit_row: Callable[[int, int], None]) -> None:
        """`limit_row` is given a value's length so far and its line, and raises if that is too long."""
        self._chunks = chunks
        self._limit_row = limit_row
        self._text = ""
        self._position = 0
        self.line = 1
        self.indent: str | None = ""  # of the current line; None once it has had more than white space

    def next_mark(self) -> str:
        """Move to what comes next, and give its first character; "" at the end."""
        while (end := FILLER.match(self._text, self._position).end()) == len(self._text):  # type: ignore[union-attr]
            self.take(max(0, self._text.rfind("\n", self._position) + 1 - self._position))
            if not self._extend():
                return ""
        self.take(end - self._position)
        if self._text[end] in "`/" and len(self._text) - end < _LONGEST_TOKEN and self._extend():
            return self.next_mark()
        return self._text[self._position]

    def ahead(self, count: int) -> str:
        """At most so many characters. It does not wait for more than the current line."""
        while len(self._text) - self._position < count and not self._text.endswith("\n") and self._extend():
            pass
        return self._text[self._position : self._position + count]

    def peek(self, longest: int = LONGEST_ROW, skip: int = 0) -> tuple[Any, int]:
        """The value that starts `skip` characters on, and its length. Raises ValueError or RecursionError."""
        mends = 0
        while True:
            start = self._position + skip
            try:
                value, end = _DECODER.raw_decode(self._text, start)
                if len(self._text) - end > _LONGEST_TOKEN or self._text[start] in '{["' or not self._extend():
                    self._limit_row(end - start, self.line)
                    return value, end - start
            except json.JSONDecodeError as error:
                before = max(start, error.pos - _LONGEST_INDENT)
                comma = _TRAILING_COMMA.search(self._text, before, error.pos + _LONGEST_INDENT)
                if comma and comma.start() <= error.pos < comma.end() and (mends := mends + 1) < _MOST_MENDS:
                    self._text = f"{self._text[: comma.start()]} {self._text[comma.start() + 1 :]}"
                    continue
                is_cut = error.msg.startswith("Unterminated") or len(self._text) - error.pos < _LONGEST_TOKEN
                if is_cut and len(self._text) - start > longest and longest < LONGEST_ROW:
                    raise TooLong from None
                if not (is_cut and self._extend()):
                    raise

    def take(self, count: int) -> str:
        taken = self._text[self._position : self._position + count]
        self._position += len(taken)
        self.line += taken.count("\n") + taken.count("\r") - taken.count("\r\n")
        last = max(taken.rfind("\n"), taken.rfind("\r"))
        before, rest = ("", taken[last + 1 :]) if last >= 0 else (self.indent, taken)
        self.indent = None if before is None or rest.strip() else before + rest
        return taken

    def take_until(self, pattern: re.Pattern[str]) -> str:
        """Up to a match beyond the first character, or to the end."""
        while not (found := pattern.search(self._text, self._position + 1)) and self._extend():
            pass
        return self.take((found.start() if found else len(self._text)) - self._position)

    def next_element(self) -> re.Pattern[str]:
        """Where to go on if the element ahead is broken: the next is known by its indentation, or its first key."""
        if self.indent is not None:
            return re.compile(rf"[\r\n](?={self.indent}\{{|[ \t]{{0,{max(0, len(self.indent) - 1)}}}\])")
        key = _FIRST_KEY.match(self.ahead(_LOOK_AHEAD))
        return re.compile(rf",(?=\s*\{{\s*{re.escape(key[1]) if key else ''})")

    def _extend(self) -> bool:
        """Doubling keeps the cost of decoding a long value again and again linear."""
        parts = [self._text[self._position :]]
        self._limit_row(len(parts[0]), self.line)
        wanted = min(len(parts[0]), LONGEST_ROW - len(parts[0]))
        for chunk in filter(None, self._chunks):
            parts.append(chunk)
            if (wanted := wanted - len(chunk)) <= 0:
                break
        if len(parts) > 1:
            self._text, self._position = "".join(parts), 0
        return len(parts) > 1
