"""JSON Lines, a JSON list, a list inside an object, and data frames in each orientation."""

import json
import re
from collections.abc import Generator, Iterator
from contextlib import suppress
from typing import Any

from localfact.files.encodings import UNDECODED
from localfact.files.json_scanner import Scanner, TooLong
from localfact.records.cells import structure_in
from localfact.records.chats import is_chat, is_message
from localfact.records.columns import listing
from localfact.records.reading import Item, Reading

NOT_TEXT = "The row has bytes that are not UTF-8 text; save the file as UTF-8."
_DECIDED_WHOLE = 1 << 18  # characters; a longer object is read a member at a time
_DEEPEST_WRAPPER = 4
_OPENING = 1000
_LIST_OF_RECORDS = re.compile(r"\[\s*(?=[\[{])")
_WRAPPING = re.compile(r"(?:[^\r\n]|[\r\n]++(?!\{))*?:\s*\[(?=\s*\{)")
_KEYS = re.compile(r'"(\w+)"\s*:')
_NEXT_LINE = re.compile(r"[\r\n](?=[^\s}\]]|[ \t]+\{.*\}[ \t]*[\r\n])")
_UNREADABLE = (ValueError, RecursionError)


def read_json(chunks: Iterator[str], reading: Reading) -> Iterator[Item]:
    return _Reader(Scanner(chunks, reading.limit_row), reading).items()


class _Reader:
    def __init__(self, scanner: Scanner, reading: Reading) -> None:
        self._scanner = scanner
        self._reading = reading
        self._lists: list[str] = []  # the keys under which records were found

    def items(self) -> Iterator[Item]:
        scanner = self._scanner
        if scanner.next_mark() == "{" and not self._is_a_row():
            yield from self._first_object()
        while mark := scanner.next_mark():
            if mark == "[" and self._starts_records():
                yield from self._elements()
            elif mark in "[{":
                item = self._item(_NEXT_LINE)
                yield from self._unwrapped(item) if self._lists else [item] if item.value != [] else []
            else:
                line, text = scanner.line, scanner.take_until(re.compile(r"[\r\n]"))
                yield Item(line, text, 'The line is not JSON; write one whole record a line, like {"response": "..."}.')

    def _is_a_row(self) -> bool:
        """Whether the object ahead is plainly one record, good or bad, rather than a frame or a wrapper."""
        try:
            value, _ = self._scanner.peek(_DECIDED_WHOLE)
        except TooLong:
            return False
        except _UNREADABLE:
            wrapping = _WRAPPING.match(self._scanner.ahead(_OPENING))
            return not wrapping or bool(
                self._reading.columns.fields_among(_KEYS.findall(wrapping[0])) - {"id", "model"}
            )
        return self._is_record(value) and not all(isinstance(member, list | dict) for member in value.values())

    def _is_record(self, value: object) -> bool:
        return is_chat(value) or (isinstance(value, dict) and self._reading.columns.has_response(value))

    def _starts_records(self, *, surely: bool = False) -> bool:
        """A list of messages is one record. Unless `surely`, any other list of objects is one of records."""
        scanner = self._scanner
        opening = _LIST_OF_RECORDS.match(scanner.ahead(_OPENING))
        if not opening:
            return not surely and not scanner.ahead(_OPENING)[1:].strip()
        with suppress(*_UNREADABLE):
            first, _ = scanner.peek(skip=opening.end())
            return self._is_record(first) if surely else not is_message(first)
        return not surely or self._reading.columns.has_response(_KEYS.findall(scanner.ahead(_OPENING)))

    def _item(self, next_record: re.Pattern[str]) -> Item:
        line = self._scanner.line
        try:
            value, length = self._scanner.peek()
        except _UNREADABLE as error:
            cause = error.msg.removesuffix(" at") if isinstance(error, json.JSONDecodeError) else None
            cause = cause or "it is too deeply nested, or holds too long a number"
            text = self._scanner.take_until(next_record)
            if text.startswith("{'") and isinstance(printed := structure_in(text.rstrip(", \t")), dict):  # by Python
                return Item(line, printed)
            return Item(line, text, f"The row is not JSON ({cause}); mend it.")
        text = self._scanner.take(length)
        return Item(line, text, NOT_TEXT) if UNDECODED.search(text) else Item(line, value)

    def _elements(self) -> Iterator[Item]:
        scanner, item = self._scanner, Item(self._scanner.line, None)
        scanner.take(1)
        while (mark := scanner.next_mark()) not in ("]", ""):
            yield (item := self._item(scanner.next_element()))
        if not mark and not item.problem:
            yield Item(scanner.line, "", "The list is cut short here, and rows may be missing; export it again.")
        scanner.take(1)

    def _first_object(self) -> Iterator[Item]:
        line = self._scanner.line
        try:
            members = yield from self._members(())
        except _UNREADABLE:
            is_next_row = self._scanner.next_mark() == "{" and self._scanner.indent == ""
            text = "" if is_next_row else self._scanner.take_until(_NEXT_LINE)
            if text.strip() or not self._lists:
                yield Item(line, text, f"The object is not JSON from line {self._scanner.line} on; mend it.")
            return
        if not self._lists:
            frame = None if self._scanner.next_mark() else self._frame(members)
            for row in [members] if frame is None else frame:
                text = json.dumps(row, ensure_ascii=False)
                yield Item(line, text, NOT_TEXT) if UNDECODED.search(text) else Item(line, row)

    def _members(self, path: tuple[str, ...]) -> Generator[Item, None, dict[str, Any]]:
        """Yields the records of a list among an object's members, and returns the other members."""
        scanner, members = self._scanner, dict[str, Any]()
        scanner.take(1)
        while (mark := scanner.next_mark()) != "}":
            key = self._value() if mark == '"' else None
            if key is None or scanner.next_mark() != ":":
                raise ValueError
            scanner.take(1)
            mark = scanner.next_mark()
            may_wrap = len(path) < _DEEPEST_WRAPPER and not self._is_field(key, members)
            if may_wrap and mark == "[" and self._starts_records(surely=True):
                self._found_list(".".join((*path, key)))
                yield from self._elements()
            elif may_wrap and mark == "{" and not self._is_a_row():
                members[key] = yield from self._members((*path, key))
            elif mark == "{" and not path:
                members[key] = yield from self._members((key,) * _DEEPEST_WRAPPER)  # a frame's column may be long
            else:
                members[key] = self._value()
        scanner.take(1)
        return members

    def _is_field(self, key: str, members: dict[str, Any]) -> bool:
        """Whether a member belongs to a record, so that nothing inside it is one."""
        fields = self._reading.columns.fields_among
        # Beyond a few members, this is a frame with one for each row.
        return bool(fields([key]) - {"messages"}) or (len(members) < 100 and "response" in fields(members))

    def _value(self) -> Any:
        value, length = self._scanner.peek()
        self._scanner.take(length)
        return value

    def _found_list(self, key: str) -> None:
        self._lists.append(key)
        if len(self._lists) > 1:
            raise self._reading.refusal(f"has records under both {listing(self._lists)}; save each list on its own")

    def _unwrapped(self, item: Item) -> list[Item]:
        """The pages of an API's export repeat the first one's wrapper."""
        rows = item.value
        for key in self._lists[0].split("."):
            rows = rows.get(key) if isinstance(rows, dict) else None
        return [Item(item.line, row) for row in rows] if isinstance(rows, list) else [item]

    def _frame(self, members: dict[str, Any]) -> Iterator[object] | None:
        names, data, columns = members.get("columns"), members.get("data"), list(members.values())
        if isinstance(names, list) and isinstance(data, list):
            fits = (isinstance(row, list) and len(row) == len(names) for row in data)
            return (dict(zip(names, row, strict=True)) if fit else row for row, fit in zip(data, fits, strict=True))
        if columns and all(isinstance(one, dict) for one in columns):
            if not self._is_record(members) and 2 * sum(map(self._is_record, columns)) > len(columns):
                return (row if key.isdigit() else {"id": key, **row} for key, row in members.items())
            # One column with names for its rows may as well be one record whose response is an object.
            has_rows = len(columns) > 1 or all(map(str.isdigit, columns[0]))
            if has_rows and all(one.keys() == columns[0].keys() for one in columns) and not is_message(columns[0]):
                return ({name: column[key] for name, column in members.items()} for key in columns[0])
        if columns and all(isinstance(one, list) and len(one) == len(columns[0]) for one in columns):
            is_column = len(columns) > 1 or not any(isinstance(one, dict) for one in columns[0])
            if is_column and not any(map(is_chat, columns)):
                return (dict(zip(members, row, strict=True)) for row in zip(*columns, strict=True))
        lists = [one for one in columns if isinstance(one, list) and one and isinstance(one[0], dict)]
        return iter(lists[0]) if len(lists) == 1 and not self._is_record(members) else None
